//! The benchmark worlds, against brute force and closed forms.

use consa_engine::{Agents, Commitments, Position};

use crate::scene::Scene;

#[test]
fn the_crowds_breaches_are_those_of_a_search_of_every_pair() {
    for agents in [1, 2, 9, 144] {
        let size = 10.0 * f64::from(agents).sqrt();
        let (mut episode, mut breaches) =
            (Scene::shipped("crowd").set(&format!("agents={agents}")).episode(), 0);
        episode.step().unwrap();
        while episode.ending().is_none() {
            let world = episode.world();
            let places: Vec<[f64; 2]> = world
                .resource::<Agents>()
                .all()
                .map(|(_, it)| world.get::<Position>(it).unwrap().0)
                .collect();
            let gap = |a: f64, b: f64| (a - b).abs().min(size - (a - b).abs());
            let near = |a: &[f64; 2]| {
                places
                    .iter()
                    .filter(|b| gap(a[0], b[0]).powi(2) + gap(a[1], b[1]).powi(2) < 25.0)
                    .count()
            };
            breaches += places.iter().filter(|a| near(a) > 1).count();
            episode.step().unwrap();
        }
        assert_eq!(episode.summary().unwrap().measures[0].1, breaches as f64, "{agents}");
    }
}

#[test]
fn a_walker_turns_and_reacts_to_a_stranger_whom_it_reads_of() {
    let run = Scene::bare(r#"domain: Plane(size: 30), frames: 400, agents: [(name: "w", count: 4, intends: [Do("stroll")])],
        plans: [Team(head: "stroll", body: Role(name: "r", keep: ["clear_of(5)"],
            does: Seq([Any([Do("walk(1)"), Wait("breach(Me, clear_of(5), _)")]), Do("turn(180)")])))]"#).run();
    assert_eq!(
        (run.measure("messages"), run.of_kind("acted").next().unwrap()["action"].as_str()),
        (0.0, Some("turn(180)"))
    );
}

#[test]
fn a_teams_talk_grows_in_step_with_its_size() {
    for size in [10.0, 100.0, 1000.0] {
        let run = Scene::shipped("commitments").set(&format!("teams=1 rounds=1 size={size}")).run();
        // The leader speaks 6 times, to all. Each other member replies 5 times.
        let expected = (6.0 + 5.0 * (size - 1.0), 11.0 * (size - 1.0));
        assert_eq!((run.is_clean().measure("messages"), run.measure("transmissions")), expected);
    }
}

#[test]
fn neither_leader_nor_member_keeps_more_for_more_rounds() {
    let replicas_after = |rounds: u32| {
        let mut episode =
            Scene::shipped("commitments").set(&format!("teams=1 rounds={rounds}")).episode();
        while episode.ending().is_none() {
            episode.step().unwrap();
        }
        let world = episode.world();
        let replicas = |mind: &Commitments| format!("{:?}", mind.0).matches("Replica {").count();
        Vec::from_iter(
            world.resource::<Agents>().all().map(|(_, it)| replicas(world.get(it).unwrap())),
        )
    };
    // The last three rounds, and the shift.
    assert_eq!([replicas_after(8), replicas_after(40)], [[4; 5]; 2]);
}

#[test]
fn threads_change_nothing_in_a_world_of_many_waves() {
    let scene = || Scene::shipped("commitments").set("teams=500 rounds=1 radio.loss=0.1");
    assert_eq!(scene().run().is_clean().summary.digest, scene().threads(2).run().summary.digest);
}

#[test]
fn one_of_several_counted_teams_takes_a_setting_of_its_own() {
    let lost = Scene::shipped("commitments").set("teams=3 rounds=1 team2.radio.loss=0.5").run();
    let senders = lost
        .of_kind("transmitted")
        .filter(|packet| packet["fate"] == "lost")
        .map(|packet| packet["agent"].as_str().unwrap());
    assert_eq!(
        std::collections::BTreeSet::from_iter(senders),
        ["leader2", "member5", "member6", "member7", "member8"].into()
    );
}
