//! An outage that heals: provisional ends, their withdrawal, and what is owed across it.

use expect_test::expect;

use crate::scene::{Run, Scene};

const THREE: [&str; 3] = ["ada", "bo", "cy"];

fn cut(who: &str, at: u32, frames: u32) -> String {
    format!(r#"(at: {at}, happens: Partition(agents: "{who}", frames: {frames}))"#)
}

fn job(body: &str, more: &str, events: &str) -> Run {
    let fields = format!(r#"plans: [Team(head: "job", body: {body}), {more}], events: [{events}]"#);
    Scene::team(&THREE, &fields).run()
}

/// Each action that was finished, as `agent action`, in alphabetical order.
fn deeds(run: &Run) -> Vec<String> {
    let list = run.list("acted", "agent action");
    let mut deeds = Vec::from_iter(list.split_terminator("; ").map(String::from));
    deeds.sort();
    deeds
}

/// The outcome of each agent's last end of `job`, or `provisional`.
fn outcomes(run: &Run) -> Vec<String> {
    let last = |agent: &&str| {
        let ends = run.of_kind("ended").filter(|it| it["agent"] == *agent && it["plan"] == "job");
        let end = ends.last()?;
        let outcome = end.get("without").map_or(end["outcome"].as_str(), |_| Some("provisional"));
        outcome.map(String::from)
    };
    THREE.iter().filter_map(last).collect()
}

#[test]
fn whoever_is_cut_off_and_whenever_each_member_takes_each_step_once() {
    let leg = r#"Team(head: "leg(N)", body: Seq([Do("work(go(N), 20)"), Do("work(rest(N), 3)")]))"#;
    let bodies = [
        r#"Seq([Do("work(a, 30)"), Do("work(b, 5)")])"#,
        r#"Seq([Do("leg(1)"), All([Do("leg(2)"), Do("work(c, 9)")])])"#,
        r#"ForEach("between(1, 4, N)", Do("work(N, 12)"))"#,
        r#"ForEach("between(1, 5, N)", Do("leg(N)"))"#,
        r#"Choice([Do("botch"), ForAll("member(N, [p, q])", Do("leg(N)"))])"#,
    ];
    for body in bodies {
        let calm = deeds(&job(body, leg, ""));
        for (who, at, frames) in itertools::iproduct!(THREE, [1, 3, 9, 26, 40], [45, 130, 700]) {
            let run = job(body, leg, &cut(who, at, frames));
            let story = format!("{body}, {}\n{}", cut(who, at, frames), run.transcript);
            assert_eq!(deeds(run.is_clean()), calm, "{story}");
            assert_eq!(outcomes(&run), ["achieved"; 3], "{story}");
        }
    }
}

#[test]
fn a_failure_for_want_of_a_member_is_withdrawn_when_it_is_back() {
    let body = r#"Role(name: "pilot", needs: "Who = cy", does: Do("work(fly, 300)"))"#;
    job(body, "", &cut("cy", 5, 120)).reads(expect![[r#"
        1  ada -> bo, cy: Let us job. cy will be pilot.
        2  bo, cy -> ada: I agree to job.
        3  ada -> bo, cy: We have all agreed to job. Begin.
        5  * cy: cut off from the rest for 120 frames.
        43  ada -> cy: Are you done? You were to act as pilot.
        64  bo -> ada: Are we done? We were to job.
        65  ada -> bo: Not yet.
        85  ada [gets no answer from cy]
        86  ada [needs a new pilot: cy does not answer]
        86  ada -> bo: Let us find a new pilot. cy does not answer.
        87  bo -> ada: I cannot be pilot.
        88  ada -> bo: For now, we cannot job: too few are left who can be pilot.
        89  bo [provisionally, without cy: we cannot job: too few are left who can be pilot]
        89  bo -> ada: Understood.
        90  ada [provisionally, without cy: we cannot job: too few are left who can be pilot]
        151  ada, bo [withdraws the provisional end of: job]
        151  ada -> cy: I can hear you again, cy. Here is where we stand.
        151  ada -> bo, cy: cy will be pilot.
        151  bo -> cy: I can hear you again, cy. Here is where we stand.
        152  cy -> bo: Understood.
        152  cy -> ada: Understood.
        191  ada -> cy: Are you done? You were to act as pilot.
        192  cy -> ada: Not yet.
        212  bo -> ada: Are we done? We were to job.
        213  ada -> bo: Not yet.
        271  ada -> cy: Are you done? You were to act as pilot.
        272  cy -> ada: Not yet.
        303  cy [does: do fly]
        304  cy -> ada, bo: We have finished: job.
        305  ada, bo -> cy: Understood.
        306  cy -> ada, bo: We all know that now. Move on.
    "#]]);
}

#[test]
fn what_came_of_a_withdrawn_end_is_cancelled() {
    let body = r#"Choice([Role(name: "pilot", needs: "Who = cy", does: Do("work(fly, 300)")), Do("work(walk, 250)")])"#;
    let run = job(body, "", &cut("cy", 5, 150));
    assert_eq!(deeds(run.is_clean()), ["cy work(fly,300)"]);
    assert_eq!(run.list("cancelled", "action"), "work(walk,250); work(walk,250)");
}

#[test]
fn a_team_gives_up_without_a_dead_member_and_says_only_what_it_knows() {
    let body = r#"Role(name: "pilot", needs: "Who = cy", does: Do("work(fly, 30)"))"#;
    let unseen = job(body, "", r#"(at: 5, happens: Destroy("cy"))"#);
    assert_eq!(outcomes(unseen.is_clean()), ["provisional"; 2]);
    assert!(
        unseen.transcript.contains("cy does not answer")
            && !unseen.transcript.contains("cy is lost")
    );
    let seen = job(
        body,
        "",
        r#"(at: 5, happens: Destroy("cy")), (at: 6, happens: Perceive("ada", "lost(cy)"))"#,
    );
    assert_eq!(outcomes(seen.is_clean()), ["unachievable"; 2], "{}", seen.transcript);
    assert!(seen.transcript.contains("cy is lost") && !seen.transcript.contains("does not answer"));
}

#[test]
fn the_history_keeps_no_end_that_was_withdrawn() {
    let fields = format!(
        r#"plans: [Team(head: "job", body: Role(name: "pilot", needs: "Who = cy", does: Do("work(fly, 300)")))], events: [{}],
        expect: [r"achieved(job), times_achieved(job, 1), \+ unachievable(job), \+ ended(_, job, unachievable)"]"#,
        cut("cy", 5, 120)
    );
    assert_eq!(Scene::team(&THREE, &fields).run().is_clean().of_kind("withdrawn").count(), 2);
}

#[test]
fn a_role_that_says_once_is_done_once_whoever_is_cut_off() {
    let body = r#"Seq([Pause(4), Role(name: "payer", once: true, does: Do("work(pay, 60)"))])"#;
    for (who, at) in itertools::iproduct!(THREE, 1..12) {
        let run = job(body, "", &cut(who, at, 400));
        let starts = run.is_clean().of_kind("started").count();
        assert_eq!((starts, deeds(&run).len()), (1, 1), "{}", run.transcript);
    }
}

#[test]
fn it_is_taken_from_a_holder_who_is_lost_and_from_no_other() {
    let body = r#"Role(name: "payer", once: true, by: "Who = cy", does: Do("work(pay, 60)"))"#;
    let death = r#"(at: 9, happens: Destroy("cy"))"#;
    let unseen = job(body, "", death);
    assert_eq!((deeds(&unseen).len(), unseen.measure("violations")), (0, 0.0));
    assert!(unseen.waits[0].contains("waiting for cy to act as payer"), "{:?}", unseen.waits);
    let seen =
        job(body, "", &format!(r#"{death}, (at: 200, happens: Perceive("ada", "lost(cy)"))"#));
    assert_eq!(deeds(seen.is_clean()).len(), 1);
}

fn errand(steps: &str, events: &str) -> Run {
    let agents =
        format!(r#"agents: [(name: "ada", intends: [{steps}]), (name: "bo"), (name: "cy")]"#);
    let plans = r#"plans: [Plan(head: "pass_on", body: Do("request(cy, work(haul, 20))"))]"#;
    Scene::new(&format!("{agents}, {plans}, events: [{events}]")).run()
}

#[test]
fn a_request_outlasts_an_outage_and_no_step_around_it_is_taken_twice() {
    let asks = [
        r#"Do("request(cy, work(haul, 20))")"#,
        r#"Do("pass_on")"#,
        r#"Do("request(bo, pass_on)")"#,
    ];
    for (ask, who, at) in itertools::iproduct!(asks, THREE, [1, 2, 3, 4, 5, 6, 15]) {
        for ask in [
            ask.to_owned(),
            format!("Try({ask})"),
            format!(r#"ForEach("member(_, [a])", Try({ask}))"#),
        ] {
            let steps = format!(r#"Seq([Do("work(before, 2)"), {ask}, Do("work(after, 2)")])"#);
            let run = errand(&steps, &cut(who, at, 600));
            let expected = ["ada work(after,2)", "ada work(before,2)", "cy work(haul,20)"];
            assert_eq!(deeds(run.is_clean()), expected, "{steps}\n{}", run.transcript);
        }
    }
}

#[test]
fn a_request_that_is_dropped_in_an_outage_is_cancelled_after_it() {
    for limit in [3, 60, 100] {
        let steps = format!(r#"Try(Within({limit}, Do("request(cy, work(haul, 400))")))"#);
        let run = errand(&steps, &cut("cy", 2, 150));
        assert_eq!(run.is_clean().list("cancelled", "agent"), "cy", "{}", run.transcript);
        assert!(run.summary.frames < 220, "{}", run.transcript);
    }
}

#[test]
fn news_for_a_group_reaches_one_who_was_cut_off() {
    let agents = r#"agents: [(name: "ada", believes: "wet.", intends: [Seq([Pause(2), Do("inform([bo, cy], wet)")])]),
        (name: "bo"), (name: "cy", intends: [Wait("wet")])]"#;
    Scene::new(&format!("{agents}, events: [{}]", cut("cy", 1, 200))).run().is_clean();
}

#[test]
fn the_highest_bidder_wins_whoever_is_cut_off_and_whenever() {
    let victims = ["seller", "service", "host", "bidder2"];
    for (mechanism, who, at) in
        itertools::iproduct!(["english", "dutch", "vickrey"], victims, [2, 5, 7, 9, 16])
    {
        let fields = format!(r#"uses: ["consa:auction.ron"], events: [{}]"#, cut(who, at, 150));
        let run = Scene::bare(&fields).set(&format!("mechanism={mechanism}")).run();
        assert_eq!(run.is_finished().measure("winner"), 2.0, "{}", run.transcript);
    }
}

#[test]
fn an_auction_waits_for_a_dead_bidder_only_as_long_as_the_world_says() {
    let frames = |rules: &str| {
        let fields = format!(
            r#"uses: ["consa:auction.ron"], rules: "{rules}", events: [(at: 12, happens: Destroy("bidder1"))]"#
        );
        let run = Scene::bare(&fields).run();
        assert_eq!(run.is_finished().measure("winner"), 2.0);
        run.summary.frames
    };
    assert_eq!(frames("") - frames("grace(lot, 300)."), 700);
}

#[test]
fn the_service_passes_over_a_host_that_it_has_not_listed() {
    let fields = format!(
        r#"uses: ["consa:protocols/service.ron", "consa:mechanisms/vickrey.ron"], events: [{}], agents: [
            (name: "seller", intends: [Do("auction_through(desk, cup, vickrey, [expects = 1, notice = 900], _)")]), (name: "desk"),
            (name: "host", count: 2, facts: "hosts_auctions(Me)."),
            (name: "ann", believes: "worth(cup, 1, 9).", intends: [Do("bid_through(desk, cup, truthful, _)")])]"#,
        cut("host1", 3, 200)
    );
    let run = Scene::bare(&fields).run();
    assert_eq!(run.is_clean().list("closed", "agent outcome"), "host2 [sold(ann,1,0)]; host1 []");
}

#[test]
fn a_team_is_formed_whoever_is_cut_off_and_whenever() {
    for (who, at) in itertools::iproduct!(["a1", "a3", "[a2, a3]"], (1..45).step_by(4)) {
        let fields = format!(r#"uses: ["consa:formation.ron"], events: [{}]"#, cut(who, at, 250));
        let run = Scene::bare(&fields).run();
        assert_eq!(run.is_finished().measure("success"), 1.0, "{}", run.transcript);
    }
}

#[test]
fn a_successor_who_did_not_send_the_orders_does_not_hold_the_team_up() {
    let run =
        Scene::bare(&format!(r#"uses: ["consa:proceed.ron"], events: [{}]"#, cut("m4", 3, 44)))
            .run();
    assert_eq!(run.is_finished().measure("in_position"), 4.0);
}

#[test]
fn a_shared_channel_finds_a_dead_holder_by_its_unanswered_questions() {
    let fields = r#"plans: [Team(head: "job", body: Role(name: "lifter", by: "Who = bo", does: Do("work(lift, 10)")))],
        events: [(at: 8, happens: Destroy("bo"))]"#;
    let run = Scene::team(&THREE, fields).set("radio.broadcast=true").run();
    assert_eq!(deeds(run.is_clean()), ["ada work(lift,10)"]);
}

#[test]
fn the_manuals_excerpt_is_from_a_transcript() {
    let fields = format!(
        r#"domain: Tabletop(actions: [(head: "fly", takes: 300)]), phrases: {{ "job": "fly the survey" }},
        plans: [Team(head: "job", body: Role(name: "pilot", needs: "Who = cy", does: Do("fly")))], events: [{}]"#,
        cut("cy", 5, 120)
    );
    let (run, page) = (Scene::team(&THREE, &fields).run(), include_str!("../../docs/absence.md"));
    for line in page.split("```").nth(1).unwrap().lines().skip(1) {
        assert!(run.transcript.contains(line), "{line}\n{}", run.transcript);
    }
}

#[test]
fn an_auction_closes_though_a_bidder_dies_with_its_answer_to_a_call_undelivered() {
    let stall = |at: u32| {
        let fields = format!(
            r#"uses: ["consa:mechanisms/english.ron"], rules: "grace(_, 0).", events: [(at: {at}, happens: Destroy("ann"))], agents: [
                (name: "host", intends: [Do("run_auction(cup, english, [expects = 1, quiet = 6], _)")]),
                (name: "ann", believes: "worth(cup, 1, 9).", intends: [Do("bid_in(cup, host, truthful, _)")])]"#
        );
        Scene::bare(&fields).set("radio.loss=0.4")
    };
    for run in (6..16).flat_map(|at| stall(at).runs().take(20)) {
        assert_eq!(run.is_clean().of_kind("closed").count(), 1);
    }
}

#[test]
fn a_role_for_all_has_a_share_for_one_who_was_away_when_it_was_given_out() {
    let fields = r#"plans: [Team(head: "job", body: Seq([By("Leader", Pause(90)), Role(name: "hand", holders: all, does: Do("work(j, 5)"))]))],
        events: [(at: 1, happens: Partition(agents: "c", frames: 300))], expect: ["did(a, j), did(b, j), did(c, j)"]"#;
    Scene::team(&["a", "b", "c"], fields).run().is_clean();
}

#[test]
fn a_plan_with_work_to_be_done_once_begins_by_handshake_whatever_the_policy() {
    let fields = r#"rules: "price(Who, 1) :- me(Who). price(Who, 2) :- agent(Who), \\+ me(Who).",
        plans: [Team(head: "job", body: Role(name: "payer", once: true, cost: "P where price(Who, P)", does: Do("work(pay, 5)")))]"#;
    let run = Scene::team(&["a", "b", "c"], fields).set("teamwork.policy=silent").run();
    assert_eq!(run.is_clean().list("acted", "agent"), "a");
}

#[test]
fn outages_that_once_cost_a_shipped_world_its_goal_do_not() {
    let cut = |at, who, frames| {
        format!(r#"(at: {at}, happens: Partition(agents: "{who}", frames: {frames})),"#)
    };
    let noise = "(at: 75, happens: Noise(frames: 46, loss: 0.8))".to_owned();
    for (world, case, seed, events, goal) in [
        ("lights", "party", 42, cut(2, "harry", 46), "achieved(have_party)"),
        ("rescue", "initiator-lost", 17, noise, "safe(survivor)"),
    ] {
        let fields = format!(
            r#"uses: ["consa:{world}.ron"], cases: {{ "it": (like: "{case}", events: [{events}], expect: ["{goal}"]) }}"#
        );
        Scene::bare(&fields).case("it").seed(seed).run().is_clean();
    }
}

#[test]
fn an_auction_that_an_outage_suspends_gives_its_bidders_their_time_again() {
    for (at, frames) in itertools::iproduct!(8..16, [55, 61, 90]) {
        let fields = format!(
            r#"uses: ["consa:mechanisms/reverse.ron"], rules: "worth(haul, load, 5).", expect: ["achieved(job)"],
            events: [(at: {at}, happens: Partition(agents: "a", frames: {frames})), (at: 12, happens: Perceive("crew", "ready"))],
            plans: [Team(head: "wait", achieved: "ready", body: Wait("false")), Team(head: "job", body: Seq([Do("wait"), All([
                Role(name: "host", needs: "Who = a", does: Do("run_auction(haul, reverse, [tasks = [load], notice = 10], [_])")),
                Role(name: "bidder", holders: all, needs: r"Who \= a", does: Do("bid_in(haul, a, truthful, _)")),
            ])]))]"#
        );
        for run in Scene::team(&["a", "b", "c", "d"], &fields).set("radio.loss=0.2").runs().take(3)
        {
            run.is_clean();
        }
    }
}

#[test]
fn a_role_is_once_if_one_within_it_is() {
    let office = r#"Role(name: "office", needs: r"Who \= ada", does: Do("pay"))"#;
    let pay =
        r#"Team(head: "pay", body: Role(name: "payer", once: true, does: Do("work(pay, 60)")))"#;
    for at in 1..8 {
        let run = job(office, pay, &cut("bo", at, 200));
        assert_eq!(deeds(run.is_clean()).len(), 1, "{}", run.transcript);
    }
}

#[test]
fn a_bidder_waits_for_a_host_whose_plan_has_ended_only_provisionally() {
    let plans = r#"uses: ["consa:mechanisms/english.ron"], rules: "worth(lot, 1, 5).", expect: ["achieved(job)"],
        plans: [Team(head: "job", body: All([
            Role(name: "host", needs: "Who = ada", does: Do("run_auction(lot, english, [expects = 2], [sold(_, _, _)])")),
            Role(name: "bidder", holders: 2, needs: r"Who \= ada", does: Do("bid_in(lot, ada, truthful, _)")),
        ]))]"#;
    for frames in 40..48 {
        Scene::team(&THREE, &format!("{plans}, events: [{}]", cut("cy", 4, frames)))
            .run()
            .is_clean();
    }
}

#[test]
fn one_who_takes_a_proposal_over_first_finds_out_whether_it_is_willing() {
    for frames in 43..50 {
        let fields = format!(
            r#"uses: ["consa:lights.ron"], cases: {{ "cut": (like: "party", events: [{}], expect: ["achieved(have_party)"]) }}"#,
            cut("bob", 2, frames)
        );
        Scene::bare(&fields).case("cut").run().is_clean();
    }
}

#[test]
fn a_pair_who_give_up_asking_on_a_shared_channel_agree_once_in_touch() {
    let fields = format!(
        r#"settings: {{ "radio.broadcast": true }}, rules: "out_of_range(_).", events: [{}],
        plans: [Team(head: "job", body: Within(30, Role(name: "r", needs: "Who = bo", does: Do("work(j, 15)"))))],
        expect: [r"ended(ada, job, achieved), ended(bo, job, achieved), \+ unachievable(job)"]"#,
        cut("bo", 10, 400)
    );
    Scene::team(&["ada", "bo"], &fields).run().is_clean();
}

#[test]
fn a_sub_team_that_was_made_up_in_an_outage_is_chosen_again_on_contact() {
    let pair =
        r#"Role(name: "pair", holders: 2, least: 1, needs: r"Who \= ada", does: Do("lift"))"#;
    let lift =
        r#"Team(head: "lift", body: Role(name: "lifter", holders: 2, does: Do("work(lift, 9)")))"#;
    let body = format!("Seq([Pause(5), Each(Pause(1)), {pair}])");
    for frames in [100, 150, 200] {
        let run = job(&body, lift, &cut("cy", 6, frames));
        assert_eq!(deeds(run.is_clean()).len(), 2, "{}", run.transcript);
    }
}

#[test]
fn a_late_reply_is_not_taken_for_the_reply_to_something_else() {
    let fields =
        format!(r#"uses: ["consa:search.ron"], frames: 200, events: [{}]"#, cut("drone2", 47, 119));
    assert_eq!(Scene::bare(&fields).seed(128).run().measure("violations"), 0.0);
}

#[test]
fn a_member_who_learns_of_an_end_only_on_contact_still_objects_to_it() {
    let events = "(at: 159, happens: Noise(frames: 45, duplicate: 0.8)), (at: 236, happens: Noise(frames: 42, loss: 0.9))";
    let fields = format!(
        r#"uses: ["consa:rescue.ron"], cases: {{ "noisy": (like: "lossy", events: [{events}], expect: ["measure(success, 1)"]) }}"#
    );
    Scene::bare(&fields).case("noisy").seed(1806).run().is_clean();
}

#[test]
fn a_member_who_takes_a_plan_up_again_is_still_willing() {
    let drop = |at, act, times| {
        format!(r#"(at: {at}, happens: Drop(from: "harry", act: "{act}", times: {times}))"#)
    };
    let fields = format!(
        r#"uses: ["consa:lights.ron"], cases: {{ "cut": (like: "party", events: [{}, {}], expect: ["achieved(have_party)"]) }}"#,
        drop(2, "ask_if", 23),
        drop(6, "ask_ref", 25)
    );
    Scene::bare(&fields).case("cut").run().is_clean();
}

#[test]
fn a_loop_whose_rounds_fail_at_once_for_want_of_a_teammate_waits_for_contact() {
    let ask = r#"Try(Do("request(b, work(it, 1))"))"#;
    for again in [format!(r#"While("true", {ask})"#), format!("Repeat(1000000, {ask})")] {
        let run = Scene::new(&format!(
            r#"frames: 400, agents: [(name: "a", intends: [Any([Wait("did(b, it)"), Pause(200), {again}])]), (name: "b")],
            events: [(at: 1, happens: Partition(agents: "b", frames: 60))]"#
        ))
        .run();
        assert!(run.is_clean().of_kind("acted").count() > 0, "{again}");
    }
}
