//! The cases of Tambe and Jung (1999), and one from outside that paper.

use approx::assert_relative_eq;
use expect_test::expect;

use crate::scene::{Run, Scene};

/// The frame and speaker of each utterance of these acts.
fn spoken(run: &Run, acts: &[&str]) -> String {
    let said = run.of_kind("said").filter(|event| acts.iter().any(|act| event["act"] == *act));
    said.map(|event| {
        format!("{} {}", event["agent"].as_str().unwrap(), event["act"].as_str().unwrap())
    })
    .collect::<Vec<_>>()
    .join("; ")
}

#[test]
fn firing_position_shares_the_shortfall_between_the_two_concerned() {
    for (range, gap) in [
        (1000.0_f64, 0.0),
        (1000.0, 333.0),
        (1000.0, 999.0),
        (2500.0, 400.0),
        (50.0, 0.0),
        (1000.0, 1000.0),
        (800.0, 1500.0),
    ] {
        for (pinned, settings) in [(false, ""), (true, ""), (false, "radio.loss=0.3 radio.delay=3")]
        {
            let mut run = Scene::shipped("firing-position")
                .set(&format!("range={range} gap={gap} pinned={pinned} {settings}"))
                .run();
            run.unmet.clear();
            let shortfall = (range - gap).max(0.0);
            let shares = if pinned { [shortfall, 0.0] } else { [shortfall / 2.0; 2] };
            assert_relative_eq!(run.is_clean().measure("moved_m1"), shares[0], epsilon = 1e-6);
            assert_relative_eq!(run.measure("moved_m2"), shares[1], epsilon = 1e-6);
            let arises = f64::from(shortfall > 0.0);
            assert_eq!(
                [run.measure("conflicts"), run.measure("negotiations"), run.measure("resolved")],
                [arises; 3]
            );
            let negotiators =
                run.of_kind("committed").filter(|event| event["plan"] != "hold_positions");
            assert!(
                negotiators
                    .into_iter()
                    .all(|event| event["agent"] == "m1" || event["agent"] == "m2")
            );
            assert_eq!(
                spoken(&run, &["reject"]),
                if pinned && shortfall > 0.0 { "m2 reject" } else { "" }
            );
        }
    }
}

#[test]
fn a_pinned_pilot_rejects_with_its_reason() {
    Scene::shipped("firing-position").case("pinned").run().reads(expect![[r#"
        1  commander -> m1, m2, m3: Let us hold our firing positions. Everyone keeps the range.
        2  m1, m2, m3 -> commander: I agree to hold our firing positions.
        3  commander -> m1, m2, m3: We have all agreed to hold our firing positions. Begin.
        10  * patrol comes out of hiding.
        22  m1 [as attacker, is within 1000 m of m2]
        22  m2 [as attacker, is within 1000 m of m1]
        36  m1 -> m2: Let us sort out our spacing.
        37  m2 -> m1: I agree to sort out our spacing.
        38  m1 -> m2: I propose that m1 moves 500 m and m2 moves 500 m.
        39  m2 -> m1: I object to the premise that m2 can move: m2 cannot move, because m2 is pinned down (high strength).
        40  m1 -> m2: I give way: m2 cannot move.
        40  m1 -> m2: I propose that m1 moves 1000 m.
        41  m2 -> m1: I accept that m1 moves 1000 m. m2 has done its part.
        62  m1 -> m2: We have finished: sort out our spacing.
        63  m2 -> m1: Understood.
        253  commander -> m1, m2, m3: We have finished: hold our firing positions.
        254  m1, m2, m3 -> commander: Understood.
        255  commander -> m1, m2, m3: We all know that now. Move on.
    "#]]);
}

#[test]
fn openings_that_cross_merge_into_the_earlier_agents() {
    let fields = r#"domain: Battlefield(), plans: [Team(head: "job", body: Role(name: "picket", holders: all, keep: ["apart(100)"], does: Pause(30)))]"#;
    let run = Scene::team(
        &["ada", "bo"],
        &fields.replace(r#"head: "job","#, r#"head: "job", cue: "true","#),
    )
    .run();
    assert_eq!(
        run.reads(expect![[r#"
            1  ada -> bo: ada and bo will be picket.
            2  ada [as picket, is within 100 m of bo]
            2  bo [as picket, is within 100 m of ada]
            2  ada -> bo: Let us sort out our spacing.
            2  bo -> ada: Let us sort out our spacing.
            3  bo -> ada: I agree to sort out our spacing.
            4  ada -> bo: I propose that ada moves 50 m and bo moves 50 m.
            5  bo -> ada: I accept that ada moves 50 m and bo moves 50 m.
            6  bo -> ada: I have done my part.
            7  ada -> bo: We have finished: sort out our spacing.
            8  bo -> ada: Understood.
            31  bo -> ada: Done: act as picket.
            32  ada -> bo: We have finished: job.
            33  bo -> ada: Understood.
        "#]])
            .measure("negotiations"),
        1.0
    );
}

#[test]
fn proceed_is_argued_from_the_pilots_own_role_and_the_order_is_given_again() {
    let run = Scene::shipped("proceed").run();
    run.reads(expect![[r#"
        1  commander -> the team: Let us deploy.
        2  m1, m2, m3, m4 -> commander: I agree to deploy.
        3  commander -> the team: Let us give out the firing positions. commander will be planner. m1, m2, m3 and m4 will be receiver.
        4  m1, m2, m3, m4 -> commander: I agree to give out the firing positions.
        5  commander -> m1: m1 is to fire from the north hill!
        5  commander -> m2: m2 is to fire from the east hill!
        5  commander -> m3: m3 is to fire from the south hill!
        5  commander -> m4: m4 is to fire from the west hill!
        5  commander -> the team: We have finished: give out the firing positions.
        6  m1 [hears that m1 has fulfilled the role of receiver, but holds that m1 has not fulfilled the role of receiver]
        6  m1 -> the team: I object: we have not managed to give out the firing positions, because m1 has not fulfilled the role of receiver (high strength).
        6  m1 -> the team: Let us settle whether we have managed to give out the firing positions.
        6  m2, m3, m4 -> commander: Understood.
        7  commander, m2, m3, m4 -> m1: I agree to settle whether we have managed to give out the firing positions.
        8  m1 -> the team: We have all agreed to settle whether we have managed to give out the firing positions. Begin.
        9  commander -> m1: I give way: we have not managed to give out the firing positions.
        9  m2, m3, m4 -> m1: I accept that we have not managed to give out the firing positions.
        10  m1 -> the team: We are agreed to drop the claim that we have managed to give out the firing positions: m1 found that m1 has not fulfilled the role of receiver.
        11  commander, m2, m3, m4 -> m1: Understood.
        12  m1 [takes up again: give out the firing positions]
        12  m1 -> the team: We all know that now. Move on.
        13  commander, m2, m3, m4 [takes up again: give out the firing positions]
        13  commander -> m1: m1 is to fire from the north hill!
        13  commander -> the team: We have finished: give out the firing positions.
        14  m1, m2, m3, m4 -> commander: Understood.
        15  commander -> the team: Let us proceed.
        16  m1, m2, m3, m4 -> commander: I agree to proceed.
        17  commander -> the team: We have all agreed to proceed. Begin.
        22  m3 [does: fly to the south hill]
        22  m2 [does: fly to the east hill]
        22  m4 [does: fly to the west hill]
        22  m1 [does: fly to the north hill]
        23  m1, m2, m3, m4 -> commander: Done: take position.
        24  commander -> the team: We have finished: proceed.
        25  m1, m2, m3, m4 -> commander: Understood.
        26  commander -> the team: We have finished: deploy.
        27  m1, m2, m3, m4 -> commander: Understood.
        28  commander -> the team: We all know that now. Move on.
    "#]]);
    // The conflict is with an implication of the commander's claim, and no warrant is sent.
    assert_eq!(run.list("conflict", "claim"), "fulfilled(m1,receiver,give_out_positions)");
    let tree = r#"[[0,"~achieved(give_out_positions)","high"],[1,"~all_roles_fulfilled(give_out_positions)","high"],[2,"~fulfilled(m1,receiver,give_out_positions)","high"]]"#;
    assert_eq!(run.list("argued", "reply tree"), format!("rebut {tree}"));
}

#[test]
fn whichever_pilot_is_unreached_argues_from_its_own_role_before_any_rumour() {
    for (pilot, rumour) in
        ["m1", "m2", "m3", "m4"].into_iter().flat_map(|pilot| [(pilot, false), (pilot, true)])
    {
        let run =
            Scene::shipped("proceed").set(&format!("unreached={pilot} rumour={rumour}")).run();
        assert_eq!(run.list("argued", "agent strength"), format!("{pilot} high"));
        assert!(run.list("argued", "tree").contains(&format!("~fulfilled({pilot},")));
        assert_eq!(run.measure("in_position"), 4.0);
        let or = Scene::shipped("proceed")
            .set(&format!("unreached={pilot} rumour={rumour} combination=or"))
            .run();
        assert_eq!(
            [or.measure("conflicts"), or.measure("negotiations"), or.measure("in_position")],
            [0.0, 0.0, 3.0]
        );
    }
}

#[test]
fn a_rumour_alone_is_answered_by_the_pilot_that_it_is_about() {
    let world = r#"domain: Tabletop(), plans: [Team(head: "job", body: All([
            Role(name: "teller", by: "Who = ada", does: Do("shout([bo, cy], go)")),
            Role(name: "hearer", holders: 2, fulfilled: "bel(Who, go)", does: Wait("go")),
        ]))], rules: "go :- me(ada).", events: [(happens: Perceive("bo", "~fulfilled(cy, hearer, job)"))]"#;
    let run = Scene::team(&["ada", "bo", "cy"], world).run();
    assert_eq!(
        (run.is_clean().list("argued", "agent strength"), run.list("reopened", "agent")),
        ("bo medium; cy high".into(), String::new())
    );
}

#[test]
fn the_second_scout_improves_the_report_exactly_when_its_enemy_is_nearer() {
    for (first, second) in [(3000, 1800), (3000, 2999), (3000, 3000), (500, 4000)] {
        let run = Scene::shipped("enemy-position")
            .set(&format!("first_range={first} second_range={second}"))
            .run();
        assert_eq!(
            spoken(&run, &["improve", "reject"]),
            if second < first { "scout2 improve" } else { "" }
        );
        assert_eq!(run.measure("reported_range"), f64::from(first.min(second)));
    }
}

#[test]
fn a_crowd_reaches_the_range_without_oscillation() {
    for (pilots, loss) in [(20, 0.0), (20, 0.2), (200, 0.2)] {
        let run =
            Scene::shipped("firing-line").set(&format!("pilots={pilots} radio.loss={loss}")).run();
        assert!(run.is_clean().measure("separation") >= 1000.0);
        assert!(
            run.of_kind("acted").count() < 5 * pilots,
            "{} moves",
            run.of_kind("acted").count()
        );
    }
}

#[test]
fn an_undercut_is_answered_and_that_answer_rebutted() {
    let run = Scene::shipped("discharge").case("mix-up").run();
    assert_eq!(
        run.reads(expect![[r#"
            1  * technician learns that the thermometer has been recalibrated.
            1  doctor -> nurse, technician: Let us keep the patient under observation. nurse will be carer.
            2  nurse, technician -> doctor: I agree to keep the patient under observation.
            3  doctor -> nurse, technician: We have all agreed to keep the patient under observation. Begin.
            10  * doctor learns that the thermometer reads normal.
            10  doctor -> nurse, technician: The patient is fit to leave, so we have finished: keep the patient under observation.
            11  nurse [hears that the thermometer is reliable, but holds that the thermometer is not reliable]
            11  nurse -> doctor, technician: I object to the premise that the thermometer is reliable: the thermometer is not reliable, because the thermometer failed its check and nothing shows that the thermometer has been recalibrated (high strength).
            11  nurse -> doctor, technician: Let us settle whether the patient is fit to leave.
            11  technician -> doctor: Understood.
            12  doctor, technician -> nurse: I agree to settle whether the patient is fit to leave.
            13  nurse -> doctor, technician: We have all agreed to settle whether the patient is fit to leave. Begin.
            14  doctor -> nurse: I give way: the thermometer is not reliable.
            14  technician -> nurse: I object that you overlook something: the thermometer has been recalibrated (medium strength).
            15  nurse -> doctor: With all that has been said, the patient is fit to leave. Is there more?
            16  doctor -> nurse: I object: this thermometer has not been recalibrated, because the work order was for another ward's thermometer (high strength).
            17  nurse -> technician: With all that has been said, this thermometer has not been recalibrated. Is there more?
            18  technician -> nurse: I give way: this thermometer has not been recalibrated.
            19  nurse -> doctor, technician: We are agreed to drop the claim that the patient is fit to leave: doctor found that the work order was for another ward's thermometer and nurse found that the thermometer failed its check.
            20  doctor, technician -> nurse: Understood.
            21  nurse [takes up again: keep the patient under observation]
            21  nurse -> doctor, technician: We all know that now. Move on.
            22  doctor, technician [takes up again: keep the patient under observation]
            80  nurse [does: watch the patient]
            81  nurse -> doctor, technician: We have finished: keep the patient under observation.
            82  doctor, technician -> nurse: Understood.
            83  nurse -> doctor, technician: We all know that now. Move on.
        "#]]).list("argued", "agent reply"),
        "nurse undercut; technician undercut; doctor rebut"
    );
}

/// For three members: benefit 30, against 12 messages and 30 × 6 frames over the time left.
#[test]
fn arguing_pays_only_if_the_benefit_exceeds_the_cost_of_messages_and_time() {
    for (settings, argues) in [
        ("time_left=10.1", true),
        ("time_left=10", false),
        ("time_left=30 radio.delay=3", false),
        ("time_left=60 argument.threshold=1.99", true),
        ("time_left=60 argument.threshold=2", false),
        ("time_left=1 argument.policy=always", true),
        ("argument.policy=never", false),
    ] {
        let run = Scene::shipped("discharge").set(settings).run();
        assert_eq!(
            (run.measure("conflicts"), run.measure("negotiations")),
            (1.0, f64::from(argues)),
            "{settings}"
        );
    }
    let run = Scene::shipped("discharge").set("time_left=60").run();
    assert!(run.list("appraised", "stage benefit cost").starts_with("open 30.0 15.0"));
}

#[test]
fn a_member_who_finds_another_round_not_worth_it_accepts() {
    let world = r#"uses: ["consa:discharge.ron"], teams: [(name: "bench", members: ["technician"])], // domain: the ward's
        "#;
    let run = Scene::new(world).set("bench.argument.policy=never").run();
    assert_eq!(
        spoken(&run, &["reject", "accept"]),
        "nurse reject; doctor accept; technician accept"
    );
}

/// The ball-position case: one defender thinks the ball a threat, and the other sees it better.
#[test]
fn with_a_shot_imminent_defenders_act_on_their_own_beliefs_and_given_time_they_agree() {
    let defence = |time: u32| {
        let world = r#"params: { "time": 0 }, changing: [(fact: "ball_range(_)")],
            rules: "threat :- ball_range(D), D =< 35. ~threat :- ball_range(D), D > 35.",
            agents: [(name: "left", believes: "low :: ball_range(30)."), (name: "right", believes: "ball_range(42).")],
            teams: [(name: "backs", members: ["left", "right"], intends: "defend")],
            plans: [Team(head: "defend", requires: "threat", stakes: (deadline: "param(time)"), body: Do("work(marking, 3)"))]"#;
        Scene::new(world).set(&format!("time={time}")).run()
    };
    let (hurried, calm) = (defence(4), defence(100));
    assert_eq!(
        (
            hurried.is_clean().measure("conflicts"),
            hurried.measure("negotiations"),
            hurried.list("acted", "agent")
        ),
        (1.0, 0.0, "left".into())
    );
    assert_eq!(
        (calm.reads(expect![[r#"
            1  left -> right: Let us defend.
            2  right [hears that `threat`, but holds that it is not so that `threat`]
            2  right -> left: I object: it is not so that `threat`, because ball range 42 (medium strength).
            2  right -> left: Let us settle whether `threat`.
            3  left -> right: I agree to settle whether `threat`.
            3  left -> right: I give way: it is not so that `threat`.
            4  right -> left: We are agreed to drop the claim that `threat`: right found that ball range 42.
            5  left -> right: We cannot defend: we dropped the claim that `threat`.
            5  left -> right: Understood.
            6  right -> left: Understood.
        "#]]).measure("resolved"), calm.list("acted", "agent")),
        (1.0, String::new())
    );
}

#[test]
fn the_rest_go_on_without_a_busy_teammate_and_tell_it_the_verdict() {
    for (busy, goes_home) in [("doctor", 0.0), ("technician", 0.0), ("nurse", 1.0)] {
        let world = format!(
            "uses: [\"consa:discharge.ron\"], rules: \"busy({busy}).\", // domain: the ward's\n"
        );
        let run = Scene::new(&world).set(&format!("recalibrated={}", busy == "technician")).run();
        assert_eq!(
            (run.is_clean().measure("resolved"), run.measure("sent_home_early")),
            (1.0 - goes_home, goes_home),
            "{}",
            run.transcript
        );
        assert_eq!(
            spoken(&run, &["refuse"]),
            if busy == "nurse" { String::new() } else { format!("{busy} refuse") }
        );
    }
}

#[test]
fn a_defeated_claim_returns_with_new_evidence() {
    let world = r#"rules: "done :- sign(_). ~done :- me(bo), now(T), T < 30.",
        plans: [Team(head: "job", achieved: "done", body: Do("work(j, 500)"))],
        events: [(at: 10, happens: Perceive("ada", "sign(1)")), (at: 50, happens: Perceive("ada", "sign(1)")), (at: 50, happens: Perceive("ada", "sign(2)"))]"#;
    let run = Scene::team(&["ada", "bo"], world).run();
    assert_eq!(
        (run.is_clean().of_kind("reopened").count(), run.summary.frames < 60),
        (2, true),
        "{}",
        run.transcript
    );
}

#[test]
fn any_member_may_be_lost_in_any_frame_of_a_debate() {
    for (victim, frame) in
        ["ada", "bo", "cy"].into_iter().flat_map(|victim| (1..16).map(move |frame| (victim, frame)))
    {
        for proposal in [r#"requires: "sure""#, r#"achieved: "jpg(job), sure""#] {
            let world = format!(
                r#"rules: "low :: sure :- me(ada). ~sure :- me(cy).", events: [(at: {frame}, happens: Destroy("{victim}"))],
                plans: [Team(head: "job", {proposal}, body: Do("work(j, 30)"))]"#
            );
            let run = Scene::team(&["ada", "bo", "cy"], &world).run();
            assert_eq!(run.flaw(), None, "{victim} at {frame}, {proposal}\n{}", run.transcript);
            // Once the proposer has given way, its claim neither starts the plan nor cuts it short.
            if victim != "ada" && spoken(&run, &["accept"]).contains("ada") {
                assert_eq!(
                    run.of_kind("acted").count(),
                    if proposal.starts_with("requires") { 0 } else { 2 },
                    "{victim} at {frame}\n{}",
                    run.transcript
                );
            }
        }
    }
}

#[test]
fn an_end_that_arrives_together_with_the_plans_proposal_is_still_weighed() {
    let world = r#"rules: "low :: sure :- me(ada), now(T), T > 3. ~sure :- me(cy).",
        events: [(happens: Drop(from: "ada", to: "cy", content: "step", times: 3))],
        plans: [Team(head: "job", body: Do("step")), Team(head: "step", achieved: "sure", body: Do("work(j, 30)"))]"#;
    let run = Scene::team(&["ada", "bo", "cy"], world).run();
    assert_eq!((run.is_clean().measure("resolved"), run.of_kind("acted").count()), (1.0, 3));
}

#[test]
fn a_breach_that_is_not_worth_arguing_over_is_weighed_once() {
    let run = Scene::shipped("firing-line").set("pilots=2 argument.policy=never").run();
    assert_eq!((run.ending, run.of_kind("appraised").count()), (consa_engine::Ending::Stalled, 2));
}

#[test]
fn a_negotiation_ends_when_whoever_has_the_floor_is_lost() {
    Scene::bare(r#"uses: ["consa:discharge.ron"], events: [
        (at: 16, happens: Drop(from: "technician", act: "inform", times: 2)), (at: 18, happens: Destroy("technician"))]"#)
    .run()
    .is_finished();
}

#[test]
fn any_holder_of_a_role_for_all_can_deny_that_it_is_done_however_many_there_are() {
    for count in [3, 40] {
        let fields = format!(
            r#"agents: [(name: "boss", believes: "order."), (name: "m", count: {count})],
            teams: [(name: "t", members: ["boss", "m"], intends: "brief")],
            plans: [Team(head: "brief", body: All([
                Role(name: "teller", needs: "Who = boss", does: ForEach(r"numbered(P, m, _), \+ bel(P, order)", Do("shout(P, order)"))),
                Role(name: "hearer", holders: all, fulfilled: "bel(Who, order)", does: Wait("order")),
            ]))],
            events: [(happens: Drop(to: "m2", act: "shout"))],
            expect: ["believes(m2, order), measure(negotiations, 1), achieved(brief)"]"#
        );
        Scene::bare(&fields).run().is_clean();
    }
}

#[test]
fn what_an_aggregate_does_not_count_is_no_reason_to_argue() {
    let fields = r#"agents: [(name: "ada", believes: "done(a). done(b)."), (name: "bo", believes: "done(c).")],
        teams: [(name: "t", members: ["ada", "bo"], intends: "job")], rules: "task(a). task(b).",
        plans: [Team(head: "job", achieved: "late, aggregate_all(count, (task(T), done(T)), 2)", body: Pause(50))],
        events: [(at: 20, happens: Perceive("ada", "late"))], expect: ["achieved(job), now(T), T < 30, measure(negotiations, 0)"]"#;
    Scene::bare(fields).run().is_clean();
}
