//! The tabletop domain: a world's own laws, perhaps on a map. It needs no Rust from a world's author.

use std::sync::Arc;

use bevy_ecs::prelude::*;
use consa_load::{Loader, Physics, Text};
use consa_logic::{Key, Oracle, Space, Term};
use consa_mind::{Action, Roster};
use serde::Deserialize;
use serde_json::{Value, json};

use super::laws::{ActionFile, Laws, LawsFile, QuantityFile, SenseFile};
use super::map::{Map, MapFile};
use crate::world::copier::Copier;
use crate::world::domain::{Domain, DomainKind};
use crate::world::phase::DomainPhase;
use crate::world::scene::Scene;
use crate::world::surveyor::Surveyor;
use crate::world::terrain::Terrain;

/// The domain of a world that names `Tabletop`, or none.
pub const TABLETOP: DomainKind = DomainKind { name: "Tabletop", part: "World(format: 1)", load };

/// The domain of a world that names `Plane`: a tabletop with no laws, on an empty map that wraps.
pub const PLANE: DomainKind = DomainKind {
    name: "Plane",
    part: r#"World(format: 1, phrases: { "walk(Speed)": "walk at {Speed} m a frame", "turn(Degrees)": "turn by {Degrees} degrees" })"#,
    load: load_plane,
};

#[derive(Deserialize, Default)]
#[serde(rename = "Tabletop", default, deny_unknown_fields)]
struct TabletopFile {
    map: Option<MapFile>,
    state: Option<Text>,
    actions: Vec<ActionFile>,
    senses: Vec<SenseFile>,
    quantities: Vec<QuantityFile>,
}

#[derive(Deserialize)]
#[serde(rename = "Plane", deny_unknown_fields)]
struct PlaneFile {
    size: Text,
}

struct Tabletop {
    laws: Laws,
    map: Option<Map>,
}

fn load(section: Option<&Text>, roster: &Roster, loader: &mut Loader) -> Option<Box<dyn Domain>> {
    let TabletopFile { map, state, actions, senses, quantities } =
        section.map_or(Some(TabletopFile::default()), |section| loader.section(section))?;
    let map = map.zip(section).map(|(file, section)| Map::compile(&file, section, roster, loader));
    let file = LawsFile {
        state: state.as_ref(),
        actions: &actions,
        senses: &senses,
        quantities: &quantities,
    };
    Some(Box::new(Tabletop { laws: Laws::compile(&file, loader), map }))
}

fn load_plane(section: Option<&Text>, _: &Roster, loader: &mut Loader) -> Option<Box<dyn Domain>> {
    let file: PlaneFile = loader.section(section?)?;
    let map = Some(Map::plane(loader.number(&file.size, 1e-3..=1e9)));
    Some(Box::new(Tabletop { laws: Laws::default(), map }))
}

impl Tabletop {
    fn is_plane(&self) -> bool {
        self.map.as_ref().is_some_and(|map| map.is_plain)
    }
}

impl Physics for Tabletop {
    fn actions(&self) -> Vec<(Action, Option<Text>)> {
        let skills = self.map.iter().flat_map(Map::skills).map(|skill| (skill, None));
        skills.chain(self.laws.actions()).collect()
    }

    fn space(&self) -> Option<Space> {
        self.map.as_ref().map(Map::space)
    }

    fn given(&self) -> Vec<Term> {
        self.map.iter().flat_map(Map::given).collect()
    }

    fn surveyor(&self) -> Option<(Arc<dyn Oracle>, Vec<Key>)> {
        self.map.as_ref()?.surveyor().map(Surveyor::offer)
    }

    fn screens_radio(&self) -> bool {
        self.map.as_ref().is_some_and(Map::screens_radio)
    }

    fn part(&self) -> Option<&'static str> {
        (self.map.is_some() && !self.is_plane()).then_some(include_str!("map/map.ron"))
    }

    fn check_surprise(&self, change: &Term) -> Result<(), String> {
        match self.is_plane() {
            true => Err("a plane has nothing to change".to_owned()),
            false => Laws::check_surprise(change),
        }
    }
}

impl Domain for Tabletop {
    fn install(&self, world: &mut World, schedule: &mut Schedule) {
        let map = self.map.as_ref().and_then(|map| Some((map.surveyor()?, map.grain)));
        self.laws.install(world, schedule, map);
        schedule.add_systems(Laws::sensors().in_set(DomainPhase::Sensors));
        if let Some(map) = &self.map {
            map.embody(world);
            map.furnish(world);
            schedule.add_systems(
                (Map::physics(), Laws::physics()).chain().in_set(DomainPhase::Physics),
            );
        } else {
            schedule.add_systems(Laws::physics().in_set(DomainPhase::Physics));
        }
        self.laws.begin(world);
    }

    fn copy(&self, copier: &mut Copier<'_>) {
        Laws::copy(copier);
        Map::copy(copier);
    }

    fn is_playable(&self) -> bool {
        !self.is_plane()
    }

    fn is_at_rest(&self, world: &World) -> bool {
        self.laws.is_at_rest(world)
    }

    fn terrain(&self) -> Option<&dyn Terrain> {
        self.map.as_ref().map(Map::terrain)
    }

    fn stage(&self) -> Value {
        let mut stage = self.map.as_ref().map_or_else(|| json!({"kind": "tabletop"}), Map::stage);
        self.laws.stage(&mut stage);
        stage
    }

    fn show(&self, world: &World, scene: &mut Scene) {
        self.map.iter().for_each(|map| map.show(world, scene));
        self.laws.show(world, scene);
    }

    fn narrates_actions(&self) -> bool {
        !self.is_plane()
    }
}
