//! All that can be said in one frame, on a channel of few bits.

use std::fmt;

use serde::Serialize;

/// The most bits in a shout, which is what its ten letters hold.
pub const MAX_BITS: u32 = 61;
const LETTERS: &[u8; 70] =
    b"0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ.+-*/?<>";
const LENGTH: usize = 10;
/// The low bits say whether it is the first piece of a speech, and whether the last.
const FLAGS: u32 = 2;

/// One piece of a speech. It is written as ten characters that a RoboCup player may say.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Shout(u64);

impl Shout {
    /// The digits of a speech that fit into a shout of so many bits.
    pub(crate) fn room(bits: u32) -> usize {
        (bits - FLAGS) as usize
    }

    pub(super) fn cut(digits: &[bool], bits: u32) -> Vec<Self> {
        let pieces = digits.chunks(Self::room(bits));
        let last = pieces.len() - 1;
        let shout = |(place, piece): (usize, &[bool])| {
            let flags = [place == last, place == 0];
            Self(piece.iter().chain(&flags).fold(0, |bits, &bit| bits * 2 + u64::from(bit)))
        };
        pieces.enumerate().map(shout).collect()
    }

    pub(super) fn digits(self, bits: u32) -> impl Iterator<Item = bool> {
        (FLAGS..bits).rev().map(move |place| self.0 >> place & 1 == 1)
    }

    /// Whether a speech begins with it.
    pub fn is_first(self) -> bool {
        self.0 & 1 != 0
    }

    /// Whether a speech ends with it.
    pub fn is_last(self) -> bool {
        self.0 & 2 != 0
    }

    /// The shout that is written so, if any is.
    pub fn read(text: &str) -> Option<Self> {
        let mut letters = text.bytes().map(|it| LETTERS.iter().position(|&known| known == it));
        let add =
            |sum: u64, letter: Option<usize>| Some(sum * LETTERS.len() as u64 + letter? as u64);
        let bits = (text.len() == LENGTH).then(|| letters.try_fold(0, add))??;
        (bits >> MAX_BITS == 0).then_some(Self(bits))
    }
}

impl fmt::Display for Shout {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let base = LETTERS.len() as u64;
        let letter = |place| char::from(LETTERS[(self.0 / base.pow(place) % base) as usize]);
        (0..LENGTH as u32).rev().try_for_each(|place| write!(f, "{}", letter(place)))
    }
}

impl Serialize for Shout {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_shout_is_ten_characters_that_the_server_allows() {
        for bits in (0..=MAX_BITS).flat_map(|size| [(1 << size) - 1, (1 << size) / 3]) {
            let text = Shout(bits).to_string();
            assert!(
                text.bytes().all(|it| it.is_ascii_alphanumeric() || b".+-*/?<>_".contains(&it))
            );
            assert_eq!((text.len(), Shout::read(&text)), (10, Some(Shout(bits))));
        }
        for text in ["", "pass", "0123456789a", "01234 6789", ">>>>>>>>>>", "01234567é"] {
            assert_eq!(Shout::read(text), None, "{text}");
        }
    }
}
