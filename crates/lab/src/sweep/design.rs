//! Which runs a sweep has, and doing them. Where their results go is for its caller to say.

use std::collections::BTreeSet;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, OnceLock};

use consa_engine::Blueprint;
use itertools::Itertools;

use super::manifest::{Manifest, fingerprint};
use crate::bench::{Outcome, Spare, advance, finish, headline};
use crate::{Bench, Error, Grid};

/// The axis that goes through a world's cases, and its value for the world with no case.
pub(super) const CASE: &str = "case";
pub(super) const NO_CASE: &str = "none";

const MAX_RUNS: u64 = 10_000_000_000;
/// How many points' compiled worlds are kept. Any others are compiled for each run.
const KEPT: u64 = 1024;
/// How many of an axis's values are checked before a sweep starts.
const CHECKED: u64 = 24;

/// A world, a grid and some seeds, all checked.
pub struct Design {
    bench: Bench,
    pub(super) manifest: Manifest,
    /// The world's cases, if the sweep varies them.
    cases: Option<Vec<String>>,
    /// What is suspect in the world.
    pub warnings: String,
}

/// One run of a sweep.
pub struct Trial {
    /// Its seed.
    pub seed: u64,
    /// Its value of each varied name.
    pub values: Vec<String>,
    /// Its measures, or why it has none.
    pub outcome: Result<Vec<f64>, String>,
}

impl Design {
    /// Checks the world and the grid.
    ///
    /// # Errors
    /// Bad input.
    pub fn new(bench: Bench, grid: Grid, seeds: u64) -> Result<Self, Error> {
        if let Some(name) = grid.0.iter().map(|axis| &axis.name).duplicates().next() {
            return Err(Error::bad(
                format_args!("`{name}` is varied twice"),
                "give all its values in one `--vary`",
            ));
        } else if grid
            .points()
            .and_then(|points| points.checked_mul(seeds))
            .is_none_or(|runs| runs > MAX_RUNS)
        {
            return Err(Error::bad(
                format_args!("a sweep has at most {MAX_RUNS} runs"),
                "take longer steps, or fewer seeds",
            ));
        }
        let names = grid.0.iter().map(|axis| axis.name.as_str());
        bench.refuse_set(names, "--vary")?;
        let cases = cases_varied(&bench, &grid)?;
        let check = |point| {
            let (bench, pairs) = at_point(&bench, cases.as_deref(), grid.pairs(point));
            bench.check(&pairs, "--vary")
        };
        // What is held fixed is what no case has changed.
        let first = bench.check(&at_point(&bench, cases.as_deref(), grid.pairs(0)).1, "--vary")?;
        if cases.is_some() {
            check(0)?;
        }
        for (position, axis) in grid.0.iter().enumerate() {
            let spread: BTreeSet<u64> =
                (1..=CHECKED).map(|step| (axis.len() - 1) * step / CHECKED).chain([1]).collect();
            for place in spread.into_iter().filter(|place| (1..axis.len()).contains(place)) {
                let mut places = vec![0; grid.0.len()];
                places[position] = place;
                check(grid.point(&places))?;
            }
        }
        let mut manifest = Manifest::new(&first, bench.frames, grid, seeds);
        manifest.varies_case = cases.is_some();
        Ok(Self { bench, manifest, cases, warnings: first.warnings.to_string() })
    }

    /// The names of the columns of `runs.csv`.
    pub fn columns(&self) -> Vec<String> {
        self.manifest.columns()
    }

    /// Does every run, and gives them in order. Once `stop` is set, it gives those that were done by then.
    ///
    /// # Errors
    /// If the world's files change meanwhile.
    pub fn trials(&self, stop: &AtomicBool) -> Result<Vec<Trial>, Error> {
        let (manifest, mut trials) = (&self.manifest, Vec::new());
        let is_stopped = || stop.load(Ordering::Relaxed);
        let keep = |run, outcome| {
            let (seed, point) = manifest.locate(run);
            let trial = || Trial { seed, values: manifest.vary.values(point), outcome };
            trials.extend((!is_stopped()).then(trial));
            Ok(())
        };
        self.run((1..=manifest.runs()).take_while(|_| !is_stopped()), stop, keep).map(|()| trials)
    }

    /// Does the runs that are `due`, and hands them to `take` in order. Once `stop` is set, each fails at once.
    pub(super) fn run(
        &self,
        due: impl Iterator<Item = u64>,
        stop: &AtomicBool,
        mut take: impl FnMut(u64, Outcome) -> Result<(), Error>,
    ) -> Result<(), Error> {
        let worlds: Vec<OnceLock<_>> =
            (0..self.manifest.points().min(KEPT)).map(|_| OnceLock::new()).collect();
        let go_on = || (!stop.load(Ordering::Relaxed)).then_some(()).ok_or("it was stopped");
        let run_one = |spare: &mut Spare, world: &Arc<Blueprint>, seed| {
            let frames = self.bench.frames.unwrap_or(world.frames);
            go_on()?;
            spare.with_episode(world, seed, frames, |episode, _| {
                while episode.ending().is_none() {
                    go_on()?;
                    advance(episode, episode.frame() + 1)?;
                }
                finish(episode)
            })
        };
        let work = |spare: &mut Spare, run: u64| {
            let (seed, point) = self.manifest.locate(run);
            let world = worlds.get(point as usize).map_or_else(
                || self.compile(point),
                |kept| kept.get_or_init(|| self.compile(point)).clone(),
            );
            Some((run, world?.and_then(|world| run_one(spare, &world, seed))))
        };
        let changed = || {
            Error::bad("the world's files changed during the sweep", "put them back to resume it")
        };
        self.bench.in_order(due, work, |result| {
            result.ok_or_else(changed).and_then(|(run, outcome)| take(run, outcome))
        })
    }

    /// A point's world, or why it has none. Nothing, if the files are no longer the sweep's.
    fn compile(&self, point: u64) -> Option<Result<Arc<Blueprint>, String>> {
        let is_same = |world: &Arc<Blueprint>| fingerprint(world) == self.manifest.files;
        let load = |point| {
            let pairs = self.manifest.vary.pairs(point);
            let (bench, pairs) = at_point(&self.bench, self.cases.as_deref(), pairs);
            bench.load(&pairs)
        };
        match load(point) {
            Ok(world) if !is_same(&world) => None,
            Ok(world) if world.measure_names().eq(&self.manifest.measures) => Some(Ok(world)),
            Ok(_) => Some(Err("its case has other measures than the world".to_owned())),
            Err(report) => load(0).ok().filter(is_same).map(|_| Err(headline(report))),
        }
    }
}

/// The names of the world's cases, if the grid goes through them.
fn cases_varied(bench: &Bench, grid: &Grid) -> Result<Option<Vec<String>>, Error> {
    if grid.0.iter().all(|axis| axis.name != CASE) {
        return Ok(None);
    }
    let world = bench.load(&[])?;
    if world.values().any(|(name, _)| name == CASE) {
        return Ok(None);
    } else if world.case.is_some() {
        return Err(Error::bad("a case is given to both `--case` and `--vary`", "leave one out"));
    }
    Ok(Some(world.cases.iter().map(|(name, _)| name.clone()).collect()))
}

/// The bench for a point's case, and the rest of its pairs.
fn at_point(
    bench: &Bench,
    cases: Option<&[String]>,
    mut pairs: Vec<String>,
) -> (Bench, Vec<String>) {
    let mut bench = bench.clone();
    let case_of = |pair: &str| Some(pair.strip_prefix(CASE)?.strip_prefix('=')?.to_owned());
    if let Some(cases) = cases {
        let case = pairs.extract_if(.., |pair| case_of(pair).is_some()).next();
        let case = case.as_deref().and_then(case_of);
        bench.request.case = case.filter(|case| case != NO_CASE || cases.contains(case));
    }
    (bench, pairs)
}
