//! `consa whatif`.

use std::io::Write;
use std::path::PathBuf;
use std::sync::Arc;

use consa_engine::Blueprint;
use consa_lab::{Alternative, Bench, Comparison, Estimate, Supposition};
use consa_view::{Decided, Future, Log, Replayed};
use serde_json::{Map, Value, json};

use super::lab::{progress_bar, threads};
use super::output::{Output, is_same_file, refuse_input};
use super::{Failure, count, review};
use crate::catalog::CATALOG;

/// The most lines that are shown of each side, where two runs part.
const SHOWN: usize = 3;

/// Measure what a decision or an event in a log was worth, over many futures. With neither, list the decisions
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  consa run battlefield --log run.jsonl
  consa whatif run.jsonl
  consa whatif run.jsonl --decision 1 --seeds 100 --report whatif.html
  consa whatif run.jsonl --event 'Destroy(\"m2\")' --frame 200
  consa whatif run.jsonl --drop 1")]
#[command(group = clap::ArgGroup::new("otherwise"))]
#[command(group = clap::ArgGroup::new("message").args(["deliver", "drop"]))]
pub(crate) struct WhatIf {
    /// A file that `run --log` wrote
    log: PathBuf,
    /// Take each other choice in this decision
    #[arg(long, value_name = "N", group = "otherwise")]
    decision: Option<u64>,
    /// Put this one of them first: speak, wait, silent, argue or pass
    #[arg(long, requires = "decision", conflicts_with_all = ["event", "message"])]
    choice: Option<String>,
    /// Draw luck again from this frame, and count the futures in which the agent comes to the decision with the same beliefs
    #[arg(long, value_name = "FRAME", requires = "decision", conflicts_with_all = ["event", "message"])]
    since: Option<u32>,
    /// Have this happen too, as a world file's `happens` would write it
    #[arg(long, value_name = "HAPPENS", group = "otherwise", requires = "frame")]
    event: Option<String>,
    /// The frame of that event
    #[arg(long, value_name = "N", requires = "event", conflicts_with_all = ["decision", "message"])]
    frame: Option<u32>,
    /// Have this message arrive, the first time that it went astray
    #[arg(long, value_name = "MESSAGE", group = "otherwise")]
    deliver: Option<u64>,
    /// Have this message lost, the first time that it arrived
    #[arg(long, value_name = "MESSAGE", group = "otherwise")]
    drop: Option<u64>,
    /// Change that only for this hearer
    #[arg(long, value_name = "AGENT", requires = "message")]
    to: Option<String>,
    /// How many futures to run for each choice
    #[arg(long, value_name = "K", default_value_t = 100, value_parser = clap::value_parser!(u64).range(1..=1_000_000))]
    seeds: u64,
    /// Write a page with the two futures side by side
    #[arg(long, value_name = "FILE", requires = "otherwise")]
    report: Option<PathBuf>,
    /// Run this many episodes at once [default: one for each core]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=4096))]
    threads: Option<u16>,
    /// Print the result as JSON
    #[arg(long)]
    json: bool,
}

impl WhatIf {
    pub(crate) fn execute(self, out: &mut impl Write) -> Result<(), Failure> {
        let log = review::open_to_repeat(&self.log)?;
        let world = Arc::new(log.world(&CATALOG).map_err(Failure::bad_input)?);
        if let Replayed::Differs { frame, .. } = consa_view::replay(&log, world.clone())? {
            return Err(Failure::bad_input(format!(
                "error: the episode does not repeat its log from frame {frame}, so its futures would be another run's\n  \
                 help: write the log again with this consa. `consa replay` shows the difference"
            )));
        }
        let decisions = consa_view::decisions(&log, &world.library);
        let Some(supposition) = self.supposition() else { return list(&decisions, self.json, out) };
        let decided =
            self.decision.and_then(|_| decisions.iter().find(|it| it.number == self.decision));
        if let Some(path) = &self.report {
            refuse_input(path, |path| is_same_file(path, &self.log))?;
        }
        let question = self.question(&log, &world, supposition)?;
        let bar = progress_bar(self.seeds * question.courses.len() as u64);
        let alternatives = question.weigh(self.seeds, &|runs| bar.set_position(runs))?;
        drop(bar);

        let titles = question.courses[1..].iter().map(|it| match it.choice {
            Some(choice) => format!("Had it {}", Decided::verbs(choice)[1]),
            None => self.title(question.frame),
        });
        let titles = Vec::from_iter(["As it was".to_owned()].into_iter().chain(titles));
        let future = |place: usize| -> Result<Future, Failure> {
            Ok(Future::of(
                titles[place].clone(),
                question.episode(&question.courses[place])?,
                &world,
            ))
        };
        let both = [&future(0)?, &future(1)?];
        let opening =
            decided.map(|it| format!("In frame {}, {} {}.", it.frame, it.agent, it.sentence()));
        let effects =
            titles[1..].iter().zip(&alternatives).map(|(title, it)| self.effect(title, it));
        let account = Vec::from_iter(opening.into_iter().chain(effects).chain([partings(both)]));
        let account = account.join("\n\n").replace(|it: char| it.is_control() && it != '\n', " ");
        if let Some(path) = &self.report {
            let mut page = Output::create(path, |_| false)?;
            page.write(|page| consa_view::write_futures(&account, both, &world, page))?;
            page.finish()?;
        }
        if !self.json {
            return Ok(writeln!(out, "{account}")?);
        }
        let others = question.courses[1..].iter().zip(&alternatives);
        let others =
            others.map(|(course, it)| json!({"choice": course.choice, "measures": measures(it)}));
        let part = |in_deeds| Future::parting(both, in_deeds).map(|(frame, _)| frame);
        let result = json!({
            "decision": self.decision, "frame": question.frame, "agent": decided.map(|it| it.agent),
            "taken": question.courses[0].choice, "other": question.courses[1].choice,
            "futures": alternatives[0].futures, "measures": measures(&alternatives[0]),
            "others": Value::from_iter(others), "parts_at": part(false), "deeds_part_at": part(true),
        });
        Ok(writeln!(out, "{result}")?)
    }

    fn supposition(&self) -> Option<Supposition> {
        let (choice, since, to) = (self.choice.clone(), self.since, self.to.clone());
        let decision = self.decision.map(|number| Supposition::Decision { number, choice, since });
        let event = self.frame.zip(self.event.clone()).map(|(at, it)| Supposition::Event(at, it));
        let (message, arrives) = (self.deliver.or(self.drop), self.deliver.is_some());
        decision.or(event).or(message.map(|number| Supposition::Message { number, to, arrives }))
    }

    fn question(
        &self,
        log: &Log,
        world: &Arc<Blueprint>,
        supposition: Supposition,
    ) -> Result<consa_lab::WhatIf, Failure> {
        let (request, (seed, frames)) = (world.request.clone(), log.seed_and_frames());
        let bench = Bench {
            catalog: &CATALOG,
            request,
            frames: Some(frames),
            threads: threads(self.threads),
        };
        Ok(consa_lab::WhatIf::new(bench, (world.clone(), seed), supposition)?)
    }

    /// What is supposed, if it is no decision.
    fn title(&self, frame: u32) -> String {
        let to = self.to.as_ref().map_or_else(String::new, |name| format!(" to {name}"));
        match (&self.event, self.deliver, self.drop) {
            (_, Some(number), _) => format!("Had message {number}{to} arrived in frame {frame}"),
            (_, _, Some(number)) => format!("Had message {number}{to} been lost in frame {frame}"),
            (event, ..) => {
                format!("With {} in frame {frame}", event.as_deref().unwrap_or_default())
            }
        }
    }

    fn effect(&self, title: &str, Alternative { measures, futures }: &Alternative) -> String {
        let over = match self.since {
            Some(_) => format!(
                "the {futures} of {} in which it came to that",
                count(self.seeds as usize, "future")
            ),
            None => count(*futures, "future"),
        };
        let intervals = if *futures > 1 { ", with 95% intervals" } else { "" };
        let (mut lines, mut same) = (vec![format!("{title}, over {over}{intervals}:")], Vec::new());
        for (name, Comparison { before, after, change, is_clear, is_same }) in measures {
            let figure = |value: f64| figure(value, *change);
            let interval = change.interval().map_or_else(
                || (if *futures > 1 { "the same in each" } else { "no interval" }).to_owned(),
                |(low, high)| format!("{} to {}", figure(low), figure(high)),
            );
            let [from, to, by] = [before, after, change].map(|it| figure(it.mean));
            match (change.mean, is_clear) {
                _ if *is_same => same.push(name.as_str()),
                (_, false) => lines.push(format!(
                    "  {name}: {from} to {to}, which may be luck: {by} ({interval})"
                )),
                (mean, true) => {
                    let (way, sign) = if mean > 0.0 { ("up", "+") } else { ("down", "") };
                    lines.push(format!(
                        "  {name}: {way} from {from} to {to}, a change of {sign}{by} ({interval})"
                    ))
                }
            }
        }
        lines.extend((!same.is_empty()).then(|| format!("  The same: {}.", same.join(", "))));
        lines.join("\n")
    }
}

/// A figure with as many decimals as a change's interval calls for.
fn figure(value: f64, change: Estimate) -> String {
    let decimals = change.interval().map_or(6, |_| change.decimals().saturating_sub(1));
    let text = format!("{value:.decimals$}");
    match (change.interval(), text.parse::<f64>()) {
        (None, Ok(rounded)) | (_, Ok(rounded @ 0.0)) => (rounded + 0.0).to_string(),
        _ => text,
    }
}

fn measures(alternative: &Alternative) -> Map<String, Value> {
    let entry = |(name, it): &(String, Comparison)| {
        (name.clone(), json!({"taken": it.before, "other": it.after, "change": it.change}))
    };
    alternative.measures.iter().map(entry).collect()
}

/// Where two runs first differ, and where their deeds first do.
fn partings(both: [&Future; 2]) -> String {
    let tell = |opening: &str, (frame, own): (u32, [Vec<&str>; 2])| {
        let mut text = format!("{opening} in frame {frame}.");
        for (future, lines) in both.iter().zip(own).filter(|(_, lines)| !lines.is_empty()) {
            text += &format!("\n  {}:", future.title);
            text.extend(lines.iter().take(SHOWN).map(|line| format!("\n    {line}")));
            text.extend(
                (lines.len() > SHOWN).then(|| format!("\n    and {} more", lines.len() - SHOWN)),
            );
        }
        text
    };
    let Some(first) = Future::parting(both, false) else {
        return "With the log's own luck, nobody says or does anything otherwise.".to_owned();
    };
    let deeds = match Future::parting(both, true) {
        Some((frame, _)) if frame == first.0 => String::new(),
        Some(deeds) => tell("\nWhat is done first differs", deeds),
        None => "\nWhat is done never differs.".to_owned(),
    };
    tell("With the log's own luck, the two runs first part", first) + &deeds
}

fn list(decisions: &[Decided<'_>], is_json: bool, out: &mut impl Write) -> Result<(), Failure> {
    if is_json {
        let entry = |it: &Decided<'_>| json!({"decision": it.number, "frame": it.frame, "agent": it.agent, "choice": it.choice, "text": it.question});
        return Ok(writeln!(
            out,
            "{}",
            json!({"decisions": Value::from_iter(decisions.iter().map(entry))})
        )?);
    }
    writeln!(
        out,
        "{}",
        if decisions.is_empty() {
            "In this log, nobody weighs whether to speak or argue."
        } else {
            "decision  frame"
        }
    )?;
    for it in decisions {
        let sentence = format!("{} {}", it.agent, it.sentence()).replace(char::is_control, " ");
        writeln!(out, "{:>8}  {:>5}  {sentence}", it.number.unwrap_or_default(), it.frame)?;
    }
    Ok(())
}
