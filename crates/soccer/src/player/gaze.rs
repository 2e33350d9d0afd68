//! Where a player looks, whatever its body is doing.

use super::crowd::known;
use super::model::Model;
use crate::geometry::{Point, is_on_pitch, rough_bearing, rough_unit, whole, wrap};
use crate::server::{Command, FELT, Orders, View};

/// The directions around a player are told apart in steps of this many degrees.
const SECTOR: f64 = 15.0;
pub(super) const SECTORS: usize = 24;

/// The sectors that lie wholly in a view.
pub(super) fn sectors(face: f64, view: View) -> impl Iterator<Item = usize> {
    let [first, last] = [-1.0, 1.0].map(|edge| (face + edge * (view.width() / 2.0 - 5.0)) / SECTOR);
    (first.ceil() as i32..=last.floor() as i32)
        .map(|sector| sector.rem_euclid(SECTORS as i32) as usize)
}

fn sector_of(way: Point) -> usize {
    (whole(rough_bearing(way) / SECTOR) as i32).rem_euclid(SECTORS as i32) as usize
}

impl Model {
    /// What to take off a margin, for the opponents who may be in a direction where it has not lately looked.
    pub(super) fn blindness(&self, way: Point) -> f64 {
        0.2 * f64::from((self.now - self.looked[sector_of(way)]).clamp(4, 16) - 4)
    }

    /// Adds the neck and view commands that keep the ball in sight while it may be touched, and
    /// otherwise look where the player has not looked for longest.
    pub(super) fn gaze(&self, command: Option<Command>) -> Orders {
        let (mut body, mut ball) = (self.body, self.ball.pos + self.ball.vel);
        match command {
            Some(Command::Turn(moment)) => body += moment / self.physique.stiffness(self.vel),
            Some(Command::Kick { power, direction }) => {
                ball += rough_unit(self.body + direction) * power * self.kick_rate()
            }
            _ => {}
        }
        let offset = ball - self.pos - self.vel;
        let (distance, angle) = (offset.length(), wrap(rough_bearing(offset) - body));
        let touched_in = self.race.mates.min(self.race.opponents);
        let is_own = self.race.own < touched_in - 1.0 && (self.ball.age < 2 || distance < FELT);
        // One who is not about to meet the ball has a man to watch as well, and looks at each in turn.
        let is_involved = self.race.own < 5.0 || self.ball.age > 0 || distance > 20.0;
        let may_change = touched_in < 3.0 && is_involved && self.is_live() || self.ball.age > 2;
        let minds_ball = !is_own && may_change || self.is_goalie && distance > FELT;
        let least = match distance {
            _ if !self.knows_ball() => View::Wide,
            ..20.0 => View::Narrow,
            ..30.0 if self.is_goalie => View::Narrow,
            ..45.0 => View::Normal,
            _ => View::Wide,
        };
        let fits = |view: &View| {
            *view as u32 >= least as u32 && (!minds_ball || angle.abs() < 80.0 + view.width() / 2.0)
        };
        let view = [View::Narrow, View::Normal].into_iter().find(fits).unwrap_or(View::Wide);
        let mut orders =
            Orders { command, turn_neck: None, change_view: (view != self.view).then_some(view) };
        if self.blind_for + 1 >= view as u32 {
            let slack = view.width() / 2.0 - (10.0 + 30.0 / distance.max(1.0)).min(28.0);
            let [low, high] = match minds_ball {
                _ if !self.knows_ball() => [0.0; 2],
                true => [angle - slack, angle + slack].map(|it| it.clamp(-90.0, 90.0)),
                false => [-90.0, 90.0],
            };
            let moment = whole(self.best_neck(body, view, [low, high]) - self.neck);
            orders.turn_neck = (moment != 0.0).then_some(moment);
        }
        orders
    }

    /// The angle of the neck, within limits, at which it would learn most.
    fn best_neck(&self, body: f64, view: View, [low, high]: [f64; 2]) -> f64 {
        let mut interest: [f64; SECTORS] = std::array::from_fn(|sector| {
            let way = rough_unit(sector as f64 * SECTOR);
            let is_off = !is_on_pitch(self.pos + way * 8.0, 0.0);
            let weight = if is_off {
                0.2
            } else if self.race.is_ours() {
                1.0 + 0.5 * way.x
            } else {
                1.0
            };
            weight * f64::from((self.now - self.looked[sector]).min(12))
        });
        for (_, them) in
            known(&self.opponents).filter(|it| it.1.pos.distance_squared(self.pos) < 100.0)
        {
            interest[sector_of(them.pos - self.pos)] += 3.0 * f64::from(them.age.min(6));
        }
        let steps = ((high - low) / SECTOR).ceil().max(1.0);
        let necks = (0..=steps as u32).map(|step| low + (high - low) * f64::from(step) / steps);
        let worth =
            |neck: f64| sectors(body + neck, view).map(|sector| interest[sector]).sum::<f64>();
        necks
            .map(|neck| (neck, worth(neck)))
            .max_by(|a, b| a.1.total_cmp(&b.1))
            .map_or(0.0, |it| it.0)
    }
}
