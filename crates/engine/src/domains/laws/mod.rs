//! The laws that a world file gives: the state is facts, actions have preconditions and effects, some
//! numbers change by themselves, and rules say who perceives what. They need no Rust from its author.

mod actions;
mod change;
mod gauges;
mod quantities;
mod senses;
mod sight;

use std::sync::Arc;

use bevy_ecs::prelude::*;
use bevy_ecs::schedule::ScheduleConfigs;
use bevy_ecs::system::{RunSystemOnce, ScheduleSystem};
use consa_load::{Loader, Text, beliefs, facts};
use consa_logic::{Key, Term};
use consa_mind::Action;

pub use self::actions::ActionFile;
use self::actions::{Actions, Law};
use self::change::{Changer, Relocations};
pub(super) use self::gauges::Gauges;
use self::gauges::Gauging;
pub(super) use self::quantities::Changed;
pub use self::quantities::QuantityFile;
use self::quantities::{Level, Levels};
pub use self::senses::SenseFile;
use self::senses::Sensor;
use self::sight::{Senses, Sight};
use crate::world::bodies::Bodies;
use crate::world::components::Agents;
use crate::world::copier::Copier;
use crate::world::diary::woken;
use crate::world::phase::DomainPhase;
use crate::world::scene::Scene;
use crate::world::setup::Setup;
use crate::world::surveyor::Surveyor;
use crate::world::truth::Truth;

/// The fields of a domain's section that give laws.
pub struct LawsFile<'f> {
    /// What is so at the start.
    pub state: Option<&'f Text>,
    /// What agents can do.
    pub actions: &'f [ActionFile],
    /// What they perceive.
    pub senses: &'f [SenseFile],
    /// What changes by itself.
    pub quantities: &'f [QuantityFile],
}

/// A world's own state, actions, senses and quantities. They can be laid over any domain.
#[derive(Default)]
pub struct Laws {
    state: Vec<Term>,
    actions: Arc<[Law]>,
    /// The senses of plain facts, and those of what changes by degrees.
    sensors: Arc<[Sensor]>,
    gauges: Arc<[Sensor]>,
    levels: Arc<[Level]>,
}

fn is_gauged(fact: &Term, setup: &Setup) -> bool {
    Key::of(fact).is_some_and(|key| setup.marks.contains_key(&key))
}

impl Laws {
    /// Compiles them.
    pub fn compile(file: &LawsFile<'_>, loader: &mut Loader) -> Self {
        // That something is so does not make it known to any agent.
        let known = std::mem::take(&mut loader.defined);
        let state = file.state.iter().flat_map(|text| facts(text, loader));
        let state = state.flat_map(|clause| beliefs(&clause)).map(|belief| belief.fact).collect();
        let stated = std::mem::replace(&mut loader.defined, known);
        loader.state.extend(&stated);
        let levels: Arc<[Level]> =
            file.quantities.iter().filter_map(|it| Level::compile(it, loader)).collect();
        let actions = file.actions.iter().map(|action| Law::compile(action, loader)).collect();
        let stated = Vec::from_iter(stated.union(&loader.defined).copied());
        levels.iter().for_each(|level| level.warn_if_unowned(&stated, loader));
        let sensors = file.senses.iter().map(|sense| Sensor::compile(sense, loader));
        let (gauges, sensors): (Vec<_>, _) = sensors.partition(|sensor| sensor.is_gauge);
        Self { state, actions, sensors: sensors.into(), gauges: gauges.into(), levels }
    }

    /// Whether the file gives none.
    pub fn is_empty(&self) -> bool {
        self.state.is_empty()
            && self.actions.is_empty()
            && self.sensors.is_empty()
            && self.gauges.is_empty()
            && self.levels.is_empty()
    }

    /// The actions as minds know them, each with its head as written.
    pub fn actions(&self) -> impl Iterator<Item = (Action, Option<Text>)> {
        self.actions.iter().map(|law| (law.action.clone(), Some(law.written.clone())))
    }

    /// Checks a change that an event is to make.
    ///
    /// # Errors
    /// A remedy, if it is no fact.
    pub fn check_surprise(change: &Term) -> Result<(), String> {
        let help = || "write a fact to add, or `~fact` to remove".to_owned();
        Key::of(change).map(drop).ok_or_else(help)
    }

    /// Puts them into a world, and makes their plain facts so. With a map, a body that is in view is
    /// reported each time that it has moved by the `grain`.
    pub fn install(
        &self,
        world: &mut World,
        schedule: &mut Schedule,
        map: Option<(Surveyor, f64)>,
    ) {
        let setup = world.resource::<Setup>().clone();
        let (surveyor, grain) = map.unzip();
        let bodies = surveyor.map(|it| Bodies::new(it, setup.library.roster.names()));
        let mut truth = world.resource_mut::<Truth>();
        truth.bodies = bodies;
        let plain = self.state.iter().filter(|fact| !is_gauged(fact, &setup));
        plain.for_each(|fact| truth.state(&setup, fact));
        world.insert_resource(Actions(self.actions.clone()));
        let senses = Senses::of(&self.sensors, &setup);
        world.resource_mut::<Truth>().watched = senses.watched();
        world.insert_resource(senses);
        world.insert_resource(Gauging::of(&self.gauges, &setup, grain.unwrap_or_default()));
        world.insert_resource(Levels::of(&self.levels, &setup));
        world.insert_resource(Changed::default());
        world.insert_resource(Relocations::default());
        for (_, entity) in Vec::from_iter(world.resource::<Agents>().living()) {
            self.equip(&mut world.entity_mut(entity));
        }
        schedule.add_systems(woken.pipe(gauges::read_dials).in_set(DomainPhase::Dials));
    }

    /// Gives an agent its senses.
    pub(super) fn equip(&self, agent: &mut EntityWorldMut<'_>) {
        if !self.sensors.is_empty() {
            agent.insert(Sight::default());
        }
        if !self.gauges.is_empty() {
            agent.insert(Gauges::default());
        }
    }

    /// Gives the state's places and levels, once the domain has put its own bodies on the map.
    pub fn begin(&self, world: &mut World) {
        let setup = world.resource::<Setup>();
        if setup.marks.is_empty() {
            return;
        }
        let state = Vec::from_iter(self.state.iter().filter(|it| is_gauged(it, setup)).cloned());
        let begin = move |mut changer: Changer<'_>| {
            state.iter().for_each(|fact| _ = changer.make_so(fact));
            changer.fill_levels();
        };
        let ran = [
            world.run_system_once(change::track),
            world.run_system_once(begin),
            world.run_system_once(change::relocate),
        ];
        assert!(ran.iter().all(Result::is_ok), "the laws are installed");
    }

    /// Copies all of theirs that a frame may change.
    pub fn copy(copier: &mut Copier<'_>) {
        copier.resource::<Levels>().resource::<Changed>().resource::<Relocations>();
        copier.agents::<Sight>().agents::<Gauges>();
    }

    /// The systems for [`DomainPhase::Sensors`]. They take every surprise that is left.
    pub fn sensors() -> ScheduleConfigs<ScheduleSystem> {
        (change::surprise, change::relocate, quantities::drift, sight::sense, gauges::gauge).chain()
    }

    /// The systems for [`DomainPhase::Physics`], which come after the bodies have moved.
    pub fn physics() -> ScheduleConfigs<ScheduleSystem> {
        (change::track, actions::act, change::relocate).chain()
    }

    /// The systems that take the place of those where a host has moved the bodies and done the actions.
    pub(super) fn hosted() -> ScheduleConfigs<ScheduleSystem> {
        (change::track, actions::credit).chain()
    }

    /// Whether no quantity is changing, and nothing in view has yet to be noticed.
    pub fn is_at_rest(&self, world: &World) -> bool {
        let reads_clock = world.resource::<Senses>().read_clock();
        let is_current = |(_, entity)| {
            world.get::<Sight>(entity).is_none_or(|sight| sight.is_current() && !reads_clock)
                && world.get::<Gauges>(entity).is_none_or(Gauges::is_current)
        };
        world.resource::<Levels>().are_still
            && (self.sensors.is_empty() && self.gauges.is_empty()
                || world.resource::<Agents>().living().all(is_current))
    }

    /// Adds the quantities to what a viewer is given.
    pub fn stage(&self, stage: &mut serde_json::Value) {
        if !self.levels.is_empty() {
            stage["quantities"] = self.levels.iter().map(Level::stage).collect();
        }
    }

    /// Puts each quantity's levels in a layer of their own.
    pub fn show(&self, world: &World, scene: &mut Scene) {
        self.levels.iter().for_each(|level| level.show(world.resource(), scene));
    }
}
