//! The search that settles what chaining backwards could not. It goes forwards, breadth first,
//! through each state that the agent could bring about, so it finds a route of any length or shows
//! that there is none.

use std::collections::VecDeque;

use consa_logic::{Bindings, Cause, Key, Stop, Term, for_each_call, modal, sym, term};
use rustc_hash::FxHashSet;

use super::{Operator, Route, Search, Task};
use crate::consistency::as_aim;
use crate::intention::Way;
use crate::scope::Scope;
use crate::turn::Turn;

/// How many of the reasoner's steps one state counts as.
const STEPS_A_STATE: u64 = 500;

/// A state, by the step that first led to it.
struct Reached {
    before: Option<usize>,
    way: Way,
    effects: Vec<Term>,
}

impl Turn<'_> {
    /// The shortest route after which the agenda needs no further operators.
    pub(super) fn search_forwards(
        &mut self,
        agenda: &[Task],
        env: &Bindings,
        scope: &Scope,
    ) -> Result<Option<Route>, Stop> {
        let goals = agenda.iter().filter_map(|task| match task {
            Task::Reach(goal, _) => Some(env.resolve(goal).canonical()),
            _ => None,
        });
        let (operators, matters) = self.bearing_on(goals.collect(), scope)?;
        let mut seen = FxHashSet::from_iter([self.state_of(&matters)]);
        let (mut reached, mut pending) = (Vec::<Reached>::new(), VecDeque::from([None::<usize>]));
        while let Some(state) = pending.pop_front() {
            let mut path = Vec::from_iter(std::iter::successors(state, |&at| reached[at].before));
            path.reverse();
            let checkpoint = self.beliefs.checkpoint();
            path.iter().for_each(|&step| self.suppose(&reached[step].effects));
            let mut last = Search { scope, route: Vec::new(), effort: 0, was_cut: false };
            let is_there = self.regress(agenda.to_vec(), env, 0, &mut last);
            let next = self.moves(&operators, &matters, &mut seen);
            self.beliefs.roll_back(&self.library.program, checkpoint);
            if is_there? {
                let route = path.iter().map(|&step| reached[step].way.clone());
                return Ok(Some(route.chain(last.route).collect()));
            }
            for (way, effects) in next? {
                pending.push_back(Some(reached.len()));
                reached.push(Reached { before: state, way, effects });
            }
            self.check_states(reached.len())?;
        }
        Ok(None)
    }

    fn check_states(&self, count: usize) -> Result<(), Stop> {
        let most = self.conduct.steps / STEPS_A_STATE;
        if count as u64 > most { Err(Cause::TooManyStates(most).into()) } else { Ok(()) }
    }

    /// The operators that may help towards some goals, and the predicates that matter on the way.
    fn bearing_on(
        &self,
        mut goals: Vec<Term>,
        scope: &Scope,
    ) -> Result<(Vec<Operator>, FxHashSet<Key>), Stop> {
        let (mut operators, mut matters) = (Vec::new(), FxHashSet::default());
        let (mut met, program) = (FxHashSet::default(), &self.library.program);
        while let Some(goal) = goals.pop() {
            let parts = goal.operands(sym!(",")).into_iter().flat_map(|it| it.operands(sym!(";")));
            let parts = Vec::from_iter(parts.map(Term::canonical));
            if parts.len() > 1 {
                goals.extend(parts.into_iter().rev());
                continue;
            } else if goal.name().is_none() || !met.insert(goal.clone()) {
                continue;
            }
            self.check_states(met.len())?;
            self.note_matters(&goal, &mut matters);
            let env = Bindings::new(goal.variables());
            for (Operator { callee, head, requires, effects }, env) in
                self.operators(&goal, &env, scope)?
            {
                let parts = env.resolve(&term!("operator", head, requires, effects)).canonical();
                let [head, requires, effects] = [0, 1, 2].map(|n| parts.args()[n].clone());
                if met.insert(parts) {
                    goals.push(requires.canonical());
                    operators.push(Operator { callee, head, requires, effects });
                }
            }
            for rule in Key::of(&as_aim(&goal)).map_or(&[][..], |key| program.rules(key)) {
                let mut env = env.clone();
                let clause = env.import(&term!("rule", &rule.head, &rule.body));
                if env.unify(&clause.args()[0], &goal) {
                    goals.push(env.resolve(&clause.args()[1]).canonical());
                }
            }
        }
        Ok((operators, matters))
    }

    /// Adds each predicate that a goal reads, through any rules.
    fn note_matters(&self, goal: &Term, matters: &mut FxHashSet<Key>) {
        let mut pending = vec![goal.clone()];
        while let Some(goal) = pending.pop() {
            for_each_call(&goal, &mut |literal, _| {
                let key = Key::of(literal).filter(|&key| matters.insert(key));
                let rules = key.map_or(&[][..], |key| self.library.program.rules(key));
                pending.extend(rules.iter().map(|rule| rule.body.clone()));
            });
        }
    }

    /// Stands for all that the agent believes of some predicates.
    fn state_of(&self, matters: &FxHashSet<Key>) -> u64 {
        let facts = matters.iter().flat_map(|&key| self.beliefs.of(key));
        facts.fold(0, |sum, belief| sum.wrapping_add(belief.fact.fingerprint()))
    }

    /// Each step that can be taken now and leads to a state not yet `seen`, with its effects.
    fn moves(
        &mut self,
        operators: &[Operator],
        matters: &FxHashSet<Key>,
        seen: &mut FxHashSet<u64>,
    ) -> Result<Vec<(Way, Vec<Term>)>, Stop> {
        let mut moves = Vec::new();
        for operator @ Operator { head, requires, effects, .. } in operators {
            let variables = [head, requires, effects].map(Term::variables).into_iter().max();
            for env in
                self.ways_it_holds(requires, &Bindings::new(variables.unwrap_or_default()))?
            {
                let Some((way, effects)) = self.as_step(operator, &env)? else { continue };
                if effects.iter().any(|it| !it.is_ground() && !modal::atom(it).1) {
                    continue;
                }
                let checkpoint = self.beliefs.checkpoint();
                self.suppose(&effects);
                moves.extend(seen.insert(self.state_of(matters)).then_some((way, effects)));
                self.beliefs.roll_back(&self.library.program, checkpoint);
            }
        }
        Ok(moves)
    }
}
