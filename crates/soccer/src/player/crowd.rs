//! The other players, as one player keeps track of them.

use super::ball::{LOST, Vantage};
use crate::geometry::{Point, rough_unit};
use crate::server::{ELEVEN, PLAYER, Spotted};

/// After this many cycles, a player who has not been seen could be anywhere.
const STALE: u32 = 30;

/// Where a player was last thought to be.
#[derive(Clone, Copy, Debug)]
pub(super) struct Track {
    pub(super) pos: Point,
    pub(super) vel: Point,
    /// Where its body pointed, if that showed.
    pub(super) facing: Option<Point>,
    /// What it covers in a cycle. Only a teammate's type is told.
    pub(super) pace: f64,
    /// The cycles since it was seen.
    pub(super) age: u32,
}

/// One side's players, by shirt.
pub(super) type Tracks = [Track; ELEVEN];

impl Track {
    pub(super) const UNKNOWN: Self =
        Self { pos: Point::ZERO, vel: Point::ZERO, facing: None, pace: 1.0, age: LOST };

    pub(super) fn of(spotted: &Spotted, from: Vantage, face: f64) -> Self {
        Self {
            pos: from.pos + from.outward * spotted.seen.distance,
            vel: from.velocity(&spotted.seen).unwrap_or_default().clamp_length_max(0.5),
            facing: spotted.body.map(|body| rough_unit(body + face)),
            age: 0,
            ..Self::UNKNOWN
        }
    }

    pub(super) fn is_known(&self) -> bool {
        self.age < STALE
    }

    pub(super) fn drift(&mut self) {
        (self.pos, self.vel) = (self.pos + self.vel, self.vel * PLAYER.decay);
        self.age = self.age.saturating_add(1);
        self.facing.take_if(|_| self.age > 2);
    }
}

/// The tracks that are fresh enough to go by, with their shirts.
pub(super) fn known(tracks: &Tracks) -> impl Iterator<Item = (usize, &Track)> + Clone {
    tracks.iter().enumerate().filter(|(_, track)| track.is_known())
}

/// The shirt of an unnamed player who is seen at `pos`, from `range` away: the nearest that could
/// have got there, or else the one that has longest been out of sight. With it, how ill that fits.
pub(super) fn likeliest(
    tracks: &Tracks,
    (pos, range): (Point, f64),
    own: Option<usize>,
) -> Option<(usize, f64)> {
    let unseen =
        tracks.iter().enumerate().filter(|&(shirt, track)| track.age > 0 && Some(shirt) != own);
    let cost = |track: &Track| {
        let (square, age) = (track.pos.distance_squared(pos), f64::from(track.age));
        let reach = 1.5 + 0.12 * range + age;
        if square < reach * reach && track.age < LOST { square + age } else { 1e9 - age }
    };
    unseen.map(|(shirt, track)| (shirt, cost(track))).min_by(|a, b| a.1.total_cmp(&b.1))
}
