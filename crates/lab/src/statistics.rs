//! Means, and their confidence intervals.

use serde::Serialize;
use statrs::distribution::{ContinuousCDF, StudentsT};

/// A running mean and variance (Welford's method).
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Tally {
    pub(crate) count: u64,
    mean: f64,
    squares: f64,
}

/// A mean, with Student's 95% interval. One value alone gives an interval of no width.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Estimate {
    /// The mean.
    pub mean: f64,
    /// The interval's lower end.
    pub low: f64,
    /// Its upper end.
    pub high: f64,
}

impl Tally {
    pub(crate) fn add(&mut self, value: f64) {
        let before = value - self.mean;
        self.count += 1;
        self.mean += before / self.count as f64;
        self.squares += before * (value - self.mean);
    }

    pub(crate) fn estimate(&self) -> Option<Estimate> {
        let (count, mean) = (self.count as f64, self.mean);
        // Past this many degrees of freedom t no longer changes, and its computation loses precision.
        let student = StudentsT::new(0.0, 1.0, (count - 1.0).min(50_000.0))
            .ok()
            .filter(|_| self.squares > 0.0);
        let reach = student
            .map_or(0.0, |t| t.inverse_cdf(0.975) * (self.squares / (count - 1.0) / count).sqrt());
        (self.count > 0).then_some(Estimate { mean, low: mean - reach, high: mean + reach })
    }
}

impl FromIterator<f64> for Tally {
    fn from_iter<I: IntoIterator<Item = f64>>(values: I) -> Self {
        let mut tally = Self::default();
        values.into_iter().for_each(|value| tally.add(value));
        tally
    }
}

/// A figure to twelve significant digits, which hides the noise of floating point.
pub(crate) fn tidy(value: f64) -> f64 {
    format!("{value:.11e}").parse().map_or(value, |rounded: f64| rounded + 0.0)
}

#[cfg(test)]
mod tests {
    use approx::assert_abs_diff_eq;

    use super::*;

    #[test]
    fn intervals_agree_with_a_table_of_students_t() {
        // For 1 to n the variance is n(n + 1)/12.
        for (count, t) in [(2_u32, 12.7062), (5, 2.7764), (31, 2.0423), (1_000_001, 1.96)] {
            let Estimate { mean, high, .. } =
                (1..=count).map(f64::from).collect::<Tally>().estimate().unwrap();
            assert_abs_diff_eq!(
                (high - mean) / ((f64::from(count) + 1.0) / 12.0).sqrt(),
                t,
                epsilon = 1e-4
            );
        }
    }
}
