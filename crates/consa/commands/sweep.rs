//! `consa sweep` and `consa merge`.

use std::io::Write;
use std::path::PathBuf;

use consa_lab::{Axis, Design, Grid, Reading, Shard};

use super::lab::{Subject, progress_bar};
use super::{Failure, count, remark, slurm};

/// Run every combination of some values on the same seeds, and report the results
#[derive(clap::Args)]
#[command(after_help = "\
It writes runs.csv, summary.csv and report.html. The same command again resumes it, and with more seeds extends it.

Examples:
  consa sweep escort --vary teamwork.policy=silent,always,selective --vary message_cost=0:1:0.1 --seeds 200 --out talk
  consa sweep battlefield --vary radio.loss=0:0.5:0.1 --seeds 100 --out loss --shard 2/8
  consa sweep soccer --vary left.argument.threshold=0:4:1 --seeds 500 --out big --slurm --sbatch=--time=1:00:00")]
pub(crate) struct Sweep {
    /// A parameter or setting, and its values: NAME=A,B,C or NAME=LO:HI:STEP, which includes HI. `case=A,B` goes through cases
    #[arg(long, value_name = "NAME=VALUES")]
    vary: Vec<Axis>,
    /// Run each combination on the seeds from 1 to this
    #[arg(long, value_name = "N", default_value_t = 20, value_parser = clap::value_parser!(u64).range(1..))]
    seeds: u64,
    /// The directory to write
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    /// Run only the I-th of N shares, from 1. When all are done, run `consa merge`
    #[arg(long, value_name = "I/N", conflicts_with = "slurm")]
    shard: Option<Shard>,
    /// Submit the sweep to Slurm, as a job array with a merge after it
    #[arg(long)]
    slurm: bool,
    /// With --slurm: how many tasks the array has [default: 16, or N with --sbatch=--array=1-N]
    #[arg(long, value_name = "N", requires = "slurm", value_parser = clap::value_parser!(u64).range(1..=slurm::MAX_SHARDS))]
    shards: Option<u64>,
    /// With --slurm: an option of your own for sbatch, such as --sbatch=--partition=short
    #[arg(long, value_name = "OPTION", requires = "slurm", allow_hyphen_values = true)]
    sbatch: Vec<String>,
    #[command(flatten)]
    reading: ReadingFlags,
    #[command(flatten)]
    subject: Subject,
}

/// The flags that say how to read the results. The directory keeps them.
#[derive(clap::Args, Default)]
struct ReadingFlags {
    /// Compare each point, seed by seed, with the one that has this value in place of its own
    #[arg(long, value_name = "NAME=VALUE")]
    baseline: Vec<String>,
    /// Find the points that give most of this measure for their messages, and write a config for each
    #[arg(long, value_name = "MEASURE", alias = "maximise", conflicts_with = "minimize")]
    maximize: Option<String>,
    /// The same, for those that give least of it
    #[arg(long, value_name = "MEASURE", alias = "minimise")]
    minimize: Option<String>,
}

impl ReadingFlags {
    fn reading(&self) -> Reading {
        let measure = self.maximize.clone().or(self.minimize.clone());
        Reading {
            baseline: self.baseline.clone(),
            aim: measure.map(|it| (it, self.maximize.is_some())),
        }
    }
}

/// Gather a sweep's shards into runs.csv, find gaps and duplicates, and write its summary and report
#[derive(clap::Args)]
#[command(after_help = "Example:\n  consa merge loss")]
pub(crate) struct Merge {
    /// The sweep's directory
    dir: PathBuf,
    #[command(flatten)]
    reading: ReadingFlags,
}

impl Sweep {
    pub(crate) fn execute(self, out: &mut impl Write) -> Result<(), Failure> {
        let options =
            self.slurm.then(|| slurm::Options::new(&self.sbatch, self.shards)).transpose()?;
        let design = Design::new(self.subject.bench(), Grid(self.vary.clone()), self.seeds)?;
        let warnings = design.warnings.clone();
        let sweep = consa_lab::Sweep::open(design, self.reading.reading(), &self.out)?;
        remark(warnings);
        if let Some(options) = options {
            return self.submit(options, sweep.runs(), out);
        }
        let (bar, mut found, mut share) = (progress_bar(0), None, 0);
        let failed = sweep.run(self.shard, |done, total| {
            bar.set_length(total);
            bar.set_position(done);
            if found.is_none() {
                (found, share) = (Some(done), total);
                bar.reset_eta();
            }
        })?;
        drop(bar);
        if let Some(found @ 1..) = found {
            remark(format!("{} of {share} had been done already.", count(found as usize, "run")));
        }
        if self.shard.is_none() {
            return Merge { dir: self.out, reading: ReadingFlags::default() }.execute(out);
        }
        writeln!(
            out,
            "This shard's {} done. When all shards are, run `consa merge {}`.",
            if share == 1 { "1 run is".to_owned() } else { format!("{share} runs are") },
            self.out.display()
        )?;
        report_failures(failed)
    }

    fn submit(
        &self,
        options: slurm::Options,
        runs: u64,
        out: &mut impl Write,
    ) -> Result<(), Failure> {
        let own = [format!("--seeds={}", self.seeds), format!("--out={}", self.out.display())];
        let varied = self.vary.iter().map(|axis| format!("--vary={axis}"));
        let arguments = varied.chain(own).chain(self.subject.arguments()).collect();
        let threads = self.subject.threads;
        let job = slurm::Array { folder: &self.out, arguments, runs, threads, options };
        let [array, merge] = job.submit()?;
        writeln!(
            out,
            "Submitted job {}, an array of {}, and job {} to merge it into {}.",
            array.id,
            job.shards(),
            merge.id,
            self.out.display()
        )?;
        if merge.has_failed {
            return Err(Failure::failed(format!(
                "error: job {} failed\n  help: see its log, or run `consa merge {}`",
                merge.id,
                self.out.display()
            )));
        }
        Ok(())
    }
}

impl Merge {
    pub(crate) fn execute(self, out: &mut impl Write) -> Result<(), Failure> {
        let merged = consa_lab::merge(&self.dir, &self.reading.reading())?;
        let [runs, summary, report] =
            ["runs.csv", "summary.csv", "report.html"].map(|name| self.dir.join(name));
        writeln!(
            out,
            "{} in {}. See {} and {}.",
            count(merged.runs as usize, "run"),
            runs.display(),
            summary.display(),
            report.display()
        )?;
        if merged.duplicates > 0 {
            remark(format!(
                "warning: dropped {}",
                count(merged.duplicates as usize, "duplicate row")
            ));
        }
        if merged.missing > 0 {
            let gap = |gap: &std::ops::RangeInclusive<u64>| {
                if gap.start() == gap.end() {
                    gap.start().to_string()
                } else {
                    format!("{} to {}", gap.start(), gap.end())
                }
            };
            let (gaps, named) = (
                merged.gaps.iter().map(gap).collect::<Vec<_>>().join(", "),
                merged.gaps.iter().map(|gap| gap.end() - gap.start() + 1).sum::<u64>(),
            );
            let more = if named < merged.missing { " and more" } else { "" };
            let missing = count(merged.missing as usize, "run");
            return Err(Failure::failed(format!(
                "error: there are gaps, with {missing} missing: {gaps}{more}\n  help: give the sweep's command again to fill them"
            )));
        }
        report_failures(merged.failed)?;
        if merged.violated > 0 {
            let runs = count(merged.violated as usize, "run");
            return Err(Failure::failed(format!(
                "error: {runs} breached an invariant\n  help: see the `violations` column"
            )));
        }
        Ok(())
    }
}

fn report_failures(failed: u64) -> Result<(), Failure> {
    match failed {
        0 => Ok(()),
        _ => Err(Failure::failed(format!(
            "error: {} failed\n  help: each row's `reason` says why",
            count(failed as usize, "run")
        ))),
    }
}
