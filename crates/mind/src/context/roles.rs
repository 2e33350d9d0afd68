//! The roles that an agent holds, and the teammates on whom it waits.

use std::sync::Arc;

use consa_logic::{Frame, Sym, Term};
use thin_vec::ThinVec;
use tinyvec::TinyVec;

use super::wants::Wants;
use crate::program::{AgentId, Logic, NodeId, Spacing};
use crate::wire::{JointId, Rounds};

/// An agent's roles, and the teammates on whose roles it waits.
#[derive(Clone, Debug)]
pub struct Roles {
    /// The named roles that it is performing.
    pub held: Vec<HeldRole>,
    /// For each role of a plan that it leads: how many may be at work, and how many must be.
    pub staffed: Vec<(JointId, Sym, usize, usize)>,
    /// The teammates whose loss it would have to act on.
    pub watched: TinyVec<[AgentId; 6]>,
    /// When it should next ask after a teammate.
    pub overdue_at: Frame,
    /// The beliefs that mirror its commitments.
    pub(crate) reflected: ThinVec<Term>,
    pub(crate) wants: Wants,
}

/// A role that an agent is performing.
#[derive(Clone, Debug)]
pub struct HeldRole {
    /// The role's name.
    pub name: Sym,
    /// The joint commitment that it serves.
    pub joint: JointId,
    /// The members of that team.
    pub team: Arc<[AgentId]>,
    /// The role constraints, with their arguments.
    pub constraints: Vec<Logic>,
    pub(crate) node: NodeId,
    pub(crate) rounds: Rounds,
}

impl Roles {
    /// Its role constraints on spacing.
    pub fn spacings(&self) -> impl Iterator<Item = Spacing> {
        let constraints = self.held.iter().flat_map(|role| &role.constraints);
        constraints.filter_map(|keep| Spacing::of(&keep.term))
    }

    /// The farthest that any of them reaches.
    pub fn reach(&self) -> Option<f64> {
        self.spacings().map(|spacing| spacing.limit).reduce(f64::max)
    }
}

impl Default for Roles {
    fn default() -> Self {
        Self {
            held: Vec::new(),
            staffed: Vec::new(),
            watched: TinyVec::new(),
            overdue_at: Frame::NEVER,
            reflected: ThinVec::new(),
            wants: Wants::default(),
        }
    }
}
