//! The order of a frame.

use std::ops::RangeInclusive;

use bevy_ecs::prelude::*;
use bevy_ecs::schedule::{LogLevel, ScheduleBuildSettings, SingleThreadedExecutor};
use consa_load::Report;

use crate::domains::host;
use crate::net::{broadcast, links};
use crate::observe::invariants::{Checker, declared};
use crate::observe::record;
use crate::runtime::{act, deliberate, script, seat};
use crate::sensing::{monitors, proximity, sense};
use crate::world::diary::woken;
use crate::world::event::Log;
use crate::world::phase::{DomainPhase, Ending, Phase};
use crate::world::setup::Halt;

/// The parts of a frame between which it may stop, for a program that drives agents to make their choices.
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Stretch {
    /// All that comes before the agents' turns.
    News,
    Turns,
    /// All that comes after them.
    Deeds,
}

/// The stretches that the schedule is to run.
#[derive(Resource)]
struct Due(RangeInclusive<Stretch>);

impl Stretch {
    pub(crate) const ALL: [Self; 3] = [Self::News, Self::Turns, Self::Deeds];
    pub(crate) const WHOLE: RangeInclusive<Self> = Self::News..=Self::Deeds;
}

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
    frame.configure_sets(DomainPhase::Dials.in_set(Deliberate).before(seat::mind_seats));
    frame.configure_sets(DomainPhase::Physics.in_set(Act).before(act::finish_skills));
    frame.configure_sets((Sense, Deliver, Monitor, DomainPhase::Dials).in_set(Stretch::News));
    frame.configure_sets((Act, Record).in_set(Stretch::Deeds));
    for stretch in Stretch::ALL {
        frame.configure_sets(stretch.run_if(move |due: Res<Due>| due.0.contains(&stretch)));
    }
    frame.add_systems((
        (
            host::heed,
            script::happen,
            sense::feel_jamming,
            proximity::sense_proximity,
            sense::with_news.pipe(sense::revise_beliefs),
        )
            .chain()
            .in_set(Sense),
        links::deliver.in_set(Deliver),
        (monitors::check_role_constraints, monitors::detect_conflicts, monitors::watch_for_repair)
            .chain()
            .in_set(Monitor),
        (seat::mind_seats, woken.pipe(deliberate::deliberate))
            .chain()
            .in_set(Deliberate)
            .in_set(Stretch::Turns),
        (act::finish_skills, links::speakers.pipe(links::transmit), broadcast::broadcast)
            .chain()
            .in_set(Act),
        record::record.in_set(Record),
    ));
    frame
}

pub(crate) fn run(schedule: &mut Schedule, world: &mut World, due: RangeInclusive<Stretch>) {
    if due.contains(&Stretch::News) {
        let mut log = world.resource_mut::<Log>();
        let next = log.now + 1;
        log.begin(next);
    }
    match world.get_resource_mut::<Due>() {
        Some(mut last) => last.0 = due,
        None => world.insert_resource(Due(due)),
    }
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
