//! Which of the readings of one matter queries see.

use std::cmp::Reverse;

use smallvec::SmallVec;

use super::{At, BeliefBase};
use crate::belief::Weight;
use crate::{Changing, Frame, Key, Program, Term, Topics, modal, sym};

/// How a reading stands among its rivals: by whether it is undefeated and by its weight, then by
/// whether it is the agent's own, and then by its place.
type Standing = ((bool, Weight), bool, At);
type Weighed = SmallVec<[(Standing, Term); 2]>;

impl BeliefBase {
    pub(crate) fn has_tie(&self, key: Key) -> bool {
        self.has_had_ties && self.facts.rows_of(key).any(|row| row.is_tied)
    }

    /// Whether queries see this very literal among the agent's own facts.
    pub(super) fn prevails(&self, program: &Program, fact: &Term) -> bool {
        !self.is_defeated(fact)
            && self.rivals(program, fact).iter().any(|&(key, position)| {
                let row = self.facts.relation(key).map(|relation| &relation.rows()[position]);
                row.is_some_and(|row| !row.outweighed && row.belief.fact == *fact)
            })
    }

    /// The literals whose proofs are set aside, each with since when.
    pub fn defeats(&self) -> Vec<(Term, Frame)> {
        self.facts
            .rows_of(Key::defeat())
            .filter_map(|row| {
                Some((row.belief.fact.split::<1>(sym!("defeated"))?[0].clone(), row.belief.frame))
            })
            .collect()
    }

    pub(crate) fn is_defeated(&self, literal: &Term) -> bool {
        self.facts.relation(Key::defeat()).is_some_and(|relation| {
            relation.rows().iter().any(|row| row.belief.fact.args().first() == Some(literal))
        })
    }

    /// Every reading of the matter that `fact` speaks of: the same fact, its contrary, and other
    /// values of a changing fact. They come in the order of their rows.
    pub(super) fn rivals(&self, program: &Program, fact: &Term) -> SmallVec<[At; 4]> {
        let mut found = SmallVec::new();
        let Some(key) = Key::of(fact) else { return found };
        let changing = program.changing(key).filter(|_| !key.negative);
        match (self.facts.relation(key), changing) {
            (None, _) => {}
            (Some(relation), None) => found.extend(relation.stating(fact).map(|row| (key, row))),
            (Some(relation), Some(Changing { subject, .. })) => {
                let arguments = modal::atom(fact).0.args().iter().zip(subject);
                let known = arguments.map(|(argument, is_subject)| is_subject.then_some(argument));
                let is_rival = |&row: &usize| {
                    let other = &relation.rows()[row].belief.fact;
                    let mut pairs = known.clone().zip(modal::atom(other).0.args());
                    pairs.all(|(own, its)| own.is_none_or(|own| own == its))
                        && modal::have_same_operators(fact, other)
                };
                found.extend(
                    relation.candidates(known.clone()).filter(is_rival).map(|row| (key, row)),
                );
            }
        }
        if let Some(relation) = self.facts.relation(key.opposite()) {
            found.extend(relation.stating(&modal::contrary(fact)).map(|row| (key.opposite(), row)));
        }
        found
    }

    /// Decides which readings of the matter of `fact` queries see.
    pub(super) fn rank(&mut self, program: &Program, fact: &Term) {
        if let Some([defeated]) = fact.split(sym!("defeated")) {
            match Key::of(defeated) {
                Some(key) => self.touch(program, key, defeated),
                // It may bear on any predicate, as a disjunction does.
                None => self.touch(program, Key::disjunction(), fact),
            }
            self.rank(program, defeated);
        }
        let matter = self.weighed(program, fact);
        // Only a contrary can make one value's rivals differ from another's.
        let is_one_sided =
            Key::of(fact).is_some_and(|key| self.facts.relation(key.opposite()).is_none());
        let mut others = None::<(Term, Weighed)>;
        for &(standing @ (weight, _, at), ref own) in &matter {
            let rivals = if is_one_sided || own == fact {
                &matter
            } else {
                others.take_if(|(of, _)| of != own);
                &others.get_or_insert_with(|| (own.clone(), self.weighed(program, own))).1
            };
            // Of equal readings that say the same, or that are modal, the agent's own is seen.
            let is_arguable = own.is_ground() && !modal::is_modal(own);
            let ties = |((its, ..), rival): &(Standing, Term)| {
                is_arguable && *its == weight && rival != own
            };
            let outweighed =
                rivals.iter().take_while(|rival| rival.0 > standing).any(|rival| !ties(rival));
            let is_tied = !outweighed && rivals.iter().any(ties);
            if is_tied {
                (self.has_had_ties, self.denied) = (true, self.denied | Topics::of(at.0));
            }
            let row = self.facts.relation_mut(at.0).row_mut(at.1);
            // While any of a predicate's readings are tied, all its claims are weighed.
            if std::mem::replace(&mut row.is_tied, is_tied) != is_tied
                && let Some(touched) = &mut self.touched
            {
                touched.add(at.0, own, Topics::of(at.0));
            }
            if std::mem::replace(&mut row.outweighed, outweighed) != outweighed {
                self.touch(program, at.0, own);
            }
        }
    }

    /// The readings of the matter of `fact`, best first.
    fn weighed(&self, program: &Program, fact: &Term) -> Weighed {
        let weigh = |at: At| {
            let belief = self.belief(at);
            let weight = (!self.is_defeated(&belief.fact), belief.weight());
            ((weight, belief.source().is_none(), at), belief.fact.clone())
        };
        let mut readings = Weighed::from_iter(self.rivals(program, fact).into_iter().map(weigh));
        readings.sort_unstable_by_key(|it| Reverse(it.0));
        readings
    }
}
