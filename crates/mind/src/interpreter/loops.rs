//! `While`, `ForEach` and `Repeat`.

use consa_logic::{Bindings, Frame, Stop};

use super::scope::{Scope, Work};
use super::state::{Round, State};
use super::status::{Status, Want};
use super::walker::{Outturn, TeamSteps, Walker};
use crate::context::{Cx, DEADLINE, WakeCondition, part};
use crate::program::{NodeId, Step, word};
use crate::wire::Group;

/// The most rounds that a `ForEach` or `Repeat` goes back, when a provisional result is withdrawn.
/// Each pass walks them all, and a team's progress holds them all.
const MAX_ROUNDS_BACK: u32 = 256;

impl<'a, T: TeamSteps<'a>> Walker<'a, T> {
    pub(super) fn repeat(
        &mut self,
        id: NodeId,
        body: NodeId,
        env: &mut Bindings,
        scope: &Scope,
    ) -> Result<Status, Stop> {
        let (node, site, now) =
            (self.cx.library.node(id), scope.site_of(id).at(part::COUNT), self.cx.now);
        let mut round = match self.memos.recall(site) {
            Some(&State::Looping(round)) => round,
            _ => Round { number: 0, begins: now, beliefs: None, longest: 0 },
        };
        if let Work::Team(joint, rounds) = &scope.work {
            let number = self.teams.replica(*joint).progress.count(id, rounds);
            if number != round.number {
                round = Round { number, begins: now, beliefs: None, ..round };
            }
        }
        // Each pass starts from the first round that is only provisionally done, if one is.
        let mut held = None::<u32>;
        loop {
            if held.is_some_and(|first| round.number - first >= MAX_ROUNDS_BACK) {
                // Rounds that fail for want of a teammate may all have taken no time.
                round.begins = now + u32::from(matches!(node.step, Step::Repeat(..)));
                held = self.move_on(id, round, scope);
            }
            if let Step::Repeat(times, _) = &node.step
                && f64::from(round.number) >= self.cx.figure(Some(times), env)?.unwrap_or_default()
            {
                return Ok(Status::Done);
            } else if held.is_some() {
            } else if round.begins > now {
                self.memos.remember(site, State::Looping(round));
                put_off_round(&mut self.cx, &node.step, round.begins, env);
                return Ok(Status::Running);
            } else if round.beliefs.is_none() {
                (round.begins, round.beliefs) = (now, Some(self.cx.beliefs.digest()));
                self.memos.remember(site, State::Looping(round));
            }
            let (inner, mark, before) = (
                scope.round(id, round.number, held.is_some()),
                env.mark(),
                self.cx.trail.at.reason,
            );
            if let Step::While(goal, _) | Step::ForEach(goal, _) = &node.step {
                let (answers, position) = match node.step {
                    Step::While(..) => (self.test(id, goal, Want::Best, env, &inner)?, 0),
                    _ => (self.test(id, goal, Want::All, env, scope)?, round.number as usize),
                };
                let Some(answers) = answers else { return Ok(Status::Running) };
                let Some(answer) = answers.get(position) else { return Ok(Status::Done) };
                // A test that is made afresh is a firm reason for another round.
                if held.is_some() && matches!(node.step, Step::While(..)) {
                    held = self.move_on(id, round, scope);
                    continue;
                }
                env.unify_foreign(&node.variables, answer);
                self.trace_test(inner.site, scope, true, || env.resolve(&goal.term));
            }
            let status = match node.step {
                Step::While(..) => self.poll(round, |w| w.walk(body, env, &inner)),
                _ => self.walk(body, env, &inner),
            }?;
            if let (Step::While(goal, _), Status::Running, 1..) =
                (&node.step, &status, round.number)
            {
                self.cx.note_wait(|_| word::goes_round(env.resolve(&goal.term)));
            }
            env.undo(mark);
            self.cx.trail.at.reason = before;
            match status {
                Status::Done if scope.supposed().is_some() => return Ok(Status::Running),
                Status::Done => {}
                unfinished => return Ok(unfinished),
            }
            if !self.cx.doubt.own.is_empty() {
                held.get_or_insert(round.number);
            }
            // The next round would go just as this one did, unless it is for another answer.
            let was_idle = (round.begins, round.beliefs) == (now, Some(self.cx.beliefs.digest()))
                && !matches!(node.step, Step::ForEach(..));
            round = Round {
                number: round.number + 1,
                begins: now + u32::from(was_idle),
                beliefs: None,
                longest: round.longest.max(now.since(round.begins)),
            };
            if let (Work::Team(joint, rounds), None) = (&scope.work, held) {
                self.teams.record(&mut self.cx, *joint, (id, rounds), Outturn::Count(round.number));
            }
        }
    }

    /// Gives up going back to any round before this one.
    fn move_on(&mut self, id: NodeId, round: Round, scope: &Scope) -> Option<u32> {
        self.cx.doubt.own = Group::default();
        self.memos.remember(scope.site_of(id).at(part::COUNT), State::Looping(round));
        if let Work::Team(joint, rounds) = &scope.work {
            self.teams.record(&mut self.cx, *joint, (id, rounds), Outturn::Count(round.number));
        }
        self.cx.walk_again();
        None
    }

    /// Walks a round of a loop that has no set end. A wait in it that is no longer than earlier
    /// rounds had is only a wait to try again.
    fn poll<R>(&mut self, round: Round, walk: impl FnOnce(&mut Self) -> R) -> R {
        let outer = std::mem::take(&mut self.cx.pass.wake);
        let result = walk(self);
        let inner = self.cx.pass.wake;
        if inner.period == DEADLINE && inner.at <= round.begins + round.longest {
            self.cx.pass.wake = outer.or(WakeCondition { period: 0, ..inner });
            self.cx.retry_by(inner.at, round.longest);
        } else {
            self.cx.pass.wake = outer.or(inner);
        }
        result
    }
}

/// Has a loop's next round begin in a later frame.
fn put_off_round(cx: &mut Cx<'_>, step: &Step, begins: Frame, env: &Bindings) {
    if let Step::While(goal, _) = step {
        cx.retry_by(begins, 1);
        cx.note_wait(|_| word::keeps_trying(env.resolve(&goal.term)));
    } else {
        cx.wake_by(begins);
        cx.note_wait(|_| word::pauses_until(begins.0));
    }
}
