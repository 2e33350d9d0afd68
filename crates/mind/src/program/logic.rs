//! Goals and numbers, as a world file wrote them.

use std::borrow::Cow;

use consa_logic::{Bindings, Cause, Place, Reasoner, Stop, Term, sym, term};

/// A term, and where it was written.
#[derive(Clone, Debug)]
pub struct Logic {
    /// The term, over its plan's variables.
    pub term: Term,
    /// Where it was written.
    pub place: Place,
}

/// A number that may depend on beliefs: `Value where Goal`.
#[derive(Clone, Debug)]
pub struct Quantity {
    /// Arithmetic.
    pub value: Term,
    /// The goal that binds its variables.
    pub given: Logic,
}

impl Logic {
    /// Gives an error this place, unless a rule has given it one.
    pub fn locate(&self, stop: Stop) -> Stop {
        Stop { place: stop.place.or_else(|| Some(self.place.clone())), ..stop }
    }

    /// The goal that this one is false.
    pub(crate) fn denial(&self) -> Self {
        let term =
            self.term.split(sym!("~")).map_or_else(|| term!("~", &self.term), |[so]| so.clone());
        Self { term, place: self.place.clone() }
    }

    /// Binds the variables of the goal to its strongest answer, if it has one.
    pub fn bind(&self, reasoner: Reasoner<'_>, env: &mut Bindings) -> Result<bool, Stop> {
        let goal = env.resolve(&self.term);
        let answer = reasoner.best(&goal, &goal).map_err(|stop| self.locate(stop))?;
        Ok(answer.is_some_and(|answer| env.unify_foreign(&goal, &answer.instance)))
    }
}

impl Quantity {
    /// Whether it depends on no belief.
    pub(crate) fn is_fixed(&self) -> bool {
        self.given.term == term!("true")
    }

    /// The number, unless its goal has no answer.
    pub fn value(&self, reasoner: Reasoner<'_>, env: &Bindings) -> Result<Option<f64>, Stop> {
        let mut env = Cow::Borrowed(env);
        if !self.is_fixed() && !self.given.bind(reasoner, env.to_mut())? {
            return Ok(None);
        }
        let number = consa_logic::evaluate(&env.resolve(&self.value));
        number.map(|number| number.as_f64()).map_err(|cause: Cause| self.given.locate(cause.into()))
    }
}
