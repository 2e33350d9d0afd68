//! `stress`, a world's own invariants, and the cases that replay failures.

use serde_json::Value;

use crate::Folder;

/// Two are at the handle only if the boss replaces a turner who is still at work.
const VAULT: &str = r#"World(
    format: 1,
    params: { "turns": 30 },
    domain: Tabletop(actions: [(head: "grip", effects: ["gripping(Me)"]), (head: "let_go", effects: ["~gripping(Me)"])]),
    plans: [Team(head: "open", policy: always, body: Role(name: "turner", needs: "Who \\= boss",
                 does: Seq([Do("grip"), Pause("param(turns)"), Do("let_go")])))],
    agents: [(name: "boss"), (name: "Zoë \"Z\""), (name: "bo")],
    teams: [(name: "crew", members: ["boss", "Zoë \"Z\"", "bo"], intends: "open")],
    invariants: { "one at a time": r"\+ (gripping(A), gripping(B), A @< B, alive(A), alive(B))" },
    cases: { "slow": (set: { "radio.delay": 2 }) },
)"#;

#[test]
fn a_failure_is_shrunk_to_a_case_that_run_replays() {
    let folder = Folder::new()
        .with("my worlds/vault.ron", VAULT)
        .with("out/c.ron", r#"Config(format: 1, set: { "turns": 9 })"#);
    let args = [
        "stress",
        "my worlds/vault.ron",
        "--runs",
        "300",
        "--config",
        "out/c.ron",
        "--set",
        "turns=150",
        "--out",
        "out/f.ron",
        "--json",
    ];
    let output = folder.consa(&args);
    let result: Value = serde_json::from_str(&output.stdout).unwrap();
    let finding = &result["findings"][0];
    // It takes a holder who is given up for lost while it still works, and one fault can do that.
    assert_eq!(
        (output.status, &finding["case"], &finding["faults"]),
        (1, &"one at a time".into(), &1.into()),
        "{result}"
    );
    assert!(result["violations"].as_u64() >= finding["runs"].as_u64());

    let replay = folder.consa(&["run", "out/f.ron", "--case", "one at a time"]);
    let (_, account) = finding["about"].as_str().unwrap().split_once(" in frame ").unwrap();
    let (frame, witness) = account.split_once(": ").unwrap();
    let line = format!("{frame}  * VIOLATION of invariant `one at a time`: {witness}");
    assert!(
        replay.status == 1 && replay.stdout.contains(&line),
        "{line}\n{}{}",
        replay.stdout,
        replay.stderr
    );
    assert_eq!(folder.consa(&["test", "out/f.ron"]).status, 1);
    assert_eq!(folder.consa(&[&args[..], &["--threads", "1"]].concat()).stdout, output.stdout);
}

/// The defect is a shout, which is never sent again.
#[test]
fn a_goal_that_a_healed_fault_costs_is_found_unless_the_world_says_why_it_may_be() {
    let world = |excuse: &str| {
        format!(
            r#"World(format: 1, {excuse} agents: [(name: "ada", believes: "go."), (name: "bo")],
            teams: [(name: "pair", members: ["ada", "bo"], intends: "race")],
            plans: [Team(head: "race", body: Each(If("Me = ada", Do("shout(bo, go)"), Within(900, Wait("go")))))])"#
        )
    };
    let folder = Folder::new().with("w.ron", world(""));
    let output = folder.consa(&["stress", "w.ron", "--runs", "60", "--faults", "loss,partition"]);
    let account = "invariant 7, liveness: it reaches `achieved(race)` only with no faults";
    assert!(output.status == 1 && output.stdout.contains(account), "{}", output.stdout);
    assert_eq!(folder.consa(&["run", "w-failures.ron", "--case", "liveness"]).status, 1);

    let folder = Folder::new().with("w.ron", world(r#"may_miss: "A shout may go unheard.","#));
    assert_eq!(folder.json(&["stress", "w.ron", "--runs", "60"])["violations"], 0);
}

#[test]
fn faults_that_a_plan_survives_are_counted_with_the_paths_that_they_reach() {
    let folder = Folder::new().with("vault.ron", VAULT);
    let result =
        folder.json(&["stress", "vault.ron", "--runs", "200", "--faults", "crash,duplication"]);
    let kinds = &result["faults_by_kind"];
    assert_eq!((&result["runs"], &result["violations"]), (&200.into(), &0.into()));
    assert_eq!(
        result["faults"],
        kinds["crash"].as_u64().unwrap() + kinds["duplication"].as_u64().unwrap()
    );
    for path in ["packet_duplicated", "role_repaired", "leader_succeeded"] {
        assert!(result["paths"][path].as_u64() > Some(0), "{result}");
    }
    assert_eq!(result["paths"]["packet_lost"], 0);
}

#[test]
fn an_earlier_file_of_failures_is_kept_and_an_error_is_a_failure() {
    let world = r#"World(format: 1, agents: [(name: "a", intends: [Test("1 / 0 > 1")])])"#;
    let folder = Folder::new().with("w.ron", world).with("w-failures.ron", "mine");
    let output = folder.consa(&["stress", "w.ron", "--runs", "5"]);
    assert!(output.status == 1 && output.stdout.contains("needs 0 of"), "{}", output.stdout);
    assert_eq!(folder.read("w-failures.ron"), "mine");
    assert!(
        folder
            .consa(&["run", "w-failures-2.ron", "--case", "error"])
            .stderr
            .contains("division by zero")
    );
    assert_eq!(folder.consa(&["stress", "w.ron", "--out", "w.ron"]).status, 2);
}

#[test]
fn an_invariant_reads_beliefs_positions_and_the_ending_and_changes_no_run() {
    let world = |goal: &str| {
        format!(
            r#"World(format: 1, uses: ["consa:firing-position.ron"], invariants: {{ "it": r"{goal}" }})"#
        )
    };
    let digest = Folder::new().json(&["run", "firing-position"])["digest"].clone();
    let holds = r"forall(believes(A, position(A, _)), position(A, _)), \+ episode(stalled)";
    assert_eq!(Folder::new().with("w.ron", world(holds)).json(&["run", "w.ron"])["digest"], digest);
    for (goal, witness) in [
        (r"\+ believes(m1, evading(_))", "believes(m1,evading(m1))"),
        (r"forall(position(m1, [X, _]), X > 1990)", "position(m1,[19"),
        (r"\+ episode(_)", "episode(finished)"),
    ] {
        let output = Folder::new().with("w.ron", world(goal)).consa(&["run", "w.ron"]);
        assert_eq!(
            (output.status, output.stdout.matches(&format!("`it`: {witness}")).count()),
            (1, 1),
            "{}",
            output.stdout
        );
    }
}

#[test]
fn a_case_starts_from_the_one_that_it_is_like() {
    let world = r#"World(format: 1, uses: ["consa:battlefield.ron"], cases: {
        "scout-down": (like: "scout-down", seed: 7), "loop": (like: "loop"), "typo": (like: "scout-dwn") })"#;
    let folder = Folder::new().with("w.ron", world);
    let digest = |args: &[&str]| folder.json(args)["digest"].clone();
    assert_eq!(
        digest(&["run", "w.ron", "--case", "scout-down"]),
        digest(&["run", "battlefield", "--case", "scout-down", "--seed", "7"])
    );
    for (case, remedy) in [("loop", "a cycle of `like`"), ("typo", "did you mean `scout-down`?")] {
        assert!(folder.consa(&["run", "w.ron", "--case", case]).stderr.contains(remedy));
    }
}

#[test]
fn the_shipped_worlds_survive_a_share_of_the_faults() {
    let folder = Folder::new();
    for line in include_str!("../stress-runs.txt").lines().filter(|line| !line.starts_with('#')) {
        let [world, _, share] = line.split_whitespace().collect::<Vec<_>>()[..] else {
            panic!("{line}")
        };
        if share != "0" {
            assert_eq!(
                folder.json(&["stress", world, "--runs", share])["violations"],
                0,
                "{world}"
            );
        }
    }
}

#[test]
fn a_failure_that_needs_no_fault_hides_none_that_does_and_no_faults_at_all_is_said() {
    let world = r#"World(format: 1, agents: [(name: "a", intends: [Pause(9)])], invariants: { "lives": "alive(a)" },
        cases: { "doomed": (events: [(happens: Destroy("a"))]) })"#;
    let folder = Folder::new().with("w.ron", world);
    let result: Value =
        serde_json::from_str(&folder.consa(&["stress", "w.ron", "--runs", "40", "--json"]).stdout)
            .unwrap();
    assert_eq!(
        [0, 1].map(|finding| result["findings"][finding]["faults"].as_u64()),
        [Some(1), Some(0)]
    );
    assert!(
        folder
            .consa(&["stress", "w.ron", "--runs", "1", "--faults", "percept"])
            .stderr
            .contains("no fault was injected")
    );
}
