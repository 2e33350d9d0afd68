//! The shape and normal form of modal formulas (STAPLE, section 2.4).
//!
//! In normal form a formula is a conjunction of *literals*, each a run of modal operators
//! (`bel`, `mb`, `always`, `eventually`) around a *core*: an atom, its negation `~`, or a
//! disjunction. Facts and rules are indexed by their core, whatever operators surround it.

use std::fmt;
use std::hash::{Hash, Hasher};

use crate::builtin::Word;
use crate::{Sym, Term, deep, sym, term};

/// The predicate at the core of a literal, and whether it is negated.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Key {
    /// The predicate's name.
    pub name: Sym,
    /// Its number of arguments.
    pub arity: u32,
    /// Whether it stands under `~`.
    pub negative: bool,
}

impl Key {
    /// The key of the positive predicate `name/arity`.
    pub fn new(name: Sym, arity: u32) -> Self {
        Self { name, arity, negative: false }
    }

    /// The key of a literal, unless its core is a variable or a number.
    #[inline]
    pub fn of(literal: &Term) -> Option<Self> {
        let (atom, negative) = atom(literal);
        Some(Self { name: atom.name()?, arity: atom.args().len() as u32, negative })
    }

    /// The same predicate, not negated.
    pub fn positive(self) -> Self {
        Self { negative: false, ..self }
    }

    pub(crate) fn opposite(self) -> Self {
        Self { negative: !self.negative, ..self }
    }

    /// `defeated(Literal)`: an accepted argument has set the literal's proofs aside.
    pub(crate) fn defeat() -> Self {
        Self::new(sym!("defeated"), 1)
    }

    /// That of `;`.
    pub fn disjunction() -> Self {
        Self::new(sym!(";"), 2)
    }
}

impl Hash for Key {
    #[inline]
    fn hash<H: Hasher>(&self, state: &mut H) {
        let shape = 2 * u64::from(self.arity) + u64::from(self.negative);
        state.write_u64(self.name.fingerprint() ^ shape);
    }
}

impl fmt::Display for Key {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}{}/{}", if self.negative { "~" } else { "" }, self.name, self.arity)
    }
}

/// A formula's outermost modal operator.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Operator<'t> {
    Bel(&'t Term),
    /// Two agents, or one term that is a list of agents or a team's name.
    Mb(&'t [Term]),
    Always,
    Eventually,
}

/// Splits off the outermost modal operator.
#[inline]
pub(crate) fn peel(formula: &Term) -> Option<(Operator<'_>, &Term)> {
    match (formula.name()?.word()?, formula.args()) {
        (Word::Bel, [agent, inner]) => Some((Operator::Bel(agent), inner)),
        (Word::Mb, [group @ .., inner]) if matches!(group.len(), 1 | 2) => {
            Some((Operator::Mb(group), inner))
        }
        (Word::Always, [inner]) => Some((Operator::Always, inner)),
        (Word::Eventually, [inner]) => Some((Operator::Eventually, inner)),
        _ => None,
    }
}

/// What stands inside all of a literal's modal operators.
pub(crate) fn core(mut literal: &Term) -> &Term {
    while let Some((_, inner)) = peel(literal) {
        literal = inner;
    }
    literal
}

/// A literal's core without its `~`, and whether it had one.
#[inline]
pub fn atom(literal: &Term) -> (&Term, bool) {
    if literal.name().and_then(Sym::word).is_none() {
        return (literal, false);
    }
    let core = core(literal);
    core.split(sym!("~")).map_or((core, false), |[atom]| (atom, true))
}

/// Whether the formula starts with a modal operator.
pub fn is_modal(formula: &Term) -> bool {
    peel(formula).is_some()
}

fn wrap(operator: Operator<'_>, inner: Term) -> Term {
    match operator {
        Operator::Bel(agent) => term!("bel", agent, inner),
        Operator::Mb(group) => Term::new(sym!("mb"), [group, &[inner]].concat()),
        Operator::Always => term!("always", inner),
        Operator::Eventually => term!("eventually", inner),
    }
}

/// The literal's operators around another core.
pub(crate) fn with_core(literal: &Term, core: Term) -> Term {
    match peel(literal) {
        Some((operator, inner)) => wrap(operator, deep(|| with_core(inner, core))),
        None => core,
    }
}

/// Whether two literals differ at most in their cores.
pub(crate) fn have_same_operators<'t>(a: &'t Term, b: &'t Term) -> bool {
    let operators = |it| std::iter::successors(peel(it), |it| peel(it.1)).map(|it| it.0);
    operators(a).eq(operators(b))
}

/// The normal form of `~formula`, given a formula in normal form.
pub fn negate(formula: &Term) -> Term {
    match (formula.name().and_then(Sym::word), formula.args()) {
        (Some(Word::Not), [inner]) => inner.clone(),
        (Some(Word::And), [a, b]) => deep(|| term!(";", negate(a), negate(b))),
        (Some(Word::Or), [a, b]) => deep(|| term!(",", negate(a), negate(b))),
        (Some(Word::Always), [inner]) => apply(Operator::Eventually, deep(|| negate(inner))),
        (Some(Word::Eventually), [inner]) => apply(Operator::Always, deep(|| negate(inner))),
        _ => term!("~", formula),
    }
}

/// The literal that cannot be held together with this one.
pub fn contrary(literal: &Term) -> Term {
    match peel(literal) {
        Some((operator @ (Operator::Bel(_) | Operator::Mb(_)), inner)) => {
            wrap(operator, deep(|| contrary(inner)))
        }
        _ => negate(literal),
    }
}

/// Puts a formula into normal form, as held by the agent `me`.
pub fn normalise(formula: &Term, me: Sym) -> Term {
    let normal = normal(formula);
    if normal.name().and_then(Sym::word).is_none() {
        return normal;
    }
    let is_me =
        |agent: &Term| agent.as_atom().is_some_and(|name| name == me || name == sym!("self"));
    let own = |mut literal| {
        while let Some((Operator::Bel(agent), inner)) = peel(literal)
            && is_me(agent)
        {
            literal = inner;
        }
        literal.clone()
    };
    conjoin(normal.operands(sym!(",")).into_iter().map(own))
}

/// Joins goals with commas. None at all make `true`.
pub fn conjoin(goals: impl IntoIterator<Item = Term, IntoIter: DoubleEndedIterator>) -> Term {
    goals
        .into_iter()
        .rev()
        .reduce(|rest, goal| term!(",", goal, rest))
        .unwrap_or_else(|| term!("true"))
}

fn normal(formula: &Term) -> Term {
    let Some(word) = formula.name().and_then(Sym::word) else { return formula.clone() };
    deep(|| match (peel(formula), word, formula.args()) {
        (Some((Operator::Mb(group), inner)), ..) => {
            apply(Operator::Mb(&sorted(group)), normal(inner))
        }
        (Some((operator, inner)), ..) => apply(operator, normal(inner)),
        (_, Word::Not, [inner]) => negate(&normal(inner)),
        (_, Word::And | Word::Or, [_, _]) => formula.map_args(normal),
        (_, Word::KnowIf, [agent, question]) => {
            let question = normal(question);
            term!(
                "know_if",
                agent,
                question.split(sym!("~")).map_or(&question, |[positive]| positive)
            )
        }
        // The variable is bound by the operator, so it must not unify with anything outside.
        (_, Word::KnowRef, [agent, Term::Var(unknown), description]) => {
            let marked = description
                .map_variables(&mut |n| if n == *unknown { term!("?") } else { Term::Var(n) });
            term!("know_ref", agent, term!("?"), marked)
        }
        _ => formula.clone(),
    })
}

/// Orders a known group, and writes a list of two as a pair.
fn sorted(group: &[Term]) -> Vec<Term> {
    let listed = match group {
        [one] => one.as_list(),
        pair => Some(pair.iter().collect()),
    };
    let Some(mut members) = listed.filter(|_| group.iter().all(Term::is_ground)) else {
        return group.to_vec();
    };
    members.sort();
    members.dedup();
    let members = members.into_iter().cloned();
    if members.len() == 2 { members.collect() } else { vec![Term::list(members)] }
}

/// Wraps a normal formula, collapsing repeats and distributing over conjunction.
fn apply(operator: Operator<'_>, inner: Term) -> Term {
    if operator != Operator::Eventually && inner.split::<2>(sym!(",")).is_some() {
        return inner.map_args(|part| apply(operator, part.clone()));
    }
    // An agent is right about what it does not believe, as about what it does.
    let introspective = match (operator, inner.split(sym!("~"))) {
        (Operator::Bel(_), Some([denied])) => denied,
        _ => &inner,
    };
    if peel(introspective).is_some_and(|(next, _)| next == operator) {
        inner
    } else {
        wrap(operator, inner)
    }
}

/// Goals that each prove the normal `goal` by the meaning of its core. Variables from `fresh`
/// on are unused.
pub(crate) fn sufficient(goal: &Term, me: Sym, fresh: u32) -> Vec<Term> {
    let core = core(goal);
    let inside = |formula| with_core(goal, formula);
    match (core.name().and_then(Sym::word), core.args()) {
        (Some(Word::Or), [a, b]) if is_modal(goal) => vec![inside(a.clone()), inside(b.clone())],
        (Some(Word::And), [_, _]) => vec![without_eventually(goal)],
        (Some(Word::KnowIf), [agent, question]) => {
            vec![inside(term!(
                ";",
                term!("bel", agent, question),
                term!("bel", agent, negate(question))
            ))]
        }
        (Some(Word::KnowRef), [agent, _, description]) => {
            let unknown = Term::Var(fresh);
            let open =
                description.rewrite(&mut |part| (*part == term!("?")).then(|| unknown.clone()));
            vec![inside(term!("bel", agent, open))]
        }
        (Some(Word::Not), [denied]) => match peel(denied) {
            Some((Operator::Bel(agent), inner))
                if !is_modal(goal) && [me, sym!("self")].map(Some).contains(&agent.as_atom()) =>
            {
                vec![term!("\\+", inner)]
            }
            Some((Operator::Bel(agent), inner)) => vec![inside(term!("bel", agent, negate(inner)))],
            _ => Vec::new(),
        },
        _ => Vec::new(),
    }
}

/// The literal with each `eventually` left out.
pub(crate) fn without_eventually(literal: &Term) -> Term {
    match peel(literal) {
        Some((Operator::Eventually, inner)) => deep(|| without_eventually(inner)),
        Some((operator, inner)) => wrap(operator, deep(|| without_eventually(inner))),
        None => literal.clone(),
    }
}
