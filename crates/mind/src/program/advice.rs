//! Rules that say when to talk, in place of a plan's stakes.

use consa_logic::{Bindings, Reasoner, Stop, Term};
use serde::Serialize;
use strum::{EnumString, IntoStaticStr};

use super::logic::Logic;
use super::word;

/// What an agent may do about something that it could say.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, EnumString, IntoStaticStr,
)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Choice {
    /// It tells its news.
    Speak,
    /// It waits to see whether teammates know, and then decides again.
    Wait,
    /// It keeps its news to itself.
    Silent,
    /// It makes its argument.
    Argue,
    /// It lets the claim pass.
    Pass,
}

/// A clause for `advised(Plan, Occasion, Choice)`.
#[derive(Debug)]
pub struct Advice {
    /// Its head.
    pub head: Term,
    /// Its body.
    pub body: Logic,
    /// The whole clause, as it is cited.
    pub text: String,
}

impl Choice {
    /// Those of a decision to speak, with and without a wait, and those of a decision to argue.
    pub const OF_NEWS: &[Self] = &[Self::Speak, Self::Silent];
    /// See [`Self::OF_NEWS`].
    pub const OF_AN_END: &[Self] = &[Self::Speak, Self::Silent, Self::Wait];
    /// See [`Self::OF_NEWS`].
    pub const OF_A_CLAIM: &[Self] = &[Self::Argue, Self::Pass];

    /// Its name in a rule and in the log.
    pub fn name(self) -> &'static str {
        self.into()
    }

    /// The choice that a term names.
    pub fn named(term: &Term) -> Option<Self> {
        term.as_atom()?.as_str().parse().ok()
    }
}

impl Advice {
    /// The first of some rules that holds and gives one of the `choices`, with that choice.
    ///
    /// # Errors
    /// Runaway reasoning or bad arithmetic in a rule.
    pub fn first<'r>(
        rules: &'r [Self],
        reasoner: Reasoner<'_>,
        (plan, occasion): (&Term, &Term),
        choices: &[Choice],
    ) -> Result<Option<(Choice, &'r Self)>, Stop> {
        for rule in rules {
            for &choice in choices {
                let asked = word::advised(plan, occasion, Term::atom(choice.name()));
                let mut env = Bindings::new(rule.head.variables().max(rule.body.term.variables()));
                if env.unify_foreign(&rule.head, &asked) && rule.body.bind(reasoner, &mut env)? {
                    return Ok(Some((choice, rule)));
                }
            }
        }
        Ok(None)
    }
}
