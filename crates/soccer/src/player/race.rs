//! Who gets to a rolling ball, and when.

use super::crowd::known;
use super::model::Model;
use crate::geometry::{GOAL, Point, is_in_penalty_area, rough_bearing, wrap};
use crate::server::{BALL, Physique};

pub(super) const KICKABLE: f64 = Physique::STANDARD.reach();

/// What a player covers in a cycle, once it is running.
const PACE: f64 = 0.95;
/// How far ahead the ball is followed.
const HORIZON: u32 = 60;

/// Where a ball is now, and after each cycle.
pub(super) fn roll(from: Point, vel: Point) -> impl Iterator<Item = (u32, Point)> {
    let states =
        std::iter::successors(Some((from, vel)), |&(pos, vel)| Some((pos + vel, vel * BALL.decay)));
    (0..=HORIZON).zip(states.map(|(pos, _)| pos))
}

/// How far from where it stands a player can play the ball after some cycles, with one lost to turning.
pub(super) fn reach(cycles: u32) -> f64 {
    KICKABLE + PACE * (f64::from(cycles) - 1.5).max(0.0)
}

impl Model {
    /// How many cycles sooner than any teammate the player would get to the ball, up to `most`
    /// either way. All are judged alike, so that each comes to much the same view.
    pub(super) fn lead(&self, most: f64) -> f64 {
        let (mut own, mut best) = (None, None);
        // A goalie leaves a ball outside its area to the others, and they do not count on it.
        let mates = known(&self.mates).filter(|&(shirt, track)| shirt != 0 && track.age < 12);
        for (cycles, ball) in roll(self.ball.pos, self.ball.vel) {
            let (time, within) = (f64::from(cycles), reach(cycles));
            let arrival = |square: f64| {
                (square <= within * within).then(|| time + (square.sqrt() - within) / 10.0)
            };
            let nearest = || {
                mates
                    .clone()
                    .map(|(_, mate)| mate.pos.distance_squared(ball))
                    .fold(f64::MAX, f64::min)
            };
            own = own.or_else(|| arrival(self.pos.distance_squared(ball)));
            best = best.or_else(|| arrival(nearest()));
            match (own, best) {
                (Some(own), Some(best)) => return best - own,
                (Some(own), None) if time > own + most => return most,
                (None, Some(best)) if time > best + most => return -most,
                _ => {}
            }
        }
        if best.is_some() { -most } else { most }
    }

    /// The first cycle in which an opponent could get to the ball.
    pub(super) fn opponents_time(&self) -> u32 {
        let arrives = |&(cycles, ball): &(u32, Point)| {
            known(&self.opponents).any(|(_, them)| them.pos.distance(ball) <= reach(cycles))
        };
        roll(self.ball.pos, self.ball.vel).find(arrives).map_or(HORIZON, |(cycles, _)| cycles)
    }

    /// When and where the player itself can first meet the ball, given how it faces and moves.
    pub(super) fn meeting(&self) -> (u32, Point) {
        let drift = self.pos + self.vel * 1.5;
        let mut last = (HORIZON, self.ball.pos);
        for (cycles, ball) in roll(self.ball.pos, self.ball.vel).skip(1) {
            let (gap, pace) = (drift.distance(ball) - 0.8, PACE * self.stamina.effort);
            last = (cycles, ball);
            if gap <= pace * (f64::from(cycles) - 0.4) {
                let turn = wrap(rough_bearing(ball - drift) - self.body).abs();
                let turning = if gap < 0.2 || turn < 15.0 {
                    0.0
                } else {
                    (turn * self.physique.stiffness(self.vel) / 180.0).ceil().min(2.0)
                };
                if gap <= pace * (f64::from(cycles) - 0.4 - turning).max(0.0) {
                    break;
                }
            }
        }
        last
    }

    /// By how many metres the best placed opponent falls short of a ball that is kicked at `vel`,
    /// before it has gone `length`.
    pub(super) fn lane_margin(&self, vel: Point, length: f64) -> f64 {
        let mut margin = 10.0_f64;
        for (cycles, ball) in roll(self.ball.pos, vel).skip(1) {
            for (_, them) in known(&self.opponents) {
                let can_catch = is_in_penalty_area(ball) && them.pos.distance_squared(GOAL) < 64.0;
                let doubt = 0.3 * f64::from(them.age.min(5)) + if can_catch { 0.2 } else { 0.0 };
                // It must first see that the ball has been kicked.
                margin = margin.min(them.pos.distance(ball) - reach(cycles - 1) - doubt);
            }
            if ball.distance(self.ball.pos) >= length {
                return margin;
            }
        }
        // The ball stops short.
        -10.0
    }

    /// The distance from a place to the nearest opponent, up to 10 m.
    pub(super) fn room_at(&self, place: Point) -> f64 {
        known(&self.opponents).map(|(_, them)| them.pos.distance(place)).fold(10.0, f64::min)
    }
}
