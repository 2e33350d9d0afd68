//! When talk is worth its cost (STEAM's selective communication).

use std::hash::{Hash, Hasher};

use consa_logic::{Stop, Strength, Term};
use serde::Serialize;

use crate::turn::Turn;
use crate::{ArgumentPolicy, JointId, Note, Quantity, variable};

/// An agent's settings.
#[derive(Clone, Debug, PartialEq)]
pub struct Conduct {
    /// When it announces things.
    pub policy: Policy,
    /// How many times its cost a message must gain.
    pub threshold: f64,
    /// Whether, as leader, it looks for substitutes.
    pub repair: bool,
    /// How many frames it waits before asking, where a plan does not say.
    pub overdue: u32,
    /// The most steps that one query may take.
    pub steps: u64,
    /// When it argues.
    pub argument_policy: ArgumentPolicy,
    /// How many times its cost an argument must gain.
    pub argument_threshold: f64,
    /// The frames that it expects a message to take.
    pub delay: u32,
    /// Whether its messages go unacknowledged, on a channel where replies must take turns.
    pub is_broadcast: bool,
    /// The most strength that it gives to what it is told.
    pub hearsay: Strength,
}

/// When an agent volunteers news. Replies and reconciliation are never held back.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Policy {
    /// Never.
    Silent,
    /// Always.
    Always,
    /// When the expected gain exceeds the cost.
    Selective,
}

impl Policy {
    /// Each policy, with its name.
    pub const ALL: [(&str, Self); 3] =
        [("silent", Self::Silent), ("always", Self::Always), ("selective", Self::Selective)];
}

/// A plan's figures for [`Policy::Selective`]. One that is missing, or whose goal has no answer,
/// takes its default.
#[derive(Debug, Default)]
pub struct Stakes {
    /// τ, the chance that teammates do not know already: 1.
    pub unknown: Option<Quantity>,
    /// Cm, the cost of miscoordination: 10.
    pub miscoordination: Option<Quantity>,
    /// Cc, the cost of the message: 1.
    pub message: Option<Quantity>,
    /// δ, the chance that the fact really ends the plan: 1.
    pub certainty: Option<Quantity>,
    /// Cn, the cost of a false alarm: 0.
    pub false_alarm: Option<Quantity>,
    /// What an unsettled conflict costs each member: 10.
    pub conflict: Option<Quantity>,
    /// The frames left in which to settle one: no limit.
    pub deadline: Option<Quantity>,
}

/// A choice to speak or keep silent, and its figures.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Weighing {
    /// The policy that applied.
    pub policy: Policy,
    /// δ·τ·Cm, if the policy is selective.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub gain: Option<f64>,
    /// threshold·Cc + (1−δ)·Cn, if the policy is selective.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cost: Option<f64>,
    /// The choice.
    pub speak: bool,
}

impl Hash for Weighing {
    fn hash<H: Hasher>(&self, state: &mut H) {
        (self.policy, self.gain.map(f64::to_bits), self.cost.map(f64::to_bits), self.speak)
            .hash(state);
    }
}

impl Turn<'_> {
    /// Whether to announce `about` to the team of a joint commitment.
    pub(crate) fn worth_saying(
        &mut self,
        id: JointId,
        occasion: Term,
        about: &Term,
    ) -> Result<bool, Stop> {
        let teamwork = self.teamwork(id);
        let policy = teamwork.policy.unwrap_or(self.conduct.policy);
        let mut weighing = Weighing { policy, gain: None, cost: None, speak: false };
        match policy {
            Policy::Always => return Ok(true),
            Policy::Silent => {}
            Policy::Selective => {
                let mut env = self.joint_bindings(id);
                env.unify(&variable::OCCASION, &occasion);
                env.unify_foreign(&variable::CAUSE, about);
                let stakes = &teamwork.stakes;
                let figure = |stake: &Option<Quantity>, default: f64| {
                    self.figure(stake.as_ref(), &env).map(|x| x.unwrap_or(default))
                };
                let certainty = figure(&stakes.certainty, 1.0)?;
                let gain = certainty
                    * figure(&stakes.unknown, 1.0)?
                    * figure(&stakes.miscoordination, 10.0)?;
                let cost = self.conduct.threshold * figure(&stakes.message, 1.0)?
                    + (1.0 - certainty) * figure(&stakes.false_alarm, 0.0)?;
                weighing =
                    Weighing { policy, gain: Some(gain), cost: Some(cost), speak: gain > cost };
            }
        }
        let plan = self.joint(id).page.head.clone();
        self.note(Note::Weighed { plan, instance: id, occasion, about: about.clone(), weighing });
        Ok(weighing.speak)
    }
}
