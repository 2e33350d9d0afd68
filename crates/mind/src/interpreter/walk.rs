//! The plan interpreter's combinators.
//!
//! Each pass walks a plan from its top. A finished step gives its result at once, so the walk
//! soon comes to the steps in hand; whatever it does not come to is cancelled. A private step
//! keeps its state in a memo. A step of a team's body keeps it in the team's progress, so that a
//! member who learns of the team's progress is simply somewhere else on its next pass.

use std::sync::Arc;

use consa_logic::{Bindings, Cause, Stop, Term, deep, term};

use crate::explain::reason::{Ground, Reason};
use crate::interpreter::memos::{Memo, State};
use crate::interpreter::scope::{Scope, Work, mix, part};
use crate::interpreter::turn::Turn;
use crate::{Logic, NodeId, Plan, Quantity, Step, variable};

/// Where a step stands after a pass.
#[derive(Clone, Debug)]
pub(crate) enum Status {
    Running,
    Done,
    Failed(Term),
}

/// Which answers a test wants.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Want {
    Best,
    /// The best, once there is one.
    Eventually,
    All,
}

impl Status {
    /// A recorded result, binding the `variables` that it gives values for.
    pub(crate) fn replay(
        result: &Result<Term, Term>,
        variables: &Term,
        env: &mut Bindings,
    ) -> Self {
        match result {
            Ok(values) => {
                env.unify_foreign(variables, values);
                Self::Done
            }
            Err(cause) => Self::Failed(cause.clone()),
        }
    }

    /// The result to record, if the step is over.
    pub(crate) fn result(&self, variables: &Term, env: &Bindings) -> Option<Result<Term, Term>> {
        match self {
            Self::Running => None,
            Self::Done => Some(Ok(env.resolve(variables).canonical())),
            Self::Failed(cause) => Some(Err(cause.clone())),
        }
    }
}

impl Turn<'_> {
    /// Fresh variables for a plan, with `Me`, `Leader` and `Team` bound.
    pub(crate) fn bindings(&self, plan: &Plan, scope: &Scope) -> Bindings {
        let mut env = Bindings::new(plan.variables);
        env.unify(&variable::ME, &self.name(self.me));
        env.unify(
            &variable::LEADER,
            &self.name(scope.joint.map_or(self.me, |id| self.joint(id).leader())),
        );
        if plan.mentions_team {
            let team = scope.joint.map_or_else(|| vec![self.me], |id| self.taking_part(id));
            env.unify(&variable::TEAM, &self.library.roster.list(&team));
        }
        env
    }

    pub(crate) fn walk(
        &mut self,
        id: NodeId,
        env: &mut Bindings,
        scope: &Scope,
    ) -> Result<Status, Stop> {
        let (node, id) = (self.library.node(id), id.in_branch(scope.branch));
        let mark = self.trail.mark();
        let status = self.tick().and_then(|()| deep(|| self.walk_once(id, env, scope)));
        let is_in_hand = matches!(status, Ok(Status::Running));
        self.trail.back_to(mark, is_in_hand);
        if is_in_hand && self.is_tracing() {
            self.trail.hold(id);
        }
        let status = status.and_then(|status| {
            if env.is_oversized() { Err(Cause::TooLarge.into()) } else { Ok(status) }
        });
        status
            .map_err(|stop| Stop { place: stop.place.or_else(|| Some(node.place.clone())), ..stop })
    }

    /// Walks a step, unless its result is on record.
    fn walk_once(&mut self, id: NodeId, env: &mut Bindings, scope: &Scope) -> Result<Status, Stop> {
        let node = self.library.node(id);
        if let Work::Team(joint, rounds) = &scope.work {
            match node.step {
                // These results do not follow from the progress's other entries.
                Step::Together(..)
                | Step::ForAll(..)
                | Step::Within(..)
                | Step::Pause(_)
                | Step::Maintain(..) => {
                    if let Some(result) = self.joint(*joint).replica.progress.verdict(id, rounds) {
                        return Ok(Status::replay(&result, &node.variables, env));
                    }
                    let status = self.step(id, env, scope)?;
                    if let Some(result) = status.result(&node.variables, env) {
                        self.record_verdict(*joint, id, rounds, result);
                    }
                    return Ok(status);
                }
                _ => return self.step(id, env, scope),
            }
        }
        let key = scope.key_of(id);
        if let Some(State::Finished(result)) = self.recall(key) {
            return Ok(Status::replay(result, &node.variables, env));
        }
        let status = self.step(id, env, scope)?;
        if let Some(result) = status.result(&node.variables, env) {
            self.remember(key, scope, State::Finished(result));
            // The next pass leaves out, and so cancels, whatever this step cut short.
            self.again |= matches!(
                node.step,
                Step::Together(..) | Step::ForAll(..) | Step::Within(..) | Step::Maintain(..)
            );
        }
        Ok(status)
    }

    fn step(&mut self, id: NodeId, env: &mut Bindings, scope: &Scope) -> Result<Status, Stop> {
        let (node, key) = (self.library.node(id), scope.key_of(id));
        Ok(match &node.step {
            Step::Do(call) if matches!(scope.work, Work::Team(..)) => {
                self.nested_plan(id, &call.term, env, scope)?
            }
            Step::Do(call) => self.perform(key, &call.term, env, scope)?,
            Step::Achieve(goal) => self.achieve(key, goal, env, scope)?,
            Step::Maintain(goal, step) => self.maintain(key, goal, *step, env, scope)?,
            Step::Role(role) => self.role(id, role, env, scope)?,
            Step::Wait(goal) => match self.test(id, goal, Want::Eventually, env, scope)? {
                Some(answers) => {
                    env.unify_foreign(&node.variables, &answers[0]);
                    self.trace_test(key, scope, true, || env.resolve(&goal.term));
                    Status::Done
                }
                None => {
                    let waiting = |_: &Self| Reason::new(Ground::Waiting, env.resolve(&goal.term));
                    self.committed_at(key, scope, false, waiting);
                    if self.keeps_watch(scope) {
                        self.note_wait(|_| term!("waits_until", env.resolve(&goal.term)));
                    }
                    Status::Running
                }
            },
            Step::If(goal, then, otherwise) => {
                match (self.test(id, goal, Want::Best, env, scope)?.as_deref(), otherwise) {
                    (None, _) => Status::Running,
                    (Some([]), None) => {
                        self.trace_test(key, scope, false, || env.resolve(&goal.term));
                        Status::Failed(term!("\\+", env.resolve(&goal.term).canonical()))
                    }
                    (Some([]), Some(otherwise)) => {
                        self.trace_test(key, scope, false, || env.resolve(&goal.term));
                        self.walk(*otherwise, env, scope)?
                    }
                    (Some([answer, ..]), _) => {
                        env.unify_foreign(&node.variables, answer);
                        self.trace_test(key, scope, true, || env.resolve(&goal.term));
                        self.walk(*then, env, scope)?
                    }
                }
            }
            Step::Inquire(inquiry) => self.inquire(id, inquiry, env, scope)?,
            Step::Seq(steps) => {
                for &step in steps {
                    match self.walk(step, env, scope)? {
                        Status::Done if self.is_tracing() => self.resume_gate(step, scope),
                        Status::Done => {}
                        unfinished => return Ok(unfinished),
                    }
                }
                Status::Done
            }
            Step::Choice(steps) => self.choice(steps, env, scope)?,
            Step::Together(needed, steps) => self.together(*needed, steps, env, scope)?,
            Step::While(_, body) | Step::ForEach(_, body) | Step::Repeat(_, body) => {
                self.repeat(id, *body, env, scope)?
            }
            Step::ForAll(goal, body) => self.for_all(id, goal, *body, env, scope)?,
            Step::Within(frames, step) => self.within(key, frames, *step, env, scope)?,
            Step::Pause(frames)
                if self.keeps_time(scope) && self.has_elapsed(key, scope, frames, env)? =>
            {
                Status::Done
            }
            Step::Pause(_) => {
                if let Some(&Memo { state: State::Due(due, _), .. }) = self.state.memos.get(&key) {
                    self.note_wait(|_| term!("pauses_until", due.0));
                }
                Status::Running
            }
            Step::Believe(fact) => {
                let fact = self.library.sums.resolve(&fact.term, env)?;
                if !fact.is_ground() && fact.name() != Some(consa_logic::sym!("know_ref")) {
                    return Err(Cause::Unbound("`Believe`".to_owned()).into());
                }
                self.conclude(fact);
                Status::Done
            }
            Step::Forget(pattern) => {
                let pattern = self.library.sums.resolve(&pattern.term, env)?;
                self.beliefs.withdraw(&self.library.program, &pattern, |_| true);
                Status::Done
            }
            Step::Fail(reason) => Status::Failed(env.resolve(&reason.term).canonical()),
        })
    }

    /// The answers to a step's test, as values of its variables. They are found once and then
    /// kept. In a team's body, a member may have to wait for its leader's.
    pub(crate) fn test(
        &mut self,
        id: NodeId,
        goal: &Logic,
        want: Want,
        env: &Bindings,
        scope: &Scope,
    ) -> Result<Option<Arc<[Term]>>, Stop> {
        let key = mix(scope.key_of(id), part::TEST);
        if let Work::Team(joint, rounds) = &scope.work {
            let known = self.joint(*joint).replica.progress.decision(id, rounds);
            if known.is_some() || !self.may_decide(*joint) {
                return Ok(known);
            }
        } else if let Some(State::Chosen(answers)) = self.recall(key) {
            return Ok(Some(answers.clone()));
        }
        if want == Want::Eventually
            && self.trigger(mix(key, part::TRIGGER), scope, goal, env)?.is_none()
        {
            return Ok(None);
        }
        let (template, term) =
            (env.resolve(&self.library.node(id).variables), env.resolve(&goal.term));
        let answers = match want {
            Want::All => self.reasoner().all(&template, &term),
            _ => self.reasoner().best(&template, &term).map(Vec::from_iter),
        };
        let answers: Arc<[Term]> = answers
            .map_err(|stop| goal.locate(stop))?
            .iter()
            .map(|answer| answer.instance.canonical())
            .collect();
        match &scope.work {
            Work::Team(joint, rounds) => self.record_decision(*joint, id, rounds, answers.clone()),
            _ => self.remember(key, scope, State::Chosen(answers.clone())),
        }
        Ok(Some(answers))
    }

    fn choice(
        &mut self,
        steps: &[NodeId],
        env: &mut Bindings,
        scope: &Scope,
    ) -> Result<Status, Stop> {
        let mut status = Status::Failed(term!("no_choice"));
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

    fn together(
        &mut self,
        needed: usize,
        steps: &[NodeId],
        env: &mut Bindings,
        scope: &Scope,
    ) -> Result<Status, Stop> {
        let (mut done, mut failed, mut found) = (0, 0, Vec::new());
        for &step in steps {
            if done >= needed {
                break;
            }
            let (mark, variables) = (env.mark(), self.library.node(step).variables.args());
            let status = self.walk(step, env, scope)?;
            if matches!(status, Status::Done) {
                found.extend(variables.iter().map(|variable| (variable, env.resolve(variable))));
            }
            env.undo(mark);
            match status {
                Status::Running => {}
                Status::Done => done += 1,
                Status::Failed(cause) if steps.len() - failed <= needed => {
                    return Ok(Status::Failed(cause));
                }
                Status::Failed(_) => failed += 1,
            }
        }
        // Where two branches bind one variable, the earlier branch's value stands.
        found.iter().for_each(|(variable, value)| _ = env.unify_foreign(variable, value));
        Ok(if done >= needed { Status::Done } else { Status::Running })
    }

    fn for_all(
        &mut self,
        id: NodeId,
        goal: &Logic,
        body: NodeId,
        env: &Bindings,
        scope: &Scope,
    ) -> Result<Status, Stop> {
        let Some(answers) = self.test(id, goal, Want::All, env, scope)? else {
            return Ok(Status::Running);
        };
        // What would follow from a failure in one branch can be seen in that branch alone.
        let only = self.agenda.supposed_branch().filter(|_| answers.len() > 1);
        let (skipped, count) = only.map_or((0, answers.len()), |branch| (branch as usize - 1, 1));
        let mut status = if only.is_some() { Status::Running } else { Status::Done };
        for (position, answer) in answers.iter().enumerate().skip(skipped).take(count) {
            let branch = position as u32 + 1;
            let inner =
                Scope { key: mix(scope.key_of(id), branch.into()), branch, ..scope.clone() };
            let mut own = env.clone();
            own.unify_foreign(&self.library.node(id).variables, answer);
            let before = self.trail.at.reason;
            self.trace_test(inner.key, scope, true, || own.resolve(&goal.term));
            let walked = self.walk(body, &mut own, &inner)?;
            self.trail.at.reason = before;
            match walked {
                Status::Done => {}
                Status::Running => status = Status::Running,
                failed => return Ok(failed),
            }
        }
        Ok(status)
    }

    /// Whether this agent's beliefs count here. In a team's body it may be the leader's that do.
    fn keeps_watch(&self, scope: &Scope) -> bool {
        match scope.work {
            Work::Team(joint, _) => self.leads(joint) || self.joint(joint).is_tacit(),
            _ => true,
        }
    }

    /// Whether this agent's clock counts here. In a team's body it may be the leader's that does.
    fn keeps_time(&mut self, scope: &Scope) -> bool {
        match scope.work {
            Work::Team(joint, _) => !self.agenda.is_rehearsing() && self.may_decide(joint),
            _ => true,
        }
    }

    fn within(
        &mut self,
        key: u64,
        frames: &Quantity,
        step: NodeId,
        env: &mut Bindings,
        scope: &Scope,
    ) -> Result<Status, Stop> {
        let status = self.walk(step, env, scope)?;
        if matches!(status, Status::Running)
            && self.keeps_time(scope)
            && self.has_elapsed(mix(key, part::TIMER), scope, frames, env)?
        {
            return Ok(Status::Failed(term!("out_of_time")));
        }
        Ok(status)
    }
}
