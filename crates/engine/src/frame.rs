//! The order of a frame.

use std::ops::Deref;
use std::sync::Arc;

use bevy_ecs::prelude::*;
use bevy_ecs::schedule::{LogLevel, ScheduleBuildSettings, SingleThreadedExecutor};
use consa_logic::{BeliefBase, Frame, Reasoner, Stop};
use consa_mind::AgentId;

use crate::invariants::{Checker, declared};
use crate::load::{Blueprint, Report};
use crate::{Ending, Log};
use crate::{
    act, broadcast, constraints, deliberate, host, monitor, network, play, proximity, record,
    script, sense,
};

/// The phases of a frame, in order.
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Phase {
    /// Events happen, and sensors write into beliefs.
    Sense,
    /// The radio delivers packets.
    Deliver,
    /// Role constraints, conflicts and the need for repair are checked.
    Monitor,
    /// Each agent that has something to react to takes a turn.
    Deliberate,
    /// Bodies move, and radios send.
    Act,
    /// The frame's events are digested, counted and checked.
    Record,
}

impl Phase {
    /// Each of them, in order.
    pub const ALL: [Self; 6] =
        [Self::Sense, Self::Deliver, Self::Monitor, Self::Deliberate, Self::Act, Self::Record];
}

/// Where a domain's systems run.
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum DomainPhase {
    /// In [`Phase::Sense`]: take this frame's surprises, then write percepts.
    Sensors,
    /// In [`Phase::Act`]: move the world on, and run the skills of those who survive that.
    Physics,
}

/// The world that is being run.
#[derive(Resource, Clone)]
pub struct Setup(pub Arc<Blueprint>);

/// The error that has stopped the episode, if one has.
#[derive(Resource, Default)]
pub struct Halt(pub(crate) Option<Report>);

pub(crate) fn schedule() -> Schedule {
    use Phase::*;
    let mut frame = Schedule::default();
    // A frame's systems are too short to gain from threads. Turns are what runs in parallel.
    frame.set_executor(SingleThreadedExecutor::new());
    frame.set_build_settings(ScheduleBuildSettings {
        ambiguity_detection: LogLevel::Error,
        ..Default::default()
    });
    frame.configure_sets((Sense, Deliver, Monitor, Deliberate, Act, Record).chain());
    frame.configure_sets(
        DomainPhase::Sensors.in_set(Sense).after(script::happen).before(sense::feel_jamming),
    );
    frame.configure_sets(DomainPhase::Physics.in_set(Act).before(act::finish_skills));
    frame.add_systems((
        (
            host::heed,
            script::happen,
            sense::feel_jamming,
            proximity::sense_proximity,
            sense::revise_beliefs,
        )
            .chain()
            .in_set(Sense),
        network::deliver.in_set(Deliver),
        (constraints::check_role_constraints, monitor::detect_conflicts, monitor::watch_for_repair)
            .chain()
            .in_set(Monitor),
        (play::mind_seats, deliberate::deliberate).chain().in_set(Deliberate),
        (act::finish_skills, network::transmit, broadcast::broadcast).chain().in_set(Act),
        record::record.in_set(Record),
    ));
    frame
}

pub(crate) fn run(schedule: &mut Schedule, world: &mut World) {
    let mut log = world.resource_mut::<Log>();
    log.events.clear();
    log.traces.clear();
    log.now = log.now + 1;
    schedule.run(world);
}

/// After a frame: the checks that depend on whether the episode is over, and any error that stopped it.
pub(crate) fn judge(
    world: &mut World,
    ending: Option<Ending>,
    is_at_rest: bool,
) -> Result<(), Report> {
    let judged = world.resource::<Log>().events.len();
    if world.resource::<Halt>().0.is_none() {
        declared::check(world, ending);
    }
    if let Some(report) = world.resource_mut::<Halt>().0.take() {
        return Err(report);
    }
    if is_at_rest || world.resource::<Log>().events.len() > judged {
        world.resource_scope(|world, mut log: Mut<'_, Log>| {
            if is_at_rest {
                world.resource_mut::<Checker>().check_end(&mut log);
            }
            let mut record = world.resource_mut::<record::Record>();
            log.events[judged..].iter().for_each(|event| record.take(event));
        });
    }
    Ok(())
}

impl Deref for Setup {
    type Target = Blueprint;

    fn deref(&self) -> &Blueprint {
        &self.0
    }
}

impl Setup {
    /// An agent's own view.
    pub fn reasoner<'a>(
        &'a self,
        agent: AgentId,
        beliefs: &'a BeliefBase,
        now: Frame,
    ) -> Reasoner<'a> {
        let budget = self.mind_settings(agent).steps;
        Reasoner { budget, ..Reasoner::new(&self.library.program, beliefs, now) }
    }
}

impl Halt {
    /// The value, unless reasoning stopped. The first stop ends the episode after this frame.
    pub fn unless<T>(
        &mut self,
        result: Result<T, Stop>,
        setup: &Blueprint,
        whose: impl std::fmt::Display,
        now: Frame,
    ) -> Option<T> {
        let stop = match result {
            Ok(value) => return Some(value),
            Err(stop) => stop,
        };
        self.0.get_or_insert_with(|| {
            Report::stopped(&setup.sources, &stop, &format!(" ({whose}, frame {now})"))
        });
        None
    }
}
