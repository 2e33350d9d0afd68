//! When an episode is stalled, and what its agents then wait for.

use consa_engine::Ending;
use expect_test::expect;

use crate::scene::Scene;

fn ending(scene: &Scene) -> String {
    let run = scene.run();
    format!("{:?}\n{}\n", run.ending, run.waits.join("\n"))
}

fn team(body: &str) -> Scene {
    Scene::team(
        &["ada", "bo", "cy"],
        &format!(r#"plans: [Team(head: "job", body: {body})], believes: "~open.""#),
    )
}

#[test]
fn a_role_that_waits_for_ever_stalls_the_run_though_the_leader_keeps_asking() {
    let scene = team(r#"Role(name: "porter", by: "Who = bo", does: Wait("open"))"#);
    expect![[r#"
        Stalled
        bo: waiting until it is open
        ada: waiting for bo to act as porter
        cy: waiting for ada to say what comes next in the plan to job
    "#]]
    .assert_eq(&ending(&scene));
    for settings in ["radio.loss=0.3 radio.delay=4", "radio.broadcast=true radio.loss=0.1"] {
        let scene =
            team(r#"Role(name: "porter", by: "Who = bo", does: Wait("open"))"#).set(settings);
        assert!(scene.runs().take(10).all(|run| run.ending == Ending::Stalled), "{settings}");
    }
}

#[test]
fn requests_questions_and_idle_loops_stall_too() {
    let fields = r#"believes: "~open. can(bo, unlock).", rules: "declines(bo, _, unlock).", plans: [
            Plan(head: "enter", body: Wait("open")), Plan(head: "unlock", requires: "me(bo)", effects: ["unlocked"], body: Pause(1)),
        ], agents: [
            (name: "ada", intends: [Do("request(bo, enter)")]), (name: "bo"),
            (name: "cy", intends: [While(r"\+ open", Try(Test("open")))]),
            (name: "di", intends: [Achieve("unlocked")]),
        ]"#;
    expect![[r#"
        Stalled
        bo: waiting until it is open
        cy: going round a loop that changes nothing, while nothing shows that it is open
        di: waiting for a way to see to it that it is unlocked. To unlock needs that `me(bo)`
        ada: waiting for bo to enter
    "#]]
    .assert_eq(&ending(&Scene::new(fields)));
}

#[test]
fn a_run_that_is_out_of_frames_says_what_was_going_on() {
    let fields = r#"frames: 20, agents: [(name: "a", count: 8, intends: [Do("work(it, 50)")]), (name: "bo", intends: [Pause(99)])]"#;
    expect![[r#"
        OutOfFrames
        a1, a2, a3, a4, a5 and 3 more: still at this: do it
        bo: pausing until frame 100
    "#]]
    .assert_eq(&ending(&Scene::new(fields)));
}

#[test]
fn a_question_that_may_yet_change_something_is_no_stall() {
    let slow = r#"plans: [Team(head: "job", body: Role(name: "porter", by: "Who = bo", overdue: 900, does: If("me(bo)", Wait("open"), Pause(1))))],
        events: [(at: 9, happens: Destroy("bo"))], expect: ["achieved(job)"]"#;
    Scene::team(&["ada", "bo", "cy"], slow).run().is_clean();
    team(r#"Role(name: "porter", by: "Who = bo", does: Pause(5000))"#).run().is_clean();
    team(r#"Role(name: "porter", by: "Who = bo", does: While("now(T), T < 5000", Test("true")))"#)
        .run()
        .is_clean();
    // On a lossy shared channel, only asking again makes good a lost report.
    let lossy = team(r#"Role(name: "porter", by: "Who = bo", does: Pause(400))"#)
        .set("radio.broadcast=true radio.loss=0.3");
    assert!(lossy.runs().take(40).all(|run| run.ending == Ending::Finished));
}

#[test]
fn polling_stalls_and_so_does_a_wait_after_an_auction() {
    let polls = r#"agents: [(name: "ada", intends: [While(r"\+ gold", Seq([Try(Do("ask_if(bo, gold)")), Pause(10)]))]), (name: "bo")]"#;
    let bids = r#"uses: ["consa:mechanisms/first_price.ron"], agents: [
        (name: "ada", intends: [Do("run_auction(x, first_price, [expects = 1], _)")]),
        (name: "bo", believes: "worth(x, 1, 5).", intends: [Seq([Do("bid_in(x, ada, truthful, _)"), Achieve("gold")])]),
    ]"#;
    for fields in [polls, bids] {
        assert_eq!(Scene::new(fields).run().ending, Ending::Stalled, "{fields}");
    }
}

#[test]
fn a_loop_that_counts_in_old_facts_is_no_stall() {
    let carry = |bit: &str, then: &str| {
        format!(r#"If("{bit}", Seq([Forget("{bit}"), {then}]), Believe("{bit}"))"#)
    };
    let count = ["a", "b", "c", "d"]
        .iter()
        .rfold(r#"Believe("full")"#.to_owned(), |then, bit| carry(bit, &then));
    let fields = format!(
        r#"agents: [(name: "ada", intends: [While(r"\+ full", Seq([Pause(5), {count}]))])]"#
    );
    assert_eq!(Scene::new(&fields).run().is_clean().summary.frames, 81);
}
