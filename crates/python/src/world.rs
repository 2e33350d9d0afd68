//! Loading a world, and sweeping it.

use std::num::NonZeroUsize;
use std::path::PathBuf;

use consa::{Setup, Sweep};
use pyo3::prelude::*;

use crate::episode::Episode;
use crate::guard::{guarded, interruptible};

/// A sweep's seed, varied values, and measures or reason, for one run.
type Row = (u64, Vec<String>, Option<Vec<f64>>, Option<String>);

#[pyclass(module = "consa._core", frozen)]
pub(crate) struct World(consa::World);

/// A case, configs, and names with their values.
type Changes = (Option<String>, Vec<PathBuf>, Vec<(String, String)>);

impl World {
    fn load(py: Python<'_>, setup: Setup, (case, configs, values): Changes) -> PyResult<Self> {
        let setup =
            configs.into_iter().fold(case.into_iter().fold(setup, Setup::case), Setup::config);
        let setup = values.iter().fold(setup, |setup, (name, value)| setup.set(name, value));
        guarded(|| Ok(Self(py.detach(|| setup.load())?)))
    }
}

#[pymethods]
impl World {
    #[new]
    fn new(py: Python<'_>, name: String, text: Option<&str>, changes: Changes) -> PyResult<Self> {
        let setup = match text {
            Some(text) => consa::World::from_text(name, text),
            None => consa::World::named(name),
        };
        Self::load(py, setup, changes)
    }

    fn changed(&self, py: Python<'_>, changes: Changes) -> PyResult<Self> {
        Self::load(py, self.0.setup(), changes)
    }

    fn pack(&self) -> String {
        self.0.setup().pack()
    }

    #[staticmethod]
    fn unpack(py: Python<'_>, text: &str) -> PyResult<Self> {
        Self::load(py, guarded(|| Ok(Setup::unpack(text)?))?, Changes::default())
    }

    #[getter]
    fn name(&self) -> &str {
        self.0.name()
    }

    #[getter]
    fn agents(&self) -> Vec<&str> {
        self.0.agents().collect()
    }

    #[getter]
    fn measures(&self) -> Vec<&str> {
        self.0.measures().collect()
    }

    #[getter]
    fn warnings(&self) -> String {
        self.0.warnings()
    }

    #[getter]
    fn is_hosted(&self) -> bool {
        self.0.is_hosted()
    }

    fn start(
        &self,
        py: Python<'_>,
        seed: u64,
        frames: Option<u32>,
        has_host: bool,
        has_log: bool,
    ) -> PyResult<Episode> {
        guarded(|| {
            let episode = py.detach(|| self.0.start(seed))?;
            let episode = frames.into_iter().fold(episode, consa::Episode::with_frames);
            let episode = if has_host { episode } else { episode.without_host() };
            Ok(Episode::of(if has_log { episode.with_log() } else { episode }))
        })
    }

    fn sweep(
        &self,
        py: Python<'_>,
        axes: Vec<(String, String)>,
        seeds: u64,
        frames: Option<u32>,
        threads: Option<NonZeroUsize>,
    ) -> PyResult<(Vec<String>, Vec<Row>)> {
        let sweep = frames.into_iter().fold(Sweep::new(self.0.setup(), seeds), Sweep::frames);
        let sweep = threads.into_iter().fold(sweep, Sweep::threads);
        let sweep = axes.iter().fold(sweep, |sweep, (name, values)| sweep.vary(name, values));
        let table = interruptible(py, |stop| Ok(sweep.run(stop)?))?;
        let rows = table.rows.into_iter().map(|row| match row.measures {
            Ok(measures) => (row.seed, row.values, Some(measures), None),
            Err(reason) => (row.seed, row.values, None, Some(reason)),
        });
        Ok((table.columns, rows.collect()))
    }
}
