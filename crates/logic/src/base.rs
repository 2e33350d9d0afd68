//! What one agent believes, and how new readings revise it.

use std::cmp::Reverse;

use smallvec::SmallVec;

use crate::belief::Weight;
use crate::store::Store;
use crate::{Belief, Bindings, Frame, Key, Program, Sym, Term, Topics, modal, sym};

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
    next_lapse: Frame,
    /// How many beliefs rest on others, so that most withdrawals need no search.
    supported: usize,
    /// The sum of its facts' fingerprints.
    digest: u64,
    /// The predicates that it has ever held the contrary of, or had tied readings of.
    denied: Topics,
    has_had_ties: bool,
}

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
enum Edit {
    Added(At, Belief),
    Removed(At, Belief),
    Renewed(At, Belief),
    Contested(Box<[Belief; 2]>),
}

type At = (Key, usize);

/// How a reading stands among its rivals: by whether it is undefeated and by its weight, then by
/// whether it is the agent's own, and then by its place.
type Standing = ((bool, Weight), bool, At);
type Weighed = SmallVec<[(Standing, Term); 2]>;

impl BeliefBase {
    /// The beliefs of an agent that has none yet.
    pub fn new(owner: Sym) -> Self {
        Self {
            owner,
            facts: Store::default(),
            journal: Vec::new(),
            changed: Topics::NONE,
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

    pub(crate) fn has_tie(&self, key: Key) -> bool {
        self.has_had_ties
            && self.facts.relation(key).is_some_and(|it| it.rows().iter().any(|row| row.is_tied))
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
                self.remove(at);
            }
        }
        let at = (key, self.facts.relation(key).map_or(0, |relation| relation.rows().len()));
        self.journal.push(Edit::Added(at, new.clone()));
        self.put(at, new);
        if !is_plain {
            self.rank(program, &fact);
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
            let gone = doomed.into_iter().rev().map(|at| self.remove(at).fact).collect();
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
            let gone = doomed.into_iter().rev().map(|at| self.remove(at).fact).collect();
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
                gone.extend(resting.into_iter().rev().map(|at| self.remove(at).fact));
            }
        }
    }

    /// Whether queries see this very literal among the agent's own facts.
    fn prevails(&self, program: &Program, fact: &Term) -> bool {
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
    fn rivals(&self, program: &Program, fact: &Term) -> SmallVec<[At; 4]> {
        let mut found = SmallVec::new();
        let Some(key) = Key::of(fact) else { return found };
        let atom = modal::atom(fact).0;
        let subject =
            program.changing(key).filter(|_| !key.negative).map(|changing| &changing.subject);
        let is_subject = |column: usize| subject.is_none_or(|subject| subject[column]);
        if let Some(relation) = self.facts.relation(key) {
            let known = atom
                .args()
                .iter()
                .enumerate()
                .map(|(column, arg)| is_subject(column).then_some(arg));
            for position in
                if subject.is_some() { relation.candidates(known) } else { relation.alike(atom) }
            {
                let other = &relation.rows()[position].belief.fact;
                let mut pairs = atom.args().iter().zip(modal::atom(other).0.args()).enumerate();
                let same_operators = || {
                    !modal::is_modal(other) && !modal::is_modal(fact)
                        || modal::with_core(other, modal::core(fact).clone()) == *fact
                };
                if pairs.all(|(column, (a, b))| !is_subject(column) || a == b) && same_operators() {
                    found.push((key, position));
                }
            }
        }
        if let Some(relation) = self.facts.relation(key.opposite()) {
            let contrary = modal::contrary(fact);
            let rows = relation.alike(atom);
            found.extend(
                rows.filter(|&row| relation.rows()[row].belief.fact == contrary)
                    .map(|row| (key.opposite(), row)),
            );
        }
        found
    }

    /// Decides which readings of the matter of `fact` queries see.
    fn rank(&mut self, program: &Program, fact: &Term) {
        if let Some([defeated]) = fact.split(sym!("defeated")) {
            self.changed |= Key::of(defeated).map_or(Topics::BELIEFS, Topics::of);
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
            row.is_tied = is_tied;
            if std::mem::replace(&mut row.outweighed, outweighed) != outweighed {
                self.changed |= Topics::of(at.0);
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

    fn put(&mut self, (key, position): At, belief: Belief) {
        self.changed |= Topics::of(key);
        if key.negative {
            self.denied |= Topics::of(key);
        }
        self.supported += usize::from(belief.support.is_some());
        self.digest = self.digest.wrapping_add(belief.fact.fingerprint());
        self.facts.relation_mut(key).insert(position, belief);
    }

    fn take(&mut self, (key, position): At) -> Belief {
        // A disjunction bears on the predicates inside it.
        self.changed |= if key == Key::disjunction() { Topics::BELIEFS } else { Topics::of(key) };
        let belief = self.facts.relation_mut(key).remove(position);
        self.digest = self.digest.wrapping_sub(belief.fact.fingerprint());
        self.supported -= usize::from(belief.support.is_some());
        belief
    }

    fn remove(&mut self, at: At) -> Belief {
        let belief = self.take(at);
        self.journal.push(Edit::Removed(at, belief.clone()));
        belief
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
                Edit::Added(at, _) => self.take(at).fact,
                Edit::Removed(at, belief) => {
                    self.put(at, belief.clone());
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
