//! What keeps a cost in step with its work, and that it changes no result. benches/growth.py times it.

use itertools::Itertools;
use rand::{Rng, SeedableRng};

use crate::scene::{Run, Scene};

fn jobs_done(run: &Run, agent: &str) -> String {
    let own = run.of_kind("acted").filter(|it| it["agent"] == agent);
    own.map(|it| it["action"].as_str().unwrap()).join(" ")
}

fn works(count: u32, form: &str) -> String {
    (1..=count).map(|n| form.replace('#', &n.to_string())).join(", ")
}

#[test]
fn a_long_sequence_is_done_once_and_in_order_and_passes_its_values_on() {
    let steps = works(70, r#"Do("work(#, 1)")"#);
    let body = format!(r#"Seq([Test("Job = last"), {steps}, Do("work(Job, 1)")])"#);
    let expected = works(70, "work(#,1)").replace(", ", " ") + " work(last,1)";
    for (plans, settings) in [
        (
            format!(r#"Team(head: "job", body: {body})"#),
            "radio.loss=0.3 radio.delay=3 radio.wire=true",
        ),
        (format!(r#"Team(head: "job", body: {body})"#), "teamwork.policy=silent"),
        (format!(r#"Team(head: "job", cue: "true", body: {body})"#), ""),
        (format!(r#"Team(head: "job", body: Each({body}))"#), ""),
    ] {
        let scene = Scene::team(&["a1", "a2", "a3"], &format!("frames: 9000, plans: [{plans}]"));
        for run in scene.set(settings).runs().take(3) {
            run.is_clean();
            assert_eq!(["a1", "a3"].map(|it| jobs_done(&run, it)), [&*expected; 2], "{settings}");
        }
    }
}

#[test]
fn a_role_can_wait_on_one_that_is_long_past_and_a_loop_goes_through_a_long_sequence_each_time() {
    let roles = works(40, r##"Role(name: "r#", by: "Who = a2", does: Do("work(#, 1)"))"##);
    let last = r#"Role(name: "last", by: "Who = a2", after: ["r2"], does: Do("work(0, 1)"))"#;
    let plans = format!(r#"plans: [Team(head: "job", body: Repeat(2, Seq([{roles}, {last}])))]"#);
    let round = works(40, "work(#,1)").replace(", ", " ") + " work(0,1)";
    let run = Scene::team(&["a1", "a2"], &plans).run();
    assert_eq!(jobs_done(run.is_clean(), "a2"), format!("{round} {round}"));
}

#[test]
fn a_message_does_not_grow_with_the_steps_that_are_past() {
    let bytes = |steps| {
        let steps = works(steps, r##"Role(name: "r#", does: Do("work(#, 1)"))"##);
        let plans = format!(r#"frames: 9000, plans: [Team(head: "job", body: Seq([{steps}]))]"#);
        Scene::team(&["a1", "a2"], &plans).set("radio.wire=true").run().is_clean().measure("bytes")
    };
    assert!(bytes(600) < 15.0 * bytes(60));
}

/// The bell is heard in frame 20, by those whom `events` name.
fn watch(members: u32, more: &str, events: &str) -> Scene {
    Scene::bare(&format!(
        r#"agents: [(name: "a", count: {members}), {more}], teams: [(name: "t", members: ["a", "b"], intends: "watch")],
        plans: [Team(head: "watch", achieved: "bell", body: Each(Wait("false")))], events: [{events}],
        expect: ["forall((agent(A), alive(A)), ended(A, watch, achieved))"]"#
    ))
}

#[test]
fn when_all_of_a_large_team_see_its_end_each_says_so_once() {
    let packets = |members| {
        let scene = watch(members, r#"(name: "b")"#, r#"(at: 20, happens: Perceive("t", "bell"))"#);
        scene.run().is_clean().measure("transmissions")
    };
    assert_eq!(packets(300), 10.0 * packets(30));
}

#[test]
fn an_end_that_goes_through_the_leader_reaches_all_even_if_the_leader_is_lost() {
    for lost_at in [19, 20, 21, 22, 23, 9999] {
        let events = format!(
            r#"(at: 20, happens: Perceive("[a7, a9]", "bell")), (at: {lost_at}, happens: Destroy("a1"))"#
        );
        let scene = watch(20, r#"(name: "b")"#, &events).set("radio.loss=0.1 radio.wire=true");
        scene.runs().take(4).for_each(|run| _ = run.is_clean());
    }
}

#[test]
fn an_end_that_goes_through_the_leader_can_still_be_argued_down() {
    let bell = r#"(at: 20, happens: Perceive("a7", "bell"))"#;
    let by_member = watch(20, r#"(name: "b", believes: "high :: ~bell.")"#, bell).run();
    assert_eq!((by_member.of_kind("reopened").count(), by_member.measure("violations")), (21, 0.0));
    assert!(!by_member.list("ended", "plan").contains("watch"), "{}", by_member.transcript);
}

#[test]
fn sensing_what_has_changed_gives_what_a_whole_new_look_does() {
    for seed in 0..30 {
        let mut rng = rand_pcg::Pcg64::seed_from_u64(seed);
        let mut change = |at: u32| {
            let fact =
                ["lit(1)", "lit(2)", "lit(3)", "at(box, 1)", "at(box, 2)", "near(a)", "open"];
            let (sign, fact) = (["", "~"][rng.random_range(0..2)], fact[rng.random_range(0..7)]);
            format!(r#"(at: {}, happens: Change("{sign}{fact}"))"#, at / 2)
        };
        let events = (4..80).map(&mut change).join(", ");
        // A sense that reads the clock is looked through afresh in every frame.
        let percepts = |clock: &str| {
            let run = Scene::bare(&format!(
                r#"domain: Tabletop(state: "lit(1).", senses: [
                    (fact: "lit(2)", when: "{clock}", strength: high), (fact: "lit(_)", when: "near(Me)", wrong: 0.2),
                    (fact: "at(_, _)"), (fact: "open", chance: 0.5), (fact: "lit(4)", means: "open")]),
                changing: [(fact: "at(Thing, _)")], frames: 45, events: [{events}],
                agents: [(name: "a", intends: [Pause(99)]), (name: "b")]"#
            ))
            .run();
            let lines = run.events.iter().filter(|it| it["agent"].is_string());
            lines.map(ToString::to_string).sorted().join("\n")
        };
        assert_eq!(percepts("true"), percepts("now(_)"), "seed {seed}");
    }
}

fn queue(jobs: u32, role: &str, more: &str) -> Scene {
    let role = format!(r#"Role(name: "job(N)", {role} does: Do("work(N, 1 + N mod 3)"))"#);
    let body = format!(r#"Repeat(2, ForAll("between(1, {jobs}, N)", {role}))"#);
    let plans = format!(r#"frames: 90000, plans: [Team(head: "job", body: {body})], {more}"#);
    Scene::team(&["a1", "a2", "a3", "a4"], &plans)
}

#[test]
fn each_job_of_a_long_queue_is_done_once_in_each_round() {
    let lost = r#"events: [(at: 50, happens: Destroy("a1"))]"#;
    for (settings, more) in
        [("", ""), ("radio.loss=0.2 radio.delay=3 radio.wire=true", ""), ("radio.wire=true", lost)]
    {
        for run in queue(90, r#"by: "Who \\= a1","#, more).set(settings).runs().take(2) {
            let done = run.is_clean().of_kind("acted").map(|it| it["action"].as_str()).counts();
            assert_eq!((done.len(), done.values().all_equal_value()), (90, Ok(&2)), "{settings}");
        }
    }
}

#[test]
fn a_job_far_down_a_queue_begins_at_once_if_a_member_can_do_only_that() {
    let run = queue(90, r#"by: "N < 90 -> Who = a2 ; Who = a3","#, "").run();
    let first = run.is_clean().of_kind("acted").find(|it| it["agent"] == "a3").unwrap();
    assert!(first["frame"].as_u64() < Some(10), "{first}");
}

#[test]
fn a_dispute_is_the_same_among_many_facts_of_other_matters() {
    let talk = |others: u32| {
        let facts = |form: &str| works(others, form).replace(", ", " ");
        let (damp, dry) = (facts("damp(x#). soaked(y#,x#)."), facts("dry(x#). ~damp(y#)."));
        let run = Scene::bare(&format!(
            r#"rules: "medium :: wet(N) :- damp(N).  damp(N) :- soaked(N, _).  high :: ~wet(N) :- dry(M), beside(M, N).
                       beside(hall, porch).",
            agents: [(name: "a", believes: "soaked(porch, rain). {damp}", intends: [Try(Do("inform(b, wet(porch))"))]),
                     (name: "b", believes: "dry(hall). {dry}")]"#
        ))
        .run();
        assert_eq!(run.is_clean().measure("negotiations"), 1.0);
        run.of_kind("said").map(|it| it["text"].to_string()).join("\n")
    };
    assert_eq!(talk(40), talk(0));
}

#[test]
fn a_failure_passes_down_many_layers_of_roles_that_each_wait_on_all_before() {
    let role = |(layer, place): (u32, u32)| {
        let after =
            if layer == 0 { String::new() } else { works(4, &format!(r#""r{}_#""#, layer - 1)) };
        let does =
            if (layer, place) == (1, 4) { r#"Fail("stuck")"# } else { r#"Do("work(0, 1)")"# };
        format!(
            r#"Try(Role(name: "r{layer}_{place}", exclusive: false, after: [{after}], does: {does}))"#
        )
    };
    let roles =
        (0..20).cartesian_product(1..=4).map(role).collect_vec().into_iter().rev().join(", ");
    let run =
        Scene::team(&["a1", "a2"], &format!(r#"plans: [Team(head: "job", body: All([{roles}]))]"#))
            .run();
    assert_eq!(run.is_clean().of_kind("acted").count(), 7);
}
