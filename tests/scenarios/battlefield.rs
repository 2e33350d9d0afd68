//! The shipped helicopter mission.

use std::collections::BTreeSet;

use crate::catalog::CATALOG;
use crate::scene::Scene;

fn mission() -> Scene {
    Scene::shipped("battlefield")
}

/// The same digest in a debug and a release build, and on any machine. A change of behaviour
/// changes it; to find the first frame that differs, compare two logs.
#[test]
fn seed_1_has_this_digest_on_any_number_of_threads() {
    let [one, four] = [1, 4].map(|threads| mission().threads(threads).run().summary.digest);
    assert_eq!(one, four);
    expect_test::expect!["cac4134fe4405311"].assert_eq(&one);
}

#[test]
fn threads_change_no_event_under_faults_and_seeds_differ() {
    let mut digests = BTreeSet::new();
    for seed in 1..=6 {
        let scene = || {
            mission().case("commander-down").set("radio.loss=0.3 radio.duplicate=0.2").seed(seed)
        };
        let (one, four) = (scene().run(), scene().threads(4).run());
        assert_eq!(one.events.iter().zip(&four.events).find(|(a, b)| a != b), None, "seed {seed}");
        assert_eq!(one.summary.digest, four.summary.digest);
        digests.insert(one.summary.digest);
    }
    assert_eq!(digests.len(), 6);
}

#[test]
fn the_mission_mostly_succeeds_against_an_enemy_that_shoots_pilots_down() {
    let runs: Vec<_> = (1..=30).map(|seed| mission().seed(seed).run()).collect();
    let total = |measure| runs.iter().map(|run| run.measure(measure)).sum::<f64>();
    assert!(
        total("success") >= 24.0 && total("survivors") <= 30.0 * 7.5,
        "{} {}",
        total("success"),
        total("survivors")
    );
    assert_eq!(total("violations"), 0.0);
    assert!(
        total("conflicts") >= 10.0 && total("resolved") >= 5.0,
        "evading pilots breach the range, and settle it"
    );
}

#[test]
fn on_a_bad_radio_nobody_is_left_committed_in_any_case() {
    for (seed, case) in (1..=25).zip(
        ["scout-down", "commander-down", "jammed", "recalled", "no-scout-left"].into_iter().cycle(),
    ) {
        let mut run = mission()
            .case(case)
            .set("teamwork.policy=always radio.loss=0.3 radio.duplicate=0.3 radio.delay=5")
            .seed(seed)
            .run();
        run.unmet.clear();
        assert_eq!(run.flaw(), None, "{case}, seed {seed}");
    }
}

#[test]
fn a_lost_scout_is_replaced_whenever_it_is_lost_before_the_column_is_found() {
    for frame in [1, 30, 128, 150] {
        let scene = || mission().set(&format!("scout_lost_at={frame}"));
        assert!(scene().run().list("repaired", "role").starts_with("scout"), "frame {frame}");
        let unrepaired = scene().set("teamwork.repair=false").run();
        assert_eq!(
            (unrepaired.measure("repairs"), unrepaired.measure("success")),
            (0.0, 0.0),
            "frame {frame}"
        );
    }
}

#[test]
fn other_sizes_of_company_fly_the_mission_too() {
    for pilots in [4, 5, 30] {
        let successes: f64 = (1..=4)
            .map(|seed| {
                mission().set(&format!("pilots={pilots}")).seed(seed).run().measure("success")
            })
            .sum();
        assert!(successes >= 2.0, "{pilots} pilots");
    }
}

#[test]
fn renaming_everything_changes_nothing_but_the_names() {
    let mut text = CATALOG.file("battlefield.ron").unwrap().to_owned();
    let renamings = [
        ("commander", "major"),
        ("\"m\"", "\"p\""),
        ("m1", "p1"),
        ("m2", "p2"),
        ("m3", "p3"),
        ("scout", "seer"),
        ("located", "pinpointed"),
        ("strike", "raid"),
    ];
    renamings.iter().for_each(|(old, new)| text = text.replace(old, new));
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("renamed.ron");
    std::fs::write(&path, text).unwrap();
    // The luck of shelling is drawn by the name of whom it may hit.
    let calm = "shelling=0";
    let (original, renamed) = (
        mission().case("scout-down").set(calm).run(),
        Scene::shipped(path.to_str().unwrap()).case("seer-down").set(calm).run(),
    );
    assert_eq!(original.list("said", "frame act"), renamed.is_clean().list("said", "frame act"));
}

#[test]
fn a_sidestep_to_what_is_no_point_fails_as_inapplicable() {
    let run = Scene::bare(
        r#"domain: Battlefield(), agents: [(name: "m", intends: [Do("sidestep(north)")])]"#,
    )
    .run();
    assert_eq!(run.of_kind("failed").next().unwrap()["cause"], "inapplicable(sidestep(north))");
}

#[test]
fn the_papers_three_conflicts_arise_in_one_mission() {
    let run = mission().seed(5).run();
    assert!(run.list("argued", "reply").contains("improve"));
    assert!(run.list("appraised", "claim").contains("share_out_positions"));
    assert!(run.list("committed", "plan").contains("resolve_role_conflict"));
}
