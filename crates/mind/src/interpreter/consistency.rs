//! The check that a new commitment agrees with those held (STAPLE, section 2.4).

use consa_logic::{Stop, Strength, Term, modal, sym, term};

use super::state::State;
use super::walker::{Stance, TeamSteps, Walker};
use super::way::{aims, as_aim, believes_unable};
use crate::context::Cx;
use crate::program::{AgentId, word};

/// Why the agent will not do `call` for `asker`, if it will not. `aims` are what that would
/// commit it to, on `stack`.
pub(crate) fn objection<'a>(
    w: &mut Walker<'a, impl TeamSteps<'a>>,
    asker: AgentId,
    call: &Term,
    aims: &[Term],
    stack: u64,
) -> Result<Option<Term>, Stop> {
    let cx = &w.cx;
    let declines = || word::declines(cx.own_name(), cx.name(asker), call);
    let may_decline = cx.reasoner().speaks_of(word::declines::key());
    Ok(match w.stance {
        Some(Stance::Agree) => None,
        Some(Stance::Refuse) => Some(word::unwilling()),
        None if may_decline && cx.holds(&declines())? => Some(word::unwilling()),
        None if call.is_ground() && believes_unable(cx, call)? => Some(word::unable()),
        None => clash(w, aims, stack)?.map(|held| word::inconsistent(call, held)),
    })
}

/// A held commitment that the `wanted` goals would contradict or make impossible. The plans of the
/// adopting `stack` do not count, since a plan may undo on the way what it achieves in the end.
pub(super) fn clash<'a>(
    w: &mut Walker<'a, impl TeamSteps<'a>>,
    wanted: &[Term],
    stack: u64,
) -> Result<Option<Term>, Stop> {
    if wanted.is_empty() {
        return Ok(None);
    }
    let (cx, mut held) = (&mut w.cx, Vec::new());
    for (on_stack, state) in w.memos.iter() {
        match state {
            State::Pursuing(goal) => held.push(goal.goal.clone()),
            State::Keeping(goal) => held.push(goal.clone()),
            State::Calling(call) if on_stack != stack => held.extend(aims(cx, &call.intention())),
            _ => {}
        }
    }
    held.extend(w.teams.plans_beside(stack).flat_map(|plan| aims(cx, plan)));
    held.sort();
    held.dedup();
    let (wanted, held) = (literals(cx, wanted), literals(cx, &held));
    if let Some(contradicted) = held.iter().find(|goal| wanted.contains(&modal::contrary(goal))) {
        return Ok(Some(contradicted.clone()));
    } else if !cx.library.speaks_of_always {
        return Ok(None);
    }
    for goal in held {
        let mut clashes = would_preclude(cx, &wanted, &goal)?;
        for aim in &wanted {
            clashes = clashes || would_preclude(cx, std::slice::from_ref(&goal), aim)?;
        }
        if clashes {
            return Ok(Some(goal));
        }
    }
    Ok(None)
}

/// The ground literals that some goals ask for.
fn literals(cx: &Cx<'_>, goals: &[Term]) -> Vec<Term> {
    let literals = |goal: &Term| {
        let goal = modal::normalise(goal, cx.beliefs.owner());
        Vec::from_iter(goal.operands(sym!(",")).into_iter().map(as_aim))
    };
    goals.iter().flat_map(literals).filter(Term::is_ground).collect()
}

/// Whether `goal` would become impossible if the `supposed` facts held.
fn would_preclude(cx: &mut Cx<'_>, supposed: &[Term], goal: &Term) -> Result<bool, Stop> {
    let impossible = word::always(term!("~", goal));
    if cx.holds(&impossible)? {
        return Ok(false);
    }
    let facts = modal::conjoin(supposed.iter().cloned());
    cx.supposing(&facts, Strength::High, |reasoner| reasoner.holds(&impossible))
}
