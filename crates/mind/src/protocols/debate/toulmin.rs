//! Arguments: Toulmin trees, made from the reasoner's proofs.

use std::sync::Arc;

use consa_logic::{Basis, Belief, Origin, Proof, Stop, Strength, Term, deep, modal};
use rustc_hash::FxHashMap;

use super::table::{datum, is_personal, speaks_for};
use crate::context::Cx;
use crate::explain::{Ground, Note, ProofStep, Reason};
use crate::wire::{Argument, Claim, JointId};

/// The agent's best argument for a goal, with its data, if it has one.
pub(super) fn argument_for(cx: &Cx<'_>, goal: &Term) -> Result<Option<Argument>, Stop> {
    let Some(answer) = cx.reasoner().explaining().best(goal, goal)? else { return Ok(None) };
    let own = Proof::data(&answer.proofs).into_iter().filter(|it| it.origin != Origin::Given);
    let evidence = own.map(|belief| datum(cx, belief, cx.now)).collect::<Result<_, _>>()?;
    Ok(Some(Argument {
        evidence,
        ..tree_of(cx, answer.instance.canonical(), &answer.proofs, true)?
    }))
}

/// An argument with no evidence yet. If it `is_own`, the proofs are from the agent's own beliefs.
pub(super) fn tree_of(
    cx: &Cx<'_>,
    claim: Term,
    proofs: &[Arc<Proof>],
    is_own: bool,
) -> Result<Argument, Stop> {
    let (mut claims, mut seen) = (Vec::new(), FxHashMap::default());
    let strength = add_claims(cx, (proofs, is_own), 0, &mut claims, &mut seen)?;
    // What is pruned from the top is no part of what is claimed.
    let tops: Vec<Term> =
        claims.iter().filter(|claim| claim.depth == 0).map(|claim| claim.fact.clone()).collect();
    let claim = if tops.is_empty() || proofs.len() == 1 { claim } else { modal::conjoin(tops) };
    Ok(Argument::new(cx.me, claim, strength, claims))
}

/// Adds the claims of some proofs, and gives the weakest of their strengths.
fn add_claims(
    cx: &Cx<'_>,
    (proofs, is_own): (&[Arc<Proof>], bool),
    depth: u32,
    claims: &mut Vec<Claim>,
    seen: &mut FxHashMap<Term, Strength>,
) -> Result<Strength, Stop> {
    let mut weakest = Strength::High;
    for proof in proofs {
        if let Some(&strength) = seen.get(&proof.claim) {
            weakest = weakest.min(strength);
            continue;
        }
        let (is_sent, own_strength) = match &proof.basis {
            Basis::Fact(belief) => {
                (belief.origin != Origin::Given && !is_personal(cx, &belief.fact), belief.strength)
            }
            Basis::Rule(rule) => (proof.claim.is_ground(), rule.strength),
            Basis::Absence => (proof.is_of_a_missing_fact(), Strength::High),
            Basis::Meaning | Basis::Computed => (false, Strength::High),
        };
        let position = claims.len();
        if is_sent {
            claims.push(Claim {
                fact: proof.claim.canonical(),
                strength: own_strength,
                depth,
                is_datum: false,
            });
        }
        let mut strength = own_strength.min(deep(|| {
            add_claims(cx, (&proof.premises, is_own), depth + u32::from(is_sent), claims, seen)
        })?);
        let is_datum = matches!(proof.basis, Basis::Fact(_));
        let is_hearsay = matches!(&proof.basis, Basis::Fact(belief) if belief.source().is_some());
        if is_sent
            && is_own
            && strength < Strength::High
            && !is_hearsay
            && speaks_for(cx, &proof.claim)?
        {
            strength = Strength::High;
        }
        if is_sent {
            (claims[position].strength, claims[position].is_datum) = (strength, is_datum);
        }
        seen.insert(proof.claim.clone(), strength);
        weakest = weakest.min(strength);
    }
    Ok(weakest)
}

/// Puts an argument of the agent's in the log, and makes it the reason for what is said next.
pub(crate) fn note_argument(
    cx: &mut Cx<'_>,
    instance: JointId,
    reply: &'static str,
    argument: &Argument,
) {
    cx.because(|_| {
        let step =
            |it: &Belief| ProofStep(0, it.fact.clone(), it.strength, "belief", it.fact.to_string());
        let proof = argument.data().map(step).collect();
        Reason { proof, ..Reason::new(Ground::Argument, argument.claim.clone()) }
    });
    let tree = argument.tree();
    let (claim, against) = (argument.claim.clone(), argument.against.clone());
    cx.note(Note::Argued { instance, reply, claim, strength: argument.strength, against, tree });
}
