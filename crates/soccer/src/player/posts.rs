//! Where to stand, off the ball.

use smallvec::SmallVec;

use super::crowd::known;
use super::kicks::best_by;
use super::model::Model;
use super::running::Effort;
use crate::geometry::{GOAL, HALF_LENGTH, Point, point, rough_unit, within_pitch};
use crate::server::{Mode, Restart, Side};

/// The value at `x` of figures that are given for places evenly spaced from one goal line to the other.
pub(super) fn interpolate(figures: &[f64], x: f64) -> Option<f64> {
    let last = figures.len().checked_sub(1)?;
    let place = ((x / HALF_LENGTH + 1.0) / 2.0).clamp(0.0, 1.0) * last as f64;
    let (below, share) = (place as usize, place.fract());
    Some(figures[below] * (1.0 - share) + figures[(below + 1).min(last)] * share)
}

impl Model {
    /// Where play is about to be.
    pub(super) fn focus(&self) -> Point {
        if self.is_live() { self.race.spot } else { self.ball.pos }
    }

    /// One who is caught upfield, or is wanted in attack, hurries.
    pub(super) fn effort_for(&self, post: Point) -> Effort {
        let (focus, gain) = (self.focus(), post.x - self.pos.x);
        match self.race.is_ours() {
            _ if !self.is_live() => {
                if focus.x < 0.0 {
                    Effort::Run
                } else {
                    Effort::Jog
                }
            }
            true if gain > 2.0 && post.x > focus.x - 12.0 && post.x > 0.0 => Effort::Run,
            false if gain < -2.0 && post.x < focus.x + 5.0 && post.x < -15.0 => {
                if post.x < -30.0 && focus.x < self.pos.x + 15.0 {
                    Effort::Sprint
                } else {
                    Effort::Run
                }
            }
            false if focus.x < -25.0 && post.x < -28.0 => Effort::Run,
            _ => Effort::Jog,
        }
    }

    /// While its side has the ball nearby: the place within `radius` of a post at which it could best be passed to.
    pub(super) fn open_spot(&self, post: Point, radius: f64) -> Option<Point> {
        let (focus, line) = (self.focus(), self.offside_line() - 1.0);
        let is_ours = match self.mode {
            Mode::Restart(kind, side) => side == Side::Left && kind != Restart::KickOff,
            _ => self.is_live() && self.race.is_ours(),
        };
        let post = point(post.x.min(line), post.y);
        (is_ours && radius > 0.0 && post.distance(focus) < 32.0).then_some(())?;
        let worth = |spot: &Point| {
            let (way, length) = (*spot - focus).normalize_and_length();
            // An opponent far down the lane has longer to step into it.
            let gap = |them: Point| {
                let along = (them - focus).dot(way).clamp(0.0, length);
                if along < 1.5 { 9.0 } else { them.distance(focus + way * along) - 0.35 * along }
            };
            let lane = known(&self.opponents).map(|it| gap(it.1.pos)).fold(2.0, f64::min);
            let crowding =
                known(&self.mates).map(|it| (7.0 - it.1.pos.distance(*spot)).max(0.0)).sum::<f64>();
            let effort =
                0.2 * spot.distance(self.pos + self.vel * 4.0) + 0.05 * spot.distance(post);
            lane + 0.5 * self.room_at(*spot).min(6.0)
                - 0.5 * crowding
                - effort
                - 0.2 * spot.distance(GOAL)
                + 0.2 * spot.x
        };
        let around = (0..16)
            .map(|it| post + rough_unit(f64::from(it) * 45.0) * radius / f64::from(1 + it / 8));
        best_by(
            [post]
                .into_iter()
                .chain(around)
                .map(|it| within_pitch(point(it.x.min(line), it.y), 2.0)),
            worth,
        )
    }

    /// The opponents who are off the ball, from the nearest to the player's own goal.
    fn threats(&self) -> SmallVec<[Point; 11]> {
        let places = known(&self.opponents).map(|(_, them)| them.pos + them.vel * 2.0);
        let mut free: SmallVec<[Point; 11]> = places.collect();
        let holder =
            (0..free.len()).min_by_key(|&it| free[it].distance_squared(self.focus()).to_bits());
        holder
            .filter(|&it| free[it].distance(self.focus()) < 4.0 + self.race.opponents)
            .map(|it| free.remove(it));
        free.sort_by_key(|them| them.distance_squared(-GOAL).to_bits());
        free
    }

    /// Goal side of an opponent, and in the way of a pass to it.
    fn beside(&self, them: Point) -> Point {
        let depth = (0.08 * them.distance(-GOAL) - 0.3).clamp(0.5, 2.5);
        them.move_towards(-GOAL, depth).move_towards(self.focus(), 1.0)
    }

    /// Where to mark the opponent who is `rank`-th nearest to the player's own goal, from 1.
    pub(super) fn marking_spot(&self, rank: usize) -> Option<Point> {
        Some(self.beside(*self.threats().get(rank.checked_sub(1)?)?))
    }

    /// Where to mark an opponent within `radius` of a post, if one falls to the player, going no more
    /// than `back` behind the post. From the most dangerous on, each falls to the nearest who is free.
    pub(super) fn zone_spot(&self, post: Point, radius: f64, back: f64) -> Option<Point> {
        let is_theirs = match self.mode {
            Mode::PlayOn => self.race.opponents < self.race.own.min(self.race.mates) + 2.0,
            Mode::Restart(kind, side) => side == Side::Right && kind != Restart::KickOff,
            mode => matches!(mode, Mode::Foul(_, Side::Left)),
        };
        is_theirs.then_some(())?;
        let mates = known(&self.mates).filter(|(shirt, mate)| *shirt != 0 && mate.age < 10);
        let mut free: SmallVec<[Point; 10]> = mates.map(|it| it.1.pos).collect();
        let nearest = |free: &[Point], place: Point| {
            (0..free.len())
                .map(|it| (it, free[it].distance(place)))
                .min_by(|a, b| a.1.total_cmp(&b.1))
        };
        nearest(&free, self.focus())
            .filter(|it| it.1 < self.pos.distance(self.focus()))
            .map(|it| free.remove(it.0));
        self.threats().into_iter().map(|them| self.beside(them)).find_map(|spot| {
            let own = if spot.distance(post) < radius { self.pos.distance(spot) } else { f64::MAX };
            match nearest(&free, spot).filter(|it| it.1 < own.min(radius) - 0.5) {
                Some((mate, _)) => {
                    free.remove(mate);
                    None
                }
                None => (own < f64::MAX).then(|| point(spot.x.max(post.x - back), spot.y)),
            }
        })
    }
}
