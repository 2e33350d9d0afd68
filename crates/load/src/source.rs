//! The texts that a world was read from.

use std::io::Read;
use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use consa_logic::Place;

/// The largest file that is read, in bytes.
const MAX_FILE: u64 = 32 << 20;

/// Named texts, numbered from 1. A [`Place`] in text 0 is nowhere.
#[derive(Clone, Debug, Default)]
pub struct Sources(Vec<(String, Arc<str>)>);

impl Sources {
    pub(crate) fn add(&mut self, name: impl Into<String>, text: &str) -> (u32, Arc<str>) {
        let text: Arc<str> = text.into();
        self.0.push((name.into(), text.clone()));
        (self.0.len() as u32, text)
    }

    /// A text's name and content.
    pub(crate) fn get(&self, source: u32) -> Option<&(String, Arc<str>)> {
        self.0.get((source as usize).checked_sub(1)?)
    }

    /// Each name and text, in the order in which they were read.
    pub fn iter(&self) -> impl Iterator<Item = (&str, &str)> {
        self.0.iter().map(|(name, text)| (name.as_str(), &**text))
    }

    /// The place of `span`, counted from the memory `address` of a slice of one of the texts.
    pub(crate) fn place(&self, address: usize, span: Range<usize>) -> Place {
        let found = self.0.iter().zip(1..).find_map(|((_, text), source)| {
            let offset =
                address.checked_sub(text.as_ptr().addr()).filter(|&offset| offset < text.len())?;
            Some(Place::new(source, offset + span.start..offset + span.end))
        });
        found.unwrap_or_default()
    }
}

/// Reads a file as UTF-8, or as whatever its byte-order mark says. Every line end becomes `\n`.
///
/// # Errors
/// Why it cannot be read.
pub fn read(path: &Path) -> Result<String, String> {
    let mut bytes = Vec::new();
    let read =
        std::fs::File::open(path).and_then(|file| file.take(MAX_FILE + 1).read_to_end(&mut bytes));
    if read.map_err(|error| error.to_string())? as u64 > MAX_FILE {
        return Err(format!("it is larger than {} MB", MAX_FILE >> 20));
    }
    let (text, _, is_malformed) = encoding_rs::UTF_8.decode(&bytes);
    let text = text.replace("\r\n", "\n").replace('\r', "\n");
    match text.find(char::REPLACEMENT_CHARACTER).filter(|_| is_malformed) {
        Some(at) => Err(format!(
            "line {} is not valid UTF-8: save the file as UTF-8",
            text[..at].matches('\n').count() + 1
        )),
        None => Ok(text),
    }
}
