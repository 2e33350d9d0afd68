//! What a player's body can do. The real server deals each player one of 18 types.

use super::{BALL, PLAYER};
use crate::geometry::{Point, bearing, wrap};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Physique {
    /// The share of its velocity that it keeps from one cycle to the next.
    pub(crate) decay: f64,
    pub(crate) inertia: f64,
    /// The acceleration that each unit of a dash's power gives, at best.
    pub(crate) dash_rate: f64,
    /// The same for a kick, and the ball.
    pub(crate) kick_rate: f64,
    /// The widest gap across which it can kick the ball.
    pub(crate) kick_margin: f64,
    /// The stamina that each cycle gives back.
    pub(crate) refill: f64,
    /// The share of a dash that takes effect while it is fresh.
    pub(crate) effort: f64,
}

impl Physique {
    /// Type 0, which all the simulator's players have.
    pub(crate) const STANDARD: Self = Self {
        decay: PLAYER.decay,
        inertia: 5.0,
        dash_rate: 0.006,
        kick_rate: 0.027,
        kick_margin: 0.7,
        refill: 45.0,
        effort: 1.0,
    };

    /// The farthest that the ball's centre can be kicked from the player's.
    pub(crate) const fn reach(&self) -> f64 {
        PLAYER.radius + BALL.radius + self.kick_margin
    }

    /// The share of a kick's power that reaches a ball at `offset`, when the player faces `body`.
    pub(crate) fn kick_share(&self, offset: Point, body: f64) -> f64 {
        let gap = (offset.length() - PLAYER.radius - BALL.radius) / self.kick_margin;
        1.0 - wrap(bearing(offset) - body).abs() / 180.0 / 4.0 - gap / 4.0
    }

    /// How far a velocity of 1 carries it in so many cycles.
    pub(crate) fn glide(&self, cycles: u32) -> f64 {
        (0..cycles.min(8)).fold(0.0, |sum, _| 1.0 + sum * self.decay)
    }

    /// How far so many dashes take it from rest, if `power` of each takes effect.
    pub(crate) fn run(&self, dashes: u32, power: f64) -> f64 {
        power * self.dash_rate * (f64::from(dashes) - self.decay * self.glide(dashes))
            / (1.0 - self.decay)
    }

    /// What it covers in a cycle, at full stretch.
    pub(crate) fn pace(&self) -> f64 {
        100.0 * self.effort * self.dash_rate / (1.0 - self.decay)
    }

    /// By how much its velocity divides a turn.
    pub(crate) fn stiffness(&self, vel: Point) -> f64 {
        1.0 + self.inertia * vel.length()
    }
}

/// The share of a dash's power that takes effect in a direction from the body.
pub(crate) fn dash_share(direction: f64) -> f64 {
    let share = direction.abs() / 90.0;
    if share <= 1.0 { 1.0 - 0.6 * share } else { 0.4 + 0.3 * (share - 1.0) }
}
