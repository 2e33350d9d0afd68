//! Sweeps: every point of a grid on every seed, into a directory that can be resumed and shared.

mod folder;
mod front;
mod manifest;
mod merge;
mod reading;
mod rows;
mod shard;
mod stretch;
mod summary;

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use consa_engine::Blueprint;
use fixedbitset::FixedBitSet;
use itertools::Itertools;

use self::folder::{hold, row_files};

pub(crate) use self::front::config_path;
pub(crate) use self::manifest::Manifest;
use self::manifest::fingerprint;
pub use self::merge::{Merged, merge};
pub use self::reading::Reading;
use self::rows::Appender;
pub use self::shard::Shard;
pub(crate) use self::summary::Figures;
use crate::bench::{Outcome, Spare, headline};
use crate::files::cannot;
use crate::{Bench, Error, Grid};

/// The axis that goes through a world's cases, and its value for the world with no case.
const CASE: &str = "case";
const NO_CASE: &str = "none";

const MAX_RUNS: u64 = 10_000_000_000;
/// How many points' compiled worlds are kept. Any others are compiled for each run.
const KEPT: u64 = 1024;
/// How many of an axis's values are checked before a sweep starts.
const CHECKED: u64 = 24;

/// A sweep whose directory is ready.
pub struct Sweep {
    bench: Bench,
    manifest: Manifest,
    /// The world's cases, if the sweep varies them.
    cases: Option<Vec<String>>,
    folder: PathBuf,
    /// What is suspect in the world.
    pub warnings: String,
}

impl Sweep {
    /// Checks the world and the grid, and makes `folder` this sweep's or checks that it is.
    ///
    /// # Errors
    /// Bad input, or a directory that holds another sweep.
    pub fn open(
        bench: Bench,
        (grid, seeds): (Grid, u64),
        reading: Reading,
        folder: &Path,
    ) -> Result<Self, Error> {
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
        (manifest.varies_case, manifest.reading) = (cases.is_some(), reading);
        manifest.claim(folder)?;
        Ok(Self {
            bench,
            manifest,
            cases,
            folder: folder.to_owned(),
            warnings: first.warnings.to_string(),
        })
    }

    /// How many runs the whole sweep has.
    pub fn runs(&self) -> u64 {
        self.manifest.runs()
    }

    /// Does the runs that the directory lacks: all of them, or one shard's. `progress` is told
    /// how many of those are done, and out of how many, first before any is run. Gives how many
    /// failed.
    ///
    /// # Errors
    /// If the directory is in use, damaged or cannot be written, or the world's files change.
    pub fn run(
        &self,
        shard: Option<Shard>,
        mut progress: impl FnMut(u64, u64),
    ) -> Result<u64, Error> {
        let (manifest, _hold) = (&self.manifest, hold(&self.folder, shard.is_none())?);
        let path = match shard {
            None => self.folder.join("runs.csv"),
            Some(Shard { index, count }) => {
                let shards = self.folder.join("shards");
                fs::create_dir_all(&shards).map_err(cannot("make", &shards))?;
                shards.join(format!("{index}-of-{count}{}", manifest.shard_suffix()))
            }
        };
        let (mut appender, mut present) = (Appender::open(path, manifest)?, FixedBitSet::new());
        let (shard, mut done, mut failed) = (shard.unwrap_or(Shard { index: 1, count: 1 }), 0, 0);
        for path in row_files(&self.folder, manifest)? {
            for row in manifest.read_rows(&path)? {
                let run = row?.run;
                done += u64::from(!present.contains(run as usize) && shard.has(run, manifest));
                present.grow_and_insert(run as usize);
            }
        }
        let total = shard.size(manifest);
        progress(done, total);
        let worlds: Vec<OnceLock<_>> =
            (0..manifest.points().min(KEPT)).map(|_| OnceLock::new()).collect();
        let work = |spare: &mut Spare, run: u64| {
            let (seed, point) = manifest.locate(run);
            let world = worlds.get(point as usize).map_or_else(
                || self.compile(point),
                |kept| kept.get_or_init(|| self.compile(point)).clone(),
            );
            let outcome: Outcome = world?.and_then(|world| self.bench.run(spare, &world, seed));
            Some((manifest.row(run, &outcome), outcome.is_err()))
        };
        let due = (1..=manifest.runs())
            .filter(|&run| shard.has(run, manifest) && !present.contains(run as usize));
        self.bench
            .in_order(due, work, |result| {
                let changed = || {
                    Error::bad(
                        "the world's files changed during the sweep",
                        "put them back to resume it",
                    )
                };
                let (row, has_failed) = result.ok_or_else(changed)?;
                appender.add(&row)?;
                (done, failed) = (done + 1, failed + u64::from(has_failed));
                progress(done, total);
                Ok(())
            })
            .map(|()| failed)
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
