//! Predicates that are worked out outside the reasoner, such as those of a map.

use std::fmt::Debug;

use crate::{BeliefBase, Cause, Term};

/// What answers the predicates that a program [leaves to it](crate::Program::leave_to).
pub trait Oracle: Debug + Send + Sync {
    /// The instances of `goal` that hold for one who has these beliefs.
    ///
    /// # Errors
    /// If an argument lacks a value that it needs, or is of the wrong kind.
    fn answers(&self, goal: &Term, beliefs: &BeliefBase) -> Result<Vec<Term>, Cause>;
}
