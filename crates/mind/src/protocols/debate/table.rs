//! The data on the table in a dispute, as beliefs that are nobody's.

use consa_logic::{
    Belief, BeliefBase, Frame, Key, Origin, Reasoner, Stop, Strength, Term, Topics, modal, sym,
};

use crate::context::Cx;
use crate::program::word;
use crate::protocols::hearsay::hearsay;
use crate::wire::{Datum, Dispute, Kind};

pub(crate) struct Table {
    beliefs: BeliefBase,
    now: Frame,
}

impl Table {
    pub(crate) fn of(cx: &Cx<'_>, dispute: &Dispute) -> Self {
        Self::with(cx, dispute, &[])
    }

    /// The table as it would be with more on it. The order in which data came makes no difference.
    pub(super) fn with(cx: &Cx<'_>, dispute: &Dispute, more: &[Datum]) -> Self {
        let mut data = Vec::from_iter(tabled(dispute).chain(more));
        data.sort_by_key(|Datum { belief, .. }| {
            (belief.frame, belief.strength, &belief.fact, belief.source())
        });
        let mut beliefs = BeliefBase::pooled();
        data.into_iter().for_each(|datum| beliefs.believe(&cx.library.program, as_weighed(datum)));
        Self { beliefs, now: dispute.question().1 }
    }

    pub(super) fn reasoner<'t>(&'t self, cx: &'t Cx<'_>) -> Reasoner<'t> {
        Reasoner { beliefs: &self.beliefs, now: self.now, ..cx.reasoner() }
    }

    pub(crate) fn upholds(&self, cx: &Cx<'_>, goal: &Term) -> Result<bool, Stop> {
        self.reasoner(cx).holds(goal)
    }
}

/// All that has been put on the table, and not been disowned by its source.
pub(super) fn tabled(dispute: &Dispute) -> impl Iterator<Item = &Datum> {
    let all = dispute.moves.iter().flat_map(|argument| &argument.evidence);
    let disowned = Vec::from_iter(all.clone().filter(|it| it.kind == Kind::Disowned));
    all.filter(move |datum| !disowned.iter().any(|it| covers(it, datum)))
}

/// Whether one datum says all that another does.
pub(super) fn covers(Datum { belief: known, kind }: &Datum, Datum { belief, .. }: &Datum) -> bool {
    let is_as_late = *kind != Kind::Dated || known.frame >= belief.frame;
    known.fact == belief.fact
        && (*kind == Kind::Common
            || known.source() == belief.source() && known.strength >= belief.strength && is_as_late)
}

/// A datum weighs what it does for the member who tabled it, so that all read one table alike.
pub(super) fn as_weighed(Datum { belief, kind }: &Datum) -> Belief {
    Belief {
        frame: if *kind == Kind::Dated { belief.frame } else { Frame(0) },
        origin: if *kind == Kind::Common { Origin::Given } else { belief.origin },
        ..belief.clone()
    }
}

/// One of the agent's beliefs, as it would be put on a table that was set in that frame.
pub(super) fn datum(cx: &Cx<'_>, belief: &Belief, since: Frame) -> Result<Datum, Stop> {
    let kind = match Key::of(&belief.fact) {
        _ if is_personal(cx, &belief.fact) => Kind::Personal,
        Some(key) if belief.in_view || cx.library.may_change(key) => Kind::Dated,
        _ => Kind::Timeless,
    };
    // What is in view is as it was when the table was set, so whoever speaks last gains nothing by it.
    let frame = if belief.in_view { belief.frame.max(since) } else { belief.frame };
    let is_authority = belief.strength < Strength::High
        && belief.source().is_none()
        && speaks_for(cx, &belief.fact)?;
    let told = Belief { frame, ..hearsay(cx, belief) };
    Ok(Datum { belief: if is_authority { told.at(Strength::High) } else { told }, kind })
}

/// A claim that the agent vouches for, though no datum of its own says so.
pub(crate) fn own_word(cx: &Cx<'_>, fact: Term, strength: Strength, kind: Kind) -> Datum {
    Datum { belief: hearsay(cx, &Belief::new(fact, Origin::Concluded, cx.now).at(strength)), kind }
}

/// The rule of evidence: what a member says of its own role or capability is high.
pub(super) fn speaks_for(cx: &Cx<'_>, fact: &Term) -> Result<bool, Stop> {
    cx.holds(&word::speaks_for(cx.own_name(), modal::atom(fact).0))
}

/// Whether a fact is of who this agent is, or mirrors its own commitments or radio.
pub(super) fn is_personal(cx: &Cx<'_>, fact: &Term) -> bool {
    cx.former_roles.reflected.contains(fact)
        || cx.roles.reflected.contains(fact)
        || Key::of(fact)
            .is_some_and(|key| [word::unreachable::key(), word::me::key()].contains(&key))
}

/// What the agent holds that may bear on a dispute and is not on the table.
pub(super) fn untold(cx: &Cx<'_>, dispute: &Dispute) -> Result<Vec<Datum>, Stop> {
    let ((goal, since), case) = (dispute.question(), dispute.case());
    let (topics, proposer) = (cx.library.program.topics(goal), cx.library.roster.name(case.by));
    // A disjunction may make any predicate bear on any other.
    let is_disjunctive = cx.beliefs.of(Key::disjunction()).next().is_some()
        || tabled(dispute).any(|it| Key::of(&it.belief.fact) == Some(Key::disjunction()));
    let readings = match is_disjunctive {
        true => cx.beliefs.readings(Topics::BELIEFS).collect(),
        false => cx.beliefs.bearing_on(&cx.library.program, goal),
    };
    let mut data = Vec::new();
    for belief in readings {
        // The proposer's word for its own claim is no evidence beside its case.
        let is_echo = belief.source() == Some(proposer)
            && case.claims.iter().any(|it| it.depth == 0 && it.fact == belief.fact);
        if !is_echo
            && (!modal::is_modal(&belief.fact) || belief.fact.name() == Some(word::always::name()))
        {
            data.push(datum(cx, belief, since)?);
        }
    }
    if topics.has(word::me::key()) {
        data.push(own_word(cx, word::me(cx.own_name()), Strength::High, Kind::Personal));
    }
    data.retain(|it| it.kind != Kind::Dated || it.belief.frame <= dispute.as_of);
    data.retain(|datum| is_new(dispute, datum));
    Ok(data)
}

pub(super) fn is_new(dispute: &Dispute, datum: &Datum) -> bool {
    !dispute.moves.iter().flat_map(|it| &it.evidence).any(|known| covers(known, datum))
}

/// What must be proved to deny a claim.
pub(super) fn denial(claim: &Term) -> Term {
    claim.split(sym!("\\+")).map_or_else(|| modal::contrary(claim), |[absent]| absent.clone())
}

pub(super) fn is_absence(claim: &Term) -> bool {
    claim.split::<1>(sym!("\\+")).is_some()
}
