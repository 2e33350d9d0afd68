//! Choosing and loading a world.

use std::fmt;
use std::path::PathBuf;
use std::sync::Arc;

use consa_engine::Blueprint;
use consa_load::Request;

use crate::catalog::CATALOG;
use crate::{Episode, Error, Summary};

/// A compiled world, ready to run with any seed. Clones share it.
#[derive(Clone)]
pub struct World(pub(crate) Arc<Blueprint>);

/// A world to load, with any changes to it.
#[derive(Clone, Debug)]
#[must_use]
pub struct Setup(pub(crate) Request);

impl World {
    /// Chooses a shipped world by name, or a world file by path.
    pub fn named(world: impl Into<String>) -> Setup {
        Setup(Request { world: world.into(), ..Request::default() })
    }

    /// Chooses the world that `text` holds, as if it had been read from a file at `path`.
    pub fn from_text(path: impl Into<String>, text: &str) -> Setup {
        let (world, text) = (path.into(), text.trim_start_matches('\u{feff}').to_owned());
        Setup(Request { files: vec![(world.clone(), text)], world, ..Request::default() })
    }

    /// What is suspect in the world but not wrong, as `consa check` prints it. It is empty if nothing is.
    pub fn warnings(&self) -> String {
        self.0.warnings.to_string()
    }

    /// What it was loaded from, to change and load again. That has its files as they were read, and reads them no more.
    pub fn setup(&self) -> Setup {
        let files = self.0.sources.iter().filter(|(name, _)| *name != "--set");
        let mut files =
            Vec::from_iter(files.map(|(name, text)| (name.to_owned(), text.to_owned())));
        // The prelude is read first, and a request starts with the world.
        files.swap(0, 1);
        Setup(Request { files, ..self.0.request.clone() })
    }

    /// The shipped world's name, or the file's stem.
    pub fn name(&self) -> &str {
        &self.0.name
    }

    /// The name of each measure, in a [`Summary`]'s order.
    pub fn measures(&self) -> impl Iterator<Item = &str> {
        self.0.measure_names()
    }

    /// Whether its domain is `Host`, so that a program is to carry out its agents' actions.
    pub fn is_hosted(&self) -> bool {
        self.0.domain.is_hosted()
    }

    /// Every agent's name, in the world's order.
    pub fn agents(&self) -> impl Iterator<Item = &str> {
        self.0.library.roster.names().iter().map(|name| name.as_str())
    }

    /// Begins an episode, for the caller to step through.
    ///
    /// # Errors
    /// If its actors cannot be started.
    pub fn start(&self, seed: u64) -> Result<Episode, Error> {
        Episode::new(self, seed)
    }

    /// Runs one episode to its end, as `consa run` does.
    ///
    /// # Errors
    /// Runaway reasoning or an arithmetic error in the world's rules.
    pub fn run(&self, seed: u64) -> Result<Summary, Error> {
        let mut episode = self.start(seed)?.without_host();
        while !episode.is_over() {
            episode.step()?;
        }
        episode.summary()
    }
}

impl fmt::Debug for World {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("World").field(&self.0.name).finish()
    }
}

impl Setup {
    /// Applies one of the world's cases.
    pub fn case(mut self, case: impl Into<String>) -> Self {
        self.0.case = Some(case.into());
        self
    }

    /// Applies a config file, as `--config` does.
    pub fn config(mut self, path: impl Into<PathBuf>) -> Self {
        self.0.configs.push(path.into());
        self
    }

    /// Sets a parameter or a setting, as `--set` does.
    pub fn set(mut self, name: &str, value: impl fmt::Display) -> Self {
        self.0.set.push(format!("{name}={value}"));
        self
    }

    /// All that it holds, as text for another process with this version of consa.
    pub fn pack(&self) -> String {
        let Request { world, case, configs, set, files, .. } = &self.0;
        let configs = Vec::from_iter(configs.iter().map(|path| path.to_string_lossy()));
        serde_json::json!([world, case, configs, set, files]).to_string()
    }

    /// What [`Self::pack`] was given.
    ///
    /// # Errors
    /// If the text is not from that.
    pub fn unpack(text: &str) -> Result<Self, Error> {
        let (world, case, configs, set, files) =
            serde_json::from_str(text).map_err(Error::fatal)?;
        Ok(Self(Request { world, case, configs, set, files, ..Request::default() }))
    }

    /// Reads and compiles the world.
    ///
    /// # Errors
    /// Every mistake in the world, its case or its settings.
    pub fn load(&self) -> Result<World, Error> {
        CATALOG.load(&self.0).map(|blueprint| World(Arc::new(blueprint))).map_err(Error::reported)
    }
}
