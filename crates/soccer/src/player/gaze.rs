//! Where a player looks, whatever its body is doing.

use super::model::Model;
use crate::geometry::{rough_bearing, whole, wrap};
use crate::server::{Command, Orders, View};

impl Model {
    /// Adds the neck and view commands that keep the ball in sight, and scan to each side of it.
    pub(super) fn gaze(&self, command: Option<Command>) -> Orders {
        let distance = self.ball_distance();
        let view = match self.view {
            _ if self.is_goalie && distance < 22.0 && self.knows_ball() => View::Narrow,
            _ if distance > 32.0 || !self.knows_ball() => View::Wide,
            View::Wide if distance > 28.0 => View::Wide,
            _ => View::Normal,
        };
        let mut orders =
            Orders { command, turn_neck: None, change_view: (view != self.view).then_some(view) };
        if self.blind_for + 1 < view as u32 {
            return orders;
        }
        let body = self.body
            + if let Some(Command::Turn(moment)) = command {
                moment / self.physique.stiffness(self.vel)
            } else {
                0.0
            };
        let ball = rough_bearing(self.ball.pos + self.ball.vel - self.pos - self.vel);
        // A ball at its feet is felt, and leaves the eyes free for the way ahead.
        let (centre, sweep) = match view {
            _ if !self.knows_ball() => (body, 0.0),
            View::Narrow => (ball, 0.0),
            _ if distance < 2.0 && !self.is_goalie && self.ball.vel.length() < 1.0 => (0.0, 50.0),
            _ => (ball, view.width() / 2.0 - 22.0),
        };
        let face = centre + if self.sights.is_multiple_of(2) { sweep } else { -sweep };
        let moment = whole(wrap(face - body).clamp(-90.0, 90.0) - self.neck);
        orders.turn_neck = (moment != 0.0).then_some(moment);
        orders
    }
}
