//! `consa bench`.

mod measure;
mod workloads;

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use consa_load::suggest;
use serde::{Deserialize, Serialize};

use self::measure::Figures;
use self::workloads::{WORKLOADS, Work, Workload};
use super::{Changes, Failure, remark};
use crate::catalog::CATALOG;

/// The version of the JSON, which is also the format of a baseline.
const FORMAT: u32 = 1;

/// Time the headless benchmarks
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  consa bench
  consa bench commitments --set teams=20000 --threads 2
  consa bench --json > before.json
  consa bench --baseline before.json")]
pub(crate) struct Bench {
    /// Which: commitments, auction, closure, join, crowd, soccer, firing-line [default: all]
    #[arg(value_name = "NAME")]
    names: Vec<String>,
    /// Spread agents' turns over this many threads
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = clap::value_parser!(u16).range(1..=256))]
    threads: u16,
    /// Compare with what `--json` printed earlier
    #[arg(long, value_name = "FILE")]
    baseline: Option<PathBuf>,
    /// Print the figures as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    changes: Changes,
}

#[derive(Serialize, Deserialize)]
struct Results {
    format: u32,
    version: String,
    threads: u16,
    benchmarks: Vec<Figures>,
}

impl Bench {
    pub(crate) fn execute(self, out: &mut impl Write) -> Result<(), Failure> {
        let chosen = self.chosen()?;
        let baseline = self.baseline.as_deref().map(read_baseline).transpose()?;
        if cfg!(debug_assertions) {
            remark("warning: this is a debug build, which is several times slower");
        }
        let mut benchmarks = match chosen[..] {
            [only] => vec![self.measure(only)?],
            // Each has a process of its own, so that its peak memory is its own.
            _ => chosen.iter().map(|workload| self.delegate(workload)).collect::<Result<_, _>>()?,
        };
        for new in &mut benchmarks {
            let Some(old) =
                baseline.iter().flat_map(|it| &it.benchmarks).find(|old| old.name == new.name)
            else {
                continue;
            };
            new.against_baseline = Some(new.rate / old.rate);
            let work = |it: &Figures| {
                (it.units, it.episode.as_ref().map(|episode| episode.digest.clone()))
            };
            if work(old) != work(new) {
                remark(format_args!(
                    "warning: `{}` did not do the same work as in the baseline",
                    new.name
                ));
            }
        }
        let results = Results {
            format: FORMAT,
            version: env!("CARGO_PKG_VERSION").to_owned(),
            threads: self.threads,
            benchmarks,
        };
        Ok(if self.json {
            writeln!(out, "{}", serde_json::json!(results))
        } else {
            table(&results.benchmarks, out)
        }?)
    }

    fn chosen(&self) -> Result<Vec<&'static Workload>, Failure> {
        let find = |name: &String| {
            WORKLOADS.iter().find(|workload| workload.name == name).ok_or_else(|| {
                let help =
                    suggest(name, WORKLOADS.iter().map(|workload| workload.name), "benchmarks");
                Failure::bad_input(format!(
                    "error: there is no benchmark `{name}`\n  = help: {help}"
                ))
            })
        };
        if self.names.is_empty() {
            Ok(WORKLOADS.iter().collect())
        } else {
            self.names.iter().map(find).collect()
        }
    }

    fn measure(&self, workload: &Workload) -> Result<Figures, Failure> {
        match workload.work {
            Work::World { set, units } => {
                let mut request = self.changes.request(workload.name, None);
                request.set.splice(0..0, set());
                let world = CATALOG.load(&request).map_err(Failure::bad_input)?;
                measure::episode(workload, world, units, self.threads.into())
            }
            Work::Query { .. } if self.changes.arguments().next().is_some() => {
                Err(Failure::bad_input(format!(
                    "error: `{}` is a query, and takes no settings\n  = help: name the benchmarks that they are for",
                    workload.name
                )))
            }
            Work::Query { clauses, goal, times } => {
                measure::query(workload, &clauses(), goal, times)
            }
        }
    }

    fn delegate(&self, workload: &Workload) -> Result<Figures, Failure> {
        let (program, first) = super::launcher()?;
        let mut command = Command::new(program);
        command.args(first);
        command.args(["bench", workload.name, "--json", &format!("--threads={}", self.threads)]);
        let output = command.args(self.changes.arguments()).stdin(Stdio::null()).output()?;
        let results = serde_json::from_slice::<Results>(&output.stdout).ok();
        results.and_then(|mut results| results.benchmarks.pop()).ok_or_else(|| {
            let message = String::from_utf8_lossy(&output.stderr);
            if output.status.code() == Some(2) {
                Failure::bad_input(message)
            } else {
                Failure::failed(message)
            }
        })
    }
}

fn read_baseline(path: &Path) -> Result<Results, Failure> {
    let text = consa_load::read_text(path);
    let results = text
        .and_then(|text| serde_json::from_str::<Results>(&text).map_err(|error| error.to_string()));
    let results = results.and_then(|it| {
        if it.format > FORMAT { Err("it is from a newer consa".to_owned()) } else { Ok(it) }
    });
    results.map_err(|cause| {
        let help = "a baseline is what `consa bench --json` prints";
        Failure::bad_input(format!(
            "error: cannot read `{}`: {cause}\n  = help: {help}",
            path.display()
        ))
    })
}

fn table(benchmarks: &[Figures], out: &mut impl Write) -> io::Result<()> {
    writeln!(out, "{:12}{:>26}{:>18}{:>9}   % of the frame", "", "rate", "frame, ms", "peak")?;
    writeln!(
        out,
        "{:12}{:>26}{:>9}{:>9}{:>9}   sense deliver monitor deliberate act record",
        "", "a CPU second", "median", "99%", "MB"
    )?;
    for Figures { name, unit, rate, peak_bytes, episode, against_baseline, .. } in benchmarks {
        let decimals = if *rate < 100.0 { 2 } else { 0 };
        let mut line = format!("{name:12}{rate:>14.decimals$} {unit:11}");
        line += &episode.as_ref().map_or_else(
            || " ".repeat(18),
            |it| format!("{:9.3}{:9.3}", it.frame_ms_median, it.frame_ms_p99),
        );
        line += &format!("{:9.0}  ", *peak_bytes as f64 / 1e6);
        for (phase, share) in episode.iter().flat_map(|it| &it.phases) {
            line += &format!(" {:1$.0}", 100.0 * share.as_f64().unwrap_or_default(), phase.len());
        }
        if let Some(ratio) = against_baseline {
            line = format!("{line:111}  {ratio:.2}× the baseline");
        }
        writeln!(out, "{}", line.trim_end())?;
    }
    Ok(())
}
