//! Who is at work in what, as whoever gives out roles sees it.

use std::collections::{BTreeMap, BTreeSet};

use consa_logic::Stop;
use thin_vec::ThinVec;

use super::rehearse::{TeamWalker, is_critical};
use crate::context::Cx;
use crate::program::{AgentId, Library, NodeId};
use crate::team::joint::{Engagement, Post};
use crate::team::teams::Teams;
use crate::wire::{JointId, Lineage};

/// The work in hand, from the side of some plans that have one parent.
#[derive(Default)]
pub(super) struct Occupation {
    /// How many roles each member is at work in, in any plan.
    load: BTreeMap<AgentId, u32>,
    /// Each member's exclusive roles on the same stack, but not above those plans, each with its
    /// plan's lineage.
    exclusive: BTreeMap<AgentId, Vec<(NodeId, Lineage)>>,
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
    pub(super) fn around(library: &Library, teams: &Teams<'_>, id: JointId) -> Self {
        let (mut occupation, own) = (Self::default(), &teams[id]);
        let above = &own.lineage[..own.lineage.len() - 1];
        for joint in teams.iter().filter(|it| !it.staffing.engaged.is_empty() && !it.has_ended()) {
            let excludes = joint.place.stack == own.place.stack && !above.contains(&joint.id());
            for &Engagement { member, node } in &joint.staffing.engaged {
                occupation.engage(member);
                if excludes && library.role(node).exclusive {
                    occupation
                        .exclusive
                        .entry(member)
                        .or_default()
                        .push((node, joint.lineage.clone()));
                }
            }
        }
        occupation
    }

    pub(super) fn engage(&mut self, member: AgentId) {
        *self.load.entry(member).or_default() += 1;
    }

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

    /// The cheapest first, then the least occupied, then in the team's order.
    pub(super) fn rank(&self, priced: &mut [(f64, AgentId)]) {
        let load = |member| self.load.get(&member).copied().unwrap_or_default();
        priced.sort_by(|a, b| a.0.total_cmp(&b.0).then_with(|| load(a.1).cmp(&load(b.1))));
    }
}

impl Claims {
    /// The claims of the roles that a plan has in hand.
    pub(super) fn of(w: &mut TeamWalker<'_>, id: JointId, posts: Vec<Post>) -> Result<Self, Stop> {
        let mut claims = Self::default();
        for post in posts {
            let (role, tally) = (post.role(&w.cx), post.tally(&w.cx, &w.teams[id].replica));
            let staff = tally.done.len() + tally.working.len();
            if role.exclusive && staff <= role.least && !tally.working.is_empty() {
                claims.stranded.extend(tally.working.iter().filter(|_| staff < role.least));
                let kept = if is_critical(w, id, post.node)? {
                    &mut claims.critical
                } else {
                    &mut claims.lesser
                };
                kept.extend(tally.working);
            }
        }
        Ok(claims)
    }

    /// Nobody is taken from a critical role, nor from any role for the sake of one that is not
    /// critical, so roles cannot swap for ever.
    pub(super) fn keeps(&self, member: AgentId, from_a_critical_role: bool) -> bool {
        self.critical.contains(&member) || !from_a_critical_role && self.lesser.contains(&member)
    }
}

/// Puts on record who is at work in the roles that the walk has found a plan to have in hand.
pub(super) fn note_engagements(cx: &mut Cx<'_>, teams: &mut Teams<'_>, id: JointId) {
    let (replica, mut engaged) = (&teams[id].replica, ThinVec::new());
    for post in &teams.survey.roles {
        let is_at_work =
            |&&it: &&AgentId| post.part(replica, it).is_none() && cx.takes_part(&replica.team, it);
        engaged.extend(
            post.holders
                .iter()
                .filter(is_at_work)
                .map(|&member| Engagement { member, node: post.node }),
        );
    }
    if teams[id].staffing.engaged != engaged {
        wake_the_queued(cx, teams);
        teams[id].staffing.engaged = engaged;
    }
}

/// A member may have come free, so roles that have had to wait are looked at again.
pub(super) fn wake_the_queued(cx: &mut Cx<'_>, teams: &Teams<'_>) {
    cx.pass.again |= teams.iter().any(|joint| joint.staffing.has_queued);
}

/// Whether the agent is choosing a substitute for a plan beside this one, and may be about to
/// choose any member who is free.
pub(super) fn is_repairing_beside(teams: &Teams<'_>, id: JointId) -> bool {
    let own = &teams[id];
    teams.iter().any(|joint| {
        joint.is_repairing()
            && joint.place.stack == own.place.stack
            && !own.lineage.contains(&joint.id())
            && !joint.lineage.contains(&id)
    })
}

/// Whether one of two roles runs beside the other, so that neither can wait for the other's holder.
pub(super) fn must_overlap(library: &Library, a: NodeId, b: NodeId) -> bool {
    let relies_on = |role, provider: NodeId| {
        library.role(role).relies_on.iter().any(|it| it.index() == provider.index())
    };
    relies_on(a, b) || relies_on(b, a)
}
