//! Which of many waiting things a change concerns, found without looking at the rest.

use std::collections::BTreeSet;
use std::ops::Range;

use rustc_hash::FxHashMap;

use crate::relevance::atoms_behind;
use crate::{Frame, Key, Program, Term, Topics, Touched};

/// Numbered items. One is due from when its time or its cue comes until it is put off.
#[derive(Clone, Debug, Default)]
pub struct Agenda {
    /// A bit for each item.
    due: Vec<u64>,
    times: Vec<Frame>,
    cues: FxHashMap<usize, Cue>,
    by_time: BTreeSet<(Frame, usize)>,
    by_key: BTreeSet<(u64, usize)>,
    /// By the topics that they watch, and those of the atoms that they wait on.
    by_topics: FxHashMap<[Topics; 2], BTreeSet<usize>>,
    /// For each predicate: the columns that have been known of such atoms.
    columns: FxHashMap<Key, BTreeSet<Columns>>,
}

/// A bit for each of an atom's first arguments.
type Columns = u32;

/// The changes that an item waits for: any one of these.
#[derive(Clone, Debug, Default)]
pub struct Cue {
    /// One to any fact of these predicates.
    pub watched: Topics,
    /// A call of [`Agenda::rouse_by`].
    pub keys: Vec<u64>,
    /// One to a fact that may unify with one of these atoms, which are of these predicates.
    atoms: Vec<Term>,
    awaited: Topics,
}

impl Agenda {
    /// So many items, all of them due.
    pub fn new(items: usize) -> Self {
        let mut agenda = Self::default();
        (0..items).for_each(|_| agenda.push());
        agenda
    }

    /// Adds an item, which is due.
    pub fn push(&mut self) {
        let item = self.times.len();
        self.times.push(Frame::NEVER);
        self.due.resize(item / 64 + 1, 0);
        mark(&mut self.due, [item]);
    }

    /// The first of some items that is due.
    pub fn first_due(&self, among: Range<usize>) -> Option<usize> {
        let mut words = self.due.iter().enumerate().skip(among.start / 64);
        let first = words.find_map(|(place, word)| {
            let bits = word & (!0 << among.start.saturating_sub(64 * place));
            (bits != 0).then(|| 64 * place + bits.trailing_zeros() as usize)
        });
        first.filter(|item| among.contains(item))
    }

    /// Puts an item off until a time, or until its cue.
    pub fn put_off(&mut self, item: usize, until: Frame) {
        self.due[item / 64] &= !(1 << (item % 64));
        self.set_time(item, until);
    }

    fn set_time(&mut self, item: usize, time: Frame) {
        let before = std::mem::replace(&mut self.times[item], time);
        if before != time {
            self.by_time.remove(&(before, item));
            self.by_time.extend((time != Frame::NEVER).then_some((time, item)));
        }
    }

    /// Gives a cue to an item that has none.
    pub fn set_cue(&mut self, item: usize, mut cue: Cue) {
        for atom in std::mem::take(&mut cue.atoms) {
            let known = (0..Columns::BITS).zip(atom.args()).filter(|it| it.1.is_ground());
            let (key, columns) = (predicate(&atom), known.map(|it| 1 << it.0).sum());
            self.columns.entry(key).or_default().insert(columns);
            cue.keys.push(key_of(&atom, columns));
        }
        self.by_key.extend(cue.keys.iter().map(|&key| (key, item)));
        self.by_topics.entry([cue.watched, cue.awaited]).or_default().insert(item);
        self.cues.insert(item, cue);
    }

    /// Takes away an item's time, and its cue if it has one.
    pub fn clear(&mut self, item: usize) {
        self.set_time(item, Frame::NEVER);
        let Some(cue) = self.cues.remove(&item) else { return };
        cue.keys.iter().for_each(|&key| _ = self.by_key.remove(&(key, item)));
        let alike = self.by_topics.entry([cue.watched, cue.awaited]).or_default();
        if alike.remove(&item) && alike.is_empty() {
            self.by_topics.remove(&[cue.watched, cue.awaited]);
        }
    }

    /// Makes due those whose time has come, and those that watch a topic which has `changed`.
    pub fn rouse(&mut self, now: Frame, changed: Topics) {
        mark(&mut self.due, self.by_time.range(..=(now, usize::MAX)).map(|it| it.1));
        self.rouse_all(|[watched, _]| watched.meets(changed));
    }

    /// The same for those that wait on an atom whose facts may have changed.
    pub fn rouse_for(&mut self, touched: &Touched) {
        for atom in &touched.atoms {
            for &columns in self.columns.get(&predicate(atom)).into_iter().flatten() {
                mark(&mut self.due, having(&self.by_key, key_of(atom, columns)));
            }
        }
        self.rouse_all(|[_, awaited]| awaited.meets(touched.wholly));
    }

    /// The same for those that have a key.
    pub fn rouse_by(&mut self, key: u64) {
        mark(&mut self.due, having(&self.by_key, key));
    }

    fn rouse_all(&mut self, is_concerned: impl Fn([Topics; 2]) -> bool) {
        let concerned = self.by_topics.iter().filter(|it| is_concerned(*it.0));
        mark(&mut self.due, concerned.flat_map(|it| it.1).copied());
    }

    /// The earliest time of any item.
    pub fn earliest(&self) -> Frame {
        self.by_time.first().map_or(Frame::NEVER, |it| it.0)
    }

    /// The predicates in any cue.
    pub fn topics(&self) -> Topics {
        self.by_topics.keys().flatten().fold(Topics::NONE, |all, &topics| all | topics)
    }
}

impl Cue {
    /// Has it come with any change that could change a goal's answers.
    pub fn add(&mut self, program: &Program, goal: &Term) {
        let topics = program.topics(goal);
        let is_of_facts = !topics.meets(Topics::CLOCK) && !program.defines(Key::disjunction());
        match is_of_facts.then(|| atoms_behind(program, goal)).flatten() {
            Some(atoms) => {
                self.atoms.extend(atoms);
                self.awaited |= topics;
            }
            None => self.watched |= topics,
        }
    }
}

fn mark(bits: &mut [u64], items: impl IntoIterator<Item = usize>) {
    items.into_iter().for_each(|item| bits[item / 64] |= 1 << (item % 64));
}

fn having(by_key: &BTreeSet<(u64, usize)>, key: u64) -> impl Iterator<Item = usize> {
    by_key.range((key, 0)..=(key, usize::MAX)).map(|it| it.1)
}

fn predicate(atom: &Term) -> Key {
    Key::of(atom).expect("an atom has a name")
}

/// A hash of an atom's name and some of its arguments.
fn key_of(atom: &Term, columns: Columns) -> u64 {
    let known = (0..Columns::BITS).zip(atom.args()).filter(|it| columns & 1 << it.0 != 0);
    let name = predicate(atom).name.fingerprint();
    known.fold(name, |key, it| key.rotate_left(17).wrapping_add(it.1.fingerprint()))
}
