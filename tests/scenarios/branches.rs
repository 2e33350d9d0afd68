//! A step with many branches walks only those that something has touched, and does as if it walked all.

use consa_engine::Ending;
use itertools::Itertools;
use rand::seq::IndexedRandom;
use rand::{Rng, SeedableRng};
use rand_pcg::Pcg32;

use crate::scene::{Run, Scene};

/// Each `#` is the branch's own number, and each `$` a small one.
const STEPS: [&str; 14] = [
    r#"Pause($)"#,
    r#"Do("work(#, $)")"#,
    r#"Do("work(#, 2$)")"#,
    r#"Wait("bell($)")"#,
    r#"Wait("loud($)")"#,
    r#"Wait("bell($), \\+ flag($)")"#,
    r#"Wait("pos($, 2)")"#,
    r#"Wait("now(T#), T# > 1$")"#,
    r#"Believe("flag($)")"#,
    r#"Believe("bell($)")"#,
    r#"Forget("flag($)")"#,
    r#"Try(Do("errand(#, $)"))"#,
    r#"Try(Within($, Do("work(#, 4)")))"#,
    r#"Try(Do("request(b, work(#, $))"))"#,
];

/// What may stand around the branches, at `@`.
const SETTINGS: [&str; 6] = [
    "@",
    "Try(Within(1$, @))",
    r#"Maintain("charged", @)"#,
    r#"Finally(Any([Wait("stop(1)"), @]), Do("work(tidy, 1)"))"#,
    r#"Seq([Try(Do("request(b, work(first, $))")), @])"#,
    "Repeat(2, @)",
];

const NEWS: [&str; 7] = [
    r#"Perceive("a", "bell($)")"#,
    r#"Perceive("a", "pos($, 1)")"#,
    r#"Perceive("a", "pos($, 2)")"#,
    r#"Perceive("a", "stop($)")"#,
    r#"Perceive("a", "~charged")"#,
    r#"Partition(agents: "b", frames: $0)"#,
    r#"Panic("a")"#,
];

fn draw(forms: &[&str], random: &mut Pcg32) -> String {
    let pieces = forms.choose(random).unwrap().split('$').map(String::from);
    pieces.reduce(|text, rest| format!("{text}{}{rest}", random.random_range(1..=6))).unwrap()
}

/// What the agents did in each frame. The order within a frame goes by the steps' places in the plan.
fn deeds(run: &Run) -> Vec<String> {
    let kinds = [
        ("started", "frame agent action"),
        ("cancelled", "frame agent action"),
        ("believed", "frame agent fact"),
        ("dropped", "frame agent intention outcome"),
    ];
    let lines = |(kind, fields)| {
        run.list(kind, fields).split("; ").map(|it| format!("{kind} {it}")).collect_vec()
    };
    kinds.into_iter().flat_map(lines).sorted().collect()
}

#[test]
fn many_branches_do_what_the_same_do_in_small_groups() {
    let mut cancelled = 0;
    for seed in 0..60 {
        let random = &mut Pcg32::seed_from_u64(seed);
        let mut branch = |number: u32| {
            let steps = (0..3).map(|_| draw(&STEPS, random)).join(", ");
            format!("Seq([{}])", steps.replace('#', &number.to_string()))
        };
        let branches = (0..24).map(&mut branch).collect_vec();
        let event = |n| format!("(at: {}, happens: {})", 2 * n + 1, draw(&NEWS, random));
        let (events, setting) = ((0..25).map(event).join(", "), draw(&SETTINGS, random));
        let run = |branches: String| {
            let body = setting.replace('@', &format!("All([{branches}])"));
            Scene::bare(&format!(
                r#"frames: 150, rules: "loud(N) :- bell(N), flag(N).", changing: [(fact: "pos(X, _)", lapses: 9)],
                domain: Tabletop(actions: [(head: "work(Job, Frames)", takes: "Frames"), (head: "plug", effects: ["charged"])]),
                plans: [Plan(head: "errand(Job, K)", irrelevant: "stop(K)", body: Do("work(Job, 9)"))],
                agents: [(name: "a", believes: "charged.", intends: [{body}]), (name: "b")], events: [{events}]"#
            ))
            .run()
        };
        let grouped =
            run(branches.chunks(6).map(|it| format!("All([{}])", it.join(", "))).join(", "));
        let flat = run(branches.join(", "));
        assert_eq!((deeds(&flat), flat.ending), (deeds(&grouped), grouped.ending), "seed {seed}");
        cancelled += flat.of_kind("cancelled").count();
    }
    assert!(cancelled > 200, "{cancelled}");
}

/// To walk every branch in each of these passes would take five times the steps that a turn is allowed.
#[test]
fn a_thousand_branches_can_each_set_off_the_one_before_in_one_turn() {
    let run = Scene::new(
        r#"agents: [(name: "a", believes: "fell(1000).", intends: [Seq([
            ForAll("between(1, 1000, N), M is N - 1", Seq([Wait("fell(N)"), Believe("fell(M)")])),
            Do("work(last, 1)"),
        ])])]"#,
    )
    .run();
    assert_eq!(run.is_clean().list("started", "frame action"), "1 work(last,1)");
}

#[test]
fn sleeping_branches_follow_a_new_leader() {
    let run = Scene::team(
        &["a1", "a2"],
        r#"plans: [Team(head: "job", body: Each(ForAll("between(1, 20, N)", Wait("ready(Leader)"))))],
        events: [(at: 9, happens: Perceive("a2", "ready(a2)")), (at: 20, happens: Destroy("a1")),
                 (at: 30, happens: Perceive("a2", "lost(a1)"))]"#,
    )
    .run();
    assert_eq!(run.is_clean().list("ended", "frame agent outcome"), "30 a2 achieved");
}

#[test]
fn a_wait_ends_when_a_tie_is_broken_in_its_favour() {
    for (rule, news) in [
        ("", "better(dry, windy)"),
        ("better(dry, windy) :- trusted(gauge).", "trusted(gauge)"),
        ("better(dry, windy) :- now(T), T >= 5.", "nothing_much"),
    ] {
        for wait in [r#"Wait("go")"#, r#"ForAll("between(1, 20, N)", Wait("go"))"#] {
            let run = Scene::new(&format!(
                r#"rules: "medium :: go :- dry.  medium :: ~go :- windy.  {rule}",
                agents: [(name: "a", believes: "dry. windy.", intends: [Seq([{wait}, Do("work(off, 1)")])])],
                events: [(at: 5, happens: Perceive("a", "{news}"))]"#
            ))
            .run();
            assert_eq!(run.is_clean().list("started", "frame"), "5", "{rule}");
        }
    }
}

#[test]
fn branches_that_sleep_through_a_withdrawal_do_nothing_twice() {
    let run = Scene::team(
        &["a1", "a2", "a3"],
        r#"frames: 300, plans: [Team(head: "prepare", body: Believe("ready")), Team(head: "job", body: Seq([
            Do("prepare"), Each(ForAll("between(1, 17, N)", Seq([Do("work(N, 1)"), Wait("bell(N)")]))),
        ]))],
        events: [(at: 5, happens: Partition(agents: "a3", frames: 118)), (at: 200, happens: Perceive("crew", "bell(_)"))]"#,
    )
    .run();
    assert!(run.is_clean().of_kind("withdrawn").count() > 0);
    assert_eq!(run.of_kind("acted").count(), 3 * 17);
}

#[test]
fn an_event_waits_on_whatever_its_goal_denies() {
    for (when, frame) in [
        ("~forall(job(J), ~did(_, J))", "5"),
        ("~(now(T), T < 7)", "7"),
        ("~once(~did(a, _))", "5"),
    ] {
        let run = Scene::new(&format!(
            r#"rules: "job(one).", agents: [(name: "a", intends: [Do("work(one, 4)"), Wait("bell")])],
            events: [(when: "{when}", happens: Perceive("a", "bell"))]"#
        ))
        .run();
        assert_eq!(run.is_clean().list("happened", "frame"), frame, "{when}");
    }
}

#[test]
fn a_preference_that_reads_the_clock_keeps_no_other_wait_from_stalling() {
    let fields = r#"rules: "better(dry, windy) :- now(T), T > 5.", agents: [(name: "a", intends: [Wait("bell")])]"#;
    assert_eq!(Scene::new(fields).run().ending, Ending::Stalled);
}
