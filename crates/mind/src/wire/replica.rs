//! What the members of a joint commitment keep in step.

use std::cmp::{Ordering, Reverse};
use std::sync::Arc;

use consa_logic::{Frame, Term, term};

use super::argument::{Argument, Debate};
use super::group_message::GroupMessage;
use super::progress::Progress;
use crate::wire::group::Group;
use crate::{AgentId, Outcome, PlanId};

/// One instance of a team plan. It follows from the path to the plan, so members agree on it
/// without talk, even across a partition.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct JointId(pub(crate) u64);

/// One member's record of a joint commitment.
#[derive(Clone, Debug)]
pub(crate) struct Replica {
    pub(crate) id: JointId,
    pub(crate) parent: Option<JointId>,
    pub(crate) plan: PlanId,
    pub(crate) head: Term,
    /// In order of succession.
    pub(crate) members: Arc<[AgentId]>,
    /// Whether it comes from one agent's proposal, and not from a plan that all already follow.
    pub(crate) invited: bool,
    pub(crate) lead: Ballot,
    pub(crate) stage: Stage,
    pub(crate) progress: Progress,
    /// Members who follow the plan but refused to work in it.
    pub(crate) declined: Group,
    /// Members who take no more part in it at all.
    pub(crate) left: Group,
    /// How many times the team has rejected its end. A later attempt beats an earlier one.
    pub(crate) epoch: u32,
    /// The leader's argument for starting it.
    pub(crate) grounds: Option<Arc<Argument>>,
    /// If it is a negotiation: the arguments so far.
    pub(crate) debate: Option<Box<Debate>>,
    /// If it is the forming of a team: the latest group message.
    pub(crate) minute: Option<Arc<GroupMessage>>,
    /// The members who were brought in from outside.
    pub(crate) recruits: Group,
    /// Whether this member knows of the end, but has not confirmed it. This is never merged.
    pub(crate) withholds: bool,
}

/// A (term, agent) pair. The higher term wins, and then the earlier agent.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Ballot {
    pub(crate) term: u32,
    pub(crate) agent: AgentId,
}

/// How far a joint commitment has come. A later stage beats an earlier one.
#[derive(Clone, Debug)]
pub(crate) enum Stage {
    /// It is due, and nobody has proposed it.
    Pending,
    Proposed,
    /// Begun with no handshake. Each member decides the team's tests and roles for itself.
    Tacit,
    /// Begun once all had agreed.
    Running,
    Ended(Arc<End>),
}

/// A member's finding that a plan is over.
#[derive(Clone, Debug)]
pub(crate) struct End {
    pub(crate) outcome: Outcome,
    pub(crate) cause: Term,
    /// The plan's head, with any values that the plan found.
    pub(crate) result: Term,
    /// The finder's argument for it.
    pub(crate) argument: Option<Arc<Argument>>,
    /// Whether it follows from the plan's body, and not from an escape condition.
    pub(crate) is_by_roles: bool,
    pub(crate) frame: Frame,
    /// Who is making it mutually believed.
    pub(crate) announcer: Ballot,
    /// Whether the team may move on.
    pub(crate) settled: bool,
}

impl serde::Serialize for JointId {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(&format_args!("{:016x}", self.0))
    }
}

impl Ballot {
    pub(crate) fn next(self, agent: AgentId) -> Self {
        Self { term: self.term + 1, agent }
    }
}

impl Ord for Ballot {
    fn cmp(&self, other: &Self) -> Ordering {
        (self.term, other.agent).cmp(&(other.term, self.agent))
    }
}

impl PartialOrd for Ballot {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl End {
    /// Of two findings, all members keep the one for which this is greater.
    pub(crate) fn precedence(&self) -> impl Ord + use<> {
        (self.outcome, self.announcer.term, Reverse(self.frame), self.announcer)
    }

    /// The same finding, from which the team may move on.
    pub(crate) fn settle(self: &Arc<Self>) -> Arc<Self> {
        if self.settled {
            self.clone()
        } else {
            Arc::new(Self { settled: true, ..(**self).clone() })
        }
    }

    /// The finding, as it is announced.
    pub(crate) fn news(&self) -> Term {
        term!("ended", &self.result, self.outcome.term(), &self.cause)
    }

    /// What it means for the step that called the plan. An irrelevant plan is passed over.
    pub(crate) fn for_caller(&self) -> Result<Term, Term> {
        if self.outcome == Outcome::Unachievable {
            Err(self.cause.clone())
        } else {
            Ok(self.result.clone())
        }
    }
}

impl Stage {
    fn rank(&self) -> u8 {
        match self {
            Self::Pending => 0,
            Self::Proposed => 1,
            Self::Tacit => 2,
            Self::Running => 3,
            Self::Ended(_) => 4,
        }
    }

    pub(crate) fn end(&self) -> Option<&Arc<End>> {
        if let Self::Ended(end) = self { Some(end) } else { None }
    }

    /// Whether it has ended, and the team may move on.
    pub(crate) fn is_settled(&self) -> bool {
        self.end().is_some_and(|end| end.settled)
    }

    /// Moves on to `other`, if that is later.
    pub(crate) fn advance(&mut self, other: &Self) {
        match (&*self, other) {
            (Self::Ended(own), Self::Ended(theirs)) => {
                // Of two copies of one finding, a settled one is shared and not made again.
                let rank = |end: &End| (end.precedence(), end.settled);
                let winner = if rank(theirs) > rank(own) { theirs } else { own };
                let is_settled = own.settled || theirs.settled;
                *self = Self::Ended(if is_settled { winner.settle() } else { winner.clone() });
            }
            _ if other.rank() > self.rank() => *self = other.clone(),
            _ => {}
        }
    }
}

impl Replica {
    /// A replica on which nothing has happened yet. The first member leads.
    pub(crate) fn new(
        id: JointId,
        parent: Option<JointId>,
        plan: PlanId,
        head: Term,
        members: Arc<[AgentId]>,
    ) -> Self {
        let lead = Ballot { term: 0, agent: members[0] };
        let (progress, declined, left, epoch, grounds, debate, withholds) = Default::default();
        Self {
            id,
            parent,
            plan,
            head,
            members,
            invited: false,
            lead,
            stage: Stage::Pending,
            progress,
            declined,
            left,
            epoch,
            grounds,
            debate,
            minute: None,
            recruits: Group::default(),
            withholds,
        }
    }

    /// Whether several may open it at once, of whom the earliest then leads.
    pub(crate) fn may_cross(&self) -> bool {
        self.debate.is_some() || self.minute.is_some()
    }

    /// What `member` passes on.
    pub(crate) fn as_told_by(&self, member: AgentId) -> Self {
        Self { progress: self.progress.as_told_by(member), ..self.clone() }
    }
}
