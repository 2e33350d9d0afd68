//! Proofs, which are Toulmin trees: a claim, its data, a warrant and a qualifier.

use std::fmt;
use std::sync::Arc;

use rustc_hash::FxHashSet;

use crate::{Belief, Origin, Rule, Strength, Term, deep};

/// Why a claim holds. Proofs of one answer share their common parts.
#[derive(Debug)]
pub struct Proof {
    /// What is proved.
    pub claim: Term,
    /// The strength of the weakest datum or warrant.
    pub strength: Strength,
    /// What the last step rests on.
    pub basis: Basis,
    /// The proofs of that step's data.
    pub premises: Vec<Arc<Proof>>,
}

/// The last step of a proof.
#[derive(Clone, Debug)]
pub enum Basis {
    /// A belief that is, or by its modal operators entails, the claim.
    Fact(Belief),
    /// A rule, whose body the premises prove.
    Rule(Arc<Rule>),
    /// The meaning of a modal operator or a disjunction.
    Meaning,
    /// The claim is `\+ Goal`, and the goal has no proof.
    Absence,
    /// Arithmetic, a comparison or another built-in.
    Computed,
}

impl Proof {
    /// The beliefs at the leaves of some proofs, each once, left to right.
    pub fn data(proofs: &[Arc<Self>]) -> Vec<&Belief> {
        let (mut data, mut seen) = (Vec::new(), FxHashSet::default());
        let mut pending: Vec<&Arc<Self>> = proofs.iter().rev().collect();
        while let Some(proof) = pending.pop() {
            match &proof.basis {
                _ if !seen.insert(Arc::as_ptr(proof)) => {}
                Basis::Fact(belief) if !data.contains(&belief) => data.push(belief),
                _ => pending.extend(proof.premises.iter().rev()),
            }
        }
        data
    }

    fn write(
        &self,
        f: &mut fmt::Formatter<'_>,
        depth: usize,
        shown: &mut FxHashSet<*const Self>,
    ) -> fmt::Result {
        // Past this depth the margin would make the output quadratic.
        write!(f, "{:margin$}{}", "", self.claim, margin = 2 * depth.min(40))?;
        if !self.premises.is_empty() && !shown.insert(self) {
            return writeln!(f, "  [{}, as above]", self.strength);
        }
        match &self.basis {
            Basis::Fact(belief) => {
                write!(f, "  [{}, ", self.strength)?;
                if belief.fact != self.claim {
                    write!(f, "from {}, ", belief.fact)?;
                }
                match belief.origin {
                    Origin::Given => writeln!(f, "given]"),
                    Origin::Initial => writeln!(f, "believed from the start]"),
                    Origin::Perceived => writeln!(f, "perceived at frame {}]", belief.frame),
                    Origin::Concluded => writeln!(f, "concluded at frame {}]", belief.frame),
                    Origin::Told { by, source } => {
                        writeln!(f, "told by {by}; {source} knew it at frame {}]", belief.frame)
                    }
                }
            }
            Basis::Rule(rule) => {
                writeln!(f, "  [{}, by the {} rule {rule}]", self.strength, rule.strength)
            }
            Basis::Meaning => writeln!(f, "  [{}, follows from]", self.strength),
            Basis::Absence => writeln!(f, "  [no proof to the contrary]"),
            Basis::Computed => writeln!(f, "  [computed]"),
        }?;
        deep(|| self.premises.iter().try_for_each(|premise| premise.write(f, depth + 1, shown)))
    }
}

/// An indented tree, one claim a line.
impl fmt::Display for Proof {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.write(f, 0, &mut FxHashSet::default())
    }
}

impl Drop for Proof {
    fn drop(&mut self) {
        if !self.premises.is_empty() {
            let premises = std::mem::take(&mut self.premises);
            deep(|| drop(premises));
        }
    }
}
