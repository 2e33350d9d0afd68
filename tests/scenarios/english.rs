//! The English of terms that have no phrase, and faults of wording in whole transcripts.

use consa_logic::{Variables, parse_term};
use itertools::Itertools;

use crate::scene::Scene;

const WORKSHOP: &str = r#"
    domain: Tabletop(actions: [
        (head: "dock", requires: r"\+ docked(_)", effects: ["docked(Me)"]),
        (head: "move(Thing, Place)", effects: ["at(Thing, Place)", "sparks(Me)"]),
    ]),
    rules: "ready :- sunny, door_open, called_off, bell.",
    agents: [(name: "ada")]"#;

#[test]
fn a_term_with_no_phrase_is_read_only_where_its_meaning_is_sure() {
    let world = Scene::bare(WORKSHOP).world();
    for (term, english) in [
        ("ripe(plum)", "plum is ripe"),
        ("hauler(j3)", "j3 is a hauler"),
        ("plugged_in(lamp)", "lamp is plugged in"),
        ("fully_charged(lamp)", "lamp is fully charged"),
        ("beam_broken(hall)", "`beam_broken(hall)`"),
        ("target(j3)", "`target(j3)`"),
        ("status(j3)", "`status(j3)`"),
        ("dangerous(bay)", "bay is dangerous"),
        ("above(lamp, desk)", "lamp is above desk"),
        ("colour(ball, red)", "the colour of ball is red"),
        ("numbered(m6, m, 6)", "`numbered(m6,m,6)`"),
        ("move(box, _)", "`move(box,_)`"),
        ("sunny", "it is sunny"),
        ("door_open", "door is open"),
        ("called_off", "it is called off"),
        ("bell", "`bell`"),
        ("docked(_)", "someone is docked"),
        ("at(_, dock)", "something is at dock"),
        (r"\+ docked(_)", "nobody is docked"),
        (r"\+ at(_, dock)", "nothing is at dock"),
        (r"\+ at(box, _)", "nothing shows that box is at anything"),
        (r"\+ \+ docked(_)", "someone is docked"),
        (
            r"\+ (sparks(ada), docked(_))",
            "nothing shows both that ada sparks and that anyone is docked",
        ),
        (r"\+ sparks(ada), docked(ada)", "nothing shows that ada sparks, and ada is docked"),
        ("at(X, dock), weight(X, W), W > 3", "`at(A,dock), weight(A,B), B > 3`"),
        (r"\+ (docked(X), sparks(X))", "nothing shows that `docked(A), sparks(A)`"),
    ] {
        let parsed = parse_term(term, &mut Variables::default()).unwrap().term;
        assert_eq!(world.library.english(&parsed), english, "{term}");
    }
}

#[test]
fn a_question_asks_who_of_an_agent_and_what_of_a_thing() {
    let agents = r#"(name: "ada", intends: [Do("ask_ref(bo, X, docked(X))"), Do("ask_ref(bo, X, at(X, _))")]),
        (name: "bo", believes: "docked(bo). at(box, bay).")"#;
    let run = Scene::bare(&WORKSHOP.replace(r#"(name: "ada")"#, agents)).run();
    let asked = run
        .of_kind("said")
        .filter(|it| it["act"] == "ask_ref")
        .map(|it| it["text"].as_str().unwrap());
    assert_eq!(asked.sorted().collect_vec(), ["What is at something?", "Who is docked?"]);
}

#[test]
fn an_action_fails_for_the_condition_that_is_not_met() {
    for (state, cause) in [("at(b, pad). docked(a).", "docked(a)"), ("docked(a).", r"\+ at(b,pad)")]
    {
        let run = Scene::bare(&format!(
            r#"domain: Tabletop(state: "{state}", actions: [(head: "dock", requires: r"at(Me, pad), \+ docked(_)")]),
            agents: [(name: "b", intends: [Do("dock")])]"#
        ))
        .run();
        assert_eq!(run.of_kind("failed").exactly_one().ok().unwrap()["cause"], cause);
    }
}

/// What is wrong with a sentence, if anything.
fn fault_in(text: &str) -> Option<&'static str> {
    let prose = text.split('`').step_by(2).join("CODE");
    let words = Vec::from_iter(prose.split([' ', ',', '.', '?', ':']).filter(|it| !it.is_empty()));
    let is_variable =
        |word: &&str| word.strip_prefix('_').is_some_and(|it| it.parse::<u32>().is_ok());
    let faults = [
        (!prose.split_inclusive(". ").map(str::trim).all_unique(), "a sentence is repeated"),
        (words.iter().any(is_variable) || prose.contains('…'), "a variable is shown raw"),
        (
            prose.contains("that nothing shows that nothing")
                || prose.contains("show that nothing shows"),
            "a double denial",
        ),
        (prose.contains("shows that some") || prose.contains("that what "), "a wrong pronoun"),
        (prose.contains(r"\+") || prose.contains('{') || prose.contains("  "), "notation in prose"),
    ];
    faults.into_iter().find_map(|(is_found, fault)| is_found.then_some(fault))
}

#[test]
fn no_shipped_world_misspeaks_or_tells_one_hearer_of_an_end_twice_at_once() {
    let folder = std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/worlds")).unwrap();
    let names = folder
        .filter_map(|it| Some(it.unwrap().file_name().to_str()?.strip_suffix(".ron")?.to_owned()));
    for name in
        names.filter(|it| !["crowd", "couriers", "commitments", "soccer"].contains(&it.as_str()))
    {
        let cases = Scene::shipped(&name).world().cases.iter().map(|it| it.0.clone()).collect_vec();
        let lossy = Scene::shipped(&name).set("radio.loss=0.3 teamwork.overdue=3");
        for scene in cases.iter().map(|case| Scene::shipped(&name).case(case)).chain([lossy]) {
            let (mut episode, world) = (scene.episode(), scene.world());
            while episode.ending().is_none() && episode.frame() < 400 {
                episode.step().unwrap();
                let events = episode
                    .events()
                    .iter()
                    .map(|it| (it.to_json(&world.library), it.remark(&world.library)));
                let mut ends = Vec::new();
                for (event, remark) in events {
                    let text =
                        event["text"].as_str().map(str::to_owned).or(remark).unwrap_or_default();
                    assert_eq!(fault_in(&text), None, "{name}: {text}");
                    if event["kind"] == "said"
                        && event["content"].as_str().unwrap().starts_with("ended(")
                        && event["act"] != "confirm"
                    {
                        let told = |to| {
                            [&event["agent"], to, &event["instance"], &event["content"]]
                                .map(ToString::to_string)
                        };
                        ends.extend(event["to"].as_array().unwrap().iter().map(told));
                    }
                }
                assert!(ends.iter().all_unique(), "{name}, frame {}: {ends:?}", episode.frame());
            }
        }
    }
}
