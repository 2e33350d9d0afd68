//! Who is at work in what, as whoever gives out roles sees it.

use std::collections::{BTreeMap, BTreeSet};

use consa_logic::Stop;

use super::role::Post;
use crate::interpreter::turn::Turn;
use crate::interpreter::walk::Status;
use crate::wire::replica::JointId;
use crate::{AgentId, NodeId};

/// A member's work in one role.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Engagement {
    pub(super) member: AgentId,
    pub(super) node: NodeId,
}

/// The work in hand, from the side of some plans that have one parent.
#[derive(Default)]
pub(super) struct Occupation {
    /// How many roles each member is at work in, in any plan.
    pub(super) load: BTreeMap<AgentId, u32>,
    /// Each member's exclusive roles on the same stack, but not above those plans, each with its
    /// plan's lineage.
    exclusive: BTreeMap<AgentId, Vec<(NodeId, Vec<JointId>)>>,
}

/// Which of those at work in a plan's exclusive roles may be taken for a vacancy.
#[derive(Default)]
pub(super) struct Claims {
    /// Those whose role is critical, and has nobody to spare.
    critical: BTreeSet<AgentId>,
    /// Those whose role is not critical, and has nobody to spare.
    lesser: BTreeSet<AgentId>,
    /// Those whose role is itself short of holders, so that they may never be free.
    pub(super) stranded: BTreeSet<AgentId>,
}

impl Occupation {
    /// The exclusive role of this plan that a member is at work in.
    pub(super) fn role_in(&self, id: JointId, member: AgentId) -> Option<NodeId> {
        let mut roles = self.exclusive.get(&member)?.iter();
        roles.find(|(_, lineage)| lineage.last() == Some(&id)).map(|&(node, _)| node)
    }

    /// Whether it is at work in one of a plan that runs beside this one. A plan within a role is that
    /// role's work, so those two do not exclude each other.
    pub(super) fn is_busy_beside(&self, id: JointId, member: AgentId) -> bool {
        self.exclusive.get(&member).into_iter().flatten().any(|(_, lineage)| !lineage.contains(&id))
    }

    pub(super) fn is_busy(&self, id: JointId, member: AgentId) -> bool {
        self.role_in(id, member).is_some() || self.is_busy_beside(id, member)
    }

    pub(super) fn load_of(&self, member: AgentId) -> u32 {
        self.load.get(&member).copied().unwrap_or_default()
    }
}

impl Claims {
    /// Nobody is taken from a critical role, nor from any role for the sake of one that is not
    /// critical, so roles cannot swap for ever.
    pub(super) fn keeps(&self, member: AgentId, from_a_critical_role: bool) -> bool {
        self.critical.contains(&member) || !from_a_critical_role && self.lesser.contains(&member)
    }
}

impl Turn<'_> {
    /// Puts on record who is at work in these roles, which are all that a plan has in hand.
    pub(super) fn note_engagements(&mut self, id: JointId, posts: &[Post]) {
        let (replica, mut engaged) = (&self.joint(id).replica, Vec::new());
        for &Post { node, ref rounds, ref holders, .. } in posts {
            let at_work = holders.iter().filter(|&&member| {
                replica.progress.part(member, node, rounds).is_none()
                    && self.takes_part(replica, member)
            });
            engaged.extend(at_work.map(|&member| Engagement { member, node }));
        }
        if self.joint(id).engaged != engaged {
            self.again |= self.state.joints.iter().any(|joint| joint.has_queued);
            self.joint_mut(id).engaged = engaged;
        }
    }

    pub(super) fn occupation(&self, id: JointId) -> Occupation {
        let (mut occupation, mut above) = (Occupation::default(), self.lineage(id));
        above.pop();
        let (joints, stack) = (self.state.joints.iter(), self.joint(id).stack);
        for joint in
            joints.filter(|joint| !joint.engaged.is_empty() && joint.replica.stage.end().is_none())
        {
            let excludes = joint.stack == stack && !above.contains(&joint.replica.id);
            for &Engagement { member, node } in &joint.engaged {
                *occupation.load.entry(member).or_default() += 1;
                if excludes && self.library.role(node).exclusive {
                    let role = (node, self.lineage(joint.replica.id));
                    occupation.exclusive.entry(member).or_default().push(role);
                }
            }
        }
        occupation
    }

    /// Whether the agent is choosing a substitute for a plan beside this one, and may be about to
    /// choose any member who is free.
    pub(super) fn is_repairing_beside(&self, id: JointId) -> bool {
        let (stack, lineage) = (self.joint(id).stack, self.lineage(id));
        self.state.joints.iter().any(|joint| {
            joint.rare().repair.is_some()
                && joint.stack == stack
                && !lineage.contains(&joint.replica.id)
                && !self.lineage(joint.replica.id).contains(&id)
        })
    }

    /// The claims of the roles that a plan has in hand.
    pub(super) fn claims_on_members(
        &mut self,
        id: JointId,
        posts: Vec<Post>,
    ) -> Result<Claims, Stop> {
        let mut claims = Claims::default();
        for post in posts {
            let (role, tally) = (self.library.role(post.node), self.tally(&post));
            let staff = tally.done.len() + tally.working.len();
            if role.exclusive && staff <= role.least && !tally.working.is_empty() {
                claims.stranded.extend(tally.working.iter().filter(|_| staff < role.least));
                let is_critical = self.is_critical(id, post.node)?;
                if is_critical { &mut claims.critical } else { &mut claims.lesser }
                    .extend(tally.working);
            }
        }
        Ok(claims)
    }

    /// Whether one of two roles runs beside the other, so that neither can wait for the other's holder.
    pub(super) fn must_overlap(&self, a: NodeId, b: NodeId) -> bool {
        [(a, b), (b, a)].into_iter().any(|(role, provider)| {
            self.library.role(role).relies_on.iter().any(|it| it.index() == provider.index())
        })
    }

    /// Whether the plan would fail if the role did.
    pub(crate) fn is_critical(&mut self, id: JointId, role: NodeId) -> Result<bool, Stop> {
        Ok(matches!(self.rehearse(id, Some(role))?.0, Status::Failed(_)))
    }
}
