//! A tabletop's map: areas and obstacles, and bodies that move among them.

mod chart;
mod file;
mod grid;
mod motion;
mod shape;

use std::f64::consts::TAU;
use std::sync::Arc;

use bevy_ecs::prelude::*;
use bevy_ecs::schedule::ScheduleConfigs;
use bevy_ecs::system::ScheduleSystem;
use consa_load::{Loader, Text};
use consa_logic::{Bindings, Cause, Frame, Space, Stop, Sym, Term, Topics, sym, term};
use consa_mind::{Action, AgentId, Logic, Roster, variable, word};
use glam::DVec2;
use serde_json::{Value, json};

use self::chart::Chart;
pub(super) use self::file::MapFile;
use self::file::{Fitting, Thing};
use self::motion::{Ground, SKILLS, Walker};
use super::laws::Gauges;
use crate::world::components::{Agents, Position};
use crate::world::copier::Copier;
use crate::world::domain::skill;
use crate::world::luck::Luck;
use crate::world::scene::Scene;
use crate::world::setup::{Halt, Setup};
use crate::world::surveyor::Surveyor;
use crate::world::terrain::{Medium, Spot, Terrain, point_of};
use crate::world::truth::Truth;

pub(super) struct Map {
    chart: Arc<Chart>,
    fittings: Vec<Fitting>,
    things: Vec<Thing>,
    pub(super) grain: f64,
    /// Whether it is a `Plane`, whose bodies only walk and turn, and of which goals can ask nothing.
    pub(super) is_plain: bool,
}

impl Map {
    pub(super) fn compile(
        file: &MapFile,
        section: &Text,
        roster: &Roster,
        loader: &mut Loader,
    ) -> Self {
        loader.gauge(word::position::key());
        let chart = file.chart(section, roster, loader);
        let (fittings, things) =
            (file.fittings(&chart, loader), file.things(&chart, roster, loader));
        let grain = file.grain(&chart, loader);
        Self { chart: Arc::new(chart), fittings, things, grain, is_plain: false }
    }

    /// An empty square whose edges wrap.
    pub(super) fn plane(side: f64) -> Self {
        let chart = Arc::new(Chart::new(DVec2::splat(side), true, Vec::new()));
        Self { chart, fittings: Vec::new(), things: Vec::new(), grain: 0.0, is_plain: true }
    }

    pub(super) fn space(&self) -> Space {
        self.chart.space
    }

    pub(super) fn terrain(&self) -> &dyn Terrain {
        &*self.chart
    }

    pub(super) fn surveyor(&self) -> Option<Surveyor> {
        (!self.is_plain).then(|| Surveyor { terrain: self.chart.clone(), space: self.space() })
    }

    pub(super) fn screens_radio(&self) -> bool {
        self.chart.blocks(Medium::Radio)
    }

    /// To go to a place is a way to be inside it, near it and in sight of it.
    pub(super) fn skills(&self) -> impl Iterator<Item = Action> {
        SKILLS[..if self.is_plain { 2 } else { 4 }].iter().map(|head| {
            let mut action = skill(head);
            if let Some([place]) = action.head.split(sym!("go_to")) {
                action.effects = vec![
                    term!("inside", variable::ME, place),
                    term!("near", variable::ME, place, Term::Var(action.variables)),
                    term!("in_sight", variable::ME, place),
                ];
                action.variables += 1;
            }
            action
        })
    }

    /// Every agent knows the areas and the things, but not where the things are.
    pub(super) fn given(&self) -> Vec<Term> {
        let areas = self.chart.areas().iter().map(|&area| term!("area", area));
        areas.chain(self.things.iter().map(|it| term!("kind", it.name, it.kind))).collect()
    }

    /// Gives some agents bodies, and has each sense its own place if it has any use for that.
    pub(super) fn embody(&self, world: &mut World, agents: &[(AgentId, Entity)]) {
        let (setup, luck) = (world.resource::<Setup>().clone(), *world.resource::<Luck>());
        let is_read = setup.library.read.iter().any(|&key| setup.library.program.has_left(key));
        let mut ground = world.remove_resource::<Ground>().expect("the map is furnished");
        for &(agent, entity) in agents {
            let draw = |index| luck.uniform("plane.start", Frame(0), [agent.0, index, 0]);
            let fitted = self.fit((agent, entity), (&setup, world.resource()), &draw, &mut ground);
            let name = setup.library.roster.name(agent);
            let fitted = world.resource_mut::<Halt>().unless(fitted, &setup, name, Frame(0));
            let (here, speed) = fitted.unwrap_or_default();
            let heading = luck.uniform("plane.start", Frame(0), [agent.0, 2, 0]) * TAU;
            let mut body = world.entity_mut(entity);
            body.insert((Position(here.into()), motion::body(heading, speed)));
            if !self.is_plain && (is_read || setup.mind_settings(agent).link.is_local) {
                body.entry::<Gauges>().or_default().get_mut().fix(here.into());
            }
        }
        world.insert_resource(ground);
    }

    /// Where an agent starts, and its speed if that is fixed.
    fn fit(
        &self,
        (agent, entity): (AgentId, Entity),
        (setup, truth): (&Setup, &Truth),
        draw: &dyn Fn(u32) -> f64,
        ground: &mut Ground,
    ) -> Result<(DVec2, Option<f64>), Stop> {
        let (mut at, mut pace) = (None, None);
        for fitting in &self.fittings {
            let mut env = Bindings::new(fitting.variables);
            env.unify(&variable::ME, &setup.library.roster.name(agent).into());
            let when = fitting.when.as_ref();
            if when.map_or(Ok(true), |when| truth.bind(setup, when, &mut env, Frame(0)))? {
                let own =
                    |it: &Logic| Logic { term: env.resolve(&it.term), place: it.place.clone() };
                at = fitting.at.as_ref().map(own).or(at);
                pace = fitting.speed.as_ref().map(|speed| (speed, env)).or(pace);
            }
        }
        let speed = match pace {
            Some((speed, env)) if speed.given.term == term!("true") => {
                truth.figure(setup, speed, &env, Frame(0))?.map(|speed| speed.max(0.0))
            }
            Some((speed, env)) => {
                ground.pace_topics |= setup.library.program.topics(&speed.given.term);
                ground.paces.push((entity, speed.clone(), env));
                None
            }
            None => None,
        };
        // A walker's third draw is its heading.
        Ok((self.start(at.as_ref(), &|n| draw(if n < 2 { n } else { n + 1 }))?, speed))
    }

    fn start(&self, at: Option<&Logic>, draw: &dyn Fn(u32) -> f64) -> Result<DVec2, Stop> {
        let point = match at.map(|at| (at.term.as_atom(), point_of(&at.term))) {
            Some((None, point)) => point.map(DVec2::from).filter(|&it| self.chart.is_free(it)),
            Some((area, _)) => self.chart.somewhere(area, draw),
            None => self.chart.somewhere(None, draw),
        };
        point.ok_or_else(|| match at {
            Some(at) => at.locate(Cause::NoRoom(format!("a body at `{}`", at.term)).into()),
            None => Cause::NoRoom("a body on this map".to_owned()).into(),
        })
    }

    /// Lays the map out, and puts the things on it.
    pub(super) fn furnish(&self, world: &mut World) {
        let (setup, luck) = (world.resource::<Setup>().clone(), *world.resource::<Luck>());
        for (index, Thing { name, at, .. }) in (0..).zip(&self.things) {
            let point =
                self.start(at.as_ref(), &|n| luck.uniform("map.thing", Frame(0), [index, n, 0]));
            let point = world.resource_mut::<Halt>().unless(point, &setup, name, Frame(0));
            let mut truth = world.resource_mut::<Truth>();
            truth
                .bodies
                .iter_mut()
                .for_each(|it| it.put(*name, point.map(|it| Spot::at(it.into()))));
        }
        let (chart, is_plain) = (self.chart.clone(), self.is_plain);
        let (paces, pace_topics) = (Vec::new(), Topics::NONE);
        world.insert_resource(Ground { chart, is_plain, paces, pace_topics });
    }

    pub(super) fn copy(copier: &mut Copier<'_>) {
        copier.agents::<motion::Gait>().agents::<motion::Walker>();
    }

    /// The systems that move bodies.
    pub(super) fn physics() -> ScheduleConfigs<ScheduleSystem> {
        (motion::pace, motion::steer, motion::go).chain()
    }

    pub(super) fn stage(&self) -> Value {
        let DVec2 { x, y } = self.chart.size;
        let wraps = self.space() != Space::Flat;
        json!({"kind": "plane", "size": x, "height": y, "wraps": wraps, "areas": self.chart.stage()})
    }

    /// Each thing is a piece, and `bound` has the points that an agent is to go through, from the last.
    pub(super) fn show(&self, world: &World, scene: &mut Scene) {
        let (agents, pieces): (_, Sym) = (world.resource::<Agents>(), sym!("pieces"));
        for (agent, entity) in agents.all() {
            let Some(walker) = world.get::<Walker>(entity) else { continue };
            let legs = Vec::from_iter(walker.legs.iter().flat_map(DVec2::to_array));
            scene.put(sym!("bound"), agents.name(agent), &legs);
        }
        let bodies = world.resource::<Truth>().bodies.iter().flat_map(|bodies| bodies.all());
        for (name, spot) in bodies.skip(agents.names.len()) {
            scene.put(pieces, name, spot.as_ref().map_or(&[], |spot| &spot.point));
        }
    }
}
