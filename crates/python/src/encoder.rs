//! What an agent knows, as a row of numbers.
//!
//! A fact's *outline* is its text with `#` for each number and `Me` for the agent's name. Each outline
//! that the row has room for takes one place for how many such facts there are, and one for each number.

use std::fmt::Write;

use consa::{Goal, Mind, Term};
use pyo3::prelude::*;
use pyo3::types::PyByteArray;
use rustc_hash::FxHashMap;

use crate::episode::{Episode, unknown};
use crate::guard::{Failure, guarded};

/// An outline leaves out longer lists and deeper terms, of which there are too many kinds.
const MAX_ITEMS: usize = 4;
const MAX_DEPTH: u32 = 5;

#[pyclass(module = "consa._core", frozen)]
pub(crate) struct Encoder {
    /// Where each outline's places start. If there are any, the row's last counts all other facts.
    places: FxHashMap<String, usize>,
    goals: Vec<(usize, Goal)>,
    /// What each place holds.
    #[pyo3(get)]
    names: Vec<String>,
}

#[pymethods]
impl Encoder {
    /// Each outline comes with how many numbers it has.
    #[new]
    fn new(outlines: Vec<(String, usize)>, goals: Vec<String>) -> PyResult<Self> {
        let mut encoder =
            Self { places: FxHashMap::default(), goals: Vec::new(), names: Vec::new() };
        for text in goals {
            let goal: Goal = guarded(|| Ok(text.parse()?))?;
            let values = Vec::from_iter(goal.variables().iter().map(|it| format!("{text}: {it}")));
            encoder.goals.push((encoder.names.len(), goal));
            encoder.names.extend([text].into_iter().chain(values));
        }
        for (outline, numbers) in outlines {
            encoder.places.insert(outline.clone(), encoder.names.len());
            encoder.names.push(outline.clone());
            encoder.names.extend((1..=numbers).map(|number| format!("{outline}: {number}")));
        }
        encoder.names.extend((!encoder.places.is_empty()).then(|| "other".to_owned()));
        Ok(encoder)
    }

    /// The row, as the bytes of 32-bit floats.
    fn encode<'py>(
        &self,
        py: Python<'py>,
        episode: &mut Episode,
        agent: &str,
    ) -> PyResult<Bound<'py, PyByteArray>> {
        let row = episode.with(|it| view(it, agent, |mind, facts| self.row(mind, &facts)))?;
        let narrow = |value: f64| (value as f32).clamp(f32::MIN, f32::MAX).to_ne_bytes();
        Ok(PyByteArray::new(py, &Vec::from_iter(row.into_iter().flat_map(narrow))))
    }
}

impl Encoder {
    fn row(&self, mind: Mind<'_>, facts: &[Term]) -> Result<Vec<f64>, Failure> {
        let mut row = vec![0.0; self.names.len()];
        for (place, goal) in &self.goals {
            let answers = mind.answers(goal)?;
            row[*place] = answers.len() as f64;
            for (cell, value) in
                row[place + 1..].iter_mut().zip(answers.first().into_iter().flatten())
            {
                *cell = value.as_number().unwrap_or_default();
            }
        }
        let (mut text, mut numbers) = (String::new(), Vec::new());
        for fact in facts.iter().filter(|_| !self.places.is_empty()) {
            text.clear();
            numbers.clear();
            trace(fact, mind.name(), MAX_DEPTH, &mut text, &mut numbers);
            let place = self.places.get(&text).copied();
            row[place.unwrap_or(self.names.len() - 1)] += 1.0;
            place
                .into_iter()
                .for_each(|at| row[at + 1..][..numbers.len()].copy_from_slice(&numbers));
        }
        Ok(row)
    }
}

/// Gives `read` an agent's mind, and all that a learner is shown of it: the frame, what it has perceived
/// or been told, what it has just heard, what it is doing, and any decision that it has to take.
pub(crate) fn view<T>(
    episode: &mut consa::Episode,
    agent: &str,
    read: impl FnOnce(Mind<'_>, Vec<Term>) -> Result<T, Failure>,
) -> Result<T, Failure> {
    let mut facts = vec![Term::new("now", [episode.frame().into()])];
    let Some(driver) = episode.driver(agent) else {
        let mind = episode.mind(agent).ok_or_else(|| unknown(agent))?;
        facts.extend(mind.percepts());
        return read(mind, facts);
    };
    let mind = driver.mind();
    facts.extend(mind.percepts().chain(driver.heard()));
    facts.extend(driver.doing().map(|action| Term::new("doing", [action])));
    if let Some(decision) = driver.decision() {
        facts.push(Term::new("decision", [decision.plan, decision.occasion]));
        facts.push(Term::new("would", [decision.own_choice.into()]));
        facts.extend(
            mind.beliefs().filter(|it| it.name() == Some("deciding") && it.args().len() == 2),
        );
    }
    read(mind, facts)
}

/// A fact's outline for this agent, and how many numbers it has.
#[pyfunction]
pub(crate) fn outline(fact: &crate::term::Term, agent: &str) -> (String, usize) {
    let (mut text, mut numbers) = (String::new(), Vec::new());
    trace(&fact.0, agent, MAX_DEPTH, &mut text, &mut numbers);
    (text, numbers.len())
}

fn trace(term: &Term, me: &str, depth: u32, text: &mut String, numbers: &mut Vec<f64>) {
    let (parts, [open, close]) = match (term.as_number(), term.name()) {
        (Some(number), _) => {
            numbers.push(number);
            return text.push('#');
        }
        (_, Some(name)) if term.args().len() == 0 => {
            return if name == me { text.push_str("Me") } else { _ = write!(text, "{term}") };
        }
        (_, Some(name)) if depth > 0 => {
            // A name that could be taken for an outline's own marks is quoted.
            let is_plain = name == "~" || name.chars().all(|c| c.is_alphanumeric() || c == '_');
            let _ = if is_plain { write!(text, "{name}") } else { write!(text, "{name:?}") };
            (Vec::from_iter(term.args()), if name == "~" { ["", ""] } else { ["(", ")"] })
        }
        _ => match term.as_list().filter(|items| depth > 0 && items.len() <= MAX_ITEMS) {
            Some(items) => (items, ["[", "]"]),
            None => return text.push('_'),
        },
    };
    text.push_str(open);
    for (place, part) in parts.iter().enumerate() {
        text.push_str(if place > 0 { ", " } else { "" });
        trace(part, me, depth - 1, text, numbers);
    }
    text.push_str(close);
}
