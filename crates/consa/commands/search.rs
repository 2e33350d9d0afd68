//! What `tune` and `learn` share: an aim, a budget, and the config that comes of them.

use std::path::{Path, PathBuf};

use consa_engine::Blueprint;
use consa_lab::{Bench, Config, Estimate, Tuning};

use super::lab::Subject;
use super::{Failure, remark};

#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("aim").required(true))]
pub(super) struct Search {
    /// The measure to make as large as can be
    #[arg(long, value_name = "MEASURE", group = "aim", alias = "maximise")]
    maximize: Option<String>,
    /// The measure to make as small as can be
    #[arg(long, value_name = "MEASURE", group = "aim", alias = "minimise")]
    minimize: Option<String>,
    /// The most episodes to run, with those that compare before and after
    #[arg(long, value_name = "RUNS", default_value_t = 1000, value_parser = clap::value_parser!(u64).range(Tuning::LEAST_BUDGET..=1_000_000_000))]
    pub(super) budget: u64,
    /// The first seed to use
    #[arg(long, value_name = "N", default_value_t = 1)]
    pub(super) seed: u32,
    /// The config file to write
    #[arg(long, value_name = "FILE")]
    pub(super) out: PathBuf,
    /// Print the result as JSON
    #[arg(long)]
    pub(super) json: bool,
    #[command(flatten)]
    subject: Subject,
}

impl Search {
    /// The measure, and whether more of it is better.
    pub(super) fn aim(&self) -> (String, bool) {
        (
            self.maximize.clone().or(self.minimize.clone()).unwrap_or_default(),
            self.maximize.is_some(),
        )
    }

    /// The world, once it is clear that the config can be written.
    pub(super) fn open(&self) -> Result<(Bench, Blueprint), Failure> {
        let bench = self.subject.bench();
        let world = bench.catalog.load(&bench.request).map_err(Failure::bad_input)?;
        remark(&world.warnings);
        let problem = match self.out.parent().filter(|folder| !folder.as_os_str().is_empty()) {
            _ if world.was_read_from(&self.out) => Some("it is one of the inputs"),
            _ if self.out.is_file() && !is_config(&self.out) => {
                Some("it holds something other than a config")
            }
            _ if self.out.is_dir() => Some("it is a directory"),
            folder => {
                folder.filter(|folder| !folder.is_dir()).map(|_| "its directory does not exist")
            }
        };
        problem.map_or(Ok((bench, world)), |problem| Err(Failure::cannot_write(&self.out, problem)))
    }

    /// The flags that said how the world was to be run, each after a space.
    pub(super) fn flags(&self) -> String {
        let fixed = self.subject.arguments();
        fixed[..fixed.len() - 2].iter().map(|flag| format!(" {flag}")).collect()
    }

    pub(super) fn write(&self, config: &Config) -> Result<(), Failure> {
        Ok(consa_lab::replace_file(&self.out, |file| write!(file, "{config}"))?)
    }
}

fn is_config(path: &Path) -> bool {
    std::fs::read_to_string(path).is_ok_and(|text| text.is_empty() || text.contains("Config("))
}

/// The first line of an account of a trial.
pub(super) fn trial_heading(measure: &str, seeds: &std::ops::Range<u64>) -> String {
    let (first, last) = (seeds.start, seeds.end - 1);
    format!("{measure} on seeds {first} to {last}, which the search never saw, with 95% intervals:")
}

/// One of its figures.
pub(super) fn trial_line(when: &str, estimate: Estimate) -> String {
    let (mean, decimals) = (estimate.mean, estimate.decimals().max(4));
    let interval = estimate.interval().map_or_else(
        || "the same on every seed".to_owned(),
        |(low, high)| format!("{low:.decimals$} to {high:.decimals$}"),
    );
    format!("  {when:7} {mean:9.decimals$}  ({interval})")
}
