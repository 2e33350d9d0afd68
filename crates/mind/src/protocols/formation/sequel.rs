//! How a discussion opens, and the joint commitment that comes of it.

use std::sync::Arc;

use consa_logic::Term;

use crate::context::Cx;
use crate::explain::Note;
use crate::program::{AgentId, Outcome, PlanId, mix, word};
use crate::wire::{Ballot, Business, GroupMessage, JointId, Replica, Team};

/// A new discussion with `others`. Its identity follows from the job and the number of the attempt,
/// so two who find the job at once open the same discussion, which the earlier leads.
pub(crate) fn opening(
    cx: &Cx<'_>,
    (plan, head): (PlanId, Term),
    attempt: u32,
    others: &[AgentId],
) -> Replica {
    let (id, lead) = (JointId(mix(head.fingerprint(), attempt.into())), Ballot::first(cx.me));
    let mut members = [others, &[cx.me]].concat();
    members.sort_unstable();
    let team = Team { invited: true, lead, ..Team::new(id, None, plan, head, members.into()) };
    let business = Business::Formation(Arc::new(GroupMessage::first(attempt, lead)));
    Replica { business, ..Replica::new(team) }
}

/// The joint commitment that a discussion has led to, if the agent is one of its team.
pub(crate) fn sequel(cx: &Cx<'_>, discussion: &Replica) -> Option<Replica> {
    let end = discussion.group_message().and(discussion.stage.end())?;
    let [_, _, team, head] = end.cause.split(word::formed::name())?;
    let members = cx.library.roster.group(team).filter(|members| members.contains(&cx.me))?;
    let id = JointId(mix(discussion.team.id.0, end.cause.fingerprint()));
    let team = Team::new(id, None, cx.library.team_plan(head)?, head.clone(), members.into());
    Some(Replica::new(Team { invited: true, ..team }))
}

/// Believes what has come of a discussion that has ended.
pub(crate) fn conclude(cx: &mut Cx<'_>, discussion: &Replica) {
    let (Some(end), Some(job)) = (discussion.stage.end(), discussion.team.head.args().first())
    else {
        return;
    };
    match (end.outcome, end.cause.args()) {
        (Outcome::Achieved, [_, initiator, team, plan]) => {
            let [job, initiator, team, plan] = [job, initiator, team, plan].map(Term::clone);
            cx.note(Note::Formed { job, initiator, team, plan, instance: discussion.team.id });
            cx.conclude(end.cause.clone());
        }
        _ => cx.conclude(word::unformed(job, &end.cause)),
    }
}
