//! One module for each command, and what they share.

pub(crate) mod bench;
mod changes;
pub(crate) mod check;
mod failure;
pub(crate) mod game;
mod interrupt;
mod lab;
pub(crate) mod learn;
pub(crate) mod list;
pub(crate) mod new;
mod output;
pub(crate) mod play;
pub(crate) mod query;
mod records;
pub(crate) mod review;
pub(crate) mod robocup;
pub(crate) mod run;
mod search;
mod slurm;
pub(crate) mod stadium;
pub(crate) mod stress;
mod summary;
pub(crate) mod sweep;
pub(crate) mod test;
pub(crate) mod tune;
pub(crate) mod whatif;

use std::fmt::Display;
use std::io::{self, Write};

use self::changes::Changes;
pub(crate) use self::failure::Failure;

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
