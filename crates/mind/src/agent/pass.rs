//! One pass over a mind's stacks.

use std::mem::take;

use consa_logic::{Bindings, Cause, Stop, Topics};

use super::commitments::{Circle, Stack};
use super::turn::Turn;
use crate::context::{WakeCondition, part};
use crate::explain::{Ground, Note, Reason};
use crate::interpreter::{Scope, Status};
use crate::program::{PlanId, word};
use crate::protocols::debate::review_defeats;
use crate::protocols::pwag::{Input, Pwag};
use crate::team::{TeamWalker, cast_nested_roles, run_root};

/// How many intentions, requests and joint commitments an agent may have in hand.
const MAX_STACKS: usize = 10_000;

impl<'a> Turn<'a> {
    /// Walks each circle of stacks that has something to react to, then cancels whatever in those
    /// the walk did not reach.
    pub(super) fn pass(&mut self) -> Result<(), Stop> {
        let walked = self.begin_pass()?;
        let has_company = walked[Circle::Social as usize];
        if has_company {
            self.w.cx.former_roles = take(self.w.cx.roles);
            let changed = self.w.cx.pass.changed;
            self.in_circle(Circle::Social, |w| review_defeats(&mut w.cx, changed))?;
        }
        let (old_stacks, mut position, mut resting) = (self.stacks.list.len(), 0, Vec::new());
        if old_stacks > MAX_STACKS {
            return Err(Cause::Overcommitted(MAX_STACKS).into());
        }
        for place in 0.. {
            let Some(stack) = self.stacks.list.get(position).cloned() else { break };
            let path = stack.path(self.w.cx.me);
            if place < old_stacks && !walked[self.stacks.circle_of(path) as usize] {
                resting.push(path);
            } else if self.walk_stack(&stack, path, has_company)? {
                self.stacks.list.remove(position);
                continue;
            }
            position += 1;
        }
        self.in_circle(Circle::Social, |w| {
            w.sweep(&resting)?;
            if has_company { w.teams.finish_pass(&mut w.cx, w.memos.pass()) } else { Ok(()) }
        })
    }

    /// Says which circles the pass is to walk.
    fn begin_pass(&mut self) -> Result<[bool; 2], Stop> {
        let (cx, mut walked) = (&mut self.w.cx, take(&mut self.is_due));
        cx.pass.changed = cx.beliefs.take_topics() | Topics::CLOCK;
        let is_first = !std::mem::replace(&mut self.stacks.is_settled, true);
        let may_miss_others = is_first || cx.pass.changed.meets(cx.library.absence);
        let misses_others = may_miss_others && self.w.teams.recount_absent(cx)?;
        walked[Circle::Social as usize] |= misses_others || cx.roles.overdue_at <= cx.now;
        for (is_walked, wake) in walked.iter_mut().zip(&mut self.stacks.wakes) {
            *is_walked |= is_first || wake.is_met(cx.pass.changed, cx.now);
            if *is_walked {
                *wake = WakeCondition::NEVER;
            }
        }
        self.w.memos.begin_pass();
        cx.kept.watches.begin_pass();
        Ok(walked)
    }

    /// Runs `work`, and has the circle wait for what it waits for. Work that turns out to be social
    /// counts as that.
    fn in_circle<T>(&mut self, circle: Circle, work: impl FnOnce(&mut TeamWalker<'a>) -> T) -> T {
        let pass = &mut self.w.cx.pass;
        (pass.wake, pass.again, pass.is_social) =
            (WakeCondition::NEVER, false, circle == Circle::Social);
        let result = work(&mut self.w);
        let pass = &self.w.cx.pass;
        let circle = if pass.is_social { Circle::Social } else { Circle::Alone } as usize;
        self.stacks.wakes[circle] = self.stacks.wakes[circle].or(pass.wake);
        self.is_due[circle] |= pass.again;
        self.stack_opened();
        result
    }

    /// Whether the stack is finished.
    fn walk_stack(&mut self, stack: &Stack, path: u64, has_company: bool) -> Result<bool, Stop> {
        self.w.tick()?;
        let is_finished = match *stack {
            Stack::Joint(id) => self.in_circle(Circle::Social, |w| run_root(w, id)),
            Stack::Pwag(ref pwag) => self.in_circle(Circle::Social, |w| run_pwag(w, pwag)),
            Stack::Own(plan) => self.in_circle(Circle::Alone, |w| run_own(w, plan, path)),
        }?;
        if !self.w.teams.uncast.is_empty() {
            self.in_circle(Circle::Social, cast_nested_roles)?;
        }
        self.w.cx.trail.end_stack(path);
        let is_social = self.w.cx.pass.is_social;
        self.stacks.loners.retain(|&loner| loner != path);
        self.stacks.loners.extend((!is_social && !is_finished).then_some(path));
        // This stack has become social in a pass that skipped the social ones, so another must walk them all.
        self.is_due[Circle::Social as usize] |= is_social && !has_company;
        Ok(is_finished)
    }
}

/// Whether one of the agent's first intentions is over.
fn run_own(w: &mut TeamWalker<'_>, id: PlanId, path: u64) -> Result<bool, Stop> {
    let (scope, plan) = (Scope::root(path), &w.cx.library.plans[id]);
    w.cx.committed_at(scope.site, true, |_| Reason {
        plan: Some(id),
        ..Reason::new(Ground::Intention, plan.head.clone())
    });
    let status = w.walk(plan.body, &mut w.cx.bindings(plan, None), &scope)?;
    if let Status::Failed(cause) = &status {
        w.cx.note(Note::GaveUp { cause: cause.clone() });
    }
    Ok(!status.is_running())
}

/// Whether something that was asked for is over, and its requester has been told.
fn run_pwag(w: &mut TeamWalker<'_>, pwag: &Pwag) -> Result<bool, Stop> {
    let Pwag { from, ticket, ref action, is_means, reason } = *pwag;
    let (scope, mut env) =
        (Scope { is_means, ..Scope::root(pwag.path()) }, Bindings::new(action.variables()));
    w.cx.committed_at(scope.site.at(part::NOTE), false, |_| Reason {
        from: reason,
        ..Reason::new(Ground::Errand, action.clone())
    });
    if w.cx.is_read(word::pwag::key()) && from != w.cx.me {
        w.cx.reflect(word::pwag(w.cx.name(from), action));
    }
    let status = match pwag.is_question(&w.cx) {
        true => w.speak(scope.site, action, Some(ticket), &mut env, &scope)?,
        false => w.perform(scope.site, action, &mut env, &scope)?,
    };
    Ok(status
        .result(action, &env)
        .map(|result| pwag.step(&mut w.cx, Input::Finish(result)))
        .is_some())
}
