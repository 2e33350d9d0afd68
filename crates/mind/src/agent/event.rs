//! What an agent tells whoever drives it, for the log.

use consa_logic::{Belief, Sym, Term};

use crate::explain::{Note, Trace};
use crate::program::AgentId;
use crate::wire::{Numbered, Shout};

/// Something that has happened to an agent. docs/log.md describes each kind.
#[derive(Clone, Debug)]
#[expect(missing_docs, reason = "the fields are the log's, and are described with it")]
pub enum Event {
    /// It has handed a message to its radio.
    Said(Numbered),
    /// It has said a piece of a message, or of a word between transports.
    Shouted { shout: Shout, message: Option<Numbered> },
    /// A message has reached it.
    Heard { from: AgentId, message: u64 },
    /// A message waited too long to be sent.
    Expired { to: AgentId, message: u64 },
    /// Its radio has given up on a teammate.
    Unreachable(AgentId),
    /// That teammate has been heard again.
    Contact(AgentId),
    /// It has gained a belief.
    Believed(Belief),
    /// It has lost one.
    Forgot(Belief),
    /// It has come into breach of a role constraint.
    Breached { role: Sym, constraint: Term, with: AgentId },
    /// Something has happened in its mind.
    Note(Note),
    /// It gives part of its account of itself.
    Trace(Box<Trace>),
}
