//! Forming a team: allocation against brute force, and agreement under faults.

use std::collections::BTreeSet;

use expect_test::expect;
use rand::{Rng, SeedableRng};
use rand_pcg::Pcg32;

use crate::scene::{Run, Scene};

type Table = Vec<Vec<Option<i64>>>;

/// The least cost of the tasks from `task` on, by trying every way.
fn least(costs: &Table, task: usize, taken: u32) -> Option<i64> {
    if task == costs[0].len() {
        return Some(0);
    }
    let free = (0..costs.len()).filter(|agent| taken & 1 << agent == 0);
    free.filter_map(|agent| Some(costs[agent][task]? + least(costs, task + 1, taken | 1 << agent)?))
        .min()
}

/// The cost of giving each task in turn to the cheapest agent who is left.
fn greedy(costs: &Table) -> Option<i64> {
    let mut free: Vec<usize> = (0..costs.len()).collect();
    (0..costs[0].len())
        .map(|task| {
            let (cost, place) = free
                .iter()
                .enumerate()
                .filter_map(|(place, &agent)| Some((costs[agent][task]?, place)))
                .min()?;
            free.remove(place);
            Some(cost)
        })
        .sum()
}

fn written(costs: &Table) -> String {
    format!("{costs:?}").replace("Some", "").replace("None", "none").replace(['(', ')', ' '], "")
}

#[test]
fn allocation_matches_brute_force() {
    let (mut random, mut greedy_failed, mut impossible) = (Pcg32::seed_from_u64(2), 0, 0);
    for round in 0..120 {
        let (agents, tasks, gaps) =
            (random.random_range(1..7), random.random_range(1..5), [0.0, 0.3][round % 2]);
        let mut cell = || (!random.random_bool(gaps)).then_some(random.random_range(0..20));
        let costs: Table = (0..agents).map(|_| (0..tasks).map(|_| cell()).collect()).collect();
        let run = Scene::shipped("formation").set(&format!("costs={}", written(&costs))).run();
        let best = least(&costs, 0, 0);
        let found = (run.is_finished().measure("success") == 1.0)
            .then(|| run.measure("allocation_cost") as i64);
        assert_eq!(found, best, "{costs:?}");
        greedy_failed += usize::from(greedy(&costs) != best);
        impossible += usize::from(best.is_none());
    }
    assert!(greedy_failed >= 10 && impossible >= 10, "{greedy_failed} and {impossible}");
}

/// How many seeds each fault is tried with. `CONSA_ROUNDS` asks for more.
fn seeds() -> usize {
    std::env::var("CONSA_ROUNDS").map_or(6, |rounds| rounds.parse().unwrap())
}

/// Every survivor came out with one result, and no two hold different ones.
#[track_caller]
fn assert_agreed(run: &Run, agents: usize) {
    let lost = run.is_finished().list("lost", "agent");
    let formed: Vec<_> = run.of_kind("formed").filter(|event| event["agent"] != lost).collect();
    let results: BTreeSet<String> = formed
        .iter()
        .map(|event| format!("{} {} {}", event["initiator"], event["team"], event["plan"]))
        .collect();
    assert_eq!(
        (formed.len(), results.len()),
        (agents - usize::from(!lost.is_empty()), 1),
        "\n{}",
        run.transcript
    );
}

#[test]
fn members_agree_on_a_bad_radio_with_the_initiator_lost_at_each_stage() {
    let moments = [
        "said(Who, ask_ref, answer(_, skills(_), _))",
        "said(Who, ask_ref, answer(_, will_join(_, _), _))",
        "said(Who, inform, team(_))",
        "said(Who, inform, initiator(_))",
        "said(_, inform, initiator(Who))",
        "said(Who, ask_ref, answer(_, divisions(_), _))",
        "said(Who, inform, division(_))",
        "said(Who, ask_ref, answer(_, ways(_), _))",
        "said(Who, inform, means(_))",
        "said(Who, request, bid_in(_, _, _, _))",
        "said(Who, winner, _)",
        "said(Who, inform, allocation(_))",
        "said(Who, inform, ended(form_team(_), _, _))",
        "said(Who, propose, carry_out(_, _))",
    ];
    for moment in moments {
        let scene = Scene::bare(&format!(
            r#"uses: ["consa:formation.ron"], events: [(when: "{moment}", happens: Destroy("Who"))]"#
        ));
        for run in scene
            .set("initiative=[0,0,3] radio.loss=0.25 radio.delay=4 radio.duplicate=0.1")
            .runs()
            .take(seeds())
        {
            assert_eq!(run.of_kind("lost").count(), 1, "{moment}");
            assert_agreed(&run, 4);
            assert!(run.of_kind("knows").any(|knows| knows["depth"].as_u64() >= Some(3)));
        }
    }
}

#[test]
fn each_round_of_acknowledgements_deepens_knowledge_by_one() {
    let run = Scene::shipped("formation").run();
    let depths = |agent: &str| {
        let own = run.of_kind("knows").filter(|knows| {
            knows["agent"] == agent && knows["fact"].as_str().unwrap().starts_with("team")
        });
        own.map(|knows| format!("{}@{}", knows["depth"], knows["frame"]))
            .collect::<Vec<_>>()
            .join(" ")
    };
    expect!["0@7 1@9 1@11 2@13 2@15 3@17 3@23 4@25"].assert_eq(&depths("a1"));
    expect!["0@8 1@12 2@16 3@24"].assert_eq(&depths("a2"));
}

#[test]
fn a_rescue_comes_to_an_end_whatever_befalls_it() {
    let robots = ["drone", "crane", "digger", "loader", "medic", "rover"];
    for seed in 0..10 * seeds() as u64 {
        let mut random = Pcg32::seed_from_u64(seed);
        let mut fault = || {
            let [who, other] = [(); 2].map(|()| robots[random.random_range(0..6)]);
            let (at, frames) = (random.random_range(10..350), random.random_range(5..200));
            let happens = match random.random_range(0..5) {
                0 => format!(r#"Destroy("{who}")"#),
                1 => format!(r#"Panic("{who}", 2)"#),
                2 => format!("Jam(frames: {frames})"),
                _ => format!(r#"Partition(agents: "[{who}, {other}]", frames: {frames})"#),
            };
            format!("(at: {at}, happens: {happens})")
        };
        let events = format!("events: [{}, {}, {}]", fault(), fault(), fault());
        let run = Scene::bare(&format!(r#"uses: ["consa:rescue.ron"], {events}"#))
            .set("radio.loss=0.2 radio.delay=3")
            .seed(seed)
            .run();
        assert_eq!(run.flaw(), None, "seed {seed}, {events}\n{}", run.transcript);
        assert!(
            run.of_kind("panicked").count() <= 2 * events.matches("Panic").count(),
            "seed {seed}"
        );
    }
}

const CREW: &str = r#"uses: ["consa:protocols/formation.ron"], phrases: { "job": "do the job" },"#;

fn group_messages(run: &Run) -> String {
    let to_all = run
        .is_finished()
        .of_kind("said")
        .filter(|said| said["to"].as_array().unwrap().len() > 1 && said["act"] == "inform");
    to_all.map(|said| format!("{}\n", said["text"].as_str().unwrap())).collect()
}

#[test]
fn a_failed_stage_falls_back_to_other_means_and_then_to_another_division() {
    let run = Scene::bare(&format!(r#"{CREW}
        domain: Tabletop(actions: [(head: "cut"), (head: "saw"), (head: "glue")]),
        rules: "divides(job, [[split, glue]]). divides(job, [[split], [glue]]). means(split, cut). means(split, saw).",
        agents: [
            (name: "ann", believes: "effort(Me, cut, 1). effort(Me, saw, 2). effort(Me, glue, 1).", intends: [Do("assemble(job)")]),
            (name: "idle", count: 2),
        ],
    "#)).run();
    expect![[r#"
        The team is ann, idle1 and idle2.
        We will split and glue.
        Here is how. We will glue and cut to split.
        Nobody is left to glue. Let us think again about how to do the tasks.
        Here is how. We will glue and saw to split.
        Nobody is left to saw. Let us think again about how to do the tasks.
        Nobody is left to saw. Let us think again about how to divide the work.
        We will split; then glue.
        Here is how. We will glue and cut to split.
        The work is given out: ann to cut (for 1); then ann to glue (for 1).
        The plan is made: ann, idle1 and idle2 will carry it out.
        ann will glue.
        We have finished: do the job.
    "#]]
    .assert_eq(&group_messages(&run));
}

#[test]
fn two_who_find_one_job_form_one_team() {
    for pause in 0..30 {
        let run = Scene::bare(&format!(r#"{CREW}
            domain: Tabletop(actions: [(head: "push", takes: 9)]),
            rules: "divides(job, [[push, push]]). effort(Me, push, 1) :- me(Me).",
            agents: [(name: "idle"), (name: "ann", intends: [Seq([Pause({pause}), Do("assemble(job)")])]), (name: "bo", intends: [Do("assemble(job)")])],
        "#)).set("radio.delay=3").seed(pause).run();
        assert_agreed(&run, 3);
        assert_eq!(run.of_kind("acted").count(), 2, "{}", run.transcript);
    }
}

#[test]
fn any_team_recruits_the_cheapest_willing_outsider() {
    let scene = |more: &str| {
        Scene::bare(&format!(
            r#"{CREW}
        domain: Tabletop(actions: [(head: "step", takes: 9)]),
        plans: [
            Team(head: "job", body: Seq([Do("step"), Do("haul"), Do("step")])),
            Team(head: "haul", body: Role(name: "porter", by: "Who = bo", needs: "Who = bo", does: Do("step"))),
        ],
        agents: [
            (name: "ann"), (name: "bo"),
            (name: "cy", believes: "effort(Me, role(porter), 5)."),
            (name: "di", believes: "effort(Me, role(porter), 3)."),
            (name: "ed", believes: "effort(Me, role(porter), 1). declines(Me, ann, join(haul))."),
        ],
        teams: [(name: "pair", members: ["ann", "bo"], intends: "job")],
        events: [(when: "took(bo, porter)", happens: Destroy("bo")), {more}],
    "#
        ))
    };
    let run = scene("").run();
    assert_eq!(run.is_clean().list("acted", "agent"), "bo; ann; di; ann; di");
    let run = scene(r#"(when: "took(di, porter)", happens: Destroy("di"))"#).run();
    assert_eq!(run.is_clean().list("recruited", "recruit"), "di; cy");
    for run in scene("").set("radio.loss=0.3 radio.delay=3").runs().take(20) {
        assert!(
            run.is_clean().list("ended", "agent plan outcome").contains("di job achieved"),
            "{}",
            run.transcript
        );
    }
}

#[test]
fn for_all_gives_each_answer_a_role_of_its_own() {
    let plans = r#"plans: [Team(head: "job", body: ForEach("member(Rooms, [[hall, attic], [yard]])",
        ForAll("member(Room, Rooms)", Role(name: "sweeper(Room)", does: Do("work(Room, 5)")))))],
        events: [(at: 5, happens: Destroy("b"))],"#;
    let run = Scene::team(&["a", "b", "c"], plans).run();
    expect!["3 a sweeper(hall); 4 b sweeper(attic); 88 a substitute; 88 a sweeper(attic); 93 a sweeper(yard)"].assert_eq(&run.is_clean().list("took", "frame agent role"));
}

#[test]
fn other_means_are_tried_for_several_tasks_at_once() {
    let run = Scene::bare(&format!(r#"{CREW}
        domain: Tabletop(actions: [(head: "type(_)"), (head: "write(_)")]),
        rules: "divides(job, [[a, b, c]]). means(T, type(T)) :- member(T, [a, b, c]). means(T, write(T)) :- member(T, [a, b, c]).",
        agents: [
            (name: "p", believes: "effort(Me, type(a), 1). effort(Me, type(b), 1). effort(Me, type(c), 1).", intends: [Do("assemble(job)")]),
            (name: "q", believes: "effort(Me, write(b), 1)."),
            (name: "r", believes: "effort(Me, write(c), 1)."),
        ],
    "#)).run();
    assert_eq!(run.is_finished().list("acted", "action"), "type(a); write(c); write(b)");
}

#[test]
fn a_slow_discussion_is_no_violation_while_it_gets_on() {
    Scene::shipped("formation").set("radio.delay=60").run().is_finished();
}

#[test]
fn nor_is_an_allocation_of_many_phases() {
    let fields = r#"uses: ["consa:protocols/formation.ron"], frames: 9000,
        rules: "divides(job, Phases) :- findall([work(N, 1)], between(1, 40, N), Phases). effort(_, work(_, _), 1).",
        agents: [(name: "a", intends: [Do("assemble(job)")]), (name: "b")]"#;
    let run = Scene::new(fields).set("stress.settle=100").run();
    assert_eq!(run.is_clean().of_kind("acted").count(), 40);
}

#[test]
fn a_job_that_is_done_at_most_once_is_done_once_whenever_the_radio_splits() {
    let payments = |rule: &str, (at, cut): (u32, &str)| {
        let fields = format!(
            r#"uses: ["consa:protocols/formation.ron"], rules: "divides(settle, [[work(pay, 60)]]). effort(_, work(_, _), 1). {rule}",
            agents: [(name: "a", intends: [Do("assemble(settle)")]), (name: "b"), (name: "c")],
            events: [(at: {at}, happens: Partition(agents: "{cut}", frames: 400))]"#
        );
        Scene::new(&fields).run().is_clean().of_kind("acted").count()
    };
    let splits = (2..40).flat_map(|at| ["a", "b", "c"].map(|cut| (at, cut)));
    assert!(splits.clone().any(|split| payments("", split) > 1));
    for split in splits {
        assert_eq!(payments("at_most_once(settle).", split), 1, "{split:?}");
    }
}
