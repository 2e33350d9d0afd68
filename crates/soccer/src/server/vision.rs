//! What the server tells a player: its body sense every cycle, and what it sees less often.

use std::sync::LazyLock;

use super::{Mover, Pitch, Side, Stamina, state};
use crate::geometry::{
    HALF_GOAL, HALF_LENGTH, HALF_WIDTH, PENALTY_AREA, Point, bearing, point, rough_bearing, unit,
    whole, wrap,
};

/// Within this distance an object is sensed outside the cone too.
const FELT: f64 = 3.0;

/// The server's 55 landmarks. The set is the same when the pitch is turned about.
static FLAGS: LazyLock<Vec<Point>> = LazyLock::new(|| {
    let on_lines = [
        (0.0, HALF_WIDTH),
        (HALF_LENGTH, HALF_WIDTH),
        (HALF_LENGTH, 0.0),
        (HALF_LENGTH, HALF_GOAL),
        (PENALTY_AREA.x, 0.0),
        PENALTY_AREA.into(),
        (0.0, 0.0),
    ];
    let along = (0..=5).map(|step| (10.0 * f64::from(step), HALF_WIDTH + 5.0));
    let behind = (0..=3).map(|step| (HALF_LENGTH + 5.0, 10.0 * f64::from(step)));
    let mut flags = Vec::new();
    for (x, y) in on_lines.into_iter().chain(along).chain(behind) {
        for flag in [point(x, y), point(-x, y), point(x, -y), point(-x, -y)] {
            if !flags.contains(&flag) {
                flags.push(flag);
            }
        }
    }
    flags
});

/// A wider view is refreshed less often.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum View {
    Narrow = 1,
    #[default]
    Normal = 2,
    Wide = 3,
}

/// A `see` message. Directions are relative to the face, and flags and the facing are as the
/// player's own side sees the pitch.
#[derive(Default)]
pub(crate) struct Sight {
    /// Where the face points, as a line on the pitch shows it.
    pub(crate) facing: f64,
    /// The nearest flag in the cone, and where it stands.
    pub(crate) flag: Option<(Point, Seen)>,
    pub(crate) ball: Option<Seen>,
    /// The players in the cone: whether each is a teammate, and perhaps its shirt, from 0.
    pub(crate) players: Vec<(bool, Option<usize>, Seen)>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Seen {
    pub(crate) distance: f64,
    pub(crate) direction: f64,
    /// How fast the distance and the direction change.
    pub(crate) change: Option<(f64, f64)>,
    pub(crate) is_in_cone: bool,
}

/// A `sense_body` message.
pub(crate) struct BodySense {
    pub(crate) speed: f64,
    /// Relative to the face.
    pub(crate) course: f64,
    pub(crate) neck: f64,
    pub(crate) view: View,
    pub(crate) stamina: Stamina,
    pub(crate) has_collided: bool,
    pub(crate) has_kicked: bool,
}

impl View {
    pub(crate) fn width(self) -> f64 {
        60.0 * f64::from(self as u32)
    }

    /// The cosine of half the width.
    pub(crate) fn spread(self) -> f64 {
        [0.75_f64.sqrt(), 0.5, 0.0][self as usize - 1]
    }
}

/// To the nearest multiple, with ties to even.
fn quantise(value: f64, step: f64) -> f64 {
    whole(value / step) * step
}

/// A distance as it is reported: the farther, the coarser.
fn blur(distance: f64, step: f64) -> f64 {
    quantise(libm::exp(quantise(libm::log(distance + 1e-10), step)), 0.1)
}

/// [`blur`] with the step of the ball and the players, by a table of the squares at which it jumps.
fn blur_square(square: f64) -> f64 {
    static STEPS: LazyLock<[Vec<f64>; 2]> = LazyLock::new(|| {
        let logs = || (-31..=80).map(|step| f64::from(step) / 10.0);
        [
            logs().map(|log| libm::exp(2.0 * log + 0.1)).collect(),
            logs().map(|log| blur(libm::exp(log), 0.1)).collect(),
        ]
    });
    let [edges, values] = &*STEPS;
    values[edges.partition_point(|&edge| edge < square).min(values.len() - 1)]
}

/// One player's eyes.
struct Eyes {
    own: Mover,
    face: f64,
    ahead: Point,
    spread: f64,
}

impl Eyes {
    fn covers(&self, offset: Point) -> bool {
        let along = offset.dot(self.ahead);
        along * along.abs() > self.spread * self.spread * offset.length_squared()
    }

    /// What shows of an object at `offset`, whose direction is `heading`.
    fn plain(&self, offset: Point, heading: f64, is_in_cone: bool) -> Seen {
        let direction = whole(wrap(heading - self.face));
        Seen { distance: blur_square(offset.length_squared()), direction, change: None, is_in_cone }
    }

    fn change(&self, object: &Mover, reported: f64) -> (f64, f64) {
        let (offset, relative) = (object.pos - self.own.pos, object.vel - self.own.vel);
        let square = offset.length_squared().max(1e-20);
        let turning = (offset.perp_dot(relative) / square).to_degrees();
        (reported * quantise(offset.dot(relative) / square, 0.02), quantise(turning, 0.1))
    }
}

impl Pitch {
    pub(crate) fn sense_body(&self, index: usize) -> BodySense {
        let player = &self.players[index];
        let speed = quantise(player.mover.vel.length(), 0.01);
        let course = if speed == 0.0 {
            0.0
        } else {
            rough_bearing(player.mover.vel) - player.body - player.neck
        };
        BodySense {
            speed,
            course: whole(wrap(course)),
            neck: whole(player.neck),
            view: player.view,
            stamina: player.stamina,
            has_collided: player.state & (state::BALL_COLLISION | state::PLAYER_COLLISION) != 0,
            has_kicked: player.state & state::KICK != 0,
        }
    }

    /// Fills in what a player sees, and says so, if its sight is due in this cycle. The other
    /// players are left out unless it `minds_players`, since it would not read that part.
    pub(crate) fn see(&mut self, index: usize, minds_players: bool, sight: &mut Sight) -> bool {
        let player = &mut self.players[index];
        if player.blind_for < player.view as u32 {
            return false;
        }
        player.blind_for = 0;
        let (face, side) = (player.body + player.neck, Side::of(index));
        let eyes =
            Eyes { own: player.mover, face, ahead: unit(face), spread: player.view.spread() };
        // Details are certain up to 20 m, and their chance falls to nothing at 40.
        let is_clear = |object: usize, distance: f64| {
            distance <= 20.0
                || distance < 40.0
                    && self.dice().uniform(index, 4, object as u32) < (40.0 - distance) / 20.0
        };
        sight.facing = whole(wrap(face + if side == Side::Left { 0.0 } else { 180.0 }));
        // The least of keys that hold both a distance and a place is found without branches.
        let remoteness = |flag: Point| {
            (flag - eyes.own.pos).length_squared()
                + 1e6 * f64::from(u8::from(!eyes.covers(flag - eyes.own.pos)))
        };
        let nearest = FLAGS
            .iter()
            .zip(0..)
            .map(|(&flag, place)| remoteness(flag).to_bits() & !63 | place)
            .min();
        let offset = nearest
            .map(|key| FLAGS[(key & 63) as usize] - eyes.own.pos)
            .filter(|&offset| eyes.covers(offset));
        sight.flag = offset.map(|offset| {
            let seen = Seen {
                distance: blur(offset.length(), 0.01),
                direction: whole(wrap(rough_bearing(offset) - face)),
                change: None,
                is_in_cone: true,
            };
            ((offset + eyes.own.pos) * side.sign(), seen)
        });
        let offset = self.ball.pos - eyes.own.pos;
        let is_in_cone = eyes.covers(offset);
        sight.ball = (is_in_cone || offset.length() <= FELT).then(|| {
            let seen = eyes.plain(offset, bearing(offset), is_in_cone);
            let is_clear = is_in_cone && is_clear(self.players.len(), seen.distance);
            Seen { change: is_clear.then(|| eyes.change(&self.ball, seen.distance)), ..seen }
        });
        sight.players.clear();
        if !minds_players {
            return true;
        }
        for (other, player) in self.active().filter(|&(other, _)| other != index) {
            let offset = player.mover.pos - eyes.own.pos;
            if eyes.covers(offset) {
                let seen = eyes.plain(offset, rough_bearing(offset), true);
                let shirt = is_clear(other, seen.distance).then_some(other % super::ELEVEN);
                sight.players.push((Side::of(other) == side, shirt, seen));
            }
        }
        true
    }
}
