//! A map from a key and its rounds to a value, which copies merge alike.

use std::ops::Range;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use super::proviso::Footing;
use super::rounds::Rounds;

/// Up to this many entries, a scan beats a search.
const SCANNED: usize = 4;

/// In the order of their keys, footings and rounds. Most are few or none, and each is copied often.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Entries<K, V>(Option<Arc<List<K, V>>>);

type List<K, V> = SmallVec<[Entry<K, V>; 1]>;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Entry<K, V> {
    pub(super) key: K,
    pub(super) footing: Footing,
    pub(super) rounds: Rounds,
    pub(super) value: V,
}

pub(super) trait Ranked {
    /// A total order, so that all members keep the same one of any two values.
    fn beats(&self, other: &Self) -> bool;
}

impl<K, V> Default for Entries<K, V> {
    fn default() -> Self {
        Self(None)
    }
}

impl<K: Ord + Copy, V: Ranked + Clone> Entries<K, V> {
    pub(super) fn all(&self) -> &[Entry<K, V>] {
        self.0.as_ref().map_or(&[], |entries| entries)
    }

    /// Where some entries are. They are not before `from`, and may well be near it.
    #[inline]
    fn span<P: Ord>(&self, from: usize, wanted: P, of: impl Fn(&Entry<K, V>) -> P) -> Range<usize> {
        let (all, is_before) = (self.all(), |it: &Entry<K, V>| of(it) < wanted);
        let start = from
            + match all.get(from + SCANNED).is_some_and(is_before) {
                true => all[from..].partition_point(is_before),
                false => all[from..].iter().take_while(|it| is_before(it)).count(),
            };
        start..start + all[start..].iter().take_while(|it| of(it) == wanted).count()
    }

    /// The entries for a key, firm ones first.
    pub(super) fn of(&self, key: K) -> &[Entry<K, V>] {
        &self.all()[self.span(0, key, |it| it.key)]
    }

    /// The firm entry, or else the provisional one.
    pub(super) fn get(&self, key: K, rounds: &Rounds) -> Option<&Entry<K, V>> {
        self.of(key).iter().find(|it| it.rounds == *rounds)
    }

    /// Says whether the entry won its place.
    pub(super) fn put(&mut self, entry: &Entry<K, V>) -> bool {
        self.put_after(&mut 0, entry)
    }

    /// The same, for one of several that come in order.
    fn put_after(&mut self, last: &mut usize, entry: &Entry<K, V>) -> bool {
        let span = self.span(*last, (entry.key, entry.footing), |it| (it.key, it.footing));
        *last = span.start;
        let prevails = |held: &Entry<K, V>| match held.rounds == entry.rounds {
            true => !entry.value.beats(&held.value),
            false => held.rounds.outdates(&entry.rounds),
        };
        if self.all()[span.clone()].iter().any(prevails) {
            return false;
        }
        let entries = Arc::make_mut(self.0.get_or_insert_default());
        let rivals = &entries[span.clone()];
        // Those that it replaces stand together, just before its place.
        let end = span.start + rivals.partition_point(|it| it.rounds <= entry.rounds);
        let is_replaced =
            |it: &&Entry<K, V>| it.rounds == entry.rounds || entry.rounds.outdates(&it.rounds);
        match entries[span.start..end].iter().rev().take_while(is_replaced).count() {
            0 => entries.insert(end, entry.clone()),
            count => {
                entries[end - 1] = entry.clone();
                if count > 1 {
                    entries.drain(end - count..end - 1);
                }
            }
        }
        true
    }

    /// Says whether any of the other's entries won its place.
    pub(super) fn merge(&mut self, other: &Self) -> bool {
        if self.0.is_none() {
            self.clone_from(other);
            return !other.all().is_empty();
        }
        let last = &mut 0;
        !std::ptr::eq(self.all(), other.all())
            && other
                .all()
                .iter()
                .fold(false, |changed, entry| self.put_after(last, entry) | changed)
    }

    pub(super) fn values_mut(&mut self) -> impl Iterator<Item = &mut V> {
        self.0.iter_mut().flat_map(|it| Arc::make_mut(it).iter_mut()).map(|it| &mut it.value)
    }

    /// The entries that pass a test.
    pub(super) fn only(&self, passes: impl Fn(&Entry<K, V>) -> bool) -> Self {
        if self.all().iter().all(&passes) {
            return self.clone();
        }
        let kept = List::from_iter(self.all().iter().filter(|it| passes(it)).cloned());
        Self((!kept.is_empty()).then(|| Arc::new(kept)))
    }

    pub(super) fn is_in_order(&self) -> bool {
        self.all()
            .is_sorted_by(|a, b| (a.key, a.footing, &a.rounds) < (b.key, b.footing, &b.rounds))
    }
}
