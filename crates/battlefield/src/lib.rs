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
use consa_engine::{Domain, DomainKind, DomainPhase, Position, Scene};
use consa_load::{Loader, Physics, Stated, Text, suggest};
use consa_logic::{Sym, Term, sym, term};
use consa_mind::{Action, Roster};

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
    terrain: Terrain,
    kits: Vec<Kit>,
    vehicles: Vec<Vehicle>,
}

fn load(section: Option<&Text>, roster: &Roster, loader: &mut Loader) -> Option<Box<dyn Domain>> {
    loader.define(Stated::Perceived, &PERCEPTS);
    loader.define(Stated::True, &[("destroyed", 1)]);
    let file: file::BattlefieldFile = loader.section(section?)?;
    Some(Box::new(Battlefield(Arc::new(file.compile(roster, loader)))))
}

impl Physics for Battlefield {
    fn actions(&self) -> Vec<(Action, Option<Text>)> {
        ACTIONS.map(|head| (consa_engine::skill(head), None)).into()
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
        let Some([name]) = change.split(sym!("appear")).or(change.split(sym!("destroyed"))) else {
            return Err("write `appear(Vehicle)` or `destroyed(Vehicle)`".to_owned());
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
        helicopter::spawn(&self.0.kits, world);
        let vehicles =
            self.0.vehicles.iter().map(|vehicle| world.spawn(vehicle.clone()).id()).collect();
        world.insert_resource(Vehicles(vehicles));
        world.insert_resource(self.clone());
        world.insert_resource(sensors::Mourned::default());
        world.insert_resource(spacing::LastGauged::default());
        schedule.add_systems(
            (vehicle::surprise, sensors::look, spacing::gauge).chain().in_set(DomainPhase::Sensors),
        );
        // The enemy shoots first, so a helicopter that it hits does nothing more in that frame.
        schedule.add_systems(
            (vehicle::drive_and_shoot, skills::run).chain().in_set(DomainPhase::Physics),
        );
    }

    fn is_at_rest(&self, world: &World) -> bool {
        world
            .resource::<Vehicles>()
            .0
            .iter()
            .filter_map(|&entity| world.get::<Vehicle>(entity))
            .all(|vehicle| !vehicle.is_active())
    }

    fn stage(&self) -> serde_json::Value {
        picture::stage(&self.0)
    }

    fn show(&self, world: &World, scene: &mut Scene) {
        picture::show(world, scene);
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
    Term::list(position.0.map(Term::from))
}

/// The position that a term `[X, Y]` stands for.
fn position(point: &Term) -> Option<Position> {
    let [x, y] = point.as_list()?[..] else { return None };
    Some(Position([x.as_f64()?, y.as_f64()?]))
        .filter(|position| position.0.iter().all(|coordinate| coordinate.abs() <= 1e9))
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
