//! A world file's `Battlefield` section. docs/battlefield.md describes each field.

use std::sync::Arc;

use consa_engine::{ActionFile, Laws, LawsFile, Position, QuantityFile, SenseFile};
use consa_load::{Loader, Text, plan_variables};
use consa_logic::Sym;
use consa_mind::Roster;
use serde::Deserialize;

use crate::Map;
use crate::helicopter::Kit;
use crate::terrain::{Hill, Terrain};
use crate::vehicle::{Arms, Vehicle};

const FAR: f64 = 1e9;
/// The most vehicles that one entry may make.
const MAX_COLUMN: u32 = 1_000;
/// The distance between the vehicles of one entry.
const COLUMN_GAP: f64 = 120.0;

#[derive(Deserialize, Default)]
#[serde(rename = "Battlefield", default, deny_unknown_fields)]
pub(crate) struct BattlefieldFile {
    hills: Vec<HillFile>,
    helicopters: Vec<KitFile>,
    vehicles: Vec<VehicleFile>,
    hills_block_radio: bool,
    state: Option<Text>,
    actions: Vec<ActionFile>,
    senses: Vec<SenseFile>,
    quantities: Vec<QuantityFile>,
}

#[derive(Deserialize)]
#[serde(rename = "Hill", deny_unknown_fields)]
struct HillFile {
    at: Text,
    radius: Text,
    height: Text,
}

#[derive(Deserialize)]
#[serde(rename = "Helicopter", deny_unknown_fields)]
struct KitFile {
    when: Option<Text>,
    at: Option<Text>,
    sight: Option<Text>,
    missiles: Option<Text>,
}

#[derive(Deserialize)]
#[serde(rename = "Vehicle", deny_unknown_fields)]
struct VehicleFile {
    name: Text,
    kind: Text,
    count: Option<Text>,
    route: Vec<Text>,
    speed: Option<Text>,
    sight: Option<Text>,
    range: Option<Text>,
    hit: Option<Text>,
    reload: Option<Text>,
    #[serde(default)]
    hidden: bool,
}

impl BattlefieldFile {
    pub(crate) fn compile(&self, roster: &Roster, loader: &mut Loader) -> Map {
        let hill = |hill: &HillFile| Hill {
            centre: Position(loader.point(&hill.at)),
            radius: loader.number(&hill.radius, 1.0..=FAR),
            height: loader.number(&hill.height, 0.0..=FAR),
        };
        let hills = self.hills.iter().map(hill).collect();
        let terrain = Arc::new(Terrain { hills, blocks_radio: self.hills_block_radio });
        let Self { state, actions, senses, quantities, .. } = self;
        let laws = LawsFile { state: state.as_ref(), actions, senses, quantities };
        let laws = Laws::compile(&laws, loader);
        let kits = self.helicopters.iter().map(|kit| kit.compile(loader)).collect();
        let mut vehicles: Vec<Vehicle> = Vec::new();
        for file in &self.vehicles {
            for vehicle in file.compile(loader) {
                if roster.id(&vehicle.name.into()).is_some()
                    || vehicles.iter().any(|other| other.name == vehicle.name)
                {
                    loader.error(
                        &file.name,
                        format!("the name `{}` is taken", vehicle.name),
                        "each agent and vehicle needs a name of its own",
                    );
                }
                vehicles.push(vehicle);
            }
        }
        Map { terrain, laws, kits, vehicles }
    }
}

impl KitFile {
    fn compile(&self, loader: &mut Loader) -> Kit {
        let mut variables = plan_variables();
        Kit {
            when: loader.condition(self.when.as_ref(), &mut variables),
            at: self.at.as_ref().map(|at| loader.term(at, &mut variables)),
            sight: self.sight.as_ref().map(|sight| loader.number(sight, 0.0..=FAR)),
            missiles: self.missiles.as_ref().map(|missiles| loader.whole(missiles, 0..=1_000_000)),
            variables: variables.0.len() as u32,
        }
    }
}

impl VehicleFile {
    fn compile(&self, loader: &mut Loader) -> Vec<Vehicle> {
        let route: Vec<Position> =
            self.route.iter().map(|point| Position(loader.point(point))).collect();
        if route.is_empty() {
            loader.error(
                &self.name,
                "this vehicle has nowhere to be",
                "give its `route` at least one point",
            );
            return Vec::new();
        }
        let mut figure = |text: &Option<Text>, default, most| {
            text.as_ref().map_or(default, |text| loader.number(text, 0.0..=most))
        };
        let speed = figure(&self.speed, 5.0, FAR);
        let (sight, range, hit) = (
            figure(&self.sight, 3_000.0, FAR),
            figure(&self.range, 1_500.0, FAR),
            figure(&self.hit, 0.3, 1.0),
        );
        let arms = Arms {
            sight,
            range,
            hit,
            reload: self.reload.as_ref().map_or(6, |reload| loader.whole(reload, 1..=1_000_000)),
        };
        let (stem, kind) = (&self.name.value, Sym::new(&self.kind.value));
        let names: Vec<String> = match &self.count {
            Some(count) => (1..=loader.whole(count, 0..=MAX_COLUMN))
                .map(|number| format!("{stem}{number}"))
                .collect(),
            None => vec![stem.clone()],
        };
        let vehicle = |(place, name): (u32, &String)| {
            let route = route
                .iter()
                .map(|Position([x, y])| Position([*x, y + COLUMN_GAP * f64::from(place)]))
                .collect();
            Vehicle::new(Sym::new(name), kind, route, speed, arms, self.hidden)
        };
        (0..).zip(&names).map(vehicle).collect()
    }
}
