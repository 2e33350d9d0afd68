//! Intentions: commitments to do an action or a plan, whatever comes of it.

use std::sync::Arc;

use consa_logic::{Answer, Bindings, Stop, Term, term};

use crate::explain::reason::{Ground, Reason};
use crate::interpreter::memos::{Memo, State};
use crate::interpreter::scope::{Scope, mix, part};
use crate::interpreter::turn::Turn;
use crate::interpreter::walk::Status;
use crate::{
    Builtin, Callee, Effect, Logic, Note, Outcome, Plan, PlanId, Quantity, Ticket, variable,
};

/// One way to carry out a call or to reach a goal.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Way {
    pub(crate) callee: Callee,
    /// The callee's head and precondition, with the values under which it applies.
    pub(crate) instance: Term,
}

/// A call of an individual plan, with the ways that applied when it began.
#[derive(Clone, Debug)]
pub(crate) struct Call {
    pub(crate) ways: Arc<[Way]>,
    pub(crate) trying: usize,
}

/// What plans, actions and acts have in common, as means to an end.
pub(crate) struct Means<'a> {
    pub(crate) head: &'a Term,
    pub(crate) variables: u32,
    pub(crate) requires: Option<&'a Logic>,
    pub(crate) effects: &'a [Term],
    pub(crate) utility: Option<&'a Quantity>,
}

impl Way {
    pub(crate) fn head(&self) -> &Term {
        &self.instance.args()[0]
    }
}

impl Call {
    pub(crate) fn intention(&self) -> Term {
        self.ways[self.trying].head().clone()
    }
}

impl Means<'_> {
    fn template(&self) -> Term {
        term!(
            "way",
            self.head,
            self.requires.map_or(term!("true"), |requires| requires.term.clone())
        )
    }
}

impl<'a> Turn<'a> {
    pub(crate) fn means(&self, callee: Callee) -> Option<Means<'a>> {
        let library = self.library;
        Some(match callee {
            Callee::Plan(plan) | Callee::Team(plan) => {
                let Plan { head, variables, requires, effects, utility, .. } = &library.plans[plan];
                Means {
                    head,
                    variables: *variables,
                    requires: requires.as_ref(),
                    effects,
                    utility: utility.as_ref(),
                }
            }
            Callee::Action(action) => {
                let crate::Action { head, variables, requires, effects, utility } =
                    &library.actions[action];
                Means {
                    head,
                    variables: *variables,
                    requires: requires.as_ref(),
                    effects,
                    utility: utility.as_ref(),
                }
            }
            Callee::Act(act) => {
                let crate::Act { head, variables, requires, effects, .. } = &library.acts[act];
                Means {
                    head,
                    variables: *variables,
                    requires: requires.as_ref(),
                    effects,
                    utility: None,
                }
            }
            Callee::Builtin(_) => return None,
        })
    }

    /// Fresh variables for a callee.
    pub(crate) fn callee_bindings(
        &self,
        callee: Callee,
        means: &Means<'_>,
        scope: &Scope,
    ) -> Bindings {
        if let Callee::Plan(plan) = callee {
            return self.bindings(&self.library.plans[plan], scope);
        }
        let mut env = Bindings::new(means.variables);
        env.unify(&variable::ME, &self.name(self.me));
        env
    }

    /// Adds each way in which `callee` applies, given `env`, with its utility.
    fn add_ways(
        &self,
        callee: Callee,
        means: &Means<'_>,
        env: &Bindings,
        ways: &mut Vec<(f64, Way)>,
    ) -> Result<(), Stop> {
        let template = env.resolve(&means.template());
        let instances = match means.requires {
            Some(requires) => {
                let answers = self
                    .reasoner()
                    .all(&template, &template.args()[1])
                    .map_err(|stop| requires.locate(stop))?;
                answers.into_iter().map(|answer| answer.instance).collect()
            }
            None => vec![template.clone()],
        };
        for instance in instances {
            let mut env = env.clone();
            env.unify_foreign(&template, &instance);
            let utility = self.figure(means.utility, &env)?.unwrap_or_default();
            ways.push((utility, Way { callee, instance: instance.canonical() }));
        }
        Ok(())
    }

    /// Does whatever `call` names.
    pub(crate) fn perform(
        &mut self,
        key: u64,
        call: &Term,
        env: &mut Bindings,
        scope: &Scope,
    ) -> Result<Status, Stop> {
        let call = self.library.sums.resolve(call, env)?;
        match self.library.callees(&call).first() {
            Some(&Callee::Action(_)) if !self.is_prepared(key, &call, scope)? => {
                Ok(Status::Running)
            }
            Some(Callee::Action(_)) => Ok(self.act(key, &call, env, scope)),
            Some(Callee::Plan(_)) => self.follow_plans(key, &call, env, scope),
            Some(&Callee::Team(plan)) => self.sub_team_plan(key, plan, &call, env, scope),
            Some(Callee::Act(_)) => {
                let status = self.speak(key, &call, None, env, scope)?;
                if matches!(status, Status::Running) {
                    self.committed_at(key, scope, false, |_| {
                        Reason::new(Ground::Doing, call.clone())
                    });
                }
                Ok(status)
            }
            Some(Callee::Builtin(builtin)) => match builtin {
                Builtin::TakeOver => Ok(self.take_over(&call.args()[0], scope)),
                Builtin::Argue => self.argue(key, &call.args()[0], env, scope),
                Builtin::Confer => self.confer(key, &call, scope),
                Builtin::Host => self.host(key, &call, env, scope),
                Builtin::Bid => self.bid_in(key, &call, env, scope),
            },
            None => Ok(Status::Failed(term!("cannot", call.canonical()))),
        }
    }

    /// Whether the agent has done what it can about an action's precondition. If it sees no way to
    /// meet that, it tries the action all the same.
    fn is_prepared(&mut self, key: u64, call: &Term, scope: &Scope) -> Result<bool, Stop> {
        if self.state.memos.contains_key(&key) {
            return Ok(true);
        }
        let key = mix(key, part::TEST);
        let mut journey = match self.recall(key) {
            Some(State::Preparing(journey)) => journey.clone(),
            _ => {
                let callee = self.library.callees(call)[0];
                let means = self.means(callee).expect("an action is a means");
                let Some(requires) = means.requires else { return Ok(true) };
                let mut env = self.callee_bindings(callee, &means, scope);
                env.unify_foreign(means.head, call);
                let route = self.route_to_meet(&env.resolve(&requires.term), scope)?;
                let Some(route) = route else { return Ok(true) };
                route.into()
            }
        };
        let status = self.travel(key, &mut journey, scope)?;
        self.remember(key, scope, State::Preparing(journey));
        Ok(!matches!(status, Status::Running))
    }

    /// A way's rank among others.
    pub(crate) fn utility(&self, way: &Way, scope: &Scope) -> Result<f64, Stop> {
        let Some(means @ Means { utility: Some(_), .. }) = self.means(way.callee) else {
            return Ok(0.0);
        };
        let mut env = self.callee_bindings(way.callee, &means, scope);
        env.unify_foreign(&means.template(), &way.instance);
        Ok(self.figure(means.utility, &env)?.unwrap_or_default())
    }

    pub(crate) fn act(
        &mut self,
        own: u64,
        call: &Term,
        env: &mut Bindings,
        scope: &Scope,
    ) -> Status {
        // One doing of an action serves every goal that calls for it meanwhile.
        let key =
            if scope.is_means { mix(part::WORK, call.canonical().fingerprint()) } else { own };
        self.is_social |= scope.is_means;
        if scope.is_means && self.recall(own).is_none() {
            if matches!(
                self.state.memos.get(&key),
                Some(Memo { state: State::Acting(Some(_)), .. })
            ) {
                self.again = true;
                return Status::Running;
            }
            self.remember(own, scope, State::Noted);
        }
        match self.recall(key) {
            Some(State::Acting(Some(result))) => return Status::replay(result, call, env),
            Some(State::Acting(None)) => {}
            _ => {
                self.trace_basis(|_| vec![call.canonical()]);
                self.effects.push(Effect::Start(Ticket(key), call.canonical()));
                self.remember(key, scope, State::Acting(None));
            }
        }
        self.note_wait(|_| term!("still_at", call));
        self.committed_at(own, scope, false, |_| Reason::new(Ground::Doing, call.clone()));
        Status::Running
    }

    /// Tries the plans that apply, by utility, until one does not fail.
    fn follow_plans(
        &mut self,
        key: u64,
        call: &Term,
        env: &mut Bindings,
        scope: &Scope,
    ) -> Result<Status, Stop> {
        let (Call { ways, mut trying }, mut is_new) = match self.recall(key) {
            Some(State::Calling(state)) => (state.clone(), false),
            _ => (Call { ways: self.applicable(call, scope)?, trying: 0 }, true),
        };
        let mut status = Status::Failed(term!("inapplicable", call.canonical()));
        while let Some(way @ Way { callee: Callee::Plan(plan), .. }) = ways.get(trying) {
            if is_new {
                self.remember(key, scope, State::Calling(Call { ways: ways.clone(), trying }));
                self.note(Note::Adopted { intention: way.head().clone() });
            }
            status = self.follow(*plan, way, call, env, &scope.inside(mix(key, trying as u64))?)?;
            if !matches!(status, Status::Failed(_)) {
                break;
            }
            (trying, is_new) = (trying + 1, true);
        }
        if !matches!(status, Status::Running) {
            self.state.memos.remove(&key);
        }
        Ok(status)
    }

    fn applicable(&self, call: &Term, scope: &Scope) -> Result<Arc<[Way]>, Stop> {
        let mut ways = Vec::new();
        for &callee in self.library.callees(call) {
            let Some(means) = self.means(callee) else { continue };
            let mut env = self.callee_bindings(callee, &means, scope);
            if env.unify_foreign(means.head, call) {
                self.add_ways(callee, &means, &env, &mut ways)?;
            }
        }
        Ok(by_utility(ways).collect())
    }

    /// Runs one individual plan, and on success binds the caller's variables in `call`.
    pub(crate) fn follow(
        &mut self,
        plan: PlanId,
        way: &Way,
        call: &Term,
        caller: &mut Bindings,
        scope: &Scope,
    ) -> Result<Status, Stop> {
        let mark = self.trail.mark();
        self.committed_at(mix(scope.key, part::NOTE), scope, true, |turn| Reason {
            plan: Some(plan),
            ..turn.proving(Ground::Plan, way.head(), &way.instance.args()[1])
        });
        let status = self.run_plan(plan, way, call, caller, scope)?;
        self.trail.back_to(mark, matches!(status, Status::Running));
        Ok(status)
    }

    fn run_plan(
        &mut self,
        plan: PlanId,
        way: &Way,
        call: &Term,
        caller: &mut Bindings,
        scope: &Scope,
    ) -> Result<Status, Stop> {
        let plan = &self.library.plans[plan];
        let mut env = self.bindings(plan, scope);
        // `Leader` or `Team` may have changed since the precondition held, so go part by part.
        let instance = env.import(&way.instance);
        let patterns =
            [&plan.head].into_iter().chain(plan.requires.as_ref().map(|goal| &goal.term));
        patterns.zip(instance.args()).for_each(|(pattern, part)| rebind(&mut env, pattern, part));
        let (outcome, cause) = match self.escape(plan, &mut env, scope)? {
            Some((outcome, answer)) => (outcome, answer.instance.canonical()),
            None => match self.walk(plan.body, &mut env, scope)? {
                Status::Running => return Ok(Status::Running),
                Status::Done => (Outcome::Achieved, term!("done")),
                Status::Failed(cause) => (Outcome::Unachievable, cause),
            },
        };
        let intention = env.resolve(&plan.head).canonical();
        self.note(Note::Dropped { intention: intention.clone(), outcome, cause: cause.clone() });
        Ok(Status::replay(
            &if outcome == Outcome::Unachievable { Err(cause) } else { Ok(intention) },
            call,
            caller,
        ))
    }

    /// The first of a plan's three escape conditions that is believed, with its variables bound.
    /// A plan is also unachievable once one of its aims is impossible.
    pub(crate) fn escape(
        &mut self,
        plan: &Plan,
        env: &mut Bindings,
        scope: &Scope,
    ) -> Result<Option<(Outcome, Answer)>, Stop> {
        let conditions = [
            (Outcome::Achieved, &plan.achieved),
            (Outcome::Unachievable, &plan.unachievable),
            (Outcome::Irrelevant, &plan.irrelevant),
        ];
        for (outcome, condition) in conditions {
            let Some(condition) = condition else { continue };
            if let Some(answer) = self.trigger(
                mix(mix(scope.key, part::ESCAPE), outcome as u64),
                scope,
                condition,
                env,
            )? {
                env.unify_foreign(&condition.term, &answer.instance);
                return Ok(Some((outcome, answer)));
            }
        }
        let aims = plan.effects.iter().chain(plan.achieved.as_ref().map(|goal| &goal.term));
        for (position, aim) in (3..).zip(aims).filter(|_| self.library.speaks_of_always) {
            let aim =
                Logic { term: aim.clone(), place: self.library.node(plan.body).place.clone() };
            let key = mix(mix(scope.key, part::ESCAPE), position);
            if let Some(answer) = self.impossibility(key, scope, &aim, env)? {
                return Ok(Some((Outcome::Unachievable, answer)));
            }
        }
        Ok(None)
    }

    /// Notes that a plan or goal went with the commitment that it served.
    pub(crate) fn abandon(&mut self, intention: Term) {
        self.note(Note::Dropped {
            intention,
            outcome: Outcome::Irrelevant,
            cause: term!("not_needed"),
        });
    }
}

/// Binds the free variables of `pattern` as in `instance`, passing over parts that differ.
fn rebind(env: &mut Bindings, pattern: &Term, instance: &Term) {
    match pattern {
        Term::Var(_) => drop(env.unify(pattern, instance)),
        _ if pattern.is_ground() => {}
        _ => consa_logic::deep(|| {
            pattern
                .args()
                .iter()
                .zip(instance.args())
                .for_each(|(part, value)| rebind(env, part, value))
        }),
    }
}

/// The ways, best first; of equals, the first written.
fn by_utility(mut ways: Vec<(f64, Way)>) -> impl Iterator<Item = Way> {
    ways.sort_by(|a, b| b.0.total_cmp(&a.0));
    ways.into_iter().map(|(_, way)| way)
}
