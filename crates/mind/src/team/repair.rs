//! Repair: finding a substitute for a role that is short of holders.
//!
//! The search is the prelude's team plan `repair(Role)`. This module opens it, tells each member
//! whether it `can_fill` the role, and supplies the one step that changes the role's holders.

use consa_logic::{Stop, Term, sym, term};

use super::joint::Joint;
use super::occupation::{Claims, Occupation};
use super::role::{Post, Tally};
use crate::interpreter::scope::{Scope, mix};
use crate::interpreter::turn::Turn;
use crate::interpreter::walk::Status;
use crate::wire::group::Group;
use crate::wire::replica::JointId;
use crate::{AgentId, Note};

/// How far a leader has got in filling one vacancy.
#[derive(Clone, Debug, Default)]
pub(crate) struct Search {
    asked: Group,
    /// Whether none of them could take it, and it waits for a member who is busy.
    is_standing_by: bool,
}

/// What a plan's members are at.
#[derive(Default)]
struct Staff {
    occupation: Occupation,
    claims: Claims,
}

impl Turn<'_> {
    /// Whether this plan's roles are repaired.
    pub(crate) fn repairs(&self, id: JointId) -> bool {
        self.settings.repair && !self.teamwork(id).basic
    }

    /// The leader strikes lost and failed holders from a role that cannot do without them.
    /// Gives the cause of the role's failure if there is to be no repair.
    pub(crate) fn vacate(&mut self, post: &Post, tally: &Tally) -> Option<Term> {
        let (progress, title) = (&self.joint(post.joint).replica.progress, self.title_of(post));
        // A step that names its actor was never given out, and is nobody else's to take.
        let Some(cast) = progress.cast(post.node, &post.rounds) else {
            return tally.trouble.clone();
        };
        let cause = tally
            .trouble
            .clone()
            .or_else(|| cast.trouble.clone())
            .unwrap_or_else(|| term!("unfilled", &title));
        if !self.repairs(post.joint) {
            return Some(cause);
        }
        if tally.trouble.is_some() {
            self.note_refusals(post, &tally.failed);
            let me = self.me;
            self.joint_mut(post.joint).replica.progress.recast(post.node, me, |cast| {
                cast.holders = cast
                    .holders
                    .iter()
                    .copied()
                    .filter(|holder| tally.done.contains(holder) || tally.working.contains(holder))
                    .collect();
                cast.barred.add_all(&tally.failed);
                cast.trouble = Some(cause);
            });
            let is_stale = |news: &Term| {
                news.split(sym!("assigned")).is_some_and(|[_, name]| *name == title)
                    || news
                        .split(sym!("actor"))
                        .is_some_and(|[work, _]| title.args().first() == Some(work))
            };
            self.joint_mut(post.joint).news.retain(|news| !is_stale(news));
            self.leave_behind(post.joint);
            self.again = true;
        }
        None
    }

    /// Every member considers the vacant roles. The leader opens a repair for one at a time, so
    /// that nobody is chosen for two.
    pub(crate) fn fill_vacancies(&mut self, id: JointId) -> Result<(), Stop> {
        let is_vacant = |post: &&Post| post.holders.len() < self.library.role(post.node).least;
        let vacancies: Vec<Post> =
            self.agenda.survey.roles.iter().filter(is_vacant).cloned().collect();
        self.agenda.vacancies.retain(|post| post.joint != id);
        if vacancies.is_empty() && self.joint(id).rare.is_none() {
            return Ok(());
        }
        let staff = match vacancies[..] {
            [] => Staff::default(),
            _ => Staff {
                occupation: self.occupation(id),
                claims: self.claims_on_members(id, self.agenda.survey.roles.clone())?,
            },
        };
        for post in &vacancies {
            let is_free = self.substitutes(post, &staff)?.0.contains(&self.me)
                && !self.is_needed_elsewhere(id)?;
            if is_free && let Some(cost) = self.price(post, self.me)? {
                self.reflect(term!("can_fill", self.name(self.me), self.title_of(post), cost));
                // Two roles may share a name, and only one of them be open to this member.
                self.agenda.vacancies.push(post.clone());
            }
        }
        if !self.joint(id).rare().searches.is_empty() {
            let is_open = |key: &_| vacancies.iter().any(|post| post.key() == *key);
            self.joint_mut(id).rare_mut().searches.retain(|key, _| is_open(key));
        }
        if let Some((repair, node, rounds)) = self.joint(id).rare().repair.clone() {
            if self.find_joint(repair).is_some() {
                return Ok(());
            }
            self.joint_mut(id).rare_mut().repair = None;
            self.again |= self.state.joints.iter().any(|joint| joint.has_queued);
            let failure =
                self.past(repair).and_then(|replica| replica.stage.end()?.for_caller().err());
            // Losing the chosen substitute is no reason not to choose another.
            let losses = [sym!("absent"), sym!("out_of_earshot")].map(Some);
            if failure.is_some_and(|cause| !losses.contains(&cause.name()))
                && let Some(post) =
                    vacancies.iter().find(|post| (post.node, &post.rounds) == (node, &rounds))
            {
                self.look_outside(post);
            }
        }
        if self.joint(id).rare().recruiting.is_some()
            && let Some((node, rounds)) = self.joint_mut(id).rare_mut().recruiting.take()
            && let Some(post) = vacancies
                .iter()
                .find(|post| (post.node, &post.rounds) == (node, &rounds) && self.leads(id))
        {
            match self.recruit(post)? {
                Status::Running => self.joint_mut(id).rare_mut().recruiting = Some((node, rounds)),
                Status::Failed(cause) if !self.stand_by(post, &staff)? => {
                    self.record_verdict(id, node, &rounds, Err(cause))
                }
                _ => {}
            }
            return Ok(());
        }
        // A sub-team that has lost a member waits for the one that its parent plan is finding.
        if !self.leads(id) || self.joint(id).short_handed || self.again {
            return Ok(());
        }
        if !vacancies.is_empty() && self.is_repairing_beside(id) {
            self.joint_mut(id).has_queued = true;
            return Ok(());
        }
        for post in &vacancies {
            if !self.is_standing_by(post) {
                return self.open_repair(post, &staff);
            }
            let (free, busy) = self.yet_to_ask(post, &staff)?;
            if !free.is_empty() || busy.is_empty() {
                return self.open_repair(post, &staff);
            }
            self.note_wait(|turn| term!("waits_for_member", turn.title_of(post)));
            self.roles.watched.extend(busy);
        }
        Ok(())
    }

    /// Whether a vacancy waits for a busy member to come free.
    pub(super) fn is_standing_by(&self, post: &Post) -> bool {
        let searches = &self.joint(post.joint).rare().searches;
        !searches.is_empty() && searches.get(&post.key()).is_some_and(|it| it.is_standing_by)
    }

    /// Has a vacancy that nobody has taken wait, if anyone who may be able has yet to be asked.
    fn stand_by(&mut self, post: &Post, staff: &Staff) -> Result<bool, Stop> {
        let (free, busy) = self.yet_to_ask(post, staff)?;
        let is_worth_it = !free.is_empty() || !busy.is_empty();
        let joint = self.joint_mut(post.joint);
        joint.rare_mut().searches.entry(post.key()).or_default().is_standing_by = is_worth_it;
        joint.has_queued |= is_worth_it;
        self.again = true;
        Ok(is_worth_it)
    }

    /// The members who have not been asked and are not believed unable: the free, and the busy.
    fn yet_to_ask(
        &mut self,
        post: &Post,
        staff: &Staff,
    ) -> Result<(Vec<AgentId>, Vec<AgentId>), Stop> {
        let (free, busy) = self.substitutes(post, staff)?;
        let search = self.joint(post.joint).rare().searches.get(&post.key());
        let hopeful = |members: Vec<AgentId>| {
            let mut kept = Vec::new();
            for member in members.into_iter().filter(|&it| search.is_none_or(|s| !s.asked.has(it)))
            {
                kept.extend((!self.is_known_unfit(post, member)?).then_some(member));
            }
            Ok::<_, Stop>(kept)
        };
        Ok((hopeful(free)?, hopeful(busy)?))
    }

    fn open_repair(&mut self, post: &Post, staff: &Staff) -> Result<(), Stop> {
        let (role, replica) = (&self.title_of(post), &self.joint(post.joint).replica);
        let head = term!("repair", role);
        let is_inherited = |joint: &&Joint| {
            joint.replica.parent == Some(post.joint)
                && joint.replica.head == head
                && joint.replica.stage.end().is_none()
        };
        // A successor carries on with the repair that the lost leader opened.
        if let Some(repair) =
            self.state.joints.iter().find(is_inherited).map(|joint| joint.replica.id)
        {
            self.joint_mut(post.joint).rare_mut().repair =
                Some((repair, post.node, post.rounds.clone()));
            return Ok(());
        }
        let trouble =
            replica.progress.cast(post.node, &post.rounds).and_then(|cast| cast.trouble.clone());
        let (plan, cause) =
            (replica.head.clone(), trouble.unwrap_or_else(|| term!("unfilled", role)));
        self.note(Note::Vacant { role: role.clone(), plan, instance: post.joint, cause });
        let (mut others, _) = self.substitutes(post, staff)?;
        let search = self.joint_mut(post.joint).rare_mut().searches.entry(post.key()).or_default();
        search.is_standing_by = false;
        search.asked.add_all(&others);
        if others.is_empty() {
            self.look_outside(post);
            self.again = true;
            return Ok(());
        }
        others.retain(|&member| member != self.me);
        let key = mix(mix(post.joint.0, post.node.number()), self.state.pass);
        let repair = self
            .convene(key, &head, &others, Some(post.joint))
            .expect("the prelude defines `repair`");
        self.joint_mut(post.joint).rare_mut().repair =
            Some((repair, post.node, post.rounds.clone()));
        Ok(())
    }

    fn look_outside(&mut self, post: &Post) {
        self.joint_mut(post.joint).rare_mut().recruiting = Some((post.node, post.rounds.clone()));
    }

    /// The members who may be asked to fill a role now, and those who may be once their work is done.
    fn substitutes(
        &mut self,
        vacancy: &Post,
        Staff { occupation, claims }: &Staff,
    ) -> Result<(Vec<AgentId>, Vec<AgentId>), Stop> {
        let (id, node) = (vacancy.joint, vacancy.node);
        let is_exclusive = self.library.role(node).exclusive;
        let is_critical = is_exclusive && self.is_critical(id, node)?;
        let cast = self.joint(id).replica.progress.cast(node, &vacancy.rounds);
        let mut members = self.taking_part(id);
        members.retain(|it| {
            !vacancy.holders.contains(it) && cast.is_none_or(|cast| !cast.barred.has(*it))
        });
        let (mut busy, free): (Vec<_>, _) = members.into_iter().partition(|member| {
            is_exclusive
                && (claims.keeps(*member, is_critical) || occupation.is_busy_beside(id, *member))
        });
        busy.retain(|member| {
            !claims.stranded.contains(member)
                && occupation.role_in(id, *member).is_none_or(|role| !self.must_overlap(node, role))
        });
        Ok((free, busy))
    }

    /// Whether the agent holds a critical role on another of its stacks.
    fn is_needed_elsewhere(&mut self, id: JointId) -> Result<bool, Stop> {
        let stack = self.joint(id).stack;
        for held in self.previous.held.clone() {
            let is_elsewhere = self
                .find_joint(held.joint)
                .is_some_and(|joint| joint.stack != stack && !joint.replica.invited);
            if is_elsewhere
                && self.library.role(held.node).exclusive
                && self.is_critical(held.joint, held.node)?
            {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// The step `take_over(Role)`: the substitute takes the vacant role and drops its lesser ones.
    pub(crate) fn take_over(&mut self, role: &Term, scope: &Scope) -> Status {
        let parent = scope.joint.and_then(|repair| self.joint(repair).replica.parent);
        let is_meant =
            |post: &Post| Some(post.joint) == parent && self.title_of(post) == role.canonical();
        let Some(position) = self.agenda.vacancies.iter().position(is_meant) else {
            return Status::Failed(term!("no_vacancy", role));
        };
        let Post { joint, node, .. } = self.agenda.vacancies.remove(position);
        let (me, is_exclusive) = (self.me, |node| self.library.role(node).exclusive);
        let lesser =
            self.roles.held.iter().filter(|held| {
                held.joint == joint && is_exclusive(held.node) && is_exclusive(node)
            });
        let lesser: Vec<_> = lesser.map(|held| held.node).collect();
        let replica = &mut self.joint_mut(joint).replica;
        replica.progress.recast(node, me, |cast| {
            cast.holders = cast.holders.iter().copied().chain([me]).collect()
        });
        for node in lesser {
            replica.progress.recast(node, me, |cast| {
                cast.holders = cast.holders.iter().copied().filter(|&holder| holder != me).collect()
            });
        }
        let plan = replica.head.clone();
        self.leave_behind(joint);
        self.note(Note::Repaired { role: role.clone(), plan, instance: joint });
        self.again = true;
        Status::Done
    }
}
