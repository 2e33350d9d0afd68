//! Values in a RON file that remember where they stand.

use std::fmt;
use std::marker::PhantomData;
use std::ops::Range;

use ron::value::RawValue;
use serde::de::{Deserialize, Deserializer, Error, MapAccess, Visitor};

/// Any RON value, read as text: a string's content, or else the value as it was written. So a
/// field takes `1000`, `1000.0` and `"param(range)"` alike.
#[derive(Clone, Debug)]
pub struct Text {
    /// The text.
    pub value: String,
    /// Where the value starts in memory, which is how its file and offset are found.
    pub(crate) address: usize,
    /// If it is a string: after the opening quote and after each escape, the offset in the text and
    /// the offset as written.
    anchors: Vec<(usize, usize)>,
}

impl Text {
    /// A slice of a text that is among the sources.
    pub(crate) fn of(slice: &str) -> Self {
        Self { value: slice.to_owned(), address: slice.as_ptr().addr(), anchors: Vec::new() }
    }

    /// Whether it was written as a RON struct or variant, such as `(a: 1)` or `Name(…)`.
    pub(crate) fn is_struct(&self) -> bool {
        self.anchors.is_empty() && self.value.ends_with(')')
    }

    /// Where a span of the text is within the value as written.
    pub(crate) fn written_span(&self, span: Range<usize>) -> Range<usize> {
        let locate = |offset: usize| {
            let before = &self.anchors[..self.anchors.partition_point(|&(at, _)| at <= offset)];
            before.last().map_or(offset, |(at, written)| written + offset - at)
        };
        locate(span.start)..locate(span.end)
    }
}

fn anchors(value: &str, written: &str) -> Vec<(usize, usize)> {
    let mut at = written.find('"').map_or(0, |quote| quote + 1);
    let mut anchors = vec![(0, at)];
    for (offset, c) in value.char_indices().take_while(|_| !written.starts_with('r')) {
        let length = match written.as_bytes().get(at..at + 2) {
            Some(b"\\u") => written[at..].find('}').map_or(2, |end| end + 1),
            Some(b"\\x") => 4 * c.len_utf8(),
            Some([b'\\', _]) => 2,
            _ => c.len_utf8(),
        };
        at += length;
        if length != c.len_utf8() {
            anchors.push((offset + c.len_utf8(), at));
        }
    }
    anchors
}

impl<'de> Deserialize<'de> for Text {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let raw = <&RawValue>::deserialize(deserializer)?.trim().get_ron();
        if !raw.ends_with(['"', '#']) {
            return Ok(Self::of(raw));
        }
        let value: String = ron::from_str(raw).map_err(|error| D::Error::custom(error.code))?;
        Ok(Self { anchors: anchors(&value, raw), value, address: raw.as_ptr().addr() })
    }
}

/// A RON map, in the order written and with repeated keys kept, so that they can be refused.
#[derive(Clone, Debug)]
pub(crate) struct Entries<V>(pub(crate) Vec<(Text, V)>);

impl<V> Default for Entries<V> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<'de, V: Deserialize<'de>> Deserialize<'de> for Entries<V> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct Collect<V>(PhantomData<V>);

        impl<'de, V: Deserialize<'de>> Visitor<'de> for Collect<V> {
            type Value = Entries<V>;

            fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.write_str("a map")
            }

            fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Self::Value, A::Error> {
                std::iter::from_fn(|| map.next_entry().transpose())
                    .collect::<Result<_, _>>()
                    .map(Entries)
            }
        }

        deserializer.deserialize_map(Collect(PhantomData))
    }
}
