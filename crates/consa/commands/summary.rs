//! How an episode's result is shown.

use std::io::{self, Write};

use consa_engine::load::Blueprint;
use consa_engine::{Ending, Summary};
use consa_logic::Term;
use serde_json::{Value, json};

use super::{Failure, count};

pub(super) fn write(
    ending: Option<Ending>,
    summary: &Summary,
    out: &mut impl Write,
) -> io::Result<()> {
    let frames = count(summary.frames as usize, "frame");
    match ending {
        Some(Ending::Finished) => writeln!(out, "\nFinished after {frames}."),
        Some(Ending::Stalled) => writeln!(
            out,
            "\nStalled after {frames}: agents wait for things that nothing will bring about."
        ),
        _ => writeln!(out, "\nStopped at the limit of {frames}."),
    }?;
    summary
        .measures
        .iter()
        .try_for_each(|&(name, value)| writeln!(out, "  {name:14} {}", Term::from(value)))?;
    writeln!(out, "  {:14} {}", "digest", summary.digest)
}

pub(super) fn to_json(world: &Blueprint, seed: u64, summary: &Summary) -> Value {
    let measures = summary.measures_as_json();
    json!({"world": world.name, "seed": seed, "frames": summary.frames, "digest": summary.digest, "measures": measures})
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
