//! The reasoner, through its public interface.

mod brute_force;
mod horn;
mod modalities;
mod revision;
mod short_cuts;
mod swi_prolog;
mod syntax;

use consa_logic::*;

fn term(text: &str) -> Term {
    parse_term(text, &mut Variables::default()).unwrap().term
}

fn clauses(text: &str) -> Vec<Clause> {
    let clause = |(parsed, names): (Parsed, Variables)| Clause {
        term: parsed.term,
        names: names.0,
        place: Place::new(0, parsed.span),
    };
    parse_clauses(text).into_iter().map(|read| clause(read.unwrap())).collect()
}

fn program(text: &str) -> Program {
    Program::new(&clauses(text), []).unwrap()
}

/// The answers as `instance strength`, joined by `; `, or the reason for stopping.
fn answers(program: &Program, beliefs: &BeliefBase, goal: &str) -> String {
    let goal = term(goal);
    let reasoner = Reasoner { budget: 1_000_000, ..Reasoner::new(program, beliefs, Frame(7)) };
    match reasoner.all(&goal, &goal) {
        Ok(found) => found
            .iter()
            .map(|a| format!("{} {}", a.instance, a.strength))
            .collect::<Vec<_>>()
            .join("; "),
        Err(stop) => stop.to_string(),
    }
}

fn ask(text: &str, goal: &str) -> String {
    answers(&program(text), &BeliefBase::new(Sym::new("ada")), goal)
}
