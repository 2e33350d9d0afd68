//! The predicates that the reasoner supplies.

use std::cmp::Ordering;

use crate::library::{Entry, passed_goal};
use crate::{Key, Sym, Term, deep, modal, sym};

/// A name with a built-in meaning, at the arities that [`Word::takes`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Word {
    True,
    False,
    And,
    Or,
    Then,
    Unprovable,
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
    /// A predicate that a program may define for itself instead.
    Library(Entry),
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
            _ => Self::Library(Entry::named(name)?),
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
            Unprovable | Once | Kind | Not | Always | Eventually => arity == 1,
            And | Or | Then | Forall | Unify | Differ | Is | Compare(_) | Order(_) | Bel
            | KnowIf => arity == 2,
            Findall | Aggregate | KnowRef => arity == 3,
            Mb => arity == 2 || arity == 3,
            Library(entry) => entry.takes(arity),
        }
    }

    pub(crate) fn is_modal(self) -> bool {
        use Word::*;
        matches!(self, Not | Bel | Mb | Always | Eventually | KnowIf | KnowRef)
    }
}

/// Whether the reasoner itself answers the predicate `key`, unless the program has its own.
pub fn is_built_in(key: Key) -> bool {
    match key.name.word() {
        Some(Word::Library(entry)) => entry.shelf(key.arity as usize).is_some(),
        _ => is_reserved(key),
    }
}

/// Whether the predicate `key` is built in, and no program can have its own.
pub fn is_reserved(key: Key) -> bool {
    let is_fixed = |word: Word| !matches!(word, Word::Library(_)) && word.takes(key.arity as usize);
    key.name.word().is_some_and(is_fixed)
}

/// Calls `visit` with each literal that solving `goal` may look up, and with whether that
/// literal must be answered in full first, as under `\+`. A variable is such a literal too.
pub fn for_each_call(goal: &Term, visit: &mut impl FnMut(&Term, bool)) {
    calls(goal, false, visit);
}

fn calls(goal: &Term, negative: bool, visit: &mut impl FnMut(&Term, bool)) {
    use Word::*;
    deep(|| match (Word::of(goal), goal.args()) {
        (Some(And | Or), goals) => goals.iter().for_each(|goal| calls(goal, negative, visit)),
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
        (Some(Library(_)), [inner]) if goal.name() == Some(sym!("call")) => {
            calls(inner, negative, visit)
        }
        (None | Some(Library(_)), _) => {
            visit(goal, negative);
            if let Some((passed, is_in_full)) = passed_goal(goal) {
                calls(&passed, negative || is_in_full, visit);
            }
        }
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
