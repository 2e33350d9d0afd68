//! Where every body really is.

use std::sync::OnceLock;

use consa_logic::{BeliefBase, Cause, Oracle, Sym, Term, sym, term};
use consa_mind::word;
use rustc_hash::FxHashMap;

use crate::world::surveyor::{Surveyor, Whereabouts, position_of};
use crate::world::terrain::Spot;

/// The agents and things on a map. The agents come first, in their order.
#[derive(Clone, Debug)]
pub struct Bodies {
    pub(crate) surveyor: Surveyor,
    list: Vec<Body>,
    places: FxHashMap<Sym, usize>,
    /// Those that are on the map, from west to east.
    by_east: OnceLock<Vec<(f64, usize)>>,
    /// Whether any has moved, or come to rest, since this was last cleared.
    pub(crate) have_changed: bool,
}

#[derive(Clone, Debug)]
struct Body {
    name: Sym,
    spot: Option<Spot>,
    is_moving: bool,
}

impl Bodies {
    /// Some agents, none of whom is on the map yet.
    pub(crate) fn new(surveyor: Surveyor, agents: &[Sym]) -> Self {
        let (list, places, by_east) = Default::default();
        let mut bodies = Self { surveyor, list, places, by_east, have_changed: true };
        agents.iter().for_each(|&name| bodies.put(name, None));
        bodies
    }

    /// Puts a body on the map, or takes it off.
    pub fn put(&mut self, name: Sym, spot: Option<Spot>) {
        let place = *self.places.entry(name).or_insert(self.list.len());
        if place == self.list.len() {
            self.list.push(Body { name, spot: None, is_moving: false });
        }
        self.put_at(place, spot);
    }

    /// The same, for one that is at rest there.
    pub(crate) fn set_down(&mut self, name: Sym, spot: Option<Spot>) {
        self.put(name, None);
        self.put(name, spot);
    }

    /// Puts the body that has this place in the list.
    pub(crate) fn put_at(&mut self, place: usize, spot: Option<Spot>) {
        let body = &mut self.list[place];
        let is_moving = body.spot.zip(spot).is_some_and(|(was, is)| was.point != is.point);
        if body.spot != spot || body.is_moving != is_moving {
            (body.spot, body.is_moving, self.have_changed) = (spot, is_moving, true);
            self.by_east.take();
        }
    }

    /// Every body, and where it is if it is on the map.
    pub(crate) fn all(&self) -> impl Iterator<Item = (Sym, Option<Spot>)> {
        self.list.iter().map(|body| (body.name, body.spot))
    }

    /// The bodies that a term may name.
    fn named(&self, body: &Term) -> &[Body] {
        match body.as_atom().map(|name| self.places.get(&name)) {
            Some(Some(&place)) => &self.list[place..=place],
            None if matches!(body, Term::Var(_)) => &self.list,
            _ => &[],
        }
    }
}

impl Whereabouts for Bodies {
    fn of(&self, body: Sym) -> Option<Spot> {
        self.list[*self.places.get(&body)?].spot
    }

    fn bodies(&self, around: Option<(Spot, f64)>) -> Vec<(Sym, Spot)> {
        let on_map = |body: &Body| Some((body.name, body.spot?));
        let Some((Spot { point: [x, y], .. }, reach)) = around else {
            return self.list.iter().filter_map(on_map).collect();
        };
        let by_east = self.by_east.get_or_init(|| {
            let spots = self.list.iter().zip(0..);
            let mut all = Vec::from_iter(spots.filter_map(|(it, n)| Some((it.spot?.point[0], n))));
            all.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
            all
        });
        // A little over, so that rounding leaves nobody out.
        let reach = reach * 1.001;
        let strip = by_east[by_east.partition_point(|it| it.0 < x - reach)..].iter();
        let strip = strip.take_while(|it| it.0 <= x + reach).map(|it| it.1);
        let is_level =
            |&n: &usize| self.list[n].spot.is_some_and(|it| (it.point[1] - y).abs() <= reach);
        let mut found = Vec::from_iter(strip.filter(is_level));
        found.sort_unstable();
        found.into_iter().filter_map(|place| on_map(&self.list[place])).collect()
    }
}

impl Oracle for Bodies {
    fn answers(&self, goal: &Term, _: &BeliefBase) -> Result<Vec<Term>, Cause> {
        if let Some([body, _]) = goal.split(word::position::name()) {
            let on_map = self.named(body).iter().filter_map(|it| Some((it.name, it.spot?)));
            Ok(on_map.map(position_of).collect())
        } else if let Some([body]) = goal.split(sym!("moving")) {
            let moving = self.named(body).iter().filter(|it| it.is_moving);
            Ok(moving.map(|it| term!("moving", it.name)).collect())
        } else {
            self.surveyor.survey(goal, self)
        }
    }
}
