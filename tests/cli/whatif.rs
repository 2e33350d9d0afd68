//! `consa whatif`, against the closed forms of `escort` in docs/lab.md.

use approx::assert_abs_diff_eq;
use serde_json::Value;

use crate::{Folder, words};

/// What the team earns if the transport speeds up in an epoch.
fn worth(epoch: u32) -> f64 {
    1.2 + 0.1 * (22.0 - f64::from(epoch) - (10.0 - f64::from(epoch) / 2.0).ceil())
}

fn logged(flags: &str) -> Folder {
    let folder = Folder::new();
    folder.ok(&words(&format!("run {flags} --log log")));
    folder
}

fn lines(folder: &Folder) -> Vec<Value> {
    folder.read("log").lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

fn change(result: &Value, measure: &str) -> f64 {
    result["measures"][measure]["change"]["mean"].as_f64().unwrap()
}

#[test]
fn each_choice_is_worth_its_closed_form_whether_or_not_the_transport_saw() {
    for (radar, has_seen) in [(1, false), (2, true), (5, false), (8, false)] {
        let sight = u8::from(has_seen);
        let folder = logged(&format!(
            "escort --set radar={radar} --set observability={sight} --set teamwork.policy=always"
        ));
        let ask =
            |choice| folder.json(&words(&format!("whatif log --decision 1 --seeds 5{choice}")));
        let (silent, wait, epoch) = (ask(""), ask(" --choice wait"), radar + 1);
        assert_eq!((&silent["taken"], &silent["other"]), (&"speak".into(), &"silent".into()));
        let taken = silent["measures"]["reward"]["taken"]["mean"].as_f64().unwrap();
        assert_abs_diff_eq!(taken, worth(epoch) - 0.3, epsilon = 1e-9);
        let unspoken = if has_seen { worth(epoch) } else { 1.4 };
        assert_abs_diff_eq!(change(&silent, "reward"), unspoken - taken, epsilon = 1e-9);
        if !has_seen {
            assert_abs_diff_eq!(
                change(&wait, "reward"),
                worth(epoch + 1) - worth(epoch),
                epsilon = 1e-9
            );
        }
    }
}

#[test]
fn with_luck_drawn_again_the_worth_is_what_the_escort_could_expect() {
    let folder = logged("escort --set radar=3 --set observability=0.8");
    let result = folder.json(&words("whatif log --decision 1 --since 1 --seeds 1500"));
    let chance = 0.8 * libm::exp(-0.2 * 4.0 / 2.0);
    let (exact, found) =
        (0.3 - (1.0 - chance) * (worth(4) - 1.4), &result["measures"]["reward"]["change"]);
    let [low, high] = ["low", "high"].map(|end| found[end].as_f64().unwrap());
    assert!(low < exact && exact < high && high - low < 0.05, "{exact} {found}");
    assert_eq!(
        result,
        folder.json(&words("whatif log --decision 1 --since 1 --seeds 1500 --threads 1"))
    );
}

#[test]
fn an_event_or_a_packets_fate_can_take_a_decisions_place() {
    let folder = logged(
        "escort --set radar=3 --set observability=0 --set radio.loss=0.5 --set radio.retries=0 --seed 1",
    );
    let sent = lines(&folder).into_iter().find(|it| it["kind"] == "transmitted").unwrap();
    let [same, other] =
        if sent["fate"] == "lost" { ["drop", "deliver"] } else { ["deliver", "drop"] };
    let ask = |flag: &str| format!("whatif log --{flag} {} --to transport", sent["message"]);
    let result = folder.json(&words(&ask(other)));
    assert_eq!(change(&result, "reward") > 0.0, other == "deliver", "{result}");
    assert_eq!(result["frame"], sent["frame"]);
    assert!(
        folder
            .consa(&words(&ask(same).replace("transport", "escort")))
            .stderr
            .contains("no packet")
    );

    let folder = logged("escort --set radar=3 --set observability=0");
    let result = folder.json(&["whatif", "log", "--event", "Destroy(\"escort\")", "--frame", "2"]);
    assert_abs_diff_eq!(change(&result, "reward"), 1.4 - (worth(4) - 0.3), epsilon = 1e-9);
    assert_eq!(result["parts_at"], 2);
}

#[test]
fn the_logs_decisions_are_listed_and_what_it_lacks_is_refused() {
    let folder = logged("firing-position");
    let numbers = lines(&folder).into_iter().filter_map(|line| line["decision"].as_u64());
    let listed = folder.json(&words("whatif log"))["decisions"].as_array().unwrap().clone();
    assert!(
        !listed.is_empty() && listed.iter().map(|it| it["decision"].as_u64().unwrap()).eq(numbers)
    );
    let edited = folder.read("log").replace("\"seed\":1", "\"seed\":1,\"x\":0").replacen(
        "\"frame\":1,",
        "\"frame\":0,",
        1,
    );
    let (first, folder) = (&listed[0]["decision"], folder.with("edited", edited));
    for (flags, cause) in [
        ("log --decision 99999".to_owned(), "has no decision 99999"),
        (format!("log --decision {first} --choice wiat"), "not another choice"),
        (format!("log --decision {first} --since 99999"), "is taken in frame"),
        (format!("log --decision {first} --report log"), "one of the files that were read"),
        ("log --event Destroy(m9) --frame 1".to_owned(), "no agent or team called `m9`"),
        ("log --event Destroy(m1) --frame 99999".to_owned(), "has no frame 99999"),
        ("log --deliver 1".to_owned(), "no packet of message 1 went astray"),
        (format!("edited --decision {first}"), "does not repeat its log"),
    ] {
        let output = folder.consa(&words(&format!("whatif {flags}")));
        assert!(output.status == 2 && output.stderr.contains(cause), "{flags}: {}", output.stderr);
    }
}
