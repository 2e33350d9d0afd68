//! What an agent makes of the breach that a negotiation is about.

use consa_logic::{Answer, Bindings, Point, Stop, Strength, Term, term};

use super::moves::remedy;
use super::radar::Radar;
use crate::context::Cx;
use crate::program::{AgentId, Spacing, word};
use crate::wire::{Argument, Claim, Debate, Team};

/// One party's part in a remedy: what is said of it, its cost, and the ability that the proposer only assumes.
struct Part {
    said: Term,
    cost: f64,
    assumes: Term,
}

/// The cheapest remedy for the `pair` who negotiate: the moves that would part them among the other
/// members of their `team`, or one that the world's rules give.
pub(crate) fn best_remedy(
    cx: &Cx<'_>,
    radar: &Radar,
    pair: &Team,
    team: &[AgentId],
) -> Result<Option<Argument>, Stop> {
    let mut remedies = Vec::from_iter(by_moving(cx, radar, pair, team)?);
    for &party in
        pair.members.iter().filter(|_| cx.library.program.defines(word::remedy_for::key()))
    {
        for (work, cost) in stated_remedies(cx, party, &pair.head.args()[2])? {
            let (said, assumes) =
                (word::would_do(cx.name(party), &work), word::can(cx.name(party), work));
            remedies.push(vec![Part { said, cost, assumes }]);
        }
    }
    let cost = |parts: &[Part]| parts.iter().map(|it| it.cost).sum::<f64>();
    Ok(remedies.into_iter().min_by(|a, b| cost(a).total_cmp(&cost(b))).map(|parts| {
        let remedy = word::remedy(Term::list(parts.iter().map(|it| it.said.clone())));
        let mut proposal = Argument::chain(cx.me, &[remedy], Strength::Low);
        let assumed = |it: Part| Claim {
            fact: it.assumes,
            strength: Strength::Low,
            depth: 1,
            is_datum: false,
        };
        proposal.claims.extend(parts.into_iter().map(assumed));
        proposal
    }))
}

/// What the world's `remedy/4` says that a party could do for a goal, and at what cost.
pub(crate) fn stated_remedies(
    cx: &Cx<'_>,
    party: AgentId,
    goal: &Term,
) -> Result<Vec<(Term, f64)>, Stop> {
    let (work, cost, mut env) = (Term::Var(0), Term::Var(1), Bindings::new(2));
    let stated = word::remedy_for(cx.name(party), env.import(goal), &work, &cost);
    let able = term!("\\+", term!("~", word::can(cx.name(party), &work)));
    let answers = cx.reasoner().all(&term!("-", work, cost), &term!(",", stated, able))?;
    let read =
        |Answer { instance, .. }| Some((instance.args()[0].clone(), instance.args()[1].as_f64()?));
    Ok(answers.into_iter().filter_map(read).filter(|it| it.0.is_ground()).collect())
}

/// A move costs its length in metres.
fn by_moving(
    cx: &Cx<'_>,
    radar: &Radar,
    pair: &Team,
    team: &[AgentId],
) -> Result<Option<Vec<Part>>, Stop> {
    let (Some(spacing), &[a, b]) =
        (pair.head.args().last().and_then(Spacing::of), &pair.members[..])
    else {
        return Ok(None);
    };
    let (space, place) = (cx.library.program.space, |agent| Some(radar.show(agent)?.position));
    let (Some(at_a), Some(at_b)) = (place(a), place(b)) else { return Ok(None) };
    let can_move = |agent| word::can_move(cx.name(agent));
    let is_free = |agent| cx.holds(&term!("~", can_move(agent))).map(|is_pinned| !is_pinned);
    let is_in_the_way = |&it: &AgentId| it != a && it != b && !spacing.is_tether;
    let others = Vec::from_iter(team.iter().copied().filter(is_in_the_way).filter_map(place));
    let parties = [(a, at_a, is_free(a)?), (b, at_b, is_free(b)?)];
    let Some(moves) = remedy(parties, &others, spacing, space) else { return Ok(None) };
    let describe = |&(mover, spot): &(AgentId, Point)| {
        let length = space.distance(if mover == a { at_a } else { at_b }, spot).round();
        let said = word::move_to(cx.name(mover), Term::list(spot.map(Term::from)), length);
        Part { said, cost: length, assumes: can_move(mover) }
    };
    Ok(Some(moves.iter().map(describe).collect()))
}

/// Believes `settled(A, B)` if the two are seen to keep their distance before any remedy is agreed.
pub(crate) fn notice_mended(cx: &mut Cx<'_>, radar: &Radar, pair: &Team, debate: &Debate) {
    let ([a, b, constraint], &[first, second]) = (pair.head.args(), &pair.members[..]) else {
        return;
    };
    let (space, blips) = (cx.library.program.space, radar.show(first).zip(radar.show(second)));
    let gap = blips.map(|(first, second)| space.distance(first.position, second.position));
    let is_agreed = !debate.accepted.is_empty() && debate.floor.last().is_some_and(|it| it.is_for);
    if !is_agreed && gap.zip(Spacing::of(constraint)).is_some_and(|(gap, it)| it.allows(gap)) {
        cx.reflect(word::settled(a, b));
    }
}
