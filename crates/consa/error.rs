//! What can go wrong.

use std::fmt;

/// Bad input, or reasoning that could not finish. It displays with its place and a remedy.
#[derive(Clone, Debug)]
#[cfg_attr(feature = "bevy_0_20", derive(bevy_ecs::message::Message))]
pub struct Error {
    text: String,
    is_fatal: bool,
}

impl Error {
    /// Whether the world cannot run, or can run no further. If not, only the thing at fault was left out.
    pub fn is_fatal(&self) -> bool {
        self.is_fatal
    }

    pub(crate) fn fatal(error: impl fmt::Display) -> Self {
        Self { text: error.to_string(), is_fatal: true }
    }

    pub(crate) fn slip(problem: impl fmt::Display, help: impl fmt::Display) -> Self {
        Self { text: format!("error: {problem}\n  = help: {help}"), is_fatal: false }
    }

    pub(crate) fn and(self, other: Self) -> Self {
        Self { text: format!("{self}\n{other}"), is_fatal: self.is_fatal || other.is_fatal }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.text.trim_end())
    }
}

impl std::error::Error for Error {}
