//! Waiting: the time-outs that every protocol uses.

use consa_logic::{Bindings, Frame, Stop};

use crate::interpreter::commitments::DEADLINE;
use crate::interpreter::memos::State;
use crate::interpreter::scope::Scope;
use crate::interpreter::turn::Turn;
use crate::{AgentId, Quantity};

/// A wait that has doubled so many `times`, or at `most` so many.
pub(crate) fn backed_off(frames: u32, times: u64, most: u64) -> u32 {
    frames.saturating_mul(1 << times.min(most))
}

impl Turn<'_> {
    /// Has the stack walked again in that frame, if not before.
    pub(crate) fn wake_by(&mut self, frame: Frame) {
        if frame != Frame::NEVER {
            (self.state.wake_at, self.state.period) = (self.state.wake_at.min(frame), DEADLINE);
        }
    }

    /// The same, only in order to ask or try again, as it does at most every `period` frames.
    pub(crate) fn retry_by(&mut self, frame: Frame, period: u32) {
        // Where goals look at the time, the same attempt may go otherwise later.
        let period = if self.library.reads_clock { DEADLINE } else { period };
        self.state.wake_at = self.state.wake_at.min(frame);
        self.state.period = self.state.period.max(period);
    }

    /// Whether `frames` have passed since this timer was first reached.
    pub(crate) fn has_elapsed(
        &mut self,
        key: u64,
        scope: &Scope,
        frames: &Quantity,
        env: &Bindings,
    ) -> Result<bool, Stop> {
        let is_set = self.state.memos.contains_key(&key);
        let frames = if is_set { None } else { self.figure(Some(frames), env)? };
        Ok(self.alarm(key, scope, frames.unwrap_or_default().ceil() as u32))
    }

    /// Whether the agent has waited `patience` frames since this timer was first reached. 0 is for ever.
    pub(crate) fn has_waited(&mut self, key: u64, scope: &Scope, patience: u32) -> bool {
        patience != 0 && self.alarm(key, scope, patience)
    }

    fn alarm(&mut self, key: u64, scope: &Scope, frames: u32) -> bool {
        let due = match self.recall(key) {
            Some(&State::Due(due, _)) => due,
            _ => {
                self.remember(key, scope, State::Due(self.now + frames, 0));
                self.now + frames
            }
        };
        if due > self.now {
            self.wake_by(due);
        }
        due <= self.now
    }

    /// Waits for word from teammates: the agent will act on the loss of any, and this says whether it
    /// is time to ask after them. That is `patience` frames after this timer was first reached, then at
    /// intervals that double, up to four times as long. With no patience it never asks.
    pub(crate) fn is_overdue(
        &mut self,
        awaited: &[AgentId],
        key: u64,
        scope: &Scope,
        patience: u32,
    ) -> bool {
        self.roles.watched.extend_from_slice(awaited);
        if patience == 0 || awaited.is_empty() {
            return false;
        }
        let (mut due, mut times, is_new) = match self.recall(key) {
            Some(&State::Due(due, times)) => (due, times, false),
            _ => (self.now + patience, 0, true),
        };
        let overdue = due <= self.now;
        if overdue {
            times = times.saturating_add(1);
            due = self.now + backed_off(patience, times.into(), 2);
        }
        if overdue || is_new {
            self.remember(key, scope, State::Due(due, times));
        }
        self.roles.overdue_at = self.roles.overdue_at.min(due);
        self.state.period = self.state.period.max(backed_off(patience, times.into(), 2));
        overdue
    }
}
