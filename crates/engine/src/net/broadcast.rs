//! Speech on a shared channel: heard by whoever is in range and not listening to another.

use bevy_ecs::prelude::*;
use consa_mind::{AgentId, Envelope, Packet};

use crate::net::mesh::{Aerials, Mesh};
use crate::net::radio::{Course, Radio};
use crate::world::components::{Agents, Endpoint};
use crate::world::event::{Log, What};
use crate::world::luck::Luck;
use crate::world::setup::Setup;

pub(crate) fn broadcast(
    (agents, setup, luck): (Res<Agents>, Res<Setup>, Res<Luck>),
    (mut radio, mut log): (ResMut<Radio>, ResMut<Log>),
    mut ends: Query<&mut Endpoint>,
    aerials: Aerials<'_, '_>,
) {
    if !radio.is_shared {
        return;
    }
    // Each message's speaker, with its place among that speaker's in this frame; and its packets.
    let (now, mut voices, mut aired) = (log.now, Vec::<(AgentId, u32)>::new(), Vec::new());
    for (agent, entity) in agents.living() {
        let Some(mut endpoint) = ends.get_mut(entity).ok().filter(|it| it.0.has_speech()) else {
            continue;
        };
        let said = endpoint
            .0
            .broadcast(setup.viewpoint(agent, now), &mut |it| log.take(&setup.library, agent, it));
        voices.extend((0..said.len() as u32).map(|index| (agent, index)));
        aired.extend(said);
    }
    let settings = |agent: AgentId| &setup.agents[agent.index()].settings.radio;
    let spot_of = |entity| aerials.get(entity).ok().map(|(at, height)| at.spot(height));
    let mesh = Mesh { setup: &setup, agents: &agents, spot_of };
    let reaches = |from, to| mesh.obstacle(from, to).is_none();
    for (&voice @ (from, index), packets) in voices.iter().zip(aired) {
        for envelope @ Envelope { to, .. } in packets {
            // Of the teammates whom a hearer could hear, whomever they address, it hears some at random.
            let rank = |(speaker, index): (AgentId, u32)| {
                luck.uniform("radio.hearing", now, [to.0, speaker.0, index])
            };
            let competes = |&&other: &&(AgentId, u32)| {
                other.0 != to
                    && setup.are_teammates(other.0, to)
                    && reaches(other.0, to)
                    && rank(other) > rank(voice)
            };
            let (hearing, message) =
                (settings(to).hearing as usize, envelope.packet.payload().map(|it| it.0));
            let packet =
                if matches!(envelope.packet, Packet::Data { .. }) { "data" } else { "datagram" };
            let fate = match hearing != 0
                && radio.settled(&envelope, now).is_none()
                && reaches(from, to)
                && voices.iter().filter(competes).count() >= hearing
            {
                true => "drowned",
                false => {
                    let ends = [from, to].map(|it| Some(mesh.spot(it)?.point));
                    let relays = mesh.obstacle(from, to).map_or(Ok(&[][..]), Err);
                    radio.send(&setup, envelope, index, Course { ends, relays }, (*luck, now)).0
                }
            };
            log.write(
                agents.name(from),
                What::Transmitted { to: agents.name(to), packet, fate, message },
            );
        }
    }
}
