//! Speech on a shared channel: said once, to whoever is in range and not listening to another.
//!
//! Nothing is acknowledged or retried here. A mind that gets no reply asks again.

use std::collections::VecDeque;

use bevy_ecs::prelude::*;
use consa_logic::Frame;
use consa_mind::AgentId;

use crate::radio::{Flight, Payload, Radio};
use crate::transport::Packet;
use crate::{Agents, Log, Luck, Position, Setup, What};

/// What an agent waits to say.
#[derive(Component, Default)]
pub(crate) struct Speech {
    pub(crate) queue: VecDeque<(Frame, Payload)>,
    /// Those who are addressed together reply in turn, and the speaker waits for them all, so that
    /// they do not drown each other out.
    pub(crate) quiet_until: Frame,
}

pub(crate) fn broadcast(
    (agents, setup, luck): (Res<Agents>, Res<Setup>, Res<Luck>),
    (mut radio, mut log): (ResMut<Radio>, ResMut<Log>),
    mut voices: Query<&mut Speech>,
    positions: Query<&Position>,
) {
    let (now, mut aired) = (log.now, Vec::<(AgentId, Payload)>::new());
    if voices.iter().all(|speech| speech.queue.is_empty()) {
        return;
    }
    let settings = |agent: AgentId| &setup.agents[agent.index()].settings.radio;
    for (agent, entity) in agents.living() {
        let Ok(mut speech) = voices.get_mut(entity) else { continue };
        let quiet_until = speech.quiet_until;
        let (expiry, bandwidth) = (settings(agent).expiry, settings(agent).bandwidth as usize);
        while let Some((_, (message, stale))) =
            speech.queue.pop_front_if(|(queued, _)| now.since(quiet_until.max(*queued)) >= expiry)
        {
            for &hearer in &stale.to {
                log.write(agents.name(agent), What::Expired { to: agents.name(hearer), message });
            }
        }
        if speech.quiet_until <= now {
            let count =
                if bandwidth == 0 { speech.queue.len() } else { bandwidth.min(speech.queue.len()) };
            for (_, payload) in speech.queue.drain(..count).collect::<Vec<_>>() {
                if payload.1.calls_for_replies() {
                    speech.quiet_until =
                        speech.quiet_until.max(now + payload.1.to.len() as u32 + 1);
                }
                aired.push((agent, payload));
            }
        }
    }
    let place = |agent: AgentId| positions.get(agents.entity(agent)).ok().copied();
    for (index, (from, payload)) in (0..).zip(&aired) {
        for &to in &payload.1.to {
            // Of the teammates whom a hearer could hear, whomever they address, it hears some at random.
            let rank = |index: u32| {
                luck.uniform(
                    "radio.hearing",
                    now,
                    [to.0, aired[index as usize].0.0, index - first_of(&aired, index)],
                )
            };
            let competes = |&(other, (speaker, _)): &(u32, &(AgentId, Payload))| {
                *speaker != to
                    && setup.are_teammates(*speaker, to)
                    && settings(*speaker).reaches(setup.space(), [place(*speaker), place(to)])
                    && rank(other) > rank(index)
            };
            let (hearing, ends) = (settings(to).hearing as usize, [place(*from), place(to)]);
            let is_drowned = hearing != 0
                && settings(*from).reaches(setup.space(), ends)
                && (0..).zip(&aired).filter(competes).count() >= hearing;
            let flight = Flight {
                from: *from,
                to,
                delay: settings(*from).delay,
                packet: Packet::Broadcast { number: payload.0, payload: payload.clone() },
            };
            let fate = if is_drowned {
                "drowned"
            } else {
                radio.send(
                    flight,
                    index - first_of(&aired, index),
                    ends,
                    settings(*from),
                    *luck,
                    now,
                )
            };
            log.write(
                agents.name(*from),
                What::Transmitted {
                    to: agents.name(to),
                    packet: "datagram",
                    fate,
                    message: Some(payload.0),
                },
            );
        }
    }
}

/// The place of the first thing that the same speaker has said in this frame.
fn first_of(aired: &[(AgentId, Payload)], index: u32) -> u32 {
    aired.partition_point(|(speaker, _)| *speaker < aired[index as usize].0) as u32
}
