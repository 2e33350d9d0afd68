//! `consa tune`, on objectives whose best values are known.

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
