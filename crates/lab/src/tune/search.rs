//! The stages of a search, each on seeds of its own.

use std::cell::{Cell, RefCell};
use std::sync::Arc;

use cmaes::{CMAESOptions, DVector};
use consa_engine::load::Blueprint;
use itertools::Itertools;

use super::Tuning;
use crate::Error;
use crate::bench::Spare;
use crate::statistics::tidy;

const GENERATIONS: u64 = 8;

/// Each knob's share of the way along its range.
pub(super) type Candidate = Vec<f64>;

pub(super) struct Search<'t> {
    pub(super) tuning: &'t Tuning,
    /// The measure's place among the world's.
    pub(super) measure: usize,
    /// The present values, if they are within the ranges.
    pub(super) incumbent: Option<Candidate>,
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
            .map(|(knob, &share)| knob.pair(knob.value(share)))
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

    /// The incumbent and points that fill the space evenly, best first.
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
        let (candidates, seeds) = (
            incumbent.into_iter().chain((0..).map(point)).take(count as usize),
            self.fresh_seeds(runs / count),
        );
        let scored: Vec<(f64, Candidate)> = candidates
            .map(|it| Ok((self.loss(&it, seeds.clone())?, it)))
            .collect::<Result<_, Error>>()?;
        Ok(scored
            .into_iter()
            .sorted_by(|a, b| a.0.total_cmp(&b.0))
            .map(|(_, candidate)| candidate)
            .collect())
    }

    /// Where CMA-ES ends up from `start`, which is one of `scanned` points. It needs some budget.
    pub(super) fn refine(
        &self,
        start: &[f64],
        scanned: usize,
        runs: u64,
    ) -> Result<Option<Candidate>, Error> {
        let population = 6 + 2 * start.len() as u64;
        let generations = (runs / population).min(GENERATIONS * start.len() as u64);
        let (seeds, failure) = (RefCell::new(0..0), RefCell::new(None));
        // The space is unbounded, and folds back at each end of a range.
        let fold = |point: &DVector<f64>| {
            point.iter().map(|x| 1.0 - (x.rem_euclid(2.0) - 1.0).abs()).collect_vec()
        };
        let objective = |point: &DVector<f64>| {
            self.loss(&fold(point), seeds.borrow().clone()).unwrap_or_else(|error| {
                failure.replace(Some(error));
                0.0
            })
        };
        let spacing = libm::pow(scanned as f64, -1.0 / start.len() as f64);
        let options = CMAESOptions::new(start.to_vec(), spacing / 2.0)
            .population_size(population as usize)
            .seed(self.tuning.seed);
        let mut optimiser = options.build(objective).expect("the options are valid");
        for _ in 0..generations {
            seeds.replace(self.fresh_seeds(runs / population / generations));
            // A generation on a plateau counts as convergence, and the race makes use of what is left.
            let has_converged = optimiser.next().is_some();
            failure.take().map_or(Ok(()), Err)?;
            if has_converged {
                break;
            }
        }
        // Under noise the best sample is mostly the luckiest, so the distribution's mean is taken.
        Ok((generations > 0).then(|| fold(optimiser.mean())))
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
