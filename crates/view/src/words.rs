//! English for the terms of a log.

use std::cell::RefCell;

use consa_logic::{Term, sym, term};
use consa_mind::Library;
use rustc_hash::FxHashMap;

use crate::log::{Appraised, Weighed};
use crate::terms::{is_working, read};

/// A world's phrases, and what has been said with them so far.
pub(crate) struct Words<'a> {
    pub(crate) library: &'a Library,
    known: RefCell<FxHashMap<String, String>>,
}

impl<'a> Words<'a> {
    pub(crate) fn new(library: &'a Library) -> Self {
        Self { library, known: RefCell::default() }
    }

    pub(crate) fn of(&self, text: &str) -> String {
        let mut known = self.known.borrow_mut();
        known.entry(text.to_owned()).or_insert_with(|| self.of_term(&read(text))).clone()
    }

    /// A conjunction's mere workings are left out.
    pub(crate) fn of_term(&self, term: &Term) -> String {
        let parts = term.operands(sym!(",")).into_iter().filter(|part| !is_working(part));
        let telling = parts.cloned().reduce(|all, part| term!(",", all, part));
        match telling {
            // Those of one that has no answer yet may be all that it turns on.
            Some(telling) if term.is_ground() => self.library.english(&telling),
            _ => self.library.english(term),
        }
    }

    /// How a plan ended.
    pub(crate) fn ending(&self, plan: &str, outcome: &str, cause: &str) -> String {
        self.of_term(&term!("ended", read(plan), read(outcome), read(cause)))
    }

    /// What an agent weighed whether to say.
    pub(crate) fn weighed(&self, Weighed { plan, occasion, about, .. }: &Weighed) -> String {
        match occasion.as_str() {
            "start" => format!("whether to propose to {}", self.of(plan)),
            "achieved" | "unachievable" | "irrelevant" => {
                format!("whether to say: {}", self.ending(plan, occasion, about))
            }
            _ => format!("whether to say: {}", self.of(about)),
        }
    }

    /// What an agent weighed whether to argue.
    pub(crate) fn appraised(&self, Appraised { stage, claim, .. }: &Appraised) -> String {
        let deed = match stage.as_str() {
            "open" => "argue",
            "improve" => "offer better grounds",
            _ => "go on arguing",
        };
        format!("whether to {deed}: {}", self.of(claim))
    }
}
