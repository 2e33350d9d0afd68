//! Speech on a shared channel: heard by whoever is in range and not listening to another.

use bevy_ecs::prelude::*;
use consa_mind::{AgentId, Envelope, Packet, Shout, Speech};

use crate::net::mesh::{Aerials, Mesh};
use crate::net::radio::{Course, Radio};
use crate::world::components::{Agents, Endpoint};
use crate::world::event::{Log, What};
use crate::world::luck::Luck;
use crate::world::setup::Setup;

/// Something that is said in this frame.
struct Voice {
    from: AgentId,
    /// Its place among that speaker's.
    index: u32,
    /// A packet for each of its hearers.
    packets: Vec<Envelope>,
    /// If it is only a piece of those, that piece.
    shout: Option<Shout>,
}

pub(crate) fn broadcast(
    (agents, setup, luck): (Res<Agents>, Res<Setup>, Res<Luck>),
    (mut radio, mut log): (ResMut<Radio>, ResMut<Log>),
    mut ends: Query<&mut Endpoint>,
    aerials: Aerials<'_, '_>,
) {
    if !radio.is_shared {
        return;
    }
    let (now, mut voices) = (log.now, Vec::new());
    for (from, entity) in agents.living() {
        let Some(mut endpoint) = ends.get_mut(entity).ok().filter(|it| it.0.has_speech()) else {
            continue;
        };
        let (view, emit) =
            (setup.viewpoint(from, now), &mut |it| log.take(&setup.library, from, it));
        if view.code().is_none() {
            let said = (0..).zip(endpoint.0.broadcast(view, emit));
            voices.extend(said.map(|(index, packets)| Voice { from, index, packets, shout: None }));
        } else if let Some((shout, speech)) = endpoint.0.shout(view, emit) {
            // Every teammate hears a piece. Events that drop a message find it in its last.
            let envelope = |(to, _)| {
                let own = speech.packets.iter().find(|it| it.0 == to && shout.is_last());
                let packet = own.map_or(Packet::Probe, |it| it.1.clone());
                Envelope { from, to, delay: view.settings.link.delay, packet }
            };
            let is_addressed = |to| speech.packets.iter().any(|it| it.0 == to);
            let hearers = agents.living().filter(|&(to, _)| {
                to != from && (setup.are_teammates(from, to) || is_addressed(to))
            });
            let (packets, settings) =
                (hearers.map(envelope).collect(), &setup.agents[from.index()].settings);
            radio.bytes +=
                u64::from(settings.radio.wire) * u64::from(settings.mind.link.bits.div_ceil(8));
            voices.push(Voice { from, index: 0, packets, shout: Some(shout) });
        }
    }
    if let Some(talk) = &mut radio.rehearsed {
        talk.extend(voices.iter().map(|Voice { from, packets, .. }| {
            let packets = packets.iter().map(|it| (it.to, it.packet.clone())).collect();
            Speech { from: *from, began: now, packets }
        }));
    }
    let spot_of = |entity| aerials.get(entity).ok().map(|(at, height)| at.spot(height));
    let mesh = Mesh { setup: &setup, agents: &agents, spot_of };
    let reaches = |from, to| mesh.obstacle(from, to).is_none();
    let speakers = Vec::from_iter(voices.iter().map(|voice| (voice.from, voice.index)));
    for Voice { from, index, packets, shout } in voices {
        for envelope @ Envelope { to, .. } in packets {
            // Of the teammates whom a hearer could hear, whomever they address, it hears the one
            // that it attends to, and others at random.
            let attended = ends.get(agents.entity(to)).ok().and_then(|it| it.0.attends(now));
            let rank = |(speaker, index): (AgentId, u32)| {
                let luck = luck.uniform("radio.hearing", now, [to.0, speaker.0, index]);
                (attended == Some(speaker), luck)
            };
            let competes = |&&other: &&(AgentId, u32)| {
                other.0 != to
                    && other != (from, index)
                    && setup.are_teammates(other.0, to)
                    && reaches(other.0, to)
                    && rank(other) > rank((from, index))
            };
            let hearing = setup.agents[to.index()].settings.radio.hearing as usize;
            let message = envelope.packet.payload().map(|it| it.0);
            let is_data = matches!(envelope.packet, Packet::Data { .. });
            let is_drowned = hearing != 0
                && radio.settled(&envelope, now).is_none()
                && reaches(from, to)
                && speakers.iter().filter(competes).count() >= hearing;
            let mut fate = "drowned";
            if !is_drowned {
                let ends = [from, to].map(|it| Some(mesh.spot(it)?.point));
                let course =
                    Course { ends, relays: mesh.obstacle(from, to).map_or(Ok(&[][..]), Err) };
                fate = radio.send(&setup, (envelope, shout), index, course, (*luck, now)).0;
            }
            let packet = match shout {
                None if is_data => "data",
                None => "datagram",
                Some(shout) => {
                    fate = radio.fate_so_far((from, to), shout, fate);
                    "shouts"
                }
            };
            if message.is_some() {
                let to = agents.name(to);
                log.write(agents.name(from), What::Transmitted { to, packet, fate, message });
            }
        }
    }
}
