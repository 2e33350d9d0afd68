//! Steps and tests that one member takes for the team.

use expect_test::expect;

use crate::scene::Scene;

fn job(body: &str, fields: &str) -> Scene {
    Scene::team(
        &["a1", "a2", "a3"],
        &format!(r#"plans: [Team(head: "job", body: {body})], {fields}"#),
    )
}

#[test]
fn when_nobody_knows_the_actor_the_leader_chooses_one_believed_able() {
    let body = r#"Seq([By("X", Do("work(weeding, 2)")), By("X", Do("work(raking, 2)"))])"#;
    let run = job(body, r#"rules: "can(a3, work(weeding, _)).""#).run();
    assert_eq!(
        run.is_clean().list("acted", "agent action"),
        "a3 work(weeding,2); a3 work(raking,2)"
    );
}

#[test]
fn a_lost_actor_is_replaced_unless_the_step_names_it() {
    let fields = r#"rules: "actor(_, a3).", events: [(at: 9, happens: Destroy("a3"))]"#;
    let open = job(r#"By("X", Do("work(weeding, 20)"))"#, fields).run();
    assert_eq!(
        (open.is_clean().list("acted", "agent"), open.measure("repairs")),
        ("a1".into(), 1.0)
    );
    let named = job(r#"By("a3", Do("work(weeding, 20)"))"#, fields).run();
    assert_eq!(
        named.is_clean().list("ended", "outcome cause"),
        ["unachievable absent(a3)"; 2].join("; ")
    );
}

#[test]
fn of_two_who_each_take_themselves_for_the_actor_only_one_acts() {
    let fields = r#"rules: "actor(_, Me) :- me(Me), Me \\= a1. ~can(a1, work(_, _)).""#;
    let run = job(r#"By("X", Do("work(weeding, 1)"))"#, fields).run();
    assert_eq!(run.is_clean().list("acted", "agent"), "a2");
}

#[test]
fn an_observer_leaves_the_report_to_the_actor_for_a_time_and_then_makes_it() {
    let body = r#"Seq([By("a3", Do("work(weeding, 2)")), By("a1", Do("work(raking, 2)"))])"#;
    let run = job(body, r#"events: [(when: "acted(a3, _)", happens: Destroy("a3"))]"#).run();
    let said = run.is_clean().list("said", "frame agent content");
    assert!(said.contains("26 a2 done(a3,work(weeding,2))"), "{said}");
    assert_eq!(run.list("acted", "agent"), "a3; a1");
}

#[test]
fn a_deed_that_was_seen_once_does_not_stand_for_the_next_round() {
    let body = r#"Repeat(3, By("a1", Do("work(weeding, 30)")))"#;
    let run = job(body, r#"rules: "watches(a2, a1).""#).run();
    assert_eq!(run.is_clean().of_kind("acted").count(), 3);
}

#[test]
fn a_volunteer_who_keeps_quiet_is_asked_in_the_end() {
    let body = r#"Whether("wet", By("a2", Do("work(mopping, 1)")))"#;
    let run =
        job(body, r#"rules: "reports(a3, wet) :- \\+ me(a3). wet :- me(a3). know_if(a3, wet).""#)
            .run();
    assert!(
        run.is_clean().list("said", "frame agent act").contains("44 a2 ask_if"),
        "{}",
        run.transcript
    );
    assert_eq!(run.list("acted", "agent"), "a2");
}

#[test]
fn a_test_that_nobody_can_perform_fails_once_each_has_been_asked() {
    job(r#"Whether("wet", By("a2", Do("work(mopping, 1)")))"#, r#"rules: "know_if(a3, wet).""#)
        .run()
        .reads(expect![[r#"
            1  a1 -> a2, a3: Let us job.
            2  a2, a3 -> a1: I agree to job.
            3  a1 -> a2, a3: We have all agreed to job. Begin.
            4  a2 -> a3: Is it so that it is wet?
            5  a3 -> a2: I do not know.
            6  a2 -> a1: Is it so that it is wet?
            7  a1 -> a2: I do not know.
            8  a2 -> a1, a3: We cannot job: nobody knows whether it is wet.
            9  a1, a3 -> a2: Understood.
            10  a2 -> a1, a3: We all know that now. Move on.
        "#]]);
}

#[test]
fn a_question_that_met_with_ignorance_is_not_put_again_at_once() {
    let agents = r#"agents: [(name: "ada", believes: "know_if(bo, wet).", intends: [Within(150, Achieve("know_if(Me, wet)"))]), (name: "bo")]"#;
    assert_eq!(Scene::new(agents).run().is_clean().list("said", "act"), "ask_if; refuse");
}

#[test]
fn a_clarification_can_end_in_a_refusal() {
    let fields = r#"rules: "know_if(a1, paid(_)). paid(a1). ~paid(a2) :- me(a1).", plans: [Team(head: "job", willing: "paid(Me)", quorum: 2, body: Pause(1))]"#;
    let run = Scene::team(&["a1", "a2"], fields).run();
    assert!(
        run.is_clean().list("said", "act").starts_with("propose; ask_if; inform_if; refuse"),
        "{}",
        run.transcript
    );
}

#[test]
fn one_doing_restores_a_goal_for_all_who_saw_it_fail() {
    let domain = r#"domain: Tabletop(state: "warm.", actions: [(head: "heat", takes: 3, effects: ["warm"])], senses: [(fact: "warm")]),
        rules: "can(a3, heat). ~can(a1, heat). ~can(a2, heat).", events: [(at: 9, happens: Change("~warm"))]"#;
    assert_eq!(
        job(r#"Maintain("warm", Pause(30))"#, domain).run().is_clean().list("acted", "agent"),
        "a3"
    );
}

#[test]
fn unknown_actors_of_steps_that_run_together_are_different_members() {
    let run =
        job(r#"All([By("X", Do("work(weeding, 9)")), By("Y", Do("work(raking, 9)"))])"#, "").run();
    assert_eq!(run.is_clean().list("acted", "agent"), "a1; a2");
}

#[test]
fn a_request_that_keeps_failing_is_made_ever_less_often() {
    let world = r#"domain: Tabletop(actions: [(head: "try", chance: 0, effects: ["won"])]), rules: "can(bo, try). ~can(ada, try).",
        agents: [(name: "ada", intends: [Try(Within(1000, Achieve("won")))]), (name: "bo")]"#;
    assert_eq!(Scene::new(world).run().is_clean().of_kind("failed").count(), 13);
}

#[test]
fn a_team_gives_up_a_goal_that_a_member_finds_cannot_be_kept() {
    let fields = r#"rules: "always(~warm) :- flooded.", events: [(at: 9, happens: Perceive("a3", "flooded"))]"#;
    let run = job(r#"Maintain("warm", Pause(50))"#, fields).run();
    assert_eq!(
        run.is_clean().list("ended", "outcome cause"),
        ["unachievable impossible(warm,flooded)"; 3].join("; ")
    );
}
