//! Maps: ways, sight and distance against closed forms, and what an agent knows of places.

use crate::scene::{Run, Scene};

/// A wall from (40, 0) to (60, 80) on a square of 100 m, with `a` west of it and `b` east.
const WALLED: &str = r#"size: 100,
    areas: [
        (name: "wall", shape: Box([40, 0], [60, 80]), blocks: [motion, sight, radio]),
        (name: "dock", shape: Circle([90, 10], 5)),
    ],
    bodies: [(at: [10, 40], speed: 2), (when: "Me = b", at: [90, 40])]"#;

fn on_map(map: &str, laws: &str, fields: &str) -> Scene {
    Scene::bare(&format!("domain: Tabletop(map: ({map}), {laws}), {fields}"))
}

fn alone(map: &str, laws: &str, step: &str, expect: &str) -> Run {
    let fields = format!(r#"agents: [(name: "a", intends: [{step}])], expect: [r"{expect}"]"#);
    on_map(map, laws, &fields).run()
}

#[test]
fn a_body_goes_round_a_wall_by_the_shortest_way() {
    // Two sides of 30 by 40, and the 20 m of the wall's end.
    let way = "way([10, 40], [90, 40], M), abs(M - 120) < 0.01, position(a, [90, 40])";
    let run = alone(WALLED, "", r#"Do("go_to([90, 40])")"#, way);
    assert_eq!(run.is_clean().list("acted", "frame"), "61");
}

#[test]
fn a_way_round_a_circle_is_within_a_hundredth_of_tangents_and_an_arc() {
    let map = r#"size: 100, areas: [(name: "pond", shape: Circle([50, 50], 20), blocks: [motion])], bodies: [(at: [10, 50])]"#;
    let exact = "way(a, [90, 50], M), E is 2 * sqrt(1200) + 20 * pi / 3, M >= E, M < 1.01 * E, in_sight(a, [90, 50])";
    alone(map, "", "Pause(1)", exact).is_clean();
}

#[test]
fn a_grid_has_north_at_the_top_and_no_gap_between_cells_that_touch() {
    let map = |rows: &str| {
        format!(
            r##"cell: 10, grid: "{rows}", bodies: [(at: "start")], areas: [
                (name: "wall", shape: Cells("#"), blocks: [motion]), (name: "start", shape: Cells("S")), (name: "goal", shape: Cells("G"))]"##
        )
    };
    let go = r#"Try(Do("go_to(goal)"))"#;
    alone(&map("S # G\n  . # .\r\n\n . . ."), "", go, "position(a, [25, 25])").is_clean();
    let sealed = alone(&map("S.#\n.#.\n#.G"), "", go, "inside(a, start)");
    assert_eq!(sealed.is_clean().list("failed", "cause"), "no_way(goal)");
}

#[test]
fn a_walk_stops_at_an_obstacle_and_keeps_to_the_speed_of_the_body() {
    let inside = r"position(a, P), \+ inside(P, wall), near(P, [10, 40], M), now(T), M =< 2 * T";
    let fields =
        format!(r#"agents: [(name: "a", intends: [Try(Do("walk(50)"))])], expect: [r"{inside}"]"#);
    for run in on_map(WALLED, "", &fields).runs().take(30) {
        assert_eq!(run.is_clean().list("failed", "cause"), "blocked");
    }
}

#[test]
fn near_finds_what_a_search_of_every_pair_does() {
    let map = r#"size: [300, 200], things: [(name: "t", count: 120)]"#;
    let same = r"forall(kind(A, _), (findall(B, near(A, B, 25), Found), position(A, P),
        findall(B, (position(B, Q), B \= A, distance(P, Q, D), D =< 25), Found))), near(t1, _, 60)";
    alone(map, "", "Pause(1)", same).is_clean();
}

#[test]
fn an_agent_goes_where_an_action_needs_it_to_be() {
    let laws = r#"state: "position(box, [80, 70]).",
        actions: [
            (head: "lift(Thing)", requires: "near(Me, Thing, 1)", effects: ["~position(Thing, _)", "has(Me, Thing)"]),
            (head: "drop(Thing)", requires: "has(Me, Thing), inside(Me, dock)", effects: ["position(Thing, Me)"]),
        ]"#;
    let fields = r#"agents: [(name: "a", believes: "position(box, [80, 70]).", intends: [Seq([Do("lift(box)"), Do("drop(box)")])])],
        expect: ["inside(box, dock)"]"#;
    let run = on_map(WALLED, laws, fields).run();
    assert_eq!(
        run.is_clean().list("acted", "action"),
        "go_to(box); lift(box); go_to(dock); drop(box)"
    );
}

#[test]
fn a_teammate_is_where_it_was_last_seen_and_nowhere_until_then() {
    let sense = r#"senses: [(fact: "position(Other, _)", when: "near(Me, Other, 90), in_sight(Me, Other)")]"#;
    let fields = r#"agents: [
            (name: "a", intends: [Seq([Try(Do("go_to(b)")), Do("go_to([50, 95])"), Wait("position(b, _)"), Do("go_to([10, 40])"), Pause(80), Do("go_to(b)")])]),
            (name: "b", intends: [Seq([Pause(60), Do("go_to([90, 90])"), Pause(20), Do("go_to(dock)")])]),
        ],
        expect: ["position(b, [90, 10]), believes(a, position(b, [90, 10]))"]"#;
    let run = on_map(WALLED, sense, fields).run();
    assert_eq!(run.is_clean().list("failed", "cause"), "unknown_place(b)");
    assert_eq!(
        run.of_kind("believed").filter(|it| it["fact"].as_str().unwrap().starts_with('~')).count(),
        0
    );
}

#[test]
fn a_follower_keeps_its_distance_behind_whom_it_sees() {
    let map =
        r#"size: 100, bodies: [(at: [0, 0], speed: 3), (when: "Me = b", at: [20, 0], speed: 1)]"#;
    let fields = r#"agents: [(name: "a", intends: [Try(Within(100, Do("follow(b, 5)")))]), (name: "b", intends: [Do("go_to([80, 0])")])],
        invariants: { "behind": r"\+ near(a, b, 4.99)" }, expect: ["position(a, [75, 0])"]"#;
    on_map(map, r#"senses: [(fact: "position(b, _)")]"#, fields).run().is_clean();
}

#[test]
fn a_speed_follows_the_state() {
    let map = r#"size: 100, bodies: [(at: [0, 0], speed: "4 - 3 * laden(Me)")]"#;
    let laws = r#"actions: [(head: "load", effects: ["laden(Me)"])]"#;
    let run =
        alone(map, laws, r#"Seq([Do("go_to([40, 0])"), Do("load"), Do("go_to([0, 0])")])"#, "true");
    assert_eq!(run.is_clean().list("acted", "frame"), "10; 11; 51");
}

#[test]
fn an_agent_knows_in_the_next_frame_that_it_has_come_into_an_area() {
    let map = r#"size: 1000, areas: [(name: "zone", shape: Box([33.5, 0], [99, 9]))], bodies: [(at: [0, 5])]"#;
    let step = r#"Any([Do("go_to([900, 5])"), Wait("inside(Me, zone)")])"#;
    let run = alone(map, "", step, "position(a, [X, 5]), abs(X - 34) < 1e-6");
    assert_eq!(run.is_clean().of_kind("believed").count(), 2);
}

#[test]
fn a_world_keeps_its_own_meaning_for_a_name_of_the_maps() {
    let fields = r#"rules: "near(tea, cake, 1).", agents: [(name: "a")], expect: [r"findall(X, near(X, _, _), [tea]), in_sight(a, a)"]"#;
    on_map("size: 10", "", fields).run().is_clean();
}

#[test]
fn two_who_are_too_far_apart_share_the_way_unless_one_cannot_move() {
    let map = r#"size: 200, bodies: [(at: [0, 0], speed: 5), (when: "Me = b", at: [145, 0])]"#;
    for (pinned, places) in [("nobody", "[50, 0], [95, 0]"), ("b", "[100, 0], [145, 0]")] {
        let fields = format!(
            r#"agents: [(name: "a"), (name: "b")], teams: [(name: "t", members: ["a", "b"], intends: "job")],
            rules: "pinned({pinned}) :- me({pinned}).",
            plans: [Team(head: "job", body: Role(name: "r", holders: 2, keep: ["within(50, t)"], does: Pause(90)))],
            expect: ["position(a, P), position(b, Q), [P, Q] = [{places}]", "measure(resolved, 1)"]"#
        );
        on_map(map, "", &fields).run().is_clean();
    }
}

#[test]
fn laws_can_be_laid_over_the_battlefield() {
    let fields = r#"domain: Battlefield(
            hills: [(at: [1000, 0], radius: 300, height: 100)],
            vehicles: [(name: "truck", kind: "truck", route: [[2000, 0]], range: 0)],
            quantities: [(fact: "fuel(Pilot, L)", when: "agent(Pilot)", most: 100, rate: "-moving(Pilot)")],
            actions: [(head: "photograph(V)", requires: "in_sight(Me, V)", effects: ["photo(V)"])],
        ),
        agents: [(name: "a", intends: [Seq([
            Try(Within(3, Do("photograph(truck)"))), Do("unmask"), Do("fly_to([0, 1400], high)"), Believe("position(truck, [2000, 0])"), Do("photograph(truck)"),
        ])])],
        expect: ["photo(truck), fuel(a, 90)"]"#;
    assert_eq!(
        Scene::bare(fields).run().is_clean().list("acted", "action").matches("photo").count(),
        1
    );
}

#[test]
fn an_obstacle_is_reached_at_its_edge() {
    alone(WALLED, "", r#"Achieve("near(Me, wall, 3)")"#, "position(a, [X, 40]), X >= 37, X < 40")
        .is_clean();
}
