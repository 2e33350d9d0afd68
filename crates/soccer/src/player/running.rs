//! Getting to places, and to the ball.

use super::crowd::known;
use super::model::Model;
use super::race::{KICKABLE, roll};
use crate::geometry::{
    CIRCLE, GOAL, HALF_GOAL, Point, is_in_penalty_area, point, rough_bearing, within_pitch, wrap,
};
use crate::server::{
    CATCH_LENGTH, Command, Mode, Penalty, Restart, Side, Stamina, tackle_chance,
};

/// How hard a player runs.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Effort {
    /// It keeps stamina in hand.
    Jog,
    /// It spends all but what would do lasting harm.
    Sprint,
}

impl Model {
    fn power(&self, effort: Effort) -> f64 {
        let level = self.stamina.level;
        match effort {
            Effort::Sprint => (level - Stamina::TIRED - 1.0).clamp(0.0, 100.0),
            Effort::Jog if level > 6000.0 => 90.0,
            Effort::Jog if level > 4500.0 => 60.0,
            Effort::Jog => (level - 3000.0).clamp(0.0, 0.7 * self.physique.refill),
        }
    }

    pub(super) fn face(&self, place: Point) -> Option<Command> {
        let angle = wrap(rough_bearing(place - self.pos - self.vel) - self.body);
        (angle.abs() > 10.0).then(|| self.turn(angle))
    }

    fn turn(&self, angle: f64) -> Command {
        Command::Turn((angle * self.physique.stiffness(self.vel)).clamp(-180.0, 180.0))
    }

    /// A step towards a place, unless the player will drift to within `near` of it.
    fn approach(&self, place: Point, near: f64, effort: Effort) -> Option<Command> {
        let offset = place - self.pos - self.vel * 1.5;
        let distance = offset.length();
        if distance <= near {
            return None;
        }
        let angle = wrap(rough_bearing(offset) - self.body);
        let slack = (50.0 * near / distance).clamp(12.0, 40.0);
        let power = self.power(effort).min(distance * 120.0);
        Some(match angle.abs() {
            off if off <= slack => Command::Dash { power, direction: 0.0 },
            // Over the last step, to go sideways is quicker than to turn.
            _ if distance < near + 0.6 && effort == Effort::Sprint => {
                Command::Dash { power: self.power(effort), direction: angle }
            }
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
        if is_kick_off || place.x > 0.0 {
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
        let near =
            (0.06 * self.ball_distance()).clamp(0.7, 2.5) * if is_running { 0.6 } else { 1.3 };
        self.approach(place, near, effort).or_else(|| self.face(ball))
    }

    /// Where the rules of a shoot-out leave the player no choice: what it does.
    pub(super) fn line_up(&self) -> Option<Option<Command>> {
        let Mode::Penalty(stage, side) = self.mode else { return None };
        let place = match (self.is_in_duel(), side) {
            (true, _) if self.may_play() => return None,
            (true, Side::Left) if stage == Penalty::Setup => self.ball.pos - point(0.7, 0.0),
            (true, Side::Right) => point(1.5, 0.0) - GOAL,
            // The taker's own goalie waits behind the goal line, and the rest in the centre circle.
            _ if self.is_goalie => point(GOAL.x + 2.0, 25.0),
            _ => point(0.0, self.shirt as f64 - 5.0),
        };
        Some(self.approach(place, 0.3, Effort::Sprint).or_else(|| self.face(self.ball.pos)))
    }

    pub(super) fn intercept(&self) -> Option<Command> {
        if !self.knows_ball() {
            return self.search();
        } else if !self.is_live() {
            return self.approach(self.ball.pos, 0.7, Effort::Sprint);
        }
        let offset = self.ball.pos - self.pos;
        if offset.length() < 2.0 && self.ball.age <= 1 && self.room_at(self.ball.pos) < KICKABLE {
            // Any way but towards its own goal will do.
            let direction = wrap(-self.body).clamp(-60.0, 60.0);
            if tackle_chance(offset, self.body) > 0.85 && (self.body + direction).abs() < 110.0 {
                return Some(Command::Tackle(direction));
            }
        }
        self.approach(self.meeting().1, 0.6, Effort::Sprint).or_else(|| self.face(self.ball.pos))
    }

    pub(super) fn catch(&self) -> Option<Command> {
        let angle = || wrap(rough_bearing(self.ball.pos - self.pos) - self.body);
        let is_in_reach = self.is_goalie
            && self.is_live()
            && self.ball.age <= 1
            && self.ball_distance() < CATCH_LENGTH - 0.03;
        let is_allowed = || {
            is_in_penalty_area(point(-0.5, 0.0) - self.ball.pos * point(1.0, 1.03))
                && !self.has_possession
        };
        (is_in_reach && is_allowed() && angle().abs() < 105.0).then(|| Command::Catch(angle()))
    }

    /// Guards the goal, and goes for a shot or for a loose ball that it would get to first.
    pub(super) fn keep_goal(&self) -> Option<Command> {
        let (goal, ball) = (-GOAL, self.ball.pos);
        if self.is_live() && self.knows_ball() && ball.x < 0.0 {
            let (cycles, meeting) = self.meeting();
            let crossing = roll(ball, self.ball.vel).take(30).find(|(_, ball)| ball.x < goal.x);
            if crossing.is_some_and(|(_, ball)| ball.y.abs() < HALF_GOAL + 2.0) {
                return self.save(meeting);
            } else if is_in_penalty_area(-meeting)
                && cycles < self.opponents_time()
                && self.lead(3.0) > -1.0
            {
                return self.intercept();
            }
        }
        let depth = (0.25 * ball.distance(goal)).clamp(1.5, 4.0);
        let post = goal + (ball - goal).normalize_or(Point::X) * depth;
        // It bisects the angle that the posts make at the ball.
        let [near, far] = [-HALF_GOAL, HALF_GOAL].map(|y| ball.distance(goal + point(0.0, y)));
        let aim = goal + point(0.0, HALF_GOAL * (near - far) / (near + far));
        let post = point(post.x.max(goal.x + 1.0), aim.move_towards(ball, depth).y);
        match self.pos.distance(post) {
            gap if gap > 3.0 || !self.is_live() || !self.knows_ball() => {
                self.occupy(post, Effort::Sprint)
            }
            gap if gap > 0.5 && ball.x < -15.0 => Some(self.sidestep(post)),
            _ => self.face(ball),
        }
    }

    fn sidestep(&self, place: Point) -> Command {
        let direction = wrap(rough_bearing(place - self.pos - self.vel) - self.body);
        Command::Dash { power: self.power(Effort::Sprint), direction }
    }

    /// Gets into the path of a shot: at the meeting point if that is in front of the goal line.
    fn save(&self, meeting: Point) -> Option<Command> {
        let path = roll(self.ball.pos, self.ball.vel)
            .skip(1)
            .map(|(_, ball)| ball)
            .take_while(|ball| ball.x > -GOAL.x);
        let nearest = path
            .min_by(|a, b| a.distance_squared(self.pos).total_cmp(&b.distance_squared(self.pos)));
        let target = Some(meeting).filter(|meeting| meeting.x > -GOAL.x).or(nearest)?;
        match self.pos.distance(target) {
            gap if gap < 0.4 => self.face(self.ball.pos),
            gap if gap < 2.0 => Some(self.sidestep(target)),
            _ => self.approach(target, 0.7, Effort::Sprint),
        }
    }

    /// The place just goal side of the opponent who is `rank`-th nearest to the player's own goal,
    /// from 1, leaving out any who is at the ball.
    pub(super) fn marking_spot(&self, rank: usize) -> Option<Point> {
        let free = known(&self.opponents)
            .map(|(_, them)| them.pos)
            .filter(|them| them.distance(self.ball.pos) > 3.0);
        let mut free: Vec<Point> = free.collect();
        free.sort_by(|a, b| a.distance_squared(-GOAL).total_cmp(&b.distance_squared(-GOAL)));
        let them = *free.get(rank.checked_sub(1)?)?;
        Some(them.move_towards(-GOAL, 1.2).move_towards(self.ball.pos, 0.8))
    }
}
