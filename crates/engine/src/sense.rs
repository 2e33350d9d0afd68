//! The engine's own sensors, and the revision of beliefs by percepts.

use std::sync::Arc;

use bevy_ecs::prelude::*;
use consa_logic::{BeliefBase, Change, Origin, Program, Strength, term};
use consa_mind::{AgentId, Blip, Spacing};
use rstar::RTree;
use rstar::primitives::GeomWithData;

use crate::components::{Id, Inbox};

use crate::radio::Radio;
use crate::{Agents, Beliefs, Log, Neighbours, Percept, Percepts, Position, Roles, Setup, What};

/// What an agent's radio and proximity sensor have found.
#[derive(Component, Default)]
pub(crate) struct Surroundings {
    pub(crate) is_jammed: bool,
    /// The agents within the range of its role constraints, nearest first, with their distances.
    pub(crate) nearby: Vec<(AgentId, f64)>,
    /// Where everyone is, for an agent that must find room among them.
    pub(crate) radar: Option<Arc<[Option<Blip>]>>,
}

/// What the proximity sensor showed a frame ago.
#[derive(Resource, Default)]
pub(crate) struct LastSeen(Arc<[Option<Blip>]>);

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
    mut sensors: Query<(&Position, &Roles, &mut Surroundings, &Id), Without<Neighbours>>,
    mut last_seen: ResMut<LastSeen>,
) {
    let mut index = None;
    let before = std::mem::take(&mut last_seen.0);
    for (&own, roles, mut surroundings, &Id(agent)) in
        sensors.iter_mut().filter(|(.., id)| agents.is_alive(id.0))
    {
        surroundings.nearby.clear();
        surroundings.radar = None;
        let constraints = roles.0.held.iter().flat_map(|role| &role.constraints);
        let Some(range) = constraints
            .filter_map(|constraint| Some(Spacing::of(&constraint.term)?.least))
            .reduce(f64::max)
        else {
            continue;
        };
        let index = index.get_or_insert_with(|| {
            let blip = |(other, entity): (AgentId, Entity)| {
                let position = positions.get(entity).ok().filter(|_| agents.is_alive(other))?.0;
                let earlier = before.get(other.index()).copied().flatten();
                Some(Blip {
                    position,
                    is_moving: earlier.is_some_and(|earlier| earlier.position != position),
                })
            };
            last_seen.0 = agents.all().map(blip).collect();
            let placed = agents.living().filter_map(|(other, entity)| {
                Some(GeomWithData::new(positions.get(entity).ok()?.0, other))
            });
            RTree::bulk_load(placed.collect())
        });
        surroundings.radar = Some(last_seen.0.clone());
        let near =
            index.locate_within_distance(own.0, range * range).filter(|other| other.data != agent);
        surroundings
            .nearby
            .extend(near.map(|other| (other.data, own.distance(Position(*other.geom())))));
        surroundings.nearby.sort_by(|a, b| a.1.total_cmp(&b.1).then(a.0.cmp(&b.0)));
    }
}

pub(crate) fn revise_beliefs(
    agents: Res<Agents>,
    setup: Res<Setup>,
    mut log: ResMut<Log>,
    mut minds: Query<(&mut Beliefs, &mut Percepts, &mut Inbox, &Id)>,
) {
    let program = &setup.library.program;
    let due = minds.iter().filter(|(beliefs, percepts, ..)| {
        !percepts.0.is_empty() || beliefs.0.next_lapse() <= log.now || beliefs.0.has_changes()
    });
    for (_, entity) in agents.among(due.map(|(.., id)| *id)) {
        let Ok((mut beliefs, mut percepts, mut inbox, _)) = minds.get_mut(entity) else { continue };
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
            Change::Dropped(belief) => {
                log.write(owner, What::Forgot { source: belief.source(), fact: belief.fact })
            }
            Change::Contested { new, old } => inbox.contested.push([new, old]),
        }
    }
}
