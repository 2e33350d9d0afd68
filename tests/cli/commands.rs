//! What each command prints.

use serde_json::{Value, json};

use crate::Folder;

#[test]
fn the_shipped_and_new_worlds_pass_their_own_tests() {
    let folder = Folder::new();
    assert!(folder.ok(&["list"]).contains("  A helicopter company"));
    folder.ok(&["new", "crew"]);
    folder.ok(&["new", "raid", "--from", "battlefield"]);
    folder.ok(&["new", "line", "--from", "firing-line"]);
    folder.ok(&["check", "line.ron"]);
    let listed = folder.ok(&["list"]);
    let shipped = listed.lines().filter_map(|line| line.split(' ').next());
    assert!(
        folder
            .ok(&["test", "crew.ron"].into_iter().chain(shipped).collect::<Vec<_>>())
            .ends_with("90 passed, 0 failed\n")
    );
    assert_eq!(folder.ok(&["check", "raid.ron"]), "raid.ron: ok, with 8 agents and 5 cases\n");
    assert_eq!(
        folder.json(&["run", "raid.ron"])["digest"],
        folder.json(&["run", "battlefield"])["digest"]
    );
}

#[test]
fn new_never_overwrites() {
    let folder = Folder::new().with("crew.ron", "mine");
    assert_eq!(
        (folder.consa(&["new", "crew"]).status, folder.read("crew.ron").as_str()),
        (2, "mine")
    );
}

#[test]
fn the_summary_and_the_log_agree_and_logging_changes_nothing() {
    let folder = Folder::new();
    let summary = folder.json(&["run", "battlefield", "--seed", "3", "--case", "scout-down"]);
    assert_eq!(
        summary,
        folder.json(&[
            "run",
            "battlefield",
            "--seed",
            "3",
            "--case",
            "scout-down",
            "--log",
            "a.jsonl",
            "--threads",
            "4"
        ])
    );
    let lines: Vec<Value> =
        folder.read("a.jsonl").lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    let (header, events) = lines.split_first().unwrap();
    assert_eq!(
        [&header["format"], &header["seed"], &header["case"]],
        [&json!(1), &json!(3), &json!("scout-down")]
    );
    assert_eq!(header["settings"]["radio.loss"], "0.1");
    let count = |kind: &str| events.iter().filter(|event| event["kind"] == kind).count();
    let measures = &summary["measures"];
    assert_eq!(
        [&measures["messages"], &measures["transmissions"], &measures["survivors"]],
        [count("said"), count("transmitted"), 8 - count("lost")]
    );
    let proposal = events.iter().find(|event| event["kind"] == "said").unwrap();
    assert_eq!(
        [&proposal["act"], &proposal["content"], &proposal["text"]],
        ["propose", "execute_mission", "Let us carry out the mission."]
    );
    let manual = include_str!("../../docs/log.md");
    for (kind, field) in events.iter().flat_map(|event| {
        event.as_object().unwrap().keys().map(move |field| (event["kind"].as_str().unwrap(), field))
    }) {
        let row = manual
            .lines()
            .find(|row| {
                row.split('|').nth(1).is_some_and(|kinds| kinds.contains(&format!("`{kind}`")))
            })
            .unwrap();
        assert!(
            ["frame", "kind", "agent", "text", "reason"].contains(&field.as_str())
                || row.contains(&format!("`{field}`")),
            "{kind}.{field} is not in the manual"
        );
    }
}

#[test]
fn reaching_the_frame_limit_is_not_a_failure() {
    assert_eq!(Folder::new().json(&["run", "battlefield", "--frames", "25"])["frames"], 25);
}

#[test]
fn later_wins_among_world_case_config_and_set() {
    let world = r#"World(format: 1, params: { "a": 1, "b": 1, "c": 1, "d": 1 }, measures: { "all": "1000 * param(a) + 100 * param(b) + 10 * param(c) + param(d)" },
        cases: { "two": (set: { "b": 2, "c": 2, "d": 2 }) })"#;
    let folder = Folder::new()
        .with("w.ron", world)
        .with("c.ron", r#"Config(format: 1, set: { "c": 3, "d": 3 })"#);
    assert_eq!(
        folder.json(&["run", "w.ron", "--set", "d=4", "--config", "c.ron", "--case", "two"])["measures"]
            ["all"],
        1234
    );
}

#[test]
fn a_failed_expectation_is_shown_at_its_place() {
    let output = Folder::new()
        .with("w.ron", "World(format: 1,\n  expect: [\"lost(_)\"])")
        .consa(&["test", "w.ron"]);
    assert!(
        output.status == 1
            && output.stdout.starts_with("FAILED  w\n")
            && output.stderr.contains("w.ron:2:13"),
        "{}",
        output.stderr
    );
}

#[test]
fn a_world_gives_one_digest_however_it_was_saved() {
    let folder = Folder::new();
    folder.ok(&["new", "crew"]);
    let text = folder.read("crew.ron");
    let utf16: Vec<u8> =
        format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let folder = folder
        .with(
            "bom.ron",
            format!("\u{feff}{}", text.replace('\n', "\r\n").replace("    ", "\t").trim_end()),
        )
        .with("utf16.ron", utf16)
        .with("cr.ron", text.replace('\n', "\r"))
        .with(
            "reals.ron",
            text.replace("takes: 12", "takes: 12.0")
                .replace("default: 3", "default: 3.0")
                .replace("holders: 2", "holders: 2.0"),
        )
        .with("my worlds/user.ron", r#"World(format: 1, uses: ["../crew.ron", "../crew.ron"])"#);
    for variant in ["bom.ron", "utf16.ron", "cr.ron", "reals.ron", "my worlds/user.ron"] {
        let digest = |world| {
            serde_json::from_str::<Value>(&folder.consa(&["run", world, "--json"]).stdout).unwrap()
                ["digest"]
                .clone()
        };
        assert_eq!(digest(variant), digest("crew.ron"), "{variant}");
    }
}

#[test]
fn query_gives_each_answer_once_at_its_best_strength() {
    let clauses = "edge(a,b). low :: edge(b,c). edge(c,a). high :: edge(a,c).\npath(X,Y) :- path(X,Z), edge(Z,Y).\npath(X,Y) :- edge(X,Y).";
    let folder = Folder::new().with("g.pl", clauses);
    let answer = |to, strength| json!({"bindings": {"X": to}, "strength": strength});
    assert_eq!(
        folder.json(&["query", "g.pl", "path(a, X), edge(_, _Other)"]),
        json!({"answers": [answer("b", "medium"), answer("c", "high"), answer("a", "medium")]})
    );
    assert_eq!(folder.ok(&["query", "g.pl", "path(X, Y).", "--count"]), "9\n");
    assert_eq!(folder.json(&["query", "g.pl", "X = f(X)"]), json!({"answers": []}));
}

#[test]
fn a_copy_of_each_shipped_world_loads_from_any_folder() {
    let folder = Folder::new();
    let worlds = std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/worlds")).unwrap();
    let names = worlds.map(|entry| entry.unwrap().file_name().into_string().unwrap());
    for name in names.filter_map(|name| Some(name.strip_suffix(".ron")?.to_owned())) {
        folder.ok(&["new", &format!("my-{name}"), "--from", &name]);
        let [copy, shipped] = [format!("my-{name}.ron"), name]
            .map(|world| folder.json(&["run", &world, "--frames", "2"])["digest"].clone());
        assert_eq!(copy, shipped);
    }
}
