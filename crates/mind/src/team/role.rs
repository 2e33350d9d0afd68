//! Performing a role, and judging whether it is fulfilled.

use std::collections::BTreeSet;
use std::sync::Arc;

use consa_logic::{Bindings, Origin, Proof, Stop, Term, sym, term};

use crate::explain::reason::{Ground, Reason};
use crate::interpreter::memos::State;
use crate::interpreter::scope::{Scope, Work, mix, part};
use crate::interpreter::turn::Turn;
use crate::interpreter::walk::Status;
use crate::wire::progress::Rounds;
use crate::wire::replica::JointId;
use crate::{AgentId, HeldRole, Logic, NodeId, Note, Role, Seats, variable};

/// What a pass over one team's body came upon.
#[derive(Default)]
pub(crate) struct Survey {
    /// The named roles in hand.
    pub(crate) roles: Vec<Post>,
    /// The roles that have fallen due and that nobody has been given.
    pub(crate) uncast: Vec<Post>,
    pub(crate) frontier: Vec<u64>,
    /// Whether the member waits on a teammate.
    pub(crate) waiting: bool,
    /// The longest that any role which it waits on may take.
    pub(crate) patience: u32,
    /// Whether the whole team is in a nested plan, which then keeps watch on the leader.
    pub(crate) has_child: bool,
}

/// A role at one place in one joint commitment.
#[derive(Clone)]
pub(crate) struct Post {
    pub(crate) joint: JointId,
    pub(crate) node: NodeId,
    pub(crate) rounds: Rounds,
    pub(crate) env: Bindings,
    pub(crate) holders: Arc<[AgentId]>,
}

impl Post {
    /// What tells it from the plan's other posts.
    pub(super) fn key(&self) -> (NodeId, Rounds) {
        (self.node, self.rounds.clone())
    }
}

/// How a role's holders stand.
#[derive(Default)]
pub(crate) struct Tally {
    pub(crate) done: Vec<AgentId>,
    pub(crate) working: Vec<AgentId>,
    pub(crate) failed: Vec<AgentId>,
    /// What became of the last holder who failed or was lost.
    pub(crate) trouble: Option<Term>,
}

impl Turn<'_> {
    pub(crate) fn role(
        &mut self,
        node: NodeId,
        role: &Role,
        env: &mut Bindings,
        scope: &Scope,
    ) -> Result<Status, Stop> {
        let Work::Team(joint, ref rounds) = scope.work else {
            unreachable!("a role stands in a team's body")
        };
        let variables = &self.library.node(node).variables;
        if let Some(result) = self.known_result(joint, node, rounds) {
            if result.is_err() && self.joint(joint).replica.progress.verdict(node, rounds).is_none()
            {
                self.record_verdict(joint, node, rounds, result.clone());
            }
            if role.actor.is_some()
                && !self.leave_step(scope.key_of(node), env.resolve(&role.name).canonical(), scope)
            {
                return Ok(Status::Running);
            }
            return Ok(Status::replay(&result, variables, env));
        }
        let replica = &self.joint(joint).replica;
        if role
            .after
            .iter()
            .any(|&provider| replica.progress.verdict_near(provider, rounds).is_none())
        {
            self.agenda.survey.waiting = true;
            return Ok(Status::Running);
        }
        let mut post = Post {
            joint,
            node,
            rounds: rounds.clone(),
            env: env.clone(),
            holders: replica.members.clone(),
        };
        if let Some(actor) = &role.actor {
            return self.by(post, role, actor, env, scope);
        }
        let mut step = scope.key_of(node);
        if role.seats != Seats::Everyone {
            let Some(cast) = replica.progress.cast(node, rounds) else {
                if self.may_decide(joint) {
                    self.agenda.survey.uncast.push(post);
                }
                return Ok(Status::Running);
            };
            step = cast.holders.iter().fold(step, |step, holder| {
                (step.rotate_left(7) ^ u64::from(holder.0)).wrapping_mul(0x9e37_79b9_7f4a_7c15)
            });
            post.holders = cast.holders.clone();
            self.agenda.survey.roles.push(post.clone());
        }
        // The prelude's plans begin with their one step, which needs no announcing.
        let goes_without_saying = role.seats == Seats::Everyone && self.teamwork(joint).basic;
        if post.holders.len() >= role.least.max(1) && !goes_without_saying {
            self.reach(joint, step, |turn| turn.describe(&post));
        }
        if self.agenda.is_rehearsing() {
            return Ok(Status::Running);
        }
        let is_working = self.play(&post, role, scope)?;
        self.agenda.survey.waiting |= !is_working;
        self.agenda.survey.patience =
            self.agenda.survey.patience.max(role.overdue.unwrap_or_default());
        if self.is_self_paced(joint) {
            let own = self.joint(joint).replica.progress.part(self.me, node, rounds);
            return Ok(own
                .map_or(if is_working { Status::Running } else { Status::Done }, |own| {
                    Status::replay(own, &term!("done"), env)
                }));
        }
        self.assume_parts(&post, role, scope)?;
        let Some(result) = self.judge(&post, role, is_working, scope) else {
            return Ok(Status::Running);
        };
        self.record_verdict(joint, node, rounds, result.clone());
        Ok(Status::replay(&result, variables, env))
    }

    /// A role's result, if it is on record or follows from the failure of a role that it needs.
    fn known_result(
        &self,
        joint: JointId,
        node: NodeId,
        rounds: &Rounds,
    ) -> Option<Result<Term, Term>> {
        let (role, progress) = (self.library.role(node), &self.joint(joint).replica.progress);
        let has_failed = |provider: NodeId| {
            let recorded = progress.verdict_near(provider, rounds);
            recorded
                .or_else(|| self.known_result(joint, provider, rounds))
                .is_some_and(|result| result.is_err())
        };
        progress.verdict(node, rounds).or_else(|| {
            if self.agenda.rehearsal == Some(Some(node)) {
                return Some(Err(term!("supposed")));
            }
            let provider =
                role.after.iter().chain(&role.relies_on).find(|&&provider| has_failed(provider))?;
            let name = role.title().map_or_else(|| role.name.clone(), Term::from);
            Some(Err(term!("depends", name, &self.library.role(*provider).name)))
        })
    }

    /// Who is to do what, as news.
    pub(crate) fn describe(&self, post: &Post) -> Term {
        let role = self.library.role(post.node);
        match role.seats {
            Seats::Everyone => term!("everyone", self.work(post)),
            _ if role.actor.is_some() => {
                term!("actor", self.work(post), self.name(post.holders[0]))
            }
            _ => term!("assigned", self.library.roster.list(&post.holders), self.title_of(post)),
        }
    }

    /// The role as a piece of work, for reports.
    pub(crate) fn work(&self, post: &Post) -> Term {
        let role = self.library.role(post.node);
        let name = post.env.resolve(&role.name).canonical();
        if role.title().is_some() { term!("role", name) } else { name }
    }

    /// What a role is called when it has to be filled.
    pub(crate) fn title_of(&self, post: &Post) -> Term {
        let role = self.library.role(post.node);
        let name = post.env.resolve(&role.name).canonical();
        if role.actor.is_some() { term!("actor", name) } else { name }
    }

    /// Does this member's part, if it has one, and says whether it is still at it.
    pub(super) fn play(&mut self, post: &Post, role: &Role, scope: &Scope) -> Result<bool, Stop> {
        let (me, key) = (self.me, scope.key_of(post.node));
        if role.title().is_some() && self.is_read(sym!("holds"), 2) {
            for &holder in post.holders.iter() {
                self.reflect(term!("holds", self.name(holder), self.title_of(post)));
            }
        }
        let replica = &self.joint(post.joint).replica;
        if !(role.seats == Seats::Everyone || post.holders.contains(&me))
            || !self.takes_part(replica, me)
        {
            return Ok(false);
        }
        let result = match replica.progress.part(me, post.node, &post.rounds) {
            Some(result) => result.clone(),
            None => {
                let Some(result) = self.work_at(post, role, scope)? else { return Ok(true) };
                self.joint_mut(post.joint).replica.progress.set_part(
                    me,
                    post.node,
                    &post.rounds,
                    result.clone(),
                );
                result
            }
        };
        let (leader, report) = (self.joint(post.joint).leader(), mix(key, part::REPORT));
        if !matches!(self.recall(report), Some(&State::Reported(told)) if told == leader) {
            self.remember(report, scope, State::Reported(leader));
            let goes_without_saying =
                result.is_ok() && (role.fulfilled.is_some() || role.actor.is_some());
            if leader != me && !goes_without_saying && !self.is_self_paced(post.joint) {
                let news = self.report(self.work(post), Some(&result));
                self.joint_mut(post.joint).reports.push(news);
            }
        }
        Ok(false)
    }

    /// Goes on with this member's part, and gives its result once it has one.
    fn work_at(
        &mut self,
        post: &Post,
        role: &Role,
        scope: &Scope,
    ) -> Result<Option<Result<Term, Term>>, Stop> {
        let (key, mut env) = (scope.key_of(post.node), post.env.clone());
        env.unify(&variable::WHO, &self.name(self.me));
        if role.needs.is_some()
            && self.is_offered(post, scope)
            && let Some(cause) = self.unfitness(post, scope)?
        {
            return Ok(Some(Err(cause)));
        }
        let work = self.crew(post, role);
        // A holder whose fellow is lost waits on the leader for another.
        self.agenda.survey.waiting |= matches!(work, Work::Role { short_handed: true, .. });
        self.note_role(post, role, scope);
        let mark = self.trail.mark();
        self.committed_at(key, scope, false, |turn| turn.reason_for_part(post, role, &env));
        let inner = Scope { key: mix(key, part::WORK), work, ..scope.clone() };
        let mut status = self.walk(role.does, &mut env, &inner)?;
        // Work that is finished stands, even if it has used up what it needed.
        if matches!(status, Status::Running)
            && let Some(cause) = self.unfitness(post, scope)?
        {
            (status, self.again) = (Status::Failed(cause), true);
        }
        let is_in_hand = matches!(status, Status::Running);
        if is_in_hand {
            self.hold(post, role, &env);
        } else {
            self.joint_mut(post.joint).motive = self.trail.at.reason;
        }
        self.trail.back_to(mark, is_in_hand);
        // Only a lone holder's findings can stand for the team's.
        Ok(match role.seats {
            Seats::Count(1) => status.result(&self.library.node(post.node).variables, &env),
            _ => status.result(&term!("done"), &env),
        })
    }

    /// Why this member has a part: its leader's word, or its own judgement of who fits.
    fn reason_for_part(&self, post: &Post, role: &Role, env: &Bindings) -> Reason {
        let (ground, about) = match role.title() {
            Some(_) => (Ground::Role, self.title_of(post)),
            None => (Ground::Part, self.work(post)),
        };
        let fit = role.by.as_ref().or(role.needs.as_ref()).filter(|_| ground == Ground::Role);
        let from = self.joint(post.joint).news_from.filter(|_| !self.leads(post.joint));
        Reason {
            from,
            ..self.proving(ground, &about, &fit.map_or(term!("true"), |fit| env.resolve(&fit.term)))
        }
    }

    /// How this member's part in some work stands, as news.
    pub(crate) fn report(&self, work: Term, result: Option<&Result<Term, Term>>) -> Term {
        let me = self.name(self.me);
        match result {
            Some(Ok(_)) => term!("done", me, work),
            Some(Err(cause)) if cause.name() == Some(sym!("unfit")) => {
                term!("refused", me, work, cause)
            }
            Some(Err(cause)) => term!("failed", me, work, cause),
            None => term!("~", term!("done", me, work)),
        }
    }

    fn crew(&self, post: &Post, role: &Role) -> Work {
        let replica = &self.joint(post.joint).replica;
        let finished = replica.progress.finished(post.node, &post.rounds);
        let is_at_it = |holder: &AgentId| {
            finished.binary_search(holder).is_err() && !replica.declined.has(*holder)
        };
        let is_whole = finished.is_empty() && replica.declined.is_empty();
        let crew = if is_whole {
            post.holders.clone()
        } else {
            post.holders.iter().copied().filter(is_at_it).collect()
        };
        let present = post
            .holders
            .iter()
            .filter(|&&holder| self.is_present(replica, holder))
            .take(role.least)
            .count();
        Work::Role { crew, short_handed: present < role.least && self.repairs(post.joint) }
    }

    fn note_role(&mut self, post: &Post, role: &Role, scope: &Scope) {
        let key = mix(scope.key_of(post.node), part::NOTE);
        if role.title().is_some() && self.recall(key).is_none() {
            self.remember(key, scope, State::Noted);
            let plan = self.joint(post.joint).replica.head.clone();
            self.note(Note::Took { role: self.title_of(post), plan, instance: post.joint });
        }
    }

    fn hold(&mut self, post: &Post, role: &Role, env: &Bindings) {
        let Some(name) = role.title() else { return };
        let constraints = role.keep.iter().map(|keep| Logic {
            term: env.resolve(&keep.term).canonical(),
            place: keep.place.clone(),
        });
        let team = self.joint(post.joint).replica.members.clone();
        self.roles.held.push(HeldRole {
            name,
            joint: post.joint,
            team,
            constraints: constraints.collect(),
            node: post.node,
        });
    }

    /// The leader takes a holder's part as done once it believes the role's `fulfilled` of it.
    fn assume_parts(&mut self, post: &Post, role: &Role, scope: &Scope) -> Result<(), Stop> {
        let Some(fulfilled) = role.fulfilled.as_ref().filter(|_| self.leads(post.joint)) else {
            return Ok(());
        };
        for holder in self
            .tally(post)
            .working
            .into_iter()
            .filter(|&holder| holder != self.me)
            .collect::<Vec<_>>()
        {
            let mut env = post.env.clone();
            env.unify(&variable::WHO, &self.name(holder));
            let key = mix(mix(scope.key_of(post.node), part::TRIGGER), holder.0.into());
            if let Some(answer) = self.trigger(key, scope, fulfilled, &env)? {
                let joint = self.joint_mut(post.joint);
                joint.replica.progress.set_part(holder, post.node, &post.rounds, Ok(term!("done")));
                let data = Proof::data(&answer.proofs)
                    .into_iter()
                    .filter(|datum| datum.origin != Origin::Given);
                joint.rare_mut().assumed.retain(|(known, _)| *known != holder);
                joint.rare_mut().assumed.extend(data.map(|datum| (holder, datum.clone())));
            }
        }
        Ok(())
    }

    pub(crate) fn tally(&self, post: &Post) -> Tally {
        let replica = &self.joint(post.joint).replica;
        let mut tally = Tally::default();
        // A sub-team loses a member when the plan above it gives that member other work.
        let is_whole_team = Arc::ptr_eq(&post.holders, &replica.members);
        let sorted = (!is_whole_team && post.holders.len() > 8)
            .then(|| BTreeSet::from_iter(replica.members.iter().copied()));
        let is_member = |holder| match &sorted {
            Some(members) => members.contains(&holder),
            None => is_whole_team || replica.members.contains(&holder),
        };
        for &holder in post.holders.iter() {
            match replica.progress.part(holder, post.node, &post.rounds) {
                Some(Ok(_)) => tally.done.push(holder),
                Some(Err(cause)) => {
                    tally.failed.push(holder);
                    tally.trouble =
                        Some(term!("failed", self.name(holder), self.work(post), cause));
                }
                None if is_member(holder) && self.takes_part(replica, holder) => {
                    tally.working.push(holder)
                }
                None if tally.failed.is_empty() => {
                    let name = self.name(holder);
                    tally.trouble = Some(if self.state.misses(holder) {
                        term!("absent", name)
                    } else {
                        term!("declined", name)
                    });
                }
                None => {}
            }
        }
        tally
    }

    /// The role's result, if this member can tell it. Anyone may find that all holders have
    /// succeeded; only the leader discounts a holder or finds that the role has failed.
    pub(super) fn judge(
        &mut self,
        post: &Post,
        role: &Role,
        is_working: bool,
        scope: &Scope,
    ) -> Option<Result<Term, Term>> {
        let joint = self.joint(post.joint);
        if role.seats == Seats::Everyone && joint.short_handed {
            // The substitute that the parent plan is finding has a share in this step too.
            return None;
        }
        let progress = &joint.replica.progress;
        let part = |holder: AgentId| progress.part(holder, post.node, &post.rounds);
        if post.holders.len() >= role.least.max(1)
            && post.holders.iter().all(|&holder| matches!(part(holder), Some(Ok(_))))
        {
            return part(post.holders[0]).cloned();
        }
        if !self.leads(post.joint) {
            return None;
        }
        let tally = self.tally(post);
        if role.seats == Seats::Everyone && !tally.failed.is_empty() {
            return tally.trouble.map(Err);
        }
        if tally.done.len() + tally.working.len() < role.least {
            if let Some(cause) = self.vacate(post, &tally) {
                return Some(Err(cause));
            }
        } else if tally.working.is_empty() {
            return Some(Ok(term!("done")));
        }
        self.supervise(post, role, &tally, is_working, scope);
        None
    }

    /// The leader waits on the holders, and asks them once the role is overdue.
    fn supervise(
        &mut self,
        post: &Post,
        role: &Role,
        tally: &Tally,
        is_working: bool,
        scope: &Scope,
    ) {
        let others: Vec<AgentId> =
            tally.working.iter().copied().filter(|&holder| holder != self.me).collect();
        if let Some(title) = role.title() {
            let most = if self.is_standing_by(post) { tally.working.len() } else { usize::MAX };
            self.roles.staffed.push((
                post.joint,
                title,
                // One whom the leader takes to be done may still be at it.
                tally.working.len() + tally.done.len(),
                role.least.saturating_sub(tally.done.len()).min(most),
            ));
        }
        self.note_wait_on(&others, |turn| turn.work(post));
        // While the leader is at the same work itself, the others can hardly be late.
        let patience = match is_working && role.seats == Seats::Everyone {
            true => 0,
            false => role.overdue.unwrap_or_else(|| self.patience(post.joint)),
        };
        if self.is_overdue(&others, mix(scope.key_of(post.node), part::TIMER), scope, patience) {
            let work = self.work(post);
            self.ask(
                post.joint,
                others,
                term!("done", term!("you"), &work),
                Some((post.node, post.rounds.clone(), work)),
            );
        }
    }
}
