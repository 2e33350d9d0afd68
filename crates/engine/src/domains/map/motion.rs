//! How bodies move: straight on, to a place, or after another body.

use std::sync::Arc;

use bevy_ecs::prelude::*;
use consa_logic::{Bindings, Frame, Space, Term, Topics, sym, term};
use consa_mind::{Quantity, Ticket, word};
use glam::DVec2;

use super::chart::{Chart, Legs};
use crate::domains::laws::{Changed, Gauges};
use crate::world::components::{Agents, Beliefs, Id, Position, Skill, Skills};
use crate::world::event::Log;
use crate::world::setup::{Halt, Setup};
use crate::world::surveyor::Whereabouts;
use crate::world::terrain::{Medium, Target, Terrain, point_of};
use crate::world::truth::Truth;

/// The skills of any body, and then those of one on a full map.
pub(super) const SKILLS: [&str; 4] =
    ["walk(Speed)", "turn(Degrees)", "go_to(Place)", "follow(Body, Metres)"];

#[derive(Resource)]
pub(super) struct Ground {
    pub(super) chart: Arc<Chart>,
    /// Whether the skills are only `walk` and `turn`.
    pub(super) is_plain: bool,
    /// The agents whose speed depends on the state, each with the quantity and its variables.
    pub(super) paces: Vec<(Entity, Quantity, Bindings)>,
    pub(super) pace_topics: Topics,
}

/// What a body does in each frame.
#[derive(Component, Clone)]
pub(super) struct Gait {
    /// The metres that it goes along each axis, if it is walking straight on.
    stride: DVec2,
    /// Whether it is on its way to a place instead.
    has_route: bool,
}

#[derive(Component, Clone)]
pub(super) struct Walker {
    /// In radians, anticlockwise from east.
    heading: f64,
    /// The most metres that it goes in a frame, if the map says.
    speed: Option<f64>,
    /// The skill that it is moving by.
    steering: Option<(Ticket, Frame)>,
    pub(super) legs: Legs,
    /// Whom it follows, and how far behind.
    quarry: Option<(Term, f64)>,
}

/// A body at rest.
pub(super) fn body(heading: f64, speed: Option<f64>) -> (Gait, Walker) {
    let walker = Walker { heading, speed, steering: None, legs: Legs::new(), quarry: None };
    (Gait { stride: DVec2::ZERO, has_route: false }, walker)
}

/// What an agent goes by when it moves.
type Eyes<'w, 's> = Query<'w, 's, (&'static Beliefs, Option<&'static Gauges>)>;

impl Ground {
    fn is_motion(&self, skill: &Skill) -> bool {
        let is =
            |name, arity| skill.action.name() == Some(name) && skill.action.args().len() == arity;
        is(sym!("walk"), 1) || !self.is_plain && (is(sym!("go_to"), 1) || is(sym!("follow"), 2))
    }

    /// What a place stands for. A body is where the agent believes that it is.
    fn target(&self, place: &Term, agent: Entity, eyes: &Eyes<'_, '_>) -> Option<Target> {
        let Some(name) = place.as_atom() else { return point_of(place).map(Target::Point) };
        if self.chart.areas().contains(&name) {
            return Some(Target::Area(name));
        }
        let (beliefs, gauges) = eyes.get(agent).ok()?;
        let seen = gauges.and_then(|gauges| gauges.place_of(place));
        seen.or_else(|| Some(Whereabouts::of(&beliefs.0, name)?.point)).map(Target::Point)
    }
}

fn number(term: &Term) -> Option<f64> {
    term.as_f64().filter(|number| number.abs() <= 1e9)
}

impl Walker {
    /// Sets out as a skill says, or gives the reason that it cannot.
    fn set_out(
        &mut self,
        action: &Term,
        (chart, here): (&Chart, DVec2),
        target: impl Fn(&Term) -> Option<Target>,
    ) -> Result<(), Term> {
        let cannot = || word::cannot(action);
        (self.legs, self.quarry) = (Legs::new(), None);
        match action.args() {
            [speed] if action.name() == Some(sym!("walk")) => {
                _ = number(speed).ok_or_else(cannot)?
            }
            [place] => {
                let target = target(place).ok_or_else(|| term!("unknown_place", place))?;
                self.legs = chart.way(here, target).ok_or_else(|| term!("no_way", place))?.0;
            }
            [body, metres] => {
                let behind = number(metres).filter(|&it| it >= 0.0 && body.as_atom().is_some());
                self.quarry = Some((body.clone(), behind.ok_or_else(cannot)?));
            }
            _ => unreachable!("it is a motion"),
        }
        Ok(())
    }

    /// Goes one frame's worth along its legs, and says whether it is at their end.
    fn advance(&mut self, here: &mut DVec2, space: Space, mut metres: f64) -> bool {
        while let Some(&next) = self.legs.last() {
            let offset = DVec2::from(space.offset((*here).into(), next.into()));
            let length = offset.length();
            if length > metres + 1e-9 {
                *here = space.wrapped((*here + offset * (metres / length)).into()).into();
                return false;
            }
            (*here, metres) = (next, (metres - length).max(0.0));
            self.legs.pop();
        }
        true
    }
}

/// Works the speeds out again, if what they depend on has changed.
pub(super) fn pace(
    (ground, changed, setup): (Res<Ground>, Res<Changed>, Res<Setup>),
    (truth, log, mut halt): (Res<Truth>, Res<Log>, ResMut<Halt>),
    mut walkers: Query<(&mut Walker, &mut Skills)>,
) {
    let is_due = log.now.0 == 1 || changed.0.meets(ground.pace_topics);
    for (entity, quantity, env) in ground.paces.iter().filter(|_| is_due) {
        let speed =
            halt.unless(truth.figure(&setup, quantity, env, log.now), &setup, "a speed", log.now);
        let speed = Some(speed.flatten().unwrap_or_default().max(0.0));
        if let Ok((mut walker, mut skills)) = walkers.get_mut(*entity)
            && std::mem::replace(&mut walker.speed, speed) != speed
        {
            skills.set_changed();
        }
    }
}

/// A turn takes one frame. Of several motions the latest counts, and the others wait for it.
pub(super) fn steer(
    (agents, ground, mut log): (Res<Agents>, Res<Ground>, ResMut<Log>),
    mut bodies: Query<
        (&mut Skills, &mut Walker, &mut Gait, &Position, &Id),
        bevy_ecs::query::Changed<Skills>,
    >,
    eyes: Eyes<'_, '_>,
) {
    for (agent, entity) in agents.among(bodies.iter().map(|(.., id)| *id)) {
        let Ok((mut skills, mut walker, mut gait, here, _)) = bodies.get_mut(entity) else {
            continue;
        };
        let me = agents.name(agent);
        for skill in &mut skills.0 {
            let Some([degrees]) = skill.action.split(sym!("turn")) else { continue };
            let degrees = number(degrees).ok_or_else(|| word::cannot(&skill.action));
            walker.heading += degrees.as_ref().map_or(0.0, |it| it.to_radians());
            skill.finish(degrees.map(|_| skill.action.clone()), me, &mut log);
        }
        *gait = Gait { stride: DVec2::ZERO, has_route: false };
        let before = walker.steering.take();
        for skill in skills.0.iter_mut().rev().filter(|it| ground.is_motion(it)) {
            let (this, action) = (Some((skill.ticket, skill.started)), &skill.action);
            let target = |place: &Term| ground.target(place, entity, &eyes);
            if this != before
                && let Err(cause) = walker.set_out(action, (&ground.chart, here.0.into()), target)
            {
                skill.finish(Err(cause), me, &mut log);
                continue;
            }
            walker.steering = this;
            match action.split(sym!("walk")).and_then(|[speed]| number(speed)) {
                Some(speed) => {
                    let (sin, cos) = libm::sincos(walker.heading);
                    let most = walker.speed.unwrap_or(f64::MAX);
                    gait.stride = DVec2::new(cos, sin) * speed.clamp(-most, most);
                }
                None => gait.has_route = true,
            }
            break;
        }
        if !gait.has_route {
            walker.legs.clear();
        }
    }
}

pub(super) fn go(
    (agents, ground, mut log): (Res<Agents>, Res<Ground>, ResMut<Log>),
    mut bodies: Query<(&mut Position, &Gait, &mut Walker, &Id)>,
    mut skills: Query<&mut Skills>,
    eyes: Eyes<'_, '_>,
) {
    let (chart, mut ended) = (&*ground.chart, Vec::new());
    let living = bodies.iter_mut().filter(|(.., id)| agents.is_alive(id.0));
    living.for_each(|(mut position, gait, mut walker, &Id(agent))| {
        let mut here = DVec2::from(position.0);
        if !gait.has_route {
            let mut next = here + gait.stride;
            if let Space::Torus(side) = chart.space {
                next =
                    next.map(|at| if (0.0..side).contains(&at) { at } else { at.rem_euclid(side) });
            } else if next != here
                && !(chart.is_free(next) && chart.is_open(Medium::Motion, [here, next]))
            {
                ended.push((agent, walker.steering, Err(term!("blocked"))));
                return;
            }
            position.0 = next.into();
            return;
        }
        let mut metres = walker.speed.unwrap_or(1.0);
        if let Some((body, behind)) = &walker.quarry {
            let target = ground.target(body, agents.entity(agent), &eyes);
            let (legs, length) = target.and_then(|it| chart.way(here, it)).unwrap_or_default();
            metres = metres.min(length - behind).max(0.0);
            walker.legs = legs;
        }
        if walker.advance(&mut here, chart.space, metres) && walker.quarry.is_none() {
            ended.push((agent, walker.steering, Ok(())));
        }
        position.0 = here.into();
    });
    ended.sort_unstable_by_key(|it| it.0);
    for (agent, steering, result) in ended {
        let Ok(mut skills) = skills.get_mut(agents.entity(agent)) else { continue };
        if let Some(skill) =
            skills.0.iter_mut().find(|it| Some((it.ticket, it.started)) == steering)
        {
            skill.finish(result.map(|()| skill.action.clone()), agents.name(agent), &mut log);
        }
    }
}
