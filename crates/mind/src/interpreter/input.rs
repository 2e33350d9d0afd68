//! What goes into a turn.

use std::sync::Arc;

use consa_logic::Term;

use crate::{AgentId, Message, Ticket, Wish};

/// News for a mind. Percepts do not come this way: sensors write them into its beliefs.
#[derive(Clone, Debug)]
pub enum Input {
    /// A message arrived.
    Heard(Arc<Message>),
    /// An action ended, with its arguments filled in or with the reason that it failed.
    Finished(Ticket, Result<Term, Term>),
    /// The transport gave up on a teammate, and dropped what was queued for it.
    Unreachable(AgentId),
    /// A teammate that was unreachable has been heard again.
    Contact(AgentId),
    /// The player who stands in for the agent wants something.
    Wish(Wish),
}
