//! The stages of a search, each on seeds of its own.

use std::cell::{Cell, RefCell};
use std::sync::Arc;

use cmaes::{CMAESOptions, DVector};
use consa_engine::Blueprint;
use itertools::Itertools;

use super::Tuning;
use crate::Error;
use crate::bench::Spare;
use crate::statistics::tidy;

/// The most generations of CMA-ES, for each knob.
const GENERATIONS: u64 = 8;

/// Each knob's share of the way along its range.
pub(super) type Candidate = Vec<f64>;

pub(super) struct Search<'t> {
    pub(super) tuning: &'t Tuning,
    /// The measure's place among the world's.
    pub(super) measure: usize,
    /// The present values, if they are within the ranges.
    pub(super) incumbent: Option<Candidate>,
    /// How many of the points that fill the space have been scanned.
    pub(super) points: Cell<u64>,
    pub(super) next_seed: Cell<u64>,
    pub(super) runs: Cell<u64>,
    pub(super) progress: &'t dyn Fn(u64),
}

impl Search<'_> {
    pub(super) fn fresh_seeds(&self, count: u64) -> std::ops::Range<u64> {
        let first = self.next_seed.replace(self.next_seed.get() + count.max(1));
        first..self.next_seed.get()
    }

    fn pairs(&self, candidate: &[f64]) -> Vec<String> {
        // A knob would round the present values, so they are left as they are.
        if self.incumbent.as_deref() == Some(candidate) {
            return Vec::new();
        }
        self.tuning
            .knobs
            .iter()
            .zip(candidate)
            .map(|(knob, &share)| knob.pair(&knob.value(share)))
            .collect()
    }

    pub(super) fn try_out(
        &self,
        candidate: &[f64],
        seeds: std::ops::Range<u64>,
    ) -> Result<Vec<f64>, Error> {
        let pairs = self.pairs(candidate);
        self.measure(&self.tuning.bench.load(&pairs)?, &pairs, seeds)
    }

    pub(super) fn measure(
        &self,
        world: &Arc<Blueprint>,
        pairs: &[String],
        seeds: std::ops::Range<u64>,
    ) -> Result<Vec<f64>, Error> {
        let (bench, mut values) = (&self.tuning.bench, Vec::new());
        let flags: String = pairs.iter().map(|pair| format!(" --set {pair}")).collect();
        let work = |spare: &mut Spare, seed| {
            bench.run(spare, world, seed).map_err(|reason| {
                let help = format!("to see it, run the world with --seed {seed}{flags}");
                Error::Failed(format!("error: a run failed: {reason}\n  help: {help}"))
            })
        };
        let take = |measures: Result<Vec<f64>, Error>| {
            values.push(measures?[self.measure]);
            self.runs.set(self.runs.get() + 1);
            (self.progress)(self.runs.get());
            Ok(())
        };
        bench.in_order(seeds, work, take).map(|()| values)
    }

    /// A candidate's total over some seeds, such that less is better.
    fn loss(&self, candidate: &[f64], seeds: std::ops::Range<u64>) -> Result<f64, Error> {
        let total: f64 = self.try_out(candidate, seeds)?.iter().sum();
        Ok(tidy(if self.tuning.maximise { -total } else { total }))
    }

    /// The incumbent and points that fill the space evenly, best first. Each scan's points fall
    /// between those of the scans before.
    pub(super) fn scan(
        &self,
        incumbent: Option<Candidate>,
        runs: u64,
    ) -> Result<Vec<Candidate>, Error> {
        let dimensions = self.tuning.knobs.len();
        let count = runs
            .isqrt()
            .clamp(3, 40 * dimensions as u64)
            .max((runs / 4).min(10 * dimensions as u64));
        // Steps by the powers of this root never fall into a pattern (Roberts's sequence).
        let root = (0..40)
            .fold(2.0, |root: f64, _| libm::pow(1.0 + root, 1.0 / (dimensions as f64 + 1.0)));
        let point = |step: u64| {
            (1..=dimensions)
                .map(|axis| (0.5 + step as f64 * libm::pow(root, -(axis as f64))).fract())
                .collect()
        };
        let first = self.points.get();
        self.points.set(first + count - u64::from(incumbent.is_some()));
        let values = |candidate: &Candidate| {
            self.tuning
                .knobs
                .iter()
                .zip(candidate)
                .map(|(it, &share)| it.value(share))
                .collect_vec()
        };
        let candidates = incumbent.into_iter().chain((first..self.points.get()).map(point));
        let candidates = candidates.unique_by(values).collect_vec();
        let seeds = self.fresh_seeds(runs / candidates.len() as u64);
        let scored: Vec<(f64, Candidate)> = candidates
            .into_iter()
            .map(|it| Ok((self.loss(&it, seeds.clone())?, it)))
            .collect::<Result<_, Error>>()?;
        Ok(scored
            .into_iter()
            .sorted_by(|a, b| a.0.total_cmp(&b.0))
            .map(|(_, candidate)| candidate)
            .collect())
    }

    /// The places that CMA-ES leads to from `start`, as far as the budget allows. On a plateau it
    /// has no slope to follow, so each generation's runs then go to scanning, until a scan finds
    /// somewhere better to start again.
    pub(super) fn refine(&self, start: &[f64], runs: u64) -> Result<Vec<Candidate>, Error> {
        let count = (runs / population(start)).min(GENERATIONS * start.len() as u64);
        let mut generations = (0..count).map(|_| runs / count).peekable();
        let (mut here, mut places) = (start.to_vec(), Vec::new());
        while generations.peek().is_some() {
            here = self.descend(&here, &mut generations)?;
            places.push(here.clone());
            for runs in generations.by_ref() {
                let best = self.scan(Some(here.clone()), runs)?.swap_remove(0);
                if best != here {
                    places.push(best.clone());
                    here = best;
                    break;
                }
            }
        }
        Ok(places)
    }

    /// Where CMA-ES ends up from `start`. It takes each generation's runs from `generations`, and
    /// stops early on a plateau.
    fn descend(
        &self,
        start: &[f64],
        generations: &mut impl Iterator<Item = u64>,
    ) -> Result<Candidate, Error> {
        let (seeds, losses) = (RefCell::new(0..0), RefCell::new(Vec::new()));
        // The space is unbounded, and folds back at each end of a range.
        let fold = |point: &DVector<f64>| {
            point.iter().map(|x| 1.0 - (x.rem_euclid(2.0) - 1.0).abs()).collect_vec()
        };
        let objective = |point: &DVector<f64>| {
            let loss = self.loss(&fold(point), seeds.borrow().clone());
            let figure = *loss.as_ref().unwrap_or(&0.0);
            losses.borrow_mut().push(loss);
            figure
        };
        let scanned = self.points.get() + u64::from(self.incumbent.is_some());
        let spacing = libm::pow(scanned as f64, -1.0 / start.len() as f64);
        let options = CMAESOptions::new(start.to_vec(), spacing / 2.0)
            .population_size(population(start) as usize)
            .seed(self.tuning.seed);
        let mut optimiser = options.build(objective).expect("the options are valid");
        for runs in generations {
            seeds.replace(self.fresh_seeds(runs / population(start)));
            let has_stopped = optimiser.next().is_some();
            // `cmaes` stops on a plateau only when its best loss has stood for more than ten
            // generations, which new seeds prevent. A tie on the same seeds shows one at once.
            let losses: Vec<f64> = losses.take().into_iter().try_collect()?;
            if has_stopped || losses.iter().all_equal() {
                break;
            }
        }
        // Under noise the best sample is mostly the luckiest, so the distribution's mean is taken.
        Ok(fold(optimiser.mean()))
    }

    /// The best of some candidates, by rounds that each drop the worse half. Ties go to the earlier.
    pub(super) fn race(&self, finalists: Vec<Candidate>, runs: u64) -> Result<Candidate, Error> {
        let distinct = finalists.into_iter().unique_by(|candidate| self.pairs(candidate));
        let mut field: Vec<(f64, Candidate)> =
            distinct.take(runs as usize).map(|candidate| (0.0, candidate)).collect();
        let (mut rounds, mut runs) = (u64::from(field.len().next_power_of_two().ilog2()), runs);
        while field.len() > 1 && runs >= field.len() as u64 {
            let seeds = self.fresh_seeds(runs / rounds / field.len() as u64);
            for (total, candidate) in &mut field {
                *total = tidy(*total + self.loss(candidate, seeds.clone())?);
            }
            (runs, rounds) = (runs - (seeds.end - seeds.start) * field.len() as u64, rounds - 1);
            field.sort_by(|a, b| a.0.total_cmp(&b.0));
            field.truncate(field.len().div_ceil(2));
        }
        Ok(field.swap_remove(0).1)
    }
}

/// How many candidates a generation of CMA-ES has.
fn population(candidate: &[f64]) -> u64 {
    6 + 2 * candidate.len() as u64
}
