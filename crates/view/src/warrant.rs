//! The rule by which a claim follows from its grounds. Warrants are not sent, so each is put back as a hearer would.

use consa_logic::{
    Belief, BeliefBase, Bindings, Frame, Key, Origin, Program, Reasoner, Rule, Strength, Sym, Term,
    sym,
};
use consa_mind::ProofStep;
use itertools::Itertools;

use crate::log::Entry;
use crate::terms::mentions;

/// A claim, and how strongly it is held.
pub(crate) type Qualified = (Term, Strength);

/// The rule that gives a claim at its strength from just these grounds. If the grounds alone do not
/// show which that is, there is none, unless only one rule has their shape.
pub(crate) fn warrant<'p>(
    program: &'p Program,
    made: &Entry,
    (claim, strength): &Qualified,
    grounds: &[&Qualified],
) -> Option<&'p Rule> {
    let weakest = grounds.iter().map(|it| it.1).min()?;
    let (mut beliefs, now) = (BeliefBase::new(Sym::new(&made.agent)), Frame(made.frame));
    for (fact, strength) in grounds.iter().filter(|it| it.0.name() != Some(sym!("\\+"))) {
        beliefs.believe(program, Belief::new(fact.clone(), Origin::Perceived, now).at(*strength));
    }
    let shaped = Vec::from_iter(program.rules(Key::of(claim)?).iter().filter_map(|rule| {
        let mut env = Bindings::new(rule.names.len() as u32);
        let body =
            env.unify_foreign(&rule.head, claim).then(|| env.resolve(&rule.body).canonical())?;
        let fits = rule.strength >= *strength && grounds.iter().all(|it| mentions(&it.0, &body));
        fits.then_some((&**rule, body))
    }));
    let uses_all = |(_, body): &&(&Rule, Term)| {
        let answers = Reasoner::new(program, &beliefs, now).explaining().all(body, body);
        answers.unwrap_or_default().iter().any(|answer| {
            let steps = ProofStep::of(&answer.proofs);
            grounds
                .iter()
                .all(|ground| steps.iter().any(|step| Bindings::can_unify(&step.1, &ground.0)))
        })
    };
    let proved =
        shaped.iter().filter(uses_all).find_or_first(|it| it.0.strength.min(weakest) == *strength);
    proved.or(shaped.iter().exactly_one().ok()).map(|it| it.0)
}
