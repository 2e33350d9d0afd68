//! What can go wrong.

use std::fmt;

use consa_load::Report;

/// Bad input, or reasoning that could not finish. It displays with its place and a remedy.
#[derive(Clone, Debug)]
#[cfg_attr(feature = "bevy_0_20", derive(bevy_ecs::message::Message))]
pub struct Error {
    text: String,
    is_fatal: bool,
    place: Option<Box<(String, usize, usize)>>,
    remedy: String,
}

impl Error {
    /// Whether the world cannot run, or can run no further. If not, only the thing at fault was left out.
    pub fn is_fatal(&self) -> bool {
        self.is_fatal
    }

    /// The file, line and column of the first mistake, counted from 1, if it is in a file. A value
    /// that was [set](crate::Setup::set) is in the file `--set`.
    pub fn place(&self) -> Option<(&str, usize, usize)> {
        self.place.as_deref().map(|(file, line, column)| (file.as_str(), *line, *column))
    }

    /// What to do about the first mistake, if there is any advice.
    pub fn remedy(&self) -> Option<&str> {
        Some(self.remedy.as_str()).filter(|remedy| !remedy.is_empty())
    }

    /// One whose text may end in a line of help.
    pub(crate) fn fatal(error: impl fmt::Display) -> Self {
        let text = error.to_string();
        let help = text.split_once(" help: ").and_then(|(_, help)| help.lines().next());
        Self { remedy: help.unwrap_or_default().to_owned(), text, is_fatal: true, place: None }
    }

    pub(crate) fn reported(report: Report) -> Self {
        Self {
            text: report.to_string(),
            is_fatal: true,
            place: report.first_place().map(|(file, line, at)| (file.to_owned(), line, at).into()),
            remedy: report.diagnostics.first().map(|it| it.help.clone()).unwrap_or_default(),
        }
    }

    pub(crate) fn slip(problem: impl fmt::Display, help: impl fmt::Display) -> Self {
        let (text, remedy) = (format!("error: {problem}\n  = help: {help}"), help.to_string());
        Self { text, is_fatal: false, place: None, remedy }
    }

    /// The same, where all else can go on.
    pub(crate) fn survived(self) -> Self {
        Self { is_fatal: false, ..self }
    }

    pub(crate) fn and(self, other: Self) -> Self {
        Self { text: format!("{self}\n{other}"), is_fatal: self.is_fatal || other.is_fatal, ..self }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.text.trim_end())
    }
}

impl std::error::Error for Error {}
