//! A view of one agent's beliefs, roles and commitments.

use bevy_ecs::prelude::Entity;
use consa_engine::{Agents, Beliefs, Commitments, Id, Log, Position, Roles, Setup};
use consa_logic::{BeliefBase, Bindings, Frame, Origin, Sym, modal};

use crate::{Error, Goal, Term};

/// One agent, as it stands after the last frame.
#[derive(Clone, Copy)]
pub struct Mind<'a> {
    setup: &'a Setup,
    now: Frame,
    is_alive: bool,
    beliefs: &'a BeliefBase,
    parts: Parts<'a>,
}

pub(crate) type Parts<'a> = (&'a Id, &'a Beliefs, &'a Roles, &'a Commitments, Option<&'a Position>);

impl<'a> Mind<'a> {
    pub(crate) fn new(setup: &'a Setup, log: &Log, agents: &Agents, parts: Parts<'a>) -> Self {
        Self {
            setup,
            now: log.now,
            is_alive: agents.is_alive(parts.0.0),
            beliefs: &parts.1.0,
            parts,
        }
    }

    /// The same with other beliefs, if there are any.
    pub(crate) fn supposing(self, beliefs: Option<&'a BeliefBase>) -> Self {
        Self { beliefs: beliefs.unwrap_or(self.beliefs), ..self }
    }

    pub(crate) fn in_world(world: &'a bevy_ecs::world::World, entity: Entity) -> Option<Self> {
        let parts = (
            world.get(entity)?,
            world.get(entity)?,
            world.get(entity)?,
            world.get(entity)?,
            world.get(entity),
        );
        Some(Self::new(world.resource(), world.resource(), world.resource(), parts))
    }

    /// The agent's name.
    pub fn name(&self) -> &'a str {
        self.beliefs.owner().as_str()
    }

    /// Whether it is not lost.
    pub fn is_alive(&self) -> bool {
        self.is_alive
    }

    /// Where it really is, if it has a place.
    pub fn position(&self) -> Option<[f64; 2]> {
        self.parts.4.map(|position| position.0)
    }

    /// The facts that it holds, apart from the world's rules and what follows from them.
    pub fn beliefs(&self) -> impl Iterator<Item = Term> + 'a {
        self.beliefs.iter().map(|belief| Term(belief.fact.clone()))
    }

    /// Those of them that it has perceived or been told, leaving out what they say of who believes what.
    pub fn percepts(&self) -> impl Iterator<Item = Term> + 'a {
        let is_news = |origin| matches!(origin, Origin::Perceived | Origin::Told { .. });
        let news =
            self.beliefs.iter().filter(move |it| is_news(it.origin) && !modal::is_modal(&it.fact));
        news.map(|belief| Term(belief.fact.clone()))
    }

    /// Each instance of a goal that it can prove. What it knows of its own teamwork, such as `holds/2`,
    /// is kept only if the world's rules or plans read it: see [`Self::roles`] and [`Self::commitments`].
    ///
    /// # Errors
    /// Runaway reasoning or bad arithmetic.
    pub fn ask(&self, goal: &Term) -> Result<Vec<Term>, Error> {
        Ok(self.instances(&goal.0, &goal.0)?.collect())
    }

    /// The same, as the values of a goal's [variables](Goal::variables) in each answer. `Me` is the agent.
    ///
    /// # Errors
    /// A predicate that the world does not have, runaway reasoning or bad arithmetic.
    pub fn answers(&self, goal: &Goal) -> Result<Vec<Vec<Term>>, Error> {
        self.setup.check_goal(&goal.term).map_err(|(problem, help)| Error::slip(problem, help))?;
        let mut env = Bindings::new(goal.term.variables().max(1));
        env.unify(&Goal::ME, &Sym::new(self.name()).into());
        let [values, asked] = [&goal.values, &goal.term].map(|term| env.resolve(term));
        Ok(self.instances(&values, &asked)?.filter_map(|it| it.as_list()).collect())
    }

    fn instances(
        &self,
        template: &consa_logic::Term,
        goal: &consa_logic::Term,
    ) -> Result<impl Iterator<Item = Term>, Error> {
        let reasoner = self.setup.reasoner(self.parts.0.0, self.beliefs, self.now);
        let answers =
            reasoner.all(template, goal).map_err(|stop| Error::slip(&stop, stop.cause.help()))?;
        Ok(answers.into_iter().map(|answer| Term(answer.instance)))
    }

    /// The names of the roles that it is performing.
    pub fn roles(&self) -> impl Iterator<Item = &'a str> + 'a {
        self.parts.2.0.held.iter().map(|role| role.name.as_str())
    }

    /// The team plans that it is committed to.
    pub fn commitments(&self) -> impl Iterator<Item = Term> + 'a {
        self.parts.3.0.team_plans().cloned().map(Term)
    }
}
