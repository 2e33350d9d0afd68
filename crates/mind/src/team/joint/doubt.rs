//! Which of a team's findings are provisional.

use consa_logic::Term;

use super::post::Post;
use crate::context::Cx;
use crate::program::{AgentId, Seats};
use crate::wire::{At, Cast, Footing, Group, Replica};

/// Those for want of whom a step may have failed.
pub(crate) fn wanting(cx: &Cx<'_>, replica: &Replica) -> Group {
    let mut absent = cx.silent_among(&replica.team.members);
    [&replica.proviso.absent, &cx.doubt.earlier].into_iter().for_each(|it| absent.add_all(it));
    absent
}

/// Those on whose absence the result of a role rests.
pub(crate) fn role_rests_on(
    cx: &Cx<'_>,
    replica: &Replica,
    post: &Post,
    result: &Result<Term, Term>,
) -> Group {
    let is_provisional = |holder| replica.progress.is_part_provisional(holder, post.at());
    if result.is_err() {
        // Nobody could have taken the place of one who has failed at a step of its own.
        let has_failed =
            |&it: &AgentId| matches!(post.part(replica, it), Some(Err(_))) && !is_provisional(it);
        let is_own = post.role(cx).seats == Seats::Everyone || post.cast(replica).is_none();
        return if is_own && post.holders.iter().any(has_failed) {
            Group::default()
        } else {
            wanting(cx, replica)
        };
    }
    let is_passed_over = |&it: &AgentId| {
        post.part(replica, it).is_none()
            && !replica.team.declined.has(it)
            && !replica.team.left.has(it)
    };
    let mut absent =
        Group::from_iter(cx.silent_among(&post.holders).iter().copied().filter(is_passed_over));
    if !replica.proviso.absent.is_empty() && post.holders.iter().copied().any(is_provisional) {
        absent.add_all(&replica.proviso.absent);
    }
    absent
}

/// Puts a role's holders on record. While some members do not answer, that is provisional if it or
/// a role given out with it `is_short`, or if what a sub-team can do depends on who is in it.
pub(crate) fn set_cast(cx: &Cx<'_>, replica: &mut Replica, at: At<'_>, cast: Cast, is_short: bool) {
    let teamwork = cx.teamwork(&replica.team);
    let is_makeshift = cast.holders.len() < cx.library.role(at.0).least
        || (is_short || teamwork.has_crews) && !teamwork.has_once;
    let absent = if is_makeshift { wanting(cx, replica) } else { Group::default() };
    let footing = replica.proviso.rest_on(&absent);
    replica.progress.set_cast(at, footing, cast);
}

/// Those for want of whom a role has the holders that it has.
pub(crate) fn cast_rests_on(replica: &Replica, post: &Post) -> Group {
    match replica.progress.cast_with_footing(post.at()) {
        Some((_, Footing::Provisional)) => replica.proviso.absent.clone(),
        _ => Group::default(),
    }
}

/// Changes who holds a role, as the agent's next assignment.
pub(crate) fn recast(
    cx: &Cx<'_>,
    replica: &mut Replica,
    at: At<'_>,
    change: impl FnOnce(&mut Cast),
) {
    if let Some(mut cast) = replica.progress.cast(at.0, at.1).cloned() {
        cast.ballot = cast.ballot.next(cx.me);
        change(&mut cast);
        set_cast(cx, replica, at, cast, false);
    }
}
