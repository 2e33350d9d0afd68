//! Giving out roles.

use consa_logic::{Stop, deep, term};
use rustc_hash::FxHashMap;

use super::joint::Urgency;
use super::ledger::Cast;
use super::occupation::{Engagement, Occupation};
use super::page::JointId;
use super::role::Post;
use crate::group::Group;
use crate::turn::Turn;
use crate::{AgentId, Seats, variable};

impl Turn<'_> {
    /// Gives out together all the roles that have fallen due, so that one which few can hold is
    /// not left empty for one that many can. A role whose capable members are only busy waits.
    pub(crate) fn cast_roles(&mut self, id: JointId) -> Result<(), Stop> {
        let mut posts = std::mem::take(&mut self.agenda.survey.uncast);
        if posts.is_empty() {
            return Ok(());
        }
        // Only the leader hears who has come free, and in a repair it may be about to choose one.
        let joint = self.joint(id);
        if joint.has_queued && (!self.leads(id) || joint.rare().repair.is_some()) {
            self.agenda.survey.waiting = true;
            return Ok(());
        }
        let (chosen, stamp) = (self.choose_holders(id, &posts)?, self.first_stamp(id));
        for (post, holders) in posts.iter_mut().zip(chosen) {
            let Some(holders) = holders else {
                (self.joint_mut(id).has_queued, self.agenda.survey.waiting) = (true, true);
                self.note_wait(|turn| term!("waits_for_member", turn.title_of(post)));
                continue;
            };
            post.holders = holders.into();
            let cast = Cast {
                stamp,
                holders: post.holders.clone(),
                barred: Group::default(),
                trouble: None,
            };
            let (news, leads, basic) =
                (self.describe(post), self.leads(id), self.teamwork(id).basic);
            self.leave_behind(id);
            let joint = self.joint_mut(id);
            joint.page.ledger.set_cast(post.node, &post.rounds, cast);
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
    fn choose_holders(
        &mut self,
        id: JointId,
        posts: &[Post],
    ) -> Result<Vec<Option<Vec<AgentId>>>, Stop> {
        let (library, mut occupation) = (self.library, self.occupation(id));
        let (mut able, mut free, mut order) = (Vec::new(), Vec::new(), Vec::new());
        for (index, post) in posts.iter().enumerate() {
            let mut priced = self.candidates(post)?;
            sort(&mut priced, &occupation);
            let is_free =
                |&it: &AgentId| library.role(post.node).exclusive && !occupation.is_busy(it);
            free.push(Vec::from_iter(priced.iter().map(|it| it.1).filter(is_free)));
            able.push(priced);
            order.push((posts.len() > 1 && !self.is_critical(id, post.node)?, index));
        }
        order.sort_unstable();
        order.retain(|&(_, index)| library.role(posts[index].node).exclusive);
        let (mut matching, mut claims) = (Matching::new(&free), None);
        let mut chosen = vec![Some(Vec::new()); posts.len()];
        for &(_, index) in &order {
            let (node, least) = (posts[index].node, library.role(posts[index].node).least);
            let seated = matching.seat(index, least);
            if seated == least || able[index].len() < least {
                continue;
            }
            let claims = match &mut claims {
                Some(known) => known,
                None => claims.insert(self.claims_on_members(id)?),
            };
            let is_critical = self.is_critical(id, node)?;
            let (mut can_be_taken, mut will_be_free) = (0, 0);
            for (_, member) in &able[index] {
                let new = matching.given.get(member).map(|&other| posts[other].node);
                let old = occupation.here.get(member).copied();
                can_be_taken += usize::from(old.is_some() && !claims.keeps(*member, is_critical));
                will_be_free +=
                    usize::from(new.or(old).is_none_or(|it| !self.must_overlap(node, it)));
            }
            // A repair takes a member from a lesser role at once.
            let is_repaired = self.repairs(id) && seated + can_be_taken >= least;
            if will_be_free >= least && !is_repaired {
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

    /// Who may hold a role at first, each with its cost. Those whom the role names are given it even
    /// if they are lost, so that finding others is a repair, unless it can do without them.
    fn candidates(&self, post: &Post) -> Result<Vec<(f64, AgentId)>, Stop> {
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
