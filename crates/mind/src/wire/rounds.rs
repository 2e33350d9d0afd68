//! Where a step stands in the loops of a team's body.

use std::cmp::Ordering;

use serde::{Deserialize, Serialize};
use tinyvec::TinyVec;

/// Which round each enclosing loop is in, outermost first.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Rounds {
    numbers: TinyVec<[u32; 3]>,
    /// How many of those loops may yet go back to an earlier round, whose record must then be kept.
    held: u8,
}

impl Rounds {
    pub(crate) fn new() -> Self {
        Self::default()
    }

    /// Goes into a round of one more loop. It `is_ahead` if an earlier one is only provisionally done.
    pub(crate) fn push(&mut self, number: u32, is_ahead: bool) {
        self.numbers.push(number);
        if is_ahead {
            self.held = self.numbers.len().try_into().unwrap_or(u8::MAX);
        }
    }

    /// Whether the two agree on the loops that both stand in.
    pub(super) fn is_near(&self, other: &Self) -> bool {
        self.numbers.iter().zip(&other.numbers).all(|(a, b)| a == b)
    }

    /// Whether a team that has come this far has no more use for the record of `other`.
    pub(super) fn outdates(&self, other: &Self) -> bool {
        let mut held = self.numbers.iter().zip(&other.numbers).take(self.held.into());
        self > other && held.all(|(a, b)| a == b)
    }
}

impl PartialEq for Rounds {
    fn eq(&self, other: &Self) -> bool {
        self.numbers.iter().eq(&other.numbers)
    }
}

impl Eq for Rounds {}

impl Ord for Rounds {
    fn cmp(&self, other: &Self) -> Ordering {
        self.numbers.cmp(&other.numbers)
    }
}

impl PartialOrd for Rounds {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}
