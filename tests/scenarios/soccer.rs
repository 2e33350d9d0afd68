//! Matches, and CONSA's ball-position case.

use crate::scene::{Run, Scene};

#[test]
fn a_match_has_passes_restarts_arguments_and_no_violation() {
    let run = Scene::shipped("soccer").seed(2).run();
    assert_eq!((run.summary.frames, run.measure("violations"), run.unmet.len()), (6000, 0.0, 0));
    assert!(
        run.measure("resolved") > 0.0
            && run.list("happened", "frame fact").contains("3000 half_time")
    );
    let plans = run.list("committed", "plan");
    assert!(["repel", "give_and_go", "offer_outlets"].iter().all(|plan| plans.contains(plan)));
}

#[test]
fn a_match_is_the_same_on_any_number_of_threads() {
    let digest =
        |threads| Scene::shipped("soccer").set("cycles=400").threads(threads).run().summary.digest;
    assert_eq!(digest(1), digest(3));
}

#[test]
fn a_team_beats_a_chase_from_either_end() {
    let lead = |side: &str| {
        Scene::shipped("soccer")
            .set(&format!("cycles=1500 {side}_style=chase"))
            .run()
            .measure("goal_difference")
    };
    assert!(lead("right") > 0.0 && lead("left") < 0.0);
}

#[test]
fn nobody_hears_more_than_one_teammate_in_a_cycle_or_acknowledges_anything() {
    let run = Scene::shipped("soccer").case("sent-off").run();
    let heard = run.list("heard", "frame agent");
    let mut hearings: Vec<&str> = heard.split("; ").collect();
    let count = hearings.len();
    hearings.sort_unstable();
    hearings.dedup();
    assert!(count > 300 && hearings.len() == count);
    let sent_off = run.list("lost", "agent");
    assert!(
        run.of_kind("transmitted")
            .all(|it| it["packet"] == "shouts"
                || sent_off.split("; ").any(|name| it["to"] == name))
    );
    assert!(run.list("transmitted", "fate").contains("drowned"));
}

#[test]
fn two_players_equally_far_from_the_ball_do_not_swap_back_and_forth() {
    // They stand still, so that only the noise in what they see can change their minds.
    let world = |gap: f64| {
        format!(
            r#"domain: Soccer(left: (players: "[a, b, c]"), ball: [0, 0, 0, 0], cycles: 300, referee: false,
                placed: [("a", [-50, 0, 0, 0, 0]), ("b", [-9, -6, 0, 0, 30]), ("c", [{}, 6, 0, 0, -30])]),
            agents: [(name: "a"), (name: "b", intends: [Do("watch_ball")]), (name: "c", intends: [Do("watch_ball")])]"#,
            -9.0 - gap
        )
    };
    for (seed, gap) in (1..).zip([0.0, 0.05, -0.1, 0.3, -0.4, 0.8]) {
        let run = Scene::new(&world(gap)).seed(seed).run();
        let count = |kind| run.list(kind, "fact").matches("first_to_ball").count();
        assert!(
            count("believed") >= 1 && count("forgot") <= 1,
            "gap {gap}: {}",
            run.list("believed", "frame fact")
        );
    }
}

fn believers_in_the_threat(run: &Run) -> Vec<&str> {
    let blocks = run
        .of_kind("started")
        .filter(|event| event["action"].as_str().unwrap().starts_with("block"));
    let mut agents: Vec<&str> = blocks
        .filter(|event| event["frame"].as_u64() < Some(40))
        .map(|event| event["agent"].as_str().unwrap())
        .collect();
    agents.sort_unstable();
    agents.dedup();
    agents
}

#[test]
fn with_a_shot_imminent_they_find_the_conflict_and_do_not_negotiate() {
    let run = Scene::shipped("ball-position").run();
    let first = run.of_kind("appraised").next().unwrap();
    assert!(first["argue"] == false && first["cost"].as_f64() > first["benefit"].as_f64());
    assert!(run.measure("conflicts") > 0.0 && run.measure("negotiations") == 0.0);
}

#[test]
fn given_time_all_come_to_defend_but_only_if_they_argue() {
    let run = |policy: &str| {
        Scene::shipped("ball-position")
            .set(&format!("time_to_shot=200 argument.policy={policy}"))
            .run()
    };
    assert_eq!(believers_in_the_threat(&run("selective")), ["d1", "d2", "d3"]);
    assert_eq!(believers_in_the_threat(&run("never")), ["d2", "d3"]);
}

#[test]
fn a_random_time_to_shot_covers_its_range() {
    let due = |seed| {
        let told = Scene::shipped("ball-position")
            .set("time_to_shot=0")
            .seed(seed)
            .run()
            .list("happened", "fact");
        told.split(['(', ')']).nth(2).unwrap().parse::<u32>().unwrap()
    };
    let drawn: Vec<u32> = (1..=40).map(due).collect();
    assert!(
        drawn.iter().all(|frame| (5..=60).contains(frame))
            && drawn.iter().any(|&frame| frame < 15)
            && drawn.iter().any(|&frame| frame > 50)
    );
}

#[test]
fn hearsay_weighs_no_more_than_the_setting_allows() {
    let agents = r#"agents: [(name: "ada", believes: "high :: wet.", intends: [Do("inform(bo, wet)")]), (name: "bo")]"#;
    assert!(
        Scene::new(agents)
            .set("argument.hearsay=low")
            .run()
            .list("believed", "agent fact strength")
            .contains("bo wet low")
    );
}

#[test]
fn a_team_on_a_shared_channel_goes_on_without_one_who_never_answers() {
    let fields = r#"plans: [Team(head: "job", body: Do("work(hauling, 3)"))], events: [(happens: Destroy("c"))]"#;
    let run = Scene::team(&["a", "b", "c"], fields)
        .set("radio.broadcast=true radio.hearing=1 teamwork.overdue=5")
        .run();
    assert_eq!(run.is_clean().list("acted", "agent"), "a; b");
}

#[test]
fn a_repair_ends_though_its_substitute_has_gone_out_of_earshot() {
    let fields = r#"rules: "out_of_range(_).",
        plans: [Team(head: "job", body: Role(name: "hand", needs: r"Who \= a", does: Do("botch")))],
        events: [(when: "said(c, agree, _), committed(c, repair(_))", after: 1, happens: Destroy("c"))]"#;
    let run = Scene::team(&["a", "b", "c"], fields)
        .set("radio.broadcast=true teamwork.overdue=5 radio.hearing=3");
    let run = run.run();
    assert!(
        run.list("ended", "plan cause").contains("repair(hand) out_of_earshot"),
        "{}",
        run.transcript
    );
}
