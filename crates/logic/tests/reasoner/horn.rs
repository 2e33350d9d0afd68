//! Horn clauses, built-ins, strengths and limits.

use consa_logic::*;
use expect_test::expect;

use crate::{ask, clauses, program, term};

#[test]
fn left_recursion_ends_on_a_cycle() {
    let graph = "edge(a,b). edge(b,c). edge(c,a). path(X,Y) :- path(X,Z), edge(Z,Y). path(X,Y) :- edge(X,Y).";
    assert_eq!(ask(graph, "path(a,Y)"), "path(a,b) medium; path(a,c) medium; path(a,a) medium");
    assert_eq!(ask(graph, "aggregate_all(count, path(_,_), 9)").matches("medium").count(), 1);
}

#[test]
fn unification_has_the_occurs_check() {
    assert_eq!(ask("", "X = f(X)"), "");
    assert_eq!(ask("", "f(X,Y) = f(Y,g(X))"), "");
    assert_eq!(ask("same(X,X).", "same(Y,f(Y))"), "");
    assert_eq!(ask("same(X,X).", "same(Y,f(a))"), "same(f(a),f(a)) medium");
}

#[test]
fn a_claim_is_as_strong_as_its_best_proof_and_a_proof_as_its_weakest_part() {
    let text = "low :: a. b. high :: c. p :- a, c. p :- b, c. low :: q :- c. r :- c, \\+ missing.";
    assert_eq!([ask(text, "p"), ask(text, "q"), ask(text, "r")], ["p medium", "q low", "r high"]);
}

#[test]
fn unknown_is_not_false() {
    let text = "~on(red). on(green).";
    assert_eq!(
        [ask(text, "~on(red)"), ask(text, "~on(blue)"), ask(text, "on(blue)")],
        ["~on(red) medium", "", ""]
    );
    assert_eq!(ask(text, "\\+ on(blue)"), "\\+ on(blue) high");
}

#[test]
fn built_ins_give_prologs_answers() {
    for (goal, value) in [
        ("X is 7 / 2", "3.5"),
        ("X is 2 + 3 * -4", "-10"),
        ("X is -7 // 2", "-3"),
        ("X is -7 mod 2", "1"),
        ("X is 7 mod -2", "-1"),
        ("X is -7 rem 2", "-1"),
        ("X is 2 ** 62", "4611686018427387904"),
        ("X is 1.0e10 * 1.0e10", "1e20"),
        ("X is 10 - 3 - 2", "5"),
        ("X is max(floor(2.7), ceiling(-0.5))", "2"),
        ("1000 = 1000.0, X = same", "same"),
        ("findall(N, member(N, [2,1,2]), X)", "[2,1,2]"),
        ("findall(A-B, append(A, B, [1]), X)", "[[]-[1],[1]-[]]"),
        ("findall(N, (between(1, 9, N), N mod 4 =:= 0), X)", "[4,8]"),
        ("sort([b,2,a,f(x),2], X)", "[2,a,b,f(x)]"),
        ("nth1(X, [a,b], b)", "2"),
        ("select(b, [a,b,c], X)", "[a,c]"),
        ("sum_list([1,2.5], X)", "3.5"),
        ("aggregate_all(min(D, P), member(P-D, [a-3,b-1,c-1]), X)", "min(1,b)"),
        ("(member(N, [1,2]), N > 1 -> X = N ; X = none)", "2"),
        ("(forall(member(N, [1,2]), N > 1) -> X = all ; X = some)", "some"),
        ("(memberchk(bad, [bad]) -> X = yes ; X = no)", "yes"),
        ("dif(X, a), member(X, [a, b])", "b"),
        ("setof(K, V^member(K-V, [b-1, a-2, b-3]), X)", "[a,b]"),
        ("bagof(V, member(b-V, [b-1, a-2, b-3]), X)", "[1,3]"),
        ("numlist(1, 4, L), subtract(L, [2], M), foldl(plus, M, 0, X)", "8"),
        ("maplist([A, B]>>(B is A * 2), [1, 2], X)", "[2,4]"),
        ("sort(2, @>=, [a-1, b-2, c-1], X)", "[b-2,a-1,c-1]"),
        ("atom_concat(m, 3, X)", "m3"),
        ("X is -7 div 2", "-4"),
        ("X is round(acos(0) * 2 / pi)", "1"),
        ("distance([0,0], [3,4], X)", "5"),
        ("me(A), now(T), X = A-T", "ada-7"),
    ] {
        assert_eq!(
            ask(&format!("is_(X) :- {goal}."), "is_(X)"),
            format!("is_({value}) high"),
            "{goal}"
        );
    }
}

#[test]
fn a_program_may_define_a_library_predicate_for_itself() {
    assert_eq!(ask("member(ada, club).", "member(X, club)"), "member(ada,club) medium");
    let append = "append([],L,L). append([H|T],L,[H|R]) :- append(T,L,R).";
    assert_eq!(ask(append, "append(X,[b],[a,b])"), "append([a],[b],[a,b]) medium");
}

#[test]
fn running_out_is_an_answer_of_its_own() {
    assert_eq!(
        ask("n(0). n(X) :- n(Y), X is Y + 1.", "n(X)"),
        "runaway reasoning: no verdict within 1000000 steps"
    );
    for growing in ["n(z). n(s(X)) :- n(X).", "n(z). n(f(X,X)) :- n(X)."] {
        assert_eq!(ask(growing, "n(X)"), "runaway reasoning: a term grew past 100000 parts");
    }
    assert_eq!(
        ask("n(X) :- Y is X + 1, n(Y).", "n(0)"),
        "runaway reasoning: goals nested more than 100000 deep"
    );
}

#[test]
fn bad_arithmetic_is_an_error() {
    assert_eq!(ask("", "X is 1 / 0"), "arithmetic error: division by zero in `1/0`");
    assert_eq!(
        ask("", "X is 9223372036854775807 + 1"),
        "arithmetic error: overflow in `9223372036854775807+1`"
    );
    assert_eq!(ask("", "X is sqrt(-1)"), "arithmetic error: an undefined result in `sqrt(-1)`");
    assert_eq!(ask("", "X > 1"), "arithmetic met a variable that has no value yet");
}

#[test]
fn a_cycle_through_negation_is_refused() {
    let errors = Program::new(&clauses("p :- \\+ q. q :- r. r :- p."), []).unwrap_err();
    assert_eq!(
        errors[0].message,
        "a cycle through negation: `p/0` depends on the absence of `q/0`, which depends on `p/0`"
    );
    assert_eq!(
        ask("no(G) :- \\+ G. p :- no(p).", "p"),
        "a cycle through negation: `p` depends on its own absence"
    );
    assert_eq!(ask("~p :- \\+ p. tell :- \\+ bel(bo, tell).", "~p, tell"), "~p, tell high");
}

#[test]
fn a_proof_shows_data_warrant_and_qualifier() {
    let program =
        program("range(ball, 30). medium :: threat(B) :- range(B, D), D =< 35, \\+ held(B).");
    let (goal, beliefs) = (term("threat(X)"), BeliefBase::new(Sym::new("ada")));
    let answer = Reasoner::new(&program, &beliefs, Frame(0))
        .explaining()
        .best(&goal, &goal)
        .unwrap()
        .unwrap();
    expect![[r#"
        threat(ball)  [medium, by the medium rule threat(B) :- range(B,D), D =< 35, \+ held(B)]
          range(ball,30)  [medium, given]
          30 =< 35  [computed]
          \+ held(ball)  [no proof to the contrary]
    "#]]
    .assert_eq(&answer.proofs[0].to_string());
}

#[test]
fn a_query_reads_the_topics_of_all_that_it_depends_on() {
    let program = program("a :- b. b :- \\+ bel(bo, ~c(_)). late :- now(T), T > 9.");
    let topics = program.topics(&term("a"));
    assert!(topics.meets(Topics::of(Key::of(&term("c(x)")).unwrap())));
    assert!(!topics.meets(Topics::CLOCK));
    assert!(program.topics(&term("late")).meets(Topics::CLOCK));
}

#[test]
fn facts_and_rules_are_tried_in_the_order_written() {
    let text = "icy. speed(slow) :- icy. speed(fast). speed(wild) :- icy. speed(none).";
    assert_eq!(
        ask(text, "findall(S, speed(S), L)").split(' ').next(),
        Some("findall(_0,speed(_0),[slow,fast,wild,none])")
    );
    assert_eq!(ask(text, "once(speed(S))"), "once(speed(slow)) medium");
    // An answer that is found again more strongly keeps its place.
    assert_eq!(ask("low :: p(a). p(b). p(a) :- true.", "p(X)"), "p(a) high; p(b) medium");
}

#[test]
fn a_condition_has_the_strength_of_its_answers_best_proof() {
    let text = "low :: a(1). high :: b(2). high :: c(1). p(X) :- once((a(X) ; b(X) ; c(X))).
        q(X) :- ((a(X) ; b(X)) -> true). r :- once((a(_) ; 1 / 0 > 1)). s :- ((a(1) ; c(1)) -> true ; fail).";
    let answers = ["p(X)", "q(X)", "r", "s"].map(|goal| ask(text, goal));
    assert_eq!(answers, ["p(1) high", "q(1) low", "r low", "s high"]);
}

#[test]
fn equal_amounts_each_count_and_a_claim_counts_once() {
    let text = "crate(a, 5). crate(b, 5). seen(a). told(a). told(b). edge(1, 2). edge(2, 1).
        weight(W) :- crate(_, W). twice(D) :- weight(W), D is 2 * W.
        known(C) :- seen(C). known(C) :- told(C).
        path(X, Y) :- edge(X, Y). path(X, Z) :- path(X, Y), edge(Y, Z).";
    for (goal, value) in [
        ("aggregate_all(sum(W), weight(W), X)", "10"),
        ("aggregate_all(sum(D), twice(D), X)", "20"),
        ("findall(W, weight(W), X)", "[5,5]"),
        ("aggregate_all(sum(W), (known(C), crate(C, W)), X)", "10"),
        ("findall(C, known(C), X)", "[a,b]"),
        ("aggregate_all(sum(Y), path(1, Y), X)", "3"),
    ] {
        let answer = ask(&format!("{text} is_(X) :- {goal}."), "is_(X)");
        assert_eq!(answer, format!("is_({value}) medium"), "{goal}");
    }
}

#[test]
fn a_goal_that_is_passed_on_is_read_and_may_not_depend_on_its_own_absence() {
    let topics = program("ok(L) :- maplist(good, L).").topics(&term("ok([a])"));
    assert!(topics.meets(Topics::of(Key::of(&term("good(a)")).unwrap())));
    assert!(Program::new(&clauses("p(X) :- exclude(p, [1], X)."), []).is_err());
    assert!(Program::new(&clauses("p(X) :- setof(Y, p(Y), X)."), []).is_err());
}

#[test]
fn what_prolog_has_and_we_lack_is_never_taken_for_false() {
    assert_eq!(ask("", "G = assertz(p), \\+ G"), "Prolog's `assertz/1` is not supplied");
    assert_eq!(ask("close(door).", "close(X)"), "close(door) medium");
    assert_eq!(
        ask("n(a). n(Y) :- n(X), atom_concat(X, X, Y).", "n(_)"),
        "runaway reasoning: a name grew past 1000 letters"
    );
}
