//! A group message, which holds all that the discussion has settled.

use std::sync::Arc;

use consa_logic::Term;
use serde::{Deserialize, Serialize};

use super::team::Ballot;
use crate::program::{AgentId, word};

/// The latest group message that a member has had. Each one is whole, so a new initiator can go on
/// from whichever is latest.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct GroupMessage {
    pub(crate) serial: Serial,
    /// Which attempt at its job this discussion is.
    pub(crate) attempt: u32,
    /// How many times the discussion has begun again, because an absent member came back.
    pub(crate) restarts: u32,
    /// What it says.
    pub(crate) news: Term,
    /// The initiator whom it appoints, if it hands over.
    pub(crate) appoints: Option<Ballot>,
    /// The results of the stages so far, oldest first.
    pub(crate) settled: Vec<Entry>,
    /// Each list of results, newest first, from which the discussion has fallen back.
    pub(crate) tried: Vec<Term>,
    /// Why it last did.
    pub(crate) trouble: Option<Term>,
}

/// A group message's number, which carries over a change of initiator, and who issued it. The greater wins.
pub(crate) type Serial = (u32, Ballot);

/// A fact, and how deeply it is known: at depth k, everyone `among` knows that everyone does, k times over.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Entry {
    pub(crate) fact: Term,
    pub(crate) depth: u32,
    pub(crate) among: Arc<[AgentId]>,
}

impl Entry {
    /// What is so once all of `knowers`, who are in order, have acknowledged this entry.
    pub(crate) fn deepened(&self, knowers: &[AgentId]) -> Self {
        let stays = |agent: &AgentId| self.depth == 0 || self.among.binary_search(agent).is_ok();
        let among = knowers.iter().copied().filter(stays).collect();
        Self { fact: self.fact.clone(), depth: self.depth + 1, among }
    }
}

impl GroupMessage {
    /// The blank that a discussion opens with.
    pub(crate) fn first(attempt: u32, lead: Ballot) -> Self {
        let (restarts, appoints, settled, tried, trouble) = Default::default();
        Self {
            serial: (0, lead),
            attempt,
            restarts,
            news: word::opened(),
            appoints,
            settled,
            tried,
            trouble,
        }
    }

    /// The group message that `lead` issues once the `knowers` have acknowledged this one.
    pub(crate) fn next(&self, lead: Ballot, knowers: &[AgentId], news: Term) -> Self {
        let settled = self.settled.iter().map(|entry| entry.deepened(knowers)).collect();
        Self { serial: (self.serial.0 + 1, lead), news, appoints: None, settled, ..self.clone() }
    }

    /// The results so far, newest first.
    pub(crate) fn results(&self) -> Term {
        Term::list(self.settled.iter().rev().map(|entry| entry.fact.clone()))
    }
}

/// A group message, and the initiator who reads it out. A new initiator needs acknowledgements of its
/// own, since it cannot know who has had that message or a later one.
pub(crate) type Reading = (Serial, Ballot);
