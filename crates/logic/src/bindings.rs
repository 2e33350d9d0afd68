//! Substitutions and unification.

use std::cell::RefCell;

use smallvec::SmallVec;

use crate::compound::Compound;
use crate::term::renumber;
use crate::{Sym, Term, deep, is_cramped, term};

/// Values for numbered variables, which can be undone back to a mark.
#[derive(Debug, Default)]
pub struct Bindings {
    /// There may be more than there are variables. Only those on the trail have values.
    slots: Vec<Option<Term>>,
    variables: u32,
    trail: SmallVec<[u32; 8]>,
    oversized: bool,
}

/// How many spare buffers a thread keeps, and how many variables each may have room for.
const SPARES: usize = 32;

thread_local! {
    /// Bindings are many and short-lived. The last buffer freed is still in the cache, and is blank already.
    static SPARE: RefCell<Vec<Vec<Option<Term>>>> = const { RefCell::new(Vec::new()) };
}

impl Drop for Bindings {
    #[inline]
    fn drop(&mut self) {
        if (1..=SPARES).contains(&self.slots.len()) {
            self.spare();
        }
    }
}

impl Clone for Bindings {
    fn clone(&self) -> Self {
        let mut copy = Self::new(self.variables);
        for &variable in &self.trail {
            copy.slots[variable as usize].clone_from(&self.slots[variable as usize]);
        }
        (copy.trail, copy.oversized) = (SmallVec::from_slice(&self.trail), self.oversized);
        copy
    }
}

/// A state that bindings can go back to.
#[derive(Clone, Copy, PartialEq)]
pub struct Mark {
    variables: u32,
    trail: usize,
}

impl Bindings {
    /// Bindings in which variables `0..variables` exist and are free.
    #[inline]
    pub fn new(variables: u32) -> Self {
        let spare = (variables > 0).then(|| SPARE.with_borrow_mut(Vec::pop)).flatten();
        let (slots, trail) = (spare.unwrap_or_default(), SmallVec::new());
        let mut bindings = Self { slots, variables: 0, trail, oversized: false };
        bindings.widen(variables);
        bindings
    }

    #[inline]
    fn widen(&mut self, variables: u32) {
        self.variables = variables;
        if self.slots.len() < variables as usize {
            self.grow();
        }
    }

    #[cold]
    fn grow(&mut self) {
        self.slots.resize(self.variables as usize, None);
    }

    fn spare(&mut self) {
        self.trail.iter().for_each(|&variable| self.slots[variable as usize] = None);
        _ = SPARE.try_with(|spare| {
            let mut spare = spare.borrow_mut();
            if spare.len() < SPARES {
                spare.push(std::mem::take(&mut self.slots));
            }
        });
    }

    /// Gives the variables of a term from another scope new numbers in this one.
    pub fn import(&mut self, foreign: &Term) -> Term {
        let base = self.variables;
        self.widen(base + foreign.variables());
        foreign.shifted(base)
    }

    /// The first variable that this scope does not have.
    pub(crate) fn fresh(&self) -> u32 {
        self.variables
    }

    /// Adds the variables of a term that was made for this scope with some [fresh](Self::fresh) ones.
    pub(crate) fn admit(&mut self, term: &Term) {
        self.widen(self.variables.max(term.variables()));
    }

    /// Unifies a term of this scope with a name.
    #[inline(always)]
    pub fn name(&mut self, own: &Term, name: Sym) -> bool {
        self.match_ground(own, &Term::Atom(name))
    }

    /// Whether two terms of this scope unify. Nothing is bound.
    pub(crate) fn would_unify(&mut self, a: &Term, b: &Term) -> bool {
        let mark = self.mark();
        let unifies = self.unify(a, b);
        self.undo(mark);
        unifies
    }

    /// Unifies a term of this scope with one from another.
    pub fn unify_foreign(&mut self, own: &Term, foreign: &Term) -> bool {
        if foreign.is_ground() {
            return self.unify(own, foreign);
        }
        let imported = self.import(foreign);
        self.unify(own, &imported)
    }

    /// Unifies two terms, with the occurs check. A failure may leave some variables bound.
    #[inline]
    pub fn unify(&mut self, a: &Term, b: &Term) -> bool {
        if b.is_ground() { self.match_ground(a, b) } else { self.unify_open(a, b) }
    }

    fn unify_open(&mut self, a: &Term, b: &Term) -> bool {
        if a.is_ground() {
            return self.match_ground(b, a);
        }
        for (side, other) in [(a, b), (b, a)] {
            if let Term::Var(n) = *side {
                return match self.slots[n as usize].clone() {
                    Some(value) => deep(|| self.unify(&value, other)),
                    None => self.bind(n, other),
                };
            }
        }
        a.name() == b.name()
            && a.args().len() == b.args().len()
            && a.descend(|| a.args().iter().zip(b.args()).all(|(a, b)| self.unify(a, b)))
    }

    /// Unifies each argument of `head` with the same of `goal`, where that has no variables.
    pub(crate) fn match_given(&mut self, head: &Term, goal: &Term) -> bool {
        let mut pairs = head.args().iter().zip(goal.args());
        pairs.all(|(own, arg)| !arg.is_ground() || self.match_ground(own, arg))
    }

    /// Unifies with a term that has no variables, as most facts and answers are.
    #[inline(always)]
    fn match_ground(&mut self, pattern: &Term, value: &Term) -> bool {
        let n = match pattern {
            Term::Var(n) => *n,
            Term::Compound(open) if !pattern.is_ground() => return self.match_args(open, value),
            _ => return pattern == value,
        };
        match &mut self.slots[n as usize] {
            Some(held) if held.is_ground() => held == value,
            Some(_) => self.match_held(n, value),
            free => {
                // It is known to be empty, so there is nothing to drop.
                std::mem::forget(free.replace(value.clone()));
                self.oversized |= value.size() > Term::MAX_SIZE;
                self.trail.push(n);
                true
            }
        }
    }

    #[inline(never)]
    fn match_held(&mut self, variable: u32, value: &Term) -> bool {
        let held = self.slots[variable as usize].clone();
        held.is_some_and(|held| deep(|| self.match_ground(&held, value)))
    }

    fn match_args(&mut self, pattern: &Compound, whole: &Term) -> bool {
        let Term::Compound(value) = whole else { return false };
        if pattern.head().name != value.head().name || pattern.args().len() != value.args().len() {
            return false;
        } else if pattern.head().size > 32 && is_cramped() {
            return deep(|| self.match_args(pattern, whole));
        }
        for (pattern, value) in pattern.args().iter().zip(value.args()) {
            if !self.match_ground(pattern, value) {
                return false;
            }
        }
        true
    }

    fn bind(&mut self, variable: u32, value: &Term) -> bool {
        let value = self.resolve(value);
        self.oversized |= value.size() > Term::MAX_SIZE;
        if matches!(value, Term::Var(n) if n == variable) {
            return true;
        }
        if value.any_variable(&mut |n| n == variable) {
            return false;
        }
        self.slots[variable as usize] = Some(value);
        self.trail.push(variable);
        true
    }

    /// Follows bound variables to a term's outermost shape.
    pub fn walk<'t>(&'t self, mut term: &'t Term) -> &'t Term {
        while let Term::Var(n) = *term
            && let Some(value) = &self.slots[n as usize]
        {
            term = value;
        }
        term
    }

    /// Puts values in place of all bound variables.
    ///
    /// Variables that share structure can stand for an exponentially large term, so the result
    /// is cut short once it is certain to be over [`Term::MAX_SIZE`].
    #[inline]
    pub fn resolve(&self, term: &Term) -> Term {
        if self.trail.is_empty() {
            return term.clone();
        }
        self.rebuild(term, &mut { Term::MAX_SIZE }, &mut |n| n)
    }

    /// The same as resolving a term and then making it [canonical](Term::canonical), in one copy.
    pub(crate) fn variant(&self, term: &Term) -> Term {
        if self.trail.is_empty() {
            return term.canonical();
        }
        let mut seen = SmallVec::<[u32; 8]>::new();
        self.rebuild(term, &mut { Term::MAX_SIZE }, &mut |n| renumber(&mut seen, n))
    }

    #[inline(always)]
    fn rebuild(&self, term: &Term, fuel: &mut u32, free: &mut impl FnMut(u32) -> u32) -> Term {
        match self.walk(term) {
            &Term::Var(n) => Term::Var(free(n)),
            Term::Compound(open) if open.head().variables > 0 => {
                self.rebuild_args(open, fuel, free)
            }
            ground => ground.clone(),
        }
    }

    fn rebuild_args(
        &self,
        open: &Compound,
        fuel: &mut u32,
        free: &mut impl FnMut(u32) -> u32,
    ) -> Term {
        // A bound variable can lead on to a term of any depth, so the stack is checked once it is deep.
        if *fuel == 0 {
            return term!("...");
        } else if *fuel < Term::MAX_SIZE - 16 && is_cramped() {
            return deep(|| self.rebuild_args(open, fuel, free));
        }
        *fuel -= 1;
        let args = open.args().iter().map(|arg| self.rebuild(arg, fuel, free));
        Term::Compound(Compound::new(open.head().name, args))
    }

    /// Whether some variable was bound to a term over [`Term::MAX_SIZE`].
    pub fn is_oversized(&self) -> bool {
        self.oversized
    }

    /// The present state, for [`Self::undo`].
    #[inline]
    pub fn mark(&self) -> Mark {
        Mark { variables: self.variables, trail: self.trail.len() }
    }

    /// Frees whatever has been bound or imported since `mark`.
    #[inline(always)]
    pub fn undo(&mut self, mark: Mark) {
        for &variable in &self.trail[mark.trail..] {
            self.slots[variable as usize] = None;
        }
        self.trail.truncate(mark.trail);
        self.variables = self.variables.min(mark.variables);
    }

    /// Whether two terms from different scopes unify.
    pub fn can_unify(a: &Term, b: &Term) -> bool {
        if a.is_ground() && b.is_ground() {
            return a == b;
        }
        !Self::clash(a, b) && Self::new(a.variables()).unify_foreign(a, b)
    }

    /// Whether a glance at their arguments shows that two terms cannot unify.
    #[inline]
    pub fn clash(a: &Term, b: &Term) -> bool {
        a.args().iter().zip(b.args()).any(|pair| match pair {
            (Term::Atom(a), Term::Atom(b)) => a != b,
            (Term::Var(_), _) | (_, Term::Var(_)) => false,
            (a @ Term::Compound(_), b) | (b, a @ Term::Compound(_)) => a.name() != b.name(),
            (a, b) => a != b,
        })
    }
}
