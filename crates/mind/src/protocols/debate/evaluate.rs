//! Evaluating a teammate's argument (CONSA, figure 2), and giving way to one.

use std::cmp::Reverse;

use consa_logic::{Belief, Key, Proof, Reasoner, Stop, Strength, Term, Topics, modal, sym};

use super::toulmin::argument_for;
use crate::context::Cx;
use crate::program::word;
use crate::wire::{Argument, Claim};

/// How an argument stands with one agent's beliefs.
#[derive(Default)]
pub(crate) struct Evaluation {
    /// Each of its claims that the agent holds the contrary of, with that contrary.
    pub(crate) conflicts: Vec<(Term, Term)>,
    /// The agent's arguments that are strictly stronger than a claim of it, strongest first.
    pub(crate) objections: Vec<Argument>,
}

/// What must be proved to deny a claim.
fn denial(claim: &Term) -> Term {
    claim.split(sym!("\\+")).map_or_else(|| modal::contrary(claim), |[absent]| absent.clone())
}

/// Compares each claim of a teammate's argument with what the agent believes.
pub(crate) fn evaluate(cx: &mut Cx<'_>, theirs: &Argument) -> Result<Evaluation, Stop> {
    let mut evaluation = Evaluation::default();
    for claim in &theirs.claims {
        oppose(cx, claim, &mut evaluation, |objection| objection)?;
    }
    if evaluation.conflicts.is_empty() {
        for leaf in theirs
            .leaves()
            .filter(|leaf| leaf.fact.is_ground() && leaf.fact.name() != Some(sym!("\\+")))
        {
            oppose_implications(cx, leaf, theirs, &mut evaluation)?;
        }
    }
    evaluation.objections.sort_by_key(|objection| Reverse(objection.strength));
    for objection in &mut evaluation.objections {
        objection.is_for = !theirs.is_for;
    }
    Ok(evaluation)
}

/// Compares one claim with the agent's own. A tie lets it pass.
fn oppose(
    cx: &Cx<'_>,
    claim: &Claim,
    evaluation: &mut Evaluation,
    extend: impl Fn(Argument) -> Argument,
) -> Result<(), Stop> {
    let contrary = argument_for(cx, &denial(&claim.fact))?;
    let Some(own) =
        contrary.clone().map_or_else(|| other_reading(cx, claim), |own| Ok(Some(own)))?
    else {
        return Ok(());
    };
    // Any evidence beats the want of it, and a source beats its own report when that comes back.
    let prevails = own.strength > claim.strength.min(cx.settings.hearsay)
        || claim.fact.name() == Some(sym!("\\+"))
        || claim.datum.as_ref().is_some_and(|datum| datum.source() == Some(cx.beliefs.owner()));
    if prevails || contrary.is_some() && !is_later_news(cx, claim, &own) {
        evaluation.conflicts.push((claim.fact.clone(), own.claim.clone()));
    }
    if prevails {
        evaluation.objections.push(extend(Argument { against: Some(claim.fact.clone()), ..own }));
    }
    Ok(())
}

/// The agent's argument for another value of a changing fact.
fn other_reading(cx: &Cx<'_>, claim: &Claim) -> Result<Option<Argument>, Stop> {
    let key = Key::of(&claim.fact)
        .filter(|key| Some(key.name) == claim.fact.name() && claim.datum.is_some());
    let Some((key, changing)) = key.and_then(|key| Some((key, cx.library.program.changing(key)?)))
    else {
        return Ok(None);
    };
    let args = (0..key.arity).zip(claim.fact.args()).zip(&changing.subject);
    let any_value = Term::new(
        key.name,
        args.map(|((n, arg), &is_subject)| if is_subject { arg.clone() } else { Term::Var(n) }),
    );
    Ok(argument_for(cx, &any_value)?.filter(|own| own.claim != claim.fact))
}

/// Whether a datum only brings a changing fact up to date.
fn is_later_news(cx: &Cx<'_>, claim: &Claim, own: &Argument) -> bool {
    let changes =
        Key::of(&claim.fact).is_some_and(|key| cx.library.program.changing(key).is_some());
    changes
        && claim.datum.as_ref().is_some_and(|datum| own.data().all(|held| held.frame < datum.frame))
}

/// One round of implications: what the rules would conclude directly from a leaf.
fn oppose_implications(
    cx: &mut Cx<'_>,
    leaf: &Claim,
    theirs: &Argument,
    evaluation: &mut Evaluation,
) -> Result<(), Stop> {
    let heads = Key::of(&leaf.fact).map_or(&[][..], |key| cx.library.program.consequences(key));
    if heads.is_empty() {
        return Ok(());
    }
    let conclusions = |reasoner: Reasoner<'_>| -> Result<Vec<_>, Stop> {
        // A rule that needs its caller to bind its head implies nothing in particular.
        let answers = heads.iter().flat_map(|head| reasoner.all(head, head).unwrap_or_default());
        Ok(answers.filter(|answer| answer.instance.is_ground()).collect())
    };
    let before = conclusions(cx.reasoner())?;
    let after = cx.supposing(&leaf.fact, leaf.strength, conclusions)?;
    let (denied, refuted) = (denial(&leaf.fact), denial(&theirs.claim));
    let mut refutes = None;
    for implied in after
        .into_iter()
        .filter(|implied| before.iter().all(|known| known.instance != implied.instance))
    {
        let claim =
            Claim { fact: implied.instance, strength: implied.strength, depth: 0, datum: None };
        if !cx.holds(&denial(&claim.fact))? {
            continue;
        }
        // To deny what a leaf implies is to deny the leaf, and perhaps by a warrant the conclusion.
        let refutes = match refutes {
            Some(known) => known,
            None => *refutes.insert(
                denied != refuted
                    && cx
                        .supposing(&denied, Strength::High, |reasoner| reasoner.holds(&refuted))?,
            ),
        };
        oppose(cx, &claim, evaluation, |own| {
            let undercut =
                Argument { against: Some(leaf.fact.clone()), ..own.therefore(denied.clone()) };
            if refutes {
                Argument {
                    against: Some(theirs.claim.clone()),
                    ..undercut.therefore(refuted.clone())
                }
            } else {
                undercut
            }
        })?;
    }
    Ok(())
}

/// The agent's own argument for one of the claims, if its support is better: stronger, or as
/// strong and with a datum that the world's `better/2` prefers.
pub(crate) fn improvement(cx: &Cx<'_>, theirs: &Argument) -> Result<Option<Argument>, Stop> {
    let has_preferences = cx.library.program.defines(word::better::key());
    for claim in theirs
        .claims
        .iter()
        .filter(|claim| claim.datum.is_none() && claim.fact.name() != Some(sym!("\\+")))
    {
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
            .collect();
        let mut is_better = own.strength > claim.strength && !news.is_empty();
        for (datum, known) in
            news.iter().flat_map(|datum| theirs.data().map(move |known| (datum, known)))
        {
            is_better = is_better || cx.holds(&word::better(&datum.fact, &known.fact))?;
        }
        if is_better {
            return Ok(Some(own));
        }
    }
    Ok(None)
}

/// Gives way to an argument: believes its data, and defeats whatever contradicts it.
pub(crate) fn accept(cx: &mut Cx<'_>, theirs: &Argument) -> Result<(), Stop> {
    for claim in &theirs.claims {
        cx.forget(&word::defeated(&claim.fact));
        defeat(cx, &denial(&claim.fact))?;
    }
    if let Some(against) =
        theirs.against.as_ref().filter(|against| against.name() != Some(sym!("\\+")))
    {
        defeat(cx, against)?;
    }
    if theirs.by != cx.me {
        theirs.data().for_each(|datum| cx.believe(datum.clone()));
    }
    Ok(())
}

/// One who gives way in a debate also sets aside its other readings of the changing facts cited.
pub(crate) fn yield_readings(cx: &mut Cx<'_>, theirs: &Argument) -> Result<(), Stop> {
    for claim in &theirs.claims {
        if let Some(own) = other_reading(cx, claim)? {
            defeat(cx, &own.claim)?;
        }
    }
    Ok(())
}

/// Sets aside every proof of a goal that the agent now has, until new evidence arrives.
pub(crate) fn defeat(cx: &mut Cx<'_>, goal: &Term) -> Result<(), Stop> {
    for answer in cx.reasoner().all(goal, goal)? {
        cx.conclude(word::defeated(answer.instance));
    }
    Ok(())
}

/// Lifts each defeat whose claim has newer evidence, or none at all any more.
pub(crate) fn review_defeats(cx: &mut Cx<'_>, changed: Topics) -> Result<(), Stop> {
    for (claim, since) in cx.beliefs.defeats() {
        let topics = cx.library.program.topics(&claim);
        cx.watch(topics);
        if topics.meets(changed) {
            let best = Reasoner { heed_defeats: false, ..cx.reasoner().explaining() }
                .best(&claim, &claim)?;
            if best.is_none_or(|answer| {
                Proof::data(&answer.proofs).iter().any(|datum| datum.frame > since)
            }) {
                cx.forget(&word::defeated(claim));
            }
        }
    }
    Ok(())
}
