//! When talk is worth its cost (STEAM's selective communication).

use consa_logic::{Bindings, Stop, Term};

use crate::interpreter::scope::{mix, part};
use crate::interpreter::turn::Turn;
use crate::{JointId, Note, Policy, Quantity, Weighing, variable};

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
        let is_watchful = teamwork.policy.unwrap_or(self.settings.policy) == Policy::Watchful;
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
        let policy = teamwork.policy.unwrap_or(self.settings.policy);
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
                let cost = self.settings.threshold * figure(&stakes.message, 1.0)?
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
        let plan = self.joint(id).replica.head.clone();
        self.note(Note::Weighed { plan, instance: id, occasion, about: about.clone(), weighing });
        Ok(weighing)
    }
}
