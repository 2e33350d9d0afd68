//! Finding the earlier of two equal answers.

use hashbrown::HashTable;

use crate::Term;

/// Up to this many terms, a scan beats a table.
const SCANNED: usize = 8;

/// The positions of the distinct terms in a list that its user keeps.
#[derive(Default)]
pub(crate) struct Distinct {
    /// Each position, after half of its term's hash: enough to grow the table without reading the terms.
    table: HashTable<(u32, u32)>,
}

impl Distinct {
    pub(crate) fn with_capacity(terms: usize) -> Self {
        Self { table: HashTable::with_capacity(if terms > SCANNED { terms } else { 0 }) }
    }

    /// The last position before `length` at which `at` gives `term`. If `is_kept` accepts that finding,
    /// the term is about to be added at `length`, and is from then on found there.
    #[inline]
    pub(crate) fn find<'t>(
        &mut self,
        term: &Term,
        length: usize,
        at: impl Fn(usize) -> &'t Term,
        is_kept: impl FnOnce(Option<usize>) -> bool,
    ) -> Option<usize> {
        if length <= SCANNED {
            return (0..length).rfind(|&position| at(position) == term);
        }
        if self.table.is_empty() {
            (0..length).for_each(|position| _ = self.enter(at(position), position, &at, |_| true));
        }
        self.enter(term, length, &at, is_kept)
    }

    #[inline]
    fn enter<'t>(
        &mut self,
        term: &Term,
        position: usize,
        at: &impl Fn(usize) -> &'t Term,
        is_kept: impl FnOnce(Option<usize>) -> bool,
    ) -> Option<usize> {
        let (hash, spread) =
            (term.fingerprint() as u32, |hash: u32| u64::from(hash) * 0x1_0000_0001);
        let is_same =
            |&(other, position): &(u32, u32)| other == hash && at(position as usize) == term;
        let known = self.table.find_mut(spread(hash), is_same);
        let found = known.as_ref().map(|known| known.1 as usize);
        match known {
            _ if !is_kept(found) => {}
            Some(known) => known.1 = position as u32,
            None => {
                _ = self
                    .table
                    .insert_unique(spread(hash), (hash, position as u32), |entry| spread(entry.0))
            }
        }
        found
    }
}
