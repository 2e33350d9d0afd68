//! Reading a file's values as terms, goals and numbers, while collecting their mistakes.

use std::ops::{Range, RangeInclusive};
use std::sync::Arc;

use consa_logic::{
    BeliefBase, Bindings, Clause, Frame, Key, Parsed, Place, Program, Reasoner, Strength, Sym,
    Term, Variables, evaluate, for_each_call, is_arithmetic, is_built_in, modal, parse_clauses,
    parse_term, sym, term,
};
use consa_mind::{Logic, Quantity, variable};
use ron::extensions::Extensions;
use rustc_hash::FxHashSet;
use serde::de::DeserializeOwned;

use super::text::Entries;
use super::{Diagnostic, Report, Sources, Text, suggest};

/// How deeply RON's brackets may nest.
const MAX_NESTING: usize = 200;

/// The state of one load. A reader that meets a mistake records it and gives a harmless value,
/// so that one run reports them all.
#[derive(Default)]
pub struct Loader {
    pub(crate) sources: Sources,
    pub(crate) diagnostics: Vec<Diagnostic>,
    pub(crate) params: Vec<(Sym, Term, String)>,
    /// Each predicate that a goal reads, and where.
    pub(crate) reads: Vec<(Key, Place)>,
    /// The predicates that something may come to state.
    pub(crate) defined: FxHashSet<Key>,
    /// The sources that come with the engine, whose goals may read what no world defines.
    pub(crate) trusted: Vec<u32>,
    /// Whether the text is outside any world, so that `param(Name)` is an ordinary term.
    pub(crate) is_bare: bool,
    /// Whether any text has used `always`.
    pub(crate) has_met_always: bool,
}

/// A scope that has the variables which every plan, action and act has.
pub fn plan_variables() -> Variables {
    Variables(variable::NAMES.map(String::from).into())
}

impl Loader {
    /// Where a value stands.
    pub fn place(&self, text: &Text) -> Place {
        self.place_within(text, 0..text.value.len())
    }

    pub(crate) fn place_within(&self, text: &Text, span: Range<usize>) -> Place {
        self.sources.place(text.address, text.written_span(span))
    }

    /// Records an error in a value.
    pub fn error(&mut self, text: &Text, message: impl Into<String>, help: impl Into<String>) {
        self.error_at(self.place(text), message, help);
    }

    pub(crate) fn error_at(
        &mut self,
        place: Place,
        message: impl Into<String>,
        help: impl Into<String>,
    ) {
        self.diagnostics.push(Diagnostic {
            is_warning: false,
            place,
            message: message.into(),
            help: help.into(),
        });
    }

    pub(crate) fn warn(&mut self, place: Place, message: String, help: impl Into<String>) {
        if !self.trusted.contains(&place.source) {
            self.diagnostics.push(Diagnostic {
                is_warning: true,
                place,
                message,
                help: help.into(),
            });
        }
    }

    /// Marks the source that was last added as one that comes with the engine.
    pub(crate) fn trust_latest(&mut self) {
        self.trusted.push(self.sources.iter().count() as u32);
    }

    pub(crate) fn has_errors(&self) -> bool {
        self.diagnostics.iter().any(|diagnostic| !diagnostic.is_warning)
    }

    pub(crate) fn report(&mut self) -> Report {
        Report::new(std::mem::take(&mut self.diagnostics), Arc::new(self.sources.clone()))
    }

    /// Reads a value that was kept as text, such as a domain's section, as RON.
    pub fn section<T: DeserializeOwned>(&mut self, text: &Text) -> Option<T> {
        let Place { source, start, end } = self.place(text);
        let whole = self.sources.get(source)?.1.clone();
        let slice = &whole[start as usize..end as usize];
        let options = ron::Options::default()
            .with_default_extension(Extensions::IMPLICIT_SOME)
            .with_recursion_limit(MAX_NESTING);
        let error = match options.from_str(slice) {
            Ok(value) => return Some(value),
            Err(error) => error,
        };
        let offset = |position: ron::error::Position| {
            let line: usize = slice
                .split_inclusive('\n')
                .take(position.line.saturating_sub(1))
                .map(str::len)
                .sum();
            line + slice[line..]
                .chars()
                .take(position.col.saturating_sub(1))
                .map(char::len_utf8)
                .sum::<usize>()
        };
        let (from, to) = (offset(error.span.start), offset(error.span.end));
        let is_name = matches!(
            error.code,
            ron::Error::NoSuchStructField { .. }
                | ron::Error::NoSuchEnumVariant { .. }
                | ron::Error::DuplicateStructField { .. }
        );
        let span = if is_name { from.min(to)..to } else { to..to };
        let (message, help) = explain(&error.code);
        self.error_at(
            Place::new(source, start as usize + span.start..start as usize + span.end),
            message,
            help,
        );
        None
    }

    /// A map's entries, without those whose key is a repeat.
    pub(crate) fn distinct<'e, V>(&mut self, entries: &'e Entries<V>) -> Vec<&'e (Text, V)> {
        let mut seen = FxHashSet::default();
        let (first, repeats): (Vec<_>, Vec<_>) =
            entries.0.iter().partition(|(key, _)| seen.insert(&key.value));
        for (key, _) in repeats {
            self.error(
                key,
                format!("`{}` is given twice", key.value),
                "remove or rename one of them",
            );
        }
        first
    }

    pub(crate) fn parse(&mut self, text: &Text, variables: &mut Variables) -> Option<Parsed> {
        match parse_term(&text.value, variables) {
            Ok(parsed) => Some(self.with_params(text, parsed)),
            Err(error) => {
                self.error_at(self.place_within(text, error.span), error.message, error.help);
                None
            }
        }
    }

    /// Puts each parameter's value in place of `param(Name)`.
    fn with_params(&mut self, text: &Text, parsed: Parsed) -> Parsed {
        self.has_met_always |=
            parsed.names.iter().any(|name| (name.0, name.1) == (sym!("always"), 1));
        if self.is_bare || !parsed.names.iter().any(|name| (name.0, name.1) == (sym!("param"), 1)) {
            return parsed;
        }
        let term = parsed.term.rewrite(&mut |part| {
            let [name] = part.split(sym!("param"))?;
            let value = self
                .params
                .iter()
                .find(|(known, ..)| name.as_atom() == Some(*known))
                .map(|(_, value, _)| value.clone());
            if value.is_none() {
                let span =
                    name.as_atom().map_or(parsed.span.clone(), |name| parsed.span_of(name, 0));
                let help = suggest(
                    &name.to_string(),
                    self.params.iter().map(|(name, ..)| name.as_str()),
                    "parameters",
                );
                self.error_at(
                    self.place_within(text, span),
                    format!("this world has no parameter `{name}`"),
                    help,
                );
            }
            value.or(Some(Term::Int(1)))
        });
        Parsed { term, ..parsed }
    }

    /// Any term.
    pub fn term(&mut self, text: &Text, variables: &mut Variables) -> Logic {
        Logic {
            term: self.parse(text, variables).map_or_else(|| term!("true"), |parsed| parsed.term),
            place: self.place(text),
        }
    }

    /// A goal, whose predicates something ought to define.
    pub fn goal(&mut self, text: &Text, variables: &mut Variables) -> Logic {
        let Some(parsed) = self.parse(text, variables) else {
            return Logic { term: term!("true"), place: self.place(text) };
        };
        self.note_reads(text, &parsed, &parsed.term);
        Logic { term: parsed.term, place: self.place(text) }
    }

    /// A goal, if the field is there.
    pub fn condition(&mut self, text: Option<&Text>, variables: &mut Variables) -> Option<Logic> {
        text.map(|text| self.goal(text, variables))
    }

    /// A formula that something may come to state.
    pub fn fact(&mut self, text: &Text, variables: &mut Variables) -> Logic {
        let fact = self.term(text, variables);
        if !matches!(fact.term, Term::Var(_)) && fact.term != term!("true") {
            self.define_clause(
                &Clause {
                    term: fact.term.clone(),
                    names: variables.0.clone(),
                    place: fact.place.clone(),
                },
                true,
            );
        }
        fact
    }

    /// Declares that sensors or the engine state the predicate `name/arity`.
    pub fn define(&mut self, name: &str, arity: u32) {
        self.defined.insert(Key::new(Sym::new(name), arity));
    }

    fn define_clause(&mut self, clause: &Clause, may_be_open: bool) {
        match clause.parts() {
            // To state that Bob knows whether p is to give `p` a meaning, too.
            Ok((_, heads, _)) => {
                heads.iter().flat_map(|head| [head, modal::atom(head).0]).for_each(|formula| {
                    for_each_call(formula, &mut |literal, _| {
                        self.defined.extend(Key::of(literal).map(Key::positive))
                    });
                })
            }
            Err(_)
                if may_be_open
                    && Key::of(&clause.term).is_none()
                    && clause.term.name().is_some() => {}
            Err(error) => self.error_at(error.place, error.message, error.help),
        }
    }

    fn note_reads(&mut self, text: &Text, parsed: &Parsed, goal: &Term) {
        for_each_call(goal, &mut |literal, _| match Key::of(literal) {
            Some(key) if is_built_in(key) => {}
            Some(key) => self.reads.push((
                key.positive(),
                self.place_within(text, parsed.span_of(key.name, key.arity as usize)),
            )),
            None if literal.as_f64().is_some() => self.error_at(
                self.place_within(text, parsed.span.clone()),
                format!("`{literal}` is not a goal"),
                "compare it with something, as in `X > 3`; a decimal takes a point, not a comma",
            ),
            None => {}
        });
    }

    /// Facts and rules.
    pub fn clauses(&mut self, text: &Text) -> Vec<Clause> {
        let mut clauses = Vec::new();
        for read in parse_clauses(&text.value) {
            match read {
                Err(error) => {
                    self.error_at(self.place_within(text, error.span), error.message, error.help)
                }
                Ok((parsed, Variables(names))) => {
                    let parsed = self.with_params(text, parsed);
                    if let Some([_, body]) = parsed.term.split(sym!(":-")) {
                        self.note_reads(text, &parsed, body);
                    }
                    let clause = Clause {
                        place: self.place_within(text, parsed.span),
                        term: parsed.term,
                        names,
                    };
                    self.define_clause(&clause, false);
                    clauses.push(clause);
                }
            }
        }
        clauses
    }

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
        self.note_reads(text, &parsed, &given);
        Quantity { value, given: Logic { term: given, place } }
    }

    /// A quantity that, if it is fixed, must lie from 0 to 1.
    pub fn chance(&mut self, text: &Text, variables: &mut Variables) -> Quantity {
        let quantity = self.quantity(text, variables);
        if quantity.given.term == term!("true") && quantity.value.is_ground() {
            self.number(text, 0.0..=1.0);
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
    pub(crate) fn strength(&mut self, text: &Text) -> Strength {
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
        let number =
            number_in(&value.ok().flatten().map_or(term!("none"), Term::from), &range, true);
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

    /// Warns of each goal that nothing could ever answer.
    pub(crate) fn warn_of_undefined(&mut self) {
        let mut warned = FxHashSet::default();
        for (key, place) in std::mem::take(&mut self.reads) {
            if self.defined.contains(&key)
                || self.trusted.contains(&place.source)
                || warned.len() > 100
                || !warned.insert(key)
            {
                continue;
            }
            let nearest = suggest(&key.to_string(), self.defined.iter().map(Key::to_string), "");
            let help = match key.name.as_str() {
                "setof" | "bagof" => "write `findall/3`, or `aggregate_all(set(X), Goal, Set)`",
                "memberchk" => "write `once(member(X, List))`",
                "maplist" | "call" => {
                    "a goal takes no further arguments: write `forall/2` or `findall/3`"
                }
                "write" | "print" | "format" | "nl" | "assert" | "assertz" | "retract" => {
                    "rules have no side effects"
                }
                _ if nearest.starts_with("did you") => &nearest,
                _ => "add a fact, rule, effect or sense for it",
            };
            self.warn(place, format!("nothing defines `{key}`"), help);
        }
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

fn explain(error: &ron::Error) -> (String, String) {
    use ron::Error::*;
    let help = match error {
        NoSuchStructField { expected, found, outer } => {
            return (
                format!("`{}` has no field `{found}`", outer.as_deref().unwrap_or("this")),
                suggest(found, *expected, "fields"),
            );
        }
        NoSuchEnumVariant { expected, found, outer } => {
            let kind = outer.as_deref().unwrap_or("value");
            return (
                format!("`{found}` is not a kind of {kind}"),
                suggest(found, *expected, "kinds"),
            );
        }
        ExceededRecursionLimit => {
            return (
                format!("brackets nest more than {MAX_NESTING} levels deep"),
                "move some steps into a plan of their own".to_owned(),
            );
        }
        MissingStructField { field, .. } => &format!("add `{field}: …` before this bracket"),
        DuplicateStructField { .. } => "remove one of them",
        InvalidEscape(_) => "logic with a backslash needs a raw string: r\"\\+ ready\"",
        ExpectedArray => "this field takes a list: put square brackets round it",
        ExpectedMap => "this field takes a map: { \"name\": value }",
        ExpectedIdentifier => {
            "a step or a field starts with its name, as in `Do(\"go\")` or `takes: 0.5`"
        }
        ExpectedMapColon => {
            "look for a missing `:` or a stray comma; a decimal takes a point, not a comma"
        }
        ExpectedStringEnd | Eof => "look for an unclosed quote or bracket",
        _ => "look for a missing comma, quote or bracket just before this",
    };
    let message = error.to_string();
    let mut letters = message.chars();
    (
        letters.next().into_iter().flat_map(char::to_lowercase).chain(letters).collect(),
        help.to_owned(),
    )
}
