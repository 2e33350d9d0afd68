//! One module for each command, and what they share.

mod bench;
mod changes;
mod check;
mod failure;
mod game;
mod interrupt;
mod lab;
mod learn;
mod line;
mod list;
mod new;
mod output;
mod play;
mod query;
mod records;
mod review;
mod robocup;
mod run;
mod search;
mod slurm;
mod stadium;
mod stress;
mod summary;
mod sweep;
mod test;
mod tune;
mod whatif;

use std::ffi::OsString;
use std::fmt::Display;
use std::io::{self, Write};
use std::sync::OnceLock;

use self::changes::Changes;
use self::failure::Failure;
pub use self::line::command;

/// The words that start this program in another process.
static LAUNCHER: OnceLock<Vec<OsString>> = OnceLock::new();

/// That program, and the arguments that must come first.
fn launcher() -> Result<(&'static OsString, &'static [OsString]), Failure> {
    let words = LAUNCHER.get().and_then(|words| words.split_first());
    words.ok_or_else(|| Failure::bad_input("error: consa cannot tell where its own program is"))
}

/// Writes to standard error, if there is anything to say and anyone to hear it.
fn remark(message: impl Display) {
    let message = message.to_string();
    if !message.is_empty() {
        let _ = writeln!(io::stderr(), "{}", message.trim_end());
    }
}

/// `1 case` or `2 cases`.
fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}
