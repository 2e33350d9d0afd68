//! Stepping through an episode.

use std::collections::BTreeMap;

use consa_engine::{Agents, Hosted, Journal, Skills, Twist};
use consa_load::Report;
use consa_mind::{AgentId, Steer};
use serde_json::Value;

use crate::driver::{Control, Driver};
use crate::{Body, Error, Event, Mind, Stage, Term, World};

/// One run of a world, a frame at a time.
pub struct Episode {
    world: World,
    inner: consa_engine::Episode,
    /// The bodies that have been asked for since the last frame.
    bodies: BTreeMap<AgentId, Body>,
    stage: Stage,
    error: Option<Error>,
    log: Option<Kept>,
    /// Whether the program has changed its course.
    is_driven: bool,
}

/// A log in the making.
#[derive(Clone)]
struct Kept {
    journal: Journal,
    header: Value,
    lines: String,
}

/// The result of one episode.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Summary {
    /// How many frames ran.
    pub frames: u32,
    /// A hash of all that happened. It compares within one version.
    pub digest: String,
    /// The world's own measures, then those that every world has.
    pub measures: Vec<(String, f64)>,
}

impl Episode {
    pub(crate) fn new(world: &World, seed: u64) -> Result<Self, Error> {
        let mut inner = consa_engine::Episode::new(world.0.clone(), seed, world.0.frames, 1)
            .map_err(Error::fatal)?;
        inner.world_mut().resource_mut::<Hosted>().is_attended = true;
        let (bodies, stage, error, log, is_driven) = Default::default();
        Ok(Self { world: world.clone(), inner, bodies, stage, error, log, is_driven })
    }

    /// Has a `Host` domain run by itself, as it does under `consa run`.
    #[must_use]
    pub fn without_host(mut self) -> Self {
        self.inner.world_mut().resource_mut::<Hosted>().is_attended = false;
        self
    }

    /// Has it be over after so many frames at most, in place of the world's own limit.
    #[must_use]
    pub fn with_frames(mut self, frames: u32) -> Self {
        self.inner.limit(frames);
        self.log.iter_mut().for_each(|log| log.header["frames"] = frames.into());
        self
    }

    /// Has it keep a [log](Self::log), in memory. That changes nothing that happens.
    ///
    /// # Panics
    /// If it has begun.
    #[must_use]
    pub fn with_log(mut self) -> Self {
        assert_eq!(self.frame(), 0, "a log starts with the first frame");
        if self.log.is_none() {
            let (journal, mut lines) = Journal::open(&mut self.inner);
            self.log =
                Some(Kept { journal, header: lines.remove(0), lines: Journal::text(&lines) });
        }
        self
    }

    /// Runs one frame, or the rest of one that [`Self::think`] has begun. It may be called after
    /// [`Self::is_over`] too, as when agents are given more to perceive.
    ///
    /// # Errors
    /// Runaway reasoning or an arithmetic error, which is fatal: every later call gives it too. Otherwise
    /// whatever was told to a [`Body`] or the [`Stage`] and had to be left out, though the frame has run.
    pub fn step(&mut self) -> Result<(), Error> {
        self.run(|inner, log| {
            let stepped = inner.step();
            if let Some(Kept { journal, lines, .. }) = log {
                *lines += &Journal::text(&journal.frame(inner.world_mut()));
            }
            stepped
        })
    }

    /// Hands over all that has been told, and runs some or all of a frame.
    fn run(
        &mut self,
        run: impl FnOnce(&mut consa_engine::Episode, &mut Option<Kept>) -> Result<(), Report>,
    ) -> Result<(), Error> {
        let mut slips = Vec::new();
        if self.error.is_none() {
            self.is_driven |= self.is_over();
            let world = self.inner.world_mut();
            self.is_driven |= self.stage.has_news()
                || self.bodies.values().any(Body::has_news)
                || self.world.0.domain.is_hosted() && world.resource::<Hosted>().is_attended;
            for (agent, mut body) in std::mem::take(&mut self.bodies) {
                slips.extend(body.tell(world, world.resource::<Agents>().entity(agent)));
            }
            if self.stage.has_news() {
                slips.extend(std::mem::take(&mut self.stage).tell(world));
            }
            self.error = run(&mut self.inner, &mut self.log).err().map(Error::reported);
        }
        self.error.clone().or(slips.into_iter().reduce(Error::and)).map_or(Ok(()), Err)
    }

    /// Has the program make these choices for an agent from now on, through its [`Driver`]. It says
    /// whether there is such an agent, that had not been taken over.
    pub fn take_over(&mut self, agent: &str, control: Control) -> bool {
        self.is_driven = true;
        self.id(agent).is_some_and(|agent| self.inner.take_over(agent, control.into()))
    }

    /// Runs the next frame as far as the choices of the agents that have been taken over. Once a
    /// [decision](Driver::decision) has been made, call it again, since the same turn may hold another.
    /// [`Self::step`] runs the rest.
    ///
    /// # Errors
    /// As for [`Self::step`].
    pub fn think(&mut self) -> Result<(), Error> {
        self.run(|inner, _| inner.think())
    }

    /// The driver of an agent that has been taken over and is not lost, between [`Self::think`] and [`Self::step`].
    pub fn driver(&mut self, agent: &str) -> Option<Driver<'_>> {
        let agent = self.id(agent).filter(|_| self.inner.is_mid_frame() && self.error.is_none())?;
        Driver::of(&self.world, &mut self.inner, agent)
    }

    /// How many frames have run, counting one that has only begun.
    pub fn frame(&self) -> u32 {
        self.inner.frame()
    }

    /// Whether every agent has finished, nothing more can happen, or the world's frames have run out.
    pub fn is_over(&self) -> bool {
        self.inner.ending().is_some()
    }

    /// Why it is over, if it is: `finished`, `stalled` or `out_of_frames`.
    pub fn ending(&self) -> Option<&'static str> {
        self.inner.ending().map(Into::into)
    }

    /// Who waits for what, and on whom, in English.
    pub fn waits(&self) -> Vec<String> {
        self.inner.waits()
    }

    /// The events of the last frame.
    pub fn events(&self) -> impl Iterator<Item = Event> {
        self.inner
            .events()
            .iter()
            .map(|event| Event { world: self.world.clone(), event: event.clone() })
    }

    /// The mind of the agent with this name.
    pub fn mind(&self, agent: &str) -> Option<Mind<'_>> {
        let world = self.inner.world();
        Mind::in_world(world, world.resource::<Agents>().entity(self.id(agent)?))
    }

    /// The body of the agent with this name, unless it is lost.
    pub fn body(&mut self, agent: &str) -> Option<&mut Body> {
        let (agent, world) = (self.id(agent)?, self.inner.world());
        let agents = Some(world.resource::<Agents>()).filter(|agents| agents.is_alive(agent))?;
        let skills = world.get::<Skills>(agents.entity(agent))?;
        Some(self.bodies.entry(agent).or_insert_with(|| {
            let mut body = Body::default();
            body.show(&skills.0);
            body
        }))
    }

    /// Where the program says what is so in the world, and where things are.
    pub fn stage(&mut self) -> &mut Stage {
        &mut self.stage
    }

    /// Destroys an agent in the next frame, and says whether there is one of that name. Its teammates
    /// find out as they would any loss.
    pub fn destroy(&mut self, agent: &str) -> bool {
        let agent = self.id(agent);
        self.is_driven |= agent.is_some();
        self.inner.world_mut().resource_mut::<Hosted>().losses.extend(agent);
        agent.is_some()
    }

    /// A copy that goes on exactly as this episode would, and apart from it. It has all that was told to
    /// a [`Body`] so far, and the log.
    ///
    /// # Errors
    /// If its agents cannot be started.
    pub fn fork(&self) -> Result<Self, Error> {
        let inner = self.inner.fork(None).map_err(Error::fatal)?;
        Ok(Self {
            world: self.world.clone(),
            inner,
            bodies: self.bodies.clone(),
            stage: self.stage.clone(),
            error: self.error.clone(),
            log: self.log.clone(),
            is_driven: self.is_driven,
        })
    }

    /// From the next frame on, chance falls as in another future. Two forks that are given the same
    /// number meet the same luck, whatever else they do.
    pub fn change_luck(&mut self, future: u64) {
        self.is_driven = true;
        self.inner.twist(&Twist::Luck(future));
    }

    /// Makes an agent's choice for it, when it comes to the decision with this number: `speak`, `wait`
    /// or `silent`, or `argue` or `pass`. One that the decision does not offer is ignored, and so is an
    /// earlier call for the same agent. It says whether there is such an agent and such a choice.
    pub fn choose(&mut self, agent: &str, decision: u64, choice: &str) -> bool {
        let steer = choice.parse().ok().map(|choice| Steer::One(decision, choice));
        let twist = self.id(agent).zip(steer).map(|(agent, steer)| Twist::Steer(agent, steer));
        self.is_driven |= twist.is_some();
        twist.inspect(|twist| self.inner.twist(twist)).is_some()
    }

    /// The log so far, if one is [kept](Self::with_log), as `consa run --log` would write it if the episode ended here.
    /// After an error it has no summary.
    pub fn log(&mut self) -> Option<String> {
        let Kept { header, lines, .. } = self.log.as_mut()?;
        self.is_driven.then(|| Journal::mark_as_driven(header));
        let is_whole = self.error.is_none() && !self.inner.is_mid_frame();
        let summary = is_whole.then(|| self.inner.summary_so_far().ok()).flatten();
        let last = summary.map(|summary| Journal::close(&self.inner, &summary));
        Some(format!("{header}\n{lines}{}", Journal::text(last.as_slice())))
    }

    /// Takes the measures as they stand. The episode goes on as if they had not been taken.
    ///
    /// # Errors
    /// Runaway reasoning or an arithmetic error, in one of them or in a frame.
    pub fn summary_so_far(&mut self) -> Result<Summary, Error> {
        self.error.clone().map_or(Ok(()), Err)?;
        self.inner.summary_so_far().map(Summary::of).map_err(Error::reported)
    }

    /// Takes the measures, and so ends the episode.
    ///
    /// # Errors
    /// Runaway reasoning or an arithmetic error, in one of them or in a frame.
    pub fn summary(mut self) -> Result<Summary, Error> {
        self.summary_so_far()
    }

    fn id(&self, agent: &str) -> Option<AgentId> {
        self.world.0.library.roster.id(&Term::from(agent).0)
    }
}

impl Summary {
    fn of(consa_engine::Summary { frames, digest, measures }: consa_engine::Summary) -> Self {
        let measures = measures.into_iter().map(|(name, value)| (name.to_string(), value));
        Self { frames, digest, measures: measures.collect() }
    }

    /// The value of one measure.
    pub fn measure(&self, name: &str) -> Option<f64> {
        self.measures.iter().find(|(known, _)| known == name).map(|&(_, value)| value)
    }
}
