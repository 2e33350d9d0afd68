//! The state of the steps in hand, with a journal by which a turn can be undone.

use rustc_hash::FxHashMap;

use super::site::Site;

/// States by the path to their step. One that a pass does not reach is swept away.
#[derive(Clone, Debug)]
pub(crate) struct Memos<S> {
    held: FxHashMap<u64, Memo<S>>,
    /// What each change since the last commit replaced.
    journal: Vec<(u64, Option<Memo<S>>)>,
    /// The number of the pass in hand. None is used twice, so this needs no undoing.
    pass: u64,
}

#[derive(Clone, Debug)]
struct Memo<S> {
    /// The last pass that reached the step.
    pass: u64,
    stack: u64,
    state: S,
}

impl<S> Default for Memos<S> {
    fn default() -> Self {
        Self { held: FxHashMap::default(), journal: Vec::new(), pass: 0 }
    }
}

impl<S: Clone> Memos<S> {
    pub(crate) fn begin_pass(&mut self) {
        self.pass += 1;
    }

    pub(crate) fn pass(&self) -> u64 {
        self.pass
    }

    /// The state of a step, which this pass has now reached.
    pub(crate) fn recall(&mut self, site: Site) -> Option<&S> {
        let memo = self.held.get_mut(&site.path)?;
        memo.pass = self.pass;
        Some(&memo.state)
    }

    /// The same, without counting the step as reached.
    pub(crate) fn peek(&self, site: Site) -> Option<&S> {
        self.held.get(&site.path).map(|memo| &memo.state)
    }

    pub(crate) fn remember(&mut self, site: Site, state: S) {
        let memo = Memo { pass: self.pass, stack: site.stack, state };
        self.journal.push((site.path, self.held.insert(site.path, memo)));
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

    /// Removes the states that this pass did not reach, but for those on stacks that were `resting`.
    /// Gives those that are `unfinished`, in the order of their paths.
    pub(crate) fn sweep(&mut self, resting: &[u64], unfinished: fn(&S) -> bool) -> Vec<(u64, S)> {
        let (pass, mut dropped) = (self.pass, Vec::new());
        let is_stale = |_: &u64, it: &mut Memo<S>| it.pass != pass && !resting.contains(&it.stack);
        for (path, memo) in self.held.extract_if(is_stale) {
            if unfinished(&memo.state) {
                dropped.push((path, memo.state.clone()));
            }
            self.journal.push((path, Some(memo)));
        }
        dropped.sort_by_key(|&(path, _)| path);
        dropped
    }

    /// Makes the changes so far final.
    pub(crate) fn commit(&mut self) {
        self.journal = Vec::new();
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
