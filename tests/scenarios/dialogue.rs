//! Speech acts: informing, asking and requesting (PWAG).

use expect_test::expect;

use crate::scene::Scene;

fn pair(ada: &str, bo: &str, fields: &str) -> Scene {
    Scene::new(&format!(r#"agents: [(name: "ada", {ada}), (name: "bo", {bo})], {fields}"#))
}

#[test]
fn a_goal_of_mutual_belief_leads_to_an_inform_and_is_not_pursued_twice() {
    let ada = r#"believes: "ripe(plum).", intends: [Seq([Achieve("mb(Me, bo, ripe(plum))"), Do("inform(bo, ripe(plum))")])]"#;
    pair(
        ada,
        "",
        r#"expect: ["believes(bo, ripe(plum))", "believes(bo, mb(ada, bo, ripe(plum)))"]"#,
    )
    .run()
    .reads(expect![[r#"
        1  ada -> bo: Plum is ripe.
        2  bo -> ada: Understood.
    "#]]);
}

#[test]
fn a_hearer_with_stronger_evidence_persuades_the_speaker_and_no_mutual_belief_arises() {
    let ada = r#"believes: "safe.", intends: [Do("inform(bo, safe)")]"#;
    let run = pair(
        ada,
        r#"believes: "high :: ~safe.""#,
        r#"expect: ["believes(ada, ~safe), believes(bo, ~safe)", "~believes(_, mb(_, _, _))"]"#,
    )
    .run();
    assert_eq!(
        run.reads(expect![[r#"
            1  ada -> bo: It is safe.
            2  bo [hears that it is safe, but holds that it is not so that it is safe]
            2  bo -> ada: I object: it is not so that it is safe (high strength).
            2  bo -> ada: Let us settle whether it is safe.
            3  ada -> bo: I agree to settle whether it is safe.
            3  ada -> bo: I give way: it is not so that it is safe.
            4  bo -> ada: We are agreed to drop the claim that it is safe: bo found that it is not so that it is safe.
            5  ada -> bo: Understood.
            6  bo -> ada: I have reason to think otherwise.
        "#]])
            .measure("conflicts"),
        1.0
    );
}

#[test]
fn hearsay_keeps_its_first_source_and_goes_when_that_source_changes_its_mind() {
    let agents = r#"agents: [
        (name: "ada", believes: "open.", intends: [Do("inform(bo, open)")]),
        (name: "bo", intends: [Seq([Wait("open"), Do("inform(cy, open)"), Pause(5), Believe("~open"), Do("inform(cy, ~open)")])]),
        (name: "cy"),
    ], expect: ["believes(cy, ~open)", "~believes(cy, open)", "~believes(cy, mb(_, _, open))"]"#;
    let believed =
        Scene::new(agents).run().is_clean().list("believed", "agent fact by source since");
    assert!(believed.contains("cy open bo ada 0"), "{believed}");
}

#[test]
fn a_conclusion_that_rests_on_an_absence_does_not_outlive_it_by_being_told() {
    let ada = r#"intends: [Seq([Do("inform(bo, idle(ada))"), Believe("busy(ada)"), Test("\\+ idle(ada)"), Believe("passed")])]"#;
    pair(ada, "", r#"rules: "idle(A) :- me(A), \\+ busy(A).", expect: ["believes(ada, passed)"]"#)
        .run()
        .is_clean();
}

#[test]
fn questions_are_answered_or_met_with_ignorance() {
    let ada = r#"believes: "know_if(bo, wet).", intends: [Seq([
        Achieve("know_if(Me, wet)"), Do("ask_ref(bo, X, key_under(X))"), Do("work(X, 1)"), Try(Do("ask_if(bo, cold)")),
    ])]"#;
    let run = pair(
        ada,
        r#"believes: "~wet. key_under(mat).""#,
        r#"expect: ["did(ada, mat)", "believes(ada, ~wet)"]"#,
    )
    .run();
    run.reads(expect![[r#"
        1  ada -> bo: Is it so that it is wet?
        2  bo -> ada: No: it is not so that it is wet.
        3  ada -> bo: Key under what?
        4  bo -> ada: Key under mat.
        5  ada [does: do mat]
        6  ada -> bo: Is it so that it is cold?
        7  bo -> ada: I do not know.
    "#]]);
    assert_eq!(run.list("said", "act"), "ask_if; inform_if; ask_ref; inform_ref; ask_if; refuse");
}

#[test]
fn whoever_takes_a_request_on_says_how_it_ended() {
    let ada =
        r#"intends: [Seq([Do("request(bo, work(dishes, 5))"), Try(Do("request(bo, botch)"))])]"#;
    pair(ada, "", "").run().reads(expect![[r#"
        1  ada -> bo: Please do dishes.
        2  bo -> ada: I will do dishes.
        6  bo [does: do dishes]
        7  bo -> ada: Done: do dishes.
        8  ada -> bo: Please botch.
        9  bo [fails to botch: it did not work]
        9  bo -> ada: I will botch.
        10  bo -> ada: I could not botch: it did not work.
    "#]]);
}

#[test]
fn a_request_that_is_no_longer_wanted_is_cancelled() {
    let run =
        pair(r#"intends: [Try(Within(5, Do("request(bo, work(dishes, 50))")))]"#, "", "").run();
    assert_eq!(
        run.reads(expect![[r#"
                1  ada -> bo: Please do dishes.
                2  bo -> ada: I will do dishes.
                6  ada -> bo: You need not do dishes after all.
        "#]])
            .list("cancelled", "frame agent"),
        "7 bo"
    );
}

#[test]
fn a_request_or_proposal_that_contradicts_a_commitment_is_refused() {
    let ada = r#"intends: [Seq([Try(Do("request(bo, rest)")), Try(Do("propose(bo, nap)"))])]"#;
    let plans = r#"plans: [
        Plan(head: "rest", effects: ["~awake(Me)"], body: Pause(1)),
        Team(head: "nap", effects: ["~awake(Me)"], body: Pause(1)),
    ]"#;
    pair(ada, r#"believes: "awake(bo).", intends: [Maintain("awake(Me)", Pause(20))]"#, plans)
        .run()
        .reads(expect![[r#"
            1  ada -> bo: Please rest.
            2  bo -> ada: I will not rest: I am committed to seeing that bo is awake.
            3  ada -> bo: Let us nap.
            4  bo -> ada: I will not nap: I am committed to seeing that bo is awake.
            5  ada [with nobody to tell: we cannot nap: bo refused]
        "#]]);
}

#[test]
fn a_proposer_who_changes_its_mind_tells_the_others() {
    let plans = r#"plans: [Team(head: "tidy", body: Do("work(tidying, 50)"))]"#;
    let run = pair(r#"intends: [Try(Within(9, Do("propose(bo, tidy)")))]"#, "", plans).run();
    assert_eq!(
        run.reads(expect![[r#"
            1  ada -> bo: Let us tidy.
            2  bo -> ada: I agree to tidy.
            10  ada -> bo: I have changed my mind: we need not tidy.
            11  bo -> ada: Understood.
        "#]])
            .list("ended", "agent outcome"),
        "bo irrelevant; ada irrelevant"
    );
}

#[test]
fn a_shout_is_sent_once_and_only_assumed_to_arrive() {
    let fields = r#"events: [(happens: Drop(act: "shout"))], expect: ["believes(ada, bel(bo, fire))", "~believes(bo, fire)"]"#;
    let run = pair(r#"believes: "fire.", intends: [Do("shout(bo, fire)")]"#, "", fields).run();
    assert_eq!(run.is_clean().list("transmitted", "packet fate"), "datagram dropped");
    assert!(run.list("believed", "fact strength").ends_with("bel(bo,fire) low"));
}

#[test]
fn a_world_may_define_acts_of_its_own_and_the_engine_speaks_them() {
    let acts = r#"acts: [
        (head: "order(To, Job)", means: "request(To, work(Job, 2))", says: "{To}, see to the {Job}!"),
        (head: "salute(To, Job)", means: "agree(To, work(Job, _))", says: "Aye aye, the {Job}."),
    ]"#;
    let run = pair(r#"intends: [Do("order(bo, deck)")]"#, "", acts).run();
    assert_eq!(
        run.reads(expect![[r#"
                1  ada -> bo: bo, see to the deck!
                2  bo -> ada: Aye aye, the deck.
                3  bo [does: do deck]
                4  bo -> ada: Done: do deck.
        "#]])
            .list("said", "act"),
        "order; salute; inform"
    );
}

#[test]
fn a_message_to_a_destroyed_agent_fails_its_step_and_nothing_else() {
    let ada = r#"believes: "p.", intends: [All([Choice([Do("inform(bo, p)"), Believe("a")]), Choice([Do("request(bo, botch)"), Believe("b")])])]"#;
    let fields = r#"events: [(happens: Destroy("bo"))], expect: ["believes(ada, a), believes(ada, b)", "~believes(bo, p)"]"#;
    pair(ada, "", fields).run().is_clean();
    pair(ada, "", fields).set("radio.reliable=true").run().is_clean();
}
