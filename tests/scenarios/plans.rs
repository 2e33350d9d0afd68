//! Individual plans: combinators, intentions, persistent goals and the consistency check.

use crate::scene::{Run, Scene};

fn alone(step: &str, fields: &str) -> Run {
    Scene::new(&format!(r#"agents: [(name: "ada", intends: [{step}])], {fields}"#)).run()
}

/// The actions that a step does, each with the frame in which it is done.
fn actions(step: &str) -> String {
    let step = format!(r#"Choice([{step}, Do("work(failed, 1)")])"#);
    alone(&step, r#"rules: "item(x). item(y).""#).is_clean().list("acted", "frame action")
}

#[test]
fn each_combinator_does_what_it_says() {
    for (step, expected) in [
        (r#"Seq([Do("work(a, 2)"), Do("work(b, 3)")])"#, "2 work(a,2); 5 work(b,3)"),
        (r#"Seq([Do("botch"), Do("work(b, 3)")])"#, "2 work(failed,1)"),
        (r#"Choice([Do("botch"), Do("work(a, 1)"), Do("work(b, 1)")])"#, "2 work(a,1)"),
        (r#"All([Do("work(a, 3)"), Do("work(b, 2)")])"#, "2 work(b,2); 3 work(a,3)"),
        (r#"All([Do("work(a, 3)"), Do("botch")])"#, "2 work(failed,1)"),
        (r#"Any([Do("work(a, 9)"), Do("botch"), Do("work(b, 2)")])"#, "2 work(b,2)"),
        (r#"Any([Do("botch"), Fail("no")])"#, "2 work(failed,1)"),
        (
            r#"AtLeast(2, [Do("work(a, 9)"), Do("work(b, 1)"), Do("work(c, 2)")])"#,
            "1 work(b,1); 2 work(c,2)",
        ),
        (r#"AtLeast(2, [Do("work(a, 9)"), Do("botch"), Do("botch")])"#, "2 work(failed,1)"),
        (
            r#"Seq([Test("item(X)"), Do("work(X, 1)"), Test("item(z)")])"#,
            "1 work(x,1); 2 work(failed,1)",
        ),
        (r#"If("item(z)", Do("work(a, 1)"), Do("work(b, 1)"))"#, "1 work(b,1)"),
        (
            r#"Seq([If("item(z)", Do("work(a, 1)")), Try(Do("botch")), Do("work(c, 1)")])"#,
            "2 work(c,1)",
        ),
        (r#"ForEach("item(X)", Do("work(X, 2)"))"#, "2 work(x,2); 4 work(y,2)"),
        (r#"While("item(X), \\+ did(Me, X)", Do("work(X, 1)"))"#, "1 work(x,1); 2 work(y,1)"),
        (r#"Repeat("1 + 1", Do("work(a, 1)"))"#, "1 work(a,1); 2 work(a,1)"),
        (r#"Within(4, Do("work(a, 9)"))"#, "5 work(failed,1)"),
        (r#"Seq([Pause(4), Within(4, Do("work(a, 4)"))])"#, "8 work(a,4)"),
        (
            r#"All([Seq([Wait("did(Me, X)"), Do("work(after(X), 1)")]), Do("work(a, 3)")])"#,
            "3 work(a,3); 4 work(after(a),1)",
        ),
        (r#"Seq([Wait("now(T), T >= 7"), Do("work(T, 1)")])"#, "7 work(7,1)"),
        (
            r#"Seq([Believe("p(1), p(2)"), Forget("p(1)"), ForEach("p(N)", Do("work(N, 1)"))])"#,
            "1 work(2,1)",
        ),
    ] {
        assert_eq!(actions(step), expected, "{step}");
    }
}

#[test]
fn plans_are_tried_by_utility_and_pass_results_back() {
    let plans = r#"plans: [
        Plan(head: "pick(walk)", utility: 1, body: Do("work(walk, 1)")),
        Plan(head: "pick(fly)", utility: 9, requires: "wings", body: Do("work(fly, 1)")),
        Plan(head: "pick(drive)", utility: 5, body: Do("botch")),
    ]"#;
    let run = alone(r#"Seq([Do("pick(How)"), Do("work(went(How), 1)")])"#, plans);
    assert_eq!(
        run.list("dropped", "intention outcome"),
        "pick(drive) unachievable; pick(walk) achieved"
    );
    assert_eq!(run.list("acted", "action"), "work(walk,1); work(went(walk),1)");
}

#[test]
fn each_escape_condition_ends_a_plan_and_cancels_its_work() {
    for (outcome, then) in
        [("achieved", "work(next,1)"), ("irrelevant", "work(next,1)"), ("unachievable", "")]
    {
        let fields = format!(
            r#"plans: [Plan(head: "toil", {outcome}: "bell", body: Do("work(a, 50)"))],
            events: [(at: 5, happens: Perceive("ada", "bell"))]"#
        );
        let run = alone(r#"Seq([Do("toil"), Do("work(next, 1)")])"#, &fields);
        assert_eq!(run.list("dropped", "frame outcome cause"), format!("5 {outcome} bell"));
        assert_eq!(
            (run.list("cancelled", "frame action").as_str(), run.list("acted", "action").as_str()),
            ("5 work(a,50)", then)
        );
    }
}

const LAMP: &str = r#"domain: Tabletop(
    actions: [
        (head: "kick(L)", utility: 5, maybe: [(chance: 0, effects: ["on(L)"])]),
        (head: "flick(L)", utility: 1, chance: 0.3, effects: ["on(L)"]),
        (head: "douse(L)", effects: ["~on(L)"]),
    ],
    senses: [(fact: "on(lamp)")],
), rules: "always(~on(L)) :- broken(L).","#;

#[test]
fn a_goal_takes_its_best_way_first_and_persists_until_it_is_achieved() {
    let run = alone(r#"Achieve("on(lamp)")"#, LAMP);
    let started = run.is_clean().list("started", "action");
    assert!(
        started.starts_with("kick(lamp); flick(lamp); kick(lamp)")
            && started.ends_with("flick(lamp)"),
        "{started}"
    );
    assert_eq!(run.list("dropped", "intention outcome"), "achieve(on(lamp)) achieved");
}

#[test]
fn a_goal_that_is_already_true_or_is_impossible_ends_at_once() {
    assert_eq!(alone(r#"Achieve("~on(lamp)")"#, LAMP).is_clean().list("started", "action"), "");
    let run = alone(
        r#"Choice([Achieve("on(lamp)"), Do("douse(lamp)")])"#,
        &format!(r#"{LAMP} believes: "broken(lamp).""#),
    );
    assert_eq!(run.list("started", "frame action"), "1 douse(lamp)");
}

#[test]
fn a_goal_with_no_way_waits_and_the_episode_stalls() {
    assert_eq!(alone(r#"Achieve("broken(lamp)")"#, LAMP).ending, consa_engine::Ending::Stalled);
}

#[test]
fn a_maintained_goal_is_restored_each_time_that_it_fails() {
    let events = r#"events: [(at: 40, happens: Change("~on(lamp)")), (at: 80, happens: Change("~on(lamp)"))], expect: ["on(lamp)"]"#;
    let run = alone(r#"Maintain("on(lamp)", Pause(120))"#, &format!("{LAMP} {events}"));
    assert_eq!(
        run.is_clean().of_kind("acted").filter(|event| event["action"] == "flick(lamp)").count(),
        3
    );
}

#[test]
fn a_goal_that_contradicts_one_on_another_stack_is_refused_until_that_one_ends() {
    let stacks = r#"Maintain("~on(lamp)", Pause(10)),
        Seq([Choice([Achieve("on(lamp)"), Believe("refused")]), Pause(20), Achieve("on(lamp)")])"#;
    let run = alone(stacks, &format!(r#"{LAMP} expect: ["believes(ada, refused)", "on(lamp)"]"#));
    assert!(run.is_clean().list("started", "frame").starts_with("21;"));
}

#[test]
fn a_goal_that_would_make_a_held_one_impossible_is_refused() {
    let stacks = r#"Within(9, Achieve("on(far_lamp), seen")), Choice([Achieve("broken(far_lamp)"), Believe("refused")])"#;
    alone(
        stacks,
        &format!(r#"{LAMP} expect: ["believes(ada, refused)", "~believes(ada, broken(_))"]"#),
    )
    .is_clean();
}

#[test]
fn a_goal_that_was_just_cut_short_does_not_block_its_opposite() {
    let step = r#"Seq([Any([Maintain("~on(lamp)", Pause(99)), Pause(3)]), Achieve("on(lamp)")])"#;
    alone(step, &format!(r#"{LAMP} expect: ["on(lamp)"]"#)).is_clean();
}

#[test]
fn an_intention_that_fails_is_shown() {
    assert_eq!(
        alone(r#"Test("1 > 2")"#, "").transcript,
        "    1  ada [gives up: nothing shows that 1 > 2]\n"
    );
}

#[test]
fn a_round_that_takes_no_time_and_changes_nothing_leaves_the_next_to_the_next_frame() {
    let acts_at = |step: &str| {
        let fields = format!(
            r#"agents: [(name: "ada", believes: "n(0).", intends: [Seq([{step}, Do("work(a, 1)")])])], changing: [(fact: "n(_)")],
            events: [(at: 10, happens: Perceive("ada", "open"))]"#
        );
        Scene::new(&fields).run().is_clean().list("acted", "frame")
    };
    for (step, frame) in [
        (r#"While(r"\+ open", Try(Fail("shut")))"#, "10"),
        (r#"While(r"\+ open", Seq([Believe("x"), Forget("x")]))"#, "10"),
        (r#"While("now(T), T < 50", Test("true"))"#, "50"),
        (r#"Repeat(4, Try(Test("open")))"#, "4"),
        (r#"While("n(N), N < 500", Believe("n(N + 1)"))"#, "1"),
        (r#"ForEach("between(1, 500, _)", Test("true"))"#, "1"),
    ] {
        assert_eq!(acts_at(step), frame, "{step}");
    }
}

#[test]
fn a_teams_idle_round_yields_too() {
    let fields = r#"plans: [Team(head: "job", body: Seq([While(r"\+ open", Try(Test("open"))), Do("work(a, 1)")]))],
        events: [(at: 30, happens: Perceive("ada", "open"))], expect: ["did(ada, a), did(bo, a)"]"#;
    Scene::team(&["ada", "bo"], fields).run().is_clean();
}

#[test]
fn a_world_that_has_its_own_member_does_not_take_the_librarys_from_the_protocols() {
    let fields = r#"uses: ["consa:formation.ron"], rules: "member(ada, club). compound(north).",
        expect: ["measure(success, 1)", "member(ada, club)", r"\+ compound(f(x))"]"#;
    Scene::bare(fields).run().is_clean();
}
