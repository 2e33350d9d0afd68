//! How the ball and the players move, and bounce off the posts.

use crate::geometry::{HALF_GOAL, HALF_LENGTH, Point, point};

const POST_RADIUS: f64 = 0.06;

/// Something that moves.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Mover {
    pub(crate) pos: Point,
    pub(crate) vel: Point,
    /// What this cycle's commands will add to its velocity.
    pub(crate) accel: Point,
}

/// The constants of one kind of mover.
pub(crate) struct Kind {
    pub(crate) radius: f64,
    pub(crate) decay: f64,
    pub(crate) max_speed: f64,
    pub(crate) max_accel: f64,
    pub(crate) noise: f64,
}

pub(crate) const BALL: Kind =
    Kind { radius: 0.085, decay: 0.94, max_speed: 3.0, max_accel: 2.7, noise: 0.05 };
pub(crate) const PLAYER: Kind =
    Kind { radius: 0.3, decay: 0.4, max_speed: 1.05, max_accel: 1.0, noise: 0.1 };

impl Mover {
    pub(crate) fn at(pos: Point) -> Self {
        Self { pos, ..Self::default() }
    }

    /// One cycle. `noise` gives a random vector of at most some length.
    pub(super) fn advance(&mut self, kind: &Kind, noise: impl FnOnce(f64) -> Point) {
        // The speed cap applies only in a cycle with an acceleration.
        if self.accel != Point::ZERO {
            let accel = std::mem::take(&mut self.accel).clamp_length_max(kind.max_accel);
            self.vel = (self.vel + accel).clamp_length_max(kind.max_speed);
        }
        self.vel += noise(kind.noise * self.vel.length());
        self.travel(kind.radius + POST_RADIUS);
        self.vel *= kind.decay;
    }

    /// Moves by the velocity, reflecting without loss off a post that it comes within `reach` of.
    fn travel(&mut self, reach: f64) {
        let end = self.pos + self.vel;
        if self.pos.x.abs().max(end.x.abs()) < HALF_LENGTH - 1.0 {
            self.pos = end;
            return;
        }
        let post = nearest_post(self.pos);
        if self.pos.distance(post) < reach {
            let normal = (self.pos - post).normalize_or(Point::X);
            (self.pos, self.vel) = (post + normal * (reach + 1e-9), self.vel.reflect(normal));
        }
        let posts = [post, nearest_post(self.pos + self.vel)];
        let hit = posts.into_iter().find_map(|post| Some((post, self.time_to(post, reach)?)));
        if let Some((post, share)) = hit {
            self.pos += self.vel * share;
            self.vel = self.vel.reflect((self.pos - post).normalize_or(Point::X));
            self.pos += self.vel * (1.0 - share);
        } else {
            self.pos += self.vel;
        }
    }

    /// The share of this cycle after which it touches a circle from outside, if it does.
    fn time_to(&self, centre: Point, radius: f64) -> Option<f64> {
        let (offset, speed) = (self.pos - centre, self.vel.length_squared());
        let closing = -offset.dot(self.vel);
        let discriminant = closing * closing - speed * (offset.length_squared() - radius * radius);
        let share = (closing - discriminant.sqrt()) / speed;
        (closing > 0.0 && discriminant > 0.0 && share <= 1.0).then_some(share.max(0.0))
    }
}

fn nearest_post(place: Point) -> Point {
    let side = |coordinate: f64| if coordinate > 0.0 { 1.0 } else { -1.0 };
    point(side(place.x) * (HALF_LENGTH - POST_RADIUS), side(place.y) * (HALF_GOAL + POST_RADIUS))
}
