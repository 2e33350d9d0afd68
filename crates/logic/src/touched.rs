//! A finer account of change than [`Topics`], for whatever waits on many facts of one predicate.

use crate::{Key, Term, Topics, modal};

/// How many atoms are listed. Past that, it is as quick to ask everything again.
const LISTED: usize = 4096;

/// The facts that have changed.
#[derive(Clone, Debug, Default)]
pub struct Touched {
    /// The predicates whose answers may have changed.
    pub topics: Topics,
    /// Those of them of which any answer may have.
    pub(crate) wholly: Topics,
    /// For the rest: the atoms within the facts.
    pub(crate) atoms: Vec<Term>,
}

impl Touched {
    /// A fact has changed, and may bear on any answer of some `others`.
    pub(crate) fn add(&mut self, key: Key, fact: &Term, others: Topics) {
        self.topics |= Topics::of(key) | others;
        self.wholly |= others;
        match fact.is_ground() && self.atoms.len() < LISTED {
            true => self.atoms.push(modal::atom(fact).0.clone()),
            false => self.wholly |= Topics::of(key),
        }
    }
}
