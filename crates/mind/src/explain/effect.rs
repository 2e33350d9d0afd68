//! What comes out of a turn.

use std::sync::Arc;

use consa_logic::Term;

use super::note::Note;
use super::reason::Trace;
use crate::program::AgentId;
use crate::wire::{Message, Ticket};

/// What a mind asks of the world.
#[derive(Clone, Debug)]
pub enum Effect {
    /// Start an action.
    Start(Ticket, Term),
    /// Stop an action. It reports no result.
    Cancel(Ticket),
    /// Send a message.
    Send(Arc<Message>),
    /// Treat a teammate as unreachable, and report any contact with it.
    Probe(AgentId),
    /// Call a teammate's radio, and report its answer.
    Call(AgentId),
    /// Record something in the log.
    Note(Note),
    /// Explain something in the log.
    Trace(Box<Trace>),
}
