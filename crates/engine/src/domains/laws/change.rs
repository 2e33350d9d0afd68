//! Making something so: by an effect, an event, or the state at the start.

use bevy_ecs::prelude::*;
use bevy_ecs::system::SystemParam;
use consa_logic::{Bindings, Cause, Point, Term, sym, term};
use consa_mind::{AgentId, word};

use super::quantities::Levels;
use crate::world::components::{Agents, Height, Id, Position};
use crate::world::domain::Surprises;
use crate::world::event::Log;
use crate::world::luck::Luck;
use crate::world::setup::{Halt, Setup};
use crate::world::surveyor::Whereabouts;
use crate::world::terrain::{Spot, point_of, term_of};
use crate::world::truth::Truth;

/// The agents whom a change has put elsewhere.
#[derive(Resource, Clone, Default)]
pub(super) struct Relocations(Vec<(AgentId, Point)>);

/// All that a change may touch.
#[derive(SystemParam)]
pub(super) struct Changer<'w> {
    pub(super) setup: Res<'w, Setup>,
    pub(super) luck: Res<'w, Luck>,
    pub(super) truth: ResMut<'w, Truth>,
    pub(super) agents: ResMut<'w, Agents>,
    pub(super) log: ResMut<'w, Log>,
    pub(super) halt: ResMut<'w, Halt>,
    levels: Res<'w, Levels>,
    relocations: ResMut<'w, Relocations>,
}

impl Changer<'_> {
    /// Makes a literal so, and gives it as it then stands. `~alive(Agent)` destroys the agent.
    pub(super) fn make_so(&mut self, literal: &Term) -> Term {
        let denied = literal.split(sym!("~")).map(|[fact]| fact);
        let placing = denied.unwrap_or(literal).split(word::position::name());
        if let Some([body, place]) = placing.filter(|_| self.truth.bodies.is_some()) {
            return if denied.is_some() { self.take_off(literal) } else { self.put(body, place) };
        }
        let literal = self.levels.within_limits(literal);
        self.truth.state(&self.setup, &literal);
        let victim = denied.and_then(|fact| fact.split(sym!("alive")));
        if let Some(victim) = victim.and_then(|[name]| self.setup.library.roster.id(name)) {
            self.agents.lose(victim, term!("destroyed"), &mut self.log);
        }
        literal
    }

    /// Takes the things that a denial names off the map. An agent stays on it.
    fn take_off(&mut self, denial: &Term) -> Term {
        let bodies = self.truth.bodies.as_mut().expect("there is a map");
        let things = bodies.all().skip(self.agents.names.len());
        let named = things.filter(|&(name, spot)| {
            let fact = spot.map(|spot| word::position(name, term_of(spot.point)));
            fact.is_some_and(|fact| Bindings::can_unify(&fact, &denial.args()[0]))
        });
        Vec::from_iter(named).into_iter().for_each(|(name, _)| bodies.set_down(name, None));
        denial.clone()
    }

    /// Puts a body at a point, where another is, or anywhere in an area.
    fn put(&mut self, body: &Term, place: &Term) -> Term {
        let (luck, now, key) = (*self.luck, self.log.now, body.fingerprint());
        let draw = |n| luck.uniform("map.place", now, [key as u32, (key >> 32) as u32, n]);
        let bodies = self.truth.bodies.as_mut().expect("there is a map");
        let terrain = &bodies.surveyor.terrain;
        let named =
            |name| bodies.of(name).map(|it| it.point).or_else(|| terrain.somewhere_in(name, &draw));
        let point = point_of(place).or_else(|| named(place.as_atom()?));
        let Some((name, point)) = body.as_atom().zip(point.filter(|&it| terrain.has_room(it)))
        else {
            let stop = Err::<(), _>(Cause::NoRoom(format!("`{body}` at `{place}`")).into());
            self.halt.unless(stop, &self.setup, "a change", now);
            return word::position(body, place);
        };
        bodies.set_down(name, Some(Spot::at(point)));
        self.relocations.0.extend(self.setup.library.roster.id(body).map(|agent| (agent, point)));
        word::position(body, term_of(point))
    }

    /// Gives a level to each quantity that the state has given none.
    pub(super) fn fill_levels(&mut self) {
        let filled = self.levels.fill(&self.setup, &mut self.truth);
        self.halt.unless(filled, &self.setup, "a quantity", self.log.now);
    }
}

pub(super) fn surprise(mut surprises: ResMut<Surprises>, mut changer: Changer<'_>) {
    for surprise in surprises.0.drain(..) {
        changer.log.happened(surprise.clone());
        surprise.operands(sym!(",")).into_iter().for_each(|literal| _ = changer.make_so(literal));
    }
}

pub(super) fn relocate(
    agents: Res<Agents>,
    mut relocations: ResMut<Relocations>,
    mut positions: Query<&mut Position>,
) {
    for (agent, point) in relocations.0.drain(..) {
        positions.get_mut(agents.entity(agent)).into_iter().for_each(|mut it| it.0 = point);
    }
}

/// Tells the ground truth where the agents have got to, if any goal asks about places.
pub(super) fn track(
    setup: Res<Setup>,
    mut truth: ResMut<Truth>,
    agents: Query<(&Position, Option<&Height>, &Id)>,
) {
    let is_read = || setup.library.read.iter().any(|&key| setup.library.program.has_left(key));
    if let Some(bodies) = truth.bodies.as_mut().filter(|_| is_read()) {
        for (position, height, id) in &agents {
            bodies.put_at(id.0.index(), Some(position.spot(height)));
        }
    }
}
