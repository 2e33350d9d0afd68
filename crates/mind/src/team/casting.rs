//! Giving out roles.

use std::collections::{BTreeMap, BTreeSet};

use consa_logic::{Stop, deep};

use super::joint::Urgency;
use super::ledger::Cast;
use super::page::JointId;
use super::role::Post;
use crate::group::Group;
use crate::turn::Turn;
use crate::walk::Status;
use crate::{AgentId, NodeId, Seats, variable};

impl Turn<'_> {
    /// Gives out together all the roles that have fallen due, so that one which few can hold is
    /// not left empty for one that many can. Critical roles are filled first, then the seats
    /// that other roles cannot do without, then the rest.
    pub(crate) fn cast_roles(&mut self, id: JointId) -> Result<(), Stop> {
        let mut posts = std::mem::take(&mut self.agenda.survey.uncast);
        if posts.is_empty() {
            return Ok(());
        }
        let busy = self.busy();
        let (mut candidates, mut seats) = (Vec::new(), Vec::new());
        for (index, post) in posts.iter().enumerate() {
            let role = self.library.role(post.node);
            let mut able = self.candidates(post)?;
            able.retain(|member| !role.exclusive || !busy.contains(member));
            let wanted = if let Seats::Count(count) = role.seats {
                count.min(able.len())
            } else {
                able.len()
            };
            let rank = u8::from(posts.len() > 1 && !self.is_critical(id, post.node)?);
            let spare = if role.seats == Seats::Rest { 3 } else { 2 };
            seats.extend(
                (0..wanted).map(|seat| (if seat < role.least { rank } else { spare }, index)),
            );
            candidates.push(able);
        }
        seats.sort_unstable();
        let (mut matching, mut shared) =
            (Matching { candidates: &candidates, given: BTreeMap::new() }, vec![0; posts.len()]);
        let mut full = vec![false; posts.len()];
        for (_, index) in seats {
            if !self.library.role(posts[index].node).exclusive {
                shared[index] += 1;
            } else if !full[index] {
                full[index] = !matching.seat(index, &mut vec![false; posts.len()]);
            }
        }
        let stamp = self.first_stamp(id);
        self.leave_behind(id);
        for (index, post) in posts.iter_mut().enumerate() {
            let chosen = candidates[index].iter().enumerate().filter(|&(rank, member)| {
                rank < shared[index] || matching.given.get(member) == Some(&index)
            });
            post.holders = chosen.map(|(_, &member)| member).collect();
            let cast = Cast {
                stamp,
                holders: post.holders.clone(),
                barred: Group::default(),
                trouble: None,
            };
            let (news, leads) = (self.describe(post), self.leads(id));
            let joint = self.joint_mut(id);
            joint.page.ledger.set_cast(post.node, &post.rounds, cast);
            if leads && !post.holders.is_empty() {
                joint.announce(news, Urgency::None);
            }
        }
        self.again = true;
        Ok(())
    }

    /// The members at work in exclusive roles of the plan being surveyed.
    pub(crate) fn busy(&self) -> BTreeSet<AgentId> {
        let exclusive =
            self.agenda.survey.roles.iter().filter(|post| self.library.role(post.node).exclusive);
        exclusive.flat_map(|post| self.tally(post).working).collect()
    }

    /// Who may hold a role at first, cheapest first. Those whom the role names are given it even
    /// if they are lost, so that finding others is a repair, unless it can do without them.
    fn candidates(&self, post: &Post) -> Result<Vec<AgentId>, Stop> {
        let (role, page) = (self.library.role(post.node), &self.joint(post.joint).page);
        let mut priced = Vec::new();
        for &member in page.members.iter() {
            let mut env = post.env.clone();
            env.unify(&variable::WHO, &self.name(member));
            let is_eligible = match &role.by {
                Some(by) => by.bind(self.reasoner(), &mut env)?,
                None => self.takes_part(page, member),
            };
            if is_eligible && let Some(cost) = self.price(post, member)? {
                priced.push((cost, member));
            }
        }
        let is_present = |&(_, member): &(f64, AgentId)| self.is_present(page, member);
        if priced.iter().filter(|named| is_present(named)).count() >= role.least {
            priced.retain(is_present);
        }
        priced.sort_by(|a, b| a.0.total_cmp(&b.0));
        Ok(priced.into_iter().map(|(_, member)| member).collect())
    }

    /// What it would cost `member` to hold a role, if it is believed able to. An unknown cost
    /// counts as the highest.
    pub(crate) fn price(&self, post: &Post, member: AgentId) -> Result<Option<f64>, Stop> {
        let role = self.library.role(post.node);
        let mut env = post.env.clone();
        env.unify(&variable::WHO, &self.name(member));
        if !self.meets(role.needs.as_ref(), &mut env)? {
            return Ok(None);
        }
        let unknown = if role.cost.is_some() { f64::MAX } else { 0.0 };
        Ok(Some(self.figure(role.cost.as_ref(), &env)?.unwrap_or(unknown)))
    }

    /// Whether the plan would fail if the role did.
    pub(crate) fn is_critical(&mut self, id: JointId, role: NodeId) -> Result<bool, Stop> {
        Ok(matches!(self.rehearse(id, Some(role))?.0, Status::Failed(_)))
    }
}

/// A matching of members to roles, grown one seat at a time along augmenting paths.
struct Matching<'a> {
    candidates: &'a [Vec<AgentId>],
    given: BTreeMap<AgentId, usize>,
}

impl Matching<'_> {
    /// Finds one more holder for `role`: a free member, or one whose own role can find another.
    fn seat(&mut self, role: usize, visited: &mut [bool]) -> bool {
        visited[role] = true;
        let candidates = &self.candidates[role];
        let free = candidates.iter().find(|member| !self.given.contains_key(member));
        let chosen = free.or_else(|| {
            candidates.iter().find(|member| {
                let other = self.given[*member];
                !visited[other] && deep(|| self.seat(other, visited))
            })
        });
        self.given.extend(chosen.map(|&member| (member, role)));
        chosen.is_some()
    }
}
