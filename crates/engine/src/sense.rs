//! The engine's own sensors, and the revision of beliefs by percepts.

use bevy_ecs::prelude::*;
use consa_logic::{BeliefBase, Change, Origin, Program, Strength, term};
use consa_mind::AgentId;
use rstar::RTree;
use rstar::primitives::GeomWithData;

use crate::components::Inbox;
use crate::monitor::least_distance;
use crate::radio::Radio;
use crate::{Agents, Beliefs, Log, Percept, Percepts, Position, Roles, Setup, What};

/// What an agent's radio and proximity sensor have found.
#[derive(Component, Default)]
pub(crate) struct Surroundings {
    pub(crate) is_jammed: bool,
    /// The agents within the range of its role constraints, in order, with their distances.
    pub(crate) nearby: Vec<(AgentId, f64)>,
}

/// An agent can tell that it is being jammed.
pub(crate) fn feel_jamming(
    agents: Res<Agents>,
    radio: Res<Radio>,
    log: Res<Log>,
    mut bodies: Query<(&mut Surroundings, &mut Percepts, Option<&Position>)>,
) {
    if !radio.has_been_jammed() {
        return;
    }
    for (agent, entity) in agents.living() {
        let Ok((mut surroundings, mut percepts, position)) = bodies.get_mut(entity) else {
            continue;
        };
        let is_jammed = radio.jams(position.copied(), log.now);
        if std::mem::replace(&mut surroundings.is_jammed, is_jammed) != is_jammed {
            let fact = term!("jammed", agents.name(agent));
            percepts.0.push(if is_jammed {
                Percept::in_view(fact, Strength::High, log.now)
            } else {
                Percept::Gone(fact)
            });
        }
    }
}

/// The proximity sensor. It owns the spatial index, which is built only while a role needs it.
pub(crate) fn sense_proximity(
    agents: Res<Agents>,
    positions: Query<&Position>,
    mut sensors: Query<(&Position, &Roles, &mut Surroundings)>,
) {
    let mut index = None;
    for (agent, entity) in agents.living() {
        let Ok((&own, roles, mut surroundings)) = sensors.get_mut(entity) else { continue };
        surroundings.nearby.clear();
        let constraints = roles.0.held.iter().flat_map(|role| &role.constraints);
        let Some(range) =
            constraints.filter_map(|constraint| least_distance(&constraint.term)).reduce(f64::max)
        else {
            continue;
        };
        let index = index.get_or_insert_with(|| {
            let placed = agents.living().filter_map(|(other, entity)| {
                Some(GeomWithData::new(positions.get(entity).ok()?.0, other))
            });
            RTree::bulk_load(placed.collect())
        });
        let near =
            index.locate_within_distance(own.0, range * range).filter(|other| other.data != agent);
        surroundings
            .nearby
            .extend(near.map(|other| (other.data, own.distance(Position(*other.geom())))));
        surroundings.nearby.sort_by_key(|&(other, _)| other);
    }
}

pub(crate) fn revise_beliefs(
    agents: Res<Agents>,
    setup: Res<Setup>,
    mut log: ResMut<Log>,
    mut minds: Query<(&mut Beliefs, &mut Percepts, &mut Inbox)>,
) {
    let program = &setup.library.program;
    for (_, entity) in agents.living() {
        let Ok((mut beliefs, mut percepts, mut inbox)) = minds.get_mut(entity) else { continue };
        if percepts.0.is_empty() && beliefs.0.next_lapse() > log.now && !beliefs.0.has_changes() {
            continue;
        }
        percepts.0.drain(..).for_each(|percept| perceive(&mut beliefs.0, program, percept));
        beliefs.0.lapse(program, log.now);
        log_changes(&mut beliefs.0, &mut inbox, &mut log);
    }
}

pub(crate) fn perceive(beliefs: &mut BeliefBase, program: &Program, percept: Percept) {
    match percept {
        Percept::Reading(belief) => beliefs.believe(program, belief),
        Percept::Gone(pattern) => {
            beliefs.withdraw(program, &pattern, |belief| belief.origin == Origin::Perceived)
        }
    }
}

/// Logs what an agent has come to believe or forgotten, and keeps conflicts for the monitor.
pub(crate) fn log_changes(beliefs: &mut BeliefBase, inbox: &mut Inbox, log: &mut Log) {
    let owner = beliefs.owner();
    for change in beliefs.take_changes() {
        match change {
            Change::Gained(belief) => log.write(owner, What::Believed(belief)),
            Change::Dropped(belief) => log.write(owner, What::Forgot { fact: belief.fact }),
            Change::Contested { new, old } => inbox.contested.push([new, old]),
        }
    }
}
