//! Any text is clauses or errors. A clause prints as text that reads back the same, and can be asked.
#![no_main]

use consa_logic::{
    BeliefBase, Clause, Frame, Place, Program, Reasoner, Variables, parse_clauses, parse_term,
};

libfuzzer_sys::fuzz_target!(|text: &str| {
    let mut clauses = Vec::new();
    for read in parse_clauses(text) {
        match read {
            Err(error) => assert!(text.get(error.span).is_some()),
            Ok((parsed, Variables(names))) => {
                let (printed, term) = (parsed.term.canonical().to_string(), parsed.term);
                let again = parse_term(&printed, &mut Variables::default());
                assert_eq!(
                    again.ok().map(|parsed| parsed.term.canonical()),
                    Some(term.canonical()),
                    "{printed}"
                );
                clauses.push(Clause { term, names, place: Place::default() });
            }
        }
    }
    let Some(goal) = clauses.pop() else { return };
    if let Ok(program) = Program::new(&clauses, []) {
        let beliefs = BeliefBase::new(program.speaker());
        let reasoner = Reasoner { budget: 2_000, ..Reasoner::new(&program, &beliefs, Frame(0)) };
        let _ = reasoner.explaining().all(&goal.term, &goal.term);
    }
});
