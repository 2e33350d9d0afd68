//! Who is at work in what, as whoever gives out roles sees it.

use std::collections::{BTreeMap, BTreeSet};

use consa_logic::Stop;

use super::page::JointId;
use super::role::Post;
use crate::turn::Turn;
use crate::walk::Status;
use crate::{AgentId, NodeId};

/// A member's work in one role.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Engagement {
    pub(super) member: AgentId,
    pub(super) node: NodeId,
}

/// The work in hand, from the side of one plan.
#[derive(Default)]
pub(super) struct Occupation {
    /// How many roles each member is at work in, in any plan.
    pub(super) load: BTreeMap<AgentId, u32>,
    /// The members at work in an exclusive role of this plan, and that role.
    pub(super) here: BTreeMap<AgentId, NodeId>,
    /// Those at work in an exclusive role of a plan that runs beside it, under one parent.
    pub(super) beside: BTreeSet<AgentId>,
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
    pub(super) fn is_busy(&self, member: AgentId) -> bool {
        self.here.contains_key(&member) || self.beside.contains(&member)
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
        let (page, mut engaged) = (&self.joint(id).page, Vec::new());
        for &Post { node, ref rounds, ref holders, .. } in posts {
            let at_work = holders.iter().filter(|&&member| {
                page.ledger.part(member, node, rounds).is_none() && self.takes_part(page, member)
            });
            engaged.extend(at_work.map(|&member| Engagement { member, node }));
        }
        if self.joint(id).engaged != engaged {
            self.again |= self.state.joints.iter().any(|joint| joint.has_queued);
            self.joint_mut(id).engaged = engaged;
        }
    }

    pub(super) fn occupation(&self, id: JointId) -> Occupation {
        let (mut occupation, lineage) = (Occupation::default(), self.lineage(id));
        for joint in self.state.joints.iter().filter(|joint| !joint.engaged.is_empty()) {
            let other = joint.page.id;
            // A plan within a role is that role's work, so the two do not exclude each other.
            let is_beside = joint.stack == self.joint(id).stack
                && !lineage.contains(&other)
                && !self.lineage(other).contains(&id);
            for &Engagement { member, node } in
                joint.engaged.iter().filter(|_| joint.page.stage.end().is_none())
            {
                *occupation.load.entry(member).or_default() += 1;
                if self.library.role(node).exclusive {
                    occupation.here.extend((other == id).then_some((member, node)));
                    occupation.beside.extend(is_beside.then_some(member));
                }
            }
        }
        occupation
    }

    /// The claims of the roles of the plan being surveyed.
    pub(super) fn claims_on_members(&mut self, id: JointId) -> Result<Claims, Stop> {
        let mut claims = Claims::default();
        for post in self.agenda.survey.roles.clone() {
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
