//! Giving out roles.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;

use consa_logic::{Key, Stop, Topics, deep, sym, term};
use rustc_hash::FxHashMap;

use super::joint::Urgency;
use super::occupation::{Engagement, Occupation};
use super::role::Post;
use crate::interpreter::turn::Turn;
use crate::wire::group::Group;
use crate::wire::progress::Cast;
use crate::wire::replica::{JointId, Stage};
use crate::{AgentId, Seats, variable};

impl Turn<'_> {
    /// Gives out the roles that have fallen due in the plan being surveyed. If it is within another,
    /// they wait for the end of the stack, by when those of the plans beside it have fallen due too.
    pub(crate) fn cast_roles(&mut self, id: JointId) -> Result<(), Stop> {
        let posts = std::mem::take(&mut self.agenda.survey.uncast);
        if posts.is_empty() {
            return Ok(());
        }
        // Only the leader hears who has come free, and in a repair it may be about to choose one.
        let joint = self.joint(id);
        let is_held = joint.has_queued && (!self.leads(id) || joint.rare().repair.is_some());
        let is_within = joint.replica.parent.is_some() && !self.teamwork(id).basic;
        self.agenda.survey.waiting |= joint.has_queued;
        if is_within && !is_held {
            self.agenda.uncast.extend(posts);
        } else if !is_held {
            self.cast_together(posts)?;
        }
        Ok(())
    }

    /// Gives out the roles that have fallen due within a stack: together, for plans of one parent.
    pub(crate) fn cast_nested_roles(&mut self) -> Result<(), Stop> {
        let mut families = Vec::<(Option<JointId>, Vec<Post>)>::new();
        for post in std::mem::take(&mut self.agenda.uncast) {
            let joint = self.find_joint(post.joint).filter(|it| it.replica.stage.end().is_none());
            let Some(parent) = joint.map(|joint| joint.replica.parent) else { continue };
            match families.iter_mut().rfind(|(known, _)| *known == parent) {
                Some((_, posts)) => posts.push(post),
                None => families.push((parent, vec![post])),
            }
        }
        for (_, posts) in families {
            let mut plans = Vec::from_iter(posts.iter().map(|post| post.joint));
            plans.dedup();
            let repairs = |id| self.joint(id).rare().repair.is_some();
            if self.is_repairing_beside(plans[0]) || plans.len() > 1 && repairs(plans[0]) {
                plans.into_iter().for_each(|id| self.joint_mut(id).has_queued = true);
                continue;
            }
            self.cast_together(posts)?;
            // A proposal that is about to be made says who is to do what, so that is no news later.
            for id in plans {
                if matches!(self.joint(id).replica.stage, Stage::Proposed) {
                    self.joint_mut(id).frontier = self.rehearse(id, None)?.1.frontier;
                }
            }
        }
        Ok(())
    }

    /// Gives out some roles together, so that one which few can hold is not left empty for one that
    /// many can. A role whose capable members are only busy waits.
    fn cast_together(&mut self, mut posts: Vec<Post>) -> Result<(), Stop> {
        let chosen = self.choose_holders(&posts)?;
        for (post, holders) in posts.iter_mut().zip(chosen) {
            let id = post.joint;
            let Some(holders) = holders else {
                self.joint_mut(id).has_queued = true;
                self.state.watch |= Topics::of(Key::new(sym!("refused"), 3));
                self.note_wait(|turn| term!("waits_for_member", turn.title_of(post)));
                continue;
            };
            post.holders = holders.into();
            let cast = Cast {
                ballot: self.first_ballot(id),
                holders: post.holders.clone(),
                barred: Group::default(),
                trouble: None,
            };
            let (news, leads, basic) =
                (self.describe(post), self.leads(id), self.teamwork(id).basic);
            self.leave_behind(id);
            let joint = self.joint_mut(id);
            joint.replica.progress.set_cast(post.node, &post.rounds, cast);
            let at_work = post.holders.iter().filter(|_| !basic);
            joint.engaged.extend(at_work.map(|&member| Engagement { member, node: post.node }));
            if leads && !post.holders.is_empty() {
                joint.announce(news, Urgency::None);
            }
            self.again = true;
        }
        Ok(())
    }

    /// The holders of each role, unless it is to wait. Critical roles are filled first, then the
    /// seats that other roles cannot do without, then the rest.
    fn choose_holders(&mut self, posts: &[Post]) -> Result<Vec<Option<Vec<AgentId>>>, Stop> {
        let (library, mut occupation) = (self.library, self.occupation(posts[0].joint));
        let (mut able, mut free, mut order) = (Vec::new(), Vec::new(), Vec::new());
        for (index, post) in posts.iter().enumerate() {
            let mut priced = self.candidates(post)?;
            sort(&mut priced, &occupation);
            let is_free = |&it: &AgentId| {
                library.role(post.node).exclusive && !occupation.is_busy(post.joint, it)
            };
            free.push(Vec::from_iter(priced.iter().map(|it| it.1).filter(is_free)));
            able.push(priced);
            let has_rivals = posts.len() > 1 && !free[index].is_empty();
            order.push((has_rivals && !self.is_critical(post.joint, post.node)?, index));
        }
        order.sort_unstable();
        order.retain(|&(_, index)| library.role(posts[index].node).exclusive);
        let least = |index: usize| library.role(posts[index].node).least;
        let (mut matching, mut claims) = (Matching::new(&free), BTreeMap::new());
        let (mut chosen, mut is_settled) =
            (vec![Some(Vec::new()); posts.len()], vec![false; posts.len()]);
        for &(_, first) in &order {
            if is_settled[first] {
                continue;
            }
            let bundle = self.overlapping(posts, first);
            let seated = Vec::from_iter(bundle.iter().map(|&it| matching.seat(it, least(it))));
            bundle.iter().for_each(|&index| is_settled[index] = true);
            let missing: usize =
                bundle.iter().zip(&seated).map(|(&it, seated)| least(it) - seated).sum();
            if missing == 0 {
                continue;
            }
            // Who would be able, if all were free but those who must work beside these roles.
            let Post { joint: id, node, .. } = posts[first];
            let in_time = Vec::from_iter(bundle.iter().map(|&index| {
                let members = able[index].iter().map(|&(_, member)| member);
                let overlaps = |role| self.must_overlap(posts[index].node, role);
                Vec::from_iter(
                    members.filter(|&it| !occupation.role_in(id, it).is_some_and(overlaps)),
                )
            }));
            let mut later = Matching::new(&in_time);
            if !(0..).zip(&bundle).all(|(place, &it)| later.seat(place, least(it)) == least(it)) {
                continue;
            }
            // A repair takes a member from a lesser role at once.
            let at_work = able[first].iter().filter(|it| occupation.role_in(id, it.1).is_some());
            if self.repairs(id) && at_work.clone().count() >= missing {
                if let Entry::Vacant(unknown) = claims.entry(id) {
                    let in_hand = self.rehearse(id, None)?.1.roles;
                    unknown.insert(self.claims_on_members(id, in_hand)?);
                }
                let is_critical = self.is_critical(id, node)?;
                if at_work.filter(|it| !claims[&id].keeps(it.1, is_critical)).count() >= missing {
                    continue;
                }
            }
            for (&index, seated) in bundle.iter().zip(seated) {
                matching.release(index, seated);
                chosen[index] = None;
            }
        }
        order.sort_by_key(|&(_, index)| {
            (library.role(posts[index].node).seats == Seats::Rest, index)
        });
        let seats = |index: usize| match library.role(posts[index].node).seats {
            Seats::Count(count) => count,
            _ => usize::MAX,
        };
        for &(_, index) in order.iter().filter(|&&(_, index)| chosen[index].is_some()) {
            matching.seat(index, seats(index) - library.role(posts[index].node).least);
        }
        matching.given.keys().for_each(|&member| *occupation.load.entry(member).or_default() += 1);
        for (index, holders) in chosen.iter_mut().enumerate() {
            let Some(holders) = holders else { continue };
            if library.role(posts[index].node).exclusive {
                holders
                    .extend(free[index].iter().filter(|it| matching.given.get(it) == Some(&index)));
                continue;
            }
            sort(&mut able[index], &occupation);
            holders.extend(able[index].iter().take(seats(index)).map(|it| it.1));
            holders.iter().for_each(|&member| *occupation.load.entry(member).or_default() += 1);
        }
        Ok(chosen)
    }

    /// A role, and the exclusive ones among some that it must run beside.
    fn overlapping(&self, posts: &[Post], first: usize) -> Vec<usize> {
        let mut bundle = vec![first];
        let is_single =
            |post: &Post| post.node.branch().is_none() && self.library.role(post.node).exclusive;
        // The posts of one plan stand together.
        let is_of_plan = |&index: &usize| posts[index].joint == posts[first].joint;
        let mut next = usize::from(!is_single(&posts[first]));
        while let Some(&member) = bundle.get(next) {
            let others = (0..first)
                .rev()
                .take_while(is_of_plan)
                .chain((first..posts.len()).take_while(is_of_plan));
            for other in others.filter(|&it| is_single(&posts[it])) {
                if !bundle.contains(&other)
                    && self.must_overlap(posts[member].node, posts[other].node)
                {
                    bundle.push(other);
                }
            }
            next += 1;
        }
        bundle
    }

    /// Who may hold a role at first, each with its cost. Those whom the role names are given it even
    /// if they are lost, so that finding others is a repair, unless it can do without them.
    fn candidates(&self, post: &Post) -> Result<Vec<(f64, AgentId)>, Stop> {
        let (role, replica) = (self.library.role(post.node), &self.joint(post.joint).replica);
        let mut priced = Vec::new();
        for &member in replica.members.iter() {
            let mut env = post.env.clone();
            env.unify(&variable::WHO, &self.name(member));
            let is_eligible = match &role.by {
                Some(by) => by.bind(self.reasoner(), &mut env)?,
                None => self.takes_part(replica, member),
            };
            if is_eligible
                && !self.has_lately_refused(post, member)
                && let Some(cost) = self.price(post, member)?
            {
                priced.push((cost, member));
            }
        }
        let is_present = |&(_, member): &(f64, AgentId)| self.is_present(replica, member);
        if priced.iter().filter(|named| is_present(named)).count() >= role.least {
            priced.retain(is_present);
        }
        Ok(priced)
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
}

/// The cheapest first, then the least occupied, then in the team's order.
fn sort(priced: &mut [(f64, AgentId)], occupation: &Occupation) {
    let load = |member| occupation.load_of(member);
    priced.sort_by(|a, b| a.0.total_cmp(&b.0).then_with(|| load(a.1).cmp(&load(b.1))));
}

/// A matching of members to roles, grown one seat at a time along augmenting paths.
struct Matching<'a> {
    candidates: &'a [Vec<AgentId>],
    given: FxHashMap<AgentId, usize>,
    /// The roles that have been found unable to gain a holder, since the matching last changed.
    visited: Vec<bool>,
}

impl<'a> Matching<'a> {
    fn new(candidates: &'a [Vec<AgentId>]) -> Self {
        Self { candidates, given: FxHashMap::default(), visited: vec![false; candidates.len()] }
    }

    /// Finds up to `wanted` more holders for `role`, and says how many.
    fn seat(&mut self, role: usize, wanted: usize) -> usize {
        let mut seated = 0;
        while seated < wanted && self.augment(role) {
            self.visited.fill(false);
            seated += 1;
        }
        seated
    }

    /// Takes back the holders, so many in all, that `role` was given.
    fn release(&mut self, role: usize, seated: usize) {
        if seated > 0 {
            self.given.retain(|_, held| *held != role);
            self.visited.fill(false);
        }
    }

    /// Finds one more holder for `role`: a free member, or one whose own role can find another.
    fn augment(&mut self, role: usize) -> bool {
        self.visited[role] = true;
        let candidates = &self.candidates[role];
        let free = candidates.iter().find(|member| !self.given.contains_key(member));
        let chosen = free.or_else(|| {
            candidates.iter().find(|member| {
                let other = self.given[*member];
                !self.visited[other] && deep(|| self.augment(other))
            })
        });
        self.given.extend(chosen.map(|&member| (member, role)));
        chosen.is_some()
    }
}
