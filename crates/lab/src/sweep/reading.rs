//! How a sweep's results are to be read: against which baseline, and to what aim.

use consa_load::suggest;
use itertools::Itertools;
use serde::{Deserialize, Serialize};

use super::rows::is_saved_as;
use crate::{Error, Grid};

/// It is no part of what was run, so it may be given or changed afterwards.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Reading {
    /// `NAME=VALUE` pairs. Each point is compared with the one that has these values in place of its own.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub baseline: Vec<String>,
    /// The measure that is traded against messages, and whether more of it is better.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub aim: Option<(String, bool)>,
}

/// Some axes, each with a place along it.
pub(crate) struct Baseline(Vec<(usize, u64)>);

impl Reading {
    pub(super) fn is_empty(&self) -> bool {
        *self == Self::default()
    }

    /// This one, with whatever it leaves out taken from an earlier.
    pub(super) fn or(&self, earlier: &Self) -> Self {
        let baseline = if self.baseline.is_empty() { &earlier.baseline } else { &self.baseline };
        Self { baseline: baseline.clone(), aim: self.aim.clone().or(earlier.aim.clone()) }
    }

    pub(crate) fn baseline(&self, grid: &Grid) -> Result<Option<Baseline>, Error> {
        let locate = |pair: &String| {
            let (name, value) =
                pair.split_once('=').map(|it| (it.0.trim(), it.1.trim())).ok_or_else(|| {
                    Error::bad("`--baseline` needs a name and a value", "write `NAME=VALUE`")
                })?;
            let Some(position) = grid.0.iter().position(|axis| axis.name == name) else {
                let help = suggest(name, grid.0.iter().map(|axis| &axis.name), "varied names");
                return Err(Error::bad(
                    format_args!("the baseline's `{name}` is not varied"),
                    help,
                ));
            };
            let axis = &grid.0[position];
            let mut places = 0..axis.len().min(MAX_SEARCHED);
            let place =
                places.find(|&place| is_saved_as(&axis.value(place), value)).ok_or_else(|| {
                    let help = match axis.len() > MAX_SEARCHED {
                        true => format!("choose among the first {MAX_SEARCHED} of `{axis}`"),
                        false => format!("choose one of `{axis}`"),
                    };
                    Error::bad(format_args!("the baseline `{pair}` is not on the grid"), help)
                })?;
            Ok((position, place))
        };
        let places = self.baseline.iter().map(locate).collect::<Result<Vec<_>, Error>>()?;
        if let Some(&(axis, _)) = places.iter().duplicates_by(|it| it.0).next() {
            let message = format_args!("the baseline has two values for `{}`", grid.0[axis].name);
            return Err(Error::bad(message, "leave one out"));
        }
        Ok((!places.is_empty()).then_some(Baseline(places)))
    }

    /// The aim's place among some measures, and the sign that makes more of it better.
    pub(crate) fn aim(&self, measures: &[String]) -> Result<Option<(usize, f64)>, Error> {
        let Some((name, is_maximised)) = &self.aim else { return Ok(None) };
        let place = measures.iter().position(|known| known == name).ok_or_else(|| {
            let help = suggest(name, measures, "measures");
            Error::bad(format_args!("the sweep has no measure `{name}`"), help)
        })?;
        Ok(Some((place, if *is_maximised { 1.0 } else { -1.0 })))
    }
}

/// How many of an axis's values are searched for the baseline's.
const MAX_SEARCHED: u64 = 1_000_000;

impl Baseline {
    /// The point that another is compared with.
    pub(crate) fn of(&self, point: u64, grid: &Grid) -> u64 {
        let mut places = grid.places(point);
        self.0.iter().for_each(|&(axis, place)| places[axis] = place);
        grid.point(&places)
    }
}
