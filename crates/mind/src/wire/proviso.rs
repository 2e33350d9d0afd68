//! What a team holds only because some agents do not answer.

use serde::{Deserialize, Serialize};

use super::group::Group;

/// Whether a finding stands for good, or only until contact is regained.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) enum Footing {
    Firm,
    Provisional,
}

/// What a replica's provisional findings rest on. They are withdrawn all together.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Proviso {
    /// How many times they have been withdrawn. Those made under a lower number are void.
    pub(crate) serial: u32,
    /// The agents, of whom any one's return withdraws them.
    pub(crate) absent: Group,
}

impl Proviso {
    /// The footing of a finding that is about to be recorded, and that rests on these agents' absence.
    pub(crate) fn rest_on(&mut self, absent: &Group) -> Footing {
        self.absent.add_all(absent);
        if absent.is_empty() { Footing::Firm } else { Footing::Provisional }
    }
}
