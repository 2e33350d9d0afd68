//! How a compound term is stored: in one allocation, with what is often asked of it worked out.

use std::cell::Cell;
use std::sync::LazyLock;

use triomphe::{Arc, ThinArc};

use crate::{Sym, Term, deep, sym};

/// The inside of [`Term::Compound`].
#[derive(Clone)]
pub struct Compound(ThinArc<Head, Term>);

pub(crate) struct Head {
    pub(crate) name: Sym,
    pub(crate) hash: u64,
    pub(crate) variables: u32,
    pub(crate) size: u32,
}

thread_local! {
    /// How many more compounds this thread has made than dropped. A query runs on one thread, so the
    /// change in this is the memory that it holds, and is the same in every run.
    static LIVE: Cell<i64> = const { Cell::new(0) };
}

impl Compound {
    #[inline]
    pub(crate) fn new(name: Sym, args: impl ExactSizeIterator<Item = Term>) -> Self {
        let head = Head { name, hash: 0, variables: 0, size: 0 };
        // Filling blanks is quicker than giving `args` to the constructor, which does not inline them.
        let mut parts = ThinArc::from_header_and_iter(head, (0..args.len()).map(|_| Term::Int(0)));
        parts.with_arc_mut(|parts| {
            let parts = Arc::get_mut(parts).expect("it is not yet shared");
            let (mut hash, mut variables, mut size) = (name.fingerprint(), 0, 1u32);
            for (blank, arg) in parts.slice_mut().iter_mut().zip(args) {
                hash = mix(hash, arg.fingerprint());
                variables = variables.max(arg.variables());
                size = size.saturating_add(arg.size());
                std::mem::forget(std::mem::replace(blank, arg));
            }
            let head = parts.header_mut();
            (head.hash, head.variables, head.size) = (hash, variables, size);
        });
        LIVE.set(LIVE.get() + 1);
        Self(parts)
    }

    pub(crate) fn live() -> i64 {
        LIVE.get()
    }

    #[inline]
    pub(crate) fn head(&self) -> &Head {
        &self.0.header.header
    }

    #[inline]
    pub(crate) fn args(&self) -> &[Term] {
        &self.0.slice
    }

    #[inline]
    pub(crate) fn is(&self, other: &Self) -> bool {
        self.0.ptr() == other.0.ptr()
    }

    /// A long list would otherwise be dropped by recursion as deep as it is long.
    #[cold]
    fn drop_with_room(&mut self) {
        static BLANK: LazyLock<ThinArc<Head, Term>> = LazyLock::new(|| {
            let head = Head { name: sym!("[]"), hash: 0, variables: 0, size: 1 };
            ThinArc::from_header_and_iter(head, std::iter::empty())
        });
        if crate::is_cramped() {
            let parts = std::mem::replace(&mut self.0, BLANK.clone());
            deep(|| drop(parts));
        }
    }
}

pub(crate) fn mix(hash: u64, value: u64) -> u64 {
    let product =
        u128::from(hash.rotate_left(23) ^ value ^ 0x2545_f491_4f6c_dd1d) * 0x9e37_79b9_7f4a_7c15;
    (product >> 64) as u64 ^ product as u64 ^ hash
}

impl Drop for Compound {
    #[inline]
    fn drop(&mut self) {
        if self.head().size > 64 {
            self.drop_with_room();
        }
    }
}

impl Drop for Head {
    fn drop(&mut self) {
        LIVE.set(LIVE.get() - 1);
    }
}
