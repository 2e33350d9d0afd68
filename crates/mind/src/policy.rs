//! When talk is worth its cost (STEAM's selective communication).

use std::hash::{Hash, Hasher};

use consa_logic::{Bindings, Stop, Strength, Term};
use serde::Serialize;

use crate::scope::{mix, part};
use crate::turn::Turn;
use crate::{ArgumentPolicy, JointId, Logic, Note, Quantity, variable};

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
    /// As `Selective`, or after waiting to see whether teammates know, whichever should cost least.
    Watchful,
}

impl Policy {
    /// Each policy, with its name.
    pub const ALL: [(&str, Self); 4] = [
        ("silent", Self::Silent),
        ("always", Self::Always),
        ("selective", Self::Selective),
        ("watchful", Self::Watchful),
    ];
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
    /// Cd, the cost of a short delay: 0.
    pub delay: Option<Quantity>,
    /// How many frames that is, and the goal that then shows that teammates do not know.
    pub watch: Option<(Quantity, Logic)>,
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

/// What an agent knows of whether its teammates know, when it weighs.
#[derive(Clone, Copy, PartialEq)]
enum Evidence {
    /// Only the plan's estimate, and it must choose now.
    Estimate,
    /// The same, but it could wait for more.
    Awaitable,
    /// It has waited, and their behaviour has shown whether they are unaware.
    Shown(bool),
}

impl Turn<'_> {
    /// Whether to announce `about` to the team of a joint commitment.
    pub(crate) fn worth_saying(
        &mut self,
        id: JointId,
        occasion: Term,
        about: &Term,
    ) -> Result<bool, Stop> {
        Ok(self.weigh(id, occasion, about, Evidence::Estimate)?.speak)
    }

    /// The same for a plan's end, over which a watchful agent may hesitate. It gives nothing
    /// while it does.
    pub(crate) fn worth_announcing(
        &mut self,
        id: JointId,
        occasion: Term,
        about: &Term,
    ) -> Result<Option<bool>, Stop> {
        let teamwork = self.teamwork(id);
        let is_watchful = teamwork.policy.unwrap_or(self.conduct.policy) == Policy::Watchful;
        let Some((wait, unaware)) = teamwork.stakes.watch.as_ref().filter(|_| is_watchful) else {
            return self.worth_saying(id, occasion, about).map(Some);
        };
        let key = mix(mix(id.0, part::NOTE), occasion.fingerprint());
        if !self.state.memos.contains_key(&key) {
            let weighing = self.weigh(id, occasion.clone(), about, Evidence::Awaitable)?;
            if !weighing.waits {
                return Ok(Some(weighing.speak));
            }
        }
        let mut env = self.occasion_bindings(id, &occasion, about);
        if !self.has_elapsed(key, &self.joint_scope(id), wait, &env)? {
            return Ok(None);
        }
        let shown = Evidence::Shown(unaware.bind(self.reasoner(), &mut env)?);
        Ok(Some(self.weigh(id, occasion, about, shown)?.speak))
    }

    /// A plan's variables, with `Occasion` and `Cause` bound.
    pub(crate) fn occasion_bindings(&self, id: JointId, occasion: &Term, cause: &Term) -> Bindings {
        let mut env = self.joint_bindings(id);
        env.unify(&variable::OCCASION, occasion);
        env.unify_foreign(&variable::CAUSE, cause);
        env
    }

    fn weigh(
        &mut self,
        id: JointId,
        occasion: Term,
        about: &Term,
        evidence: Evidence,
    ) -> Result<Weighing, Stop> {
        let (teamwork, (gain, cost, wait_cost, waits)) = (self.teamwork(id), Default::default());
        let policy = teamwork.policy.unwrap_or(self.conduct.policy);
        let mut weighing =
            Weighing { policy, gain, cost, wait_cost, waits, speak: policy == Policy::Always };
        match policy {
            Policy::Always => return Ok(weighing),
            Policy::Silent => {}
            Policy::Selective | Policy::Watchful => {
                let (stakes, env) =
                    (&teamwork.stakes, self.occasion_bindings(id, &occasion, about));
                let figure = |stake: &Option<Quantity>, default: f64| {
                    self.figure(stake.as_ref(), &env).map(|x| x.unwrap_or(default))
                };
                let certainty = figure(&stakes.certainty, 1.0)?;
                let unknown = match evidence {
                    Evidence::Shown(is_unaware) => u8::from(is_unaware).into(),
                    _ => figure(&stakes.unknown, 1.0)?,
                };
                let gain = certainty * unknown * figure(&stakes.miscoordination, 10.0)?;
                let cost = self.conduct.threshold * figure(&stakes.message, 1.0)?
                    + (1.0 - certainty) * figure(&stakes.false_alarm, 0.0)?;
                let delay = (evidence == Evidence::Awaitable)
                    .then(|| figure(&stakes.delay, 0.0))
                    .transpose()?;
                let wait_cost = delay.map(|delay| unknown * (delay + cost));
                let waits = wait_cost.is_some_and(|wait_cost| wait_cost < gain.min(cost));
                weighing = Weighing {
                    policy,
                    gain: Some(gain),
                    cost: Some(cost),
                    wait_cost,
                    waits,
                    speak: gain > cost && !waits,
                };
            }
        }
        let plan = self.joint(id).page.head.clone();
        self.note(Note::Weighed { plan, instance: id, occasion, about: about.clone(), weighing });
        Ok(weighing)
    }
}
