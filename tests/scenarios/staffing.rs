//! Who may hold a role, and how jobs are shared out.

use std::collections::BTreeMap;

use rand::{Rng, SeedableRng};
use rand_pcg::Pcg64;

use crate::scene::{Run, Scene};

/// The boss takes `r1` to be fit to haul, and `r1` believes what it is given here.
fn hauler(needs: &str, believes: &str, events: &str) -> Run {
    let fields = format!(
        r#"rules: r"ready(W) :- fit(W), \+ broken(W).", changing: [(fact: "charge(W, _)"), (fact: "fresh(W)", lapses: 5)],
        plans: [Team(head: "job", body: Role(name: "hauler", needs: r"Who \= Me, {needs}", does: Do("work(haul, 30)")))],
        agents: [
            (name: "boss", believes: "fit(r1). charge(r1, 90). fresh(r1). broken(nobody)."),
            (name: "r1", believes: "{believes}"),
        ],
        teams: [(name: "crew", members: ["boss", "r1"], intends: "job")], events: [{events}]"#
    );
    Scene::new(&fields).run()
}

#[test]
fn a_member_refuses_a_role_whose_needs_it_believes_false_but_not_for_want_of_knowing() {
    for (needs, believes, takes) in [
        ("fit(Who)", "~fit(Me).", false),
        ("fit(Who)", "", true),
        ("charge(Who, C), C > 20", "charge(Me, 10).", false),
        ("charge(Who, C), C > 20", "charge(boss, 10).", true),
        ("charge(Who, 90)", "charge(Me, 10).", false),
        ("ready(Who)", "broken(Me).", false),
        ("ready(Who)", "~fit(Me).", false),
        ("ready(Who)", "", true),
        ("(fit(Who) ; fresh(Who))", "~fit(Me).", true),
        ("(fit(Who) ; fresh(Who))", "~fit(Me). ~fresh(Me).", false),
        ("charge(Who, C), C > 20, fit(Who)", "~fit(Me).", false),
        (r"\+ holds(Who, _)", "", true),
    ] {
        let run = hauler(needs, believes, "");
        let seen = ["took", "acted"].map(|kind| run.is_clean().list(kind, "agent").contains("r1"));
        assert_eq!(seen, [takes; 2], "{needs} | {believes}\n{}", run.transcript);
        assert_eq!(run.transcript.contains("r1 cannot be hauler"), !takes, "{}", run.transcript);
    }
}

#[test]
fn a_holder_gives_its_role_up_in_the_frame_in_which_its_needs_stop_holding() {
    for (needs, believes, news, stops) in [
        ("fit(Who)", "", "~fit(r1)", "10"),
        ("charge(Who, C), C > 20", "charge(Me, 90).", "charge(r1, 20)", "10"),
        ("charge(Who, C), C > 20", "charge(Me, 90).", "charge(r1, 21)", ""),
        ("ready(Who)", "fit(Me).", "broken(r1)", "10"),
        ("fresh(Who)", "fresh(Me).", "fit(r1)", ""),
    ] {
        let run =
            hauler(needs, believes, &format!(r#"(at: 10, happens: Perceive("r1", "{news}"))"#));
        assert_eq!(
            run.is_clean().list("cancelled", "frame"),
            stops,
            "{needs} | {news}\n{}",
            run.transcript
        );
    }
}

#[test]
fn work_that_uses_up_what_it_needs_stands_and_grounds_that_are_withdrawn_end_it() {
    let outcome = |does: &str| {
        let fields = format!(
            r#"believes: "fit(bo).", domain: Tabletop(actions: [(head: "haul", takes: 5, effects: ["~fit(Me)"])]),
            plans: [Team(head: "job", body: Role(name: "hauler", needs: "fit(Who)", does: {does}))]"#
        );
        Scene::team(&["ada", "bo"], &fields).run().is_clean().list("ended", "plan outcome")
    };
    assert!(outcome(r#"Do("haul")"#).contains("job achieved"));
    assert!(outcome(r#"Seq([Forget("fit(Me)"), Pause(9)])"#).contains("job unachievable"));
}

/// Jobs of so many frames each, for robots whom a boss directs, as roles of one plan or a plan each.
fn depot(robots: usize, jobs: &[u32], as_plans: bool, more: &str) -> Scene {
    let role = r#"Role(name: "hauler(J)", needs: "robot(Who)", does: Do("work(J, Frames)"))"#;
    let (step, plan) = match as_plans {
        true => (
            r#"Do("deliver(J, Frames)")"#,
            format!(r#"Team(head: "deliver(J, Frames)", body: {role})"#),
        ),
        false => (role, String::new()),
    };
    Scene::new(&format!(
        r#"plans: [Team(head: "job", body: ForAll("nth1(J, {jobs:?}, Frames)", {step})), {plan}],
        agents: [(name: "boss"), (name: "r", count: {robots}, facts: "robot(Me).")],
        teams: [(name: "crew", members: ["boss", "r"], intends: "job")],
        expect: ["forall(nth1(J, {jobs:?}, _), did(_, J))", "achieved(job)"], {more}"#
    ))
}

/// The most actions that one agent had in hand at once, and the most that all had.
fn most_at_once(run: &Run) -> (i32, i32) {
    let (mut in_hand, mut most) = (BTreeMap::<_, i32>::new(), (0, 0));
    for event in &run.events {
        let own = in_hand.entry(event["agent"].as_str()).or_default();
        match event["kind"].as_str().unwrap() {
            "started" => *own += 1,
            "acted" | "cancelled" => *own -= 1,
            "lost" => *own = 0,
            _ => {}
        }
        most = (most.0.max(*own), most.1.max(in_hand.values().sum()));
    }
    most
}

#[test]
fn jobs_are_spread_over_idle_members_and_the_rest_queue() {
    for seed in 0..40 {
        let rng = &mut Pcg64::seed_from_u64(seed);
        let robots = rng.random_range(1..5);
        let jobs = Vec::from_iter((0..rng.random_range(1..9)).map(|_| rng.random_range(10..60)));
        let scene = depot(robots, &jobs, seed % 2 == 0, "");
        let run = scene.run();
        assert_eq!(most_at_once(run.is_clean()), (1, robots.min(jobs.len()) as i32), "seed {seed}");
        assert_eq!((run.of_kind("acted").count(), run.measure("repairs")), (jobs.len(), 0.0));
        // Graham's bound for list scheduling, with some frames of talk for each job.
        let (total, longest) =
            (jobs.iter().map(|frames| frames + 6).sum::<u32>(), jobs.iter().max().unwrap());
        assert!(
            run.summary.frames <= total / robots as u32 + longest + 20,
            "seed {seed}\n{}",
            run.transcript
        );
        let noisy = scene.set("radio.loss=0.2 radio.delay=3").seed(seed).run();
        assert_eq!(most_at_once(noisy.is_clean()).0, 1, "seed {seed}\n{}", noisy.transcript);
    }
}

#[test]
fn the_job_of_a_lost_member_joins_the_queue() {
    for (as_plans, at) in
        [false, true].into_iter().flat_map(|it| (1..160).step_by(7).map(move |at| (it, at)))
    {
        let run = depot(
            3,
            &[90, 30, 80, 20, 70],
            as_plans,
            &format!(r#"events: [(at: {at}, happens: Destroy("r1"))]"#),
        )
        .run();
        assert_eq!(most_at_once(run.is_clean()).0, 1, "{as_plans} {at}\n{}", run.transcript);
    }
}

#[test]
fn a_skill_that_only_a_busy_member_knows_of_is_waited_for() {
    let fields = r#"agents: [(name: "ada"), (name: "bo", believes: "welds(Me).")],
        teams: [(name: "crew", members: ["ada", "bo"], intends: "job")],
        plans: [Team(head: "job", body: ForAll("between(1, 3, N)", Role(name: "welder(N)", needs: "welds(Who)", does: Do("work(N, 1500)"))))],
        expect: ["did(bo, 1), did(bo, 2), did(bo, 3)"]"#;
    assert_eq!(most_at_once(Scene::new(fields).run().is_clean()).0, 1);
}

#[test]
fn a_job_for_two_that_must_wait_keeps_nobody_from_other_work() {
    let fields = r#"plans: [Team(head: "job", body: All([
        Role(name: "a", holders: 2, does: Do("work(a, 20)")), Role(name: "b", holders: 2, does: Do("work(b, 20)")), Role(name: "c", does: Do("work(c, 20)")),
    ]))], expect: ["achieved(job)"]"#;
    assert_eq!(most_at_once(Scene::team(&["ada", "bo", "cy"], fields).run().is_clean()), (1, 3));
}

#[test]
fn roles_that_must_overlap_do_not_wait_for_each_other() {
    let fields = r#"plans: [Team(head: "job", body: All([
        Role(name: "climber", relies_on: ["holder"], does: Do("work(a, 20)")), Role(name: "holder", does: Do("work(b, 20)")),
    ]))], expect: ["unachievable(job)"]"#;
    Scene::team(&["ada"], fields).run().is_clean();
}

#[test]
fn roles_that_are_not_exclusive_go_to_the_least_occupied() {
    let fields = r#"plans: [Team(head: "job", body: ForAll("between(1, 6, N)", Role(name: "w(N)", exclusive: false, does: Do("work(N, 20)"))))]"#;
    assert_eq!(most_at_once(Scene::team(&["ada", "bo", "cy"], fields).run().is_clean()), (2, 6));
}

#[test]
fn each_of_five_hundred_members_takes_one_of_as_many_roles() {
    let fields = r#"plans: [Team(head: "job", body: ForAll("between(1, 500, N)", Role(name: "w(N)", does: Do("work(N, 5)"))))],
        agents: [(name: "r", count: 500)], teams: [(name: "crew", members: ["r"], intends: "job")], expect: ["forall(agent(A), did(A, _))"]"#;
    assert_eq!(Scene::new(fields).run().is_clean().of_kind("acted").count(), 500);
}

#[test]
fn the_vacancies_of_plans_that_run_side_by_side_are_filled_one_at_a_time() {
    for does in [r#"Do("work(J, 10)")"#, r#"Seq([Test(r"\+ flat(Me)"), Do("work(J, 10)")])"#] {
        let needs = if does.starts_with("Do") { r#"needs: r"\+ flat(Who)","# } else { "" };
        let fields = format!(
            r#"plans: [Team(head: "job", body: ForAll("between(1, 6, J)", Do("one(J)"))), Team(head: "one(J)", body: Role(name: "hand", {needs} does: {does}))],
            agents: [(name: "ada"), (name: "bo", believes: "flat(Me)."), (name: "cy")],
            teams: [(name: "crew", members: ["ada", "bo", "cy"], intends: "job")], expect: ["achieved(job)"]"#
        );
        assert_eq!(most_at_once(Scene::new(&fields).run().is_clean()), (1, 2), "{does}");
    }
}

#[test]
fn plans_that_fall_due_together_keep_a_rare_skill_for_the_one_that_needs_it() {
    for holders in ["1", "all"] {
        let fields = format!(
            r#"domain: Tabletop(actions: [(head: "weld", takes: 9, effects: ["welded"])], senses: [(fact: "welded")]), plans: [
                Team(head: "job", body: All([Do("guard"), Do("mend")])),
                Team(head: "guard", body: Role(name: "lookout", holders: {holders}, does: Wait("welded"))),
                Team(head: "mend", body: Role(name: "welder", needs: "Who = ada", does: Do("weld"))),
            ], expect: ["achieved(job)"]"#
        );
        Scene::team(&["ada", "bo", "cy"], &fields).run().is_clean();
    }
}

#[test]
fn roles_that_must_overlap_wait_together() {
    let fields = r#"plans: [Team(head: "job", body: ForAll("between(1, 2, J)", Do("climb(J)"))), Team(head: "climb(J)", body: All([
        Role(name: "holder", does: Do("work(hold(J), 20)")), Role(name: "climber", relies_on: ["holder"], does: Do("work(up(J), 20)")),
    ]))], expect: ["achieved(job)"]"#;
    assert_eq!(most_at_once(Scene::team(&["ada", "bo", "cy"], fields).run().is_clean()), (1, 2));
}

#[test]
fn a_member_who_is_briefly_unfit_does_not_use_up_the_queue() {
    let fields = r#"believes: "charged(ada). charged(bo).",
        plans: [Team(head: "job", body: ForAll("between(1, 8, J)", Role(name: "hand(J)", needs: "charged(Who)", does: Do("work(J, 10)"))))],
        events: [(at: 8, happens: Perceive("bo", "~charged(bo)")), (at: 20, happens: Perceive("bo", "charged(bo)")), (at: 60, happens: Perceive("ada", "~charged(ada)"))]"#;
    let run = Scene::team(&["ada", "bo"], fields).run();
    assert_eq!(
        run.is_clean().list("said", "agent act").matches("bo refuse").count(),
        1,
        "{}",
        run.transcript
    );
}
