//! One thing that may be tuned, and the values that it may take.

use std::fmt;
use std::str::FromStr;

use consa_logic::{Term, Variables, parse_term};

use crate::Axis;

/// `NAME=LO:HI` or `NAME=A,B,C`.
#[derive(Clone, Debug)]
pub struct Knob {
    pub(super) name: String,
    pub(super) scale: Scale,
}

#[derive(Clone, Debug)]
pub(super) enum Scale {
    Range {
        low: f64,
        high: f64,
        /// Whether the world takes only whole numbers for it.
        is_whole: bool,
    },
    Listed(Vec<Term>),
}

impl Knob {
    /// The value that lies a share of the way along the scale. A number that need not be whole has no
    /// more decimals than tell a ten-thousandth of the range apart.
    pub(super) fn value(&self, share: f64) -> Term {
        match self.scale {
            Scale::Listed(ref values) => {
                values[((share * values.len() as f64) as usize).min(values.len() - 1)].clone()
            }
            Scale::Range { low, high, is_whole: true } => {
                let (low, high) = (low.ceil(), high.floor());
                (low + share * (high - low + 1.0)).floor().min(high).into()
            }
            Scale::Range { low, high, .. } => {
                let decimals = std::iter::successors(Some(high - low), |width| Some(width * 10.0))
                    .take(15)
                    .take_while(|&width| width < 1000.0)
                    .count();
                let exact = low + share * (high - low);
                (format!("{exact:.decimals$}").parse().unwrap_or(exact).clamp(low, high) + 0.0)
                    .into()
            }
        }
    }

    /// How far along the scale a value lies, if it is on it.
    pub(super) fn share(&self, value: &Term) -> Option<f64> {
        match self.scale {
            Scale::Listed(ref values) => {
                let place = values.iter().position(|it| it == value)?;
                Some((place as f64 + 0.5) / values.len() as f64)
            }
            Scale::Range { low, high, .. } => {
                let value = value.as_f64().filter(|it| (low..=high).contains(it))?;
                Some((value - low) / (high - low))
            }
        }
    }

    pub(super) fn pair(&self, value: &Term) -> String {
        format!("{}={value}", self.name)
    }
}

impl FromStr for Knob {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let help = "write NAME=LO:HI, with LO below HI and a point for a decimal, as in radio.loss=0:0.5; or NAME=A,B,C";
        let (name, values) = text.split_once('=').ok_or(help)?;
        let scale = match values.split_once(':').filter(|_| !values.contains(['\'', '"', '[', '(']))
        {
            Some((low, high)) => {
                let number =
                    |text: &str| text.trim().parse().ok().filter(|x: &f64| x.abs() <= 1e15);
                let ends = number(low).zip(number(high)).filter(|(low, high)| low < high);
                ends.map(|(low, high)| Scale::Range { low, high, is_whole: false }).ok_or(help)?
            }
            None => {
                let axis = Some(text.parse::<Axis>()?).filter(|axis| axis.len() > 1).ok_or(help)?;
                let term = |place| {
                    let text = axis.value(place);
                    let parsed = parse_term(&text, &mut Variables::default()).map(|it| it.term);
                    parsed.ok().filter(Term::is_ground).ok_or(format!("`{text}` is not a value"))
                };
                Scale::Listed((0..axis.len()).map(term).collect::<Result<_, _>>()?)
            }
        };
        Ok(Self { name: name.trim().to_owned(), scale })
    }
}

impl fmt::Display for Knob {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.scale {
            Scale::Range { low, high, .. } => write!(f, "{}={low}:{high}", self.name),
            Scale::Listed(values) => write!(f, "{}={}", self.name, itertools::join(values, ",")),
        }
    }
}
