//! Cheap summaries of which predicates a query reads or a change touches.

use std::ops::{BitOr, BitOrAssign};

use crate::Key;

/// A set of predicates that may claim too many, but never too few.
///
/// A query's answer can change only when its topics meet those of the changed beliefs.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Topics([u64; 4]);

impl Topics {
    /// No predicate.
    pub const NONE: Self = Self([0; 4]);
    /// `now/1`, which changes in every frame.
    pub const CLOCK: Self = Self([1, 0, 0, 0]);
    /// Every predicate but the clock.
    pub const BELIEFS: Self = Self([!1, !0, !0, !0]);

    /// One predicate, negated or not.
    #[inline]
    pub fn of(key: Key) -> Self {
        let bit = Self::bit(key);
        let mut topics = Self::NONE;
        topics.0[bit / 64] = 1 << (bit % 64);
        topics
    }

    #[inline]
    fn bit(key: Key) -> usize {
        1 + (key.name.fingerprint().wrapping_add(key.arity.into()) % 255) as usize
    }

    /// Whether it may have a predicate.
    #[inline]
    pub fn has(&self, key: Key) -> bool {
        let bit = Self::bit(key);
        self.0[bit / 64] & 1 << (bit % 64) != 0
    }

    /// Those that both may have.
    #[inline]
    pub fn shared_with(self, other: Self) -> Self {
        Self(std::array::from_fn(|word| self.0[word] & other.0[word]))
    }

    /// Whether the two may have a predicate in common.
    #[inline]
    pub fn meets(self, other: Self) -> bool {
        self.0.iter().zip(other.0).any(|(a, b)| a & b != 0)
    }
}

impl BitOr for Topics {
    type Output = Self;

    #[inline]
    fn bitor(self, other: Self) -> Self {
        Self(std::array::from_fn(|word| self.0[word] | other.0[word]))
    }
}

impl BitOrAssign for Topics {
    #[inline]
    fn bitor_assign(&mut self, other: Self) {
        *self = *self | other;
    }
}
