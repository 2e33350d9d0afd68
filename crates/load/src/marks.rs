//! The values of a changing number at which a world's goals may change their answers.

use consa_logic::{Term, evaluate};

/// What the goals ask of the last argument of one predicate.
#[derive(Clone, Debug, Default)]
pub struct Marks {
    /// The numbers that they compare it with.
    pub at: Vec<f64>,
    /// Whether one uses it in some other way, so that any change may matter.
    pub is_loose: bool,
}

impl Marks {
    /// Whether a change from one value to another comes to, leaves or passes a mark.
    pub fn are_crossed(&self, from: f64, to: f64) -> bool {
        self.at.iter().any(|mark| from.total_cmp(mark) != to.total_cmp(mark))
    }

    /// Takes in one reading of the number, as `value`, within a goal or a rule.
    pub(crate) fn note(&mut self, value: &Term, whole: &Term) {
        if !matches!(value, Term::Var(_)) {
            return self.at.extend(value.as_f64());
        }
        let known = self.at.len();
        self.at.extend(whole.subterms().filter_map(|part| compared_with(value, part)));
        let uses = whole.subterms().filter(|part| *part == value).count();
        self.is_loose |= uses > 1 + self.at.len() - known;
    }
}

/// The fixed number with which a goal compares a variable, if that is what it does.
fn compared_with(variable: &Term, goal: &Term) -> Option<f64> {
    let is_comparison = matches!(goal.name()?.as_str(), "<" | ">" | "=<" | ">=" | "=:=" | "=\\=");
    match goal.args() {
        [a, b] | [b, a] if is_comparison && a == variable => evaluate(b).ok()?.as_f64(),
        _ => None,
    }
}
