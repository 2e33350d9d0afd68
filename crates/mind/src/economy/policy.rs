//! When talk is worth its cost (STEAM's selective communication).

use consa_logic::{Bindings, Stop, Term};

use crate::context::{Cx, Site, part};
use crate::explain::{Note, Weighing};
use crate::program::{Policy, Quantity, variable};
use crate::wire::Team;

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

/// Whether to announce `about` to a team.
pub(crate) fn worth_saying(
    cx: &mut Cx<'_>,
    team: &Team,
    occasion: Term,
    about: &Term,
) -> Result<bool, Stop> {
    Ok(weigh(cx, team, occasion, about, Evidence::Estimate)?.speak)
}

/// The same for the end of the plan at `site`, over which a watchful agent may hesitate. It gives
/// nothing while it does.
pub(crate) fn worth_announcing(
    cx: &mut Cx<'_>,
    team: &Team,
    site: Site,
    occasion: Term,
    about: &Term,
) -> Result<Option<bool>, Stop> {
    let teamwork = cx.teamwork(team);
    let is_watchful = teamwork.policy.unwrap_or(cx.settings.policy) == Policy::Watchful;
    let Some((wait, unaware)) = teamwork.stakes.watch.as_ref().filter(|_| is_watchful) else {
        return worth_saying(cx, team, occasion, about).map(Some);
    };
    let timer = site.at(part::NOTE).at(occasion.fingerprint());
    if cx.due_at(timer).is_none() {
        let weighing = weigh(cx, team, occasion.clone(), about, Evidence::Awaitable)?;
        if !weighing.waits {
            return Ok(Some(weighing.speak));
        }
    }
    let mut env = occasion_bindings(cx, team, &occasion, about);
    if !cx.has_elapsed(timer, wait, &env)? {
        return Ok(None);
    }
    let shown = Evidence::Shown(unaware.bind(cx.reasoner(), &mut env)?);
    Ok(Some(weigh(cx, team, occasion, about, shown)?.speak))
}

/// A team plan's variables, with `Occasion` and `Cause` bound.
pub(crate) fn occasion_bindings(
    cx: &Cx<'_>,
    team: &Team,
    occasion: &Term,
    cause: &Term,
) -> Bindings {
    let mut env = cx.team_bindings(team);
    env.unify(&variable::OCCASION, occasion);
    env.unify_foreign(&variable::CAUSE, cause);
    env
}

fn weigh(
    cx: &mut Cx<'_>,
    team: &Team,
    occasion: Term,
    about: &Term,
    evidence: Evidence,
) -> Result<Weighing, Stop> {
    let (teamwork, (gain, cost, wait_cost, waits)) = (cx.teamwork(team), Default::default());
    let policy = teamwork.policy.unwrap_or(cx.settings.policy);
    let mut weighing =
        Weighing { policy, gain, cost, wait_cost, waits, speak: policy == Policy::Always };
    match policy {
        Policy::Always => return Ok(weighing),
        Policy::Silent => {}
        Policy::Selective | Policy::Watchful => {
            let (stakes, env) = (&teamwork.stakes, occasion_bindings(cx, team, &occasion, about));
            let figure = |stake: &Option<Quantity>, default: f64| {
                cx.figure(stake.as_ref(), &env).map(|x| x.unwrap_or(default))
            };
            let certainty = figure(&stakes.certainty, 1.0)?;
            let unknown = match evidence {
                Evidence::Shown(is_unaware) => u8::from(is_unaware).into(),
                _ => figure(&stakes.unknown, 1.0)?,
            };
            let gain = certainty * unknown * figure(&stakes.miscoordination, 10.0)?;
            let cost = cx.settings.threshold * figure(&stakes.message, 1.0)?
                + (1.0 - certainty) * figure(&stakes.false_alarm, 0.0)?;
            let delay = (evidence == Evidence::Awaitable)
                .then(|| figure(&stakes.delay, 0.0))
                .transpose()?;
            let wait_cost = delay.map(|delay| unknown * (delay + cost));
            let waits = wait_cost.is_some_and(|wait_cost| wait_cost < gain.min(cost));
            let (speak, gain, cost) = (gain > cost && !waits, Some(gain), Some(cost));
            weighing = Weighing { policy, gain, cost, wait_cost, waits, speak };
        }
    }
    let (plan, instance) = (team.head.clone(), team.id);
    cx.note(Note::Weighed { plan, instance, occasion, about: about.clone(), weighing });
    Ok(weighing)
}
