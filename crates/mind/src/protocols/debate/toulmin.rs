//! Arguments: Toulmin trees, made from the reasoner's proofs.

use std::sync::Arc;

use consa_logic::{Basis, Origin, Proof, Stop, Strength, Term, deep, modal};
use rustc_hash::FxHashMap;

use crate::context::Cx;
use crate::program::word;
use crate::protocols::hearsay::hearsay;
use crate::wire::{Argument, Claim};

/// The agent's best argument for a goal, if it has one.
pub(crate) fn argument_for(cx: &Cx<'_>, goal: &Term) -> Result<Option<Argument>, Stop> {
    let answer = cx.reasoner().explaining().best(goal, goal)?;
    answer.map(|answer| argument_from(cx, answer.instance.canonical(), &answer.proofs)).transpose()
}

pub(crate) fn argument_from(
    cx: &Cx<'_>,
    claim: Term,
    proofs: &[Arc<Proof>],
) -> Result<Argument, Stop> {
    let (mut claims, mut seen) = (Vec::new(), FxHashMap::default());
    let strength = add_claims(cx, proofs, 0, &mut claims, &mut seen)?;
    // What is pruned from the top is no part of what is claimed.
    let tops: Vec<Term> =
        claims.iter().filter(|claim| claim.depth == 0).map(|claim| claim.fact.clone()).collect();
    let claim = if tops.is_empty() || proofs.len() == 1 { claim } else { modal::conjoin(tops) };
    Ok(Argument::new(cx.me, claim, strength, claims))
}

/// Adds the claims of some proofs, and gives the weakest of their strengths.
fn add_claims(
    cx: &Cx<'_>,
    proofs: &[Arc<Proof>],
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
                (belief.origin != Origin::Given && !is_private(cx, &belief.fact), belief.strength)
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
                datum: None,
            });
        }
        let mut strength = own_strength.min(deep(|| {
            add_claims(cx, &proof.premises, depth + u32::from(is_sent), claims, seen)
        })?);
        // The rule of evidence: what a member says of its own role or capability is high.
        let is_hearsay = matches!(&proof.basis, Basis::Fact(belief) if belief.source().is_some());
        if is_sent
            && strength < Strength::High
            && !is_hearsay
            && cx.holds(&word::speaks_for(cx.own_name(), modal::atom(&proof.claim).0))?
        {
            strength = Strength::High;
        }
        if is_sent {
            claims[position].strength = strength;
            if let Basis::Fact(belief) = &proof.basis {
                claims[position].datum = Some(hearsay(cx, belief).at(strength));
            }
        }
        seen.insert(proof.claim.clone(), strength);
        weakest = weakest.min(strength);
    }
    Ok(weakest)
}

/// Whether a fact mirrors this agent's own commitments or radio, and would be false of a hearer.
fn is_private(cx: &Cx<'_>, fact: &Term) -> bool {
    cx.former_roles.reflected.contains(fact)
        || cx.roles.reflected.contains(fact)
        || fact.name() == Some(word::unreachable::name())
}
