//! Files that earlier versions stored open whole. The samples in tests/formats are never edited.

use std::path::Path;

use crate::Folder;

fn samples(version: &str) -> Folder {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/formats").join(version);
    let files = [
        "world.ron",
        "config.ron",
        "failures.ron",
        "log.jsonl",
        "baseline.json",
        "sweep/manifest.json",
        "sweep/runs.csv",
        "sweep/summary.csv",
    ];
    files.into_iter().fold(Folder::new(), |folder, name| {
        folder.with(name, std::fs::read(root.join(name)).unwrap())
    })
}

#[test]
fn a_world_a_config_and_a_file_of_failures_of_format_1() {
    let folder = samples("1");
    assert!(folder.ok(&["test", "world.ron"]).ends_with("4 passed, 0 failed\n"));
    assert_eq!(
        folder.json(&["run", "world.ron", "--config", "config.ron"])["measures"]["repairs"],
        0
    );
    assert!(folder.ok(&["check", "failures.ron"]).contains("1 case"));
}

#[test]
fn a_log_of_format_1() {
    let folder = samples("1");
    assert!(
        folder
            .ok(&["why", "log.jsonl", "--agent", "robot3", "carry(_, _)"])
            .contains("robot3 holds the role lifter")
    );
    folder.ok(&["report", "log.jsonl", "--out", "log.html"]);
}

#[test]
fn a_sweep_and_a_baseline_of_format_1() {
    let folder = samples("1");
    // The intervals are worked out afresh from the rows.
    let results = || {
        let summary = folder.read("sweep/summary.csv");
        let means =
            summary.lines().map(|line| line.split(',').take(4).collect::<Vec<_>>().join(","));
        (folder.read("sweep/runs.csv"), means.collect::<Vec<_>>())
    };
    let before = results();
    folder.ok(&["merge", "sweep"]);
    assert_eq!(results(), before);
    assert!(
        folder
            .consa(&["bench", "commitments", "--set", "teams=1", "--baseline", "baseline.json"])
            .stdout
            .contains("× the baseline")
    );
}

#[test]
fn a_log_opens_though_its_world_would_now_be_refused() {
    let folder = samples("1");
    let log = folder.read("log.jsonl").replacen(r#""radio.range":"0""#, r#""radio.range":"50""#, 1);
    assert!(log.contains(r#""radio.range":"50""#));
    folder.with("log.jsonl", log).ok(&["report", "log.jsonl", "--out", "log.html"]);
}
