//! An agent's end of the radio: its links, and its voice on a shared channel.

use std::sync::Arc;

use consa_logic::{BeliefBase, Frame, Stop, Term};

use super::event::Event;
use super::floor::Floor;
use super::inbox::Inbox;
use super::input::Input;
use super::transport::{Notice, Transport};
use super::viewpoint::Viewpoint;
use super::voice::{Packets, Voice};
use crate::program::{AgentId, word};
use crate::wire::{Envelope, Message, Numbered, Packet, Shout, Speech};

/// With few bits, a message may wait for this many times `radio.expiry` of other speeches or idle frames.
const QUEUEING: u32 = 4;

/// An agent's end of the radio.
#[derive(Clone, Debug, Default)]
pub struct Endpoint {
    /// What its mind has decided to send in this frame.
    pub outbox: Vec<Arc<Message>>,
    /// The teammates that its mind has been told are lost, and wants to hear of any contact with.
    pub probes: Vec<AgentId>,
    /// Those whom it wants called, to learn that it has heard all that they have said.
    pub calls: Vec<AgentId>,
    links: Transport<Numbered>,
    voice: Voice,
    /// With few bits: its turn at speaking, and the packets with no message that wait for one.
    terse: Option<Box<(Floor, Packets)>>,
}

fn take_notice(
    notice: Notice<Numbered>,
    peer: AgentId,
    inbox: &mut Inbox,
    emit: &mut dyn FnMut(Event),
) {
    let (event, input) = match notice {
        Notice::Answered => return inbox.inputs.push(Input::Answered(peer)),
        Notice::Delivered((message, heard)) => {
            (Event::Heard { from: peer, message }, Some(Input::Heard(heard)))
        }
        Notice::Expired((message, _)) => (Event::Expired { to: peer, message }, None),
        Notice::Unreachable => (Event::Unreachable(peer), Some(Input::Unreachable(peer))),
        Notice::Contact => (Event::Contact(peer), Some(Input::Contact(peer))),
    };
    emit(event);
    input.into_iter().for_each(|input| inbox.inputs.push(input));
}

impl Endpoint {
    /// Takes in a packet, and puts what it completes in the inbox.
    pub fn receive(
        &mut self,
        envelope: Envelope,
        view: Viewpoint<'_>,
        inbox: &mut Inbox,
        emit: &mut dyn FnMut(Event),
    ) {
        let (Envelope { from, to, delay, packet }, now) = (envelope, view.now);
        if let Some((_, message)) = packet.payload()
            && (view.settings.link.broadcast || matches!(packet, Packet::Broadcast { .. }))
        {
            self.voice.await_turn(message, to, now);
        }
        self.links.receive(from, packet, now, delay, &mut |it| take_notice(it, from, inbox, emit));
    }

    /// Takes in what a teammate shouted in the frame `said`.
    pub fn hear(
        &mut self,
        (from, said, shout): (AgentId, Frame, Shout),
        view: Viewpoint<'_>,
        inbox: &mut Inbox,
        emit: &mut dyn FnMut(Event),
    ) {
        let Some(code) = view.code() else { return };
        self.voice.allow_for(shout);
        let (is_waiting, (floor, _)) =
            (self.has_speech(), &mut **self.terse.get_or_insert_default());
        for Envelope { delay, packet, .. } in
            floor.hear((from, said, shout), (view, code), is_waiting, emit)
        {
            self.links.receive(from, packet, view.now, delay, &mut |it| {
                take_notice(it, from, inbox, emit)
            });
        }
    }

    /// The teammate whose next piece it listens for, among all that are shouted in this frame.
    pub fn attends(&self, now: Frame) -> Option<AgentId> {
        self.terse.as_ref()?.0.attends(now)
    }

    /// What it says in this frame if it has few bits, with the speech that this is a piece of.
    pub fn shout(
        &mut self,
        view: Viewpoint<'_>,
        emit: &mut dyn FnMut(Event),
    ) -> Option<(Shout, &Speech)> {
        let (code, now, settings) = (view.code()?, view.now, &view.settings.link);
        let (floor, signals) = &mut **self.terse.get_or_insert_default();
        if let Some(frame) = now.0.checked_sub(settings.expiry.saturating_mul(QUEUEING)) {
            self.voice.expire(Frame(frame), emit);
        }
        if floor.is_free(now) {
            let is_wanted = |to, packet: &_| goes_out(&mut self.links, (to, packet), view);
            // Acknowledgements go before messages, and probes after.
            let is_urgent = signals.iter().any(|it| matches!(it.1, Packet::Ack(_)));
            let message = (!is_urgent).then(|| self.voice.next(is_wanted)).flatten();
            let packets = message.map_or_else(|| std::mem::take(signals), |it| it.1);
            if !packets.is_empty() {
                floor.begin(Speech { from: view.me, began: now, packets });
            }
        }
        let said = floor.shout((view, code), emit);
        said.inspect(|(shout, _)| self.voice.allow_for(*shout))
    }

    /// The acknowledgement owed to a peer, for a channel that carries those at no cost.
    pub fn take_ack(&mut self, view: Viewpoint<'_>, peer: AgentId) -> Option<Envelope> {
        Some(addressed(view, peer, self.links.take_ack(peer)?))
    }

    /// The next frame in which [`Self::transmit`] has something to do.
    #[inline]
    pub fn next_due(&self) -> Frame {
        if self.outbox.is_empty() && self.probes.is_empty() && self.calls.is_empty() {
            self.links.next_due()
        } else {
            Frame(0)
        }
    }

    /// Takes what the mind has said, counting on from `spoken`, and gives this frame's packets for
    /// its links. Time-outs do not run against a peer whose silence the agent believes `excused`.
    ///
    /// # Errors
    /// Runaway reasoning or bad arithmetic.
    pub fn transmit<'a>(
        &mut self,
        view: Viewpoint<'a>,
        (beliefs, inbox): (&'a BeliefBase, &mut Inbox),
        spoken: &mut u64,
        emit: &mut dyn FnMut(Event),
    ) -> Result<impl Iterator<Item = Envelope> + use<'a>, Stop> {
        let (now, settings) = (view.now, &view.settings.link);
        let mut stop = Ok(());
        let mut holds = |goal: Term| {
            view.reasoner(beliefs).holds(&goal).map_err(|error| stop = Err(error)).unwrap_or(false)
        };
        // On a shared channel, nothing is acknowledged by one who is believed to be out of range.
        let mut never_answers =
            |peer| settings.broadcast && holds(word::out_of_range(view.name(peer)));
        self.probes.drain(..).for_each(|peer| self.links.probe(peer, now));
        for message in self.outbox.drain(..) {
            *spoken += 1;
            let numbered = || (*spoken, message.clone());
            emit(Event::Said(numbered()));
            match (settings.broadcast, message.best_effort) {
                (true, _) => {
                    let (number, once) = (*spoken, self.voice.packets_of(&numbered(), now));
                    let patience =
                        settings.expiry + settings.round_trips(1) + 2 * message.to.len() as u32;
                    for &hearer in &message.to {
                        if message.is_owed() && !message.best_effort && !never_answers(hearer) {
                            self.links.send(hearer, numbered(), true);
                            continue;
                        }
                        once.push((hearer, Packet::Broadcast { number, payload: numbered() }));
                        if message.calls_for_replies()
                            && self.links.ask(hearer, now, patience)
                            && !never_answers(hearer)
                        {
                            self.links.check(hearer);
                        }
                    }
                }
                (_, true) => message
                    .to
                    .iter()
                    .for_each(|&it| self.links.send_best_effort(it, numbered(), now)),
                (_, false) => message
                    .to
                    .iter()
                    .for_each(|&it| self.links.send(it, numbered(), message.is_owed())),
            }
        }
        self.calls.drain(..).for_each(|peer| self.links.call(peer));
        let mut packets = Vec::new();
        // With few bits, nothing is sent again or given up on while the floor is taken.
        if self.links.next_due() <= now && self.terse.as_ref().is_none_or(|it| it.0.is_free(now)) {
            let has_turn = self.voice.has_turn(now) || !settings.broadcast;
            let excused = |peer| !has_turn || holds(word::excused(view.name(peer)));
            let notify = &mut |peer, it| take_notice(it, peer, inbox, emit);
            packets = self.links.poll(now, settings, excused, notify);
        }
        // A message competes for its hearers' ears each time that it is said.
        for (to, packet) in
            packets.extract_if(.., |it| settings.broadcast && it.1.payload().is_some())
        {
            let queued = self.voice.packets_of(packet.payload().expect("it has one"), now);
            queued.retain(|(hearer, _)| *hearer != to);
            queued.push((to, packet));
        }
        // With few bits, so does everything else. The latest of each kind says all that the others do.
        for (to, packet) in packets.extract_if(.., |_| view.code().is_some()) {
            let signals = &mut self.terse.get_or_insert_default().1;
            let is_outdated = |old: &Packet<Numbered>| match (old, &packet) {
                (Packet::Ack(_), Packet::Ack(_)) | (Packet::Probe, Packet::Probe) => true,
                (Packet::Mark { number: old, .. }, Packet::Mark { number, .. }) => old == number,
                _ => false,
            };
            signals.retain(|(hearer, old)| *hearer != to || !is_outdated(old));
            signals.push((to, packet));
        }
        stop.map(|()| packets.into_iter().map(move |(to, packet)| addressed(view, to, packet)))
    }

    /// Whether it waits to say something on a shared channel.
    #[inline]
    pub fn has_speech(&self) -> bool {
        !self.voice.is_empty()
            || self
                .terse
                .as_deref()
                .is_some_and(|(floor, signals)| floor.is_speaking() || !signals.is_empty())
    }

    /// What it says on a shared channel in this frame: for each message, a packet to each hearer.
    pub fn broadcast(
        &mut self,
        view: Viewpoint<'_>,
        emit: &mut dyn FnMut(Event),
    ) -> Vec<Vec<Envelope>> {
        let (now, settings) = (view.now, &view.settings.link);
        let is_wanted = |to, packet: &_| goes_out(&mut self.links, (to, packet), view);
        let address = |packets: Packets| {
            packets.into_iter().map(|(to, it)| addressed(view, to, it)).collect()
        };
        self.voice.speak((now, settings), is_wanted, emit).into_iter().map(address).collect()
    }

    /// Forgets all dealings with a peer, and takes it to be unreachable until it is heard. Says whether that is news.
    pub fn start_over(&mut self, peer: AgentId, now: Frame) -> bool {
        self.links.start_over(peer, now)
    }

    /// Whether no message waits to be sent or acknowledged. Probes do not count.
    pub fn is_quiet(&self) -> bool {
        self.links.is_quiet()
            && self.voice.is_empty()
            && !self.terse.as_ref().is_some_and(|it| it.0.is_speaking())
    }

    /// The peers that it takes to be unreachable.
    pub fn unreachable(&self) -> impl Iterator<Item = AgentId> {
        self.links.unreachable()
    }
}

/// Whether a packet that has waited for its turn is still to be sent.
fn goes_out(
    links: &mut Transport<Numbered>,
    (to, packet): (AgentId, &Packet<Numbered>),
    view: Viewpoint<'_>,
) -> bool {
    match *packet {
        Packet::Data { number, .. } => links.goes_out(to, number, view.now, &view.settings.link),
        _ => true,
    }
}

fn addressed(view: Viewpoint<'_>, to: AgentId, packet: Packet<Numbered>) -> Envelope {
    Envelope { from: view.me, to, delay: view.settings.link.delay, packet }
}
