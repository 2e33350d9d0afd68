//! A belief base's account of its changes: for those who watch it, for the log, and to undo them.

use super::{At, BeliefBase};
use crate::{Belief, Frame, Key, Program, Term, Topics, Touched};

/// A change to a belief base.
#[derive(Clone, Debug, PartialEq)]
pub enum Change {
    /// A belief was gained.
    Gained(Belief),
    /// A belief was replaced or withdrawn, or it lapsed.
    Dropped(Belief),
    /// A new reading contradicts one from another source, and is not merely later news.
    Contested {
        /// The new reading.
        new: Belief,
        /// The one already held.
        old: Belief,
    },
}

/// A state that a belief base can go back to, until its changes are next taken.
#[derive(Clone, Copy, Debug)]
pub struct Checkpoint {
    journal: usize,
    changed: Topics,
    next_lapse: Frame,
}

#[derive(Clone, Debug)]
pub(super) enum Edit {
    Added(At, Belief),
    Removed(At, Belief),
    Renewed(At, Belief),
    Contested(Box<[Belief; 2]>),
}

impl BeliefBase {
    /// Notes that what queries see of a fact may have changed.
    #[inline]
    pub(super) fn touch(&mut self, program: &Program, key: Key, fact: &Term) {
        let mut others = Topics::NONE;
        // A disjunction bears on the predicates inside it, and `better/2` on whatever is contested.
        if key == Key::disjunction() {
            others = Topics::BELIEFS;
        } else if program.preference.has(key) {
            others = self.suspect(program);
        }
        self.changed |= Topics::of(key) | others;
        if let Some(touched) = &mut self.touched {
            let spreads = self.facts.relation(Key::disjunction()).is_some();
            touched.add(key, fact, if spreads { Topics::BELIEFS } else { others });
        }
    }

    /// The predicates whose answers may have changed since [`Self::take_topics`].
    #[inline]
    pub fn topics(&self) -> Topics {
        let spreads =
            self.changed != Topics::NONE && self.facts.relation(Key::disjunction()).is_some();
        if spreads { Topics::BELIEFS } else { self.changed }
    }

    /// Gives [`Self::topics`], and starts afresh.
    pub fn take_topics(&mut self) -> Topics {
        let topics = self.topics();
        self.changed = Topics::NONE;
        topics
    }

    /// What has changed since the last call. The first begins the account, and so gives nothing.
    pub fn take_touched(&mut self) -> Touched {
        std::mem::take(self.touched.get_or_insert_default())
    }

    /// Ends that account.
    pub fn ignore_touched(&mut self) {
        self.touched = None;
    }

    /// Whether [`Self::take_changes`] may have something to give.
    pub fn has_changes(&self) -> bool {
        !self.journal.is_empty()
    }

    /// The changes since the last call, in order. Earlier checkpoints become invalid.
    pub fn take_changes(&mut self) -> impl Iterator<Item = Change> {
        self.journal.drain(..).filter_map(|edit| match edit {
            Edit::Added(_, belief) => Some(Change::Gained(belief)),
            Edit::Removed(_, belief) => Some(Change::Dropped(belief)),
            Edit::Renewed(..) => None,
            Edit::Contested(pair) => {
                let [new, old] = *pair;
                Some(Change::Contested { new, old })
            }
        })
    }

    /// The present state, for [`Self::roll_back`].
    pub fn checkpoint(&self) -> Checkpoint {
        Checkpoint {
            journal: self.journal.len(),
            changed: self.changed,
            next_lapse: self.next_lapse,
        }
    }

    /// Has the readings that were taken in since `checkpoint` count as no conflict.
    pub fn hush(&mut self, checkpoint: Checkpoint) {
        self.journal
            .extract_if(checkpoint.journal.., |it| matches!(it, Edit::Contested(_)))
            .for_each(drop);
    }

    /// Undoes every change since `checkpoint`.
    pub fn roll_back(&mut self, program: &Program, checkpoint: Checkpoint) {
        for edit in self.journal.split_off(checkpoint.journal).into_iter().rev() {
            let fact = match edit {
                Edit::Added(at, _) => self.take(program, at).fact,
                Edit::Removed(at, belief) => {
                    self.put(program, at, belief.clone());
                    belief.fact
                }
                Edit::Renewed((key, position), old) => {
                    std::mem::replace(
                        &mut self.facts.relation_mut(key).row_mut(position).belief,
                        old,
                    )
                    .fact
                }
                Edit::Contested(_) => continue,
            };
            self.rank(program, &fact);
        }
        (self.changed, self.next_lapse) = (checkpoint.changed, checkpoint.next_lapse);
    }
}
