//! Finding the clauses that say when to talk.

use consa_logic::{Clause, Key, Strength, Sym, Term, term};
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

/// The names that `deciding/2` has.
const FIGURES: [&str; 8] =
    ["about", "delay", "gain", "cost", "members", "strength", "against", "unaware"];

/// The advice among some clauses. It warns of any that no decision could follow.
pub(crate) fn among(clauses: &[Clause], library: &Library, loader: &mut Loader) -> Vec<Advice> {
    let advice = |clause: &Clause| {
        // Working out a clause's parts is too slow for a file of a million facts.
        clause.term.subterms().find(|it| it.name().is_some_and(is_like_advice))?;
        let (_, heads, body) = clause.parts().ok()?;
        let head = heads.into_iter().find(|it| it.name().is_some_and(is_like_advice))?;
        let is_meant = head.args().last().is_some_and(|it| Choice::named(it).is_some());
        (is_meant || Key::of(&head) == Some(word::advised::key())).then_some(())?;
        let (term, place) = (body.cloned().unwrap_or(term!("true")), clause.place.clone());
        let text = clause.term.named(&clause.names).to_string();
        Some(Advice { head, body: Logic { term, place }, text })
    };
    let mut advice = Vec::from_iter(clauses.iter().filter_map(advice));
    for Advice { head, body, .. } in &advice {
        if let Some((message, help)) = flaw(head, library).or_else(|| misreading(&body.term)) {
            loader.warn(body.place.clone(), format!("this advice never applies: {message}"), help);
        }
    }
    advice.retain(|it| Key::of(&it.head) == Some(word::advised::key()));
    advice
}

fn is_like_advice(name: Sym) -> bool {
    name.as_str().starts_with("advi")
}

/// What is wrong with a question to `deciding/2`, if anything.
fn misreading(body: &Term) -> Option<(String, String)> {
    body.subterms().filter_map(|it| it.split(word::deciding::name())).find_map(|[name, value]| {
        let name = name.as_atom()?.as_str();
        let is_strength = ["strength", "against"].contains(&name);
        if !FIGURES.contains(&name) {
            Some((format!("a decision has no `{name}`"), suggest(name, FIGURES, "names")))
        } else if is_strength && value.is_ground() && Strength::named(value).is_none() {
            Some((
                format!("`{value}` is not a strength"),
                "write `low`, `medium` or `high`".to_owned(),
            ))
        } else {
            None
        }
    })
}

fn flaw(head: &Term, library: &Library) -> Option<(String, String)> {
    let Some([plan, occasion, choice]) = head.split(word::advised::name()) else {
        let message = format!("`{}` is not the form of advice", Key::of(head)?);
        return Some((message, "write `advised(Plan, Occasion, Choice)`".to_owned()));
    };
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
