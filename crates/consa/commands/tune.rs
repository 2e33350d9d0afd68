//! `consa tune`.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use consa_lab::{Estimate, Knob, Tuned, Tuning, Values, Verdict};
use consa_logic::Term;
use serde_json::{Map, Value, json};

use super::lab::{Subject, progress_bar};
use super::{Failure, remark};

/// Search for the values that give the best measure, try them on fresh seeds, and write a config
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  consa tune escort --param teamwork.threshold=0:10 --maximize reward --budget 20000 --out best.ron
  consa tune battlefield --param teamwork.threshold=0:20 --param argument.threshold=0:4 --maximize survivors --budget 2000 --out best.ron
  consa run battlefield --config best.ron")]
#[command(group = clap::ArgGroup::new("aim").required(true))]
pub(crate) struct Tune {
    /// A parameter or setting to tune, and its range
    #[arg(long, value_name = "NAME=LO:HI", required = true)]
    param: Vec<Knob>,
    /// The measure to make as large as can be
    #[arg(long, value_name = "MEASURE", group = "aim", alias = "maximise")]
    maximize: Option<String>,
    /// The measure to make as small as can be
    #[arg(long, value_name = "MEASURE", group = "aim", alias = "minimise")]
    minimize: Option<String>,
    /// The most episodes to run, of which 30% compare before and after
    #[arg(long, value_name = "RUNS", default_value_t = 1000, value_parser = clap::value_parser!(u64).range(Tuning::LEAST_BUDGET..=1_000_000_000))]
    budget: u64,
    /// The first seed to use
    #[arg(long, value_name = "N", default_value_t = 1)]
    seed: u32,
    /// The config file to write
    #[arg(long, value_name = "FILE")]
    out: PathBuf,
    /// Print the result as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    subject: Subject,
}

impl Tune {
    pub(crate) fn execute(self, out: &mut impl Write) -> Result<(), Failure> {
        let (bench, measure) = (
            self.subject.bench(),
            self.maximize.clone().or(self.minimize.clone()).unwrap_or_default(),
        );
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
        if let Some(problem) = problem {
            return Err(Failure::cannot_write(&self.out, problem));
        }
        let (maximise, bar) = (self.maximize.is_some(), progress_bar(self.budget));
        let tuning = Tuning {
            bench,
            knobs: self.param.clone(),
            measure: measure.clone(),
            maximise,
            budget: self.budget,
            seed: self.seed.into(),
        };
        let tuned = tuning.run(&|runs| bar.set_position(runs))?;
        drop(bar);
        let account = account(&tuned, &measure);
        consa_lab::replace_file(&self.out, |file| {
            self.write_config(&tuned, &world.name, &account, file)
        })?;
        let is_kept = matches!(tuned.verdict, Verdict::Unbeaten | Verdict::Rejected(..));
        if !self.json {
            tuned.best.iter().try_for_each(|pair| writeln!(out, "{}", assignment(pair)))?;
            return Ok(writeln!(
                out,
                "\n{}\n\nWrote {}{}, for `--config`.",
                account.join("\n"),
                if is_kept { "the present values to " } else { "" },
                self.out.display(),
            )?);
        }
        let Tuned { best, verdict, trial, seeds, runs } = &tuned;
        let rejected = match verdict {
            Verdict::Rejected(values, trial) => {
                json!({ "values": object(values), "after": trial.after, "change": trial.change })
            }
            _ => Value::Null,
        };
        let result = json!({
            "best": object(best), "before": trial.before, "after": trial.after, "change": trial.change,
            "within_noise": !trial.is_clear, "kept": is_kept, "rejected": rejected,
            "seeds": [seeds.start, seeds.end - 1], "runs": runs,
        });
        remark(account.last().filter(|_| !trial.is_clear).map_or("", String::as_str));
        Ok(writeln!(out, "{result}")?)
    }

    fn write_config(
        &self,
        tuned: &Tuned,
        world: &str,
        account: &[String],
        file: &mut dyn Write,
    ) -> io::Result<()> {
        let ranges: Vec<String> = self.param.iter().map(Knob::to_string).collect();
        let fixed = self.subject.arguments();
        let flags =
            fixed[..fixed.len() - 2].iter().map(|flag| format!(" {flag}")).collect::<String>();
        let opening = format!(
            "Tuned on {world}{flags}, over {}, in {} runs.",
            ranges.join(" and "),
            tuned.runs
        );
        for line in [opening].iter().chain(account) {
            writeln!(file, "// {}", line.replace(char::is_control, " "))?;
        }
        writeln!(file, "Config(\n    format: {},\n    set: {{", consa_load::FORMAT)?;
        tuned.best.iter().try_for_each(|(name, value)| {
            writeln!(file, "        {name:?}: {},", literal(value))
        })?;
        writeln!(file, "    }},\n)")
    }
}

fn is_config(path: &Path) -> bool {
    std::fs::read_to_string(path).is_ok_and(|text| text.is_empty() || text.contains("Config("))
}

/// A value as a config has it. A present one need not be a number.
fn literal(value: &Term) -> String {
    value.as_f64().map_or_else(|| format!("{:?}", value.to_string()), |number| number.to_string())
}

fn assignment((name, value): &(String, Term)) -> String {
    format!("{name} = {}", literal(value))
}

fn object(values: &Values) -> Map<String, Value> {
    let json = |value: &Term| value.as_f64().map_or_else(|| json!(value), consa_engine::number);
    values.iter().map(|(name, value)| (name.clone(), json(value))).collect()
}

/// The trial's result, line by line.
fn account(tuned: &Tuned, measure: &str) -> Vec<String> {
    let line = |when: &str, estimate: Estimate| {
        let (mean, decimals) = (estimate.mean, estimate.decimals().max(4));
        let interval = estimate.interval().map_or_else(
            || "the same on every seed".to_owned(),
            |(low, high)| format!("{low:.decimals$} to {high:.decimals$}"),
        );
        format!("  {when:7} {mean:9.decimals$}  ({interval})")
    };
    let (trial, verdict) = match &tuned.verdict {
        Verdict::Gain => (tuned.trial, "The gain is beyond the noise.".to_owned()),
        Verdict::WithinNoise => (
            tuned.trial,
            "The gain is within the noise: these values are not shown to be better than those you had."
                .to_owned(),
        ),
        Verdict::Unbeaten => (
            tuned.trial,
            "The gain is within the noise: nothing in the search beat the present values, so they are kept."
                .to_owned(),
        ),
        Verdict::Rejected(values, trial) => (
            **trial,
            format!(
                "The search found {}, which did worse{}, so the present values are kept.",
                values.iter().map(assignment).collect::<Vec<_>>().join(" and "),
                if trial.is_clear { "" } else { " (within the noise)" }
            ),
        ),
    };
    let mut lines = vec![
        format!(
            "{measure} on seeds {} to {}, which the search never saw, with 95% intervals:",
            tuned.seeds.start,
            tuned.seeds.end - 1
        ),
        line("before", trial.before),
    ];
    if !matches!(tuned.verdict, Verdict::Unbeaten) {
        let when = if matches!(tuned.verdict, Verdict::Rejected(..)) { "found" } else { "after" };
        lines.extend([line(when, trial.after), line("change", trial.change)]);
    }
    lines.push(verdict);
    lines
}
