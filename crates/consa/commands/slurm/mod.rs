//! Submitting a sweep to Slurm.

mod options;

use std::path::Path;
use std::process::{Command, Stdio};

pub(super) use self::options::{MAX_SHARDS, Options};
use super::{Failure, remark};

/// A sweep as a job array.
pub(super) struct Array<'a> {
    pub(super) folder: &'a Path,
    /// What follows `consa sweep`, apart from the shard and the threads.
    pub(super) arguments: Vec<String>,
    pub(super) runs: u64,
    pub(super) threads: Option<u16>,
    pub(super) options: Options,
}

/// A job that Slurm took.
pub(super) struct Job {
    pub(super) id: u64,
    /// Whether `sbatch` waited for it, and it failed.
    pub(super) has_failed: bool,
}

impl Array<'_> {
    pub(super) fn shards(&self) -> u64 {
        self.options.shards.min(self.runs)
    }

    /// Submits the array and the merge. The scripts stay in the sweep's `slurm` directory, and so
    /// does the jobs' output unless the options send it elsewhere.
    pub(super) fn submit(&self) -> Result<[Job; 2], Failure> {
        let ((program, first), here) = (super::launcher()?, std::env::current_dir()?);
        let quote =
            |words: &[&str]| shlex::try_join(words.iter().copied()).map_err(Failure::bad_input);
        let words =
            Vec::from_iter([program].into_iter().chain(first).map(|it| it.to_string_lossy()));
        let consa = quote(&Vec::from_iter(words.iter().map(AsRef::as_ref)))?;
        let go = quote(&["cd", &here.to_string_lossy()])?;
        let threads = self
            .threads
            .map_or_else(|| "${SLURM_CPUS_PER_TASK:-1}".to_owned(), |threads| threads.to_string());
        let arguments = quote(&self.arguments.iter().map(String::as_str).collect::<Vec<_>>())?;
        let (options, shards) = (&self.options, self.shards());
        let sweep = format!(
            "{consa} sweep --shard \"$SLURM_ARRAY_TASK_ID/{shards}\" --threads \"{threads}\" {arguments}",
        );
        let (base, mut shared) =
            (here.join(options.chdir.as_deref().unwrap_or_default()), options.rest.clone());
        shared.extend(options.chdir.iter().map(|folder| format!("--chdir={folder}")));
        for (name, pattern) in [("output", &options.output), ("error", &options.error)] {
            if let Some(pattern) = pattern {
                shared.push(format!("--{name}={}", prepare_log(&base, pattern)?));
            }
        }

        let throttle = options.throttle.map_or_else(String::new, |most| format!("%{most}"));
        let own = [format!("--array=1-{shards}{throttle}")];
        let array = self
            .sbatch("shard", &format!("{go} && exec {sweep}"), &[&shared[..], &own].concat())
            .map_err(|failure| with_help(failure, |refusal| size_help(refusal, shards)))?;
        // Even if a task fails or runs out of time, the merge reports what is missing.
        shared.push(format!("--dependency=afterany:{}", array.id));
        shared.extend(options.waits.then(|| "--wait".to_owned()));
        let merge = format!("{consa} merge -- {}", quote(&[&self.folder.to_string_lossy()])?);
        let unmerged = format!("the array is job {}; run `consa merge` when it is done", array.id);
        let merge = self
            .sbatch("merge", &format!("{go} && exec {merge}"), &shared)
            .map_err(|failure| with_help(failure, |_| Some(unmerged)))?;
        Ok([array, merge])
    }

    fn sbatch(&self, name: &str, command: &str, options: &[String]) -> Result<Job, Failure> {
        let folder = std::path::absolute(self.folder.join("slurm"))?;
        let script = folder.join(format!("{name}.sh"));
        std::fs::create_dir_all(&folder)?;
        consa_lab::replace_file(&script, |out| writeln!(out, "#!/bin/sh\n{command}"))?;
        // Later options replace these. Jobs that are given one log must not wipe each other's lines.
        let defaults = [
            format!("--job-name=consa-{name}"),
            format!("--output={}", prepare_log(&folder, &format!("{name}-%j.log"))?),
            "--open-mode=append".to_owned(),
        ];
        let mut sbatch = Command::new("sbatch");
        sbatch.args(defaults).args(options).arg("--parsable").arg(script);
        for (variable, _) in options::VARIABLES {
            sbatch.env_remove(variable);
        }
        let output = sbatch.stdin(Stdio::null()).output().map_err(|error| {
            Failure::bad_input(format!("error: cannot run `sbatch`: {error}\n  help: submit from a node that has Slurm, or use `--shard`"))
        })?;
        let [said, complaint] =
            [&output.stdout, &output.stderr].map(|bytes| String::from_utf8_lossy(bytes));
        let id = said.lines().rev().find_map(|line| line.split(';').next()?.parse().ok());
        let problem = if output.status.success() { "gave no id for" } else { "did not take" };
        id.map(|id| Job { id, has_failed: !output.status.success() }).ok_or_else(|| {
            Failure::bad_input(format!(
                "error: sbatch {problem} the {name} job:\n{}",
                complaint.trim_end()
            ))
        })
    }
}

/// Makes a log's directory, without which a job fails and leaves no word. Gives the log's whole
/// pattern, from one that may be relative to `base`.
fn prepare_log(base: &Path, pattern: &str) -> Result<String, Failure> {
    if pattern.eq_ignore_ascii_case("none") {
        return Ok(pattern.to_owned());
    }
    let own = Path::new(pattern).parent().unwrap_or(Path::new(""));
    if own.to_string_lossy().contains(['%', '\\']) {
        remark(format!(
            "warning: `{}` is a pattern, so it is not made: unless it exists, jobs may fail with no log",
            own.display()
        ));
    } else {
        let folder = base.join(own);
        std::fs::create_dir_all(&folder).map_err(|error| Failure::cannot_write(&folder, error))?;
    }
    // Slurm takes the whole path for a pattern. A backslash anywhere turns every `%` off.
    let base = base.to_string_lossy();
    let base = match base.contains('\\') || pattern.contains('\\') {
        true => base.replace('\\', "\\\\"),
        false => base.replace('%', "%%"),
    };
    Ok(Path::new(&base).join(pattern).display().to_string())
}

/// What to do about an array that was refused for its size. Slurm's own words do not name the limit.
fn size_help(refusal: &str, shards: u64) -> Option<String> {
    let limit = || {
        let config = Command::new("scontrol").args(["show", "config"]).output().ok()?.stdout;
        let config = String::from_utf8_lossy(&config);
        let line = config.lines().find_map(|line| line.strip_prefix("MaxArraySize"))?;
        line.trim_matches([' ', '=']).parse::<u64>().ok()
    };
    // The highest index must be below the limit, and shards count from 1.
    refusal.contains("Invalid job array specification").then(|| match limit() {
        Some(0 | 1) => "this cluster's MaxArraySize allows no arrays, so use `--shard`".to_owned(),
        Some(limit) if limit <= shards => {
            format!(
                "this cluster's MaxArraySize is {limit}, so give `--shards {}` or fewer",
                limit - 1
            )
        }
        _ => {
            "give fewer `--shards`: see MaxArraySize and max_array_tasks in `scontrol show config`"
                .to_owned()
        }
    })
}

fn with_help(failure: Failure, help: impl FnOnce(&str) -> Option<String>) -> Failure {
    let Failure::BadInput(message) = failure else { return failure };
    let help = help(&message).map_or_else(String::new, |help| format!("\n  help: {help}"));
    Failure::BadInput(message + &help)
}
