//! Facts, grouped by predicate and indexed by argument.

use std::collections::VecDeque;
use std::collections::hash_map::Entry;
use std::sync::OnceLock;

use itertools::Itertools;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::{Belief, Key, Strength, Term, Topics, modal};

/// Below this many rows a scan beats an index.
const INDEXED_FROM: usize = 12;

#[derive(Clone, Debug, Default)]
pub(crate) struct Store {
    relations: FxHashMap<Key, Relation>,
    /// A bit for each of those keys, which others may share. Most lookups find nothing, and end here.
    sieve: u64,
}

#[derive(Clone, Debug)]
pub(crate) struct Row {
    pub(crate) belief: Belief,
    /// Whether a better reading of the same matter hides this one from queries.
    pub(crate) outweighed: bool,
    /// Whether another reading of the same matter is as good.
    pub(crate) is_tied: bool,
    /// What the indexes know it by. Serials rise along the rows, and stay as they are when one is removed.
    serial: u32,
}

/// The facts that share a key, oldest first.
#[derive(Clone, Debug, Default)]
pub(crate) struct Relation {
    /// A new reading usually replaces the oldest.
    rows: VecDeque<Row>,
    /// How many rows have modal operators, and how many have variables.
    modal: u32,
    open: u32,
    strongest: Option<Strength>,
    /// One index an argument, and a last one for the whole fact, each built when a query first needs it.
    indexes: OnceLock<Box<[OnceLock<Index>]>>,
}

type Index = FxHashMap<u64, SmallVec<[u32; 2]>>;

/// Positions of rows, in order.
pub(crate) enum Candidates<'r> {
    All(std::ops::Range<usize>),
    /// Serials, and the rows that have them.
    Listed(std::slice::Iter<'r, u32>, &'r VecDeque<Row>),
}

impl Iterator for Candidates<'_> {
    type Item = usize;

    #[inline(always)]
    fn next(&mut self) -> Option<usize> {
        match self {
            Self::All(rows) => rows.next(),
            Self::Listed(serials, rows) => serials.next().map(|&serial| {
                let unbroken = (serial - rows[0].serial) as usize;
                match rows.get(unbroken) {
                    Some(row) if row.serial == serial => unbroken,
                    _ => rows.partition_point(|row| row.serial < serial),
                }
            }),
        }
    }
}

impl Store {
    #[inline]
    pub(crate) fn relation(&self, key: Key) -> Option<&Relation> {
        if self.sieve & bit_of(key) == 0 { None } else { self.look_up(key) }
    }

    fn look_up(&self, key: Key) -> Option<&Relation> {
        self.relations.get(&key).filter(|relation| !relation.rows.is_empty())
    }

    pub(crate) fn rows_of(&self, key: Key) -> impl Iterator<Item = &Row> {
        self.relation(key).map(|relation| relation.rows.iter()).unwrap_or_default()
    }

    pub(crate) fn relation_mut(&mut self, key: Key) -> &mut Relation {
        self.sieve |= bit_of(key);
        self.relations.entry(key).or_default()
    }

    /// The keys, in an order that does not depend on the store's history.
    pub(crate) fn keys(&self) -> Vec<Key> {
        let mut keys: Vec<Key> = self.relations.keys().copied().collect();
        keys.sort();
        keys
    }

    /// The predicates that may be among some topics, in order.
    pub(crate) fn on(&self, topics: Topics) -> impl Iterator<Item = (Key, &Relation)> {
        let all = self.relations.iter().map(|(&key, relation)| (key, relation));
        all.filter(|&(key, _)| topics.has(key)).sorted_by_key(|&(key, _)| key)
    }

    pub(crate) fn rows(&self) -> impl Iterator<Item = &Row> {
        self.keys().into_iter().flat_map(|key| &self.relations[&key].rows)
    }
}

#[inline]
fn bit_of(key: Key) -> u64 {
    1 << ((key.name.fingerprint() ^ u64::from(key.negative)) % 64)
}

fn argument(row: &Row, position: usize) -> u64 {
    let fact = &row.belief.fact;
    modal::atom(fact).0.args().get(position).unwrap_or(fact).fingerprint()
}

impl Relation {
    pub(crate) fn rows(&self) -> &VecDeque<Row> {
        &self.rows
    }

    /// Whether plain unification finds all that these facts entail, each answer once.
    pub(crate) fn is_regular(&self) -> bool {
        self.modal == 0 && self.open == 0
    }

    /// No row is stronger than this.
    pub(crate) fn strongest(&self) -> Strength {
        self.strongest.unwrap_or(Strength::High)
    }

    /// Makes a row at least so strong.
    pub(crate) fn strengthen(&mut self, position: usize, strength: Strength) {
        let held = &mut self.rows[position].belief.strength;
        (*held, self.strongest) = (strength.max(*held), self.strongest.max(Some(strength)));
    }

    /// The row at `position`, whose fact and strength must not be changed.
    pub(crate) fn row_mut(&mut self, position: usize) -> &mut Row {
        &mut self.rows[position]
    }

    pub(crate) fn insert(&mut self, position: usize, belief: Belief) {
        self.strongest = self.strongest.max(Some(belief.strength));
        self.modal += u32::from(modal::is_modal(&belief.fact));
        self.open += u32::from(!belief.fact.is_ground());
        let serial = self.rows.back().map_or(0, |last| last.serial + 1);
        // Most predicates never have more than one fact.
        self.rows.reserve_exact(usize::from(self.rows.is_empty()));
        self.rows.insert(position, Row { belief, outweighed: false, is_tied: false, serial });
        if position + 1 < self.rows.len() || serial == u32::MAX {
            self.rows.iter_mut().zip(0..).for_each(|(row, serial)| row.serial = serial);
            self.indexes.take();
        }
        for (column, index) in self.indexes.get_mut().into_iter().flatten().enumerate() {
            if let Some(index) = index.get_mut() {
                index.entry(argument(&self.rows[position], column)).or_default().push(serial);
            }
        }
    }

    pub(crate) fn remove(&mut self, position: usize) -> Belief {
        let row = self.rows.remove(position).expect("a position points at a row");
        for (column, index) in self.indexes.get_mut().into_iter().flatten().enumerate() {
            if let Some(index) = index.get_mut()
                && let Entry::Occupied(mut alike) = index.entry(argument(&row, column))
            {
                let place = alike.get().partition_point(|&serial| serial < row.serial);
                alike.get_mut().remove(place);
                if alike.get().is_empty() {
                    alike.remove();
                }
            }
        }
        let belief = row.belief;
        self.modal -= u32::from(modal::is_modal(&belief.fact));
        self.open -= u32::from(!belief.fact.is_ground());
        belief
    }

    /// The positions of the rows that may match, given those arguments that are known of the atom within
    /// any modal operators.
    #[inline(always)]
    pub(crate) fn candidates<'t>(
        &self,
        arguments: impl ExactSizeIterator<Item = Option<&'t Term>>,
    ) -> Candidates<'_> {
        let mut narrowest: Option<&[u32]> = None;
        if self.rows.len() >= INDEXED_FROM && self.open == 0 {
            let indexes = self
                .indexes
                .get_or_init(|| (0..=arguments.len()).map(|_| OnceLock::new()).collect());
            for (column, known) in arguments.enumerate() {
                let Some(value) = known.filter(|value| value.is_ground()) else { continue };
                let index = indexes[column].get_or_init(|| self.index(column));
                let rows = index.get(&value.fingerprint()).map_or(&[][..], |rows| rows);
                if narrowest.is_none_or(|best| rows.len() < best.len()) {
                    narrowest = Some(rows);
                }
                if rows.len() <= 1 {
                    break;
                }
            }
        }
        narrowest.map_or(Candidates::All(0..self.rows.len()), |rows| {
            Candidates::Listed(rows.iter(), &self.rows)
        })
    }

    /// The positions of the rows that have this very fact, variables and all.
    pub(crate) fn stating(&self, fact: &Term) -> impl Iterator<Item = usize> {
        let mut candidates = Candidates::All(0..self.rows.len());
        if self.rows.len() >= INDEXED_FROM {
            let whole = modal::atom(fact).0.args().len();
            let indexes =
                self.indexes.get_or_init(|| (0..=whole).map(|_| OnceLock::new()).collect());
            let rows = indexes[whole].get_or_init(|| self.index(whole)).get(&fact.fingerprint());
            candidates = Candidates::Listed(rows.map_or(&[][..], |rows| rows).iter(), &self.rows);
        }
        candidates.filter(move |&position| self.rows[position].belief.fact == *fact)
    }

    fn index(&self, column: usize) -> Index {
        let mut index = Index::default();
        for row in &self.rows {
            index.entry(argument(row, column)).or_default().push(row.serial);
        }
        index
    }
}
