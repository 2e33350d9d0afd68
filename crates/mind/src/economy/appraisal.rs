//! Whether an argument is worth its cost (CONSA, steps 2b and 3d of figure 3).

use consa_logic::{Stop, Strength, Term};

use super::decision::{Question, decide, named};
use super::policy::{length, occasion_bindings};
use crate::context::Cx;
use crate::explain::{Appraisal, Note};
use crate::program::{ArgumentPolicy, Choice, Topic, word};
use crate::wire::Team;

/// The rest of an exchange: its name in the log, the messages that each member is to send, and
/// how many must follow one another. Last come the strengths of the agent's argument and of the one
/// that it would answer, where there are such.
#[derive(Clone, Copy)]
pub(crate) struct Talk(&'static str, f64, f64, [Option<Strength>; 2]);

/// Propose, agree, begin, reply, end and confirm.
pub(crate) const OPENING: Talk = Talk("open", 4.0, 6.0, [None; 2]);
/// One more objection, and the replies to it.
pub(crate) const CONTINUING: Talk = Talk("continue", 1.0, 2.0, [None; 2]);
pub(crate) const IMPROVING: Talk = Talk("improve", 1.0, 1.0, [None; 2]);

impl Talk {
    pub(crate) fn between(self, own: Option<Strength>, theirs: Strength) -> Self {
        Self(self.0, self.1, self.2, [own, Some(theirs)])
    }
}

/// Whether to go on with an exchange among `members` agents, about a claim. The stakes are those
/// of the plan in which it arose, if that is still in hand.
pub(crate) fn worth_arguing(
    cx: &mut Cx<'_>,
    about: Option<&Team>,
    Talk(stage, messages, hops, [own, theirs]): Talk,
    members: usize,
    claim: &Term,
) -> Result<bool, Stop> {
    let (mut harm, mut price, mut deadline) = (None, None, None);
    if let Some(team) = about {
        let (stakes, env) =
            (&cx.teamwork(team).stakes, occasion_bindings(cx, team, &word::conflict(), claim));
        harm = cx.figure(stakes.conflict.as_ref(), &env)?;
        price = cx.figure(stakes.message.as_ref(), &env)?;
        deadline = cx.figure(stakes.deadline.as_ref(), &env)?;
    }
    let (settings, members) = (cx.settings, members as f64);
    let benefit = harm.unwrap_or(10.0) * members;
    // On a shared channel every second hop is a round of replies, one after another.
    let turns = if settings.link.broadcast { (members - 2.0).max(0.0) / 2.0 } else { 0.0 };
    let length = length(cx, Topic::Negotiation);
    let hop = f64::from(settings.link.delay) + (length - 1.0) + turns * length;
    let lateness = deadline.map_or(0.0, |frames| hops * hop / frames.max(1.0));
    let cost = messages * length * members * price.unwrap_or(1.0) + benefit * lateness;
    let policy = settings.argument_policy;
    let argue = match policy {
        ArgumentPolicy::Selective => benefit > settings.argument_threshold * cost,
        _ => policy == ArgumentPolicy::Always,
    };
    let question = Question {
        plan: about.map_or_else(word::none, |team| team.head.clone()),
        occasion: Term::atom(stage),
        about: claim,
        choices: Choice::OF_A_CLAIM,
        stated: if argue { Choice::Argue } else { Choice::Pass },
        heeds_advice: policy == ArgumentPolicy::Selective,
    };
    let decision = decide(cx, question, || {
        [
            ("gain", Some(benefit.into())),
            ("cost", Some(cost.into())),
            ("members", Some(members.into())),
            ("strength", own.map(named)),
            ("against", theirs.map(named)),
        ]
    })?;
    let appraisal = Appraisal { policy, benefit, cost, argue: decision.taken == Choice::Argue };
    cx.note(Note::Appraised { stage, claim: claim.clone(), appraisal, decision });
    Ok(appraisal.argue)
}
