//! A decision to speak or to argue, and the figures behind it, as the log shows them.

use std::hash::{Hash, Hasher};

use consa_logic::{BeliefBase, Key, Term};
use serde::Serialize;

use crate::program::{ArgumentPolicy, Choice, Policy};

/// One decision.
#[derive(Clone, Debug, PartialEq, Hash, Serialize)]
pub struct Decision {
    /// No other in the run has it. It counts only its own agent's decisions, so threads cannot matter.
    #[serde(rename = "decision")]
    pub number: u64,
    /// What the agent could do.
    pub choices: &'static [Choice],
    /// What it did.
    #[serde(rename = "choice")]
    pub taken: Choice,
    /// The advice that it followed, if any.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub rule: Option<String>,
    /// What its policy and the plan's stakes alone call for.
    #[serde(skip)]
    pub stated: Choice,
    /// Whether that policy heeds advice.
    #[serde(skip)]
    pub heeds_advice: bool,
    /// The plan in which it arose, or `none`.
    #[serde(skip)]
    pub plan: Term,
    /// The occasion, as advice names it.
    #[serde(skip)]
    pub occasion: Term,
    /// The news, or the claim.
    #[serde(skip)]
    pub about: Term,
}

/// The decisions that arise in one plan on one occasion, whatever the plan's arguments.
pub type DecisionKind = (Option<Key>, Term);

/// A choice that an experiment makes for an agent, which then gives its [`Situation`] too.
#[derive(Clone, Debug)]
pub enum Steer {
    /// In the decision with this number.
    One(u64, Choice),
    /// In every decision of a kind that heeds advice.
    Every(DecisionKind, Choice),
    /// In those with these numbers. Every other decision gives its situation as well.
    Listed(Vec<(u64, Choice)>),
}

/// All that an agent believed as it decided, with what `deciding/2` then said.
pub type Situation = BeliefBase;

impl Decision {
    /// Its kind.
    pub fn kind(&self) -> DecisionKind {
        (Key::of(&self.plan), self.occasion.clone())
    }
}

/// A choice to speak or keep silent, and its figures.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Weighing {
    /// The policy that applied.
    pub policy: Policy,
    /// δ·τ·Cm, if the policy weighs it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub gain: Option<f64>,
    /// threshold·Cc + (1−δ)·Cn, if the policy weighs it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cost: Option<f64>,
    /// τ·(Cd + cost), if the policy is watchful and there is a wait to choose.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub wait_cost: Option<f64>,
    /// Whether it chose to wait and see.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub waits: bool,
    /// The choice.
    pub speak: bool,
}

impl Hash for Weighing {
    fn hash<H: Hasher>(&self, state: &mut H) {
        (
            self.policy,
            [self.gain, self.cost, self.wait_cost].map(|x| x.map(f64::to_bits)),
            self.waits,
            self.speak,
        )
            .hash(state);
    }
}

/// A choice to argue or not, and its figures.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Appraisal {
    /// The policy that applied.
    pub policy: ArgumentPolicy,
    /// What settling the matter is worth.
    pub benefit: f64,
    /// The messages, and the share of the benefit that talking against a deadline risks.
    pub cost: f64,
    /// The choice.
    pub argue: bool,
}

impl Hash for Appraisal {
    fn hash<H: Hasher>(&self, state: &mut H) {
        (self.policy, self.benefit.to_bits(), self.cost.to_bits(), self.argue).hash(state);
    }
}
