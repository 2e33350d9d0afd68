//! Carrying a joint commitment through one pass, from its start to its end.

use std::sync::Arc;

use consa_logic::{Bindings, Stop, Term, sym, term};

use super::joint::{Behind, Joint};
use super::role::Survey;
use crate::explain::reason::{Ground, Reason};
use crate::interpreter::memos::State;
use crate::interpreter::scope::{Scope, Work, mix, part};
use crate::interpreter::turn::Turn;
use crate::interpreter::walk::Status;
use crate::wire::replica::{End, JointId, Replica, Stage};
use crate::{AgentId, NodeId, Outcome, PlanId};

/// How a member came out of a joint commitment.
pub(crate) enum Exit {
    /// The team's finding.
    Ended(Arc<End>),
    /// It finished its own share of a plan that each member goes through at its own pace.
    Alone(Term),
}

impl Exit {
    fn status(&self, call: &Term, env: &mut Bindings) -> Status {
        match self {
            Self::Ended(end) => Status::replay(&end.for_caller(), call, env),
            Self::Alone(result) => Status::replay(&Ok(result.clone()), call, env),
        }
    }
}

impl Turn<'_> {
    /// Runs a joint commitment that is a stack of its own, and says whether it is over.
    pub(crate) fn run_root(&mut self, id: JointId) -> Result<bool, Stop> {
        if self.find_joint(id).is_none() {
            return Ok(true);
        }
        Ok(self.pursue_joint(id, &Scope::root(id.0))?.is_some() || self.find_joint(id).is_none())
    }

    /// A team plan called from a team's body, for that whole team.
    pub(crate) fn nested_plan(
        &mut self,
        node: NodeId,
        call: &Term,
        env: &mut Bindings,
        scope: &Scope,
    ) -> Result<Status, Stop> {
        let Work::Team(parent, rounds) = &scope.work else {
            unreachable!("a nested plan stands in a team's body")
        };
        let (id, call) = (JointId(scope.key_of(node)), self.library.sums.resolve(call, env)?);
        let rehearsing = self.agenda.is_rehearsing();
        if let Some(end) = self.joint(*parent).replica.progress.ending(node, rounds) {
            if !rehearsing && self.find_joint(id).is_some() {
                self.joint_mut(id).replica.stage.advance(&Stage::Ended(end.clone()));
                self.retire(id);
            }
            return Ok(Exit::Ended(end).status(&call, env));
        }
        if let Some(State::Finished(result)) = self.recall(id.0) {
            return Ok(Status::replay(result, &call, env));
        }
        if rehearsing {
            return Ok(Status::Running);
        }
        let plan = self.library.team_plan(&call).expect("other calls are compiled to roles");
        let Replica { members, lead, declined, .. } = &self.joint(*parent).replica;
        let (members, lead, declined) = (members.clone(), *lead, declined.clone());
        let short_handed = self.joint(*parent).short_handed;
        self.reach(*parent, id.0, |_| term!("next", call.canonical()));
        let exit = self.enter(id, plan, &call, members, scope, |joint| {
            if joint.pass == 0 && joint.replica.lead.term == 0 || joint.replica.lead < lead {
                // The team's leader is this plan's too, and needs no succession of its own.
                (joint.replica.lead, joint.led_by) = (lead, Some(lead));
            }
            joint.replica.declined.add_all(&declined);
            (joint.short_handed, joint.is_step) = (short_handed, true);
        })?;
        match &exit {
            None => self.agenda.survey.has_child = true,
            Some(Exit::Ended(end)) => {
                self.joint_mut(*parent).replica.progress.set_ending(node, rounds, end.clone())
            }
            Some(Exit::Alone(result)) => {
                self.remember(id.0, scope, State::Finished(Ok(result.clone())))
            }
        }
        Ok(exit.map_or(Status::Running, |exit| exit.status(&call, env)))
    }

    /// A team plan called from a role, for the role's holders; or called alone, for a team of one.
    pub(crate) fn sub_team_plan(
        &mut self,
        key: u64,
        plan: PlanId,
        call: &Term,
        env: &mut Bindings,
        scope: &Scope,
    ) -> Result<Status, Stop> {
        self.is_social = true;
        let (crew, short_handed) = match &scope.work {
            Work::Role { crew, short_handed } => (crew.clone(), *short_handed),
            _ => ([self.me].into(), false),
        };
        self.roles.watched.extend(crew.iter());
        let exit = self.enter(JointId(key), plan, call, crew, scope, |joint| {
            joint.short_handed = short_handed
        })?;
        Ok(exit.map_or(Status::Running, |exit| exit.status(call, env)))
    }

    /// Comes to a joint commitment, for the first time or again, and carries it on.
    fn enter(
        &mut self,
        id: JointId,
        plan: PlanId,
        call: &Term,
        members: Arc<[AgentId]>,
        scope: &Scope,
        inherit: impl FnOnce(&mut Joint),
    ) -> Result<Option<Exit>, Stop> {
        if self.find_joint(id).is_none() {
            if let Some(replica) = self.past(id) {
                return Ok(Some(replica.stage.end().map_or_else(
                    || Exit::Alone(replica.head.clone()),
                    |end| Exit::Ended(end.clone()),
                )));
            }
            self.state.add_joint(Joint::new(
                Replica::new(id, scope.joint, plan, call.canonical(), members.clone()),
                self.now,
            ));
        }
        let me = self.me;
        let joint = self.joint_mut(id);
        let before = std::mem::replace(&mut joint.replica.members, members.clone());
        inherit(joint);
        if joint.pass != 0 && !Arc::ptr_eq(&before, &members) && before != members {
            joint
                .telling
                .iter_mut()
                .for_each(|telling| telling.awaiting.retain(|hearer| members.contains(hearer)));
            let (leads, has_begun) = (
                joint.leader() == me,
                matches!(joint.replica.stage, Stage::Tacit | Stage::Running),
            );
            if matches!(joint.replica.stage, Stage::Proposed)
                && members.iter().any(|member| !before.contains(member))
            {
                // The newcomer has not agreed, so the proposal is made again.
                joint.telling = None;
            }
            for &newcomer in
                members.iter().filter(|member| leads && has_begun && !before.contains(member))
            {
                let news = term!("joins", self.name(newcomer), call.canonical());
                self.joint_mut(id).behind = Behind::All;
                self.joint_mut(id).announce_progress(news);
            }
        }
        self.pursue_joint(id, &scope.inside(id.0)?)
    }

    fn pursue_joint(&mut self, id: JointId, outer: &Scope) -> Result<Option<Exit>, Stop> {
        let pass = self.state.pass;
        let joint = self.joint_mut(id);
        (joint.pass, joint.stack) = (pass, outer.stack);
        let scope = Scope { depth: outer.depth, ..self.joint_scope(id) };
        let mark = self.trail.mark();
        self.committed_at(id.0, &scope, true, |turn| {
            let Joint { replica, origin, .. } = turn.joint(id);
            let is_standing = replica.parent.is_none() && origin.is_none() && mark.reason.is_none();
            let ground = if is_standing { Ground::Standing } else { Ground::Joint };
            Reason {
                plan: Some(replica.plan),
                from: *origin,
                ..Reason::new(ground, replica.head.clone())
            }
        });
        self.joint_mut(id).motive = self.joint(id).motive.or(self.trail.at.reason);
        let exit = self.carry_on(id, &scope)?;
        self.trail.back_to(mark, exit.is_none());
        Ok(exit)
    }

    fn carry_on(&mut self, id: JointId, scope: &Scope) -> Result<Option<Exit>, Stop> {
        let outer_survey = std::mem::take(&mut self.agenda.survey);
        let alone = self.advance(id, scope);
        let survey = std::mem::replace(&mut self.agenda.survey, outer_survey);
        if let Some(result) = alone? {
            self.retire_alone(id, Outcome::Achieved, term!("done"), true);
            return Ok(Some(Exit::Alone(result)));
        }
        match self.find_joint(id).map(|joint| joint.replica.stage.end()) {
            None => Ok(None),
            Some(Some(_)) => Ok(self.close(id, scope)?.map(Exit::Ended)),
            Some(None) => {
                self.mind_leader(id, &survey, scope);
                Ok(None)
            }
        }
    }

    /// Starts and runs the plan. Gives its result if the member has finished at its own pace.
    fn advance(&mut self, id: JointId, scope: &Scope) -> Result<Option<Term>, Stop> {
        if self.joint(id).replica.stage.end().is_some() {
            return Ok(None);
        }
        self.succeed_leader(id);
        self.watch_quarrel(id);
        let plan = &self.library.plans[self.joint(id).replica.plan];
        let mut env = self.joint_bindings(id);
        if !self.open(id, &env, scope)? {
            return Ok(None);
        }
        if let Some((outcome, answer)) = self.escape(plan, &mut env, scope)? {
            return self
                .end(id, outcome, answer.instance.canonical(), &answer.proofs, &env)
                .map(|()| None);
        }
        let status = match self.handshake(id, scope)? {
            Status::Done => self.run_body(id, plan.body, &mut env, scope)?,
            not_begun => not_begun,
        };
        match status {
            Status::Running => {}
            Status::Done if self.is_self_paced(id) => {
                return Ok(Some(env.resolve(&plan.head).canonical()));
            }
            // What follows from the progress alone is the leader's to announce, not everyone's at once.
            _ if self.defers_to_leader(id) => self.agenda.survey.waiting = true,
            Status::Done => self.end(id, Outcome::Achieved, term!("done"), &[], &env)?,
            Status::Failed(cause) => self.end(id, Outcome::Unachievable, cause, &[], &env)?,
        }
        Ok(None)
    }

    fn run_body(
        &mut self,
        id: JointId,
        body: NodeId,
        env: &mut Bindings,
        scope: &Scope,
    ) -> Result<Status, Stop> {
        let head = self.joint(id).replica.head.clone();
        if self.is_read(sym!("jpg"), 1) && self.joint(id).committed {
            self.reflect(term!("jpg", &head));
        }
        if self.is_read(sym!("leads"), 2) {
            self.reflect(term!("leads", self.name(self.joint(id).leader()), head));
        }
        let status = self.walk(body, env, scope)?;
        if matches!(status, Status::Running) {
            // The prelude's plans are short, so a leader too gives up one that waits on and on for word.
            if self.teamwork(id).basic
                && self.leads(id)
                && self.is_out_of_earshot(mix(id.0, part::WORK), scope)
            {
                return Ok(Status::Failed(term!("out_of_earshot")));
            }
            let decides = self.leads(id) || self.joint(id).is_tacit();
            if decides && self.teamwork(id).has_roles && !self.teamwork(id).basic {
                let posts = std::mem::take(&mut self.agenda.survey.roles);
                self.note_engagements(id, &posts);
                self.agenda.survey.roles = posts;
            }
            self.cast_roles(id)?;
            self.fill_vacancies(id)?;
            self.joint_mut(id).frontier = std::mem::take(&mut self.agenda.survey.frontier);
        }
        Ok(status)
    }

    /// Whether a follower who finds the body finished has nothing to add: it has neither just
    /// done the last part, nor just brought the last nested plan to its close.
    fn defers_to_leader(&self, id: JointId) -> bool {
        let joint = self.joint(id);
        let has_closed =
            |child: &JointId| self.past(*child).is_some_and(|replica| replica.parent == Some(id));
        !self.leads(id)
            && !joint.is_tacit()
            && joint.reports.is_empty()
            && joint.last_word.is_none()
            && !self.agenda.closings.iter().any(has_closed)
    }

    /// Whether each member goes through the plan without waiting for the others: it began with
    /// no handshake, and nobody's work is another's concern.
    pub(crate) fn is_self_paced(&self, id: JointId) -> bool {
        let teamwork = self.teamwork(id);
        self.joint(id).is_tacit() && !teamwork.has_roles && !teamwork.has_turns
    }

    /// Notes that the team is at a step. If that is new, the leader may have to say so.
    pub(crate) fn reach(&mut self, id: JointId, step: u64, describe: impl FnOnce(&Self) -> Term) {
        self.agenda.survey.frontier.push(step);
        let joint = self.joint(id);
        let is_news = joint.behind != Behind::Nobody && !joint.frontier.contains(&step);
        if is_news && joint.leader() == self.me && !self.agenda.is_rehearsing() {
            let news = describe(self);
            self.joint_mut(id).motive = self.trail.at.reason;
            self.joint_mut(id).announce_progress(news);
        }
    }

    /// Walks a plan's body without doing any of it, perhaps supposing that one role has failed.
    pub(crate) fn rehearse(
        &mut self,
        id: JointId,
        failed: Option<NodeId>,
    ) -> Result<(Status, Survey), Stop> {
        let outer =
            (self.agenda.rehearsal.replace(failed), std::mem::take(&mut self.agenda.survey));
        let body = self.library.plans[self.joint(id).replica.plan].body;
        let status = self.walk(body, &mut self.joint_bindings(id), &self.joint_scope(id));
        self.agenda.rehearsal = outer.0;
        Ok((status?, std::mem::replace(&mut self.agenda.survey, outer.1)))
    }
}
