//! The step that is a role.

use consa_logic::{Bindings, Stop, Term};
use rustc_hash::FxHashSet;

use super::actor::{leave_step, take_turn};
use super::judge::{assume_parts, judge};
use super::part::play;
use super::rehearse::TeamWalker;
use crate::context::{Keep, Site};
use crate::interpreter::{Scope, Status, TeamSteps};
use crate::program::{Library, NodeId, Seats, word};
use crate::team::joint::doubt::{role_rests_on, wanting};
use crate::team::joint::{Joint, Post};

pub(super) fn walk_role(
    w: &mut TeamWalker<'_>,
    node: NodeId,
    env: &mut Bindings,
    scope: &Scope,
) -> Result<Status, Stop> {
    let ((id, rounds), site, library) = (scope.in_team(), scope.site_of(node), w.cx.library);
    let (role, variables, replica) =
        (library.role(node), &library.node(node).variables, &w.teams[id].replica);
    if let Some(result) = known_result(library, &w.teams[id], node, scope) {
        if result.is_err()
            && replica.progress.verdict(node, rounds).is_none()
            && scope.supposed().is_none()
        {
            let without = wanting(&w.cx, replica);
            w.teams[id].record_verdict(&mut w.cx, (node, rounds), result.clone(), &without);
        }
        let may_leave =
            role.actor.is_none() || leave_step(w, site, env.resolve(&role.name).canonical(), scope);
        return Ok(Status::of(may_leave.then_some(result), variables, env));
    } else if role.after.iter().any(|&it| replica.progress.verdict_near(it, rounds).is_none()) {
        w.teams.survey.waiting = true;
        return Ok(Status::Running);
    }
    let holders = replica.team.members.clone();
    let mut post = Post { joint: id, node, rounds: rounds.clone(), env: env.clone(), holders };
    if let Some(actor) = &role.actor {
        return take_turn(w, post, actor, scope);
    }
    // To the team, the same role with other holders is another step.
    let mut step = site.path;
    if role.seats != Seats::Everyone {
        let Some(cast) = post.cast(replica) else {
            if w.teams.may_decide(&w.cx, scope)
                && (!role.once || w.teams[id].knows_all_casts(&mut w.cx))
            {
                w.teams.survey.uncast.push(post);
            }
            return Ok(Status::Running);
        };
        post.holders = cast.holders.clone();
        step = post.holders.iter().fold(step, |step, holder| {
            (step.rotate_left(7) ^ u64::from(holder.0)).wrapping_mul(0x9e37_79b9_7f4a_7c15)
        });
    }
    // The survey has the post last, so that it need not be copied.
    let status = go_on_with(w, &post, step, env, scope);
    if role.seats != Seats::Everyone {
        w.teams.survey.roles.push(post);
    }
    status
}

/// Walks a role that has its holders. To the team it is this `step`.
fn go_on_with(
    w: &mut TeamWalker<'_>,
    post: &Post,
    step: u64,
    env: &mut Bindings,
    scope: &Scope,
) -> Result<Status, Stop> {
    let (id, node, library) = (post.joint, post.node, w.cx.library);
    let (site, role, variables) =
        (scope.site_of(node), library.role(node), &library.node(node).variables);
    // The prelude's plans begin with their one step, which needs no announcing.
    let goes_without_saying = role.seats == Seats::Everyone && w.teams[id].teamwork(&w.cx).basic;
    if post.holders.len() >= role.least.max(1) && !goes_without_saying {
        w.teams.reach(&w.cx, scope, step, |_| post.describe(&w.cx));
    }
    if !scope.is_real() {
        return Ok(Status::Running);
    }
    if w.cx.library.holds.is_any() {
        note_keeps(w, post, site);
    }
    let (is_working, survey) = (play(w, post, scope)?, &mut w.teams.survey);
    survey.waiting |= !is_working;
    survey.patience = survey.patience.max(role.overdue.unwrap_or_default());
    let (cx, joint) = (&mut w.cx, &mut w.teams[id]);
    if role.seats == Seats::Everyone && (is_working || joint.ending.at_work == Some(node)) {
        joint.ending.at_work = is_working.then_some(node);
    }
    if joint.is_self_paced(cx) {
        if joint.replica.progress.is_part_provisional(cx.me, post.at()) {
            cx.doubt.own.add_all(&joint.replica.proviso.absent);
        }
        return Ok(match post.part(&joint.replica, cx.me) {
            Some(own) => Status::replay(own, &word::finished(), env),
            None if is_working => Status::Running,
            None => Status::Done,
        });
    }
    assume_parts(cx, joint, post, site)?;
    let result = judge(cx, joint, post, site, is_working);
    if let Some(result) = &result {
        let without = role_rests_on(cx, &joint.replica, post, result);
        joint.record_verdict(cx, post.at(), result.clone(), &without);
    }
    Ok(Status::of(result, variables, env))
}

/// Lists the constraints of each holder who is still at a role.
fn note_keeps(w: &mut TeamWalker<'_>, post: &Post, site: Site) {
    let (cx, replica) = (&mut w.cx, &w.teams[post.joint].replica);
    for (number, goal) in (0_u64..).zip(cx.library.holds.keeps_of(post.node)) {
        for &keeper in post.holders.iter().filter(|&&it| post.part(replica, it).is_none()) {
            let goal = post.bindings_for(cx, keeper).resolve(goal).canonical();
            let keep = Keep { site: site.at(number), keeper, goal, role: (post.joint, post.node) };
            if !cx.has_lost(keeper) {
                cx.roles.wants.keeps.push(keep);
            }
        }
    }
}

/// A role's result, if it is on record or follows from the failure of a role that it needs.
fn known_result(
    library: &Library,
    joint: &Joint,
    node: NodeId,
    scope: &Scope,
) -> Option<Result<Term, Term>> {
    let (role, rounds) = (library.role(node), scope.in_team().1);
    let progress = &joint.replica.progress;
    if let Some(result) = progress.verdict(node, rounds) {
        return Some(result);
    } else if scope.supposed() == Some(node) {
        return Some(Err(word::supposed()));
    } else if scope.supposed().is_none() && !joint.may_have_failure {
        return None;
    }
    let providers = |node| {
        let role = library.role(node);
        role.after.iter().chain(&role.relies_on).copied()
    };
    // Roles may share providers, and each is looked into once.
    let mut seen = FxHashSet::default();
    let has_failed = |&provider: &NodeId| {
        let mut pending = vec![provider];
        while let Some(next) = pending.pop() {
            match seen.insert(next).then(|| progress.verdict_near(next, rounds)) {
                Some(Some(Err(_))) => return true,
                Some(None) if scope.supposed() == Some(next) => return true,
                Some(None) => pending.extend(providers(next)),
                _ => {}
            }
        }
        false
    };
    let provider = providers(node).find(has_failed)?;
    let name = role.title().map_or_else(|| role.name.clone(), Term::from);
    Some(Err(word::depends(name, &library.role(provider).name)))
}
