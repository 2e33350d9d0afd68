//! Reliable and best-effort delivery over a radio that guarantees nothing.
//!
//! An acknowledged send is delivered once and in order, or its sender learns that the peer is
//! unreachable. A best-effort send is delivered at most once, in any order, and may expire
//! unsent. This is a pure machine: time and packets come in as arguments.

use std::collections::{BTreeMap, VecDeque};

use consa_logic::Frame;

use crate::program::{AgentId, LinkSettings};
use crate::wire::{MAX_DELAY, Packet};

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
    unacknowledged: VecDeque<T>,
    floor: u64,
    /// How many of those have been sent at least once.
    sent: usize,
    retry_at: Frame,
    retries: u32,
    /// The number of the next message to deliver, and later ones that came early.
    expected: u64,
    early: BTreeMap<u64, T>,
    owes_ack: bool,
    /// Best-effort messages that wait for bandwidth, with when they were queued.
    datagrams: VecDeque<(Frame, T)>,
    datagrams_sent: u64,
    /// The numbers of the datagrams heard lately, in order, with when, so that a copy is recognised.
    heard: VecDeque<(u64, Frame)>,
    /// How long the peer says that its packets may take.
    delay: Option<u32>,
    /// While the peer is unreachable: when to probe next, and the gap after that.
    probing: Option<(Frame, u32)>,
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

    pub(super) fn send(&mut self, peer: AgentId, payload: T) {
        self.link(peer).unacknowledged.push_back(payload);
    }

    pub(super) fn send_best_effort(&mut self, peer: AgentId, payload: T, now: Frame) {
        self.link(peer).datagrams.push_back((now, payload));
    }

    /// Takes the peer to be unreachable until it is heard.
    pub(super) fn probe(&mut self, peer: AgentId, now: Frame) {
        self.link(peer).probing.get_or_insert((now, RETRY_GAP));
    }

    /// Forgets all dealings with a peer, and takes it to be unreachable until it is heard. Says whether that is news.
    pub(super) fn start_over(&mut self, peer: AgentId, now: Frame) -> bool {
        if self.links.binary_search_by_key(&peer, |&(peer, _)| peer).is_err() {
            return false;
        }
        let fresh = Link { probing: Some((now, RETRY_GAP)), ..Link::new() };
        std::mem::replace(self.link(peer), fresh).probing.is_none()
    }

    /// Whether no message waits to be sent or acknowledged. Probes do not count.
    pub(super) fn is_quiet(&self) -> bool {
        self.links
            .iter()
            .all(|(_, link)| link.unacknowledged.is_empty() && link.datagrams.is_empty())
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
        link.delay = Some(delay);
        if link.probing.take().is_some() {
            notify(Notice::Contact);
        }
        match packet {
            Packet::Probe => link.owes_ack = true,
            // An acknowledgement that is late or repeated covers nothing new.
            Packet::Ack(number) => {
                let covered = (number.saturating_sub(link.floor) as usize).min(link.sent);
                link.unacknowledged.drain(..covered);
                (link.floor, link.sent) = (link.floor + covered as u64, link.sent - covered);
                if covered > 0 {
                    link.retries = 0;
                }
            }
            Packet::Datagram { number, payload } | Packet::Broadcast { number, payload } => {
                while link.heard.pop_front_if(|(_, heard)| now.since(*heard) > MAX_DELAY).is_some()
                {
                }
                if let Err(place) = link.heard.binary_search_by_key(&number, |&(known, _)| known) {
                    link.heard.insert(place, (number, now));
                    notify(Notice::Delivered(payload));
                }
            }
            Packet::Data { number, floor, payload } => {
                link.owes_ack = true;
                if number == link.expected && link.early.is_empty() {
                    link.expected = floor.max(number + 1);
                    return notify(Notice::Delivered(payload));
                } else if number >= link.expected {
                    link.early.insert(number, payload);
                }
                // Gaps below the floor will never be filled, and their sender knows it.
                link.expected = link.expected.max(floor);
                while let Some(next) =
                    link.early.first_entry().filter(|next| *next.key() <= link.expected)
                {
                    link.expected = link.expected.max(next.key() + 1);
                    notify(Notice::Delivered(next.remove()));
                }
            }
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
        let limit = radio.limit();
        let mut packets = Vec::new();
        // Acknowledgements go first, then new messages, so that retries cannot crowd them out.
        for &mut (peer, ref mut link) in
            self.links.iter_mut().filter(|(_, link)| link.owes_ack).take(limit)
        {
            link.owes_ack = false;
            packets.push((peer, Packet::Ack(link.expected)));
        }
        for &mut (peer, ref mut link) in &mut self.links {
            while link.sent < link.unacknowledged.len() && packets.len() < limit {
                if link.sent == 0 {
                    (link.retry_at, link.retries) = (now + link.round_trip(radio), 0);
                }
                packets.push((peer, link.data(link.sent)));
                link.sent += 1;
            }
            while let Some((_, payload)) =
                link.datagrams.pop_front_if(|(queued, _)| now.since(*queued) >= radio.expiry)
            {
                notify(peer, Notice::Expired(payload));
            }
            while let Some((_, payload)) = link.datagrams.pop_front_if(|_| packets.len() < limit) {
                link.datagrams_sent += 1;
                packets.push((peer, Packet::Datagram { number: link.datagrams_sent, payload }));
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
            early: BTreeMap::new(),
            owes_ack: false,
            datagrams: VecDeque::new(),
            datagrams_sent: 0,
            heard: VecDeque::new(),
            delay: None,
            probing: None,
        }
    }

    /// The most frames that an answer should take. A peer that has not been heard is taken to be as quick.
    fn round_trip(&self, radio: &LinkSettings) -> u32 {
        radio.delay + self.delay.unwrap_or(radio.delay)
    }

    fn data(&self, position: usize) -> Packet<T> {
        Packet::Data {
            number: self.floor + position as u64,
            floor: self.floor,
            payload: self.unacknowledged[position].clone(),
        }
    }

    fn give_up(&mut self, now: Frame) {
        self.floor += self.unacknowledged.len() as u64;
        self.unacknowledged.clear();
        self.sent = 0;
        self.probing.get_or_insert((now + RETRY_GAP, RETRY_GAP));
    }

    fn next_due(&self, now: Frame) -> Frame {
        if self.owes_ack || self.sent < self.unacknowledged.len() || !self.datagrams.is_empty() {
            return now;
        }
        let retry = if self.sent > 0 { self.retry_at } else { Frame::NEVER };
        retry.min(self.probing.map_or(Frame::NEVER, |(due, _)| due))
    }
}

#[cfg(test)]
mod tests;
