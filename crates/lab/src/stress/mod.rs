//! Deterministic simulation: many episodes under seeded random faults, checked against the invariants.

mod case;
mod faults;
mod goals;
mod kind;
mod paths;
mod shrink;
mod trial;

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;

use consa_engine::Blueprint;
use consa_load::{Fault, Report, Request};

use self::faults::Targets;

pub use self::kind::Kind;
use self::trial::{Problem, Trial};
use crate::bench::Spare;
use crate::{Bench, Error};

/// How many different failures are shrunk and kept.
const KEPT: usize = 8;
/// How many runs that fail in one way are shrunk, for the smallest of them to be kept.
const RIVALS: usize = 6;

/// A stress test of one world.
pub struct Stress {
    bench: Bench,
    /// The world as it is and with each of its cases, unless one case was asked for.
    variants: Vec<(Arc<Blueprint>, Targets)>,
    kinds: Vec<Kind>,
    /// What is suspect in the world.
    pub warnings: Report,
}

/// What a stress test came to.
#[derive(Default)]
pub struct Stressed {
    /// How many episodes ran.
    pub runs: u64,
    /// How many of them failed.
    pub failures: u64,
    /// How many times an invariant was violated, a turn panicked unasked, or an error stopped a run.
    pub violations: u64,
    /// How many faults of each kind happened before their episode ended.
    pub faults: Vec<(Kind, u64)>,
    /// How many episodes reached each rare path.
    pub paths: Vec<(&'static str, u64)>,
    /// The different failures, each at its smallest.
    pub findings: Vec<Finding>,
}

/// A failure, with the fewest faults that bring it about.
pub struct Finding {
    /// The name of the case that replays it.
    pub name: String,
    /// What went wrong, on one line.
    pub account: String,
    /// How many episodes failed in this way.
    pub runs: u64,
    /// How many faults this one had at first.
    pub drawn: usize,
    /// The faults that are left.
    pub faults: Vec<Fault>,
    /// The episode's seed.
    pub seed: u64,
    /// The case that the episode started from.
    pub case: Option<String>,
    frames: u32,
    /// The goal that it misses, if that is what goes wrong.
    missed: Option<String>,
}

impl Stress {
    /// Loads the world, and runs it without faults to learn where they would matter.
    ///
    /// # Errors
    /// A mistake in the world or the flags.
    pub fn new(bench: Bench, kinds: &[Kind]) -> Result<Self, Error> {
        let mut worlds = vec![bench.load(&[])?];
        if bench.request.case.is_none() {
            for (case, _) in worlds[0].cases.clone() {
                let request = Request { case: Some(case), ..bench.request.clone() };
                worlds.push(Arc::new(bench.catalog.load(&request)?));
            }
        }
        let (warnings, mut variants) = (worlds[0].warnings.clone(), Vec::new());
        let scout = |spare: &mut Spare, world: Arc<Blueprint>| {
            let targets = Targets::of(&world, bench.frames.unwrap_or(world.frames), spare);
            (world, targets)
        };
        bench.in_order(worlds.into_iter(), scout, |variant| {
            variants.push(variant);
            Ok::<_, Error>(())
        })?;
        let kinds =
            Kind::ALL.into_iter().filter(|kind| kinds.is_empty() || kinds.contains(kind)).collect();
        Ok(Self { bench, variants, kinds, warnings })
    }

    /// The world, as it is or with the case that was asked for.
    pub fn world(&self) -> &Blueprint {
        &self.variants[0].0
    }

    /// One episode for each seed. `goes_on` is told how many have run, and may stop the rest.
    pub fn run(&self, seeds: Range<u64>, mut goes_on: impl FnMut(u64) -> bool) -> Stressed {
        let mut total = Stressed {
            faults: self.kinds.iter().map(|&kind| (kind, 0)).collect(),
            paths: paths::NAMES.map(|name| (name, 0)).into(),
            ..Stressed::default()
        };
        let mut found = BTreeMap::<(Problem, bool), (Vec<u64>, u64)>::new();
        // What goes wrong with no fault at all is counted apart, so that it hides nothing else.
        let mut innate = BTreeMap::<Option<String>, Vec<Problem>>::new();
        let work = |spare: &mut Spare, seed| {
            let (trial, kinds) = self.trial(seed);
            let verdict = trial.run(spare);
            let happened =
                trial.faults.iter().zip(kinds).filter(|(fault, _)| fault.at <= verdict.frames);
            (seed, happened.map(|(_, kind)| kind).collect::<Vec<_>>(), verdict)
        };
        // An error here is only the wish to stop.
        let _ = self.bench.in_order(seeds, work, |(seed, happened, verdict)| {
            total.runs += 1;
            for (kind, count) in &mut total.faults {
                *count += happened.iter().filter(|&other| other == kind).count() as u64;
            }
            for ((_, count), is_reached) in total.paths.iter_mut().zip(verdict.paths.reached) {
                *count += u64::from(is_reached);
            }
            total.violations += verdict.violations;
            total.failures += u64::from(verdict.violations > 0);
            for problem in verdict.problems.into_keys() {
                let trial = Trial { faults: Vec::new(), ..self.trial(seed).0 };
                let unprovoked = || trial.run(&mut Spare::default()).problems.into_keys().collect();
                let is_innate = innate
                    .entry(trial.world.case.clone())
                    .or_insert_with(unprovoked)
                    .contains(&problem);
                let (seeds, runs) = found.entry((problem, is_innate)).or_default();
                seeds.extend((seeds.len() < RIVALS).then_some(seed));
                *runs += 1;
            }
            if goes_on(total.runs) { Ok(()) } else { Err(()) }
        });
        for ((problem, _), (seeds, runs)) in found.into_iter().take(KEPT) {
            let trials = seeds.into_iter().map(|seed| self.trial(seed).0);
            let (Trial { world, seed, faults, frames }, account) = shrink::shrink(trials, &problem);
            let drawn = self.trial(seed).0.faults.len();
            let name = problem.name();
            let is_taken = total.findings.iter().any(|finding| finding.name == name);
            let name = if is_taken { format!("{name}-{}", total.findings.len() + 1) } else { name };
            total.findings.push(Finding {
                name,
                account,
                runs,
                drawn,
                faults,
                seed,
                case: world.case.clone(),
                frames,
                missed: if let Problem::Missed(goal) = problem { Some(goal) } else { None },
            });
        }
        total
    }

    /// The episode for a seed, with the kind of each of its faults.
    fn trial(&self, seed: u64) -> (Trial<'_>, Vec<Kind>) {
        let (world, targets) = &self.variants[seed.wrapping_sub(1) as usize % self.variants.len()];
        let (kinds, faults): (Vec<Kind>, Vec<Fault>) =
            targets.draw(seed, &self.kinds).into_iter().unzip();
        // Time to finish the work late, and then to settle twice over: agents take a while to give up
        // on each other, which the checker counts as a fault too.
        let healed = faults.iter().map(Fault::until).max().unwrap_or_default();
        let work = targets.frames.saturating_mul(2).min(world.frames);
        let judged = healed.saturating_add(work).saturating_add(world.settle.saturating_mul(2));
        let frames = self.bench.frames.unwrap_or(judged.saturating_add(128).min(u32::MAX - 1));
        (Trial { world, seed, faults, frames }, kinds)
    }
}
