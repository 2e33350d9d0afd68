//! Joint starts and ends, nested plans, sub-teams and the policies.

use approx::assert_relative_eq;
use expect_test::expect;

use crate::scene::Scene;

const TRIO: [&str; 3] = ["ada", "bo", "cy"];

#[test]
fn nobody_starts_until_it_knows_that_all_have_agreed() {
    let fields = r#"plans: [Team(head: "job", body: Do("work(lifting, 3)"))], events: [(happens: Drop(from: "cy", act: "agree", times: 2))]"#;
    let run = Scene::team(&TRIO, fields).run();
    assert_eq!(
        run.reads(expect![[r#"
            1  ada -> bo, cy: Let us job.
            2  bo, cy -> ada: I agree to job.
            7  ada -> bo, cy: We have all agreed to job. Begin.
            9  ada [does: do lifting]
            10  bo, cy [does: do lifting]
            11  bo, cy -> ada: Done: do lifting.
            12  ada -> bo, cy: We have finished: job.
            13  bo, cy -> ada: Understood.
            14  ada -> bo, cy: We all know that now. Move on.
        "#]])
            .list("started", "frame agent"),
        "7 ada; 8 bo; 8 cy"
    );
}

#[test]
fn in_a_pair_agreeing_completes_the_start_and_confirming_the_end() {
    let plans = r#"plans: [Team(head: "job", body: Seq([
        Role(name: "washer", by: "Who = ada", does: Do("work(washing, 2)")),
        Role(name: "drier", by: "Who = bo", does: Do("work(drying, 2)")),
    ]))]"#;
    Scene::team(&["ada", "bo"], plans).run().reads(expect![[r#"
            1  ada -> bo: Let us job. ada will be washer.
            2  bo -> ada: I agree to job.
            4  ada [does: do washing]
            5  ada -> bo: bo will be drier.
            7  bo [does: do drying]
            8  bo -> ada: We have finished: job.
            9  ada -> bo: Understood.
    "#]]);
}

#[test]
fn the_next_proposal_carries_the_news_that_all_have_confirmed() {
    let plans = r#"plans: [Team(head: "job", body: Repeat(2, Do("round"))), Team(head: "round", body: Do("work(lap, 1)"))]"#;
    Scene::team(&TRIO, plans).run().reads(expect![[r#"
        1  ada -> bo, cy: Let us job.
        2  bo, cy -> ada: I agree to job.
        3  ada -> bo, cy: Let us round.
        4  bo, cy -> ada: I agree to round.
        5  ada [does: do lap]
        5  ada -> bo, cy: We have all agreed to round. Begin.
        6  bo, cy [does: do lap]
        7  bo, cy -> ada: Done: do lap.
        8  ada -> bo, cy: We have finished: round.
        9  bo, cy -> ada: Understood.
        10  ada -> bo, cy: Let us round.
        11  bo, cy -> ada: I agree to round.
        12  ada [does: do lap]
        12  ada -> bo, cy: We have all agreed to round. Begin.
        13  bo, cy [does: do lap]
        14  bo, cy -> ada: Done: do lap.
        15  ada -> bo, cy: We have finished: round.
        16  bo, cy -> ada: Understood.
        17  ada -> bo, cy: We have finished: job.
        18  bo, cy -> ada: Understood.
        19  ada -> bo, cy: We all know that now. Move on.
    "#]]);
}

#[test]
fn messages_and_packets_grow_linearly_with_the_team() {
    let traffic = |size: u32| {
        let fields = format!(
            r#"agents: [(name: "a", count: {size})], teams: [(name: "crew", members: ["a"], intends: "job")],
            plans: [Team(head: "job", body: Do("work(lap, 1)"))]"#
        );
        let run = Scene::new(&fields).set("radio.reliable=true").run();
        (run.is_clean().measure("messages"), run.measure("transmissions"))
    };
    // The leader speaks to all four times, and each of the others speaks to it three times.
    for size in [3, 10, 100] {
        let others = f64::from(size - 1);
        assert_eq!(traffic(size), (4.0 + 3.0 * others, 7.0 * others));
    }
}

#[test]
fn the_leader_settles_a_teams_tests_whatever_the_others_believe() {
    let fields = r#"agents: [(name: "ada", believes: "route(north)."), (name: "bo", believes: "route(south)."), (name: "cy")],
        teams: [(name: "crew", members: ["ada", "bo", "cy"], intends: "job")],
        plans: [Team(head: "job", requires: "route(Way)", body: Do("work(Way, 1)"))]"#;
    assert_eq!(
        Scene::new(fields).run().is_clean().list("acted", "action"),
        "work(north,1); work(north,1); work(north,1)"
    );
}

#[test]
fn a_lone_holders_finding_reaches_the_later_steps() {
    let fields = r#"rules: "spot(shed) :- me(bo).", plans: [Team(head: "job", body: Seq([
        Role(name: "finder", by: "Who = bo", does: Test("spot(Where)")),
        Role(name: "fetcher", by: "Who = cy", does: Do("work(Where, 1)")),
    ]))], expect: ["did(cy, shed)"]"#;
    Scene::team(&TRIO, fields).run().is_clean();
}

#[test]
fn a_plan_that_is_already_achieved_ends_at_once() {
    let fields = r#"believes: "clean.", plans: [Team(head: "job", achieved: "clean", body: Do("work(sweeping, 9)"))]"#;
    assert_eq!(
        Scene::team(&TRIO, fields)
            .run()
            .reads(expect![[r#"
                1  ada -> bo, cy: It is clean, so we have finished: job.
                2  bo, cy -> ada: Understood.
                3  ada -> bo, cy: We all know that now. Move on.
            "#]])
            .list("started", "action"),
        ""
    );
}

#[test]
fn members_of_a_sub_team_inherit_the_parents_commitments() {
    let fields = r#"plans: [
        Team(head: "job", irrelevant: "called_off", body: All([
            Role(name: "digger", holders: 2, by: "member(Who, [cy, di])", does: Do("dig")),
            Role(name: "guard", holders: all, does: Do("work(guarding, 99)")),
        ])),
        Team(head: "dig", body: Do("work(digging, 99)")),
    ], events: [(at: 20, happens: Perceive("di", "called_off"))], expect: ["believes(bo, called_off)"]"#;
    let run = Scene::team(&["ada", "bo", "cy", "di"], fields).run();
    run.reads(expect![[r#"
        1  ada -> bo, cy, di: Let us job. cy and di will be digger. ada and bo will be guard.
        2  bo, cy, di -> ada: I agree to job.
        3  ada -> bo, cy, di: We have all agreed to job. Begin.
        4  cy -> di: Let us dig.
        5  di -> cy: I agree to dig.
        20  * di learns that it is called off.
        20  di -> ada, bo, cy: We need not job: it is called off.
        21  ada, bo, cy -> di: Understood.
        22  di -> ada, bo, cy: We all know that now. Move on.
    "#]]);
    assert_eq!(run.list("cancelled", "frame agent"), "20 di; 21 ada; 21 bo; 21 cy");
    assert!(
        run.list("ended", "agent plan outcome")
            .starts_with("di dig irrelevant; cy dig irrelevant; di job irrelevant")
    );
}

const WATCH: &str = r#"params: { "tau": 1, "delta": 1 },
    plans: [Team(head: "job", irrelevant: "rain", cue: "true", body: Do("work(painting, 30)"),
        stakes: (unknown: "param(tau)", miscoordination: "C where loss(Occasion, C)", message: 2, certainty: "param(delta)", false_alarm: 4))],
    rules: "loss(irrelevant, 8).", events: [(at: 5, happens: Perceive("bo", "rain"))]"#;

#[test]
fn each_policy_announces_by_its_rule() {
    for (settings, speaks) in [
        ("teamwork.policy=always tau=0", true),
        ("teamwork.policy=silent", false),
        ("tau=0.26", true),
        ("tau=0.25", false),
        ("teamwork.threshold=3.9", true),
        ("teamwork.threshold=4", false),
        ("delta=0.51", true),
        ("delta=0.5", false),
        ("teamwork.policy=silent crew.teamwork.policy=always", true),
        ("crew.teamwork.policy=always teamwork.policy=silent", false),
    ] {
        let run = Scene::team(&TRIO, WATCH).set(settings).run();
        assert_eq!(run.is_clean().measure("messages") > 0.0, speaks, "{settings}");
        assert_eq!(
            run.of_kind("acted").count(),
            if speaks { 0 } else { 2 },
            "{settings}: a silent member ends alone"
        );
    }
}

#[test]
fn the_figures_weighed_are_in_the_log() {
    let run = Scene::team(&TRIO, WATCH).set("tau=0.3 delta=0.9 teamwork.threshold=1.5").run();
    let weighed = run.of_kind("weighed").next().unwrap();
    assert_relative_eq!(weighed["gain"].as_f64().unwrap(), 0.9 * 0.3 * 8.0);
    assert_relative_eq!(weighed["cost"].as_f64().unwrap(), 1.5 * 2.0 + 0.1 * 4.0);
}

#[test]
fn a_plan_may_start_and_end_on_cues_that_all_observe() {
    let fields = r#"plans: [Team(head: "job", cue: "whistle", achieved: "bell", observed: "Cause = bell", body: Do("work(playing, 99)"))],
        events: [(at: 4, happens: Perceive("crew", "whistle")), (at: 9, happens: Perceive("crew", "bell"))]"#;
    let run = Scene::team(&TRIO, fields).set("teamwork.policy=always").run();
    assert_eq!(run.is_clean().measure("messages"), 0.0);
    assert_eq!(
        (run.list("committed", "frame"), run.list("ended", "frame")),
        ("4; 4; 4".into(), "9; 9; 9".into())
    );
}

#[test]
fn a_silent_team_still_replies_and_so_gets_there_late() {
    let plans = r#"plans: [Team(head: "job", overdue: 10, body: Seq([
        Role(name: "first", by: "Who = bo", does: Do("work(a, 2)")),
        Role(name: "second", by: "Who = ada", does: Do("work(b, 2)")),
    ]))]"#;
    Scene::team(&["ada", "bo"], plans).set("teamwork.policy=silent").run().reads(expect![[r#"
        1  * With no handshake, they begin to job.
        1  ada [does not say: bo will be first]
        2  bo [does: do a]
        3  bo [does not say: bo is done: act as first]
        11  ada -> bo: Are you done? You were to act as first.
        12  bo -> ada: Yes.
        14  ada [does: do b]
        15  ada [does not say: we have finished: job]
        27  bo -> ada: Are we done? We were to job.
        28  ada -> bo: We have finished: job.
    "#]]);
}

#[test]
fn an_unwilling_member_refuses_and_the_quorum_decides() {
    let plans = |quorum| {
        format!(
            r#"plans: [Team(head: "job", willing: "Me \\= cy", quorum: {quorum}, body: Do("work(lifting, 1)"))]"#
        )
    };
    assert_eq!(Scene::team(&TRIO, &plans(2)).run().is_clean().list("acted", "agent"), "ada; bo");
    assert_eq!(
        Scene::team(&TRIO, &plans(3)).run().is_clean().list("ended", "agent outcome"),
        "ada unachievable; bo unachievable"
    );
}
