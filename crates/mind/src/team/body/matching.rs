//! Matching members to roles.

use consa_logic::deep;
use rustc_hash::FxHashMap;

use crate::program::AgentId;

/// A matching of members to roles, grown one seat at a time along augmenting paths.
pub(super) struct Matching<'a> {
    candidates: &'a [Vec<AgentId>],
    pub(super) given: FxHashMap<AgentId, usize>,
    /// The roles that have been found unable to gain a holder, since the matching last changed.
    visited: Vec<bool>,
}

impl<'a> Matching<'a> {
    pub(super) fn new(candidates: &'a [Vec<AgentId>]) -> Self {
        Self { candidates, given: FxHashMap::default(), visited: vec![false; candidates.len()] }
    }

    /// Finds up to `wanted` more holders for `role`, and says how many.
    pub(super) fn seat(&mut self, role: usize, wanted: usize) -> usize {
        let mut seated = 0;
        while seated < wanted && self.augment(role) {
            self.visited.fill(false);
            seated += 1;
        }
        seated
    }

    /// Takes back the holders, so many in all, that `role` was given.
    pub(super) fn release(&mut self, role: usize, seated: usize) {
        if seated > 0 {
            self.given.retain(|_, held| *held != role);
            self.visited.fill(false);
        }
    }

    /// Finds one more holder for `role`: a free member, or one whose own role can find another.
    fn augment(&mut self, role: usize) -> bool {
        self.visited[role] = true;
        let candidates = &self.candidates[role];
        let free = candidates.iter().find(|member| !self.given.contains_key(member));
        let chosen = free.or_else(|| {
            candidates.iter().find(|member| {
                let other = self.given[*member];
                !self.visited[other] && deep(|| self.augment(other))
            })
        });
        self.given.extend(chosen.map(|&member| (member, role)));
        chosen.is_some()
    }
}
