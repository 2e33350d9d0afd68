//! Submitting a sweep to Slurm.

use std::path::Path;
use std::process::{Command, Stdio};

use super::Failure;

/// A sweep as a job array.
pub(super) struct Array<'a> {
    pub(super) folder: &'a Path,
    /// What follows `consa sweep`, apart from the shard and the threads.
    pub(super) arguments: Vec<String>,
    pub(super) shards: u64,
    pub(super) threads: Option<u16>,
}

impl Array<'_> {
    /// Submits the array and the merge, with the user's `options`, and gives their job ids. The
    /// scripts and the jobs' output stay in the sweep's `slurm` directory.
    pub(super) fn submit(&self, options: &[String]) -> Result<[String; 2], Failure> {
        let words = |text: &String| {
            shlex::split(text).ok_or_else(|| {
                Failure::bad_input(format!("error: `--sbatch {text}` has an unclosed quote"))
            })
        };
        let options = options.iter().map(words).collect::<Result<Vec<_>, _>>()?.concat();
        let (consa, here) = (std::env::current_exe()?, std::env::current_dir()?);
        let quote =
            |words: &[&str]| shlex::try_join(words.iter().copied()).map_err(Failure::bad_input);
        let (go, consa) = (quote(&["cd", &here.to_string_lossy()])?, consa.to_string_lossy());
        let threads = self
            .threads
            .map_or_else(|| "${SLURM_CPUS_PER_TASK:-1}".to_owned(), |threads| threads.to_string());
        let arguments = quote(&self.arguments.iter().map(String::as_str).collect::<Vec<_>>())?;
        let sweep = format!(
            "{} --shard \"$SLURM_ARRAY_TASK_ID/{}\" --threads \"{threads}\" {arguments}",
            quote(&[&consa, "sweep"])?,
            self.shards
        );
        let array = self.sbatch(
            "shard",
            &format!("{go} && exec {sweep}"),
            &options,
            format!("--array=1-{}", self.shards),
        )?;
        // Even if a task fails or runs out of time, the merge reports what is missing.
        let merge = quote(&[&consa, "merge", "--", &self.folder.to_string_lossy()])?;
        let merge = self.sbatch(
            "merge",
            &format!("{go} && exec {merge}"),
            &options,
            format!("--dependency=afterany:{array}"),
        );
        let unmerged = |failure| match failure {
            Failure::BadInput(message) => Failure::BadInput(format!(
                "{message}\n  help: the array is job {array}; run `consa merge` when it is done"
            )),
            other => other,
        };
        Ok([array.clone(), merge.map_err(unmerged)?])
    }

    fn sbatch(
        &self,
        name: &str,
        command: &str,
        options: &[String],
        own: String,
    ) -> Result<String, Failure> {
        let folder = std::path::absolute(self.folder.join("slurm"))?;
        let script = folder.join(format!("{name}.sh"));
        std::fs::create_dir_all(&folder)?;
        consa_lab::replace_file(&script, |out| writeln!(out, "#!/bin/sh\n{command}"))?;
        // The user's options come after the defaults, which they may replace, and before what is essential.
        let defaults = [format!("--job-name=consa-{name}"), format!("--output={name}-%j.log")];
        let mut sbatch = Command::new("sbatch");
        sbatch
            .arg("--chdir")
            .arg(&folder)
            .args(defaults)
            .args(options)
            .args(["--parsable", &own])
            .arg(script);
        let output = sbatch.stdin(Stdio::null()).output().map_err(|error| {
            Failure::bad_input(format!("error: cannot run `sbatch`: {error}\n  help: submit from a node that has Slurm, or use `--shard`"))
        })?;
        let [said, complaint] =
            [&output.stdout, &output.stderr].map(|bytes| String::from_utf8_lossy(bytes));
        let id = said
            .lines()
            .last()
            .and_then(|line| line.split(';').next())
            .filter(|id| output.status.success() && id.parse::<u64>().is_ok());
        id.map(String::from).ok_or_else(|| {
            Failure::bad_input(format!(
                "error: sbatch did not take the {name} job:\n{}",
                complaint.trim_end()
            ))
        })
    }
}
