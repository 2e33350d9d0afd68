//! Planning for preconditions that are not met.

use std::collections::{BTreeMap, VecDeque};

use rand::{Rng, SeedableRng};
use rand_pcg::Pcg64;

use crate::scene::Scene;

/// What an agent that sees every one of `senses` does about `intends`.
fn deeds(state: &str, actions: &str, senses: &[&str], intends: &str, fields: &str) -> String {
    let senses: String = senses.iter().map(|fact| format!("(fact: {fact:?}),")).collect();
    let domain =
        format!("domain: Tabletop(state: {state:?}, actions: [{actions}], senses: [{senses}])");
    let world = format!(r#"{domain}, agents: [(name: "ada", intends: [{intends}])], {fields}"#);
    Scene::new(&world).run().is_clean().list("acted", "action")
}

#[test]
fn a_walk_through_random_rooms_is_as_short_as_breadth_first_search_makes_it() {
    let go =
        r#"(head: "go(To)", requires: "at(From), door(From, To)", effects: ["~at(_)", "at(To)"])"#;
    let mut lengths = Vec::new();
    for seed in 0..60 {
        let mut rng = Pcg64::seed_from_u64(seed);
        let doors: Vec<(u32, u32)> =
            (0..22).map(|_| (rng.random_range(0..12), rng.random_range(0..12))).collect();
        let (mut distance, mut queue) = (BTreeMap::from([(0, 0)]), VecDeque::from([0]));
        while let Some(room) = queue.pop_front() {
            for &(_, next) in doors.iter().filter(|door| door.0 == room) {
                if !distance.contains_key(&next) {
                    distance.insert(next, distance[&room] + 1);
                    queue.push_back(next);
                }
            }
        }
        let rules: String =
            doors.iter().map(|(from, to)| format!("door({from}, {to}). ")).collect();
        let walk = deeds(
            "at(0).",
            go,
            &["at(_)"],
            r#"Try(Within(30, Achieve("at(11)")))"#,
            &format!("rules: {rules:?}"),
        );
        assert_eq!(
            walk.matches("go(").count(),
            distance.get(&11).copied().unwrap_or(0),
            "seed {seed}: {walk}"
        );
        lengths.extend(distance.get(&11).copied());
    }
    assert!(lengths.len() < 60 && lengths.iter().any(|&length| length >= 5), "{lengths:?}");
}

#[test]
fn subgoals_that_undo_each_other_are_reached_all_the_same() {
    // Sussman's anomaly.
    let actions = r#"
        (head: "unstack(X)", requires: "on(X, Y), clear(X)", effects: ["~on(X, Y)", "down(X)", "clear(Y)"]),
        (head: "stack(X, Y)", requires: "clear(X), down(X), clear(Y), X \\= Y", effects: ["on(X, Y)", "~down(X)", "~clear(Y)"]),
        (head: "admire", requires: "on(a, b), on(b, c)", effects: ["proud"])"#;
    let state = "on(c, a). down(a). down(b). clear(c). clear(b).";
    let done =
        deeds(state, actions, &["on(_, _)", "down(_)", "clear(_)"], r#"Achieve("proud")"#, "");
    assert!(done.ends_with("stack(b,c); stack(a,b); admire"), "{done}");
}

const TEA: &str = r#"
    (head: "brew", requires: "hot", effects: ["tea"], utility: 2),
    (head: "buy", effects: ["tea"], utility: "param(shop)"),
    (head: "boil", requires: "full", effects: ["boiled", "~quiet"]),
    (head: "fill", effects: ["full"])"#;

fn tea(shop: u32, intends: &str) -> String {
    let fields = format!(r#"params: {{ "shop": {shop} }}, rules: "hot :- boiled.""#);
    deeds("quiet.", TEA, &["quiet"], intends, &fields)
}

#[test]
fn a_route_runs_through_rules_and_is_ranked_by_its_last_step() {
    assert_eq!(tea(1, r#"Achieve("tea")"#), "fill; boil; brew");
    assert_eq!(tea(3, r#"Achieve("tea")"#), "buy");
    assert_eq!(tea(3, r#"Achieve("hot")"#), "fill; boil");
}

#[test]
fn an_intended_action_is_prepared_for_too() {
    assert_eq!(tea(3, r#"Do("brew")"#), "fill; boil; brew");
}

#[test]
fn no_route_undoes_a_goal_that_is_maintained() {
    assert_eq!(tea(1, r#"Maintain("quiet", Achieve("tea"))"#), "buy");
}

#[test]
fn a_step_whose_effect_does_not_come_is_taken_again_before_the_next() {
    let actions = r#"(head: "strike", maybe: [(chance: 0.2, effects: ["lit"])]), (head: "cook", requires: "lit", effects: ["fed"])"#;
    let done = deeds("", actions, &[], r#"Achieve("fed")"#, "");
    assert!(
        done.starts_with("strike; strike")
            && done.ends_with("strike; cook")
            && done.matches("cook").count() == 1,
        "{done}"
    );
}

#[test]
fn a_precondition_that_only_a_teammate_can_meet_is_asked_of_it() {
    let world = r#"domain: Tabletop(actions: [
            (head: "unlock", requires: "can(Me, unlock)", effects: ["open"]), (head: "enter", requires: "open", effects: ["inside(Me)"]),
        ]),
        rules: "can(bo, unlock). ~can(ada, unlock).",
        agents: [(name: "ada", intends: [Achieve("inside(Me)")]), (name: "bo")]"#;
    let run = Scene::new(world).run();
    assert_eq!(run.is_clean().list("acted", "agent action"), "bo unlock; ada enter");
    assert_eq!(run.list("said", "act"), "request; agree; inform");
}

/// A robot on a grid of `side` by `side` rooms, with no door into the room `walled`.
fn grid(side: u32, walled: &str, effects: &str) -> Scene {
    Scene::bare(&format!(
        r#"rules: r"
            door(r(X, Y), To) :- member(DX-DY, [1-0, 0-1, -1-0, 0- -1]), X2 is X + DX, Y2 is Y + DY,
                between(1, {side}, X2), between(1, {side}, Y2), To = r(X2, Y2), To \= {walled}.",
        believes: "at(r(1, 1)). steps(0).",
        domain: Tabletop(state: "at(r(1, 1)). steps(0).", actions: [
            (head: "go(To)", requires: "at(From), door(From, To), steps(N)", effects: ["~at(From)", "at(To)", {effects}]),
        ]),
        agents: [(name: "robot", intends: [Achieve("at(r({side}, {side}))")])]"#
    ))
}

#[test]
fn a_route_of_any_length_is_found_and_is_the_shortest() {
    assert_eq!(grid(12, "none", "").run().is_clean().of_kind("acted").count(), 22);
}

#[test]
fn a_goal_with_no_route_is_waited_on_and_an_endless_search_is_an_error() {
    assert_eq!(grid(6, "r(6, 6)", "").run().ending, consa_engine::Ending::Stalled);
    let counting =
        grid(6, "r(6, 6)", r#""~steps(N)", "steps(N + 1)""#).set("reasoner.steps=100000");
    let error = counting.episode().step().unwrap_err().to_string();
    assert!(error.contains("runaway planning: no verdict within 200 states"), "{error}");
}

#[test]
fn a_route_that_time_or_an_event_opens_is_taken_at_once() {
    let acts_at = |open: &str| {
        let fields = format!(
            r#"{open}, believes: "coins(0).", agents: [(name: "ada", intends: [Achieve("inside")])],
            domain: Tabletop(state: "coins(0).", senses: [(fact: "lit")], actions: [
                (head: "earn", requires: "coins(N)", effects: ["~coins(N)", "coins(N + 1)"]),
                (head: "enter", requires: "coins(N), N >= 0, open", effects: ["inside"]),
            ])"#
        );
        Scene::bare(&fields).run().is_clean().list("acted", "frame action")
    };
    assert_eq!(
        acts_at(r#"rules: "open :- lit.", events: [(at: 30, happens: Change("lit"))]"#),
        "30 enter"
    );
    assert_eq!(acts_at(r#"rules: "open :- now(T), T > 30.""#), "31 enter");
}

#[test]
fn a_goal_that_will_never_hold_is_impossible_however_that_is_put() {
    for never in ["always(~dry)", "~eventually(dry)"] {
        let fields = format!(
            r#"rules: "{never} :- sunk.", agents: [(name: "a", believes: "sunk.", intends: [Achieve("dry")])]"#
        );
        assert_eq!(Scene::new(&fields).run().list("gave_up", "frame"), "1", "{never}");
    }
}
