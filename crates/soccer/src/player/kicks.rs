//! Where the ball could be sent, and the kick that sends it there.

use super::crowd::known;
use super::model::Model;
use crate::geometry::{GOAL, HALF_GOAL, Point, bearing, point, unit, within_pitch, wrap};
use crate::server::{BALL, Command, Mode};

/// The speed at which a pass should arrive.
const ARRIVAL_SPEED: f64 = 1.25;
/// How far ahead a dribble pushes the ball before the player has it again.
const STRIDE: f64 = 4.0;

/// One way to send the ball.
#[derive(Clone, Copy)]
pub(super) struct Aim {
    pub(super) target: Point,
    pub(super) vel: Point,
    /// By how many metres the nearest opponent misses it on the way.
    pub(super) margin: f64,
}

impl Model {
    /// The velocity nearest to `speed` towards `target` that one kick can give the ball.
    fn launch(&self, target: Point, speed: f64) -> Point {
        let way = (target - self.ball.pos).normalize_or(Point::X);
        let push = 100.0 * self.kick_rate();
        let across = way.perp_dot(self.ball.vel);
        let most = way.dot(self.ball.vel) + (push * push - across * across).max(0.0).sqrt();
        way * speed.min(most).clamp(0.0, BALL.max_speed)
    }

    fn aim(&self, target: Point, speed: f64) -> Aim {
        let vel = self.launch(target, speed);
        Aim { target, vel, margin: self.lane_margin(vel, target.distance(self.ball.pos) - 1.0) }
    }

    pub(super) fn kick(&self, vel: Point) -> Command {
        let push = vel - self.ball.vel;
        let power =
            push.length() / self.kick_rate();
        Command::Kick { power: power.min(100.0), direction: wrap(bearing(push) - self.body) }
    }

    pub(super) fn pass_to(&self, target: Point) -> Aim {
        self.aim(target, ARRIVAL_SPEED + target.distance(self.ball.pos) * (1.0 - BALL.decay))
    }

    /// The best pass to a teammate: to its feet, or into its path towards goal.
    pub(super) fn pass(&self, shirt: usize) -> Option<Aim> {
        let mate = known(&self.mates).find(|&(known, _)| known == shirt)?.1;
        let direct = self.pass_to(within_pitch(mate.pos, 1.0));
        let lead = (mate.pos.distance(self.ball.pos) * 0.25).min(5.0);
        let ahead = within_pitch(mate.pos + (GOAL - mate.pos).normalize_or_zero() * lead, 2.0);
        let ahead = self.aim(ahead, 0.9 + ahead.distance(self.ball.pos) * (1.0 - BALL.decay));
        Some(if ahead.margin > 0.5 { ahead } else { direct })
    }

    /// The shot that the goalie and the defenders are farthest from.
    pub(super) fn shot(&self) -> Aim {
        let widest = (HALF_GOAL - 0.6 - 0.06 * self.ball.pos.distance(GOAL)).max(0.0);
        let aims = [0.0, -0.5, 0.5, -1.0, 1.0]
            .map(|share| self.aim(GOAL + point(0.5, widest * share), BALL.max_speed));
        safest(aims)
    }

    /// A hard kick upfield, where no opponent is.
    pub(super) fn clearance(&self) -> Aim {
        let aims = [0.0, -25.0, 25.0, -50.0, 50.0, -75.0, 75.0].map(|angle: f64| {
            let target = within_pitch(self.ball.pos + unit(angle) * 22.0, 3.0);
            let aim = self.aim(target, BALL.max_speed);
            Aim { margin: aim.margin.min(2.0) - angle.abs() / 60.0, ..aim }
        });
        safest(aims)
    }

    /// A push of the ball along `direction`, which the player can run on to.
    pub(super) fn dribble(&self, direction: f64) -> Aim {
        let way = unit(direction);
        let target = self.pos + way * STRIDE;
        let turning = if wrap(direction - self.body).abs() > 20.0 { 1.0 } else { 0.0 };
        let cycles = STRIDE + turning;
        let speed = target.distance(self.ball.pos) * (1.0 - BALL.decay)
            / (1.0 - libm::pow(BALL.decay, cycles));
        let is_on_pitch = within_pitch(target + way * 2.0, 0.5) == target + way * 2.0;
        let room = self.room_at(target).min(self.room_at(target.midpoint(self.pos)) + 1.5);
        let margin = if is_on_pitch && self.is_live() { room - cycles } else { -10.0 };
        Aim { target, vel: self.launch(target, speed), margin }
    }

    /// Whether it would pay to stop the ball first: this kick would be weak, and there is time.
    pub(super) fn should_trap(&self, aim: &Aim) -> bool {
        let from_rest =
            (ARRIVAL_SPEED + aim.target.distance(self.ball.pos) * (1.0 - BALL.decay)).min(2.3);
        aim.vel.length() < 0.75 * from_rest
            && self.room_at(self.ball.pos) > 2.5
            && self.mode == Mode::PlayOn
    }

    /// A touch that leaves the ball just in front of the player.
    pub(super) fn trap(&self) -> Command {
        self.kick(self.pos + self.vel + unit(self.body) * 0.65 - self.ball.pos)
    }
}

/// Of equals, the first.
fn safest<const N: usize>(aims: [Aim; N]) -> Aim {
    aims.into_iter()
        .reduce(|best, aim| if aim.margin > best.margin { aim } else { best })
        .expect("there are aims")
}
