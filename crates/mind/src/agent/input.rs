//! What goes into a turn.

use std::sync::Arc;

use consa_logic::Term;

use crate::interpreter::Stance;
use crate::program::AgentId;
use crate::wire::{Message, Ticket};

/// News for a mind. Percepts do not come this way: sensors write them into its beliefs.
#[derive(Clone, Debug)]
pub enum Input {
    /// A message arrived.
    Heard(Arc<Message>),
    /// An action ended, with its arguments filled in or with the reason that it failed.
    Finished(Ticket, Result<Term, Term>),
    /// The transport has had no answer from a teammate.
    Unreachable(AgentId),
    /// A teammate that was unreachable has been heard again.
    Contact(AgentId),
    /// A teammate has answered a call, so all that it said before has been heard.
    Answered(AgentId),
    /// The player who stands in for the agent wants something.
    Wish(Wish),
}

/// Something that a player wants of its agent. It changes what the agent believes or intends, and
/// the talk follows from that as it always does.
#[derive(Clone, Debug, PartialEq)]
pub enum Wish {
    /// Do an action, a speech act or a plan.
    Do(Term),
    /// Take this to be so, and nothing else that matches the pattern.
    Hold(Term, Option<Term>),
    /// Answer this turn's requests and proposals so.
    Take(Stance),
    /// Call off a team plan that the agent leads, or something that it was wished to do.
    Cancel(Term),
    /// Give up every commitment, tell those concerned, and take on no more.
    Leave,
}
