//! One run of a world, from one seed.

use std::hash::Hasher;
use std::sync::Arc;

use bevy_ecs::prelude::*;
use bevy_ecs::resource::IsResource;
use consa_load::{Fault, Report};
use consa_logic::{Bindings, Sym, Term, term};
use consa_mind::AgentId;

use crate::net::radio::Radio;
use crate::observe::invariants::Checker;
use crate::observe::record::Record;
use crate::observe::survey::survey;
use crate::runtime::frame::{self, Stretch};
use crate::runtime::populate::{copy, populate};
use crate::runtime::rest::{self, Lull};
use crate::runtime::script::Script;
use crate::runtime::seat::Seat;
use crate::runtime::{rehearsal, reins};
use crate::world::copier::Copier;
use crate::world::domain::Blueprint;
use crate::world::event::{Event, Log};
use crate::world::phase::{Ending, Phase};
use crate::world::setup::Setup;
use crate::world::truth::Truth;

/// A world in motion.
pub struct Episode {
    pub(crate) setup: Setup,
    world: World,
    pub(crate) schedule: Schedule,
    pub(crate) seed: u64,
    pub(crate) frames: u32,
    lull: Lull,
    pub(crate) ending: Option<Ending>,
    /// Whether it only records what takes place elsewhere.
    pub(crate) is_elsewhere: bool,
    /// Whether it is over because nothing more can happen.
    is_at_rest: bool,
    /// The agent whose place a player has taken.
    pub(crate) player: Option<Entity>,
    /// The agents that a program drives.
    pub(crate) driven: Vec<AgentId>,
    /// What is to run next: [`Stretch::News`], unless a frame has stopped part of the way.
    pub(crate) next: Stretch,
}

/// The result of an episode.
#[derive(Clone, Debug)]
pub struct Summary {
    /// How many frames ran.
    pub frames: u32,
    /// A hash of every event.
    pub digest: String,
    /// The world's own measures, then those that every world has.
    pub measures: Vec<(Sym, f64)>,
}

/// Runs the world with no limit on speech, if that is needed to give it its code.
fn rehearse(world: &Arc<Blueprint>) -> std::io::Result<()> {
    rehearsal::rehearse(world, |seed, frames| {
        let mut episode = Episode::unrehearsed(world.clone(), seed, frames, 1)?;
        episode.world.resource_mut::<Radio>().rehearsed = Some(Vec::new());
        episode.world.insert_resource(Script::without_supposed(world));
        // An error ends a rehearsal, and is for the episode itself to report.
        while episode.ending.is_none() && episode.step().is_ok() {}
        let talk = episode.world.resource_mut::<Radio>().rehearsed.take();
        Ok((talk.unwrap_or_default(), episode.frame()))
    })
}

impl Episode {
    /// Sets a world up to run for at most `frames`, with its turns spread over `threads`.
    ///
    /// # Errors
    /// If the threads cannot be started.
    pub fn new(
        blueprint: Arc<Blueprint>,
        seed: u64,
        frames: u32,
        threads: usize,
    ) -> std::io::Result<Self> {
        rehearse(&blueprint)?;
        Self::unrehearsed(blueprint, seed, frames, threads)
    }

    fn unrehearsed(
        blueprint: Arc<Blueprint>,
        seed: u64,
        frames: u32,
        threads: usize,
    ) -> std::io::Result<Self> {
        let setup = Setup(blueprint);
        let (mut world, mut schedule) = (World::new(), frame::schedule());
        populate(&mut world, &mut schedule, &setup, seed, threads)?;
        Ok(Self::begin(setup, world, schedule, seed, frames))
    }

    /// Another episode of the same world, perhaps with other parameters, on one thread. For a short
    /// episode this is much quicker than [`Self::new`], since the frame need not be built again.
    ///
    /// # Errors
    /// If its actors cannot be started.
    pub fn renew(self, blueprint: Arc<Blueprint>, seed: u64, frames: u32) -> std::io::Result<Self> {
        rehearse(&blueprint)?;
        let (setup, Self { mut world, schedule, .. }) = (Setup(blueprint), self);
        let things: Vec<Entity> = world
            .iter_entities()
            .filter(|entity| !entity.contains::<IsResource>())
            .map(|entity| entity.id())
            .collect();
        for entity in things {
            world.despawn(entity);
        }
        // The domain's systems are in the frame already.
        populate(&mut world, &mut Schedule::default(), &setup, seed, 1)?;
        Ok(Self::begin(setup, world, schedule, seed, frames))
    }

    /// A copy of this episode, which goes on exactly as this one would, on one thread. It is made on
    /// the frame of a `spare` episode of the same world if there is one, which is quicker. A
    /// player's seat is not copied.
    ///
    /// # Errors
    /// If its actors cannot be started.
    pub fn fork(&self, spare: Option<Self>) -> std::io::Result<Self> {
        let Self { seed, frames, ending, is_at_rest, next, .. } = *self;
        let blueprint = self.setup.0.clone();
        let mut fork = match spare {
            Some(spare) => spare.renew(blueprint, seed, frames)?,
            None => Self::new(blueprint, seed, frames, 1)?,
        };
        copy(&mut Copier { from: &self.world, to: &mut fork.world });
        let (lull, driven) = (self.lull.clone(), self.driven.clone());
        Ok(Self { lull, ending, is_at_rest, driven, next, ..fork })
    }

    fn begin(setup: Setup, world: World, schedule: Schedule, seed: u64, frames: u32) -> Self {
        tracing::info!(world = setup.name, seed, agents = setup.agents.len(), "episode set up");
        let ending = (frames == 0).then_some(Ending::OutOfFrames);
        Self {
            setup,
            world,
            schedule,
            seed,
            frames,
            lull: Lull::default(),
            ending,
            is_elsewhere: false,
            is_at_rest: false,
            player: None,
            driven: Vec::new(),
            next: Stretch::News,
        }
    }

    /// Why the episode is over, once it is.
    pub fn ending(&self) -> Option<Ending> {
        self.ending
    }

    /// How many frames have run, or have begun to.
    pub fn frame(&self) -> u32 {
        self.world.resource::<Log>().now.0
    }

    /// Whether a frame has stopped part of the way.
    pub fn is_mid_frame(&self) -> bool {
        self.next != Stretch::News
    }

    /// Has an episode that has not begun run for at most so many frames.
    pub fn limit(&mut self, frames: u32) {
        (self.frames, self.ending) = (frames, (frames == 0).then_some(Ending::OutOfFrames));
    }

    /// Runs the frame in hand, or else the next, until `stop` is what comes next. With none, it runs to the frame's end.
    pub(crate) fn run_until(&mut self, stop: Option<Stretch>) {
        if self.next == Stretch::News && !self.driven.is_empty() {
            frame::run(&mut self.schedule, &mut self.world, Stretch::News..=Stretch::News);
            self.driven.iter().for_each(|&agent| reins::listen(&mut self.world, agent));
            self.next = Stretch::Turns;
        }
        let last = match stop {
            Some(stop) if stop <= self.next => return,
            Some(_) => Stretch::Turns,
            None => Stretch::Deeds,
        };
        frame::run(&mut self.schedule, &mut self.world, self.next..=last);
        self.next = stop.unwrap_or(Stretch::News);
    }

    /// The ECS world, for reading agents' components.
    pub fn world(&self) -> &World {
        &self.world
    }

    /// The same, for a host that writes percepts.
    pub fn world_mut(&mut self) -> &mut World {
        &mut self.world
    }

    /// Runs one frame, or the rest of one.
    ///
    /// # Errors
    /// Runaway reasoning or bad arithmetic, which ends the episode.
    pub fn step(&mut self) -> Result<(), Report> {
        self.run_until(None);
        let now = self.world.resource::<Log>().now;
        self.world.clear_trackers();
        tracing::debug!(frame = now.0, events = self.events().len(), "frame run");
        let is_over = self.setup.domain.is_over(&self.world);
        let rest = is_over.map_or_else(
            || self.lull.ending(&self.world, &self.setup),
            |is_over| is_over.then_some(Ending::Finished),
        );
        let seat = self.player.and_then(|player| self.world.get_mut::<Seat>(player));
        let is_held_open = seat.is_some_and(|mut seat| seat.holds_open(rest))
            || self.driven.iter().any(|&agent| reins::holds_open(&self.world, agent, rest));
        self.ending = rest.filter(|_| !is_held_open);
        // A domain's own clock may stop agents in the middle of things, as the frame limit does.
        self.is_at_rest = self.ending.is_some() && is_over.is_none();
        self.ending = self.ending.or((now.0 >= self.frames).then_some(Ending::OutOfFrames));
        frame::judge(&mut self.world, self.ending, self.is_at_rest)
            .inspect_err(|_| self.ending = Some(Ending::Stalled))
    }

    /// Has `note` called as each phase of a frame ends.
    pub fn watch_phases(&mut self, note: impl Fn(Phase) + Clone + Send + Sync + 'static) {
        for (place, phase) in Phase::ALL.into_iter().enumerate() {
            let note = note.clone();
            let mark = (move || note(phase)).after(phase);
            self.schedule.add_systems(match Phase::ALL.get(place + 1) {
                Some(&next) => mark.before(next),
                None => mark,
            });
        }
    }

    /// Adds an event to the world's own.
    pub fn inject(&mut self, fault: Fault) {
        self.world.resource_mut::<Script>().inject(fault);
    }

    /// Whether every invariant has had the time that it needs to be judged.
    pub fn has_settled(&self) -> bool {
        let now = self.world.resource::<Log>().now;
        self.is_at_rest || self.world.resource::<Checker>().has_settled(now, self.setup.settle)
    }

    /// The events of the last frame.
    pub fn events(&self) -> &[Event] {
        &self.world.resource::<Log>().events
    }

    /// Who waits for what, and on whom, in English.
    pub fn waits(&self) -> Vec<String> {
        rest::waits(&self.world, &self.setup)
    }

    /// Takes the measures.
    ///
    /// # Errors
    /// Runaway reasoning or bad arithmetic in one of them.
    pub fn summary(&mut self) -> Result<Summary, Report> {
        let (setup, now) = (&self.setup, self.world.resource::<Log>().now);
        survey(&mut self.world);
        let mut truth = self.world.remove_resource::<Truth>().unwrap_or_default();
        let record = self.world.resource::<Record>();
        let digest = format!("{:016x}", record.digest.finish());
        let common: Vec<(Sym, f64)> = setup
            .counted()
            .iter()
            .zip(record.counts)
            .filter(|&(&name, _)| !self.is_elsewhere || name != "violations")
            .map(|(name, count)| (Sym::new(name), count as f64))
            .collect();
        let own = setup.measures.iter().map(|(name, quantity)| {
            let variables = quantity.value.variables().max(quantity.given.term.variables());
            let value = truth.figure(setup, quantity, &Bindings::new(variables), now);
            let value = value.map_err(|stop| {
                Report::stopped(&setup.sources, &stop, &format!(" (the measure `{name}`)"))
            })?;
            let value = if self.is_elsewhere { value } else { value.or(Some(0.0)) };
            value.inspect(|&value| truth.state(setup, &term!("measure", *name, value)));
            Ok(value.map(|value| (*name, value)))
        });
        let measures: Result<Vec<(Sym, f64)>, Report> =
            own.filter_map(Result::transpose).chain(common.into_iter().map(Ok)).collect();
        self.world.insert_resource(truth);
        Ok(Summary { frames: now.0, digest, measures: measures? })
    }

    /// The same in the middle of an episode, which then goes on as if they had not been taken.
    ///
    /// # Errors
    /// Runaway reasoning or bad arithmetic in one of them.
    pub fn summary_so_far(&mut self) -> Result<Summary, Report> {
        let before = self.world.resource_mut::<Truth>().suppose();
        let summary = self.summary();
        self.world.resource_mut::<Truth>().retract_to(&self.setup, before);
        summary
    }

    /// An error for each of the case's expectations that does not hold. Call it after
    /// [`Self::summary`], whose measures they may read.
    pub fn unmet_expectations(&self) -> Vec<Report> {
        let (setup, truth, now) =
            (&self.setup, self.world.resource::<Truth>(), self.world.resource::<Log>().now);
        let case = setup.case.as_ref().map_or_else(String::new, |case| format!(" --case {case}"));
        let configs =
            setup.request.configs.iter().map(|path| format!(" --config {}", path.display()));
        let changes: String =
            configs.chain(setup.request.set.iter().map(|pair| format!(" --set {pair}"))).collect();
        let help =
            format!("to see the episode, run the world with{case}{changes} --seed {}", self.seed);
        let check = |(text, goal): &(String, consa_mind::Logic)| match truth.bind(
            setup,
            goal,
            &mut Bindings::new(goal.term.variables()),
            now,
        ) {
            Ok(true) => None,
            Ok(false) => Some(Report::error(
                &setup.sources,
                goal.place.clone(),
                format!("expected `{text}`, which does not hold"),
                &match truth.shortfall(setup, &goal.term, now) {
                    Some((_, found)) if !found.is_empty() => {
                        format!(
                            "what is so: {}\n{help}",
                            Vec::from_iter(found.iter().map(Term::to_string)).join(", ")
                        )
                    }
                    Some((part, _)) if part != goal.term.canonical() => {
                        format!("it fails at `{part}`\n{help}")
                    }
                    _ => help.clone(),
                },
            )),
            Err(stop) => Some(Report::stopped(&setup.sources, &stop, " (an expectation)")),
        };
        setup.expectations.iter().filter_map(check).collect()
    }
}
