//! Generated goals, against SWI-Prolog. Each gives the same answers in the same order, or is
//! refused, or differs in a way that docs/logic.md lists.

use std::collections::BTreeMap;
use std::io::Write;
use std::process::{Command, Stdio};

use consa_logic::*;
use itertools::Itertools;
use rand::seq::IndexedRandom;
use rand::{Rng, SeedableRng};
use rand_pcg::Pcg64;

use crate::{program, term};

const PROGRAM: &str = r"
    crate(c1, 5). crate(c2, 5). crate(c3, 2). fragile(c1). fragile(c3). icy.
    weight(W) :- crate(_, W).
    doubled(D) :- weight(W), D is 2 * W.
    careful(C) :- fragile(C). careful(C) :- crate(C, W), W > 4.
    speed(slow) :- icy. speed(fast). speed(wild) :- \+ fragile(c2). speed(none).
    size(N, small) :- N < 1. size(_, any). size(N, large) :- N > 2.
    add(A, B, C) :- C is A + B.
    positive(N) :- N > 0.
    total([], 0). total([H | T], S) :- total(T, R), S is H + R.
";

/// `#` and a letter stand for something random: see [`fill`].
const GOALS: &str = r"
    member(X, #L) | member(#T, #L) | memberchk(#T, #L) | memberchk(X - #I, #P) | \+ memberchk(#T, #L)
    length(#L, X) | length(X, #I) | append(#L, #L, X) | append(X, Y, #L) | append(X, #L, #L)
    append([#L, #L, #L], X) | select(X, #L, Y) | select(#T, X, #L) | selectchk(#T, #L, X)
    nth0(#I, #L, X) | nth1(X, #L, #T) | nth1(#T, #L, X) | last(#L, X) | nextto(X, Y, #L)
    reverse(#L, X) | reverse(X, #L) | permutation(#L, X) | flatten([#L, #T, [#L]], X) | flatten(#T, X)
    delete(#L, #T, X) | delete(#L, f(_), X) | subtract(#L, #L, X) | intersection(#L, #L, X)
    union(#L, #L, X) | subset(#L, #L) | subtract([X, #T], #L, Y) | list_to_set(#L, X) | is_set(#L)
    sort(#L, X) | msort(#L, X) | sort(0, #O, #L, X) | sort(#I, #O, #P, X) | keysort(#P, X) | keysort(#L, X)
    numlist(#I, #I, X) | sum_list(#N, X) | sumlist(#N, X) | max_list(#N, X) | min_list(#N, X)
    max_member(X, #L) | min_member(X, #L) | pairs_keys_values(#P, X, Y) | pairs_keys_values(X, #L, #L)
    pairs_keys(#P, X) | pairs_values(#P, X) | is_list(#T) | length(#T, X)
    atom_concat(#A, #A, X) | atom_concat(X, Y, #A) | atom_concat(#A, #I, X) | atom_concat(a, X, #A)
    atom_concat(X, b, #A) | atom_length(#A, X) | atom_length(#I, X) | atom_chars(#A, X)
    atom_chars(X, [a, b]) | atom_number(#A, X) | atom_number('-12', X) | atom_number('2.5', X)
    atomic_list_concat([#A, #I, #A], X) | atomic_list_concat([#A, #I], '_', X)
    atomic_list_concat(X, b, #A) | sub_atom(#A, X, #I, _, Y) | sub_atom(#A, X, _, Y, #A)
    upcase_atom(#A, X) | downcase_atom(#A, X) | atom_concat(#Q, z, X)
    between(#I, #I, X) | between(#I, inf, #I) | succ(#I, X) | succ(X, #I) | plus(#I, X, #I)
    compare(X, #T, #T) | compare(<, #T, #T) | #T @< #T | #T == #T | #T \= #T | functor(#T, X, Y)
    functor(X, #A, #I) | arg(#I, f(#T, #T), X) | arg(X, f(#T, #T), Y) | #T =.. X | X =.. [#A, #T]
    copy_term(f(X, #T, X), Y) | atomic(#T) | compound(#T) | callable(#T) | atom(#T) | number(#T)
    integer(#T) | float(#T) | ground(f(#T, X)) | dif(#T, #T) | dif(X, #T), member(X, #L)
    dif(X, Y), dif(X, #T), member(X, #L), member(Y, #L) | dif(X, #T), once(member(X, #L))
    dif(X, c1), careful(X) | dif(f(X, #I), f(#A, Y)), X = #A, Y = #I
    maplist(positive, #N) | maplist(add(#I), #N, X) | maplist(add, #N, #N, X) | maplist(dif(#T), #L)
    maplist([A, B]>>(B is A * #I), #N, X) | maplist(speed, [X, Y]) | foldl(add, #N, #I, X)
    foldl([A, B, C]>>(C is max(A, B)), #N, 0, X) | include(positive, #N, X) | exclude(atom, #L, X)
    partition([A]>>(A < #I), #N, X, Y) | call(add(#I), #I, X) | call(member, X, #L) | ignore(member(X, #L))
    findall(A, member(A, #L), X) | findall(A-_, member(A, #L), X) | bagof(A, member(A-Y, #P), X)
    bagof(A, B^member(A-B, #P), X) | setof(A, member(Y-A, #P), X) | setof(A-B, member(B-A, #P), X)
    bagof(A, member(A-_, #P), X) | setof(C, crate(C, Y), X) | setof(C, careful(C), X)
    aggregate_all(count, member(_, #L), X) | aggregate_all(max(A), member(A, #N), X)
    aggregate_all(min(B, A), member(A-B, #P), X) | aggregate_all(set(A), member(A, #L), X)
    aggregate_all(sum(W), weight(W), X) | aggregate_all(sum(D), (doubled(D), D > #I), X)
    findall(W, weight(W), L), sum_list(L, X) | bagof(W, weight(W), L), length(L, X)
    aggregate_all(sum(P), (weight(A), doubled(B), P is A * B), X) | total(#N, X)
    findall(C, careful(C), X) | aggregate_all(count, careful(_), X)
    speed(X) | once(speed(X)) | size(#I, X) | (size(#I, X) -> Y = yes ; Y = no)
    forall(member(A, #N), A > #I) | (member(X, #N), X > #I -> Y = X ; Y = none) | (icy ; X is 1 / 0) -> true
    X is #E | X is #E | X is #E | X is #E | X is #E | X is #E | X is #E | X is #E | #E < #E | #E =:= #E
";

fn fill(template: &str, rng: &mut Pcg64) -> String {
    let Some((before, after)) = template.split_once('#') else { return template.to_owned() };
    let mut one_of =
        |choices: &str| (*choices.split(' ').collect_vec().choose(rng).unwrap()).to_owned();
    let filling = match &after[..1] {
        "I" => one_of("-2 0 1 1 2 2 3 7"),
        "A" => one_of("a b ab abab é 'Bo' '7'"),
        "T" => one_of("#I #I #A #A 2.5 f(#I) g(a,#A) [#I]"),
        "O" => one_of("@< @=< @> @>="),
        "Q" => one_of(r"'a\tb' 'it''s' 'it\'s' 'a\\b' '\x41\b' '\101\' '\u00e9' '\a\f\v\r\0\'"),
        "E" => {
            one_of("#I #I 2.5 pi e (#E)#B(#E) (#E)#B(#E) (#I)#B(#I) (#I)#B(#I) #F(#E) #G(#E,#I)")
        }
        "B" => format!(" {} ", one_of(r"+ - * / // mod rem div ** >> << /\ \/ xor")),
        "F" => one_of(
            "- abs sign floor ceiling round truncate sqrt exp log sin cos tan asin acos atan sinh \
             cosh tanh log2 float integer float_integer_part float_fractional_part",
        ),
        "G" => one_of("min max atan2 gcd copysign log"),
        list => {
            let item =
                [("L", "#T"), ("N", "#I"), ("P", "#A - #I")].into_iter().find(|it| it.0 == list);
            format!("[{}]", vec![item.unwrap().1; rng.random_range(0..5)].join(", "))
        }
    };
    format!("{before}{}{}", fill(&filling, rng), fill(&after[1..], rng))
}

/// For each goal, the list of its answers `X-Y`, or `error`.
fn answers_of_swi_prolog(goals: &[String]) -> Vec<String> {
    let driver = "answer(T, G) :- catch(findall(T, G, L), _, L = error), \
                  (catch(\\+ (sub_term(I, L), integer(I), abs(I) > 2**62), _, fail) -> M = L ; M = error), \
                  copy_term(M, C, _), write_canonical(C), nl.";
    let asked = goals.iter().map(|goal| format!(":- answer(X-Y, ({goal})).")).join("\n");
    let start = ":- style_check(-singleton). :- set_stream(user_output, encoding(utf8)).";
    let mut swipl = Command::new("swipl")
        .args(["-q", "-g", "load_files(goals, [stream(user_input)])", "-t", "halt"])
        .env("LC_ALL", "C.UTF-8")
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()
        .expect("SWI-Prolog is installed");
    let (mut input, text) =
        (swipl.stdin.take().unwrap(), format!("{start}\n{PROGRAM}\n{driver}\n{asked}\n"));
    std::thread::spawn(move || input.write_all(text.as_bytes()));
    let output = String::from_utf8(swipl.wait_with_output().unwrap().stdout).unwrap();
    output.lines().map(|line| line.trim_start_matches("|: ").to_owned()).collect()
}

/// Whether two terms are the same, but for rounding.
fn is_near(a: &Term, b: &Term) -> bool {
    match a.as_f64().zip(b.as_f64()) {
        Some((x, y)) => (x - y).abs() <= 1e-9 * x.abs().max(1.0),
        None if a.args().is_empty() => a == b,
        None => {
            (a.name(), a.args().len()) == (b.name(), b.args().len())
                && a.args().iter().zip(b.args()).all(|(a, b)| is_near(a, b))
        }
    }
}

/// The listed difference that accounts for a goal's other answers, if one does.
fn listed_difference(goal: &str, theirs: &str) -> Option<&'static str> {
    match goal {
        _ if theirs == "error" => {
            Some("SWI-Prolog raises an error, where the goal has a plain meaning")
        }
        _ if goal.contains("careful") && !goal.contains("setof") && !goal.starts_with("dif") => {
            Some("an answer that gives no number comes once")
        }
        _ => None,
    }
}

#[test]
#[ignore = "it needs SWI-Prolog"]
fn generated_goals_have_the_answers_that_swi_prolog_gives() {
    let templates = GOALS.trim().lines().flat_map(|line| line.trim().split(" | ")).collect_vec();
    let rng = &mut Pcg64::seed_from_u64(1);
    let goals = (0..20).flat_map(|_| &templates).map(|it| fill(it, rng)).unique().collect_vec();
    let (theirs, program) = (answers_of_swi_prolog(&goals), program(PROGRAM));
    assert_eq!(theirs.len(), goals.len());
    let (mut counts, mut wrong) = (BTreeMap::<_, usize>::new(), Vec::new());
    for (goal, theirs) in goals.iter().zip(&theirs) {
        let (asked, beliefs) =
            (term(&format!("q(X-Y, ({goal}))")), BeliefBase::new(Sym::new("ada")));
        let ours =
            Reasoner::new(&program, &beliefs, Frame(0)).all(&asked.args()[0], &asked.args()[1]);
        let ours = ours.map(|all| Term::list(all.iter().map(|answer| answer.instance.canonical())));
        let expected =
            parse_term(theirs, &mut Variables::default()).ok().filter(|_| theirs != "error");
        let expected = expected
            .map(|it| Term::list(it.term.items().map(Term::canonical).unique().collect_vec()));
        let verdict = match (&ours, &expected) {
            (Err(_), None) => Some("both refuse"),
            (Err(_), Some(_)) => Some("refused"),
            (Ok(ours), Some(expected)) if is_near(ours, expected) => Some("the same"),
            _ => listed_difference(goal, theirs),
        };
        let line = format!("{goal}\n    here: {ours:?}\n    there: {theirs}");
        match verdict {
            Some("the same" | "both refuse") => {}
            Some(verdict) => println!("{verdict}: {line}"),
            None => wrong.push(line),
        }
        *counts.entry(verdict).or_default() += 1;
    }
    println!("{} goals: {counts:#?}", goals.len());
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
    assert!(counts[&Some("the same")] > goals.len() * 9 / 10, "{counts:?}");
}
