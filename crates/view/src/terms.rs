//! Reading the terms of a log, and matching them to what was asked.

use consa_logic::{Bindings, Key, Term, Variables, deep, is_built_in, parse_term, sym};

/// The term that a log has written.
pub(crate) fn read(text: &str) -> Term {
    parse_term(text, &mut Variables::default()).map_or_else(|_| Term::atom(text), |it| it.term)
}

/// Whether a goal is arithmetic, matching or the like, as opposed to a claim about the world.
pub(crate) fn is_working(goal: &Term) -> bool {
    let is_connective =
        [sym!(","), sym!(";"), sym!("\\+"), sym!("~")].map(Some).contains(&goal.name());
    match goal.args() {
        parts if is_connective => parts.iter().all(|part| deep(|| is_working(part))),
        _ => goal.name().is_some_and(|name| is_built_in(Key::new(name, goal.args().len() as u32))),
    }
}

/// Whether `term` is what was asked about. A bare name stands for any term of that name.
pub(crate) fn fits(asked: &Term, term: &Term) -> bool {
    term.name().is_some()
        && (Bindings::can_unify(asked, term)
            || asked.as_atom().is_some_and(|name| Some(name) == term.name()))
}

/// The same for `term` or any part of it.
pub(crate) fn mentions(asked: &Term, term: &Term) -> bool {
    let mut parts = vec![term];
    std::iter::from_fn(|| parts.pop().inspect(|part| parts.extend(part.args())))
        .any(|part| fits(asked, part))
}
