//! The plan interpreter's combinators.
//!
//! Each pass walks a plan from its top. A finished step gives its result at once, so the walk
//! soon comes to the steps in hand; whatever it does not come to is cancelled. A private step
//! keeps its state in a memo. A step of a team's body keeps it in the team's progress, so that a
//! member who learns of the team's progress is simply somewhere else on its next pass.

use std::sync::Arc;

use consa_logic::{Bindings, Cause, Stop, Term, deep, term};

use super::branches::{for_all, together};
use super::finally::finally;
use super::inquiry::inquire;
use super::needs::{await_holders, note_busy, note_want};
use super::pause::{is_gated, may_begin};
use super::provisional;
use super::scope::{Scope, Work};
use super::state::State;
use super::status::{Status, Want};
use super::walker::{Outturn, TeamSteps, Walker};
use crate::context::{Site, part};
use crate::explain::{Ground, Reason};
use crate::program::{Logic, NodeId, Quantity, Step, word};
use crate::wire::{Replica, Stage};

impl<'a, T: TeamSteps<'a>> Walker<'a, T> {
    pub(crate) fn walk(
        &mut self,
        id: NodeId,
        env: &mut Bindings,
        scope: &Scope,
    ) -> Result<Status, Stop> {
        let (node, id) = (self.cx.library.node(id), id.in_branch(scope.branch));
        let (mark, outer) = (self.cx.trail.mark(), self.cx.doubt.enter());
        let status = self.tick().and_then(|()| deep(|| self.walk_once(id, env, scope)));
        let is_in_hand = matches!(status, Ok(Status::Running));
        self.cx.trail.back_to(mark, is_in_hand);
        self.cx.doubt.leave(outer, !is_in_hand);
        if is_in_hand && self.cx.is_tracing() {
            self.cx.trail.hold(id);
        }
        let status = status
            .and_then(|it| if env.is_oversized() { Err(Cause::TooLarge.into()) } else { Ok(it) });
        status
            .map_err(|stop| Stop { place: stop.place.or_else(|| Some(node.place.clone())), ..stop })
    }

    /// Walks a step, unless its result is on record.
    fn walk_once(&mut self, id: NodeId, env: &mut Bindings, scope: &Scope) -> Result<Status, Stop> {
        let node = self.cx.library.node(id);
        let may_cut_short = matches!(
            node.step,
            Step::Together(..) | Step::ForAll(..) | Step::Within(..) | Step::Maintain(..)
        );
        let Work::Team(joint, rounds) = &scope.work else {
            let step = |w: &mut Self, env: &mut Bindings| {
                let status = w.step(id, env, scope)?;
                // The next pass leaves out, and so cancels, whatever this step cut short.
                w.cx.pass.again |= may_cut_short && !status.is_running();
                Ok(status)
            };
            return self.once(scope.site_of(id), &node.variables, env, step);
        };
        if node.stretch.is_some() {
            return self.stretch(id, env, scope);
        }
        // The results of other steps follow from the rest of the team's progress.
        let is_recorded = may_cut_short || matches!(node.step, Step::Pause(_));
        let known = is_recorded.then(|| self.teams.replica(*joint).progress.verdict(id, rounds));
        let status = match known.flatten() {
            Some(result) => Status::replay(&result, &node.variables, env),
            None => {
                let status = self.step(id, env, scope)?;
                if is_recorded
                    && scope.supposed().is_none()
                    && let Some(result) = status.result(&node.variables, env)
                {
                    self.teams.record(&mut self.cx, *joint, (id, rounds), Outturn::Verdict(result));
                }
                status
            }
        };
        if !status.is_running() {
            let Replica { progress, proviso, .. } = self.teams.replica(*joint);
            if !proviso.absent.is_empty() && progress.is_provisional((id, rounds)) {
                self.cx.doubt.own.add_all(&proviso.absent);
            }
        }
        Ok(status)
    }

    /// Walks a stretch of a team's body, unless it is firmly done.
    fn stretch(&mut self, id: NodeId, env: &mut Bindings, scope: &Scope) -> Result<Status, Stop> {
        let ((joint, rounds), variables) = (scope.in_team(), &self.cx.library.node(id).variables);
        let (is_own, site) = (self.teams.is_self_paced(&self.cx, joint), scope.site_of(id));
        let known = match self.memos.recall(site) {
            Some(State::Finished(result)) => Some(result.clone()),
            _ => self.teams.replica(joint).progress.verdict(id, rounds),
        };
        let status = match &known {
            Some(result) => Status::replay(result, variables, env),
            None => self.step(id, env, scope)?,
        };
        if scope.is_real()
            && self.cx.doubt.own.is_empty()
            && let Some(Ok(values)) = status.result(variables, env)
        {
            match known {
                None if is_own => self.memos.remember(site, State::Finished(Ok(values))),
                _ if is_own => {}
                _ => self.teams.record(&mut self.cx, joint, (id, rounds), Outturn::Passed(values)),
            }
        }
        Ok(status)
    }

    /// Takes a private `step` until it has a result, and from then on gives that.
    #[inline]
    pub(crate) fn once(
        &mut self,
        site: Site,
        variables: &Term,
        env: &mut Bindings,
        step: impl FnOnce(&mut Self, &mut Bindings) -> Result<Status, Stop>,
    ) -> Result<Status, Stop> {
        let mark = self.memos.mark();
        match self.memos.recall(site) {
            Some(State::Finished(result)) => return Ok(Status::replay(result, variables, env)),
            Some(State::Provisional(_)) => {
                return Ok(Status::of(
                    provisional::recall(&mut self.cx, self.memos, site),
                    variables,
                    env,
                ));
            }
            _ => {}
        }
        let status = step(self, env)?;
        let result = status.result(variables, env);
        if !provisional::conclude(&mut self.cx, self.memos, (site, mark), result.as_ref())
            && let Some(result) = result
        {
            self.memos.remember(site, State::Finished(result));
        }
        Ok(status)
    }

    fn step(&mut self, id: NodeId, env: &mut Bindings, scope: &Scope) -> Result<Status, Stop> {
        let (library, site) = (self.cx.library, scope.site_of(id));
        if is_gated(&self.cx)
            && self.is_yet_to_begin(id, scope)
            && !may_begin(&mut self.cx, self.memos, site)
        {
            return Ok(Status::Running);
        }
        Ok(match &library.node(id).step {
            Step::Do(call) if !matches!(scope.work, Work::Team(..)) => {
                self.perform(site, &call.term, env, scope)?
            }
            Step::Do(_) | Step::Role(_) => T::walk(self, id, env, scope)?,
            Step::Achieve(goal) => self.achieve(site, goal, env, scope)?,
            Step::Maintain(goal, step) => self.maintain(site, goal, *step, env, scope)?,
            Step::Finally(step, tidy) => finally(self, site, [*step, *tidy], env, scope)?,
            Step::Wait(goal) => self.wait(id, goal, env, scope)?,
            Step::If(goal, then, otherwise) => {
                self.branch(id, goal, (*then, *otherwise), env, scope)?
            }
            Step::Inquire(inquiry) => inquire(self, id, inquiry, env, scope)?,
            Step::Seq(steps) => self.sequence(steps, env, scope)?,
            Step::Choice(steps) => self.choice(steps, env, scope)?,
            Step::Together(needed, steps) => together(self, id, (*needed, steps), env, scope)?,
            Step::While(_, body) | Step::ForEach(_, body) | Step::Repeat(_, body) => {
                self.repeat(id, *body, env, scope)?
            }
            Step::ForAll(goal, body, queue) => {
                for_all(self, id, goal, (*body, *queue), env, scope)?
            }
            Step::Within(frames, step) => {
                self.within(site.at(part::TIMER), frames, *step, env, scope)?
            }
            Step::Pause(frames)
                if self.keeps_time(scope) && self.cx.has_elapsed(site, frames, env)? =>
            {
                Status::Done
            }
            Step::Pause(_) => {
                if let Some(due) = self.cx.due_at(site) {
                    self.cx.note_wait(|_| word::pauses_until(due.0));
                    note_busy(&mut self.cx, site, false);
                }
                Status::Running
            }
            Step::Believe(fact) => {
                let fact = library.sums.resolve(&fact.term, env)?;
                if !fact.is_ground() && fact.name() != Some(word::know_ref::name()) {
                    return Err(Cause::Unbound("`Believe`".to_owned()).into());
                }
                self.cx.conclude(fact);
                Status::Done
            }
            Step::Forget(pattern) => {
                self.cx.forget(&library.sums.resolve(&pattern.term, env)?);
                Status::Done
            }
            Step::Fail(reason) => Status::Failed(env.resolve(&reason.term).canonical()),
        })
    }

    /// Whether it is a private step that does something itself, and is not under way.
    fn is_yet_to_begin(&self, id: NodeId, scope: &Scope) -> bool {
        let site = scope.site_of(id);
        let has_memo = |site| self.memos.peek(site).is_some();
        match &self.cx.library.node(id).step {
            _ if matches!(scope.work, Work::Team(..)) => false,
            Step::Do(call) if self.cx.library.team_plan(&call.term).is_some() => false,
            Step::Do(_) | Step::Achieve(_) => !has_memo(site) && !has_memo(site.at(part::TEST)),
            Step::Pause(_) => self.cx.due_at(site).is_none(),
            Step::Within(..) => self.cx.due_at(site.at(part::TIMER)).is_none(),
            Step::Believe(_) | Step::Forget(_) | Step::Fail(_) => true,
            _ => false,
        }
    }

    /// The answers to a step's test, as values of its variables. They are found once and then
    /// kept. In a team's body, a member may have to wait for its leader's.
    pub(super) fn test(
        &mut self,
        id: NodeId,
        goal: &Logic,
        want: Want,
        env: &Bindings,
        scope: &Scope,
    ) -> Result<Option<Arc<[Term]>>, Stop> {
        let site = scope.site_of(id).at(part::TEST);
        if let Work::Team(joint, rounds) = &scope.work {
            let known = self.teams.replica(*joint).progress.decision(id, rounds);
            if known.is_some() || !self.teams.may_decide(&self.cx, scope) {
                return Ok(known);
            }
        } else if let Some(State::Chosen(answers)) = self.memos.recall(site) {
            return Ok(Some(answers.clone()));
        } else if !may_begin(&mut self.cx, self.memos, site) {
            return Ok(None);
        }
        if want == Want::Eventually && self.cx.trigger(site.at(part::TRIGGER), goal, env)?.is_none()
        {
            return Ok(None);
        }
        let (template, term) =
            (env.resolve(&self.cx.library.node(id).variables), env.resolve(&goal.term));
        let answers = match want {
            Want::All => self.cx.reasoner().all(&template, &term),
            _ => self.cx.reasoner().best(&template, &term).map(Vec::from_iter),
        };
        let answers = answers.map_err(|stop| goal.locate(stop))?;
        let answers: Arc<[Term]> = answers.iter().map(|it| it.instance.canonical()).collect();
        match &scope.work {
            Work::Team(joint, rounds) => self.teams.record(
                &mut self.cx,
                *joint,
                (id, rounds),
                Outturn::Decision(answers.clone()),
            ),
            _ => self.memos.remember(site, State::Chosen(answers.clone())),
        }
        Ok(Some(answers))
    }

    /// Gives a test's result as the reason for what follows it. In a team's body that may be another's word.
    pub(super) fn trace_test(
        &mut self,
        site: Site,
        scope: &Scope,
        holds: bool,
        goal: impl FnOnce() -> Term,
    ) {
        let teams = &self.teams;
        self.cx.while_at(site.at(part::TEST), |cx| {
            let goal = goal();
            let own = if holds {
                cx.proving(Ground::Found, &goal, &goal)
            } else {
                Reason::new(Ground::NotFound, goal)
            };
            match scope.work {
                Work::Team(id, _) if !cx.leads(&teams.replica(id).team) => {
                    Reason { from: teams.news_from(id), ..own }
                }
                _ => own,
            }
        });
    }

    fn wait(
        &mut self,
        id: NodeId,
        goal: &Logic,
        env: &mut Bindings,
        scope: &Scope,
    ) -> Result<Status, Stop> {
        let site = scope.site_of(id);
        if let Some(answers) = self.test(id, goal, Want::Eventually, env, scope)? {
            env.unify_foreign(&self.cx.library.node(id).variables, &answers[0]);
            self.trace_test(site, scope, true, || env.resolve(&goal.term));
            return Ok(Status::Done);
        }
        self.cx
            .committed_at(site, false, |_| Reason::new(Ground::Waiting, env.resolve(&goal.term)));
        // In a team's body it may be only the leader's beliefs that count.
        let counts = match scope.work {
            Work::Team(joint, _) => {
                let replica = self.teams.replica(joint);
                self.cx.leads(&replica.team) || matches!(replica.stage, Stage::Tacit)
            }
            _ => true,
        };
        if counts {
            self.cx.note_wait(|_| word::waits_until(env.resolve(&goal.term)));
        }
        if !self.cx.library.holds.is_any() || matches!(scope.work, Work::Team(..)) {
            return Ok(Status::Running);
        }
        let goal = env.resolve(&goal.term).canonical();
        note_want(&mut self.cx, || word::waits_until(&goal));
        let awaited = await_holders(self, (site, word::waits_until(&goal)), (&goal, false), scope)?;
        Ok(awaited.unwrap_or(Status::Running))
    }

    fn within(
        &mut self,
        timer: Site,
        frames: &Quantity,
        step: NodeId,
        env: &mut Bindings,
        scope: &Scope,
    ) -> Result<Status, Stop> {
        // The time has run on while a provisional result stood.
        if let Some(&State::Due(due)) = self.memos.recall(timer) {
            if due <= self.cx.now {
                return Ok(Status::Failed(word::out_of_time()));
            }
            self.cx.wake_by(due);
        }
        let status = self.walk(step, env, scope)?;
        if let Some(due) = self.cx.due_at(timer).filter(|_| !self.cx.doubt.own.is_empty())
            && self.memos.peek(timer).is_none()
        {
            self.memos.remember(timer, State::Due(due));
        }
        let is_late = status.is_running()
            && self.keeps_time(scope)
            && self.cx.has_elapsed(timer, frames, env)?;
        Ok(if is_late { Status::Failed(word::out_of_time()) } else { status })
    }

    fn branch(
        &mut self,
        id: NodeId,
        goal: &Logic,
        (then, otherwise): (NodeId, Option<NodeId>),
        env: &mut Bindings,
        scope: &Scope,
    ) -> Result<Status, Stop> {
        let Some(answers) = self.test(id, goal, Want::Best, env, scope)? else {
            return Ok(Status::Running);
        };
        if let Some(answer) = answers.first() {
            env.unify_foreign(&self.cx.library.node(id).variables, answer);
        }
        self.trace_test(scope.site_of(id), scope, !answers.is_empty(), || env.resolve(&goal.term));
        match if answers.is_empty() { otherwise } else { Some(then) } {
            Some(step) => self.walk(step, env, scope),
            None => Ok(Status::Failed(term!("\\+", env.resolve(&goal.term).canonical()))),
        }
    }

    fn sequence(
        &mut self,
        steps: &[NodeId],
        env: &mut Bindings,
        scope: &Scope,
    ) -> Result<Status, Stop> {
        for &step in steps {
            match self.walk(step, env, scope)? {
                Status::Done if self.cx.is_tracing() => self.resume_gate(step, scope),
                Status::Done => {}
                unfinished => return Ok(unfinished),
            }
        }
        Ok(Status::Done)
    }

    /// After a step that is done: what it tested or waited for is a reason for the steps that follow.
    fn resume_gate(&mut self, node: NodeId, scope: &Scope) {
        let step = &self.cx.library.node(node).step;
        let is_gate = match step {
            Step::Wait(_) | Step::If(_, _, None) => true,
            Step::Inquire(inquiry) => inquiry.otherwise.is_none(),
            Step::Within(..) | Step::Seq(_) | Step::Choice(_) | Step::Together(..) => {
                return step
                    .parts()
                    .into_iter()
                    .for_each(|it| deep(|| self.resume_gate(it, scope)));
            }
            _ => false,
        };
        if is_gate {
            self.cx.resume_reason(scope.site_of(node).at(part::TEST));
        }
    }

    fn choice(
        &mut self,
        steps: &[NodeId],
        env: &mut Bindings,
        scope: &Scope,
    ) -> Result<Status, Stop> {
        let mut status = Status::Failed(word::no_choice());
        for &step in steps {
            let mark = env.mark();
            status = self.walk(step, env, scope)?;
            if !matches!(status, Status::Failed(_)) {
                break;
            }
            env.undo(mark);
        }
        Ok(status)
    }

    /// Whether this agent's clock counts here. In a team's body it may be the leader's that does.
    fn keeps_time(&mut self, scope: &Scope) -> bool {
        !matches!(scope.work, Work::Team(..))
            || scope.is_real() && self.teams.may_decide(&self.cx, scope)
    }
}
