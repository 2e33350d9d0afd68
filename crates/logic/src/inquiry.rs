//! Which further data could change whether a goal stands.
//!
//! A goal that stands can fall only if one of its arguments is lowered, and one that does not can
//! come to stand only if some argument is raised. Each of those leads back through the rules and
//! across attacks, until it comes to data. If nobody holds any of those, then all that everybody
//! holds gives the same verdict. Black and Hunter (2009) prove the like of their inquiry dialogues.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::builtin::Word;
use crate::search::{Search, Want};
use crate::{
    Answer, Belief, Bindings, Bound, Key, Reasoner, Stop, Strength, Term, deep, for_each_call,
    modal, sym, term,
};

/// How many patterns of one predicate are told apart. Past that, any fact of it is wanted.
const PATTERNS: usize = 64;

/// What could change the verdict on a goal.
pub struct Inquiry<'a> {
    view: Reasoner<'a>,
    may_be_held: &'a dyn Fn(Key) -> bool,
    /// Whether the goal stands.
    pub stands: bool,
    /// What it would be to the point to prove, nearest to the goal first.
    pub targets: Vec<Target>,
    wanted: FxHashMap<Key, Vec<(Term, Need)>>,
    lowered: FxHashSet<Term>,
    assessed: FxHashMap<Term, [Vec<Answer>; 2]>,
}

/// A conclusion that would attack a claim, or else the goal itself.
#[derive(Clone, PartialEq)]
pub struct Target {
    /// What to prove.
    pub goal: Term,
    /// The claim that it attacks: a literal, or `\+ Goal`.
    pub against: Option<Term>,
    /// A weaker proof is of no use.
    pub floor: Strength,
}

/// Why a datum is wanted.
pub struct Use {
    /// Whether it bears on a tie, in which each holder counts.
    pub is_in_tie: bool,
    /// A premise that it needs beside it, and that nobody has given.
    pub missing: Option<Term>,
}

#[derive(Clone, Copy, PartialEq)]
struct Need {
    /// Weaker support is of no use.
    floor: Strength,
    /// Stronger support is of no more use.
    enough: Strength,
    is_in_tie: bool,
}

const ANY: Need = Need { floor: Strength::Low, enough: Strength::Low, is_in_tie: false };

impl<'a> Inquiry<'a> {
    /// `may_be_held` says of which predicates anyone may have data.
    ///
    /// # Errors
    /// Runaway reasoning or bad arithmetic.
    pub fn new(
        view: Reasoner<'a>,
        goal: &Term,
        may_be_held: &'a dyn Fn(Key) -> bool,
    ) -> Result<Self, Stop> {
        let (targets, wanted, lowered, assessed) = Default::default();
        let mut inquiry = Self {
            view,
            may_be_held,
            stands: view.holds(goal)?,
            targets,
            wanted,
            lowered,
            assessed,
        };
        if inquiry.stands {
            inquiry.lower_goal(goal)?;
        } else {
            inquiry.aim_at(goal, None, ANY)?;
        }
        Ok(inquiry)
    }

    /// Why a datum that the reasoner lacks could change the verdict, alone or with others.
    ///
    /// # Errors
    /// Runaway reasoning or bad arithmetic.
    pub fn use_for(&mut self, datum: &Belief) -> Result<Option<Use>, Stop> {
        let (fact, strength) = (lasting(&datum.fact), datum.strength);
        if Key::of(fact) == Some(Key::disjunction()) {
            for (literal, denials) in consequences(fact) {
                if let Some(it) = self.use_for(&Belief { fact: literal, ..datum.clone() })? {
                    return Ok(Some(Use { missing: Some(denials), ..it }));
                }
            }
            return Ok(None);
        }
        for (pattern, need) in
            Key::of(fact).and_then(|key| self.wanted.get(&key)).cloned().unwrap_or_default()
        {
            let mut env = Bindings::new(pattern.variables());
            let [literal, guards, others] = pattern.args() else { unreachable!("it is a triple") };
            if strength < need.floor
                || !env.unify_foreign(literal, fact)
                || self.refutes(guards, &mut env)
            {
                continue;
            }
            if need.is_in_tie
                || self.best(fact, Bound::Standing)? < Some(strength.min(need.enough))
                    && !self.outweighs(datum)?
            {
                let mut others = others.items().map(|other| env.resolve(other).canonical());
                let missing = others.find(|other| self.view.holds(other) == Ok(false));
                return Ok(Some(Use { is_in_tie: need.is_in_tie, missing }));
            }
        }
        Ok(None)
    }

    /// The patterns of all that is wanted.
    pub fn wanted(&self) -> Vec<Term> {
        let mut all =
            Vec::from_iter(self.wanted.values().flatten().map(|it| it.0.args()[0].canonical()));
        all.sort();
        all.dedup();
        all
    }

    /// Whether a rival that stands would defeat a datum at once.
    fn outweighs(&mut self, datum: &Belief) -> Result<bool, Stop> {
        let (view, mut is_outweighed) = (self.view, false);
        if self.undermines_rivals(&datum.fact) {
            return Ok(false);
        }
        let readings = Vec::from_iter(view.beliefs.readings_of(view.program, &datum.fact));
        let is_later = |it: &&&Belief| {
            it.fact != datum.fact && (it.strength, it.frame) > (datum.strength, datum.frame)
        };
        for reading in readings.iter().filter(is_later) {
            is_outweighed |= self.best(&reading.fact, Bound::Standing)? == Some(reading.strength);
        }
        let contrary = modal::contrary(&datum.fact);
        Ok(is_outweighed
            || datum.fact.is_ground()
                && self.best(&contrary, Bound::Standing)? > Some(datum.strength))
    }

    /// Whether a literal's rivals may stand only for want of it, so that it counts against them however weak it is.
    fn undermines_rivals(&self, literal: &Term) -> bool {
        let (program, Some(key)) = (self.view.program, Key::of(literal)) else { return false };
        let (mut pending, mut met, mut found) = (vec![key], FxHashSet::default(), false);
        while let Some(next) = pending.pop().filter(|_| !found) {
            for side in [next, next.opposite()].into_iter().filter(|&it| met.insert(it)) {
                for rule in program.rules(side) {
                    for_each_call(&rule.body, &mut |call, is_absence| {
                        found |= is_absence && program.topics(call).has(key);
                        pending.extend(Key::of(call));
                    });
                }
            }
        }
        found
    }

    /// A goal's answers that stand, and those that are possible. One that cannot be solved with
    /// its variables open has none.
    fn assess(&mut self, goal: &Term) -> Result<[Vec<Answer>; 2], Stop> {
        let goal = goal.canonical();
        if let Some(known) = self.assessed.get(&goal) {
            return Ok(known.clone());
        }
        let (mut found, mut ties) = ([Vec::new(), Vec::new()], Vec::new());
        for (answers, bound) in found.iter_mut().zip([Bound::Standing, Bound::Possible]) {
            match Search::run_with_ties(Reasoner { bound, ..self.view }, (&goal, &goal, Want::All))
            {
                Ok((all, tied)) => (*answers, ()) = (all, ties.extend(tied)),
                Err(stop) if stop.cause.is_runaway() && goal.is_ground() => return Err(stop),
                Err(_) => {}
            }
        }
        self.assessed.insert(goal, found.clone());
        ties.iter()
            .try_for_each(|claim| self.raise_goal(claim, &[], Need { is_in_tie: true, ..ANY }))?;
        Ok(found)
    }

    fn best(&mut self, goal: &Term, bound: Bound) -> Result<Option<Strength>, Stop> {
        Ok(self.assess(goal)?[bound as usize].iter().map(|answer| answer.strength).max())
    }

    /// Whether anyone's data can bear on a goal.
    fn is_open(&self, goal: &Term) -> bool {
        let (program, mut is_open) = (self.view.program, false);
        for_each_call(goal, &mut |literal, _| {
            is_open |= Key::of(literal).is_some_and(|key| {
                (self.may_be_held)(key)
                    || self.view.speaks_of(Key::disjunction())
                    || [key, key.opposite()].iter().any(|&it| !program.rules(it).is_empty())
            });
        });
        is_open
    }

    /// Whether one of some goals on which no data bear is sure to fail. One with a single answer binds its variables.
    fn refutes(&self, guards: &Term, env: &mut Bindings) -> bool {
        guards.items().chain(guards.items()).any(|guard| {
            let goal = env.resolve(guard).canonical();
            let enumerates = matches!(Word::of(&goal), None | Some(Word::Unify | Word::Is));
            match (goal.is_ground() || enumerates).then(|| self.view.all(&goal, &goal)) {
                Some(Ok(answers)) if answers.len() == 1 => {
                    !env.unify_foreign(guard, &answers[0].instance)
                }
                Some(Ok(answers)) => answers.is_empty(),
                _ => false,
            }
        })
    }

    fn aim_at(&mut self, goal: &Term, against: Option<&Term>, need: Need) -> Result<(), Stop> {
        let target = Target {
            goal: goal.canonical(),
            against: against.map(Term::canonical),
            floor: need.floor,
        };
        if !self.targets.contains(&target) {
            self.targets.push(target);
        }
        self.raise_goal(goal, &[], need)
    }

    /// Wants what would give a goal more support, wherever the `guards` may hold.
    fn raise_goal(&mut self, goal: &Term, guards: &[&Term], need: Need) -> Result<(), Stop> {
        let (open, mut closed): (Vec<_>, Vec<_>) =
            goal.operands(sym!(",")).into_iter().partition(|it| self.is_open(it));
        closed.extend(guards);
        for &part in &open {
            match (Word::of(part), part.args()) {
                (Some(Word::Unprovable), [absent]) if need.is_in_tie => {
                    self.raise_goal(absent, &closed, need)?
                }
                (Some(Word::Unprovable), [absent]) => self.lower_goal(absent)?,
                (Some(Word::Or), [a, b]) if a.name() != Some(sym!("->")) => [a, b]
                    .into_iter()
                    .try_for_each(|way| deep(|| self.raise_goal(way, &closed, need)))?,
                _ if self.is_literal(part) => {
                    let others = open.iter().filter(|&&it| it != part && self.is_literal(it));
                    let [guards, others] = [closed.clone(), others.copied().collect()]
                        .map(|it| Term::list(it.into_iter().cloned()));
                    deep(|| self.raise(term!("want", part, guards, others), need))?
                }
                _ => self.want_either_way(part, need.is_in_tie)?,
            }
        }
        Ok(())
    }

    fn is_literal(&self, goal: &Term) -> bool {
        Key::of(goal).is_some_and(|key| {
            !self.view.program.computes(key.positive()) || (self.may_be_held)(key)
        })
    }

    /// An aggregate or a condition may go either way with more data, or with less.
    fn want_either_way(&mut self, goal: &Term, is_in_tie: bool) -> Result<(), Stop> {
        let mut literals = Vec::new();
        for_each_call(goal, &mut |literal, _| literals.push(literal.clone()));
        literals.retain(|it| self.is_literal(it));
        // What an aggregate's fixed conditions rule out cannot change it.
        let guards = match (Word::of(goal), goal.args()) {
            (Some(Word::Findall | Word::Aggregate), [_, inner, _]) => inner.operands(sym!(",")),
            _ => Vec::new(),
        };
        let guards = Vec::from_iter(guards.into_iter().filter(|it| !self.is_open(it)));
        literals.iter().try_for_each(|literal| {
            self.raise_goal(literal, &guards, Need { enough: Strength::High, is_in_tie, ..ANY })?;
            self.lower_goal(literal)
        })
    }

    /// `pattern` holds a literal, its guards, and the premises that stand beside it.
    fn raise(&mut self, pattern: Term, mut need: Need) -> Result<(), Stop> {
        let mut env = Bindings::new(pattern.variables());
        if self.refutes(&pattern.args()[1], &mut env) {
            return Ok(());
        }
        let mut pattern = env.resolve(&pattern).canonical();
        let key = Key::of(&pattern.args()[0]).expect("it is a literal");
        if self.wanted.get(&key).is_some_and(|known| known.len() >= PATTERNS)
            || pattern.size() > 1_000
        {
            let any = Term::new(key.name, (0..key.arity).map(Term::Var));
            pattern = term!(
                "want",
                if key.negative { modal::negate(&any) } else { any },
                term!("[]"),
                term!("[]")
            );
        }
        let [literal, guards, _] = pattern.args() else { unreachable!("it is a triple") };
        let mut blockers = Vec::new();
        if !need.is_in_tie {
            if literal.is_ground() && self.best(literal, Bound::Standing)? >= Some(need.enough) {
                return Ok(());
            }
            for rival in self.rivals(literal) {
                blockers.extend(
                    self.assess(&rival)?[1].iter().filter(|it| it.instance != *literal).cloned(),
                );
            }
            need.enough = blockers.iter().map(|it| it.strength).fold(need.enough, Strength::max);
            if literal.is_ground() && !self.undermines_rivals(literal) {
                need.floor = self
                    .best(&modal::contrary(literal), Bound::Standing)?
                    .map_or(need.floor, |it| it.max(need.floor));
            }
        }
        let known = self.wanted.entry(key).or_default();
        if known.iter().any(|it| it.0 == pattern && it.1 == need) {
            return Ok(());
        }
        known.push((pattern.clone(), need));
        blockers.iter().try_for_each(|blocker| self.lower(&blocker.instance))?;
        for rival in self.rivals(literal).iter().filter(|_| need.is_in_tie) {
            self.raise_goal(rival, &[], need)?;
        }
        for (body, guards, strength) in self.bodies(literal, guards) {
            if strength >= need.floor {
                let need = Need { enough: need.enough.min(strength), ..need };
                self.raise_goal(&body, &Vec::from_iter(guards.items()), need)?;
            }
        }
        Ok(())
    }

    /// The patterns of what may attack a literal.
    fn rivals(&self, literal: &Term) -> Vec<Term> {
        [modal::contrary(literal)].into_iter().chain(self.view.program.any_value(literal)).collect()
    }

    /// The body and strength of each rule for a literal, with the literal's guards as that rule binds
    /// them. A disjunction is a rule for each of its parts.
    fn bodies(&self, literal: &Term, guards: &Term) -> Vec<(Term, Term, Strength)> {
        let rules = Key::of(literal).map_or(&[][..], |key| self.view.program.rules(key));
        let apply = |head: &Term, body: &Term, strength| {
            let mut env = Bindings::new(head.variables().max(body.variables()));
            let own = env.import(&term!("-", literal, guards));
            env.unify(lasting(head), &own.args()[0])
                .then(|| (env.resolve(body), env.resolve(&own.args()[1]), strength))
        };
        let mut bodies =
            Vec::from_iter(rules.iter().filter_map(|it| apply(&it.head, &it.body, it.strength)));
        let given = self.view.program.facts.relation(Key::disjunction());
        let given = given.iter().flat_map(|it| it.rows()).map(|row| &row.belief);
        for Belief { fact, strength, .. } in given.chain(self.view.beliefs.of(Key::disjunction())) {
            bodies.extend(consequences(fact).filter_map(|it| apply(&it.0, &it.1, *strength)));
        }
        bodies
    }

    /// Wants what would take support from the answers that a goal has.
    fn lower_goal(&mut self, goal: &Term) -> Result<(), Stop> {
        let [_, possible] = self.assess(goal)?;
        for part in possible.iter().flat_map(|answer| answer.instance.operands(sym!(","))) {
            match (Word::of(part), part.args()) {
                _ if !self.is_open(part) && !self.is_literal(part) => {}
                (Some(Word::Unprovable), [absent]) => self.aim_at(absent, Some(part), ANY)?,
                (Some(Word::Or), [a, b]) if a.name() != Some(sym!("->")) => {
                    [a, b].into_iter().try_for_each(|way| deep(|| self.lower_goal(way)))?
                }
                _ if self.is_literal(part) => deep(|| self.lower(part))?,
                _ => self.want_either_way(part, false)?,
            }
        }
        Ok(())
    }

    fn lower(&mut self, claim: &Term) -> Result<(), Stop> {
        if !self.lowered.insert(claim.canonical()) {
            return Ok(());
        }
        let best = self.best(claim, Bound::Standing)?.or(self.best(claim, Bound::Possible)?);
        let Some(floor) = best else { return Ok(()) };
        for rival in self.rivals(claim) {
            self.aim_at(&rival, Some(claim), Need { floor, enough: floor, ..ANY })?;
        }
        self.bodies(claim, &term!("[]")).iter().try_for_each(|(body, ..)| self.lower_goal(body))
    }
}

/// What a literal says is so now, if it says that it always is.
fn lasting(literal: &Term) -> &Term {
    literal.split(sym!("always")).map_or(literal, |[inner]| inner)
}

/// Each literal of a disjunction, with the denials of the other parts, from which it follows.
fn consequences(disjunction: &Term) -> impl Iterator<Item = (Term, Term)> {
    let parts = disjunction.operands(sym!(";"));
    (0..parts.len()).flat_map(move |chosen| {
        let others = parts.iter().enumerate().filter(|it| it.0 != chosen);
        let denials = modal::conjoin(others.map(|it| modal::negate(it.1)));
        parts[chosen].operands(sym!(",")).into_iter().map(move |it| (it.clone(), denials.clone()))
    })
}
