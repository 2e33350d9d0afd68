//! What is kept of a step with many branches, so that a pass can go by those that are asleep.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use consa_logic::Agenda;
use rustc_hash::FxHashMap;

use crate::explain::Account;

/// By the paths of their steps.
pub(super) type Fans = FxHashMap<u64, Fan>;

/// The branches of one step.
#[derive(Clone, Debug, Default)]
pub(super) struct Fan {
    pub(super) stack: u64,
    /// A hash of all that they take from the steps around them.
    pub(super) setting: u64,
    /// The last pass that came to it, and the mark of the memos then.
    pub(super) pass: u64,
    pub(super) mark: u64,
    /// Those that this pass has yet to go by.
    pub(super) ahead: Range<usize>,
    pub(super) agenda: Agenda,
    /// For each: how many walks in a row have found nothing to do.
    pub(super) idle_walks: Vec<u32>,
    pub(super) asleep: BTreeMap<usize, Sleeper>,
    /// How many of the sleepers are done, and the period of the wait of each of the rest.
    pub(super) done: usize,
    pub(super) periods: BTreeSet<(u32, usize)>,
}

/// All that a walk of a branch came to, and that another would come to again.
#[derive(Clone, Debug)]
pub(super) struct Sleeper {
    /// The paths of its memos, and of its watches.
    pub(super) memos: Vec<u64>,
    pub(super) watches: Vec<u64>,
    pub(super) period: u32,
    pub(super) account: Account,
}
