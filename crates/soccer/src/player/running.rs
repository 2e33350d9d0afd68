//! Getting to places.

use super::model::Model;
use crate::geometry::{CIRCLE, GOAL, Point, point, rough_bearing, within_pitch, wrap};
use crate::server::{Command, Mode, Penalty, Restart, Side, Stamina, dash_share};

/// How hard a player runs.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Effort {
    /// It keeps stamina in hand.
    Jog,
    /// It keeps enough for one chase.
    Run,
    /// It spends all but what would do lasting harm.
    Sprint,
}

impl Model {
    pub(super) fn power(&self, effort: Effort) -> f64 {
        let (level, refill) = (self.stamina.level, self.physique.refill);
        // The reserve that refills its stamina must last the half.
        let is_overspent =
            self.stamina.reserve + level - 3500.0 < 42.0 * f64::from(self.until_rest);
        match effort {
            Effort::Jog if is_overspent => {
                (level - 3000.0).clamp(0.0, if level > 7500.0 { 40.0 } else { 25.0 })
            }
            // With nothing to refill it from, there is nothing to save it for.
            Effort::Sprint if self.stamina.reserve < 1.0 => 100.0,
            Effort::Sprint => (level - Stamina::TIRED - 1.0).clamp(0.0, 100.0),
            Effort::Run if level > 3600.0 => 100.0,
            Effort::Jog if level > 6500.0 => 80.0,
            Effort::Jog if level > 5000.0 => 55.0,
            Effort::Run => (level - 2800.0).clamp(0.0, refill),
            Effort::Jog => (level - 3000.0).clamp(0.0, 0.6 * refill),
        }
    }

    /// How far so many dashes take it, from rest.
    pub(super) fn run(&self, dashes: u32, power: f64) -> f64 {
        self.physique.run(dashes, power * self.stamina.effort)
    }

    /// The angle from its body to a place, once it has drifted for a cycle.
    pub(super) fn angle_to(&self, place: Point) -> f64 {
        wrap(rough_bearing(place - self.pos - self.vel) - self.body)
    }

    pub(super) fn face(&self, place: Point) -> Option<Command> {
        let angle = self.angle_to(place);
        (angle.abs() > 10.0).then(|| self.turn(angle))
    }

    pub(super) fn turn(&self, angle: f64) -> Command {
        Command::Turn((angle * self.physique.stiffness(self.vel)).clamp(-180.0, 180.0))
    }

    /// A dash that adds `accel` to its velocity, or as much of that as it can, without turning.
    pub(super) fn shove(&self, accel: Point, effort: Effort) -> Command {
        let direction = wrap(rough_bearing(accel) - self.body);
        let rate = self.physique.dash_rate * self.stamina.effort * dash_share(direction);
        Command::Dash { power: (accel.length() / rate).min(self.power(effort)), direction }
    }

    /// A step towards a place, unless the player will drift to within `near` of it.
    pub(super) fn approach(&self, place: Point, near: f64, effort: Effort) -> Option<Command> {
        let keep = 1.0 - self.physique.decay;
        let offset = place - self.pos - self.vel / keep;
        let (distance, angle) = (offset.length(), wrap(rough_bearing(offset) - self.body));
        let slack = (50.0 * near / distance).clamp(15.0, 40.0);
        (distance > near).then(|| match angle.abs() {
            off if off <= slack && distance > 1.5 => {
                Command::Dash { power: self.power(effort), direction: 0.0 }
            }
            // Over the last step, to go sideways is quicker than to turn.
            off if off <= slack || distance < near + 0.8 => self.shove(offset * keep, effort),
            _ => self.turn(angle),
        })
    }

    /// Turns to search, once for each sight.
    pub(super) fn search(&self) -> Option<Command> {
        (self.blind_for == 0).then(|| self.turn(self.view.width() - 10.0))
    }

    /// Takes up a place and watches the ball from there. Before a kick-off, that takes no running.
    pub(super) fn occupy(&self, place: Point, effort: Effort) -> Option<Command> {
        let (mut place, ball) = (within_pitch(place, 1.0), self.ball.pos);
        let is_kick_off = matches!(
            self.mode,
            Mode::BeforeKickOff | Mode::Goal(_) | Mode::Restart(Restart::KickOff, _)
        );
        if is_kick_off || place.x > -1.0 {
            place.x = place.x.min(if is_kick_off { -1.5 } else { self.offside_line() - 1.0 });
        }
        if (is_kick_off || matches!(self.mode, Mode::Restart(_, Side::Right)))
            && place.distance(ball) < CIRCLE + 1.0
        {
            place = ball + (place - ball).normalize_or(-Point::X) * (CIRCLE + 1.0);
        }
        if matches!(self.mode, Mode::BeforeKickOff | Mode::Goal(_))
            && self.pos.distance(place) > 1.0
        {
            return Some(Command::Move(place));
        } else if !self.knows_ball() {
            return self.search();
        }
        // One who is on its way goes on for longer than it would take to set out.
        let is_running = self.vel.length() > 0.1;
        let most = if effort == Effort::Sprint { 0.7 } else { 2.5 };
        let near =
            (0.06 * self.ball_distance()).clamp(0.6, most) * if is_running { 0.6 } else { 1.2 };
        self.approach(place, near, effort).or_else(|| self.face(self.race.spot))
    }

    /// Where the rules of a shoot-out leave the player no choice: what it does.
    pub(super) fn line_up(&self) -> Option<Option<Command>> {
        let Mode::Penalty(stage, side) = self.mode else { return None };
        let place = match (self.is_in_duel(), side) {
            (true, _) if self.may_play() => return None,
            (true, Side::Left) if stage == Penalty::Setup => self.ball.pos - point(0.7, 0.0),
            (true, Side::Right) => point(1.0, 0.0) - GOAL,
            // The taker's own goalie waits behind the goal line, and the rest in the centre circle.
            _ if self.is_goalie => point(GOAL.x + 2.0, 25.0),
            _ => point(0.0, self.shirt as f64 - 5.0),
        };
        Some(self.approach(place, 0.3, Effort::Sprint).or_else(|| self.face(self.ball.pos)))
    }
}
