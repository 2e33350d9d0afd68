//! Role combinations, constraints and repair.

use expect_test::expect;

use crate::scene::{Run, Scene};

const FOUR: [&str; 4] = ["ada", "bo", "cy", "di"];

fn outcome(run: &Run, plan: &str) -> String {
    let ended = run.is_clean().of_kind("ended").find(|event| event["plan"] == plan).unwrap();
    format!("{} {}", ended["outcome"].as_str().unwrap(), ended["cause"].as_str().unwrap())
}

/// Every way that three roles can succeed or fail, against the formula that their nesting states.
#[test]
fn and_or_and_dependent_roles_nest_like_their_formulas() {
    type Formula = fn([bool; 3]) -> bool;
    let shapes: [(&str, &str, Formula); 6] = [
        ("All([A, B, C])", "", |[a, b, c]| a && b && c),
        ("Any([A, B, C])", "", |[a, b, c]| a || b || c),
        ("All([A, Any([B, C])])", "", |[a, b, c]| a && (b || c)),
        ("AtLeast(2, [A, B, C])", "", |[a, b, c]| u8::from(a) + u8::from(b) + u8::from(c) >= 2),
        ("AtLeast(2, [A, B, C])", r#"after: ["a"],"#, |[a, b, c]| a && (b || c)),
        ("All([Try(A), Any([B, C])])", r#"relies_on: ["a"],"#, |[a, b, c]| b || a && c),
    ];
    for ((shape, link, formula), bits) in
        shapes.into_iter().flat_map(|shape| (0..8).map(move |bits| (shape, bits)))
    {
        let succeeds = [0, 1, 2].map(|bit| bits >> bit & 1 == 1);
        let mut body =
            shape.replace("All", "all").replace("Any", "any").replace("AtLeast", "atleast");
        for (index, (letter, holder)) in
            [("A", "bo"), ("B", "cy"), ("C", "di")].into_iter().enumerate()
        {
            let (does, link) = (
                if succeeds[index] { "work(j, 9)" } else { "botch" },
                if index == 2 { link } else { "" },
            );
            body = body.replace(
                letter,
                &format!(
                    r#"Role(name: "{}", by: "Who = {holder}", {link} does: Do("{does}"))"#,
                    letter.to_lowercase()
                ),
            );
        }
        let body =
            body.replace("all(", "All(").replace("any(", "Any(").replace("atleast(", "AtLeast(");
        let run = Scene::team(&FOUR, &format!(r#"plans: [Team(head: "job", body: {body})]"#))
            .set("teamwork.repair=false")
            .run();
        assert_eq!(
            outcome(&run, "job").starts_with("achieved"),
            formula(succeeds),
            "{shape} {link} {succeeds:?}"
        );
    }
}

#[test]
fn roles_are_matched_so_that_a_rare_skill_is_not_wasted() {
    let fields = r#"rules: "can(ada, drive). can(ada, weld). can(bo, drive). far(ada, 1). far(bo, 5). far(cy, 9). far(di, 2).",
        plans: [Team(head: "job", body: All([
            Role(name: "helper", cost: "D where far(Who, D)", does: Do("work(j, 1)")),
            Role(name: "driver", needs: "can(Who, drive)", does: Do("work(j, 1)")),
            Role(name: "welder", needs: "can(Who, weld)", does: Do("work(j, 1)")),
        ]))]"#;
    assert_eq!(
        Scene::team(&FOUR, fields).run().is_clean().list("took", "agent role"),
        "ada welder; bo driver; di helper"
    );
}

/// `bo` is the pilot, and is lost. `cy` holds a critical role, and `di` and `ed` lesser ones.
fn flight(rules: &str) -> Scene {
    let fields = r#"plans: [Team(head: "job", body: All([
            Role(name: "pilot", by: "Who = bo", needs: "flies(Who, Cost)", cost: "Cost", overdue: 10, does: Do("work(flying, 20)")),
            Role(name: "navigator", by: "Who = cy", overdue: 0, does: Do("work(maps, 150)")),
            Role(name: "steward", holders: all, least: 0, overdue: 0, does: Do("work(tea, 100)")),
        ]))], events: [(at: 8, happens: Destroy("bo"))]"#;
    Scene::team(
        &["ada", "bo", "cy", "di", "ed"],
        &format!(r#"rules: "flies(bo, 0). {rules}", {fields}"#),
    )
}

#[test]
fn an_unseen_loss_is_found_by_asking_and_the_best_free_substitute_takes_over() {
    let run = flight("flies(cy, 1). flies(di, 7). flies(ed, 3).").run();
    run.reads(expect![[r#"
        1  ada -> the team: Let us job. bo will be pilot. cy will be navigator. ada, di and ed will be steward.
        2  bo, cy, di, ed -> ada: I agree to job.
        3  ada -> the team: We have all agreed to job. Begin.
        8  bo [lost: destroyed]
        13  ada -> bo: Are you done? You were to act as pilot.
        33  ada -> bo: Are you done? You were to act as pilot.
        55  ada [gets no answer from bo]
        56  ada [needs a new pilot: bo does not answer]
        56  ada -> di, ed: Let us find a new pilot. bo does not answer.
        57  di -> ada: I agree to find a new pilot. di can be pilot.
        57  ed -> ada: I agree to find a new pilot. ed can be pilot.
        58  ada -> di, ed: We have all agreed to find a new pilot. Begin. ed will be substitute.
        59  ed -> ada, di: I am taking over as pilot.
        60  ada -> ed: Understood.
        60  ada -> cy, di, ed: ed will be pilot. ada and di will be steward.
        60  di -> ed: Understood.
        61  ed -> ada, di: We all know that now. Move on.
        70  ada -> ed: Are you done? You were to act as pilot.
        71  ed -> ada: Not yet.
        78  ed [does: do flying]
        79  ed -> ada: Done: act as pilot.
        102  ada [does: do tea]
        103  di [does: do tea]
        104  di -> ada: Done: act as steward.
        121  cy -> ada: Are we done? We were to job.
        122  ada -> cy: Not yet.
        153  cy [does: do maps]
        154  cy -> ada, di, ed: We have finished: job.
        155  ada, di, ed -> cy: Understood.
        156  cy -> ada, di, ed: We all know that now. Move on.
    "#]]);
    assert_eq!(
        (run.list("repaired", "agent role"), run.list("cancelled", "agent action")),
        ("ed pilot".into(), "ed work(tea,100)".into())
    );
    assert_eq!((outcome(&run, "job"), run.measure("repairs")), ("achieved done".into(), 1.0));
}

#[test]
fn nobody_is_taken_from_a_critical_role_but_a_vacancy_waits_for_its_holder() {
    let run = flight("flies(cy, 1).").run();
    assert_eq!(run.list("cancelled", "agent"), "");
    assert!(
        run.list("acted", "agent action").ends_with("cy work(maps,150); cy work(flying,20)"),
        "{}",
        run.transcript
    );
    assert_eq!(outcome(run.is_clean(), "job"), "achieved done");
}

#[test]
fn with_nobody_able_the_plan_fails() {
    assert_eq!(outcome(&flight("").run(), "job"), "unachievable no_substitute(pilot)");
}

#[test]
fn with_repair_off_the_plan_fails_with_its_role() {
    assert_eq!(
        outcome(&flight("flies(di, 1).").set("teamwork.repair=false").run(), "job"),
        "unachievable absent(bo)"
    );
}

#[test]
fn a_skill_that_only_its_owner_knows_of_is_found_by_repair() {
    let fields = r#"agents: [(name: "ada"), (name: "bo", believes: "welds(Me).")],
        teams: [(name: "crew", members: ["ada", "bo"], intends: "job")],
        plans: [Team(head: "job", body: Role(name: "welder", needs: "welds(Who)", does: Do("work(seam, 1)")))], expect: ["did(bo, seam)"]"#;
    Scene::new(fields).run().is_clean();
}

#[test]
fn each_failed_holder_is_tried_once_so_that_repair_ends() {
    let run = Scene::team(
        &FOUR,
        r#"plans: [Team(head: "job", body: Role(name: "fixer", does: Do("botch")))]"#,
    )
    .run();
    assert_eq!(
        (run.list("failed", "agent"), outcome(&run, "job")),
        ("ada; bo; cy; di".into(), "unachievable no_substitute(fixer)".into())
    );
}

#[test]
fn a_substitute_lost_during_the_repair_is_replaced_in_turn() {
    let fields = r#"plans: [Team(head: "job", body: Role(name: "fixer", needs: "Who \\= ada", does: Do("work(j, 9)")))],
        events: [(at: 5, happens: Destroy("bo")), (when: "said(cy, agree, jointly(repair(_)))", happens: Destroy("cy"))], expect: ["did(di, j)"]"#;
    Scene::team(&FOUR, fields).run().is_clean();
}

#[test]
fn a_repair_that_fails_reaches_the_parent_plan() {
    let fields = r#"plans: [
        Team(head: "job", body: Choice([Do("fly"), Do("walk")])),
        Team(head: "fly", body: Role(name: "pilot", needs: "Who = bo", does: Do("work(flying, 9)"))),
        Team(head: "walk", body: Do("work(walking, 2)")),
    ], events: [(at: 8, happens: Destroy("bo"))]"#;
    let run = Scene::team(&["ada", "bo", "cy"], fields).run();
    run.reads(expect![[r#"
        1  ada -> bo, cy: Let us job.
        2  bo, cy -> ada: I agree to job.
        3  ada -> bo, cy: Let us fly. bo will be pilot.
        4  bo, cy -> ada: I agree to fly.
        5  ada -> bo, cy: We have all agreed to fly. Begin.
        8  bo [lost: destroyed]
        45  ada -> bo: Are you done? You were to act as pilot.
        87  ada [gets no answer from bo]
        88  ada [needs a new pilot: bo does not answer]
        88  ada -> cy: Let us find a new pilot. bo does not answer.
        89  cy -> ada: I cannot be pilot.
        90  ada -> cy: For now, we cannot fly: too few are left who can be pilot.
        91  cy [provisionally, without bo: we cannot fly: too few are left who can be pilot]
        91  cy -> ada: Understood.
        92  ada [provisionally, without bo: we cannot fly: too few are left who can be pilot]
        92  ada -> cy: Let us walk.
        93  cy -> ada: I agree to walk.
        94  cy [does: do walking]
        95  ada [does: do walking]
        95  cy -> ada: Done: do walking.
        96  ada -> cy: For now, we have finished: walk.
        97  cy [provisionally, without bo: we have finished: walk]
        97  cy -> ada: Understood.
        98  ada [provisionally, without bo: we have finished: walk]
        98  ada -> cy: For now, we have finished: job.
        99  cy [provisionally, without bo: we have finished: job]
        99  cy -> ada: Understood.
        100  ada [provisionally, without bo: we have finished: job]
    "#]]);
    assert_eq!(
        (outcome(&run, "fly"), outcome(&run, "job")),
        ("unachievable no_substitute(pilot)".into(), "achieved done".into())
    );
}

#[test]
fn a_sub_team_that_loses_a_member_is_sent_another_and_keeps_its_progress() {
    let fields = r#"plans: [
        Team(head: "job", overdue: 0, body: Role(name: "porter", holders: 2, by: "member(Who, [bo, cy])", does: Do("carry"))),
        Team(head: "carry", body: Seq([Do("work(strapping, 2)"), All([
            Role(name: "front", does: Do("work(front, 300)")),
            Role(name: "back", does: Do("work(back, 30)")),
        ])])),
    ], events: [(at: 20, happens: Destroy("cy"))], expect: ["did(ada, back)", "did(bo, front)", "~did(ada, strapping)"]"#;
    assert_eq!(outcome(&Scene::team(&FOUR, fields).run(), "job"), "achieved done");
}

#[test]
fn a_breached_constraint_is_found_each_frame_and_a_plan_may_react() {
    let fields = r#"believes: "awake.", plans: [
        Team(head: "job", body: Role(name: "guard", by: "Who = bo", keep: ["awake"], does: Do("watch"))),
        Plan(head: "watch", unachievable: "breach(Me, awake, _)", body: Do("work(watching, 20)")),
    ], events: [(at: 9, happens: Perceive("bo", "~awake"))], expect: ["did(ada, watching)"]"#;
    let run = Scene::team(&["ada", "bo"], fields).run();
    assert_eq!(
        (run.is_clean().list("breached", "frame agent role"), run.list("cancelled", "frame")),
        ("9 bo guard".into(), "9".into())
    );
}

#[test]
fn the_proximity_sensor_finds_teammates_who_are_too_near() {
    let breaches = |gap: u32| {
        let fields = format!(
            r#"domain: Battlefield(helicopters: [(when: "Me = bo", at: [0, {gap}]), (when: "Me = cy", at: [5000, 0])]),
            plans: [Team(head: "job", body: Role(name: "picket", holders: all, keep: ["apart(1000)"], does: Pause(5)))]"#
        );
        Scene::team(&["ada", "bo", "cy"], &fields).run().is_clean().list("breached", "agent with")
    };
    assert_eq!((breaches(999), breaches(1000)), ("ada bo; bo ada".into(), String::new()));
}

#[test]
fn a_short_handed_sub_team_does_not_finish_without_its_substitute() {
    let fields = r#"plans: [
        Team(head: "job", body: Role(name: "porter", holders: 2, by: "member(Who, [bo, cy])", does: Do("carry"))),
        Team(head: "carry", body: Do("work(lifting, 9)")),
    ], events: [(at: 9, happens: Destroy("bo"))]"#;
    assert_eq!(Scene::team(&FOUR, fields).run().is_clean().list("acted", "agent"), "cy; ada");
}

#[test]
fn a_holder_whom_the_leader_wrongly_takes_to_be_done_is_still_a_holder() {
    let run = Scene::team(&["ada", "bo", "cy"], r#"settings: { "stress.settle": 50 }, frames: 150, rules: "quick(bo).",
        plans: [Team(head: "job", body: Role(name: "r", holders: 2, needs: r"Who \= ada", fulfilled: "quick(Who)", does: Pause(150)))]"#).run();
    assert_eq!((run.list("took", "agent").as_str(), run.measure("violations")), ("bo; cy", 0.0));
}
