//! The radio: loss, delay, reordering, duplication, range, jamming and partitions.

use std::collections::BTreeMap;

use bevy_ecs::prelude::Resource;
use consa_load::{Noise, RadioSettings};
use consa_logic::{Bindings, Frame, Point, Space, Term};
use consa_mind::{AgentId, Envelope, Packet, Shout, Speech};

use crate::world::domain::Blueprint;
use crate::world::luck::Luck;

/// The packets in the air, and whatever stands in their way.
#[derive(Resource, Clone, Default)]
pub(crate) struct Radio {
    space: Space,
    air: BTreeMap<Frame, Vec<Flight>>,
    jams: Vec<Jam>,
    /// The agents cut off from the rest, and until when.
    partitions: Vec<(Vec<AgentId>, Frame)>,
    ambushes: Vec<Ambush>,
    /// Spells of noise, and until when.
    spells: Vec<(Noise, Frame)>,
    pub(crate) meddling: Option<Meddling>,
    /// How many utterances there have been.
    pub(crate) spoken: u64,
    /// How many bytes have been sent with `radio.wire`.
    pub(crate) bytes: u64,
    /// Whether any agent speaks on a shared channel.
    pub(crate) is_shared: bool,
    /// For each speaker and hearer, what befell the first piece that did not get through, of the speech in hand.
    spoiled: BTreeMap<(AgentId, AgentId), &'static str>,
    /// In a rehearsal, all that has been said on a shared channel.
    pub(crate) rehearsed: Option<Vec<Speech>>,
}

#[derive(Clone)]
pub(crate) struct Flight {
    pub(crate) envelope: Envelope,
    /// With `radio.wire`, what its receiver gets instead.
    pub(crate) bytes: Option<Box<[u8]>>,
    /// The same with `radio.bits`, and when it was said.
    pub(crate) shout: Option<(Frame, Shout)>,
}

/// An order that the packets of one message arrive in one frame, or are lost, whatever else would befall them.
#[derive(Clone, Copy, Debug)]
pub struct Meddling {
    /// The frame in which they are sent.
    pub frame: Frame,
    /// The message's number.
    pub message: u64,
    /// Their hearer, if it is only those for one.
    pub to: Option<AgentId>,
    /// Whether they arrive.
    pub arrive: bool,
}

/// The way that a packet has to take.
pub(crate) struct Course<'a> {
    /// Where its sender and its hearer are.
    pub(crate) ends: [Option<Point>; 2],
    /// Who is to forward it, or else what keeps it from getting there.
    pub(crate) relays: Result<&'a [AgentId], &'static str>,
}

/// Nothing is sent from the area or heard in it. With no area, that is everywhere.
#[derive(Clone)]
pub(crate) struct Jam {
    pub(crate) area: Option<(Point, f64)>,
    pub(crate) until: Frame,
}

/// An order to drop the next packets that carry a matching message.
#[derive(Clone)]
pub(crate) struct Ambush {
    pub(crate) from: Option<Vec<AgentId>>,
    pub(crate) to: Option<Vec<AgentId>>,
    pub(crate) act: Option<Term>,
    pub(crate) content: Option<Term>,
    pub(crate) times: u32,
}

impl Radio {
    pub(crate) fn of(setup: &Blueprint) -> Self {
        let is_shared = setup.agents.iter().any(|agent| agent.settings.mind.link.broadcast);
        Self { space: setup.space(), is_shared, ..Self::default() }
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

    pub(crate) fn jams(&self, position: Option<Point>, now: Frame) -> bool {
        let covers = |(centre, radius): (Point, f64)| {
            position.is_some_and(|position| self.space.distance(position, centre) <= radius)
        };
        self.jams.iter().any(|jam| now < jam.until && jam.area.is_none_or(covers))
    }

    /// Whether a partition stands between two agents.
    pub(crate) fn parts(&self, a: AgentId, b: AgentId, now: Frame) -> bool {
        let mut standing = self.partitions.iter().filter(|(_, until)| now < *until);
        standing.any(|(side, _)| side.contains(&a) != side.contains(&b))
    }

    /// Whether a jam, a partition or noise is in force.
    pub(crate) fn is_disrupted(&self, now: Frame) -> bool {
        self.jams.iter().any(|jam| now < jam.until)
            || self.partitions.iter().any(|&(_, until)| now < until)
            || self.spells.iter().any(|&(_, until)| now < until)
    }

    /// Whether a packet is to arrive, if that has been settled.
    pub(crate) fn settled(&self, envelope: &Envelope, now: Frame) -> Option<bool> {
        let Meddling { frame, message, to, arrive } = self.meddling?;
        let is_meant = envelope.packet.payload()?.0 == message && frame == now;
        (is_meant && to.is_none_or(|to| to == envelope.to)).then_some(arrive)
    }

    /// Whether no message is in the air.
    pub(crate) fn is_quiet(&self) -> bool {
        self.air
            .values()
            .flatten()
            .all(|flight| matches!(flight.envelope.packet, Packet::Ack(_) | Packet::Probe))
    }

    /// Puts a packet on the air, and says what became of it and how many forwarded it. `index` counts
    /// this frame's packets on the same link, so traffic elsewhere does not change this packet's luck.
    pub(crate) fn send(
        &mut self,
        setup: &Blueprint,
        (envelope, shout): (Envelope, Option<Shout>),
        index: u32,
        Course { ends, relays }: Course<'_>,
        (luck, now): (Luck, Frame),
    ) -> (&'static str, usize) {
        let (key, settings) = (
            [envelope.from.0, envelope.to.0, index],
            &setup.agents[envelope.from.index()].settings.radio,
        );
        let bytes = (settings.wire && shout.is_none())
            .then(|| envelope.encode(&setup.library).into_boxed_slice());
        self.bytes += bytes.as_ref().map_or(0, |bytes| bytes.len() as u64);
        let (&RadioSettings { loss, duplicate, .. }, delay) = (settings, envelope.delay);
        let spells = self.spells.iter().filter(|&&(_, until)| now < until);
        let noise =
            spells.fold(Noise { loss, duplicate, delay }, |noise, spell| noise.or_worse(spell.0));
        let settled = self.settled(&envelope, now);
        let relays = match relays {
            _ if settled == Some(false) => return ("dropped", 0),
            _ if settled == Some(true) => relays.unwrap_or_default(),
            _ if ends.iter().any(|&end| self.jams(end, now)) => return ("jammed", 0),
            _ if self.parts(envelope.from, envelope.to, now) => return ("partitioned", 0),
            Err(obstacle) => return (obstacle, 0),
            Ok(relays) => relays,
        };
        if let Some(ambush) = self.ambushes.iter_mut().find(|ambush| ambush.catches(&envelope)) {
            ambush.times -= 1;
            if settled.is_none() {
                return ("dropped", 0);
            }
        }
        // Each hop may lose it.
        let is_lost = |hop: &usize| match hop.checked_sub(1) {
            None => luck.happens(noise.loss, "radio.loss", now, key),
            Some(before) => {
                let own = setup.agents[relays[before].index()].settings.radio.loss;
                let key = [key[0], key[1], index ^ (*hop as u32) << 20];
                luck.happens(noise.loss.max(own), "radio.relay", now, key)
            }
        };
        if let Some(hop) = (0..=relays.len()).find(is_lost).filter(|_| settled.is_none()) {
            return ("lost", hop);
        }
        let flight = Flight { envelope, bytes, shout: shout.map(|it| (now, it)) };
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
        (if is_repeated { "duplicated" } else { "carried" }, relays.len())
    }

    /// The fate of a speech up to one of its pieces, given that piece's own.
    pub(crate) fn fate_so_far(
        &mut self,
        link: (AgentId, AgentId),
        shout: Shout,
        fate: &'static str,
    ) -> &'static str {
        let earlier = self.spoiled.remove(&link).filter(|_| !shout.is_first());
        let fate = earlier.unwrap_or(fate);
        if !shout.is_last() && !matches!(fate, "carried" | "duplicated") {
            self.spoiled.insert(link, fate);
        }
        fate
    }

    /// Takes an agent's packets, and those for it, off the air.
    pub(crate) fn purge(&mut self, agent: AgentId) {
        self.air.values_mut().for_each(|flights| {
            flights.retain(|flight| ![flight.envelope.from, flight.envelope.to].contains(&agent))
        });
    }

    /// The packets that arrive in this frame, in the order in which they were sent.
    pub(crate) fn arrivals(&mut self, now: Frame) -> Vec<Flight> {
        self.air.remove(&now).unwrap_or_default()
    }
}

impl Ambush {
    fn catches(&self, envelope: &Envelope) -> bool {
        let Some(payload) = envelope.packet.payload() else { return false };
        let utterance = &payload.1.utterance;
        self.times > 0
            && self.from.as_ref().is_none_or(|senders| senders.contains(&envelope.from))
            && self.to.as_ref().is_none_or(|hearers| hearers.contains(&envelope.to))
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
