//! Where things are, for a viewer.

use std::collections::BTreeMap;

use bevy_ecs::prelude::World;
use consa_logic::{Sym, Term, sym};
use serde_json::{Map, Value};

use crate::world::components::{Agents, Position};

/// Named rows of numbers, in layers. The layer `pieces` is the truth, and one that has an agent's
/// name after `seen by ` is that agent's own picture. A row stands until it is put again.
#[derive(Clone, Default)]
pub struct Scene {
    rows: BTreeMap<(Sym, Sym), Vec<f64>>,
    changed: Map<String, Value>,
}

impl Scene {
    /// Sets a row, to a hundredth. With no values, the thing is gone.
    pub fn put(&mut self, layer: Sym, name: Sym, values: &[f64]) {
        let rounded = || {
            values
                .iter()
                .map(|value| if value.is_finite() { (value * 100.0).round() / 100.0 } else { 0.0 })
        };
        let row = self.rows.entry((layer, name)).or_default();
        if !row.iter().copied().eq(rounded()) {
            *row = rounded().collect();
            let layer = self.changed.entry(layer.as_str()).or_insert_with(|| Map::new().into());
            layer[name.as_str()] = row.iter().map(|&value| number(value)).collect();
        }
    }

    /// Makes a piece of each agent that has a place.
    pub(crate) fn put_agents(&mut self, world: &World) {
        let agents = world.resource::<Agents>();
        for (agent, entity) in agents.all() {
            if let Some(position) = world.get::<Position>(entity) {
                self.put(sym!("pieces"), agents.name(agent), &position.0);
            }
        }
    }

    /// The rows that have changed since the last call, by layer and name.
    pub(crate) fn take_changes(&mut self) -> Map<String, Value> {
        std::mem::take(&mut self.changed)
    }
}

/// A number for JSON. A whole one is written as one.
pub fn number(value: f64) -> Value {
    Term::from(value).as_i64().map_or_else(|| value.into(), Value::from)
}
