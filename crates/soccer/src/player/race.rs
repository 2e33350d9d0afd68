//! Who gets to a rolling ball, and when.

use super::crowd::{Track, known};
use super::model::Model;
use crate::geometry::{GOAL, Point, is_in_penalty_area, point};
use crate::server::{BALL, CATCH_LENGTH, Physique};

pub(super) const KICKABLE: f64 = Physique::STANDARD.reach();
/// How far ahead the ball is followed.
pub(super) const HORIZON: u32 = 60;
/// What a player covers in a cycle with the ball at its feet.
const DRIBBLING_PACE: f64 = 0.7;

/// How the race for the ball stands in one step.
#[derive(Clone, Copy, Default)]
pub(super) struct Race {
    /// The cycles until the player itself, any teammate and any opponent could have it.
    pub(super) own: f64,
    pub(super) mates: f64,
    pub(super) opponents: f64,
    /// Where the first of them would.
    pub(super) spot: Point,
}

impl Race {
    pub(super) fn is_ours(&self) -> bool {
        self.own.min(self.mates) < self.opponents
    }
}

/// Where a ball is now, and after each cycle.
pub(super) fn roll(from: Point, vel: Point) -> impl Iterator<Item = (u32, Point)> + Clone {
    let states =
        std::iter::successors(Some((from, vel)), |&(pos, vel)| Some((pos + vel, vel * BALL.decay)));
    (0..=HORIZON).zip(states.map(|(pos, _)| pos))
}

impl Track {
    /// The cycles that a standard player needs to come within `reach` of a place.
    pub(super) fn cycles_to(&self, place: Point, reach: f64) -> f64 {
        let offset = place - self.pos - self.vel;
        let gap = offset.length() - reach;
        let is_aimed =
            |facing: Point| facing.perp_dot(offset).abs() < reach.max(0.25 * facing.dot(offset));
        match self.facing {
            _ if gap < 0.3 => gap / 0.3,
            Some(facing) if facing.dot(offset) > 0.0 && is_aimed(facing) => gap / self.pace + 0.7,
            // For a short way, to go sideways is quicker than to turn.
            _ => (gap / self.pace + 1.6).min(gap * 2.2 + 0.34),
        }
    }
}

/// When one who stands at `track` first meets a ball that takes a `path`, and where. Of two who do
/// so in one cycle, the nearer is a little sooner.
fn meeting(track: &Track, reach: f64, path: impl Iterator<Item = (u32, Point)>) -> (f64, Point) {
    let mut last = (f64::from(2 * HORIZON), track.pos);
    for (cycles, ball) in path {
        let (time, most) = (f64::from(cycles), f64::from(cycles) + reach + 0.5);
        if track.pos.distance_squared(ball) < most * most {
            let spare = time - track.cycles_to(ball, reach);
            if spare >= 0.0 {
                return (time - spare.min(4.0) / 10.0, ball);
            }
        }
        last.1 = ball;
    }
    last
}

impl Model {
    /// The player as a teammate would see it, so that all who race are judged alike.
    fn as_seen(&self) -> Track {
        Track {
            pos: self.pos,
            vel: self.vel,
            facing: Some(self.facing()),
            pace: self.mates[self.shirt].pace,
            age: 0,
        }
    }

    /// The teammates who might go for the ball. A goalie keeps to its goal, and they do not count on it.
    fn runners(&self) -> impl Iterator<Item = &Track> {
        known(&self.mates).filter(|&(shirt, track)| shirt != 0 && track.age < 12).map(|it| it.1)
    }

    /// How near an opponent must come to a ball at a place.
    pub(super) fn their_reach(&self, shirt: usize, ball: Point) -> f64 {
        let may_catch = shirt == self.their_goalie && is_in_penalty_area(ball);
        if may_catch { CATCH_LENGTH + 0.1 } else { KICKABLE + 0.05 }
    }

    pub(super) fn run_race(&self) -> Race {
        let (path, never) =
            (roll(self.ball.pos, self.ball.vel), (f64::from(2 * HORIZON), self.ball.pos));
        // Nobody need be followed for longer than the best so far takes.
        let sooner = |best: (f64, Point), (track, reach): (&Track, f64)| {
            let own = meeting(track, reach, path.clone().take(best.0 as usize + 2));
            if own.0 < best.0 { own } else { best }
        };
        let slack = 0.02 * self.ball_distance();
        let own = sooner(never, (&self.as_seen(), KICKABLE));
        let mates = self.runners().map(|it| (it, KICKABLE)).fold(never, sooner);
        let opponents =
            known(&self.opponents).map(|it| (it.1, KICKABLE + slack)).fold(never, sooner);
        let first = [own, mates, opponents].into_iter().min_by(|a, b| a.0.total_cmp(&b.0));
        Race { own: own.0, mates: mates.0, opponents: opponents.0, spot: first.unwrap_or(own).1 }
    }

    /// How many cycles sooner than any opponent a teammate would get to a ball that is kicked so.
    pub(super) fn head_start(&self, vel: Point) -> f64 {
        let time = |track: &Track| meeting(track, KICKABLE, roll(self.ball.pos, vel).skip(3)).0;
        let soonest =
            |times: &mut dyn Iterator<Item = f64>| times.fold(f64::from(2 * HORIZON), f64::min);
        soonest(&mut known(&self.opponents).map(|it| time(it.1)))
            - soonest(&mut self.runners().map(time))
    }

    /// Whether its side has no hope of the ball before an opponent has it.
    pub(super) fn is_outrun(&self) -> bool {
        self.is_live() && self.race.opponents + 1.5 < self.race.own.min(self.race.mates).max(1.6)
    }

    /// Where the ball would be in each cycle from when an opponent gets it, if that one ran at goal.
    pub(super) fn their_run(&self) -> impl Iterator<Item = (u32, Point)> + Clone + use<> {
        let (from, start) = (self.race.spot, self.race.opponents.max(0.0).round() as u32);
        // One who is out on a wing goes down it first.
        let aim = point(-GOAL.x + 3.0, from.y * if from.x > -36.0 { 0.5 } else { 0.0 });
        (0..HORIZON)
            .map(move |run| (start + run, from.move_towards(aim, DRIBBLING_PACE * f64::from(run))))
    }

    /// How many cycles sooner than any teammate the player would get to the ball, or into the way
    /// of an opponent who has it.
    pub(super) fn lead(&self) -> f64 {
        if !self.is_outrun() {
            return self.race.mates - self.race.own;
        }
        let time = |track: &Track| meeting(track, KICKABLE, self.their_run()).0;
        self.runners().map(time).fold(f64::MAX, f64::min) - time(&self.as_seen())
    }

    /// The distance from a place to the nearest opponent, up to 10 m.
    pub(super) fn room_at(&self, place: Point) -> f64 {
        known(&self.opponents)
            .map(|(_, them)| (them.pos + them.vel).distance_squared(place))
            .fold(100.0, f64::min)
            .sqrt()
    }
}
