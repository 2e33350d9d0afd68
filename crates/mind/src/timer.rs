//! Waiting: the time-outs that every protocol uses.

use consa_logic::{Bindings, Stop};

use crate::Quantity;
use crate::memos::State;
use crate::scope::Scope;
use crate::turn::Turn;

impl Turn<'_> {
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
            self.state.wake_at = self.state.wake_at.min(due);
        }
        due <= self.now
    }

    /// Whether it is time to ask after something: `patience` frames after this timer was first
    /// reached, then at intervals that double, up to four times as long.
    pub(crate) fn is_overdue(&mut self, key: u64, scope: &Scope, patience: u32) -> bool {
        if patience == 0 {
            return false;
        }
        let (mut due, mut times) = match self.recall(key) {
            Some(&State::Due(due, times)) => (due, times),
            _ => (self.now + patience, 0),
        };
        let overdue = due <= self.now;
        if overdue {
            times = (times + 1).min(2);
            due = self.now + patience.saturating_mul(1 << times);
        }
        self.remember(key, scope, State::Due(due, times));
        self.roles.overdue_at = self.roles.overdue_at.min(due);
        overdue
    }
}
