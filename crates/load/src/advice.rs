//! Finding the clauses that say when to talk.

use consa_logic::{Clause, Key, Term, term};
use consa_mind::{Advice, Callee, Choice, Library, Logic, word};

use crate::{Loader, suggest};

/// The occasions on which an agent decides whether to speak, and those on which whether to argue.
const OF_NEWS: [&str; 9] = [
    "start",
    "achieved",
    "unachievable",
    "irrelevant",
    "report",
    "progress",
    "lost",
    "rejoin",
    "waited",
];
const OF_A_CLAIM: [&str; 3] = ["open", "continue", "improve"];

/// The advice among some clauses. It warns of any that no decision could follow.
pub(crate) fn among(clauses: &[Clause], library: &Library, loader: &mut Loader) -> Vec<Advice> {
    let advice = |clause: &Clause| {
        let (_, heads, body) = clause.parts().ok()?;
        let head = heads.into_iter().find(|it| Key::of(it) == Some(word::advised::key()))?;
        let (term, place) = (body.cloned().unwrap_or(term!("true")), clause.place.clone());
        let text = clause.term.named(&clause.names).to_string();
        Some(Advice { head, body: Logic { term, place }, text })
    };
    let is_advice = |clause: &&Clause| {
        clause.term.subterms().any(|part| part.name() == Some(word::advised::name()))
    };
    let advice = Vec::from_iter(clauses.iter().filter(is_advice).filter_map(advice));
    for Advice { head, body, .. } in &advice {
        if let Some((message, help)) = flaw(head.args(), library) {
            loader.warn(body.place.clone(), format!("this advice never applies: {message}"), help);
        }
    }
    advice
}

fn flaw(head: &[Term], library: &Library) -> Option<(String, String)> {
    let [plan, occasion, choice] = head else { return None };
    let is_team_plan = |callees: &Vec<Callee>| matches!(callees[..], [Callee::Team(_), ..]);
    let plans = library.callees.iter().filter(|(_, callees)| is_team_plan(callees));
    if let Some(key) = Key::of(plan).filter(|_| *plan != word::none())
        && !library.callees.get(&key).is_some_and(is_team_plan)
    {
        let help = suggest(&key.to_string(), plans.map(|(key, _)| key.to_string()), "team plans");
        return Some((format!("there is no team plan `{key}`"), help));
    }
    let choices = match occasion.name().map(|name| name.as_str()) {
        None => [Choice::OF_AN_END, Choice::OF_A_CLAIM].concat(),
        Some("achieved" | "unachievable" | "irrelevant") => Choice::OF_AN_END.to_vec(),
        Some(name) if OF_NEWS.contains(&name) => Choice::OF_NEWS.to_vec(),
        Some(name) if OF_A_CLAIM.contains(&name) => Choice::OF_A_CLAIM.to_vec(),
        Some(name) => {
            let help = suggest(name, OF_NEWS.iter().chain(&OF_A_CLAIM), "occasions");
            return Some((format!("there is no occasion `{name}`"), help));
        }
    };
    let is_open = matches!(choice, Term::Var(_));
    (!is_open && Choice::named(choice).is_none_or(|it| !choices.contains(&it))).then(|| {
        let help = suggest(&choice.to_string(), choices.iter().map(|it| it.name()), "choices");
        (format!("`{choice}` is not a choice on that occasion"), help)
    })
}
