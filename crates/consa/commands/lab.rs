//! What the commands that run many episodes share.

use std::num::NonZeroUsize;

use consa_lab::Bench;
use indicatif::{ProgressBar, ProgressStyle};

use super::{Changes, Failure};
use crate::catalog::CATALOG;

/// The flags that say which world to run, and how.
#[derive(clap::Args)]
pub(super) struct Subject {
    /// A shipped world's name, or a file's path
    world: String,
    /// Apply one of the world's cases
    #[arg(long)]
    case: Option<String>,
    /// Stop each episode after this many frames [default: the world's own limit; for stress, time enough to settle]
    #[arg(long, value_name = "N")]
    frames: Option<u32>,
    /// Run this many episodes at once [default: one for each core]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=i64::from(Bench::MAX_THREADS)))]
    pub(super) threads: Option<u16>,
    #[command(flatten)]
    changes: Changes,
}

impl Subject {
    pub(super) fn bench(&self) -> Bench {
        let request = self.changes.request(&self.world, self.case.as_deref());
        Bench { catalog: &CATALOG, request, frames: self.frames, threads: threads(self.threads) }
    }

    /// The arguments that would give the same world to another process, threads aside.
    pub(super) fn arguments(&self) -> Vec<String> {
        let flags = self
            .case
            .iter()
            .map(|case| format!("--case={case}"))
            .chain(self.frames.map(|frames| format!("--frames={frames}")));
        flags.chain(self.changes.arguments()).chain(["--".to_owned(), self.world.clone()]).collect()
    }
}

/// The threads that were asked for, or else one for each core.
pub(super) fn threads(asked: Option<u16>) -> usize {
    let cores = || std::thread::available_parallelism().map_or(1, NonZeroUsize::get);
    asked.map_or_else(cores, usize::from)
}

/// A bar on standard error, if that is a terminal.
pub(super) fn progress_bar(runs: u64) -> ProgressBar {
    let style = ProgressStyle::with_template("{wide_bar} {human_pos}/{human_len} runs, {eta} left");
    ProgressBar::new(runs)
        .with_style(style.expect("the template is valid"))
        .with_finish(indicatif::ProgressFinish::AndClear)
}

impl From<consa_lab::Error> for Failure {
    fn from(error: consa_lab::Error) -> Self {
        match error {
            consa_lab::Error::BadInput(message) => Self::BadInput(message),
            consa_lab::Error::Failed(message) => Self::Failed(message),
        }
    }
}
