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
pub(crate) struct World {
    setup: Setup,
    world: consa::World,
}

#[pymethods]
impl World {
    #[new]
    fn new(
        py: Python<'_>,
        name: String,
        text: Option<&str>,
        case: Option<String>,
        configs: Vec<PathBuf>,
        values: Vec<(String, String)>,
    ) -> PyResult<Self> {
        let setup = match text {
            Some(text) => consa::World::from_text(name, text),
            None => consa::World::named(name),
        };
        let setup =
            configs.into_iter().fold(case.into_iter().fold(setup, Setup::case), Setup::config);
        let setup = values.iter().fold(setup, |setup, (name, value)| setup.set(name, value));
        guarded(|| Ok(Self { world: py.detach(|| setup.load())?, setup }))
    }

    #[getter]
    fn name(&self) -> &str {
        self.world.name()
    }

    #[getter]
    fn agents(&self) -> Vec<&str> {
        self.world.agents().collect()
    }

    #[getter]
    fn measures(&self) -> Vec<&str> {
        self.world.measures().collect()
    }

    #[getter]
    fn warnings(&self) -> String {
        self.world.warnings()
    }

    #[getter]
    fn is_hosted(&self) -> bool {
        self.world.is_hosted()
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
            let episode = py.detach(|| self.world.start(seed))?;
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
        let sweep = frames.into_iter().fold(Sweep::new(self.setup.clone(), seeds), Sweep::frames);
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
