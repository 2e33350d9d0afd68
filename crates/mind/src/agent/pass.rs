//! One pass over a mind's stacks.

use std::mem::take;

use consa_logic::{Bindings, Cause, Stop, Topics};

use super::commitments::{Circle, Stack, Stacks};
use super::turn::Turn;
use crate::context::{WakeCondition, part};
use crate::explain::{Ground, Note, Reason};
use crate::interpreter::{Scope, Status, give_way, note_link, provisional, tidy_up};
use crate::program::{PlanId, word};
use crate::protocols::debate::review_defeats;
use crate::protocols::pwag::{Input, Pwag};
use crate::team::{TeamWalker, cast_nested_roles, contact, mind_conflicts, run_root};
use crate::wire::Group;

/// How many intentions, requests and joint commitments an agent may have in hand.
const MAX_STACKS: usize = 10_000;

impl<'a> Turn<'a> {
    /// Walks each circle of stacks that has something to react to, then cancels whatever in those
    /// the walk did not reach.
    pub(super) fn pass(&mut self) -> Result<(), Stop> {
        let walked = self.begin_pass()?;
        let has_company = walked[Circle::Social as usize];
        let was_giving_way = self.w.cx.kept.is_giving_way();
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
        let has_errands = self.w.cx.kept.courtesy.is_some();
        if !has_company {
            resting.extend(self.w.cx.kept.errands());
        } else if has_errands || self.w.cx.library.holds.is_any() {
            self.run_errands()?;
        }
        self.keep_provisional();
        resting.sort_unstable();
        self.in_circle(Circle::Social, |w| {
            w.sweep(&resting)?;
            if has_company { w.teams.finish_pass(&mut w.cx, w.memos.pass()) } else { Ok(()) }
        })?;
        self.rewind();
        // To give way pauses every stack.
        if was_giving_way != self.w.cx.kept.is_giving_way() {
            self.is_due = [true; 2];
        }
        Ok(())
    }

    /// The work that the agent does of its own accord: it tidies up, gives way, and asks others to.
    fn run_errands(&mut self) -> Result<(), Stop> {
        let is_patient = self.stacks.reconciles_until.is_some();
        self.in_circle(Circle::Social, |w| tidy_up(w, is_patient))?;
        self.in_circle(Circle::Social, give_way)?;
        if self.w.cx.library.holds.is_any() {
            let is_unsettled = self.is_due[Circle::Social as usize];
            self.in_circle(Circle::Social, |w| mind_conflicts(w, is_unsettled))?;
        }
        Ok(())
    }

    /// Spares from the sweep what a contact may yet bring the agent back to, and nothing else.
    fn keep_provisional(&mut self) {
        let ((parts, shelved), me) = (contact::tidy_shelf(&mut self.w.teams), self.w.cx.me);
        for site in parts {
            self.w.memos.recall(site);
            self.w.memos.recall(site.at(part::RESUMED));
        }
        let Stacks { list, dormant, .. } = &mut *self.stacks;
        let is_listed = |path| list.iter().any(|stack| stack.path(me) == path);
        dormant.retain(|&(path, _)| is_listed(path));
        self.w.memos.unpin_unless(|path, _| is_listed(path) || shelved.contains(&path));
        if self.stacks.reconciles_until.take_if(|until| *until <= self.w.cx.now).is_some() {
            provisional::drop_stale_work(self.w.memos);
            self.is_due[Circle::Social as usize] |= self.w.cx.kept.errands().next().is_some();
        }
        if let Some(until) = self.stacks.reconciles_until {
            self.in_circle(Circle::Social, |w| w.cx.wake_by(until));
        }
    }

    /// Says which circles the pass is to walk.
    fn begin_pass(&mut self) -> Result<[bool; 2], Stop> {
        let (cx, mut walked) = (&mut self.w.cx, take(&mut self.is_due));
        cx.pass.changed = cx.beliefs.take_topics() | Topics::CLOCK;
        let is_first = !std::mem::replace(&mut self.stacks.is_settled, true);
        if is_first {
            note_link(cx, cx.me);
            cx.drop_all_fans(self.w.memos);
        }
        let may_miss_others = is_first || cx.pass.changed.meets(cx.library.absence);
        let misses_others = may_miss_others && contact::recount_absent(cx, &mut self.w.teams)?;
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
        pass.is_paused = self.w.cx.kept.is_giving_way();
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
        // The agents on whose absence it was over, and then those on whose it is.
        let mut without =
            self.stacks.dormant.extract_if(.., |it| it.0 == path).next().map(|it| it.1);
        self.w.cx.doubt = Default::default();
        let is_finished = match *stack {
            Stack::Joint(id) => self.in_circle(Circle::Social, |w| run_root(w, id)),
            Stack::Pwag(ref pwag) => {
                self.in_circle(Circle::Social, |w| run_pwag(w, pwag, &mut without))
            }
            Stack::Own(plan) => {
                self.in_circle(Circle::Alone, |w| run_own(w, plan, path, &mut without))
            }
        }?;
        self.stacks.dormant.extend(without.map(|without| (path, without)));
        if !self.w.teams.uncast.is_empty() {
            self.in_circle(Circle::Social, cast_nested_roles)?;
        }
        self.w.cx.trail.end_stack(path);
        let is_social = self.w.cx.pass.is_social;
        self.stacks
            .put_in(if is_social || is_finished { Circle::Social } else { Circle::Alone }, path);
        // This stack has become social in a pass that skipped the social ones, so another must walk them all.
        self.is_due[Circle::Social as usize] |= is_social && !has_company;
        Ok(is_finished)
    }
}

/// Whether one of the agent's first intentions is over for good.
fn run_own(
    w: &mut TeamWalker<'_>,
    id: PlanId,
    path: u64,
    without: &mut Option<Group>,
) -> Result<bool, Stop> {
    let (scope, plan) = (Scope::root(path), &w.cx.library.plans[id]);
    w.cx.pass.is_social |= w.cx.kept.errands().any(|it| it == path);
    w.cx.committed_at(scope.site, true, |_| Reason {
        plan: Some(id),
        ..Reason::new(Ground::Intention, plan.head.clone())
    });
    let status = w.walk(plan.body, &mut w.cx.bindings(plan, None), &scope)?;
    let was_dormant = std::mem::replace(without, doubt_of(w)).is_some();
    if let Status::Failed(cause) = &status
        && !(was_dormant && without.is_some())
    {
        w.cx.note(Note::GaveUp { cause: cause.clone() });
    }
    Ok(!status.is_running() && without.is_none())
}

/// Whether something that was asked for is over for good, and its requester has been told.
fn run_pwag(
    w: &mut TeamWalker<'_>,
    pwag: &Pwag,
    without: &mut Option<Group>,
) -> Result<bool, Stop> {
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
    let mut result = provisional::recall(&mut w.cx, w.memos, scope.site);
    if result.is_none() {
        if let Some(without) = without.take() {
            pwag.step(&mut w.cx, Input::Resume(without));
        }
        let mark = w.memos.mark();
        let status = match pwag.is_question(&w.cx) {
            true => w.speak(scope.site, action, Some(ticket), &mut env, &scope)?,
            false => w.perform(scope.site, action, &mut env, &scope)?,
        };
        result = status.result(action, &env);
        provisional::conclude(&mut w.cx, w.memos, (scope.site, mark), result.as_ref());
    }
    let Some(result) = result else { return Ok(false) };
    let was_dormant = std::mem::replace(without, doubt_of(w)).is_some();
    match without {
        None => pwag.step(&mut w.cx, Input::Finish(result)),
        Some(without) if !was_dormant => {
            pwag.step(&mut w.cx, Input::ForNow(result, without.clone()))
        }
        Some(_) => {}
    }
    Ok(without.is_none())
}

fn doubt_of(w: &mut TeamWalker<'_>) -> Option<Group> {
    Some(take(&mut w.cx.doubt.own)).filter(|without| !without.is_empty())
}
