//! A map's areas, and the shortest ways among its obstacles.

use std::sync::OnceLock;

use consa_logic::{Point, Space, Sym};
use glam::DVec2;
use itertools::Itertools;
use pathfinding::directed::astar::astar;
use serde_json::{Value, json};

use super::shape::Shape;
use crate::world::terrain::{Medium, Spot, Target, Terrain};

/// How many points are tried before an area is taken to have no room.
const TRIES: u32 = 1_000;
/// What can be blocked, by name.
pub(super) const MEDIA: [(&str, Medium); 3] =
    [("motion", Medium::Motion), ("sight", Medium::Sight), ("radio", Medium::Radio)];

/// One shape of an area.
#[derive(Debug)]
pub(super) struct Patch {
    pub(super) area: Sym,
    pub(super) shape: Shape,
    pub(super) blocks: Vec<Medium>,
}

#[derive(Debug)]
pub(super) struct Chart {
    pub(super) size: DVec2,
    pub(super) space: Space,
    names: Vec<Sym>,
    patches: Vec<Patch>,
    /// For each medium: the shapes that block it.
    obstacles: [Vec<Shape>; 3],
    /// The points at which a shortest way may turn.
    turnings: Vec<Turning>,
}

#[derive(Debug)]
struct Turning {
    at: DVec2,
    /// The others that a body can go straight to, once that has been needed.
    next: OnceLock<Vec<usize>>,
}

/// The points that a body goes through, from the last back to the first after its start.
pub(super) type Legs = Vec<DVec2>;

impl Chart {
    pub(super) fn new(size: DVec2, wraps: bool, patches: Vec<Patch>) -> Self {
        let obstacles = MEDIA.map(|(_, medium)| {
            let blocking = patches.iter().filter(|patch| patch.blocks.contains(&medium));
            Vec::from_iter(blocking.map(|patch| patch.shape.clone()))
        });
        let names = patches.iter().map(|patch| patch.area).unique().collect();
        let space = if wraps { Space::Torus(size.x) } else { Space::Flat };
        let mut chart = Self { size, space, names, patches, obstacles, turnings: Vec::new() };
        let walls = chart.obstacles[Medium::Motion as usize].iter();
        let turnings = walls.flat_map(|wall| wall.turnings(chart.margin()));
        let turnings = turnings.filter(|&at| chart.is_free(at));
        chart.turnings = turnings.map(|at| Turning { at, next: OnceLock::new() }).collect();
        chart
    }

    pub(super) fn blocks(&self, medium: Medium) -> bool {
        !self.obstacles[medium as usize].is_empty()
    }

    /// Whether a body can stand at a point.
    pub(super) fn is_free(&self, point: DVec2) -> bool {
        point.cmpge(DVec2::ZERO).all()
            && point.cmple(self.size).all()
            && !self.obstacles[Medium::Motion as usize].iter().any(|wall| wall.contains(point))
    }

    pub(super) fn is_open(&self, medium: Medium, line: [DVec2; 2]) -> bool {
        !self.obstacles[medium as usize].iter().any(|obstacle| obstacle.meets(line))
    }

    fn shapes_of(&self, area: Sym) -> impl Iterator<Item = &Shape> + Clone {
        self.patches.iter().filter(move |patch| patch.area == area).map(|patch| &patch.shape)
    }

    /// A free point, drawn evenly from an area or from the whole map.
    pub(super) fn somewhere(&self, area: Option<Sym>, draw: &dyn Fn(u32) -> f64) -> Option<DVec2> {
        let whole = [Shape::rectangle(DVec2::ZERO, self.size)];
        let shapes = area.map_or(Vec::from_iter(&whole), |area| self.shapes_of(area).collect());
        let extent = |shape: &Shape| (shape.bounds[1] - shape.bounds[0]).element_product();
        let total: f64 = shapes.iter().map(|shape| extent(shape)).sum();
        (0..TRIES).find_map(|attempt| {
            let [x, y, share] = [0, 1, 2].map(|index| draw(3 * attempt + index));
            let mut left = share * total;
            let is_chosen = |shape: &&&Shape| {
                left -= extent(shape);
                left <= 0.0
            };
            let shape = shapes.iter().find(is_chosen)?;
            let point = shape.bounds[0] + (shape.bounds[1] - shape.bounds[0]) * DVec2::new(x, y);
            (shape.contains(point) && self.is_free(point)).then_some(point)
        })
    }

    /// The middle of a shape, or if a body cannot stand there, a point near it at which one can.
    fn anchor(&self, shape: &Shape) -> Option<DVec2> {
        let (middle, [low, high]) = (shape.middle(), shape.bounds);
        let is_fit = |&point: &DVec2| shape.contains(point) && self.is_free(point);
        let shares = (1..16).map(|n| f64::from(n) / 16.0);
        let lattice = shares.clone().cartesian_product(shares);
        let others = lattice.map(|(x, y)| low + (high - low) * DVec2::new(x, y));
        let nearest = || {
            others.filter(is_fit).min_by(|a, b| a.distance(middle).total_cmp(&b.distance(middle)))
        };
        Some(middle).filter(is_fit).or_else(nearest)
    }

    /// Where a body that is sent to a shape may end: at its anchor, or beside it if it is an obstacle.
    fn landings(&self, shape: &Shape, from: DVec2) -> Vec<DVec2> {
        self.anchor(shape).map(|anchor| vec![anchor]).unwrap_or_else(|| {
            let (edge, margin) = (shape.nearest(from), self.margin());
            let beside = edge + (from - edge).normalize_or_zero() * margin;
            shape.turnings(margin).into_iter().chain([beside]).collect()
        })
    }

    /// How far a body stays from an obstacle.
    fn margin(&self) -> f64 {
        self.size.max_element() * 1e-6
    }

    /// The shortest way to a target, with its length.
    pub(super) fn way(&self, from: DVec2, target: Target) -> Option<(Legs, f64)> {
        let mut goals = match target {
            Target::Point(point) => return self.way_to(from, point.into()),
            Target::Area(area) => {
                Vec::from_iter(self.shapes_of(area).flat_map(|it| self.landings(it, from)))
            }
        };
        let direct = |goal: DVec2| self.space.distance(from.into(), goal.into());
        goals.sort_by(|&a, &b| direct(a).total_cmp(&direct(b)));
        goals.into_iter().fold(None, |best: Option<(Legs, f64)>, goal| {
            let beats = |length| best.as_ref().is_none_or(|best| length < best.1);
            let way = beats(direct(goal)).then(|| self.way_to(from, goal)).flatten();
            way.filter(|way| beats(way.1)).or(best)
        })
    }

    /// A* over the turnings that are in a straight line from each other.
    fn way_to(&self, from: DVec2, to: DVec2) -> Option<(Legs, f64)> {
        let to = DVec2::from(self.space.wrapped(to.into()));
        let is_straight = |a, b| self.is_open(Medium::Motion, [a, b]);
        if !self.is_free(to) {
            return None;
        } else if is_straight(from, to) {
            return Some((vec![to], self.space.distance(from.into(), to.into())));
        }
        let (start, end) = (self.turnings.len(), self.turnings.len() + 1);
        let at = |node: usize| {
            self.turnings.get(node).map_or(if node == end { to } else { from }, |it| it.at)
        };
        let in_line = |node| {
            Vec::from_iter((0..start).filter(|&it| it != node && is_straight(at(node), at(it))))
        };
        // Lengths are whole numbers of a step too small to matter.
        let unit = self.size.max_element() * 1e-10;
        let length = |a, b| (at(a).distance(at(b)) / unit) as u64;
        let next = |&node: &usize| {
            let nodes = match self.turnings.get(node) {
                Some(turning) if is_straight(turning.at, to) => vec![end],
                Some(turning) => turning.next.get_or_init(|| in_line(node)).clone(),
                None => in_line(node),
            };
            nodes.into_iter().map(move |it| (it, length(node, it) + 1))
        };
        let (nodes, _) = astar(&start, next, |&node| length(node, end), |&node| node == end)?;
        let metres = nodes.iter().tuple_windows().map(|(&a, &b)| at(a).distance(at(b))).sum();
        Some((nodes[1..].iter().rev().map(|&node| at(node)).collect(), metres))
    }

    pub(super) fn stage(&self) -> Value {
        let patch = |Patch { area, shape, blocks }: &Patch| {
            let blocked = MEDIA.iter().filter(|(_, medium)| blocks.contains(medium));
            json!({"name": area, "shape": shape.stage(), "blocks": Vec::from_iter(blocked.map(|it| it.0))})
        };
        self.patches.iter().map(patch).collect()
    }
}

impl Terrain for Chart {
    fn is_clear(&self, medium: Medium, from: Spot, to: Spot) -> bool {
        self.is_open(medium, [from.point.into(), to.point.into()])
    }

    fn has_room(&self, point: Point) -> bool {
        self.is_free(point.into())
    }

    fn areas(&self) -> &[Sym] {
        &self.names
    }

    fn nearest_in(&self, area: Sym, from: Point) -> Option<Point> {
        let gap = |point: &Point| self.space.distance(from, *point);
        let nearest = self.shapes_of(area).map(|shape| {
            // Where the edges wrap, the way to it may cross them.
            let offset = DVec2::from(self.space.offset(shape.middle().into(), from));
            let is_across = self.space != Space::Flat && !shape.contains(from.into());
            Point::from(shape.nearest(if is_across {
                shape.middle() + offset
            } else {
                from.into()
            }))
        });
        nearest.min_by(|a, b| gap(a).total_cmp(&gap(b)))
    }

    fn somewhere_in(&self, area: Sym, draw: &dyn Fn(u32) -> f64) -> Option<Point> {
        self.somewhere(Some(area), draw).map(Point::from)
    }

    fn length_of_way(&self, from: Point, to: Target) -> Option<f64> {
        Some(self.way(from.into(), to)?.1)
    }
}

#[cfg(test)]
mod tests {
    use consa_logic::Frame;

    use super::*;
    use crate::world::luck::Luck;

    /// The length of the shortest walk on a lattice of half metres, by steps of up to three points.
    fn by_lattice(walls: &[[f64; 4]], from: [i32; 2], to: [i32; 2]) -> Option<f64> {
        let is_free = |x: f64, y: f64| {
            (0.0..=20.0).contains(&x)
                && (0.0..=20.0).contains(&y)
                && !walls.iter().any(|&[a, b, c, d]| a <= x && x <= c && b <= y && y <= d)
        };
        let next = |&[x, y]: &[i32; 2]| {
            let steps = (-3..=3).cartesian_product(-3..=3).filter(|&(dx, dy)| {
                let along = |from, by, n| (f64::from(from) + f64::from(by * n) / 12.0) / 2.0;
                (0..=12).all(|n| is_free(along(x, dx, n), along(y, dy, n)))
            });
            let cost = |dx, dy| (f64::from(dx * dx + dy * dy).sqrt() * 5e5) as u64;
            Vec::from_iter(steps.map(|(dx, dy)| ([x + dx, y + dy], cost(dx, dy))))
        };
        Some(pathfinding::prelude::dijkstra(&from, next, |&at| at == to)?.1 as f64 / 1e6)
    }

    #[test]
    fn ways_are_clear_and_as_short_as_a_search_of_a_fine_lattice_finds() {
        let (mut bent, mut cut_off) = (0, 0);
        for case in 0..60 {
            let draw =
                |n, most: f64| (most * Luck(3).uniform("test", Frame(case), [n, 0, 0])).floor();
            // Edges lie between the lattice's points, each gap has room for one, and walls that meet overlap.
            let walls = Vec::from_iter((0..9).map(|n| {
                let [x, y] = [0, 1].map(|axis| draw(4 * n + axis, 20.0) - 0.8);
                let long = 2.25 + draw(4 * n + 2, 14.0);
                if n % 2 == 0 { [x, y, x + long, y + 1.25] } else { [x, y, x + 1.25, y + long] }
            }));
            let patch = |&[a, b, c, d]: &[f64; 4]| Patch {
                area: Sym::new("wall"),
                shape: Shape::rectangle(DVec2::new(a, b), DVec2::new(c, d)),
                blocks: vec![Medium::Motion],
            };
            let chart = Chart::new(DVec2::splat(20.0), false, walls.iter().map(patch).collect());
            let ends = [50, 52].map(|n| [draw(n, 41.0) as i32, draw(n + 1, 41.0) as i32]);
            let [from, to] = ends.map(|end| DVec2::from(end.map(f64::from)) / 2.0);
            if !chart.is_free(from) || !chart.is_free(to) {
                continue;
            }
            match (chart.way(from, Target::Point(to.into())), by_lattice(&walls, ends[0], ends[1]))
            {
                (Some((legs, metres)), Some(walked)) => {
                    let slack = 0.02 * metres + 0.6 * (legs.len() - 1) as f64;
                    assert!(
                        metres <= walked + 0.1 && walked <= metres + slack + 1e-6,
                        "case {case}"
                    );
                    bent += u32::from(legs.len() > 1);
                }
                (None, None) => cut_off += 1,
                other => panic!("case {case}: {other:?}"),
            }
        }
        assert!(bent >= 10 && cut_off >= 1, "{bent} ways bent, and {cut_off} were cut off");
    }
}
