//! One episode under given faults, and what went wrong in it.

use std::collections::BTreeMap;
use std::sync::Arc;

use consa_engine::{Blueprint, Episode, Event, Invariant, What};
use consa_load::{Fault, Happening};

use super::goals::Goals;
use super::paths::Paths;
use crate::bench::Spare;

/// How many times longer a run is given before it is said to have missed a goal.
const OVERTIME: u32 = 8;

#[derive(Clone)]
pub(super) struct Trial<'w> {
    pub(super) world: &'w Arc<Blueprint>,
    pub(super) seed: u64,
    pub(super) faults: Vec<Fault>,
    pub(super) frames: u32,
}

#[derive(Default)]
pub(super) struct Verdict {
    pub(super) frames: u32,
    pub(super) violations: u64,
    /// Each way in which it failed, with an account of the first time.
    pub(super) problems: BTreeMap<Problem, String>,
    pub(super) paths: Paths,
    goals: Goals,
}

/// A way to fail. Two episodes with the same problem count as the same failure.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Problem {
    Violated(Invariant),
    /// This goal was not reached, though it is with no faults, and every fault has healed.
    Missed(String),
    /// A turn panicked, and no fault had asked it to.
    Panic,
    /// The kind of error that stopped the run.
    Error(String),
}

impl Problem {
    pub(super) fn name(&self) -> String {
        match self {
            Self::Violated(Invariant::Engine(number)) => format!("invariant-{number}"),
            Self::Violated(Invariant::Declared(name)) => name.to_string(),
            Self::Missed(_) => "liveness".to_owned(),
            Self::Panic => "panic".to_owned(),
            Self::Error(_) => "error".to_owned(),
        }
    }
}

impl Trial<'_> {
    pub(super) fn run(&self, spare: &mut Spare) -> Verdict {
        let mut verdict = self.watch(spare);
        let heals = |fault: &Fault| {
            matches!(
                fault.happens,
                Happening::Noise(..)
                    | Happening::Drop(..)
                    | Happening::Jam(..)
                    | Happening::Partition(..)
            )
        };
        if self.world.may_miss || self.faults.is_empty() || !self.faults.iter().all(heals) {
            return verdict;
        }
        let calm = Self { faults: Vec::new(), ..*self }.watch(spare).goals;
        // A fault puts actions off to other frames, where they meet other luck.
        if verdict.goals.mishaps <= calm.mishaps {
            let (wanted, mut reached) = (calm.reached(), verdict.goals.reached());
            // Work that was only put off may have run into the episode's last frame.
            if verdict.frames >= self.frames && !wanted.is_subset(&reached) {
                let frames = self.frames.saturating_mul(OVERTIME);
                reached = Self { frames, ..self.clone() }.watch(spare).goals.reached();
            }
            for goal in wanted.difference(&reached) {
                verdict.fail(Problem::Missed(goal.clone()), || {
                    format!("the run violates invariant 7, liveness: it reaches `{goal}` only with no faults")
                });
            }
        }
        verdict
    }

    fn watch(&self, spare: &mut Spare) -> Verdict {
        let mut verdict = Verdict::default();
        let watch = |episode: &mut Episode, _: &mut _| -> Result<_, consa_load::Report> {
            self.faults.iter().for_each(|fault| episode.inject(fault.clone()));
            while episode.ending().is_none() {
                verdict.frames += 1;
                episode.step()?;
                episode.events().iter().for_each(|event| verdict.take(event));
            }
            verdict.paths.end(episode);
            episode.summary().map(drop)
        };
        if let Err(error) = spare.with_episode(self.world, self.seed, self.frames, watch) {
            let kind = error.split([':', '(']).next().unwrap_or_default().to_owned();
            verdict.fail(Problem::Error(kind), || error);
        }
        verdict
    }
}

impl Verdict {
    fn take(&mut self, event: &Event) {
        self.paths.take(event);
        self.goals.take(event);
        let (who, frame) = (event.agent.map_or("the run", |agent| agent.as_str()), event.frame);
        match &event.what {
            What::Violated { invariant, about } => self.fail(Problem::Violated(*invariant), || {
                format!("{who} violates invariant {invariant} in frame {frame}: {about}")
            }),
            What::Panicked { injected: false, .. } => {
                self.fail(Problem::Panic, || format!("a turn of {who} panics in frame {frame}"))
            }
            _ => {}
        }
    }

    fn fail(&mut self, problem: Problem, account: impl FnOnce() -> String) {
        self.violations += 1;
        self.problems.entry(problem).or_insert_with(|| account().replace(char::is_control, " "));
    }
}
