//! An argument, as it is sent, and a negotiation's record of them.

use std::cmp::Reverse;
use std::sync::Arc;

use consa_logic::{Belief, Strength, Term};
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
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Claim {
    /// A literal, or `\+ Literal`.
    pub(crate) fact: Term,
    pub(crate) strength: Strength,
    pub(crate) depth: u32,
    /// The speaker's belief, if this is a datum.
    #[serde(serialize_with = "super::hearsay::serialize")]
    #[serde(deserialize_with = "super::hearsay::deserialize_one")]
    pub(crate) datum: Option<Belief>,
}

impl Argument {
    pub(crate) fn new(by: AgentId, claim: Term, strength: Strength, claims: Vec<Claim>) -> Self {
        Self { by, claim, strength, claims, against: None, is_for: true }
    }

    /// An argument that is a chain of bare claims, each resting on the next.
    pub(crate) fn chain(by: AgentId, facts: &[Term], strength: Strength) -> Self {
        let claims = (0..).zip(facts).map(|(depth, fact)| Claim {
            fact: fact.clone(),
            strength,
            depth,
            datum: None,
        });
        Self::new(by, facts[0].clone(), strength, claims.collect())
    }

    /// The same argument, carried one step further.
    pub(crate) fn therefore(mut self, fact: Term) -> Self {
        self.claims.iter_mut().for_each(|claim| claim.depth += 1);
        self.claims.insert(
            0,
            Claim { fact: fact.clone(), strength: self.strength, depth: 0, datum: None },
        );
        Self { claim: fact, ..self }
    }

    /// The same for two arguments that say the same, whoever makes them.
    pub(crate) fn key(&self) -> u64 {
        self.claims.iter().fold(self.claim.fingerprint(), |key, claim| {
            mix(mix(key, claim.fact.fingerprint()), claim.strength as u64)
        })
    }

    pub(crate) fn data(&self) -> impl Iterator<Item = &Belief> {
        self.claims.iter().filter_map(|claim| claim.datum.as_ref())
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

/// A negotiation's record, which its members keep in step.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Debate {
    /// The joint commitment in which the conflict arose.
    pub(crate) about: JointId,
    pub(crate) matter: Matter,
    /// The arguments so far. The last has the floor.
    pub(crate) floor: Vec<Arc<Argument>>,
    /// Who has accepted that one.
    pub(crate) accepted: Group,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) enum Matter {
    /// A proposal to start or end the plan, in this attempt at it.
    Proposal { epoch: u32 },
    /// A role constraint. The pair has had this many negotiations before.
    Constraint { serial: u32 },
}

impl Debate {
    pub(crate) fn new(about: JointId, matter: Matter, floor: Vec<Arc<Argument>>) -> Self {
        Self { about, matter, floor, accepted: Group::default() }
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

    /// The latest argument for the proposal itself.
    pub(crate) fn case(&self) -> &Argument {
        self.floor
            .iter()
            .rfind(|argument| argument.claim == self.floor[0].claim)
            .expect("the first argument is one")
    }

    pub(crate) fn is_new(&self, argument: &Argument) -> bool {
        self.floor.iter().all(|made| made.key() != argument.key())
    }
}
