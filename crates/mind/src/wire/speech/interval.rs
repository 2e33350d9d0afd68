//! Arithmetic coding, to the single bit (Witten, Neal and Cleary 1987).

const PRECISION: u32 = 48;
const HALF: u64 = 1 << (PRECISION - 1);
const QUARTER: u64 = HALF / 2;

/// The binary fractions that stand for all the choices so far.
pub(super) struct Interval {
    /// The digits that they all start with.
    pub(super) digits: Vec<bool>,
    /// How many more will be the opposite of the next.
    undecided: usize,
    low: u64,
    width: u64,
}

/// Finds the choices that some digits stand for.
pub(super) struct Pointer<'d> {
    pub(super) interval: Interval,
    digits: std::slice::Iter<'d, bool>,
    /// From the low end of the interval.
    offset: u64,
}

impl Interval {
    pub(super) fn new() -> Self {
        Self { digits: Vec::new(), undecided: 0, low: 0, width: 1 << PRECISION }
    }

    fn unit(&self, weights: &[u64]) -> u64 {
        self.width / weights.iter().sum::<u64>()
    }

    /// Narrows it to one of some weighted choices. Gives how far its low end has risen, and how many digits that took.
    pub(super) fn choose(&mut self, weights: &[u64], choice: usize) -> (u64, u32) {
        let unit = self.unit(weights);
        let (rise, mut doublings) = (unit * weights[..choice].iter().sum::<u64>(), 0);
        (self.low, self.width) = (self.low + rise, unit * weights[choice]);
        loop {
            if self.low + self.width <= HALF {
                self.write(false);
            } else if self.low >= HALF {
                self.write(true);
                self.low -= HALF;
            } else if self.low >= QUARTER && self.low + self.width <= HALF + QUARTER {
                self.undecided += 1;
                self.low -= QUARTER;
            } else {
                return (rise, doublings);
            }
            (self.low, self.width, doublings) = (self.low * 2, self.width * 2, doublings + 1);
        }
    }

    fn write(&mut self, digit: bool) {
        self.digits.push(digit);
        self.digits.extend(std::iter::repeat_n(!digit, std::mem::take(&mut self.undecided)));
    }

    pub(super) fn spent(&self) -> usize {
        self.digits.len() + self.undecided
    }

    /// Digits that stand for the choices, whatever follows them.
    pub(super) fn close(mut self) -> Vec<bool> {
        self.undecided += 1;
        self.write(self.low >= QUARTER);
        self.digits
    }
}

impl<'d> Pointer<'d> {
    pub(super) fn new(digits: &'d [bool]) -> Self {
        let mut pointer = Self { interval: Interval::new(), digits: digits.iter(), offset: 0 };
        pointer.read(PRECISION);
        pointer
    }

    fn read(&mut self, digits: u32) {
        for _ in 0..digits {
            self.offset = self.offset * 2 + u64::from(self.digits.next() == Some(&true));
        }
    }

    /// The next choice, unless the digits stand for none.
    pub(super) fn choice(&mut self, weights: &[u64]) -> Option<usize> {
        let mut left = self.offset / self.interval.unit(weights);
        let choice =
            weights.iter().position(|&it| left.checked_sub(it).map(|it| left = it).is_none())?;
        let (rise, digits) = self.interval.choose(weights, choice);
        self.offset -= rise;
        self.read(digits);
        Some(choice)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::program::mix;

    #[test]
    fn choices_come_back_whatever_follows_and_cost_their_information() {
        for seed in 0..300 {
            let choose = |step: u64| {
                let draw = |part| mix(mix(seed, step), part);
                let weights = Vec::from_iter(
                    (0..1 + draw(0) % 5).map(|it| 1 + (draw(it + 2) >> (40 + draw(it + 9) % 24))),
                );
                ((draw(1) % weights.len() as u64) as usize, weights)
            };
            let (choices, mut interval) = (Vec::from_iter((0..seed).map(choose)), Interval::new());
            let mut information = 0.0;
            for (choice, weights) in &choices {
                interval.choose(weights, *choice);
                information +=
                    (weights.iter().sum::<u64>() as f64 / weights[*choice] as f64).log2();
            }
            let mut digits = interval.close();
            assert!((information..information + 2.1).contains(&(digits.len() as f64)), "{seed}");
            digits.extend((0..seed % 70).map(|it| mix(seed, it) & 1 == 1));
            let mut pointer = Pointer::new(&digits);
            assert!(
                choices.iter().all(|(choice, weights)| pointer.choice(weights) == Some(*choice)),
                "{seed}"
            );
        }
    }
}
