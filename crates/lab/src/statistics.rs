//! Means, and their 95% confidence intervals.
//!
//! A *rate* is a measure that is only ever 0 or 1. Its spread follows from its mean, so it has an
//! interval even if every run agrees. Any other measure's spread must be seen in the runs.

use serde::Serialize;
use statrs::distribution::{Beta, ContinuousCDF, Normal, StudentsT};

/// The chance that an interval may miss on each side.
const TAIL: f64 = 0.025;
/// Figures that differ by less than this share of their size differ only by rounding.
const ROUNDING: f64 = 1e-11;

/// A mean, with its 95% interval if the values give one. One value gives none. Nor do equal values
/// unless they are a rate's, since they say nothing of how far off a rare one might be.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Estimate {
    /// The mean.
    pub mean: f64,
    /// The interval's lower end.
    pub low: Option<f64>,
    /// Its upper end.
    pub high: Option<f64>,
}

/// One measure under two conditions, on the same seeds.
#[derive(Clone, Copy, Debug)]
pub struct Comparison {
    /// The measure under the first.
    pub before: Estimate,
    /// Under the second.
    pub after: Estimate,
    /// After less before, seed by seed.
    pub change: Estimate,
    /// Whether noise does not explain that change.
    pub is_clear: bool,
    /// Whether the two agree on every seed.
    pub is_same: bool,
}

/// A running mean and variance (Welford's method).
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Tally {
    pub(crate) count: u64,
    mean: f64,
    squares: f64,
    /// Whether any value was neither 0 nor 1.
    has_others: bool,
}

impl Estimate {
    /// The estimate from some values, if there are any.
    pub fn of(values: impl IntoIterator<Item = f64>) -> Option<Self> {
        let tally = Tally::from_iter(values);
        tally.estimate(tally.is_rate())
    }

    fn new(mean: f64, interval: Option<[f64; 2]>) -> Self {
        let [low, high] = [0, 1].map(|end| interval.map(|ends| tidy(ends[end])));
        Self { mean: tidy(mean), low, high }
    }

    /// Both ends of the interval.
    pub fn interval(self) -> Option<(f64, f64)> {
        self.low.zip(self.high)
    }

    /// How many decimals show the interval's width to three digits.
    pub fn decimals(self) -> usize {
        let width = self.interval().map(|(low, high)| high - low).filter(|&width| width > 0.0);
        width.map_or(0, |width| (2.0 - libm::log10(width).floor()) as usize)
    }
}

impl Comparison {
    /// Compares two lists of values, seed by seed. There must be at least one seed.
    pub(crate) fn of(before: &[f64], after: &[f64]) -> Self {
        let both = || before.iter().chain(after).copied();
        let is_rate = Tally::from_iter(both()).is_rate();
        let changes: Tally = after.iter().zip(before).map(|(new, old)| new - old).collect();
        // A difference is as rough as the figures that it came from, however small it is itself.
        let size = both().map(f64::abs).fold(0.0, f64::max);
        let (mean, interval) = changes.as_changes(is_rate, size);
        // Of the same change on every seed, the sign test asks how often a coin falls one way.
        let is_unanimous = mean != 0.0 && libm::pow(0.5, changes.count as f64) < TAIL;
        let [before, after] = [before, after].map(|values| {
            Tally::from_iter(values.iter().copied()).estimate(is_rate).expect("there are seeds")
        });
        Self {
            before,
            after,
            change: Estimate::new(mean, interval),
            is_same: mean == 0.0 && changes.student(size).is_none(),
            is_clear: interval.map_or(is_unanimous, |[low, high]| low > 0.0 || high < 0.0),
        }
    }

    /// A condition against itself. On the same seeds its change is 0 for certain.
    pub fn unchanged(before: Estimate) -> Self {
        Self {
            before,
            after: before,
            change: Estimate::new(0.0, Some([0.0; 2])),
            is_clear: false,
            is_same: true,
        }
    }
}

impl Tally {
    pub(crate) fn add(&mut self, value: f64) {
        let before = value - self.mean;
        self.count += 1;
        self.mean += before / self.count as f64;
        self.squares += before * (value - self.mean);
        self.has_others |= value != 0.0 && value != 1.0;
    }

    pub(crate) fn is_rate(&self) -> bool {
        !self.has_others
    }

    pub(crate) fn varies(&self) -> bool {
        self.squares > 0.0
    }

    /// A few values of a count may all be 0 or 1 by chance, so `is_rate` should come from all that
    /// is known of the measure.
    pub(crate) fn estimate(&self, is_rate: bool) -> Option<Estimate> {
        let interval = if is_rate { self.clopper_pearson() } else { self.student(self.mean.abs()) };
        (self.count > 0).then(|| Estimate::new(self.mean, interval))
    }

    /// The estimate from changes in a measure, seed by seed, given `all` of that measure's values.
    pub(crate) fn change(&self, all: &Self) -> Option<Estimate> {
        let size = all.mean.abs() + all.squares.sqrt() / (all.count as f64).sqrt();
        let (mean, interval) = self.as_changes(all.is_rate(), size);
        (self.count > 0).then(|| Estimate::new(mean, interval))
    }

    /// The mean and interval of changes in a measure whose figures are of this `size`.
    fn as_changes(&self, is_rate: bool, size: f64) -> (f64, Option<[f64; 2]>) {
        let mean = if self.mean.abs() > ROUNDING * size { self.mean } else { 0.0 };
        (mean, if is_rate { self.bonett_price() } else { self.student(size) })
    }

    /// Student's interval, unless its width is lost in the rounding of figures of this `size`.
    fn student(&self, size: f64) -> Option<[f64; 2]> {
        let count = self.count as f64;
        // Past this many degrees of freedom t no longer changes, and its computation loses precision.
        let student =
            StudentsT::new(0.0, 1.0, (count - 1.0).min(50_000.0)).ok().filter(|_| self.varies())?;
        let reach = student.inverse_cdf(1.0 - TAIL) * (self.squares / (count - 1.0) / count).sqrt();
        (reach > ROUNDING * size).then_some([self.mean - reach, self.mean + reach])
    }

    /// The exact interval of a rate, which covers at least 95% whatever the rate and the count.
    fn clopper_pearson(&self) -> Option<[f64; 2]> {
        let (count, ones) = (self.count as f64, (self.mean * self.count as f64).round());
        (self.count > 1).then(|| [least_rate(ones, count), 1.0 - least_rate(count - ones, count)])
    }

    /// The interval of a rate's changes, which are -1, 0 or 1: the normal one, as if one more seed
    /// had gone up and one more down.
    fn bonett_price(&self) -> Option<[f64; 2]> {
        let mut padded = *self;
        [-1.0, 1.0].into_iter().for_each(|change| padded.add(change));
        let reach = Normal::standard().inverse_cdf(1.0 - TAIL) * padded.squares.sqrt()
            / padded.count as f64;
        (self.count > 1).then(|| [(padded.mean - reach).max(-1.0), (padded.mean + reach).min(1.0)])
    }
}

impl FromIterator<f64> for Tally {
    fn from_iter<I: IntoIterator<Item = f64>>(values: I) -> Self {
        let mut tally = Self::default();
        values.into_iter().for_each(|value| tally.add(value));
        tally
    }
}

/// The least rate that gives so many ones, or more, with the chance `TAIL`.
fn least_rate(ones: f64, count: f64) -> f64 {
    if ones == count {
        return libm::pow(TAIL, 1.0 / count);
    }
    let Ok(beta) = Beta::new(ones, count - ones + 1.0) else { return 0.0 };
    // By bisection, because `inverse_cdf` may never return for a count in the millions.
    let halve = |(low, high): (f64, f64), _| {
        let middle = low.midpoint(high);
        if beta.cdf(middle) < TAIL { (middle, high) } else { (low, middle) }
    };
    (0..50).fold((0.0, ones / count), halve).0
}

/// A figure to twelve significant digits, which hides the noise of floating point.
pub(crate) fn tidy(value: f64) -> f64 {
    format!("{value:.11e}").parse().map_or(value, |rounded: f64| rounded + 0.0)
}

#[cfg(test)]
mod tests {
    use approx::{assert_abs_diff_eq, assert_relative_eq};
    use rand::{Rng, SeedableRng};
    use rand_pcg::Pcg64;

    use super::*;

    /// The share of 2,000 estimates whose intervals hold the truth. One with no interval misses.
    fn coverage(truth: f64, mut estimate: impl FnMut(&mut Pcg64) -> Estimate) -> f64 {
        let mut random = Pcg64::seed_from_u64(1);
        let holds = |(low, high)| (low..=high).contains(&truth);
        let hits = (0..2000).filter(|_| estimate(&mut random).interval().is_some_and(holds));
        hits.count() as f64 / 2000.0
    }

    fn rate(ones: u64, count: u64) -> (f64, f64) {
        let tally = Tally { count, mean: ones as f64 / count as f64, ..Tally::default() };
        tally.estimate(true).unwrap().interval().unwrap()
    }

    #[test]
    fn intervals_agree_with_a_table_of_students_t() {
        // For 1 to n the variance is n(n + 1)/12.
        for (count, t) in [(2_u32, 12.7062), (5, 2.7764), (31, 2.0423), (1_000_001, 1.96)] {
            let Estimate { mean, high, .. } = Estimate::of((1..=count).map(f64::from)).unwrap();
            assert_abs_diff_eq!(
                (high.unwrap() - mean) / ((f64::from(count) + 1.0) / 12.0).sqrt(),
                t,
                epsilon = 1e-4
            );
        }
    }

    #[test]
    fn a_rates_interval_agrees_with_closed_forms_up_to_the_largest_sweep() {
        for count in [2, 20, 1000, 10_000_000, 10_000_000_000] {
            // The rate at which no run at all has a 1, one time in forty.
            let most = -libm::expm1(libm::log(0.025) / count as f64);
            assert_eq!((rate(0, count).0, rate(count, count).1), (0.0, 1.0));
            assert_relative_eq!(rate(0, count).1, most, max_relative = 1e-4);
            assert_relative_eq!(rate(count, count).0, 1.0 - most, max_relative = 1e-9);
            // And that at which some run has one, as seldom.
            let least = -libm::expm1(libm::log(0.975) / count as f64);
            assert_relative_eq!(rate(1, count).0, least, max_relative = 1e-3);
        }
        for count in [100_000, 10_000_000, 10_000_000_000] {
            let ((low, high), reach) = (rate(count / 5, count), 1.96 * 0.4 / (count as f64).sqrt());
            assert_relative_eq!(0.2 - low, reach, max_relative = 0.01);
            assert_relative_eq!(high - 0.2, reach, max_relative = 0.01);
        }
    }

    #[test]
    fn a_rates_interval_covers_it_however_near_it_is_to_an_end() {
        for count in [2, 5, 20, 100] {
            for chance in [0.001, 0.05, 0.3, 0.5, 0.8, 0.95, 0.99] {
                let share = coverage(chance, |random| {
                    Estimate::of((0..count).map(|_| random.random_bool(chance).into())).unwrap()
                });
                assert!(share > 0.94, "{count} seeds at {chance}: {share}");
            }
        }
    }

    #[test]
    fn an_ordinary_measures_interval_covers_its_mean() {
        for count in [3, 20, 100] {
            // The total of three draws from 0 to 6 is bell-shaped, round 9.
            let total = |random: &mut Pcg64| (0..3).map(|_| random.random_range(0.0..6.0)).sum();
            let share =
                coverage(9.0, |random| Estimate::of((0..count).map(|_| total(random))).unwrap());
            assert_abs_diff_eq!(share, 0.95, epsilon = 0.02);
        }
    }

    #[test]
    fn the_interval_of_a_change_in_a_rate_covers_it() {
        for count in [3, 20, 150] {
            for (up, down) in [(0.0, 0.0), (0.05, 0.0), (0.01, 0.02), (0.2, 0.2), (0.05, 0.5)] {
                let share = coverage(up - down, |random| {
                    let pair = |luck: f64| (f64::from(luck < down), f64::from(luck >= 1.0 - up));
                    let (before, after): (Vec<_>, Vec<_>) =
                        (0..count).map(|_| pair(random.random())).unzip();
                    Comparison::of(&before, &after).change
                });
                assert!(share > 0.93, "{count} seeds, {up} up and {down} down: {share}");
            }
        }
    }

    #[test]
    fn one_value_has_no_interval_and_nor_have_equal_ones_that_are_no_rate() {
        for values in [&[1.0][..], &[7.5], &[7.5; 20], &[0.3, 0.1 + 0.2, 0.3]] {
            assert_eq!(Estimate::of(values.iter().copied()).unwrap().interval(), None);
        }
    }

    #[test]
    fn the_same_change_on_every_seed_has_no_interval_and_is_clear_from_six_seeds() {
        for (count, step, is_clear) in [(5, 0.001, false), (6, 0.001, true), (50, 0.0, false)] {
            let before: Vec<f64> = (0..count).map(|seed| 1000.1 * f64::from(seed)).collect();
            let after: Vec<f64> = before.iter().map(|value| value + step).collect();
            let comparison = Comparison::of(&before, &after);
            assert_eq!((comparison.change.interval(), comparison.is_clear), (None, is_clear));
        }
    }
}
