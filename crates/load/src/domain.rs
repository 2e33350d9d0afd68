//! What loading needs of a domain. How a domain runs is the engine's concern, so here its type is a parameter.

use std::sync::Arc;

use consa_logic::{Key, Oracle, Space, Term};
use consa_mind::{Action, Roster};

use crate::loader::Loader;
use crate::text::Text;

/// A domain, as a world file names it.
pub struct DomainKind<D: ?Sized> {
    /// The name that its section starts with.
    pub name: &'static str,
    /// A part that its worlds all use, for its changing facts and its English.
    pub part: &'static str,
    /// Reads its section, and declares to the loader the predicates that its sensors state.
    pub load: fn(Option<&Text>, &Roster, &mut Loader) -> Option<Box<D>>,
}

/// What a world's plans and events are checked against.
pub trait Physics {
    /// What bodies can do, each with its head as written, if a file wrote it.
    fn actions(&self) -> Vec<(Action, Option<Text>)>;

    /// How distance is measured, if its agents have positions.
    fn space(&self) -> Option<Space> {
        Some(Space::Flat)
    }

    /// What every agent knows for certain, such as a map.
    fn given(&self) -> Vec<Term> {
        Vec::new()
    }

    /// What answers an agent's questions about places, with the predicates that it answers.
    fn surveyor(&self) -> Option<(Arc<dyn Oracle>, Vec<Key>)> {
        None
    }

    /// Whether anything in it can stand in the way of the radio.
    fn screens_radio(&self) -> bool {
        false
    }

    /// A further part that this world uses.
    fn part(&self) -> Option<&'static str> {
        None
    }

    /// Checks a change that an event is to make.
    ///
    /// # Errors
    /// A remedy, if it cannot be made.
    fn check_surprise(&self, change: &Term) -> Result<(), String>;
}
