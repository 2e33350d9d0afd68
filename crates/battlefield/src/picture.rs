//! The battlefield, for a viewer.

use bevy_ecs::prelude::World;
use consa_engine::{Agents, Position, Scene, Skills};
use consa_logic::sym;
use serde_json::{Value, json};

use crate::helicopter::Helicopter;
use crate::vehicle::{Vehicle, Vehicles};
use crate::{Map, position};

pub(crate) fn stage(map: &Map) -> Value {
    let hills = map
        .terrain
        .hills
        .iter()
        .map(|hill| json!([hill.centre.0[0], hill.centre.0[1], hill.radius, hill.height]));
    let vehicles = map.vehicles.iter().map(|vehicle| {
        let route: Vec<[f64; 2]> = vehicle.route.iter().map(|point| point.0).collect();
        json!({"name": vehicle.name, "range": vehicle.arms.range, "route": route})
    });
    json!({"kind": "battlefield", "hills": Value::from_iter(hills), "vehicles": Value::from_iter(vehicles)})
}

/// A helicopter is `[x, y, height, sight]`, and a vehicle `[x, y, state]`. `bound` has where each is flying to.
pub(crate) fn show(world: &World, scene: &mut Scene) {
    let agents = world.resource::<Agents>();
    for (agent, entity) in agents.living() {
        let body = world.entity(entity);
        let (Some(Position([x, y])), Some(helicopter), Some(skills)) =
            (body.get(), body.get::<Helicopter>(), body.get::<Skills>())
        else {
            continue;
        };
        let row = [*x, *y, helicopter.height, helicopter.sight_now()].map(f64::round);
        scene.put(sym!("pieces"), agents.name(agent), &row);
        let flights = skills.0.iter().filter(|skill| {
            [sym!("fly_to"), sym!("sidestep")].map(Some).contains(&skill.action.name())
        });
        let goal = flights.filter_map(|skill| position(skill.action.args().first()?)).next_back();
        scene.put(sym!("bound"), agents.name(agent), goal.as_ref().map_or(&[], |goal| &goal.0));
    }
    for vehicle in
        world.resource::<Vehicles>().0.iter().filter_map(|&entity| world.get::<Vehicle>(entity))
    {
        let [x, y] = vehicle.position.0.map(f64::round);
        scene.put(sym!("pieces"), vehicle.name, &[x, y, f64::from(vehicle.state as u8)]);
    }
}
