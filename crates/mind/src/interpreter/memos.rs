//! The state of each private step in hand, with a journal by which a turn can be undone.

use std::sync::Arc;

use consa_logic::{Frame, Term, Topics};
use rustc_hash::FxHashMap;

use crate::AgentId;
use crate::interpreter::goal::{Goal, Journey};
use crate::interpreter::intention::Call;
use crate::protocols::dialogue::Exchange;
use crate::protocols::market::{Bidder, Host};
use crate::wire::replica::JointId;

/// Memos by the path to their step. A pass that does not reach a step cancels it.
#[derive(Clone, Debug, Default)]
pub(crate) struct Memos {
    held: FxHashMap<u64, Memo>,
    /// What each change since the last checkpoint replaced.
    journal: Vec<(u64, Option<Memo>)>,
}

#[derive(Clone, Debug)]
pub(crate) struct Memo {
    /// The last pass that reached the step. Passes are never numbered twice, so this needs no undoing.
    pub(crate) pass: u64,
    pub(crate) stack: u64,
    pub(crate) state: State,
}

#[derive(Clone, Debug)]
pub(crate) enum State {
    /// The step is over, with its variables' values or the cause of its failure.
    Finished(Result<Term, Term>),
    /// The answers to a test.
    Chosen(Arc<[Term]>),
    /// How many times something has been done.
    Count(u32),
    Looping(Round),
    /// A role's `needs` were not found false, and can be only through these topics. They may also
    /// have been proved, on grounds that do not lapse.
    Fit(Topics, bool),
    /// When something falls due, and how many times it has.
    Due(Frame, u32),
    /// The goal with this fingerprint had no answer, and can gain one only through these topics.
    Unmet(u64, Topics),
    /// An action under way, and its result once that has come.
    Acting(Option<Result<Term, Term>>),
    Calling(Call),
    Pursuing(Box<Goal>),
    /// A goal that is being maintained.
    Keeping(Term),
    /// The steps that make way for an action.
    Preparing(Journey),
    Talking(Box<Exchange>),
    /// The step waits on a team plan that this agent proposed.
    Convening(JointId),
    Hosting(Box<Host>),
    Bidding(Box<Bidder>),
    /// The leader who has had the report on a role.
    Reported(AgentId),
    /// The reason that the step has given.
    Traced(crate::ReasonId),
    /// Something has been noted once.
    Noted,
}

/// The round that a loop is in.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Round {
    pub(crate) number: u32,
    pub(crate) begins: Frame,
    /// A digest of the agent's beliefs when it began, once it has.
    pub(crate) beliefs: Option<u64>,
    /// The frames that the longest round before it took.
    pub(crate) longest: u32,
}

impl Memos {
    pub(crate) fn get(&self, key: &u64) -> Option<&Memo> {
        self.held.get(key)
    }

    pub(crate) fn contains_key(&self, key: &u64) -> bool {
        self.held.contains_key(key)
    }

    pub(crate) fn values(&self) -> impl Iterator<Item = &Memo> {
        self.held.values()
    }

    /// The state of a step that `pass` has now reached.
    pub(crate) fn reach(&mut self, key: u64, pass: u64) -> Option<&State> {
        let memo = self.held.get_mut(&key)?;
        memo.pass = pass;
        Some(&memo.state)
    }

    pub(crate) fn get_mut(&mut self, key: &u64) -> Option<&mut Memo> {
        let memo = self.held.get_mut(key)?;
        self.journal.push((*key, Some(memo.clone())));
        Some(memo)
    }

    pub(crate) fn insert(&mut self, key: u64, memo: Memo) {
        self.journal.push((key, self.held.insert(key, memo)));
    }

    pub(crate) fn remove(&mut self, key: &u64) {
        self.journal.extend(self.held.remove(key).map(|memo| (*key, Some(memo))));
    }

    /// Removes the stale memos, and gives those that leave something to cancel, in a fixed order.
    pub(crate) fn sweep(&mut self, is_stale: impl Fn(&Memo) -> bool) -> Vec<(u64, State)> {
        let mut unfinished = Vec::new();
        for (key, memo) in self.held.extract_if(|_, memo| is_stale(memo)) {
            use State::{Acting, Bidding, Calling, Convening, Hosting, Keeping, Pursuing, Talking};
            if matches!(
                memo.state,
                Acting(None)
                    | Calling(_)
                    | Pursuing(_)
                    | Keeping(_)
                    | Talking(_)
                    | Convening(_)
                    | Hosting(_)
                    | Bidding(_)
            ) {
                unfinished.push((key, memo.state.clone()));
            }
            self.journal.push((key, Some(memo)));
        }
        unfinished.sort_by_key(|&(key, _)| key);
        unfinished
    }

    /// Makes the changes so far final.
    pub(crate) fn commit(&mut self) {
        self.journal = Vec::new();
    }

    pub(crate) fn roll_back(&mut self) {
        while let Some((key, before)) = self.journal.pop() {
            match before {
                Some(memo) => self.held.insert(key, memo),
                None => self.held.remove(&key),
            };
        }
    }
}
