//! Steps whose branches run side by side: `All`, `Any` and their kin, and `ForAll`.

use std::ops::Range;

use consa_logic::{Bindings, Stop};

use super::pause::is_tidying_due;
use super::scope::{Scope, Work};
use super::status::{Status, Want};
use super::walker::{Outturn, TeamSteps, Walker};
use crate::context::Tour;
use crate::program::{Logic, NodeId, Queue, mix};
use crate::wire::{Group, Replica};

/// How many waiting branches of a queue a pass comes to, unless the team is larger.
const IN_SIGHT: usize = 32;

/// Up to this many branches, it is quicker to walk them all than to know which need it.
const WALKED: usize = 16;

/// The branches of a step that a pass is to walk.
enum Branches {
    Each(Range<usize>),
    Awake(Box<Tour>),
}

pub(super) fn together<'a>(
    w: &mut Walker<'a, impl TeamSteps<'a>>,
    id: NodeId,
    (needed, steps): (usize, &[NodeId]),
    env: &mut Bindings,
    scope: &Scope,
) -> Result<Status, Stop> {
    let (mut branches, mut done) = Branches::of(w, id, 0..steps.len(), env, scope);
    let (needs_all, mut failed, mut found) = (needed == steps.len(), 0, Vec::new());
    // A success rests only on the branches that succeeded, and a failure on those that failed.
    let [mut success, mut failure] = <[Group; 2]>::default();
    while (needs_all || done < needed)
        && let Some(position) = branches.next(w)
    {
        let step = steps[position];
        let (mark, variables) = (env.mark(), w.cx.library.node(step).variables.args());
        let status = w.walk(step, env, scope)?;
        branches.leave(w, &status, needs_all && env.mark() == mark);
        if matches!(status, Status::Done) {
            found.extend(variables.iter().map(|variable| (variable, env.resolve(variable))));
        }
        env.undo(mark);
        let doubt = if matches!(status, Status::Done) { &mut success } else { &mut failure };
        doubt.add_all(&std::mem::take(&mut w.cx.doubt.own));
        match status {
            Status::Running => {}
            Status::Done => done += 1,
            Status::Failed(_) if steps.len() - failed <= needed => {
                w.cx.doubt.own = failure;
                return Ok(status);
            }
            Status::Failed(_) => failed += 1,
        }
    }
    w.cx.doubt.own = success;
    // Where two branches bind one variable, the earlier branch's value stands.
    found.iter().for_each(|(variable, value)| _ = env.unify_foreign(variable, value));
    Ok(if done >= needed { Status::Done } else { Status::Running })
}

pub(super) fn for_all<'a>(
    w: &mut Walker<'a, impl TeamSteps<'a>>,
    id: NodeId,
    goal: &Logic,
    (body, queue): (NodeId, Option<Queue>),
    env: &Bindings,
    scope: &Scope,
) -> Result<Status, Stop> {
    let Some(answers) = w.test(id, goal, Want::All, env, scope)? else {
        return Ok(Status::Running);
    };
    // What would follow from a failure in one branch can be seen in that branch alone.
    let only = scope.supposed().and_then(NodeId::branch).filter(|_| answers.len() > 1);
    let queue = queue.filter(|_| answers.len() > IN_SIGHT && scope.supposed().is_none());
    let walked = match (only, queue) {
        (Some(branch), _) => branch as usize - 1..branch as usize,
        (_, Some(queue)) => in_sight(w, id, queue, answers.len(), scope),
        _ => 0..answers.len(),
    };
    let is_whole = only.is_none() && walked.end >= answers.len();
    let walked = walked.start..walked.end.min(answers.len());
    let (mut branches, mut done) = Branches::of(w, id, walked.clone(), env, scope);
    let (mut success, mut served) = (Group::default(), walked.start);
    while let Some(position) = branches.next(w) {
        let (answer, branch) = (&answers[position], position as u32 + 1);
        let inner = Scope { site: scope.site_of(id).at(branch), branch, ..scope.clone() };
        let mut own = env.clone();
        own.unify_foreign(&w.cx.library.node(id).variables, answer);
        let before = w.cx.trail.at.reason;
        w.trace_test(inner.site, scope, true, || own.resolve(&goal.term));
        let result = w.walk(body, &mut own, &inner)?;
        w.cx.trail.at.reason = before;
        branches.leave(w, &result, true);
        match result {
            Status::Done => {
                success.add_all(&std::mem::take(&mut w.cx.doubt.own));
                served += usize::from(position == served && success.is_empty());
                done += 1;
            }
            Status::Running => {}
            failed => return Ok(failed),
        }
    }
    if let Some(queue) = queue.filter(|_| served > walked.start && scope.is_real()) {
        let (joint, rounds) = scope.in_team();
        let found = Outturn::Served(queue, served as u32);
        w.teams.record(&mut w.cx, joint, (id, rounds), found);
    }
    w.cx.doubt.own = success;
    Ok(if is_whole && done == walked.len() { Status::Done } else { Status::Running })
}

/// The branches of a queue that are worth walking. Those before are done, and those after would only
/// wait, unless one may suit a member who can hold none of these.
fn in_sight<'a>(
    w: &mut Walker<'a, impl TeamSteps<'a>>,
    id: NodeId,
    queue: Queue,
    all: usize,
    scope: &Scope,
) -> Range<usize> {
    let (joint, rounds) = scope.in_team();
    let Replica { team, progress, .. } = w.teams.replica(joint);
    let served = progress.count(id, rounds) as usize;
    let begun = served.max(progress.last_branch(queue.role, rounds) as usize);
    let end = begun + IN_SIGHT.max(team.members.len());
    let sees_all = end < all && !queue.is_alike && w.teams.may_decide(&w.cx, scope);
    served..if sees_all { all } else { end }
}

impl Branches {
    /// Gives also how many of the others are done.
    #[inline]
    fn of<'a>(
        w: &mut Walker<'a, impl TeamSteps<'a>>,
        id: NodeId,
        all: Range<usize>,
        env: &Bindings,
        scope: &Scope,
    ) -> (Self, usize) {
        if all.len() <= WALKED || matches!(scope.work, Work::Team(..)) {
            return (Self::Each(all), 0);
        }
        let step = (scope.site_of(id), setting(w, id, env, scope));
        let (tour, done) = w.cx.begin_tour(w.memos, step, all.len());
        (Self::Awake(Box::new(tour)), done)
    }

    #[inline]
    fn next<T>(&mut self, w: &mut Walker<'_, T>) -> Option<usize> {
        match self {
            Self::Each(rest) => rest.next(),
            Self::Awake(tour) => w.cx.enter_branch(w.memos, tour),
        }
    }

    /// Follows each walk. A branch that is done may fall asleep only if it `is_only_counted` from then on.
    #[inline]
    fn leave<T>(&mut self, w: &mut Walker<'_, T>, status: &Status, is_only_counted: bool) {
        let Self::Awake(tour) = self else { return };
        let is_done = match status {
            Status::Running => Some(false),
            Status::Done if is_only_counted => Some(true),
            _ => None,
        };
        w.cx.leave_branch(w.memos, tour, is_done);
    }
}

/// A hash of all that a step's branches take from the steps around it.
fn setting<'a>(
    w: &Walker<'a, impl TeamSteps<'a>>,
    id: NodeId,
    env: &Bindings,
    scope: &Scope,
) -> u64 {
    let (cx, team) = (&w.cx, w.team(scope));
    let values = env.resolve(&cx.library.node(id).variables).canonical();
    let guards = is_tidying_due(cx, scope.site.stack);
    let flags = [
        cx.pass.is_paused,
        cx.pass.is_tidying,
        cx.is_tracing(),
        guards.is_some(),
        guards == Some(true),
    ];
    let members =
        team.into_iter().flat_map(|it| cx.taking_part(it).into_iter().chain([it.leader()]));
    let parts = flags.into_iter().map(u64::from).chain(members.map(|it| it.0.into()));
    parts.fold(values.fingerprint(), mix)
}
