//! The kick that sends the ball somewhere, and how safe it is on the way.

use super::crowd::known;
use super::model::Model;
use super::race::roll;
use crate::geometry::{
    GOAL, HALF_GOAL, Point, bearing, is_on_pitch, point, rough_unit, unit, wrap,
};
use crate::server::{BALL, Command};

/// The speed at which a pass should arrive.
const ARRIVAL_SPEED: f64 = 1.4;
/// What a kick can give a ball that the touch before has set up.
const SET_UP_SPEED: f64 = 2.85;
/// A margin is no wider than this.
pub(super) const SAFE: f64 = 10.0;

/// One way to send the ball.
#[derive(Clone, Copy)]
pub(super) struct Aim {
    pub(super) target: Point,
    pub(super) vel: Point,
    /// By how many metres the nearest opponent misses it on the way.
    pub(super) margin: f64,
}

/// The most speed along `way` that a ball can be given with a push.
fn top_speed(way: Point, vel: Point, push: f64) -> f64 {
    let (along, across) = (way.dot(vel), way.perp_dot(vel));
    let square = push * push - across * across;
    if square < 0.0 { 0.0 } else { (along + square.sqrt()).clamp(0.0, BALL.max_speed) }
}

/// Of equals, the first.
pub(super) fn best_by<T>(
    choices: impl IntoIterator<Item = T>,
    worth: impl Fn(&T) -> f64,
) -> Option<T> {
    let rated = choices.into_iter().map(|it| (worth(&it), it));
    rated.reduce(|best, next| if next.0 > best.0 { next } else { best }).map(|it| it.1)
}

impl Model {
    /// The most speed that one kick can give the ball along `way`.
    pub(super) fn one_kick(&self, way: Point) -> f64 {
        top_speed(way, self.ball.vel, 100.0 * self.kick_rate())
    }

    /// Whether it can take a touch to set the ball up.
    pub(super) fn has_time(&self) -> bool {
        self.is_live() && self.set_ups < 2 && self.room_at(self.pos + self.vel) > 2.0
    }

    /// The speed nearest to the one wanted along `way`, and the cycles that it must first spend on setting the ball up.
    pub(super) fn pace(&self, way: Point, wanted: f64, has_time: bool) -> (f64, u32) {
        match (self.one_kick(way), wanted.min(SET_UP_SPEED)) {
            (most, set_up) if has_time && most < 0.92 * set_up => (set_up, 1),
            (most, _) => (most.min(wanted), 0),
        }
    }

    /// By how much the best placed opponent falls short of the ball at a place, `cycles` after it
    /// is kicked, if that is less than `margin`. They have `notice` more cycles to act in.
    pub(super) fn margin_at(&self, (cycles, ball): (u32, Point), notice: f64, margin: f64) -> f64 {
        // An opponent must first see that the ball has been kicked, unless it is already closing in.
        let time = (f64::from(cycles) - 1.0 + notice).max(0.8) + 0.03 * f64::from(cycles);
        known(&self.opponents).fold(margin, |margin, (shirt, them)| {
            let doubt = 0.6 * f64::from(them.age.min(4));
            let most = (time + doubt + margin + 2.0).max(0.0);
            if them.pos.distance_squared(ball) > most * most {
                return margin;
            }
            margin.min(them.cycles_to(ball, self.their_reach(shirt, ball)) - time - doubt)
        })
    }

    /// The same for a ball that is kicked at `vel` after a `delay`, until it has gone `length`.
    pub(super) fn lane_margin(&self, vel: Point, delay: u32, length: f64) -> f64 {
        let mut margin = SAFE;
        for step in roll(self.ball.pos, vel).skip(1) {
            if step.1.distance(self.ball.pos) >= length {
                return margin;
            }
            margin = self.margin_at(step, 0.7 * f64::from(delay), margin);
        }
        // The ball stops short.
        -SAFE
    }

    fn aim(&self, target: Point, speed: f64) -> Aim {
        let way = (target - self.ball.pos).normalize_or(Point::X);
        let (speed, delay) = self.pace(way, speed, self.has_time());
        Aim {
            target,
            vel: way * speed,
            margin: self.lane_margin(way * speed, delay, target.distance(self.ball.pos)),
        }
    }

    pub(super) fn kick(&self, vel: Point) -> Command {
        let push = vel - self.ball.vel;
        let power = (push.length() / self.kick_rate()).min(100.0);
        Command::Kick { power, direction: wrap(bearing(push) - self.body) }
    }

    /// The kick that comes nearest to giving the ball a velocity, in the same direction.
    pub(super) fn send(&self, vel: Point) -> Command {
        let (way, speed) = vel.normalize_and_length();
        self.kick(way * speed.min(self.one_kick(way)))
    }

    /// The touch that sets the ball up for that, if it needs one and there is time.
    pub(super) fn set_up(&self, vel: Point) -> Option<Command> {
        let (way, speed) = vel.normalize_and_length();
        (self.pace(way, speed, self.has_time()).1 > 0).then_some(())?;
        let strength = |offset: Point, vel: Point| {
            let push =
                100.0 * self.physique.kick_rate * self.physique.kick_share(offset, self.body);
            top_speed(way, vel * BALL.decay, push)
        };
        let (touch, _) =
            self.touch_to(|offset, vel, room| strength(offset, vel) + room.min(2.2))?;
        Some(self.kick(touch))
    }

    /// Of the touches that leave the ball at its feet, the best by where it then lies from the
    /// player, its velocity, and how far it is from opponents. With it, that last.
    pub(super) fn touch_to(
        &self,
        worth: impl Fn(Point, Point, f64) -> f64,
    ) -> Option<(Point, f64)> {
        let (next, push) = (self.pos + self.vel, 100.0 * self.kick_rate());
        let spots = [0.55, self.physique.reach() - 0.25].into_iter().flat_map(|radius| {
            (0..12).map(move |hour| rough_unit(self.body + 30.0 * f64::from(hour)) * radius)
        });
        let touches = spots
            .map(|offset| (offset, next + offset - self.ball.pos, self.room_at(next + offset)));
        let possible = touches.filter(|&(offset, vel, _)| {
            vel.distance(self.ball.vel) < push && is_on_pitch(next + offset, 0.2)
        });
        // A soft touch is a truer one.
        best_by(possible, |&(offset, vel, room)| worth(offset, vel, room) - 0.1 * vel.length())
            .map(|it| (it.1, it.2))
    }

    pub(super) fn pass_to(&self, target: Point) -> Aim {
        self.aim(target, ARRIVAL_SPEED + target.distance(self.ball.pos) * (1.0 - BALL.decay))
    }

    /// The shot that the goalie and the defenders are farthest from.
    pub(super) fn shot(&self) -> Aim {
        let aim = |step: i32| {
            let (side, share) = (f64::from(step % 2 * 2 - 1), f64::from(step / 2) / 6.0);
            let post = GOAL + point(0.0, side * HALF_GOAL) - self.ball.pos;
            // From an angle, a small error goes far along the line.
            let slack = (0.3 + 0.035 * post.length()) * (post.length() / post.x.max(0.1)).min(4.0);
            self.aim(GOAL + point(0.1, side * share * (HALF_GOAL - slack).max(0.0)), BALL.max_speed)
        };
        best_by((1..14).map(aim), |aim| aim.margin).expect("there are aims")
    }

    /// A hard kick upfield, where no opponent is.
    pub(super) fn clearance(&self) -> Aim {
        let aim = |step: i32| {
            let way = unit(f64::from(step) * 11.0);
            let (vel, target) = (way * self.one_kick(way), self.ball.pos + way * 16.0);
            Aim { target, vel, margin: self.lane_margin(vel, 0, 16.0) }
        };
        let worth = |aim: &Aim| {
            let head_start = self.head_start(aim.vel).clamp(-8.0, 2.0);
            aim.margin.min(2.0) + 0.1 * aim.target.distance(-GOAL) + 0.3 * (aim.vel.x + head_start)
        };
        best_by((-9..=9).map(aim), worth).expect("there are aims")
    }
}
