//! An agent's end of the radio: its links, or else its voice on a shared channel.

use std::collections::VecDeque;
use std::sync::Arc;

use consa_logic::{BeliefBase, Frame, Stop};

use super::event::Event;
use super::inbox::Inbox;
use super::input::Input;
use super::transport::{Notice, Transport};
use super::viewpoint::Viewpoint;
use crate::program::{AgentId, word};
use crate::wire::{Envelope, Message, Numbered, Packet};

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
    /// What it waits to say on a shared channel, where nothing is acknowledged or sent again.
    speech: VecDeque<(Frame, Numbered)>,
    /// Those who are addressed together reply in turn, and the speaker waits for them all, so that
    /// they do not drown each other out.
    quiet_until: Frame,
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
    inbox.inputs.extend(input);
}

impl Endpoint {
    /// Takes in a packet, and puts what it completes in the inbox.
    pub fn receive(
        &mut self,
        envelope: Envelope,
        now: Frame,
        inbox: &mut Inbox,
        emit: &mut dyn FnMut(Event),
    ) {
        let Envelope { from, to, delay, packet } = envelope;
        if let Packet::Broadcast { payload: (_, message), .. } = &packet
            && message.calls_for_replies()
        {
            let turn = message.to.iter().position(|&hearer| hearer == to).unwrap_or_default();
            self.quiet_until = self.quiet_until.max(now + turn as u32);
        }
        self.links.receive(from, packet, now, delay, &mut |it| take_notice(it, from, inbox, emit));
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
        let mut excused = |peer| {
            let holds = view.reasoner(beliefs).holds(&word::excused(view.name(peer)));
            holds.map_err(|error| stop = Err(error)).unwrap_or(false)
        };
        // On a shared channel, silence that proves nothing is not worth a probe.
        for peer in self.probes.drain(..).filter(|&it| !(settings.broadcast && excused(it))) {
            self.links.probe(peer, now);
        }
        for message in self.outbox.drain(..) {
            *spoken += 1;
            let numbered = || (*spoken, message.clone());
            emit(Event::Said(numbered()));
            match (settings.broadcast, message.best_effort) {
                (true, _) => {
                    self.speech.push_back((now, numbered()));
                    let patience = settings.expiry + 2 * (settings.delay + message.to.len() as u32);
                    for &hearer in message.to.iter().filter(|_| message.calls_for_replies()) {
                        if self.links.ask(hearer, now, patience) && !excused(hearer) {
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
        if self.links.next_due() <= now {
            packets = self
                .links
                .poll(now, settings, excused, &mut |peer, it| take_notice(it, peer, inbox, emit));
        }
        stop.map(|()| packets.into_iter().map(move |(to, packet)| addressed(view, to, packet)))
    }

    /// Whether it waits to say something on a shared channel.
    #[inline]
    pub fn has_speech(&self) -> bool {
        !self.speech.is_empty()
    }

    /// What it says on a shared channel in this frame: for each message, a packet to each hearer.
    pub fn broadcast(
        &mut self,
        view: Viewpoint<'_>,
        emit: &mut dyn FnMut(Event),
    ) -> Vec<Vec<Envelope>> {
        let (now, settings, quiet_until) = (view.now, &view.settings.link, self.quiet_until);
        let is_stale =
            |(queued, _): &mut (Frame, _)| now.since(quiet_until.max(*queued)) >= settings.expiry;
        while let Some((_, (message, stale))) = self.speech.pop_front_if(is_stale) {
            stale.to.iter().for_each(|&to| emit(Event::Expired { to, message }));
        }
        let count = if quiet_until <= now { settings.limit().min(self.speech.len()) } else { 0 };
        let air = |(_, (number, message)): (Frame, Numbered)| {
            if message.calls_for_replies() {
                self.quiet_until = self.quiet_until.max(now + message.to.len() as u32 + 1);
            }
            let packet = || Packet::Broadcast { number, payload: (number, message.clone()) };
            message.to.iter().map(|&to| addressed(view, to, packet())).collect()
        };
        self.speech.drain(..count).map(air).collect()
    }

    /// Forgets all dealings with a peer, and takes it to be unreachable until it is heard. Says whether that is news.
    pub fn start_over(&mut self, peer: AgentId, now: Frame) -> bool {
        self.links.start_over(peer, now)
    }

    /// Whether no message waits to be sent or acknowledged. Probes do not count.
    pub fn is_quiet(&self) -> bool {
        self.links.is_quiet() && self.speech.is_empty()
    }

    /// The peers that it takes to be unreachable.
    pub fn unreachable(&self) -> impl Iterator<Item = AgentId> {
        self.links.unreachable()
    }
}

fn addressed(view: Viewpoint<'_>, to: AgentId, packet: Packet<Numbered>) -> Envelope {
    Envelope { from: view.me, to, delay: view.settings.link.delay, packet }
}
