//! Putting a blueprint's agents and resources into an ECS world.

use bevy_ecs::prelude::*;
use consa_logic::{BeliefBase, Frame, term};
use consa_mind::AgentId;

use crate::actors::Actors;
use crate::broadcast::Speech;
use crate::components::{Id, Inbox};
use crate::constraints::Constraints;
use crate::frame::Halt;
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
    Agents, Beliefs, Commitments, Log, Luck, Percepts, Roles, Setup, Skills, Surprises, Torus,
    Truth,
};

/// Every resource is replaced, so nothing of an earlier episode's is left in them.
pub(crate) fn populate(
    world: &mut World,
    schedule: &mut Schedule,
    setup: &Setup,
    seed: u64,
    threads: usize,
) -> std::io::Result<()> {
    let (mut agents, mut truth) = (Agents::default(), Truth::default());
    for (recruit, &name) in setup.agents.iter().zip(setup.library.roster.names()) {
        let (mut beliefs, mut commitments) = (BeliefBase::new(name), Commitments::default());
        recruit
            .beliefs
            .iter()
            .for_each(|belief| beliefs.believe(&setup.library.program, belief.clone()));
        for team in &recruit.teams {
            commitments.0.intend_jointly(
                team.team,
                team.members.clone(),
                team.plan,
                team.head.clone(),
            );
        }
        recruit.intends.iter().for_each(|&plan| commitments.0.intend(plan));
        let mind = (
            Beliefs(beliefs),
            commitments,
            Roles::default(),
            Inbox::default(),
            Constraints::default(),
        );
        let body = (
            Percepts::default(),
            Skills::default(),
            Surroundings::default(),
            Jammed::default(),
            Outbox::default(),
            Speech::default(),
            Links::default(),
        );
        agents
            .entities
            .push(world.spawn((Id(AgentId(agents.names.len() as u32)), mind, body)).id());
        agents.names.push(name);
        agents.alive.push(true);
        truth.state_if_read(setup, &term!("alive", name));
    }
    for &(name, [least, most]) in &setup.draws {
        let share = Luck(seed).uniform(name.as_str(), Frame(0), [u32::MAX; 3]);
        truth.state(setup, &term!("drawn", name, least + (share * (most - least + 1.0)).floor()));
    }
    world.insert_resource(Actors::spawn(setup, threads)?);
    world.insert_resource(Script::new(setup.script.len()));
    world.insert_resource(setup.clone());
    world.insert_resource(agents);
    world.insert_resource(truth);
    world.insert_resource(Luck(seed));
    world.insert_resource(Log::default());
    world.insert_resource(Halt::default());
    world.insert_resource(Radio::default());
    world.insert_resource(Record::default());
    world.insert_resource(Checker::default());
    world.insert_resource(Broken::default());
    world.insert_resource(Proximity::default());
    world.insert_resource(Torus::default());
    world.insert_resource(Tallies::default());
    world.insert_resource(Surprises::default());
    setup.domain.install(world, schedule);
    Ok(())
}
