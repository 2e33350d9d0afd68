//! Asking questions of a program and a belief base.

use crate::distinct::Distinct;
use crate::search::{Search, Want};
use crate::{BeliefBase, Bound, Frame, Key, Oracle, Place, Program, Proofs, Strength, Term, term};

/// One agent's view at one frame, ready to be queried.
#[derive(Clone, Copy)]
pub struct Reasoner<'a> {
    /// The shared rules and facts.
    pub program: &'a Program,
    /// The agent's own facts.
    pub beliefs: &'a BeliefBase,
    /// What `now/1` gives.
    pub now: Frame,
    /// The most steps that one query may take.
    pub budget: u64,
    /// Whether answers come with their proofs.
    pub explain: bool,
    /// Which arguments give answers: usually those that stand.
    pub bound: Bound,
    /// What answers the predicates that the program has left to an oracle: usually the program's own.
    pub oracle: Option<&'a dyn Oracle>,
}

/// One distinct answer, at its best strength.
#[derive(Clone, Debug)]
pub struct Answer {
    /// The query's template, with this answer's values.
    pub instance: Term,
    /// The strength of the best proof.
    pub strength: Strength,
    /// A proof for each conjunct of the goal, if they were asked for.
    pub proofs: Proofs,
    /// In how many ways the numbers in it were derived. Only aggregates read this.
    pub ways: u32,
}

/// Why a query gave no verdict. This is neither "false" nor "unknown".
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{cause}")]
pub struct Stop {
    /// What went wrong.
    pub cause: Cause,
    /// The rule that was being used, if any.
    pub place: Option<Place>,
}

/// What stopped a query.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Cause {
    /// The step budget ran out.
    #[error("runaway reasoning: no verdict within {0} steps")]
    OutOfSteps(u64),
    /// Goals nested too deeply.
    #[error("runaway reasoning: goals nested more than {0} deep")]
    TooDeep(usize),
    /// A term grew past [`Term::MAX_SIZE`].
    #[error("runaway reasoning: a term grew past {} parts", Term::MAX_SIZE)]
    TooLarge,
    /// A rule built a name of more letters than this.
    #[error("runaway reasoning: a name grew past {0} letters")]
    TooLong(usize),
    /// The query held more terms and answers than this at once.
    #[error("runaway reasoning: more than {0} terms were held at once")]
    TooMany(u64),
    /// A search for a route to a goal came to more states than this.
    #[error("runaway planning: no verdict within {0} states")]
    TooManyStates(u64),
    /// An agent had more stacks of commitments than this.
    #[error("runaway reasoning: more than {0} commitments were held at once")]
    Overcommitted(usize),
    /// Overflow, division by zero or an undefined result.
    #[error("arithmetic error: {0}")]
    Arithmetic(String),
    /// A built-in met a variable where it needs a value.
    #[error("{0} met a variable that has no value yet")]
    Unbound(String),
    /// A built-in met the wrong kind of term.
    #[error("{0}")]
    Type(String),
    /// A body was to be put where none can stand.
    #[error("there is no room for {0}")]
    NoRoom(String),
    /// A goal built at run time depends on its own absence.
    #[error("a cycle through negation: `{0}` depends on its own absence")]
    Unstratified(Term),
}

impl Cause {
    /// Whether reasoning went past a limit, as opposed to meeting a mistake.
    pub(crate) fn is_runaway(&self) -> bool {
        use Cause::*;
        matches!(self, OutOfSteps(_) | TooDeep(_) | TooLarge | TooLong(_) | TooMany(_))
    }

    /// What the author of the rules might do about it.
    pub fn help(&self) -> &'static str {
        match self {
            Self::OutOfSteps(_)
            | Self::TooDeep(_)
            | Self::TooLarge
            | Self::TooLong(_)
            | Self::TooMany(_) => {
                "look for a rule that builds ever larger terms or numbers, or a plan that loops or recurses without waiting"
            }
            Self::TooManyStates(_) => {
                "look for an effect that counts without end, `Wait` until the goal can be reached, or raise `reasoner.steps`"
            }
            Self::Overcommitted(_) => {
                "look for requests or proposals that lead to ever more of them"
            }
            Self::Arithmetic(_) | Self::Type(_) => "guard this goal with a test of its arguments",
            Self::NoRoom(_) => {
                "give a point, an area or a body that is on the map and clear of obstacles"
            }
            Self::Unbound(_) => "put the goal that binds the variable first",
            Self::Unstratified(_) => {
                "what stands under `\\+` or an aggregate must not depend on this rule"
            }
        }
    }
}

impl From<Cause> for Stop {
    fn from(cause: Cause) -> Self {
        Self { cause, place: None }
    }
}

impl<'a> Reasoner<'a> {
    /// The default of [`Self::budget`].
    pub const BUDGET: u64 = 10_000_000;

    /// A reasoner with the default budget, which gives no proofs.
    pub fn new(program: &'a Program, beliefs: &'a BeliefBase, now: Frame) -> Self {
        let (budget, oracle) = (Self::BUDGET, program.oracle.as_deref());
        Self { program, beliefs, now, budget, explain: false, bound: Bound::Standing, oracle }
    }

    /// The same reasoner, giving proofs.
    pub fn explaining(self) -> Self {
        Self { explain: true, ..self }
    }

    /// Whether anything could prove a literal of this predicate. It saves building a goal.
    pub fn speaks_of(self, key: Key) -> bool {
        [key, Key::disjunction()]
            .into_iter()
            .any(|key| self.program.defines(key) || self.beliefs.facts.relation(key).is_some())
    }

    /// Whether `goal` has any proof.
    pub fn holds(self, goal: &Term) -> Result<bool, Stop> {
        Ok(!Search::run(self, &term!("true"), goal, Want::First)?.0.is_empty())
    }

    /// The distinct instances of `template` for which `goal` holds, in the order found.
    pub fn all(self, template: &Term, goal: &Term) -> Result<Vec<Answer>, Stop> {
        let (mut answers, is_distinct) = Search::run(self, template, goal, Want::All)?;
        if is_distinct || answers.len() < 2 {
            return Ok(answers);
        }
        // The distinct answers are gathered at the front. Any with variables are compared in canonical form.
        let (mut known, mut kept) = (Distinct::with_capacity(answers.len()), 0);
        let is_open = answers.iter().any(|answer| !answer.instance.is_ground());
        let mut keys: Vec<Term> = answers
            .iter()
            .take_while(|_| is_open)
            .map(|answer| answer.instance.canonical())
            .collect();
        for next in 0..answers.len() {
            let key = |position: usize| keys.get(position).unwrap_or(&answers[position].instance);
            let place = match known.find(key(next), kept, key, |found| found.is_none()) {
                Some(earlier) if answers[earlier].strength >= answers[next].strength => continue,
                Some(earlier) => earlier,
                None => {
                    kept += 1;
                    kept - 1
                }
            };
            if place != next {
                answers.swap(place, next);
                if is_open {
                    keys.swap(place, next);
                }
            }
        }
        answers.truncate(kept);
        Ok(answers)
    }

    /// The strongest answer; of equals, the first found.
    pub fn best(self, template: &Term, goal: &Term) -> Result<Option<Answer>, Stop> {
        Ok(Search::run(self, template, goal, Want::Best)?
            .0
            .into_iter()
            .rev()
            .max_by_key(|answer| answer.strength))
    }
}
