//! The pitch's measurements, and angles.
//!
//! The origin is the centre spot, +x faces the right goal, +y points down the screen, and angles
//! are in degrees and grow clockwise.

use std::sync::LazyLock;

pub(crate) use glam::{DVec2 as Point, dvec2 as point};

pub(crate) const HALF_LENGTH: f64 = 52.5;
pub(crate) const HALF_WIDTH: f64 = 34.0;
pub(crate) const HALF_GOAL: f64 = 7.01;
pub(crate) const CIRCLE: f64 = 9.15;
/// The far corner of the right penalty area from its goal.
pub(crate) const PENALTY_AREA: Point = point(HALF_LENGTH - 16.5, 20.16);
/// The middle of the right goal.
pub(crate) const GOAL: Point = point(HALF_LENGTH, 0.0);

/// The nearest whole number, with ties to even, for a value below 2^51. `round_ties_even` is a
/// library call on the baseline x86-64, and a match makes millions of these.
pub(crate) fn whole(value: f64) -> f64 {
    const SHIFT: f64 = 1.5 * (1_u64 << 52) as f64;
    value + SHIFT - SHIFT
}

/// The nearest tenth of a metre.
pub(crate) fn tenths(metres: f64) -> f64 {
    (metres * 10.0).round() / 10.0
}

/// The same angle, from -180 to 180.
pub(crate) fn wrap(degrees: f64) -> f64 {
    if degrees.abs() <= 180.0 { degrees } else { degrees - 360.0 * whole(degrees / 360.0) }
}

pub(crate) fn unit(degrees: f64) -> Point {
    let (sin, cos) = libm::sincos(degrees.to_radians());
    point(cos, sin)
}

/// The same, to the nearest degree, which is as fine as the server's senses are.
pub(crate) fn rough_unit(degrees: f64) -> Point {
    static TABLE: LazyLock<[Point; 360]> =
        LazyLock::new(|| std::array::from_fn(|degree| unit(degree as f64)));
    TABLE[(whole(degrees) as i32).rem_euclid(360) as usize]
}

pub(crate) fn bearing(vector: Point) -> f64 {
    libm::atan2(vector.y, vector.x).to_degrees()
}

/// The same to within 0.001 degrees, several times faster (Abramowitz and Stegun, 4.4.47).
pub(crate) fn rough_bearing(vector: Point) -> f64 {
    let size = vector.abs();
    let z = size.min_element() / size.max_element().max(1e-300);
    let series = [-0.085_133, 0.180_141, -0.330_299_5, 0.999_866]
        .iter()
        .fold(0.020_835_1, |sum, term| sum * z * z + term);
    let octant = (z * series).to_degrees();
    let quadrant = if size.y > size.x { 90.0 - octant } else { octant };
    (if vector.x < 0.0 { 180.0 - quadrant } else { quadrant }).copysign(vector.y)
}

/// Whether a point is in the right penalty area.
pub(crate) fn is_in_penalty_area(place: Point) -> bool {
    place.x >= PENALTY_AREA.x && place.y.abs() <= PENALTY_AREA.y
}

/// The nearest point that is at least `margin` inside the lines.
pub(crate) fn within_pitch(place: Point, margin: f64) -> Point {
    let corner = point(HALF_LENGTH - margin, HALF_WIDTH - margin);
    place.clamp(-corner, corner)
}

/// Whether a point is at least `margin` inside the lines.
pub(crate) fn is_on_pitch(place: Point, margin: f64) -> bool {
    within_pitch(place, margin) == place
}

#[cfg(test)]
mod tests {
    use approx::assert_abs_diff_eq;

    use super::*;

    #[test]
    fn the_quick_functions_agree_with_the_exact_ones() {
        for step in -5000..5000 {
            let (angle, half) = (f64::from(step) * 0.137, f64::from(step) / 2.0);
            assert_abs_diff_eq!(
                wrap(rough_bearing(unit(angle) * 7.0) - angle),
                0.0,
                epsilon = 1e-3
            );
            assert_abs_diff_eq!(
                rough_unit(angle).distance(unit(angle.round_ties_even())),
                0.0,
                epsilon = 1e-12
            );
            assert_eq!(whole(half), half.round_ties_even());
        }
    }
}
