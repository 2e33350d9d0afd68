//! Going for the ball: meeting it, getting in the way of whoever has it, and tackling.

use super::model::Model;
use super::race::{KICKABLE, roll};
use super::running::Effort;
use crate::geometry::{
    GOAL, HALF_GOAL, Point, is_on_pitch, point, rough_bearing, rough_unit, wrap,
};
use crate::server::{Command, dash_share, tackle_chance};

/// The least chance at which a tackle is worth the ten cycles that it costs.
const SURE_TACKLE: f64 = 0.8;
/// The cycles for which the taker of a restart stands at the ball, at least.
const LOOK_ABOUT: u32 = 9;

/// How a player can first get to something that moves.
#[derive(Clone, Copy)]
pub(super) struct Meeting {
    pub(super) cycles: u32,
    pub(super) place: Point,
    /// What it must do now, if anything.
    pub(super) command: Option<Command>,
}

impl Model {
    /// How it can first come within `reach` of something that takes a `path`, given how it faces and moves.
    pub(super) fn meet(
        &self,
        path: impl Iterator<Item = (u32, Point)>,
        reach: f64,
    ) -> Option<Meeting> {
        let (facing, power) = (self.facing(), self.power(Effort::Sprint));
        let run = |dashes: u32| self.run(dashes, power);
        path.filter(|it| it.0 > self.frozen).find_map(|(cycles, place)| {
            let time = cycles - self.frozen;
            if self.pos.distance(place) > reach + 1.1 * f64::from(time) + 0.5 {
                return None;
            }
            let offset = place - self.pos - self.vel * self.physique.glide(time);
            let (gap, angle) = (offset.length() - reach, wrap(rough_bearing(offset) - self.body));
            let (along, across) = (facing.dot(offset), facing.perp_dot(offset).abs());
            let ahead = along - (reach * reach - across * across).max(0.0).sqrt();
            // It gets well within reach if it can, but not so near as to bump into the ball.
            let wanted = offset * ((offset.length() - 0.6).max(0.0) / offset.length().max(0.1));
            let shove = self.shove(wanted / self.physique.glide(time), Effort::Sprint);
            let command = if gap < -0.15 {
                None
            } else if time > 1
                && along > 0.0
                && across < reach.max(0.15 * along)
                && ahead <= run(time)
            {
                Some(Command::Dash { power, direction: 0.0 })
            } else if self
                .turns_for(angle)
                .is_some_and(|turns| turns < time && gap <= run(time - turns))
            {
                Some(self.turn(angle))
            } else if gap <= run(time) * dash_share(angle) {
                Some(shove)
            } else {
                return None;
            };
            Some(Meeting { cycles, place, command })
        })
    }

    /// The cycles that it takes to turn through an angle, if it needs any.
    pub(super) fn turns_for(&self, angle: f64) -> Option<u32> {
        let most = 180.0 / self.physique.stiffness(self.vel);
        (angle.abs() > 5.0).then(|| 1 + u32::from(angle.abs() > most + 12.0))
    }

    pub(super) fn meet_ball(&self) -> Option<Meeting> {
        self.meet(roll(self.ball.pos, self.ball.vel), self.physique.reach() - 0.2)
    }

    /// Whether the ball is rolling into the player's own goal.
    pub(super) fn is_goal_bound(&self) -> bool {
        let crossing = roll(self.ball.pos, self.ball.vel).take(30).find(|it| it.1.x < -GOAL.x);
        crossing.is_some_and(|(_, ball)| ball.y.abs() < HALF_GOAL + 1.5)
    }

    /// A tackle that sends the ball as far from danger as any, if it has this chance of reaching it.
    pub(super) fn tackle(&self, least: f64) -> Option<Command> {
        let offset = self.ball.pos - self.pos;
        if self.ball.age > 1 || offset.length() > 2.0 || tackle_chance(offset, self.body) < least {
            return None;
        }
        let share = 1.0 - self.angle_to(self.ball.pos).abs() / 360.0;
        let worth = |&direction: &f64| {
            let vel = self.ball.vel
                + rough_unit(self.body + direction) * 2.7 * share * (1.0 - direction.abs() / 180.0);
            let (end, side) = (self.ball.pos + vel * 8.0, self.ball.pos.y.signum());
            let nearest = roll(self.ball.pos, vel)
                .take(25)
                .map(|it| it.1.distance(-GOAL))
                .fold(10.0, f64::min);
            let is_out = !is_on_pitch(self.ball.pos + vel * 11.0, 0.0);
            end.x + 0.3 * side * end.y - if is_out { 9.0 } else { 0.0 }
                + 2.0 * self.lane_margin(vel, 0, 6.0 * vel.length()).min(1.0)
                + 5.0 * nearest
        };
        let directions = (-5..=5).map(|step| f64::from(step) * 22.0);
        directions
            .map(|it| (it, worth(&it)))
            .max_by(|a, b| a.1.total_cmp(&b.1))
            .map(|it| Command::Tackle(it.0))
    }

    pub(super) fn has_looked_about(&self) -> bool {
        self.now - self.at_ball_since >= LOOK_ABOUT
    }

    pub(super) fn intercept(&self) -> Option<Command> {
        if !self.knows_ball() {
            return self.search();
        } else if !self.is_live() {
            let near = self.approach(self.ball.pos, 0.75, Effort::Run);
            // It looks the field over before it turns to the ball.
            let is_scouting = self.now - self.at_ball_since < LOOK_ABOUT - 2;
            return near.or_else(|| {
                self.face(if is_scouting {
                    self.ball.pos * point(1.0, 0.3) + Point::X * 9.0
                } else {
                    self.ball.pos
                })
            });
        }
        let meeting = self.meet_ball();
        let cycles = meeting.map_or(f64::MAX, |it| it.cycles.into());
        let is_lost = self.race.opponents < 1.0 && (cycles > 1.0 || self.race.opponents <= 0.0);
        let is_desperate = self.is_goal_bound() && cycles > 1.0;
        let tackle = (is_lost || is_desperate)
            .then(|| self.tackle(if is_desperate { 0.4 } else { SURE_TACKLE }));
        let block = || self.meet(self.their_run(), KICKABLE - 0.5);
        let meeting = if self.is_outrun() && cycles > self.race.opponents + 1.0 {
            block().or(meeting)
        } else {
            meeting
        };
        let wait = |it: Meeting| {
            // It waits for a pass facing upfield, and for an opponent facing the ball.
            let is_safe = self.race.opponents > f64::from(it.cycles) + 1.0;
            self.face(if is_safe { GOAL } else { self.ball.pos + self.ball.vel })
        };
        tackle.flatten().or_else(|| match meeting {
            Some(meeting) => meeting.command.or_else(|| wait(meeting)),
            None => self.approach(self.race.spot, 0.5, Effort::Sprint),
        })
    }
}
