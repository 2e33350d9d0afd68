//! Hills, and what they hide.

use consa_engine::{Medium, Position, Spot, Target};
use consa_logic::Point;

/// Level ground with hills on it.
#[derive(Debug, Default)]
pub(crate) struct Terrain {
    pub(crate) hills: Vec<Hill>,
    pub(crate) blocks_radio: bool,
}

/// A paraboloid, so that whether it cuts a line has a closed form.
#[derive(Debug)]
pub(crate) struct Hill {
    pub(crate) centre: Position,
    pub(crate) radius: f64,
    pub(crate) height: f64,
}

/// A point at some height above the ground.
pub(crate) type Viewpoint = (Position, f64);

impl Hill {
    /// The surface's height, which is negative beyond the radius.
    fn surface(&self, Position([x, y]): Position) -> f64 {
        let [dx, dy] = [x - self.centre.0[0], y - self.centre.0[1]];
        self.height * (1.0 - (dx * dx + dy * dy) / (self.radius * self.radius))
    }

    /// Whether the hill rises above the line between two points at the given altitudes.
    fn blocks(&self, (from, low): (Position, f64), (to, high): (Position, f64)) -> bool {
        // The surface's height over the line is `start + slope·t − bend·t²`, for t from 0 to 1.
        let (start, end) = (self.surface(from) - low, self.surface(to) - high);
        let length = from.distance(to) / self.radius;
        let bend = self.height * length * length;
        let slope = end - start + bend;
        let peak = if bend > 0.0 { (slope / (2.0 * bend)).clamp(0.0, 1.0) } else { 0.0 };
        start + (slope - bend * peak) * peak > 0.0
    }
}

impl Terrain {
    fn ground(&self, position: Position) -> f64 {
        self.hills.iter().map(|hill| hill.surface(position)).fold(0.0, f64::max)
    }

    /// Whether each of two points can be seen from the other.
    pub(crate) fn is_clear(&self, a: Viewpoint, b: Viewpoint) -> bool {
        let [a, b] = [a, b].map(|(position, height)| (position, self.ground(position) + height));
        !self.hills.iter().any(|hill| hill.blocks(a, b))
    }
}

impl consa_engine::Terrain for Terrain {
    fn is_clear(&self, medium: Medium, from: Spot, to: Spot) -> bool {
        let [from, to] = [from, to].map(|spot| (Position(spot.point), spot.height));
        let may_block = medium == Medium::Sight || medium == Medium::Radio && self.blocks_radio;
        !may_block || self.is_clear(from, to)
    }

    fn length_of_way(&self, from: Point, to: Target) -> Option<f64> {
        let Target::Point(to) = to else { return None };
        Some(Position(from).distance(Position(to)))
    }
}

#[cfg(test)]
mod tests {
    use approx::assert_relative_eq;
    use consa_engine::Luck;
    use consa_logic::Frame;

    use super::*;

    #[test]
    fn the_ground_follows_the_highest_hill() {
        let hill = |x, height| Hill { centre: Position([x, 0.0]), radius: 100.0, height };
        let terrain =
            Terrain { hills: vec![hill(0.0, 80.0), hill(60.0, 40.0)], ..Terrain::default() };
        for (x, height) in [(0.0, 80.0), (50.0, 60.0), (110.0, 30.0), (500.0, 0.0)] {
            assert_relative_eq!(terrain.ground(Position([x, 0.0])), height);
        }
    }

    #[test]
    fn sight_lines_agree_with_walking_along_them() {
        let mut blocked = 0;
        for case in 0..2_000 {
            let draw =
                |index, most: f64| most * Luck(1).uniform("test", Frame(case), [index, 0, 0]);
            let place = |index| Position([draw(index, 3_000.0), draw(index + 1, 3_000.0)]);
            let hills = [0, 4, 8].map(|n| Hill {
                centre: place(n),
                radius: 200.0 + draw(n + 2, 600.0),
                height: draw(n + 3, 200.0),
            });
            let (terrain, a, b) = (
                Terrain { hills: hills.into(), ..Terrain::default() },
                (place(20), 1.0 + draw(22, 100.0)),
                (place(23), 1.0 + draw(25, 100.0)),
            );
            let between = |from: f64, to: f64, t: f64| from + (to - from) * t;
            let clearance = |t| {
                let here = Position([0, 1].map(|axis| between(a.0.0[axis], b.0.0[axis], t)));
                between(terrain.ground(a.0) + a.1, terrain.ground(b.0) + b.1, t)
                    - terrain.ground(here)
            };
            let least = (0..=1_000)
                .map(|step| clearance(f64::from(step) / 1_000.0))
                .fold(f64::MAX, f64::min);
            assert!(least.abs() < 0.05 || terrain.is_clear(a, b) == (least > 0.0), "case {case}");
            blocked += u32::from(least < 0.0);
        }
        assert!((300..1_700).contains(&blocked), "{blocked} lines were blocked");
    }
}
