//! Auctions, against what auction theory says of each mechanism.

use expect_test::expect;
use rand::{Rng, SeedableRng};
use rand_pcg::Pcg32;

use crate::scene::{Run, Scene};

const MECHANISMS: [&str; 5] = ["english", "dutch", "japanese", "first_price", "vickrey"];

fn auction(mechanism: &str, values: &[i64], more: &str) -> Scene {
    let values = format!("{values:?}").replace(' ', "");
    Scene::shipped("auction").set(&format!("mechanism={mechanism} values={values} {more}"))
}

/// The winner, from 1, and its price.
fn sale(run: &Run) -> (usize, i64) {
    (run.is_finished().measure("winner") as usize, run.measure("price") as i64)
}

fn outcome(run: &Run) -> String {
    run.is_finished().list("closed", "outcome")
}

#[test]
fn each_mechanism_sells_as_its_theory_says() {
    let mut random = Pcg32::seed_from_u64(1);
    for _ in 0..30 {
        let values: Vec<i64> =
            (0..random.random_range(1..6)).map(|_| random.random_range(5..40)).collect();
        let (step, reserve) =
            (random.random_range(1..5), [0, random.random_range(1..30)][random.random_range(0..2)]);
        let mut sorted = values.clone();
        sorted.sort_by_key(|value| -value);
        let (top, second) = (sorted[0], sorted.get(1).copied().unwrap_or(0));
        let first_at = |least: i64| values.iter().position(|&value| value >= least).unwrap() + 1;
        for mechanism in MECHANISMS {
            let more = format!("increment={step} reserve={reserve} start=50");
            let (winner, price) = sale(&auction(mechanism, &values, &more).run());
            let about = format!("{mechanism} {values:?} {more}: {winner} at {price}");
            let clock = (0..=50).rev().step_by(step as usize).find(|&price| price <= top);
            match mechanism {
                _ if top < reserve => assert_eq!((winner, price), (0, 0), "{about}"),
                "dutch" => {
                    let sold = clock.filter(|&price| price >= reserve);
                    assert_eq!(
                        (winner, price),
                        sold.map_or((0, 0), |price| (first_at(price), price)),
                        "{about}"
                    )
                }
                "first_price" => assert_eq!((winner, price), (first_at(top), top), "{about}"),
                "vickrey" => {
                    assert_eq!((winner, price), (first_at(top), second.max(reserve)), "{about}")
                }
                _ => {
                    assert!(
                        values[winner - 1] > top - step
                            && (reserve..=values[winner - 1]).contains(&price),
                        "{about}"
                    );
                    assert!((price - second.max(reserve)).abs() <= step, "{about}");
                }
            }
        }
    }
}

#[test]
fn ties_go_to_the_first_received_and_then_to_the_earlier_agent() {
    let table = |values: &[i64]| {
        MECHANISMS
            .map(|mechanism| {
                format!("{mechanism} {:?}", sale(&auction(mechanism, values, "").run()))
            })
            .join(", ")
    };
    expect!["english (3, 7), dutch (2, 7), japanese (2, 7), first_price (2, 7), vickrey (2, 7)"]
        .assert_eq(&table(&[3, 7, 7]));
    expect!["english (1, 7), dutch (1, 7), japanese (1, 7), first_price (1, 7), vickrey (1, 7)"]
        .assert_eq(&table(&[7, 7, 7]));
    expect!["english (1, 1), dutch (1, 7), japanese (1, 1), first_price (1, 7), vickrey (1, 0)"]
        .assert_eq(&table(&[7]));
    expect!["english (0, 0), dutch (0, 0), japanese (0, 0), first_price (0, 0), vickrey (0, 0)"]
        .assert_eq(&table(&[]));
    // The third's bid is in before the second's, which waits for the last moment.
    assert_eq!(
        sale(&auction("vickrey", &[3, 7, 7], "strategies=[truthful,sniping]").run()),
        (3, 7)
    );
}

#[test]
fn a_buy_it_out_bid_ends_it_in_the_frame_that_it_arrives() {
    for strategies in ["[]", "[truthful,truthful,eager]"] {
        let run = auction(
            "english",
            &[10, 50, 80],
            &format!("buy_it_out=30 increment=4 strategies={strategies}"),
        )
        .run();
        let last_bid = run.of_kind("said").filter(|said| said["act"] == "bid").last().unwrap();
        assert_eq!(sale(&run).1, 30);
        assert_eq!(
            run.list("closed", "frame"),
            (last_bid["frame"].as_u64().unwrap() + 1).to_string()
        );
    }
}

#[test]
fn several_items_go_to_the_highest_values_and_no_more_are_sold() {
    let sold = |mechanism, items| {
        outcome(&auction(mechanism, &[4, 9, 7, 2], &format!("items={items} start=12")).run())
    };
    expect![[r#"
        english [sold(bidder3,1,4),sold(bidder2,1,4)]
        dutch [sold(bidder2,1,9),sold(bidder3,1,7)]
        japanese [sold(bidder2,1,5),sold(bidder3,1,5)]
        first_price [sold(bidder2,1,9),sold(bidder3,1,7)]
        vickrey [sold(bidder2,1,4),sold(bidder3,1,4)]
    "#]]
    .assert_eq(
        &MECHANISMS.map(|mechanism| format!("{mechanism} {}\n", sold(mechanism, 2))).concat(),
    );
    for mechanism in MECHANISMS {
        assert_eq!(sold(mechanism, 6).matches("sold").count(), 4, "{mechanism}");
    }
}

#[test]
fn the_japanese_clock_takes_a_bid_from_everyone_still_in_at_each_price() {
    let values: Vec<i64> = (1..=12).map(|n| 10 * n).collect();
    let run = auction("japanese", &values, "").run();
    assert_eq!(sale(&run), (12, 111));
    assert_eq!(run.measure("bids") as i64, values[..11].iter().sum::<i64>() + 111);
}

#[test]
fn on_a_bad_radio_no_bid_counts_twice_and_host_and_winners_agree() {
    for mechanism in MECHANISMS {
        let scene = auction(
            mechanism,
            &[6, 12, 9, 12],
            "items=2 radio.loss=0.2 radio.duplicate=0.3 radio.delay=3",
        );
        for run in scene.runs().take(12) {
            let outcome = outcome(&run);
            assert_eq!(run.measure("sold"), 2.0, "{}", run.transcript);
            let bids = run.of_kind("said").filter(|said| said["act"] == "bid");
            let mut made: Vec<String> = bids
                .map(|bid| {
                    format!("{},{}", bid["agent"], bid["content"])
                        .replace('"', "")
                        .replace("offer(lot,", "")
                })
                .collect();
            let booked = run
                .of_kind("believed")
                .filter_map(|belief| belief["fact"].as_str()?.strip_prefix("bid(lot,"));
            let booked: Vec<&str> = booked.map(|rest| rest.split_once(',').unwrap().1).collect();
            assert_eq!(run.measure("bids") as usize, booked.len());
            for bid in booked {
                made.remove(
                    made.iter()
                        .position(|made| made == bid)
                        .expect("each booked bid was made, and is booked once"),
                );
            }
            for winner in
                (1..=4).map(|n| format!("bidder{n}")).filter(|name| outcome.contains(name))
            {
                let believed = format!("{winner} result(lot,{outcome})");
                assert!(
                    run.list("believed", "agent fact").contains(&believed),
                    "{}",
                    run.transcript
                );
            }
        }
    }
}

const MARKET: &str = r#"uses: ["consa:protocols/service.ron", "consa:mechanisms/english.ron", "consa:mechanisms/dutch.ron", "consa:mechanisms/vickrey.ron", "consa:mechanisms/first_price.ron"],"#;

#[test]
fn auctions_run_at_once_each_with_a_host_of_its_own() {
    let run = Scene::new(&format!(r#"{MARKET}
        agents: [
            (name: "seller", intends: [ForAll("member(A - M, [cup - english, jug - vickrey, urn - english])",
                Do("auction_through(service, A, M, [expects = 2], _)"))]),
            (name: "service"),
            (name: "host", count: 2, facts: "hosts_auctions(Me)."),
            (name: "ann", believes: "worth(cup, 1, 5). worth(jug, 1, 3). worth(urn, 1, 2).", intends: [Do("shop")]),
            (name: "bo", believes: "worth(cup, 1, 2). worth(jug, 1, 8). worth(urn, 1, 1).", intends: [Do("shop")]),
            (name: "idler", intends: [Seq([Pause(3), Do("browse(service, All)"), Believe("saw(All)")])]),
        ],
        plans: [Plan(head: "shop", body: ForAll("worth(A, _, _)", Do("bid_through(service, A, truthful, _)")))],
        expect: ["believes(idler, saw([listing(cup, host1, english), listing(jug, host2, vickrey)]))"],
    "#)).run();
    expect!["host2 jug [sold(bo,1,3)]; host1 cup [sold(ann,1,3)]; host2 urn [sold(ann,1,1)]"]
        .assert_eq(&run.is_clean().list("closed", "agent auction outcome"));
}

/// One host, and a bidder `ann` with these beliefs and this step.
fn stall(auctions: &str, believes: &str, step: &str, more: &str) -> Run {
    Scene::new(&format!(r#"{MARKET} {more}
        agents: [(name: "host", intends: [{auctions}]), (name: "ann", believes: "{believes}", intends: [{step}])],
    "#)).run()
}

#[test]
fn a_budget_holds_across_auctions_that_run_at_once() {
    let each = |step: &str| format!(r#"ForAll("member(A, [cup, jug, urn])", Do("{step}"))"#);
    let auctions = each("run_auction(A, english, [reserve = 4, expects = 1], _)");
    let run = stall(
        &auctions,
        "worth(cup, 1, 9). worth(jug, 1, 9). worth(urn, 1, 9).",
        &each("bid_in(A, host, budget(10), _)"),
        "",
    );
    assert_eq!(outcome(&run), "[]; [sold(ann,1,4)]; [sold(ann,1,4)]");
}

#[test]
fn a_dutch_buyer_takes_several_units_and_never_the_same_twice() {
    let auction =
        r#"Do("run_auction(eggs, dutch, [items = 5, start = 9, tick = 1, expects = 1], _)")"#;
    let run = stall(auction, "worth(eggs, 3, 7).", r#"Do("bid_in(eggs, host, truthful, _)")"#, "");
    assert_eq!(outcome(&run), "[sold(ann,3,6)]");
    assert!(run.transcript.contains("crossed"), "{}", run.transcript);
}

#[test]
fn a_strategy_cannot_make_a_bid_that_the_mechanism_forbids() {
    let rules = r#"rules: "strategy(cheap). offer(cheap, _, 1, 1). quits(cheap, _).","#;
    let run = stall(
        r#"Do("run_auction(cup, vickrey, [reserve = 4, expects = 1], _)")"#,
        "worth(cup, 1, 9).",
        r#"Do("bid_in(cup, host, cheap, _)")"#,
        rules,
    );
    run.reads(expect![[r#"
        1  ann -> host: Count me in for cup.
        2  host -> ann: Cup is open. The rules are Vickrey, with reserve 4, expects 1, notice 80, items 1 and deadline 80.
        3  ann [does not bid 1 for cup, which its strategy cheap calls for and the rules forbid]
        3  ann -> host: I am out of cup.
        4  host -> ann: Understood.
    "#]]);
}

#[test]
fn mistakes_in_calling_an_auction_fail_with_their_reason() {
    let calls = [
        "run_auction(cup, candle, [], _)",
        "run_auction(cup, vickrey, [increment = 2], _)",
        "run_auction(cup, english, [increment = 0.5], _)",
        "run_auction(cup, english, reserve, _)",
        "bid_in(cup, ann, cunning, _)",
        "bid_in(cup, ann, truthful, _)",
    ];
    let run = stall(&calls.map(|call| format!(r#"Do("{call}")"#)).join(", "), "", "", "");
    run.reads(expect![[r#"
        1  host [gives up: there is no mechanism called candle]
        1  host [gives up: Vickrey has no term called increment]
        1  host [gives up: cup cannot be held with increment 0.5]
        1  host [gives up: cup cannot be held with reserve]
        1  host [gives up: there is no strategy called cunning]
        1  host -> ann: Count me in for cup.
        2  ann -> host: I cannot register you for cup: there is no such auction.
        3  host [gives up: there is no such auction]
    "#]]);
}

#[test]
fn either_side_may_drop_out_or_be_lost() {
    let (hold, bid) = (
        r#"Do("run_auction(cup, english, [expects = 1], _)")"#,
        r#"Do("bid_in(cup, host, truthful, _)")"#,
    );
    let worth = "worth(cup, 1, 9).";
    assert_eq!(outcome(&stall(&format!("Within(10, {hold})"), worth, bid, "")), "[]");
    let leaves = stall(hold, worth, &format!("Within(10, {bid})"), "");
    assert!(leaves.list("said", "agent act").contains("ann fold"));
    assert_eq!(outcome(&leaves), "[sold(ann,1,1)]", "a bid stands");
    let lost = stall(hold, worth, bid, r#"events: [(at: 10, happens: Destroy("host"))],"#);
    assert_eq!(lost.is_finished().list("gave_up", "agent cause"), "ann absent(host)");
}

#[test]
fn nobody_joins_a_japanese_auction_once_the_price_has_risen() {
    let run = auction("japanese", &[30, 40, 90], "arrivals=[0,0,20]").run();
    assert_eq!(
        (sale(&run), run.list("gave_up", "agent cause").as_str()),
        ((2, 31), "bidder3 not_admitted")
    );
}

#[test]
fn a_strategy_with_its_own_offers_waits_and_a_share_is_exact() {
    let hold = r#"Do("run_auction(cup, first_price, [expects = 1], _)")"#;
    let late = r#"rules: "strategy(late). offer(late, _, 7, 1) :- ready.","#;
    let steps = r#"Do("bid_in(cup, host, late, _)"), Seq([Pause(9), Believe("ready")])"#;
    assert_eq!(outcome(&stall(hold, "", steps, late)), "[sold(ann,1,7)]");
    let shade = r#"Do("bid_in(cup, host, shading(0.57), _)")"#;
    assert_eq!(outcome(&stall(hold, "worth(cup, 1, 100).", shade, "")), "[sold(ann,1,57)]");
}

#[test]
fn one_whose_bids_were_all_refused_is_done_when_it_folds() {
    let run = auction("english", &[9, 9, 9], "").run();
    assert!(run.is_finished().summary.frames < 100, "{}", run.transcript);
}

#[test]
fn nobody_waits_for_an_auction_that_cannot_be_held() {
    let run = Scene::bare(r#"uses: ["consa:protocols/service.ron", "consa:mechanisms/english.ron"],
            rules: "hosts_auctions(host).", events: [(at: 1, happens: Destroy("host"))],
            agents: [(name: "desk"), (name: "host"),
                (name: "ann", intends: [Do("auction_through(desk, cup, english, [], _)"), Do("auction_through(desk, jug, english, [], _)")]),
                (name: "bo", intends: [Do("look_up(desk, jug, _)")])],
        "#).run();
    assert_eq!(run.is_finished().list("gave_up", "agent"), "ann; ann; bo");
}

#[test]
fn a_step_fails_if_the_outcome_is_not_like_the_one_that_it_names() {
    let hold = r#"Do("run_auction(cup, first_price, [expects = 1], [])")"#;
    let bid = r#"Do("bid_in(cup, host, truthful, [sold(host, _, _)])")"#;
    let run = stall(hold, "worth(cup, 1, 7).", bid, "");
    assert_eq!(run.list("gave_up", "agent"), "host; ann");
}
