//! What a mind sleeps until.

use consa_logic::{Frame, Term, Topics};

/// A change of beliefs or a time, whichever comes first.
#[derive(Clone, Copy, Debug)]
pub(crate) struct WakeCondition {
    pub(crate) watch: Topics,
    pub(crate) at: Frame,
    /// The longest of the waits to ask or try again, or [`DEADLINE`].
    pub(crate) period: u32,
}

/// The `period` of a wait that is not for a retry: when it is over, the agent does something new.
pub(crate) const DEADLINE: u32 = u32::MAX;

/// What a pass over the stacks knows of the one before, and asks of the one after.
pub(crate) struct Pass {
    /// The topics that changed before it.
    pub(crate) changed: Topics,
    /// What the stack being walked waits for.
    pub(crate) wake: WakeCondition,
    /// In a branch that may fall asleep: the goals of its triggers, which `wake` leaves out.
    pub(crate) awaited: Option<Box<Awaited>>,
    /// Whether that stack has changed something that an earlier step may have read.
    pub(crate) again: bool,
    /// Whether it has had to do with a teammate, or with another stack.
    pub(crate) is_social: bool,
    /// Whether the step being walked is paused.
    pub(crate) is_paused: bool,
    /// Whether it tidies up after one that was cancelled.
    pub(crate) is_tidying: bool,
}

/// Some goals, and all that they depend on.
pub(crate) type Awaited = (Vec<Term>, Topics);

impl WakeCondition {
    pub(crate) const NEVER: Self = Self { watch: Topics::NONE, at: Frame::NEVER, period: 0 };

    /// Whichever of the two comes first.
    #[inline]
    pub(crate) fn or(self, other: Self) -> Self {
        Self {
            watch: self.watch | other.watch,
            at: self.at.min(other.at),
            period: self.period.max(other.period),
        }
    }

    pub(crate) fn is_met(self, changed: Topics, now: Frame) -> bool {
        self.at <= now || self.watch.meets(changed)
    }
}

impl Default for WakeCondition {
    fn default() -> Self {
        Self::NEVER
    }
}

/// A wait that has doubled so many `times`, or at `most` so many.
pub(crate) fn backed_off(frames: u32, times: u64, most: u64) -> u32 {
    frames.saturating_mul(1 << times.min(most))
}

/// A wait of fewer than so many `frames`, drawn from some `luck`.
pub(crate) fn jitter(luck: u64, frames: u32) -> u32 {
    (luck.rotate_left(23) % u64::from(frames)) as u32
}
