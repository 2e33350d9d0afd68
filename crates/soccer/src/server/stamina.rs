//! What dashing costs.

use super::Physique;

const MAX: f64 = 8000.0;
/// What a player can spend beyond an empty store.
const EXTRA: f64 = 50.0;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Stamina {
    pub(crate) level: f64,
    /// The share of a dash's power that takes effect.
    pub(crate) effort: f64,
    /// The share of the full refill that each cycle brings.
    pub(crate) recovery: f64,
    pub(crate) reserve: f64,
}

impl Default for Stamina {
    fn default() -> Self {
        Self { level: MAX, effort: 1.0, recovery: 1.0, reserve: 130_600.0 }
    }
}

impl Stamina {
    /// At or below this level, a player loses effort and recovery.
    pub(crate) const TIRED: f64 = 2400.0;

    /// Pays for a dash, and gives the power of each leg. An exhausted player's are unequal.
    pub(super) fn spend(&mut self, power: f64) -> [f64; 2] {
        let paid = power.min(self.level + EXTRA);
        self.level = (self.level - paid).max(0.0);
        if paid < power { [paid, 2.0 * paid * power / (paid + power)] } else { [power; 2] }
    }

    pub(super) fn recover(&mut self) {
        if self.level <= Self::TIRED {
            self.recovery = (self.recovery - 0.002).max(0.5);
            self.effort = (self.effort - 0.005).max(0.6);
        } else if self.level >= 4800.0 {
            self.effort = (self.effort + 0.01).min(1.0);
        }
        let refill =
            (Physique::STANDARD.refill * self.recovery).min(MAX - self.level).min(self.reserve);
        (self.level, self.reserve) = (self.level + refill, self.reserve - refill);
    }
}
