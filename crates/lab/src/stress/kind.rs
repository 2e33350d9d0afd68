//! The kinds of fault, by the names that `--faults` takes.

use std::str::FromStr;

use consa_load::suggest;

/// A kind of fault.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// Packets are lost: any for a while, or those of one utterance.
    Loss,
    /// Packets arrive twice for a while.
    Duplication,
    /// Packets overtake each other for a while.
    Reordering,
    /// Some agents are cut off from the rest for a while, or all are jammed.
    Partition,
    /// An agent is lost.
    Crash,
    /// An agent's turns panic.
    Panic,
    /// An agent perceives something out of its time or place, or the opposite of it.
    Percept,
}

impl Kind {
    pub(super) const ALL: [Self; 7] = [
        Self::Loss,
        Self::Duplication,
        Self::Reordering,
        Self::Partition,
        Self::Crash,
        Self::Panic,
        Self::Percept,
    ];

    /// Its name in flags and results.
    pub fn name(self) -> &'static str {
        ["loss", "duplication", "reordering", "partition", "crash", "panic", "percept"]
            [self as usize]
    }
}

impl FromStr for Kind {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        let known = Self::ALL.into_iter().find(|kind| kind.name() == name.trim());
        known.ok_or_else(|| suggest(name, Self::ALL.map(Self::name), "faults"))
    }
}
