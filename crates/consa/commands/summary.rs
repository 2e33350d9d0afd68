//! How an episode's result is shown.

use std::io::{self, Write};

use consa_engine::{Blueprint, Ending, Episode, Summary};
use consa_logic::Term;
use serde_json::{Value, json};

use super::{Failure, count};

pub(super) fn write(episode: &Episode, summary: &Summary, out: &mut impl Write) -> io::Result<()> {
    let frames = count(summary.frames as usize, "frame");
    match unfinished(episode, summary) {
        Some(account) => writeln!(out, "\n{account}\n"),
        None => writeln!(out, "\nFinished after {frames}."),
    }?;
    write_measures(summary, out)?;
    writeln!(out, "  {:14} {}", "digest", summary.digest)
}

pub(super) fn write_measures(summary: &Summary, out: &mut impl Write) -> io::Result<()> {
    let mut measures = summary.measures.iter();
    measures.try_for_each(|&(name, value)| writeln!(out, "  {name:14} {}", Term::from(value)))
}

/// How an episode that did not finish has ended, with who was waiting for what.
pub(super) fn unfinished(episode: &Episode, summary: &Summary) -> Option<String> {
    let frames = count(summary.frames as usize, "frame");
    let ending = match episode.ending() {
        Some(Ending::Finished) => return None,
        Some(Ending::Stalled) => {
            format!("Stalled after {frames}: agents wait for things that nothing will bring about.")
        }
        _ => format!("Stopped at the limit of {frames}."),
    };
    Some(episode.waits().iter().fold(ending, |text, wait| format!("{text}\n  {wait}")))
}

pub(super) fn to_json(world: &Blueprint, seed: u64, episode: &Episode, summary: &Summary) -> Value {
    let measures = summary.measures_as_json();
    let mut json = json!({"world": world.name, "seed": seed, "frames": summary.frames, "digest": summary.digest, "measures": measures});
    if let Some(ending @ (Ending::Stalled | Ending::OutOfFrames)) = episode.ending() {
        (json["ending"], json["waits"]) = (json!(ending), json!(episode.waits()));
    }
    json
}

/// An episode in which an invariant was violated is a failure.
pub(super) fn verdict(summary: &Summary) -> Result<(), Failure> {
    match summary.measures.iter().find(|(name, _)| name.as_str() == "violations") {
        Some(&(_, violations @ 1.0..)) => Err(Failure::failed(format!(
            "error: {} of invariants",
            count(violations as usize, "violation")
        ))),
        _ => Ok(()),
    }
}
