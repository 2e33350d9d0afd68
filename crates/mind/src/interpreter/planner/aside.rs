//! How the agent could get out of another's way, and at what cost.

use consa_logic::{Bindings, Key, Stop, Term, modal, term};
use rustc_hash::FxHashSet;

use super::backward::{Operator, Planner, Task};
use super::forward::Seek;
use crate::interpreter::culprits::{MAX_FACTS, facts_behind, is_anyones_doing, is_own, owner_of};
use crate::interpreter::way::{Means, Route, Way, aims};
use crate::program::{AgentId, Callee, if_askable, matter_of, note_matters};
use crate::protocols::remedy::stated_remedies;

/// How many states are searched. A remedy that is farther off is not one to offer.
const MAX_STATES: usize = 400;

/// A remedy that the agent can carry out itself.
#[derive(Clone)]
pub(crate) struct WayOut {
    pub(crate) steps: Vec<Term>,
    /// Whether others must move first.
    pub(crate) is_hemmed_in: bool,
    pub(crate) effects: Vec<Term>,
    /// Its own facts that it would give up, and those that it would exchange for others of their kind.
    pub(crate) undone: [Vec<Term>; 2],
    /// In frames, with the way back.
    pub(crate) cost: f64,
}

impl Planner<'_, '_> {
    /// The way to let a teammate have some conditions, if the agent keeps any from it. If it is hemmed
    /// in, those who are not `parties` may have to move first.
    pub(crate) fn way_to_allow(
        &mut self,
        conditions: &[Term],
        parties: &[AgentId],
    ) -> Result<Option<WayOut>, Stop> {
        let (kept, is_shared) = self.kept_by_me(conditions)?;
        let (mut env, mut parts) = (Bindings::new(0), Vec::new());
        for condition in
            conditions.iter().chain(self.cx.kept.courtesy().promised.iter().map(|it| &it.0))
        {
            if kept.contains(condition) || if_askable(self.cx.holds(condition), false)? {
                parts.push(env.import(condition));
            }
        }
        let (goal, me, mut offers) = (modal::conjoin(parts).canonical(), self.cx.me, Vec::new());
        for condition in &kept {
            offers.extend(self.stated_remedy(condition)?);
        }
        let others = Vec::from_iter(self.holders()?.iter().copied().filter(|&it| it != me));
        let without = |planner: &mut Self, is_gone: &dyn Fn(&AgentId) -> bool| {
            planner.imagining(|it| {
                others
                    .iter()
                    .filter(|it| is_gone(it))
                    .try_for_each(|&agent| it.suppose_released(agent))?;
                it.way_to(&goal, &[])
            })
        };
        offers.extend(if kept.is_empty() { None } else { without(self, &|_| is_shared)? });
        if offers.is_empty() && !kept.is_empty() {
            // Its work is paused while it gives way, so it may let go even of what it maintains.
            let upkeep = self.memos.take();
            let way = without(self, &|_| is_shared);
            self.memos = upkeep;
            offers.extend(way?.map(|it| WayOut { cost: 2.0 * it.cost, ..it }));
        }
        if offers.is_empty() && !kept.is_empty() {
            let after_others = without(self, &|it| !parties.contains(it))?;
            // It cannot tell how long they will take.
            let hemmed_in = |it: WayOut| WayOut { is_hemmed_in: true, cost: 4.0 * it.cost, ..it };
            offers.extend(after_others.map(hemmed_in));
        }
        Ok(cheapest(offers))
    }

    /// The beliefs for which a constraint fails, with those of teammates for which it would fail without them.
    pub(crate) fn culprits(&mut self, constraint: &Term) -> Result<Vec<Term>, Stop> {
        self.imagining(|planner| {
            let mut all = Vec::new();
            loop {
                let mut new = facts_behind(planner.cx, constraint)?;
                new.retain(|it| !all.contains(it));
                let theirs = new
                    .iter()
                    .filter(|it| owner_of(planner.cx, it).is_some_and(|it| it != planner.cx.me));
                let undoing =
                    Vec::from_iter(theirs.filter(|it| !modal::atom(it).1).map(modal::contrary));
                planner.suppose(&undoing);
                all.extend(new);
                if undoing.is_empty() || all.len() > MAX_FACTS || planner.cx.holds(constraint)? {
                    return Ok(all);
                }
            }
        })
    }

    /// The way to mend a constraint that these facts breach, or else to do the agent's share of that.
    /// It leaves alone what is not its own, unless it is `on_its_own`.
    pub(crate) fn way_to_mend(
        &mut self,
        (keeper, constraint, facts): (AgentId, &Term, &[Term]),
        on_its_own: bool,
    ) -> Result<Option<WayOut>, Stop> {
        let is_protected = |it: &&Term| {
            !is_own(self.cx, it)
                && (owner_of(self.cx, it).is_some() || !on_its_own && is_anyones_doing(self.cx, it))
        };
        let protected = Vec::from_iter(facts.iter().filter(is_protected).cloned());
        let mut others = Vec::from_iter(protected.iter().map(|it| owner_of(self.cx, it)));
        others.sort_by_key(|&it| (it == Some(keeper), it));
        others.dedup();
        self.imagining(|planner| {
            planner.suppose(facts);
            let mut offers = Vec::from_iter(planner.stated_remedy(constraint)?);
            offers.extend(planner.way_to(constraint, &protected)?);
            for other in others {
                if offers.is_empty() {
                    let theirs = protected.iter().filter(|it| owner_of(planner.cx, it) == other);
                    planner.suppose(&Vec::from_iter(theirs.map(modal::contrary)));
                    offers.extend(planner.way_to(constraint, &protected)?);
                }
            }
            Ok(cheapest(offers))
        })
    }

    /// The cheapest way to a goal by the agent's own actions, none of which denies what is `protected`.
    pub(crate) fn way_to(
        &mut self,
        goal: &Term,
        protected: &[Term],
    ) -> Result<Option<WayOut>, Stop> {
        let Some(route) = self.own_route(goal, protected)?.filter(|it| !it.is_empty()) else {
            return Ok(None);
        };
        let effects = Vec::from_iter(route.iter().flat_map(|way| way.effects(self.cx)));
        let (undone, there) = (self.undone_by(&effects)?, self.cost_of(&route)?);
        let back = self.imagining(|it| {
            it.suppose(&effects);
            let back = it
                .own_route(&modal::conjoin([vec![term!("true")], undone.concat()].concat()), &[])?;
            back.map_or(Ok(there), |route| it.cost_of(&route))
        })?;
        let steps = route.iter().map(|way| way.head().clone()).collect();
        Ok(Some(WayOut { steps, is_hemmed_in: false, effects, undone, cost: there + back }))
    }

    fn own_route(&mut self, goal: &Term, protected: &[Term]) -> Result<Option<Route>, Stop> {
        let (library, mut matters, mut operators) =
            (self.cx.library, FxHashSet::default(), Vec::new());
        note_matters(&library.program, goal, &mut matters);
        let mut unused = Vec::from_iter(0..library.actions.len());
        let bears_on = |matters: &FxHashSet<Key>, action: usize| {
            let mut changed = library.actions[action].effects.iter().filter_map(matter_of);
            changed.any(|key| {
                matters.contains(&key) || matters.contains(&Key { negative: true, ..key })
            })
        };
        while let Some(place) = unused.iter().position(|&it| bears_on(&matters, it)) {
            let callee = Callee::Action(unused.remove(place));
            let means = Means::of(library, callee).expect("an action is a means");
            let env = means.bindings(self.cx, None);
            let requires = means.requires.map_or(term!("true"), |it| env.resolve(&it.term));
            let effects = env.resolve(&Term::list(means.effects.iter().cloned()));
            let denies = |fact: &Term| {
                effects.items().any(|it| Bindings::can_unify(it, &modal::contrary(fact)))
            };
            if !protected.iter().any(denies) {
                note_matters(&library.program, &requires, &mut matters);
                operators.push(Operator {
                    callee,
                    head: env.resolve(means.head),
                    requires,
                    effects,
                });
            }
        }
        let (agenda, env) = ([Task::Check(goal.clone(), None)], Bindings::new(goal.variables()));
        self.imagining(|it| {
            it.explore((&agenda, &env), &operators, &matters, Seek::Cheapest(MAX_STATES))
        })
        .map(|it| it.0)
    }

    /// The frames that some actions take, less their utility.
    pub(super) fn cost_of(&self, route: &[Way]) -> Result<f64, Stop> {
        route.iter().map(|way| Ok(way.frames(self.cx) - way.utility(self.cx, self.team)?)).sum()
    }

    /// The cheapest that the world's rules for `remedy/4` give the agent.
    fn stated_remedy(&mut self, goal: &Term) -> Result<Option<WayOut>, Stop> {
        let mut offers = Vec::new();
        for (work, cost) in stated_remedies(self.cx, self.cx.me, goal)? {
            let undone = self.undone_by(&aims(self.cx, &work))?;
            // The rule says that it is enough, whatever its effects show.
            offers.push(WayOut {
                steps: vec![work],
                is_hemmed_in: false,
                effects: Vec::new(),
                undone,
                cost,
            });
        }
        Ok(cheapest(offers))
    }

    fn undone_by(&mut self, effects: &[Term]) -> Result<[Vec<Term>; 2], Stop> {
        let mut keys = Vec::from_iter(effects.iter().filter_map(matter_of));
        keys.sort();
        keys.dedup();
        let held = keys
            .iter()
            .flat_map(|&key| [key, Key { negative: true, ..key }])
            .flat_map(|key| self.cx.beliefs.of(key));
        let own = Vec::from_iter(held.map(|it| it.fact.clone()).filter(|it| is_own(self.cx, it)));
        self.imagining(|planner| {
            planner.suppose(effects);
            let mut undone = [Vec::new(), Vec::new()];
            for fact in own.iter().filter(|it| planner.cx.holds(it) == Ok(false)) {
                let mut alike =
                    planner.cx.beliefs.of(Key::of(fact).expect("it is a fact")).map(|it| &it.fact);
                let is_exchanged = alike.any(|it| is_own(planner.cx, it) && !own.contains(it));
                undone[usize::from(is_exchanged)].push(fact.clone());
            }
            Ok(undone)
        })
    }
}

fn cheapest(offers: Vec<WayOut>) -> Option<WayOut> {
    offers.into_iter().min_by(|a, b| a.cost.total_cmp(&b.cost))
}
