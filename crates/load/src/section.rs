//! Reading RON, and putting its errors into words.

use std::ops::Range;

use consa_logic::Place;
use ron::extensions::Extensions;
use serde::de::DeserializeOwned;

use super::{Loader, Text, suggest};

/// How deeply RON's brackets may nest.
const MAX_NESTING: usize = 200;

impl Loader {
    /// Reads a value that was kept as text, such as a domain's section, as RON.
    pub fn section<T: DeserializeOwned>(&mut self, text: &Text) -> Option<T> {
        let Place { source, start, end } = self.place(text);
        let whole = self.sources.get(source)?.1.clone();
        let slice = &whole[start as usize..end as usize];
        let options = ron::Options::default()
            .with_default_extension(Extensions::IMPLICIT_SOME)
            .with_recursion_limit(MAX_NESTING);
        let error = match options.from_str(slice) {
            Ok(value) => return Some(value),
            Err(error) => error,
        };
        let offset = |position: ron::error::Position| {
            let line: usize = slice
                .split_inclusive('\n')
                .take(position.line.saturating_sub(1))
                .map(str::len)
                .sum();
            line + slice[line..]
                .chars()
                .take(position.col.saturating_sub(1))
                .map(char::len_utf8)
                .sum::<usize>()
        };
        let (from, to) = (offset(error.span.start), offset(error.span.end));
        let is_name = matches!(
            error.code,
            ron::Error::NoSuchStructField { .. }
                | ron::Error::NoSuchEnumVariant { .. }
                | ron::Error::DuplicateStructField { .. }
        );
        let (span, (message, help)) = match decimal_comma(slice, to).filter(|_| !is_name) {
            Some(number) => {
                let written = &slice[number.clone()];
                let help = format!(
                    "a decimal takes a point, not a comma: `{}`",
                    written.replace(',', ".")
                );
                (number, (format!("`{written}` is not a number"), help))
            }
            None => (if is_name { from.min(to)..to } else { to..to }, explain(&error.code)),
        };
        self.error_at(
            Place::new(source, start as usize + span.start..start as usize + span.end),
            message,
            help,
        );
        None
    }
}

/// Digits, a comma and digits, if that is what RON had just read or begun when it stopped at `end`.
fn decimal_comma(text: &str, end: usize) -> Option<Range<usize>> {
    let is_digit = |c: char| c.is_ascii_digit();
    let before = text[..end].trim_end().trim_end_matches(is_digit).strip_suffix(',')?;
    let after = &text[before.len() + 1..];
    let (start, rest) =
        (before.trim_end_matches(is_digit).len(), after.trim_start_matches(is_digit).len());
    (start < before.len() && rest < after.len()).then(|| start..text.len() - rest)
}

fn explain(error: &ron::Error) -> (String, String) {
    use ron::Error::*;
    let help = match error {
        NoSuchStructField { expected, found, outer } => {
            return (
                format!("`{}` has no field `{found}`", outer.as_deref().unwrap_or("this")),
                suggest(found, *expected, "fields"),
            );
        }
        NoSuchEnumVariant { expected, found, outer } => {
            let kind = outer.as_deref().unwrap_or("value");
            return (
                format!("`{found}` is not a kind of {kind}"),
                suggest(found, *expected, "kinds"),
            );
        }
        ExceededRecursionLimit => {
            return (
                format!("brackets nest more than {MAX_NESTING} levels deep"),
                "move some steps into a plan of their own".to_owned(),
            );
        }
        MissingStructField { field, .. } => &format!("add `{field}: …` before this bracket"),
        DuplicateStructField { .. } => "remove one of them",
        InvalidEscape(_) => "logic with a backslash needs a raw string: r\"\\+ ready\"",
        ExpectedArray => "this field takes a list: put square brackets round it",
        ExpectedMap => "this field takes a map: { \"name\": value }",
        ExpectedIdentifier => {
            "a step or a field starts with its name, as in `Do(\"go\")` or `takes: 0.5`"
        }
        ExpectedMapColon => {
            "look for a missing `:` or a stray comma; a decimal takes a point, not a comma"
        }
        ExpectedStringEnd | Eof => "look for an unclosed quote or bracket",
        _ => "look for a missing comma, quote or bracket just before this",
    };
    let message = error.to_string();
    let mut letters = message.chars();
    (
        letters.next().into_iter().flat_map(char::to_lowercase).chain(letters).collect(),
        help.to_owned(),
    )
}
