//! Which joint commitment it is, who is in it, and who leads.

use std::cmp::Ordering;
use std::sync::Arc;

use consa_logic::Term;
use serde::{Deserialize, Serialize};
use tinyvec::TinyVec;

use super::group::Group;
use crate::program::{AgentId, Library, PlanId};

/// The team of one joint commitment, as one member knows it.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Team {
    pub(crate) id: JointId,
    pub(crate) parent: Option<JointId>,
    pub(crate) plan: PlanId,
    pub(crate) head: Term,
    /// In order of succession.
    pub(crate) members: Arc<[AgentId]>,
    /// Whether it comes from one agent's proposal, and not from a plan that all already follow.
    pub(crate) invited: bool,
    pub(crate) lead: Ballot,
    /// Members who follow the plan but refused to work in it.
    pub(crate) declined: Group,
    /// Members who take no more part in it at all.
    pub(crate) left: Group,
    /// The members who were brought in from outside.
    pub(crate) recruits: Group,
}

/// One instance of a team plan. It follows from the path to the plan, so members agree on it
/// without talk, even across a partition.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Deserialize)]
pub struct JointId(pub(crate) u64);

/// A joint commitment and those above it, outermost first.
pub(crate) type Lineage = TinyVec<[JointId; 3]>;

impl JointId {
    /// One that follows from a hash. Where every bit counts it has only 24, since a new one must be
    /// spelled out, and an agent keeps track of few at once.
    pub(crate) fn of(hash: u64, library: &Library) -> Self {
        Self(if library.is_terse { hash >> 40 } else { hash })
    }
}

impl Team {
    /// A team that nobody has left or joined. The first member leads.
    pub(crate) fn new(
        id: JointId,
        parent: Option<JointId>,
        plan: PlanId,
        head: Term,
        members: Arc<[AgentId]>,
    ) -> Self {
        let lead = Ballot::first(members[0]);
        let (invited, declined, left, recruits) = Default::default();
        Self { id, parent, plan, head, members, invited, lead, declined, left, recruits }
    }

    pub(crate) fn leader(&self) -> AgentId {
        self.lead.agent
    }

    /// Makes an outsider the last of the members.
    pub(crate) fn admit(&mut self, agent: AgentId) {
        if !self.members.contains(&agent) {
            self.members = self.members.iter().copied().chain([agent]).collect();
        }
    }

    pub(super) fn merge(&mut self, other: &Self) {
        self.lead = self.lead.max(other.lead);
        if !other.recruits.is_empty() {
            let recruits = other.members.iter().filter(|&&member| other.recruits.has(member));
            recruits.for_each(|&recruit| self.admit(recruit));
        }
        self.recruits.add_all(&other.recruits);
        self.declined.add_all(&other.declined);
        self.left.add_all(&other.left);
    }
}

/// A claim to lead, announce or assign. The higher term wins, and then the earlier agent.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Ballot {
    pub(crate) term: u32,
    pub(crate) agent: AgentId,
}

/// A log shows it in hexadecimal.
impl Serialize for JointId {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match serializer.is_human_readable() {
            true => serializer.collect_str(&format_args!("{:016x}", self.0)),
            false => serializer.serialize_newtype_struct("JointId", &self.0),
        }
    }
}

impl Ballot {
    pub(crate) fn first(agent: AgentId) -> Self {
        Self { term: 0, agent }
    }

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
