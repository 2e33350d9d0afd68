//! All that has been measured so far, what it makes worth measuring next, and what it proposes.

use std::collections::BTreeMap;

use consa_mind::Choice;
use itertools::Itertools;

use super::fit::{Gain, Table};
use super::rule::Rule;
use super::survey::{Arm, Finding, Findings, Kind};

/// The most decisions of one kind that are kept.
const MAX_SAMPLES: usize = 50_000;
/// What a finding still weighs after another kind's rules have changed.
const FADING: f64 = 0.6;
/// The standard errors by which one choice for every decision of a kind must gain, to be proposed.
const MARGIN: f64 = 1.5;

#[derive(Default)]
pub(super) struct Evidence {
    pub(super) kinds: BTreeMap<Kind, Record>,
    seeds: u64,
    /// The most that any experiment has changed the measure.
    scale: f64,
}

/// What is known of one kind of decision.
#[derive(Default)]
pub(super) struct Record {
    /// How many there have been, and in how many runs.
    decisions: usize,
    runs: usize,
    table: Table,
    /// For each choice: what runs gained if every decision made it, each with its weight.
    sweeping: BTreeMap<Choice, Vec<(f64, f64)>>,
    /// For each arm: how many experiments there have been, and the total of what they gained.
    promise: BTreeMap<Arm, (f64, f64)>,
    /// The rule that such runs have borne out, to which the fitted ones are exceptions.
    general: Vec<Rule>,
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
            (record.decisions, record.runs) = (record.decisions + count, record.runs + 1);
        }
        for (kind, finding) in results {
            let record = self.kinds.entry(kind).or_default();
            let (arm, gains) = match finding {
                Finding::One(taken, sample, readings) => {
                    let base = sample.worths.iter().find(|it| it.0 == taken).map_or(0.0, |it| it.1);
                    let gains = sample.worths.iter().map(|it| it.1 - base).collect_vec();
                    if record.table.samples.len() < MAX_SAMPLES {
                        record.table.add(sample, readings);
                    }
                    (Arm::One, gains)
                }
                Finding::Every(choice, gain) => {
                    record.sweeping.entry(choice).or_default().push((gain, 1.0));
                    (Arm::Every, vec![gain])
                }
            };
            self.scale = gains.iter().fold(self.scale, |most, gain| most.max(gain.abs()));
            let (count, total) = record.promise.entry(arm).or_default();
            (*count, *total) = (*count + 1.0, *total + gains.into_iter().fold(0.0, f64::max));
        }
    }

    /// The chance that each experiment is wanted: in proportion to what it has gained when it has
    /// gained, as if it had once gained the most. So one that is seldom tried comes round again.
    pub(super) fn interest(&self) -> BTreeMap<(Kind, Arm), f64> {
        let mut interest = BTreeMap::new();
        for (kind, record) in &self.kinds {
            for (&arm, &(count, total)) in &record.promise {
                let is_harmful = |gains: &Vec<(f64, f64)>| weighted(gains).assured(-2.0) <= 0.0;
                let share = match arm {
                    Arm::One if record.table.samples.len() >= MAX_SAMPLES => 0.01,
                    Arm::Every if record.sweeping.values().all(is_harmful) => 0.1,
                    Arm::Every => 0.5,
                    Arm::One => 1.0,
                };
                let promise = (total + self.scale.max(f64::MIN_POSITIVE)) / (count + 1.0);
                interest.insert((kind.clone(), arm), share * promise);
            }
        }
        let most = interest.values().copied().fold(0.0, f64::max);
        interest.values_mut().for_each(|it| *it = (2.0 * *it / most).min(1.0));
        interest
    }

    /// The changes to a policy that the evidence favours, the most promising first.
    pub(super) fn proposals(&self, policy: &BTreeMap<Kind, Vec<Rule>>) -> Vec<Proposal> {
        let mut proposals = Vec::new();
        for (kind, record) in &self.kinds {
            let present = policy.get(kind).map_or(&[][..], Vec::as_slice);
            let [decisions, runs] =
                [record.decisions, record.runs].map(|it| it as f64 / self.seeds as f64);
            let rules = record.table.fit(&record.general);
            let gain = decisions * record.table.mean_gain(&rules, present);
            proposals.push(Proposal { kind: kind.clone(), rules, arm: Arm::One, gain });
            for (&choice, gains) in &record.sweeping {
                let (total, weight) = (weighted(gains), gains.iter().map(|it| it.1).sum::<f64>());
                let rules = vec![Rule { choice, conditions: Vec::new(), evidence: (0, 0.0) }];
                if total.assured(MARGIN) > 0.0 {
                    let gain = runs * total.0 / weight;
                    proposals.push(Proposal { kind: kind.clone(), rules, arm: Arm::Every, gain });
                }
            }
        }
        proposals.retain(|it| it.gain > 0.0);
        proposals.sort_by(|a, b| b.gain.total_cmp(&a.gain));
        proposals
    }

    /// Takes in that the policy has changed, and with it what every other choice is worth.
    pub(super) fn adopt(&mut self, proposal: &Proposal) {
        for (kind, record) in &mut self.kinds {
            if *kind != proposal.kind {
                record.table.samples.iter_mut().for_each(|it| it.weight *= FADING);
                record.sweeping.values_mut().flatten().for_each(|it| it.1 *= FADING);
                continue;
            }
            record.sweeping.clear();
            if proposal.arm == Arm::Every {
                (record.table, record.general) = (Table::default(), proposal.rules.clone());
                record.promise.clear();
            }
        }
    }
}

fn weighted(gains: &[(f64, f64)]) -> Gain {
    gains.iter().map(|(gain, weight)| gain * weight).fold(Gain::default(), Gain::plus)
}
