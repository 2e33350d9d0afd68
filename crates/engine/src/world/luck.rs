//! Random draws that are keyed, not sequenced.

use bevy_ecs::prelude::{Entity, Resource};
use consa_logic::{Frame, Term};
use consa_mind::AgentId;
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

/// An episode's source of chance.
///
/// A draw is a hash of the seed, its source, the frame and an index. No draw affects another, so
/// two settings compared on one seed meet the same luck, whatever else one of them does.
#[derive(Resource, Clone, Copy, Debug)]
pub struct Luck(pub u64);

/// The luck that takes over once the agents have had their turns, in the frame to come.
#[derive(Resource, Clone, Default)]
pub(crate) struct NextLuck(pub(crate) Option<Luck>);

impl Luck {
    /// That of one of many other futures, each independent of this and of the rest.
    pub(crate) fn in_future(self, future: u64) -> Self {
        Self(xxh3_64_with_seed(&future.to_le_bytes(), self.0))
    }

    /// A number from 0 up to, but not including, 1.
    pub fn uniform(self, source: &str, frame: Frame, index: [u32; 3]) -> f64 {
        let mut key = [0; 24];
        key[..8].copy_from_slice(&self.0.to_le_bytes());
        for (bytes, word) in key[8..].chunks_mut(4).zip([frame.0, index[0], index[1], index[2]]) {
            bytes.copy_from_slice(&word.to_le_bytes());
        }
        (xxh3_64_with_seed(&key, xxh3_64(source.as_bytes())) >> 11) as f64 / (1u64 << 53) as f64
    }

    /// An index for draws about a term.
    pub(crate) fn index_of(term: &Term, number: u32) -> [u32; 3] {
        [number, term.fingerprint() as u32, (term.fingerprint() >> 32) as u32]
    }

    /// Whether something with this chance happens.
    pub fn happens(self, chance: f64, source: &str, frame: Frame, index: [u32; 3]) -> bool {
        chance > 0.0 && self.uniform(source, frame, index) < chance
    }

    /// Where an agent comes in the order in which agents act and are heard in a frame. No agent's
    /// place depends on who else is there.
    pub(crate) fn precedence(self, frame: Frame, agent: AgentId) -> u64 {
        self.uniform("order", frame, [agent.0, 0, 0]).to_bits()
    }

    /// Some agents in that order, so that none wins a race by its place in the file.
    pub fn in_turn(
        self,
        frame: Frame,
        mut agents: Vec<(AgentId, Entity)>,
    ) -> Vec<(AgentId, Entity)> {
        agents.sort_by_cached_key(|&(agent, _)| self.precedence(frame, agent));
        agents
    }

    /// Two independent standard normal numbers, by the Box-Muller transform.
    pub fn normal_pair(self, source: &str, frame: Frame, [a, b]: [u32; 2]) -> [f64; 2] {
        let radius = (-2.0 * libm::log(1.0 - self.uniform(source, frame, [a, b, 0]))).sqrt();
        let (sin, cos) =
            libm::sincos(std::f64::consts::TAU * self.uniform(source, frame, [a, b, 1]));
        [radius * cos, radius * sin]
    }
}

#[cfg(test)]
mod tests {
    use approx::assert_abs_diff_eq;

    use super::*;

    #[test]
    fn draws_have_the_moments_of_their_distributions() {
        let mean = |draw: &dyn Fn(Frame) -> f64| {
            (0..40_000).map(|frame| draw(Frame(frame))).sum::<f64>() / 40_000.0
        };
        let luck = Luck(7);
        assert_abs_diff_eq!(mean(&|frame| luck.uniform("a", frame, [0; 3])), 0.5, epsilon = 0.006);
        assert_abs_diff_eq!(
            mean(&|frame| luck.uniform("a", frame, [0; 3]) * Luck(8).uniform("a", frame, [0; 3])),
            0.25,
            epsilon = 0.005
        );
        assert_abs_diff_eq!(
            mean(&|frame| luck.normal_pair("a", frame, [0; 2])[1].powi(2)),
            1.0,
            epsilon = 0.03
        );
    }
}
