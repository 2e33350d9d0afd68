//! Conflicts between members' work: breaches, steps that would breach, and rings of waits.

use expect_test::expect;
use itertools::Itertools;

use crate::scene::{Run, Scene};

const LOSSY: &str = "radio.loss=0.2 radio.delay=3 radio.duplicate=0.1 radio.wire=true";

/// A team in which each agent has one role, which its entry gives the rest of.
pub(crate) fn crew(roles: &[String], fields: &str) -> Scene {
    let names = (0..roles.len()).map(|n| format!("r{n}")).collect_vec();
    let role = |(name, rest)| format!(r#"Role(name: "{name}_job", by: "Who = {name}", {rest})"#);
    let body = names.iter().zip(roles).map(role).join(",\n");
    let plans = format!(r#"frames: 6000, plans: [Team(head: "job", body: All([{body}]))]"#);
    Scene::team(&names.iter().map(String::as_str).collect_vec(), &format!("{fields}, {plans}"))
}

/// Three ways to write that a thing has one holder, and whether that holder is seen.
const LOCKS: [[&str; 4]; 3] = [
    ["free(R)", r#""~free(R)", "#, r#""free(R)", "#, r#"(fact: "free(_)"), (fact: "has(_, _)")"#],
    [r"\\+ has(_, R)", "", "", r#"(fact: "has(_, _)")"#],
    ["free(R)", r#""~free(R)", "#, r#""free(R)", "#, r#"(fact: "free(_)")"#],
];

fn locks(things: &[&str], [requires, taken, freed, senses]: [&str; 4]) -> String {
    let state = things.iter().map(|it| format!("free({it}).")).join(" ");
    format!(
        r#"domain: Tabletop(state: "{state}", senses: [{senses}], actions: [
            (head: "claim(R)", requires: "{requires}", takes: 2, effects: [{taken} "has(Me, R)"]),
            (head: "release(R)", requires: "has(Me, R)", takes: "T where (slow(R) -> T = 30 ; T = 1)", effects: [{freed} "~has(Me, R)"]),
            (head: "use(X, Y)", requires: "has(Me, X), has(Me, Y)", takes: 10, effects: ["done(Me)"]),
        ])"#
    )
}

fn trip(x: &str, y: &str) -> String {
    format!(
        r#"does: Seq([Achieve("has(Me, {x})"), Pause(8), Achieve("has(Me, {y})"), Do("use({x}, {y})"), Do("release({x})"), Do("release({y})")])"#
    )
}

fn ring(things: &[&str], style: usize, fields: &str) -> Scene {
    let roles = things.iter().circular_tuple_windows().map(|(x, y)| trip(x, y)).collect_vec();
    crew(&roles, &format!("{}, {fields}", locks(things, LOCKS[style])))
}

fn uses(run: &Run) -> usize {
    run.is_clean().list("acted", "action").matches("use(").count()
}

#[test]
fn two_who_each_hold_what_the_other_needs_talk_it_over() {
    ring(&["lift", "lane"], 0, r#"rules: "slow(none).""#).run().reads(expect![[r#"
        1  r0 -> r1: Let us job. r0 will be r0 job. r1 will be r1 job.
        2  r1 -> r0: I agree to job.
        3  r1 [does: claim lane]
        4  r0 [does: claim lift]
        12  r1 [needs the lift, and waits for r0]
        12  r1 -> r0: I need the lift.
        13  r0 [needs the lane, and waits for r1]
        13  r0 -> r1: I need the lane.
        14  r1 -> r0: I need the lift, and r0 is waiting for me.
        15  r0 [finds that r0 and r1 are waiting for each other]
        15  r0 -> r1: We are waiting for each other. Let us settle who goes first.
        16  r1 -> r0: Very well. I could give up the lane, at a cost of 3.
        17  r0 -> r1: It costs least if r1 will make way for r0.
        18  r1 [does: release lane]
        18  r1 -> r0: Understood.
        19  r1 -> r0: I need the lift and you need the lane. I will give up the lane until you are through.
        20  r0 [does: claim lane]
        20  r0 -> r1: Thank you. I will say when I am.
        21  r0 -> r1: I am through.
        22  r1 [needs the lane, and waits for r0]
        30  r0 [does: `use(lift,lane)`]
        31  r0 [does: release lift]
        32  r0 [does: release lane]
        34  r1 [does: claim lane]
        36  r1 [does: claim lift]
        43  r0 -> r1: Are you done? You were to act as r1 job.
        44  r1 -> r0: Not yet.
        46  r1 [does: `use(lane,lift)`]
        47  r1 [does: release lane]
        48  r1 [does: release lift]
        49  r1 -> r0: We have finished: job.
        50  r0 -> r1: Understood.
    "#]]);
}

#[test]
fn a_ring_of_any_length_is_broken_by_one_member_however_it_is_written_or_seen() {
    for (size, style) in (2..=7).cartesian_product(0..3) {
        let things = &["a", "b", "c", "d", "e", "f", "g"][..size];
        let scene = || ring(things, style, r#"rules: "slow(none).""#);
        let run = scene().run();
        assert_eq!(
            (uses(&run), run.measure("resolved")),
            (size, 1.0),
            "{size} {style}\n{}",
            run.transcript
        );
        for settings in [LOSSY, "argument.policy=never", "radio.broadcast=true"] {
            for run in scene().set(settings).runs().take(3) {
                assert_eq!(uses(&run), size, "{size} {style} {settings}\n{}", run.transcript);
                assert!(run.measure("negotiations") == 0.0 || !settings.contains("never"));
            }
        }
    }
}

#[test]
fn the_one_gives_way_for_whom_it_is_cheapest_and_who_can() {
    let giver = |rules: &str| {
        let run = ring(&["a", "b", "c"], 0, &format!("rules: \"{rules}\"")).run();
        assert_eq!(uses(&run), 3);
        run.of_kind("gave_way").next().unwrap()["agent"].clone()
    };
    assert_eq!(giver("slow(b). slow(c)."), "r0");
    assert_eq!(giver("slow(a). slow(c)."), "r1");
    assert_eq!(giver("slow(a). slow(b). ~can(Me, release(c)) :- me(Me), Me = r2."), "r1");
}

#[test]
fn one_who_only_waits_its_turn_is_not_made_way_for() {
    let fields = format!(r#"rules: "slow(none).", {}"#, locks(&["a", "b"], LOCKS[0]));
    let run = crew(&[trip("a", "b"), trip("a", "b"), trip("a", "b")], &fields).run();
    assert_eq!(
        (uses(&run), run.measure("negotiations"), run.of_kind("gave_way").count()),
        (3, 0.0, 0)
    );
}

#[test]
fn what_is_given_up_goes_to_the_one_who_asked_though_a_crowd_waits_for_it() {
    let queue = |it| {
        format!(
            r#"does: Seq([Pause(6), Achieve("has(Me, {it})"), Do("use({it}, {it})"), Do("release({it})")])"#
        )
    };
    let roles =
        [vec![trip("a", "b"), trip("b", "a")], vec![queue("a"); 4], vec![queue("b"); 4]].concat();
    for run in crew(&roles, &format!(r#"rules: "slow(none).", {}"#, locks(&["a", "b"], LOCKS[0])))
        .runs()
        .take(5)
    {
        let first =
            run.of_kind("acted").find(|it| it["action"].as_str().unwrap().starts_with("use"));
        assert_eq!(uses(&run), 10);
        assert!(
            ["r0", "r1"].contains(&first.unwrap()["agent"].as_str().unwrap()),
            "{}",
            run.transcript
        );
    }
}

#[test]
fn one_who_is_wrongly_thought_to_hold_something_says_so() {
    let fields = format!(
        r#"rules: "slow(none).", events: [(happens: Perceive("r0", "has(r1, b)"))], {}"#,
        locks(&["a", "b"], LOCKS[1])
    );
    assert_eq!(uses(&crew(&[trip("a", "b"), "does: Pause(1)".to_owned()], &fields).run()), 1);
}

#[test]
fn with_no_remedy_the_role_fails_that_the_plan_can_spare_and_says_why() {
    let fields = format!(
        r#"{}, rules: "slow(none). ~can(_, release(_)).", settings: {{ "teamwork.repair": false }}, plans: [Team(head: "job", body: All([
            Try(Role(name: "spare", by: "Who = r0", does: Finally(Seq([Achieve("has(Me, a)"), Achieve("has(Me, b)")]), Do("release(a)")))),
            Role(name: "vital", by: "Who = r1", {})]))], expect: ["achieved(job), done(r1)"]"#,
        locks(&["a", "b"], LOCKS[0]),
        trip("b", "a")
    );
    let run = Scene::team(&["r0", "r1"], &fields).run();
    assert!(
        run.is_clean().list("dropped", "agent cause").contains("r0 in_the_way([r1],to_have(b))"),
        "{}",
        run.transcript
    );
}

#[test]
fn a_party_who_is_lost_or_refuses_at_any_moment_leaves_nobody_waiting_for_ever() {
    for (victim, frame, style) in itertools::iproduct!(0..3, (10..34).step_by(2), [0, 2]) {
        let fields = format!(
            r#"rules: "slow(none).", events: [(at: {frame}, happens: Destroy("r{victim}"))]"#
        );
        ring(&["a", "b", "c"], style, &fields).run().is_clean();
    }
    for refusal in [
        "busy(r0).",
        "busy(r1).",
        "declines(r0, _, jointly(resolve_role_conflict(_))).",
        "declines(r1, _, get_through(_)). declines(r0, _, get_through(_)).",
    ] {
        assert_eq!(
            uses(&ring(&["a", "b"], 0, &format!("rules: \"slow(none). {refusal}\"")).run()),
            2,
            "{refusal}"
        );
    }
}

#[test]
fn an_outage_at_any_moment_only_delays_them() {
    for (cut, frame, frames) in itertools::iproduct!(0..3, (10..34).step_by(3), [30, 150, 500]) {
        let fields = format!(
            r#"rules: "slow(none).", expect: ["achieved(job)"], events: [(at: {frame}, happens: Partition(agents: "r{cut}", frames: {frames}))]"#
        );
        ring(&["a", "b", "c"], 0, &fields).run().is_clean();
    }
}

/// Robots at some places, each bound for another. `links` says between which they can go.
fn places(trips: &[(&str, &str)], free: &[&str], links: &str) -> Scene {
    let at = trips.iter().enumerate().map(|(n, it)| format!("at(r{n}, {}).", it.0)).join(" ");
    let roles =
        trips.iter().map(|it| format!(r#"does: Achieve("at(Me, {})")"#, it.1)).collect_vec();
    let fields = format!(
        r#"rules: "{links}", changing: [(fact: "at(R, _)")], domain: Tabletop(state: "{at} {}", senses: [(fact: "free(_)"), (fact: "at(_, _)")],
        actions: [(head: "go(P)", requires: "at(Me, Q), link(Q, P), free(P)", takes: 3, effects: ["~at(Me, Q)", "free(Q)", "~free(P)", "at(Me, P)"])]),
        expect: ["achieved(job), {}"]"#,
        free.iter().map(|it| format!("free({it}).")).join(" "),
        trips.iter().map(|it| format!("at(_, {})", it.1)).join(", "),
    );
    crew(&roles, &fields)
}

const ANYWHERE: &str = "link(P, Q) :- member(P, [w, x, y, z, bay]), member(Q, [w, x, y, z, bay]).";
const CORRIDOR: &str = "link(P, Q) :- next(P, Q) ; next(Q, P). next(p1, p2). next(p2, p3). next(p3, p4). next(p4, p5). next(p2, bay).";

#[test]
fn one_steps_aside_for_a_whole_route_and_one_who_has_finished_comes_back() {
    for (trips, free, links) in [
        (&[("x", "y"), ("y", "x")][..], &["bay"][..], ANYWHERE),
        (&[("w", "x"), ("x", "y"), ("y", "z"), ("z", "w")], &["bay"], ANYWHERE),
        (&[("w", "x"), ("x", "w"), ("y", "z"), ("z", "y")], &["bay"], ANYWHERE),
        (&[("p1", "p5"), ("p5", "p1")], &["p2", "p3", "p4", "bay"], CORRIDOR),
        (&[("p2", "p2"), ("p5", "p1")], &["p1", "p3", "p4", "bay"], CORRIDOR),
    ] {
        for settings in ["", LOSSY] {
            for run in places(trips, free, links).set(settings).runs().take(if trips.len() > 2 {
                12
            } else {
                3
            }) {
                assert!(!run.is_clean().transcript.contains("trade roles"), "{}", run.transcript);
            }
        }
    }
}

#[test]
fn those_who_cannot_pass_each_other_trade_roles() {
    let run = places(&[("x", "y"), ("y", "x")], &[], ANYWHERE).run();
    assert_eq!(
        run.is_clean().list("took", "agent role"),
        "r1 r1_job; r0 r0_job; r0 r1_job; r1 r0_job"
    );
}

/// Welders keep a constraint against painters. `who` is `(Me)` if each fact says whose it is.
fn yard(welders: usize, painters: &[u32], (keep, who): (&str, &str), fields: &str) -> Scene {
    let weld = format!(
        r#"keep: [r"{keep}"], does: Seq([Pause(3), Do("light"), Do("weld"), Do("douse")])"#
    );
    let paint =
        |late| format!(r#"does: Seq([Pause({late}), Do("open"), Do("paint"), Do("close")])"#);
    let any = if who.is_empty() { "" } else { "(_)" };
    let domain = format!(
        r#"domain: Tabletop(senses: [(fact: "sparks{any}"), (fact: "fumes{any}"), (fact: "draught")], actions: [
            (head: "light", effects: ["sparks{who}"]), (head: "douse", effects: ["~sparks{who}"]),
            (head: "open", effects: ["fumes{who}"]), (head: "close", effects: ["~fumes{who}"]),
            (head: "weld", takes: 60, requires: "sparks{who}"), (head: "paint", takes: 60, requires: "fumes{who}"),
            (head: "vent", requires: "has_fan(Me)", effects: ["draught"]), (head: "hold_breath"),
        ]), measures: {{ "breach": "N where frames_in_breach(N)" }}, expect: ["achieved(job)"], {fields}"#
    );
    crew(&[vec![weld; welders], painters.iter().map(paint).collect()].concat(), &domain)
}

const NAMED: (&str, &str) = (r"\+ (sparks(Me), fumes(_))", "(Me)");
const RULES: &str = r#"rules: r"safe(A) :- \+ hazard(A). hazard(A) :- sparks(A), fumes(_), \+ draught. has_fan(nobody).""#;

#[test]
fn a_breach_is_mended_soon_whoever_is_behind_it_and_however_it_is_written() {
    let forms = [
        NAMED,
        ("safe(Me)", "(Me)"),
        (r"forall(sparks(Me), \+ fumes(_))", "(Me)"),
        (r"\+ (sparks, fumes)", ""),
    ];
    for (form, (welders, painters), late) in
        itertools::iproduct!(forms, [(1, 1), (1, 3), (3, 1), (3, 3)], 1..6)
    {
        if form.1.is_empty() && welders + painters > 2 {
            continue;
        }
        for (settings, most) in [("", 15.0), ("argument.policy=never", 5.0), (LOSSY, 120.0)] {
            let run = yard(welders, &vec![late; painters], form, RULES).set(settings).run();
            let breach = run.is_clean().measure("breach") / welders as f64;
            assert!(breach <= most, "{form:?} {late} {settings}: {breach}\n{}", run.transcript);
        }
    }
}

#[test]
fn a_step_that_would_breach_a_teammates_constraint_waits() {
    let run = yard(1, &[20], NAMED, RULES).run();
    assert_eq!((run.is_clean().measure("breach"), run.measure("negotiations")), (0.0, 0.0));
    assert_eq!(run.list("acted", "action"), "light; weld; douse; open; paint; close");
}

/// The lateness at which a welder and the painters begin in one frame, so that none can foresee it.
const AT_ONCE: u32 = 2;

#[test]
fn one_gives_way_to_several_if_that_is_cheaper_than_all_of_them_to_it() {
    let givers = |rules: &str| {
        let run =
            yard(1, &[AT_ONCE; 3], NAMED, &format!("rules: \"has_fan(nobody). {rules}\"")).run();
        run.is_clean()
            .of_kind("gave_way")
            .map(|it| it["agent"].as_str().unwrap().to_owned())
            .sorted()
            .join(" ")
    };
    assert_eq!(givers(""), "r0");
    assert_eq!(givers("~can(r0, douse) :- me(r0)."), "r1 r2 r3");
}

#[test]
fn a_remedy_that_stops_nobody_is_found_by_the_planner_or_stated_by_the_world() {
    let rules = |more: &str| {
        RULES
            .replace("has_fan(nobody).", more)
            .replace(r#"r"safe"#, r#"r"~can(_, douse). ~can(_, close). safe"#)
    };
    let run = yard(1, &[AT_ONCE; 2], ("safe(Me)", "(Me)"), &rules("has_fan(r2).")).run();
    assert_eq!(run.is_clean().list("gave_way", "agent how"), "r2 [vent]", "{}", run.transcript);

    let stated = "has_fan(nobody). remedy(r1, safe(_), request(r3, hold_breath), 9). remedy(r2, safe(_), hold_breath, 4).";
    let run = yard(1, &[AT_ONCE; 3], ("safe(Me)", "(Me)"), &rules(stated)).run();
    assert!(run.is_clean().list("gave_way", "agent how").starts_with("r2 [hold_breath]"));
}

#[test]
fn a_constraint_that_counts_has_just_enough_give_way() {
    let role = r#"keep: ["aggregate_all(count, aboard(_), N), N =< 2"], does: Seq([Do("board"), Do("ride"), Do("leave")])"#;
    let fields = r#"domain: Tabletop(senses: [(fact: "aboard(_)")], actions: [(head: "board", effects: ["aboard(Me)"]),
        (head: "ride", requires: "aboard(Me)", takes: 60), (head: "leave", effects: ["~aboard(Me)"])]),
        expect: ["achieved(job)"], invariants: { "load": r"\+ (acted(_, ride), \+ acted(_, leave), aggregate_all(count, aboard(_), N), N > 2)" }"#;
    let run = crew(&vec![role.to_owned(); 5], fields).run();
    let first_rides = run
        .is_clean()
        .of_kind("acted")
        .filter(|it| it["action"] == "ride" && it["frame"].as_u64() < Some(100));
    assert_eq!(first_rides.count(), 2, "{}", run.transcript);
}

#[test]
fn a_worlds_remedy_for_spacing_competes_with_moving_apart() {
    let proposals = |rules: &str| {
        let fields = format!(
            r#"uses: ["consa:firing-position.ron"], rules: "{rules}", plans: [Plan(head: "duck", body: Pause(5))]"#
        );
        let argued = Scene::bare(&fields).run().list("argued", "claim");
        argued
            .split("; ")
            .take(3)
            .map(|it| it.split(['(', '[']).nth(2).unwrap_or("objection").to_owned())
            .collect_vec()
    };
    assert_eq!(proposals("remedy(m2, apart(_), duck, 2000).")[0], "move");
    assert_eq!(proposals("remedy(m2, apart(_), duck, 20).")[0], "would_do");
    let unable = "remedy(m2, apart(_), duck, 20). ~can(m2, duck) :- me(m2).";
    assert_eq!([&proposals(unable)[0], &proposals(unable)[2]], ["would_do", "move"]);
}

#[test]
fn a_holding_that_is_maintained_is_given_up_if_nothing_else_will_do() {
    let role = |x, y| {
        format!(
            r#"does: Seq([Maintain("has(Me, {x})", Seq([Achieve("has(Me, {y})"), Do("use({x}, {y})")])), Do("release({x})"), Do("release({y})")])"#
        )
    };
    let fields = format!(r#"{}, rules: "slow(none).""#, locks(&["a", "b"], LOCKS[1]));
    assert_eq!(uses(&crew(&[role("a", "b"), role("b", "a")], &fields).run()), 2);
}

#[test]
fn the_cheapest_remedy_is_offered_though_it_has_more_steps() {
    let fields = r#"domain: Tabletop(senses: [(fact: "noisy(_)"), (fact: "muffled(_)")], actions: [
        (head: "start", effects: ["noisy(Me)"]), (head: "drill", takes: 40),
        (head: "stop", takes: 90, effects: ["~noisy(Me)"]), (head: "fetch", effects: ["has_muffler(Me)"]),
        (head: "fit", requires: "has_muffler(Me)", effects: ["muffled(Me)"])])"#;
    let roles = [
        r#"keep: [r"\+ (recording, noisy(A), \+ muffled(A))"], does: Seq([Pause(8), Believe("recording"), Pause(60)])"#.to_owned(),
        r#"does: Seq([Do("start"), Do("drill")])"#.to_owned(),
    ];
    let run = crew(&roles, fields).run();
    assert_eq!(run.list("gave_way", "agent how"), "r1 [fetch,fit]", "{}", run.transcript);
}
