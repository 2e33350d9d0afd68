//! The flags and lines from which a player finds its place.

use std::sync::LazyLock;

use crate::geometry::{HALF_GOAL, HALF_LENGTH, HALF_WIDTH, PENALTY_AREA, Point, point};

/// How far beyond the lines the outer flags stand, and a player may go.
pub(crate) const MARGIN: f64 = 5.0;

/// The server's 55 flags and goals, each with its name.
pub(crate) static FLAGS: LazyLock<Vec<(String, Point)>> = LazyLock::new(|| {
    let (ends, edges) = ([("l", -1.0), ("r", 1.0)], [("t", -1.0), ("b", 1.0)]);
    let mut flags = vec![("f c".to_owned(), Point::ZERO)];
    let mut put = |name: String, x: f64, y: f64| flags.push((name, point(x, y)));
    for (edge, y) in edges {
        put(format!("f c {edge}"), 0.0, y * HALF_WIDTH);
        put(format!("f {edge} 0"), 0.0, y * (HALF_WIDTH + MARGIN));
    }
    for (end, x) in ends {
        put(format!("g {end}"), x * HALF_LENGTH, 0.0);
        put(format!("f p {end} c"), x * PENALTY_AREA.x, 0.0);
        put(format!("f {end} 0"), x * (HALF_LENGTH + MARGIN), 0.0);
        for (edge, y) in edges {
            put(format!("f {end} {edge}"), x * HALF_LENGTH, y * HALF_WIDTH);
            put(format!("f g {end} {edge}"), x * HALF_LENGTH, y * HALF_GOAL);
            put(format!("f p {end} {edge}"), x * PENALTY_AREA.x, y * PENALTY_AREA.y);
            for along in [10.0, 20.0, 30.0, 40.0, 50.0] {
                put(format!("f {edge} {end} {along}"), x * along, y * (HALF_WIDTH + MARGIN));
            }
            for along in [10.0, 20.0, 30.0] {
                put(format!("f {end} {edge} {along}"), x * (HALF_LENGTH + MARGIN), y * along);
            }
        }
    }
    flags
});

/// Each line's name, and the direction in which one crosses it to leave the pitch.
pub(crate) const LINES: [(&str, f64); 4] = [("r", 0.0), ("b", 90.0), ("l", 180.0), ("t", -90.0)];
