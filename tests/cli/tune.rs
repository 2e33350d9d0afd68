//! `consa tune`, on objectives whose best values are known.

use approx::assert_abs_diff_eq;

use crate::Folder;

const BOWL: &str = r#"World(
    format: 1,
    params: { "x": 0, "y": 0, "n": (default: 1, must: "integer(Value)") },
    draws: { "luck": [0, 100] },
    measures: { "height": "abs(param(x) - 7) + abs(param(y) + 2) + abs(param(n) - 4) + Luck / 20 where drawn(luck, Luck)", "luck": "L where drawn(luck, L)" },
)"#;

fn tune(folder: &Folder, flags: &str) -> crate::Output {
    folder.consa(
        &["tune", "w.ron", "--out", "best.ron"]
            .into_iter()
            .chain(flags.split(' '))
            .collect::<Vec<_>>(),
    )
}

#[test]
fn it_finds_the_bottom_of_a_noisy_bowl_and_writes_a_config_that_runs() {
    let folder = Folder::new().with("w.ron", BOWL);
    let flags =
        "--param x=0:10 --param y=-5:5 --param n=1:9 --minimize height --budget 1500 --json";
    let output = tune(&folder, flags);
    let result: serde_json::Value = serde_json::from_str(&output.stdout).unwrap();
    let best = |name: &str| result["best"][name].as_f64().unwrap();
    assert!(
        (best("x") - 7.0).abs() < 0.3 && (best("y") + 2.0).abs() < 0.3 && result["best"]["n"] == 4,
        "{result}"
    );
    assert!(
        result["after"]["high"].as_f64() < result["before"]["low"].as_f64()
            && result["within_noise"] == false
    );
    assert!(result["runs"].as_u64() <= Some(1500));
    let measures = &folder.json(&["run", "w.ron", "--config", "best.ron"])["measures"];
    assert!(measures["height"].as_f64().unwrap() - measures["luck"].as_f64().unwrap() / 20.0 < 0.6);
    assert_eq!(tune(&folder, &format!("{flags} --threads 1")).stdout, output.stdout);
}

#[test]
fn it_keeps_the_present_value_and_says_so_when_nothing_is_gained() {
    let folder = Folder::new().with("w.ron", BOWL);
    for budget in [20, 21, 57, 300] {
        let shown =
            tune(&folder, &format!("--param x=-1:1 --maximize luck --budget {budget}")).stdout;
        assert!(
            shown.starts_with("x = 0\n") && shown.contains("The gain is within the noise"),
            "{shown}"
        );
    }
}

fn result(folder: &Folder, flags: &str) -> serde_json::Value {
    serde_json::from_str(&tune(folder, &format!("{flags} --json")).stdout).unwrap()
}

#[test]
fn values_that_do_worse_in_the_trial_are_not_written() {
    let folder = Folder::new().with("w.ron", BOWL);
    let flags = "--param x=0:3 --minimize height --budget 100 --set x=6.123456";
    let shown = tune(&folder, flags).stdout;
    assert!(
        shown.starts_with("x = 6.123456\n")
            && shown.contains("which did worse, so the present values are kept")
            && shown.contains("Wrote the present values to best.ron"),
        "{shown}"
    );
    let measures = |flags: [&str; 2]| {
        folder.json(&[&["run", "w.ron"], &flags[..]].concat())["measures"].clone()
    };
    assert_eq!(measures(["--config", "best.ron"]), measures(["--set", "x=6.123456"]));
    let result = result(&folder, flags);
    assert!(result["best"]["x"] == 6.123456 && result["after"] == result["before"], "{result}");
    assert!(result["kept"] == true && result["rejected"]["change"]["mean"].as_f64() > Some(3.0));
}

#[test]
fn nor_are_values_that_won_the_search_by_luck() {
    // Every x is as good as any other, but meets other luck.
    let measure = r#""noise": "(L * (37 + round(param(x) * 100))) mod 101 where drawn(luck, D), L is round(D)", "luck":"#;
    let world = BOWL.replace(r#""luck": "L"#, &format!(r#"{measure} "L"#));
    let folder = Folder::new().with("w.ron", world);
    let mut rejected = 0;
    for seed in (1..1000).step_by(100) {
        let flags = format!("--param x=0:0.6 --maximize noise --budget 60 --seed {seed}");
        let result = result(&folder, &flags);
        assert!(result["after"]["mean"].as_f64() >= result["before"]["mean"].as_f64(), "{result}");
        assert_eq!(folder.read("best.ron").contains("\"x\": 0,"), result["kept"], "{result}");
        rejected += u32::from(result["rejected"].is_object());
    }
    assert!(rejected > 0);
}

#[test]
fn present_values_are_kept_whole_if_they_are_inherited_overridden_or_no_number() {
    let folder = Folder::new();
    let kept = |flags: &str| {
        let command = format!(
            "tune soccer --frames 1 --maximize goals_left --budget 20 --out best.ron {flags}"
        );
        folder.ok(&command.split(' ').collect::<Vec<_>>());
        let config = folder.read("best.ron");
        config.lines().filter_map(|line| line.strip_prefix("        ")).collect::<String>()
    };
    assert_eq!(
        kept("--param left.argument.threshold=0:4 --set argument.threshold=1.23456"),
        r#""left.argument.threshold": 1.23456,"#
    );
    assert_eq!(
        kept("--param argument.threshold=0:4 --set left.argument.threshold=3"),
        r#""argument.threshold": 1,"left.argument.threshold": 3,"#
    );
    let world =
        r#"World(format: 1, params: { "cap": none }, measures: { "free": "param(cap) = none" })"#;
    let folder = folder.with("w.ron", world);
    assert_eq!(
        result(&folder, "--param cap=0:9 --maximize free --budget 20")["best"]["cap"],
        "none"
    );
    assert_eq!(folder.json(&["run", "w.ron", "--config", "best.ron"])["measures"]["free"], 1);
}

#[test]
fn it_leaves_a_plateau_for_a_narrow_well_wherever_that_lies() {
    let world = r#"World(
        format: 1,
        params: { "x": 0, "well": 0 },
        draws: { "luck": [0, 100] },
        measures: { "height": "min(abs(param(x) - param(well)), 1.5) + Luck where drawn(luck, Luck)" },
    )"#;
    let folder = Folder::new().with("w.ron", world);
    for well in (10..100).step_by(9) {
        let flags = format!("--param x=0:100 --minimize height --set well={well}");
        let result = result(&folder, &flags);
        assert_abs_diff_eq!(result["best"]["x"].as_f64().unwrap(), well.into(), epsilon = 1.5);
        assert!(result["within_noise"] == false && result["runs"].as_u64() <= Some(1000));
    }
}

#[test]
fn a_rate_that_never_varies_has_intervals_and_another_such_measure_has_none() {
    let world = r#"World(format: 1, params: { "x": 0 }, measures: { "won": "param(x) > 5", "size": "2 + param(x)" })"#;
    let folder = Folder::new().with("w.ron", world);
    let won = result(&folder, "--param x=0:10 --maximize won --budget 134");
    let figure = |when: &str, end: &str| won[when][end].as_f64().unwrap();
    assert_abs_diff_eq!(figure("after", "low").powi(20), 0.025, epsilon = 1e-9);
    assert_abs_diff_eq!(figure("before", "high"), 1.0 - figure("after", "low"), epsilon = 1e-9);
    assert!((0.5..0.9).contains(&figure("change", "low")) && won["within_noise"] == false);
    let size = result(&folder, "--param x=0:10 --maximize size --budget 134");
    assert_eq!(size["before"], serde_json::json!({ "mean": 2.0, "low": null, "high": null }));
    assert_eq!(size["within_noise"], false);
}

#[test]
fn mistakes_are_refused_and_no_file_is_harmed() {
    let folder = Folder::new().with("w.ron", BOWL);
    assert!(
        tune(&folder, "--param x=0:1 --maximize hieght").stderr.contains("did you mean `height`?")
    );
    for flags in [
        "--param z=0:1 --maximize luck",
        "--param x=1:0 --maximize luck",
        "--param radio.loss=0:2 --maximize luck",
        "--param x=0:1",
        "--param n=1.2:1.8 --maximize luck",
        "--param x=0:1 --maximize luck --minimize luck",
    ] {
        assert_eq!(tune(&folder, flags).status, 2, "{flags}");
    }
    assert_eq!(
        folder
            .consa(&["tune", "w.ron", "--param", "x=0:1", "--maximize", "luck", "--out", "w.ron"])
            .status,
        2
    );
    assert!(folder.read("w.ron") == BOWL && !folder.0.path().join("best.ron").exists());
}

#[test]
fn a_file_that_is_no_config_is_not_overwritten() {
    let folder = Folder::new().with("w.ron", BOWL).with("best.ron", "notes");
    assert_eq!(tune(&folder, "--param x=0:1 --maximize luck").status, 2);
    assert_eq!(folder.read("best.ron"), "notes");
}

#[test]
fn each_shipped_preset_is_a_config_for_its_world() {
    for world in ["ball-position", "battlefield", "soccer"] {
        Folder::new().ok(&["check", world, "--config", &format!("consa:presets/{world}.ron")]);
    }
}

#[cfg(unix)]
#[test]
fn a_pipe_is_written_to_and_not_replaced() {
    let folder = Folder::new().with("w.ron", BOWL);
    let pipe = folder.0.path().join("best.ron");
    assert!(std::process::Command::new("mkfifo").arg(&pipe).status().unwrap().success());
    let reader = std::thread::spawn({
        let pipe = pipe.clone();
        || std::fs::read_to_string(pipe).unwrap()
    });
    let output = tune(&folder, "--param x=0:10 --minimize height --budget 20");
    assert_eq!((output.status, pipe.is_file()), (0, false));
    assert!(reader.join().unwrap().contains("Config("));
}

#[test]
fn names_are_tuned_alone_or_beside_a_range() {
    let folder = Folder::new();
    for more in ["", " --param message_cost=0.3:0.31"] {
        let line = format!(
            "tune escort --set observability=0.8 --param teamwork.policy=silent,always,watchful{more} --maximize reward --budget 3000 --out a.ron"
        );
        assert_eq!(folder.json(&crate::words(&line))["best"]["teamwork.policy"], "watchful");
        folder.ok(&["check", "escort", "--config", "a.ron"]);
    }
}
