//! STAPLE's dialogue (section 3.1), from initial conditions alone.

use expect_test::expect;

use crate::scene::{Run, Scene};

const OPENING: &str = "bob propose; harry agree; harry ask_ref; bob inform_ref; harry agree; harry switch_on(redlight)";

fn lights(settings: &str) -> Run {
    Scene::shipped("lights").set(settings).run()
}

/// Who spoke which act and did what, in order.
fn moves(run: &Run) -> String {
    let moves = run.events.iter().filter_map(|event| {
        let what = [("said", "act"), ("acted", "action")]
            .into_iter()
            .find(|(kind, _)| event["kind"] == *kind)?
            .1;
        Some(format!("{} {}", event["agent"].as_str()?, event[what].as_str()?))
    });
    moves.collect::<Vec<_>>().join("; ")
}

#[test]
fn the_default_is_the_papers_dialogue_with_line_9a() {
    let run = lights("");
    run.reads(expect![[r#"
        1  bob -> harry: Let us turn the lights on.
        2  harry -> bob: I agree to turn the lights on.
        2  harry -> bob: Who will switch on the red light?
        3  bob -> harry: You will switch on the red light.
        4  harry -> bob: I will switch on the red light.
        6  harry [does: switch on the red light]
        7  harry -> bob: I have switched on the red light.
        8  bob -> harry: Understood.
        8  bob -> harry: The blue light is off.
        9  harry -> bob: Understood.
        11  harry [does: switch on the blue light]
        12  harry -> bob: I have switched on the blue light. We have finished: turn the lights on.
        13  bob -> harry: Understood.
    "#]]);
    let rest = "harry inform; bob confirm; bob inform; harry confirm; harry switch_on(bluelight); harry inform; bob confirm";
    assert_eq!(moves(&run), format!("{OPENING}; {rest}"));
}

#[test]
fn with_no_volunteer_it_is_line_9b() {
    let rest = "harry inform; bob confirm; harry ask_if; bob inform_if; harry confirm; harry switch_on(bluelight); harry inform; bob confirm";
    let run = lights("volunteers=false");
    assert_eq!(moves(&run), format!("{OPENING}; {rest}"));
    assert!(run.list("said", "act content").contains("inform_if ~on(bluelight)"));
}

#[test]
fn a_light_that_is_on_is_not_switched_and_confirming_the_test_ends_the_plan() {
    let rest = "harry inform; bob confirm; bob inform; harry confirm";
    assert_eq!(moves(&lights("blue_on=true")), format!("{OPENING}; {rest}"));
}

#[test]
fn what_both_believe_to_be_seen_is_not_reported() {
    let rest = "bob inform; harry confirm; harry switch_on(bluelight)";
    assert_eq!(moves(lights("watched=true").is_finished()), format!("{OPENING}; {rest}"));
}

#[test]
fn the_only_one_who_can_says_so_and_asks_nothing() {
    let run = lights("only_harry=true");
    assert!(moves(&run).starts_with(
        "bob propose; harry agree; harry inform; bob confirm; harry switch_on(redlight)"
    ));
    assert!(run.transcript.contains("harry -> bob: I will switch on the red light."));
}

#[test]
fn a_light_that_keeps_going_off_is_restored_each_time() {
    let round = "bob request; harry agree; harry switch_on(bluelight); harry inform";
    assert_eq!(
        moves(Scene::shipped("lights").case("meddler").run().is_clean()).matches(round).count(),
        3
    );
}

#[test]
fn every_mix_of_conditions_lights_both_over_any_radio() {
    let names = ["blue_on", "volunteers", "watched", "only_harry"];
    for (mix, seed) in (0..16).flat_map(|mix| (1..=6).map(move |seed| (mix, seed))) {
        let mut settings: Vec<String> =
            (0..4).map(|bit| format!("{}={}", names[bit], mix >> bit & 1 == 1)).collect();
        settings
            .push(format!("guests={} radio.loss=0.3 radio.duplicate=0.2 radio.delay=4", seed % 3));
        let run = Scene::shipped("lights").set(&settings.join(" ")).seed(seed).run();
        let switched = run.is_finished().list("acted", "action");
        let wanted = ["switch_on(redlight); switch_on(bluelight)", "switch_on(redlight)"][mix & 1];
        assert_eq!(switched, wanted, "{settings:?}, seed {seed}\n{}", run.transcript);
    }
}

#[test]
fn a_copy_with_every_name_changed_gives_the_same_acts() {
    let names = [
        ("bob", "zoe"),
        ("harry", "abe"),
        ("guest", "extra"),
        ("household", "crew"),
        ("redlight", "pump"),
        ("bluelight", "fan"),
        ("greenlight", "kiln"),
        ("switch_on", "start"),
        ("switch_off", "halt"),
        ("plug_in", "fuel"),
        ("plugged_in", "fuelled"),
        ("turn_lights_on", "open_works"),
        ("sees_lights", "has_gauges"),
        ("light(", "engine("),
        ("\"on(", "\"runs("),
        (" on(", " runs("),
        ("~on(", "~runs("),
        ("(on(", "(runs("),
        ("broken(", "seized("),
        ("favourite(", "spare("),
    ];
    let original = include_str!("../../worlds/lights.ron");
    let renamed = names.iter().fold(original.to_owned(), |text, (old, new)| text.replace(old, new));
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("works.ron");
    std::fs::write(&path, renamed).unwrap();
    for (case, _) in
        &Scene::shipped("lights").episode().world().resource::<consa_engine::Setup>().cases
    {
        let copy = Scene::shipped(path.to_str().unwrap()).case(&case.replace("harry", "abe")).run();
        let acts = |run: &Run| run.is_clean().list("said", "frame act");
        assert_eq!(acts(&copy), acts(&Scene::shipped("lights").case(case).run()), "{case}");
    }
}
