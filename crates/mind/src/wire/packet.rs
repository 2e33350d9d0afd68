//! What one agent's end of the radio sends to another's.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::message::Message;
use crate::program::AgentId;

/// The most frames that any packet can be in the air.
pub const MAX_DELAY: u32 = 10_000;

/// A message, with the number by which the log knows it.
pub type Numbered = (u64, Arc<Message>);

/// A packet on its way.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Envelope {
    /// The sender.
    pub from: AgentId,
    /// The receiver.
    pub to: AgentId,
    /// How long the sender says that its packets may take.
    pub delay: u32,
    /// The packet.
    pub packet: Packet<Numbered>,
}

/// One transmission. Each sender numbers its own.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[expect(missing_docs, reason = "each variant describes its fields")]
pub enum Packet<T> {
    /// A message that is sent until it is acknowledged. `floor` is the oldest that the sender has not given up on.
    Data { number: u64, floor: u64, payload: T },
    /// Every message before this number has arrived.
    Ack(u64),
    /// A message that is sent once.
    Datagram { number: u64, payload: T },
    /// A datagram on a shared channel, where those who are addressed together reply in turn.
    Broadcast { number: u64, payload: T },
    /// A call to a peer that was unreachable.
    Probe,
    /// What takes a place among the `Data`, and is no message.
    Mark { number: u64, floor: u64, mark: Mark },
}

/// A word between two transports.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Mark {
    /// It asks only to be acknowledged.
    Blank,
    /// It asks for an `Answer`.
    Call,
    /// Since it comes in order, it shows that all which its sender had said has arrived.
    Answer,
}

impl<T> Packet<T> {
    /// The message that it carries, if any.
    pub fn payload(&self) -> Option<&T> {
        match self {
            Self::Data { payload, .. }
            | Self::Datagram { payload, .. }
            | Self::Broadcast { payload, .. } => Some(payload),
            Self::Ack(_) | Self::Probe | Self::Mark { .. } => None,
        }
    }

    /// The same packet with another payload. One that is sent only once gets another number too.
    pub(super) fn with<U>(&self, once: u64, payload: impl FnOnce() -> U) -> Packet<U> {
        match *self {
            Self::Data { number, floor, .. } => Packet::Data { number, floor, payload: payload() },
            Self::Datagram { .. } => Packet::Datagram { number: once, payload: payload() },
            Self::Broadcast { .. } => Packet::Broadcast { number: once, payload: payload() },
            Self::Ack(number) => Packet::Ack(number),
            Self::Probe => Packet::Probe,
            Self::Mark { number, floor, mark } => Packet::Mark { number, floor, mark },
        }
    }

    /// The same, to be changed.
    pub fn payload_mut(&mut self) -> Option<&mut T> {
        match self {
            Self::Data { payload, .. }
            | Self::Datagram { payload, .. }
            | Self::Broadcast { payload, .. } => Some(payload),
            Self::Ack(_) | Self::Probe | Self::Mark { .. } => None,
        }
    }
}
