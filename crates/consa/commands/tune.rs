//! `consa tune`.

use std::io::Write;

use consa_lab::{Config, Knob, Tuned, Tuning, Values, Verdict};
use consa_logic::Term;
use serde_json::{Map, Value, json};

use super::lab::progress_bar;
use super::search::{Search, trial_heading, trial_line};
use super::{Failure, remark};

/// Search for the values that give the best measure, try them on fresh seeds, and write a config
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  consa tune escort --param teamwork.threshold=0:10 --maximize reward --budget 20000 --out best.ron
  consa tune battlefield --param teamwork.threshold=0:20 --param argument.threshold=0:4 --maximize survivors --budget 2000 --out best.ron
  consa run battlefield --config best.ron")]
pub(crate) struct Tune {
    /// A parameter or setting to tune, and its range or its values: NAME=LO:HI or NAME=A,B,C
    #[arg(long, value_name = "NAME=VALUES", required = true)]
    param: Vec<Knob>,
    #[command(flatten)]
    search: Search,
}

impl Tune {
    pub(crate) fn execute(self, out: &mut impl Write) -> Result<(), Failure> {
        let Self { param: knobs, search } = self;
        let ((bench, world), (measure, maximise)) = (search.open()?, search.aim());
        let ranges = Vec::from_iter(knobs.iter().map(Knob::to_string)).join(" and ");
        let (budget, seed, bar) = (search.budget, search.seed.into(), progress_bar(search.budget));
        let tuning = Tuning { bench, knobs, measure: measure.clone(), maximise, budget, seed };
        let tuned = tuning.run(&|runs| bar.set_position(runs))?;
        drop(bar);
        let (account, flags) = (account(&tuned, &measure), search.flags());
        let opening =
            format!("Tuned on {}{flags}, over {ranges}, in {} runs.", world.name, tuned.runs);
        search.write(&Config {
            comments: [opening].into_iter().chain(account.clone()).collect(),
            set: tuned.best.iter().map(|(name, value)| (name.clone(), value.to_string())).collect(),
            rules: Vec::new(),
        })?;
        let is_kept = matches!(tuned.verdict, Verdict::Unbeaten | Verdict::Rejected(..));
        if !search.json {
            tuned.best.iter().try_for_each(|pair| writeln!(out, "{}", assignment(pair)))?;
            return Ok(writeln!(
                out,
                "\n{}\n\nWrote {}{}, for `--config`.",
                account.join("\n"),
                if is_kept { "the present values to " } else { "" },
                search.out.display(),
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
}

fn assignment((name, value): &(String, Term)) -> String {
    format!("{name} = {}", Config::literal(&value.to_string()))
}

fn object(values: &Values) -> Map<String, Value> {
    let json = |value: &Term| value.as_f64().map_or_else(|| json!(value), consa_engine::number);
    values.iter().map(|(name, value)| (name.clone(), json(value))).collect()
}

/// The trial's result, line by line.
fn account(tuned: &Tuned, measure: &str) -> Vec<String> {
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
    let mut lines = vec![trial_heading(measure, &tuned.seeds), trial_line("before", trial.before)];
    if !matches!(tuned.verdict, Verdict::Unbeaten) {
        let when = if matches!(tuned.verdict, Verdict::Rejected(..)) { "found" } else { "after" };
        lines.extend([trial_line(when, trial.after), trial_line("change", trial.change)]);
    }
    lines.push(verdict);
    lines
}
