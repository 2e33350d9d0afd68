//! `why`, `report` and `replay`.

use expect_test::expect;

use crate::Folder;

fn logged(args: &[&str]) -> Folder {
    let folder = Folder::new();
    folder.ok(&[&["run"], args, &["--log", "log"]].concat());
    folder
}

impl Folder {
    fn why(&self, agent: &str, term: &str, more: &[&str]) -> String {
        self.ok(&[&["why", "log", "--agent", agent, term], more].concat())
    }
}

const PICNIC: &str = r#"World(
    format: 1,
    rules: r"fine :- sunny, \+ windy.",
    plans: [Plan(head: "go_out", body: Seq([Wait("fine"), Do("pack")]))],
    domain: Tabletop(state: "sunny.", actions: [(head: "pack")], senses: [(fact: "sunny", when: "Me = ann")]),
    agents: [(name: "ann", intends: [Do("inform(bo, sunny)")]), (name: "bo", intends: [Do("go_out")]),
             (name: "cy", believes: "sunny. windy.", intends: [Do("go_out")])],
    frames: 30,
)"#;

fn picnic(more: &[&str]) -> Folder {
    let folder = Folder::new().with("picnic.ron", PICNIC);
    folder.ok(&[&["run", "picnic.ron", "--log", "log"], more].concat());
    std::fs::remove_file(folder.0.path().join("picnic.ron")).unwrap();
    folder
}

#[test]
fn an_action_is_traced_through_a_rule_and_a_teammate_to_a_percept() {
    expect![[r#"
        frame
            2  bo starts to pack
            2  ├─ bo finds that it is fine
            2  │  └─ bo infers that it is fine (medium), by `fine :- sunny, \+ windy`
            2  │     ├─ bo has it from ann that it is sunny (medium)
            1  │     │  ├┄ ann says to bo: "It is sunny."
            1  │     │  └─ ann perceives that it is sunny (medium) [percept]
            2  │     └─ bo has no reason to believe that it is windy
            1  ├─ bo follows its plan to go out
            1  └─ bo acts on an intention that it began with [standing order]
    "#]]
    .assert_eq(&picnic(&[]).why("bo", "pack", &[]));
}

#[test]
fn what_did_not_happen_has_its_missing_condition() {
    expect![[r#"
        frame
            6  cy has not begun to pack
            6  └─ cy has not come to it in the plan to go out
            6     └─ cy is waiting until it is fine
            6        └─ cy does not believe that it is fine
            6           └─ cy cannot use `fine :- sunny, \+ windy`
            6              └─ cy needs it not to be so that it is windy
            1                 └─ cy believes from the start that it is windy (medium) [initial belief]
    "#]]
    .assert_eq(&picnic(&[]).why("cy", "pack", &[]));
}

#[test]
fn a_lost_message_is_named_as_the_cause() {
    expect![[r#"
        frame
           30  bo does not believe that it is fine
           30  └─ bo cannot use `fine :- sunny, \+ windy`
           30     └─ bo does not believe that it is sunny
           30        └─ bo has not heard it from those who believe it
            1           ├─ ann perceives that it is sunny (medium) [percept]
            1           ├─ cy believes from the start that it is sunny (medium) [initial belief]
           30           └─ bo has not received this (lost)
            1              └┄ ann says to bo: "It is sunny."
    "#]]
    .assert_eq(&picnic(&["--set", "radio.loss=1"]).why("bo", "fine", &[]));
}

#[test]
fn a_silence_is_given_with_its_figures() {
    let folder = logged(&["lights", "--set", "teamwork.threshold=50"]);
    expect![[r#"
        frame
           50  bob has not said `propose(harry,turn_lights_on)`
           50  ├─ bob weighs whether to say: we have finished: turn the lights on, and keeps silent (policy selective, gain 10, cost 50)
            1  └─ bob weighs whether to propose to turn the lights on, and keeps silent (policy selective, gain 10, cost 50)
    "#]].assert_eq(&folder.why("bob", "propose(harry, turn_lights_on)", &[]));
}

#[test]
fn a_shot_is_traced_to_a_sighting_and_an_order() {
    let answer = logged(&["battlefield"]).why("m6", "fire_at(_)", &[]);
    assert!(answer.contains("m6 perceives that") && answer.contains("commander says"), "{answer}");
}

#[test]
fn hearsay_from_a_debate_is_traced_to_the_argument_that_gave_it() {
    for (world, agent, term) in [
        ("rescue", "crane", "tapping"),
        ("proceed", "m2", "~fulfilled(m1, receiver, give_out_positions)"),
    ] {
        let answer = logged(&[world]).why(agent, term, &[]);
        let utterance = answer.lines().find(|line| line.contains(" says to "));
        assert!(utterance.is_some_and(|line| line.contains("I object")), "{answer}");
    }
}

#[test]
fn everything_that_is_done_or_said_has_a_cause() {
    for world in ["lights", "rescue", "auction", "proceed", "firing-position"] {
        let log = logged(&[world]).read("log");
        let events =
            log.lines().map(|line| serde_json::from_str::<serde_json::Value>(line).unwrap());
        for event in events.filter(|event| event["kind"] == "said" || event["kind"] == "started") {
            assert!(event["reason"].is_u64(), "{world}: {event}");
        }
    }
}

#[test]
fn a_bad_question_is_refused_with_a_remedy() {
    let folder = logged(&["lights"]);
    let errors = [
        &["--agent", "hary", "x"][..],
        &["--agent", "bob", "on("],
        &["--agent", "bob", "On"],
        &["--agent", "bob", "--frame", "99", "x"],
    ]
    .map(|args| folder.consa(&[&["why", "log"], args].concat()))
    .map(|output| format!("{} {}", output.status, output.stderr));
    expect![[r#"
        2 error: this log has no agent `hary`
          help: did you mean `harry`?
        2 error: in `on(`: expected a term, found the end of the text
          help: look for a stray comma, bracket or operator
        2 error: `On` names nothing
          help: name a belief, an utterance or an action. A word with a capital is a variable, unless it is in single quotes
        2 error: this log has no frame 99
          help: its last is 15
    "#]].assert_eq(&errors.concat());
}

#[test]
fn logging_changes_nothing_and_every_kind_of_log_replays() {
    let runs: [&[&str]; 4] = [
        &[
            "battlefield",
            "--case",
            "scout-down",
            "--set",
            "radio.loss=0.2",
            "--seed",
            "5",
            "--threads",
            "2",
        ],
        &["soccer", "--frames", "300", "--set", "left.argument.policy=never"],
        &["rescue"],
        &["auction", "--set", "mechanism=dutch", "--set", "values=[40,75]"],
    ];
    for args in runs {
        let folder = logged(args);
        let digest = folder.json(&[&["run"], args].concat())["digest"].clone();
        assert!(folder.ok(&["replay", "log"]).contains(digest.as_str().unwrap()), "{args:?}");
    }
}

#[test]
fn a_changed_log_has_its_first_different_frame_named() {
    let log =
        logged(&["lights"]).read("log").replace("The blue light is off.", "The blue light is on.");
    let output = Folder::new().with("log", log).consa(&["replay", "log"]);
    assert_eq!(output.status, 1);
    assert!(output.stdout.starts_with("The first difference is in frame 8."), "{}", output.stdout);
}

#[test]
fn a_report_from_a_log_is_the_runs_own_however_the_log_was_saved() {
    let folder = logged(&["rescue", "--report", "direct.html"]);
    let windows = format!("\u{feff}{}\r\n", folder.read("log").replace('\n', "\r\n"));
    let wide: Vec<u8> = windows.encode_utf16().flat_map(u16::to_le_bytes).collect();
    let folder = folder.with("windows", windows).with("wide", wide);
    for log in ["log", "windows", "wide"] {
        folder.ok(&["report", log]);
        assert!(folder.read(&format!("{log}.html")) == folder.read("direct.html"), "{log}");
        folder.ok(&["replay", log]);
    }
}

#[test]
fn a_log_opens_wherever_it_is_cut_but_not_with_a_broken_middle() {
    let log = logged(&["lights"]).read("log");
    let start = log.find('\n').unwrap();
    for cut in (start..log.len() - 2).step_by(1499) {
        let folder = Folder::new().with("log", &log[..cut]);
        for command in
            [&["replay", "log"][..], &["report", "log"], &["why", "log", "--agent", "bob", "on(_)"]]
        {
            let output = folder.consa(command);
            assert!(
                output.status == 0 && output.stderr.contains("stops short"),
                "{cut}: {}",
                output.stderr
            );
        }
    }
    let folder = Folder::new()
        .with("broken", log.replacen("\"frame\":1,", "\"frame\":,", 1))
        .with("later", log.replacen("\"format\":1", "\"format\":2", 1))
        .with("empty", "")
        .with("own.html", &log);
    let errors = ["broken", "later", "empty", "own.html"].map(|log| folder.consa(&["report", log]));
    expect![[r#"
        2 error: broken:3: expected value at column 10
          help: the first 2 lines alone can be opened
        2 error: `later` has log format 2, and this consa reads 1
          help: install a later version
        2 error: `empty` does not start with a log's header: EOF while parsing a value at line 1 column 0
          help: write a log with `consa run WORLD --log FILE`
        2 error: cannot write `own.html`: it is one of the files that were read
    "#]]
        .assert_eq(&errors.map(|output| format!("{} {}", output.status, output.stderr)).concat());
}

#[test]
fn answers_name_the_lost_order_the_grounds_the_deed_and_whoever_else_had_the_work() {
    for (run, agent, term, more, wanted) in [
        (
            &["proceed"][..],
            "m1",
            "firing_position(m1, north_hill)",
            &["--frame", "8"][..],
            "has not received this (dropped)",
        ),
        (&["proceed"], "m1", "reject", &[], "has an argument"),
        (&["escort"], "transport", "inform", &[], "keeps silent"),
        (
            &["escort"],
            "transport",
            "inform(ended(clear_the_route, achieved, destroyed(radar)))",
            &[],
            "keeps silent",
        ),
        (
            &["battlefield", "--case", "scout-down"],
            "m4",
            "scout",
            &[],
            "was not given the role scout",
        ),
        (&["lights"], "bob", "switch_on(redlight)", &[], "has left it to harry"),
        (
            &["lights"],
            "harry",
            "inform(done(harry, _))",
            &["--frame", "7"],
            "starts to switch on the red light",
        ),
    ] {
        let answer = logged(run).why(agent, term, more);
        assert!(answer.contains(wanted), "{term}\n{answer}");
    }
}

#[test]
fn a_teammate_that_does_not_answer_is_explained_when_asked_of_as_lost() {
    let folder = Folder::new();
    folder.ok(&["new", "crew"]);
    folder.ok(&["run", "crew.ron", "--case", "lifter-lost", "--log", "log"]);
    let answer = folder.why("finder", "lost(robot1)", &["--frame", "71"]);
    assert!(
        answer.contains("goes on without robot1") && !answer.contains("does not believe"),
        "{answer}"
    );
}

#[test]
fn a_rejected_claim_is_explained_by_what_defeated_it_and_exported_with_each_defeat() {
    let folder = logged(&["discharge", "--case", "mix-up"]);
    let why = folder.why("doctor", "fit_to_leave", &[]);
    let tree = why.lines().skip_while(|line| !line.contains("the team rejects")).skip(1);
    let fates = Vec::from_iter(tree.map(|line| line.rsplit(": ").next().unwrap()));
    assert_eq!(fates, ["rejected", "accepted", "rejected", "accepted"], "{why}");

    let argdown = folder.ok(&["why", "log", "--format", "argdown"]);
    assert!(argdown.starts_with("[S1]: The patient is fit to leave #rejected"), "{argdown}");
    assert_eq!(argdown.matches("  -> <A").count(), 3, "{argdown}");

    let aif: serde_json::Value =
        serde_json::from_str(&folder.ok(&["why", "log", "fit_to_leave", "--format", "aif"]))
            .unwrap();
    let nodes = aif["nodes"].as_array().unwrap();
    let kind = |id| &nodes.iter().find(|node| node["nodeID"] == id).unwrap()["type"];
    assert_eq!(nodes.iter().filter(|node| node["type"] == "CA").count(), 3);
    // In AIF, claims are joined only through a scheme.
    for edge in aif["edges"].as_array().unwrap() {
        assert_ne!(kind(edge["fromID"].clone()) == "I", kind(edge["toID"].clone()) == "I");
    }
    assert_eq!(logged(&["lights"]).consa(&["why", "log", "--format", "aif"]).status, 2);
}

#[test]
fn work_that_is_everyones_is_not_said_to_have_been_left_to_another() {
    let world = |body: &str| {
        format!(
            r#"World(format: 1, frames: 30,
            domain: Tabletop(actions: [(head: "dock", requires: r"\+ docked(_)", effects: ["docked(Me)"])], senses: [(fact: "docked(_)")]),
            plans: [Team(head: "charge", body: {body})],
            agents: [(name: "a"), (name: "b")], teams: [(name: "t", members: ["b", "a"], intends: "charge")])"#
        )
    };
    for (body, is_left) in
        [(r#"Each(Achieve("docked(Me)"))"#, false), (r#"By("a", Achieve("docked(Me)"))"#, true)]
    {
        let folder = Folder::new().with("w.ron", world(body));
        folder.ok(&["run", "w.ron", "--log", "log"]);
        let answer = folder.why("b", "dock", &[]);
        assert_eq!(answer.contains("has left it to a"), is_left, "{answer}");
    }
}

#[test]
fn a_takeover_goes_back_to_the_percept_of_the_loss_and_a_shot_to_that_of_its_target() {
    let folder = logged(&["battlefield", "--case", "scout-down", "--frames", "300"]);
    for (agent, term) in [("m3", "take_over(scout)"), ("m3", "scout"), ("commander", "repair(_)")] {
        let answer = folder.why(agent, term, &[]);
        assert!(
            answer.contains("commander perceives that m1 is lost (medium) [percept]"),
            "{answer}"
        );
    }
    let answer = folder.why("m2", "shot(m2, tank4, _)", &[]);
    assert!(answer.contains("m2 perceives that m2 sees tank4"), "{answer}");
    let answer = logged(&["battlefield", "--case", "commander-down", "--frames", "300"]).why(
        "m1",
        "take_lead(_)",
        &[],
    );
    assert!(answer.contains("m1 finds that commander is lost"), "{answer}");
}

#[test]
fn one_of_several_alike_in_a_frame_is_picked_by_its_number() {
    let folder = Folder::new().with(
        "w.ron",
        r#"World(format: 1, agents: [(name: "a", believes: "late.", intends: [Do("inform(b, late)"), Do("inform(c, late)")]),
            (name: "b"), (name: "c")])"#,
    );
    folder.ok(&["run", "w.ron", "--log", "log"]);
    for (nth, hearer) in [("1", "says to b"), ("2", "says to c")] {
        assert!(folder.why("a", "inform(late)", &["--frame", "1", "--nth", nth]).contains(hearer));
    }
    let third =
        folder.consa(&["why", "log", "--agent", "a", "inform(late)", "--frame", "1", "--nth", "3"]);
    assert!(third.status == 2 && third.stderr.contains("has 2 of"), "{}", third.stderr);
}

#[test]
fn a_rejected_end_is_no_reason_to_work_and_its_grounds_are_not_denied() {
    let page = include_str!("../../docs/how-to/sensors.md");
    let world = page.split_once("```ron\n").unwrap().1.split_once("```").unwrap().0;
    let folder = Folder::new()
        .with("w.ron", world.replace(r#"name: "cook","#, r#"name: "cook", by: "Who = camera","#));
    folder.ok(&["run", "w.ron", "--log", "log"]);
    let answer = folder.why("camera", "cook", &[]);
    assert!(!answer.contains("We cannot make dinner"), "{answer}");
    let answer = folder.why("detector", "burning(kitchen)", &["--frame", "40"]);
    assert!(answer.contains("has the grounds for"), "{answer}");
    assert!(!answer.contains("does not believe that the kitchen is smoky"), "{answer}");
}

#[test]
fn what_an_agent_only_supposed_is_no_reason_for_what_it_believes() {
    let world = r#"World(format: 1, rules: "always(~dry) :- sunk.",
        domain: Tabletop(actions: [(head: "light", effects: ["lit"], takes: 5), (head: "walk", requires: "lit", effects: ["home"])]),
        agents: [(name: "ann", believes: "dry. ~sunk.", intends: [Maintain("dry", Achieve("home"))])])"#;
    let folder = Folder::new().with("dusk.ron", world);
    folder.ok(&["run", "dusk.ron", "--log", "log"]);
    let log = folder.read("log");
    expect![[r#"{"frame":1,"kind":"believed","agent":"ann","fact":"dry","strength":"medium","origin":"initial","since":0}"#]]
        .assert_eq(log.lines().find(|it| it.contains(r#""fact":"dry""#)).unwrap());
}
