//! The radio: loss, delay, reordering, duplication, range, jamming and partitions.

use std::collections::BTreeMap;
use std::sync::Arc;

use bevy_ecs::prelude::Resource;
use consa_logic::{Bindings, Frame, Space, Term};
use consa_mind::{AgentId, Message};

use crate::settings::RadioSettings;
use crate::transport::Packet;
use crate::{Luck, Noise, Position};

/// A message, with its number in the episode.
pub(crate) type Payload = (u64, Arc<Message>);

/// The packets in the air, and whatever stands in their way.
#[derive(Resource, Default)]
pub(crate) struct Radio {
    space: Space,
    air: BTreeMap<Frame, Vec<Flight>>,
    jams: Vec<Jam>,
    /// The agents cut off from the rest, and until when.
    partitions: Vec<(Vec<AgentId>, Frame)>,
    ambushes: Vec<Ambush>,
    /// Spells of noise, and until when.
    spells: Vec<(Noise, Frame)>,
    /// How many utterances there have been.
    pub(crate) spoken: u64,
}

#[derive(Clone)]
pub(crate) struct Flight {
    pub(crate) from: AgentId,
    pub(crate) to: AgentId,
    /// How long the sender says that its packets may take.
    pub(crate) delay: u32,
    pub(crate) packet: Packet<Payload>,
}

/// Nothing is sent from the area or heard in it. With no area, that is everywhere.
pub(crate) struct Jam {
    pub(crate) area: Option<(Position, f64)>,
    pub(crate) until: Frame,
}

/// An order to drop the next packets that carry a matching message.
pub(crate) struct Ambush {
    pub(crate) from: Option<Vec<AgentId>>,
    pub(crate) to: Option<Vec<AgentId>>,
    pub(crate) act: Option<Term>,
    pub(crate) content: Option<Term>,
    pub(crate) times: u32,
}

impl Radio {
    pub(crate) fn over(space: Space) -> Self {
        Self { space, ..Self::default() }
    }

    pub(crate) fn jam(&mut self, jam: Jam) {
        self.jams.push(jam);
    }

    pub(crate) fn partition(&mut self, agents: Vec<AgentId>, until: Frame) {
        self.partitions.push((agents, until));
    }

    pub(crate) fn ambush(&mut self, ambush: Ambush) {
        self.ambushes.push(ambush);
    }

    pub(crate) fn worsen(&mut self, noise: Noise, until: Frame) {
        self.spells.push((noise, until));
    }

    pub(crate) fn has_been_jammed(&self) -> bool {
        !self.jams.is_empty()
    }

    pub(crate) fn jams(&self, position: Option<Position>, now: Frame) -> bool {
        let covers = |(centre, radius): (Position, f64)| {
            position.is_some_and(|position| self.space.distance(position.0, centre.0) <= radius)
        };
        self.jams.iter().any(|jam| now < jam.until && jam.area.is_none_or(covers))
    }

    /// Whether a jam, a partition or noise is in force.
    pub(crate) fn is_disrupted(&self, now: Frame) -> bool {
        self.jams.iter().any(|jam| now < jam.until)
            || self.partitions.iter().any(|&(_, until)| now < until)
            || self.spells.iter().any(|&(_, until)| now < until)
    }

    /// Whether no message is in the air.
    pub(crate) fn is_quiet(&self) -> bool {
        self.air
            .values()
            .flatten()
            .all(|flight| matches!(flight.packet, Packet::Ack(_) | Packet::Probe))
    }

    /// Puts a packet on the air, and says what became of it. `index` counts this frame's
    /// packets on the same link, so traffic elsewhere does not change this packet's luck.
    pub(crate) fn send(
        &mut self,
        flight: Flight,
        index: u32,
        ends: [Option<Position>; 2],
        settings: &RadioSettings,
        luck: Luck,
        now: Frame,
    ) -> &'static str {
        let key = [flight.from.0, flight.to.0, index];
        let is_cut = |(side, until): &(Vec<AgentId>, Frame)| {
            now < *until && side.contains(&flight.from) != side.contains(&flight.to)
        };
        let &RadioSettings { loss, duplicate, delay, .. } = settings;
        let spells = self.spells.iter().filter(|&&(_, until)| now < until);
        let noise =
            spells.fold(Noise { loss, duplicate, delay }, |noise, spell| noise.or_worse(spell.0));
        if ends.iter().any(|&end| self.jams(end, now)) {
            return "jammed";
        } else if self.partitions.iter().any(is_cut) {
            return "partitioned";
        } else if !settings.reaches(self.space, ends) {
            return "out_of_range";
        } else if let Some(ambush) = self.ambushes.iter_mut().find(|ambush| ambush.catches(&flight))
        {
            ambush.times -= 1;
            return "dropped";
        } else if luck.happens(noise.loss, "radio.loss", now, key) {
            return "lost";
        }
        let mut fly = |source, flight| {
            let share = if noise.delay > 1 { luck.uniform(source, now, key) } else { 0.0 };
            let delay = 1 + (share * f64::from(noise.delay)) as u32;
            self.air.entry(now + delay).or_default().push(flight);
        };
        let is_repeated = luck.happens(noise.duplicate, "radio.duplicate", now, key);
        if is_repeated {
            fly("radio.echo", flight.clone());
        }
        fly("radio.delay", flight);
        if is_repeated { "duplicated" } else { "carried" }
    }

    /// Takes an agent's packets, and those for it, off the air.
    pub(crate) fn purge(&mut self, agent: AgentId) {
        self.air.values_mut().for_each(|flights| {
            flights.retain(|flight| flight.from != agent && flight.to != agent)
        });
    }

    /// The packets that arrive in this frame, in the order in which they were sent.
    pub(crate) fn arrivals(&mut self, now: Frame) -> Vec<Flight> {
        self.air.remove(&now).unwrap_or_default()
    }
}

impl Ambush {
    fn catches(&self, flight: &Flight) -> bool {
        let (Packet::Data { payload, .. }
        | Packet::Datagram { payload, .. }
        | Packet::Broadcast { payload, .. }) = &flight.packet
        else {
            return false;
        };
        let utterance = &payload.1.utterance;
        self.times > 0
            && self.from.as_ref().is_none_or(|senders| senders.contains(&flight.from))
            && self.to.as_ref().is_none_or(|hearers| hearers.contains(&flight.to))
            && self
                .act
                .as_ref()
                .is_none_or(|act| Bindings::can_unify(act, &utterance.name().into()))
            && self
                .content
                .as_ref()
                .is_none_or(|content| Bindings::can_unify(content, &utterance.content()))
    }
}
