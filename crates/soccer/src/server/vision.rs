//! What the server tells a player: its body sense every cycle, and what it sees less often.

use std::sync::LazyLock;

use super::landmarks::{FLAGS, LINES};
use super::{Counts, ELEVEN, Mover, Pitch, Side, Stamina, state};
use crate::geometry::{
    HALF_LENGTH, HALF_WIDTH, Point, bearing, point, rough_bearing, rough_unit, unit, whole, wrap,
};

/// Within this distance an object is sensed outside the cone too.
pub(crate) const FELT: f64 = 3.0;

/// A wider view is refreshed less often.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum View {
    Narrow = 1,
    #[default]
    Normal = 2,
    Wide = 3,
}

/// A `see` message. Directions are relative to the face.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Sight {
    /// The flags in the cone, by their places in [`FLAGS`].
    pub(crate) flags: Vec<(usize, Seen)>,
    /// The lines that the middle of the view crosses, by their places in [`LINES`]. A line's
    /// direction is the one in which it runs.
    pub(crate) lines: Vec<(usize, Seen)>,
    pub(crate) ball: Option<Seen>,
    pub(crate) players: Vec<Spotted>,
}

/// A player, with as much as can be made out of it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Spotted {
    pub(crate) seen: Seen,
    pub(crate) side: Option<Side>,
    /// From 0.
    pub(crate) shirt: Option<usize>,
    pub(crate) is_goalie: bool,
    /// Where its body points, relative to the face of whoever sees it.
    pub(crate) body: Option<f64>,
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
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct BodySense {
    pub(crate) speed: f64,
    /// Relative to the face.
    pub(crate) course: f64,
    pub(crate) neck: f64,
    pub(crate) view: View,
    /// Its recovery is not told.
    pub(crate) stamina: Stamina,
    pub(crate) has_hit_ball: bool,
    /// A player or a post.
    pub(crate) has_hit_other: bool,
    /// The cycles for which a tackle, or being fouled, keeps it down.
    pub(crate) frozen: u32,
    pub(crate) counts: Counts,
}

impl View {
    pub(crate) fn named(name: &str) -> Option<Self> {
        [Self::Narrow, Self::Normal, Self::Wide].into_iter().find(|view| view.name() == name)
    }

    pub(crate) fn name(self) -> &'static str {
        ["narrow", "normal", "wide"][self as usize - 1]
    }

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

/// How distances are reported: the farther, the coarser. It is a table of the squares at which the
/// report jumps, since a match has millions.
struct Blur {
    edges: Vec<f64>,
    values: Vec<f64>,
}

static FINE: LazyLock<Blur> = LazyLock::new(|| Blur::by(0.01));
static COARSE: LazyLock<Blur> = LazyLock::new(|| Blur::by(0.1));

impl Blur {
    /// One that rounds the logarithm to a multiple of `step`.
    fn by(step: f64) -> Self {
        let logs =
            ((-3.1 / step) as i32..=(8.0 / step) as i32).map(|count| f64::from(count) * step);
        let edge_and_value = |log| (libm::exp(2.0 * log + step), quantise(libm::exp(log), 0.1));
        let (edges, values) = logs.map(edge_and_value).unzip();
        Self { edges, values }
    }

    fn of(&self, offset: Point) -> f64 {
        let square = offset.length_squared();
        self.values[self.edges.partition_point(|&edge| edge < square).min(self.values.len() - 1)]
    }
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
    fn plain(&self, blur: &Blur, offset: Point, heading: f64) -> Seen {
        let (distance, direction) = (blur.of(offset), whole(wrap(heading - self.face)));
        Seen { distance, direction, change: None, is_in_cone: self.covers(offset) }
    }

    /// Where the middle of the view crosses a line, if it does.
    fn line(&self, outward: f64) -> Option<Seen> {
        let (normal, half) = (rough_unit(outward), point(HALF_LENGTH, HALF_WIDTH));
        let distance = (normal.abs().dot(half) - normal.dot(self.own.pos)) / normal.dot(self.ahead);
        let crossing = self.own.pos + self.ahead * distance;
        (distance > 0.0 && crossing.abs().cmple(half + 1e-6).all()).then(|| {
            let direction = whole(wrap(2.0 * (outward + 90.0 - self.face)) / 2.0);
            let distance = FINE.of(self.ahead * distance);
            Seen { distance, direction, change: None, is_in_cone: true }
        })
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
            stamina: Stamina { recovery: 1.0, ..player.stamina },
            has_hit_ball: player.state & state::BALL_COLLISION != 0,
            has_hit_other: player.state & state::PLAYER_COLLISION != 0,
            frozen: player.frozen,
            counts: player.counts,
        }
    }

    /// Fills in what a player sees, and says so, if its sight is due in this cycle.
    pub(crate) fn see(&mut self, index: usize, sight: &mut Sight) -> bool {
        // A player's first sight comes at once, but those that follow are out of step with the others'.
        let dice = self.dice();
        let player = &mut self.players[index];
        if player.blind_for < player.view as u32 {
            return false;
        }
        let is_first = player.blind_for == u32::MAX && self.luck.is_some();
        let phase = f64::from(player.view as u32) * dice.uniform(index, 7, 0);
        player.blind_for = if is_first { phase as u32 } else { 0 };
        let face = player.body + player.neck;
        let eyes =
            Eyes { own: player.mover, face, ahead: unit(face), spread: player.view.spread() };
        // Details are certain up to 20 m, and their chance falls to nothing at 40.
        let is_clear = |object: usize, Seen { distance, is_in_cone, .. }: Seen| {
            let is_lucky = || dice.uniform(index, 4, object as u32) < (40.0 - distance) / 20.0;
            is_in_cone && (distance <= 20.0 || distance < 40.0 && is_lucky())
        };
        let is_sensed =
            |offset: Point| eyes.covers(offset) || offset.length_squared() <= FELT * FELT;

        let flags = FLAGS.iter().map(|(_, place)| *place - eyes.own.pos).enumerate();
        let flags = flags.filter(|&(_, offset)| eyes.covers(offset));
        sight.flags.clear();
        sight
            .flags
            .extend(flags.map(|(flag, it)| (flag, eyes.plain(&FINE, it, rough_bearing(it)))));
        let lines = LINES.iter().enumerate();
        sight.lines.clear();
        sight.lines.extend(lines.filter_map(|(line, it)| Some((line, eyes.line(it.1)?))));

        let offset = self.ball.pos - eyes.own.pos;
        sight.ball = is_sensed(offset).then(|| {
            let seen = eyes.plain(&COARSE, offset, bearing(offset));
            let is_clear = is_clear(self.players.len(), seen);
            Seen { change: is_clear.then(|| eyes.change(&self.ball, seen.distance)), ..seen }
        });
        sight.players.clear();
        for (other, player) in self.active().filter(|&(other, _)| other != index) {
            let offset = player.mover.pos - eyes.own.pos;
            if is_sensed(offset) {
                let seen = eyes.plain(&COARSE, offset, rough_bearing(offset));
                let is_clear = is_clear(other, seen);
                let change = is_clear.then(|| eyes.change(&player.mover, seen.distance));
                sight.players.push(Spotted {
                    seen: Seen { change, ..seen },
                    side: seen.is_in_cone.then(|| Side::of(other)),
                    shirt: is_clear.then_some(other % ELEVEN),
                    is_goalie: is_clear && player.is_goalie,
                    body: is_clear.then(|| whole(wrap(player.body - face))),
                });
            }
        }
        true
    }
}
