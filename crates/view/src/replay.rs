//! Runs a log's episode again, and compares.

use std::sync::Arc;

use consa_engine::{Blueprint, Episode, Journal};
use serde_json::Value;

use crate::Log;

/// How a second run compares with a log.
pub enum Replayed {
    /// Every line is the same.
    Same,
    /// The first line that is not.
    Differs {
        /// The earlier of the two lines' frames.
        frame: u64,
        /// The log's line.
        logged: String,
        /// The second run's, unless it had ended.
        replayed: Option<String>,
        /// The version that wrote the log.
        version: String,
    },
}

/// Runs the log's world with its seed, for as far as the log goes.
///
/// # Errors
/// If the episode cannot start.
pub fn replay(log: &Log, world: Arc<Blueprint>) -> std::io::Result<Replayed> {
    let mut episode = Episode::new(world, log.header.seed, log.header.frames, 1)?;
    let (mut journal, opening) = Journal::open(&mut episode);
    let mut is_closed = false;
    let frames = std::iter::from_fn(|| {
        if episode.ending().is_none() {
            // What an error cut short is in the log as well.
            is_closed = episode.step().is_err();
            return Some(journal.frame(episode.world_mut()));
        }
        let summary =
            episode.summary().ok().filter(|_| !std::mem::replace(&mut is_closed, true))?;
        Some(vec![Journal::close(&episode, &summary)])
    });
    let mut again = opening.into_iter().skip(1).chain(frames.flatten());
    for (line, entry) in log.lines().zip(&log.entries) {
        let replayed = again.next();
        let text = replayed.as_ref().map(Value::to_string);
        // Both go through the parser, so that spacing and the rounding of a number do not count.
        let parse = |text: &str| serde_json::from_str::<Value>(text).ok();
        if text.as_deref().is_none_or(|text| text != line && parse(text) != parse(line)) {
            let frame = replayed.and_then(|line| line["frame"].as_u64()).unwrap_or(u64::MAX);
            let (logged, version) = (line.to_owned(), log.header.version.clone());
            return Ok(Replayed::Differs {
                frame: frame.min(entry.frame.into()),
                logged,
                replayed: text,
                version,
            });
        }
    }
    Ok(Replayed::Same)
}
