//! Fitting a short list of rules to decisions whose choices have each been tried.
//!
//! This is not classification. A sample gives the worth of every choice, a wrong choice costs what it
//! loses, and most of that is noise. So each rule is the one with the greatest *assured* gain: its
//! total, less some standard errors of that, and more of them the more inputs it was picked from.

use std::collections::{BTreeMap, BTreeSet};

use consa_mind::Choice;
use itertools::Itertools;

use super::inputs::{Input, Reading};
use super::rule::{Basis, Rule, Test, roundest};

const MAX_RULES: usize = 8;
/// A number that takes no more values than this may be tested for one of them.
const MAX_VALUES: usize = 12;
/// The standard errors by which a rule with no condition must gain.
const LEAST_MARGIN: f64 = 1.5;
/// About how many independent tests one input offers.
const TESTS: f64 = 3.0;

type Condition = (Input, Test);
/// An input, and its readings.
type Column<'t> = (&'t Input, &'t [(usize, Reading)]);

/// A decision, or all those of one kind in a run, with the measure that came of each choice.
pub(super) struct Sample {
    /// The choice that is made where no learned rule applies. There is none for a run whose
    /// decisions then differ, and its worth is that of the run as it was.
    pub(super) fallback: Option<Choice>,
    /// More is better.
    pub(super) worths: Vec<(Option<Choice>, f64)>,
    /// How many decisions it stands for. It fades as the rest of the policy changes.
    pub(super) weight: f64,
}

/// The samples of one kind of decision, and each input's readings by the sample's place.
#[derive(Default)]
pub(super) struct Table {
    pub(super) samples: Vec<Sample>,
    /// Whether each is of a whole run.
    pub(super) is_of_runs: bool,
    columns: BTreeMap<Input, Vec<(usize, Reading)>>,
    broken: BTreeSet<Input>,
}

/// The total of some gains, and of their squares.
#[derive(Clone, Copy, Default)]
struct Gain(f64, f64);

impl Gain {
    fn plus(self, gain: f64) -> Self {
        Self(self.0 + gain, self.1 + gain * gain)
    }

    /// A rule that rests on a few lucky samples has none, however large they are.
    fn assured(self, margin: f64) -> f64 {
        self.0 - margin * self.1.sqrt()
    }
}

impl Sample {
    /// What one choice gains over another.
    fn gain(&self, choice: Option<Choice>, over: Option<Choice>) -> f64 {
        let worth = |choice| self.worths.iter().find(|it| it.0 == choice).map(|it| it.1);
        worth(choice).zip(worth(over)).map_or(0.0, |(new, old)| new - old)
    }
}

impl Table {
    pub(super) fn add(&mut self, sample: Sample, readings: Vec<(Input, Reading)>) {
        for (input, reading) in readings {
            if reading == Reading::Broken {
                self.columns.remove(&input);
                self.broken.insert(input);
            } else if !self.broken.contains(&input) {
                let column = self.columns.entry(input).or_default();
                if column.last().is_none_or(|last| last.0 < self.samples.len()) {
                    column.push((self.samples.len(), reading));
                }
            }
        }
        self.samples.push(sample);
    }

    fn passing(&self, conditions: &[Condition]) -> Vec<bool> {
        let mut passed = vec![0; self.samples.len()];
        for (input, test) in conditions {
            for &(place, reading) in self.columns.get(input).into_iter().flatten() {
                passed[place] += usize::from(test.passes(reading));
            }
        }
        passed.into_iter().map(|count| count == conditions.len()).collect()
    }

    /// The choice that some rules make in each sample. The first that applies wins.
    fn choices(&self, rules: &[Rule]) -> Vec<Option<Choice>> {
        let mut choices = self.samples.iter().map(|it| it.fallback).collect_vec();
        for rule in rules.iter().rev() {
            let passing = self.passing(&rule.conditions).into_iter();
            passing.positions(|it| it).for_each(|place| choices[place] = Some(rule.choice));
        }
        choices
    }

    /// For each sample: what one list of rules gains over another, unless they choose alike.
    fn gains(&self, new: &[Rule], old: &[Rule]) -> Vec<Option<f64>> {
        let choices = self.choices(new).into_iter().zip(self.choices(old));
        let gain = |(sample, (new, old)): (&Sample, _)| (new != old).then(|| sample.gain(new, old));
        self.samples.iter().zip(choices).map(gain).collect()
    }

    fn total(&self, gains: &[Option<f64>]) -> Gain {
        let weighted =
            self.samples.iter().zip(gains).filter_map(|(it, gain)| Some(it.weight * (*gain)?));
        weighted.fold(Gain::default(), Gain::plus)
    }

    /// What one list of rules gains over another in the mean decision.
    pub(super) fn mean_gain(&self, new: &[Rule], old: &[Rule]) -> f64 {
        self.total(&self.gains(new, old)).0 / self.samples.iter().map(|it| it.weight).sum::<f64>()
    }

    /// The rules that stand before the `last` ones. Each is an exception to those that follow it.
    pub(super) fn fit(&self, last: &[Rule]) -> Vec<Rule> {
        let (mut rules, varying) = (last.to_vec(), self.varying());
        let choices = self.samples.iter().flat_map(|it| &it.worths).filter_map(|it| it.0);
        let choices = BTreeSet::from_iter(choices);
        for _ in 0..MAX_RULES {
            let present = self.choices(&rules);
            let found = choices.iter().map(|&choice| self.best_rule(choice, &present, &varying));
            match found.rev().max_by(|a, b| a.0.total_cmp(&b.0)) {
                Some((assured, rule)) if assured > 0.0 => rules.insert(0, rule),
                _ => break,
            }
        }
        // A later rule may have left an earlier one nothing to do.
        for place in (0..rules.len() - last.len()).rev() {
            let without = [&rules[..place], &rules[place + 1..]].concat();
            let gains = self.gains(&rules, &without);
            let changed = self.samples.iter().zip(&gains).filter(|it| it.1.is_some());
            let changed = changed.map(|it| it.0).collect_vec();
            let total = self.total(&gains);
            let mean = total.0 / changed.iter().map(|it| it.weight).sum::<f64>();
            let is_of_runs = self.is_of_runs;
            rules[place].evidence = Basis { changed: changed.len(), is_of_runs, mean };
            if total.assured(1.0) <= 0.0 {
                rules = without;
            }
        }
        rules
    }

    /// The inputs that tell samples apart, the simplest first. Of those that read alike, one is enough.
    fn varying(&self) -> Vec<Column<'_>> {
        let varies = |column: &[(usize, Reading)]| {
            column.len() < self.samples.len() || !column.iter().map(|it| it.1).all_equal()
        };
        let size = |it: &Input| it.goal.size() + it.context.iter().map(|it| it.size()).sum::<u32>();
        let mut kept: Vec<Column<'_>> = Vec::new();
        for (input, column) in self.columns.iter().sorted_by_key(|(input, _)| size(input)) {
            if varies(column) && kept.iter().all(|known| known.1 != column) {
                kept.push((input, column));
            }
        }
        kept
    }

    /// The best rule for a choice, with its assured gain over the `present` choices.
    fn best_rule(
        &self,
        choice: Choice,
        present: &[Option<Choice>],
        inputs: &[Column<'_>],
    ) -> (f64, Rule) {
        let gain = |(it, &old): (&Sample, _)| it.weight * it.gain(Some(choice), old);
        let gains = self.samples.iter().zip(present).map(gain).collect_vec();
        let all = gains.iter().copied().fold(Gain::default(), Gain::plus);
        let margin = (2.0 * libm::log(1.0 + TESTS * inputs.len() as f64)).sqrt().max(LEAST_MARGIN);
        let beside = |other: &Condition| {
            let passing = self.passing(std::slice::from_ref(other));
            let gains = gains.iter().zip(passing).map(|(&gain, it)| if it { gain } else { 0.0 });
            // There are as many pairs as the square of the tests.
            best_condition(inputs, &gains.collect_vec(), margin * std::f64::consts::SQRT_2)
        };
        let single = best_condition(inputs, &gains, margin);
        let mut found = vec![(all.assured(LEAST_MARGIN), Vec::new())];
        found.extend(single.clone().map(|(assured, condition)| (assured, vec![condition])));
        // A condition that does not pay alone may with another, so a pair also starts from the one
        // under which the choice does best against its own mean. Each is then chosen again, given the other.
        let centred = gains.iter().map(|gain| gain - all.0 / gains.len() as f64).collect_vec();
        for (_, start) in single.into_iter().chain(best_condition(inputs, &centred, margin)) {
            found.extend(beside(&start).and_then(|(_, second)| {
                let (assured, first) = beside(&second)?;
                Some((assured, vec![first, second]))
            }));
        }
        let (assured, mut conditions) = first_best(found.into_iter()).unwrap_or_default();
        conditions.sort_by(|a, b| a.0.cmp(&b.0));
        (assured, Rule { choice, conditions, evidence: Basis::default() })
    }
}

fn first_best<T>(scored: impl Iterator<Item = (f64, T)>) -> Option<(f64, T)> {
    scored.reduce(|best, next| if next.0 > best.0 { next } else { best })
}

fn best_condition(inputs: &[Column<'_>], gains: &[f64], margin: f64) -> Option<(f64, Condition)> {
    let tests = inputs.iter().flat_map(|&(input, column)| {
        best_tests(column, gains, margin).map(move |(assured, test)| (assured, (input, test)))
    });
    first_best(tests).map(|(assured, (input, test))| (assured, (input.clone(), test)))
}

/// The best test of each form on one input, with its assured gain.
fn best_tests(
    column: &[(usize, Reading)],
    gains: &[f64],
    margin: f64,
) -> impl Iterator<Item = (f64, Test)> + use<> {
    let truths = [true, false].map(|truth| {
        let passing = column.iter().filter(|it| it.1 == Reading::Truth(truth));
        let gain = passing.map(|it| gains[it.0]).fold(Gain::default(), Gain::plus);
        (gain.1 > 0.0).then(|| (gain.assured(margin), Test::Is(truth)))
    });
    let limits = [false, true].map(|is_lower| {
        // With the signs turned, a lower limit is an upper one.
        let value = |reading| match (reading, is_lower) {
            (Reading::Range(least, _), false) => Some(least),
            (Reading::Range(_, most) | Reading::Count(most), true) => Some(-most),
            _ => None,
        };
        let values = column.iter().filter_map(|&(place, it)| Some((value(it)?, gains[place])));
        let values = values.sorted_by(|a, b| a.0.total_cmp(&b.0));
        let (mut gain, mut best) = (Gain::default(), None::<(f64, f64, f64)>);
        for ((here, more), (next, _)) in values.tuple_windows() {
            gain = gain.plus(more);
            if here < next && gain.1 > 0.0 && best.is_none_or(|it| gain.assured(margin) > it.0) {
                best = Some((gain.assured(margin), here, next));
            }
        }
        best.map(|(assured, here, next)| match is_lower {
            true => (assured, Test::AtLeast(roundest(-next, -here))),
            false => (assured, Test::Below(roundest(here, next))),
        })
    });
    let single = |&(place, reading): &(usize, Reading)| match reading {
        Reading::Range(least, most) if least == most => Some((least, gains[place])),
        _ => None,
    };
    let values = column.iter().map(single).collect::<Option<Vec<_>>>().unwrap_or_default();
    let values = values.into_iter().sorted_by(|a, b| a.0.total_cmp(&b.0)).collect_vec();
    let groups = values.chunk_by(|a, b| a.0 == b.0).collect_vec();
    let equals = groups.iter().filter(|_| groups.len() <= MAX_VALUES).filter_map(|group| {
        let gain = group.iter().map(|it| it.1).fold(Gain::default(), Gain::plus);
        (gain.1 > 0.0).then(|| (gain.assured(margin), Test::Equals(group[0].0)))
    });
    truths.into_iter().chain(limits).flatten().chain(equals.collect_vec())
}

#[cfg(test)]
mod tests {
    use consa_logic::{Term, term};
    use rand::{Rng, SeedableRng};
    use rand_pcg::Pcg64;

    use super::*;

    /// The clauses fitted to decisions with twenty numbers each, of which `worth` says what silence gains.
    fn fitted(seed: u64, worth: impl Fn(&[f64]) -> f64) -> Vec<String> {
        let (mut random, mut table) = (Pcg64::seed_from_u64(seed), Table::default());
        for _ in 0..2000 {
            let numbers = (0..20).map(|_| f64::from(random.random_range(0..10))).collect_vec();
            let silent = worth(&numbers) + random.random_range(-2.0..2.0);
            let readings = numbers.iter().enumerate().map(|(n, &number)| {
                let goal = term!("dial", n as f64, Term::Var(0));
                (Input { context: Vec::new(), goal }, Reading::Range(number, number))
            });
            let worths = vec![(None, 0.0), (Some(Choice::Silent), silent)];
            table.add(Sample { fallback: None, worths, weight: 1.0 }, readings.collect());
        }
        table.fit(&[]).iter().map(|rule| rule.clause(&(None, term!("report")), None)).collect()
    }

    #[test]
    fn a_planted_rule_is_found_in_noise() {
        let rules = fitted(1, |it| if it[3] < 4.0 && it[11] >= 5.0 { 1.0 } else { -1.0 });
        assert_eq!(
            rules,
            ["advised(none, report, silent) :- dial(3,X), X < 4, dial(11,Y), Y >= 5."]
        );
    }

    #[test]
    fn noise_alone_seldom_gives_a_rule() {
        let fooled = (0..20).filter(|&seed| !fitted(seed, |_| -0.05).is_empty()).count();
        assert!(fooled <= 4, "{fooled} of 20");
    }
}
