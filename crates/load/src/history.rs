//! What the engine states of every episode, for a world's measures, events and expectations to read.

/// The predicates that state what has happened. Each is kept only if the world reads it.
pub const HISTORY: [(&str, u32); 22] = [
    ("frames_in_breach", 1),
    ("times_achieved", 2),
    ("episode", 1),
    ("drawn", 2),
    ("alive", 1),
    ("lost", 1),
    ("said", 3),
    ("acted", 2),
    ("committed", 2),
    ("ended", 3),
    ("achieved", 1),
    ("unachievable", 1),
    ("irrelevant", 1),
    ("took", 2),
    ("repaired", 1),
    ("succeeded", 1),
    ("recruited", 2),
    ("formed", 4),
    ("auctioned", 3),
    ("happened", 1),
    ("believes", 2),
    ("measure", 2),
];

/// The measures that the engine counts. A world has the last only if `radio.wire` is set.
pub const MEASURES: [&str; 8] = [
    "messages",
    "transmissions",
    "conflicts",
    "negotiations",
    "resolved",
    "repairs",
    "violations",
    "bytes",
];

pub(crate) fn counted(counts_bytes: bool) -> &'static [&'static str] {
    &MEASURES[..MEASURES.len() - usize::from(!counts_bytes)]
}
