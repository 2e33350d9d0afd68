//! Which claims stand: the grounded extension of the arguments that the rules and beliefs give
//! (Dung 1995), where an argument is as strong as its weakest link (Modgil and Prakken 2014).
//!
//! An argument defeats another if it concludes a rival of one of its claims and is not weaker than
//! that claim, or if it concludes `p` against a premise `\+ p`. All that it attacks with is its
//! conclusion and its strength, so arguments need not be listed. It is enough to know two bounds
//! for each contested claim: its best argument that stands, and its best that is not yet defeated.
//! Each bound is searched for against the other, until neither moves (Van Gelder 1993).

use std::cmp::Ordering;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use crate::search::{Exit, Search, Want};
use crate::table::Tables;
use crate::{Answer, Key, Reasoner, Stop, Strength, Term, modal, term};

/// Which arguments give a query its answers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Bound {
    /// Those that stand.
    Standing,
    /// Those that nothing which stands defeats. They include the undecided.
    Possible,
    /// All, even from readings that are outweighed or set aside.
    Any,
}

/// The strength of a claim's best argument that stands, and of its best that is possible.
type Bounds = [Option<Strength>; 2];

type Opposition = Rc<[(usize, Option<Ordering>)]>;

const UNKNOWN: Bounds = [None, Some(Strength::High)];

/// What a query has found of the rivals of the claims that it came upon.
#[derive(Default)]
pub(crate) struct Contest<'a> {
    /// The bound that is being searched for. There is none while rivals are only being listed.
    bound: Option<Bound>,
    /// The tables of the other bound.
    other: Tables<'a>,
    rivals: Vec<(Term, Bounds)>,
    places: FxHashMap<Term, usize>,
    /// For each claim and strength: its rivals' places, and how it stands to each by time.
    opposition: FxHashMap<(Term, Strength), Opposition>,
    preferences: FxHashMap<(Term, Term), Ordering>,
    /// The claims between which neither strength nor time decided.
    ties: Vec<Term>,
    /// Whether a goal has committed to its answers, as an aggregate does. What follows from that
    /// is no bound until the rivals of those answers are known.
    has_committed: bool,
}

impl Contest<'_> {
    fn opposition_to(
        &mut self,
        view: Reasoner<'_>,
        claim: &Term,
        strength: Strength,
    ) -> Opposition {
        let Self { opposition, places, rivals, .. } = self;
        let enter = |rival: Term| {
            let place = *places.entry(rival.clone()).or_insert(rivals.len());
            let order = view.by_time(claim, &rival, strength);
            rivals.extend((place == rivals.len()).then_some((rival, UNKNOWN)));
            (place, order)
        };
        let may_hold = |rival: &Term| Key::of(rival).is_none_or(|key| view.speaks_of(key));
        let list = || view.rivals(claim).into_iter().filter(may_hold).map(enter).collect();
        opposition.entry((claim.clone(), strength)).or_insert_with(list).clone()
    }
}

impl<'a> Search<'a> {
    /// Whether anything may be argued against a claim of this predicate, which the order of the
    /// agent's own readings does not settle already.
    #[inline]
    pub(crate) fn is_contested(&self, key: Key) -> bool {
        self.suspect.has(key) && self.has_rivals(key)
    }

    fn has_rivals(&self, key: Key) -> bool {
        let Reasoner { program, beliefs, .. } = self.view;
        let is_held = |key| beliefs.facts.relation(key).is_some();
        beliefs.is_pooled()
            || program.defines(key.opposite())
            || is_held(key.opposite()) && program.defines(key)
            || beliefs.has_tie(key)
    }

    /// Whether an argument of this strength for a contested claim is defeated.
    pub(crate) fn is_beaten(&mut self, claim: &Term, strength: Strength) -> Result<bool, Exit> {
        if !claim.is_ground() || modal::is_modal(claim) {
            return Ok(false);
        }
        let (view, contest) = (self.view, self.contest.get_or_insert_default());
        let mut is_beaten = false;
        for &(place, order) in &*contest.opposition_to(view, claim, strength) {
            let [standing, possible] = contest.rivals[place].1;
            let Some(bound) = contest.bound else { continue };
            let against = if bound == Bound::Standing { possible } else { standing };
            is_beaten |= match against.cmp(&Some(strength)) {
                Ordering::Equal => {
                    let rival = contest.rivals[place].0.clone();
                    order.map_or_else(|| contest.break_tie(view, claim, rival), Ok)?.is_le()
                }
                order => order.is_gt(),
            };
        }
        Ok(is_beaten)
    }

    /// Searches for another bound for a while. `\+` needs the opposite one, and whatever commits
    /// to its answers needs those that stand.
    #[inline]
    pub(crate) fn under<T>(&mut self, is_opposite: bool, work: impl FnOnce(&mut Self) -> T) -> T {
        let swaps = self.contest.as_mut().is_some_and(|contest| {
            contest.has_committed |= !is_opposite && contest.bound.is_some();
            contest.bound.is_some_and(|it| is_opposite || it == Bound::Possible)
        });
        if swaps {
            self.swap_bounds();
        }
        let result = work(self);
        if swaps {
            self.swap_bounds();
        }
        result
    }

    fn swap_bounds(&mut self) {
        let contest = self.contest.as_mut().expect("there is a contest");
        std::mem::swap(&mut self.tables, &mut contest.other);
        contest.bound = contest
            .bound
            .map(|it| if it == Bound::Standing { Bound::Possible } else { Bound::Standing });
    }

    fn contest(&mut self) -> &mut Contest<'a> {
        self.contest.as_mut().expect("there is a contest")
    }

    fn forget_tables(&mut self) {
        (self.tables, self.contest().other) = Default::default();
    }

    fn search_for(
        &mut self,
        bound: Bound,
        question: (&Term, &Term, Want),
    ) -> Result<Vec<Answer>, Stop> {
        if self.contest().bound != Some(bound) {
            self.swap_bounds();
        }
        self.answers(question).inspect_err(|_| self.forget_tables())
    }

    /// A rule that cannot be applied to a rival says nothing for it.
    fn bounds_now(&mut self, rival: &Term) -> Result<Bounds, Stop> {
        let mut best = |bound| match self.search_for(bound, (&term!("true"), rival, Want::All)) {
            Err(stop) if stop.cause.is_runaway() => Err(stop),
            found => Ok(found.into_iter().flatten().map(|answer| answer.strength).max()),
        };
        let possible = best(Bound::Possible)?;
        Ok([if possible.is_some() { best(Bound::Standing)? } else { None }, possible])
    }

    /// Takes the `uncritical` answers of a search that came upon contested claims, and gives those
    /// within the reasoner's bound, with the claims that tied.
    pub(crate) fn settle(
        mut self,
        question: (&Term, &Term, Want),
        uncritical: Result<Vec<Answer>, Stop>,
    ) -> Result<(Vec<Answer>, Vec<Term>), Stop> {
        let mut answers = uncritical;
        self.contest().bound = Some(Bound::Standing);
        for round in 0.. {
            self.forget_tables();
            self.contest().ties.clear();
            if round > 0 {
                answers = self.search_for(self.view.bound, question);
            }
            let mut found = Vec::new();
            while let Some((rival, _)) = self.contest().rivals.get(found.len()).cloned() {
                found.push(self.bounds_now(&rival)?);
            }
            let Contest { rivals, has_committed, .. } = self.contest();
            // An aggregate over its own rivals may never come to rest.
            let is_over = match round {
                0 => !*has_committed && found.iter().all(|[_, possible]| possible.is_none()),
                _ => {
                    round > 6 * rivals.len()
                        || rivals.iter().map(|it| it.1).eq(found.iter().copied())
                }
            };
            if is_over {
                break;
            }
            rivals.iter_mut().zip(found).for_each(|(rival, bounds)| rival.1 = bounds);
        }
        Ok((answers?, std::mem::take(&mut self.contest().ties)))
    }
}

impl Contest<'_> {
    fn break_tie(
        &mut self,
        view: Reasoner<'_>,
        claim: &Term,
        rival: Term,
    ) -> Result<Ordering, Exit> {
        for tied in [claim, &rival] {
            if !self.ties.contains(tied) {
                self.ties.push(tied.clone());
            }
        }
        let pair = (claim.clone(), rival);
        if let Some(&known) = self.preferences.get(&pair) {
            return Ok(known);
        }
        let order =
            view.by_support(claim, &pair.1).map_err(|stop| Exit::Stopped(Box::new(stop)))?;
        self.preferences.insert((pair.1.clone(), pair.0.clone()), order.reverse());
        self.preferences.insert(pair, order);
        Ok(order)
    }
}
