//! What agents say to each other.

use std::sync::Arc;

use consa_logic::{Belief, Term};
use serde::{Deserialize, Serialize};

use super::argument::Argument;
use super::dispute::Dispute;
use super::group::Group;
use super::group_message::Reading;
use super::plea::Plea;
use super::replica::Replica;
use super::rounds::Rounds;
use super::team::JointId;
use super::trade::Trade;
use crate::program::{AgentId, NodeId, Utterance};

/// The number of a reason, which is unique in an episode.
pub type ReasonId = u64;

/// Ties a result or a reply to the step that waits for it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Ticket {
    /// The step's site.
    #[serde(with = "postcard::fixint::le")]
    pub(crate) path: u64,
    /// A hash of what was told or asked. A plan that is taken up again may say something else at the
    /// same site, and a reply to what it said before may be on its way still.
    matter: u16,
}

impl Ticket {
    /// That of an action for which no step waits.
    pub const NONE: Self = Self { path: 0, matter: u16::MAX };

    /// The ticket of a step whose result cannot come late.
    pub(crate) fn of(path: u64) -> Self {
        Self { path, matter: 0 }
    }

    pub(crate) fn about(path: u64, content: &Term) -> Self {
        Self { path, matter: (content.canonical().fingerprint() >> 32) as u16 }
    }

    /// A number that tells it from others.
    pub(crate) fn number(self) -> u64 {
        self.path ^ u64::from(self.matter)
    }
}

/// One utterance, to one hearer or several.
#[derive(Debug, Serialize, Deserialize)]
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
    #[serde(skip)]
    pub reason: Option<ReasonId>,
    pub(crate) content: Content,
}

impl Message {
    /// Whether a later message only says this one again.
    pub fn is_repeated_by(&self, later: &Self) -> bool {
        let is_same_move = match (&self.content, &later.content) {
            (Content::Inform { ticket: a, .. }, Content::Inform { ticket: b, .. })
            | (Content::Request { ticket: a, .. }, Content::Request { ticket: b, .. }) => a == b,
            (Content::Team(own), Content::Team(later)) => match (&own.step, &later.step) {
                (Move::Turn(a), Move::Turn(b)) => a == b,
                (step, _) => matches!(step, Move::Ask { .. }),
            },
            _ => false,
        };
        is_same_move && (&self.to, &self.utterance) == (&later.to, &later.utterance)
    }

    /// Whether it answers a question, and so need not wait behind earlier messages.
    pub fn is_answer(&self) -> bool {
        matches!(self.content, Content::Inform { answers: Some(_), .. } | Content::Outcome { .. })
    }

    /// The joint commitment that it is about, if any.
    pub fn subject(&self) -> Option<JointId> {
        if let Content::Team(message) = &self.content { Some(message.subject) } else { None }
    }

    /// Whether it must still be delivered after an outage. What a team message says, reconciliation says too,
    /// and a plea is made again for as long as it holds.
    pub(crate) fn is_owed(&self) -> bool {
        !matches!(self.content, Content::Team(_) | Content::Plea(_))
    }

    /// Whether each hearer is likely to answer at once.
    pub fn calls_for_replies(&self) -> bool {
        match &self.content {
            Content::Inform { answers, .. } => answers.is_none() && !self.best_effort,
            Content::Request { .. } => true,
            Content::Team(TeamMessage { step, replicas, .. }) => {
                let is_debate = replicas.last().is_some_and(|Told { replica, .. }| {
                    (replica.debate().is_some()
                        || replica.dispute().is_some() && replica.team.leader() == self.from)
                        && replica.stage.end().is_none()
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
#[derive(Debug, Serialize, Deserialize)]
pub(crate) enum Content {
    /// Facts to believe, and perhaps the request that they answer.
    Inform {
        ticket: Ticket,
        #[serde(with = "super::hearsay")]
        facts: Vec<Belief>,
        answers: Option<(Ticket, Term)>,
        /// The argument for them, which the hearer may dispute.
        case: Option<Arc<Argument>>,
    },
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
    /// A move about a joint commitment.
    Team(TeamMessage),
    /// How a request stands, for as long as some agents do not answer the speaker.
    ForNow { ticket: Ticket, result: Result<Term, Term>, without: Group },
    /// What was said to rest on these agents' absence no longer stands.
    Resumed { without: Group },
    /// Word of who is in whose way.
    Plea(Plea),
}

/// A move about a joint commitment.
#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct TeamMessage {
    pub(crate) subject: JointId,
    pub(crate) step: Move,
    /// The speaker's copies of the subject and of the plans above it, outermost first.
    pub(crate) replicas: Vec<Told>,
    /// The teammates whom it reports missing, each with whether it is known to be lost.
    pub(crate) lost: Vec<(AgentId, bool)>,
    /// Facts to believe.
    #[serde(with = "super::hearsay")]
    pub(crate) facts: Vec<Belief>,
}

/// A replica, as it is sent.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Told {
    pub(crate) replica: Replica,
    /// Whether the speaker knows of the end, but has not confirmed it.
    pub(crate) withholds: bool,
}

/// What a team message is for. All that it tells is in its replicas.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) enum Move {
    Propose,
    /// With the grounds on which the speaker is willing.
    Agree(#[serde(with = "super::hearsay")] Vec<Belief>),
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
    Improve(#[serde(with = "super::hearsay")] Vec<Belief>),
    /// A group message in the forming of a team, perhaps for want of its acknowledgement.
    GroupMessage {
        again: bool,
    },
    /// That group message has arrived. With it, perhaps a bid to be the initiator.
    Acknowledge(Reading, Option<f64>),
    /// Contact has been regained.
    Reconcile,
    Reply,
    /// The team has rejected its start or end, in a negotiation that the hearer had no part in.
    Verdict(Box<Dispute>),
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
