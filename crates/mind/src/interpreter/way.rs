//! Plans, actions and speech acts, as means to an end.

use std::sync::Arc;

use consa_logic::{Bindings, Key, Stop, Term, sym, term};

use crate::context::Cx;
use crate::program::{
    Act, Action, Callee, Library, Logic, Plan, Quantity, if_askable, variable, word,
};
use crate::wire::Team;

/// One way to carry out a call or to reach a goal.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Way {
    pub(super) callee: Callee,
    /// The callee's head and precondition, with the values under which it applies.
    pub(super) instance: Term,
}

/// Steps to take in order. Each but the last makes way for a later one.
pub(crate) type Route = Arc<[Way]>;

/// What plans, actions and acts have in common.
pub(super) struct Means<'l> {
    callee: Callee,
    pub(super) head: &'l Term,
    variables: u32,
    pub(super) requires: Option<&'l Logic>,
    pub(super) effects: &'l [Term],
    utility: Option<&'l Quantity>,
}

impl Way {
    pub(super) fn head(&self) -> &Term {
        &self.instance.args()[0]
    }

    pub(super) fn requires(&self) -> &Term {
        &self.instance.args()[1]
    }

    /// The variables of its callee, as it binds them.
    fn bindings<'l>(&self, cx: &Cx<'l>) -> Option<(Means<'l>, Bindings)> {
        let means = Means::of(cx.library, self.callee)?;
        let mut env = means.bindings(cx, None);
        env.unify_foreign(&means.template(), &self.instance);
        Some((means, env))
    }

    pub(super) fn effects(&self, cx: &Cx<'_>) -> Vec<Term> {
        let Some((means, env)) = self.bindings(cx) else { return Vec::new() };
        let effects = means.effects.iter().filter_map(|it| cx.library.sums.resolve(it, &env).ok());
        effects.map(|it| it.canonical()).collect()
    }

    /// How long an action takes, as far as the agent can tell.
    pub(super) fn frames(&self, cx: &Cx<'_>) -> f64 {
        let (Callee::Action(action), Some((_, env))) = (self.callee, self.bindings(cx)) else {
            return 1.0;
        };
        cx.figure(cx.library.actions[action].takes.as_ref(), &env).ok().flatten().unwrap_or(1.0)
    }

    /// Its rank among others.
    pub(super) fn utility(&self, cx: &Cx<'_>, team: Option<&Team>) -> Result<f64, Stop> {
        let means = Means::of(cx.library, self.callee).filter(|means| means.utility.is_some());
        let Some(means) = means else { return Ok(0.0) };
        let mut env = means.bindings(cx, team);
        env.unify_foreign(&means.template(), &self.instance);
        Ok(cx.figure(means.utility, &env)?.unwrap_or_default())
    }
}

impl<'l> Means<'l> {
    pub(super) fn of(library: &'l Library, callee: Callee) -> Option<Self> {
        let (head, &variables, requires, effects, utility) = match callee {
            Callee::Plan(plan) | Callee::Team(plan) => {
                let Plan { head, variables, requires, effects, utility, .. } = &library.plans[plan];
                (head, variables, requires, effects, utility.as_ref())
            }
            Callee::Action(action) => {
                let Action { head, variables, requires, effects, utility, .. } =
                    &library.actions[action];
                (head, variables, requires, effects, utility.as_ref())
            }
            Callee::Act(act) => {
                let Act { head, variables, requires, effects, .. } = &library.acts[act];
                (head, variables, requires, effects, None)
            }
            Callee::Builtin(_) => return None,
        };
        Some(Self { callee, head, variables, requires: requires.as_ref(), effects, utility })
    }

    /// Fresh variables for it.
    pub(super) fn bindings(&self, cx: &Cx<'_>, team: Option<&Team>) -> Bindings {
        if let Callee::Plan(plan) = self.callee {
            return cx.bindings(&cx.library.plans[plan], team);
        }
        let mut env = Bindings::new(self.variables);
        env.unify(&variable::ME, &cx.own_name());
        env
    }

    fn template(&self) -> Term {
        word::way(self.head, self.requires.map_or(term!("true"), |it| it.term.clone()))
    }

    /// Adds each way in which it applies, given `env`, with its utility.
    fn add_ways(
        &self,
        cx: &Cx<'_>,
        env: &Bindings,
        ways: &mut Vec<(f64, Way)>,
    ) -> Result<(), Stop> {
        let template = env.resolve(&self.template());
        let instances = match self.requires {
            Some(requires) => {
                let answers = cx.reasoner().all(&template, &template.args()[1]);
                let answers = answers.map_err(|stop| requires.locate(stop))?;
                answers.into_iter().map(|answer| answer.instance).collect()
            }
            None => vec![template.clone()],
        };
        for instance in instances {
            let mut env = env.clone();
            env.unify_foreign(&template, &instance);
            let utility = cx.figure(self.utility, &env)?.unwrap_or_default();
            ways.push((utility, Way { callee: self.callee, instance: instance.canonical() }));
        }
        Ok(())
    }
}

/// The ways to carry out a call, best first; of equals, the first written.
pub(super) fn applicable(
    cx: &Cx<'_>,
    call: &Term,
    team: Option<&Team>,
) -> Result<Arc<[Way]>, Stop> {
    let mut ways = Vec::new();
    for means in means_for(cx, call) {
        let mut env = means.bindings(cx, team);
        if env.unify_foreign(means.head, call) {
            means.add_ways(cx, &env, &mut ways)?;
        }
    }
    ways.sort_by(|a, b| b.0.total_cmp(&a.0));
    Ok(ways.into_iter().map(|(_, way)| way).collect())
}

/// The means that a call may name, at a glance.
fn means_for<'a>(cx: &Cx<'a>, call: &Term) -> impl Iterator<Item = Means<'a>> {
    let library = cx.library;
    let named = library.callees(call).iter().filter_map(move |&it| Means::of(library, it));
    named.filter(|means| !Bindings::clash(means.head, call))
}

/// What an action would bring about if it were done now.
pub(super) fn effects_of(cx: &Cx<'_>, call: &Term) -> Result<Vec<Term>, Stop> {
    let ways = if_askable(applicable(cx, call, None), Default::default())?;
    Ok(ways.first().map_or_else(|| aims(cx, call), |way| way.effects(cx)))
}

/// The ground effects that doing `call` is meant to have.
pub(crate) fn aims(cx: &Cx<'_>, call: &Term) -> Vec<Term> {
    let mut aims = Vec::new();
    for means in means_for(cx, call) {
        let achieved = match means.callee {
            Callee::Plan(plan) | Callee::Team(plan) => cx.library.plans[plan].achieved.as_ref(),
            _ => None,
        };
        if achieved.is_none() && means.effects.is_empty() {
            continue;
        }
        let mut env = means.bindings(cx, None);
        if env.unify_foreign(means.head, call) {
            let written = means.effects.iter().chain(achieved.map(|goal| &goal.term));
            aims.extend(written.map(|aim| env.resolve(aim)));
        }
    }
    aims.retain(Term::is_ground);
    aims
}

/// To want that nothing shows `p` is to want `p` false.
pub(super) fn as_aim(goal: &Term) -> Term {
    goal.split(sym!("\\+")).map_or_else(|| goal.clone(), |[unwanted]| term!("~", unwanted))
}

/// Whether the agent believes that it cannot do `call`.
pub(super) fn believes_unable(cx: &Cx<'_>, call: &Term) -> Result<bool, Stop> {
    let key = Key { negative: true, ..word::can::key() };
    Ok(cx.reasoner().speaks_of(key) && cx.holds(&term!("~", word::can(cx.own_name(), call)))?)
}
