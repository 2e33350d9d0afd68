//! The manual's examples and tables, against the product.

use crate::Folder;

/// The first fenced block in a language.
fn block<'a>(page: &'a str, language: &str) -> &'a str {
    page.split_once(&format!("```{language}\n")).unwrap().1.split_once("```").unwrap().0
}

#[test]
fn the_readmes_excerpt_is_from_the_transcript() {
    let transcript = Folder::new().ok(&["run", "battlefield", "--case", "scout-down"]);
    assert!(transcript.contains(block(include_str!("../../README.md"), "text")), "{transcript}");
}

#[test]
fn the_argument_pages_excerpt_is_from_the_transcript() {
    let transcript = Folder::new().ok(&["run", "firing-position", "--case", "pinned"]);
    assert!(
        transcript.contains(block(include_str!("../../docs/argument.md"), "text")),
        "{transcript}"
    );
}

#[test]
fn the_dialogue_pages_transcript_is_the_worlds() {
    let transcript = Folder::new().ok(&["run", "lights"]);
    assert!(
        transcript.contains(block(include_str!("../../docs/dialogue.md"), "text")),
        "{transcript}"
    );
}

#[test]
fn the_rescue_pages_excerpts_are_from_the_transcript() {
    let transcript = Folder::new().ok(&["run", "rescue"]);
    let excerpts = include_str!("../../docs/formation.md").split("```text\n").skip(1);
    for line in excerpts.flat_map(|rest| rest.split_once("```").unwrap().0.lines()) {
        assert!(transcript.contains(line), "{line}\n{transcript}");
    }
}

#[test]
fn the_all_pay_auction_works() {
    let folder =
        Folder::new().with("all-pay.ron", block(include_str!("../../docs/markets.md"), "ron"));
    folder.ok(&["test", "all-pay.ron"]);
}

#[test]
fn the_example_world_config_and_query_work() {
    let logic = include_str!("../../docs/logic.md");
    let folder = Folder::new()
        .with("w.ron", block(include_str!("../../docs/worlds.md"), "ron"))
        .with("c.ron", block(include_str!("../../docs/commands.md"), "ron"))
        .with("ball.pl", block(logic, "prolog"));
    folder.ok(&["test", "w.ron"]);
    assert!(folder.ok(&["check", "battlefield", "--config", "c.ron"]).contains("6 agents"));
    assert_eq!(
        folder.consa(&["query", "ball.pl", "threat(X)", "--why"]).stdout,
        block(logic, "text")
    );
}

#[test]
fn every_setting_is_listed_with_its_default() {
    let folder = Folder::new().with("w.ron", "World(format: 1)");
    folder.ok(&["run", "w.ron", "--log", "log"]);
    let header: serde_json::Value =
        serde_json::from_str(folder.read("log").lines().next().unwrap()).unwrap();
    for (name, value) in header["settings"].as_object().unwrap() {
        let row = format!("| `{name}` | {} |", value.as_str().unwrap());
        assert!(include_str!("../../docs/commands.md").contains(&row), "{row}");
    }
}

#[test]
fn the_viewer_pages_answers_are_whys() {
    let folder = Folder::new();
    folder.ok(&["run", "lights", "--log", "log"]);
    let questions: [&[&str]; 2] = [&["~on(bluelight)", "--frame", "9"], &["switch_on(greenlight)"]];
    let excerpts = include_str!("../../docs/viewer.md").split("```text\n").skip(1);
    for (question, excerpt) in questions.into_iter().zip(excerpts) {
        let answer = folder.ok(&[&["why", "log", "--agent", "harry"], question].concat());
        assert!(answer.starts_with(excerpt.split_once("```").unwrap().0), "{answer}");
    }
}
