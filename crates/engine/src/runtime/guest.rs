//! The engine as a guest in a host's ECS world, whose entities become agents and cease to be.

use std::sync::Arc;

use bevy_ecs::prelude::*;
use consa_load::Report;
use consa_logic::Sym;
use consa_mind::{AgentId, Input};

use crate::domains::host::Hosted;
use crate::net::radio::Radio;
use crate::runtime::frame::{self, Stretch};
use crate::runtime::populate::{disembody, embody, furnish};
use crate::runtime::rehearsal::rehearse;
use crate::world::components::{Agents, Commitments, Endpoint, Id, Inbox};
use crate::world::domain::Blueprint;
use crate::world::event::Log;
use crate::world::setup::Setup;
use crate::world::truth::Truth;

/// The frame, for a world that has no end and starts with no agents.
pub struct Guest {
    setup: Setup,
    schedule: Schedule,
}

impl Guest {
    /// Puts the engine's resources into a host's world, in place of any earlier guest's and of its agents' minds.
    ///
    /// # Errors
    /// If the domain is not the host's, or the actors cannot be started.
    pub fn new(world: &mut World, blueprint: Arc<Blueprint>, seed: u64) -> Result<Self, String> {
        let setup = Setup(blueprint);
        if !setup.domain.is_hosted() {
            return Err(format!("`{}` has bodies of its own", setup.name));
        }
        // A host's world cannot run without it, so there is no talk to learn from.
        rehearse(&setup, |_, _| Ok((Vec::new(), 0))).map_err(|error| error.to_string())?;
        furnish(world, &setup, seed, 1).map_err(|error| error.to_string())?;
        for entity in Vec::from_iter(world.query_filtered::<Entity, With<Id>>().iter(world)) {
            disembody(&mut world.entity_mut(entity));
        }
        world.resource_mut::<Hosted>().is_attended = true;
        let mut schedule = frame::schedule();
        setup.domain.install(world, &mut schedule);
        Ok(Self { setup, schedule })
    }

    /// Gives an entity the fresh mind of the agent with this name, unless that agent is in the world.
    pub fn admit(&self, world: &mut World, agent: AgentId, entity: Entity) -> bool {
        if world.resource::<Agents>().is_alive(agent) {
            return false;
        }
        // Nothing that was said to or by an earlier agent of this name may pass for the new one's.
        let now = world.resource::<Log>().now;
        world.resource_mut::<Radio>().purge(agent);
        for (mut endpoint, mut inbox) in
            world.query::<(&mut Endpoint, &mut Inbox)>().iter_mut(world)
        {
            if endpoint.0.start_over(agent, now) {
                inbox.0.inputs.push(Input::Unreachable(agent));
            }
        }
        embody(world, &self.setup, agent, entity);
        self.setup.domain.admit(world, agent, entity);
        if world.resource::<Truth>().unlogged.is_some() {
            // Nor may its reasons, of which no mind gives so many in a frame.
            let mind = world.get_mut::<Commitments>(entity);
            mind.into_iter().for_each(|mut mind| mind.0.explain(u64::from(now.0) << 16));
        }
        true
    }

    /// The agent is lost in the next frame. Its entity, if that still exists, is the host's alone again.
    pub fn dismiss(&self, world: &mut World, agent: AgentId) {
        let entity = world.resource::<Agents>().entity(agent);
        world.get_entity_mut(entity).iter_mut().for_each(disembody);
        world.resource_mut::<Hosted>().losses.push(agent);
    }

    /// The agent that has this name.
    pub fn agent(&self, name: &str) -> Option<AgentId> {
        self.setup.library.roster.id(&Sym::new(name).into())
    }

    /// Runs one frame.
    ///
    /// # Errors
    /// Runaway reasoning or bad arithmetic, after which no more frames may be run.
    pub fn step(&mut self, world: &mut World) -> Result<(), Report> {
        frame::run(&mut self.schedule, world, Stretch::WHOLE);
        frame::judge(world, None, false)
    }
}
