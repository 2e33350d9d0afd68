//! Tests that an agent may not be able to perform: finding out whether, and which (STAPLE,
//! section 3.1).

use std::sync::Arc;

use consa_logic::{Answer, Bindings, Origin, Proof, Stop, Term, modal, sym, term};

use crate::interpreter::memos::State;
use crate::interpreter::scope::{Scope, Work, mix, part};
use crate::interpreter::turn::Turn;
use crate::interpreter::walk::Status;
use crate::wire::progress::Rounds;
use crate::wire::replica::JointId;
use crate::{AgentId, Inquiry, Logic, NodeId};

/// Where an agent stands on a question.
pub(crate) enum Finding {
    Open,
    /// It believes this instance of the goal.
    So(Answer),
    /// It believes the goal false.
    NotSo(Answer),
    /// It has nobody left to ask, and nothing else to try.
    Unknown,
}

/// A test's result: the values of its step's variables, or none if the goal is false.
type Decision = Result<Arc<[Term]>, Term>;

impl Turn<'_> {
    /// The steps `Whether` and `Find`.
    pub(crate) fn inquire(
        &mut self,
        node: NodeId,
        inquiry: &Inquiry,
        env: &mut Bindings,
        scope: &Scope,
    ) -> Result<Status, Stop> {
        let decision = match &scope.work {
            Work::Team(joint, rounds) => {
                self.settle(node, inquiry, (*joint, rounds), env, scope)?
            }
            _ => self.settle_alone(node, inquiry, env, scope)?,
        };
        match decision {
            None => Ok(Status::Running),
            Some(Err(cause)) => Ok(Status::Failed(cause)),
            Some(Ok(answers)) => match (answers.first(), inquiry.otherwise) {
                (Some(values), _) => {
                    env.unify_foreign(&self.library.node(node).variables, values);
                    self.trace_test(scope.key_of(node), scope, true, || {
                        env.resolve(&inquiry.goal.term)
                    });
                    self.walk(inquiry.then, env, scope)
                }
                (None, Some(otherwise)) => {
                    let denial = || env.resolve(&inquiry.goal.denial().term);
                    self.trace_test(scope.key_of(node), scope, true, denial);
                    self.walk(otherwise, env, scope)
                }
                (None, None) => Ok(Status::Failed(env.resolve(&inquiry.goal.denial().term))),
            },
        }
    }

    fn settle_alone(
        &mut self,
        node: NodeId,
        inquiry: &Inquiry,
        env: &Bindings,
        scope: &Scope,
    ) -> Result<Option<Decision>, Stop> {
        let key = mix(scope.key_of(node), part::TEST);
        if let Some(State::Chosen(answers)) = self.recall(key) {
            return Ok(Some(Ok(answers.clone())));
        }
        let teammates =
            scope.joint.map_or_else(Vec::new, |id| self.audience(&self.joint(id).replica));
        let finding = self.find_out(key, &inquiry.goal, &teammates, env, scope)?;
        let decision = self.decide(node, &inquiry.goal, &finding, env);
        if let Some(Ok(answers)) = &decision {
            self.remember(key, scope, State::Chosen(answers.clone()));
        }
        Ok(decision)
    }

    /// A team's test is settled by a member who is committed to reporting it, or else by the
    /// one who needs it. That member makes the result mutually believed.
    fn settle(
        &mut self,
        node: NodeId,
        inquiry: &Inquiry,
        (id, rounds): (JointId, &Rounds),
        env: &Bindings,
        scope: &Scope,
    ) -> Result<Option<Decision>, Stop> {
        let (key, progress) =
            (mix(scope.key_of(node), part::TEST), &self.joint(id).replica.progress);
        let failure = || progress.verdict(node, rounds)?.err().map(Err);
        if let Some(known) = progress.decision(node, rounds).map(Ok).or_else(failure) {
            return Ok(self.has_told(key, scope).then_some(known));
        }
        self.reach(id, key, |turn| term!("moved_on", &turn.joint(id).replica.head));
        if self.agenda.is_rehearsing() || !self.is_to_settle(key, inquiry, id, env, scope)? {
            self.agenda.survey.waiting = true;
            return Ok(None);
        }
        let (teammates, had_to_ask) = (self.audience(&self.joint(id).replica), self.is_asking(key));
        let finding = self.find_out(key, &inquiry.goal, &teammates, env, scope)?;
        let Some(decision) = self.decide(node, &inquiry.goal, &finding, env) else {
            return Ok(None);
        };
        let ballot = self.first_ballot(id);
        let progress = &mut self.joint_mut(id).replica.progress;
        match &decision {
            Ok(answers) => progress.set_decision(node, rounds, ballot, answers.clone()),
            Err(cause) => progress.set_verdict(node, rounds, Err(cause.clone())),
        }
        match (finding, &decision) {
            (Finding::So(answer) | Finding::NotSo(answer), _) => {
                let informant = self.informant(&answer).filter(|_| had_to_ask);
                self.tell_finding(key, id, &answer, informant, scope)?;
            }
            (_, Err(cause)) => self.tell_failure(id, cause.clone())?,
            _ => {}
        }
        Ok(self.has_told(key, scope).then_some(decision))
    }

    /// Whether a team's test falls to this member. If it falls to another, the leader asks after
    /// that one once it is overdue.
    fn is_to_settle(
        &mut self,
        key: u64,
        Inquiry { goal, needed_by, .. }: &Inquiry,
        id: JointId,
        env: &Bindings,
        scope: &Scope,
    ) -> Result<bool, Stop> {
        let (members, question) = (self.taking_part(id), env.resolve(&goal.term));
        let positive = question.split(sym!("~")).map_or(&question, |[denied]| denied);
        let mut reporter = None;
        for &member in &members {
            let reports = term!("reports", self.name(member), positive);
            if reporter.is_none() && self.reasoner().holds(&reports)? {
                reporter = Some(member);
            }
        }
        let needer = needed_by.as_ref().and_then(|who| self.library.roster.id(&env.resolve(who)));
        let needer = needer.filter(|who| members.contains(who)).unwrap_or(self.joint(id).leader());
        // Someone who was only thought to be committed must not hold the team up for ever.
        let patience = self.patience(id);
        if reporter.is_none_or(|reporter| reporter == self.me)
            && reporter.unwrap_or(needer) == self.me
            || needer == self.me && self.has_waited(mix(key, part::COUNT), scope, patience)
        {
            return Ok(true);
        }
        self.roles.watched.extend(reporter);
        self.note_wait_on(&[reporter.unwrap_or(needer)], |_| term!("say_whether", positive));
        let patience =
            if self.leads(id) && needer != self.me { patience.saturating_mul(2) } else { 0 };
        if self.is_overdue(&[needer], mix(key, part::TIMER), scope, patience) {
            self.ask(id, vec![needer], term!("over", &self.joint(id).replica.head), None);
        }
        Ok(false)
    }

    fn decide(
        &self,
        node: NodeId,
        goal: &Logic,
        finding: &Finding,
        env: &Bindings,
    ) -> Option<Decision> {
        match finding {
            Finding::Open => None,
            Finding::NotSo(_) => Some(Ok([].into())),
            Finding::Unknown => {
                let question = env.resolve(&goal.term).canonical();
                Some(Err(if question.is_ground() {
                    term!("unknown", question)
                } else {
                    term!("unanswered", question)
                }))
            }
            Finding::So(answer) => {
                let mut env = env.clone();
                env.unify_foreign(&goal.term, &answer.instance);
                Some(Ok([env.resolve(&self.library.node(node).variables).canonical()].into()))
            }
        }
    }

    /// The teammate on whose word alone an answer rests.
    pub(crate) fn informant(&self, answer: &Answer) -> Option<AgentId> {
        let data = Proof::data(&answer.proofs);
        let mut tellers = data.iter().filter(|datum| datum.origin != Origin::Given).map(|datum| {
            let Origin::Told { by, .. } = datum.origin else { return None };
            self.library.roster.id(&by.into())
        });
        let first = tellers.next()??;
        tellers.all(|teller| teller == Some(first)).then_some(first)
    }

    fn is_asking(&self, key: u64) -> bool {
        self.state.memos.contains_key(&mix(key, part::WORK))
    }

    /// Settles a question from the agent's beliefs, or else pursues the goal of knowing the
    /// answer. With no way to that goal, it asks each of the `last_resort` in turn.
    pub(crate) fn find_out(
        &mut self,
        key: u64,
        goal: &Logic,
        last_resort: &[AgentId],
        env: &Bindings,
        scope: &Scope,
    ) -> Result<Finding, Stop> {
        let (question, me) = (env.resolve(&goal.term).canonical(), self.name(self.me));
        let believed = match self.trigger(mix(key, 0), scope, goal, env)? {
            Some(answer) => Some(Finding::So(answer)),
            None if question.is_ground() => {
                self.trigger(mix(key, 1), scope, &goal.denial(), env)?.map(Finding::NotSo)
            }
            None => None,
        };
        if believed.is_some() && !self.is_asking(key) {
            return Ok(believed.unwrap_or(Finding::Open));
        }
        let asked = question.split(sym!("~")).map_or(&question, |[denied]| denied);
        let about = if asked.is_ground() { vec![] } else { vec![Term::Var(0)] };
        let form = |name_if, name_ref, who: Term| {
            let name = if asked.is_ground() { name_if } else { name_ref };
            Term::new(name, [&[who][..], &about, std::slice::from_ref(asked)].concat())
        };
        let knows =
            Logic { term: form(sym!("know_if"), sym!("know_ref"), me.clone()), ..goal.clone() };
        let (pursuit, mut own) = (mix(key, part::WORK), Bindings::new(question.variables()));
        self.achieve(pursuit, &knows, &mut own.clone(), scope)?;
        if let Some(finding) = believed {
            return Ok(finding);
        }
        if matches!(self.recall(pursuit), Some(State::Pursuing(goal)) if !goal.is_at_a_loss()) {
            return Ok(Finding::Open);
        }
        let answer = form(sym!("inform_if"), sym!("inform_ref"), me);
        for &teammate in last_resort {
            let (who, attempt) =
                (self.name(teammate), mix(mix(key, part::NOTE), teammate.0.into()));
            let has_refused = term!("refused", &who, &answer, Term::Var(question.variables()));
            let is_spent = match self.recall(attempt) {
                Some(state) => matches!(state, State::Noted),
                None => self.reasoner().holds(&has_refused)?,
            };
            let ask = form(sym!("ask_if"), sym!("ask_ref"), who);
            if !is_spent
                && matches!(self.speak(attempt, &ask, None, &mut own, scope)?, Status::Running)
            {
                return Ok(Finding::Open);
            }
            self.remember(attempt, scope, State::Noted);
        }
        Ok(Finding::Unknown)
    }

    /// Clarification: whether the agent is finding out a condition that it can neither prove nor
    /// disprove, and that it sees a way to learn.
    pub(crate) fn is_clarifying(
        &mut self,
        condition: &Logic,
        mut env: Bindings,
        scope: &Scope,
    ) -> Result<bool, Stop> {
        for (position, conjunct) in (0..).zip(condition.term.operands(sym!(","))) {
            let goal = Logic { term: conjunct.clone(), place: condition.place.clone() };
            let is_askable = consa_logic::Key::of(conjunct)
                .is_some_and(|key| !self.library.program.computes(key))
                && !modal::is_modal(conjunct)
                && conjunct.name() != Some(sym!("\\+"));
            let key = mix(mix(scope.key, part::TEST), position);
            if is_askable && matches!(self.find_out(key, &goal, &[], &env, scope)?, Finding::Open) {
                return Ok(true);
            } else if !goal.bind(self.reasoner(), &mut env)? {
                break;
            }
        }
        Ok(false)
    }
}
