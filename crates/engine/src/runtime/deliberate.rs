//! Waking the agents that have something to react to, and applying what they decide.

use std::collections::VecDeque;
use std::mem::{swap, take};

use bevy_ecs::prelude::*;
use bevy_ecs::system::SystemParam;
use consa_logic::term;
use consa_mind::AgentId;

use crate::runtime::act::carry_out;
use crate::runtime::actors::{Actors, Jobs};
use crate::runtime::job::{Job, Mishaps};
use crate::runtime::reins::Reins;
use crate::runtime::seat::Seat;
use crate::sensing::proximity::Proximity;
use crate::world::components::{Agents, Beliefs, Commitments, Endpoint, Inbox, Roles, Skills};
use crate::world::diary::Due;
use crate::world::event::{Log, What};
use crate::world::luck::{Luck, NextLuck};
use crate::world::setup::{Halt, Setup};

/// How many turns in a row may panic before their agent is retired.
const MAX_FAILED_TURNS: u32 = 3;

type Minds<'w, 's> = Query<
    'w,
    's,
    (
        &'static mut Beliefs,
        &'static mut Commitments,
        &'static mut Roles,
        &'static mut Inbox,
        &'static mut Mishaps,
    ),
>;

type Bodies<'w, 's> = Query<
    'w,
    's,
    (
        &'static mut Skills,
        &'static mut Endpoint,
        Option<&'static mut Seat>,
        Option<&'static mut Reins>,
    ),
>;

#[derive(SystemParam)]
pub(crate) struct Deliberation<'w, 's> {
    agents: ResMut<'w, Agents>,
    setup: Res<'w, Setup>,
    proximity: Res<'w, Proximity>,
    log: ResMut<'w, Log>,
    halt: ResMut<'w, Halt>,
    minds: Minds<'w, 's>,
    bodies: Bodies<'w, 's>,
}

pub(crate) fn deliberate(
    In(mut woken): In<Due>,
    actors: Res<Actors>,
    mut queue: ResMut<Queue>,
    (mut luck, mut next): (ResMut<Luck>, ResMut<NextLuck>),
    mut frame: Deliberation<'_, '_>,
    mut spare: Local<'_, Jobs>,
) {
    if frame.setup.turns > 0 {
        queue.serve(&mut woken, frame.setup.turns as usize);
    }
    let ((size, at_once), mut away) = (actors.waves(), VecDeque::new());
    let mut waves = woken.chunks(size);
    loop {
        for wave in waves.by_ref().take(at_once - away.len()) {
            let mut jobs = Vec::with_capacity(wave.len());
            jobs.extend(wave.iter().filter_map(|&(agent, entity)| {
                let mut job = spare.pop().unwrap_or_else(|| Box::new(Job::blank()));
                frame.lend(agent, entity, &mut job).map(|()| job)
            }));
            away.push_back(actors.send(jobs));
        }
        let Some(wave) = away.pop_front() else { break };
        let mut jobs = actors.wait_for(wave);
        jobs.iter_mut().for_each(|job| frame.take_back(job));
        spare.append(&mut jobs);
    }
    *luck = next.0.take().unwrap_or(*luck);
}

/// The first agent whose turn it is, when a frame has too few turns for all.
#[derive(Resource, Clone, Default)]
pub(crate) struct Queue(u32);

impl Queue {
    /// Keeps the next agents round the ring. The others keep their news, and so wake again.
    fn serve(&mut self, woken: &mut Due, turns: usize) {
        if woken.len() > turns {
            let first = woken.partition_point(|(agent, _)| agent.0 < self.0);
            woken.rotate_left(first);
            woken.truncate(turns);
            self.0 = woken[turns - 1].0.0 + 1;
            woken.sort_unstable_by_key(|&(agent, _)| agent);
        }
    }
}

impl Deliberation<'_, '_> {
    fn lend(&mut self, agent: AgentId, entity: Entity, job: &mut Job) -> Option<()> {
        let (mut beliefs, mut commitments, mut roles, mut inbox, mishaps) =
            self.minds.get_mut(entity).ok()?;
        swap(&mut job.beliefs, &mut beliefs.0);
        swap(&mut job.commitments, &mut commitments.0);
        swap(&mut job.roles, &mut roles.0);
        (job.agent, job.now, job.is_doomed) = (agent, self.log.now, mishaps.doomed_turns > 0);
        job.radar = self.proximity.radar_of(agent, &self.setup);
        job.inputs = take(&mut inbox.0.inputs);
        job.effects.clear();
        Some(())
    }

    fn take_back(&mut self, job: &mut Job) {
        let Self { agents, setup, log, halt, minds, bodies, .. } = self;
        let (name, entity) = (agents.name(job.agent), agents.entity(job.agent));
        let (
            Ok((mut beliefs, mut commitments, mut roles, mut inbox, mut mishaps)),
            Ok((mut skills, mut endpoint, mut seat, mut reins)),
        ) = (minds.get_mut(entity), bodies.get_mut(entity))
        else {
            return;
        };
        job.roll_back(setup);
        swap(&mut job.beliefs, &mut beliefs.0);
        swap(&mut job.commitments, &mut commitments.0);
        swap(&mut job.roles, &mut roles.0);
        inbox.0.alarm = job.outcome.is_none();
        let Some(outcome) = job.outcome.take() else {
            // The turn never happened. It is taken again in the next frame, on the same news.
            inbox.0.inputs = take(&mut job.inputs);
            mishaps.doomed_turns = mishaps.doomed_turns.saturating_sub(1);
            mishaps.failed_turns += 1;
            tracing::warn!(agent = %name, frame = job.now.0, "a turn panicked and was rolled back");
            log.write(
                name,
                What::Panicked { failures: mishaps.failed_turns, injected: job.is_doomed },
            );
            if mishaps.failed_turns == MAX_FAILED_TURNS {
                agents.lose(job.agent, term!("retired"), log);
            }
            return;
        };
        mishaps.failed_turns = 0;
        inbox.0.take_changes(&mut beliefs.0, &mut |it| log.take(&setup.library, job.agent, it));
        if halt.unless(outcome, setup, name, job.now).is_none() {
            return;
        }
        for effect in job.effects.drain(..) {
            let allowed = match (&mut seat, &mut reins) {
                (Some(seat), _) => seat.screen(effect),
                (_, Some(reins)) => reins.screen(effect),
                _ => Some(effect),
            };
            allowed
                .into_iter()
                .for_each(|effect| carry_out(effect, name, &mut skills, &mut endpoint, log));
        }
    }
}
