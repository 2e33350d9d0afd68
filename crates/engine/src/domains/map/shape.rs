//! The shapes that areas are made of. A shape includes its edge.

use std::f64::consts::{PI, TAU};

use glam::DVec2;
use itertools::Itertools;
use serde_json::{Value, json};

/// By how many corners a body goes round a circle.
const ROUNDNESS: u32 = 16;

#[derive(Clone, Debug)]
pub(super) struct Shape {
    outline: Outline,
    /// The corners of the least box that holds it.
    pub(super) bounds: [DVec2; 2],
}

#[derive(Clone, Debug)]
enum Outline {
    Circle(DVec2, f64),
    Polygon(Vec<DVec2>),
}

fn nearest_on([from, to]: [DVec2; 2], point: DVec2) -> DVec2 {
    let (along, square) = (to - from, from.distance_squared(to));
    if square == 0.0 {
        from
    } else {
        from + along * ((point - from).dot(along) / square).clamp(0.0, 1.0)
    }
}

fn bounds_of([a, b]: [DVec2; 2]) -> [DVec2; 2] {
    [a.min(b), a.max(b)]
}

fn overlap(a: [DVec2; 2], b: [DVec2; 2]) -> bool {
    a[0].x <= b[1].x && b[0].x <= a[1].x && a[0].y <= b[1].y && b[0].y <= a[1].y
}

/// Whether the ends of one segment are not both on one side of another's line.
fn straddles(ends: [DVec2; 2], [from, to]: [DVec2; 2]) -> bool {
    let [first, second] = ends.map(|end| (to - from).perp_dot(end - from));
    first * second <= 0.0
}

fn edges(corners: &[DVec2]) -> impl Iterator<Item = [DVec2; 2]> {
    corners.iter().circular_tuple_windows().map(|(&from, &to)| [from, to])
}

impl Shape {
    pub(super) fn circle(centre: DVec2, radius: f64) -> Self {
        Self {
            outline: Outline::Circle(centre, radius),
            bounds: [centre - radius, centre + radius],
        }
    }

    pub(super) fn polygon(corners: Vec<DVec2>) -> Self {
        let bounds = [DVec2::min, DVec2::max].map(|end| corners.iter().copied().reduce(end));
        Self { outline: Outline::Polygon(corners), bounds: bounds.map(Option::unwrap_or_default) }
    }

    pub(super) fn rectangle(a: DVec2, b: DVec2) -> Self {
        Self::polygon(vec![a, DVec2::new(b.x, a.y), b, DVec2::new(a.x, b.y)])
    }

    pub(super) fn middle(&self) -> DVec2 {
        self.bounds[0].midpoint(self.bounds[1])
    }

    pub(super) fn contains(&self, point: DVec2) -> bool {
        overlap(self.bounds, [point; 2]) && self.nearest(point) == point
    }

    /// Its point that is nearest to another.
    pub(super) fn nearest(&self, point: DVec2) -> DVec2 {
        match &self.outline {
            &Outline::Circle(centre, radius) if centre.distance(point) <= radius => point,
            &Outline::Circle(centre, radius) => centre + (point - centre).normalize() * radius,
            Outline::Polygon(corners) => {
                let is_crossed = |&[a, b]: &[DVec2; 2]| {
                    (a.y > point.y) != (b.y > point.y)
                        && point.x < a.x + (point.y - a.y) / (b.y - a.y) * (b.x - a.x)
                };
                if edges(corners).filter(is_crossed).count() % 2 == 1 {
                    return point;
                }
                let gap = |it: &DVec2| it.distance_squared(point);
                let on_edges = edges(corners).map(|edge| nearest_on(edge, point));
                let nearest = on_edges.min_by(|a, b| gap(a).total_cmp(&gap(b)));
                // Rounding must not put a point of the edge outside.
                nearest.filter(|it| gap(it) > 1e-18).unwrap_or(point)
            }
        }
    }

    /// Whether a segment has any point in it.
    #[inline]
    pub(super) fn meets(&self, line: [DVec2; 2]) -> bool {
        overlap(self.bounds, bounds_of(line))
            && match &self.outline {
                &Outline::Circle(centre, radius) => {
                    nearest_on(line, centre).distance_squared(centre) <= radius * radius
                }
                Outline::Polygon(corners) => {
                    let is_met = |edge| {
                        straddles(edge, line)
                            && straddles(line, edge)
                            && overlap(bounds_of(edge), bounds_of(line))
                    };
                    edges(corners).any(is_met) || self.contains(line[0])
                }
            }
    }

    /// The points, just outside it, at which a shortest way round it may turn.
    pub(super) fn turnings(&self, margin: f64) -> Vec<DVec2> {
        match &self.outline {
            &Outline::Circle(centre, radius) => {
                let reach = (radius + margin) / libm::cos(PI / f64::from(ROUNDNESS));
                let angles = (0..ROUNDNESS).map(|n| TAU * f64::from(n) / f64::from(ROUNDNESS));
                angles.map(|angle| centre + DVec2::from_angle(angle) * reach).collect()
            }
            Outline::Polygon(corners) => {
                let outside = |(&before, &corner, &after): (&DVec2, &DVec2, &DVec2)| {
                    let sides = [before, after].map(|it| (corner - it).normalize_or_zero());
                    Some(corner + (sides[0] + sides[1]).try_normalize()? * margin)
                };
                corners.iter().circular_tuple_windows().filter_map(outside).collect()
            }
        }
    }

    pub(super) fn stage(&self) -> Value {
        match &self.outline {
            Outline::Circle(centre, radius) => json!({"at": centre.to_array(), "radius": radius}),
            Outline::Polygon(corners) => {
                json!({"corners": Vec::from_iter(corners.iter().map(DVec2::to_array))})
            }
        }
    }
}
