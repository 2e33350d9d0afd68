//! Intentions: commitments to do an action or a plan, whatever comes of it.

use consa_logic::{Answer, Bindings, Stop, Term, Topics, deep};

use super::concession::get_through;
use super::goal::impossibility;
use super::needs::{await_forgone, foresee, note_busy, note_deeds, note_want, would_jump_in};
use super::provisional;
use super::scope::Scope;
use super::state::{Call, State};
use super::status::Status;
use super::walker::{TeamSteps, Walker, abandon};
use super::way::{Means, Way, applicable};
use crate::context::{Cx, Site, part};
use crate::explain::{Effect, Ground, Note, Reason};
use crate::program::{Builtin, Callee, Logic, Outcome, Plan, PlanId, mix, word};
use crate::wire::Ticket;

impl<'a, T: TeamSteps<'a>> Walker<'a, T> {
    /// Does whatever `call` names.
    pub(crate) fn perform(
        &mut self,
        site: Site,
        call: &Term,
        env: &mut Bindings,
        scope: &Scope,
    ) -> Result<Status, Stop> {
        let call = self.cx.library.sums.resolve(call, env)?;
        match self.cx.library.callees(&call).first() {
            Some(Callee::Action(_)) => match self.prepare(site, &call, scope)? {
                Some(status) => Ok(status),
                None => self.act(site, &call, env, scope),
            },
            Some(Callee::Plan(_)) => self.follow_plans(site, &call, env, scope),
            Some(Callee::Act(_)) => {
                let status = self.speak(site, &call, None, env, scope)?;
                if status.is_running() {
                    self.cx.doing(site, &call);
                }
                Ok(status)
            }
            Some(Callee::Builtin(Builtin::Host)) => self.host(site, &call, env, scope),
            Some(Callee::Builtin(Builtin::Bid)) => self.bid_in(site, &call, env, scope),
            Some(Callee::Builtin(Builtin::GetThrough)) => {
                get_through(&mut self.cx, &call.args()[0])
            }
            Some(
                Callee::Team(_)
                | Callee::Builtin(Builtin::TakeOver | Builtin::Argue | Builtin::Confer),
            ) => {
                self.cx.pass.is_social = true;
                T::perform(self, site, &call, env, scope)
            }
            None => Ok(Status::Failed(word::cannot(call.canonical()))),
        }
    }

    /// How an action's step stands, until the agent has done what it can about the precondition. If it
    /// sees no way to meet that, it tries the action all the same.
    fn prepare(&mut self, site: Site, call: &Term, scope: &Scope) -> Result<Option<Status>, Stop> {
        if self.memos.peek(site).is_some() || self.cx.pass.is_paused {
            return Ok(None);
        }
        let (site, library) = (site.at(part::TEST), self.cx.library);
        let mut journey = match self.memos.recall(site) {
            Some(State::Preparing(journey)) => journey.clone(),
            _ => {
                let means =
                    Means::of(library, library.callees(call)[0]).expect("an action is a means");
                let Some(requires) = means.requires else { return Ok(None) };
                let mut env = means.bindings(&self.cx, None);
                env.unify_foreign(means.head, call);
                let requires = env.resolve(&requires.term);
                let Some(route) = self.planner(scope).route_to_meet(&requires)? else {
                    return await_forgone(self, (site, call), &requires, scope);
                };
                route.into()
            }
        };
        let status = self.travel(site, &mut journey, scope)?;
        self.memos.remember(site, State::Preparing(journey));
        Ok(status.is_running().then_some(status))
    }

    pub(super) fn act(
        &mut self,
        own: Site,
        call: &Term,
        env: &mut Bindings,
        scope: &Scope,
    ) -> Result<Status, Stop> {
        let mut site = own;
        if scope.is_means {
            // One doing of an action serves every goal that calls for it meanwhile.
            site.path = mix(part::WORK, call.canonical().fingerprint());
            self.cx.pass.is_social = true;
            if self.memos.recall(own).is_none() {
                if let Some(State::Acting(Some(_))) = self.memos.peek(site) {
                    self.memos.unpin(site);
                    self.cx.walk_again();
                    return Ok(Status::Running);
                }
                self.memos.remember(own, State::Noted);
            }
        }
        if !matches!(self.memos.peek(site), Some(State::Acting(Some(_)))) {
            note_want(&mut self.cx, || call.canonical());
            let is_held = self.cx.pass.is_paused
                || self.cx.kept.courtesy.is_some() && would_jump_in(self, call, scope)?;
            let held_back = match is_held {
                true => Some(Status::Running),
                false if self.cx.library.holds.guarded.is_empty() => None,
                false => foresee(self, own, call, scope)?,
            };
            if let Some(status) = held_back {
                // One that serves a goal may serve others, and is left to the sweep.
                if !scope.is_means && self.memos.peek(site).is_some() {
                    self.memos.remove(site);
                    self.cx.effects.push(Effect::Cancel(Ticket::of(site.path)));
                }
                return Ok(status);
            }
            note_busy(&mut self.cx, own, true);
        }
        match self.memos.recall(site) {
            Some(State::Acting(Some(result))) => {
                result.iter().try_for_each(|done| note_deeds(&mut self.cx, done))?;
                return Ok(Status::replay(result, call, env));
            }
            Some(State::Acting(None)) => {}
            _ => {
                self.cx.trace_basis(|_| vec![call.canonical()]);
                self.cx.effects.push(Effect::Start(Ticket::of(site.path), call.canonical()));
                self.memos.remember(site, State::Acting(None));
            }
        }
        self.cx.note_wait(|_| word::still_at(call));
        self.cx.doing(own, call);
        Ok(Status::Running)
    }

    /// Tries the plans that apply, by utility, until one does not fail.
    fn follow_plans(
        &mut self,
        site: Site,
        call: &Term,
        env: &mut Bindings,
        scope: &Scope,
    ) -> Result<Status, Stop> {
        let (mut state, mut is_new) = match self.memos.recall(site) {
            Some(State::Calling(state)) => (state.clone(), false),
            Some(State::Suspended(state)) if let State::Calling(state) = &**state => {
                (Call { trying: state.first, ..state.clone() }, true)
            }
            _ => (Call::of(applicable(&self.cx, call, self.team(scope))?), true),
        };
        let (ways, mut status) = (state.ways.clone(), None);
        for (place, way) in ways.iter().enumerate().skip(state.first) {
            let (Callee::Plan(plan), inner) = (way.callee, site.at(place as u64)) else { break };
            let known = provisional::recall(&mut self.cx, self.memos, inner);
            let result = if known.is_some() {
                known
            } else {
                if place < state.trying {
                    abandon(&mut self.cx, state.intention());
                }
                if std::mem::take(&mut is_new) || place != state.trying {
                    state.trying = place;
                    self.memos.remember(site, State::Calling(state.clone()));
                    self.cx.note(Note::Adopted { intention: way.head().clone() });
                }
                let (mark, outer) = (self.memos.mark(), self.cx.doubt.enter());
                let result = self.follow(plan, way, &scope.inside(inner)?)?;
                provisional::conclude(&mut self.cx, self.memos, (inner, mark), result.as_ref());
                self.cx.doubt.leave(outer, result.is_some());
                result
            };
            if !matches!(status.insert(Status::of(result, call, env)), Status::Failed(_)) {
                break;
            }
            state.first += usize::from(self.cx.doubt.own.is_empty());
        }
        let status = status.unwrap_or_else(|| Status::Failed(word::inapplicable(call.canonical())));
        if !status.is_running() {
            self.suspend_or_drop(site, State::Calling(state));
        }
        Ok(status)
    }

    /// A step has its result. What it was at is kept, if that result may be withdrawn.
    pub(super) fn suspend_or_drop(&mut self, site: Site, state: State) {
        match self.cx.doubt.own.is_empty() {
            true => self.memos.remove(site),
            false => self.memos.remember(site, State::Suspended(Box::new(state))),
        }
    }

    /// Runs one individual plan. Once it is over, gives its head with the values found, or why it failed.
    pub(super) fn follow(
        &mut self,
        id: PlanId,
        way: &Way,
        scope: &Scope,
    ) -> Result<Option<Result<Term, Term>>, Stop> {
        let (plan, mark) = (&self.cx.library.plans[id], self.cx.trail.mark());
        self.cx.committed_at(scope.site.at(part::NOTE), true, |cx| Reason {
            plan: Some(id),
            ..cx.proving(Ground::Plan, way.head(), way.requires())
        });
        let mut env = self.cx.bindings(plan, self.team(scope));
        // `Leader` or `Team` may have changed since the precondition held, so go part by part.
        let instance = env.import(&way.instance);
        let patterns =
            [&plan.head].into_iter().chain(plan.requires.as_ref().map(|goal| &goal.term));
        patterns.zip(instance.args()).for_each(|(pattern, part)| rebind(&mut env, pattern, part));
        let end = match escape(&mut self.cx, scope.site, plan, &mut env)? {
            Some((outcome, answer)) => Some((outcome, answer.instance.canonical())),
            None => match self.walk(plan.body, &mut env, scope)? {
                Status::Running => None,
                Status::Done => Some((Outcome::Achieved, word::finished())),
                Status::Failed(cause) => Some((Outcome::Unachievable, cause)),
            },
        };
        self.cx.trail.back_to(mark, end.is_none());
        Ok(end.map(|(outcome, cause)| {
            let intention = env.resolve(&plan.head).canonical();
            self.cx.note(Note::Dropped {
                intention: intention.clone(),
                outcome,
                cause: cause.clone(),
            });
            if outcome == Outcome::Unachievable { Err(cause) } else { Ok(intention) }
        }))
    }
}

/// The first of a plan's three escape conditions that is believed, with its variables bound.
/// One that reads who is absent rests on that. A plan is also unachievable once one of its aims is impossible.
pub(crate) fn escape(
    cx: &mut Cx<'_>,
    site: Site,
    plan: &Plan,
    env: &mut Bindings,
) -> Result<Option<(Outcome, Answer)>, Stop> {
    let conditions = [
        (Outcome::Achieved, &plan.achieved),
        (Outcome::Unachievable, &plan.unachievable),
        (Outcome::Irrelevant, &plan.irrelevant),
    ];
    for (outcome, condition) in conditions {
        let Some(condition) = condition else { continue };
        if let Some(answer) =
            cx.trigger(site.at(part::ESCAPE).at(outcome as u64), condition, env)?
        {
            env.unify_foreign(&condition.term, &answer.instance);
            if cx
                .library
                .program
                .topics(&condition.term)
                .meets(Topics::of(word::unreachable::key()))
            {
                cx.doubt_all();
            }
            return Ok(Some((outcome, answer)));
        }
    }
    if !cx.library.speaks_of_always {
        return Ok(None);
    }
    let aims = plan.effects.iter().chain(plan.achieved.as_ref().map(|goal| &goal.term));
    for (position, aim) in (3_u64..).zip(aims) {
        let aim = Logic { term: aim.clone(), place: cx.library.node(plan.body).place.clone() };
        if let Some(answer) = impossibility(cx, site.at(part::ESCAPE).at(position), &aim, env)? {
            return Ok(Some((Outcome::Unachievable, answer)));
        }
    }
    Ok(None)
}

/// Binds the free variables of `pattern` as in `instance`, passing over parts that differ.
fn rebind(env: &mut Bindings, pattern: &Term, instance: &Term) {
    match pattern {
        Term::Var(_) => drop(env.unify(pattern, instance)),
        _ if pattern.is_ground() => {}
        _ => deep(|| {
            pattern
                .args()
                .iter()
                .zip(instance.args())
                .for_each(|(part, value)| rebind(env, part, value))
        }),
    }
}
