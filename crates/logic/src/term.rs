//! First-order terms.

use std::cmp::Ordering;
use std::hash::{Hash, Hasher};

use smallvec::SmallVec;

use crate::compound::{Compound, mix};
use crate::{Sym, deep, sym};

/// A term: immutable, and cheap to clone, hash and compare.
///
/// `1000` and `1000.0` are one term. They differ only in arithmetic, where integers are exact
/// and overflow is an error.
#[derive(Clone)]
pub enum Term {
    /// A variable, numbered within its clause, plan or query.
    Var(u32),
    /// A name.
    Atom(Sym),
    /// An integer.
    Int(i64),
    /// A finite real number.
    Float(f64),
    /// A name with at least one argument.
    Compound(Compound),
}

/// Builds a [`Term`] from a literal name and arguments that convert into terms.
#[macro_export]
macro_rules! term {
    ($name:literal) => { $crate::Term::Atom($crate::sym!($name)) };
    ($name:literal, $($arg:expr),+ $(,)?) => {
        $crate::Term::new($crate::sym!($name), [$($crate::Term::from($arg)),+])
    };
}

impl Term {
    /// The most names, numbers and variables that one term may hold.
    pub const MAX_SIZE: u32 = 100_000;

    /// `name(args…)`, or the atom `name` if there are no arguments.
    pub fn new(
        name: Sym,
        args: impl IntoIterator<Item = Self, IntoIter: ExactSizeIterator>,
    ) -> Self {
        let args = args.into_iter();
        if args.len() == 0 { Self::Atom(name) } else { Self::Compound(Compound::new(name, args)) }
    }

    /// The atom with this text.
    pub fn atom(name: &str) -> Self {
        Self::Atom(Sym::new(name))
    }

    /// A proper list.
    pub fn list(items: impl IntoIterator<Item = Self, IntoIter: DoubleEndedIterator>) -> Self {
        Self::list_onto(items, term!("[]"))
    }

    pub(crate) fn list_onto(
        items: impl IntoIterator<Item = Self, IntoIter: DoubleEndedIterator>,
        tail: Self,
    ) -> Self {
        items.into_iter().rfold(tail, |tail, item| term!("[|]", item, tail))
    }

    /// The name of an atom or compound.
    #[inline]
    pub fn name(&self) -> Option<Sym> {
        match self {
            Self::Atom(name) => Some(*name),
            Self::Compound(compound) => Some(compound.head().name),
            _ => None,
        }
    }

    /// The arguments: none, unless this is a compound.
    #[inline]
    pub fn args(&self) -> &[Self] {
        match self {
            Self::Compound(compound) => compound.args(),
            _ => &[],
        }
    }

    /// The arguments, if this term has the given name and `N` of them.
    pub fn split<const N: usize>(&self, name: Sym) -> Option<&[Self; N]> {
        self.args().try_into().ok().filter(|_| self.name() == Some(name))
    }

    /// The name, if this is an atom.
    #[inline]
    pub fn as_atom(&self) -> Option<Sym> {
        self.name().filter(|_| self.args().is_empty())
    }

    /// The value of a number.
    pub fn as_f64(&self) -> Option<f64> {
        match *self {
            Self::Int(n) => Some(n as f64),
            Self::Float(x) => Some(x),
            _ => None,
        }
    }

    /// The value of a whole number, however it was written.
    pub fn as_i64(&self) -> Option<i64> {
        match *self {
            Self::Int(n) => Some(n),
            Self::Float(x) if x.fract() == 0.0 && x.abs() < i64::MAX as f64 => Some(x as i64),
            _ => None,
        }
    }

    /// The items of a proper list.
    pub fn as_list(&self) -> Option<Vec<&Self>> {
        let (items, tail) = self.unroll(sym!("[|]"));
        (tail.as_atom() == Some(sym!("[]"))).then_some(items)
    }

    /// The items of a list, however it ends.
    pub fn items(&self) -> impl Iterator<Item = &Self> {
        let link = sym!("[|]");
        std::iter::successors(self.split(link), move |[_, tail]| tail.split(link))
            .map(|[item, _]| item)
    }

    /// Follows a right-nested chain of the binary `link`, giving its left sides and its end.
    pub(crate) fn unroll(&self, link: Sym) -> (Vec<&Self>, &Self) {
        let (mut items, mut rest) = (Vec::new(), self);
        while let Some([item, tail]) = rest.split(link) {
            items.push(item);
            rest = tail;
        }
        (items, rest)
    }

    /// The operands of a tree of the binary `operator`, left to right.
    pub fn operands(&self, operator: Sym) -> Vec<&Self> {
        let (mut found, mut pending, mut next) = (Vec::with_capacity(1), Vec::new(), Some(self));
        while let Some(term) = next.take().or_else(|| pending.pop()) {
            match term.split(operator) {
                Some([left, right]) => {
                    pending.push(right);
                    next = Some(left);
                }
                None => found.push(term),
            }
        }
        found
    }

    /// The term and all that are within it, each before its arguments.
    pub fn subterms(&self) -> impl Iterator<Item = &Self> {
        let mut pending = vec![self];
        std::iter::from_fn(move || {
            pending.pop().inspect(|it| pending.extend(it.args().iter().rev()))
        })
    }

    /// One more than the highest variable number, so 0 for a ground term.
    #[inline]
    pub fn variables(&self) -> u32 {
        match self {
            Self::Var(n) => n + 1,
            Self::Compound(compound) => compound.head().variables,
            _ => 0,
        }
    }

    /// Whether the term has no variables.
    #[inline]
    pub fn is_ground(&self) -> bool {
        self.variables() == 0
    }

    /// The number of names, numbers and variables.
    #[inline]
    pub fn size(&self) -> u32 {
        match self {
            Self::Compound(compound) => compound.head().size,
            _ => 1,
        }
    }

    /// A hash that is the same on every machine.
    #[inline]
    pub fn fingerprint(&self) -> u64 {
        match *self {
            Self::Var(n) => mix(1, n.into()),
            Self::Atom(name) => name.fingerprint(),
            Self::Int(n) => mix(2, n as u64),
            Self::Float(x) => self.as_i64().map_or(mix(3, x.to_bits()), |n| mix(2, n as u64)),
            Self::Compound(ref compound) => compound.head().hash,
        }
    }

    /// This term's name over other arguments.
    pub fn map_args(&self, change: impl FnMut(&Self) -> Self) -> Self {
        match self {
            Self::Compound(inner) => {
                self.descend(|| Self::new(inner.head().name, inner.args().iter().map(change)))
            }
            _ => self.clone(),
        }
    }

    /// Replaces each variable. Ground parts are shared with the original.
    pub fn map_variables(&self, replace: &mut impl FnMut(u32) -> Self) -> Self {
        match self {
            Self::Var(n) => replace(*n),
            _ if self.is_ground() => self.clone(),
            _ => self.map_args(|arg| arg.map_variables(replace)),
        }
    }

    /// The same term, with each variable's number raised by `offset`.
    pub(crate) fn shifted(&self, offset: u32) -> Self {
        self.map_variables(&mut |n| Self::Var(n + offset))
    }

    /// Replaces each outermost part for which `replace` gives a term.
    pub fn rewrite(&self, replace: &mut impl FnMut(&Self) -> Option<Self>) -> Self {
        replace(self).unwrap_or_else(|| self.map_args(|arg| arg.rewrite(replace)))
    }

    /// Whether `test` holds for the number of some variable, trying them left to right.
    pub fn any_variable(&self, test: &mut impl FnMut(u32) -> bool) -> bool {
        match self {
            Self::Var(n) => test(*n),
            _ if self.is_ground() => false,
            _ => self.descend(|| self.args().iter().any(|arg| arg.any_variable(test))),
        }
    }

    /// Numbers the variables in order of appearance, so that variants become equal.
    pub fn canonical(&self) -> Self {
        let mut next = 0;
        let mut is_out_of_turn = |n: u32| {
            next += u32::from(n == next);
            n >= next
        };
        if !self.any_variable(&mut is_out_of_turn) {
            return self.clone();
        }
        let mut seen = SmallVec::<[u32; 8]>::new();
        self.map_variables(&mut |n| Self::Var(renumber(&mut seen, n)))
    }

    /// Runs `work`, which recurses into this term. Only a large term can need more stack.
    #[inline]
    pub(crate) fn descend<T>(&self, work: impl FnOnce() -> T) -> T {
        if self.size() > 32 { deep(work) } else { work() }
    }

    #[inline(never)]
    fn has_parts_of(&self, other: &Self) -> bool {
        self.name() == other.name() && self.descend(|| self.args() == other.args())
    }

    fn rank(&self) -> u8 {
        match self {
            Self::Var(_) => 0,
            Self::Int(_) | Self::Float(_) => 1,
            Self::Atom(_) => 2,
            Self::Compound(_) => 3,
        }
    }
}

/// A variable's place among those `seen`, to which it is added if it is new.
pub(crate) fn renumber(seen: &mut SmallVec<[u32; 8]>, variable: u32) -> u32 {
    let position = seen.iter().position(|&known| known == variable).unwrap_or_else(|| {
        seen.push(variable);
        seen.len() - 1
    });
    position as u32
}

impl PartialEq for Term {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Atom(a), Self::Atom(b)) => a == b,
            (Self::Compound(a), Self::Compound(b)) => {
                a.is(b) || a.head().hash == b.head().hash && self.has_parts_of(other)
            }
            (Self::Int(a), Self::Int(b)) => a == b,
            (Self::Atom(_) | Self::Compound(_), _) | (_, Self::Atom(_) | Self::Compound(_)) => {
                false
            }
            _ => self.cmp(other).is_eq(),
        }
    }
}

impl Eq for Term {}

/// Prolog's standard order: variables, numbers, atoms, then compounds by arity, name and
/// arguments.
impl Ord for Term {
    fn cmp(&self, other: &Self) -> Ordering {
        match (self, other) {
            (Self::Var(a), Self::Var(b)) => a.cmp(b),
            (Self::Int(a), Self::Int(b)) => a.cmp(b),
            (Self::Atom(a), Self::Atom(b)) => a.cmp(b),
            (Self::Compound(a), Self::Compound(b)) if a.is(b) => Ordering::Equal,
            (Self::Compound(a), Self::Compound(b)) => (a.args().len(), a.head().name)
                .cmp(&(b.args().len(), b.head().name))
                .then_with(|| self.descend(|| a.args().cmp(b.args()))),
            _ => match ((self.as_i64(), other.as_i64()), (self.as_f64(), other.as_f64())) {
                ((Some(a), Some(b)), _) => a.cmp(&b),
                (_, (Some(a), Some(b))) => a.total_cmp(&b),
                _ => self.rank().cmp(&other.rank()),
            },
        }
    }
}

impl PartialOrd for Term {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl Hash for Term {
    fn hash<H: Hasher>(&self, state: &mut H) {
        state.write_u64(self.fingerprint());
    }
}

impl From<Sym> for Term {
    fn from(name: Sym) -> Self {
        Self::Atom(name)
    }
}

impl From<&Self> for Term {
    fn from(term: &Self) -> Self {
        term.clone()
    }
}

impl From<u32> for Term {
    fn from(n: u32) -> Self {
        Self::Int(n.into())
    }
}

impl From<f64> for Term {
    fn from(x: f64) -> Self {
        Self::Float(x)
    }
}
