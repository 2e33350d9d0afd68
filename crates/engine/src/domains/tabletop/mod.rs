//! The tabletop domain: the state is facts, actions have preconditions and effects, and rules
//! say who perceives what. It needs no Rust from a world's author.

mod actions;
mod senses;

use std::sync::Arc;

use bevy_ecs::prelude::*;
use consa_load::{Loader, Physics, Text, beliefs, facts};
use consa_logic::{Key, Space, Term};
use consa_mind::{Action, Roster};
use serde::Deserialize;

use self::actions::{ActionFile, Law};
use self::senses::{SenseFile, Sensor, Sight};
use crate::world::components::Agents;
use crate::world::domain::{Domain, DomainKind};
use crate::world::phase::DomainPhase;
use crate::world::setup::Setup;
use crate::world::truth::Truth;

/// The domain of a world that names `Tabletop`, or none.
pub const TABLETOP: DomainKind = DomainKind { name: "Tabletop", part: "World(format: 1)", load };

#[derive(Deserialize, Default)]
#[serde(rename = "Tabletop", default, deny_unknown_fields)]
struct TabletopFile {
    state: Option<Text>,
    actions: Vec<ActionFile>,
    senses: Vec<SenseFile>,
}

#[derive(Resource, Clone)]
struct Tabletop(Arc<Table>);

struct Table {
    state: Vec<Term>,
    laws: Vec<Law>,
    sensors: Vec<Sensor>,
}

fn load(section: Option<&Text>, _: &Roster, loader: &mut Loader) -> Option<Box<dyn Domain>> {
    let file: TabletopFile =
        section.map_or(Some(TabletopFile::default()), |section| loader.section(section))?;
    // That something is so does not make it known to any agent.
    let known = std::mem::take(&mut loader.defined);
    let state =
        file.state.iter().flat_map(|text| facts(text, loader)).flat_map(|clause| beliefs(&clause));
    let state = state.map(|belief| belief.fact).collect();
    loader.state = std::mem::replace(&mut loader.defined, known);
    let laws = file.actions.iter().map(|action| Law::compile(action, loader)).collect();
    let sensors = file.senses.iter().map(|sense| Sensor::compile(sense, loader)).collect();
    Some(Box::new(Tabletop(Arc::new(Table { state, laws, sensors }))))
}

impl Physics for Tabletop {
    fn actions(&self) -> Vec<(Action, Option<Text>)> {
        self.0.laws.iter().map(|law| (law.action.clone(), Some(law.written.clone()))).collect()
    }

    fn space(&self) -> Option<Space> {
        None
    }

    fn check_surprise(&self, change: &Term) -> Result<(), String> {
        Key::of(change)
            .map(drop)
            .ok_or_else(|| "write a fact to add, or `~fact` to remove".to_owned())
    }
}

impl Domain for Tabletop {
    fn install(&self, world: &mut World, schedule: &mut Schedule) {
        let setup = world.resource::<Setup>().clone();
        self.0.state.iter().for_each(|fact| world.resource_mut::<Truth>().state(&setup, fact));
        if !self.0.sensors.is_empty() {
            for entity in world.resource::<Agents>().entities.clone() {
                world.entity_mut(entity).insert(Sight::default());
            }
        }
        world.insert_resource(self.clone());
        world.insert_resource(senses::InView::of(&self.0.sensors, &setup));
        schedule
            .add_systems((actions::surprise, senses::sense).chain().in_set(DomainPhase::Sensors));
        schedule.add_systems(actions::act.in_set(DomainPhase::Physics));
    }

    fn is_playable(&self) -> bool {
        true
    }

    fn is_at_rest(&self, world: &World) -> bool {
        world
            .resource::<Agents>()
            .living()
            .all(|(_, entity)| world.get::<Sight>(entity).is_none_or(Sight::is_current))
    }
}
