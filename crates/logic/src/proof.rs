//! Proofs, which are Toulmin trees: a claim, its data, a warrant and a qualifier.

use std::fmt;
use std::ops::Deref;
use std::sync::Arc;

use rustc_hash::FxHashSet;

use crate::{Belief, Key, Origin, Rule, Strength, Sym, Term, deep, is_built_in};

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

/// Some proofs. Most answers have none, and there may be millions of answers, so this takes one word.
#[derive(Clone, Debug, Default)]
pub struct Proofs(Option<Arc<Vec<Arc<Proof>>>>);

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

impl From<&[Arc<Proof>]> for Proofs {
    fn from(proofs: &[Arc<Proof>]) -> Self {
        Self((!proofs.is_empty()).then(|| Arc::new(proofs.to_vec())))
    }
}

impl Deref for Proofs {
    type Target = [Arc<Proof>];

    fn deref(&self) -> &[Arc<Proof>] {
        self.0.as_ref().map_or(&[], |proofs| proofs)
    }
}

impl Proof {
    /// Every step of some proofs, each once, from the top and left to right.
    fn steps(proofs: &[Arc<Self>]) -> impl Iterator<Item = &Self> {
        let mut seen = FxHashSet::default();
        let mut pending: Vec<&Arc<Self>> = proofs.iter().rev().collect();
        std::iter::from_fn(move || {
            let next = std::iter::from_fn(|| pending.pop())
                .find(|proof| seen.insert(Arc::as_ptr(proof)))?;
            pending.extend(next.premises.iter().rev());
            Some(&**next)
        })
    }

    /// The beliefs at the leaves of some proofs, each once, left to right.
    pub fn data(proofs: &[Arc<Self>]) -> Vec<&Belief> {
        let mut seen = FxHashSet::default();
        let leaves = Self::steps(proofs).filter_map(|proof| match &proof.basis {
            Basis::Fact(belief) => Some(belief),
            _ => None,
        });
        leaves.filter(|belief| seen.insert(&belief.fact)).collect()
    }

    /// Whether the proofs stand for as long as their data do: no absence, aggregate or reading
    /// of the clock is part of them.
    pub fn rest_on_data_alone(proofs: &[Arc<Self>]) -> bool {
        Self::steps(proofs).all(|proof| match proof.basis {
            Basis::Absence => false,
            Basis::Computed => !matches!(
                proof.claim.name().map(Sym::as_str),
                Some("now" | "findall" | "aggregate_all" | "bagof" | "setof")
            ),
            _ => true,
        })
    }

    /// Whether it is the absence of a fact, as opposed to the failure of a built-in.
    pub fn is_of_a_missing_fact(&self) -> bool {
        matches!(self.basis, Basis::Absence)
            && Key::of(&self.claim.args()[0]).is_some_and(|key| !is_built_in(key))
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
