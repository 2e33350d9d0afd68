//! Stepping through an episode.

use std::collections::BTreeMap;

use consa_engine::{Agents, Hosted, Skills, Twist};
use consa_mind::{AgentId, Steer};

use crate::{Body, Error, Event, Mind, Term, World};

/// One run of a world, a frame at a time.
pub struct Episode {
    world: World,
    inner: consa_engine::Episode,
    /// The bodies that have been asked for since the last frame.
    bodies: BTreeMap<AgentId, Body>,
    error: Option<Error>,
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
    pub(crate) fn new(world: &World, seed: u64, is_attended: bool) -> Result<Self, Error> {
        let mut inner = consa_engine::Episode::new(world.0.clone(), seed, world.0.frames, 1)
            .map_err(Error::fatal)?;
        inner.world_mut().resource_mut::<Hosted>().is_attended = is_attended;
        Ok(Self { world: world.clone(), inner, bodies: BTreeMap::new(), error: None })
    }

    /// Runs one frame. It may be called after [`Self::is_over`] too, as when agents are given more to perceive.
    ///
    /// # Errors
    /// Runaway reasoning or an arithmetic error, which is fatal: every later call gives it too. Otherwise
    /// whatever was told to a [`Body`] and had to be left out, though the frame has run.
    pub fn step(&mut self) -> Result<(), Error> {
        let mut slips = Vec::new();
        if self.error.is_none() {
            for (agent, mut body) in std::mem::take(&mut self.bodies) {
                let entity = self.inner.world().resource::<Agents>().entity(agent);
                slips.extend(body.tell(self.inner.world_mut(), entity));
            }
            self.error = self.inner.step().err().map(Error::fatal);
        }
        self.error.clone().or(slips.into_iter().reduce(Error::and)).map_or(Ok(()), Err)
    }

    /// How many frames have run.
    pub fn frame(&self) -> u32 {
        self.inner.frame()
    }

    /// Whether every agent has finished, nothing more can happen, or the world's frames have run out.
    pub fn is_over(&self) -> bool {
        self.inner.ending().is_some()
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

    /// Destroys an agent in the next frame, and says whether there is one of that name. Its teammates
    /// find out as they would any loss.
    pub fn destroy(&mut self, agent: &str) -> bool {
        let agent = self.id(agent);
        self.inner.world_mut().resource_mut::<Hosted>().losses.extend(agent);
        agent.is_some()
    }

    /// A copy that goes on exactly as this episode would, and apart from it. It has all that was told to
    /// a [`Body`] so far.
    ///
    /// # Errors
    /// If its agents cannot be started.
    pub fn fork(&self) -> Result<Self, Error> {
        let inner = self.inner.fork(None).map_err(Error::fatal)?;
        Ok(Self {
            world: self.world.clone(),
            inner,
            bodies: self.bodies.clone(),
            error: self.error.clone(),
        })
    }

    /// From the next frame on, chance falls as in another future. Two forks that are given the same
    /// number meet the same luck, whatever else they do.
    pub fn change_luck(&mut self, future: u64) {
        self.inner.twist(&Twist::Luck(future));
    }

    /// Makes an agent's choice for it, when it comes to the decision with this number: `speak`, `wait`
    /// or `silent`, or `argue` or `pass`. One that the decision does not offer is ignored, and so is an
    /// earlier call for the same agent. It says whether there is such an agent and such a choice.
    pub fn choose(&mut self, agent: &str, decision: u64, choice: &str) -> bool {
        let steer = choice.parse().ok().map(|choice| Steer::One(decision, choice));
        let twist = self.id(agent).zip(steer).map(|(agent, steer)| Twist::Steer(agent, steer));
        twist.inspect(|twist| self.inner.twist(twist)).is_some()
    }

    /// Takes the measures, and so ends the episode.
    ///
    /// # Errors
    /// Runaway reasoning or an arithmetic error, in one of them or in a frame.
    pub fn summary(mut self) -> Result<Summary, Error> {
        self.error.take().map_or(Ok(()), Err)?;
        let summary = self.inner.summary().map_err(Error::fatal)?;
        let measures =
            summary.measures.into_iter().map(|(name, value)| (name.to_string(), value)).collect();
        Ok(Summary { frames: summary.frames, digest: summary.digest, measures })
    }

    fn id(&self, agent: &str) -> Option<AgentId> {
        self.world.0.library.roster.id(&Term::from(agent).0)
    }
}

impl Summary {
    /// The value of one measure.
    pub fn measure(&self, name: &str) -> Option<f64> {
        self.measures.iter().find(|(known, _)| known == name).map(|&(_, value)| value)
    }
}
