//! Who is in the way of a goal. The agent supposes that others have given up what they hold, and
//! looks for a route again.

use consa_logic::{Bindings, Key, Stop, Term, for_each_call, modal, sym, term};

use super::backward::{Planner, ways_it_holds};
use crate::context::Cx;
use crate::program::{AgentId, if_askable, variable};
use crate::wire::Group;

/// What a route needs of other agents.
pub(crate) struct Obstruction {
    /// All that it needs which they could change, and one of those that is not so now.
    pub(crate) conditions: Vec<Term>,
    pub(crate) unmet: Term,
    /// There are none if the agent cannot see who.
    pub(crate) holders: Group,
}

/// Those who are supposed out of the way, and the conditions that are supposed though no holder of them is known.
#[derive(Clone, Copy)]
struct Cleared<'c>(&'c [AgentId], &'c [Term]);

/// What a fact or a condition is about, other than an agent or a number.
pub(crate) fn thing_in(cx: &Cx<'_>, goal: &Term) -> Option<Term> {
    let mut thing = None;
    for_each_call(goal, &mut |literal, _| {
        let is_thing = |it: &&Term| {
            it.is_ground() && it.name().is_some() && cx.library.roster.id(it).is_none()
        };
        thing =
            thing.take().or_else(|| modal::atom(literal).0.args().iter().find(is_thing).cloned());
    });
    thing
}

impl Planner<'_, '_> {
    /// What keeps a goal from holding, or with `by_route` from being reached. Of the agents who are
    /// `movable`, it prefers those who are `at_hand`.
    pub(crate) fn obstruction(
        &mut self,
        (goal, by_route): (&Term, bool),
        movable: &dyn Fn(&Cx<'_>, AgentId) -> bool,
        at_hand: &dyn Fn(&Cx<'_>, AgentId) -> bool,
    ) -> Result<Option<Obstruction>, Stop> {
        let everyone = self.holders()?;
        let others =
            everyone.iter().copied().filter(|&it| it != self.cx.me && movable(self.cx, it));
        let others = Vec::from_iter(others);
        let near = Vec::from_iter(others.iter().copied().filter(|&it| at_hand(self.cx, it)));
        let mut found = self.obstruction_by((goal, by_route), Cleared(&near, &[]))?;
        if found.is_none() {
            let unexplained = self.unexplained(&everyone)?;
            for (agents, is_new) in [(&near, !unexplained.is_empty()), (&others, others != near)] {
                if found.is_none() && is_new {
                    found = self.obstruction_by((goal, by_route), Cleared(agents, &unexplained))?;
                }
            }
        }
        // Where any one of them would do, the others are not in the way.
        for &holder in
            found.iter().flat_map(|it| it.holders.iter().filter(|_| it.holders.len() > 1))
        {
            if let Some(one) = self.obstruction_by((goal, by_route), Cleared(&[holder], &[]))? {
                return Ok(Some(one));
            }
        }
        Ok(found)
    }

    fn obstruction_by(
        &mut self,
        (goal, by_route): (&Term, bool),
        cleared @ Cleared(agents, unexplained): Cleared<'_>,
    ) -> Result<Option<Obstruction>, Stop> {
        if agents.is_empty() && unexplained.is_empty() {
            return Ok(None);
        }
        let conditions = self.imagining(|it| {
            it.clear(cleared)?;
            it.conditions_of(goal, by_route)
        })?;
        let mut unmet = self.unmet(&conditions, Cleared(&[], &[]))?;
        let Some(first) = unmet.first().cloned() else { return Ok(None) };
        let mut holders = Group::default();
        if unexplained.is_empty() || self.unmet(&unmet, Cleared(agents, &[]))?.is_empty() {
            for &agent in agents {
                if self.unmet(&unmet, Cleared(&[agent], &[]))?.len() < unmet.len() {
                    holders.add(agent);
                }
            }
            // A condition may be kept from it by several at once.
            unmet = self.unmet(&unmet, Cleared(&holders, &[]))?;
            for &agent in agents.iter().filter(|_| !unmet.is_empty()) {
                let rest = Vec::from_iter(agents.iter().copied().filter(|&it| it != agent));
                if !self.unmet(&unmet, Cleared(&rest, &[]))?.is_empty() {
                    holders.add(agent);
                }
            }
        }
        Ok(Some(Obstruction { conditions, unmet: first, holders }))
    }

    /// The changeable facts that the way to a goal rests on from the start, apart from those about the agent itself.
    fn conditions_of(&mut self, goal: &Term, by_route: bool) -> Result<Vec<Term>, Stop> {
        let env = Bindings::new(goal.variables());
        let needed = match ways_it_holds(self.cx, goal, &env)?.first() {
            Some(env) => vec![env.resolve(goal)],
            None if by_route => {
                let route = self.route_to_meet(goal)?.unwrap_or_default();
                let rest = route.first().map(|_| goal.clone());
                route.iter().map(|way| way.requires().clone()).chain(rest).collect()
            }
            None => Vec::new(),
        };
        let mut conditions = Vec::new();
        for part in needed.iter().flat_map(|it| it.operands(sym!(","))).map(Term::canonical) {
            let is_own = part.args().contains(&self.cx.own_name())
                && Key::of(&part).is_some_and(|it| !self.cx.library.program.defines(it));
            if !is_own
                && !conditions.contains(&part)
                && self.may_change(&part)
                && if_askable(self.cx.holds(&part), false)?
            {
                conditions.push(part);
            }
        }
        Ok(conditions)
    }

    fn unmet(&mut self, conditions: &[Term], cleared: Cleared<'_>) -> Result<Vec<Term>, Stop> {
        self.imagining(|it| {
            it.clear(cleared)?;
            let mut unmet = Vec::new();
            for condition in conditions {
                unmet.extend(
                    (!if_askable(it.cx.holds(condition), false)?).then(|| condition.clone()),
                );
            }
            Ok(unmet)
        })
    }

    /// Those of some conditions that the agent keeps from being so, and whether others do too.
    pub(crate) fn kept_by_me(&mut self, conditions: &[Term]) -> Result<(Vec<Term>, bool), Stop> {
        let (me, mut others) = (self.cx.me, self.holders()?);
        if !others.has(me) {
            return Ok((Vec::new(), false));
        }
        let everyone = others.clone();
        others.remove(me);
        for (without, with) in [(&[][..], &[me][..]), (&others, &everyone)] {
            let mut kept = self.unmet(conditions, Cleared(without, &[]))?;
            let still = self.unmet(&kept, Cleared(with, &[]))?;
            kept.retain(|it| !still.contains(it));
            if !kept.is_empty() {
                return Ok((kept, !without.is_empty()));
            }
        }
        Ok((Vec::new(), false))
    }

    /// Those who are believed to hold something.
    pub(super) fn holders(&self) -> Result<Group, Stop> {
        let mut holders = Group::default();
        for (_, held) in &self.cx.library.holds.releases {
            let answers = if_askable(self.cx.reasoner().all(&variable::ME, held), Vec::new())?;
            answers
                .iter()
                .filter_map(|it| self.cx.library.roster.id(&it.instance))
                .for_each(|it| holders.add(it));
        }
        Ok(holders)
    }

    /// What an agent is believed to hold.
    pub(crate) fn holdings(&self, owner: AgentId) -> Result<Vec<Term>, Stop> {
        let mut facts = Vec::new();
        for (action, held) in &self.cx.library.holds.releases {
            let mut env = Bindings::new(self.cx.library.actions[*action].variables);
            env.unify(&variable::ME, &self.cx.name(owner));
            facts.extend(ways_it_holds(self.cx, held, &env)?.iter().map(|env| env.resolve(held)));
        }
        facts.sort();
        facts.dedup();
        Ok(facts)
    }

    fn clear(&mut self, Cleared(agents, unexplained): Cleared<'_>) -> Result<(), Stop> {
        self.suppose(unexplained);
        agents.iter().try_for_each(|&agent| self.suppose_released(agent))
    }

    /// Supposes that an agent has given up all that it holds, without asking where that leaves it.
    pub(super) fn suppose_released(&mut self, owner: AgentId) -> Result<(), Stop> {
        let library = self.cx.library;
        for (action, held) in &library.holds.releases {
            let (action, mut env) =
                (&library.actions[*action], Bindings::new(library.actions[*action].variables));
            env.unify(&variable::ME, &self.cx.name(owner));
            for mut env in ways_it_holds(self.cx, held, &env)? {
                for part in action.requires.iter().flat_map(|it| it.term.operands(sym!(","))) {
                    let head = env.resolve(&action.head);
                    if !env
                        .resolve(part)
                        .any_variable(&mut |n| head.any_variable(&mut |open| open == n))
                    {
                        env = ways_it_holds(self.cx, part, &env)?.into_iter().next().unwrap_or(env);
                    }
                }
                let effects =
                    action.effects.iter().filter_map(|it| library.sums.resolve(it, &env).ok());
                self.suppose(&Vec::from_iter(effects.filter(Term::is_ground)));
            }
        }
        Ok(())
    }

    /// What is believed false that a release would bring about, though nobody is known to hold it.
    fn unexplained(&mut self, holders: &[AgentId]) -> Result<Vec<Term>, Stop> {
        let (library, mut denied) = (self.cx.library, Vec::new());
        for (action, _) in &library.holds.releases {
            let effects = library.actions[*action].effects.iter().filter(|it| !modal::atom(it).1);
            for freed in effects.filter(|it| !it.args().contains(&variable::ME)) {
                let answers =
                    if_askable(self.cx.reasoner().all(freed, &term!("~", freed)), Vec::new())?;
                denied.extend(answers.into_iter().map(|it| it.instance).filter(Term::is_ground));
            }
        }
        if denied.is_empty() { Ok(denied) } else { self.unmet(&denied, Cleared(holders, &[])) }
    }
}
