//! Paused work, and `Finally`.

use crate::scene::{Run, Scene};

fn alone(step: &str, more: &str) -> Run {
    let run = Scene::new(&format!(r#"agents: [(name: "a", intends: [{step}])], {more}"#)).run();
    run.is_clean();
    run
}

const CHARGING: &str = r#"believes: "charged.", events: [(at: 15, happens: Change("~charged"))],
    domain: Tabletop(state: "charged.", senses: [(fact: "charged")],
        actions: [(head: "visit(P)", takes: 10, effects: ["visited(P)"]), (head: "charge", takes: 30, effects: ["charged"])]),
    plans: [Plan(head: "tour", effects: ["toured"], body: Seq([Do("visit(1)"), Do("visit(2)"), Believe("toured")]))],"#;

#[test]
fn maintain_pauses_its_step_which_goes_on_from_where_it_was() {
    for step in [
        r#"Do("tour")"#,
        r#"Achieve("toured")"#,
        r#"Achieve("visited(1), visited(2)")"#,
        r#"ForEach("member(P, [1, 2])", Do("visit(P)"))"#,
    ] {
        let run = alone(&format!(r#"Maintain("charged", {step})"#), CHARGING);
        assert_eq!(
            run.list("acted", "frame action"),
            "10 visit(1); 44 charge; 54 visit(2)",
            "{step}"
        );
    }
}

#[test]
fn a_paused_step_begins_nothing_though_its_clock_runs() {
    let step =
        r#"Maintain("charged", Seq([Pause(20), If("charged", Do("visit(1)"), Fail("flat"))]))"#;
    assert_eq!(alone(step, CHARGING).list("acted", "frame action"), "44 charge; 54 visit(1)");
    let step = r#"Try(Maintain("charged", Within(30, Do("tour"))))"#;
    assert_eq!(alone(step, CHARGING).list("acted", "action"), "visit(1)");
}

#[test]
fn a_goal_is_restored_beside_a_step_as_the_changelog_says() {
    let step = r#"Any([Seq([Do("tour"), Pause(40)]), Maintain("charged", Wait("false"))])"#;
    assert_eq!(
        alone(step, CHARGING).list("acted", "frame action"),
        "10 visit(1); 20 visit(2); 44 charge"
    );
}

#[test]
fn tidying_is_done_once_however_a_step_ends_and_before_the_next_step() {
    let tidy = r#"Seq([Do("work(sweep, 4)"), Do("work(lock, 4)")])"#;
    let long = format!(r#"Finally(Do("work(job, 50)"), {tidy})"#);
    let plans =
        format!(r#"plans: [Plan(head: "shift", irrelevant: "now(T), T > 9", body: {long})],"#);
    for step in [
        format!(r#"Finally(Pause(9), {tidy})"#),
        format!(r#"Try(Finally(Seq([Pause(9), Fail("no")]), {tidy}))"#),
        format!("Try(Within(9, {long}))"),
        format!("Any([{long}, Pause(9)])"),
        format!(r#"Try(Within(15, Finally(Pause(9), {tidy})))"#),
        r#"Do("shift")"#.to_owned(),
    ] {
        let run = alone(&format!(r#"Seq([{step}, Do("work(next, 1)")])"#), &plans);
        assert_eq!(
            run.list("acted", "frame action"),
            "13 work(sweep,4); 17 work(lock,4); 18 work(next,1)",
            "{step}"
        );
        assert_eq!(run.list("started", "action").matches("next").count(), 1, "{step}");
    }
}

#[test]
fn inner_steps_are_tidied_first_with_what_they_had_found_and_one_not_begun_is_not() {
    let step = r#"Try(Within(9, Seq([
        Finally(Finally(Seq([Test("X = found"), Pause(50)]), Do("work(X, 3)")), Do("work(outer, 3)")),
        Finally(Pause(1), Do("work(never, 1)")),
    ])))"#;
    assert_eq!(alone(step, "").list("acted", "frame action"), "12 work(found,3); 15 work(outer,3)");
}

#[test]
fn it_fails_as_its_step_does_or_else_as_its_tidying_does() {
    let cause = |step| alone(step, "").list("gave_up", "cause");
    assert_eq!(cause(r#"Finally(Fail("first"), Fail("second"))"#), "first");
    assert_eq!(cause(r#"Finally(Pause(1), Fail("second"))"#), "second");
}

#[test]
fn each_member_tidies_after_a_teams_step_even_if_the_plan_is_called_off() {
    for events in ["", r#"(at: 12, happens: Perceive("b", "off"))"#] {
        let fields = format!(
            r#"events: [{events}], expect: ["did(a, tidy), did(b, tidy), did(c, tidy)"], plans: [Team(head: "job", irrelevant: "off",
            body: Finally(Role(name: "hand", does: Do("work(job, 30)")), Do("work(tidy, 5)")))]"#
        );
        for run in Scene::team(&["a", "b", "c"], &fields).set("radio.loss=0.2").runs().take(10) {
            assert_eq!(run.is_clean().list("acted", "action").matches("tidy").count(), 3);
        }
    }
}
