//! A belief, with its strength and its origin.

use std::fmt;
use std::sync::Arc;

use serde::Serialize;

use crate::{Frame, Sym, Term};

/// A fact, and why it is held.
#[derive(Clone, Debug, PartialEq, Hash, Serialize)]
pub struct Belief {
    /// A literal in normal form.
    pub fact: Term,
    /// How far it is trusted.
    pub strength: Strength,
    /// Where it came from.
    #[serde(flatten)]
    pub origin: Origin,
    /// When its first source learned it.
    #[serde(rename = "since")]
    pub frame: Frame,
    /// Whether a sensor has it in view, and so would report a change.
    #[serde(skip)]
    pub in_view: bool,
    /// The facts that it rests on. It is withdrawn with any of them.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub support: Option<Arc<[Term]>>,
}

/// The qualifier of a fact, a rule or a proof (CONSA, "Argument Representation").
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, serde::Deserialize,
)]
#[serde(rename_all = "lowercase")]
pub enum Strength {
    /// A guess or an assumption.
    Low,
    /// An unmarked fact.
    Medium,
    /// An unmarked rule.
    High,
}

/// Where a belief came from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize)]
#[serde(tag = "origin", rename_all = "lowercase")]
pub enum Origin {
    /// Written among the rules, and so shared by every agent.
    Given,
    /// Held from the start.
    Initial,
    /// Reported by the agent's own sensors.
    Perceived,
    /// Concluded by the agent's own plans or commitments.
    Concluded,
    /// Hearsay.
    Told {
        /// Who said it.
        by: Sym,
        /// Who first knew it.
        source: Sym,
    },
}

/// A kind of fact that changes over time.
#[derive(Clone, Debug)]
pub struct Changing {
    /// For each argument, whether it says what the fact is about, as opposed to its value.
    pub subject: Vec<bool>,
    /// How many frames a reading is kept once it is out of view.
    pub lapses: Option<u32>,
}

impl Belief {
    /// A belief of medium strength that rests on nothing.
    pub fn new(fact: Term, origin: Origin, frame: Frame) -> Self {
        Self { fact, strength: Strength::Medium, origin, frame, in_view: false, support: None }
    }

    /// The same belief at another strength.
    pub fn at(self, strength: Strength) -> Self {
        Self { strength, ..self }
    }

    /// The agent who first knew it, if that is not its holder.
    pub fn source(&self) -> Option<Sym> {
        match self.origin {
            Origin::Told { source, .. } => Some(source),
            _ => None,
        }
    }

    pub(crate) fn weight(&self) -> Weight {
        (self.strength, self.in_view, self.frame)
    }
}

/// What decides between readings: strength, then being in view, then being newer.
pub(crate) type Weight = (Strength, bool, Frame);

impl Strength {
    /// The strength written as this term.
    pub fn named(term: &Term) -> Option<Self> {
        [Self::Low, Self::Medium, Self::High]
            .into_iter()
            .find(|strength| term.as_atom().is_some_and(|name| name.as_str() == strength.as_str()))
    }

    /// The strength's name.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Low => "low",
            Self::Medium => "medium",
            Self::High => "high",
        }
    }
}

impl fmt::Display for Strength {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.as_str())
    }
}
