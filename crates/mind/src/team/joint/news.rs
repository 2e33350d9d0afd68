//! What a member has yet to tell the rest of a team.

use consa_logic::Term;
use thin_vec::ThinVec;
use tinyvec::TinyVec;

use crate::program::AgentId;

#[derive(Clone, Debug, Default)]
pub(crate) struct News {
    /// As leader: who has yet to learn of changes to the progress.
    pub(crate) behind: Behind,
    /// As leader: what to tell them, and whether that can wait.
    pub(crate) items: ThinVec<Term>,
    pub(crate) urgency: Urgency,
    /// The steps that the team was at after the last pass, and which are therefore not news.
    pub(crate) frontier: Frontier,
    /// What it has to tell its leader of its own parts.
    pub(crate) reports: ThinVec<Term>,
}

/// The steps that a team is at.
pub(crate) type Frontier = TinyVec<[u64; 1]>;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) enum Behind {
    #[default]
    Nobody,
    AllBut(AgentId),
    All,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, PartialOrd, Eq, Ord)]
pub(crate) enum Urgency {
    /// It can go with the next message.
    #[default]
    None,
    /// The team needs it now, if the policy agrees.
    Weigh,
    /// The team is owed it.
    Owed,
}

impl News {
    /// Queues news for the team.
    pub(crate) fn announce(&mut self, item: Term, urgency: Urgency) {
        if !self.items.contains(&item) {
            self.items.push(item);
        }
        self.urgency = self.urgency.max(urgency);
    }

    /// The progress has changed on the word of one member, who need not be told of it.
    pub(crate) fn leave_behind_all_but(&mut self, teller: AgentId) {
        let is_only_teller = [Behind::Nobody, Behind::AllBut(teller)].contains(&self.behind);
        self.behind = if is_only_teller { Behind::AllBut(teller) } else { Behind::All };
    }
}
