//! Enemy vehicles, which patrol, look and shoot.

use bevy_ecs::prelude::*;
use consa_engine::{Agents, Log, Luck, Percept, Percepts, Position, Setup, Spot, Surprises, Truth};
use consa_logic::{Frame, Sym, Term, sym, term};
use consa_mind::AgentId;

use crate::helicopter::Helicopter;
use crate::terrain::Viewpoint;
use crate::{Battlefield, approach, shot};

/// The height of a vehicle's sights, and of what a pilot must see of it.
pub(crate) const VEHICLE_HEIGHT: f64 = 3.0;
/// How many frames a gunner needs between noticing a helicopter and firing.
const AIMING: u32 = 3;

/// The vehicles' entities, in the order of the world file.
#[derive(Resource)]
pub(crate) struct Vehicles(pub(crate) Vec<Entity>);

#[derive(Component, Clone)]
pub(crate) struct Vehicle {
    pub(crate) name: Sym,
    pub(crate) kind: Sym,
    pub(crate) position: Position,
    pub(crate) state: State,
    /// It drives round these points.
    pub(crate) route: Vec<Position>,
    heading_for: usize,
    speed: f64,
    pub(crate) arms: Arms,
    target: Option<AgentId>,
    ready_at: Frame,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum State {
    /// Not on the map until an event makes it appear.
    Hidden,
    Active,
    Wrecked,
}

#[derive(Clone, Copy)]
pub(crate) struct Arms {
    pub(crate) sight: f64,
    pub(crate) range: f64,
    /// The chance of hitting a fully exposed helicopter.
    pub(crate) hit: f64,
    pub(crate) reload: u32,
}

impl Vehicle {
    pub(crate) fn new(
        name: Sym,
        kind: Sym,
        route: Vec<Position>,
        speed: f64,
        arms: Arms,
        is_hidden: bool,
    ) -> Self {
        let state = if is_hidden { State::Hidden } else { State::Active };
        Self {
            name,
            kind,
            position: route[0],
            state,
            heading_for: 1 % route.len(),
            route,
            speed,
            arms,
            target: None,
            ready_at: Frame(0),
        }
    }

    pub(crate) fn is_active(&self) -> bool {
        self.state == State::Active
    }

    pub(crate) fn viewpoint(&self) -> Viewpoint {
        (self.position, VEHICLE_HEIGHT)
    }

    /// Tells the world's goals where it is, unless it is hidden.
    pub(crate) fn report(&self, truth: &mut Truth) {
        let spot = Spot { point: self.position.0, height: VEHICLE_HEIGHT };
        let spot = (self.state != State::Hidden).then_some(spot);
        truth.bodies.iter_mut().for_each(|bodies| bodies.put(self.name, spot));
    }

    pub(crate) fn wreck(&mut self, setup: &Setup, truth: &mut Truth) {
        self.state = State::Wrecked;
        truth.state(setup, &term!("destroyed", self.name));
    }
}

/// The vehicle that a change is about, if it is one of the battlefield's own.
pub(crate) fn changed_by(change: &Term) -> Option<&Term> {
    change.split(sym!("appear")).or(change.split(sym!("destroyed"))).map(|[name]| name)
}

pub(crate) fn surprise(
    setup: Res<Setup>,
    mut surprises: ResMut<Surprises>,
    mut truth: ResMut<Truth>,
    mut log: ResMut<Log>,
    mut vehicles: Query<&mut Vehicle>,
) {
    for change in surprises.0.extract_if(.., |change| changed_by(change).is_some()) {
        let Some(mut vehicle) =
            vehicles.iter_mut().find(|vehicle| change.args()[0] == vehicle.name.into())
        else {
            continue;
        };
        if change.name() == Some(sym!("destroyed")) {
            vehicle.wreck(&setup, &mut truth);
        } else if vehicle.state == State::Hidden {
            vehicle.state = State::Active;
        }
        log.happened(change);
    }
}

/// A vehicle keeps its target while it can see it. A helicopter is the harder to notice and to
/// hit the less it is exposed, and the harder to notice the further off it is.
pub(crate) fn drive_and_shoot(
    (map, order, luck): (Res<Battlefield>, Res<Vehicles>, Res<Luck>),
    (mut agents, mut log, mut truth): (ResMut<Agents>, ResMut<Log>, ResMut<Truth>),
    mut vehicles: Query<&mut Vehicle>,
    mut helicopters: Query<(&Helicopter, &Position, &mut Percepts)>,
) {
    let now = log.now;
    for (index, &entity) in (0..).zip(&order.0) {
        let Some(vehicle) = vehicles
            .get_mut(entity)
            .ok()
            .filter(|vehicle| vehicle.is_active())
            .map(Mut::into_inner)
        else {
            continue;
        };
        if approach(&mut vehicle.position, vehicle.route[vehicle.heading_for], vehicle.speed) {
            vehicle.heading_for = (vehicle.heading_for + 1) % vehicle.route.len();
        }
        vehicle.report(&mut truth);
        let (arms, viewpoint) = (vehicle.arms, vehicle.viewpoint());
        // A helicopter's distance and exposure, if it is in sight.
        let sighting = |agent: AgentId| {
            let (helicopter, &position, _) =
                helicopters.get(agents.entity(agent)).ok().filter(|_| agents.is_alive(agent))?;
            let distance = position.distance(viewpoint.0);
            (distance < arms.sight
                && map.0.terrain.is_clear(viewpoint, (position, helicopter.height)))
            .then_some((distance, helicopter.exposure))
        };
        let Some((target, (distance, exposure))) =
            vehicle.target.and_then(|target| Some((target, sighting(target)?)))
        else {
            let noticed = agents.living().filter_map(|(agent, _)| {
                let (distance, exposure) = sighting(agent)?;
                luck.happens(
                    exposure * (1.0 - distance / arms.sight),
                    "vehicle.notice",
                    now,
                    [index, agent.0, 0],
                )
                .then_some((distance, agent))
            });
            vehicle.target = noticed.min_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, agent)| agent);
            vehicle.ready_at = vehicle.ready_at.max(now + AIMING);
            continue;
        };
        if distance > arms.range {
            // It looks again for something nearer.
            vehicle.target = None;
        } else if vehicle.ready_at <= now {
            vehicle.ready_at = now + arms.reload;
            let name = agents.name(target);
            let hits = luck.happens(arms.hit * exposure, "vehicle.hit", now, [index, 0, 0]);
            log.happened(shot(vehicle.name, name, hits));
            if hits {
                agents.lose(target, term!("shot_down", vehicle.name), &mut log);
            } else if let Ok((.., mut percepts)) = helicopters.get_mut(agents.entity(target)) {
                percepts.0.push(Percept::glimpse(term!("under_fire", name), now));
            }
        }
    }
}
