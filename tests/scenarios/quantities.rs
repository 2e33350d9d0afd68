//! Quantities that change by themselves, and events that recur.

use crate::scene::{Run, Scene};

/// One agent, whose charge falls from 100 by a tenth in each frame.
fn draining(step: &str, fields: &str) -> Run {
    let domain = r#"Tabletop(
        quantities: [(fact: "charge(Who, Level)", when: "agent(Who)", most: 100, rate: "plugged(Who) - 0.1")],
        actions: [
            (head: "plug", effects: ["plugged(Me)"]),
            (head: "spend(N)", requires: "charge(Me, Level)", effects: ["charge(Me, Level - N)"]),
        ],
        senses: [(fact: "charge(Me, _)")],
    )"#;
    Scene::bare(&format!(r#"domain: {domain}, agents: [(name: "a", intends: [{step}])], {fields}"#))
        .run()
}

#[test]
fn a_mind_hears_of_a_level_only_at_the_number_that_it_compares_it_with() {
    let run = draining(r#"Seq([Wait("charge(Me, L), L < 30"), Do("plug")])"#, "");
    assert_eq!(run.is_clean().list("acted", "frame"), "702");
    assert!(
        run.list("believed", "fact")
            .starts_with("charge(a,100); charge(a,30); charge(a,29.9); plugged")
    );
}

#[test]
fn a_threshold_that_is_worked_out_is_met_within_a_hundredth_of_the_range() {
    let run = draining(
        r#"Seq([Wait("low(Me)"), Do("plug")])"#,
        r#"rules: "reserve(45.55). low(Who) :- charge(Who, L), reserve(R), L < R.""#,
    );
    let frame: u32 = run.is_clean().list("acted", "frame").parse().unwrap();
    assert!((546..=556).contains(&frame), "{frame}");
}

#[test]
fn an_agent_reads_the_true_level_whenever_it_takes_a_turn() {
    let step = r#"Seq([Pause(123), Test("charge(Me, L)"), Believe("read(L)")])"#;
    draining(step, r#"expect: ["believes(a, read(87.7))"]"#).is_clean();
}

#[test]
fn work_and_time_keep_a_level_within_its_limits() {
    let step = r#"Seq([Do("spend(150)"), Test("charge(Me, 0)"), Do("plug"), Wait("charge(Me, 100)"), Pause(9)])"#;
    draining(step, r#"expect: ["charge(a, 100), now(T), T = 123"]"#).is_clean();
}

#[test]
fn a_wait_for_a_level_that_has_stopped_changing_is_a_stall() {
    let run = draining(r#"Wait("charge(Me, L), L > 100")"#, "");
    assert_eq!(run.ending, consa_engine::Ending::Stalled);
    assert!((1_000..1_010).contains(&run.summary.frames));
}

fn happenings(state: &str, events: &str) -> Run {
    let agents = r#"agents: [(name: "a", count: 3, intends: [Pause(30)])]"#;
    Scene::bare(&format!(r#"domain: Tabletop(state: "{state}"), {agents}, events: [{events}]"#))
        .run()
}

#[test]
fn an_event_recurs_for_as_long_as_its_goal_holds() {
    let run = happenings(
        "on.",
        r#"(at: 3, when: "on", every: 5, after: 1, happens: Change("tick")), (at: 15, happens: Change("~on"))"#,
    );
    assert_eq!(run.list("happened", "frame fact"), "4 tick; 9 tick; 14 tick; 15 ~on");
}

#[test]
fn an_event_for_each_answer_happens_whenever_one_comes_to_hold() {
    let events = r#"(when: "lit(X)", each: true, happens: Change("seen(X)")),
        (at: 5, happens: Change("~lit(p)")), (at: 8, happens: Change("lit(p)"))"#;
    let seen = "1 seen(p); 1 seen(q); 5 ~lit(p); 8 lit(p); 9 seen(p)";
    assert_eq!(happenings("lit(p). lit(q).", events).list("happened", "frame fact"), seen);
}

#[test]
fn each_loss_frees_what_the_agent_held() {
    let events = r#"(when: "lost(A), holds_pad(A, P)", each: true, happens: Change("~holds_pad(A, P), free(P)")),
        (at: 4, happens: Destroy("[a1, a3]"))"#;
    let run = happenings("holds_pad(a1, p). holds_pad(a2, q). holds_pad(a3, r).", events);
    assert_eq!(
        run.list("happened", "fact"),
        "~holds_pad(a1,p), free(p); ~holds_pad(a3,r), free(r)"
    );
}

#[test]
fn an_event_with_a_chance_happens_that_often() {
    let fields = r#"agents: [(name: "a", intends: [Pause(4000)])], events: [(every: 1, chance: 0.25, happens: Change("tick"))]"#;
    let count = Scene::bare(fields).run().of_kind("happened").count();
    assert!((918..1_082).contains(&count), "{count} is three deviations from 1,000");
}

#[test]
fn a_sense_can_report_what_a_goal_means() {
    let fields = r#"domain: Tabletop(
            state: "in(cat, hall). in(dog, hall). in(hen, yard).",
            senses: [(fact: "crowded(Room)", when: "in(_, Room)", means: "in(A, Room), in(B, Room), A @< B")],
        ),
        agents: [(name: "a")], expect: ["believes(a, crowded(hall)), believes(a, ~crowded(yard))"]"#;
    Scene::bare(fields).run().is_clean();
}
