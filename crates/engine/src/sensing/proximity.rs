//! The proximity sensor. It owns the spatial index, which is built only while a role needs it.

use std::sync::Arc;

use bevy_ecs::prelude::*;
use consa_mind::{AgentId, Blip, Radar};

use crate::sensing::grid::{Grid, count_up};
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
    /// By agent: the range of its sensor, and where its neighbours begin in `found`.
    ranges: Vec<Option<f64>>,
    starts: Vec<u32>,
    found: Vec<(AgentId, f64)>,
    /// Where everyone is, while some agent has a radar.
    radar: Arc<[Option<Blip>]>,
}

#[expect(clippy::type_complexity, reason = "a query is clearest written out")]
pub(crate) fn sense_proximity(
    (agents, setup): (Res<Agents>, Res<Setup>),
    positions: Query<(&Position, &Id)>,
    mut sensors: Query<(Ref<Position>, Ref<Roles>, &mut Surroundings, &Id), Without<Neighbours>>,
    mut proximity: ResMut<Proximity>,
) {
    let Proximity { grid, ranges, starts, found, radar } = &mut *proximity;
    ranges.clear();
    ranges.resize(agents.entities.len(), None);
    starts.clear();
    let (mut farthest, mut wants_radar) = (None::<f64>, false);
    sensors.iter_mut().for_each(|(position, roles, mut surroundings, &Id(agent))| {
        if roles.is_changed() || position.is_added() {
            let has_radar = roles.0.spacings().any(|spacing| spacing.is_among_team);
            *surroundings = Surroundings { range: roles.0.reach(), has_radar };
        }
        if let Some(range) = surroundings.range.filter(|_| agents.is_alive(agent)) {
            farthest = Some(farthest.map_or(range, |farthest| farthest.max(range)));
            ranges[agent.index()] = Some(range);
            wants_radar |= surroundings.has_radar;
        }
    });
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
    let points = living.map(|(at, agent)| (at, agent, ranges[agent.index()]));
    let pairs = grid.pairs(points, agents.entities.len(), farthest, setup.space());
    let senses = |agent: AgentId, square| ranges[agent.index()].is_some_and(|it| square <= it * it);
    starts.resize(agents.entities.len() + 1, 0);
    for &(both, square) in pairs {
        both.into_iter().for_each(|it| starts[it.index()] += u32::from(senses(it, square)));
    }
    count_up(starts);
    found.resize(starts[agents.entities.len()] as usize, (AgentId(0), 0.0));
    for &([a, b], square) in pairs {
        for (agent, other) in [(a, b), (b, a)].into_iter().filter(|it| senses(it.0, square)) {
            starts[agent.index()] -= 1;
            found[starts[agent.index()] as usize] = (other, square.sqrt());
        }
    }
    for span in starts.windows(2).filter(|span| span[1] - span[0] > 1) {
        found[span[0] as usize..span[1] as usize].sort_unstable_by_key(|it| it.0);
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
        let span = self.starts.get(agent.index()..agent.index() + 2);
        span.map_or(&[], |span| &self.found[span[0] as usize..span[1] as usize])
    }
}
