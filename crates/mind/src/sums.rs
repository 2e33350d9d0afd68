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
    /// The operators and functions that are seen to hold data together.
    structural: FxHashSet<Sym>,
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

/// Whether nothing but arithmetic on numbers is left in the term.
fn is_on_numbers(term: &Term) -> bool {
    term.as_f64().is_some()
        || term.as_atom() == Some(sym!("pi"))
        || is_function(term) && deep(|| term.args().iter().all(is_on_numbers))
}

impl Sums {
    /// Learns from a term. Arithmetic in one that `is_matched`, and never worked out, is structure.
    pub fn note(&mut self, term: &Term, is_matched: bool) {
        let mut pending: Vec<_> = slots(term, None).collect();
        while let Some((part, slot)) = pending.pop() {
            match part.name() {
                None => self.numeric.extend(slot.filter(|_| part.as_f64().is_some())),
                Some(name) if is_function(part) => {
                    self.structural.extend(is_matched.then_some(name))
                }
                Some(_) => pending.extend(slots(part, slot)),
            }
        }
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
        // `round(2)` or `log(X)` alone is as likely to be a name for something.
        let is_operator = written.args().len() == 2 || name == sym!("-");
        let is_meant = slot.is_some_and(|slot| self.numeric.contains(&slot))
            || is_operator && !self.structural.contains(&name);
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
