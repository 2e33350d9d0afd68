//! Errors and warnings, with their places and remedies.

use std::fmt;
use std::sync::Arc;

use annotate_snippets::{AnnotationKind, Group, Level, Renderer, Snippet};
use consa_logic::{Place, Stop};

use super::Sources;

/// How many diagnostics a report shows.
const SHOWN: usize = 20;

/// One mistake or doubt.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Diagnostic {
    /// Whether the world can run all the same.
    pub is_warning: bool,
    /// Where it is.
    pub place: Place,
    /// What is wrong.
    pub message: String,
    /// What to do about it.
    pub help: String,
}

/// Diagnostics, with the texts that they point into.
#[derive(Clone, Debug, Default)]
pub struct Report {
    /// Errors first, then in the order of the text.
    pub diagnostics: Vec<Diagnostic>,
    sources: Arc<Sources>,
}

impl Report {
    pub(crate) fn new(mut diagnostics: Vec<Diagnostic>, sources: Arc<Sources>) -> Self {
        diagnostics.sort();
        diagnostics.dedup();
        Self { diagnostics, sources }
    }

    /// One error at a place in the sources.
    pub fn error(sources: &Arc<Sources>, place: Place, message: String, help: &str) -> Self {
        Self::new(
            vec![Diagnostic { is_warning: false, place, message, help: help.to_owned() }],
            sources.clone(),
        )
    }

    /// The file, line and column of the first diagnostic, counted from 1, if it has a place.
    pub fn first_place(&self) -> Option<(&str, usize, usize)> {
        let place = &self.diagnostics.first()?.place;
        let (name, text) = self.sources.get(place.source)?;
        let before = &text[..text.floor_char_boundary(place.start as usize)];
        let column = before.rsplit('\n').next().unwrap_or_default().chars().count();
        Some((name, before.matches('\n').count() + 1, column + 1))
    }

    /// Why reasoning stopped. `context` says whose reasoning it was.
    pub fn stopped(sources: &Arc<Sources>, stop: &Stop, context: &str) -> Self {
        Self::error(
            sources,
            stop.place.clone().unwrap_or_default(),
            format!("{stop}{context}"),
            stop.cause.help(),
        )
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for Diagnostic { is_warning, place, message, help } in self.diagnostics.iter().take(SHOWN) {
            let level = if *is_warning { Level::WARNING } else { Level::ERROR };
            let message = match message.char_indices().nth(400) {
                Some((cut, _)) => format!("{}…", &message[..cut]),
                None => message.clone(),
            };
            let mut group = Group::with_title(level.primary_title(message));
            if let Some((name, text)) = self.sources.get(place.source) {
                let [start, end] = [place.start, place.end]
                    .map(|offset| text.floor_char_boundary(offset as usize));
                // A long span is shown by its first line.
                let end = text[start..end].find(['\r', '\n']).map_or(end, |length| start + length);
                group = group.element(
                    Snippet::source(&**text)
                        .path(name)
                        .annotation(AnnotationKind::Primary.span(start..end)),
                );
            }
            if !help.is_empty() {
                group = group.element(Level::HELP.message(help));
            }
            writeln!(f, "{}\n", Renderer::plain().render(&[group]))?;
        }
        match self.diagnostics.len().checked_sub(SHOWN) {
            Some(more @ 1..) => writeln!(f, "and {more} more"),
            _ => Ok(()),
        }
    }
}

impl std::error::Error for Report {}

/// A remedy for an unknown name: the nearest known one, or else a list of the `kind` there are.
pub fn suggest<S: AsRef<str>>(
    name: &str,
    known: impl IntoIterator<Item = S>,
    kind: &str,
) -> String {
    let mut known: Vec<String> = known.into_iter().map(|known| known.as_ref().to_owned()).collect();
    known.sort();
    known.dedup();
    let name: String = name.to_lowercase().chars().take(100).collect();
    let distance = |known: &&String| strsim::damerau_levenshtein(&name, &known.to_lowercase());
    match known.iter().min_by_key(distance) {
        None => format!("there are no {kind}"),
        Some(nearest) if distance(&nearest) <= (name.chars().count() / 3).max(1) => {
            format!("did you mean `{nearest}`?")
        }
        Some(_) if known.len() > 24 => format!("the {kind} include {}", known[..24].join(", ")),
        Some(_) => format!("the {kind} are {}", known.join(", ")),
    }
}
