//! The search that chains backwards from a goal.
//!
//! Each step that it settles on is then supposed done, in the belief base itself, so rules and
//! changing facts behave as they will when it is.

use consa_logic::{
    Belief, Bindings, Cause, Key, Origin, Stop, Strength, Term, deep, modal, sym, term,
};

use crate::context::{Cx, Memos};
use crate::interpreter::state::State;
use crate::interpreter::way::{Means, Route, Way, as_aim, believes_unable};
use crate::program::{Callee, if_askable, variable, word};
use crate::wire::Team;

/// The longest route that is sought backwards, and the subgoals that may be tried for it. Past
/// either, the search goes [forwards](super::forward) instead.
const MAX_LENGTH: usize = 16;
const MAX_EFFORT: u32 = 20_000;
/// After this many subgoals, a glance forwards may show that there is no route.
const BRIEF: u32 = 50;

/// Finds routes for one goal. It leaves the agent's beliefs as it found them.
pub(crate) struct Planner<'p, 'a> {
    pub(crate) cx: &'p mut Cx<'a>,
    /// The steps in hand, among which are the goals that no route may undo.
    pub(crate) memos: Option<&'p Memos<State>>,
    /// The innermost team, whose leader and members a plan may name.
    pub(crate) team: Option<&'p Team>,
}

/// Something to do, with variables of the search that found it.
#[derive(Clone)]
pub(super) struct Operator {
    pub(super) callee: Callee,
    pub(super) head: Term,
    pub(super) requires: Term,
    pub(super) effects: Term,
}

#[derive(Clone)]
pub(super) enum Task {
    /// Make one conjunct hold, for the sake of the goals above it.
    Reach(Term, Vec<Term>),
    /// Check that a conjunction holds as a whole. If reaching one part has undone another, it
    /// may be reached once more.
    Check(Term, Option<Vec<Term>>),
    Take(Operator),
}

pub(super) struct Search {
    pub(super) route: Vec<Way>,
    pub(super) effort: u32,
    /// Whether a longer route might have been found.
    pub(super) was_cut: bool,
}

/// Puts the tasks for a conjunction on top of the agenda.
fn schedule(agenda: &mut Vec<Task>, goal: &Term, above: &[Term], may_redo: bool) {
    agenda.push(Task::Check(goal.clone(), may_redo.then(|| above.to_vec())));
    let parts = goal.operands(sym!(",")).into_iter().rev();
    agenda.extend(parts.map(|part| Task::Reach(part.clone(), above.to_vec())));
}

impl Planner<'_, '_> {
    /// The routes to `goal`, by the utility of their last step and then the shortest first. For a
    /// conjunction, those to each part that is not yet believed.
    pub(crate) fn routes_to(&mut self, goal: &Term) -> Result<Vec<Route>, Stop> {
        let mut parts = goal.operands(sym!(","));
        if parts.len() > 1 {
            let verdicts = parts.iter().map(|part| if_askable(self.cx.holds(part), true));
            let mut verdicts = verdicts.collect::<Result<Vec<bool>, Stop>>()?.into_iter();
            parts.retain(|_| verdicts.next() == Some(false));
        }
        let mut routes: Vec<(f64, Route)> = Vec::new();
        for part in parts {
            let env = Bindings::new(part.variables());
            let operators = self.operators(part, &env)?;
            if operators.is_empty() {
                let agenda = [Task::Reach(part.clone(), Vec::new())];
                let route = self.search(&agenda, &env)?.filter(|route| !route.is_empty());
                routes.extend(route.map(|route| (0.0, route)));
            }
            for (operator, env) in operators {
                for route in self.routes_through(operator, &env, part)? {
                    routes.push((route[route.len() - 1].utility(self.cx, self.team)?, route));
                }
            }
        }
        routes.sort_by(|a, b| b.0.total_cmp(&a.0).then(a.1.len().cmp(&b.1.len())));
        Ok(routes.into_iter().map(|(_, route)| route).collect())
    }

    /// The shortest route to a precondition, if it is not believed and there is one.
    pub(crate) fn route_to_meet(&mut self, requires: &Term) -> Result<Option<Route>, Stop> {
        let (mut agenda, requires) = (Vec::new(), requires.canonical());
        schedule(&mut agenda, &requires, &[], true);
        let route = self.search(&agenda, &Bindings::new(requires.variables()))?;
        Ok(route.filter(|route| !route.is_empty()))
    }

    /// Each way in which an operator applies now, or else the shortest route that ends with it.
    fn routes_through(
        &mut self,
        operator: Operator,
        env: &Bindings,
        goal: &Term,
    ) -> Result<Vec<Route>, Stop> {
        let template = env.resolve(&word::way(&operator.head, &operator.requires));
        let mut routes = Vec::new();
        for answer in self.cx.reasoner().all(&template, &template.args()[1])? {
            let way = Way { callee: operator.callee, instance: answer.instance.canonical() };
            if self.is_able(way.head())? {
                routes.push([way].into());
            }
        }
        if routes.is_empty() {
            let requires = operator.requires.clone();
            let mut agenda = vec![Task::Take(operator)];
            schedule(&mut agenda, &requires, &[goal.canonical()], true);
            routes.extend(self.search(&agenda, env)?);
        }
        Ok(routes)
    }

    fn is_able(&self, call: &Term) -> Result<bool, Stop> {
        Ok(!call.is_ground() || !believes_unable(self.cx, call)?)
    }

    /// Whatever has `wanted` among its effects: first as the agent's own deed, and then as a
    /// request to someone who is believed able.
    pub(super) fn operators(
        &self,
        wanted: &Term,
        env: &Bindings,
    ) -> Result<Vec<(Operator, Bindings)>, Stop> {
        let wanted = as_aim(wanted);
        let (mut own, mut requests) = (Vec::new(), Vec::new());
        for callee in self.cx.library.means_to(&wanted) {
            let means = Means::of(self.cx.library, callee).expect("only means have effects");
            let requires = means.requires.map_or(term!("true"), |logic| logic.term.clone());
            let effects = Term::list(means.effects.iter().cloned());
            let parts = word::parts(variable::ME, means.head, requires, effects);
            let mine = means.bindings(self.cx, self.team).resolve(&parts);
            for position in 0..means.effects.len() {
                let instantiate = |parts: &Term| {
                    let mut env = env.clone();
                    let parts = env.import(parts);
                    let [who, head, requires, effects] = parts.split(word::parts::name())?.clone();
                    let fits = env.unify(effects.as_list()?[position], &wanted);
                    fits.then_some((who, Operator { callee, head, requires, effects }, env))
                };
                own.extend(instantiate(&mine).map(|(_, operator, env)| (operator, env)));
                if matches!(callee, Callee::Action(_) | Callee::Plan(_))
                    && let Some((who, operator, env)) = instantiate(&parts)
                {
                    requests.extend(self.delegate(&who, operator, env)?);
                }
            }
        }
        own.extend(requests);
        Ok(own)
    }

    /// The operator as a request to `who`, for whom its precondition is left to see to.
    fn delegate(
        &self,
        who: &Term,
        Operator { head, effects, .. }: Operator,
        mut env: Bindings,
    ) -> Result<Option<(Operator, Bindings)>, Stop> {
        let able = word::can(who, &head);
        if !if_askable(self.cx.holds(&env.resolve(&able)), false)? {
            return Ok(None);
        }
        let requires = modal::conjoin([
            able,
            term!("\\=", who, self.cx.own_name()),
            term!("\\+", word::absent(who)),
            term!("\\+", word::refused(who, &head, env.import(&Term::Var(0)))),
        ]);
        let head = word::request(who, head);
        let callee = self.cx.library.callees(&head)[0];
        Ok(Some((Operator { callee, head, requires, effects }, env)))
    }

    /// The shortest route that does the agenda's tasks, from the last to the first.
    fn search(&mut self, agenda: &[Task], env: &Bindings) -> Result<Option<Route>, Stop> {
        let mut search = Search { route: Vec::new(), effort: 0, was_cut: true };
        let settled = agenda.iter().filter(|task| matches!(task, Task::Take(_))).count();
        for room in 0..=MAX_LENGTH - settled {
            if !std::mem::take(&mut search.was_cut) {
                return Ok(None);
            }
            let was_brief = search.effort < BRIEF;
            if self.regress(agenda.to_vec(), env, room, &mut search)? {
                return Ok(Some(search.route.into()));
            } else if was_brief
                && search.effort >= BRIEF
                && let Some(found) = self.glance(agenda, env)?
            {
                return Ok(found);
            }
        }
        if search.was_cut { self.search_forwards(agenda, env) } else { Ok(None) }
    }

    /// Whether the agenda can be done with at most `room` further operators.
    pub(super) fn regress(
        &mut self,
        mut agenda: Vec<Task>,
        env: &Bindings,
        room: usize,
        search: &mut Search,
    ) -> Result<bool, Stop> {
        let Some(task) = agenda.pop() else { return Ok(true) };
        search.effort += 1;
        if search.effort > MAX_EFFORT {
            search.was_cut = true;
            return Ok(false);
        }
        deep(|| match task {
            Task::Take(operator) => self.suppose_done(&operator, agenda, env, room, search),
            Task::Check(goal, above) => {
                match (ways_it_holds(self.cx, &goal, env)?.first(), above) {
                    (Some(env), _) => self.regress(agenda, env, room, search),
                    (None, Some(above)) => {
                        schedule(&mut agenda, &goal, &above, false);
                        self.regress(agenda, env, room, search)
                    }
                    (None, None) => Ok(false),
                }
            }
            Task::Reach(goal, above) => {
                let (goal, held) = (env.resolve(&goal), ways_it_holds(self.cx, &goal, env)?);
                for env in &held {
                    if self.regress(agenda.clone(), env, room, search)? {
                        return Ok(true);
                    }
                }
                if goal.is_ground() && (!held.is_empty() || above.contains(&goal)) {
                    return Ok(false);
                }
                self.bring_about(&goal, above, &agenda, env, room, search)
            }
        })
    }

    /// Tries each operator that has the goal among its effects, and each rule that concludes it.
    fn bring_about(
        &mut self,
        goal: &Term,
        mut above: Vec<Term>,
        agenda: &[Task],
        env: &Bindings,
        room: usize,
        search: &mut Search,
    ) -> Result<bool, Stop> {
        above.push(goal.canonical());
        let mut branches = Vec::new();
        for (operator, env) in self.operators(goal, env)? {
            search.was_cut |= room == 0;
            if room > 0 {
                branches.push((operator.requires.clone(), Some(operator), env));
            }
        }
        if let Some(alternatives) = goal.split::<2>(sym!(";")) {
            branches.extend(alternatives.iter().map(|goal| (goal.clone(), None, env.clone())));
        }
        let rules = Key::of(goal).map_or(&[][..], |key| self.cx.library.program.rules(key));
        search.was_cut |= !rules.is_empty() && above.len() > MAX_LENGTH;
        for rule in rules.iter().filter(|_| above.len() <= MAX_LENGTH) {
            let mut env = env.clone();
            let clause = env.import(&word::rule(&rule.head, &rule.body));
            if env.unify(&clause.args()[0], goal) {
                branches.push((clause.args()[1].clone(), None, env));
            }
        }
        for (subgoal, operator, env) in branches {
            let (mut agenda, room) = (agenda.to_vec(), room - usize::from(operator.is_some()));
            agenda.extend(operator.map(Task::Take));
            schedule(&mut agenda, &subgoal, &above, true);
            if self.regress(agenda, &env, room, search)? {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Goes on with the agenda as if the operator had been done, unless it must not be.
    fn suppose_done(
        &mut self,
        operator: &Operator,
        agenda: Vec<Task>,
        env: &Bindings,
        room: usize,
        search: &mut Search,
    ) -> Result<bool, Stop> {
        let Some((way, effects)) = self.as_step(operator, env)? else { return Ok(false) };
        let (program, checkpoint) = (&self.cx.library.program, self.cx.beliefs.checkpoint());
        self.suppose(&effects);
        search.route.push(way);
        let is_found = self.regress(agenda, env, room, search);
        self.cx.beliefs.roll_back(program, checkpoint);
        if is_found != Ok(true) {
            search.route.pop();
        }
        is_found
    }

    /// The operator as a step, with its effects, unless it must not be taken.
    pub(super) fn as_step(
        &self,
        operator: &Operator,
        env: &Bindings,
    ) -> Result<Option<(Way, Vec<Term>)>, Stop> {
        let instance = env.resolve(&word::way(&operator.head, &operator.requires)).canonical();
        let way = Way { callee: operator.callee, instance };
        let effects =
            operator.effects.items().map(|effect| self.cx.library.sums.resolve(effect, env));
        let Ok(effects) = effects.collect::<Result<Vec<Term>, Cause>>() else { return Ok(None) };
        let is_vague = matches!(way.callee, Callee::Action(_)) && !way.head().is_ground();
        let is_barred = is_vague || !self.is_able(way.head())? || self.would_undo_upkeep(&effects);
        Ok((!is_barred).then_some((way, effects)))
    }

    /// Does some work, and then forgets whatever it supposed.
    pub(crate) fn imagining<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        let before = self.cx.beliefs.checkpoint();
        let account = self.cx.suspend_account();
        let result = work(self);
        self.cx.resume_account(account);
        self.cx.beliefs.roll_back(&self.cx.library.program, before);
        result
    }

    /// Believes some effects, until the beliefs are rolled back.
    pub(crate) fn suppose(&mut self, effects: &[Term]) {
        for effect in effects {
            match effect.split(sym!("~")) {
                Some([gone]) if !gone.is_ground() => {
                    self.cx.beliefs.withdraw(&self.cx.library.program, gone, |_| true)
                }
                _ => {
                    let belief = Belief::new(effect.clone(), Origin::Concluded, self.cx.now);
                    self.cx.suppose(Belief { in_view: true, ..belief.at(Strength::High) });
                }
            }
        }
    }

    /// What stands in the way of the first means to a goal, or else the goal itself.
    pub(crate) fn obstacle(&self, goal: &Term) -> Term {
        let operators = self.operators(goal, &Bindings::new(goal.variables()));
        match operators.unwrap_or_default().first() {
            Some((it, env)) if it.requires != term!("true") => {
                word::waits_for_way_by(goal, env.resolve(&it.head), env.resolve(&it.requires))
            }
            _ => word::waits_for_way(goal),
        }
    }

    /// Whether one of the effects denies a goal that the agent maintains.
    fn would_undo_upkeep(&self, effects: &[Term]) -> bool {
        let denies = |kept: &Term| {
            let contrary = modal::contrary(&as_aim(kept));
            effects.iter().any(|effect| Bindings::can_unify(effect, &contrary))
        };
        self.memos.iter().flat_map(|it| it.iter()).any(|(_, state)| match state {
            State::Keeping(goal) => goal.operands(sym!(",")).into_iter().any(denies),
            _ => false,
        })
    }
}

/// The extensions of `env` under which a goal is believed. A goal that cannot be judged with
/// so little bound has none.
pub(crate) fn ways_it_holds(
    cx: &Cx<'_>,
    goal: &Term,
    env: &Bindings,
) -> Result<Vec<Bindings>, Stop> {
    let goal = env.resolve(goal);
    let answers = if_askable(cx.reasoner().all(&goal, &goal), Vec::new())?;
    let extend = |instance: &Term| {
        let mut env = env.clone();
        env.unify_foreign(&goal, instance);
        env
    };
    Ok(answers.iter().map(|answer| extend(&answer.instance)).collect())
}
