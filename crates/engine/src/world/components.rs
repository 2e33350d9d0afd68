//! What an agent's entity is made of.

use bevy_ecs::prelude::{Component, Entity, Resource};
use consa_logic::{BeliefBase, Frame, Space, Sym, Term};
use consa_mind::{AgentId, Percept, Ticket};

use crate::world::event::{Log, What};
use crate::world::terrain::Spot;

/// Every agent's entity, in the order of their ids. Systems whose agents interact go by this
/// order, never by a query's.
#[derive(Resource, Default)]
pub struct Agents {
    pub(crate) entities: Vec<Entity>,
    pub(crate) names: Vec<Sym>,
    pub(crate) alive: Vec<bool>,
}

/// Which agent an entity is.
#[derive(Component, Clone, Copy)]
pub struct Id(pub AgentId);

/// What an agent believes.
#[derive(Component, Clone)]
pub struct Beliefs(pub BeliefBase);

/// What an agent is committed to. It is large, and is moved for each turn.
#[derive(Component, Clone, Default)]
pub struct Commitments(pub Box<consa_mind::Commitments>);

/// An agent's roles.
#[derive(Component, Clone, Default)]
pub struct Roles(pub consa_mind::Roles);

/// What an agent's sensors have to report.
#[derive(Component, Clone, Default)]
pub struct Percepts(pub Vec<Percept>);

/// What waits for an agent's next turn.
#[derive(Component, Clone, Default)]
pub(crate) struct Inbox(pub(crate) consa_mind::Inbox);

/// An agent's end of the radio.
#[derive(Component, Clone, Default)]
pub(crate) struct Endpoint(pub(crate) consa_mind::Endpoint);

/// Marks an agent who reads its dials in every frame, and not only before a turn.
#[derive(Component, Clone)]
pub(crate) struct Watchful;

/// Where an agent is, in metres. Radio range, jamming and `apart` need it.
#[derive(Component, Clone, Copy, Debug, PartialEq)]
pub struct Position(pub [f64; 2]);

/// How far above the ground an agent is, if that can change.
#[derive(Component, Clone, Copy)]
pub struct Height(pub f64);

/// Who an agent's own sensors put near it, and how near. A domain that gives this takes the place
/// of the proximity sensor, and agents that have it do not negotiate their spacing.
#[derive(Component, Clone, Default)]
pub struct Neighbours(pub Vec<(AgentId, f64)>);

/// The actions that an agent has under way, oldest first.
#[derive(Component, Clone, Default)]
pub struct Skills(pub Vec<Skill>);

/// An action under way, which the domain runs until it calls [`Skill::finish`].
#[derive(Clone, Debug)]
pub struct Skill {
    /// The action, with its arguments.
    pub action: Term,
    /// The frame in which it began.
    pub started: Frame,
    /// The action as it was done, or why it failed.
    pub(crate) result: Option<Result<Term, Term>>,
    pub(crate) ticket: Ticket,
}

impl Agents {
    /// Every agent, lost ones too.
    pub fn all(&self) -> impl Iterator<Item = (AgentId, Entity)> + '_ {
        (0..).map(AgentId).zip(self.entities.iter().copied())
    }

    /// The agents that are not lost.
    pub fn living(&self) -> impl Iterator<Item = (AgentId, Entity)> + '_ {
        self.all().filter(|&(agent, _)| self.is_alive(agent))
    }

    /// The living among some agents, in order. To find the few with work to do by a scan of a query
    /// is much quicker than to look each agent up.
    pub fn among(&self, ids: impl Iterator<Item = Id>) -> Vec<(AgentId, Entity)> {
        let (living, mut chosen) = (ids.filter(|id| self.is_alive(id.0)), Vec::new());
        // A query's `for_each` goes table by table, which `collect` does not.
        living.for_each(|Id(agent)| chosen.push((agent, self.entity(agent))));
        chosen.sort_unstable_by_key(|&(agent, _)| agent);
        chosen
    }

    /// Whether an agent is not lost.
    pub fn is_alive(&self, agent: AgentId) -> bool {
        self.alive[agent.index()]
    }

    /// An agent's entity.
    pub fn entity(&self, agent: AgentId) -> Entity {
        self.entities[agent.index()]
    }

    /// An agent's name.
    pub fn name(&self, agent: AgentId) -> Sym {
        self.names[agent.index()]
    }

    /// Destroys an agent. From this moment it does not sense, think, act or speak.
    pub fn lose(&mut self, agent: AgentId, cause: Term, log: &mut Log) {
        if std::mem::replace(&mut self.alive[agent.index()], false) {
            log.write(self.name(agent), What::Lost { cause });
        }
    }
}

impl Skill {
    /// Whether the two are one doing of an action.
    pub fn is(&self, other: &Self) -> bool {
        (self.ticket, self.started) == (other.ticket, other.started)
    }

    /// Ends the skill, with the action as it was done or with the reason that it failed.
    pub fn finish(&mut self, result: Result<Term, Term>, agent: Sym, log: &mut Log) {
        log.write(
            agent,
            match result.clone() {
                Ok(action) => What::Acted { action },
                Err(cause) => What::Failed { action: self.action.clone(), cause },
            },
        );
        self.result = Some(result);
    }
}

impl Position {
    /// It with a height, if there is one.
    pub fn spot(self, height: Option<&Height>) -> Spot {
        height.map_or(Spot::at(self.0), |height| Spot { point: self.0, height: height.0 })
    }

    /// The distance to another position, where the edges do not wrap.
    pub fn distance(self, other: Self) -> f64 {
        Space::Flat.distance(self.0, other.0)
    }
}
