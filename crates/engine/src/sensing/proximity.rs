//! The proximity sensor. It owns the spatial index, which is built only while a role needs it.

use std::ops::Range;
use std::sync::Arc;

use bevy_ecs::prelude::*;
use consa_logic::Space;
use consa_mind::{AgentId, Blip, Radar};

use crate::world::components::{Agents, Id, Neighbours, Position, Roles};
use crate::world::setup::Setup;

/// What an agent's proximity sensor is set to.
#[derive(Component, Clone, Default)]
pub(crate) struct Surroundings {
    /// The farthest that its role constraints reach, if any is spatial.
    range: Option<f64>,
    /// Whether it may have to find room among its teammates, and so sees where they are.
    has_radar: bool,
}

#[derive(Resource, Clone, Default)]
pub(crate) struct Proximity {
    grid: Grid,
    /// By agent: the range of its sensor, and where its neighbours are in `found`.
    ranges: Vec<Option<f64>>,
    spans: Vec<Range<u32>>,
    found: Vec<(AgentId, f64)>,
    /// Where everyone is, while some agent has a radar.
    radar: Arc<[Option<Blip>]>,
}

/// Points sorted by square cell. The cells are laid round and round a table of `side` by `side`, so
/// its size follows the number of points however far apart they are.
#[derive(Clone, Default)]
struct Grid {
    side: usize,
    cells_per_metre: f64,
    /// Where each cell's points end.
    ends: Vec<u32>,
    points: Vec<Point>,
    unsorted: Vec<(u32, Point)>,
}

type Point = (Position, AgentId);

#[expect(clippy::type_complexity, reason = "a query is clearest written out")]
pub(crate) fn sense_proximity(
    (agents, setup): (Res<Agents>, Res<Setup>),
    positions: Query<(&Position, &Id)>,
    mut sensors: Query<(Ref<Position>, Ref<Roles>, &mut Surroundings, &Id), Without<Neighbours>>,
    mut proximity: ResMut<Proximity>,
) {
    let Proximity { grid, ranges, spans, found, radar } = &mut *proximity;
    ranges.clear();
    ranges.resize(agents.entities.len(), None);
    spans.clear();
    let (mut farthest, mut wants_radar) = (None::<f64>, false);
    for (position, roles, mut surroundings, &Id(agent)) in &mut sensors {
        if roles.is_changed() || position.is_added() {
            let has_radar = roles.0.spacings().any(|spacing| spacing.is_among_team);
            *surroundings = Surroundings { range: roles.0.reach(), has_radar };
        }
        if let Some(range) = surroundings.range.filter(|_| agents.is_alive(agent)) {
            farthest = Some(farthest.map_or(range, |farthest| farthest.max(range)));
            ranges[agent.index()] = Some(range);
            wants_radar |= surroundings.has_radar;
        }
    }
    let living =
        positions.iter().filter(|(_, id)| agents.is_alive(id.0)).map(|(&at, id)| (at, id.0));
    if wants_radar {
        let mut blips = vec![None; agents.entities.len()];
        for (Position(position), agent) in living.clone() {
            let earlier = radar.get(agent.index()).copied().flatten();
            let is_moving = earlier.is_some_and(|earlier| earlier.position != position);
            blips[agent.index()] = Some(Blip { position, is_moving });
        }
        *radar = blips.into();
    } else if !radar.is_empty() {
        *radar = Arc::default();
    }
    let Some(farthest) = farthest else { return };
    grid.fill(living, agents.entities.len(), farthest, setup.space());
    // Searching cell by cell reads the grid in order, which in a large world is far quicker.
    found.clear();
    spans.resize(agents.entities.len(), 0..0);
    for &(own, agent) in &grid.points {
        let start = found.len();
        if let Some(range) = ranges[agent.index()] {
            grid.within(own, range, setup.space(), |other, distance| {
                if other != agent {
                    found.push((other, distance));
                }
            });
        }
        found[start..].sort_unstable_by_key(|it| it.0);
        spans[agent.index()] = start as u32..found.len() as u32;
    }
}

impl Proximity {
    /// An agent's radar, which reaches some times as far as its role constraints do.
    pub(crate) fn radar_of(&self, agent: AgentId, setup: &Setup) -> Option<Radar> {
        let reach = (*self.ranges.get(agent.index()).filter(|_| !self.radar.is_empty())?)?;
        let range = reach * setup.agents[agent.index()].settings.proximity;
        Some(Radar::new(self.radar.clone(), agent, range, setup.space()))
    }

    /// The agents within range of one, in order, with their distances.
    pub(crate) fn nearby(&self, agent: AgentId) -> &[(AgentId, f64)] {
        self.spans
            .get(agent.index())
            .map_or(&[], |span| &self.found[span.start as usize..span.end as usize])
    }
}

impl Grid {
    fn fill(
        &mut self,
        points: impl Iterator<Item = Point>,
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
        self.ends.clear();
        self.ends.resize(self.side * self.side + 1, 0);
        self.unsorted.clear();
        for point in points {
            let [column, row] = self.cell_of(point.0);
            let cell = row * self.side + column;
            self.ends[cell + 1] += 1;
            self.unsorted.push((cell as u32, point));
        }
        // Each cell's count becomes its start, which then moves on to its end as it fills.
        for cell in 1..self.ends.len() {
            self.ends[cell] += self.ends[cell - 1];
        }
        self.points.resize(self.unsorted.len(), (Position([0.0; 2]), AgentId(0)));
        for &(cell, point) in &self.unsorted {
            let end = &mut self.ends[cell as usize];
            self.points[*end as usize] = point;
            *end += 1;
        }
    }

    #[inline(always)]
    fn cell_of(&self, Position([x, y]): Position) -> [usize; 2] {
        let (side, scale) = (self.side as i32, self.cells_per_metre);
        let along = |cell: f64| match (0.0..f64::from(side)).contains(&cell) {
            true => cell as i32 as usize,
            false => (cell.floor() as i64).rem_euclid(side.into()) as usize,
        };
        [along(x * scale), along(y * scale)]
    }

    /// Calls `found` with each point within `range` of `centre`, and its distance.
    #[inline]
    fn within(
        &self,
        centre: Position,
        range: f64,
        space: Space,
        mut found: impl FnMut(AgentId, f64),
    ) {
        let ([column, row], last) = (self.cell_of(centre), self.side - 1);
        let around = |at: usize| {
            [at, if at == 0 { last } else { at - 1 }, if at == last { 0 } else { at + 1 }]
        };
        let (rows, columns) = (around(row), around(column));
        let lines = if last == 0 { 1 } else { 3 };
        // Away from the table's edges, a row's three cells lie together.
        let is_inside = (1..last).contains(&column);
        let (firsts, width) = if is_inside { (&columns[1..2], 3) } else { (&columns[..lines], 1) };
        for row in &rows[..lines] {
            for first in firsts.iter().map(|column| row * self.side + column) {
                let start = first.checked_sub(1).map_or(0, |before| self.ends[before]);
                let end = self.ends[first + width - 1];
                for &(Position(at), agent) in &self.points[start as usize..end as usize] {
                    let [dx, dy] = space.offset(centre.0, at);
                    let square = dx * dx + dy * dy;
                    if square <= range * range {
                        found(agent, square.sqrt());
                    }
                }
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use consa_logic::Frame;

    use super::*;
    use crate::world::luck::Luck;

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
            let points: Vec<Point> =
                (0..300).map(|n| (Position([draw(n, 0), draw(n, 1)]), AgentId(n))).collect();
            let (mut grid, torus) =
                (Grid::default(), if wraps { Space::Torus(size) } else { Space::Flat });
            grid.fill(points.iter().copied(), 20, range, torus);
            let shifts = if wraps { vec![-size, 0.0, size] } else { vec![0.0] };
            for &(centre, _) in &points {
                let is_near = |Position([x, y]): Position| {
                    shifts.iter().any(|dx| {
                        shifts.iter().any(|dy| centre.distance(Position([x + dx, y + dy])) <= range)
                    })
                };
                let mut found = Vec::new();
                grid.within(centre, range, torus, |agent, _| found.push(agent));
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
