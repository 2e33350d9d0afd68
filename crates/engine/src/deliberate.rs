//! Waking the agents that have something to react to, and applying what they decide.

use std::mem::{replace, take};

use bevy_ecs::prelude::*;
use consa_logic::{BeliefBase, Sym, term};
use consa_mind::Effect;

use crate::actors::{Actors, Job};
use crate::components::{Id, Inbox};
use crate::frame::Halt;
use crate::network::Outbox;
use crate::play::Seat;
use crate::sense::{Surroundings, log_changes};
use crate::{Agents, Beliefs, Commitments, Log, Roles, Setup, Skill, Skills, What};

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
        &'static Id,
    ),
>;

pub(crate) fn deliberate(
    mut agents: ResMut<Agents>,
    setup: Res<Setup>,
    mut actors: ResMut<Actors>,
    mut log: ResMut<Log>,
    mut halt: ResMut<Halt>,
    mut minds: Minds<'_, '_>,
    mut bodies: Query<(&mut Skills, &mut Outbox, &Surroundings, Option<&mut Seat>)>,
) {
    let now = log.now;
    let (mut jobs, mut snapshots) = (Vec::new(), Vec::new());
    let woken = minds.iter().filter(|(beliefs, commitments, _, inbox, _)| {
        inbox.alarm || !inbox.inputs.is_empty() || commitments.0.reacts_to(beliefs.0.topics(), now)
    });
    for (agent, entity) in agents.among(woken.map(|(.., id)| *id)) {
        let Ok((mut beliefs, mut commitments, mut roles, mut inbox, _)) = minds.get_mut(entity)
        else {
            continue;
        };
        snapshots.push((beliefs.0.checkpoint(), commitments.0.checkpoint(), roles.0.clone()));
        jobs.push(Box::new(Job {
            agent,
            now,
            beliefs: replace(&mut beliefs.0, BeliefBase::new(agents.name(agent))),
            commitments: take(&mut commitments.0),
            roles: take(&mut roles.0),
            radar: bodies
                .get(entity)
                .ok()
                .and_then(|(_, _, surroundings, _)| surroundings.radar.clone()),
            inputs: take(&mut inbox.inputs),
            effects: Vec::new(),
            is_doomed: inbox.doomed_turns > 0,
            outcome: None,
        }));
    }
    if jobs.is_empty() {
        return;
    }
    actors.run(&mut jobs);
    for (job, (checkpoint, old_commitments, old_roles)) in jobs.into_iter().zip(snapshots) {
        let (name, entity) = (agents.name(job.agent), agents.entity(job.agent));
        let (
            Ok((mut beliefs, mut commitments, mut roles, mut inbox, _)),
            Ok((mut skills, mut outbox, _, mut seat)),
        ) = (minds.get_mut(entity), bodies.get_mut(entity))
        else {
            continue;
        };
        (beliefs.0, commitments.0) = (job.beliefs, job.commitments);
        inbox.alarm = job.outcome.is_none();
        let Some(outcome) = job.outcome else {
            // The turn never happened. It is taken again in the next frame, on the same news.
            beliefs.0.roll_back(&setup.library.program, checkpoint);
            commitments.0.roll_back(old_commitments);
            (roles.0, inbox.inputs) = (old_roles, job.inputs);
            inbox.doomed_turns = inbox.doomed_turns.saturating_sub(1);
            inbox.failed_turns += 1;
            tracing::warn!(agent = %name, frame = now.0, "a turn panicked and was rolled back");
            log.write(
                name,
                What::Panicked { failures: inbox.failed_turns, injected: job.is_doomed },
            );
            if inbox.failed_turns == MAX_FAILED_TURNS {
                agents.lose(job.agent, term!("retired"), &mut log);
            }
            continue;
        };
        (roles.0, inbox.failed_turns) = (job.roles, 0);
        log_changes(&mut beliefs.0, &mut inbox, &mut log);
        if halt.unless(outcome, &setup, name, now).is_none() {
            continue;
        }
        for effect in job.effects {
            let allowed = match &mut seat {
                Some(seat) => seat.screen(effect),
                None => Some(effect),
            };
            allowed
                .into_iter()
                .for_each(|effect| carry_out(effect, name, &mut skills, &mut outbox, &mut log));
        }
    }
}

pub(crate) fn carry_out(
    effect: Effect,
    name: Sym,
    skills: &mut Skills,
    outbox: &mut Outbox,
    log: &mut Log,
) {
    match effect {
        Effect::Note(note) => log.write(name, What::Mind(note)),
        Effect::Trace(trace) => log.traces.push((name, *trace)),
        Effect::Send(message) => outbox.messages.push(message),
        Effect::Probe(teammate) => outbox.probes.push(teammate),
        Effect::Start(ticket, action) => {
            log.write(name, What::Started { action: action.clone() });
            skills.0.push(Skill { action, started: log.now, result: None, ticket });
        }
        Effect::Cancel(ticket) => {
            for skill in skills.0.extract_if(.., |skill| skill.ticket == ticket) {
                log.write(name, What::Cancelled { action: skill.action });
            }
        }
    }
}
