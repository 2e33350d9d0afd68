//! The ground that bodies stand on, as sensors, the radio and goals need to know it.

use std::fmt::Debug;

use consa_logic::{Point, Sym, Term};

/// What can be blocked.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Medium {
    /// A body on its way.
    Motion,
    /// A line of sight.
    Sight,
    /// A packet.
    Radio,
}

/// A point, at some height above the ground.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Spot {
    /// Where it is on the map.
    pub point: Point,
    /// In metres.
    pub height: f64,
}

/// A map. It never changes, and every agent knows it.
pub trait Terrain: Debug + Send + Sync {
    /// Whether nothing blocks the straight line between two spots.
    fn is_clear(&self, medium: Medium, from: Spot, to: Spot) -> bool;

    /// Whether a body can stand at a point.
    fn has_room(&self, _point: Point) -> bool {
        true
    }

    /// The names of its areas.
    fn areas(&self) -> &[Sym] {
        &[]
    }

    /// The point of an area that is nearest to another, which is that one itself if it is inside.
    fn nearest_in(&self, _area: Sym, _from: Point) -> Option<Point> {
        None
    }

    /// A point of an area on which a body can stand, for some draws from 0 to 1.
    fn somewhere_in(&self, _area: Sym, _draw: &dyn Fn(u32) -> f64) -> Option<Point> {
        None
    }

    /// How far a body has to go from a point to a place, if it can get there.
    fn length_of_way(&self, from: Point, to: Target) -> Option<f64>;
}

/// A place to go to.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Target {
    /// Just there.
    Point(Point),
    /// The middle of the area with this name.
    Area(Sym),
}

impl Spot {
    /// A point at the height of a standing observer.
    pub fn at(point: Point) -> Self {
        Self { point, height: 2.0 }
    }
}

/// The point that a term `[X, Y]` stands for.
pub fn point_of(term: &Term) -> Option<Point> {
    let mut items = term.items();
    let point = [items.next()?.as_f64()?, items.next()?.as_f64()?];
    (items.next().is_none() && term.is_ground() && point.iter().all(|it| it.abs() <= 1e9))
        .then_some(point)
}

/// A point as the term `[X, Y]`.
pub fn term_of(point: Point) -> Term {
    Term::list(point.map(Term::from))
}
