//! Carrying a joint commitment through one pass, from its start to its end.

use std::mem::take;
use std::sync::Arc;

use consa_logic::{Bindings, Stop, Term};

use super::casting::cast_roles;
use super::handshake::{handshake, open};
use super::occupation::note_engagements;
use super::rehearse::TeamWalker;
use super::repair::fill_vacancies;
use super::settlement::abide;
use crate::context::{Site, part};
use crate::explain::{Ground, Reason};
use crate::interpreter::{Scope, State, Status, Work, escape, provisional};
use crate::program::{AgentId, NodeId, Outcome, word};
use crate::team::joint::Joint;
use crate::team::teams::contact::unshelve;
use crate::wire::{End, JointId, Replica, Stage, Team};

/// How a member came out of a joint commitment.
enum Exit {
    /// The team's finding.
    Ended(Arc<End>),
    /// It finished its own share of a plan that each member goes through at its own pace.
    Alone(Term),
}

impl Exit {
    fn result(self) -> Result<Term, Term> {
        match self {
            Self::Ended(end) => end.for_caller(),
            Self::Alone(result) => Ok(result),
        }
    }
}

/// Runs a joint commitment that is a stack of its own, and says whether it is over.
pub(crate) fn run_root(w: &mut TeamWalker<'_>, id: JointId) -> Result<bool, Stop> {
    Ok(!w.teams.has(id) || pursue(w, id, &Scope::root(id.0))?.is_some() || !w.teams.has(id))
}

/// A team plan called from a team's body, for that whole team.
pub(super) fn nested_plan(
    w: &mut TeamWalker<'_>,
    node: NodeId,
    call: &Term,
    env: &mut Bindings,
    scope: &Scope,
) -> Result<Status, Stop> {
    let ((parent, rounds), site) = (scope.in_team(), scope.site_of(node));
    let (id, call) = (JointId::of(site.path, w.cx.library), w.cx.library.sums.resolve(call, env)?);
    if let Some(end) = w.teams[parent].replica.progress.ending(node, rounds) {
        if let Some(joint) = w.teams.find_mut(id).filter(|_| scope.is_real()) {
            joint.replica.proviso.rest_on(&end.without);
            joint.replica.stage.advance(&Stage::Ended(end.clone()));
            w.teams.retire(&mut w.cx, id)?;
        }
        return Ok(Status::replay(&end.for_caller(), &call, env));
    } else if let Some(State::Finished(result)) = w.memos.recall(site) {
        return Ok(Status::replay(result, &call, env));
    } else if !scope.is_real() {
        return Ok(Status::Running);
    }
    let Joint { replica: Replica { team, .. }, staffing, .. } = &w.teams[parent];
    let (members, lead, declined, short_handed) =
        (team.members.clone(), team.lead, team.declined.clone(), staffing.short_handed);
    w.teams.reach(&w.cx, scope, id.0, |_| word::next(call.canonical()));
    let exit = enter(w, site, &call, members, scope, |joint| {
        joint.inherit_leader(lead);
        joint.replica.team.declined.add_all(&declined);
        (joint.staffing.short_handed, joint.place.is_step) = (short_handed, true);
    })?;
    match &exit {
        None => w.teams.survey.has_child = true,
        Some(Exit::Ended(end)) => {
            let replica = &mut w.teams[parent].replica;
            let footing = replica.proviso.rest_on(&end.without);
            replica.progress.set_ending((node, rounds), footing, end.clone())
        }
        Some(Exit::Alone(result)) => w.memos.remember(site, State::Finished(Ok(result.clone()))),
    }
    Ok(Status::of(exit.map(Exit::result), &call, env))
}

/// A team plan called from a role, for the role's holders; or called alone, for a team of one.
pub(super) fn sub_team_plan(
    w: &mut TeamWalker<'_>,
    site: Site,
    call: &Term,
    env: &mut Bindings,
    scope: &Scope,
) -> Result<Status, Stop> {
    let (crew, short_handed) = match &scope.work {
        Work::Role { crew, short_handed } => (crew.clone(), *short_handed),
        _ => ([w.cx.me].into(), false),
    };
    w.cx.roles.watched.extend_from_slice(&crew);
    let exit =
        enter(w, site, call, crew, scope, |joint| joint.staffing.short_handed = short_handed)?;
    Ok(Status::of(exit.map(Exit::result), call, env))
}

/// Comes to the joint commitment that is called at `site`, for the first time or again, and carries it on.
fn enter(
    w: &mut TeamWalker<'_>,
    site: Site,
    call: &Term,
    members: Arc<[AgentId]>,
    scope: &Scope,
    inherit: impl FnOnce(&mut Joint),
) -> Result<Option<Exit>, Stop> {
    let id = JointId::of(site.path, w.cx.library);
    if !w.teams.has(id)
        && let Some(Replica { team, stage, .. }) = w.teams.past(id)
    {
        w.cx.doubt.own.add_all(stage.end().map_or(&[], |end| &end.without));
        return Ok(Some(
            stage.end().cloned().map_or_else(|| Exit::Alone(team.head.clone()), Exit::Ended),
        ));
    } else if !w.teams.has(id) && !unshelve(&w.cx, &mut w.teams, id) {
        let plan = w.cx.library.team_plan(call).expect("other calls are compiled to roles");
        w.teams.add(
            &w.cx,
            Replica::new(Team::new(id, scope.joint, plan, call.canonical(), members.clone())),
        );
    }
    let joint = &mut w.teams[id];
    inherit(joint);
    joint.set_members(&w.cx, &members, call);
    pursue(w, id, &scope.inside(site)?)
}

fn pursue(w: &mut TeamWalker<'_>, id: JointId, outer: &Scope) -> Result<Option<Exit>, Stop> {
    let (cx, joint) = (&mut w.cx, &mut w.teams[id]);
    (joint.place.pass, joint.place.stack) = (w.memos.pass(), outer.site.stack);
    let (scope, mark) = (Scope { depth: outer.depth, ..joint.scope() }, cx.trail.mark());
    cx.committed_at(scope.site, true, |_| {
        let (team, from) = (joint.team(), joint.reasons.origin);
        let is_standing = team.parent.is_none() && from.is_none() && mark.reason.is_none();
        let ground = if is_standing { Ground::Standing } else { Ground::Joint };
        Reason { plan: Some(team.plan), from, ..Reason::new(ground, team.head.clone()) }
    });
    joint.reasons.motive = joint.reasons.motive.or(cx.trail.at.reason);
    let outer_survey = take(&mut w.teams.survey);
    let doubt = w.cx.doubt.enter();
    // The protocols' own plans go on while the member's work is paused.
    let was_paused = w.cx.pass.is_paused;
    w.cx.pass.is_paused = was_paused && !w.teams[id].teamwork(&w.cx).basic;
    let alone = advance(w, id, &scope)?;
    w.cx.pass.is_paused = was_paused;
    if w.cx.library.holds.is_any() && w.teams.has(id) {
        abide(w, id)?;
    }
    w.cx.doubt.leave(doubt, false);
    let end = w.teams.find(id).and_then(|joint| joint.replica.stage.provisional_end());
    if end.is_some_and(|end| end.outcome != Outcome::Achieved)
        && w.cx.is_first(scope.site.at(part::RESUMED))
    {
        provisional::set_aside(w.memos, scope.site.stack);
    }
    let (cx, survey) = (&mut w.cx, std::mem::replace(&mut w.teams.survey, outer_survey));
    let exit = match (alone, w.teams.find(id)) {
        (Some(result), _) => {
            w.teams.retire_alone(cx, id, (Outcome::Achieved, word::finished()))?;
            Some(Exit::Alone(result))
        }
        (None, Some(joint)) if joint.has_ended() => w.teams.close(cx, id)?.map(Exit::Ended),
        (None, joint) => {
            if let Some(cause) = joint.and_then(|joint| joint.mind_leader(cx, &survey)) {
                w.teams.retire_alone(cx, id, (Outcome::Irrelevant, cause))?;
            }
            None
        }
    };
    cx.trail.back_to(mark, exit.is_none());
    if let Some(Exit::Ended(end)) = &exit {
        cx.doubt.own.add_all(&end.without);
    }
    Ok(exit)
}

/// Starts and runs the plan. Gives its result if the member has finished at its own pace.
fn advance(w: &mut TeamWalker<'_>, id: JointId, scope: &Scope) -> Result<Option<Term>, Stop> {
    if w.teams[id].has_ended() {
        return Ok(None);
    }
    w.teams[id].succeed_leader(&mut w.cx);
    w.teams.watch_quarrel(&mut w.cx, id);
    let (plan, mut env) =
        (&w.cx.library.plans[w.teams[id].team().plan], w.teams[id].bindings(&w.cx));
    if !open(w, id, &env)? {
        return Ok(None);
    } else if let Some((outcome, answer)) = escape(&mut w.cx, scope.site, plan, &mut env)? {
        w.teams[id].end(&mut w.cx, (outcome, answer.instance.canonical()), &answer.proofs, &env)?;
        return Ok(None);
    }
    let status = match handshake(w, id)? {
        Status::Done => run_body(w, id, plan.body, &mut env, scope)?,
        not_begun => not_begun,
    };
    let end = match status {
        Status::Running => return Ok(None),
        // What is only provisional must be kept, and so is ended like any other plan.
        Status::Done if w.teams[id].is_self_paced(&w.cx) && w.cx.doubt.own.is_empty() => {
            return Ok(Some(env.resolve(&plan.head).canonical()));
        }
        Status::Done => (Outcome::Achieved, word::finished()),
        Status::Failed(cause) => (Outcome::Unachievable, cause),
    };
    // What follows from the progress alone is the leader's to announce, not everyone's at once. A
    // follower does so only if it has just done or assumed the last part, or closed the last nested plan.
    let joint = &w.teams[id];
    let was_last = !joint.news.reports.is_empty()
        || joint.ending.last_word.is_some()
        || !joint.rare().assumed.is_empty();
    match joint.decides(&w.cx) || was_last || w.teams.has_closed_within(id) {
        true => w.teams[id].end(&mut w.cx, end, &[], &env)?,
        false => w.teams.survey.waiting = true,
    }
    Ok(None)
}

fn run_body(
    w: &mut TeamWalker<'_>,
    id: JointId,
    body: NodeId,
    env: &mut Bindings,
    scope: &Scope,
) -> Result<Status, Stop> {
    let (cx, joint) = (&mut w.cx, &w.teams[id]);
    if cx.is_read(word::jpg::key()) && joint.start.is_committed {
        cx.reflect(word::jpg(joint.head()));
    }
    if cx.is_read(word::leads::key()) {
        cx.reflect(word::leads(cx.name(joint.leader()), joint.head()));
    }
    let status = w.walk(body, env, scope)?;
    if !status.is_running() {
        return Ok(status);
    }
    let (cx, joint) = (&mut w.cx, &w.teams[id]);
    let (teamwork, has_queued) = (joint.teamwork(cx), joint.staffing.has_queued);
    if joint.is_unheard(cx) {
        return Ok(Status::Failed(word::out_of_earshot()));
    } else if joint.decides(cx) && teamwork.has_roles && !teamwork.basic {
        note_engagements(cx, &mut w.teams, id);
    }
    let due = take(&mut w.teams.survey.uncast);
    w.teams.survey.waiting |= has_queued && !due.is_empty();
    cast_roles(w, id, due)?;
    fill_vacancies(w, id)?;
    w.teams[id].news.frontier = take(&mut w.teams.survey.frontier);
    Ok(status)
}
