//! The systems that join minds to their transports, and transports to the radio.

use std::sync::Arc;

use bevy_ecs::prelude::*;
use consa_logic::{Sym, term};
use consa_mind::{AgentId, Input, Message, Trace};
use rustc_hash::FxHashMap;

use crate::broadcast::Speech;
use crate::components::{Id, Inbox};
use crate::frame::Halt;
use crate::radio::{Flight, Payload, Radio};
use crate::transport::{Notice, Packet, Transport};
use crate::{Agents, Beliefs, Log, Luck, Position, Setup, What};

/// What an agent has decided to send in this frame.
#[derive(Component, Default)]
pub(crate) struct Outbox {
    pub(crate) messages: Vec<Arc<Message>>,
    pub(crate) probes: Vec<AgentId>,
}

/// An agent's end of its links.
#[derive(Component, Default)]
pub(crate) struct Links(pub(crate) Transport<Payload>);

fn take_notice(
    notice: Notice<Payload>,
    me: Sym,
    (peer, teammate): (AgentId, Sym),
    inbox: &mut Inbox,
    log: &mut Log,
) {
    let (what, input) = match notice {
        Notice::Delivered((message, payload)) => {
            (What::Heard { from: teammate, message }, Some(Input::Heard(payload)))
        }
        Notice::Expired((message, _)) => (What::Expired { to: teammate, message }, None),
        Notice::Unreachable => (What::Unreachable { teammate }, Some(Input::Unreachable(peer))),
        Notice::Contact => (What::Contact { teammate }, Some(Input::Contact(peer))),
    };
    log.write(me, what);
    inbox.inputs.extend(input);
}

pub(crate) fn deliver(
    agents: Res<Agents>,
    (setup, luck): (Res<Setup>, Res<Luck>),
    mut radio: ResMut<Radio>,
    mut log: ResMut<Log>,
    mut ends: Query<(&mut Links, &mut Inbox, &mut Speech)>,
) {
    let now = log.now;
    let mut arrivals = radio.arrivals(now);
    arrivals.sort_by_cached_key(|flight| (flight.to, luck.precedence(now, flight.from)));
    let channel = |sender: AgentId| &setup.agents[sender.index()].settings.radio;
    let mut receive = |Flight { from, to, delay, packet }: Flight| {
        let (mut links, mut inbox, mut speech) =
            ends.get_mut(agents.entity(to)).ok().filter(|_| agents.is_alive(to))?;
        if let Packet::Broadcast { payload: (_, message), .. } = &packet
            && message.calls_for_replies()
        {
            let turn = message.to.iter().position(|&hearer| hearer == to).unwrap_or_default();
            speech.quiet_until = speech.quiet_until.max(now + turn as u32);
        }
        let mut notify = |notice| {
            take_notice(notice, agents.name(to), (from, agents.name(from)), &mut inbox, &mut log)
        };
        links.0.receive(from, packet, now, delay, &mut notify);
        // A reliable channel tells a sender of delivery by itself, with no packet.
        let packet = channel(from).is_reliable().then(|| links.0.take_ack(from))??;
        Some(Flight { from: to, to: from, delay: channel(to).delay, packet })
    };
    for flight in arrivals {
        if let Some(receipt) = receive(flight) {
            receive(receipt);
        }
    }
}

/// Speech comes last in a frame, so an agent that was destroyed in it says nothing.
pub(crate) fn transmit(
    (agents, setup, luck): (Res<Agents>, Res<Setup>, Res<Luck>),
    (mut radio, mut log, mut halt): (ResMut<Radio>, ResMut<Log>, ResMut<Halt>),
    mut ends: Query<(&mut Outbox, &mut Links, &mut Inbox, &mut Speech, &Beliefs, &Id)>,
    positions: Query<&Position>,
) {
    let now = log.now;
    let (mut counts, is_spatial) = (FxHashMap::<AgentId, u32>::default(), !positions.is_empty());
    let due = ends.iter().filter(|(outbox, links, ..)| {
        !outbox.messages.is_empty() || !outbox.probes.is_empty() || links.0.is_due(now)
    });
    for (agent, entity) in agents.among(due.map(|(.., id)| *id)) {
        let Ok((mut outbox, mut links, mut inbox, mut speech, beliefs, _)) = ends.get_mut(entity)
        else {
            continue;
        };
        let (me, settings) = (agents.name(agent), &setup.agents[agent.index()].settings.radio);
        outbox
            .probes
            .drain(..)
            .filter(|_| !settings.broadcast)
            .for_each(|peer| links.0.probe(peer, now));
        for message in outbox.messages.drain(..) {
            radio.spoken += 1;
            let to = message.to.iter().map(|&hearer| agents.name(hearer)).collect();
            log.write(
                me,
                What::Said {
                    to,
                    message: radio.spoken,
                    instance: message.subject(),
                    utterance: message.utterance.clone(),
                },
            );
            log.traces.extend(
                message
                    .reason
                    .map(|reason| (me, Trace::Basis(term!("said", radio.spoken as f64), reason))),
            );
            if settings.broadcast {
                speech.queue.push_back((now, (radio.spoken, message)));
                continue;
            }
            for &hearer in &message.to {
                match message.best_effort {
                    true => links.0.send_best_effort(hearer, (radio.spoken, message.clone()), now),
                    false => links.0.send(hearer, (radio.spoken, message.clone())),
                }
            }
        }
        if !links.0.is_due(now) {
            continue;
        }
        let excused = |peer| {
            let holds =
                setup.reasoner(agent, &beliefs.0, now).holds(&term!("excused", agents.name(peer)));
            halt.unless(holds, &setup, me, now).unwrap_or(false)
        };
        let mut notify =
            |peer, notice| take_notice(notice, me, (peer, agents.name(peer)), &mut inbox, &mut log);
        counts.clear();
        for (to, packet) in links.0.poll(now, settings, excused, &mut notify) {
            let (kind, message) = match &packet {
                Packet::Data { payload, .. } => ("data", Some(payload.0)),
                Packet::Ack(_) => ("ack", None),
                Packet::Datagram { payload, .. } | Packet::Broadcast { payload, .. } => {
                    ("datagram", Some(payload.0))
                }
                Packet::Probe => ("probe", None),
            };
            let index = *counts.entry(to).and_modify(|count| *count += 1).or_default();
            let places = [entity, agents.entity(to)]
                .map(|end| is_spatial.then(|| positions.get(end).ok().copied())?);
            let fate = radio.send(
                Flight { from: agent, to, delay: settings.delay, packet },
                index,
                places,
                settings,
                *luck,
                now,
            );
            log.write(me, What::Transmitted { to: agents.name(to), packet: kind, fate, message });
        }
    }
}
