//! What goes into a turn, and what comes out.

use std::sync::Arc;

use consa_logic::{Belief, Term};

use crate::market::Trade;
use crate::team::{JointId, Move, Page};
use crate::{AgentId, Note, ReasonId, Trace, Utterance, Wish};

/// Ties a result or a reply to the step that waits for it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Ticket(pub(crate) u64);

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
    /// Record something in the log.
    Note(Note),
    /// Explain something in the log.
    Trace(Box<Trace>),
}

/// One utterance, to one hearer or several.
#[derive(Debug)]
pub struct Message {
    /// The speaker.
    pub from: AgentId,
    /// The hearers.
    pub to: Vec<AgentId>,
    /// What is said.
    pub utterance: Utterance,
    /// Whether it is sent once, without acknowledgement.
    pub best_effort: bool,
    /// The speaker's reason, if it gives reasons. No hearer's choice depends on it.
    pub reason: Option<ReasonId>,
    pub(crate) body: Body,
}

impl Message {
    /// The joint commitment that it is about, if any.
    pub fn subject(&self) -> Option<JointId> {
        if let Body::Team { subject, .. } = self.body { Some(subject) } else { None }
    }

    /// Whether each hearer is likely to answer at once.
    pub fn calls_for_replies(&self) -> bool {
        match &self.body {
            Body::Inform { answers, .. } => answers.is_none() && !self.best_effort,
            Body::Request { .. } => true,
            Body::Team { step, pages, .. } => {
                let is_debate = pages
                    .last()
                    .is_some_and(|page| page.debate.is_some() && page.stage.end().is_none());
                is_debate
                    || matches!(
                        step,
                        Move::Propose
                            | Move::End
                            | Move::Minute { .. }
                            | Move::Ask { .. }
                            | Move::Turn(Some(_))
                    )
            }
            _ => false,
        }
    }
}

/// What a message does to its hearer.
#[derive(Debug)]
pub(crate) enum Body {
    /// Facts to believe, and perhaps the request that they answer.
    Inform { ticket: Ticket, facts: Vec<Belief>, answers: Option<(Ticket, Term)> },
    /// The hearer has had an `Inform`, and does or does not now believe it.
    Confirm { ticket: Ticket, believed: bool },
    /// An action that the speaker wants done. `again` asks whether the hearer is still at it, and
    /// `is_means` says that it is wanted only for its effect.
    Request { ticket: Ticket, action: Term, again: bool, is_means: bool },
    /// The speaker has taken a request on.
    Agree,
    /// A request was carried out, or was refused or failed.
    Outcome { ticket: Ticket, result: Result<Term, Term>, refusal: Option<Term> },
    /// A request is no longer wanted.
    Cancel { ticket: Ticket },
    /// A move in an auction.
    Trade { auction: Term, trade: Trade },
    /// A move about a joint commitment, with the speaker's record of it and of those above it,
    /// any teammates whose loss it reports, and any facts that it tells.
    Team { subject: JointId, step: Move, pages: Vec<Page>, lost: Vec<AgentId>, facts: Vec<Belief> },
}
