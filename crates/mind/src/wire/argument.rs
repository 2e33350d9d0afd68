//! An argument, as it is sent, and the record of those made over a constraint.

use std::cmp::Reverse;
use std::sync::Arc;

use consa_logic::{Belief, Frame, Strength, Term};
use serde::{Deserialize, Serialize};

use super::group::Group;
use super::team::JointId;
use crate::program::{AgentId, mix, word};

/// A claim with its support, as it is sent. Rules and given facts are held in common, so they
/// are pruned: every hearer can put the warrants back.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Argument {
    pub(crate) by: AgentId,
    /// What it concludes.
    pub(crate) claim: Term,
    pub(crate) strength: Strength,
    /// The tree, each claim before those that support it.
    pub(crate) claims: Vec<Claim>,
    /// The claim that it attacks, if it is an objection.
    pub(crate) against: Option<Term>,
    /// Whether it is on the side of the proposal that started the debate.
    pub(crate) is_for: bool,
    /// What it puts on the table: its data, and whatever else its speaker holds that could change the verdict.
    pub(crate) evidence: Vec<Datum>,
    /// If it is the case for a proposal: the goal that must stand, and the frame in which it did.
    pub(crate) question: Option<(Term, Frame)>,
}

/// One agent's reading, as a team weighs it.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Datum {
    #[serde(serialize_with = "super::hearsay::serialize_one")]
    #[serde(deserialize_with = "super::hearsay::deserialize_one")]
    pub(crate) belief: Belief,
    pub(crate) kind: Kind,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Kind {
    /// A fact that does not change, so it does not matter when it was learned.
    Timeless,
    /// An observation of one that does.
    Dated,
    /// It is so only from where its source stands, so nobody else comes to believe it.
    Personal,
    /// It follows from the plan, and is nobody's evidence.
    Common,
    /// Its source no longer holds it.
    Disowned,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Claim {
    /// A literal, or `\+ Literal`.
    pub(crate) fact: Term,
    pub(crate) strength: Strength,
    pub(crate) depth: u32,
    pub(crate) is_datum: bool,
}

impl Argument {
    pub(crate) fn new(by: AgentId, claim: Term, strength: Strength, claims: Vec<Claim>) -> Self {
        Self {
            by,
            claim,
            strength,
            claims,
            against: None,
            is_for: true,
            evidence: Vec::new(),
            question: None,
        }
    }

    /// An argument that is a chain of bare claims, each resting on the next.
    pub(crate) fn chain(by: AgentId, facts: &[Term], strength: Strength) -> Self {
        let claims = (0..).zip(facts).map(|(depth, fact)| Claim {
            fact: fact.clone(),
            strength,
            depth,
            is_datum: false,
        });
        Self::new(by, facts[0].clone(), strength, claims.collect())
    }

    /// The same for two arguments that say the same, whoever makes them.
    pub(crate) fn key(&self) -> u64 {
        self.claims.iter().fold(self.claim.fingerprint(), |key, claim| {
            mix(mix(key, claim.fact.fingerprint()), claim.strength as u64)
        })
    }

    /// The evidence that a hearer may come to believe.
    pub(crate) fn data(&self) -> impl Iterator<Item = &Belief> {
        self.evidence
            .iter()
            .filter(|it| matches!(it.kind, Kind::Timeless | Kind::Dated))
            .map(|it| &it.belief)
    }

    /// Whether two put the same facts on the table, whoever saw them and when.
    pub(crate) fn has_grounds_of(&self, other: &Self) -> bool {
        let [own, theirs] = [self, other]
            .map(|it| it.evidence.iter().map(|it| (&it.belief.fact, it.belief.strength)));
        self.claim == other.claim && own.eq(theirs)
    }

    /// The tree, as the log has it.
    pub(crate) fn tree(&self) -> Vec<(u32, Term, Strength)> {
        self.claims.iter().map(|it| (it.depth, it.fact.clone(), it.strength)).collect()
    }

    /// The claims that rest on nothing further.
    pub(crate) fn leaves(&self) -> impl Iterator<Item = &Claim> {
        let is_leaf = |&(index, claim): &(usize, &Claim)| {
            self.claims.get(index + 1).is_none_or(|next| next.depth <= claim.depth)
        };
        self.claims.iter().enumerate().filter(is_leaf).map(|(_, claim)| claim)
    }

    /// What the conclusion rests on, and how strongly.
    pub(crate) fn support(&self) -> Term {
        word::because(self.grounds(), word::strength(Term::atom(self.strength.as_str())))
    }

    fn grounds(&self) -> Term {
        Term::list(
            self.leaves()
                .filter(|leaf| leaf.depth > 0)
                .map(|leaf| leaf.fact.clone())
                .collect::<Vec<_>>(),
        )
    }
}

/// The record of a negotiation over a role constraint, which its members keep in step.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Debate {
    /// The joint commitment in which the conflict arose.
    pub(crate) about: JointId,
    /// How many negotiations the pair has had before.
    pub(crate) serial: u32,
    /// The arguments so far. The last has the floor.
    pub(crate) floor: Vec<Arc<Argument>>,
    /// Who has accepted that one.
    pub(crate) accepted: Group,
}

impl Debate {
    pub(crate) fn new(about: JointId, serial: u32) -> Self {
        Self { about, serial, floor: Vec::new(), accepted: Group::default() }
    }

    /// Of two who take the floor at once, the stronger has it, and then the earlier agent. The
    /// other answers that one, and may make its own point afterwards.
    pub(crate) fn merge(&mut self, other: &Self) {
        let standing = |debate: &Self| {
            (
                debate.floor.len(),
                debate.floor.last().map(|last| (last.strength, Reverse(last.by), last.key())),
            )
        };
        match standing(other).cmp(&standing(self)) {
            std::cmp::Ordering::Greater => *self = other.clone(),
            std::cmp::Ordering::Equal => self.accepted.add_all(&other.accepted),
            std::cmp::Ordering::Less => {}
        }
    }

    pub(crate) fn is_new(&self, argument: &Argument) -> bool {
        self.floor.iter().all(|made| made.key() != argument.key())
    }
}
