//! One module for each command, and what they share.

pub(crate) mod bench;
pub(crate) mod check;
mod lab;
pub(crate) mod list;
pub(crate) mod new;
mod output;
pub(crate) mod play;
pub(crate) mod query;
mod records;
pub(crate) mod review;
pub(crate) mod run;
mod slurm;
pub(crate) mod stress;
mod summary;
pub(crate) mod sweep;
pub(crate) mod test;
pub(crate) mod tune;

use std::fmt::Display;
use std::io::{self, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use consa_engine::load::{Blueprint, Request};

use crate::catalog::CATALOG;

/// Why a command did not succeed, with what to say about it.
pub(crate) enum Failure {
    /// A failed expectation or invariant, runaway reasoning or an arithmetic error.
    Failed(String),
    BadInput(String),
    /// Whoever was reading the output has had enough.
    ClosedPipe,
    /// Ctrl-C.
    Interrupted,
}

/// The flags of every command that loads a world.
#[derive(clap::Args)]
pub(crate) struct Changes {
    /// Set a world's parameter or a dotted setting. Later ones win
    #[arg(long, value_name = "NAME=VALUE")]
    set: Vec<String>,
    /// Read parameters and settings from a config file. `--set` wins over it
    #[arg(long, value_name = "FILE")]
    config: Vec<PathBuf>,
}

impl Changes {
    fn request(&self, world: &str, case: Option<&str>) -> Request {
        Request {
            world: world.to_owned(),
            case: case.map(str::to_owned),
            configs: self.config.clone(),
            set: self.set.clone(),
            files: Vec::new(),
        }
    }

    /// The flags that would make the same changes in another process.
    fn arguments(&self) -> impl Iterator<Item = String> {
        let configs = self.config.iter().map(|path| format!("--config={}", path.display()));
        configs.chain(self.set.iter().map(|pair| format!("--set={pair}")))
    }

    pub(crate) fn load(&self, world: &str, case: Option<&str>) -> Result<Blueprint, Failure> {
        CATALOG.load(&self.request(world, case)).map_err(Failure::bad_input)
    }

    /// A world as it is, then with each of its cases.
    pub(crate) fn load_with_cases(&self, world: &str) -> Result<Vec<Blueprint>, Failure> {
        let mut variants = vec![self.load(world, None)?];
        for (case, _) in variants[0].cases.clone() {
            variants.push(self.load(world, Some(&case))?);
        }
        let mut warnings = variants[0].warnings.clone();
        for warning in variants.iter().flat_map(|variant| &variant.warnings.diagnostics) {
            if !warnings.diagnostics.contains(warning) {
                warnings.diagnostics.push(warning.clone());
            }
        }
        remark(warnings);
        Ok(variants)
    }
}

impl Failure {
    pub(crate) fn failed(message: impl Display) -> Self {
        Self::Failed(message.to_string())
    }

    pub(crate) fn bad_input(message: impl Display) -> Self {
        Self::BadInput(message.to_string())
    }

    pub(crate) fn report(self) -> ExitCode {
        let (status, message) = match self {
            Self::Failed(message) => (1, message),
            Self::BadInput(message) => (2, message),
            Self::ClosedPipe => return ExitCode::SUCCESS,
            Self::Interrupted => return ExitCode::from(output::INTERRUPTED),
        };
        remark(message);
        ExitCode::from(status)
    }
}

impl From<io::Error> for Failure {
    fn from(error: io::Error) -> Self {
        match error.kind() {
            io::ErrorKind::BrokenPipe => Self::ClosedPipe,
            _ => Self::BadInput(format!("error: {error}")),
        }
    }
}

/// Writes to standard error, if there is anything to say and anyone to hear it.
pub(crate) fn remark(message: impl Display) {
    let message = message.to_string();
    if !message.is_empty() {
        let _ = writeln!(io::stderr(), "{}", message.trim_end());
    }
}

/// `1 case` or `2 cases`.
pub(crate) fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}
