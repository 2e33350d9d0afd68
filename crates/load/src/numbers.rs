//! Reading a file's values as numbers, quantities and choices of word.

use std::ops::RangeInclusive;

use consa_logic::{
    BeliefBase, Bindings, Frame, Program, Reasoner, Strength, Term, Variables, evaluate,
    is_arithmetic, modal, parse_term, sym, term,
};
use consa_mind::{Logic, Quantity};

use super::{Loader, Text, suggest};

impl Loader {
    /// A number that may depend on beliefs: arithmetic, in which `count(Goal)` counts answers,
    /// perhaps followed by `where Goal`. A goal alone is 1 if it holds and 0 if not.
    pub fn quantity(&mut self, text: &Text, variables: &mut Variables) -> Quantity {
        let place = self.place(text);
        let Some(parsed) = self.parse(text, variables) else {
            return Quantity { value: Term::Int(0), given: Logic { term: term!("true"), place } };
        };
        let (value, given) = parsed
            .term
            .split(sym!("where"))
            .map_or((&parsed.term, None), |[value, given]| (value, Some(given)));
        let mut goals: Vec<Term> = given.into_iter().cloned().collect();
        let value = value.rewrite(&mut |part| {
            let result = (!is_arithmetic(part)).then(|| Term::Var(variables.number("_")))?;
            goals.push(match part.split(sym!("count")) {
                Some([goal]) => term!("aggregate_all", term!("count"), goal, &result),
                None => {
                    term!(";", term!("->", part, term!("=", &result, 1)), term!("=", &result, 0))
                }
            });
            Some(result)
        });
        let given = modal::conjoin(goals);
        self.note_reads(text, &parsed, &given, None);
        Quantity { value, given: Logic { term: given, place } }
    }

    /// A quantity that, if it is fixed, must lie from 0 to 1.
    pub fn chance(&mut self, text: &Text, variables: &mut Variables) -> Quantity {
        self.within(text, variables, 0.0..=1.0)
    }

    /// A quantity that, if it is fixed, must lie within `range`.
    pub fn within(
        &mut self,
        text: &Text,
        variables: &mut Variables,
        range: RangeInclusive<f64>,
    ) -> Quantity {
        let quantity = self.quantity(text, variables);
        if quantity.given.term == term!("true") && quantity.value.is_ground() {
            self.number(text, range);
        }
        quantity
    }

    /// A fixed number within `range`.
    pub fn number(&mut self, text: &Text, range: RangeInclusive<f64>) -> f64 {
        let number = self
            .parse(text, &mut Variables::default())
            .map(|parsed| number_in(&parsed.term, &range, false));
        self.or_least(text, number, *range.start())
    }

    /// A fixed whole number within `range`.
    pub fn whole(&mut self, text: &Text, range: RangeInclusive<u32>) -> u32 {
        let range = f64::from(*range.start())..=f64::from(*range.end());
        let number = self
            .parse(text, &mut Variables::default())
            .map(|parsed| number_in(&parsed.term, &range, true));
        self.or_least(text, number, *range.start()) as u32
    }

    fn or_least(&mut self, text: &Text, number: Option<Result<f64, String>>, least: f64) -> f64 {
        if let Some(Err(wanted)) = &number {
            self.error(text, format!("`{}` is not {wanted}", text.value), NUMBER_HELP);
        }
        number.and_then(Result::ok).unwrap_or(least.max(0.0))
    }

    /// A fixed point `[X, Y]`.
    pub fn point(&mut self, text: &Text) -> [f64; 2] {
        let Some(parsed) = self.parse(text, &mut Variables::default()) else { return [0.0; 2] };
        let coordinates = parsed.term.as_list().map(|items| {
            items.into_iter().map(|item| number_in(item, &(-1e9..=1e9), false)).collect()
        });
        match coordinates.as_ref().map(|read: &Result<Vec<f64>, String>| read.as_deref()) {
            Some(Ok(&[x, y])) => [x, y],
            _ => {
                self.error(
                    text,
                    format!("`{}` is not a point", text.value),
                    "write two numbers in square brackets, as in `[1200, 300]`",
                );
                [0.0; 2]
            }
        }
    }

    /// `low`, `medium` or `high`.
    pub fn strength(&mut self, text: &Text) -> Strength {
        let strengths =
            [Strength::Low, Strength::Medium, Strength::High].map(|it| (it.as_str(), it));
        self.word(text, &strengths, "strengths").unwrap_or(Strength::Medium)
    }

    /// A whole number within `range` that built-in predicates may work out: `N where length(param(list), N)`.
    pub fn computed_whole(&mut self, text: &Text, range: RangeInclusive<u32>) -> u32 {
        let parsed = parse_term(&text.value, &mut Variables::default());
        if !parsed.is_ok_and(|parsed| parsed.term.split::<2>(sym!("where")).is_some()) {
            return self.whole(text, range);
        }
        let mut variables = Variables::default();
        let quantity = self.quantity(text, &mut variables);
        let (program, beliefs) = (Program::default(), BeliefBase::new(sym!("self")));
        let value = quantity.value(
            Reasoner::new(&program, &beliefs, Frame(0)),
            &Bindings::new(variables.0.len() as u32),
        );
        let range = f64::from(*range.start())..=f64::from(*range.end());
        let number = number_in(
            &value.ok().flatten().map_or(consa_mind::word::none(), Term::from),
            &range,
            true,
        );
        self.or_least(text, Some(number), *range.start()) as u32
    }

    /// One of a few words.
    pub fn word<T: Copy>(&mut self, text: &Text, words: &[(&str, T)], kind: &str) -> Option<T> {
        let term = self.parse(text, &mut Variables::default())?.term;
        let found = words
            .iter()
            .find(|(word, _)| term.as_atom().is_some_and(|name| name.as_str() == *word));
        if found.is_none() {
            self.error(
                text,
                format!("`{}` is not one of the {kind}", text.value),
                suggest(&text.value, words.iter().map(|(word, _)| word), kind),
            );
        }
        found.map(|&(_, value)| value)
    }
}

const NUMBER_HELP: &str = "write a number in that range, with a point, not a comma, for a decimal; or arithmetic in quotes";

/// The value of arithmetic, or else a description of what was wanted.
pub(crate) fn number_in(
    term: &Term,
    range: &RangeInclusive<f64>,
    whole: bool,
) -> Result<f64, String> {
    // As in a quantity, a comparison counts as 1 or 0.
    let term =
        term.rewrite(&mut |part| part.split(sym!("=")).map(|[a, b]| Term::from(u32::from(a == b))));
    let number = evaluate(&term).ok().and_then(|number| number.as_f64());
    number.filter(|x| range.contains(x) && (!whole || x.fract() == 0.0)).ok_or_else(|| {
        let kind = if whole { "a whole number" } else { "a number" };
        format!("{kind} from {} to {}", range.start(), range.end())
    })
}
