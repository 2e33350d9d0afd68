//! What a player could have its agent do or say.

use consa_logic::{Bindings, Key, Origin, Stop, Term, modal, sym};

use super::commitments::Stack;
use super::input::Wish;
use super::turn::Turn;
use crate::context::Cx;
use crate::interpreter::{Stance, aims, ways_it_holds};
use crate::program::{Action, AgentId, Callee, variable, word};
use crate::wire::{Content, Message};

/// The most instances of one action, and the most other agents, that are offered to a player.
const OFFERED: usize = 24;

/// One way to reply to a message.
#[derive(Clone, Debug)]
pub struct Reply {
    /// What makes the mind reply so.
    pub wish: Wish,
    /// Whether it comes to yes or to no, if to either.
    pub polarity: Option<bool>,
    /// The value that it gives, if the message asked for one.
    pub referent: Option<Term>,
}

impl Reply {
    /// The answer that `what`, in `fact`, is `value`.
    fn giving(what: &Term, fact: &Term, value: &Term) -> Option<Self> {
        let mut env = Bindings::new(fact.variables().max(what.variables()));
        env.unify_foreign(what, value);
        let wish = Wish::Hold(Some(env.resolve(fact)).filter(Term::is_ground)?, Some(fact.clone()));
        Some(Self { wish, polarity: None, referent: Some(value.clone()) })
    }

    /// The answer `value`, if the message asks for one.
    pub fn naming(value: &Term, message: &Message) -> Option<Self> {
        let Content::Request { action, .. } = &message.content else { return None };
        let [_, what, fact] = action.split(word::inform_ref::name())?;
        Self::giving(what, fact, value)
    }
}

pub(super) fn replies_to(turn: &Turn<'_>, message: &Message) -> Vec<Reply> {
    let reply = |wish, polarity| Reply { wish, polarity, referent: None };
    let yes_or_no = |fact: &Term| {
        let hold = |fact, polarity| reply(Wish::Hold(fact, None), Some(polarity));
        vec![hold(fact.clone(), true), hold(modal::negate(fact), false)]
    };
    match &message.content {
        Content::Request { action, .. } if turn.w.cx.library.is_question(message.from, action) => {
            let mut replies = match (
                action.split(word::inform_if::name()),
                action.split(word::inform_ref::name()),
            ) {
                (Some([_, fact]), _) => yes_or_no(fact),
                (_, Some([_, what, fact])) => referents(turn, what, fact),
                _ => Vec::new(),
            };
            replies.push(reply(Wish::Take(Stance::Refuse), None));
            replies
        }
        Content::Inform { facts, answers: None, .. } => {
            yes_or_no(&modal::conjoin(facts.iter().map(|it| it.fact.clone())))
        }
        _ => vec![
            reply(Wish::Take(Stance::Agree), Some(true)),
            reply(Wish::Take(Stance::Refuse), Some(false)),
        ],
    }
}

pub(super) fn possibilities(turn: &Turn<'_>) -> Result<Vec<Wish>, Stop> {
    let (cx, others) = (&turn.w.cx, acquaintances(turn));
    let mut calls = feasible_actions(cx, cx.me)?;
    let mut facts = Vec::from_iter(calls.iter().flat_map(|call| aims(cx, call)));
    for &other in &others {
        for call in feasible_actions(cx, other)? {
            facts.extend(aims(cx, &call));
            calls.push(word::request(cx.name(other), call));
        }
    }
    let seen = cx.beliefs.iter().filter(|belief| {
        matches!(belief.origin, Origin::Perceived | Origin::Initial)
            && !modal::is_modal(&belief.fact)
            && belief.fact.name() != Some(word::acted::name())
            && Key::of(&belief.fact).is_some_and(|key| !cx.library.program.computes(key))
    });
    let seen = Vec::from_iter(seen.map(|belief| &belief.fact).take(OFFERED));
    for &other in &others {
        calls.extend(seen.iter().map(|&fact| word::inform(cx.name(other), fact)));
        calls.extend(facts.iter().map(|fact| word::ask_if(cx.name(other), modal::atom(fact).0)));
    }
    let plans =
        cx.library.plans.iter().filter(|plan| plan.team.as_ref().is_some_and(|it| !it.basic));
    let heads = plans
        .map(|plan| &plan.head)
        .filter(|&head| head.is_ground() && turn.w.teams.iter().all(|it| it.head() != head));
    calls.extend(heads.map(|head| word::propose(cx.library.roster.list(&others), head)));
    let mut wishes = Vec::new();
    for wish in calls.into_iter().map(Wish::Do).chain(cancellable(turn).map(Wish::Cancel)) {
        if !wishes.contains(&wish) {
            wishes.push(wish);
        }
    }
    Ok(wishes)
}

fn cancellable(turn: &Turn<'_>) -> impl Iterator<Item = Term> {
    let cx = &turn.w.cx;
    turn.stacks.list.iter().filter_map(|stack| match stack {
        Stack::Pwag(pwag)
            if pwag.from == cx.me && pwag.action.name() == Some(word::request::name()) =>
        {
            Some(pwag.action.clone())
        }
        Stack::Joint(id) => {
            let joint = turn.w.teams.find(*id).filter(|it| it.is_active() && it.is_led_by(cx))?;
            (!joint.teamwork(cx).basic).then(|| joint.head().clone())
        }
        _ => None,
    })
}

/// The other agents who are not believed lost, teammates first.
fn acquaintances(turn: &Turn<'_>) -> Vec<AgentId> {
    let (cx, mut others) = (&turn.w.cx, Vec::new());
    let teammates = turn.w.teams.iter().flat_map(|joint| joint.team().members.iter().copied());
    for other in teammates.chain((0..cx.library.roster.names().len() as u32).map(AgentId)) {
        if others.len() < OFFERED && other != cx.me && !cx.misses(other) && !others.contains(&other)
        {
            others.push(other);
        }
    }
    others
}

/// The actions that `agent` might do: each instance whose precondition is not believed false.
pub(super) fn feasible_actions(cx: &Cx<'_>, agent: AgentId) -> Result<Vec<Term>, Stop> {
    let mut calls = Vec::new();
    for action in &cx.library.actions {
        let envs = ways_to_do(cx, agent, action, None)?;
        calls.extend(envs.iter().map(|env| env.resolve(&action.head)).filter(Term::is_ground));
    }
    Ok(calls)
}

/// Whether the agent might do an action, or perform a speech act. It tells only what it believes.
pub(super) fn is_feasible(cx: &Cx<'_>, call: &Term) -> Result<bool, Stop> {
    match (cx.library.callees(call).first(), call.split(word::inform::name())) {
        (Some(&Callee::Action(place)), _) => {
            Ok(!ways_to_do(cx, cx.me, &cx.library.actions[place], Some(call))?.is_empty())
        }
        (_, Some([_, fact])) => cx.holds(fact),
        _ => Ok(true),
    }
}

/// The bindings with which an action's precondition is not believed false, for one call of it or for any.
fn ways_to_do(
    cx: &Cx<'_>,
    agent: AgentId,
    action: &Action,
    call: Option<&Term>,
) -> Result<Vec<Bindings>, Stop> {
    let mut env = Bindings::new(action.variables);
    env.unify(&variable::ME, &cx.name(agent));
    let fits = call.is_none_or(|call| env.unify_foreign(&action.head, call));
    let mut envs = Vec::from_iter(fits.then_some(env));
    for conjunct in action.requires.iter().flat_map(|it| it.term.operands(sym!(","))) {
        for env in std::mem::take(&mut envs) {
            let ways = ways_it_holds(cx, conjunct, &env)?;
            if ways.is_empty() && !is_ruled_out(cx, &env.resolve(conjunct)) {
                envs.push(env);
            }
            envs.extend(ways);
        }
        envs.truncate(OFFERED);
    }
    Ok(envs)
}

/// Whether a goal that cannot be proved is also known not to hold.
fn is_ruled_out(cx: &Cx<'_>, goal: &Term) -> bool {
    let is_computed = goal.name() == Some(sym!("\\+"))
        || Key::of(goal).is_none_or(|key| cx.library.program.computes(key));
    goal.is_ground() && (is_computed || cx.holds(&modal::negate(goal)) == Ok(true))
}

/// The answers that could be given to a question for a value: those believed, and the values
/// that stand in the same place in the agent's other beliefs. If one is an agent, so may all be.
fn referents(turn: &Turn<'_>, what: &Term, fact: &Term) -> Vec<Reply> {
    let (cx, mut fresh) = (&turn.w.cx, fact.variables().max(what.variables()));
    let like = fact.map_args(|arg| {
        fresh += 1;
        if arg == what { what.clone() } else { Term::Var(fresh) }
    });
    let answers = [fact, &like]
        .into_iter()
        .flat_map(|goal| cx.reasoner().all(what, goal).unwrap_or_default());
    let mut values = Vec::from_iter(answers.map(|answer| answer.instance));
    if fact.name() == Some(word::actor::name())
        || values.iter().any(|it| cx.library.roster.id(it).is_some())
    {
        values.extend(acquaintances(turn).into_iter().chain([cx.me]).map(|agent| cx.name(agent)));
    }
    values.iter().take(2 * OFFERED).filter_map(|value| Reply::giving(what, fact, value)).collect()
}
