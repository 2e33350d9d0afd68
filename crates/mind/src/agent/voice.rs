//! What an agent waits to say on a shared channel, where speakers take turns.

use std::collections::VecDeque;

use consa_logic::Frame;

use super::event::Event;
use crate::program::{AgentId, LinkSettings};
use crate::wire::{Message, Numbered, Packet, Shout};

/// One message, with a packet for each hearer.
pub(super) type Packets = Vec<(AgentId, Packet<Numbered>)>;

#[derive(Clone, Debug, Default)]
pub(super) struct Voice {
    /// Each with when it was queued.
    queue: VecDeque<(Frame, Numbered, Packets)>,
    /// Those who are addressed together reply in turn, and the speaker waits for them all, so that
    /// they do not drown each other out.
    quiet_until: Frame,
}

impl Voice {
    pub(super) fn is_empty(&self) -> bool {
        self.queue.is_empty()
    }

    pub(super) fn has_turn(&self, now: Frame) -> bool {
        self.quiet_until <= now
    }

    /// Keeps quiet until those who were addressed before `me` have replied.
    pub(super) fn await_turn(&mut self, message: &Message, me: AgentId, now: Frame) {
        if message.calls_for_replies() {
            let turn = message.to.iter().position(|&hearer| hearer == me).unwrap_or_default();
            self.quiet_until = self.quiet_until.max(now + turn as u32);
        }
    }

    /// The packets of a message that waits for its turn. If it does not, it now does.
    pub(super) fn packets_of(&mut self, message: &Numbered, now: Frame) -> &mut Packets {
        let place = self.queue.iter().position(|(_, queued, _)| queued.0 == message.0);
        let place = place.unwrap_or_else(|| {
            self.queue.push_back((now, message.clone(), Vec::new()));
            self.queue.len() - 1
        });
        &mut self.queue[place].2
    }

    /// A speech counts as one frame of waiting, however many pieces it has.
    pub(super) fn allow_for(&mut self, shout: Shout) {
        self.queue.iter_mut().for_each(|it| it.0 = it.0 + u32::from(!shout.is_last()));
    }

    /// Drops what has waited since `frame` or before.
    pub(super) fn expire(&mut self, frame: Frame, emit: &mut dyn FnMut(Event)) {
        while let Some((_, (message, _), packets)) = self.queue.pop_front_if(|it| it.0 <= frame) {
            let once = packets.iter().filter(|(_, it)| matches!(it, Packet::Broadcast { .. }));
            once.for_each(|&(to, _)| emit(Event::Expired { to, message }));
        }
    }

    /// Takes out the first message for which any packet `is_wanted`, with those packets.
    pub(super) fn next(
        &mut self,
        mut is_wanted: impl FnMut(AgentId, &Packet<Numbered>) -> bool,
    ) -> Option<(Numbered, Packets)> {
        std::iter::from_fn(|| self.queue.pop_front()).find_map(|(_, message, mut packets)| {
            packets.retain(|(to, packet)| is_wanted(*to, packet));
            (!packets.is_empty()).then_some((message, packets))
        })
    }

    /// What is said in this frame. A packet that is no longer `is_wanted` is left out.
    pub(super) fn speak(
        &mut self,
        (now, settings): (Frame, &LinkSettings),
        mut is_wanted: impl FnMut(AgentId, &Packet<Numbered>) -> bool,
        emit: &mut dyn FnMut(Event),
    ) -> Vec<Packets> {
        let (has_turn, mut said) = (self.has_turn(now), Vec::new());
        if now.since(self.quiet_until) >= settings.expiry {
            self.expire(Frame(now.0 - settings.expiry), emit);
        }
        while has_turn
            && said.len() < settings.limit()
            && let Some(((_, message), packets)) = self.next(&mut is_wanted)
        {
            if message.calls_for_replies() {
                self.quiet_until = self.quiet_until.max(now + packets.len() as u32 + 1);
            }
            said.push(packets);
        }
        said
    }
}
