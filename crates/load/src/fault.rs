//! What an event can make happen, as a value and as a world file writes it.

use std::fmt;

use consa_logic::{Point, Term};

/// Something that is made to happen in a given frame. It displays as an entry of `events`.
#[derive(Clone, Debug, PartialEq)]
pub struct Fault {
    /// When.
    pub at: u32,
    /// What.
    pub happens: Happening,
}

/// docs/worlds.md describes each. In a world's event, terms may have variables that `when` binds.
#[derive(Clone, Debug, PartialEq)]
pub enum Happening {
    /// Who is lost.
    Destroy(Term),
    /// Whose turns panic, and how many.
    Panic(Term, u32),
    /// Who perceives what.
    Perceive(Term, Term),
    /// A change to the domain.
    Change(Term),
    /// For how many frames the radio is jammed, and in what circle if not everywhere.
    Jam(u32, Option<(Point, f64)>),
    /// Who is cut off, and for how many frames.
    Partition(Term, u32),
    /// The senders, hearers, act and content of packets to lose, and how many.
    Drop([Option<Term>; 4], u32),
    /// For how many frames the radio is worse, and how bad.
    Noise(u32, Noise),
}

/// How bad the radio is at the least, whatever its settings.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Noise {
    /// The chance that a packet is lost.
    pub loss: f64,
    /// The chance that it arrives twice.
    pub duplicate: f64,
    /// It takes from 1 to this many frames.
    pub delay: u32,
}

impl Noise {
    /// A radio that is no worse than its settings.
    pub const NONE: Self = Self { loss: 0.0, duplicate: 0.0, delay: 1 };

    /// The worse of the two in each respect.
    pub fn or_worse(self, other: Self) -> Self {
        Self {
            loss: self.loss.max(other.loss),
            duplicate: self.duplicate.max(other.duplicate),
            delay: self.delay.max(other.delay),
        }
    }
}

impl Fault {
    /// The frame in which it is over.
    pub fn until(&self) -> u32 {
        use Happening::{Jam, Noise, Partition};
        match self.happens {
            Jam(frames, _) | Partition(_, frames) | Noise(frames, _) => self.at + frames,
            _ => self.at,
        }
    }
}

/// Text as a RON string.
pub fn quoted(text: impl fmt::Display) -> String {
    ron::to_string(&text.to_string()).expect("a string can be written")
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "(at: {}, happens: ", self.at)?;
        match &self.happens {
            Happening::Destroy(who) => write!(f, "Destroy({})", quoted(who)),
            Happening::Panic(who, turns) => write!(f, "Panic({}, {turns})", quoted(who)),
            Happening::Perceive(who, fact) => {
                write!(f, "Perceive({}, {})", quoted(who), quoted(fact))
            }
            Happening::Change(change) => write!(f, "Change({})", quoted(change)),
            Happening::Jam(frames, None) => write!(f, "Jam(frames: {frames})"),
            Happening::Jam(frames, Some((at, radius))) => {
                write!(f, "Jam(frames: {frames}, at: {at:?}, radius: {radius})")
            }
            Happening::Partition(who, frames) => {
                write!(f, "Partition(agents: {}, frames: {frames})", quoted(who))
            }
            Happening::Drop(patterns, times) => {
                let fields = ["from", "to", "act", "content"].into_iter().zip(patterns);
                let given = fields.filter_map(|(name, pattern)| {
                    Some(format!("{name}: {}, ", quoted(pattern.as_ref()?)))
                });
                write!(f, "Drop({}times: {times})", given.collect::<String>())
            }
            Happening::Noise(frames, Noise { loss, duplicate, delay }) => {
                let fields = [
                    ("loss", *loss, 0.0),
                    ("duplicate", *duplicate, 0.0),
                    ("delay", (*delay).into(), 1.0),
                ];
                let given = fields.into_iter().filter(|(_, value, none)| value != none);
                let given: String =
                    given.map(|(name, value, _)| format!(", {name}: {value}")).collect();
                write!(f, "Noise(frames: {frames}{given})")
            }
        }?;
        f.write_str(")")
    }
}
