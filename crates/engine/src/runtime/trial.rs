//! Asking a copy of a mind what it would do.

use bevy_ecs::prelude::*;
use consa_load::Report;
use consa_logic::Stop;
use consa_mind::{AgentId, Mind};

use crate::sensing::proximity::Proximity;
use crate::world::components::{Agents, Beliefs, Commitments, Roles};
use crate::world::event::Log;
use crate::world::setup::Setup;

/// Gives `ask` a copy of an agent's mind as it stands, so that the agent itself is left as it was.
pub(crate) fn with_copy<T>(
    world: &World,
    agent: AgentId,
    ask: impl FnOnce(Mind<'_>) -> Result<T, Stop>,
) -> Result<T, Report> {
    let (setup, agents, now) =
        (world.resource::<Setup>(), world.resource::<Agents>(), world.resource::<Log>().now);
    let parts =
        world.entity(agents.entity(agent)).get_components::<(&Beliefs, &Commitments, &Roles)>();
    let (beliefs, commitments, roles) = parts.expect("an agent has a mind");
    let answer = ask(Mind {
        view: setup.viewpoint(agent, now),
        beliefs: &mut beliefs.0.clone(),
        commitments: &mut commitments.0.clone(),
        roles: &mut roles.0.clone(),
        radar: world.resource::<Proximity>().radar_of(agent, setup).as_ref(),
    });
    answer.map_err(|stop| {
        Report::stopped(&setup.sources, &stop, &format!(" ({}, frame {now})", agents.name(agent)))
    })
}
