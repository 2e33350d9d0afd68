//! Reads a log, explains what is in it, draws it as a page, and runs it again.
//!
//! All that this crate says comes from the log and the world that the log holds. Nothing in an
//! episode depends on it. It is an implementation detail of `consa`, and its interface may change
//! in any release.

mod absent;
mod debates;
mod decisions;
mod export;
mod futures;
mod log;
mod missing;
mod page;
mod questions;
mod replay;
mod story;
mod talk;
mod terms;
mod threads;
mod tracks;
mod verdict;
mod warrant;
mod why;
mod words;

use std::fmt::Display;

pub use decisions::{Decided, decisions};
pub use export::{Notation, export};
pub use futures::{Future, write_futures};
pub use log::Log;
pub use page::write_page;
pub use replay::{Replayed, replay};
pub use why::why;

/// A log or a question that cannot be used. It displays with a remedy.
#[derive(Debug, thiserror::Error)]
#[error("error: {0}\n  help: {1}")]
pub struct Error(String, String);

impl Error {
    fn new(message: impl Display, help: impl Display) -> Self {
        Self(message.to_string(), help.to_string())
    }
}
