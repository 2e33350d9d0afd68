//! The ball, as a player follows it between sightings.

use crate::geometry::Point;
use crate::server::{BALL, PLAYER, Seen};

/// The age of something whose place is not known.
pub(super) const LOST: u32 = 100;

#[derive(Clone, Copy)]
pub(super) struct Ball {
    pub(super) pos: Point,
    pub(super) vel: Point,
    /// The cycles since it was seen.
    pub(super) age: u32,
    /// The standard deviations of its place and velocity, if nobody else has touched it.
    doubt: f64,
    vel_doubt: f64,
}

/// A player's own motion, and the direction in which it sees something.
#[derive(Clone, Copy)]
pub(super) struct Vantage {
    pub(super) pos: Point,
    pub(super) vel: Point,
    pub(super) outward: Point,
}

impl Vantage {
    /// The velocity of what is seen, if that shows.
    pub(super) fn velocity(self, seen: &Seen) -> Option<Point> {
        let (receding, turning) = seen.change?;
        let across = self.outward.perp() * turning.to_radians() * seen.distance;
        Some((self.vel + self.outward * receding + across).clamp_length_max(BALL.max_speed))
    }
}

/// Combines an expectation with a reading that was rounded by up to `half`. Gives the new doubt too.
fn blend(expected: f64, doubt: f64, half: f64) -> (f64, f64) {
    let (prior, reading) = (doubt * doubt, half * half / 3.0);
    let share = reading / (prior + reading);
    ((expected * share).clamp(-half, half), (prior * share).sqrt())
}

/// The same along the line of sight and across it, unless the reading is a surprise.
fn fuse(error: Point, doubt: f64, outward: Point, half: Point) -> Option<(Point, f64)> {
    let error = Point::new(error.dot(outward), error.dot(outward.perp()));
    error.abs().cmple(half + 3.0 * doubt).all().then(|| {
        let [(along, most), (across, _)] = [0, 1].map(|it| blend(error[it], doubt, half[it]));
        (outward * along + outward.perp() * across, most)
    })
}

impl Ball {
    pub(super) const UNKNOWN: Self = Self { age: LOST, doubt: 99.0, ..Self::at_rest(Point::ZERO) };

    pub(super) const fn at_rest(pos: Point) -> Self {
        Self { pos, vel: Point::ZERO, age: 0, doubt: 0.1, vel_doubt: 0.01 }
    }

    pub(super) fn roll(&mut self) {
        self.vel_doubt += 0.01 * self.vel.length();
        self.doubt += self.vel_doubt + 0.01;
        (self.pos, self.vel) = (self.pos + self.vel, self.vel * BALL.decay);
        self.age = self.age.saturating_add(1);
    }

    pub(super) fn push(&mut self, accel: Point) {
        self.vel = (self.vel + accel).clamp_length_max(BALL.max_speed);
        self.vel_doubt += 0.04 * accel.length();
    }

    /// The player has felt it bump into its own body.
    pub(super) fn bump(&mut self, player: Point) {
        let pos =
            player + (self.pos - player).normalize_or(Point::X) * (PLAYER.radius + BALL.radius);
        *self = Self { vel: self.vel * -0.1, doubt: 0.2, vel_doubt: 0.05, ..Self::at_rest(pos) };
    }

    pub(super) fn see(&mut self, seen: &Seen, from: Vantage) {
        let (distance, outward) = (seen.distance, from.outward);
        let (place, half) = (from.pos + outward * distance, Point::new(0.05, 0.009) * distance);
        let half = half + Point::new(0.05, 0.02);
        let fused = fuse(self.pos - place, self.doubt, outward, half).filter(|_| self.age < LOST);
        match from.velocity(seen) {
            Some(vel) => {
                let half = Point::new(0.01, 0.001) * distance + 0.05 * (vel - from.vel).length();
                let fused = fused.and(fuse(self.vel - vel, self.vel_doubt, outward, half + 0.005));
                let (shift, doubt) = fused.unwrap_or((Point::ZERO, half.x * 0.6));
                (self.vel, self.vel_doubt) = (vel + shift, doubt);
            }
            None if self.age > 6 => (self.vel, self.vel_doubt) = (Point::ZERO, 0.5),
            // It has been kicked, or was going otherwise than was thought.
            None if fused.is_none() => {
                let cycles = f64::from(self.age.max(1));
                let trust = if seen.is_in_cone { 0.7 } else { BALL.decay };
                self.push((place - self.pos) / cycles * trust);
                self.vel_doubt = (half.x / cycles).min(0.5);
            }
            None => {}
        }
        let (shift, doubt) = fused.unwrap_or((Point::ZERO, half.x * 0.6));
        (self.pos, self.doubt, self.age) = (place + shift, doubt, 0);
    }
}
