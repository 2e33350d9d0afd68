//! The predicates that the reasoner supplies.

use std::cmp::Ordering;

use crate::{Cause, Key, Sym, Term, deep, evaluate, modal, sym, term};

/// A name with a built-in meaning, at the arities that [`Word::takes`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Word {
    True,
    False,
    And,
    Or,
    Then,
    Unprovable,
    Call,
    Once,
    Forall,
    Findall,
    Aggregate,
    Unify,
    Differ,
    Is,
    /// An arithmetic comparison, and whether it accepts less, equal and greater.
    Compare([bool; 3]),
    /// The same, in the standard order of terms.
    Order([bool; 3]),
    /// A test of a term's type.
    Kind,
    Not,
    Bel,
    Mb,
    Always,
    Eventually,
    KnowIf,
    KnowRef,
    /// A predicate with this arity that a program may define for itself instead.
    Library(u8),
}

impl Word {
    pub(crate) fn named(name: &str) -> Option<Self> {
        let (less, equal, greater) =
            ([true, false, false], [false, true, false], [false, false, true]);
        let not = |accepted: [bool; 3]| accepted.map(|yes| !yes);
        Some(match name {
            "true" => Self::True,
            "false" | "fail" => Self::False,
            "," => Self::And,
            ";" => Self::Or,
            "->" => Self::Then,
            "\\+" | "not" => Self::Unprovable,
            "call" => Self::Call,
            "once" => Self::Once,
            "forall" => Self::Forall,
            "findall" => Self::Findall,
            "aggregate_all" => Self::Aggregate,
            "=" => Self::Unify,
            "\\=" => Self::Differ,
            "is" => Self::Is,
            "<" => Self::Compare(less),
            ">" => Self::Compare(greater),
            "=:=" => Self::Compare(equal),
            ">=" => Self::Compare(not(less)),
            "=<" => Self::Compare(not(greater)),
            "=\\=" => Self::Compare(not(equal)),
            "@<" => Self::Order(less),
            "@>" => Self::Order(greater),
            "==" => Self::Order(equal),
            "@>=" => Self::Order(not(less)),
            "@=<" => Self::Order(not(greater)),
            "\\==" => Self::Order(not(equal)),
            "var" | "nonvar" | "atom" | "number" | "integer" | "ground" | "is_list" => Self::Kind,
            "~" => Self::Not,
            "bel" => Self::Bel,
            "mb" => Self::Mb,
            "always" => Self::Always,
            "eventually" => Self::Eventually,
            "know_if" => Self::KnowIf,
            "know_ref" => Self::KnowRef,
            "me" | "now" => Self::Library(1),
            "member" | "length" | "reverse" | "last" | "sort" | "msort" | "sum_list"
            | "max_list" | "min_list" | "assignment" => Self::Library(2),
            "between" | "append" | "select" | "nth0" | "nth1" | "distance" => Self::Library(3),
            _ => return None,
        })
    }

    /// The built-in that `goal` calls, if any.
    pub(crate) fn of(goal: &Term) -> Option<Self> {
        goal.name()?.word().filter(|word| word.takes(goal.args().len()))
    }

    fn takes(self, arity: usize) -> bool {
        use Word::*;
        match self {
            True | False => arity == 0,
            Unprovable | Call | Once | Kind | Not | Always | Eventually => arity == 1,
            And | Or | Then | Forall | Unify | Differ | Is | Compare(_) | Order(_) | Bel
            | KnowIf => arity == 2,
            Findall | Aggregate | KnowRef => arity == 3,
            Mb => arity == 2 || arity == 3,
            Library(wanted) => arity == usize::from(wanted),
        }
    }

    pub(crate) fn is_modal(self) -> bool {
        use Word::*;
        matches!(self, Not | Bel | Mb | Always | Eventually | KnowIf | KnowRef)
    }
}

/// Whether the reasoner itself answers the predicate `key`.
pub fn is_built_in(key: Key) -> bool {
    key.name.word().is_some_and(|word| word.takes(key.arity as usize))
}

/// Calls `visit` with each literal that solving `goal` may look up, and with whether that
/// literal must be answered in full first, as under `\+`. A variable is such a literal too.
pub fn for_each_call(goal: &Term, visit: &mut impl FnMut(&Term, bool)) {
    calls(goal, false, visit);
}

fn calls(goal: &Term, negative: bool, visit: &mut impl FnMut(&Term, bool)) {
    use Word::*;
    deep(|| match (Word::of(goal), goal.args()) {
        (Some(And | Or | Call), goals) => {
            goals.iter().for_each(|goal| calls(goal, negative, visit))
        }
        (Some(Unprovable | Once | Forall), goals) => {
            goals.iter().for_each(|goal| calls(goal, true, visit))
        }
        (Some(Findall | Aggregate), [_, goal, _]) => calls(goal, true, visit),
        (Some(Then), [condition, then]) => {
            calls(condition, true, visit);
            calls(then, negative, visit);
        }
        (Some(word), _) if word.is_modal() => {
            for literal in modal::normalise(goal, sym!("self")).operands(sym!(",")) {
                if Word::of(literal).is_some_and(|word| !word.is_modal()) {
                    calls(literal, negative, visit);
                    continue;
                }
                visit(literal, negative);
                for way in modal::sufficient(literal, sym!("self"), literal.variables()) {
                    calls(&way, negative, visit);
                }
            }
        }
        (None | Some(Library(_)), _) => visit(goal, negative),
        _ => {}
    });
}

pub(crate) fn accepts(accepted: [bool; 3], order: Ordering) -> bool {
    accepted[(order as i8 + 1) as usize]
}

pub(crate) fn has_kind(kind: Sym, term: &Term) -> bool {
    match kind.as_str() {
        "var" => matches!(term, Term::Var(_)),
        "nonvar" => !matches!(term, Term::Var(_)),
        "atom" => term.as_atom().is_some(),
        "number" => term.as_f64().is_some(),
        "integer" => term.as_i64().is_some(),
        "is_list" => term.as_list().is_some(),
        _ => term.is_ground(),
    }
}

/// What `aggregate_all` makes of the instances of its first argument, `kind`.
pub(crate) fn aggregate(kind: &Term, found: &[&Term]) -> Result<Option<Term>, Cause> {
    let firsts = || found.iter().map(|instance| instance.args()[0].clone());
    let name = kind.name().map_or("", Sym::as_str);
    Ok(match (name, kind.args().len()) {
        ("count", 0) => Some(Term::Int(found.len() as i64)),
        ("bag", 1) => Some(Term::list(firsts())),
        ("set", 1) => Some(sorted(firsts().collect(), true)),
        ("sum", 1) => {
            Some(firsts().try_fold(Term::Int(0), |sum, item| evaluate(&term!("+", sum, item)))?)
        }
        ("min" | "max", 1 | 2) => {
            let better = if name == "min" { Ordering::Less } else { Ordering::Greater };
            let mut best: Option<(Term, &Term)> = None;
            for &instance in found {
                let value = evaluate(&instance.args()[0])?;
                if best.as_ref().is_none_or(|(best, _)| value.cmp(best) == better) {
                    best = Some((value, instance));
                }
            }
            best.map(|(value, instance)| match instance.args() {
                [_, witness] => Term::new(Sym::new(name), [value, witness.clone()]),
                _ => value,
            })
        }
        _ => return Err(Cause::Type(format!("`{kind}` is not count, sum, min, max, bag or set"))),
    })
}

fn sorted(mut items: Vec<Term>, distinct: bool) -> Term {
    items.sort();
    if distinct {
        items.dedup();
    }
    Term::list(items)
}

/// The solutions of a library goal, each as the goal's arguments. They are made one at a time,
/// so that a huge range costs steps and not memory.
pub(crate) fn library(goal: &Term) -> Result<Box<dyn Iterator<Item = Vec<Term>> + '_>, Cause> {
    let name = goal.name().map_or("", Sym::as_str);
    let wrong = |term: &Term, wanted: &str| match term.is_ground() {
        true => Cause::Type(format!("`{name}` needs {wanted}, not `{term}`")),
        false => Cause::Unbound(format!("`{name}`")),
    };
    let list = |term: &Term| -> Result<Vec<Term>, Cause> {
        Ok(term.as_list().ok_or_else(|| wrong(term, "a list"))?.into_iter().cloned().collect())
    };
    let args = goal.args();
    let (first, second) = (args[0].clone(), args[1].clone());
    let result = match name {
        "member" => {
            return Ok(Box::new(
                list(&second)?.into_iter().map(move |item| vec![item, second.clone()]),
            ));
        }
        "nth0" | "nth1" => {
            let numbered = (i64::from(name == "nth1")..).zip(list(&second)?);
            return Ok(Box::new(
                numbered.map(move |(n, item)| vec![Term::Int(n), second.clone(), item]),
            ));
        }
        "between" => {
            let whole = |term: &Term| term.as_i64().ok_or_else(|| wrong(term, "a whole number"));
            let (low, high) = (whole(&first)?, whole(&second)?);
            let range = args[2].as_i64().map_or(low..=high, |n| n.max(low)..=n.min(high));
            return Ok(Box::new(
                range.map(move |n| vec![first.clone(), second.clone(), Term::Int(n)]),
            ));
        }
        "select" => {
            let items = list(&second)?;
            return Ok(Box::new((0..items.len()).map(move |n| {
                let mut rest = items.clone();
                vec![rest.remove(n), second.clone(), Term::list(rest)]
            })));
        }
        "append" if first.as_list().is_none() => {
            let items = list(&args[2])?;
            return Ok(Box::new((0..=items.len()).map(move |n| {
                vec![
                    Term::list(items[..n].to_vec()),
                    Term::list(items[n..].to_vec()),
                    args[2].clone(),
                ]
            })));
        }
        "append" => Some(Term::list_onto(list(&first)?, second)),
        "assignment" => Some(crate::assignment::assign(&list(&first)?)?),
        "length" => Some(Term::Int(list(&first)?.len() as i64)),
        "reverse" => Some(Term::list(list(&first)?.into_iter().rev())),
        "last" => list(&first)?.pop(),
        "sort" | "msort" => Some(sorted(list(&first)?, name == "sort")),
        "distance" => {
            let point =
                |term: &Term| match list(term)?.iter().map(Term::as_f64).collect::<Vec<_>>()[..] {
                    [Some(x), Some(y)] => Ok((x, y)),
                    _ => Err(wrong(term, "a point `[X, Y]`")),
                };
            let (a, b) = (point(&first)?, point(&second)?);
            Some(evaluate(&term!("float", libm::hypot(a.0 - b.0, a.1 - b.1)))?)
        }
        _ => {
            let kind = Sym::new(name.trim_end_matches("_list"));
            let items: Vec<Term> =
                list(&first)?.into_iter().map(|item| Term::new(kind, [item])).collect();
            aggregate(&Term::new(kind, [Term::Var(0)]), &items.iter().collect::<Vec<_>>())?
        }
    };
    let inputs = &args[..args.len() - 1];
    Ok(Box::new(result.into_iter().map(|result| inputs.iter().cloned().chain([result]).collect())))
}
