//! How distance is measured.

/// A position `[X, Y]`.
pub type Point = [f64; 2];

/// The surface that positions lie on.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Space {
    /// An endless plane.
    #[default]
    Flat,
    /// A square with this side, whose opposite edges meet.
    Torus(f64),
}

impl Space {
    /// The shortest way from one point to another.
    #[inline]
    pub fn offset(self, from: Point, to: Point) -> Point {
        let direct = [to[0] - from[0], to[1] - from[1]];
        match self {
            Self::Flat => direct,
            Self::Torus(side) => direct.map(|along| match along.abs() <= side / 2.0 {
                true => along,
                false => along - side * (along / side).round(),
            }),
        }
    }

    /// The length of that way.
    #[inline]
    pub fn distance(self, a: Point, b: Point) -> f64 {
        let [dx, dy] = self.offset(a, b);
        (dx * dx + dy * dy).sqrt()
    }

    /// The same place, within the square if there is one.
    pub fn wrapped(self, point: Point) -> Point {
        match self {
            Self::Flat => point,
            Self::Torus(side) => point.map(|along| along.rem_euclid(side)),
        }
    }
}
