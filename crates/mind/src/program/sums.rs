//! Arithmetic that is written in an effect, a belief or a call, such as `battery(Me, B - 10)`.
//!
//! `X-Y` may also be a pair, so how the rest of the world writes its terms decides which is meant.

use consa_logic::{Bindings, Cause, Key, Sym, Term, deep, evaluate, is_arithmetic, sym};
use rustc_hash::FxHashSet;

/// One argument of one predicate. The items of a list stand where the list does.
type Slot = (Key, usize);

/// What a world's facts, goals and heads show of its use of numbers.
#[derive(Debug, Default)]
pub struct Sums {
    /// The arguments that are seen to hold a number.
    numeric: FxHashSet<Slot>,
    /// The operators and functions that are seen to hold data together, each in its place.
    structural: FxHashSet<(Slot, Sym)>,
    /// Those of them that make pairs. A pair is passed about, so it may be one in any place.
    pairs: FxHashSet<Sym>,
}

/// Each argument of a compound, with its slot.
fn slots(term: &Term, outer: Option<Slot>) -> impl Iterator<Item = (&Term, Option<Slot>)> {
    let name = term.name().filter(|&name| name != sym!("[|]"));
    let key = name.map(|name| Key::new(name, term.args().len() as u32));
    term.args().iter().enumerate().map(move |(n, arg)| (arg, key.map(|key| (key, n)).or(outer)))
}

fn is_function(term: &Term) -> bool {
    !term.args().is_empty() && is_arithmetic(term)
}

/// The numbers, names and arithmetic within a term, each with its slot.
fn leaves(term: &Term) -> impl Iterator<Item = (&Term, Slot)> {
    let mut pending: Vec<_> = slots(term, None).collect();
    std::iter::from_fn(move || {
        loop {
            match pending.pop()? {
                (part, slot) if !part.args().is_empty() && !is_function(part) => {
                    pending.extend(slots(part, slot))
                }
                (part, Some(slot)) => return Some((part, slot)),
                _ => {}
            }
        }
    })
}

/// Whether it is more than `round(2)` or `log(X)`, which are as likely to be names for things.
fn has_operator(term: &Term) -> bool {
    is_function(term)
        && (term.args().len() == 2
            || term.name() == Some(sym!("-"))
            || deep(|| has_operator(&term.args()[0])))
}

/// Whether it is `X-Y` or `X/Y`, of parts that have no other arithmetic.
fn makes_pairs(term: &Term) -> bool {
    let parts = term.split::<2>(sym!("-")).or(term.split(sym!("/")));
    parts.is_some_and(|parts| parts.iter().all(|it| !has_operator(it) || deep(|| makes_pairs(it))))
}

/// Whether nothing but arithmetic on numbers is left in the term.
fn is_on_numbers(term: &Term) -> bool {
    term.as_f64().is_some()
        || term.as_atom() == Some(sym!("pi"))
        || is_function(term) && deep(|| term.args().iter().all(is_on_numbers))
}

impl Sums {
    /// Learns from a term. Arithmetic in one that `is_matched`, and never worked out, is structure.
    pub fn note(&mut self, term: &Term, is_matched: bool) {
        for (part, slot) in leaves(term) {
            match part.name().filter(|_| is_function(part)) {
                Some(name) if is_matched => {
                    self.structural.insert((slot, name));
                    let may_be_numbers = part.args().iter().all(|it| it.as_atom().is_none());
                    self.pairs.extend((makes_pairs(part) && may_be_numbers).then_some(name));
                }
                _ => self.numeric.extend(part.as_f64().map(|_| slot)),
            }
        }
    }

    /// Arithmetic in a goal that is most likely meant as a number, though it is matched as written.
    pub fn unworked<'t>(&self, goal: &'t Term) -> Option<&'t Term> {
        let is_meant = |(part, slot): &(&Term, Slot)| {
            is_function(part)
                && part.args().iter().all(|it| it.as_atom().is_none())
                && (self.numeric.contains(slot) || has_operator(part) && !makes_pairs(part))
        };
        leaves(goal).find(is_meant).map(|(part, _)| part)
    }

    /// A ground term with the arithmetic in it worked out, apart from any pairs.
    pub fn fixed(term: &Term) -> Term {
        let is_sum = |it: &Term| has_operator(it) && !makes_pairs(it) && is_on_numbers(it);
        term.map_args(|arg| arg.rewrite(&mut |it| is_sum(it).then(|| evaluate(it).ok())?))
    }

    /// A term with its variables' values, and with the arithmetic that is written in it worked out.
    ///
    /// # Errors
    /// Bad arithmetic.
    pub fn resolve(&self, written: &Term, env: &Bindings) -> Result<Term, Cause> {
        let mut problem = None;
        let is_flat = written.args().iter().all(|arg| arg.args().is_empty());
        let worked = (!is_flat).then(|| self.work_out(written, None, env, &mut problem));
        problem.map_or_else(|| Ok(env.resolve(worked.as_ref().unwrap_or(written))), Err)
    }

    fn work_out(
        &self,
        written: &Term,
        slot: Option<Slot>,
        env: &Bindings,
        problem: &mut Option<Cause>,
    ) -> Term {
        let Some(name) = written.name().filter(|_| slot.is_some() && is_function(written)) else {
            let mut slots = slots(written, slot).map(|(_, slot)| slot);
            return written
                .map_args(|arg| self.work_out(arg, slots.next().flatten(), env, problem));
        };
        let is_data = slot.is_some_and(|slot| self.structural.contains(&(slot, name)))
            || makes_pairs(written) && self.pairs.contains(&name);
        let is_meant = slot.is_some_and(|slot| self.numeric.contains(&slot))
            || has_operator(written) && !is_data;
        let expression = env.resolve(written);
        if !is_meant || !is_on_numbers(&expression) {
            return written.clone();
        }
        evaluate(&expression).unwrap_or_else(|cause| {
            *problem = Some(cause);
            expression
        })
    }
}
