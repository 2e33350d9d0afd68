//! `While`, `ForEach` and `Repeat`.

use consa_logic::{Bindings, Frame, Stop, term};

use crate::interpreter::commitments::DEADLINE;
use crate::interpreter::memos::{Round, State};
use crate::interpreter::scope::{Scope, Work, mix, part};
use crate::interpreter::turn::Turn;
use crate::interpreter::walk::{Status, Want};
use crate::{NodeId, Step};

impl Turn<'_> {
    pub(crate) fn repeat(
        &mut self,
        id: NodeId,
        body: NodeId,
        env: &mut Bindings,
        scope: &Scope,
    ) -> Result<Status, Stop> {
        let (node, key) = (self.library.node(id), mix(scope.key_of(id), part::COUNT));
        let mut round = match self.recall(key) {
            Some(&State::Looping(round)) => round,
            _ => Round { number: 0, begins: self.now, beliefs: None, longest: 0 },
        };
        if let Work::Team(joint, rounds) = &scope.work {
            let number = self.joint(*joint).replica.progress.count(id, rounds);
            if number != round.number {
                round = Round { number, begins: self.now, beliefs: None, ..round };
            }
        }
        loop {
            if let Step::Repeat(times, _) = &node.step
                && f64::from(round.number) >= self.figure(Some(times), env)?.unwrap_or_default()
            {
                return Ok(Status::Done);
            } else if round.begins > self.now {
                self.remember(key, scope, State::Looping(round));
                self.put_off_round(&node.step, round.begins, env);
                return Ok(Status::Running);
            } else if round.beliefs.is_none() {
                (round.begins, round.beliefs) = (self.now, Some(self.beliefs.digest()));
                self.remember(key, scope, State::Looping(round));
            }
            let (inner, mark, before) =
                (scope.round(id, round.number), env.mark(), self.trail.at.reason);
            if let Step::While(goal, _) | Step::ForEach(goal, _) = &node.step {
                let (answers, position) = match node.step {
                    Step::While(..) => (self.test(id, goal, Want::Best, env, &inner)?, 0),
                    _ => (self.test(id, goal, Want::All, env, scope)?, round.number as usize),
                };
                let Some(answers) = answers else { return Ok(Status::Running) };
                let Some(answer) = answers.get(position) else { return Ok(Status::Done) };
                env.unify_foreign(&node.variables, answer);
                self.trace_test(inner.key, scope, true, || env.resolve(&goal.term));
            }
            let status = match node.step {
                Step::While(..) => self.poll(round, |turn| turn.walk(body, env, &inner)),
                _ => self.walk(body, env, &inner),
            }?;
            if let (Step::While(goal, _), Status::Running, 1..) =
                (&node.step, &status, round.number)
            {
                self.note_wait(|_| term!("goes_round", env.resolve(&goal.term)));
            }
            env.undo(mark);
            self.trail.at.reason = before;
            match status {
                Status::Done if self.agenda.is_supposing() => return Ok(Status::Running),
                Status::Done => {}
                unfinished => return Ok(unfinished),
            }
            // The next round would go just as this one did, unless it is for another answer.
            let was_idle = (round.begins, round.beliefs) == (self.now, Some(self.beliefs.digest()))
                && !matches!(node.step, Step::ForEach(..));
            round = Round {
                number: round.number + 1,
                begins: self.now + u32::from(was_idle),
                beliefs: None,
                longest: round.longest.max(self.now.since(round.begins)),
            };
            if let Work::Team(joint, rounds) = &scope.work {
                self.joint_mut(*joint).replica.progress.set_count(id, rounds, round.number);
            }
        }
    }

    /// Walks a round of a loop that has no set end. A wait in it that is no longer than earlier
    /// rounds had is only a wait to try again.
    fn poll<T>(&mut self, round: Round, walk: impl FnOnce(&mut Self) -> T) -> T {
        let outer = (self.state.wake_at, self.state.period);
        (self.state.wake_at, self.state.period) = (Frame::NEVER, 0);
        let result = walk(self);
        let (wake_at, period) = (self.state.wake_at, self.state.period);
        (self.state.wake_at, self.state.period) = (outer.0.min(wake_at), outer.1);
        match period == DEADLINE && wake_at <= round.begins + round.longest {
            true => self.retry_by(wake_at, round.longest),
            false => self.state.period = outer.1.max(period),
        }
        result
    }

    /// Has a loop's next round begin in a later frame.
    fn put_off_round(&mut self, step: &Step, begins: Frame, env: &Bindings) {
        match step {
            Step::While(goal, _) => {
                self.retry_by(begins, 1);
                self.note_wait(|_| term!("keeps_trying", env.resolve(&goal.term)));
            }
            _ => {
                self.wake_by(begins);
                self.note_wait(|_| term!("pauses_until", begins.0));
            }
        }
    }
}
