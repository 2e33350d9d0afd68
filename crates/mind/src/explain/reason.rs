//! A mind's account of itself: the reason for each deed, word and conclusion, and its stacks.
//!
//! It is kept only when asked for, and nothing that a mind decides depends on it. Reasons link to
//! each other by numbers that are unique in an episode, and a message carries the number of the
//! reason for saying it, so a chain of them crosses from one agent to another.

use std::sync::Arc;

use consa_logic::{Basis, Proof, Strength, Term, deep};
use rustc_hash::FxHashSet;
use serde::Serialize;

use super::choices::Situation;
use crate::program::PlanId;
use crate::wire::ReasonId;

/// The most steps of one proof that a reason lists.
const MAX_PROOF: usize = 120;

/// One part of the account. docs/log.md describes the fields.
#[derive(Clone, Debug)]
pub enum Trace {
    /// A reason, given once, before anything that rests on it.
    Reason(Reason),
    /// The reason for a belief or an action of this turn.
    Basis(Term, ReasonId),
    /// What hearers call the reason for a message that has been shouted, and that reason.
    Aired(ReasonId, ReasonId),
    /// The stacks that the agent has, each with its lines if this turn walked it.
    Stacks(Vec<(u64, Option<Vec<Line>>)>),
    /// The situation of a decision that was steered. No log shows it.
    Situation(Situation),
}

/// Something that an agent was committed to, or had found, when it acted.
#[derive(Clone, Debug, Serialize)]
#[expect(missing_docs, reason = "the fields are the log's, and are described with it")]
pub struct Reason {
    pub id: ReasonId,
    pub ground: Ground,
    pub about: Term,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub plan: Option<PlanId>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub under: Option<ReasonId>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub from: Option<ReasonId>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub after: Vec<ReasonId>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub proof: Vec<ProofStep>,
}

/// The kinds of reason.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, serde::Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Ground {
    /// One of the agent's own intentions, which it had from the start.
    Intention,
    /// Its team's standing plan.
    Standing,
    /// Any other joint commitment.
    Joint,
    /// A teammate's request.
    Errand,
    /// An individual plan.
    Plan,
    /// A goal to achieve.
    Goal,
    /// A named role.
    Role,
    /// Its share of a team's step.
    Part,
    /// A test came out true.
    Found,
    /// A test did not.
    NotFound,
    /// A plan's escape condition came to hold.
    Over,
    /// It has an argument for a claim.
    Argument,
    /// It waits for a goal to be believed.
    Waiting,
    /// An action or a speech act is under way.
    Doing,
    /// Its radio gave up on a teammate.
    Radio,
    /// An utterance, which its hearers' reasons refer to.
    Says,
}

/// A step of a proof: its depth, claim and strength, what kind of step it is, and the belief or
/// rule that it uses.
#[derive(Clone, Debug, Serialize)]
pub struct ProofStep(pub u32, pub Term, pub Strength, pub &'static str, pub String);

/// A commitment in a stack: its depth, its reason, and if it is to a plan, the steps in hand.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Line(pub u32, pub ReasonId, pub Vec<usize>);

impl Reason {
    pub(crate) fn new(ground: Ground, about: Term) -> Self {
        let (id, plan, under, from, after, proof) = Default::default();
        Self { id, ground, about: about.canonical(), plan, under, from, after, proof }
    }

    pub(crate) fn proved_by(self, proofs: &[Arc<Proof>]) -> Self {
        Self { proof: ProofStep::of(proofs), ..self }
    }
}

impl ProofStep {
    /// Proofs as a list, each claim before its premises. Mere arithmetic and matching are left out.
    pub fn of(proofs: &[Arc<Proof>]) -> Vec<Self> {
        let mut steps = Vec::new();
        Self::add(proofs, 0, &mut steps, &mut FxHashSet::default());
        steps
    }

    fn add<'p>(
        proofs: &'p [Arc<Proof>],
        depth: u32,
        steps: &mut Vec<Self>,
        seen: &mut FxHashSet<&'p Term>,
    ) {
        for proof in proofs {
            let (kind, detail) = match &proof.basis {
                _ if steps.len() >= MAX_PROOF || !seen.insert(&proof.claim) => continue,
                Basis::Fact(belief) if belief.origin == consa_logic::Origin::Given => {
                    ("given", String::new())
                }
                Basis::Fact(belief) => ("belief", belief.fact.to_string()),
                Basis::Rule(rule) => ("rule", rule.to_string()),
                Basis::Absence if proof.is_of_a_missing_fact() => ("absence", String::new()),
                Basis::Absence | Basis::Meaning | Basis::Computed => {
                    deep(|| Self::add(&proof.premises, depth, steps, seen));
                    continue;
                }
            };
            steps.push(Self(depth, proof.claim.canonical(), proof.strength, kind, detail));
            deep(|| Self::add(&proof.premises, depth + 1, steps, seen));
        }
    }
}
