//! Carrying out what minds decide, and handing the results back.

use bevy_ecs::prelude::*;
use consa_logic::Sym;
use consa_mind::{Effect, Input};

use crate::world::components::{Endpoint, Inbox, Skill, Skills};
use crate::world::event::{Log, What};

/// A result reaches its mind in the next frame, after the percepts that the action caused.
pub(crate) fn finish_skills(mut bodies: Query<(&mut Skills, &mut Inbox), Changed<Skills>>) {
    let has_result = |skills: &Skills| skills.0.iter().any(|skill| skill.result.is_some());
    bodies.iter_mut().filter(|(skills, _)| has_result(skills)).for_each(
        |(mut skills, mut inbox)| {
            let finished = skills.0.extract_if(.., |skill| skill.result.is_some());
            inbox.0.inputs.extend(
                finished.filter_map(|skill| Some(Input::Finished(skill.ticket, skill.result?))),
            );
        },
    );
}

/// Does what a mind has decided.
pub(crate) fn carry_out(
    effect: Effect,
    name: Sym,
    skills: &mut Skills,
    endpoint: &mut Endpoint,
    log: &mut Log,
) {
    match effect {
        Effect::Note(note) => log.write(name, What::Mind(note)),
        Effect::Trace(trace) => log.traces.push((name, *trace)),
        Effect::Send(message) => endpoint.0.outbox.push(message),
        Effect::Call(teammate) => endpoint.0.calls.push(teammate),
        Effect::Probe(teammate) => endpoint.0.probes.push(teammate),
        Effect::Start(ticket, action) => {
            log.write(name, What::Started { action: action.clone() });
            skills.0.reserve_exact(1);
            skills.0.push(Skill { action, started: log.now, result: None, ticket });
        }
        Effect::Cancel(ticket) => {
            for skill in skills.0.extract_if(.., |skill| skill.ticket == ticket) {
                log.write(name, What::Cancelled { action: skill.action });
            }
        }
    }
}
