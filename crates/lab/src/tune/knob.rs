//! One thing that may be tuned, and its range.

use std::fmt;
use std::str::FromStr;

/// `NAME=LO:HI`.
#[derive(Clone, Debug)]
pub struct Knob {
    pub(super) name: String,
    low: f64,
    high: f64,
    /// Whether the world takes only whole numbers for it.
    pub(super) is_whole: bool,
}

impl Knob {
    /// The value that lies a share of the way along the range: a whole number, or one with no more
    /// decimals than tell a ten-thousandth of the range apart.
    pub(super) fn value(&self, share: f64) -> f64 {
        if self.is_whole {
            let (low, high) = (self.low.ceil(), self.high.floor());
            return (low + share * (high - low + 1.0)).floor().min(high);
        }
        let width = self.high - self.low;
        let decimals = std::iter::successors(Some(width), |width| Some(width * 10.0))
            .take(15)
            .take_while(|&width| width < 1000.0)
            .count();
        let exact = self.low + share * width;
        format!("{exact:.decimals$}").parse().unwrap_or(exact).clamp(self.low, self.high) + 0.0
    }

    pub(super) fn share(&self, value: f64) -> Option<f64> {
        (self.low..=self.high).contains(&value).then(|| (value - self.low) / (self.high - self.low))
    }

    pub(super) fn pair(&self, value: f64) -> String {
        format!("{}={value}", self.name)
    }
}

impl FromStr for Knob {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let number = |text: &str| text.trim().parse().ok().filter(|x: &f64| x.abs() <= 1e15);
        let parts =
            text.split_once('=').and_then(|(name, range)| Some((name, range.split_once(':')?)));
        let knob = parts.and_then(|(name, (low, high))| {
            Some(Self {
                name: name.trim().to_owned(),
                low: number(low)?,
                high: number(high)?,
                is_whole: false,
            })
        });
        knob.filter(|knob| knob.low < knob.high).ok_or(
            "write NAME=LO:HI, with LO below HI and a point for a decimal, as in radio.loss=0:0.5",
        )
    }
}

impl fmt::Display for Knob {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}={}:{}", self.name, self.low, self.high)
    }
}
