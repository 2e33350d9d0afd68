//! When talk is worth its cost (STEAM's selective communication).

use consa_logic::{Bindings, Stop, Strength, Term};

use super::decision::{Question, decide, named};
use crate::context::{Cx, Site, part};
use crate::explain::{Note, Weighing};
use crate::program::{Choice, Policy, Quantity, Topic, variable, word};
use crate::wire::{Team, frames_for};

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
    Ok(weigh(cx, team, occasion, (about, None), Evidence::Estimate)? == Choice::Speak)
}

/// The same for the end of the plan at `site`, over which an agent may hesitate. It gives nothing
/// while it does. The news has the strength of its proof, if it has one.
pub(crate) fn worth_announcing(
    cx: &mut Cx<'_>,
    team: &Team,
    site: Site,
    occasion: Term,
    news @ (about, _): (&Term, Option<Strength>),
) -> Result<Option<bool>, Stop> {
    let Some((wait, unaware)) = &cx.teamwork(team).stakes.watch else {
        return Ok(Some(weigh(cx, team, occasion, news, Evidence::Estimate)? == Choice::Speak));
    };
    let timer = site.at(part::NOTE).at(occasion.fingerprint());
    if cx.due_at(timer).is_none() {
        let choice = weigh(cx, team, occasion.clone(), news, Evidence::Awaitable)?;
        if choice != Choice::Wait {
            return Ok(Some(choice == Choice::Speak));
        }
    }
    let mut env = occasion_bindings(cx, team, &occasion, about);
    if !cx.has_elapsed(timer, wait, &env)? {
        return Ok(None);
    }
    let shown = Evidence::Shown(unaware.bind(cx.reasoner(), &mut env)?);
    Ok(Some(weigh(cx, team, occasion, news, shown)? == Choice::Speak))
}

/// How many frames it takes to say something on a topic. A message's price is for one.
pub(super) fn length(cx: &Cx<'_>, topic: Topic) -> f64 {
    let bits = cx.settings.link.bits;
    cx.library.code.get().filter(|_| bits > 0).map_or(1.0, |code| frames_for(code, topic, bits))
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
    (about, strength): (&Term, Option<Strength>),
    evidence: Evidence,
) -> Result<Choice, Stop> {
    let stated = by_stakes(cx, team, (&occasion, about), evidence)?;
    let unaware = if let Evidence::Shown(is_unaware) = evidence { Some(is_unaware) } else { None };
    let question = Question {
        plan: team.head.clone(),
        occasion: if unaware.is_some() { word::waited(&occasion) } else { occasion.clone() },
        about,
        choices: if evidence == Evidence::Awaitable { Choice::OF_AN_END } else { Choice::OF_NEWS },
        stated: match stated {
            Weighing { waits: true, .. } => Choice::Wait,
            Weighing { speak: true, .. } => Choice::Speak,
            _ => Choice::Silent,
        },
        heeds_advice: stated.gain.is_some(),
    };
    let decision = decide(cx, question, || {
        [
            ("gain", stated.gain.map(Term::from)),
            ("cost", stated.cost.map(Term::from)),
            ("members", Some((team.members.len() as f64).into())),
            ("strength", strength.map(named)),
            ("unaware", unaware.map(|it| Term::atom(&it.to_string()))),
        ]
    })?;
    let (choice, plan, instance) = (decision.taken, team.head.clone(), team.id);
    let (speak, waits) = (choice == Choice::Speak, choice == Choice::Wait);
    let weighing = Box::new(Weighing { speak, waits, ..stated });
    cx.note(Note::Weighed { plan, instance, occasion, about: about.clone(), weighing, decision });
    Ok(choice)
}

/// What the agent's policy makes of the plan's stakes.
fn by_stakes(
    cx: &Cx<'_>,
    team: &Team,
    (occasion, about): (&Term, &Term),
    evidence: Evidence,
) -> Result<Weighing, Stop> {
    let teamwork = cx.teamwork(team);
    let policy = teamwork.policy.unwrap_or(cx.settings.policy);
    if matches!(policy, Policy::Always | Policy::Silent) {
        let (gain, cost, wait_cost, waits) = Default::default();
        let speak = policy == Policy::Always;
        return Ok(Weighing { policy, gain, cost, wait_cost, waits, speak });
    }
    let (stakes, env) = (&teamwork.stakes, occasion_bindings(cx, team, occasion, about));
    let figure = |stake: &Option<Quantity>, default: f64| {
        cx.figure(stake.as_ref(), &env).map(|x| x.unwrap_or(default))
    };
    let certainty = figure(&stakes.certainty, 1.0)?;
    let unknown = match evidence {
        Evidence::Shown(is_unaware) => u8::from(is_unaware).into(),
        _ => figure(&stakes.unknown, 1.0)?,
    };
    let gain = certainty * unknown * figure(&stakes.miscoordination, 10.0)?;
    let cost =
        cx.settings.threshold * figure(&stakes.message, 1.0)? * length(cx, Topic::Plan(team.plan))
            + (1.0 - certainty) * figure(&stakes.false_alarm, 0.0)?;
    let may_wait = evidence == Evidence::Awaitable && policy == Policy::Watchful;
    let delay = may_wait.then(|| figure(&stakes.delay, 0.0)).transpose()?;
    let wait_cost = delay.map(|delay| unknown * (delay + cost));
    let waits = wait_cost.is_some_and(|wait_cost| wait_cost < gain.min(cost));
    let (speak, gain, cost) = (gain > cost && !waits, Some(gain), Some(cost));
    Ok(Weighing { policy, gain, cost, wait_cost, waits, speak })
}
