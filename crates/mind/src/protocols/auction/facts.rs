//! An auction's state, as beliefs.

use consa_logic::{Belief, Key, Origin, Stop, Term, sym};

use crate::context::Cx;
use crate::program::{AgentId, word};

/// The `Name = Value` pairs of a list.
pub(super) fn pairs(list: &Term) -> impl Iterator<Item = &[Term; 2]> {
    list.items().filter_map(|pair| pair.split(sym!("=")))
}

/// Whether the world uses the part that defines the protocol's acts.
pub(super) fn can_trade(cx: &Cx<'_>) -> bool {
    cx.library.callees.contains_key(&word::winner::key())
}

/// A number of frames that a rule gives.
pub(super) fn frames_of(cx: &Cx<'_>, goal: Term) -> Result<Option<u32>, Stop> {
    Ok(cx.value_of(goal)?.and_then(|frames| frames.as_f64()).map(|frames| frames.ceil() as u32))
}

/// Believes what a host has said.
pub(super) fn learn(cx: &mut Cx<'_>, host: AgentId, fact: Term) {
    let by = cx.library.roster.name(host);
    cx.believe(Belief::new(fact, Origin::Told { by, source: by }, cx.now));
}

/// Forgets how an earlier auction of this name came out, and states what the rules need of the radio.
pub(super) fn begin_afresh(cx: &mut Cx<'_>, auction: &Term) {
    cx.forget(&word::result(auction, Term::Var(1)));
    cx.conclude(word::round_trip(cx.settings.link.round_trips(1)));
}

/// Withdraws all that the protocol states of an auction while it lasts.
pub(super) fn forget_auction(cx: &mut Cx<'_>, auction: &Term) {
    let stated = [
        word::auction::key(),
        word::terms::key(),
        word::status::key(),
        word::registered::key(),
        word::bid::key(),
        word::offered::key(),
    ];
    for Key { name, arity, .. } in stated {
        let args = (0..arity).map(|n| if n == 0 { auction.clone() } else { Term::Var(n) });
        cx.forget(&Term::new(name, args));
    }
}
