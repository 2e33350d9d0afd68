//! Which of an agent's readings a goal's verdict could turn on.

use rustc_hash::FxHashSet;

use crate::{Belief, BeliefBase, Bindings, Key, Program, Term, for_each_call, modal};

/// So many readings are as quick to weigh as to sift.
const FEW: usize = 24;
/// How many different calls are followed, and how large each may be.
const CALLS: usize = 64;

impl BeliefBase {
    /// Every reading, seen or outweighed, that a proof for or against a goal might use. It may give others too.
    pub fn bearing_on(&self, program: &Program, goal: &Term) -> Vec<&Belief> {
        let topics = program.topics(goal);
        let may_sift = self.readings(topics).nth(FEW).is_some() && !self.has_disjunctions(program);
        let Some(atoms) = may_sift.then(|| atoms_behind(program, goal)).flatten() else {
            return self.readings(topics).collect();
        };
        let mut found = Vec::new();
        for (key, relation) in self.facts.on(topics) {
            let is_its = |atom: &&Term| Key::of(atom) == Some(key.positive());
            let mut places = Vec::new();
            for atom in atoms.iter().filter(is_its) {
                places.extend(relation.candidates(atom.args().iter().map(Some)));
            }
            places.sort_unstable();
            places.dedup();
            found.extend(places.into_iter().map(|place| &relation.rows()[place].belief));
        }
        found
    }

    /// One may make any predicate bear on any other.
    fn has_disjunctions(&self, program: &Program) -> bool {
        [&self.facts, &program.facts].iter().any(|it| it.relation(Key::disjunction()).is_some())
    }
}

impl Program {
    /// A test of whether a fact might bear on a goal's verdict, for an agent who believes no disjunction.
    pub fn sieve_for(&self, goal: &Term) -> impl Fn(&Term) -> bool {
        let topics = self.topics(goal);
        let atoms = atoms_behind(self, goal).filter(|_| !self.defines(Key::disjunction()));
        move |fact| {
            let fits = |atom| Bindings::can_unify(atom, modal::atom(fact).0);
            Key::of(fact).is_none_or(|key| topics.has(key))
                && atoms.as_ref().is_none_or(|it| it.iter().any(fits))
        }
    }
}

/// The atoms that a goal may come to ask about, by the rules for them and against them. There is no
/// answer if they are too many, or if the rules do not show them all.
pub(crate) fn atoms_behind(program: &Program, goal: &Term) -> Option<FxHashSet<Term>> {
    let (mut goals, mut atoms) = (vec![goal.clone()], FxHashSet::default());
    while let Some(goal) = goals.pop() {
        let mut calls = Vec::new();
        for_each_call(&goal, &mut |literal, _| calls.push(literal.clone()));
        for literal in calls {
            let (key, atom) = (Key::of(&literal)?.positive(), modal::atom(&literal).0);
            let atom = program.any_value(atom).unwrap_or_else(|| atom.clone()).canonical();
            let is_hidden = program.has_left(key) || Key::of(&atom) != Some(key);
            if is_hidden || atoms.len() >= CALLS || atom.size() as usize > CALLS {
                return None;
            } else if !atoms.insert(atom.clone()) {
                continue;
            }
            for rule in program.rules(key).iter().chain(program.rules(key.opposite())) {
                let mut env = Bindings::new(rule.head.variables().max(rule.body.variables()));
                let fits = env.unify_foreign(modal::atom(&rule.head).0, &atom);
                goals.extend(fits.then(|| env.resolve(&rule.body)));
            }
        }
    }
    Some(atoms)
}
