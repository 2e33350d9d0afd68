//! Keeping goal.

use super::model::Model;
use super::race::roll;
use super::running::Effort;
use crate::geometry::{GOAL, HALF_GOAL, Point, is_in_penalty_area, point, rough_bearing, wrap};
use crate::server::{CATCH_LENGTH, Command};

/// The farthest that a ball can be caught, which is at a corner of the catchable rectangle.
const CATCH_REACH: f64 = 1.3;

impl Model {
    pub(super) fn catch(&self) -> Option<Command> {
        let distance = self.ball_distance();
        if !self.is_goalie || !self.is_live() || self.ball.age > 1 || distance > CATCH_REACH - 0.03
        {
            return None;
        }
        let angle = wrap(rough_bearing(self.ball.pos - self.pos) - self.body);
        let is_in_area = is_in_penalty_area(point(-0.5, 0.0) - self.ball.pos * point(1.0, 1.03));
        // A catch of a teammate's pass gives a free kick, which is still better than a goal.
        let is_fair = !self.has_possession || !self.can_kick() && self.is_goal_bound();
        let slant = if distance > CATCH_LENGTH - 0.03 { 21.0_f64.copysign(angle) } else { 0.0 };
        (is_in_area && is_fair && (angle - slant).abs() < 110.0)
            .then_some(Command::Catch(angle - slant))
    }

    /// Guards the goal, and goes for a shot or for a loose ball that it would get to first.
    pub(super) fn keep_goal(&self) -> Option<Command> {
        if self.is_live() && self.knows_ball() && self.ball.pos.x < 0.0 {
            let path = || roll(self.ball.pos, self.ball.vel).take_while(|it| it.1.x > -GOAL.x);
            let meeting = self.meet(path(), CATCH_LENGTH - 0.15);
            if self.is_goal_bound() && self.race.opponents > 0.0 {
                let last_resort = self.tackle(0.1).filter(|_| meeting.is_none());
                // With no sure way to it, it does what would come nearest.
                let widening = [0.2, 0.6, 1.2, 2.5].into_iter();
                let meeting = meeting.or_else(|| {
                    widening.clone().find_map(|more| self.meet(path(), CATCH_LENGTH + more))
                });
                return last_resort.or_else(|| {
                    let toward =
                        |place: Point| self.shove(place - self.pos - self.vel, Effort::Sprint);
                    meeting.and_then(|it| {
                        it.command.or_else(|| {
                            (self.pos.distance(it.place) > 0.7).then(|| toward(it.place))
                        })
                    })
                });
            }
            let is_first =
                |cycles: f64| cycles < self.race.opponents + 0.5 && cycles < self.race.mates + 1.0;
            if let Some(meeting) =
                meeting.filter(|it| is_in_penalty_area(-it.place) && is_first(it.cycles.into()))
            {
                return meeting.command.or_else(|| self.face(self.ball.pos));
            } else if self.race.opponents < 1.0 && self.ball_distance() < 4.5 && self.pos.x < -44.0
            {
                return self.intercept();
            }
        }
        self.guard()
    }

    /// Stands where the next to have the ball would see the least of the goal, and side on, so as to run either way at once.
    fn guard(&self) -> Option<Command> {
        let (goal, ball) = (-GOAL, self.focus());
        // It bisects the angle that the posts make at the ball.
        let [near, far] = [-HALF_GOAL, HALF_GOAL].map(|y| ball.distance(goal + point(0.0, y)));
        let aim = goal + point(0.0, HALF_GOAL * (near - far) / (near + far));
        // It stands a little nearer to the near post, since it has its back to that.
        let aim = aim + point(0.0, (0.1 * ball.y).clamp(-1.0, 1.0));
        // From an angle the goal is narrow, and a few steps out it can cover most of that.
        let depth = if ball.distance(goal) < 20.0 && ball.y.abs() > ball.x - goal.x - 2.0 {
            3.5
        } else {
            2.5
        };
        let post = aim.move_towards(ball, (0.4 * ball.distance(aim)).min(depth));
        let post = point(post.x.max(goal.x + 0.8), post.y.clamp(-HALF_GOAL, HALF_GOAL));
        let offset = post - self.pos - self.vel * 1.6;
        if !self.knows_ball() || ball.x > -15.0 || offset.length() > 3.0 {
            return self.occupy(post, if ball.x > -15.0 { Effort::Jog } else { Effort::Sprint });
        }
        // It can catch only in front of itself, so it faces the side on which there is more of the goal.
        let across = rough_bearing(ball - post)
            - 60.0_f64.copysign(if ball.y.abs() > 3.0 { ball.y } else { -self.body });
        let askew = wrap(across - self.body);
        let is_pressed = self.race.opponents < 2.0 && ball.distance(goal) < 20.0;
        if askew.abs() > 20.0 && offset.length() < if is_pressed { 0.6 } else { 1.2 } {
            Some(self.turn(askew))
        } else {
            (offset.length() > 0.3).then(|| self.shove(offset * 0.6, Effort::Sprint))
        }
    }
}
