//! The search that settles what chaining backwards could not. It goes forwards, breadth first,
//! through each state that the agent could bring about, so it finds a route of any length or shows
//! that there is none.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::sync::Arc;

use consa_logic::{Bindings, Cause, Checkpoint, Key, Rule, Stop, Term, deep, modal, sym};
use rustc_hash::{FxHashMap, FxHashSet};

use super::backward::{Operator, Planner, Search, Task, ways_it_holds};
use crate::interpreter::way::{Route, Way, as_aim};
use crate::program::{Callee, if_askable, note_matters, word};

/// How many of the reasoner's steps one state counts as.
const STEPS_A_STATE: u64 = 500;
/// How many states a glance takes in.
const FEW: usize = 400;

/// A state, by the step that first led to it.
struct Reached {
    before: Option<usize>,
    /// How many steps come before this one.
    depth: usize,
    way: Way,
    effects: Vec<Term>,
}

/// Which route a search gives, and how many states it looks at.
#[derive(Clone, Copy)]
pub(super) enum Seek {
    Shortest(usize),
    Cheapest(usize),
}

fn goals_on(agenda: &[Task], env: &Bindings) -> Vec<Term> {
    let goal = |task: &Task| {
        if let Task::Reach(goal, _) = task { Some(env.resolve(goal).canonical()) } else { None }
    };
    agenda.iter().filter_map(goal).collect()
}

impl Planner<'_, '_> {
    /// The shortest route after which the agenda needs no further operators.
    pub(super) fn search_forwards(
        &mut self,
        agenda: &[Task],
        env: &Bindings,
    ) -> Result<Option<Route>, Stop> {
        let goals = goals_on(agenda, env);
        for goal in &goals {
            if self.is_hopeless(goal, &mut FxHashMap::default())? {
                return Ok(None);
            }
        }
        let (operators, matters) = self.bearing_on(goals)?;
        self.imagining(|it| {
            it.explore((agenda, env), &operators, &matters, Seek::Shortest(usize::MAX))
        })
        .map(|it| it.0)
    }

    /// The shortest route, or that there is none, if a few states of the agent's own actions settle that.
    pub(super) fn glance(
        &mut self,
        agenda: &[Task],
        env: &Bindings,
    ) -> Result<Option<Option<Route>>, Stop> {
        let (operators, matters) = self.bearing_on(goals_on(agenda, env))?;
        if operators.iter().any(|it| !matches!(it.callee, Callee::Action(_))) {
            return Ok(None);
        }
        let (route, states) = self
            .imagining(|it| it.explore((agenda, env), &operators, &matters, Seek::Shortest(FEW)))?;
        Ok((route.is_some() || states <= FEW).then_some(route))
    }

    /// Also gives how many states it found. It leaves the beliefs in the last that it came to.
    pub(super) fn explore(
        &mut self,
        (agenda, env): (&[Task], &Bindings),
        operators: &[Operator],
        matters: &FxHashSet<Key>,
        seek: Seek,
    ) -> Result<(Option<Route>, usize), Stop> {
        let mut seen = FxHashMap::from_iter([(self.state_of(matters), 0)]);
        // The steps that are supposed done, each with what undoes it.
        let (mut reached, mut path) = (Vec::<Reached>::new(), Vec::<(usize, Checkpoint)>::new());
        let (Seek::Shortest(most) | Seek::Cheapest(most)) = seek;
        let mut frontier = BinaryHeap::from([Reverse((0_u64, None::<usize>))]);
        for _ in 0..=most {
            let Some(Reverse((so_far, state))) = frontier.pop() else { break };
            let is_supposed = |at: usize| path.get(reached[at].depth).is_some_and(|it| it.0 == at);
            let back = std::iter::successors(state, |&at| reached[at].before);
            let ahead = Vec::from_iter(back.take_while(|&at| !is_supposed(at)));
            let shared = ahead.last().map_or(0, |&first| reached[first].depth);
            if let Some((_, checkpoint)) = path.drain(shared..).next() {
                self.cx.beliefs.roll_back(&self.cx.library.program, checkpoint);
            }
            for step in ahead.into_iter().rev() {
                path.push((step, self.cx.beliefs.checkpoint()));
                self.suppose(&reached[step].effects);
            }
            let mut last = Search { route: Vec::new(), effort: 0, was_cut: false };
            if self.regress(agenda.to_vec(), env, 0, &mut last)? {
                let route = path.iter().map(|&(step, _)| reached[step].way.clone());
                return Ok((Some(route.chain(last.route).collect()), reached.len()));
            }
            for (way, effects, after) in self.moves(operators, matters)? {
                let cost = so_far.saturating_add(match seek {
                    Seek::Shortest(_) => 1,
                    Seek::Cheapest(_) => {
                        (self.cost_of(std::slice::from_ref(&way))? * 1e3).max(1.0) as u64
                    }
                });
                if seen.get(&after).is_none_or(|&known| cost < known) {
                    seen.insert(after, cost);
                    frontier.push(Reverse((cost, Some(reached.len()))));
                    reached.push(Reached { before: state, depth: path.len(), way, effects });
                }
            }
            self.check_states(reached.len())?;
        }
        Ok((None, reached.len()))
    }

    /// Whether a glance at each literal alone shows that the agent cannot bring a goal about.
    fn is_hopeless(&self, goal: &Term, judged: &mut FxHashMap<Term, bool>) -> Result<bool, Stop> {
        for literal in goal.operands(sym!(",")).into_iter().map(Term::canonical) {
            if let Some(&known) = judged.get(&literal) {
                if known { return Ok(true) } else { continue }
            }
            judged.insert(literal.clone(), false);
            self.check_states(judged.len())?;
            let (program, env) = (&self.cx.library.program, Bindings::new(literal.variables()));
            let Some(key) = Key::of(&as_aim(&literal)).filter(|&key| !program.computes(key)) else {
                continue;
            };
            // A denial may also come of another value, or of a rule that stops applying.
            let is_indirect = key.negative
                && (program.changing(key).is_some()
                    || program.defines(key.positive())
                    || !literal.is_ground());
            // A rule may answer otherwise once its variables have values.
            let is_open = !literal.is_ground() && !program.rules(key).is_empty();
            if is_indirect
                || is_open
                || modal::is_modal(&literal)
                || if_askable(self.cx.holds(&literal), true)?
            {
                continue;
            }
            let ways = self.operators(&literal, &env)?;
            let mut ways = Vec::from_iter(ways.iter().map(|(it, env)| env.resolve(&it.requires)));
            // A rule that has failed fails again, unless something that it reads can change.
            ways.extend(self.bodies_for(&literal).into_iter().filter(|body| self.may_change(body)));
            let has_a_way = ways.iter().try_fold(false, |so_far, way| {
                Ok::<_, Stop>(so_far || !deep(|| self.is_hopeless(way, judged))?)
            })?;
            if !has_a_way {
                judged.insert(literal, true);
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Whether a goal reads any predicate that is not fixed by the rules.
    pub(super) fn may_change(&self, goal: &Term) -> bool {
        let mut matters = FxHashSet::default();
        note_matters(&self.cx.library.program, goal, &mut matters);
        let effects = self.cx.library.plans.iter().flat_map(|plan| &plan.effects);
        let planned = FxHashSet::from_iter(effects.filter_map(Key::of).map(Key::positive));
        matters
            .iter()
            .map(|key| key.positive())
            .any(|key| self.cx.library.mutable.contains(&key) || planned.contains(&key))
    }

    /// The body of each rule that may conclude a goal.
    fn bodies_for(&self, goal: &Term) -> Vec<Term> {
        let rules = Key::of(goal).map_or(&[][..], |key| self.cx.library.program.rules(key));
        let body = |rule: &Arc<Rule>| {
            let mut env = Bindings::new(goal.variables());
            let clause = env.import(&word::rule(&rule.head, &rule.body));
            env.unify(&clause.args()[0], goal).then(|| env.resolve(&clause.args()[1]).canonical())
        };
        rules.iter().filter_map(body).collect()
    }

    /// Whether time alone may open a route to a goal.
    pub(crate) fn may_open_in_time(&self, goal: &Term) -> Result<bool, Stop> {
        Ok(self.cx.library.means_read_clock
            && self.bearing_on(vec![goal.clone()])?.1.contains(&word::now::key()))
    }

    fn check_states(&self, count: usize) -> Result<(), Stop> {
        let most = self.cx.settings.steps / STEPS_A_STATE;
        if count as u64 > most { Err(Cause::TooManyStates(most).into()) } else { Ok(()) }
    }

    /// The operators that may help towards some goals, and the predicates that matter on the way.
    fn bearing_on(&self, mut goals: Vec<Term>) -> Result<(Vec<Operator>, FxHashSet<Key>), Stop> {
        let (mut operators, mut matters) = (Vec::new(), FxHashSet::default());
        let mut met = FxHashSet::default();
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
            note_matters(&self.cx.library.program, &goal, &mut matters);
            let env = Bindings::new(goal.variables());
            for (Operator { callee, head, requires, effects }, env) in
                self.operators(&goal, &env)?
            {
                let parts = env.resolve(&word::operator(head, requires, effects)).canonical();
                let [head, requires, effects] = [0, 1, 2].map(|n| parts.args()[n].clone());
                if met.insert(parts) {
                    goals.push(requires.canonical());
                    operators.push(Operator { callee, head, requires, effects });
                }
            }
            goals.extend(self.bodies_for(&goal));
        }
        Ok((operators, matters))
    }

    /// Stands for all that the agent believes of some predicates.
    fn state_of(&self, matters: &FxHashSet<Key>) -> u64 {
        let facts = matters.iter().flat_map(|&key| self.cx.beliefs.of(key));
        facts.fold(0, |sum, belief| sum.wrapping_add(belief.fact.fingerprint()))
    }

    /// Each step that can be taken now, with its effects and the state that it leads to.
    fn moves(
        &mut self,
        operators: &[Operator],
        matters: &FxHashSet<Key>,
    ) -> Result<Vec<(Way, Vec<Term>, u64)>, Stop> {
        let mut moves = Vec::new();
        for operator @ Operator { head, requires, effects, .. } in operators {
            let variables = [head, requires, effects].map(Term::variables).into_iter().max();
            for env in
                ways_it_holds(self.cx, requires, &Bindings::new(variables.unwrap_or_default()))?
            {
                let Some((way, effects)) = self.as_step(operator, &env)? else { continue };
                if effects.iter().any(|it| !it.is_ground() && !modal::atom(it).1) {
                    continue;
                }
                let checkpoint = self.cx.beliefs.checkpoint();
                self.suppose(&effects);
                moves.push((way, effects, self.state_of(matters)));
                self.cx.beliefs.roll_back(&self.cx.library.program, checkpoint);
            }
        }
        Ok(moves)
    }
}
