//! Keeping the ball: running with it, and shielding it.

use super::kicks::{SAFE, best_by};
use super::model::Model;
use super::race::roll;
use super::running::Effort;
use crate::geometry::{GOAL, Point, is_on_pitch, rough_unit, wrap};
use crate::server::{BALL, Command, Stamina};

/// The dashes that may follow one touch.
const STRIDES: [u32; 5] = [2, 3, 5, 7, 10];
/// How much farther than it can kick an opponent can tackle a slow ball.
const TACKLE: f64 = 0.5;

/// One way to keep the ball.
#[derive(Clone, Copy)]
pub(super) struct Carry {
    /// Where the player has it next.
    pub(super) target: Point,
    pub(super) margin: f64,
    pub(super) command: Option<Command>,
}

impl Model {
    /// The longest safe stride along a direction, or else the least unsafe.
    pub(super) fn dribble(&self, direction: f64) -> Carry {
        let (way, angle, reach) =
            (rough_unit(direction), wrap(direction - self.body), self.physique.reach());
        let turns = if angle.abs() < 12.0 { 0 } else { self.turns_for(angle).unwrap_or_default() };
        let power = self.power(Effort::Sprint);
        let place = |cycles: u32, dashes: u32| {
            self.pos + self.vel * self.physique.glide(cycles) + way * self.run(dashes, power)
        };
        let carry = |vel: Point, cycles: u32, command: Command| {
            // The opponents are already on their way.
            let path = roll(self.ball.pos, vel).skip(1).take(cycles as usize);
            let (margin, target) = path.fold((SAFE, self.pos), |(margin, _), step| {
                (self.margin_at(step, 0.6, margin), step.1)
            });
            let margin = margin - TACKLE;
            let is_out = !is_on_pitch(target, 0.5 + 0.15 * f64::from(cycles));
            Carry {
                target,
                margin: if is_out { -SAFE } else { margin.min(5.0) - self.blindness(way) },
                command: Some(command),
            }
        };
        let ball_at = |cycles: u32| {
            roll(self.ball.pos, self.ball.vel).nth(cycles as usize).unwrap_or_default().1
        };
        let affordable = |dashes: &u32| {
            *dashes < 4 || self.stamina.level > Stamina::TIRED + 120.0 * f64::from(*dashes)
        };
        let strides = STRIDES.into_iter().filter(affordable);

        // It needs no touch if the ball is already going its way, or will wait while it turns.
        let run_on = (1..=10).filter_map(|dashes| {
            let (cycles, next) = (turns + dashes, place(1, u32::from(turns == 0)));
            let offset = ball_at(cycles) - place(cycles, dashes);
            let is_met = offset.length() < reach - 0.2
                && offset.dot(way) > -0.3
                && ball_at(1).distance(next) > 0.45;
            let command =
                if turns > 0 { self.turn(angle) } else { Command::Dash { power, direction: 0.0 } };
            is_met.then(|| carry(self.ball.vel, cycles, command))
        });
        let touched = strides.filter_map(|dashes| {
            let cycles = 1 + turns + dashes;
            // The ball keeps to the side that it is on, so that the player does not run into it.
            let beside = way.perp() * 0.4_f64.copysign(way.perp_dot(self.ball.pos - self.pos));
            let travel = place(cycles, dashes) + way * 0.4 + beside - self.ball.pos;
            let vel = travel * (1.0 - BALL.decay) / (1.0 - libm::pow(BALL.decay, cycles.into()));
            let is_possible = vel.distance(self.ball.vel) < 100.0 * self.kick_rate()
                && (self.ball.pos + vel).distance(place(1, 0)) > 0.45;
            is_possible.then(|| carry(vel, cycles, self.kick(vel)))
        });
        let worth = |it: &Carry| {
            let is_touch = matches!(it.command, Some(Command::Kick { .. }));
            let length = it.target.distance(self.pos).min(8.0) + if is_touch { 0.0 } else { 8.0 };
            if it.margin > 0.3 + 0.1 * it.target.distance(self.pos) {
                SAFE + length
            } else {
                it.margin
            }
        };
        let stuck = Carry {
            target: self.ball.pos,
            margin: -SAFE,
            command: Some(self.kick(self.vel + way * 0.5)),
        };
        best_by(run_on.chain(touched), worth).unwrap_or(stuck)
    }

    /// Keeps the ball where opponents cannot reach it. With time, it turns upfield.
    pub(super) fn shield(&self) -> Carry {
        let next = self.ball.pos + self.ball.vel;
        let stays =
            (0.45..self.physique.reach() - 0.2).contains(&next.distance(self.pos + self.vel));
        let margin = |room: f64| room - self.physique.reach() - 0.6 - TACKLE;
        let room = self.room_at(next);
        if !self.is_live() || stays && room > 3.5 {
            let command = self.face(if self.is_live() { GOAL } else { self.ball.pos });
            return Carry { target: next, margin: margin(room), command };
        }
        let (vel, room) = self
            .touch_to(|offset, _, room| room.min(4.0) - 0.2 * offset.length())
            .unwrap_or_default();
        Carry { target: self.ball.pos + vel, margin: margin(room), command: Some(self.kick(vel)) }
    }
}
