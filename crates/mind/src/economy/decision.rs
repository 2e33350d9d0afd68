//! Taking a decision: as an experiment steers it, as advice has it, or else by the stakes.

use consa_logic::{Belief, Origin, Stop, Strength, Term};

use crate::context::Cx;
use crate::explain::{Decision, Effect, Steer, Trace};
use crate::program::{Advice, Choice, word};

/// Something that is to be decided.
pub(super) struct Question<'a> {
    pub(super) plan: Term,
    pub(super) occasion: Term,
    pub(super) about: &'a Term,
    pub(super) choices: &'static [Choice],
    pub(super) stated: Choice,
    pub(super) heeds_advice: bool,
}

/// `figures` are what `deciding/2` says, apart from what it says of every decision.
pub(super) fn decide<const N: usize>(
    cx: &mut Cx<'_>,
    Question { plan, occasion, about, choices, stated, heeds_advice }: Question<'_>,
    figures: impl FnOnce() -> [(&'static str, Option<Term>); N],
) -> Result<Box<Decision>, Stop> {
    let (library, earlier) = (cx.library, u64::from(cx.kept.decisions));
    let number = earlier * library.roster.names().len() as u64 + u64::from(cx.me.0) + 1;
    cx.kept.decisions = cx.kept.decisions.wrapping_add(1);
    let (about, taken, rule) = (about.clone(), stated, None);
    let mut decision =
        Decision { number, choices, taken, rule, stated, heeds_advice, plan, occasion, about };
    let steered = cx.kept.steer.as_deref().and_then(|steer| match steer {
        Steer::One(chosen, choice) => (*chosen == number).then_some(*choice),
        Steer::Every(kind, choice) => (heeds_advice && *kind == decision.kind()).then_some(*choice),
        Steer::Listed(made) => made.iter().find(|it| it.0 == number).map(|it| it.1),
    });
    let is_watched =
        steered.is_some() || matches!(cx.kept.steer.as_deref(), Some(Steer::Listed(_)));
    let rules = if heeds_advice { &library.advice[..] } else { &[] };
    if is_watched || !rules.is_empty() {
        let checkpoint = cx.beliefs.checkpoint();
        let delay = cx.settings.link.delay.into();
        let common = [("about", Some(decision.about.clone())), ("delay", Some(delay))];
        for (name, value) in common.into_iter().chain(figures()) {
            let Some(fact) = value.map(|it| word::deciding(Term::atom(name), it)) else { continue };
            let belief = Belief::new(fact.canonical(), Origin::Concluded, cx.now);
            cx.suppose(belief.at(Strength::High));
        }
        if is_watched {
            cx.effects.push(Effect::Trace(Box::new(Trace::Situation(cx.beliefs.clone()))));
        }
        let asked = (&decision.plan, &decision.occasion);
        let advice = Advice::first(rules, cx.reasoner(), asked, choices);
        cx.beliefs.roll_back(&library.program, checkpoint);
        if let Some((choice, rule)) = advice? {
            (decision.taken, decision.rule) = (choice, Some(rule.text.clone()));
        }
    }
    if let Some(choice) = steered.filter(|it| *it != decision.taken && choices.contains(it)) {
        (decision.taken, decision.rule) = (choice, None);
    }
    Ok(Box::new(decision))
}

pub(super) fn named(strength: Strength) -> Term {
    Term::atom(&strength.to_string())
}
