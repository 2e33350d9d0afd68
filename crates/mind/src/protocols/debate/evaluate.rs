//! What a teammate's argument, and a team's verdict, do to the agent's own beliefs.

use std::collections::BTreeSet;
use std::sync::Arc;

use consa_logic::{
    Answer, Belief, Bound, Origin, Proof, Reasoner, Stop, Strength, Term, Topics, modal,
};

use super::moves::Reply;
use super::table::{Table, denial, is_absence, tabled};
use super::toulmin::argument_for;
use crate::context::Cx;
use crate::explain::Note;
use crate::program::{AgentId, word};
use crate::wire::{Argument, Datum, Dispute, Kind};

/// Logs the conflict between a case and what the agent holds, if there is one: the point at which
/// its objection strikes, or else a conclusion against which it has only weaker evidence.
pub(crate) fn note_conflict(
    cx: &mut Cx<'_>,
    dispute: &Dispute,
    replies: &[Reply],
) -> Result<(), Stop> {
    if let Some(Argument { claims, claim, against: Some(against), .. }) =
        replies.iter().map(|it| &*it.argument).find(|it| it.against.is_some())
    {
        let table = Table::of(cx, dispute);
        let is_denied = |fact: &&Term| {
            !is_absence(fact) && table.upholds(cx, &modal::contrary(fact)) == Ok(true)
        };
        let deepest = claims.iter().map(|it| &it.fact).rfind(is_denied);
        let (claim, against) = deepest
            .map_or((against.clone(), claim.clone()), |it| (modal::contrary(it), it.clone()));
        cx.note(Note::Conflict { claim, against });
        return Ok(());
    }
    for claim in dispute.case().claims.iter().filter(|it| !it.is_datum && it.fact.is_ground()) {
        if cx.holds(&denial(&claim.fact))? {
            cx.note(Note::Conflict { claim: claim.fact.clone(), against: denial(&claim.fact) });
            break;
        }
    }
    Ok(())
}

/// The agent's own argument for one of the claims, if its support is better: stronger, or as strong
/// and with a datum that the world's `better/2` prefers to one of theirs, and puts below none. What it
/// has from one of the other `hearers` is for that one to offer.
pub(crate) fn improvement(
    cx: &Cx<'_>,
    theirs: &Argument,
    hearers: &[AgentId],
) -> Result<Option<Argument>, Stop> {
    let is_theirs_to_offer =
        |source| hearers.iter().any(|&it| it != cx.me && cx.library.roster.name(it) == source);
    let has_preferences = cx.library.program.defines(word::better::key());
    for claim in theirs.claims.iter().filter(|claim| !claim.is_datum && !is_absence(&claim.fact)) {
        if claim.strength == Strength::High && !has_preferences {
            continue;
        }
        let Some(own) = argument_for(cx, &claim.fact)?.filter(|own| own.strength >= claim.strength)
        else {
            continue;
        };
        let news: Vec<&Belief> = own
            .data()
            .filter(|datum| theirs.data().all(|known| known.fact != datum.fact))
            .filter(|datum| !datum.source().is_some_and(is_theirs_to_offer))
            .collect();
        let mut is_better = own.strength > claim.strength && !news.is_empty();
        for datum in news {
            let (mut outdoes, mut is_outdone) = (false, false);
            for known in theirs.data() {
                outdoes |= cx.holds(&word::better(&datum.fact, &known.fact))?;
                is_outdone |= cx.holds(&word::better(&known.fact, &datum.fact))?;
            }
            is_better |= outdoes && !is_outdone;
        }
        if is_better {
            return Ok(Some(own));
        }
    }
    Ok(None)
}

/// Takes the data of some arguments as hearsay. Which of them prevail is for the agent's reasoner to say.
pub(crate) fn absorb(cx: &mut Cx<'_>, arguments: &[Arc<Argument>]) {
    for argument in arguments.iter().filter(|it| it.by != cx.me).collect::<Vec<_>>() {
        argument.data().for_each(|datum| cx.believe(datum.clone()));
    }
    for Datum { belief, .. } in
        arguments.iter().flat_map(|it| &it.evidence).filter(|it| it.kind == Kind::Disowned)
    {
        cx.beliefs.withdraw(&cx.library.program, &belief.fact, |it| it.source() == belief.source());
    }
}

/// The same for all that is on a table, whose conflicts are being settled already.
pub(crate) fn absorb_table(cx: &mut Cx<'_>, dispute: &Dispute) {
    let before = cx.beliefs.checkpoint();
    absorb(cx, &dispute.moves);
    cx.beliefs.hush(before);
}

/// Brings the agent's view of a claim into line with its team's verdict. The data alone do that,
/// unless one was personal or not worth saying, or the agent takes a timeless fact to have changed.
pub(crate) fn abide_by(cx: &mut Cx<'_>, dispute: &Dispute) -> Result<(), Stop> {
    let (table, case) = (Table::of(cx, dispute), dispute.case());
    let facts = BTreeSet::from_iter(tabled(dispute).map(|it| &it.belief.fact));
    let has_rival =
        |fact: &&&Term| table.reasoner(cx).rivals(fact).iter().any(|it| facts.contains(it));
    let mut contested = BTreeSet::from_iter(facts.iter().filter(has_rival).map(|&it| it.clone()));
    let claims = case
        .claims
        .iter()
        .filter(|it| it.depth == 0 && it.fact.is_ground() && !is_absence(&it.fact));
    contested.extend(claims.flat_map(|it| [it.fact.clone(), denial(&it.fact)]));
    for (claim, _) in cx.beliefs.defeats() {
        if contested.contains(&claim) && table.upholds(cx, &claim)? {
            cx.forget(&word::defeated(claim));
        }
    }
    // To set one side aside may leave the other standing, so each is looked at twice.
    for _ in 0..2 {
        let mut is_in_line = true;
        for claim in &contested {
            if cx.holds(claim)? && !table.upholds(cx, claim)? {
                is_in_line = false;
                defeat(cx, claim)?;
            }
        }
        if is_in_line {
            break;
        }
    }
    let possible = Reasoner { bound: Bound::Possible, ..table.reasoner(cx) };
    let overlooked = |it: &&Arc<Argument>| {
        it.against.as_ref().is_some_and(is_absence) && possible.holds(&it.claim) == Ok(true)
    };
    for objection in Vec::from_iter(dispute.moves.iter().filter(overlooked)) {
        if cx.holds(objection.against.as_ref().expect("it attacks"))? {
            take_on_trust(cx, objection)?;
        }
    }
    Ok(())
}

/// Believes a claim that follows only from where its speaker stands.
pub(super) fn take_on_trust(cx: &mut Cx<'_>, theirs: &Argument) -> Result<(), Stop> {
    if theirs.claim.is_ground() && !cx.holds(&theirs.claim)? {
        let by = cx.library.roster.name(theirs.by);
        let claim = Belief::new(theirs.claim.clone(), Origin::Told { by, source: by }, cx.now);
        let support = Some(theirs.data().map(|datum| datum.fact.clone()).collect());
        cx.believe(Belief { support, ..claim.at(theirs.strength) });
    }
    Ok(())
}

/// Sets aside every proof of a goal that the agent now has, until new evidence arrives.
pub(super) fn defeat(cx: &mut Cx<'_>, goal: &Term) -> Result<(), Stop> {
    for answer in cx.reasoner().all(goal, goal)? {
        cx.conclude(word::defeated(answer.instance));
    }
    Ok(())
}

/// Lifts each defeat whose claim has newer evidence, or would no longer stand without it.
pub(crate) fn review_defeats(cx: &mut Cx<'_>, changed: Topics) -> Result<(), Stop> {
    for (claim, since) in cx.beliefs.defeats() {
        let topics = cx.library.program.topics(&claim);
        cx.watch(topics);
        if topics.meets(changed) {
            let marked = cx.beliefs.checkpoint();
            cx.forget(&word::defeated(&claim));
            let possible = Reasoner { bound: Bound::Possible, ..cx.reasoner().explaining() };
            let is_old =
                |answer: Answer| Proof::data(&answer.proofs).iter().all(|it| it.frame <= since);
            if possible.best(&claim, &claim)?.is_some_and(is_old) {
                cx.beliefs.roll_back(&cx.library.program, marked);
            }
        }
    }
    Ok(())
}
