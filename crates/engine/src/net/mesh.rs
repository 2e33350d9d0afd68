//! Who can reach whom: directly, or through teammates who forward.

use bevy_ecs::prelude::*;
use consa_mind::AgentId;
use rustc_hash::FxHashMap;

use crate::world::components::{Agents, Height, Position};
use crate::world::domain::Blueprint;
use crate::world::terrain::{Medium, Spot};

/// Where the agents' aerials are.
pub(crate) type Aerials<'w, 's> = Query<'w, 's, (&'static Position, Option<&'static Height>)>;

/// The links between agents, as they stand in one frame.
pub(crate) struct Mesh<'a, F> {
    pub(crate) setup: &'a Blueprint,
    pub(crate) agents: &'a Agents,
    /// Where an entity is, if it has a place.
    pub(crate) spot_of: F,
}

/// For each agent whom one sender can reach: who passes the packet to it.
pub(crate) struct Routes(FxHashMap<AgentId, AgentId>);

impl<F: Fn(Entity) -> Option<Spot>> Mesh<'_, F> {
    pub(crate) fn spot(&self, agent: AgentId) -> Option<Spot> {
        (self.spot_of)(self.agents.entity(agent))
    }

    /// What keeps one agent's packets from going straight to another, if anything does.
    pub(crate) fn obstacle(&self, from: AgentId, to: AgentId) -> Option<&'static str> {
        let settings = &self.setup.agents[from.index()].settings;
        let ends = settings.mind.link.is_local.then(|| self.spot(from).zip(self.spot(to)));
        let (from, to) = ends.flatten()?;
        if !settings.radio.reaches(self.setup.space(), [Some(from.point), Some(to.point)]) {
            return Some("out_of_range");
        }
        let terrain = self.setup.domain.terrain();
        terrain.filter(|it| !it.is_clear(Medium::Radio, from, to)).map(|_| "blocked")
    }

    /// The shortest routes from an agent, through those of its living teammates who `may_forward`.
    /// Each packet follows one route, so forwarding cannot make a storm.
    pub(crate) fn routes(&self, from: AgentId, may_forward: impl Fn(AgentId) -> bool) -> Routes {
        let settings = &self.setup.agents[from.index()].settings;
        let hops = if settings.mind.link.broadcast { 1 } else { settings.radio.hops };
        let mut unreached =
            Vec::from_iter(self.agents.living().map(|it| it.0).filter(|&it| it != from));
        let (mut before, mut holders) = (FxHashMap::default(), vec![from]);
        for _ in 0..hops {
            for holder in std::mem::take(&mut holders) {
                for next in unreached.extract_if(.., |&mut it| self.obstacle(holder, it).is_none())
                {
                    before.insert(next, holder);
                    if self.setup.are_teammates(from, next) && may_forward(next) {
                        holders.push(next);
                    }
                }
            }
        }
        Routes(before)
    }
}

impl Routes {
    /// The agents who forward a packet to a hearer, in order, if it can be reached.
    pub(crate) fn to(&self, hearer: AgentId) -> Option<Vec<AgentId>> {
        let back = std::iter::successors(self.0.get(&hearer), |holder| self.0.get(holder));
        let mut relays = Vec::from_iter(back.copied());
        relays.pop()?;
        relays.reverse();
        Some(relays)
    }
}
