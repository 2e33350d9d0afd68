//! `bench`, and the work that its workloads do. No test here depends on a time.

use serde_json::Value;

use crate::Folder;

#[test]
fn a_benchmark_is_the_episode_that_run_gives() {
    let folder = Folder::new();
    let bench = |more: &[&str]| {
        folder.consa(&[&["bench", "commitments", "--set", "teams=3"], more].concat())
    };
    let saved = bench(&["--json", "--threads", "2"]).stdout;
    let figures = &serde_json::from_str::<Value>(&saved).unwrap()["benchmarks"][0];
    assert_eq!((&figures["units"], &figures["agents"]), (&60.0.into(), &15.into()));
    assert_eq!(
        figures["digest"],
        folder.json(&["run", "commitments", "--set", "teams=3"])["digest"]
    );
    let shares =
        figures["phases"].as_object().unwrap().values().map(|share| share.as_f64().unwrap());
    approx::assert_abs_diff_eq!(shares.sum::<f64>(), 1.0, epsilon = 1e-9);

    std::fs::write(folder.0.path().join("base.json"), saved).unwrap();
    let same = bench(&["--baseline", "base.json"]);
    assert!(
        same.stdout.contains("× the baseline") && !same.stderr.contains("same work"),
        "{}",
        same.stdout
    );
    assert!(
        bench(&["--baseline", "base.json", "--set", "rounds=2"])
            .stderr
            .contains("did not do the same work")
    );
    assert_eq!(bench(&["--baseline", "none.json"]).status, 2);
    assert!(folder.consa(&["bench", "clsure"]).stderr.contains("did you mean `closure`?"));
}

#[test]
fn the_workloads_do_the_work_that_the_peers_do() {
    let output = Folder::new().consa(&["bench", "closure", "auction", "--json"]);
    let [closure, auction] = &serde_json::from_str::<Value>(&output.stdout).unwrap()["benchmarks"]
        .as_array()
        .unwrap()
        .clone()[..]
    else {
        panic!("{}", output.stderr)
    };
    assert_eq!(
        (&closure["units"], &auction["units"], &auction["measures"]["price"]),
        (&499_500.0.into(), &50_491.0.into(), &991.into())
    );
}
