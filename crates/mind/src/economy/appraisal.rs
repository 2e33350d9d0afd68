//! Whether an argument is worth its cost (CONSA, steps 2b and 3d of figure 3).

use consa_logic::{Stop, Term};

use super::policy::occasion_bindings;
use crate::context::Cx;
use crate::explain::{Appraisal, Note};
use crate::program::{ArgumentPolicy, word};
use crate::wire::Team;

/// The rest of an exchange: its name in the log, the messages that each member is to send, and
/// how many must follow one another.
#[derive(Clone, Copy)]
pub(crate) struct Talk(&'static str, f64, f64);

/// Propose, agree, begin, reply, end and confirm.
pub(crate) const OPENING: Talk = Talk("open", 4.0, 6.0);
/// One more objection, and the replies to it.
pub(crate) const CONTINUING: Talk = Talk("continue", 1.0, 2.0);
pub(crate) const IMPROVING: Talk = Talk("improve", 1.0, 1.0);

/// Whether to go on with an exchange among `members` agents, about a claim. The stakes are those
/// of the plan in which it arose, if that is still in hand.
pub(crate) fn worth_arguing(
    cx: &mut Cx<'_>,
    about: Option<&Team>,
    Talk(stage, messages, hops): Talk,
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
    let lateness = deadline
        .map_or(0.0, |frames| hops * (f64::from(settings.link.delay) + turns) / frames.max(1.0));
    let cost = messages * members * price.unwrap_or(1.0) + benefit * lateness;
    let policy = settings.argument_policy;
    let argue = match policy {
        ArgumentPolicy::Selective => benefit > settings.argument_threshold * cost,
        _ => policy == ArgumentPolicy::Always,
    };
    let appraisal = Appraisal { policy, benefit, cost, argue };
    cx.note(Note::Appraised { stage, claim: claim.clone(), appraisal });
    Ok(argue)
}
