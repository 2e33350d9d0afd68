//! A member's own part in a role.

use consa_logic::{Bindings, Stop, Term, deep, term};

use super::fitness::{is_unjudged, unfitness};
use super::rehearse::TeamWalker;
use crate::context::{Cx, HeldRole, part};
use crate::explain::{Ground, Note, Reason};
use crate::interpreter::{Scope, State, Status, Work};
use crate::program::{AgentId, Callee, Library, Logic, NodeId, Seats, Step, word};
use crate::protocols::pwag::report;
use crate::team::joint::doubt::cast_rests_on;
use crate::team::joint::{Joint, Post};
use crate::team::teams::contact::keep_part;
use crate::wire::Footing;

/// Does this member's part, if it has one, and says whether it is still at it.
pub(super) fn play(w: &mut TeamWalker<'_>, post: &Post, scope: &Scope) -> Result<bool, Stop> {
    let (me, role, id) = (w.cx.me, post.role(&w.cx), post.joint);
    if role.title().is_some() && w.cx.is_read(word::holds::key()) {
        for &holder in post.holders.iter() {
            w.cx.reflect(word::holds(w.cx.name(holder), post.title(&w.cx)));
        }
    }
    let replica = &w.teams[id].replica;
    if !(role.seats == Seats::Everyone || post.holders.contains(&me))
        || !w.cx.takes_part(&replica.team, me)
    {
        return Ok(false);
    }
    let result = match post.part(replica, me) {
        Some(result) => result.clone(),
        None => {
            // The work might not have failed with other holders.
            let makeshift = cast_rests_on(replica, post);
            let outer = w.cx.doubt.enter_after(&makeshift);
            let result = work_at(w, post, scope)?;
            let without = w.cx.doubt.own.clone();
            w.cx.doubt.leave(outer, false);
            let Some(result) = result else { return Ok(true) };
            let replica = &mut w.teams[id].replica;
            let footing = replica.proviso.rest_on(&without);
            replica.progress.set_part(me, post.at(), footing, result.clone());
            if footing == Footing::Provisional {
                let work = Scope { site: scope.site_of(post.node).at(part::WORK), ..scope.clone() };
                keep_part(&mut w.teams, id, work.site_of(role.does));
            }
            result
        }
    };
    let (joint, site) = (&mut w.teams[id], scope.site_of(post.node).at(part::REPORT));
    if !matches!(w.memos.recall(site), Some(&State::Reported(told)) if told == joint.leader()) {
        w.memos.remember(site, State::Reported(joint.leader()));
        let goes_without_saying =
            result.is_ok() && (role.fulfilled.is_some() || role.actor.is_some());
        if !w.cx.library.holds.keeps_of(post.node).is_empty() {
            // Any teammate may be holding a step back for the sake of its constraints.
            let news = report(&w.cx, post.work(&w.cx), Some(&result));
            joint.remark(&mut w.cx, news);
        } else if !joint.is_led_by(&w.cx) && !goes_without_saying && !joint.is_self_paced(&w.cx) {
            joint.news.reports.push(report(&w.cx, post.work(&w.cx), Some(&result)));
        }
    }
    Ok(false)
}

/// Goes on with this member's part, and gives its result once it has one.
fn work_at(
    w: &mut TeamWalker<'_>,
    post: &Post,
    scope: &Scope,
) -> Result<Option<Result<Term, Term>>, Stop> {
    let (role, site, mut env) =
        (post.role(&w.cx), scope.site_of(post.node), post.bindings_for(&w.cx, w.cx.me));
    if role.needs.is_some()
        && is_unjudged(w, site)
        && let Some(cause) = unfitness(w, post, site)?
    {
        return Ok(Some(Err(cause)));
    }
    let (cx, joint) = (&mut w.cx, &w.teams[post.joint]);
    let work = crew(cx, joint, post);
    if role.title().is_some() && cx.is_first(site.at(part::NOTE)) {
        cx.note(Note::Took {
            role: post.title(cx),
            plan: joint.head().clone(),
            instance: post.joint,
        });
    }
    let mark = cx.trail.mark();
    cx.committed_at(site, false, |cx| reason_for_part(cx, joint, post, &env));
    // A holder whose fellow is lost waits on the leader for another.
    w.teams.survey.waiting |= matches!(work, Work::Role { short_handed: true, .. });
    let mut status =
        w.walk(role.does, &mut env, &Scope { site: site.at(part::WORK), work, ..scope.clone() })?;
    // Work that is finished stands, even if it has used up what it needed.
    if status.is_running()
        && let Some(cause) = unfitness(w, post, site)?
    {
        status = Status::Failed(cause);
        w.cx.walk_again();
    }
    if let Some((_, cause)) =
        w.cx.kept
            .courtesy()
            .doomed
            .iter()
            .find(|it| it.0 == (post.joint, post.node) && status.is_running())
    {
        status = Status::Failed(cause.clone());
        w.cx.walk_again();
    }
    match status.is_running() {
        true => hold(&mut w.cx, &w.teams[post.joint], post, &env),
        false => w.teams[post.joint].reasons.motive = w.cx.trail.at.reason,
    }
    w.cx.trail.back_to(mark, status.is_running());
    // Only a lone holder's findings can stand for the team's.
    Ok(match role.seats {
        Seats::Count(1) => status.result(&w.cx.library.node(post.node).variables, &env),
        _ => status.result(&word::finished(), &env),
    })
}

/// Why this member has a part: its leader's word, or its own judgement of who fits.
fn reason_for_part(cx: &Cx<'_>, joint: &Joint, post: &Post, env: &Bindings) -> Reason {
    let role = post.role(cx);
    let (ground, about, fit) = match role.title() {
        Some(_) => (Ground::Role, post.title(cx), role.by.as_ref().or(role.needs.as_ref())),
        None => (Ground::Part, post.work(cx), None),
    };
    let fit = fit.map_or(term!("true"), |fit| env.resolve(&fit.term));
    let from = joint.reasons.news_from.filter(|_| !joint.is_led_by(cx));
    Reason { from, ..cx.proving(ground, &about, &fit) }
}

/// The holders who are still at a role. One who has succeeded counts too, if it must have been
/// through each of the role's team plans, since it can say how they ended.
fn crew(cx: &Cx<'_>, joint: &Joint, post: &Post) -> Work {
    let (team, least) = (joint.team(), post.role(cx).least);
    let finished = joint.replica.progress.finished(post.node, &post.rounds);
    let role = post.role(cx);
    let has_witnesses =
        !finished.is_empty() && role.fulfilled.is_none() && is_straight(cx.library, role.does);
    let is_witness = |it| has_witnesses && matches!(post.part(&joint.replica, it), Some(Ok(_)));
    let is_at_it = |&it: &AgentId| {
        (finished.binary_search(&it).is_err() || is_witness(it)) && !team.declined.has(it)
    };
    let crew = match finished.is_empty() && team.declined.is_empty() {
        true => post.holders.clone(),
        false => post.holders.iter().copied().filter(is_at_it).collect(),
    };
    let is_counted_on =
        |&&it: &&AgentId| cx.is_present(team, it) || post.role(cx).once && cx.is_silent(it);
    let present = post.holders.iter().filter(is_counted_on).take(least).count();
    Work::Role { crew, short_handed: present < least && joint.repairs(cx) }
}

/// Whether all who succeed in a step come to the same team plans.
fn is_straight(library: &Library, node: NodeId) -> bool {
    match &library.node(node).step {
        Step::Seq(steps) => steps.iter().all(|&it| deep(|| is_straight(library, it))),
        Step::Do(call) => !matches!(library.callees(&call.term), [] | [Callee::Plan(_), ..]),
        step => step.parts().is_empty(),
    }
}

/// Lists a named role among those that the agent holds.
fn hold(cx: &mut Cx<'_>, joint: &Joint, post: &Post, env: &Bindings) {
    let Some(name) = post.role(cx).title() else { return };
    let resolved = |keep: &Logic| Logic {
        term: env.resolve(&keep.term).canonical(),
        place: keep.place.clone(),
    };
    let (team, constraints) =
        (joint.team().members.clone(), post.role(cx).keep.iter().map(resolved).collect());
    cx.roles.held.push(HeldRole {
        name,
        joint: post.joint,
        team,
        constraints,
        node: post.node,
        rounds: post.rounds.clone(),
    });
}
