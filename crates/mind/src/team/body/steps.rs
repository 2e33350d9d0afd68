//! What the interpreter asks of an agent's teams.

use consa_logic::{Bindings, Stop, Term};

use super::pursue::{nested_plan, sub_team_plan};
use super::question::settle;
use super::rehearse::TeamWalker;
use super::repair::take_over;
use super::role::walk_role;
use super::settlement::{self, is_over_work};
use crate::context::{Cx, Site};
use crate::interpreter::{Convened, Decision, Outturn, Scope, Status, TeamSteps, Walker};
use crate::program::{AgentId, Builtin, Callee, Inquiry, NodeId, Outcome, Step, word};
use crate::protocols::formation::{Input, Next};
use crate::team::joint::doubt::wanting;
use crate::team::teams::Teams;
use crate::team::teams::contact::take_up_to_end;
use crate::wire::{Business, Group, JointId, ReasonId, Replica, Rounds};

impl<'a> TeamSteps<'a> for Teams<'a> {
    fn replica(&self, id: JointId) -> &Replica {
        &self[id].replica
    }

    fn news_from(&self, id: JointId) -> Option<ReasonId> {
        self[id].reasons.news_from
    }

    fn plans_beside(&self, stack: u64) -> impl Iterator<Item = &Term> {
        self.iter().filter(move |it| it.is_active() && it.place.stack != stack).map(|it| it.head())
    }

    fn may_decide(&mut self, cx: &Cx<'_>, scope: &Scope) -> bool {
        let decides = scope.supposed().is_none() && self[scope.in_team().0].decides(cx);
        self.survey.waiting |= !decides;
        decides
    }

    fn is_self_paced(&self, cx: &Cx<'_>, id: JointId) -> bool {
        self[id].is_self_paced(cx)
    }

    fn record(
        &mut self,
        cx: &mut Cx<'_>,
        id: JointId,
        (node, rounds): (NodeId, &Rounds),
        found: Outturn,
    ) {
        let joint = &mut self[id];
        match found {
            Outturn::Decision(answers) => {
                // A test that fails its step might have held for the whole team.
                let fails = answers.is_empty()
                    && matches!(cx.library.node(node).step, Step::If(_, _, None));
                let without = if fails { wanting(cx, &joint.replica) } else { Group::default() };
                let (ballot, footing) =
                    (joint.first_ballot(cx), joint.replica.proviso.rest_on(&without));
                joint.replica.progress.set_decision((node, rounds), footing, ballot, answers);
                joint.leave_behind(cx);
            }
            Outturn::Passed(values) => {
                let stretch = cx.library.node(node).stretch.expect("it is a stretch");
                joint.replica.progress.pass((node, rounds), stretch, values)
            }
            Outturn::Served(queue, count) => {
                joint.replica.progress.serve((node, rounds), queue, count)
            }
            Outturn::Count(count) => joint.replica.progress.set_count((node, rounds), count),
            Outturn::Verdict(result) => {
                let without = cx.doubt.own.clone();
                joint.record_verdict(cx, (node, rounds), result, &without);
            }
        }
    }

    fn remark(&self, cx: &mut Cx<'_>, id: JointId, news: Term) {
        self[id].remark(cx, news);
    }

    fn walk(
        w: &mut Walker<'a, Self>,
        node: NodeId,
        env: &mut Bindings,
        scope: &Scope,
    ) -> Result<Status, Stop> {
        match &w.cx.library.node(node).step {
            Step::Do(call) => nested_plan(w, node, &call.term, env, scope),
            _ => walk_role(w, node, env, scope),
        }
    }

    fn settle(
        w: &mut Walker<'a, Self>,
        question: (NodeId, &Inquiry),
        env: &Bindings,
        scope: &Scope,
    ) -> Result<Option<Decision>, Stop> {
        settle(w, question, env, scope)
    }

    fn perform(
        w: &mut Walker<'a, Self>,
        site: Site,
        call: &Term,
        env: &mut Bindings,
        scope: &Scope,
    ) -> Result<Status, Stop> {
        match w.cx.library.callees(call)[0] {
            Callee::Builtin(Builtin::TakeOver) => {
                Ok(take_over(&mut w.cx, &mut w.teams, &call.args()[0], scope))
            }
            Callee::Builtin(Builtin::Argue) => argue(w, site, &call.args()[0], env, scope),
            Callee::Builtin(Builtin::Confer) => confer(w, site, call, scope),
            _ => sub_team_plan(w, site, call, env, scope),
        }
    }

    fn propose(
        &mut self,
        cx: &Cx<'_>,
        site: Site,
        plan: &Term,
        others: &[AgentId],
    ) -> Option<JointId> {
        self.convene(cx, site, plan, others, None)
    }

    fn convened(&self, cx: &Cx<'_>, id: JointId) -> Convened {
        self.standing_of(cx, id)
    }

    fn withdraw(&mut self, cx: &mut Cx<'_>, id: JointId) {
        take_up_to_end(cx, self, id);
        if let Some(joint) = self.find_mut(id) {
            joint.withdraw(cx);
        }
    }
}

/// The step `argue(Agreed)`.
fn argue(
    w: &mut TeamWalker<'_>,
    site: Site,
    agreed: &Term,
    env: &mut Bindings,
    scope: &Scope,
) -> Result<Status, Stop> {
    match scope.joint.map(|id| (id, &w.teams[id].replica.business)) {
        Some((id, Business::Debate(_))) => {
            Ok(Status::of(w.teams.debate(&mut w.cx, id, site)?, agreed, env))
        }
        Some((id, Business::Dispute(_))) => {
            w.teams.sit(&mut w.cx, id, Some(site)).map(|()| Status::Running)
        }
        Some((id, _)) if is_over_work(&w.teams[id]) => {
            match w.teams[id].is_led_by(&w.cx) {
                true => settlement::settle(w, id)?,
                false => w.teams.survey.waiting = true,
            }
            Ok(Status::Running)
        }
        _ => Ok(Status::Failed(word::cannot(word::arguing()))),
    }
}

/// The step `confer(Job)`, which lasts until the discussion ends the plan.
fn confer(w: &mut TeamWalker<'_>, site: Site, call: &Term, scope: &Scope) -> Result<Status, Stop> {
    let Some(id) = scope.joint.filter(|&id| w.teams[id].replica.group_message().is_some()) else {
        return Ok(Status::Failed(word::cannot(call)));
    };
    let job = &call.args()[0];
    let mut next = w.teams[id].confer(&mut w.cx, Input::Tick(site, job))?;
    if let Next::Stage { site, call, knowers } = &next {
        let (mut env, outer) = (Bindings::new(1), w.cx.doubt.enter());
        let status = w.perform(*site, call, &mut env, scope)?;
        w.cx.doubt.leave(outer, false);
        if let Some(result) = status.result(&Term::Var(0), &env) {
            next = w.teams[id].confer(&mut w.cx, Input::Staged { job, knowers, result })?;
        }
    }
    match next {
        Next::Follow => w.teams.survey.waiting = true,
        Next::End(outcome, cause) => {
            let env = w.teams[id].bindings(&w.cx);
            if outcome != Outcome::Achieved {
                w.cx.doubt.own = wanting(&w.cx, &w.teams[id].replica);
            }
            w.teams[id].end(&mut w.cx, (outcome, cause), &[], &env)?;
        }
        Next::Nothing | Next::Stage { .. } => {}
    }
    Ok(Status::Running)
}
