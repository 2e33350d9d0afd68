//! Reading and writing terms.

use consa_logic::*;
use rand::{Rng, SeedableRng};
use rand_pcg::Pcg64;

use crate::term;

fn random_term(rng: &mut Pcg64, depth: u32) -> Term {
    const NAMES: [&str; 20] = [
        "a", "Zoë", "é", "it's", "-", "+", "*", "^", ",", ";", "\\+", "~", "=", "is", "[|]", "[]",
        ":-", "/", "mod", "ⓐ",
    ];
    let name = Sym::new(NAMES[rng.random_range(0..NAMES.len())]);
    match rng.random_range(0..if depth == 0 { 4 } else { 12 }) {
        0 => Term::Var(rng.random_range(0..3)),
        1 => Term::Int(rng.random_range(-3..3)),
        2 => Term::Float([0.5, -2.25e-9, 1e300][rng.random_range(0..3)]),
        3 => Term::Atom(name),
        // The parser reads `~(a, b)` as the negation of a conjunction.
        4..7 => Term::new(name, [random_term(rng, depth - 1)]),
        _ if ["~", "\\+"].contains(&name.as_str()) => Term::Atom(name),
        _ => Term::new(name, [random_term(rng, depth - 1), random_term(rng, depth - 1)]),
    }
}

#[test]
fn whatever_is_written_reads_back_the_same() {
    for seed in 0..5_000 {
        let original = random_term(&mut Pcg64::seed_from_u64(seed), 4).canonical();
        let read = parse_term(&original.to_string(), &mut Variables::default());
        assert_eq!(read.map(|parsed| parsed.term), Ok(original.clone()), "seed {seed}: {original}");
    }
}

#[test]
fn operators_bind_as_in_prolog() {
    assert_eq!(term("a :- \\+b, c ; d -> e"), term(":-(a, ;(','(\\+(b), c), ->(d, e)))"));
    assert_eq!(
        term("low :: ~p :- X is 1-2 - -3*4"),
        term(":-(::(low, ~(p)), is(X, -(-(1,2), *(-3,4))))")
    );
}

#[test]
fn every_broken_clause_is_reported_with_its_place() {
    let text = "a :- b c.\nok. /* fine */ d :- X <= 3. % fine\ne(1e999).\nf('g).\nh :- i";
    let errors = parse_clauses(text).into_iter().filter_map(Result::err);
    let found: Vec<String> =
        errors.map(|error| format!("{}: {error}", &text[error.span.clone()])).collect();
    let expected = [
        "c: expected an operator or a full stop, found `c`",
        "<=: `<=` is not an operator",
        "1e999: this number is too large",
        "': this quote is never closed",
        ": expected an operator or a full stop, found the end of the text",
    ];
    assert_eq!(found, expected);
}

#[test]
fn huge_terms_are_refused_or_handled_without_overflowing_the_stack() {
    let refused = |text: String| parse_term(&text, &mut Variables::default()).unwrap_err().message;
    assert_eq!(refused("[".repeat(100_000)), "this term nests more than 2000 levels deep");
    assert_eq!(
        refused(format!("[{}]", "1,".repeat(200_000))),
        "this term has more than 100000 parts"
    );
    let long = format!("[{}X]", "1,".repeat(40_000));
    assert!(Bindings::can_unify(&term(&long), &term(&long)));
    assert_eq!(term(&long).to_string().len(), long.len() + 1);
}

#[test]
fn a_letter_that_no_name_can_hold_is_an_error() {
    assert_eq!(Vec::from_iter(parse_clauses("p(ⓐ). q.").iter().map(Result::is_ok)), [false, true]);
}

#[test]
fn escapes_are_prologs_and_any_other_backslash_is_kept() {
    assert_eq!(term(r"'\x41\\u00e9\101\\r\\\''"), Term::atom("AéA\r\\'"));
    assert_eq!(term(r"'C:\data'"), Term::atom(r"C:\data"));
}

#[test]
fn a_comment_that_looks_like_arithmetic_is_a_slip() {
    let slips = |text| parse_term(text, &mut Variables::default()).unwrap().slips.len();
    for text in ["1%", "2.5 %", "X is N % 2", "N % 2 =:= 0", "X is A % B", "5% of it", r"'\d'"] {
        assert_eq!(slips(text), 1, "{text}");
    }
    for text in ["5 % metres", "p(X) % 3 is the limit", "p(X) % TODO", "p, % 2\n q", "% 1\n p"] {
        assert_eq!(slips(text), 0, "{text}");
    }
}
