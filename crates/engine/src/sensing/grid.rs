//! Finding the pairs of points that are near each other.

use std::ops::Range;

use consa_logic::Space;
use consa_mind::AgentId;
use itertools::Itertools;

use crate::world::components::Position;

/// Points sorted by square cell. The cells are laid round and round a table of `side` by `side`, so
/// its size follows the number of points however far apart they are.
#[derive(Clone, Default)]
pub(super) struct Grid {
    side: usize,
    cells_per_metre: f64,
    /// Where each cell's points begin, and then where the last one's end.
    starts: Vec<u32>,
    points: Vec<Point>,
    unsorted: Vec<Point>,
    pairs: Vec<Pair>,
}

#[derive(Clone, Copy, Default)]
struct Point {
    at: [f64; 2],
    agent: AgentId,
    cell: u32,
    /// The square of its range, or less than 0 if it has none.
    reach: f64,
}

/// Two agents, and the square of the distance between them.
type Pair = ([AgentId; 2], f64);

impl Grid {
    /// Each pair of about `count` points of which one is within the other's range, once. No range is over `range`.
    pub(super) fn pairs(
        &mut self,
        points: impl Iterator<Item = (Position, AgentId, Option<f64>)>,
        count: usize,
        range: f64,
        space: Space,
    ) -> &[Pair] {
        self.fill(points, count, range, space);
        let Self { side, ref starts, ref points, ref mut pairs, .. } = *self;
        let cells =
            |first: usize, width: usize| starts[first] as usize..starts[first + width] as usize;
        pairs.clear();
        let has_blind = points.iter().any(|it| it.reach < 0.0);
        // A point meets those after it in its cell, those in the cell to its right, and those in the three below.
        for (place, own) in points.iter().enumerate().filter(|it| it.1.reach >= 0.0) {
            let mut meet = |others: Range<usize>| {
                for other in &points[others] {
                    let [dx, dy] = space.offset(own.at, other.at);
                    let (square, known) = (dx * dx + dy * dy, pairs.len());
                    // Whether it is near cannot be foreseen, so this is quicker than a branch.
                    pairs.push(([own.agent, other.agent], square));
                    pairs.truncate(known + usize::from(square <= own.reach.max(other.reach)));
                }
            };
            let (cell, column) = (own.cell as usize, (own.cell % side as u32) as usize);
            if has_blind {
                // Those with no range do not search, so it looks all round for them.
                let steps = || [0, 1, side - 1].into_iter().take(side.min(3));
                for (down, right) in steps().cartesian_product(steps()) {
                    let near = (cell / side + down) % side * side + (column + right) % side;
                    let others = cells(near, 1).filter(|&it| it > place || points[it].reach < 0.0);
                    others.for_each(|it| meet(it..it + 1));
                }
                continue;
            }
            let below = if cell + side < side * side { cell + side } else { column };
            if (1..side - 1).contains(&column) {
                // Away from the table's edges, the cells of a row lie together.
                meet(place + 1..cells(cell, 2).end);
                meet(cells(below - 1, 3));
                continue;
            }
            meet(place + 1..cells(cell, 1).end);
            if side > 1 {
                let beside = |cell: usize, step: usize| cell - column + (column + step) % side;
                let around = [beside(cell, 1), beside(below, side - 1), below, beside(below, 1)];
                around.into_iter().for_each(|cell| meet(cells(cell, 1)));
            }
        }
        pairs
    }

    fn fill(
        &mut self,
        points: impl Iterator<Item = (Position, AgentId, Option<f64>)>,
        count: usize,
        range: f64,
        space: Space,
    ) {
        let torus = if let Space::Torus(side) = space { Some(side) } else { None };
        // A little over the range, so that rounding never puts a neighbour two cells away.
        let (roomy, cell) = (2 * count.isqrt() + 3, range.max(1e-6) * 1.001);
        self.side = torus.map_or(roomy, |size| ((size / cell) as usize).min(roomy));
        self.side = if self.side < 3 { 1 } else { self.side };
        self.cells_per_metre = torus.map_or(1.0 / cell, |size| self.side as f64 / size);

        self.starts.clear();
        self.starts.resize(self.side * self.side + 1, 0);
        self.unsorted.clear();
        points.for_each(|(Position(at), agent, range)| {
            let cell = self.cell_of(at);
            let reach = range.map_or(-1.0, |it| it * it);
            self.starts[cell] += 1;
            self.unsorted.push(Point { at, agent, cell: cell as u32, reach });
        });
        count_up(&mut self.starts);
        self.points.resize(self.unsorted.len(), Point::default());
        for &point in &self.unsorted {
            let start = &mut self.starts[point.cell as usize];
            *start -= 1;
            self.points[*start as usize] = point;
        }
    }

    #[inline(always)]
    fn cell_of(&self, [x, y]: [f64; 2]) -> usize {
        let (side, scale) = (self.side as i32, self.cells_per_metre);
        let along = |cell: f64| match (0.0..f64::from(side)).contains(&cell) {
            true => cell as i32 as usize,
            false => (cell.floor() as i64).rem_euclid(side.into()) as usize,
        };
        along(y * scale) * self.side + along(x * scale)
    }
}

/// Turns the sizes of a list's parts into their ends. Filling a part from its end then leaves its start.
pub(super) fn count_up(sizes: &mut [u32]) {
    let mut total = 0;
    for size in sizes {
        total += *size;
        *size = total;
    }
}

#[cfg(test)]
mod tests {
    use consa_logic::Frame;

    use super::*;
    use crate::world::luck::Luck;

    #[test]
    fn only_pairs_that_one_of_the_two_can_sense_are_kept() {
        let spaces = [Space::Flat, Space::Torus(100.0), Space::Torus(65.0), Space::Torus(50.0)];
        for (space, least) in spaces.into_iter().cartesian_product([None, Some(2.0)]) {
            let point = |n: u32| {
                let at = [0, 1].map(|axis| 100.0 * Luck(1).uniform("at", Frame(n), [axis; 3]));
                (
                    Position(space.wrapped(at)),
                    AgentId(n),
                    if n.is_multiple_of(9) { Some(20.0) } else { least },
                )
            };
            let sensed = (0..200).map(point).tuple_combinations().filter(|(a, b)| {
                let distance = space.distance(a.0.0, b.0.0);
                [a.2, b.2].into_iter().flatten().any(|range| distance <= range)
            });
            let mut grid = Grid::default();
            let found = grid.pairs((0..200).map(point), 200, 20.0, space).iter();
            let found = found.map(|&([a, b], _)| (a.min(b), a.max(b))).sorted().collect_vec();
            assert_eq!(found, sensed.map(|(a, b)| (a.1, b.1)).collect_vec(), "{space:?} {least:?}");
        }
    }

    #[test]
    fn the_grid_finds_what_a_search_of_every_pair_does() {
        for (seed, size, range, wraps) in [
            (1, 100.0, 5.0, true),
            (2, 12.0, 5.0, true),
            (3, 16.0, 5.0, true),
            (4, 900.0, 30.0, false),
            (5, 1e6, 0.0, false),
        ] {
            let draw = |n: u32, axis| {
                size * (Luck(seed).uniform("at", Frame(n), [axis; 3])
                    - if wraps { 0.0 } else { 0.5 })
            };
            let points: Vec<_> =
                (0..300).map(|n| (Position([draw(n, 0), draw(n, 1)]), AgentId(n))).collect();
            let (mut grid, torus) =
                (Grid::default(), if wraps { Space::Torus(size) } else { Space::Flat });
            let pairs =
                grid.pairs(points.iter().map(|&(at, it)| (at, it, Some(range))), 20, range, torus);
            let shifts = if wraps { vec![-size, 0.0, size] } else { vec![0.0] };
            for &(centre, me) in &points {
                let is_near = |Position([x, y]): Position| {
                    shifts.iter().any(|dx| {
                        shifts.iter().any(|dy| centre.distance(Position([x + dx, y + dy])) <= range)
                    })
                };
                let own = pairs.iter().filter(|(both, _)| both.contains(&me));
                let mut found = Vec::from_iter(own.map(|&([a, b], _)| if a == me { b } else { a }));
                found.push(me);
                found.sort();
                assert_eq!(
                    found,
                    Vec::from_iter(
                        points.iter().filter(|point| is_near(point.0)).map(|point| point.1)
                    )
                );
            }
        }
    }
}
