//! Which claims are rivals, and which of two equally strong ones prevails.

use std::cmp::Ordering;

use itertools::Itertools;

use crate::{
    Belief, BeliefBase, Bound, Key, Origin, Proof, Reasoner, Stop, Strength, Term, modal, sym, term,
};

impl Reasoner<'_> {
    /// What cannot be held together with a claim: its contrary, and the other values that have been
    /// read of a changing fact.
    pub fn rivals(self, claim: &Term) -> Vec<Term> {
        let contrary = modal::contrary(claim);
        let readings = || self.beliefs.readings_of(self.program, claim).map(|belief| &belief.fact);
        let is_read = self.program.any_value(claim).is_some() && readings().contains(claim);
        let others = is_read
            .then(readings)
            .into_iter()
            .flatten()
            .filter(|&it| it != claim && *it != contrary);
        [contrary.clone()].into_iter().chain(others.unique().cloned()).collect()
    }

    /// How a claim stands to a rival of the same strength: the later observation prevails, then
    /// the one that `better/2` prefers, then the one that more agents hold from their own evidence.
    ///
    /// # Errors
    /// Runaway reasoning or bad arithmetic.
    pub fn prefers(self, claim: &Term, rival: &Term, strength: Strength) -> Result<Ordering, Stop> {
        self.by_time(claim, rival, strength).map_or_else(|| self.by_support(claim, rival), Ok)
    }

    pub(crate) fn by_time(
        self,
        claim: &Term,
        rival: &Term,
        strength: Strength,
    ) -> Option<Ordering> {
        let latest = |fact: &Term| {
            let readings = self.beliefs.readings_of(self.program, fact);
            let alike = readings.filter(|it| it.fact == *fact && it.strength == strength);
            alike.map(|it| (it.in_view, it.frame)).max()
        };
        Some(latest(claim)?.cmp(&latest(rival)?)).filter(|order| order.is_ne())
    }

    pub(crate) fn by_support(self, claim: &Term, rival: &Term) -> Result<Ordering, Stop> {
        let order = self.by_quality(claim, rival)?;
        if order.is_ne() { Ok(order) } else { self.by_numbers(claim, rival) }
    }

    fn by_quality(self, claim: &Term, rival: &Term) -> Result<Ordering, Stop> {
        let uncritical = Self { bound: Bound::Any, ..self };
        if !self.speaks_of(Key::new(sym!("better"), 2)) {
            return Ok(Ordering::Equal);
        }
        let grounds = |claim: &Term| {
            let proofs =
                uncritical.explaining().best(claim, claim)?.map(|it| it.proofs).unwrap_or_default();
            let data = Proof::data(&proofs).into_iter().map(|datum| datum.fact.clone());
            Ok::<_, Stop>(Vec::from_iter(data.chain([claim.clone()])))
        };
        let (own, theirs) = (grounds(claim)?, grounds(rival)?);
        let is_better = |these: &[Term], those: &[Term]| {
            let pairs = these.iter().cartesian_product(those);
            pairs
                .map(|(a, b)| uncritical.holds(&term!("better", a, b)))
                .process_results(|mut it| it.contains(&true))
        };
        Ok(is_better(&own, &theirs)?.cmp(&is_better(&theirs, &own)?))
    }

    fn by_numbers(self, claim: &Term, rival: &Term) -> Result<Ordering, Stop> {
        let readings = self.beliefs.bearing_on(self.program, claim).into_iter();
        let (common, readings): (Vec<&Belief>, Vec<_>) =
            readings.partition(|it| it.origin == Origin::Given);
        let (sources, mut lead) =
            (Vec::from_iter(readings.iter().map(|it| it.source()).unique()), 0);
        for &source in sources.iter().filter(|_| sources.len() > 1) {
            let mut beliefs = BeliefBase::pooled();
            for &belief in common.iter().chain(readings.iter().filter(|it| it.source() == source)) {
                beliefs.believe(self.program, Belief { support: None, ..belief.clone() });
            }
            let witness =
                Reasoner { beliefs: &beliefs, bound: Bound::Standing, explain: true, ..self };
            for (side, vote) in [(claim, 1), (rival, -1)] {
                let has_evidence = witness.best(side, side)?.is_some_and(|answer| {
                    Proof::data(&answer.proofs).iter().any(|datum| datum.origin != Origin::Given)
                });
                lead += if has_evidence { vote } else { 0 };
            }
        }
        Ok(lead.cmp(&0))
    }
}
