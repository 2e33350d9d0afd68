//! A radio that walls and distance cut: forwarding, and going back for a link.

use crate::scene::{Run, Scene};

/// Agents 100 m apart in a row, with a range of 120 m. The first shouts to the last, again and again.
fn row(count: u32, times: u32, fields: &str) -> Scene {
    Scene::bare(&format!(
        r#"domain: Tabletop(map: (size: 2000, bodies: [(when: "numbered(Me, _, N), X is 100 * N", at: "[X, 0]")])),
        settings: {{ "radio.range": 120 }}, {fields}
        agents: [(name: "a", count: {count}, intends: [If("Me = a1", ForEach("between(1, {times}, N)", Seq([
            Believe("news(N)"), Do("shout(a{count}, news(N))"), Pause(1),
        ])))])]"#
    ))
}

#[test]
fn a_packet_is_sent_once_for_each_hop_up_to_the_limit() {
    let run = row(6, 1, "").run();
    assert_eq!(run.list("forwarded", "agent"), "a2; a3; a4; a5");
    assert_eq!((run.measure("transmissions"), run.of_kind("heard").count()), (5.0, 1));
    for run in [row(7, 1, "").run(), row(3, 1, "").set("radio.hops=1").run()] {
        assert_eq!(run.list("transmitted", "fate"), "out_of_range");
    }
}

#[test]
fn each_hop_may_lose_a_packet() {
    let heard = row(4, 2_000, "").set("radio.loss=0.2").run().of_kind("heard").count();
    assert!((957..1_091).contains(&heard), "{heard} is three deviations from 2,000 × 0.8³");
}

#[test]
fn nobody_forwards_who_is_lost_jammed_cut_off_or_of_another_team() {
    for fields in [
        r#"events: [(happens: Destroy("a2"))],"#,
        r#"events: [(happens: Jam(frames: 9, at: [200, 0], radius: 5))],"#,
        r#"events: [(happens: Partition(agents: "a2", frames: 9))],"#,
        r#"teams: [(name: "t", members: ["a1", "a3"], intends: "job")], plans: [Team(head: "job", body: Pause(1))],"#,
    ] {
        assert_eq!(row(3, 1, fields).run().of_kind("heard").count(), 0, "{fields}");
    }
}

#[test]
fn a_wall_or_a_hill_blocks_a_packet_only_if_it_is_said_to() {
    let agents =
        r#"agents: [(name: "a", believes: "hi.", intends: [Do("shout(b, hi)")]), (name: "b")]"#;
    let wall = |blocks| {
        format!(
            r#"Tabletop(map: (size: 100, areas: [(name: "wall", shape: Box([40, 0], [60, 80]), blocks: [{blocks}])],
                bodies: [(at: [10, 40]), (when: "Me = b", at: [90, 40])]))"#
        )
    };
    let hill = |blocks| {
        format!(
            r#"Battlefield(hills: [(at: [500, 0], radius: 200, height: 50)], hills_block_radio: {blocks}, helicopters: [(when: "Me = b", at: [1000, 0])])"#
        )
    };
    for (domain, fate) in [
        (wall("sight"), "carried"),
        (wall("radio"), "blocked"),
        (hill(false), "carried"),
        (hill(true), "blocked"),
    ] {
        let run = Scene::bare(&format!("domain: {domain}, {agents}")).run();
        assert_eq!(run.list("transmitted", "fate"), fate);
    }
}

/// A scout goes far out of range, and there finds what the team is looking for.
fn scouting(plan: &str, report: &str) -> Run {
    Scene::bare(&format!(
        r#"domain: Tabletop(
            map: (size: 1000, bodies: [(at: [0, 0], speed: 5)]),
            senses: [(fact: "gold", when: "near(Me, [500, 0], 1)", means: "true")],
        ),
        settings: {{ "radio.range": 100 }}, frames: 600,
        agents: [(name: "base"), (name: "scout")], teams: [(name: "t", members: ["base", "scout"], intends: "job")],
        plans: [Team(head: "job", overdue: 0, {plan} body: Role(name: "r", needs: "Who = scout", does: Seq([
            Do("go_to([500, 0])"), {report} Wait("false"),
        ])))]"#
    ))
    .run()
}

fn has_told(run: &Run) -> bool {
    run.list("believed", "agent fact").contains("base gold")
}

#[test]
fn a_member_goes_back_with_an_end_or_a_report_until_it_has_a_link() {
    for run in [scouting(r#"achieved: "gold","#, ""), scouting("", r#"Do("inform(base, gold)"),"#)]
    {
        assert!(has_told(&run), "{}", run.transcript);
        assert_eq!(run.list("went_back", "agent point"), "scout [0,0]");
    }
}

#[test]
fn it_stays_away_if_the_plan_forbids_that_or_the_stakes_do_not_pay() {
    for plan in [r#"rejoin: "false","#, r#"stakes: (message: "1 + 20 * (Occasion = rejoin)"),"#] {
        let run = scouting(&format!(r#"achieved: "gold", {plan}"#), "");
        assert!(!has_told(&run) && run.of_kind("went_back").count() == 0, "{}", run.transcript);
    }
}

#[test]
fn a_company_whose_radios_reach_3_km_still_attacks_together() {
    let runs = Scene::shipped("battlefield").set("radio.range=3000").runs().take(20);
    assert!(runs.map(|run| run.measure("success")).sum::<f64>() >= 18.0);
}

#[test]
fn each_packet_takes_the_fewest_hops_across_a_lattice() {
    // The 25 stand 100 m apart, and reach only those beside them.
    let shouts =
        (2..=25).map(|n| format!(r#"Do("shout(a{n}, hi)")"#)).collect::<Vec<_>>().join(", ");
    let bodies = (0..25)
        .map(|n| format!(r#"(when: "Me = a{}", at: [{}, {}])"#, n + 1, n % 5 * 100, n / 5 * 100));
    let fields = format!(
        r#"domain: Tabletop(map: (size: 500, bodies: [{}])),
        agents: [(name: "a", count: 25, believes: "hi.", intends: [If("me(a1)", All([{shouts}]))])]"#,
        bodies.collect::<Vec<_>>().join(", ")
    );
    let run = Scene::bare(&fields).set("radio.range=110 radio.hops=6").run();
    for n in 1..25 {
        let (hearer, hops) = (format!("a{}", n + 1), n % 5 + n / 5);
        let relays = run.of_kind("forwarded").filter(|it| it["to"] == *hearer).count();
        let is_heard = run.of_kind("heard").any(|it| it["agent"] == *hearer);
        assert_eq!(
            (is_heard, relays),
            if hops <= 6 { (true, hops - 1) } else { (false, 0) },
            "{hearer}"
        );
    }
}
