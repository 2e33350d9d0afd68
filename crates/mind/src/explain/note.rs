//! What a mind writes in the event log.

use consa_logic::{Strength, Sym, Term};
use serde::Serialize;
use strum::IntoStaticStr;

use super::choices::{Appraisal, Decision, Weighing};
use crate::program::{Outcome, word};
use crate::wire::{Flaw, JointId};

/// Something that happened in a mind. docs/log.md describes each kind and field.
#[derive(Clone, Debug, PartialEq, Hash, Serialize, IntoStaticStr)]
#[serde(tag = "kind", rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
#[expect(missing_docs, reason = "the fields are the log's, and are described with it")]
pub enum Note {
    /// It took on a team plan.
    Committed {
        plan: Term,
        instance: JointId,
        /// Whether it is no part of another team plan.
        #[serde(skip)]
        is_outermost: bool,
    },
    /// As leader, it found that all had agreed.
    Began { plan: Term, instance: JointId, agreed: Vec<Sym> },
    /// It gave up a team plan. If `alone`, this says nothing of the rest of the team. It is
    /// provisional if it rests on going `without` agents who do not answer.
    Ended {
        plan: Term,
        outcome: Outcome,
        cause: Term,
        instance: JointId,
        alone: bool,
        #[serde(skip_serializing_if = "Vec::is_empty")]
        without: Vec<Sym>,
        /// Whether it was still at a step that is everyone's, without which the body cannot succeed.
        #[serde(skip)]
        is_undone: bool,
        /// Whether it is the work of a role, of which each holder may make an attempt of its own.
        #[serde(skip)]
        is_in_role: bool,
    },
    /// It took on an individual plan or a goal.
    Adopted { intention: Term },
    /// It gave up an individual plan or a goal.
    Dropped { intention: Term, outcome: Outcome, cause: Term },
    /// One of its own initial intentions failed.
    GaveUp { cause: Term },
    /// It found a team plan over, and had nobody left to tell.
    Unheard { plan: Term, outcome: Outcome, cause: Term },
    /// It weighed whether to speak.
    Weighed {
        plan: Term,
        instance: JointId,
        occasion: Term,
        about: Term,
        #[serde(flatten)]
        weighing: Box<Weighing>,
        #[serde(flatten)]
        decision: Box<Decision>,
    },
    /// It said nothing of an end, since all are believed to have seen it.
    Assumed { plan: Term, instance: JointId, about: Term },
    /// It found that a teammate's claim contradicts its own.
    Conflict { claim: Term, against: Term },
    /// It weighed whether to argue.
    Appraised {
        stage: &'static str,
        claim: Term,
        #[serde(flatten)]
        appraisal: Appraisal,
        #[serde(flatten)]
        decision: Box<Decision>,
    },
    /// It made an argument.
    Argued {
        instance: JointId,
        reply: &'static str,
        claim: Term,
        strength: Strength,
        against: Option<Term>,
        tree: Vec<(u32, Term, Strength)>,
    },
    /// It took a team plan up again, since the team rejected its end.
    Reopened { plan: Term, instance: JointId },
    /// It proved a fact in order to tell it.
    Vouched { fact: Term },
    /// It came to believe, by talk, that a fact is mutually believed.
    Shared { fact: Term, with: Vec<Sym> },
    /// It began its part in a role.
    Took { role: Term, plan: Term, instance: JointId },
    /// As leader, it found a role short of holders.
    Vacant { role: Term, plan: Term, instance: JointId, cause: Term },
    /// It took a vacant role over.
    Repaired { role: Term, plan: Term, instance: JointId },
    /// As leader, it brought an outsider in for a vacant role.
    Recruited { role: Term, plan: Term, instance: JointId, recruit: Sym },
    /// It holds a group message's fact, and that everyone `among` knows it to this depth.
    Knows { fact: Term, depth: u32, among: Vec<Sym>, instance: JointId },
    /// It came out of a discussion that formed a team.
    Formed { job: Term, initiator: Term, team: Term, plan: Term, instance: JointId },
    /// As host, it closed an auction.
    Closed {
        auction: Term,
        mechanism: Term,
        instance: JointId,
        items: Option<Term>,
        outcome: Term,
        bids: u32,
    },
    /// Its strategy offered a bid that the mechanism does not allow.
    Vetoed { strategy: Term, offer: Term },
    /// It became a plan's leader by succession.
    Succeeded { plan: Term, instance: JointId, term: u32 },
    /// It dropped a packet unread.
    Garbled { flaw: Flaw },
    /// It took back a provisional end of a team plan.
    Withdrawn { plan: Term, outcome: Outcome, instance: JointId },
    /// As chair, it found the verdict of a dispute. Each defeat has the places of the attacker and
    /// its victim, and the claim at which it strikes.
    Judged {
        instance: JointId,
        claim: Term,
        upheld: bool,
        arguments: Vec<Contender>,
        defeats: Vec<(usize, usize, Term)>,
    },
    /// It set out for a place where it had a link, so as to tell its news.
    WentBack { point: Term, about: Term },
    /// It began to wait for something that teammates keep from it. It may not know which of them.
    Blocked { need: Term, by: Vec<Sym> },
    /// It found that each of these waits for the next.
    Deadlocked { ring: Vec<Sym> },
    /// It paused its work to make way.
    GaveWay { how: Term, to: Vec<Sym> },
}

impl Note {
    /// The decision that it records, if any.
    pub fn decision(&self) -> Option<&Decision> {
        match self {
            Self::Weighed { decision, .. } | Self::Appraised { decision, .. } => Some(decision),
            _ => None,
        }
    }
}

impl Note {
    /// What its reason is filed under, if it is of a kind that has one.
    pub fn subject(&self) -> Option<Term> {
        Some(match self {
            Self::Vacant { role, .. } => word::unfilled(role),
            Self::Repaired { role, .. } => word::take_over(role),
            Self::Recruited { role, recruit, .. } => word::assigned(*recruit, role),
            Self::Succeeded { plan, term, .. } => word::leads(*term, plan),
            _ => return None,
        })
    }
}

/// An argument in a dispute that has been judged.
#[derive(Clone, Debug, PartialEq, Hash, Serialize)]
pub struct Contender {
    /// Who made it, unless it comes of several members' data.
    pub by: Option<Sym>,
    /// What it concludes.
    pub claim: Term,
    /// How strongly.
    pub strength: Strength,
    /// How it fared.
    pub status: Fate,
    /// Each claim, with its depth and strength, before those that support it.
    pub tree: Vec<(u32, Term, Strength)>,
    /// Each datum, with the agents who found it.
    pub sources: Vec<(Term, Vec<Sym>)>,
}

/// How an argument fared.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Fate {
    /// It stands.
    Accepted,
    /// One that stands defeats it.
    Rejected,
    /// Neither.
    Undecided,
}
