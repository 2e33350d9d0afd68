//! What one agent believes, and how new readings revise it.

mod changes;
mod rank;

use changes::Edit;
pub use changes::{Change, Checkpoint};

use crate::store::Store;
use crate::{Belief, Bindings, Frame, Key, Program, Sym, Term, Topics, Touched, modal, sym};

/// One agent's facts.
///
/// A source's newer reading replaces its older one. Contrary readings from different sources
/// are all kept, and queries see the one that prevails: the strongest, then one still in view,
/// then the newest. What that leaves tied is for the reasoner to decide.
#[derive(Clone, Debug)]
pub struct BeliefBase {
    owner: Sym,
    pub(crate) facts: Store,
    journal: Vec<Edit>,
    changed: Topics,
    /// The same in more detail, while that is asked for.
    touched: Option<Box<Touched>>,
    next_lapse: Frame,
    /// How many beliefs rest on others, so that most withdrawals need no search.
    supported: usize,
    /// The sum of its facts' fingerprints.
    digest: u64,
    /// The predicates that it has ever held the contrary of, or had tied readings of.
    denied: Topics,
    has_had_ties: bool,
}

type At = (Key, usize);

impl BeliefBase {
    /// The beliefs of an agent that has none yet.
    pub fn new(owner: Sym) -> Self {
        Self {
            owner,
            facts: Store::default(),
            journal: Vec::new(),
            changed: Topics::NONE,
            touched: None,
            next_lapse: Frame::NEVER,
            supported: 0,
            digest: 0,
            denied: Topics::NONE,
            has_had_ties: false,
        }
    }

    /// What several agents have put together. It is nobody's, so `me/1` gives only what it is told.
    pub fn pooled() -> Self {
        Self { has_had_ties: true, denied: Topics::BELIEFS, ..Self::new(sym!("")) }
    }

    pub(crate) fn is_pooled(&self) -> bool {
        self.owner == sym!("")
    }

    /// The predicates whose claims may have rivals.
    #[inline]
    pub(crate) fn suspect(&self, program: &Program) -> Topics {
        program.denied
            | if self.has_had_ties {
                self.denied
            } else {
                self.denied.shared_with(program.affirmed)
            }
    }

    /// Every reading, seen or outweighed, of the predicates that may be among some topics.
    pub fn readings(&self, topics: Topics) -> impl Iterator<Item = &Belief> {
        self.facts.on(topics).flat_map(|(_, relation)| relation.rows()).map(|row| &row.belief)
    }

    /// Every reading of the matter that a fact speaks of.
    pub(crate) fn readings_of(
        &self,
        program: &Program,
        fact: &Term,
    ) -> impl Iterator<Item = &Belief> + use<'_> {
        self.rivals(program, fact).into_iter().map(|at| self.belief(at))
    }

    /// The agent whose beliefs these are.
    pub fn owner(&self) -> Sym {
        self.owner
    }

    /// The beliefs that queries see, by predicate and then by age.
    pub fn iter(&self) -> impl Iterator<Item = &Belief> {
        self.facts.rows().filter(|row| !row.outweighed).map(|row| &row.belief)
    }

    /// The same, for one predicate.
    pub fn of(&self, key: Key) -> impl Iterator<Item = &Belief> {
        self.facts.rows_of(key).filter(|row| !row.outweighed).map(|row| &row.belief)
    }

    /// A number that is the same whenever the same facts are held.
    pub fn digest(&self) -> u64 {
        self.digest
    }

    /// Takes in a formula, as one belief for each literal of its normal form.
    pub fn believe(&mut self, program: &Program, belief: Belief) {
        // A report that comes back round is not new evidence.
        if belief.source() == Some(self.owner) {
            return;
        }
        if belief.fact.is_ground() && belief.fact.name().is_some_and(|name| name.word().is_none()) {
            return self.revise(program, belief);
        }
        let formula = modal::normalise(&belief.fact, self.owner);
        for literal in formula.operands(sym!(",")) {
            self.revise(program, Belief { fact: literal.canonical(), ..belief.clone() });
        }
    }

    fn revise(&mut self, program: &Program, new: Belief) {
        let Some(key) = Key::of(&new.fact) else { return };
        if let Some(frames) = program.changing(key).and_then(|changing| changing.lapses) {
            self.next_lapse = self.next_lapse.min(new.frame + frames);
        }
        let rivals = self.rivals(program, &new.fact);
        let mut earlier = rivals.iter().filter(|&&at| self.belief(at).source() == new.source());
        if earlier.clone().any(|&at| self.belief(at).frame > new.frame) {
            return;
        }
        let fact = new.fact.clone();
        let same = |old: &Belief| {
            (&old.fact, old.strength, &old.support) == (&new.fact, new.strength, &new.support)
        };
        if let Some(&at) = earlier.find(|&&at| same(self.belief(at))) {
            let old =
                std::mem::replace(&mut self.facts.relation_mut(key).row_mut(at.1).belief, new);
            self.journal.push(Edit::Renewed(at, old));
            return self.rank(program, &fact);
        }
        let is_news = |old: &Belief| {
            program.changing(key).is_some() && !old.in_view && old.frame != new.frame
        };
        let mut others = rivals.iter().map(|&at| self.belief(at));
        if let Some(old) =
            others.find(|old| old.source() != new.source() && old.fact != new.fact && !is_news(old))
        {
            self.journal.push(Edit::Contested(Box::new([new.clone(), old.clone()])));
        }
        let defeated = fact.split(sym!("defeated")).map(|[defeated]| defeated.clone());
        // Usually a reading only replaces its source's last, and there is nothing to weigh or withdraw.
        let is_plain = self.supported == 0
            && defeated.is_none()
            && self.facts.relation(key.opposite()).is_none()
            && rivals.iter().all(|&at| self.belief(at).source() == new.source());
        // The rest are weighed again with the new reading. They matter only if something rests on them.
        let has_support = self.supported > 0 || new.support.is_some();
        let may_go = |old: &&Belief| !is_plain && (has_support || old.source() == new.source());
        let unsettled = rivals.iter().map(|&at| self.belief(at)).filter(may_go);
        let mut unsettled = Vec::from_iter(unsettled.map(|old| old.fact.clone()).chain(defeated));
        unsettled.dedup();
        for &at in rivals.iter().rev() {
            if self.belief(at).source() == new.source() {
                self.remove(program, at);
            }
        }
        let at = (key, self.facts.relation(key).map_or(0, |relation| relation.rows().len()));
        self.journal.push(Edit::Added(at, new.clone()));
        self.put(program, at, new);
        if !is_plain {
            if unsettled.last() != Some(&fact) {
                self.rank(program, &fact);
            }
            self.settle(program, unsettled);
        }
    }

    /// Withdraws every belief that unifies with `pattern` and passes `chosen`, and whatever
    /// rested on those.
    pub fn withdraw(
        &mut self,
        program: &Program,
        pattern: &Term,
        chosen: impl Fn(&Belief) -> bool,
    ) {
        for pattern in modal::normalise(pattern, self.owner).operands(sym!(",")) {
            let Some(key) = Key::of(pattern) else { continue };
            let Some(relation) = self.facts.relation(key) else { continue };
            let is_doomed = |&place: &usize| {
                let belief = &relation.rows()[place].belief;
                chosen(belief) && Bindings::can_unify(&belief.fact, pattern)
            };
            let known = modal::atom(pattern).0.args().iter();
            let places =
                relation.candidates(known.map(|it| Some(it).filter(|_| key != Key::disjunction())));
            let doomed = Vec::from_iter(places.filter(is_doomed).map(|place| (key, place)));
            let gone = doomed.into_iter().rev().map(|at| self.remove(program, at).fact).collect();
            self.settle(program, gone);
        }
    }

    /// Drops the readings that have been out of view for longer than their kind is kept.
    pub fn lapse(&mut self, program: &Program, now: Frame) {
        if now < self.next_lapse {
            return;
        }
        self.next_lapse = Frame::NEVER;
        for key in self.facts.keys() {
            let Some(frames) = program.changing(key).and_then(|changing| changing.lapses) else {
                continue;
            };
            let doomed = self.find(key, |belief| !belief.in_view && belief.frame + frames <= now);
            let gone = doomed.into_iter().rev().map(|at| self.remove(program, at).fact).collect();
            self.settle(program, gone);
            for at in self.find(key, |belief| !belief.in_view) {
                self.next_lapse = self.next_lapse.min(self.belief(at).frame + frames);
            }
        }
    }

    /// No belief lapses before this frame.
    pub fn next_lapse(&self) -> Frame {
        self.next_lapse
    }

    /// Re-ranks the matters of facts that may be `gone`, and withdraws what rested on any that
    /// queries no longer see.
    fn settle(&mut self, program: &Program, mut gone: Vec<Term>) {
        while let Some(fact) = gone.pop() {
            self.rank(program, &fact);
            if self.supported == 0 || self.prevails(program, &fact) {
                continue;
            }
            for key in self.facts.keys() {
                let resting = self.find(key, |belief| {
                    belief.support.as_ref().is_some_and(|facts| facts.contains(&fact))
                });
                gone.extend(resting.into_iter().rev().map(|at| self.remove(program, at).fact));
            }
        }
    }

    fn find(&self, key: Key, wanted: impl Fn(&Belief) -> bool) -> Vec<At> {
        self.facts
            .rows_of(key)
            .enumerate()
            .filter(|(_, row)| wanted(&row.belief))
            .map(|(position, _)| (key, position))
            .collect()
    }

    fn belief(&self, (key, position): At) -> &Belief {
        &self.facts.relation(key).expect("a position points into a relation").rows()[position]
            .belief
    }

    fn put(&mut self, program: &Program, (key, position): At, belief: Belief) {
        if key.negative {
            self.denied |= Topics::of(key);
        }
        self.touch(program, key, &belief.fact);
        self.supported += usize::from(belief.support.is_some());
        self.digest = self.digest.wrapping_add(belief.fact.fingerprint());
        self.facts.relation_mut(key).insert(position, belief);
    }

    fn take(&mut self, program: &Program, (key, position): At) -> Belief {
        let belief = self.facts.relation_mut(key).remove(position);
        self.touch(program, key, &belief.fact);
        self.digest = self.digest.wrapping_sub(belief.fact.fingerprint());
        self.supported -= usize::from(belief.support.is_some());
        belief
    }

    fn remove(&mut self, program: &Program, at: At) -> Belief {
        let belief = self.take(program, at);
        self.journal.push(Edit::Removed(at, belief.clone()));
        belief
    }
}
