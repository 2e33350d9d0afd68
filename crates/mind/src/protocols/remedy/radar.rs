//! An agent's proximity sensor.

use std::sync::Arc;

use consa_logic::{Point, Space};

use crate::program::AgentId;

/// What the proximity sensor shows of one agent.
#[derive(Clone, Copy, Debug)]
pub struct Blip {
    /// Where it is.
    pub position: Point,
    /// Whether it moved in the last frame.
    pub is_moving: bool,
}

/// An agent's proximity sensor. It shows whoever is within its range, and nobody else.
#[derive(Clone, Debug, Default)]
pub struct Radar {
    /// By agent. One list serves all who share a space.
    blips: Arc<[Option<Blip>]>,
    owner: usize,
    range: f64,
    space: Space,
}

impl Radar {
    /// The sensor of `owner`, among the agents who are at `blips`.
    pub fn new(blips: Arc<[Option<Blip>]>, owner: AgentId, range: f64, space: Space) -> Self {
        Self { blips, owner: owner.index(), range, space }
    }

    pub(crate) fn show(&self, agent: AgentId) -> Option<Blip> {
        let (own, other) = ((*self.blips.get(self.owner)?)?, (*self.blips.get(agent.index())?)?);
        (self.space.distance(own.position, other.position) <= self.range).then_some(other)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_radar_shows_nobody_beyond_its_range() {
        let blips = [0.0, 90.0, 110.0].map(|x| Some(Blip { position: [x, 0.0], is_moving: false }));
        let radar = Radar::new(blips.into(), AgentId(0), 100.0, Space::Flat);
        assert_eq!(
            [0, 1, 2].map(|agent| radar.show(AgentId(agent)).is_some()),
            [true, true, false]
        );
    }
}
