//! `consa play`, with a script for a player.

use serde_json::Value;

use crate::Folder;

#[track_caller]
fn play(args: &str, script: &str) -> String {
    let args: Vec<&str> = ["play"].into_iter().chain(args.split(' ')).collect();
    let output = Folder::new().fed(&args, script.replace("; ", "\n").as_bytes());
    assert_eq!((output.status, output.stderr.as_str()), (0, ""), "{}", output.stdout);
    output.stdout
}

/// The lines of a transcript in which `agent` speaks or acts, without their frames.
fn lines_of(agent: &str, transcript: &str) -> Vec<String> {
    let lines = transcript.lines().filter_map(|line| line.get(7..));
    let mut own: Vec<String> =
        lines.filter(|line| line.starts_with(&format!("{agent} "))).map(String::from).collect();
    // A player hears a question only after it has said what answers it.
    own.dedup();
    own
}

#[test]
fn bob_completes_the_task_with_plain_replies_in_any_case_and_line_ending() {
    let shown =
        play("lights --as Bob --set volunteers=false", "\u{feff}OK\r; You will.\r; okay; NO; Ok!");
    assert!(
        shown.contains("bob -> harry: No: the blue light is off.")
            && shown.contains("lights_on      2"),
        "{shown}"
    );
    assert!(!shown.contains("not understood") && !shown.contains("leaving"), "{shown}");
}

#[test]
fn a_player_who_takes_every_suggestion_says_and_does_what_the_agent_would() {
    for case in
        ["asks", "blue-on", "watched", "only-harry", "broken", "favourite", "party", "unplugged"]
    {
        let alone = Folder::new().ok(&["run", "lights", "--case", case]);
        for agent in ["bob", "harry"] {
            let played = play(&format!("lights --as {agent} --case {case}"), &"ok; ".repeat(30));
            assert_eq!(lines_of(agent, &played), lines_of(agent, &alone), "{case}\n{played}");
        }
    }
}

#[test]
fn what_is_not_understood_gets_the_options_and_changes_nothing() {
    let digest = |shown: &str| shown.lines().last().unwrap().to_owned();
    let shown =
        play("lights --as bob", "ok; purple; 99; -1; yes; (((; switch; \0; you will; ok; ok; ok");
    assert_eq!(shown.matches("That was not understood").count(), 7, "{shown}");
    assert!(shown.contains("to harry: Please switch on the blue light."));
    assert_eq!(digest(&shown), digest(&play("lights --as bob", "ok; you will; ok; ok; ok")));
}

#[test]
fn a_player_may_take_the_step_itself_act_freely_and_cancel() {
    let script = "let's turn the lights on; I will; switch_on(greenlight); plug in green; wait; please switch on blue; wait; changed my mind; ok; ok; ok";
    let shown = play("lights --as bob", script);
    for line in [
        "I will switch on the red light.",
        "[does: plug in the green light]",
        "Please switch on the blue light.",
        "I have changed my mind",
    ] {
        assert!(lines_of("bob", &shown).iter().any(|own| own.contains(line)), "{line}\n{shown}");
    }
    assert!(!shown.contains("not understood"), "{shown}");
}

#[test]
fn a_refusal_and_an_untrue_answer_have_their_consequences() {
    assert!(
        play("lights --as harry", "no; ok")
            .contains("We cannot turn the lights on: harry refused.")
    );
    assert!(
        play("lights --as harry", "yes; ok; no; ok; ok; ok; ok; ok")
            .contains("bob -> harry: I will switch on the red light.")
    );
    assert!(
        play("lights --as bob --case asks", "ok; you; ok; yes; ok").contains("lights_on      1")
    );
}

#[test]
fn input_may_end_at_any_point_and_the_rest_finish() {
    for (agent, guests) in [("bob", 0), ("harry", 0), ("bob", 2), ("harry", 2)] {
        for replies in 0..5 {
            let shown = play(
                &format!("lights --as {agent} --set guests={guests}"),
                &"ok; ".repeat(replies),
            );
            assert!(
                shown.contains("I am leaving the team.") && shown.contains("\nFinished after"),
                "{shown}"
            );
        }
    }
}

#[test]
fn any_agent_of_any_tabletop_world_can_be_played() {
    let folder = Folder::new();
    folder.ok(&["new", "crew"]);
    for world in ["crew.ron", "discharge"] {
        folder.ok(&["run", world, "--log", "log"]);
        let header: Value =
            serde_json::from_str(folder.read("log").lines().next().unwrap()).unwrap();
        for agent in header["world"]["agents"].as_array().unwrap() {
            let output = folder.fed(
                &["play", world, "--as", agent.as_str().unwrap()],
                "ok\n".repeat(200).as_bytes(),
            );
            assert!(
                output.status == 0
                    && output.stdout.contains("\nFinished")
                    && !output.stdout.contains("leaving"),
                "{}",
                output.stdout
            );
        }
    }
}

#[test]
fn a_program_gets_the_same_exchange_as_json_lines() {
    let script = r#"{"choose": 1}; nonsense; {"say": "you will"}; "ok"; 1; {"say": "OK"}"#;
    let lines: Vec<Value> = play("lights --as bob --json", script)
        .lines()
        .map(|line| serde_json::from_str(line).unwrap())
        .collect();
    let of_kind = |kind: &'static str| lines.iter().filter(move |line| line["kind"] == kind);
    assert_eq!(
        (of_kind("error").count(), of_kind("prompt").count(), of_kind("said").count()),
        (1, 6, 11)
    );
    assert_eq!(
        of_kind("prompt").nth(1).unwrap()["options"][0]["content"],
        "actor(switch_on(redlight),harry)"
    );
    assert_eq!(lines.last().unwrap()["measures"]["lights_on"], 2);
}

#[test]
fn an_unknown_agent_or_an_unplayable_world_is_bad_input() {
    let error = |args: &[&str]| {
        let output = Folder::new().consa(args);
        assert_eq!(output.status, 2);
        output.stderr
    };
    assert!(error(&["play", "lights", "--as", "hary"]).contains("did you mean `harry`?"));
    assert!(
        error(&["play", "battlefield", "--as", "m1"])
            .contains("only a tabletop world can be played")
    );
}
