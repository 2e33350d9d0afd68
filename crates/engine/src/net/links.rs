//! The systems that join agents' ends of the radio to the air.

use std::sync::Arc;

use bevy_ecs::prelude::*;
use consa_mind::{AgentId, Envelope, Event, Flaw, Library, Note, Packet};
use rustc_hash::FxHashMap;

use crate::net::mesh::{Aerials, Mesh};
use crate::net::radio::{Course, Flight, Radio};
use crate::world::components::{Agents, Beliefs, Endpoint, Id, Inbox};
use crate::world::diary::{Diary, Due};
use crate::world::event::{Log, What};
use crate::world::luck::Luck;
use crate::world::setup::{Halt, Setup};

/// The packet as its receiver has it.
fn land(Flight { envelope: sent, bytes, .. }: Flight, library: &Library) -> Result<Envelope, Flaw> {
    let Some(bytes) = bytes else { return Ok(sent) };
    let mut envelope = Envelope::decode(&bytes, library)?;
    // A reason is the log's, and no part of what is said.
    if let (Some((_, heard)), Some((_, said))) =
        (envelope.packet.payload_mut(), sent.packet.payload())
    {
        Arc::get_mut(heard).expect("it has just been made").reason = said.reason;
    }
    Ok(envelope)
}

pub(crate) fn deliver(
    agents: Res<Agents>,
    (setup, luck): (Res<Setup>, Res<Luck>),
    mut radio: ResMut<Radio>,
    mut log: ResMut<Log>,
    mut ends: Query<(&mut Endpoint, &mut Inbox)>,
) {
    let now = log.now;
    let mut arrivals = radio.arrivals(now);
    arrivals.sort_by_cached_key(|it| (it.envelope.to, luck.precedence(now, it.envelope.from)));
    let mut receive = |flight: Flight| {
        let Envelope { from, to, .. } = flight.envelope;
        let (mut endpoint, mut inbox) =
            ends.get_mut(agents.entity(to)).ok().filter(|_| agents.is_alive(to))?;
        let emit = &mut |event| log.take(&setup.library, to, event);
        if let Some((said, shout)) = flight.shout {
            endpoint.0.hear((from, said, shout), setup.viewpoint(to, now), &mut inbox.0, emit);
            return None;
        }
        match land(flight, &setup.library) {
            Ok(envelope) => {
                endpoint.0.receive(envelope, setup.viewpoint(to, now), &mut inbox.0, emit)
            }
            Err(flaw) => emit(Event::Note(Note::Garbled { flaw })),
        }
        // A reliable channel tells a sender of delivery by itself, with no packet.
        let is_reliable = setup.agents[from.index()].settings.is_reliable();
        is_reliable.then(|| endpoint.0.take_ack(setup.viewpoint(to, now), from))?
    };
    for flight in arrivals {
        if let Some(envelope) = receive(flight) {
            receive(Flight { envelope, bytes: None, shout: None });
        }
    }
}

/// The agents who have something to send, or a time-out.
pub(crate) fn speakers(
    (agents, log): (Res<Agents>, Res<Log>),
    ends: Query<(&Endpoint, &Id), Changed<Endpoint>>,
    mut diary: Local<Diary>,
) -> Due {
    ends.iter().for_each(|(endpoint, id)| diary.note(id, endpoint.0.next_due()));
    diary.due(&agents, log.now)
}

/// Speech comes last in a frame, so an agent that was destroyed in it says nothing.
pub(crate) fn transmit(
    In(due): In<Due>,
    (agents, setup, luck): (Res<Agents>, Res<Setup>, Res<Luck>),
    (mut radio, mut log, mut halt): (ResMut<Radio>, ResMut<Log>, ResMut<Halt>),
    mut ends: Query<(&mut Endpoint, &mut Inbox, &Beliefs)>,
    aerials: Aerials<'_, '_>,
) {
    let now = log.now;
    let (mut counts, is_spatial) = (FxHashMap::<AgentId, u32>::default(), !aerials.is_empty());
    let spot_of = |entity| {
        let (position, height) = is_spatial.then(|| aerials.get(entity).ok())??;
        Some(position.spot(height))
    };
    let mesh = Mesh { setup: &setup, agents: &agents, spot_of };
    let point = |agent| Some(mesh.spot(agent)?.point);
    for (agent, entity) in due {
        let Ok((mut endpoint, mut inbox, beliefs)) = ends.get_mut(entity) else { continue };
        let (me, emit) = (agents.name(agent), &mut |event| log.take(&setup.library, agent, event));
        let sent = endpoint.0.transmit(
            setup.viewpoint(agent, now),
            (&beliefs.0, &mut inbox.0),
            &mut radio.spoken,
            emit,
        );
        counts.clear();
        let mut routes = None;
        for envelope in halt.unless(sent, &setup, me, now).into_iter().flatten() {
            let packet = match envelope.packet {
                Packet::Data { .. } => "data",
                Packet::Ack(_) => "ack",
                Packet::Datagram { .. } | Packet::Broadcast { .. } => "datagram",
                Packet::Probe | Packet::Mark { .. } => "probe",
            };
            let (to, message) = (envelope.to, envelope.packet.payload().map(|payload| payload.0));
            let index = *counts.entry(to).and_modify(|count| *count += 1).or_default();
            let may_forward = |it| !radio.jams(point(it), now) && !radio.parts(agent, it, now);
            let relays = mesh.obstacle(agent, to).map_or(Ok(Vec::new()), |obstacle| {
                let routes = routes.get_or_insert_with(|| mesh.routes(agent, may_forward));
                mesh.relays(routes, to).ok_or(obstacle)
            });
            let course = Course {
                ends: [agent, to].map(point),
                relays: relays.as_deref().map_err(|it| *it),
            };
            let (fate, forwarders) =
                radio.send(&setup, (envelope, None), index, course, (*luck, now));
            let to = agents.name(to);
            log.write(me, What::Transmitted { to, packet, fate, message });
            for &relay in relays.iter().flatten().take(forwarders) {
                log.write(agents.name(relay), What::Forwarded { from: me, to });
            }
        }
    }
}
