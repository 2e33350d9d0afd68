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
fn a_fact_that_takes_ever_new_values_leaves_only_its_latest_denials() {
    let fields = r#"domain: Tabletop(actions: [(head: "mark(N)", effects: ["stamp(Me, N)"])], senses: [(fact: "stamp(_, _)")]),
        changing: [(fact: "stamp(Who, _)")],
        agents: [(name: "ada", intends: [ForEach("between(1, 300, N)", Do("mark(N)"))]), (name: "bo")],
        measures: { "denials": "count(believes(bo, ~stamp(_, _)))", "oldest": "N where aggregate_all(min(M), believes(bo, ~stamp(_, M)), N)" }"#;
    let run = Scene::new(fields).run();
    assert_eq!((run.measure("denials"), run.measure("oldest")), (128.0, 300.0 - 128.0));
}

#[test]
fn of_two_agents_who_reach_for_one_thing_the_earlier_gets_it() {
    let fields = r#"domain: Tabletop(state: "free(cake).", actions: [(head: "take(X)", requires: "free(X)", effects: ["~free(X)", "has(Me, X)"])]),
        agents: [(name: "a", count: 2, intends: [Do("take(_)")])], measures: { "held": "count(has(_, _))" }"#;
    let run = Scene::new(fields).run();
    assert_eq!(
        (run.list("acted", "agent action"), run.list("failed", "agent"), run.measure("held")),
        ("a1 take(cake)".into(), "a2".into(), 1.0)
    );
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
