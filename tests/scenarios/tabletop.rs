//! The tabletop domain.

use approx::assert_abs_diff_eq;
use consa_engine::Truth;
use consa_logic::{Bindings, Frame, term};
use consa_mind::Logic;

use crate::scene::Scene;

#[test]
fn what_is_in_view_stays_current_and_what_is_not_lapses() {
    let fields = r#"domain: Tabletop(state: "lit. at(cat, mat).", senses: [(fact: "at(Thing, _)", when: "lit")]),
        changing: [(fact: "at(Thing, _)", lapses: 10)], agents: [(name: "ada", intends: [Pause(60)])],
        events: [(at: 20, happens: Change("at(cat, sofa)")), (at: 40, happens: Change("~lit")), (at: 45, happens: Change("at(cat, roof)"))]"#;
    let run = Scene::new(fields).run();
    assert_eq!(
        run.list("believed", "frame fact"),
        "1 at(cat,mat); 20 ~at(cat,mat); 20 at(cat,sofa)"
    );
    assert_eq!(
        run.list("forgot", "frame fact"),
        "20 at(cat,mat); 49 at(cat,sofa); 49 ~at(cat,mat)"
    );
}

#[test]
fn a_fact_that_takes_ever_new_values_leaves_a_denial_of_each() {
    let fields = r#"domain: Tabletop(actions: [(head: "mark(N)", effects: ["stamp(Me, N)"])], senses: [(fact: "stamp(_, _)")]),
        changing: [(fact: "stamp(Who, _)")],
        agents: [(name: "ada", intends: [ForEach("between(1, 300, N)", Do("mark(N)"))]), (name: "bo")],
        measures: { "denials": "count(believes(bo, ~stamp(_, _)))", "oldest": "N where aggregate_all(min(M), believes(bo, ~stamp(_, M)), N)" }"#;
    let run = Scene::new(fields).run();
    assert_eq!((run.measure("denials"), run.measure("oldest")), (299.0, 1.0));
}

#[test]
fn of_agents_who_reach_for_one_thing_each_is_as_likely_to_get_it() {
    let by_deed = r#"agents: [(name: "a", count: 3, intends: [Do("take(Me)")])]"#;
    let by_word = r#"agents: [(name: "a", count: 3, intends: [Do("request(cook, take(Me))")]), (name: "cook")]"#;
    for agents in [by_deed, by_word] {
        let fields = format!(
            r#"domain: Tabletop(state: "free.", actions: [(head: "take(For)", requires: "free", effects: ["~free", "has(For)"])]),
            {agents}, measures: {{ "held": "count(has(_))", "winner": "N where has(A), numbered(A, a, N)" }}"#
        );
        let mut wins = [0.0; 3];
        for run in Scene::new(&fields).runs().take(600) {
            assert_eq!(run.measure("held"), 1.0);
            wins[run.measure("winner") as usize - 1] += 1.0 / 600.0;
        }
        // Three standard errors.
        wins.iter().for_each(|&share| assert_abs_diff_eq!(share, 1.0 / 3.0, epsilon = 0.058));
    }
}

#[test]
fn a_vanished_fact_is_seen_again_when_it_comes_back_and_lapses_out_of_view() {
    let fields = r#"domain: Tabletop(state: "lit. box(1).", senses: [(fact: "box(_)", when: "lit")]),
        changing: [(fact: "box(N)", lapses: 5)], agents: [(name: "ada", intends: [Pause(60)])],
        events: [(at: 5, happens: Change("~box(1), box(2)")), (at: 10, happens: Change("box(3)")), (at: 15, happens: Change("box(1)")),
            (at: 20, happens: Change("~box(_)")), (at: 25, happens: Change("box(4)")), (at: 40, happens: Change("~lit"))]"#;
    let run = Scene::new(fields).run();
    let believed = run.list("believed", "frame fact");
    assert!(
        believed.contains("5 ~box(1)") && believed.contains("15 box(1); 20 ~box(1)"),
        "{believed}"
    );
    assert_eq!(run.list("forgot", "frame fact").matches("44 ~box").count(), 3);
}

#[test]
fn arithmetic_in_effects_beliefs_calls_and_events_is_worked_out() {
    let fields = r#"domain: Tabletop(state: "charge(a, 100). level(0).", actions: [
            (head: "fly(Cost)", requires: "charge(Me, C)", effects: ["~charge(Me, _)", "charge(Me, max(0, C - Cost))", "flew([Cost * 2, 1])"]),
        ]),
        agents: [(name: "a", intends: [ForEach("member(N, [1, 2, 7])", Seq([Do("fly(N * 10)"), Believe("seen(N + 1)")]))])],
        events: [(when: "level(L)", happens: Change("level(L + 5)"))],
        expect: ["charge(a, 0)", "acted(a, fly(20))", "flew([140, 1])", "believes(a, seen(8))", "level(5)"]"#;
    Scene::new(fields).run().is_clean();
}

#[test]
fn a_pair_stays_a_pair_beside_arithmetic() {
    let fields = r#"rules: "goal(3-4).", domain: Tabletop(state: "fuel(9).", actions: [
            (head: "go(X, Y)", requires: "fuel(F)", effects: ["at(X-Y)", "fuel(F - 1)", "stage(round(X))", "leg(a-b)"]),
        ]),
        agents: [(name: "a", intends: [Do("go(3, 4)")])],
        expect: ["at(P), goal(P)", "fuel(8)", r"stage(S), \+ number(S)", "leg(a-b)"]"#;
    Scene::new(fields).run().is_clean();
}

#[test]
fn what_is_not_a_fact_is_false_within_an_aggregate_too() {
    let fields = r#"agents: [(name: "a", count: 3, intends: [Pause(3)])], events: [(happens: Destroy("a2"))],
        measures: { "dead": "count((agent(A), ~alive(A)))" }, expect: ["measure(dead, 1)", "once(~alive(a2))"]"#;
    Scene::new(fields).run().is_clean();
}

#[test]
fn chances_come_out_at_their_rates() {
    let fields = r#"domain: Tabletop(
            state: "rain.",
            actions: [(head: "toss", chance: 0.8, effects: ["tossed(Me)"], maybe: [(chance: 0.25, effects: ["won(Me)"])])],
            senses: [(fact: "rain", chance: 0.6, wrong: 0.1)],
        ), frames: 1, agents: [(name: "a", count: 3000, intends: [Do("toss")])],
        measures: {
            "tossed": "count(tossed(_)) / 3000", "won": "count(won(_)) / 3000",
            "right": "count(believes(_, rain)) / 3000", "wrong": "count(believes(_, ~rain)) / 3000",
        }"#;
    let run = Scene::new(fields).run();
    for (measure, expected) in
        [("tossed", 0.8), ("won", 0.8 * 0.25), ("right", 0.6 * 0.9), ("wrong", 0.6 * 0.1)]
    {
        assert_abs_diff_eq!(run.measure(measure), expected, epsilon = 0.025);
    }
}

#[test]
fn an_invariant_reads_the_count_of_messages_so_far() {
    let fields = r#"agents: [(name: "a", believes: "p. q.", intends: [Seq([Do("inform(b, p)"), Do("inform(b, q)")])]), (name: "b")],
        invariants: { "brief": r"\+ (measure(messages, M), M > 2)" }"#;
    assert_eq!(Scene::new(fields).run().list("violated", "frame"), "3");
}

#[test]
fn history_is_kept_only_if_a_goal_about_the_world_reads_it() {
    let deeds = |measure: &str| {
        let fields = r#"domain: Tabletop(actions: [(head: "go(_)")]), rules: "went(N) :- acted(_, go(N)).",
            agents: [(name: "a", intends: [ForEach("between(1, 3, N)", Do("go(N)"))])]"#;
        let scene = Scene::new(&format!(r#"{fields}, measures: {{ "n": "{measure}" }}"#));
        let (world, mut episode) = (scene.world(), scene.episode());
        (0..10).for_each(|_| episode.step().unwrap());
        let goal = Logic { term: term!("went", 3), place: Default::default() };
        episode
            .world()
            .resource::<Truth>()
            .bind(&world, &goal, &mut Bindings::new(0), Frame(10))
            .unwrap()
    };
    assert_eq!((deeds("count(went(_))"), deeds("0")), (true, false));
}

#[test]
fn a_pair_of_names_or_a_goal_elsewhere_does_not_stop_arithmetic() {
    let fields = r#"params: {"k": 3}, domain: Tabletop(state: "edge(a-b). fuel(param(k) * 2).", actions: [(head: "pay(N)", effects: ["paid(N)"])]),
        plans: [Team(head: "job(N)", body: Each(Seq([Do("pay(N - 1)"), Do("pay(round(N / 4))"), Do("pay(N + 10)"), Try(Test("edge(N + 1)"))])))],
        agents: [(name: "a")], teams: [(name: "t", members: ["a"], intends: "job(param(k) * 2)")],
        expect: ["fuel(6)", "findall(N, paid(N), [5, 2, 16])"]"#;
    let scene = Scene::new(fields);
    scene.run().is_clean();
    assert!(
        scene
            .world()
            .warnings
            .to_string()
            .contains("the `+` in this goal's `edge/1` is not worked out")
    );
}
