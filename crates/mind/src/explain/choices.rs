//! The figures behind a choice to speak or to argue, as the log shows them.

use std::hash::{Hash, Hasher};

use serde::Serialize;

use crate::program::{ArgumentPolicy, Policy};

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
