//! The values that a sweep goes through. Ranges are never written out, so a grid may be vast.

use std::fmt;
use std::str::FromStr;

use itertools::Itertools;
use serde::{Deserialize, Serialize};

/// Every combination of some axes' values. The last axis varies fastest.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Grid(pub Vec<Axis>);

/// `NAME=A,B,C` or `NAME=LO:HI:STEP`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Axis {
    pub(crate) name: String,
    values: Values,
}

#[derive(Clone, Debug, PartialEq)]
enum Values {
    Listed(Vec<String>),
    /// In units of the last decimal place, so that steps add up exactly.
    Range {
        first: i128,
        step: i128,
        count: u64,
        decimals: u32,
    },
}

impl Grid {
    /// How many points it has, unless that is past counting.
    pub(crate) fn points(&self) -> Option<u64> {
        self.0.iter().try_fold(1_u64, |points, axis| points.checked_mul(axis.len()))
    }

    /// A point's place along each axis.
    pub(crate) fn places(&self, mut point: u64) -> Vec<u64> {
        let mut places = vec![0; self.0.len()];
        for (place, axis) in places.iter_mut().zip(&self.0).rev() {
            (*place, point) = (point % axis.len(), point / axis.len());
        }
        places
    }

    pub(crate) fn point(&self, places: &[u64]) -> u64 {
        self.0.iter().zip(places).fold(0, |point, (axis, place)| point * axis.len() + place)
    }

    pub(crate) fn values(&self, point: u64) -> Vec<String> {
        self.0.iter().zip(self.places(point)).map(|(axis, place)| axis.value(place)).collect()
    }

    /// A point as `NAME=VALUE` pairs.
    pub(crate) fn pairs(&self, point: u64) -> Vec<String> {
        self.0
            .iter()
            .zip(self.values(point))
            .map(|(axis, value)| format!("{}={value}", axis.name))
            .collect()
    }
}

impl Axis {
    pub(crate) fn len(&self) -> u64 {
        match &self.values {
            Values::Listed(values) => values.len() as u64,
            Values::Range { count, .. } => *count,
        }
    }

    pub(crate) fn value(&self, place: u64) -> String {
        match self.values {
            Values::Listed(ref values) => values[place as usize].clone(),
            Values::Range { first, step, decimals, .. } => {
                decimal(first + step * i128::from(place), decimals)
            }
        }
    }

    /// The values as numbers, if all are.
    pub(crate) fn numbers(&self) -> Option<Vec<f64>> {
        (0..self.len())
            .map(|place| self.value(place).parse().ok().filter(|x: &f64| x.is_finite()))
            .collect()
    }
}

fn decimal(units: i128, decimals: u32) -> String {
    let (scale, sign) = (10_i128.pow(decimals), if units < 0 { "-" } else { "" });
    let text = format!(
        "{sign}{}.{:0width$}",
        units.abs() / scale,
        units.abs() % scale,
        width = decimals as usize
    );
    text.trim_end_matches('0').trim_end_matches('.').to_owned()
}

/// The parts between commas that stand outside brackets and quotes.
fn split_list(text: &str) -> Vec<String> {
    let (mut depth, mut quote) = (0, None);
    let is_separator = |c: char| {
        match (c, quote) {
            (c, Some(open)) if c == open => quote = None,
            ('\'' | '"', None) => quote = Some(c),
            ('(' | '[', None) => depth += 1,
            (')' | ']', None) => depth -= 1,
            _ => {}
        }
        c == ',' && depth == 0 && quote.is_none()
    };
    text.split(is_separator).map(|value| value.trim().to_owned()).collect()
}

fn range(parts: &[&str]) -> Result<Values, String> {
    let number = |part: &&str| part.trim().parse().ok().filter(|x: &f64| x.abs() <= 1e15);
    let Some([low, high, step]) = parts
        .iter()
        .map(number)
        .collect::<Option<Vec<f64>>>()
        .and_then(|read| <[f64; 3]>::try_from(read).ok())
    else {
        return Err(
            "a range is three numbers, LO:HI:STEP, with a point for a decimal, as in 0:1:0.1"
                .to_owned(),
        );
    };
    let decimals = [low, high, step]
        .map(|x| x.to_string().split_once('.').map_or(0, |(_, fraction)| fraction.len()));
    let decimals = decimals.into_iter().max().unwrap_or(0).min(18);
    let [first, last, step] = [low, high, step].map(|x| {
        let text = x.to_string();
        let (whole, fraction) = text.split_once('.').unwrap_or((&text, ""));
        format!("{whole}{fraction:0<decimals$.decimals$}").parse::<i128>().unwrap_or_default()
    });
    if step == 0 || (last - first).signum() == -step.signum() {
        return Err("that step never gets from LO to HI".to_owned());
    }
    let count = u64::try_from((last - first) / step + 1).map_err(|_| "that is too many values")?;
    Ok(Values::Range { first, step, count, decimals: decimals as u32 })
}

impl FromStr for Axis {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let (name, values) = text.split_once('=').ok_or("write NAME=A,B,C or NAME=LO:HI:STEP")?;
        let is_range = values.contains(':') && !values.contains(['\'', '"', '[', '(']);
        let values = if is_range {
            range(&values.split(':').collect_vec())?
        } else {
            Values::Listed(split_list(values))
        };
        if let Values::Listed(listed) = &values {
            if listed.iter().any(|value| value.is_empty() || value.contains(char::is_control)) {
                return Err("a value is missing, or has a line break in it".to_owned());
            } else if let Some(twice) = listed.iter().duplicates().next() {
                return Err(format!(
                    "`{twice}` is given twice. A decimal takes a point, not a comma"
                ));
            }
        }
        Ok(Self { name: name.trim().to_owned(), values })
    }
}

impl fmt::Display for Axis {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.values {
            Values::Listed(ref values) => write!(f, "{}={}", self.name, values.join(",")),
            Values::Range { step, count, decimals, .. } => {
                write!(
                    f,
                    "{}={}:{}:{}",
                    self.name,
                    self.value(0),
                    self.value(count - 1),
                    decimal(step, decimals)
                )
            }
        }
    }
}

impl TryFrom<String> for Axis {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        text.parse()
    }
}

impl From<Axis> for String {
    fn from(axis: Axis) -> Self {
        axis.to_string()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn values(text: &str) -> Result<String, String> {
        let axis: Axis = text.parse()?;
        assert_eq!(axis.to_string().parse::<Axis>().unwrap().to_string(), axis.to_string());
        Ok((0..axis.len()).map(|place| axis.value(place)).join(" "))
    }

    #[test]
    fn ranges_include_their_end_and_step_exactly() {
        assert_eq!(values("a=0:0.3:0.1").unwrap(), "0 0.1 0.2 0.3");
        assert_eq!(values("a=-0.5:1:0.75").unwrap(), "-0.5 0.25 1");
        assert_eq!(values("a=100:75:-10").unwrap(), "100 90 80");
        assert_eq!(values("a = 1e-3:2e-3:1e-3").unwrap(), "0.001 0.002");
        assert_eq!(values("a=10:10:5").unwrap(), "10");
    }

    #[test]
    fn commas_inside_terms_do_not_part_values() {
        assert_eq!(values("a=[1,2], f(x,y),'p,q'").unwrap(), "[1,2] f(x,y) 'p,q'");
    }

    #[test]
    fn what_is_not_an_axis_is_refused() {
        for text in [
            "a",
            "a=",
            "a=1,,2",
            "a=0,1,0,2",
            "a=0:1",
            "a=0:1:0",
            "a=1:0:1",
            "a=0:1:0,1",
            "a=0:inf:1",
            "a=0:NaN:1",
            "a=0:1:1e-30",
        ] {
            assert!(values(text).is_err(), "{text}");
        }
    }
}
