//! A finer account of change than [`Topics`], for whatever waits on many facts of one predicate.

use crate::{Key, Program, Term, Topics, for_each_call, modal};

/// How many subjects are listed. Past that, it is as quick to ask everything again.
const LISTED: usize = 4096;

/// The subjects of the facts that have changed.
#[derive(Clone, Debug, Default)]
pub struct Touched {
    /// The predicates whose answers may have changed.
    pub topics: Topics,
    /// Those of them that may have changed about any subject.
    pub(crate) wholly: Topics,
    /// For the rest: a hash of each fact's predicate and first argument.
    pub(crate) subjects: Vec<u64>,
}

impl Touched {
    /// A fact has changed, and may bear on any subject of some `others`.
    pub(crate) fn add(&mut self, key: Key, fact: &Term, others: Topics) {
        self.topics |= Topics::of(key) | others;
        self.wholly |= others;
        match subject_of(fact).filter(|_| self.subjects.len() < LISTED) {
            Some(subject) => self.subjects.push(subject),
            None => self.wholly |= Topics::of(key),
        }
    }
}

impl Program {
    /// The subjects of all the facts that a goal's answers depend on, if the goal itself shows them.
    pub(crate) fn subjects(&self, goal: &Term) -> Option<Vec<u64>> {
        let is_only_stated = |key: Key| {
            key.name.word().is_none()
                && !self.derives(key)
                // Otherwise a reading of another subject may outweigh it.
                && self.changing(key).is_none_or(|it| it.subject.first() != Some(&false))
        };
        let mut subjects = Vec::new();
        for_each_call(goal, &mut |literal, _| {
            let is_plain = Key::of(literal).is_some_and(is_only_stated);
            subjects.push(subject_of(literal).filter(|_| is_plain));
        });
        let has_others = self.defines(Key::disjunction()) || self.preference.meets(Topics::CLOCK);
        subjects.into_iter().collect::<Option<_>>().filter(|_| !has_others)
    }
}

fn subject_of(literal: &Term) -> Option<u64> {
    let atom = modal::atom(literal).0;
    let first = atom.args().first().unwrap_or(atom);
    let name = atom.name()?.fingerprint();
    first.is_ground().then(|| name.rotate_left(17).wrapping_add(first.fingerprint()))
}
