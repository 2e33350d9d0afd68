//! Tuning: a search for the best values, and then a fair trial of them.
//!
//! An objective such as a threshold's is noisy, and flat over most of its range. So a scan finds
//! where to start, CMA-ES refines that, more scans lead off a plateau, and a race picks among the
//! finalists. Each stage compares its candidates on the same seeds, and no stage uses another's. If
//! the winner then does worse in the trial than the present values, those are the answer.

mod knob;
mod present;
mod search;

use std::sync::Arc;

use consa_engine::Blueprint;
use consa_logic::Term;
use itertools::Itertools;

pub use self::knob::Knob;
use self::knob::Scale;
use self::search::{Candidate, Search};
use crate::{Bench, Comparison, Error, Estimate};

/// The shares of the budget for the scan, CMA-ES, the race, and the trial of before and after.
const SHARES: [f64; 4] = [0.25, 0.25, 0.2, 0.3];

/// A question for the tuner.
pub struct Tuning {
    /// The world.
    pub bench: Bench,
    /// What may be changed.
    pub knobs: Vec<Knob>,
    /// The measure to improve.
    pub measure: String,
    /// Whether more of it is better.
    pub maximise: bool,
    /// The most episodes to run, the trial's included.
    pub budget: u64,
    /// The first seed.
    pub seed: u64,
}

/// Names of parameters and settings with their values, in the order in which to set them.
pub type Values = Vec<(String, Term)>;

/// Its answer.
#[derive(Debug)]
pub struct Tuned {
    /// The values to use.
    pub best: Values,
    /// Why those.
    pub verdict: Verdict,
    /// The measure with the world as it was, and with the best values.
    pub trial: Comparison,
    /// The seeds of that trial, which the search never saw.
    pub seeds: std::ops::Range<u64>,
    /// How many episodes ran.
    pub runs: u64,
}

/// What became of the values that the search found.
#[derive(Debug)]
pub enum Verdict {
    /// They did better in the trial than noise explains.
    Gain,
    /// They did no worse.
    WithinNoise,
    /// They were the present values.
    Unbeaten,
    /// These values did worse, in this trial, so the present ones are kept.
    Rejected(Values, Box<Comparison>),
}

impl Tuning {
    /// The least budget with which a search means anything.
    pub const LEAST_BUDGET: u64 = 20;

    /// Searches, and tries what it found. `progress` is told how many episodes have run.
    ///
    /// # Errors
    /// Bad input, or a run that fails.
    pub fn run(mut self, progress: &dyn Fn(u64)) -> Result<Tuned, Error> {
        let (world, measure) = self.check()?;
        let present = present::values(&world, &self.knobs);
        let share =
            |knob: &Knob| knob.share(&present.iter().find(|(name, _)| *name == knob.name)?.1);
        let incumbent: Option<Candidate> = self.knobs.iter().map(share).collect();
        let search = Search {
            tuning: &self,
            measure,
            incumbent: incumbent.clone(),
            points: 0.into(),
            next_seed: self.seed.into(),
            runs: 0.into(),
            progress,
        };
        let [scan, refine, race, trial] = SHARES.map(|share| (share * self.budget as f64) as u64);
        // Names have no slope to follow.
        let has_range = self.knobs.iter().any(|knob| matches!(knob.scale, Scale::Range { .. }));
        let [scan, refine] = if has_range { [scan, refine] } else { [scan + refine, 0] };
        let scanned = search.scan(incumbent.clone(), scan)?;
        let refined = search.refine(&scanned[0], refine)?;
        let finalists =
            incumbent.iter().cloned().chain(refined).chain(scanned.into_iter().take(2)).collect();
        let winner =
            search.race(finalists, race + (scan + refine).saturating_sub(search.runs.get()))?;
        let seeds = search.fresh_seeds(trial / 2);
        let before = search.measure(&world, &[], seeds.clone())?;
        let (best, verdict, trial) = if Some(&winner) == incumbent.as_ref() {
            let before = Estimate::of(before).expect("a trial has seeds");
            (present, Verdict::Unbeaten, Comparison::unchanged(before))
        } else {
            let trial = Comparison::of(&before, &search.try_out(&winner, seeds.clone())?);
            let value = |(knob, share): (&Knob, f64)| (knob.name.clone(), knob.value(share));
            let found = self.knobs.iter().zip(winner).map(value).collect();
            let gain = if self.maximise { trial.change.mean } else { -trial.change.mean };
            if gain < 0.0 {
                let verdict = Verdict::Rejected(found, trial.into());
                (present, verdict, Comparison::unchanged(trial.before))
            } else {
                (found, if trial.is_clear { Verdict::Gain } else { Verdict::WithinNoise }, trial)
            }
        };
        Ok(Tuned { best, verdict, trial, seeds, runs: search.runs.get() })
    }

    /// The world as it is, and the measure's place. It also finds which knobs take whole numbers.
    fn check(&mut self) -> Result<(Arc<Blueprint>, usize), Error> {
        let world = self.bench.load(&[])?;
        let measure = Bench::measure(&world, &self.measure)?;
        if let Some(name) = self.knobs.iter().map(|knob| &knob.name).duplicates().next() {
            return Err(Error::bad(
                format_args!("`{name}` is tuned twice"),
                "give it one `--param`",
            ));
        }
        for knob in &mut self.knobs {
            let (low, high) = match &knob.scale {
                &Scale::Range { low, high, .. } => (low, high),
                Scale::Listed(values) => {
                    for value in values {
                        self.bench.check(&[knob.pair(value)], "--param")?;
                    }
                    continue;
                }
            };
            let inner = |share| knob.value(share).as_f64().unwrap_or(low);
            let fraction = [0.371, 0.618].map(inner).into_iter().find(|it| it.fract() != 0.0);
            let fraction = fraction.unwrap_or(inner(0.5) + 0.5);
            let is_whole = self.bench.load(&[knob.pair(&fraction.into())]).is_err();
            knob.scale = Scale::Range { low, high, is_whole };
            for end in [0.0, 1.0] {
                self.bench.check(&[knob.pair(&knob.value(end))], "--param")?;
            }
            if knob.share(&knob.value(0.0)).is_none() {
                let message = format_args!(
                    "`{knob}` holds no whole number, and `{}` takes no other",
                    knob.name
                );
                return Err(Error::bad(message, "widen the range"));
            }
        }
        Ok((world, measure))
    }
}
