//! The step `Finally(step, tidy)`.

use std::mem::replace;

use consa_logic::{Bindings, Stop};

use super::pause::may_begin;
use super::scope::{Scope, Work};
use super::state::State;
use super::status::Status;
use super::walker::{TeamSteps, Walker};
use crate::context::{Cx, Guard, Site, part};
use crate::explain::{Ground, Note, Reason};
use crate::program::{NodeId, word};

fn guard_at<'c>(cx: &'c mut Cx<'_>, site: Site) -> Option<&'c mut Guard> {
    cx.kept.courtesy.as_mut()?.guards.iter_mut().find(|it| it.site.path == site.path)
}

fn dismiss(cx: &mut Cx<'_>, site: Site) {
    cx.kept.courtesy_mut().guards.retain(|it| it.site.path != site.path);
}

/// It ends as its step does, or fails if the tidying does. In a team's body each member tidies for itself.
pub(super) fn finally<'a>(
    w: &mut Walker<'a, impl TeamSteps<'a>>,
    site: Site,
    [step, tidy]: [NodeId; 2],
    env: &mut Bindings,
    scope: &Scope,
) -> Result<Status, Stop> {
    let (is_shared, pass) = (matches!(scope.work, Work::Team(..)), w.memos.pass());
    let takes_part =
        |w: &Walker<'a, _>| w.team(scope).is_some_and(|team| w.cx.takes_part(team, w.cx.me));
    if is_shared && !(scope.is_real() && takes_part(w))
        || w.memos.recall(site.at(part::NOTE)).is_some()
    {
        return w.walk(step, env, scope);
    }
    w.cx.pass.is_social = true;
    let is_new = match guard_at(&mut w.cx, site) {
        Some(Guard { is_orphan: true, .. }) => return Ok(Status::Running),
        known => known.map(|it| it.pass = pass).is_none(),
    };
    if is_new && !is_shared && !may_begin(&mut w.cx, w.memos, site) {
        return Ok(Status::Running);
    } else if is_new {
        let (tidies_at, env, reason) = (site.at(pass), env.clone(), w.cx.trail.at.reason);
        let guard =
            Guard { site, tidies_at, tidy, env, pass, is_tidying: false, is_orphan: false, reason };
        w.cx.kept.courtesy_mut().guards.push(guard);
    }
    let mut status = w.walk(step, env, scope)?;
    let guard = guard_at(&mut w.cx, site).expect("only this step dismisses it");
    if !replace(&mut guard.is_tidying, !status.is_running()) {
        guard.env.clone_from(env);
    }
    if status.is_running() {
        return Ok(status);
    }
    // A member who finds the team's step over already has nothing to tidy.
    if !(is_shared && is_new) {
        let (mut env, inner) =
            (guard.env.clone(), Scope { site: guard.tidies_at, ..scope.alone() });
        match w.walk(tidy, &mut env, &inner)? {
            Status::Running => return Ok(Status::Running),
            Status::Failed(cause) if is_shared => w.cx.note(Note::GaveUp { cause }),
            failed @ Status::Failed(_) if matches!(status, Status::Done) => status = failed,
            _ => {}
        }
    }
    dismiss(&mut w.cx, site);
    if is_shared {
        w.memos.remember(site.at(part::NOTE), State::Noted);
    }
    Ok(status)
}

/// Tidies up after the steps that this pass has not come to: what is begun goes on, and then inner ones
/// come first. With `is_patient`, a step may yet be come back to.
pub(crate) fn tidy_up<'a>(
    w: &mut Walker<'a, impl TeamSteps<'a>>,
    is_patient: bool,
) -> Result<(), Stop> {
    let pass = w.memos.pass();
    loop {
        let guards = &mut w.cx.kept.courtesy_mut().guards;
        let is_due = |it: &Guard| it.pass != pass && (it.is_orphan || !is_patient);
        let begun = guards.iter().position(|it| is_due(it) && it.is_tidying);
        let Some(next) = begun.or_else(|| guards.iter().rposition(is_due)) else { return Ok(()) };
        let stack = guards[next].site.stack;
        let must_wait =
            guards.iter().any(|it| it.is_orphan && it.is_tidying && it.site.stack == stack);
        let guard = &mut guards[next];
        (guard.pass, guard.is_orphan, guard.is_tidying) =
            (pass, true, guard.is_tidying || !must_wait);
        let Guard { site, tidies_at, tidy, mut env, is_tidying: true, reason, .. } = guard.clone()
        else {
            continue;
        };
        (w.cx.doubt, w.cx.trail.at.reason, w.cx.pass.is_tidying) =
            (Default::default(), reason, true);
        w.cx.committed_at(tidies_at, true, |_| Reason::new(Ground::Plan, word::tidying_up()));
        let status = w.walk(tidy, &mut env, &Scope { site: tidies_at, ..Scope::root(stack) })?;
        w.cx.pass.is_tidying = false;
        w.cx.trail.end_stack(site.path);
        if let Status::Failed(cause) = &status {
            w.cx.note(Note::GaveUp { cause: cause.clone() });
        }
        if !status.is_running() {
            dismiss(&mut w.cx, site);
            w.cx.walk_again();
        }
    }
}
