//! Who can reach whom: directly, or through teammates who forward.

use bevy_ecs::prelude::*;
use consa_mind::AgentId;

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

/// A search outward from one sender, which goes only as far as its hearers call for.
pub(crate) struct Routes {
    /// The sender, and then those who could forward for it, nearest first.
    holders: Vec<Holder>,
    /// How many of those have had their neighbours listed.
    expanded: usize,
    /// The others who may forward.
    unreached: Vec<AgentId>,
    hops: u32,
}

#[derive(Clone, Copy)]
struct Holder {
    agent: AgentId,
    /// The place of the holder who passes it the packet.
    after: usize,
    hops: u32,
}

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
        let others = self.agents.living().map(|it| it.0).filter(|&it| it != from && hops > 1);
        let unreached = others.filter(|&it| self.setup.are_teammates(from, it) && may_forward(it));
        let holders = vec![Holder { agent: from, after: 0, hops: 0 }];
        Routes { holders, expanded: 0, unreached: unreached.collect(), hops }
    }

    /// The agents who forward a packet to a hearer, in order, if it can be reached.
    pub(crate) fn relays(&self, routes: &mut Routes, hearer: AgentId) -> Option<Vec<AgentId>> {
        let Routes { holders, expanded, unreached, hops: most } = routes;
        self.agents.is_alive(hearer).then_some(())?;
        let mut place = 0;
        while self.obstacle(holders[place].agent, hearer).is_some() {
            place += 1;
            while place == holders.len() {
                let (after, Holder { agent, hops, .. }) = (*expanded, *holders.get(*expanded)?);
                if hops + 1 >= *most {
                    return None;
                }
                *expanded += 1;
                let near = unreached.extract_if(.., |&mut it| self.obstacle(agent, it).is_none());
                holders.extend(near.map(|agent| Holder { agent, after, hops: hops + 1 }));
            }
        }
        let back = std::iter::successors(Some(place), |&it| Some(holders[it].after));
        let mut relays = Vec::from_iter(back.take_while(|&it| it > 0).map(|it| holders[it].agent));
        relays.reverse();
        Some(relays)
    }
}
