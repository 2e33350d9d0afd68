//! The joint commitments that an agent has set aside, and may come back to on contact.

use std::sync::Arc;

use thin_vec::ThinVec;

use crate::context::Site;
use crate::wire::{JointId, Replica};

/// How many are kept. If an older one is come back to, it begins afresh.
const KEPT: usize = 1_024;

#[derive(Clone, Debug, Default)]
pub(super) struct Shelf {
    /// Oldest first. Each has ended provisionally, or was cut short by something that had.
    pub(super) joints: ThinVec<Shelved>,
    /// The memos of the agent's own parts that are over only provisionally.
    pub(super) parts: ThinVec<(JointId, Site)>,
}

#[derive(Clone, Debug)]
pub(super) struct Shelved {
    pub(super) replica: Arc<Replica>,
    /// The stack that it was on.
    pub(super) stack: u64,
    /// Whether the log has the agent as having ended it.
    pub(super) is_logged: bool,
}

impl Shelved {
    pub(super) fn id(&self) -> JointId {
        self.replica.team.id
    }

    /// Whether it was a stack of its own.
    pub(super) fn is_root(&self) -> bool {
        self.stack == self.id().0
    }
}

impl Shelf {
    pub(super) fn find(&self, id: JointId) -> Option<&Replica> {
        self.joints.iter().rfind(|it| it.id() == id).map(|it| &*it.replica)
    }

    pub(super) fn find_mut(&mut self, id: JointId) -> Option<&mut Replica> {
        self.joints.iter_mut().rfind(|it| it.id() == id).map(|it| Arc::make_mut(&mut it.replica))
    }

    pub(super) fn add(&mut self, shelved: Shelved) {
        self.joints.push(shelved);
        self.joints.drain(..self.joints.len().saturating_sub(KEPT));
    }

    pub(super) fn add_part(&mut self, id: JointId, site: Site) {
        self.parts.push((id, site));
        self.parts.drain(..self.parts.len().saturating_sub(KEPT));
    }

    pub(super) fn take(&mut self, id: JointId) -> Option<Shelved> {
        Some(self.joints.remove(self.joints.iter().rposition(|it| it.id() == id)?))
    }
}
