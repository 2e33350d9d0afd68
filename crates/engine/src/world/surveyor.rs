//! Answering questions about places: an agent's from what it believes, and the world's from the truth.

use std::sync::Arc;

use consa_logic::{BeliefBase, Cause, Key, Oracle, Space, Sym, Term, sym};
use consa_mind::word;

use crate::world::terrain::{Medium, Spot, Target, Terrain, point_of, term_of};

/// The questions, besides `position/2`.
const QUESTIONS: [(&str, u32); 4] = [("near", 3), ("in_sight", 2), ("inside", 2), ("way", 3)];

/// What one asker knows of where bodies are.
pub(crate) trait Whereabouts {
    fn of(&self, body: Sym) -> Option<Spot>;

    /// Every body, or at least each that is within some metres of a spot.
    fn bodies(&self, around: Option<(Spot, f64)>) -> Vec<(Sym, Spot)>;
}

/// A map, and how distance is measured on it.
#[derive(Clone, Debug)]
pub struct Surveyor {
    /// The map.
    pub terrain: Arc<dyn Terrain>,
    /// Whether its edges wrap.
    pub space: Space,
}

/// What an argument of a question stands for.
#[derive(Clone, Copy)]
enum Place {
    Spot(Spot),
    Area(Sym),
}

impl Whereabouts for BeliefBase {
    fn of(&self, body: Sym) -> Option<Spot> {
        let mut known = self.of(word::position::key()).map(|it| it.fact.args());
        known.find(|it| it[0].as_atom() == Some(body)).and_then(|it| point_of(&it[1])).map(Spot::at)
    }

    fn bodies(&self, _: Option<(Spot, f64)>) -> Vec<(Sym, Spot)> {
        let known = self.of(word::position::key()).map(|it| it.fact.args());
        known.filter_map(|it| Some((it[0].as_atom()?, Spot::at(point_of(&it[1])?)))).collect()
    }
}

impl Oracle for Surveyor {
    fn answers(&self, goal: &Term, beliefs: &BeliefBase) -> Result<Vec<Term>, Cause> {
        let is_believed = goal.name() == Some(word::position::name());
        if is_believed { Ok(Vec::new()) } else { self.survey(goal, beliefs) }
    }
}

impl Surveyor {
    /// The predicates that it answers.
    pub(crate) fn questions() -> impl Iterator<Item = Key> {
        QUESTIONS.into_iter().map(|(name, arity)| Key::new(Sym::new(name), arity))
    }

    /// It as agents ask it, with the predicates that the domain answers.
    pub fn offer(self) -> (Arc<dyn Oracle>, Vec<Key>) {
        let moving = Key::new(sym!("moving"), 1);
        (Arc::new(self), Self::questions().chain([moving]).collect())
    }

    /// The instances of a question that hold.
    pub(crate) fn survey(&self, goal: &Term, known: &impl Whereabouts) -> Result<Vec<Term>, Cause> {
        let (Some(name), [first, second, rest @ ..]) = (goal.name(), goal.args()) else {
            return Ok(Vec::new());
        };
        let metres = rest.first().filter(|it| !matches!(it, Term::Var(_)));
        let not_metres = |it| Cause::Type(format!("`{it}` is not a number of metres"));
        let metres = metres.map(|it| consa_logic::evaluate(it)?.as_f64().ok_or(not_metres(it)));
        let reach = metres.transpose()?;
        // An open argument is sought around the other.
        let is_reversed = name != sym!("inside") && !first.is_ground() && second.is_ground();
        let (fixed, open) = if is_reversed { (second, first) } else { (first, second) };
        let mut answers = Vec::new();
        for (one, here) in self.places(fixed, known, None) {
            let around = if let Place::Spot(spot) = here { Some(spot).zip(reach) } else { None };
            let others = match name == sym!("inside") && !open.is_ground() {
                true => {
                    self.terrain.areas().iter().map(|&it| (it.into(), Place::Area(it))).collect()
                }
                false => self.places(open, known, around),
            };
            for (other, there) in others.into_iter().filter(|it| open.is_ground() || it.0 != one) {
                let (mut ends, mut places) = ([one.clone(), other], [here, there]);
                if is_reversed {
                    ends.reverse();
                    places.reverse();
                }
                let Some(length) = self.measure(name, places) else { continue };
                if reach.is_none_or(|reach| length <= reach) {
                    let last = rest.iter().map(|it| reach.map_or(length.into(), |_| it.clone()));
                    answers.push(Term::new(name, Vec::from_iter(ends.into_iter().chain(last))));
                }
            }
        }
        Ok(answers)
    }

    /// What an argument may stand for. An open one stands for any body.
    fn places(
        &self,
        term: &Term,
        known: &impl Whereabouts,
        around: Option<(Spot, f64)>,
    ) -> Vec<(Term, Place)> {
        if matches!(term, Term::Var(_)) {
            let bodies = known.bodies(around.filter(|_| self.space == Space::Flat));
            return bodies.into_iter().map(|(name, at)| (name.into(), Place::Spot(at))).collect();
        }
        let place = match term.as_atom() {
            Some(name) if self.terrain.areas().contains(&name) => Some(Place::Area(name)),
            Some(name) => known.of(name).map(Place::Spot),
            None => point_of(term).map(|point| Place::Spot(Spot::at(point))),
        };
        place.map(|place| (term.clone(), place)).into_iter().collect()
    }

    /// The metres between two places in the question's sense, or 0, if it holds of them at all.
    fn measure(&self, question: Sym, places: [Place; 2]) -> Option<f64> {
        let (from, target, to) = match places {
            [Place::Spot(from), Place::Spot(to)] => (from, Target::Point(to.point), to),
            [Place::Area(_), _] if question == sym!("inside") => return None,
            [Place::Spot(from), Place::Area(area)] | [Place::Area(area), Place::Spot(from)] => {
                (from, Target::Area(area), Spot::at(self.terrain.nearest_in(area, from.point)?))
            }
            [Place::Area(_), Place::Area(_)] => return None,
        };
        match (question.as_str(), target) {
            ("near", _) => Some(self.space.distance(from.point, to.point)),
            ("way", _) => self.terrain.length_of_way(from.point, target),
            ("inside", Target::Area(_)) => (from.point == to.point).then_some(0.0),
            ("in_sight", _) => {
                // An area that blocks sight does not hide its own edge.
                let short = if matches!(target, Target::Area(_)) { 1.0 - 1e-6 } else { 1.0 };
                let point =
                    [0, 1].map(|it| from.point[it] + (to.point[it] - from.point[it]) * short);
                self.terrain.is_clear(Medium::Sight, from, Spot { point, ..to }).then_some(0.0)
            }
            _ => None,
        }
    }
}

/// The fact that a body is at a spot.
pub(crate) fn position_of((body, spot): (Sym, Spot)) -> Term {
    word::position(body, term_of(spot.point))
}
