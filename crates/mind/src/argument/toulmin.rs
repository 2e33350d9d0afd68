//! Arguments: Toulmin trees, made from the reasoner's proofs.

use std::sync::Arc;

use consa_logic::{Basis, Belief, Origin, Proof, Stop, Strength, Term, deep, modal, sym, term};
use rustc_hash::FxHashMap;

use crate::AgentId;
use crate::scope::mix;
use crate::turn::Turn;

/// A claim with its support, as it is sent. Rules and given facts are held in common, so they
/// are pruned: every hearer can put the warrants back.
#[derive(Clone, Debug)]
pub(crate) struct Argument {
    pub(crate) by: AgentId,
    /// What it concludes.
    pub(crate) claim: Term,
    pub(crate) strength: Strength,
    /// The tree, each claim before those that support it.
    pub(crate) claims: Vec<Claim>,
    /// The claim that it attacks, if it is an objection.
    pub(crate) against: Option<Term>,
    /// Whether it is on the side of the proposal that started the debate.
    pub(crate) is_for: bool,
}

#[derive(Clone, Debug)]
pub(crate) struct Claim {
    /// A literal, or `\+ Literal`.
    pub(crate) fact: Term,
    pub(crate) strength: Strength,
    pub(crate) depth: u32,
    /// The speaker's belief, if this is a datum.
    pub(crate) datum: Option<Belief>,
}

impl Argument {
    pub(crate) fn new(by: AgentId, claim: Term, strength: Strength, claims: Vec<Claim>) -> Self {
        Self { by, claim, strength, claims, against: None, is_for: true }
    }

    /// An argument that is a chain of bare claims, each resting on the next.
    pub(crate) fn chain(by: AgentId, facts: &[Term], strength: Strength) -> Self {
        let claims = (0..).zip(facts).map(|(depth, fact)| Claim {
            fact: fact.clone(),
            strength,
            depth,
            datum: None,
        });
        Self::new(by, facts[0].clone(), strength, claims.collect())
    }

    /// The same argument, carried one step further.
    pub(crate) fn therefore(mut self, fact: Term) -> Self {
        self.claims.iter_mut().for_each(|claim| claim.depth += 1);
        self.claims.insert(
            0,
            Claim { fact: fact.clone(), strength: self.strength, depth: 0, datum: None },
        );
        Self { claim: fact, ..self }
    }

    /// The same for two arguments that say the same, whoever makes them.
    pub(crate) fn key(&self) -> u64 {
        self.claims.iter().fold(self.claim.fingerprint(), |key, claim| {
            mix(mix(key, claim.fact.fingerprint()), claim.strength as u64)
        })
    }

    pub(crate) fn data(&self) -> impl Iterator<Item = &Belief> {
        self.claims.iter().filter_map(|claim| claim.datum.as_ref())
    }

    /// The claims that rest on nothing further.
    pub(crate) fn leaves(&self) -> impl Iterator<Item = &Claim> {
        let is_leaf = |&(index, claim): &(usize, &Claim)| {
            self.claims.get(index + 1).is_none_or(|next| next.depth <= claim.depth)
        };
        self.claims.iter().enumerate().filter(is_leaf).map(|(_, claim)| claim)
    }

    /// What the conclusion rests on, and how strongly.
    pub(crate) fn support(&self) -> Term {
        term!("because", self.grounds(), term!("strength", Term::atom(self.strength.as_str())))
    }

    fn grounds(&self) -> Term {
        Term::list(
            self.leaves()
                .filter(|leaf| leaf.depth > 0)
                .map(|leaf| leaf.fact.clone())
                .collect::<Vec<_>>(),
        )
    }
}

impl Turn<'_> {
    /// The agent's best argument for a goal, if it has one.
    pub(crate) fn argument_for(&self, goal: &Term) -> Result<Option<Argument>, Stop> {
        let answer = self.reasoner().explaining().best(goal, goal)?;
        answer
            .map(|answer| self.argument_from(answer.instance.canonical(), &answer.proofs))
            .transpose()
    }

    pub(crate) fn argument_from(
        &self,
        claim: Term,
        proofs: &[Arc<Proof>],
    ) -> Result<Argument, Stop> {
        let (mut claims, mut seen) = (Vec::new(), FxHashMap::default());
        let strength = self.add_claims(proofs, 0, &mut claims, &mut seen)?;
        // What is pruned from the top is no part of what is claimed.
        let tops: Vec<Term> = claims
            .iter()
            .filter(|claim| claim.depth == 0)
            .map(|claim| claim.fact.clone())
            .collect();
        let claim = if tops.is_empty() || proofs.len() == 1 { claim } else { modal::conjoin(tops) };
        Ok(Argument::new(self.me, claim, strength, claims))
    }

    /// Adds the claims of some proofs, and gives the weakest of their strengths.
    fn add_claims(
        &self,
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
                Basis::Fact(belief) => (
                    belief.origin != Origin::Given && !self.is_private(&belief.fact),
                    belief.strength,
                ),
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
                self.add_claims(&proof.premises, depth + u32::from(is_sent), claims, seen)
            })?);
            // The rule of evidence: what a member says of its own role or capability is high.
            let is_hearsay =
                matches!(&proof.basis, Basis::Fact(belief) if belief.source().is_some());
            if is_sent
                && strength < Strength::High
                && !is_hearsay
                && self.reasoner().holds(&term!(
                    "speaks_for",
                    self.name(self.me),
                    modal::atom(&proof.claim).0
                ))?
            {
                strength = Strength::High;
            }
            if is_sent {
                claims[position].strength = strength;
                if let Basis::Fact(belief) = &proof.basis {
                    claims[position].datum = Some(self.hearsay(belief).at(strength));
                }
            }
            seen.insert(proof.claim.clone(), strength);
            weakest = weakest.min(strength);
        }
        Ok(weakest)
    }

    /// Whether a fact mirrors this agent's own commitments or radio, and would be false of a hearer.
    fn is_private(&self, fact: &Term) -> bool {
        self.previous.reflected.contains(fact)
            || self.roles.reflected.contains(fact)
            || fact.name() == Some(sym!("unreachable"))
    }
}
