//! Reliable and best-effort delivery over a radio that guarantees nothing.
//!
//! An acknowledged send is delivered once and in order. If the peer is unreachable its sender learns
//! that, and a message that is owed waits for contact while the rest are dropped. A best-effort send is delivered at most once, in any order, and may expire
//! unsent. This is a pure machine: time and packets come in as arguments.

use std::collections::{BTreeMap, VecDeque};

use consa_logic::Frame;

use crate::program::{AgentId, LinkSettings};
use crate::wire::{MAX_DELAY, Mark, Packet};

/// The frames between retries, once the first wait for an acknowledgement is over.
const RETRY_GAP: u32 = 2;
/// How many unacknowledged messages one retry repeats.
const WINDOW: usize = 8;
/// Probes of an unreachable peer back off to this many frames apart.
const MAX_PROBE_GAP: u32 = 32;

/// What a transport tells its owner.
#[derive(Debug, PartialEq)]
pub(super) enum Notice<T> {
    Delivered(T),
    Expired(T),
    Unreachable,
    Contact,
    /// The peer has answered a call, and all that it said before has been delivered.
    Answered,
}

/// What a link carries in order.
#[derive(Clone, Debug)]
enum Item<T> {
    Message { payload: T, is_owed: bool },
    Mark(Mark),
}

/// One agent's end of all its links.
#[derive(Clone, Debug)]
pub(super) struct Transport<T> {
    /// In the order of the peers.
    links: Vec<(AgentId, Link<T>)>,
    /// No link has anything to do before this frame.
    next_due: Frame,
}

#[derive(Clone, Debug)]
struct Link<T> {
    /// Sent or to be sent, and not yet acknowledged. The first has the number `floor`.
    unacknowledged: VecDeque<Item<T>>,
    floor: u64,
    /// How many of those have been sent at least once.
    sent: usize,
    retry_at: Frame,
    retries: u32,
    /// The number of the next message to deliver.
    expected: u64,
    /// How many calls it has yet to answer.
    calls: u32,
    /// Whether its retries have run out, so that nothing is sent until the peer is heard.
    is_held: bool,
    /// On a shared channel: when it first asked something that the peer has said nothing since.
    asked_at: Frame,
    owes_ack: bool,
    /// How long the peer says that its packets may take.
    delay: Option<u32>,
    /// While the peer is unreachable: when to probe next, and the gap after that.
    probing: Option<(Frame, u32)>,
    loose: Option<Box<Loose<T>>>,
}

/// What a link keeps of packets that are in no order. Most links never have any.
#[derive(Clone, Debug)]
struct Loose<T> {
    /// The messages that came before their turn.
    early: BTreeMap<u64, Item<T>>,
    /// Best-effort messages that wait for bandwidth, with when they were queued.
    datagrams: VecDeque<(Frame, T)>,
    datagrams_sent: u64,
    /// The numbers of the datagrams heard lately, in order, with when, so that a copy is recognised.
    heard: VecDeque<(u64, Frame)>,
}

impl<T> Default for Loose<T> {
    fn default() -> Self {
        let (early, datagrams, datagrams_sent, heard) = Default::default();
        Self { early, datagrams, datagrams_sent, heard }
    }
}

impl<T> Default for Transport<T> {
    fn default() -> Self {
        Self { links: Vec::new(), next_due: Frame::NEVER }
    }
}

impl<T: Clone> Transport<T> {
    fn link(&mut self, peer: AgentId) -> &mut Link<T> {
        self.next_due = Frame(0);
        let place =
            self.links.binary_search_by_key(&peer, |&(peer, _)| peer).unwrap_or_else(|place| {
                self.links.reserve_exact(if self.links.len() < 8 { 1 } else { 0 });
                self.links.insert(place, (peer, Link::new()));
                place
            });
        &mut self.links[place].1
    }

    pub(super) fn send(&mut self, peer: AgentId, payload: T, is_owed: bool) {
        let unacknowledged = &mut self.link(peer).unacknowledged;
        // One message at a time is usual.
        unacknowledged.reserve_exact(usize::from(unacknowledged.is_empty()));
        unacknowledged.push_back(Item::Message { payload, is_owed });
    }

    pub(super) fn call(&mut self, peer: AgentId) {
        self.link(peer).unacknowledged.push_back(Item::Mark(Mark::Call));
    }

    /// Notes a question that is sent only once. Says whether an earlier one has gone unanswered for
    /// `patience` frames, and nothing is being done about that.
    pub(super) fn ask(&mut self, peer: AgentId, now: Frame, patience: u32) -> bool {
        let link = self.link(peer);
        link.asked_at = link.asked_at.min(now);
        now.since(link.asked_at) >= patience && link.unacknowledged.is_empty() && !link.is_held
    }

    /// Says whether a message that has waited for its turn is still unacknowledged, and times its
    /// next retry from now.
    pub(super) fn goes_out(
        &mut self,
        peer: AgentId,
        number: u64,
        now: Frame,
        radio: &LinkSettings,
    ) -> bool {
        let link = self.link(peer);
        link.retry_at = link.retry_at.max(now + link.round_trip(radio));
        number >= link.floor
    }

    /// Finds out whether a peer can be reached.
    pub(super) fn check(&mut self, peer: AgentId) {
        self.link(peer).unacknowledged.push_back(Item::Mark(Mark::Blank));
    }

    pub(super) fn send_best_effort(&mut self, peer: AgentId, payload: T, now: Frame) {
        self.link(peer).loose.get_or_insert_default().datagrams.push_back((now, payload));
    }

    /// Takes the peer to be unreachable until it is heard, and calls it at once.
    pub(super) fn probe(&mut self, peer: AgentId, now: Frame) {
        self.link(peer).probing = Some((now, RETRY_GAP));
    }

    /// Forgets all dealings with a peer, and takes it to be unreachable until it is heard. Says whether that is news.
    pub(super) fn start_over(&mut self, peer: AgentId, now: Frame) -> bool {
        if self.links.binary_search_by_key(&peer, |&(peer, _)| peer).is_err() {
            return false;
        }
        let fresh = Link { probing: Some((now, RETRY_GAP)), ..Link::new() };
        std::mem::replace(self.link(peer), fresh).probing.is_none()
    }

    /// Whether no message waits to be sent or acknowledged. Probes do not count, nor what waits for contact.
    pub(super) fn is_quiet(&self) -> bool {
        self.links.iter().all(|(_, link)| {
            (link.is_held || link.unacknowledged.is_empty())
                && link.calls == 0
                && !link.has_datagrams()
        })
    }

    /// The peers that are taken to be unreachable.
    pub(super) fn unreachable(&self) -> impl Iterator<Item = AgentId> {
        self.links.iter().filter(|(_, link)| link.probing.is_some()).map(|&(peer, _)| peer)
    }

    pub(super) fn next_due(&self) -> Frame {
        self.next_due
    }

    /// Takes in a packet from a peer, which says that its packets take up to `delay` frames.
    pub(super) fn receive(
        &mut self,
        peer: AgentId,
        packet: Packet<T>,
        now: Frame,
        delay: u32,
        notify: &mut impl FnMut(Notice<T>),
    ) {
        let link = self.link(peer);
        (link.delay, link.is_held, link.asked_at) = (Some(delay), false, Frame::NEVER);
        let is_contact = link.probing.take().is_some();
        if is_contact {
            notify(Notice::Contact);
        }
        match packet {
            Packet::Probe => link.owes_ack = true,
            // An acknowledgement that is late or repeated covers nothing new.
            Packet::Ack(number) => {
                let covered =
                    (number.saturating_sub(link.floor) as usize).min(link.unacknowledged.len());
                (0..covered).for_each(|_| drop(link.unacknowledged.pop_front()));
                (link.floor, link.sent) =
                    (link.floor + covered as u64, link.sent.saturating_sub(covered));
                if covered > 0 {
                    link.retries = 0;
                }
            }
            Packet::Datagram { number, payload } | Packet::Broadcast { number, payload } => {
                let heard = &mut link.loose.get_or_insert_default().heard;
                while heard.pop_front_if(|(_, when)| now.since(*when) > MAX_DELAY).is_some() {}
                if let Err(place) = heard.binary_search_by_key(&number, |&(known, _)| known) {
                    heard.insert(place, (number, now));
                    notify(Notice::Delivered(payload));
                }
            }
            Packet::Data { number, floor, payload } => {
                link.take_in(number, floor, Item::Message { payload, is_owed: false }, notify)
            }
            Packet::Mark { number, floor, mark } => {
                link.take_in(number, floor, Item::Mark(mark), notify)
            }
        }
        // Whatever has ended for one peer may have ended for the others.
        for (_, link) in self.links.iter_mut().filter(|_| is_contact) {
            link.probing = link.probing.map(|(_, gap)| (now, gap));
        }
    }

    /// The acknowledgement owed to a peer, for a channel that carries those at no cost.
    pub(super) fn take_ack(&mut self, peer: AgentId) -> Option<Packet<T>> {
        let link = self.link(peer);
        std::mem::take(&mut link.owes_ack).then_some(Packet::Ack(link.expected))
    }

    /// Gives this frame's packets, within the bandwidth. Time-outs do not run against a peer
    /// whose silence is `excused`.
    pub(super) fn poll(
        &mut self,
        now: Frame,
        radio: &LinkSettings,
        mut excused: impl FnMut(AgentId) -> bool,
        notify: &mut impl FnMut(AgentId, Notice<T>),
    ) -> Vec<(AgentId, Packet<T>)> {
        // On a shared channel it is speech that is limited, and that waits for its turn elsewhere.
        let limit = if radio.broadcast { usize::MAX } else { radio.limit() };
        let mut packets = Vec::new();
        // Acknowledgements go first, then new messages, so that retries cannot crowd them out.
        for &mut (peer, ref mut link) in
            self.links.iter_mut().filter(|(_, link)| link.owes_ack).take(limit)
        {
            link.owes_ack = false;
            packets.push((peer, Packet::Ack(link.expected)));
        }
        for &mut (peer, ref mut link) in &mut self.links {
            // An answer goes behind whatever the mind has said since the call came.
            for _ in 0..std::mem::take(&mut link.calls) {
                link.unacknowledged.push_back(Item::Mark(Mark::Answer));
            }
            while link.has_unsent() && packets.len() < limit {
                if link.sent == 0 {
                    (link.retry_at, link.retries) = (now + link.round_trip(radio), 0);
                }
                packets.push((peer, link.data(link.sent)));
                link.sent += 1;
            }
            let Some(loose) = &mut link.loose else { continue };
            while let Some((_, payload)) =
                loose.datagrams.pop_front_if(|(queued, _)| now.since(*queued) >= radio.expiry)
            {
                notify(peer, Notice::Expired(payload));
            }
            while let Some((_, payload)) = loose.datagrams.pop_front_if(|_| packets.len() < limit) {
                loose.datagrams_sent += 1;
                packets.push((peer, Packet::Datagram { number: loose.datagrams_sent, payload }));
            }
        }
        self.next_due = Frame::NEVER;
        for &mut (peer, ref mut link) in &mut self.links {
            if link.sent > 0 && link.retry_at <= now && packets.len() < limit {
                let is_excused = excused(peer);
                if !is_excused && link.retries >= radio.retries {
                    link.give_up(now);
                    notify(peer, Notice::Unreachable);
                } else {
                    link.retries = if is_excused { 0 } else { link.retries + 1 };
                    let waits_long = is_excused || link.retries == radio.retries;
                    link.retry_at =
                        now + if waits_long { link.round_trip(radio) } else { RETRY_GAP };
                    packets.extend(
                        (0..link.sent.min(WINDOW).min(limit - packets.len()))
                            .map(|position| (peer, link.data(position))),
                    );
                }
            }
            if let Some((due, gap)) =
                link.probing.as_mut().filter(|(due, _)| *due <= now && packets.len() < limit)
            {
                (*due, *gap) = (now + *gap, (*gap * 2).min(MAX_PROBE_GAP));
                packets.push((peer, Packet::Probe));
            }
            self.next_due = self.next_due.min(link.next_due(now));
        }
        packets
    }
}

impl<T: Clone> Link<T> {
    fn new() -> Self {
        Self {
            unacknowledged: VecDeque::new(),
            floor: 0,
            sent: 0,
            retry_at: Frame::NEVER,
            retries: 0,
            expected: 0,
            calls: 0,
            is_held: false,
            asked_at: Frame::NEVER,
            owes_ack: false,
            delay: None,
            probing: None,
            loose: None,
        }
    }

    fn has_datagrams(&self) -> bool {
        self.loose.as_ref().is_some_and(|it| !it.datagrams.is_empty())
    }

    /// The most frames that an answer should take. A peer that has not been heard is taken to be as quick.
    fn round_trip(&self, radio: &LinkSettings) -> u32 {
        radio.hop() + self.delay.unwrap_or(radio.hop())
    }

    fn has_unsent(&self) -> bool {
        self.sent < self.unacknowledged.len() && !self.is_held
    }

    fn data(&self, position: usize) -> Packet<T> {
        let (number, floor) = (self.floor + position as u64, self.floor);
        match self.unacknowledged[position].clone() {
            Item::Message { payload, .. } => Packet::Data { number, floor, payload },
            Item::Mark(mark) => Packet::Mark { number, floor, mark },
        }
    }

    fn take_in(
        &mut self,
        number: u64,
        floor: u64,
        item: Item<T>,
        notify: &mut impl FnMut(Notice<T>),
    ) {
        self.owes_ack = true;
        let mut deliver = |item| match item {
            Item::Message { payload, .. } => notify(Notice::Delivered(payload)),
            Item::Mark(Mark::Call) => self.calls += 1,
            Item::Mark(Mark::Answer) => notify(Notice::Answered),
            Item::Mark(Mark::Blank) => {}
        };
        if number == self.expected && self.loose.as_ref().is_none_or(|it| it.early.is_empty()) {
            self.expected = floor.max(number + 1);
            return deliver(item);
        }
        let early = &mut self.loose.get_or_insert_default().early;
        if number >= self.expected {
            early.insert(number, item);
        }
        // Gaps below the floor will never be filled, and their sender knows it.
        self.expected = self.expected.max(floor);
        while let Some(next) = early.first_entry().filter(|next| *next.key() <= self.expected) {
            self.expected = self.expected.max(next.key() + 1);
            deliver(next.remove());
        }
    }

    /// Drops what is not owed. The rest keep their numbers, since the peer may have had them already.
    fn give_up(&mut self, now: Frame) {
        for item in &mut self.unacknowledged {
            if matches!(item, Item::Message { is_owed: false, .. }) {
                *item = Item::Mark(Mark::Blank);
            }
        }
        while self.unacknowledged.pop_front_if(|it| matches!(it, Item::Mark(Mark::Blank))).is_some()
        {
            self.floor += 1;
        }
        (self.sent, self.is_held) = (0, true);
        self.probing.get_or_insert((now + RETRY_GAP, RETRY_GAP));
    }

    fn next_due(&self, now: Frame) -> Frame {
        if self.owes_ack || self.has_unsent() || self.has_datagrams() {
            return now;
        }
        let retry = if self.sent > 0 { self.retry_at } else { Frame::NEVER };
        retry.min(self.probing.map_or(Frame::NEVER, |(due, _)| due))
    }
}

#[cfg(test)]
mod tests;
