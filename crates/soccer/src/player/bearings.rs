//! A player's own place and facing, from the flags and lines that it sees.

use glam::{DMat3, DVec3};

use crate::geometry::{Point, rough_unit, whole, wrap};
use crate::server::{FLAGS, LINES, Side, Sight};

/// The variance of a direction that is rounded to a degree, in radians squared.
const DEGREE: f64 = 1.0_f64.to_radians() * 1.0_f64.to_radians() / 12.0;

/// An estimate, as a side sees the pitch.
#[derive(Clone, Copy)]
pub(super) struct Bearings {
    pub(super) pos: Point,
    /// The standard deviation of that, in metres.
    pub(super) doubt: f64,
    pub(super) face: f64,
}

/// Linear equations in a place and a small turn of the face, for weighted least squares.
#[derive(Clone, Copy)]
struct Equations(DMat3, DVec3);

impl Equations {
    fn add(&mut self, row: DVec3, value: f64, variance: f64) {
        let weighted = row / variance;
        self.0 += DMat3::from_cols(weighted * row.x, weighted * row.y, weighted * row.z);
        self.1 += weighted * value;
    }

    fn with_place(mut self, place: Point, doubt: f64) -> Self {
        self.add(DVec3::X, place.x, doubt * doubt);
        self.add(DVec3::Y, place.y, doubt * doubt);
        self
    }

    fn solve(self, face: f64) -> Bearings {
        let covariance = self.0.inverse();
        let answer = covariance * self.1;
        let doubt = covariance.x_axis.x.max(covariance.y_axis.y).sqrt();
        Bearings { pos: answer.truncate(), doubt, face: wrap(face + answer.z.to_degrees()) }
    }
}

impl Bearings {
    /// The best fit to a sight and to this, which is by dead reckoning. `end` is the side whose goal is at -x.
    pub(super) fn corrected(self, sight: &Sight, end: Side) -> Self {
        // From off the pitch the view crosses two lines, and leaves by the farther.
        let line = sight.lines.iter().max_by(|a, b| a.1.distance.total_cmp(&b.1.distance));
        let by_line = line.filter(|it| it.1.direction != 0.0).map(|(line, seen)| {
            let turned = if end == Side::Left { 0.0 } else { 180.0 };
            LINES[*line].1 + 90.0_f64.copysign(seen.direction) - seen.direction + turned
        });
        let fitted = match by_line {
            Some(face) => self.fit(sight, end, face, DEGREE),
            None => self.fit(sight, end, self.fit(sight, end, self.face, 0.1).face, 0.01),
        };
        if fitted.pos.is_finite() && fitted.doubt.is_finite() { fitted } else { self }
    }

    fn fit(self, sight: &Sight, end: Side, face: f64, variance: f64) -> Self {
        let (face, mut equations) = (whole(face), Equations(DMat3::ZERO, DVec3::ZERO));
        equations.add(DVec3::Z, 0.0, variance);
        for (flag, seen) in &sight.flags {
            let (along, distance) = (rough_unit(face + seen.direction), seen.distance);
            let (implied, across) = (FLAGS[*flag].1 * end.sign() - along * distance, along.perp());
            let square = distance * distance;
            equations.add(along.extend(0.0), along.dot(implied), (1e-4 * square + 0.01) / 12.0);
            equations.add(across.extend(distance), across.dot(implied), DEGREE * (square + 1.0));
        }
        // Dead reckoning counts, unless the referee has moved the player.
        let fix = equations.with_place(self.pos, 30.0).solve(face);
        if fix.pos.distance(self.pos) > 4.0 * (fix.doubt + self.doubt) {
            return fix;
        }
        equations.with_place(self.pos, self.doubt).solve(face)
    }
}
