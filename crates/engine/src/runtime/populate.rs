//! Putting a blueprint's agents and resources into an ECS world.

use bevy_ecs::prelude::*;
use consa_logic::{Frame, term};
use consa_mind::AgentId;

use crate::domains::host::Hosted;
use crate::net::radio::Radio;
use crate::observe::invariants::Checker;
use crate::observe::invariants::declared::Broken;
use crate::observe::record::Record;
use crate::runtime::actors::Actors;
use crate::runtime::deliberate::Queue;
use crate::runtime::job::Mishaps;
use crate::runtime::reins::Reins;
use crate::runtime::script::Script;
use crate::sensing::monitors::Constraints;
use crate::sensing::proximity::{Proximity, Surroundings};
use crate::sensing::sense::Jammed;
use crate::world::components::{
    Agents, Beliefs, Commitments, Endpoint, Height, Id, Inbox, Neighbours, Percepts, Position,
    Roles, Skills, Watchful,
};
use crate::world::copier::Copier;
use crate::world::domain::Surprises;
use crate::world::event::Log;
use crate::world::luck::{Luck, NextLuck};
use crate::world::setup::{Halt, Setup};
use crate::world::truth::{Tallies, Truth};

/// The components that every agent starts with empty.
type Blank = (Roles, Inbox, Constraints, Percepts, Skills, Surroundings, Jammed, Endpoint, Mishaps);

/// Sets an episode up, with an entity for each agent.
pub(crate) fn populate(
    world: &mut World,
    schedule: &mut Schedule,
    setup: &Setup,
    seed: u64,
    threads: usize,
) -> std::io::Result<()> {
    furnish(world, setup, seed, threads)?;
    for agent in (0..setup.agents.len() as u32).map(AgentId) {
        let entity = world.spawn_empty().id();
        embody(world, setup, agent, entity);
    }
    setup.domain.install(world, schedule);
    Ok(())
}

/// Every resource is replaced, so nothing of an earlier episode's is left in them.
pub(crate) fn furnish(
    world: &mut World,
    setup: &Setup,
    seed: u64,
    threads: usize,
) -> std::io::Result<()> {
    let names = setup.library.roster.names().to_vec();
    let (entities, alive) = (vec![Entity::PLACEHOLDER; names.len()], vec![false; names.len()]);
    let mut truth = Truth::default();
    for &(name, [least, most]) in &setup.draws {
        let share = Luck(seed).uniform(name.as_str(), Frame(0), [u32::MAX; 3]);
        truth.state(setup, &term!("drawn", name, least + (share * (most - least + 1.0)).floor()));
    }
    world.insert_resource(Actors::spawn(setup, threads)?);
    world.insert_resource(Script::new(setup.script.len()));
    world.insert_resource(setup.clone());
    world.insert_resource(Agents { entities, names, alive });
    world.insert_resource(truth);
    world.insert_resource(Luck(seed));
    world.insert_resource(NextLuck::default());
    world.insert_resource(Log::default());
    world.insert_resource(Halt::default());
    world.insert_resource(Radio::of(setup));
    world.insert_resource(Record::default());
    world.insert_resource(Checker::default());
    world.insert_resource(Broken::default());
    world.insert_resource(Proximity::default());
    world.insert_resource(Tallies::default());
    world.insert_resource(Surprises::default());
    world.insert_resource(Queue::default());
    world.insert_resource(Hosted::default());
    Ok(())
}

/// Copies all that [`populate`] sets up and a frame may change.
pub(crate) fn copy(copier: &mut Copier<'_>) {
    let (from, setup) = (copier.from, copier.from.resource::<Setup>());
    copier.to.resource_mut::<Agents>().alive.clone_from(&from.resource::<Agents>().alive);
    copier.resource::<Script>().resource::<Truth>().resource::<Luck>().resource::<NextLuck>();
    copier.resource::<Log>().resource::<Radio>().resource::<Record>().resource::<Checker>();
    copier.resource::<Broken>().resource::<Proximity>().resource::<Tallies>();
    copier.resource::<Surprises>().resource::<Queue>().resource::<Hosted>();
    copier.agents::<Beliefs>().agents::<Commitments>().agents::<Roles>().agents::<Inbox>();
    copier.agents::<Constraints>().agents::<Percepts>().agents::<Skills>().agents::<Endpoint>();
    copier.agents::<Surroundings>().agents::<Jammed>().agents::<Mishaps>();
    copier.agents::<Position>().agents::<Height>().agents::<Neighbours>();
    copier.agents::<Reins>().agents::<Watchful>();
    setup.domain.copy(copier);
}

/// Makes an entity an agent, with the mind that the world starts it with.
pub(crate) fn embody(world: &mut World, setup: &Setup, agent: AgentId, entity: Entity) {
    let (beliefs, commitments) = setup.agents[agent.index()].briefing.start(&setup.library, agent);
    let name = beliefs.owner();
    world.entity_mut(entity).insert((
        Id(agent),
        Beliefs(beliefs),
        Commitments(Box::new(commitments)),
        Blank::default(),
    ));
    let mut agents = world.resource_mut::<Agents>();
    (agents.entities[agent.index()], agents.alive[agent.index()]) = (entity, true);
    world.resource_mut::<Truth>().state_if_read(setup, &term!("alive", name));
}

/// Takes from an entity all that made it an agent.
pub(crate) fn disembody(entity: &mut EntityWorldMut<'_>) {
    entity.remove::<(Id, Beliefs, Commitments, Blank, Position)>();
}
