//! Lost leaders, partitions, jamming, a bad radio and panics.

use consa_engine::{Agents, Beliefs};
use expect_test::expect;

use crate::scene::{Run, Scene};

const FOUR: [&str; 4] = ["ada", "bo", "cy", "di"];

fn two_steps(events: &str) -> Scene {
    let plans = r#"plans: [Team(head: "job", irrelevant: "off", body: Seq([Do("work(a, 10)"), Do("work(b, 400)")]))]"#;
    Scene::team(&FOUR, &format!("{plans}, events: [{events}]"))
}

#[test]
fn a_lost_leader_is_succeeded_and_the_plan_goes_on() {
    let plans = r#"plans: [Team(head: "job", body: Seq([Do("work(a, 10)"), Do("work(b, 5)")]))], events: [(at: 8, happens: Destroy("ada"))]"#;
    let run = Scene::team(&["ada", "bo", "cy"], plans).run();
    assert_eq!(
        run.reads(expect![[r#"
            1  ada -> bo, cy: Let us job.
            2  bo, cy -> ada: I agree to job.
            3  ada -> bo, cy: We have all agreed to job. Begin.
            8  ada [lost: destroyed]
            13  bo, cy [does: do a]
            14  bo, cy -> ada: Done: do a.
            56  bo, cy [gets no answer from ada]
            57  bo -> cy: I am taking the lead. ada does not answer.
            57  cy -> bo: ada does not answer. cy is done: do a.
            58  bo -> cy: Everyone: do b.
            62  bo [does: do b]
            63  cy [does: do b]
            64  cy -> bo: Done: do b.
            65  bo -> cy: For now, we have finished: job.
            66  cy [provisionally, without ada: we have finished: job]
            66  cy -> bo: Understood.
            67  bo [provisionally, without ada: we have finished: job]
        "#]])
            .list("succeeded", "agent term"),
        "bo 1"
    );
}

#[test]
fn the_leader_may_be_lost_in_any_frame() {
    for frame in 1..25 {
        let plans = r#"plans: [Team(head: "job", body: Seq([Do("step(a)"), Do("step(b)")])), Team(head: "step(X)", body: Do("work(X, 2)"))]"#;
        let run = Scene::team(
            &FOUR,
            &format!(r#"{plans}, events: [(at: {frame}, happens: Destroy("ada"))]"#),
        )
        .run();
        let done = |job: &str| {
            run.of_kind("acted")
                .filter(|event| event["agent"] != "ada" && event["action"] == job)
                .count()
        };
        assert_eq!((done("work(a,2)"), done("work(b,2)")), (3, 3), "frame {frame}");
        run.is_clean();
    }
}

#[test]
fn an_end_whose_announcer_is_lost_is_made_known_by_a_hearer() {
    let events = r#"(at: 30, happens: Drop(from: "di", to: "[ada, cy]", times: 9)), (at: 30, happens: Perceive("di", "off")), (at: 31, happens: Destroy("di"))"#;
    assert_eq!(
        two_steps(events).run().is_clean().list("ended", "agent outcome"),
        "bo irrelevant; ada irrelevant; cy irrelevant"
    );
}

#[test]
fn both_sides_of_a_partition_go_on_and_have_one_leader_afterwards() {
    let run = two_steps(r#"(at: 8, happens: Partition(agents: "[cy, di]", frames: 250))"#).run();
    run.reads(expect![[r#"
        1  ada -> bo, cy, di: Let us job.
        2  bo, cy, di -> ada: I agree to job.
        3  ada -> bo, cy, di: We have all agreed to job. Begin.
        8  * cy and di: cut off from the rest for 250 frames.
        12  ada [does: do a]
        13  bo, cy, di [does: do a]
        14  bo, cy, di -> ada: Done: do a.
        53  ada -> cy, di: Are you done? You were to do a.
        56  cy, di [gets no answer from ada]
        57  cy -> bo: ada does not answer. cy is done: do a.
        57  di -> bo: ada does not answer. di is done: do a.
        74  bo -> ada: Are we done? We were to job.
        75  ada -> bo: Not yet.
        95  ada [gets no answer from cy]
        95  ada [gets no answer from di]
        96  ada -> bo: Everyone: do b. cy does not answer. di does not answer.
        99  cy, di [gets no answer from bo]
        100  cy -> di: I am taking the lead. ada does not answer. bo does not answer.
        100  di -> cy: bo does not answer. di is done: do a.
        101  cy -> di: Everyone: do b.
        260  bo -> cy: I can hear you again, cy. Here is where we stand.
        260  bo -> di: I can hear you again, di. Here is where we stand.
        260  bo -> ada: Done: do a.
        261  ada -> bo: Everyone: do a. Everyone: do b.
        261  cy -> bo: I can hear you again, bo. Here is where we stand.
        261  cy -> bo, di: Everyone: do a. Everyone: do b.
        261  di -> bo: I can hear you again, bo. Here is where we stand.
        261  di -> cy: Done: do a.
        262  ada -> di: I can hear you again, di. Here is where we stand.
        262  ada -> cy: I can hear you again, cy. Here is where we stand.
        262  ada -> bo, cy, di: Everyone: do a.
        262  bo -> di: Understood.
        262  bo -> cy: Understood.
        262  cy -> ada: I can hear you again, ada. Here is where we stand.
        262  cy -> ada, bo, di: Everyone: do a.
        262  di -> ada: I can hear you again, ada. Here is where we stand.
        263  ada -> cy: Understood. ada is done: do a.
        263  ada -> di: Understood.
        263  ada -> bo, di: cy leads now.
        263  bo -> cy: I can hear you again, cy. Here is where we stand.
        263  cy -> ada: Understood.
        263  cy -> ada, di: ada leads now.
        263  di -> ada: Understood.
        264  ada -> bo, cy, di: I am taking the lead.
        264  bo -> di: I can hear you again, di. Here is where we stand.
        264  cy, di -> bo: Understood.
        495  ada [does: do b]
        496  bo [does: do b]
        497  bo -> ada: Done: do b.
        500  cy [does: do b]
        501  di [does: do b]
        501  cy, di -> ada: Done: do b.
        503  ada -> bo, cy, di: We have finished: job.
        504  bo, cy, di -> ada: Understood.
        505  ada -> bo, cy, di: We all know that now. Move on.
    "#]]);
    assert_eq!(run.of_kind("acted").count(), 8);
    assert_eq!(run.list("cancelled", "agent"), "");
}

#[test]
fn after_a_partition_an_end_beats_a_running_plan() {
    let run = two_steps(r#"(at: 30, happens: Partition(agents: "[cy, di]", frames: 150)), (at: 40, happens: Perceive("di", "off"))"#).run();
    // The two who found it end it once for now, and once more when the others have heard.
    assert_eq!(run.is_clean().list("ended", "outcome"), ["irrelevant"; 6].join("; "));
    assert_eq!(run.list("withdrawn", "agent"), "cy; di");
    assert!(run.summary.frames < 250, "{}", run.transcript);
}

#[test]
fn a_role_held_on_both_sides_of_a_partition_ends_with_one_holder() {
    let fields = r#"plans: [Team(head: "job", body: Role(name: "fixer", by: "Who = di", does: Do("work(j, 400)")))],
        events: [(at: 8, happens: Partition(agents: "di", frames: 130))]"#;
    let run = Scene::team(&FOUR, fields).run();
    assert_eq!(
        (run.is_clean().list("cancelled", "agent"), run.list("acted", "agent")),
        ("di".into(), "ada".into())
    );
}

#[test]
fn being_jammed_or_known_to_be_out_of_range_is_not_being_lost() {
    assert_eq!(
        two_steps("(at: 8, happens: Jam(frames: 300))")
            .run()
            .is_clean()
            .list("unreachable", "agent"),
        ""
    );
    let apart = r#"(at: 8, happens: Partition(agents: "di", frames: 300)), (happens: Perceive("crew", "out_of_range(_)"))"#;
    assert_eq!(two_steps(apart).run().is_clean().list("unreachable", "agent"), "");
}

#[test]
fn range_and_an_area_of_jamming_stop_packets() {
    let fates = |events: &str, settings: &str| {
        let fields = format!(
            r#"domain: Battlefield(helicopters: [(when: "Me = bo", at: [500, 0]), (when: "Me = cy", at: [0, 2000])]), events: [{events}],
            agents: [(name: "ada", believes: "p.", intends: [Do("shout([bo, cy], p)")]), (name: "bo"), (name: "cy")]"#
        );
        Scene::new(&fields).set(settings).run().list("transmitted", "fate")
    };
    assert_eq!(fates("", "radio.range=1999"), "carried; out_of_range");
    assert_eq!(
        fates("(happens: Jam(frames: 5, at: [600, 0], radius: 200))", "radio.range=2000"),
        "jammed; carried"
    );
}

#[test]
fn the_radio_loses_repeats_and_delays_at_the_set_rates() {
    let fields = r#"agents: [(name: "ada", believes: "p.", intends: [Repeat(4000, Seq([Do("shout(bo, p)"), Pause(1)]))]), (name: "bo")]"#;
    let run = Scene::new(fields).set("radio.loss=0.3 radio.duplicate=0.5 radio.delay=4").run();
    let share = |fate: &str| {
        run.of_kind("transmitted").filter(|event| event["fate"] == fate).count() as f64 / 4000.0
    };
    approx::assert_abs_diff_eq!(share("lost"), 0.3, epsilon = 0.025);
    approx::assert_abs_diff_eq!(share("duplicated"), 0.35, epsilon = 0.025);
    // Message n is said in frame n.
    let delays: Vec<u64> = run
        .of_kind("heard")
        .map(|event| event["frame"].as_u64().unwrap() - event["message"].as_u64().unwrap())
        .collect();
    assert_eq!((delays.iter().min(), delays.iter().max()), (Some(&1), Some(&4)));
    approx::assert_abs_diff_eq!(delays.len() as f64 / 4000.0, 1.0 - share("lost"));
    assert!(!run.of_kind("heard").map(|event| event["message"].as_u64()).is_sorted());
}

#[test]
fn a_panic_loses_no_belief_and_stops_nobody_else() {
    let fields = |events: &str| {
        format!(
            r#"agents: [
                (name: "ada", believes: "old. kept.", intends: [Seq([Wait("news"), Forget("old"), Believe("new"), Do("work(a, 1)")])]),
                (name: "bo", believes: "news.", intends: [Do("inform(ada, news)"), Repeat(4, Do("work(b, 1)"))]),
            ], events: [{events}]"#
        )
    };
    let doom = r#"(at: 2, happens: Panic("ada", 2))"#;
    for threads in [1, 4] {
        let (calm, troubled) =
            (Scene::new(&fields("")).run(), Scene::new(&fields(doom)).threads(threads).run());
        assert_eq!(troubled.is_clean().list("panicked", "frame"), "2; 3");
        assert_eq!(troubled.list("acted", "frame agent"), "1 bo; 2 bo; 3 bo; 4 bo; 4 ada");
        for (kind, fields) in [("believed", "fact"), ("forgot", "fact"), ("said", "agent act")] {
            let [a, b] = [&calm, &troubled].map(|run| {
                run.list(kind, fields)
                    .split("; ")
                    .map(String::from)
                    .collect::<std::collections::BTreeSet<_>>()
            });
            assert_eq!((a, calm.of_kind(kind).count()), (b, troubled.of_kind(kind).count()));
        }
        let mut episode = Scene::new(&fields(doom)).threads(threads).episode();
        (0..3).for_each(|_| episode.step().unwrap());
        let ada = episode.world().resource::<Agents>().all().next().unwrap().1;
        let held: Vec<String> = episode
            .world()
            .get::<Beliefs>(ada)
            .unwrap()
            .0
            .iter()
            .map(|belief| belief.fact.to_string())
            .collect();
        assert_eq!(held, ["kept", "old"]);
    }
}

#[test]
fn an_agent_whose_turns_keep_failing_is_retired_and_its_role_repaired() {
    let fields = r#"plans: [Team(head: "job", body: Role(name: "fixer", by: "Who = bo", does: Do("work(j, 5)")))],
        events: [(at: 4, happens: Panic("bo", 99))], expect: ["did(ada, j)"]"#;
    assert_eq!(
        Scene::team(&FOUR, fields).run().is_clean().list("lost", "frame agent cause"),
        "6 bo retired"
    );
}

#[test]
fn an_agent_destroyed_in_mid_frame_neither_acts_nor_speaks() {
    let fields = r#"domain: Tabletop(actions: [(head: "shoot(Victim)", effects: ["~alive(Victim)"])]), agents: [
        (name: "ada", intends: [Do("shoot(bo)")]),
        (name: "bo", believes: "p.", intends: [Do("shoot(ada)"), Do("shout(ada, p)")]),
    ]"#;
    let outcome = |run: Run| {
        [run.list("started", "frame agent"), run.list("acted", "agent"), run.list("said", "agent")]
    };
    let outcomes =
        std::collections::BTreeSet::from_iter(Scene::new(fields).runs().take(20).map(outcome));
    assert_eq!(Vec::from_iter(outcomes), [["1 ada; 1 bo", "ada", ""], ["1 ada; 1 bo", "bo", "bo"]]);
}

#[test]
fn a_member_left_committed_is_a_violation() {
    // With no time to settle, the frames that an announcement takes to arrive count against it.
    let run = two_steps(r#"(at: 63, happens: Perceive("di", "off")), (at: 63, happens: Drop(from: "di", to: "bo", times: 99))"#).set("stress.settle=1").run();
    assert!(run.list("violated", "agent invariant").contains("bo 1"), "{}", run.transcript);
}

#[test]
fn an_end_that_was_lost_with_its_finder_binds_nobody() {
    let run = Scene::bare(r#"uses: ["consa:lights.ron"], frames: 1500, cases: { "c": (like: "dozing", events: [
        (at: 183, happens: Partition(agents: "harry", frames: 77)), (at: 262, happens: Panic("harry", 3))]) }"#).case("c").run();
    assert_eq!((run.list("ended", "agent").as_str(), run.measure("violations")), ("harry", 0.0));
}

#[test]
fn a_member_who_was_cut_off_for_many_rounds_catches_up() {
    let (step, laps) = (r#"Team(head: "step", body: Do("lift"))"#, r#"Repeat(ROUNDS, Do("step"))"#);
    let in_role = laps.replace("ROUNDS", "60");
    let in_body = laps.replace("ROUNDS", "400");
    for (does, cut) in [(in_role.as_str(), 200), (r#"Do("laps")"#, 1500)] {
        let fields = format!(
            r#"domain: Tabletop(actions: [(head: "lift", takes: 3)]),
            plans: [{step}, Team(head: "laps", body: {in_body}), Team(head: "job", body: Role(name: "gang", holders: 3, least: 1, does: {does}))],
            agents: [(name: "r", count: 3)], teams: [(name: "crew", members: ["r"], intends: "job")],
            events: [(at: 14, happens: Partition(agents: "r3", frames: {cut}))]"#
        );
        Scene::bare(&fields).run().is_clean().is_finished();
    }
}

#[test]
fn a_member_catches_up_on_any_number_of_rounds_of_a_loop_in_its_role() {
    let fields = r#"rules: "out_of_range(A) :- me(cy), agent(A).", plans: [
            Team(head: "job", body: Role(name: "hand", holders: 3, least: 1, does: ForEach("between(1, 200, N)", Do("round(N)")))),
            Team(head: "round(N)", body: Role(name: "worker", does: Do("work(N, 1)"))),
        ],
        events: [(at: 10, happens: Partition(agents: "cy", frames: 700))], expect: ["did(_, 200)", "ended(cy, job, achieved)"]"#;
    Scene::team(&["ada", "bo", "cy"], fields).run().is_clean();
}

#[test]
fn outages_that_once_cost_a_shipped_world_its_goal_do_not() {
    let rescued = "formed(rescue(survivor), _, _, Plan), achieved(Plan)";
    let destroyed =
        r#"(when: "said(crane, inform, division(_))", after: 1, happens: Destroy("crane"))"#;
    let noise = r#"(at: 21, happens: Partition(agents: "digger", frames: 10)), (at: 53, happens: Noise(frames: 212, loss: 0.8))"#;
    for (seed, settings, events) in [
        (758, "spare_fuel=false", noise.to_owned()),
        (187, "aftershock=true", "(at: 51, happens: Noise(frames: 207, loss: 0.9))".to_owned()),
        (
            437,
            "aftershock=false",
            format!(r#"{destroyed}, (at: 22, happens: Partition(agents: "digger", frames: 49))"#),
        ),
    ] {
        let fields = format!(
            r#"uses: ["consa:rescue.ron"], frames: 3000, events: [{events}], invariants: {{ "goal": "forall(episode(_), ({rescued}))" }}"#
        );
        Scene::bare(&fields).set(settings).seed(seed).run().is_finished();
    }
}
