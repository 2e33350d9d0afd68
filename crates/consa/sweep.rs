//! Many episodes at once, with their results in memory.

use std::num::NonZeroUsize;
use std::sync::atomic::AtomicBool;

use consa_lab::{Axis, Bench, Design, Grid};

use crate::catalog::CATALOG;
use crate::{Error, Setup};

/// Every combination of some values, on the same seeds, as `consa sweep` runs them.
#[derive(Clone, Debug)]
#[must_use]
pub struct Sweep {
    setup: Setup,
    seeds: u64,
    axes: Vec<String>,
    frames: Option<u32>,
    threads: Option<NonZeroUsize>,
}

/// The results of a sweep.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Table {
    /// The columns of `runs.csv`: `run`, `seed` and `status`, the varied names, the measures, and `reason`.
    pub columns: Vec<String>,
    /// Its runs, in order.
    pub rows: Vec<Row>,
}

/// One run of a sweep.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Row {
    /// Its seed.
    pub seed: u64,
    /// Its value of each varied name, as a term's text.
    pub values: Vec<String>,
    /// Its measures, or why it failed.
    pub measures: Result<Vec<f64>, String>,
}

impl Sweep {
    /// One on the seeds from 1 to `seeds`, on all cores.
    pub fn new(setup: Setup, seeds: u64) -> Self {
        Self { setup, seeds, axes: Vec::new(), frames: None, threads: None }
    }

    /// Varies a parameter, a setting or `case`, as `--vary` does: `A,B,C` or `LO:HI:STEP`. That wins over a value that was set.
    pub fn vary(mut self, name: &str, values: &str) -> Self {
        self.setup.0.set.retain(|pair| pair.split('=').next() != Some(name));
        self.axes.push(format!("{name}={values}"));
        self
    }

    /// Stops each episode after so many frames, in place of the world's own limit.
    pub fn frames(self, frames: u32) -> Self {
        Self { frames: Some(frames), ..self }
    }

    /// Runs so many episodes at once.
    pub fn threads(self, threads: NonZeroUsize) -> Self {
        Self { threads: Some(threads), ..self }
    }

    /// Does the runs. Once another thread sets `stop`, it ends within a frame, with the rows that it has.
    ///
    /// # Errors
    /// A mistake in the world or in what is varied. A run that fails is a row like any other.
    pub fn run(&self, stop: &AtomicBool) -> Result<Table, Error> {
        let axis = |text: &String| {
            let bad = |help| Error::slip(format_args!("`{text}` cannot be varied"), help);
            text.parse::<Axis>().map_err(bad)
        };
        let grid = Grid(self.axes.iter().map(axis).collect::<Result<_, _>>()?);
        let threads = self.threads.or(std::thread::available_parallelism().ok());
        let bench = Bench {
            catalog: &CATALOG,
            request: self.setup.0.clone(),
            frames: self.frames,
            threads: threads.map_or(1, |threads| threads.get().min(Bench::MAX_THREADS.into())),
        };
        let design = Design::new(bench, grid, self.seeds).map_err(Error::fatal)?;
        let trials = design.trials(stop).map_err(Error::fatal)?.into_iter();
        let rows = trials.map(|it| Row { seed: it.seed, values: it.values, measures: it.outcome });
        Ok(Table { columns: design.columns(), rows: rows.collect() })
    }
}
