//! The escort world against its exact expected rewards, which come from the closed forms in docs/lab.md.

use approx::assert_abs_diff_eq;

use crate::scene::Scene;

const POLICIES: [&str; 4] = ["silent", "always", "selective", "watchful"];

/// Each row: observability, message cost, and the expected reward of each policy.
fn table() -> Vec<[f64; 6]> {
    let row = |line: &str| {
        line.split('\t').map(|cell| cell.parse().unwrap()).collect::<Vec<f64>>().try_into().unwrap()
    };
    include_str!("escort-values.tsv").lines().skip(1).map(row).collect()
}

fn chance_to_see(observability: f64, radar: u32) -> f64 {
    observability * libm::exp(-(1.0 - observability) * f64::from(radar + 1) / 2.0)
}

/// The only luck is whether the transport sees, so one episode of each kind gives the expectation.
fn expectation(observability: f64, cost: f64, policy: &str) -> f64 {
    let reward = |radar: u32| {
        let scene = Scene::shipped("escort").set(&format!("observability={observability} message_cost={cost} radar={radar} teamwork.policy={policy}"));
        let (chance, mut rewards) = (chance_to_see(observability, radar), [None; 2]);
        for run in scene.runs() {
            let has_seen = run.list("believed", "fact").contains("acted(escort");
            rewards[usize::from(has_seen)] = Some(run.measure("reward"));
            assert_eq!(run.measure("violations"), 0.0);
            if rewards[0].is_some() | (chance == 1.0) && rewards[1].is_some() | (chance == 0.0) {
                break;
            }
        }
        (1.0 - chance) * rewards[0].unwrap_or_default() + chance * rewards[1].unwrap_or_default()
    };
    (1..=8).map(reward).sum::<f64>() / 8.0
}

#[test]
fn every_policy_earns_its_exact_expected_reward() {
    for [observability, cost, values @ ..] in table().into_iter().step_by(5) {
        for (policy, value) in POLICIES.into_iter().zip(values) {
            println!("{observability} {cost} {policy}");
            assert_abs_diff_eq!(expectation(observability, cost, policy), value, epsilon = 1e-6);
        }
    }
}

#[test]
fn the_radar_stands_anywhere_and_is_seen_to_go_as_often_as_it_should() {
    let (mut sites, mut sightings, count) = ([0.0; 8], 0.0, 4000.0);
    for run in Scene::shipped("escort").set("observability=0.7").runs().take(4000) {
        sites[run.of_kind("acted").next().unwrap()["frame"].as_u64().unwrap() as usize / 2 - 2] +=
            1.0 / count;
        sightings += f64::from(run.list("believed", "fact").contains("acted(escort")) / count;
    }
    assert_abs_diff_eq!(sites[..], [0.125; 8][..], epsilon = 0.02);
    assert_abs_diff_eq!(
        sightings,
        (1..=8).map(|radar| chance_to_see(0.7, radar)).sum::<f64>() / 8.0,
        epsilon = 0.025
    );
}

#[test]
fn with_no_wait_to_choose_watchful_is_selective() {
    let talk = |policy: &str| {
        Scene::shipped("battlefield")
            .case("scout-down")
            .set(&format!("teamwork.policy={policy}"))
            .run()
            .list("said", "frame text")
    };
    assert_eq!(talk("watchful"), talk("selective"));
}

#[test]
fn an_episode_that_reuses_anothers_frame_is_the_same_as_a_fresh_one() {
    for (world, settings) in [
        ("escort", ""),
        ("battlefield", "radio.loss=0.2"),
        ("firing-line", ""),
        ("lights", "radio.loss=0.3"),
        ("soccer", "cycles=150"),
    ] {
        let third = Scene::shipped(world).set(settings).runs().nth(2).unwrap();
        assert_eq!(
            third.summary.digest,
            Scene::shipped(world).set(settings).seed(3).run().summary.digest,
            "{world}"
        );
    }
}
