//! Experiments: sweeps over parameters and settings, their statistics and reports, tuning, learning, other futures, and stress tests.
//!
//! It runs whole episodes and reads their measures and events, and knows no domain. This crate is an
//! implementation detail of `consa`, and its interface may change in any release.

mod bench;
mod config;
mod files;
mod grid;
mod learn;
mod report;
mod statistics;
mod stress;
mod sweep;
mod tune;
mod whatif;

pub use bench::Bench;
pub use config::Config;
pub use files::{Draft, replace_file};
pub use grid::{Axis, Grid};
pub use learn::{Basis, Learned, Learning, Lesson};
pub use statistics::{Comparison, Estimate};
pub use stress::{Finding, Kind, Stress, Stressed};
pub use sweep::{Design, Merged, Reading, Shard, Sweep, Trial, merge};
pub use tune::{Knob, Tuned, Tuning, Values, Verdict};
pub use whatif::{Alternative, Course, Supposition, WhatIf};

/// Why an experiment did not go through.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// A mistake in the world, the flags or a directory, or a file that cannot be written.
    #[error("{0}")]
    BadInput(String),
    /// A run that was needed did not finish.
    #[error("{0}")]
    Failed(String),
}

impl Error {
    fn bad(message: impl std::fmt::Display, help: impl std::fmt::Display) -> Self {
        Self::BadInput(format!("error: {message}\n  help: {help}"))
    }
}
