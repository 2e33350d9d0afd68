//! Simulated time.

use std::fmt;
use std::ops::Add;

/// A tick of the simulation. Initial beliefs date from frame 0, and a run starts at frame 1.
#[derive(
    Clone,
    Copy,
    Debug,
    Default,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Hash,
    serde::Serialize,
    serde::Deserialize,
)]
pub struct Frame(pub u32);

impl Frame {
    /// Later than every frame of a run.
    pub const NEVER: Self = Self(u32::MAX);

    /// The number of frames from `earlier` to this one, or 0 if it is not earlier.
    pub fn since(self, earlier: Self) -> u32 {
        self.0.saturating_sub(earlier.0)
    }
}

impl Add<u32> for Frame {
    type Output = Self;

    fn add(self, frames: u32) -> Self {
        Self(self.0.saturating_add(frames))
    }
}

impl fmt::Display for Frame {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}
