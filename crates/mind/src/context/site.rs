//! The keys under which steps keep their state.

use crate::program::mix;

/// Where a step, or one part of a step, stands in an agent's stacks.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Site {
    /// A hash of the way down to it. Teammates who came the same way have the same path.
    pub(crate) path: u64,
    /// The path of the stack that it is on.
    pub(crate) stack: u64,
}

/// The parts of one step that keep a memo of their own. Other parts are numbered from 0.
pub(crate) mod part {
    pub(crate) const TEST: u64 = u64::MAX;
    pub(crate) const TRIGGER: u64 = u64::MAX - 1;
    pub(crate) const COUNT: u64 = u64::MAX - 2;
    pub(crate) const TIMER: u64 = u64::MAX - 3;
    pub(crate) const WORK: u64 = u64::MAX - 4;
    pub(crate) const REPORT: u64 = u64::MAX - 5;
    pub(crate) const ESCAPE: u64 = u64::MAX - 6;
    pub(crate) const NOTE: u64 = u64::MAX - 7;
    pub(crate) const TELL: u64 = u64::MAX - 8;
    pub(crate) const TRACE: u64 = u64::MAX - 9;
    pub(crate) const FITNESS: u64 = u64::MAX - 10;
    pub(crate) const RESUMED: u64 = u64::MAX - 11;
    pub(crate) const GATE: u64 = u64::MAX - 12;
    pub(crate) const NEED: u64 = u64::MAX - 13;
}

impl Site {
    /// The bottom of a stack.
    pub(crate) fn root(stack: u64) -> Self {
        Self { path: stack, stack }
    }

    /// One part of what stands here.
    #[inline]
    pub(crate) fn at(self, part: impl Into<u64>) -> Self {
        Self { path: mix(self.path, part.into()), ..self }
    }
}
