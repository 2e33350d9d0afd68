//! How a command fails, and the exit status that says so.

use std::fmt::Display;
use std::io;
use std::path::Path;

use super::interrupt::INTERRUPTED;
use super::remark;

/// Why a command did not succeed, with what to say about it.
pub(crate) enum Failure {
    /// A failed expectation or invariant, runaway reasoning or an arithmetic error.
    Failed(String),
    BadInput(String),
    /// Whoever was reading the output has had enough.
    ClosedPipe,
    /// Ctrl-C.
    Interrupted,
}

impl Failure {
    pub(super) fn failed(message: impl Display) -> Self {
        Self::Failed(message.to_string())
    }

    pub(super) fn bad_input(message: impl Display) -> Self {
        Self::BadInput(message.to_string())
    }

    pub(super) fn cannot_write(path: impl AsRef<Path>, cause: impl Display) -> Self {
        Self::BadInput(format!("error: cannot write `{}`: {cause}", path.as_ref().display()))
    }

    pub(crate) fn report(self) -> u8 {
        let (status, message) = match self {
            Self::Failed(message) => (1, message),
            Self::BadInput(message) => (2, message),
            Self::ClosedPipe => return 0,
            Self::Interrupted => return INTERRUPTED,
        };
        remark(message);
        status
    }
}

impl From<io::Error> for Failure {
    fn from(error: io::Error) -> Self {
        match error.kind() {
            io::ErrorKind::BrokenPipe => Self::ClosedPipe,
            _ => Self::BadInput(format!("error: {error}")),
        }
    }
}
