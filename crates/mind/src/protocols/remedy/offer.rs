//! What an agent makes of the breach that a negotiation is about.

use consa_logic::{Point, Stop, Strength, Term, term};

use super::moves::remedy;
use super::radar::Radar;
use crate::context::Cx;
use crate::program::{AgentId, Spacing, word};
use crate::wire::{Argument, Claim, Debate, Team};

/// The best remedy for the `pair` who negotiate, among the other members of their `team`.
pub(crate) fn best_remedy(
    cx: &Cx<'_>,
    radar: &Radar,
    pair: &Team,
    team: &[AgentId],
) -> Result<Option<Argument>, Stop> {
    let (Some(spacing), &[a, b]) =
        (pair.head.args().last().and_then(Spacing::of), &pair.members[..])
    else {
        return Ok(None);
    };
    let (space, place) = (cx.library.program.space, |agent| Some(radar.show(agent)?.position));
    let (Some(at_a), Some(at_b)) = (place(a), place(b)) else { return Ok(None) };
    let can_move = |agent| word::can_move(cx.name(agent));
    let is_free = |agent| cx.holds(&term!("~", can_move(agent))).map(|is_pinned| !is_pinned);
    let others =
        Vec::from_iter(team.iter().copied().filter(|&it| it != a && it != b).filter_map(place));
    let parties = [(a, at_a, is_free(a)?), (b, at_b, is_free(b)?)];
    let Some(moves) = remedy(parties, &others, spacing, space) else { return Ok(None) };
    let describe = |&(mover, spot): &(AgentId, Point)| {
        let length = space.distance(if mover == a { at_a } else { at_b }, spot).round();
        word::move_to(cx.name(mover), Term::list(spot.map(Term::from)), length)
    };
    let remedy = word::remedy(Term::list(moves.iter().map(describe)));
    let mut proposal = Argument::chain(cx.me, &[remedy], Strength::Low);
    // The proposer only assumes that the other can move.
    let assumed = |fact| Claim { fact, strength: Strength::Low, depth: 1, is_datum: false };
    proposal.claims.extend(moves.iter().map(|&(mover, _)| assumed(can_move(mover))));
    Ok(Some(proposal))
}

/// Believes `settled(A, B)` if the two are seen to be far enough apart before any remedy is agreed.
pub(crate) fn notice_mended(cx: &mut Cx<'_>, radar: &Radar, pair: &Team, debate: &Debate) {
    let ([a, b, constraint], &[first, second]) = (pair.head.args(), &pair.members[..]) else {
        return;
    };
    let (space, blips) = (cx.library.program.space, radar.show(first).zip(radar.show(second)));
    let gap = blips.map(|(first, second)| space.distance(first.position, second.position));
    let is_agreed = !debate.accepted.is_empty() && debate.floor.last().is_some_and(|it| it.is_for);
    if !is_agreed && gap.zip(Spacing::of(constraint)).is_some_and(|(gap, it)| gap >= it.least) {
        cx.reflect(word::settled(a, b));
    }
}
