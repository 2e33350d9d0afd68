//! What an agent's steps are after, and who is in their way. Each pass over its teams finds these anew.

use consa_logic::Term;
use thin_vec::ThinVec;

use super::site::Site;
use crate::program::{AgentId, NodeId};
use crate::wire::{Group, JointId};

#[derive(Clone, Debug, Default)]
pub(crate) struct Wants {
    /// The goals, waits and actions in hand.
    pub(crate) in_hand: ThinVec<Term>,
    /// If an action or a pause is under way: the frames of work that to stop would waste.
    pub(crate) invested: Option<u32>,
    /// Whether a teammate waits to hear that one of them is over.
    pub(crate) is_watched: bool,
    pub(crate) needs: ThinVec<Need>,
    /// The role constraints in force in its teams.
    pub(crate) keeps: ThinVec<Keep>,
}

/// A step that waits for teammates.
#[derive(Clone, Debug)]
pub(crate) struct Need {
    pub(crate) site: Site,
    /// The step, as it is among those in hand.
    pub(crate) want: Term,
    /// The same, as it is spoken of.
    pub(crate) what: Term,
    /// What they must allow: a list of conditions, a constraint as `unbroken/3`, or `through/1`.
    pub(crate) goal: Term,
    pub(crate) holders: Group,
    /// Whether it does not know who, so that the holders are all its teammates.
    pub(crate) is_guess: bool,
}

/// A role constraint of one holder.
#[derive(Clone, Debug)]
pub(crate) struct Keep {
    pub(crate) site: Site,
    pub(crate) keeper: AgentId,
    pub(crate) goal: Term,
    pub(crate) role: (JointId, NodeId),
}

impl Wants {
    /// Whether a step that read the `former` ones should be walked again.
    pub(crate) fn differ_from(&self, former: &Self) -> bool {
        let [now, then] = [self, former].map(|it| it.keeps.iter().map(|it| (it.keeper, &it.goal)));
        now.ne(then)
            || self.is_watched
                && (self.in_hand != former.in_hand
                    || self.invested.is_some() != former.invested.is_some())
    }
}
