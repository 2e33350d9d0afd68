//! Putting a blueprint's agents and resources into an ECS world.

use bevy_ecs::prelude::*;
use consa_logic::{BeliefBase, Frame, term};
use consa_mind::AgentId;

use crate::actors::Actors;
use crate::broadcast::Speech;
use crate::components::{Id, Inbox};
use crate::constraints::Constraints;
use crate::deliberate::Queue;
use crate::frame::Halt;
use crate::host::Hosted;
use crate::invariants::Checker;
use crate::invariants::declared::Broken;
use crate::network::{Links, Outbox};
use crate::proximity::{Proximity, Surroundings};
use crate::radio::Radio;
use crate::record::Record;
use crate::script::Script;
use crate::sense::Jammed;
use crate::truth::Tallies;
use crate::{
    Agents, Beliefs, Commitments, Log, Luck, Percepts, Position, Roles, Setup, Skills, Surprises,
    Truth,
};

/// The components that every agent starts with empty.
type Blank =
    (Roles, Inbox, Constraints, Percepts, Skills, Surroundings, Jammed, Outbox, Speech, Links);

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
    world.insert_resource(Log::default());
    world.insert_resource(Halt::default());
    world.insert_resource(Radio::over(setup.space()));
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

/// Makes an entity an agent, with the mind that the world starts it with.
pub(crate) fn embody(world: &mut World, setup: &Setup, agent: AgentId, entity: Entity) {
    let (recruit, name) = (&setup.agents[agent.index()], setup.library.roster.name(agent));
    let (mut beliefs, mut commitments) = (BeliefBase::new(name), Commitments::default());
    recruit
        .beliefs
        .iter()
        .for_each(|belief| beliefs.believe(&setup.library.program, belief.clone()));
    for team in &recruit.teams {
        commitments.0.intend_jointly(team.team, team.members.clone(), team.plan, team.head.clone());
    }
    recruit.intends.iter().for_each(|&plan| commitments.0.intend(plan));
    world.entity_mut(entity).insert((Id(agent), Beliefs(beliefs), commitments, Blank::default()));
    let mut agents = world.resource_mut::<Agents>();
    (agents.entities[agent.index()], agents.alive[agent.index()]) = (entity, true);
    world.resource_mut::<Truth>().state_if_read(setup, &term!("alive", name));
}

/// Takes from an entity all that made it an agent.
pub(crate) fn disembody(entity: &mut EntityWorldMut<'_>) {
    entity.remove::<(Id, Beliefs, Commitments, Blank, Position)>();
}
