//! Learning when talk pays.
//!
//! Each round surveys the policy so far, fits rules to what it has measured, and checks each change on
//! seeds of its own. One agent's rules change another's best reply, so there are several rounds. A
//! last trial, on seeds that none of them saw, decides whether the rules are kept.

mod evidence;
mod fit;
mod inputs;
mod learners;
mod rule;
mod survey;

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;

use consa_engine::Blueprint;
use consa_load::Request;
use itertools::Itertools;

use self::evidence::Evidence;
use self::inputs::Inputs;
use self::learners::Learners;
pub use self::rule::Basis;
use self::rule::Rule;
use self::survey::{Kind, Survey};
use crate::bench::Spare;
use crate::{Bench, Comparison, Error, Estimate};

/// The share of the budget for the last trial, and that of a round's for checking its proposals.
const TRIAL: f64 = 0.25;
const CHECKS: f64 = 0.35;
/// The most proposals that a round checks, and the most episodes that a survey spends on one seed.
const PROPOSALS: usize = 3;
const QUOTA: u64 = 12;

/// A question for the learner.
pub struct Learning {
    /// The world.
    pub bench: Bench,
    /// The measure to improve.
    pub measure: String,
    /// Whether more of it is better.
    pub maximise: bool,
    /// The most episodes to run, the trial's included.
    pub budget: u64,
    /// The first seed.
    pub seed: u64,
    /// The teams that are to learn, if they are named.
    pub teams: Vec<String>,
    /// Further goals that a rule may turn on.
    pub inputs: Vec<String>,
}

/// Its answer.
pub struct Learned {
    /// The rules that the rounds came to, in order.
    pub lessons: Vec<Lesson>,
    /// The measure without and with them, and the seeds of that trial. There is none after an interruption.
    pub trial: Option<(Comparison, Range<u64>)>,
    /// Whether the rules are to be used: they did clearly better in the trial, or there was no time for it.
    pub is_adopted: bool,
    /// The teams whose rules they are, unless they are everybody's.
    pub teams: Vec<String>,
    /// Whether the learners came to any decision that heeds advice.
    pub has_decisions: bool,
    /// The further goals that never had an answer in one.
    pub idle_inputs: Vec<String>,
    /// How many episodes ran.
    pub runs: u64,
}

/// A rule, and what it rests on.
pub struct Lesson {
    /// Its clause.
    pub clause: String,
    /// What it was fitted to.
    pub evidence: Basis,
}

type Policy = BTreeMap<Kind, Vec<Rule>>;

/// Why a stage did not finish.
enum Halt {
    Interrupted,
    Error(Error),
}

/// The state of one search.
struct Learner<'a> {
    question: &'a Learning,
    original: Arc<Blueprint>,
    aim: (usize, f64),
    learners: Learners,
    inputs: Inputs,
    policy: Policy,
    evidence: Evidence,
    /// The text of each policy that has done worse in a check.
    refuted: Vec<String>,
    next_seed: u64,
    runs: u64,
    goes_on: &'a dyn Fn(u64) -> bool,
}

impl Learning {
    /// Learns, and tries what it learned. `goes_on` is told how many episodes have run, and says
    /// whether there may be more.
    ///
    /// # Errors
    /// Bad input, or a run that fails.
    pub fn run(&self, goes_on: &dyn Fn(u64) -> bool) -> Result<Learned, Error> {
        let original = self.bench.load(&[])?;
        let mut learner = Learner {
            question: self,
            aim: (
                Bench::measure(&original, &self.measure)?,
                if self.maximise { 1.0 } else { -1.0 },
            ),
            learners: Learners::of(&original, &self.teams)?,
            inputs: Inputs::of(&original, &self.inputs)?,
            original,
            policy: Policy::new(),
            evidence: Evidence::default(),
            refuted: Vec::new(),
            next_seed: self.seed,
            runs: 0,
            goes_on,
        };
        let trial = match learner.search().and_then(|()| learner.trial()) {
            Ok(trial) => Some(trial),
            Err(Halt::Interrupted) => None,
            Err(Halt::Error(error)) => return Err(error),
        };
        let is_gain =
            |(it, _): &(Comparison, _)| it.is_clear && it.change.mean * learner.aim.1 > 0.0;
        let idle = self.inputs.iter().zip(learner.inputs.were_answered()).filter(|it| !it.1);
        Ok(Learned {
            lessons: learner.lessons(&learner.policy),
            is_adopted: !learner.policy.is_empty() && trial.as_ref().is_none_or(is_gain),
            trial,
            has_decisions: learner.evidence.has_decisions(),
            idle_inputs: idle.map(|(text, _)| text.clone()).collect(),
            teams: learner.learners.teams,
            runs: learner.runs,
        })
    }
}

impl Learner<'_> {
    fn search(&mut self) -> Result<(), Halt> {
        let budget = self.question.budget;
        let (rounds, total) =
            ((budget / 1000).clamp(2, 5), budget - (TRIAL * budget as f64) as u64);
        for round in 1..=rounds {
            let (until, checks) = (total * round / rounds, CHECKS * (total / rounds) as f64);
            self.survey(until - checks as u64)?;
            self.check(until)?;
        }
        Ok(())
    }

    fn lessons(&self, policy: &Policy) -> Vec<Lesson> {
        let rules = policy.iter().flat_map(|(kind, rules)| rules.iter().map(move |it| (kind, it)));
        let lesson = |(kind, rule): (&Kind, &Rule)| Lesson {
            clause: rule.clause(kind, self.learners.guard.as_ref()),
            evidence: Basis { mean: rule.evidence.mean * self.aim.1, ..rule.evidence },
        };
        rules.map(lesson).collect()
    }

    fn text(&self, policy: &Policy) -> String {
        self.lessons(policy).iter().map(|it| &it.clause).join("\n")
    }

    fn load(&self, policy: &Policy) -> Result<Arc<Blueprint>, Halt> {
        let Bench { catalog, request, .. } = &self.question.bench;
        let request = Request { rules: vec![self.text(policy)], ..request.clone() };
        catalog.load(&request).map(Arc::new).map_err(|report| Halt::Error(report.into()))
    }

    fn fresh_seeds(&mut self, count: u64) -> Range<u64> {
        self.next_seed += count;
        self.next_seed - count..self.next_seed
    }

    /// Measures decisions until so many episodes have run. It goes in waves, each led by the last.
    fn survey(&mut self, until: u64) -> Result<(), Halt> {
        let (world, wave) = (self.load(&self.policy)?, until.saturating_sub(self.runs) / 4);
        while let Some(left) = until.checked_sub(self.runs).filter(|&left| left >= 3) {
            let quota = left.min(QUOTA);
            let seeds = self.fresh_seeds((left.min(wave) / quota).max(1));
            let Self {
                question,
                original,
                policy,
                learners,
                inputs,
                evidence,
                runs,
                goes_on,
                aim,
                ..
            } = self;
            let survey = Survey {
                world: &world,
                original,
                frames: question.bench.frames.unwrap_or(world.frames),
                learners: &learners.agents,
                inputs,
                aim: *aim,
                interest: evidence.interest(policy),
                advised: policy.keys().cloned().collect(),
                quota,
            };
            let work =
                |spare: &mut Spare, seed| survey.run(spare, seed).map_err(|it| failed(&it, seed));
            question.bench.in_order(seeds, work, |findings| {
                let findings = findings?;
                *runs += findings.runs;
                evidence.add(findings);
                goes_on(*runs).then_some(()).ok_or(Halt::Interrupted)
            })?;
        }
        Ok(())
    }

    /// The measure on some seeds.
    fn measure(&mut self, world: &Arc<Blueprint>, seeds: Range<u64>) -> Result<Vec<f64>, Halt> {
        let (bench, mut values) = (&self.question.bench, Vec::new());
        let work =
            |spare: &mut Spare, seed| bench.run(spare, world, seed).map_err(|it| failed(&it, seed));
        bench.in_order(seeds, work, |measures| {
            values.push(measures?[self.aim.0]);
            self.runs += 1;
            (self.goes_on)(self.runs).then_some(()).ok_or(Halt::Interrupted)
        })?;
        Ok(values)
    }

    /// Tries the best proposals in turn, and adopts each that gains more than its standard error.
    /// Rules that replace others were fitted to more samples, so they need only do no worse.
    fn check(&mut self, until: u64) -> Result<(), Halt> {
        let with = |policy: &Policy, proposal: &evidence::Proposal| {
            let mut policy = policy.clone();
            policy.insert(proposal.kind.clone(), proposal.rules.clone());
            policy.retain(|_, rules| !rules.is_empty());
            policy
        };
        let mut proposals = self.evidence.proposals(&self.policy);
        proposals.retain(|it| !self.refuted.contains(&self.text(&with(&self.policy, it))));
        proposals.truncate(PROPOSALS);
        let count = until.saturating_sub(self.runs) / (proposals.len() as u64 + 1);
        if proposals.is_empty() || count == 0 {
            return Ok(());
        }
        let seeds = self.fresh_seeds(count);
        let mut present = self.measure(&self.load(&self.policy)?, seeds.clone())?;
        for proposal in proposals {
            let policy = with(&self.policy, &proposal);
            let values = match self.load(&policy).and_then(|it| self.measure(&it, seeds.clone())) {
                Ok(values) => values,
                // A rule's goal may meet an error in a situation that no sample showed.
                Err(Halt::Error(_)) => {
                    self.refuted.push(self.text(&policy));
                    continue;
                }
                Err(halt) => return Err(halt),
            };
            let change = Comparison::of(&present, &values).change;
            let error = change.interval().map_or(0.0, |(low, high)| (high - low) / 4.0);
            let is_refit =
                self.policy.contains_key(&proposal.kind) && change.mean * self.aim.1 >= 0.0;
            if is_refit || change.mean * self.aim.1 > error {
                self.evidence.adopt(&proposal);
                (self.policy, present) = (policy, values);
            } else if change.mean * self.aim.1 <= 0.0 {
                self.refuted.push(self.text(&policy));
            }
        }
        Ok(())
    }

    /// Before and after, with all the budget that is left.
    fn trial(&mut self) -> Result<(Comparison, Range<u64>), Halt> {
        let seeds = self.fresh_seeds((self.question.budget - self.runs) / 2);
        let before = self.measure(&self.original.clone(), seeds.clone())?;
        let trial = if self.policy.is_empty() {
            Comparison::unchanged(Estimate::of(before).expect("a trial has seeds"))
        } else {
            Comparison::of(&before, &self.measure(&self.load(&self.policy)?, seeds.clone())?)
        };
        Ok((trial, seeds))
    }
}

fn failed(reason: &str, seed: u64) -> Halt {
    Halt::Error(Error::Failed(format!("error: a run from seed {seed} failed: {reason}")))
}
