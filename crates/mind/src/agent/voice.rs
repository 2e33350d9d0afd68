//! What an agent waits to say on a shared channel, where speakers take turns.

use std::collections::VecDeque;

use consa_logic::Frame;

use super::event::Event;
use crate::program::{AgentId, LinkSettings};
use crate::wire::{Message, Numbered, Packet};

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

    /// What is said in this frame. A packet that is no longer `is_wanted` is left out.
    pub(super) fn speak(
        &mut self,
        (now, settings): (Frame, &LinkSettings),
        mut is_wanted: impl FnMut(AgentId, &Packet<Numbered>) -> bool,
        emit: &mut dyn FnMut(Event),
    ) -> Vec<Packets> {
        let (quiet_until, has_turn, mut said) = (self.quiet_until, self.has_turn(now), Vec::new());
        let is_stale = |(queued, ..): &mut (Frame, _, _)| {
            now.since(quiet_until.max(*queued)) >= settings.expiry
        };
        while let Some((_, (message, _), packets)) = self.queue.pop_front_if(is_stale) {
            let once = packets.iter().filter(|(_, it)| matches!(it, Packet::Broadcast { .. }));
            once.for_each(|&(to, _)| emit(Event::Expired { to, message }));
        }
        while let Some((_, (_, message), mut packets)) =
            self.queue.pop_front_if(|_| has_turn && said.len() < settings.limit())
        {
            packets.retain(|(to, packet)| is_wanted(*to, packet));
            if !packets.is_empty() {
                if message.calls_for_replies() {
                    self.quiet_until = self.quiet_until.max(now + packets.len() as u32 + 1);
                }
                said.push(packets);
            }
        }
        said
    }
}
