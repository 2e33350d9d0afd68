//! Every kick that a teammate would get to first.

use smallvec::SmallVec;

use super::crowd::{Track, known};
use super::kicks::{Aim, best_by};
use super::model::Model;
use super::race::roll;
use crate::geometry::{
    GOAL, Point, is_in_penalty_area, is_on_pitch, rough_bearing, rough_unit, whole, within_pitch,
};
use crate::server::{Mode, Restart};

const SPEEDS: [f64; 5] = [1.1, 1.5, 1.9, 2.4, 3.0];
/// The degrees between the directions that are tried, besides those of teammates.
const FAN: usize = 6;
/// No pass is shorter, takes more cycles, or is taken at a greater speed.
const SHORTEST: f64 = 4.0;
const LONGEST: usize = 26;
const FASTEST: f64 = 2.1;
/// A pass that an opponent beats by more than this is not worth listing.
pub(super) const HOPELESS: f64 = -0.5;

#[derive(Clone, Copy)]
pub(super) struct Pass {
    /// Who would get to it first, by shirt.
    pub(super) mate: usize,
    /// In whole degrees.
    pub(super) direction: f64,
    pub(super) aim: Aim,
}

impl Model {
    pub(super) fn passes(&self) -> Vec<Pass> {
        let is_exempt = matches!(
            self.mode,
            Mode::Restart(Restart::KickIn | Restart::CornerKick | Restart::GoalKick, _)
        );
        let (line, has_time) =
            (if is_exempt { f64::MAX } else { self.offside_line() }, self.has_time());
        let mates = known(&self.mates).filter(|&(shirt, mate)| shirt != 0 && mate.age < 10);
        let mates = SmallVec::<[_; 10]>::from_iter(mates);
        let to_feet =
            mates.iter().map(|it| whole(rough_bearing(it.1.pos + it.1.vel - self.ball.pos)));
        let mut passes = Vec::new();
        for direction in to_feet.chain((-180..180).step_by(FAN).map(f64::from)) {
            let (way, mut last) = (rough_unit(direction), 0.0);
            for (speed, delay) in SPEEDS.map(|wanted| self.pace(way, wanted, has_time)) {
                let is_new = speed > std::mem::replace(&mut last, speed) + 0.1;
                let pass = is_new.then(|| self.follow(way * speed, delay, &mates)).flatten();
                let onside = pass.filter(|it| self.mates[it.0].pos.x < line);
                passes.extend(onside.map(|(mate, aim)| Pass { mate, direction, aim }));
            }
        }
        passes
    }

    /// Which teammate would first have a ball that is kicked so, if one would.
    fn follow(&self, vel: Point, delay: u32, mates: &[(usize, &Track)]) -> Option<(usize, Aim)> {
        let (mut margin, mut before) = (4.0, self.ball.pos);
        for (cycles, ball) in roll(self.ball.pos, vel).skip(1).take(LONGEST) {
            margin = self.margin_at((cycles, ball), 0.7 * f64::from(delay), margin);
            (margin > HOPELESS && is_on_pitch(ball, 0.06 * f64::from(cycles))).then_some(())?;
            let (time, length) = (f64::from(cycles), ball.distance(self.ball.pos));
            let arrives = |(_, mate): &&(usize, &Track)| {
                mate.pos.distance_squared(ball) < (time + 1.0) * (time + 1.0) && {
                    // One who must move must first see the kick, and may not be quite where it is thought to be.
                    let needed = mate.cycles_to(ball, 0.85);
                    let lag = 1.0 + 0.04 * mate.pos.distance(self.pos) + 0.3 * f64::from(mate.age);
                    needed * 1.05 + lag <= time || needed <= 0.0
                }
            };
            let is_slow = std::mem::replace(&mut before, ball).distance(ball) < FASTEST;
            if let Some(&(mate, _)) = mates.iter().find(arrives).filter(|_| is_slow) {
                // A goal kick is not in play until it has left the area.
                let is_dead = matches!(self.mode, Mode::Restart(Restart::GoalKick, _))
                    && is_in_penalty_area(-ball * 1.03);
                let margin = margin - self.blindness(vel);
                return (length > SHORTEST && !is_dead && margin > HOPELESS)
                    .then_some((mate, Aim { target: ball, vel, margin }));
            }
        }
        None
    }

    /// The plain pass to a teammate: a safe one, and of those one that gains ground.
    pub(super) fn pass_among(passes: &[Pass], mate: usize) -> Option<Pass> {
        let own = passes.iter().copied().filter(|pass| pass.mate == mate);
        best_by(own, |pass| 3.0 * pass.aim.margin.min(2.5) - 0.3 * pass.aim.target.distance(GOAL))
    }

    /// That, or if every one would be cut off, the pass to its feet.
    pub(super) fn pass(&self, mate: usize) -> Option<Aim> {
        let to_feet = || {
            Some(self.mates[mate])
                .filter(Track::is_known)
                .map(|it| self.pass_to(within_pitch(it.pos, 1.0)))
        };
        Self::pass_among(&self.passes(), mate).map(|pass| pass.aim).or_else(to_feet)
    }
}
