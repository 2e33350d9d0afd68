//! `consa stress`.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use consa_lab::{Finding, Kind, Stressed, replace_file};
use serde_json::{Map, Value, json};

use super::interrupt::is_interrupted;
use super::lab::{Subject, progress_bar};
use super::output::refuse_input;
use super::{Failure, count, remark};

/// Run a world under random faults, check its invariants, and shrink any failure to a case
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  consa stress battlefield --runs 1000
  consa stress crew.ron --runs 10000 --faults loss,partition,crash --set teamwork.policy=always

Runs take the world and each of its cases in turn, unless --case names one.")]
pub(crate) struct Stress {
    #[command(flatten)]
    subject: Subject,
    /// How many episodes to run
    #[arg(long, value_name = "N", default_value_t = 1000, value_parser = clap::value_parser!(u32).range(1..=1 << 31))]
    runs: u32,
    /// The first episode's seed, which also decides its faults
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = clap::value_parser!(u32).range(..=1 << 31))]
    seed: u32,
    /// Inject only these: loss, duplication, reordering, partition, crash, panic, percept
    #[arg(long, value_name = "KIND,…", value_delimiter = ',')]
    faults: Vec<Kind>,
    /// Where to write the cases that replay failures [default: a new NAME-failures.ron]
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
    /// Print the counts as JSON
    #[arg(long)]
    json: bool,
}

impl Stress {
    pub(crate) fn execute(self, out: &mut impl Write) -> Result<(), Failure> {
        let stress = consa_lab::Stress::new(self.subject.bench(), &self.faults)?;
        remark(&stress.warnings);
        let path = self.out.clone().unwrap_or_else(|| unused(&stress.world().name));
        refuse_input(&path, |path| stress.world().was_read_from(path))?;
        // A folder that cannot be written in is found now, not after the runs.
        self.out.as_deref().map(consa_lab::Draft::beside).transpose()?;
        let (bar, first) = (progress_bar(self.runs.into()), u64::from(self.seed));
        let stressed = stress.run(first..first + u64::from(self.runs), |done| {
            bar.set_position(done);
            !is_interrupted()
        });
        drop(bar);
        let saved = match &stressed.findings[..] {
            [] => Ok(()),
            findings => replace_file(&path, |file| stress.write_cases(findings, &path, file)),
        };
        if self.json {
            writeln!(out, "{}", to_json(&stressed, &path))
        } else {
            describe(&stressed, &path, out)
        }?;
        saved?;
        if total_faults(&stressed) == 0 {
            remark("warning: no fault was injected, so this says nothing of how the world copes");
        }
        match stressed.failures {
            _ if is_interrupted() => {
                remark(format_args!("Interrupted after {} of {} runs.", stressed.runs, self.runs));
                Err(Failure::Interrupted)
            }
            0 => Ok(()),
            failures => Err(Failure::failed(format!(
                "error: {} failed; see `{}`",
                count(failures as usize, "run"),
                path.display()
            ))),
        }
    }
}

/// A name for the file of failures that no file has yet.
fn unused(world: &str) -> PathBuf {
    let numbered = (2..).map(|number| format!("{world}-failures-{number}.ron"));
    let mut names =
        [format!("{world}-failures.ron")].into_iter().chain(numbered).map(PathBuf::from);
    names.find(|name| !name.exists()).expect("there is no last number")
}

fn total_faults(stressed: &Stressed) -> u64 {
    stressed.faults.iter().map(|(_, count)| count).sum()
}

fn to_json(stressed: &Stressed, path: &Path) -> Value {
    let kinds: Map<_, _> = stressed
        .faults
        .iter()
        .map(|&(kind, count)| (kind.name().to_owned(), count.into()))
        .collect();
    let paths: Map<_, _> =
        stressed.paths.iter().map(|&(name, count)| (name.to_owned(), count.into())).collect();
    let finding = |Finding { name, account, runs, faults, seed, .. }: &Finding| {
        json!({
            "file": path.to_string_lossy(), "case": name, "about": account,
            "runs": runs, "seed": seed, "faults": faults.len(),
        })
    };
    json!({
        "runs": stressed.runs,
        "faults": total_faults(stressed),
        "violations": stressed.violations,
        "failed_runs": stressed.failures,
        "faults_by_kind": kinds,
        "paths": paths,
        "findings": stressed.findings.iter().map(finding).collect::<Vec<_>>(),
    })
}

fn describe(stressed: &Stressed, path: &Path, out: &mut impl Write) -> io::Result<()> {
    writeln!(out, "Faults injected")?;
    stressed
        .faults
        .iter()
        .try_for_each(|(kind, count)| writeln!(out, "  {:22}{count:>9}", kind.name()))?;
    writeln!(out, "\nRuns that reached each rare path")?;
    let (reached, missed): (Vec<_>, Vec<_>) =
        stressed.paths.iter().partition(|(_, count)| *count > 0);
    reached.iter().try_for_each(|(name, count)| writeln!(out, "  {name:22}{count:>9}"))?;
    if !missed.is_empty() {
        writeln!(
            out,
            "  never: {}",
            missed.iter().map(|path: &(&str, u64)| path.0).collect::<Vec<_>>().join(", ")
        )?;
    }
    for Finding { name, account, runs, drawn, faults, seed, case, .. } in &stressed.findings {
        let case = case.as_ref().map_or_else(String::new, |case| format!(" of case {case}"));
        writeln!(out, "\nFAILED in {}: {account}", count(*runs as usize, "run"))?;
        writeln!(
            out,
            "  Seed {seed}{case} needs {} of its {}{}",
            faults.len(),
            count(*drawn, "fault"),
            if faults.is_empty() { "." } else { ":" }
        )?;
        faults.iter().try_for_each(|fault| writeln!(out, "    {fault}"))?;
        let command = shlex::try_join(["consa", "run", &path.to_string_lossy(), "--case", name]);
        writeln!(out, "  To see it: {}", command.unwrap_or_default())?;
    }
    let counts = [
        (stressed.runs, "run"),
        (total_faults(stressed), "fault"),
        (stressed.violations, "violation"),
    ];
    writeln!(out, "\n{}", counts.map(|(number, noun)| count(number as usize, noun)).join(", "))
}
