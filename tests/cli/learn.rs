//! `consa learn`, and the advice that it writes.

use crate::{Folder, words};

const BLIND: &str = "escort --set estimates=false";

/// Two rival crews each finish a job. Telling of it costs 2, and gains what the teller finds at stake.
const RIVALS: &str = r#"World(format: 1,
    draws: { "stake": [0, 4] },
    events: [(when: "drawn(stake, N)", happens: Perceive("[ann, cy]", "prize(N)"))],
    rules: "done :- prize(_).",
    plans: [Team(head: "job", cue: "true", achieved: "done", overdue: 0, body: Each(Pause(5))),
            Team(head: "meet", cue: "true", achieved: "true", observed: "true", body: Each(Pause(1)))],
    agents: [(name: "ann"), (name: "bo"), (name: "cy"), (name: "di")],
    teams: [(name: "league", members: ["ann", "bo", "cy", "di"], intends: "meet"), (name: "reds", members: ["ann", "bo"], intends: "job"), (name: "blues", members: ["cy", "di"], intends: "job")],
    measures: { "lead": "(N - 1.5) * (count(said(ann, inform, _)) - count(said(cy, inform, _))) where drawn(stake, N)" },
)"#;

fn reward(folder: &Folder, flags: &str) -> f64 {
    folder.json(&words(&format!("run {flags}")))["measures"]["reward"].as_f64().unwrap()
}

#[test]
fn the_escort_learns_the_best_policy_and_repeats_it_on_any_number_of_threads() {
    // The transport never sees. Speaking earns 0.9, 0.8, 0.8, 0.7, 0.7, 0.6, 0.6 or 0.5, by the radar's site.
    let (folder, world) =
        (Folder::new(), format!("{BLIND} --set observability=0 --set message_cost=0.75"));
    let learn = |more: &str| {
        folder.json(&words(&format!("learn {world} --maximize reward --budget 3000 {more}")))
    };
    let result = learn("--out a.ron");
    assert_eq!(result, learn("--out b.ron --threads 1"));
    assert!(
        result["change"]["low"].as_f64().unwrap() > 0.0 && result["runs"].as_u64().unwrap() <= 3000
    );
    for (radar, gain) in (1..).zip([0.9, 0.8, 0.8, 0.7, 0.7, 0.6, 0.6, 0.5]) {
        let earned = reward(&folder, &format!("{world} --config a.ron --set radar={radar}"));
        assert!((earned - 1.4 - f64::max(gain - 0.75, 0.0)).abs() < 1e-9, "{radar}: {result}");
    }
}

#[test]
fn a_policy_that_cannot_be_beaten_is_kept() {
    let folder = Folder::new();
    let line = "learn escort --set teamwork.policy=watchful --maximize reward --budget 1500 --out a.ron --json";
    let result: serde_json::Value =
        serde_json::from_str(&folder.consa(&words(line)).stdout).unwrap();
    assert_eq!((&result["kept"], &result["change"]["mean"]), (&true.into(), &0.0.into()));
    let digest =
        |flags: &str| folder.json(&words(&format!("run escort {flags}")))["digest"].clone();
    assert_eq!(digest("--config a.ron"), digest("--set teamwork.policy=watchful"));
}

#[test]
fn it_finds_the_number_that_matters_and_a_rival_does_not_learn_to_lose() {
    let folder = Folder::new().with("w.ron", RIVALS);
    for (flags, team) in [("--maximize lead", "reds"), ("--minimize lead --team blues", "blues")] {
        let output =
            folder.consa(&words(&format!("learn w.ron {flags} --budget 1500 --out a.ron")));
        let rule = format!(
            "advised(job, achieved, silent) :- me(Me), in_team(Me,{team}), prize(X), X < 2."
        );
        let rules =
            Vec::from_iter(output.stdout.lines().filter(|line| line.starts_with("advised")));
        assert_eq!(rules, [rule], "{}", output.stderr);
    }
}

#[test]
fn the_first_advice_that_holds_decides_and_why_cites_it() {
    let config = |rules: &str| format!("Config(format: 1, rules: {rules:?})");
    let folder = Folder::new()
        .with("hush.ron", config("advised(_, _, silent)."))
        .with("early.ron", config("advised(clear_the_route, achieved, speak) :- me(escort), epoch(E), E < 5. advised(_, _, argue)."));
    let messages = |flags: &str| {
        folder.json(&words(&format!("run escort --set observability=0 {flags}")))["measures"]["messages"].clone()
    };
    assert_eq!(messages("--config hush.ron --set radar=1"), 0);
    assert_eq!(messages("--config hush.ron --set radar=1 --set teamwork.policy=always"), 2);
    assert_eq!(messages("--config early.ron --config hush.ron --set radar=1"), 0);
    assert_eq!(messages("--config hush.ron --config early.ron --set radar=1 --log spoke"), 2);
    assert_eq!(messages("--config hush.ron --config early.ron --set radar=7 --log quiet"), 0);
    let why = |log, agent, term| folder.ok(&["why", log, "--agent", agent, term]);
    let cited = why("spoke", "escort", "inform(transport, _)");
    assert!(cited.contains("and speaks, by the rule `advised(clear_the_route"), "{cited}");
    let cited = why("quiet", "transport", "destroyed(radar)");
    assert!(cited.contains("and keeps silent, by the rule `advised(_"), "{cited}");
    assert!(folder.ok(&["replay", "quiet"]).starts_with("The same"));
    folder.ok(&words("sweep escort --config hush.ron --seeds 1 --out one"));
    assert_eq!(
        folder.consa(&words("sweep escort --config early.ron --seeds 1 --out one")).status,
        2
    );
}

#[test]
fn advice_that_could_never_apply_and_bad_flags_are_named() {
    for (rule, help) in [
        ("advised(clear_the_rout, _, silent).", "did you mean `clear_the_route/0`?"),
        ("advised(_, acheived, silent).", "did you mean `achieved`?"),
        ("advise(_, start, silent).", "write `advised(Plan, Occasion, Choice)`"),
        ("advised(_, silent).", "`advised/2` is not the form of advice"),
        ("advised(_, _, silent) :- deciding(gian, _).", "did you mean `gain`?"),
        ("advised(_, _, silent) :- deciding(strength, hi).", "`hi` is not a strength"),
        ("advised(_, start, wait).", "`wait` is not a choice on that occasion"),
    ] {
        let folder = Folder::new().with("a.ron", format!("Config(format: 1, rules: {rule:?})"));
        let said = folder.consa(&words("check escort --config a.ron")).stderr;
        assert!(said.contains(help) && said.contains("a.ron:1"), "{said}");
    }
    for (flags, cause) in [
        ("--team fliht", "did you mean `flight`?"),
        ("--input epok(X)", "did you mean `epoch/1`?"),
        ("--set teamwork.policy=always --set argument.policy=never", "policies are fixed"),
    ] {
        let output = Folder::new()
            .consa(&words(&format!("learn escort --maximize reward --out a.ron {flags}")));
        assert!(output.status == 2 && output.stderr.contains(cause), "{}", output.stderr);
    }
}

#[test]
fn a_fact_whose_value_is_a_name_is_found_and_an_input_with_no_answer_is_named() {
    let world = RIVALS.replace(r#""drawn(stake, N)", happens: Perceive("[ann, cy]", "prize(N)")"#,
        r#""drawn(stake, N), (N < 2 -> Metal = tin ; Metal = gold)", happens: Perceive("[ann, cy]", "prize(Metal)")"#);
    let line = "learn w.ron --maximize lead --budget 1500 --out a.ron --input drawn(stake,X)";
    let output = Folder::new().with("w.ron", world).consa(&words(line));
    assert!(
        output.stdout.contains("silent) :- me(Me), in_team(Me,reds), prize(tin)."),
        "{}",
        output.stdout
    );
    assert!(output.stderr.contains("`drawn(stake,X)` never had an answer"), "{}", output.stderr);
}

#[test]
fn a_teammates_decisions_do_not_hide_the_runs_in_which_waiting_pays() {
    // The transport decides only if it saw, which is just when the escort gains by waiting: 0.6 in one run of six.
    let world = format!("{BLIND} --set observability=0.4 --set message_cost=0.6 --set radar=2");
    let result = Folder::new()
        .json(&words(&format!("learn {world} --maximize reward --budget 2000 --out a.ron")));
    assert_eq!(result["rules"], serde_json::json!(["advised(clear_the_route, achieved, wait)."]));
}
