//! The terms that facts, goals and actions are made of.

use std::fmt;
use std::ops::Not;
use std::str::FromStr;

use consa_logic::{Sym, Variables, modal, parse_term};

use crate::Error;

/// A name, a number, or a name with arguments, such as `at(crate, [3, 4])`. It is cheap to clone.
///
/// Parse one from text, or build it. A `&str` converts to a name whatever it holds, so text from
/// a user is never read as logic. Names are kept for the life of the process.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Term(pub(crate) consa_logic::Term);

impl Term {
    /// `name(args…)`, or just the name if there are no arguments.
    pub fn new(name: &str, args: impl IntoIterator<Item = Self>) -> Self {
        let args = Vec::from_iter(args.into_iter().map(|arg| arg.0));
        Self(consa_logic::Term::new(Sym::new(name), args))
    }

    /// A list.
    pub fn list(items: impl IntoIterator<Item = Self>) -> Self {
        Self(consa_logic::Term::list(Vec::from_iter(items.into_iter().map(|item| item.0))))
    }

    /// Its name, unless it is a number, a list or a variable.
    pub fn name(&self) -> Option<&str> {
        self.0.name().map(Sym::as_str).filter(|name| !["[|]", "[]"].contains(name))
    }

    /// Its arguments. A list has none.
    pub fn args(&self) -> impl ExactSizeIterator<Item = Self> + '_ {
        self.name().map_or(&[][..], |_| self.0.args()).iter().cloned().map(Self)
    }

    /// An argument, counted from 0.
    pub fn arg(&self, position: usize) -> Option<Self> {
        self.args().nth(position)
    }

    /// Its value, if it is a number.
    pub fn as_number(&self) -> Option<f64> {
        self.0.as_f64()
    }

    /// Its value, if it is a whole number.
    pub fn as_integer(&self) -> Option<i64> {
        self.0.as_i64()
    }

    /// Whether it has no variable.
    pub fn is_ground(&self) -> bool {
        self.0.is_ground()
    }

    /// Its items, if it is a list.
    pub fn as_list(&self) -> Option<Vec<Self>> {
        Some(self.0.as_list()?.into_iter().cloned().map(Self).collect())
    }

    /// Its coordinates, if it is a point `[X, Y]`.
    pub fn as_point(&self) -> Option<[f64; 2]> {
        let [x, y] = self.0.as_list()?[..] else { return None };
        Some([x.as_f64()?, y.as_f64()?])
    }
}

impl From<&str> for Term {
    fn from(name: &str) -> Self {
        Self::new(name, [])
    }
}

impl From<String> for Term {
    fn from(name: String) -> Self {
        name.as_str().into()
    }
}

impl From<i64> for Term {
    fn from(number: i64) -> Self {
        Self(consa_logic::Term::Int(number))
    }
}

impl From<i32> for Term {
    fn from(number: i32) -> Self {
        i64::from(number).into()
    }
}

impl From<u32> for Term {
    fn from(number: u32) -> Self {
        i64::from(number).into()
    }
}

/// Logic has only finite numbers, so any other becomes the name `undefined`.
impl From<f64> for Term {
    fn from(number: f64) -> Self {
        if number.is_finite() { Self(number.into()) } else { "undefined".into() }
    }
}

impl From<f32> for Term {
    fn from(number: f32) -> Self {
        f64::from(number).into()
    }
}

impl From<[f32; 2]> for Term {
    fn from(point: [f32; 2]) -> Self {
        point.map(f64::from).into()
    }
}

impl From<[f64; 2]> for Term {
    fn from(point: [f64; 2]) -> Self {
        Self::list(point.map(Self::from))
    }
}

/// `!fact` is `~fact`: that it is not so.
impl Not for Term {
    type Output = Self;

    fn not(self) -> Self {
        Self(modal::negate(&self.0))
    }
}

impl FromStr for Term {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        parse(text, &mut Variables::default()).map(Self)
    }
}

pub(crate) fn parse(text: &str, variables: &mut Variables) -> Result<consa_logic::Term, Error> {
    let error = |error: consa_logic::SyntaxError| {
        Error::slip(format_args!("in `{text}`: {}", error.message), error.help)
    };
    parse_term(text, variables).map(|parsed| parsed.term).map_err(error)
}

impl fmt::Display for Term {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

impl fmt::Debug for Term {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{self}")
    }
}
