//! A plugin for Bevy 0.20, which runs a world's agents in a game's own ECS world.
//!
//! The world's domain must be `Host`. An entity with an [`Agent`] component is that agent for as long
//! as it has it. The game's systems drive its [`Body`] and the resource [`Stage`], read it through [`Minds`], and read
//! [`Event`] and [`Error`] as messages. `examples/squad.rs` is a whole game.

use std::fs::File;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use bevy_app::{App, FixedUpdate, Plugin};
use bevy_ecs::prelude::{
    Component, Entity, IntoScheduleConfigs, Message, Messages, Mut, Query, Res, SystemSet, Without,
};
use bevy_ecs::schedule::{InternedScheduleLabel, ScheduleLabel};
use bevy_ecs::system::SystemParam;
use consa_engine::{Agents, Guest, Id, Journal, Log, Setup, Skills};
use consa_load::suggest;
use serde_json::Value;

use crate::mind::Parts;
use crate::{Body, Error, Event, Mind, Stage, Term, World};

type Ecs = bevy_ecs::world::World;

const HOSTED: &str = "a game's world needs `domain: Host(…)`";

/// Runs one frame of a world each time that its schedule runs. An app can have one.
#[derive(Clone, Debug)]
#[must_use]
pub struct ConsaPlugin {
    start: Restart,
    schedule: InternedScheduleLabel,
}

/// Where systems go in the plugin's schedule, in this order.
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ConsaSystems {
    /// The game's sensors, which write to bodies.
    Sense,
    /// The engine's frame.
    Think,
    /// The game's skills, which carry out bodies' actions.
    Act,
}

/// Makes its entity one of the world's agents, from the next frame on.
///
/// If the entity is despawned or the component is removed, the agent is lost. Its name may then be used
/// again, by a newcomer with a fresh mind.
#[derive(Component, Clone, Debug)]
#[require(Body)]
#[component(immutable)]
pub struct Agent(String);

/// Starts over with this world and seed, as for a new level. Each entity that is still an [`Agent`] gets a fresh mind,
/// which has no percepts and no place until it is given them.
#[derive(Message, Clone, Debug)]
pub struct Restart {
    world: World,
    seed: u64,
    log: Option<PathBuf>,
}

/// A world that is being run.
struct Running {
    world: World,
    guest: Guest,
    log: Option<(Journal, File, PathBuf)>,
}

/// Reads agents' beliefs, roles and commitments.
#[derive(SystemParam)]
pub struct Minds<'w, 's> {
    setup: Res<'w, Setup>,
    log: Res<'w, Log>,
    agents: Res<'w, Agents>,
    parts: Query<'w, 's, Parts<'static>>,
}

impl Agent {
    /// The agent that has this name in the world's file.
    pub fn named(name: impl Into<String>) -> Self {
        Self(name.into())
    }

    /// Its name.
    pub fn name(&self) -> &str {
        &self.0
    }
}

impl Restart {
    /// The world's domain must be `Host`. If it is not, that is an [`Error`], and the old world goes on.
    pub fn new(world: World, seed: u64) -> Self {
        Self { world, seed, log: None }
    }

    /// Writes the new episode's log to a file, as [`ConsaPlugin::with_log`] does. Without this it has none.
    #[must_use]
    pub fn with_log(self, path: impl Into<PathBuf>) -> Self {
        Self { log: Some(path.into()), ..self }
    }

    fn begin(self, ecs: &mut Ecs) -> Result<Running, Error> {
        let Self { world, seed, log } = self;
        let guest = Guest::new(ecs, world.0.clone(), seed).map_err(|it| Error::slip(it, HOSTED))?;
        let mut running = Running { world, guest, log: None };
        if let Some(path) = log {
            match File::create(&path) {
                Ok(file) => {
                    let (journal, lines) = Journal::open_in_host(ecs, seed);
                    running.log = Some((journal, file, path));
                    running.write(ecs, |_, _| lines);
                }
                Err(error) => _ = ecs.write_message(cannot_write(&path, &error)),
            }
        }
        Ok(running)
    }
}

impl Minds<'_, '_> {
    /// The entity that is the agent with this name, unless that is lost or yet to come.
    pub fn entity(&self, agent: &str) -> Option<Entity> {
        let agent = self.setup.library.roster.id(&Term::from(agent).0)?;
        self.agents.is_alive(agent).then(|| self.agents.entity(agent))
    }

    /// An entity's mind, once it has one.
    pub fn get(&self, entity: Entity) -> Option<Mind<'_>> {
        Some(Mind::new(&self.setup, &self.log, &self.agents, self.parts.get(entity).ok()?))
    }

    /// How many frames have run.
    pub fn frame(&self) -> u32 {
        self.log.now.0
    }
}

impl ConsaPlugin {
    /// A plugin with seed 1 that runs in `FixedUpdate`, so that the display's rate changes nothing.
    pub fn new(world: World) -> Self {
        Self { start: Restart::new(world, 1), schedule: FixedUpdate.intern() }
    }

    /// Draws the radio's luck from this seed.
    pub fn with_seed(self, seed: u64) -> Self {
        Self { start: Restart { seed, ..self.start }, ..self }
    }

    /// Writes a log to this file, in place of any that is there, for `consa why` and `consa report`. It is whole
    /// after every frame. If it cannot be written, that is an [`Error`], and the game goes on without one.
    pub fn with_log(self, path: impl Into<PathBuf>) -> Self {
        Self { start: self.start.with_log(path), ..self }
    }

    /// Runs in this schedule instead.
    pub fn in_schedule(self, schedule: impl ScheduleLabel) -> Self {
        Self { schedule: schedule.intern(), ..self }
    }
}

impl Plugin for ConsaPlugin {
    /// # Panics
    /// If the world's domain is not `Host`.
    fn build(&self, app: &mut App) {
        use ConsaSystems::{Act, Sense, Think};
        // A restart is kept until the frame takes it, however seldom that runs.
        app.add_message::<Event>().add_message::<Error>().init_resource::<Messages<Restart>>();
        app.init_resource::<Stage>();
        // After an error in a frame, nothing is running.
        let begun = self.start.clone().begin(app.world_mut());
        let mut running = Some(begun.unwrap_or_else(|error| panic!("{error}")));
        let think = move |ecs: &mut Ecs| {
            if let Some(restart) = ecs.resource_mut::<Messages<Restart>>().drain().last() {
                match restart.begin(ecs) {
                    Ok(begun) => {
                        running = Some(begun);
                        ecs.query::<&mut Body>().iter_mut(ecs).for_each(|mut body| body.show(&[]));
                    }
                    Err(error) => _ = ecs.write_message(error),
                }
            }
            let stage = std::mem::take(&mut *ecs.resource_mut::<Stage>());
            if let Some(Err(error)) = running.as_mut().map(|running| running.frame(stage, ecs)) {
                ecs.write_message(error);
                running = None;
            }
            show_actions(ecs, running.is_some());
        };
        app.configure_sets(self.schedule, (Sense, Think, Act).chain());
        app.add_systems(self.schedule, think.in_set(Think));
    }
}

impl Running {
    fn frame(&mut self, stage: Stage, ecs: &mut Ecs) -> Result<(), Error> {
        take_roll(&self.guest, &self.world, ecs);
        tell_bodies(ecs);
        let slips = stage.tell(ecs);
        ecs.write_message_batch(slips);
        let stepped = self.guest.step(ecs);
        self.write(ecs, Journal::frame);
        stepped.map_err(Error::reported)?;
        let events = ecs.resource::<Log>().events().to_vec().into_iter();
        ecs.write_message_batch(events.map(|event| Event { world: self.world.clone(), event }));
        Ok(())
    }

    /// Adds lines to the log, if there is one.
    fn write(&mut self, ecs: &mut Ecs, lines: impl FnOnce(&mut Journal, &mut Ecs) -> Vec<Value>) {
        let Some((journal, file, path)) = &mut self.log else { return };
        if let Err(error) = file.write_all(Journal::text(&lines(journal, ecs)).as_bytes()) {
            ecs.write_message(cannot_write(path, &error));
            self.log = None;
            Journal::give_up(ecs);
        }
    }
}

fn cannot_write(path: &Path, error: &io::Error) -> Error {
    Error::slip(format_args!("cannot write `{}`: {error}", path.display()), "the game has no log")
}

fn tell_bodies(ecs: &mut Ecs) {
    let mut bodies = ecs.query::<(&Id, &Body)>();
    let told = bodies.iter(ecs).filter(|(_, body)| body.has_news()).map(|(&id, _)| id);
    for (_, entity) in ecs.resource::<Agents>().among(told) {
        let Some(mut body) = ecs.get_mut::<Body>(entity).map(|mut body| std::mem::take(&mut *body))
        else {
            continue;
        };
        let slips = body.tell(ecs, entity);
        ecs.write_message_batch(slips);
        ecs.entity_mut(entity).insert(body);
    }
}

/// Lists each body's actions. What is told to one that is lost, or once the engine has stopped, is dropped.
fn show_actions(ecs: &mut Ecs, is_running: bool) {
    ecs.resource_scope(|ecs, agents: Mut<'_, Agents>| {
        for (mut body, agent) in ecs.query::<(&mut Body, Option<(&Id, &Skills)>)>().iter_mut(ecs) {
            let skills = agent.map_or(&[][..], |(_, skills)| &skills.0);
            if !is_running || agent.is_some_and(|(id, _)| !agents.is_alive(id.0)) {
                *body = Body::default();
            } else if !body.shows(skills) {
                body.show(skills);
            }
        }
    });
}

/// Dismisses the agents that have gone, and admits those that have come.
fn take_roll(guest: &Guest, world: &World, ecs: &mut Ecs) {
    let agents = ecs.resource::<Agents>();
    let has_gone = |&(agent, entity): &(_, Entity)| {
        (agents.is_alive(agent) || ecs.get::<Id>(entity).is_some_and(|id| id.0 == agent))
            && ecs.get::<Agent>(entity).is_none_or(|held| held.0 != agents.name(agent).as_str())
    };
    let gone: Vec<_> = agents.all().filter(has_gone).map(|(agent, _)| agent).collect();
    gone.iter().for_each(|&agent| guest.dismiss(ecs, agent));
    let mut newcomers = ecs.query_filtered::<(Entity, &Agent), Without<Id>>();
    let mut newcomers: Vec<_> = newcomers
        .iter(ecs)
        .map(|(entity, name)| (guest.agent(&name.0), name.0.clone(), entity))
        .collect();
    newcomers.sort();
    for (agent, name, entity) in newcomers {
        let problem = match agent {
            // One who takes the name of an agent that is just going waits a frame.
            Some(agent) if gone.contains(&agent) || guest.admit(ecs, agent, entity) => continue,
            Some(_) => {
                Error::slip(format_args!("another entity is `{name}` already"), "despawn it first")
            }
            None => Error::slip(
                format_args!("the world has no agent `{name}`"),
                suggest(&name, world.agents(), "agents"),
            ),
        };
        ecs.entity_mut(entity).remove::<Agent>();
        ecs.write_message(problem);
    }
}
