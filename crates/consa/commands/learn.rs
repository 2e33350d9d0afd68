//! `consa learn`.

use std::io::Write;

use consa_engine::Blueprint;
use consa_lab::{Basis, Comparison, Config, Learned, Learning, Lesson};
use serde_json::json;

use super::interrupt::is_interrupted;
use super::lab::progress_bar;
use super::search::{Search, trial_heading, trial_line};
use super::{Failure, count, remark};

/// Measure what decisions to speak and argue are worth, fit rules to that, and write them as a config
#[derive(clap::Args)]
#[command(after_help = "\
Ctrl-C stops it, and writes the best rules so far.

Examples:
  consa learn escort --set estimates=false --maximize reward --budget 40000 --out escort.ron
  consa learn soccer --team left --maximize goal_difference --budget 2000 --out left.ron
  consa run escort --set estimates=false --config escort.ron")]
pub(crate) struct Learn {
    #[command(flatten)]
    search: Search,
    /// A team whose members are to learn [default: everybody; or the first team, if some share no member]
    #[arg(long, value_name = "NAME")]
    team: Vec<String>,
    /// One more goal that rules may turn on. `X` is its number or name if it has one, and `Me` is the agent
    #[arg(long, value_name = "GOAL")]
    input: Vec<String>,
}

impl Learn {
    pub(crate) fn execute(self, out: &mut impl Write) -> Result<(), Failure> {
        let Self { search, team: teams, input: inputs } = self;
        let ((bench, world), (measure, maximise)) = (search.open()?, search.aim());
        let (budget, seed, bar) = (search.budget, search.seed.into(), progress_bar(search.budget));
        let learning = Learning { bench, measure, maximise, budget, seed, teams, inputs };
        // From here on, the first Ctrl-C only asks to stop.
        is_interrupted();
        let learned = learning.run(&|runs| {
            bar.set_position(runs);
            !is_interrupted()
        })?;
        drop(bar);
        if let ([], [team]) = (&learning.teams[..], &learned.teams[..]) {
            remark(format!(
                "Only `{team}` learned, since the teams may be rivals. `--team` names others."
            ));
        }
        for input in &learned.idle_inputs {
            remark(format!(
                "warning: `{input}` never had an answer in an agent's beliefs, or met an error"
            ));
        }
        if learned.trial.is_none() && !learned.is_adopted {
            remark("Stopped early, with no rule yet, so nothing is written.");
            return Err(Failure::Interrupted);
        }
        let (account, measure) = (account(&learned, &learning.measure), &learning.measure);
        let lessons = if learned.is_adopted { &learned.lessons[..] } else { &[] };
        let rules = Vec::from_iter(lessons.iter().flat_map(|lesson| lines(lesson, measure)));
        let opening =
            format!("Learned on {}{}, in {} runs.", world.name, search.flags(), learned.runs);
        let earlier = world.rules.iter().rev().flat_map(|text| text.trim().lines());
        search.write(&Config {
            comments: [opening].into_iter().chain(account.clone()).collect(),
            set: footing(&world),
            rules: rules
                .iter()
                .cloned()
                .chain(earlier.map(|line| line.trim().to_owned()))
                .collect(),
        })?;
        if search.json {
            writeln!(out, "{}", as_json(&learned))?;
            remark(account.last().filter(|_| !learned.is_adopted).map_or("", String::as_str));
        } else {
            let what = if learned.is_adopted {
                count(lessons.len(), "rule")
            } else {
                "the present policy".to_owned()
            };
            let wrote = format!("Wrote {what} to {}, for `--config`.", search.out.display());
            let parts = [rules.join("\n"), account.join("\n"), wrote];
            writeln!(
                out,
                "{}",
                Vec::from_iter(parts.into_iter().filter(|it| !it.is_empty())).join("\n\n")
            )?;
        }
        learned.trial.map(drop).ok_or(Failure::Interrupted)
    }
}

/// The policies and thresholds that were set, which decide wherever no rule does.
fn footing(world: &Blueprint) -> Vec<(String, String)> {
    let is_footing = |name: &str| {
        [".policy", ".threshold"].iter().any(|end| name.ends_with(end))
            && world.changes.iter().any(|(changed, _)| changed == name)
    };
    let footing = world.settings.iter().filter(|(name, _)| is_footing(name));
    footing.map(|(name, value)| (name.clone(), value.to_string())).collect()
}

fn lines(Lesson { clause, evidence }: &Lesson, measure: &str) -> [String; 2] {
    let &Basis { changed, is_of_runs, mean } = evidence;
    let changed = count(changed, if is_of_runs { "run" } else { "decision" });
    let (way, mean) = (if mean > 0.0 { "rose" } else { "fell" }, format!("{:.1e}", mean.abs()));
    let mean: f64 = mean.parse().unwrap_or_default();
    let comment = format!("% Fitted to {changed}, in which {measure} {way} by {mean} on average.");
    [comment.replace(char::is_control, " "), clause.clone()]
}

/// The trial's result, line by line.
fn account(learned: &Learned, measure: &str) -> Vec<String> {
    let Some((trial, seeds)) = &learned.trial else {
        return vec!["Stopped early. Each change passed a check on seeds of its own, but there was no last trial.".to_owned()];
    };
    let mut lines = vec![trial_heading(measure, seeds), trial_line("before", trial.before)];
    if learned.lessons.is_empty() {
        lines.push(String::from(match learned.has_decisions {
            true => "No rule beat the present policy, so that is kept.",
            false => "No decision came up under `selective` or `watchful`, so there was nothing to learn.",
        }));
        return lines;
    }
    let (when, verdict) = match learned.is_adopted {
        true => ("after", "The gain is beyond the noise."),
        false => (
            "found",
            "The rules that were found did not clearly beat the present policy, so that is kept.",
        ),
    };
    lines.extend([
        trial_line(when, trial.after),
        trial_line("change", trial.change),
        verdict.to_owned(),
    ]);
    lines
}

fn as_json(Learned { lessons, trial, is_adopted, runs, .. }: &Learned) -> serde_json::Value {
    let clauses = Vec::from_iter(lessons.iter().map(|lesson| &lesson.clause));
    let (found, seeds) = trial.clone().unzip();
    let kept = found.map(|it| if *is_adopted { it } else { Comparison::unchanged(it.before) });
    let rejected = found.filter(|_| !is_adopted && !clauses.is_empty());
    json!({
        "rules": if *is_adopted { &clauses[..] } else { &[] },
        "before": kept.map(|it| it.before), "after": kept.map(|it| it.after), "change": kept.map(|it| it.change),
        "within_noise": kept.map(|it| !it.is_clear), "kept": !is_adopted,
        "rejected": rejected.map(|it| json!({"rules": clauses, "after": it.after, "change": it.change})),
        "seeds": seeds.map(|it| [it.start, it.end - 1]), "runs": runs,
    })
}
