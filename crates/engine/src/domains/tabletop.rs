//! The tabletop domain: a world's own laws, perhaps on a map. It needs no Rust from a world's author.
//! A host's domain is a tabletop too, whose actions the host carries out.

use std::sync::Arc;

use bevy_ecs::prelude::*;
use bevy_ecs::schedule::common_conditions::not;
use consa_load::{Loader, Physics, Text};
use consa_logic::{Key, Oracle, Space, Term};
use consa_mind::{Action, AgentId, Roster};
use serde::Deserialize;
use serde_json::{Value, json};

use super::host::{self, HostSkills, Hosted};
use super::laws::{ActionFile, Laws, LawsFile, QuantityFile, SenseFile};
use super::map::{Map, MapFile};
use crate::world::components::Agents;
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

/// The domain of a world that names `Host`.
pub const HOST: DomainKind = DomainKind { name: "Host", part: "World(format: 1)", load: load_host };

#[derive(Deserialize, Default)]
#[serde(rename = "Tabletop", default, deny_unknown_fields)]
struct TabletopFile {
    map: Option<MapFile>,
    state: Option<Text>,
    actions: Vec<ActionFile>,
    senses: Vec<SenseFile>,
    quantities: Vec<QuantityFile>,
}

#[derive(Deserialize, Default)]
#[serde(rename = "Host", default, deny_unknown_fields)]
struct HostFile {
    skills: Vec<Text>,
    percepts: Vec<Text>,
    facts: Vec<Text>,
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
    host: Option<HostSkills>,
}

fn load(section: Option<&Text>, roster: &Roster, loader: &mut Loader) -> Option<Box<dyn Domain>> {
    let file = section.map_or(Some(TabletopFile::default()), |section| loader.section(section))?;
    Some(Box::new(Tabletop::compile(file, section, roster, loader)))
}

fn load_host(
    section: Option<&Text>,
    roster: &Roster,
    loader: &mut Loader,
) -> Option<Box<dyn Domain>> {
    let HostFile { skills, percepts, facts, map, state, actions, senses, quantities } =
        loader.section(section?)?;
    let host = Some(HostSkills::compile([skills, percepts, facts], loader));
    let file = TabletopFile { map, state, actions, senses, quantities };
    Some(Box::new(Tabletop { host, ..Tabletop::compile(file, section, roster, loader) }))
}

fn load_plane(section: Option<&Text>, _: &Roster, loader: &mut Loader) -> Option<Box<dyn Domain>> {
    let file: PlaneFile = loader.section(section?)?;
    let map = Some(Map::plane(loader.number(&file.size, 1e-3..=1e9)));
    Some(Box::new(Tabletop { laws: Laws::default(), map, host: None }))
}

impl Tabletop {
    fn compile(
        TabletopFile { map, state, actions, senses, quantities }: TabletopFile,
        section: Option<&Text>,
        roster: &Roster,
        loader: &mut Loader,
    ) -> Self {
        let map = map.zip(section).map(|(file, at)| Map::compile(&file, at, roster, loader));
        let file = LawsFile {
            state: state.as_ref(),
            actions: &actions,
            senses: &senses,
            quantities: &quantities,
        };
        Self { laws: Laws::compile(&file, loader), map, host: None }
    }

    fn is_plane(&self) -> bool {
        self.map.as_ref().is_some_and(|map| map.is_plain)
    }
}

impl Physics for Tabletop {
    fn actions(&self) -> Vec<(Action, Option<Text>)> {
        let skills = self.map.iter().flat_map(Map::skills).map(|skill| (skill, None));
        let hosts = self.host.iter().flat_map(|skills| skills.0.iter().cloned());
        hosts.chain(skills).chain(self.laws.actions()).collect()
    }

    fn space(&self) -> Option<Space> {
        self.map.as_ref().map(Map::space).or(self.host.as_ref().map(|_| Space::Flat))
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
        let (mut sensors, mut physics) = (Laws::sensors(), Laws::physics());
        if let Some(map) = &self.map {
            map.furnish(world);
            map.embody(world, &Vec::from_iter(world.resource::<Agents>().living()));
            physics = (Map::physics(), physics).chain();
        }
        if let Some(skills) = &self.host {
            world.insert_resource(skills.clone());
            sensors = (Laws::hosted().run_if(host::is_attended), sensors).chain();
            physics = (host::stand_in, physics).chain().run_if(not(host::is_attended));
        }
        schedule.add_systems(sensors.in_set(DomainPhase::Sensors));
        schedule.add_systems(physics.in_set(DomainPhase::Physics));
        self.laws.begin(world);
    }

    fn admit(&self, world: &mut World, agent: AgentId, entity: Entity) {
        self.laws.equip(&mut world.entity_mut(entity));
        self.map.iter().for_each(|map| map.embody(world, &[(agent, entity)]));
    }

    fn copy(&self, copier: &mut Copier<'_>) {
        Laws::copy(copier);
        Map::copy(copier);
    }

    fn is_playable(&self) -> bool {
        !self.is_plane()
    }

    fn is_at_rest(&self, world: &World) -> bool {
        !(self.is_hosted() && world.resource::<Hosted>().is_attended) && self.laws.is_at_rest(world)
    }

    fn is_hosted(&self) -> bool {
        self.host.is_some()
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
        scene.put_agents(world);
        self.map.iter().for_each(|map| map.show(world, scene));
        world.resource::<Hosted>().show(scene);
        self.laws.show(world, scene);
    }

    fn narrates_actions(&self) -> bool {
        !self.is_plane()
    }
}
