//! The state of the steps in hand, with a journal by which a turn can be undone.

use std::collections::hash_map::Entry;

use rustc_hash::FxHashMap;

use super::site::Site;

/// States by the path to their step. One that a pass does not reach is swept away.
#[derive(Clone, Debug)]
pub(crate) struct Memos<S> {
    held: FxHashMap<u64, Memo<S>>,
    journal: Journal<S>,
    /// The number of the pass in hand. None is used twice, so this needs no undoing.
    pass: u64,
    /// How many times a step has been reached, and what that count was when the pass began.
    visits: u64,
    began: u64,
    /// Whether any memo may be pinned.
    has_pins: bool,
    roll: Option<Box<Roll>>,
}

/// While some states are spared from the sweep: the paths of the rest, so that it need not look at them all.
#[derive(Clone, Debug)]
struct Roll {
    earlier: Vec<u64>,
    /// Those that this pass has reached.
    reached: Vec<u64>,
}

/// What each change since the last commit replaced.
pub(crate) type Journal<S> = Vec<(u64, Option<Memo<S>>)>;

/// In place of a visit: the memo is kept until a pass comes to it again.
const PINNED: u64 = u64::MAX;
/// The same: its branch is asleep.
const SPARED: u64 = PINNED - 1;

#[derive(Clone, Debug)]
pub(crate) struct Memo<S> {
    /// The last visit to the step.
    visit: u64,
    stack: u64,
    state: S,
}

impl<S> Default for Memos<S> {
    fn default() -> Self {
        Self {
            held: FxHashMap::default(),
            journal: Vec::new(),
            pass: 0,
            visits: 0,
            began: 0,
            has_pins: false,
            roll: None,
        }
    }
}

impl<S: Clone> Memos<S> {
    pub(crate) fn begin_pass(&mut self) {
        (self.pass, self.began) = (self.pass + 1, self.visits);
        if let Some(roll) = &mut self.roll {
            roll.earlier.append(&mut roll.reached);
        }
    }

    pub(crate) fn pass(&self) -> u64 {
        self.pass
    }

    /// The state of a step, which this pass has now reached.
    pub(crate) fn recall(&mut self, site: Site) -> Option<&S> {
        let memo = self.held.get_mut(&site.path)?;
        self.visits += 1;
        match &mut self.roll {
            None => memo.visit = self.visits,
            Some(_) if memo.visit == SPARED => {}
            Some(roll) => {
                memo.visit = self.visits;
                roll.reached.push(site.path);
            }
        }
        Some(&memo.state)
    }

    /// The same, without counting the step as reached.
    pub(crate) fn peek(&self, site: Site) -> Option<&S> {
        self.held.get(&site.path).map(|memo| &memo.state)
    }

    pub(crate) fn remember(&mut self, site: Site, state: S) {
        self.visits += 1;
        let memo = Memo { visit: self.visits, stack: site.stack, state };
        self.journal.push((site.path, self.held.insert(site.path, memo)));
        if let Some(roll) = &mut self.roll {
            roll.reached.push(site.path);
        }
    }

    pub(crate) fn remove(&mut self, site: Site) {
        self.journal.extend(self.held.remove(&site.path).map(|memo| (site.path, Some(memo))));
    }

    /// The state at the end of a path, to be changed between passes, with its stack.
    pub(crate) fn find_mut(&mut self, path: u64) -> Option<(u64, &mut S)> {
        let memo = self.held.get_mut(&path)?;
        self.journal.push((path, Some(memo.clone())));
        Some((memo.stack, &mut memo.state))
    }

    /// Each state with its stack, in no set order.
    pub(crate) fn iter(&self) -> impl Iterator<Item = (u64, &S)> {
        self.held.values().map(|memo| (memo.stack, &memo.state))
    }

    /// A point in the pass, for [`Self::take_since`].
    pub(crate) fn mark(&self) -> u64 {
        self.visits
    }

    /// A point after every mark so far.
    pub(crate) fn next_mark(&mut self) -> u64 {
        self.visits += 1;
        self.visits
    }

    /// How many changes this turn has made.
    pub(crate) fn changes(&self) -> usize {
        self.journal.len()
    }

    /// A point in the pass, for [`Self::spare_since`].
    pub(super) fn roll_mark(&mut self) -> usize {
        let (held, began) = (&self.held, self.began);
        let roll = self.roll.get_or_insert_with(|| {
            let (earlier, reached) = held.keys().partition(|&path| held[path].visit <= began);
            Box::new(Roll { earlier, reached })
        });
        roll.reached.len()
    }

    /// Keeps the sweep from the states reached since then, and gives their paths.
    pub(super) fn spare_since(&mut self, roll_mark: usize) -> Vec<u64> {
        let paths =
            self.roll.as_mut().map(|it| it.reached.split_off(roll_mark)).unwrap_or_default();
        paths.iter().for_each(|&path| _ = self.held.entry(path).and_modify(|it| it.visit = SPARED));
        paths
    }

    /// Gives spared states back to the sweep, as `reached` by this pass or not.
    pub(super) fn stop_sparing(&mut self, paths: &[u64], reached: bool) {
        let visit = if reached { self.next_mark() } else { 0 };
        for path in paths {
            if let Some(memo) = self.held.get_mut(path).filter(|it| it.visit == SPARED) {
                memo.visit = visit;
            }
        }
        if let Some(roll) = &mut self.roll {
            if reached { &mut roll.reached } else { &mut roll.earlier }.extend(paths);
        }
    }

    /// Gives them all back.
    pub(super) fn spare_none(&mut self) {
        self.roll = None;
        self.held.values_mut().filter(|it| it.visit == SPARED).for_each(|it| it.visit = 0);
    }

    /// Removes the `wanted` states among those reached since a mark, and gives them in the order of their paths.
    pub(crate) fn take_since(&mut self, mark: u64, wanted: impl Fn(&S) -> bool) -> Vec<(Site, S)> {
        self.take(|memo| (mark + 1..SPARED).contains(&memo.visit) && wanted(&memo.state))
    }

    /// The same, of a stack's states.
    pub(crate) fn take_from(&mut self, stack: u64, wanted: impl Fn(&S) -> bool) -> Vec<(Site, S)> {
        self.take(|memo| memo.stack == stack && wanted(&memo.state))
    }

    /// The same, of all the states.
    pub(crate) fn take_all(&mut self, wanted: impl Fn(&S) -> bool) -> Vec<(Site, S)> {
        self.take(|memo| wanted(&memo.state))
    }

    fn take(&mut self, wanted: impl Fn(&Memo<S>) -> bool) -> Vec<(Site, S)> {
        let mut taken = Vec::new();
        for (path, memo) in self.held.extract_if(|_, memo| wanted(memo)) {
            taken.push((Site { path, stack: memo.stack }, memo.state.clone()));
            self.journal.push((path, Some(memo)));
        }
        taken.sort_by_key(|(site, _)| site.path);
        taken
    }

    /// Spares a stack's `wanted` states from the sweep, each until a pass next comes to it.
    pub(crate) fn pin(&mut self, stack: u64, wanted: impl Fn(&S) -> bool) {
        let memos = self.held.values_mut().filter(|it| it.stack == stack && wanted(&it.state));
        memos.for_each(|memo| (memo.visit, self.has_pins) = (PINNED, true));
    }

    pub(crate) fn unpin(&mut self, site: Site) {
        if let Some(memo) = self.held.get_mut(&site.path).filter(|it| it.visit == PINNED) {
            memo.visit = 0;
        }
    }

    pub(crate) fn has_pins(&self) -> bool {
        self.has_pins
    }

    /// Lets the sweep have what is pinned, unless it `is_live`, by its stack and state.
    pub(crate) fn unpin_unless(&mut self, is_live: impl Fn(u64, &S) -> bool) {
        if std::mem::take(&mut self.has_pins) {
            for memo in self.held.values_mut().filter(|memo| memo.visit == PINNED) {
                if is_live(memo.stack, &memo.state) { self.has_pins = true } else { memo.visit = 0 }
            }
        }
    }

    /// Removes the states that this pass did not reach, but for those on stacks that were `resting`, which are in order.
    /// Gives those that are `unfinished`, in the order of their paths.
    pub(crate) fn sweep(&mut self, resting: &[u64], unfinished: fn(&S) -> bool) -> Vec<(u64, S)> {
        let (began, mut dropped) = (self.began, Vec::new());
        let is_stale =
            |it: &Memo<S>| it.visit <= began && resting.binary_search(&it.stack).is_err();
        let mut discard = |(path, memo): (u64, Memo<S>)| {
            if unfinished(&memo.state) {
                dropped.push((path, memo.state.clone()));
            }
            self.journal.push((path, Some(memo)));
        };
        match &mut self.roll {
            None => self.held.extract_if(|_, it| is_stale(it)).for_each(discard),
            Some(roll) => roll.earlier.retain(|&path| match self.held.entry(path) {
                Entry::Occupied(memo) if is_stale(memo.get()) => {
                    discard(memo.remove_entry());
                    false
                }
                // One that has been reached is listed among those, unless it is spared.
                Entry::Occupied(memo) => !(began + 1..PINNED).contains(&memo.get().visit),
                Entry::Vacant(_) => false,
            }),
        }
        dropped.sort_by_key(|&(path, _)| path);
        dropped
    }

    /// Makes the changes so far final, and trades the journal's buffer for an empty one.
    pub(crate) fn commit(&mut self, other: &mut Journal<S>) {
        self.journal.clear();
        std::mem::swap(&mut self.journal, other);
    }

    pub(crate) fn roll_back(&mut self) {
        while let Some((path, before)) = self.journal.pop() {
            match before {
                Some(memo) => self.held.insert(path, memo),
                None => self.held.remove(&path),
            };
        }
    }
}
