//! Tests that an agent may not be able to perform: finding out whether, and which (STAPLE,
//! section 3.1).

use consa_logic::{Answer, Bindings, Key, Stop, Term, modal, sym};

use super::scope::{Scope, Work};
use super::state::State;
use super::status::{Decision, Status};
use super::walker::{TeamSteps, Walker};
use crate::context::{Site, part};
use crate::program::{AgentId, Inquiry, Logic, NodeId, word};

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

impl Finding {
    /// What it means for a test of `goal`, in a step that has these `variables`.
    pub(crate) fn decision(
        &self,
        goal: &Logic,
        variables: &Term,
        env: &Bindings,
    ) -> Option<Decision> {
        match self {
            Self::Open => None,
            Self::NotSo(_) => Some(Ok([].into())),
            Self::Unknown => Some(Err(match env.resolve(&goal.term).canonical() {
                question if question.is_ground() => word::unknown(question),
                question => word::unanswered(question),
            })),
            Self::So(answer) => {
                let mut env = env.clone();
                env.unify_foreign(&goal.term, &answer.instance);
                Some(Ok([env.resolve(variables).canonical()].into()))
            }
        }
    }
}

/// The steps `Whether` and `Find`.
pub(super) fn inquire<'a, T: TeamSteps<'a>>(
    w: &mut Walker<'a, T>,
    node: NodeId,
    inquiry: &Inquiry,
    env: &mut Bindings,
    scope: &Scope,
) -> Result<Status, Stop> {
    let decision = match scope.work {
        Work::Team(..) => T::settle(w, (node, inquiry), env, scope)?,
        _ => settle_alone(w, node, &inquiry.goal, env, scope)?,
    };
    let answers = match decision {
        None => return Ok(Status::Running),
        Some(Err(cause)) => return Ok(Status::Failed(cause)),
        Some(Ok(answers)) => answers,
    };
    let (site, goal) = (scope.site_of(node), &inquiry.goal);
    match (answers.first(), inquiry.otherwise) {
        (Some(values), _) => {
            env.unify_foreign(&w.cx.library.node(node).variables, values);
            w.trace_test(site, scope, true, || env.resolve(&goal.term));
            w.walk(inquiry.then, env, scope)
        }
        (None, Some(otherwise)) => {
            w.trace_test(site, scope, true, || env.resolve(&goal.denial().term));
            w.walk(otherwise, env, scope)
        }
        (None, None) => Ok(Status::Failed(env.resolve(&goal.denial().term))),
    }
}

fn settle_alone<'a>(
    w: &mut Walker<'a, impl TeamSteps<'a>>,
    node: NodeId,
    goal: &Logic,
    env: &Bindings,
    scope: &Scope,
) -> Result<Option<Decision>, Stop> {
    let site = scope.site_of(node).at(part::TEST);
    if let Some(State::Chosen(answers)) = w.memos.recall(site) {
        return Ok(Some(Ok(answers.clone())));
    }
    let teammates = w.team(scope).map_or_else(Vec::new, |team| w.cx.audience(team));
    let finding = find_out(w, site, goal, &teammates, env, scope)?;
    let decision = finding.decision(goal, &w.cx.library.node(node).variables, env);
    match &decision {
        Some(Ok(answers)) => w.memos.remember(site, State::Chosen(answers.clone())),
        Some(Err(_)) => w.cx.doubt_all(),
        None => {}
    }
    Ok(decision)
}

/// Whether the agent has had to pursue the question at `site`.
pub(crate) fn is_asking<'a>(w: &Walker<'a, impl TeamSteps<'a>>, site: Site) -> bool {
    w.memos.peek(site.at(part::WORK)).is_some()
}

/// Settles a question from the agent's beliefs, or else pursues the goal of knowing the
/// answer. With no way to that goal, it asks each of the `last_resort` in turn.
pub(crate) fn find_out<'a>(
    w: &mut Walker<'a, impl TeamSteps<'a>>,
    site: Site,
    goal: &Logic,
    last_resort: &[AgentId],
    env: &Bindings,
    scope: &Scope,
) -> Result<Finding, Stop> {
    let (question, me) = (env.resolve(&goal.term).canonical(), w.cx.own_name());
    let believed = match w.cx.trigger(site.at(0_u64), goal, env)? {
        Some(answer) => Some(Finding::So(answer)),
        None if question.is_ground() => {
            w.cx.trigger(site.at(1_u64), &goal.denial(), env)?.map(Finding::NotSo)
        }
        None => None,
    };
    let asked = question.split(sym!("~")).map_or(&question, |[denied]| denied);
    let form = |name_if, name_ref, who: Term| match asked.is_ground() {
        true => Term::new(name_if, [who, asked.clone()]),
        false => Term::new(name_ref, [who, Term::Var(0), asked.clone()]),
    };
    let (pursuit, mut own) = (site.at(part::WORK), Bindings::new(question.variables()));
    // A goal to know that has been met is walked once more, so that it ends as achieved.
    if believed.is_none() || is_asking(w, site) {
        let knows = Logic {
            term: form(word::know_if::name(), word::know_ref::name(), me.clone()),
            ..goal.clone()
        };
        w.achieve(pursuit, &knows, &mut own.clone(), scope)?;
    }
    if let Some(finding) = believed {
        return Ok(finding);
    } else if matches!(w.memos.recall(pursuit), Some(State::Pursuing(goal)) if !goal.is_at_a_loss())
    {
        return Ok(Finding::Open);
    }
    let answer = form(word::inform_if::name(), word::inform_ref::name(), me);
    for &teammate in last_resort {
        let (who, attempt) = (w.cx.name(teammate), site.at(part::NOTE).at(teammate.0));
        let is_spent = match w.memos.recall(attempt) {
            Some(state) => matches!(state, State::Noted),
            None => w.cx.holds(&word::refused(&who, &answer, Term::Var(question.variables())))?,
        };
        let ask = form(word::ask_if::name(), word::ask_ref::name(), who);
        let outer = w.cx.doubt.enter();
        let is_open = !is_spent && w.speak(attempt, &ask, None, &mut own, scope)?.is_running();
        w.cx.doubt.leave(outer, false);
        if is_open {
            return Ok(Finding::Open);
        }
        w.memos.remember(attempt, State::Noted);
    }
    Ok(Finding::Unknown)
}

/// Clarification: whether the agent is finding out a condition that it can neither prove nor
/// disprove, and that it sees a way to learn.
pub(crate) fn is_clarifying<'a>(
    w: &mut Walker<'a, impl TeamSteps<'a>>,
    condition: &Logic,
    mut env: Bindings,
    scope: &Scope,
) -> Result<bool, Stop> {
    for (position, conjunct) in (0_u64..).zip(condition.term.operands(sym!(","))) {
        let goal = Logic { term: conjunct.clone(), place: condition.place.clone() };
        let is_askable = Key::of(conjunct).is_some_and(|key| !w.cx.library.program.computes(key))
            && !modal::is_modal(conjunct)
            && conjunct.name() != Some(sym!("\\+"));
        let site = scope.site.at(part::TEST).at(position);
        if is_askable && matches!(find_out(w, site, &goal, &[], &env, scope)?, Finding::Open) {
            return Ok(true);
        } else if !goal.bind(w.cx.reasoner(), &mut env)? {
            break;
        }
    }
    Ok(false)
}
