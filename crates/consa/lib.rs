//! An engine for teams of agents.
//!
//! A world file declares a team's plan, roles and rules. The engine supplies the teamwork: who
//! must be told what, who takes over a failed role, and when talk costs more than it gains.
//! A run is a function of the version, the world, its settings and a seed.
//!
//! ```
//! let world = consa::World::named("battlefield").set("scout_lost_at", 130).load()?;
//! let summary = world.run(1)?;
//! assert_eq!(summary.measure("repairs"), Some(1.0));
//! assert_eq!(summary.digest, world.run(1)?.digest);
//! # Ok::<(), consa::Error>(())
//! ```

mod catalog;

use std::fmt;
use std::sync::Arc;

use consa_engine::Episode;
use consa_engine::load::{Blueprint, Request};

/// A compiled world, ready to run with any seed. Clones share it.
#[derive(Clone)]
pub struct World(Arc<Blueprint>);

/// A world to load, with any changes to it.
#[derive(Clone, Debug)]
#[must_use]
pub struct Setup(Request);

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

/// Bad input, or reasoning that could not finish. It displays with its place and a remedy.
#[derive(Clone, Debug)]
pub struct Error(String);

impl World {
    /// Chooses a shipped world by name, or a world file by path.
    pub fn named(world: impl Into<String>) -> Setup {
        Setup(Request { world: world.into(), ..Request::default() })
    }

    /// Runs one episode to its end.
    ///
    /// # Errors
    /// Runaway reasoning or an arithmetic error in the world's rules.
    ///
    /// # Panics
    /// If it is called from within an async runtime.
    pub fn run(&self, seed: u64) -> Result<Summary, Error> {
        let mut episode =
            Episode::new(self.0.clone(), seed, self.0.frames, 1).map_err(Error::of)?;
        while episode.ending().is_none() {
            episode.step().map_err(Error::of)?;
        }
        let summary = episode.summary().map_err(Error::of)?;
        let measures =
            summary.measures.into_iter().map(|(name, value)| (name.to_string(), value)).collect();
        Ok(Summary { frames: summary.frames, digest: summary.digest, measures })
    }
}

impl Setup {
    /// Applies one of the world's cases.
    pub fn case(mut self, case: impl Into<String>) -> Self {
        self.0.case = Some(case.into());
        self
    }

    /// Sets a parameter or a setting, as `--set` does.
    pub fn set(mut self, name: &str, value: impl fmt::Display) -> Self {
        self.0.set.push(format!("{name}={value}"));
        self
    }

    /// Reads and compiles the world.
    ///
    /// # Errors
    /// Every mistake in the world, its case or its settings.
    pub fn load(&self) -> Result<World, Error> {
        catalog::CATALOG
            .load(&self.0)
            .map(|blueprint| World(Arc::new(blueprint)))
            .map_err(Error::of)
    }
}

impl Summary {
    /// The value of one measure.
    pub fn measure(&self, name: &str) -> Option<f64> {
        self.measures.iter().find(|(known, _)| known == name).map(|&(_, value)| value)
    }
}

impl Error {
    fn of(error: impl fmt::Display) -> Self {
        Self(error.to_string())
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.0.trim_end())
    }
}

impl std::error::Error for Error {}
