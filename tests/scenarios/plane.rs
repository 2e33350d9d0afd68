//! The plane, whose edges wrap for all that goes by distance.

use crate::scene::Scene;

/// Defines `gap(A, B, Metres)` on a square of 100 m by trying each image of the second point.
const GAP: &str = r#"domain: Plane(size: 100), rules: "
    gap([X, Y], [U, V], Gap) :- aggregate_all(min(D), (member(I, [-100, 0, 100]), member(J, [-100, 0, 100]),
        D is sqrt((U + I - X) ** 2 + (V + J - Y) ** 2)), Gap).
    apart(A, B, Gap, m) :- position(A, P), position(B, Q), gap(P, Q, Gap).""#;

#[test]
fn the_radio_a_jam_and_distance_all_reach_across_the_edges() {
    let fields = format!(
        r#"{GAP}, frames: 9, settings: {{"radio.range": 40}},
        agents: [(name: "a", believes: "hello.", intends: [Do("shout(b, hello)"), Pause(8)]), (name: "b")],
        events: [(at: 5, happens: Jam(frames: 20, at: [1, 1], radius: 30))],
        expect: [
            r"apart(a, b, Gap, m), (believes(b, hello) -> Gap =< 40 ; Gap > 40)",
            r"position(a, P), gap(P, [1, 1], Gap), (believes(a, jammed(a)) -> Gap =< 30 ; Gap > 30)",
            "position(a, P), position(b, Q), distance(P, Q, D), gap(P, Q, Gap), abs(D - Gap) < 1e-9",
        ]"#
    );
    for run in Scene::bare(&fields).runs().take(60) {
        assert_eq!(run.unmet, [""; 0]);
    }
}

#[test]
fn an_agent_believes_of_everyone_who_is_too_near_that_it_is() {
    let fields = format!(
        r#"{GAP}, frames: 3, agents: [(name: "w", count: 40, intends: [Do("stand")])],
        plans: [Team(head: "stand", body: Role(name: "r", keep: ["clear_of(30)"], does: Wait("breach(Me, _, nobody)")))],
        expect: [r"forall((agent(A), agent(B), A \= B, apart(A, B, Gap, m)), (believes(A, breach(A, _, B)) -> Gap < 30 ; Gap >= 30))"]"#
    );
    assert_eq!(Scene::bare(&fields).run().unmet, [""; 0]);
}
