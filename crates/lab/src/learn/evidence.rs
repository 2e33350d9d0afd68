//! All that has been measured so far, what it makes worth measuring next, and what it proposes.

use std::collections::BTreeMap;

use super::fit::Table;
use super::rule::Rule;
use super::survey::{Arm, Finding, Findings, Kind};

/// The most samples of one experiment that are kept.
const MAX_SAMPLES: usize = 50_000;
/// What a sample still weighs after another kind's rules have changed.
const FADING: f64 = 0.6;
/// How often all interest may be doubled, so that a run has an experiment.
const DOUBLINGS: usize = 6;
/// How many times more a kind is measured once it has a rule with a condition, whose limit is yet to be made exact.
const REFINING: f64 = 5.0;

#[derive(Default)]
pub(super) struct Evidence {
    kinds: BTreeMap<Kind, Record>,
    seeds: u64,
    /// The most that any experiment has changed the measure.
    scale: f64,
}

/// What is known of one kind of decision.
#[derive(Default)]
struct Record {
    /// How many there have been.
    decisions: usize,
    /// In how many runs there were any.
    runs: usize,
    arms: BTreeMap<Arm, Trials>,
    /// The rules as they stood when whole runs last changed them. Those from single decisions go before.
    settled: Vec<Rule>,
}

#[derive(Default)]
struct Trials {
    table: Table,
    /// The total of what the best other choice gained, where it gained.
    gained: f64,
}

/// Other rules for one kind of decision.
pub(super) struct Proposal {
    pub(super) kind: Kind,
    pub(super) rules: Vec<Rule>,
    arm: Arm,
    /// What it should gain in a run.
    gain: f64,
}

impl Evidence {
    pub(super) fn add(&mut self, Findings { counts, results, .. }: Findings) {
        self.seeds += 1;
        for (kind, count) in counts {
            let record = self.kinds.entry(kind).or_default();
            record.decisions += count;
            record.runs += 1;
        }
        for Finding { kind, arm, sample, readings } in results {
            let trials = self.kinds.entry(kind).or_default().arms.entry(arm).or_default();
            trials.table.is_of_runs = arm == Arm::Every;
            let gains = sample.worths.iter().map(|it| it.1 - sample.worths[0].1);
            self.scale = gains.clone().fold(self.scale, |most, gain| most.max(gain.abs()));
            if trials.table.samples.len() < MAX_SAMPLES {
                trials.gained += gains.fold(0.0, f64::max);
                trials.table.add(sample, readings);
            }
        }
    }

    pub(super) fn has_decisions(&self) -> bool {
        !self.kinds.is_empty()
    }

    /// The chance that each experiment is wanted: in proportion to what it has gained when it has
    /// gained, as if it had once gained the most. So one that is seldom tried comes round again.
    pub(super) fn interest(
        &self,
        policy: &BTreeMap<Kind, Vec<Rule>>,
    ) -> BTreeMap<(Kind, Arm), f64> {
        let mut interest = BTreeMap::new();
        for (kind, record) in &self.kinds {
            let is_conditional =
                policy.get(kind).into_iter().flatten().any(|it| !it.conditions.is_empty());
            let favour = if is_conditional { REFINING } else { 1.0 };
            for (&arm, Trials { table, gained }) in &record.arms {
                let count = table.samples.len();
                let promise =
                    favour * (gained + self.scale.max(f64::MIN_POSITIVE)) / (count + 1) as f64;
                // Where a run has but one such decision, the two arms are the same.
                let is_needless =
                    count == MAX_SAMPLES || arm == Arm::Every && record.decisions == record.runs;
                interest.insert(
                    (kind.clone(), arm),
                    if is_needless { promise / 100.0 } else { promise },
                );
            }
        }
        let most = interest.values().copied().fold(0.0, f64::max);
        interest.values_mut().for_each(|it| *it = (2.0 * *it / most).min(1.0));
        // If the best are rare, the others fill the runs that lack them.
        for _ in 0..DOUBLINGS {
            let tried = interest.iter().map(|((kind, _), it)| it * self.kinds[kind].runs as f64);
            if tried.sum::<f64>() < self.seeds as f64 {
                interest.values_mut().for_each(|it| *it = (2.0 * *it).min(1.0));
            }
        }
        interest
    }

    /// The changes to a policy that the evidence favours, the most promising first.
    pub(super) fn proposals(&self, policy: &BTreeMap<Kind, Vec<Rule>>) -> Vec<Proposal> {
        let mut proposals = Vec::new();
        for (kind, record) in &self.kinds {
            let present = policy.get(kind).map_or(&[][..], Vec::as_slice);
            for (&arm, Trials { table, .. }) in &record.arms {
                let (rules, total) = match arm {
                    Arm::One => {
                        let rules = table.fit(&record.settled);
                        let total = record.decisions as f64 * table.mean_gain(&rules, present);
                        (rules, total)
                    }
                    Arm::Every => {
                        let rules = table.fit(&[]);
                        let total = record.runs as f64 * table.mean_gain(&rules, &record.settled);
                        (rules, total)
                    }
                };
                let gain = total / self.seeds as f64;
                proposals.extend((gain > 0.0).then(|| Proposal {
                    kind: kind.clone(),
                    rules,
                    arm,
                    gain,
                }));
            }
        }
        proposals.sort_by(|a, b| b.gain.total_cmp(&a.gain));
        proposals
    }

    /// Takes in that the policy has changed, and with it what every other choice is worth. What a whole
    /// run's choices are worth does not depend on their own kind's rules.
    pub(super) fn adopt(&mut self, proposal: &Proposal) {
        for (kind, record) in &mut self.kinds {
            if *kind != proposal.kind {
                let samples = record.arms.values_mut().flat_map(|it| &mut it.table.samples);
                samples.for_each(|sample| sample.weight *= FADING);
            } else if proposal.arm == Arm::Every {
                record.settled.clone_from(&proposal.rules);
                record.arms.remove(&Arm::One);
            }
        }
    }
}
