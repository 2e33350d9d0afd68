//! The plane domain: a square whose edges wrap, and bodies that walk on it.
//!
//! It supplies bodies and two skills, and no behaviour. This crate is an implementation detail of
//! `consa`, and its interface may change in any release.

use std::f64::consts::TAU;

use bevy_ecs::prelude::*;
use consa_engine::{Agents, Domain, DomainKind, DomainPhase, Id, Log, Luck, Position, Skills};
use consa_load::{Loader, Physics, Text};
use consa_logic::{Frame, Space, Term, sym, term};
use consa_mind::{Action, Roster};
use serde::Deserialize;

/// The domain of a world that names `Plane`.
pub const PLANE: DomainKind = DomainKind {
    name: "Plane",
    part: r#"World(format: 1, phrases: { "walk(Speed)": "walk at {Speed} m a frame", "turn(Degrees)": "turn by {Degrees} degrees" })"#,
    load,
};

#[derive(Deserialize)]
#[serde(rename = "Plane", deny_unknown_fields)]
struct PlaneFile {
    size: Text,
}

#[derive(Resource, Clone, Copy)]
struct Plane {
    size: f64,
}

#[derive(Component)]
struct Walker {
    /// In radians, anticlockwise from east.
    heading: f64,
    /// The metres that it goes in each frame, along each axis.
    stride: [f64; 2],
}

fn load(section: Option<&Text>, _: &Roster, loader: &mut Loader) -> Option<Box<dyn Domain>> {
    let file: PlaneFile = loader.section(section?)?;
    Some(Box::new(Plane { size: loader.number(&file.size, 1e-3..=1e9) }))
}

impl Physics for Plane {
    fn actions(&self) -> Vec<(Action, Option<Text>)> {
        ["walk(Speed)", "turn(Degrees)"].map(|head| (consa_engine::skill(head), None)).into()
    }

    fn space(&self) -> Option<Space> {
        Some(Space::Torus(self.size))
    }

    fn check_surprise(&self, _: &Term) -> Result<(), String> {
        Err("a plane has nothing to change".to_owned())
    }
}

impl Domain for Plane {
    fn install(&self, world: &mut World, schedule: &mut Schedule) {
        let luck = *world.resource::<Luck>();
        for (agent, entity) in world.resource::<Agents>().all().collect::<Vec<_>>() {
            let [x, y, heading] =
                [0, 1, 2].map(|index| luck.uniform("plane.start", Frame(0), [agent.0, index, 0]));
            let walker = Walker { heading: heading * TAU, stride: [0.0; 2] };
            world.entity_mut(entity).insert((Position([x * self.size, y * self.size]), walker));
        }
        world.insert_resource(*self);
        schedule.add_systems((steer, walk).chain().in_set(DomainPhase::Physics));
    }

    fn is_at_rest(&self, _: &World) -> bool {
        true
    }

    fn stage(&self) -> serde_json::Value {
        serde_json::json!({"kind": "plane", "size": self.size})
    }

    fn narrates_actions(&self) -> bool {
        false
    }
}

/// A turn takes one frame. A walk goes on until it is cancelled, and of several the latest counts.
fn steer(
    agents: Res<Agents>,
    mut log: ResMut<Log>,
    mut bodies: Query<(&mut Skills, &mut Walker, &Id), Changed<Skills>>,
) {
    for (agent, entity) in agents.among(bodies.iter().map(|(.., id)| *id)) {
        let Ok((mut skills, mut walker, _)) = bodies.get_mut(entity) else { continue };
        let mut speed = 0.0;
        for skill in &mut skills.0 {
            let action = skill.action.clone();
            match action.args()[0].as_f64().filter(|number| number.abs() <= 1e9) {
                Some(metres) if action.name() == Some(sym!("walk")) => speed = metres,
                Some(degrees) => {
                    walker.heading += degrees.to_radians();
                    skill.finish(Ok(action), agents.name(agent), &mut log);
                }
                None => skill.finish(Err(term!("cannot", action)), agents.name(agent), &mut log),
            }
        }
        let (sin, cos) = libm::sincos(walker.heading);
        walker.stride = [speed * cos, speed * sin];
    }
}

fn walk(agents: Res<Agents>, plane: Res<Plane>, mut bodies: Query<(&mut Position, &Walker, &Id)>) {
    for (mut position, walker, _) in bodies.iter_mut().filter(|(.., id)| agents.is_alive(id.0)) {
        for (at, step) in position.0.iter_mut().zip(walker.stride) {
            *at += step;
            if !(0.0..plane.size).contains(at) {
                *at = at.rem_euclid(plane.size);
            }
        }
    }
}
