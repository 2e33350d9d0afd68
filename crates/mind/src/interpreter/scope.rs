//! Where a walk is, and the keys under which its steps keep their state.

use std::sync::Arc;

use consa_logic::{Cause, Stop};

pub(crate) use crate::program::key::mix;
use crate::wire::progress::Rounds;
use crate::wire::replica::JointId;
use crate::{AgentId, NodeId};

/// How deeply plans and goals may call each other.
const MAX_DEPTH: usize = 200;

/// Where in a stack the walk is.
#[derive(Clone, Debug)]
pub(crate) struct Scope {
    /// Stands for the path here. Teammates on the same path have the same key.
    pub(crate) key: u64,
    pub(crate) stack: u64,
    pub(crate) depth: usize,
    /// The innermost joint commitment.
    pub(crate) joint: Option<JointId>,
    pub(crate) work: Work,
    /// Whether the step is taken only for the sake of a goal, the agent's own or a teammate's.
    pub(crate) is_means: bool,
    /// Which answer of a team's `ForAll` the step is for, from 1.
    pub(crate) branch: u32,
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

/// The parts of one step that keep a memo of their own. Other parts are numbered from 0.
pub(crate) mod part {
    pub(crate) const TEST: u64 = u64::MAX;
    pub(crate) const TRIGGER: u64 = u64::MAX - 1;
    pub(crate) const COUNT: u64 = u64::MAX - 2;
    pub(crate) const TIMER: u64 = u64::MAX - 3;
    pub(crate) const WORK: u64 = u64::MAX - 4;
    pub(crate) const REPORT: u64 = u64::MAX - 5;
    pub(crate) const ESCAPE: u64 = u64::MAX - 6;
    pub(crate) const NOTE: u64 = u64::MAX - 7;
    pub(crate) const TELL: u64 = u64::MAX - 8;
    pub(crate) const TRACE: u64 = u64::MAX - 9;
    pub(crate) const FITNESS: u64 = u64::MAX - 10;
}

impl Scope {
    pub(crate) fn root(key: u64) -> Self {
        Self {
            key,
            stack: key,
            depth: 0,
            joint: None,
            work: Work::Alone,
            is_means: false,
            branch: 0,
        }
    }

    pub(crate) fn key_of(&self, node: NodeId) -> u64 {
        mix(self.key, node.index() as u64)
    }

    /// The scope inside a plan or goal called here.
    pub(crate) fn inside(&self, key: u64) -> Result<Self, Stop> {
        if self.depth >= MAX_DEPTH {
            return Err(Cause::TooDeep(MAX_DEPTH).into());
        }
        Ok(Self { key, depth: self.depth + 1, is_means: false, ..self.clone() })
    }

    /// The same place, for work that is the agent's own though it serves the team's step.
    pub(crate) fn alone(&self) -> Self {
        match self.work {
            Work::Team(..) => Self { work: Work::Alone, ..self.clone() },
            _ => self.clone(),
        }
    }

    pub(crate) fn round(&self, node: NodeId, round: u32) -> Self {
        let mut inner = Self { key: mix(self.key_of(node), round.into()), ..self.clone() };
        if let Work::Team(_, rounds) = &mut inner.work {
            rounds.push(round);
        }
        inner
    }
}
