//! A question for a mind, with the names of its variables.

use std::str::FromStr;

use consa_logic::{Term, Variables};

use crate::Error;
use crate::term::parse;

/// A goal such as `charge(Me, Level), Level < 40`. Parse it once, and ask it of [any mind](crate::Mind::answers).
#[derive(Clone, Debug)]
pub struct Goal {
    pub(crate) term: Term,
    /// The list of the variables that have names.
    pub(crate) values: Term,
    names: Vec<String>,
}

impl Goal {
    pub(crate) const ME: Term = Term::Var(0);

    /// The names of its variables in order, apart from `Me` and those that start with `_`.
    pub fn variables(&self) -> &[String] {
        &self.names
    }
}

impl FromStr for Goal {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let mut variables = Variables(vec!["Me".to_owned()]);
        let term = parse(text, &mut variables)?;
        let named = (0..).map(Term::Var).zip(variables.0).skip(1);
        let (values, names): (Vec<_>, _) = named.filter(|(_, name)| !name.starts_with('_')).unzip();
        Ok(Self { term, values: Term::list(values), names })
    }
}
