//! The battlefield domain: hills, helicopters and enemy vehicles.
//!
//! It is an abstract, game-like model, and all of its figures are invented. Distances are in
//! metres and times in frames. It supplies bodies, sensors and skills, and has no tactics: those
//! are in world files. This crate is an implementation detail of `consa`, and its interface may
//! change in any release.

mod cover;
mod file;
mod helicopter;
mod picture;
mod sensors;
mod skills;
mod spacing;
mod terrain;
mod vehicle;

use std::sync::Arc;

use bevy_ecs::prelude::*;
use consa_engine::{
    Copier, Domain, DomainKind, DomainPhase, Laws, Position, Scene, Surveyor, Truth,
};
use consa_load::{Loader, Physics, Stated, Text, suggest};
use consa_logic::{Key, Oracle, Space, Sym, Term, term};
use consa_mind::{Action, Roster, word};

use crate::helicopter::Kit;
use crate::terrain::Terrain;
use crate::vehicle::{Vehicle, Vehicles};

/// The domain of a world that names `Battlefield`.
pub const BATTLEFIELD: DomainKind =
    DomainKind { name: "Battlefield", part: include_str!("../battlefield.ron"), load };

const ACTIONS: [&str; 6] = [
    "sidestep(Point)",
    "fly_to(Point, Mode)",
    "mask",
    "unmask",
    "fire_at(Vehicle)",
    "find_cover(Target, Count, Spacing, Points)",
];
const PERCEPTS: [(&str, u32); 8] = [
    ("spacing", 2),
    ("position", 2),
    ("missiles", 2),
    ("sees", 2),
    ("spotted", 2),
    ("destroyed", 1),
    ("under_fire", 1),
    ("lost", 1),
];

#[derive(Resource, Clone)]
struct Battlefield(Arc<Map>);

struct Map {
    terrain: Arc<Terrain>,
    laws: Laws,
    kits: Vec<Kit>,
    vehicles: Vec<Vehicle>,
}

fn load(section: Option<&Text>, roster: &Roster, loader: &mut Loader) -> Option<Box<dyn Domain>> {
    loader.define(Stated::Perceived, &PERCEPTS);
    loader.define(Stated::True, &[("destroyed", 1)]);
    loader.gauge(word::position::key());
    let file: file::BattlefieldFile = loader.section(section?)?;
    Some(Box::new(Battlefield(Arc::new(file.compile(roster, loader)))))
}

impl Map {
    fn surveyor(&self) -> Surveyor {
        Surveyor { terrain: self.terrain.clone(), space: Space::Flat }
    }
}

impl Physics for Battlefield {
    fn actions(&self) -> Vec<(Action, Option<Text>)> {
        let skills = ACTIONS.map(|head| (consa_engine::skill(head), None));
        skills.into_iter().chain(self.0.laws.actions()).collect()
    }

    fn surveyor(&self) -> Option<(Arc<dyn Oracle>, Vec<Key>)> {
        Some(self.0.surveyor().offer())
    }

    fn screens_radio(&self) -> bool {
        self.0.terrain.blocks_radio
    }

    /// Pilots know the map, and what the enemy has, but not where.
    fn given(&self) -> Vec<Term> {
        let hills = self
            .0
            .terrain
            .hills
            .iter()
            .map(|hill| term!("hill", point(hill.centre), hill.radius, hill.height));
        hills
            .chain(self.0.vehicles.iter().map(|vehicle| term!("kind", vehicle.name, vehicle.kind)))
            .collect()
    }

    fn check_surprise(&self, change: &Term) -> Result<(), String> {
        let Some(name) = vehicle::changed_by(change) else {
            return match self.0.laws.is_empty() {
                true => Err("write `appear(Vehicle)` or `destroyed(Vehicle)`".to_owned()),
                false => Laws::check_surprise(change),
            };
        };
        let names = || self.0.vehicles.iter().map(|vehicle| vehicle.name);
        let is_known = !name.is_ground() || names().any(|known| name.as_atom() == Some(known));
        if is_known {
            Ok(())
        } else {
            Err(suggest(&name.to_string(), names().map(Sym::as_str), "vehicles"))
        }
    }
}

impl Domain for Battlefield {
    fn install(&self, world: &mut World, schedule: &mut Schedule) {
        self.0.laws.install(world, schedule, Some((self.0.surveyor(), sensors::TRACK_STEP)));
        helicopter::spawn(&self.0.kits, world);
        let vehicles =
            self.0.vehicles.iter().map(|vehicle| world.spawn(vehicle.clone()).id()).collect();
        world.insert_resource(Vehicles(vehicles));
        world.insert_resource(self.clone());
        world.insert_resource(sensors::Mourned::default());
        world.insert_resource(spacing::LastGauged::default());
        let mut truth = world.resource_mut::<Truth>();
        self.0.vehicles.iter().for_each(|vehicle| vehicle.report(&mut truth));
        self.0.laws.begin(world);
        let sensors = (vehicle::surprise, Laws::sensors(), sensors::look, spacing::gauge);
        schedule.add_systems(sensors.chain().in_set(DomainPhase::Sensors));
        // The enemy shoots first, so a helicopter that it hits does nothing more in that frame.
        let physics = (vehicle::drive_and_shoot, skills::run, helicopter::hover, Laws::physics());
        schedule.add_systems(physics.chain().in_set(DomainPhase::Physics));
    }

    fn copy(&self, copier: &mut Copier<'_>) {
        Laws::copy(copier);
        copier.resource::<sensors::Mourned>().resource::<spacing::LastGauged>();
        copier.agents::<helicopter::Helicopter>().agents::<sensors::Cockpit>();
        let vehicles = [copier.from, copier.to].map(|world| world.resource::<Vehicles>().0.clone());
        copier.each::<Vehicle>(&vehicles[0], &vehicles[1]);
    }

    fn terrain(&self) -> Option<&dyn consa_engine::Terrain> {
        Some(&*self.0.terrain)
    }

    fn is_at_rest(&self, world: &World) -> bool {
        world
            .resource::<Vehicles>()
            .0
            .iter()
            .filter_map(|&entity| world.get::<Vehicle>(entity))
            .all(|vehicle| !vehicle.is_active())
            && self.0.laws.is_at_rest(world)
    }

    fn stage(&self) -> serde_json::Value {
        let mut stage = picture::stage(&self.0);
        self.0.laws.stage(&mut stage);
        stage
    }

    fn show(&self, world: &World, scene: &mut Scene) {
        picture::show(world, scene);
        self.0.laws.show(world, scene);
    }

    fn narrates_actions(&self) -> bool {
        false
    }
}

fn shot(shooter: Sym, target: Sym, hits: bool) -> Term {
    term!("shot", shooter, target, if hits { term!("hit") } else { term!("miss") })
}

/// A position as the term `[X, Y]`.
fn point(position: Position) -> Term {
    consa_engine::term_of(position.0)
}

/// The position that a term `[X, Y]` stands for.
fn position(point: &Term) -> Option<Position> {
    consa_engine::point_of(point).map(Position)
}

/// Moves up to `step` towards `goal`, and says whether that reached it.
fn approach(position: &mut Position, goal: Position, step: f64) -> bool {
    let distance = position.distance(goal);
    *position = if distance <= step {
        goal
    } else {
        Position(
            [0, 1]
                .map(|axis| position.0[axis] + (goal.0[axis] - position.0[axis]) * step / distance),
        )
    };
    distance <= step
}
