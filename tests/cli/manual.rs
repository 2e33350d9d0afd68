//! The manual's examples and tables, against the product.

use crate::Folder;

/// The first fenced block in a language.
fn block<'a>(page: &'a str, language: &str) -> &'a str {
    page.split_once(&format!("```{language}\n")).unwrap().1.split_once("```").unwrap().0
}

#[test]
fn the_readmes_excerpts_are_from_the_transcripts() {
    let excerpts = blocks(include_str!("../../README.md")).filter(|it| it.0 == "text");
    for (flags, (_, excerpt)) in
        ["airlift --seed 3", "battlefield --case scout-down"].into_iter().zip(excerpts)
    {
        let transcript = Folder::new().typed(&format!("consa run {flags}"));
        excerpt.lines().for_each(|line| assert!(transcript.contains(line), "{line}\n{transcript}"));
    }
}

#[test]
fn the_argument_pages_excerpt_is_from_the_transcript() {
    let transcript = Folder::new().ok(&["run", "discharge", "--case", "mix-up"]);
    for line in block(include_str!("../../docs/argument.md"), "text").lines() {
        assert!(transcript.contains(line), "{line}\n{transcript}");
    }
}

#[test]
fn the_page_on_giving_way_quotes_the_warehouse_and_its_world_works() {
    let page = include_str!("../../docs/conflicts.md");
    let folder = Folder::new().with("yard.ron", block(page, "ron"));
    let transcript = folder.ok(&["run", "warehouse"]);
    block(page, "text")
        .lines()
        .for_each(|line| assert!(transcript.contains(line), "{line}\n{transcript}"));
    folder.ok(&["test", "yard.ron"]);
    assert!(folder.ok(&["run", "yard.ron"]).contains("We are waiting for each other."));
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

/// Each fenced block of a page, with its language.
fn blocks(page: &str) -> impl Iterator<Item = (&str, &str)> {
    page.split("```").skip(1).step_by(2).map(|block| block.split_once('\n').unwrap())
}

impl Folder {
    /// Runs a line of a page, which must succeed.
    #[track_caller]
    fn typed(&self, line: &str) -> String {
        let words = shlex::split(line).unwrap();
        let output = self.consa(&Vec::from_iter(words[1..].iter().map(String::as_str)));
        assert_eq!((words[0].as_str(), output.status), ("consa", 0), "{line}\n{}", output.stderr);
        output.stdout
    }
}

/// Saves each world of a page under the name in its first line, makes each change to the last one,
/// runs each command, and finds each quoted line in what those printed.
fn follow(page: &str, mut world: String) {
    let (mut folder, mut printed) = (Folder::new(), String::new());
    for (language, block) in blocks(page) {
        let without = |mark| {
            let lines = block.lines().filter(|line| !line.starts_with(mark));
            lines.fold(String::new(), |text, line| text + "\n" + &line[1..])
        };
        match language {
            "ron" => {
                world = block.lines().next().unwrap().strip_prefix("// ").unwrap().to_owned();
                folder = folder.with(&world, block);
                let tested = folder.consa(&["test", &world]);
                assert_eq!(
                    (tested.status, tested.stderr.as_str()),
                    (0, ""),
                    "{world}: {}",
                    tested.stdout
                );
            }
            "sh" => printed = block.lines().map(|line| folder.typed(line)).collect(),
            "text" => {
                block.lines().for_each(|line| assert!(printed.contains(line), "{line}\n{printed}"))
            }
            _ => {
                let text = folder.read(&world);
                assert_eq!(text.matches(&without('+')).count(), 1, "{block}");
                folder = folder.with(&world, text.replace(&without('+'), &without('-')));
            }
        }
    }
}

#[test]
fn the_tutorial_can_be_followed() {
    follow(include_str!("../../docs/tutorial.md"), "crew.ron".to_owned());
}

#[test]
fn each_lesson_and_recipe_can_be_followed() {
    for part in ["learn", "how-to"] {
        let pages =
            std::fs::read_dir(format!("{}/docs/{part}", env!("CARGO_MANIFEST_DIR"))).unwrap();
        pages.for_each(|page| {
            follow(&std::fs::read_to_string(page.unwrap().path()).unwrap(), String::new())
        });
    }
}

#[test]
fn each_command_in_the_tables_of_worlds_and_papers_runs_and_shows_what_is_quoted() {
    let (folder, gallery) = (Folder::new(), include_str!("../../docs/gallery.md"));
    for row in gallery.lines().chain(include_str!("../../docs/papers.md").lines()) {
        let Some(command) =
            row.split('`').find(|part| part.starts_with("consa ") && row.starts_with('|'))
        else {
            continue;
        };
        let printed = folder.typed(command);
        row.split('"')
            .skip(1)
            .step_by(2)
            .for_each(|quote| assert!(printed.contains(quote), "{command}: {quote}\n{printed}"));
    }
    for world in folder.ok(&["list"]).lines().filter_map(|line| line.split(' ').next()) {
        assert!(gallery.contains(&format!("`consa run {world}")), "{world}");
    }
}

#[test]
fn the_stress_pages_world_fails_as_it_says() {
    let page = include_str!("../../docs/stress.md").split_once("own invariants\n").unwrap().1;
    let output =
        Folder::new().with("vault.ron", block(page, "ron")).consa(&["stress", "vault.ron"]);
    assert!(output.stdout.contains(block(page, "text")), "{}", output.stdout);
}

#[test]
fn every_command_is_listed_and_completed() {
    let (folder, page) = (Folder::new(), include_str!("../../docs/commands.md"));
    let (help, script) = (folder.ok(&["--help"]), folder.ok(&["completions", "bash"]));
    let commands = help.split_once("Commands:\n").unwrap().1.split("\n\n").next().unwrap().lines();
    for command in commands
        .filter_map(|line| line.strip_prefix("  ")?.split(' ').next())
        .filter(|&it| !["", "help"].contains(&it))
    {
        assert!(page.contains(&format!("`{command}")) && script.contains(command), "{command}");
    }
}

#[test]
fn the_maps_pages_world_works_and_the_search_tutorial_quotes_its_own() {
    let folder = Folder::new().with("w.ron", block(include_str!("../../docs/maps.md"), "ron"));
    folder.ok(&["test", "w.ron"]);
    let (world, transcript) =
        (include_str!("../../worlds/search.ron"), folder.ok(&["run", "search", "--frames", "80"]));
    assert!(world.lines().count() < 150);
    for (language, text) in blocks(include_str!("../../docs/search.md")).filter(|it| it.0 != "sh") {
        let source = if language == "ron" { world } else { &transcript };
        text.lines().for_each(|line| assert!(source.contains(line.trim()), "{line}"));
    }
}

#[test]
fn the_learning_pages_question_has_its_answer_and_its_advice_loads() {
    let page = include_str!("../../docs/learning.md");
    let folder = Folder::new().with("advice.ron", block(page, "ron"));
    let printed: String = block(page, "sh").lines().map(|line| folder.typed(line)).collect();
    assert!(printed.contains(block(page, "text")), "{printed}");
    folder.ok(&["check", "escort", "--config", "advice.ron"]);
}
