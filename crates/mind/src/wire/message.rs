//! What agents say to each other.

use consa_logic::{Belief, Term};

use super::group_message::Sitting;
use super::progress::Rounds;
use super::replica::{JointId, Replica};
use super::trade::Trade;
use crate::{AgentId, NodeId, Utterance};

/// The number of a reason, which is unique in an episode.
pub type ReasonId = u64;

/// Ties a result or a reply to the step that waits for it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Ticket(pub(crate) u64);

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
    pub(crate) body: Content,
}

impl Message {
    /// Whether a later message only says this one again.
    pub fn is_repeated_by(&self, later: &Self) -> bool {
        let is_same_move = match (&self.body, &later.body) {
            (Content::Inform { ticket: a, .. }, Content::Inform { ticket: b, .. })
            | (Content::Request { ticket: a, .. }, Content::Request { ticket: b, .. }) => a == b,
            (
                Content::Team { step: Move::Turn(a), .. },
                Content::Team { step: Move::Turn(b), .. },
            ) => a == b,
            (Content::Team { step, .. }, Content::Team { .. }) => matches!(step, Move::Ask { .. }),
            _ => false,
        };
        is_same_move && (&self.to, &self.utterance) == (&later.to, &later.utterance)
    }

    /// Whether it answers a question, and so need not wait behind earlier messages.
    pub fn is_answer(&self) -> bool {
        matches!(self.body, Content::Inform { answers: Some(_), .. } | Content::Outcome { .. })
    }

    /// The joint commitment that it is about, if any.
    pub fn subject(&self) -> Option<JointId> {
        if let Content::Team { subject, .. } = self.body { Some(subject) } else { None }
    }

    /// Whether each hearer is likely to answer at once.
    pub fn calls_for_replies(&self) -> bool {
        match &self.body {
            Content::Inform { answers, .. } => answers.is_none() && !self.best_effort,
            Content::Request { .. } => true,
            Content::Team { step, replicas, .. } => {
                let is_debate = replicas.last().is_some_and(|replica| {
                    replica.debate.is_some() && replica.stage.end().is_none()
                });
                is_debate
                    || matches!(
                        step,
                        Move::Propose
                            | Move::End
                            | Move::GroupMessage { .. }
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
pub(crate) enum Content {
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
    Team {
        subject: JointId,
        step: Move,
        replicas: Vec<Replica>,
        lost: Vec<AgentId>,
        facts: Vec<Belief>,
    },
}

/// What a team message is for. All that it tells is in its replicas.
#[derive(Clone, Debug)]
pub(crate) enum Move {
    Propose,
    /// With the grounds on which the speaker is willing.
    Agree(Vec<Belief>),
    Refuse {
        reason: Term,
        leaves: bool,
    },
    /// News for the whole team, which needs no reply.
    Tell,
    /// News for the leader.
    Report,
    /// A member's word on its own step or test, for the whole team. With a ticket, it asks for a
    /// confirmation.
    Turn(Option<Ticket>),
    End,
    Confirm,
    /// How does the plan stand, or the hearer's part in this role?
    Ask {
        part: Option<(NodeId, Rounds, Term)>,
    },
    /// Better data for a claim that the speaker accepts.
    Improve(Vec<Belief>),
    /// A group message in the forming of a team, perhaps for want of its acknowledgement.
    GroupMessage {
        again: bool,
    },
    /// That group message has arrived. With it, perhaps a bid to be the initiator.
    Acknowledge(Sitting, Option<f64>),
    /// Contact has been regained.
    Reconcile,
    Reply,
}

impl Move {
    pub(crate) fn is_broadcast(&self) -> bool {
        matches!(
            self,
            Self::Propose | Self::Tell | Self::End | Self::Turn(_) | Self::GroupMessage { .. }
        )
    }

    pub(crate) fn is_reply(&self) -> bool {
        matches!(
            self,
            Self::Agree(_)
                | Self::Refuse { .. }
                | Self::Confirm
                | Self::Turn(None)
                | Self::Acknowledge(..)
        )
    }
}
