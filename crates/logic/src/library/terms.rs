//! The library's predicates on numbers and on the shape of terms.

use super::{Call, Solutions, each};
use crate::{Cause, Space, Term, evaluate, term};

pub(super) fn solve(call: Call<'_>, space: Space) -> Result<Solutions<'_>, Cause> {
    let is_open = |term: &Term| matches!(term, Term::Var(_));
    let less = |a: &Term, b: &Term| evaluate(&term!("-", a, b));
    match (call.name, call.args) {
        ("between", [low, high, given]) => {
            let is_endless = [term!("inf"), term!("infinite")].contains(high);
            let (low, high) =
                (call.whole(low)?, if is_endless { i64::MAX } else { call.whole(high)? });
            let range = given.as_i64().map_or(low..=high, |n| n.max(low)..=n.min(high));
            call.result(range.map(Term::Int))
        }
        ("succ", [earlier, later]) => {
            let given = if is_open(earlier) { later } else { earlier };
            match call.whole(given)? {
                ..0 => Err(call.wrong(given, "a whole number that is not negative")),
                n if is_open(earlier) => call.giving(0, (n > 0).then(|| Term::Int(n - 1))),
                _ => call.result([evaluate(&term!("+", given, 1))?]),
            }
        }
        ("plus", [a, b, total]) if is_open(a) => call.giving(0, [less(total, b)?]),
        ("plus", [a, b, total]) if is_open(b) => call.giving(1, [less(total, a)?]),
        ("plus", [a, b, _]) => call.result([evaluate(&term!("+", a, b))?]),
        ("distance", [from, to, _]) => {
            let point = |term| match Vec::from_iter(call.list(term)?.iter().map(Term::as_f64))[..] {
                [Some(x), Some(y)] => Ok([x, y]),
                _ => Err(call.wrong(term, "a point `[X, Y]`")),
            };
            let [dx, dy] = space.offset(point(from)?, point(to)?);
            call.result([evaluate(&term!("float", libm::hypot(dx, dy)))?])
        }
        ("compare", [_, a, b]) => {
            call.giving(0, [Term::atom(["<", "=", ">"][(a.cmp(b) as i8 + 1) as usize])])
        }
        ("functor", [whole, name, arity]) if is_open(whole) => {
            call.giving(0, [build(call, name, call.variables(call.whole(arity)?)?)?])
        }
        ("functor", [whole, ..]) => {
            each([vec![whole.clone(), name_of(whole), Term::Int(whole.args().len() as i64)]])
        }
        ("arg", [_, whole, _]) if whole.args().is_empty() => Err(call.wrong(whole, "a compound")),
        ("arg", [_, whole, _]) => {
            let numbered = (1..).zip(whole.args());
            each(numbered.map(|(n, arg)| vec![Term::Int(n), whole.clone(), arg.clone()]))
        }
        ("=..", [whole, parts]) if is_open(whole) => match call.list(parts)?.split_first() {
            Some((name, args)) => call.giving(0, [build(call, name, args.to_vec())?]),
            None => Err(call.wrong(parts, "a name and its arguments")),
        },
        ("=..", [whole, _]) => {
            call.result([Term::list([&[name_of(whole)], whole.args()].concat())])
        }
        ("copy_term", [original, _]) => call.result([original.canonical().shifted(call.fresh)]),
        ("unify_with_occurs_check", [term, _]) => call.result([term.clone()]),
        ("atomic", [term]) => call.holds_if(term.is_ground() && term.args().is_empty()),
        ("compound", [term]) => call.holds_if(!term.args().is_empty()),
        ("callable", [term]) => call.holds_if(term.name().is_some()),
        ("float", [term]) => call.holds_if(term.as_f64().is_some() && term.as_i64().is_none()),
        (name, _) => unreachable!("`{name}` is on another shelf"),
    }
}

fn name_of(term: &Term) -> Term {
    term.name().map_or_else(|| term.clone(), Term::Atom)
}

fn build(call: Call<'_>, name: &Term, args: Vec<Term>) -> Result<Term, Cause> {
    match name.as_atom() {
        Some(name) => Ok(Term::new(name, args)),
        None if args.is_empty() && name.as_f64().is_some() => Ok(name.clone()),
        None => Err(call.wrong(name, "a name")),
    }
}
