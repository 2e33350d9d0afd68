//! Which of many waiting things a change concerns, found without looking at the rest.

use std::collections::BTreeSet;
use std::ops::Range;

use rustc_hash::FxHashMap;

use crate::{Frame, Program, Term, Topics, Touched};

/// Numbered items, each of which is due or else put off until its cue.
#[derive(Clone, Debug, Default)]
pub struct Agenda {
    due: BTreeSet<usize>,
    cues: FxHashMap<usize, Cue>,
    by_time: BTreeSet<(Frame, usize)>,
    by_key: BTreeSet<(u64, usize)>,
    /// By the topics that they watch, and those of the subjects that they wait on.
    by_topics: FxHashMap<[Topics; 2], BTreeSet<usize>>,
}

/// What an item waits for: any one of these.
#[derive(Clone, Debug)]
pub struct Cue {
    /// A time.
    pub at: Frame,
    /// A change to a fact of these predicates.
    pub watched: Topics,
    /// A change to a fact about one of these subjects, or a call of [`Agenda::rouse_by`].
    pub keys: Vec<u64>,
    /// The predicates of those subjects.
    awaited: Topics,
}

impl Agenda {
    /// So many items, all of them due.
    pub fn new(items: usize) -> Self {
        Self { due: (0..items).collect(), ..Self::default() }
    }

    /// Makes an item due.
    pub fn add(&mut self, item: usize) {
        self.due.insert(item);
    }

    /// The first of some items that is due. It stays so until it is put off.
    pub fn take_up(&mut self, among: Range<usize>) -> Option<usize> {
        let item = *self.due.range(among).next()?;
        if let Some(cue) = self.cues.remove(&item) {
            self.by_time.remove(&(cue.at, item));
            cue.keys.iter().for_each(|&key| _ = self.by_key.remove(&(key, item)));
            let alike = self.by_topics.entry([cue.watched, cue.awaited]).or_default();
            if alike.remove(&item) && alike.is_empty() {
                self.by_topics.remove(&[cue.watched, cue.awaited]);
            }
        }
        Some(item)
    }

    /// Puts off an item that has been taken up. With no cue, that is for good.
    pub fn put_off(&mut self, item: usize, cue: Option<Cue>) {
        self.due.remove(&item);
        let Some(cue) = cue else { return };
        self.by_time.insert((cue.at, item));
        self.by_key.extend(cue.keys.iter().map(|&key| (key, item)));
        self.by_topics.entry([cue.watched, cue.awaited]).or_default().insert(item);
        self.cues.insert(item, cue);
    }

    /// Makes due those whose time has come, and those that watch a topic which has `changed`.
    pub fn rouse(&mut self, now: Frame, changed: Topics) {
        self.due.extend(self.by_time.range(..=(now, usize::MAX)).map(|it| it.1));
        self.rouse_all(|[watched, _]| watched.meets(changed));
    }

    /// The same for those that wait on a subject which may have changed.
    pub fn rouse_for(&mut self, touched: &Touched) {
        touched.subjects.iter().for_each(|&subject| self.rouse_by(subject));
        self.rouse_all(|[_, awaited]| awaited.meets(touched.wholly));
    }

    /// The same for those that have a key.
    pub fn rouse_by(&mut self, key: u64) {
        self.due.extend(self.by_key.range((key, 0)..=(key, usize::MAX)).map(|it| it.1));
    }

    fn rouse_all(&mut self, is_concerned: impl Fn([Topics; 2]) -> bool) {
        let concerned = self.by_topics.iter().filter(|it| is_concerned(*it.0));
        self.due.extend(concerned.flat_map(|it| it.1));
    }

    /// Whether any is due.
    pub fn has_due(&self) -> bool {
        !self.due.is_empty()
    }

    /// The earliest time in any cue.
    pub fn earliest(&self) -> Frame {
        self.by_time.first().map_or(Frame::NEVER, |it| it.0)
    }

    /// The predicates in any cue.
    pub fn topics(&self) -> Topics {
        self.by_topics.keys().flatten().fold(Topics::NONE, |all, &topics| all | topics)
    }
}

impl Cue {
    /// One that never comes.
    pub const NEVER: Self =
        Self { at: Frame::NEVER, watched: Topics::NONE, keys: Vec::new(), awaited: Topics::NONE };

    /// Has it come with any change that could change a goal's answers.
    pub fn add(&mut self, program: &Program, goal: &Term) {
        match program.subjects(goal) {
            Some(subjects) => {
                self.keys.extend(subjects);
                self.awaited |= program.topics(goal);
            }
            None => self.watched |= program.topics(goal),
        }
    }

    /// The predicates in it.
    pub fn topics(&self) -> Topics {
        self.watched | self.awaited
    }
}
