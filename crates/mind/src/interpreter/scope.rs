//! Where in a stack a walk is.

use std::sync::Arc;

use consa_logic::{Cause, Stop};

use crate::context::Site;
use crate::program::{AgentId, NodeId};
use crate::wire::{JointId, Rounds};

/// How deeply plans and goals may call each other.
const MAX_DEPTH: usize = 200;

#[derive(Clone, Debug)]
pub(crate) struct Scope {
    /// The plan, or the round of a loop, whose steps are being walked.
    pub(crate) site: Site,
    pub(crate) depth: usize,
    /// The innermost joint commitment.
    pub(crate) joint: Option<JointId>,
    pub(crate) work: Work,
    /// Whether the step is taken only for the sake of a goal, the agent's own or a teammate's.
    pub(crate) is_means: bool,
    /// Which answer of a team's `ForAll` the step is for, from 1.
    pub(crate) branch: u32,
    pub(crate) mode: Mode,
}

/// Whose work a step is.
#[derive(Clone, Debug)]
pub(crate) enum Work {
    /// The agent's own.
    Alone,
    /// The agent's part in a role. A team plan called here is for the `crew` who hold it.
    Role { crew: Arc<[AgentId]>, short_handed: bool },
    /// The whole team's, in these rounds of the enclosing loops.
    Team(JointId, Rounds),
}

/// Why a team's body is being walked.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Mode {
    /// To do it.
    Real,
    /// To see how far the team has come. Nothing is done, but tests are settled.
    Rehearsal,
    /// To see what would follow if this role failed. Nothing is done or recorded.
    Supposing(NodeId),
}

impl Scope {
    /// The bottom of a stack.
    pub(crate) fn root(stack: u64) -> Self {
        let (site, work, mode) = (Site::root(stack), Work::Alone, Mode::Real);
        Self { site, depth: 0, joint: None, work, is_means: false, branch: 0, mode }
    }

    pub(crate) fn site_of(&self, node: NodeId) -> Site {
        self.site.at(node.index() as u64)
    }

    /// The scope inside a plan or goal that is called here.
    pub(crate) fn inside(&self, site: Site) -> Result<Self, Stop> {
        if self.depth >= MAX_DEPTH {
            return Err(Cause::TooDeep(MAX_DEPTH).into());
        }
        Ok(Self { site, depth: self.depth + 1, is_means: false, ..self.clone() })
    }

    /// The same place, for work that is the agent's own though it serves the team's step.
    pub(crate) fn alone(&self) -> Self {
        match self.work {
            Work::Team(..) => Self { work: Work::Alone, ..self.clone() },
            _ => self.clone(),
        }
    }

    /// One round of a loop. It `is_ahead` if an earlier one is only provisionally done.
    pub(crate) fn round(&self, node: NodeId, round: u32, is_ahead: bool) -> Self {
        let mut inner = Self { site: self.site_of(node).at(round), ..self.clone() };
        if let Work::Team(_, rounds) = &mut inner.work {
            rounds.push(round, is_ahead);
        }
        inner
    }

    /// The joint commitment and the rounds, for a step that can stand only in a team's body.
    pub(crate) fn in_team(&self) -> (JointId, &Rounds) {
        let Work::Team(joint, rounds) = &self.work else { unreachable!("it is in a team's body") };
        (*joint, rounds)
    }

    pub(crate) fn is_real(&self) -> bool {
        self.mode == Mode::Real
    }

    /// The role that is supposed to have failed, if one is.
    pub(crate) fn supposed(&self) -> Option<NodeId> {
        if let Mode::Supposing(role) = self.mode { Some(role) } else { None }
    }
}
