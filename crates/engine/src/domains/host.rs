//! What a host program may do between frames, and what stands in for it when there is none.

use std::collections::BTreeMap;

use bevy_ecs::prelude::*;
use consa_load::{Loader, Text, plan_variables};
use consa_logic::{Key, Point, Sym, Term, Variables, sym, term};
use consa_mind::{Action, AgentId, Input};

use crate::world::components::{Agents, Id, Inbox, Skill, Skills};
use crate::world::domain::{Surprises, bare_action};
use crate::world::event::Log;
use crate::world::scene::Scene;
use crate::world::terrain::Spot;
use crate::world::truth::Truth;

/// The skills that a world leaves wholly to its host, each with its head as written.
#[derive(Resource, Clone)]
pub(super) struct HostSkills(pub(super) Vec<(Action, Option<Text>)>);

/// What a host has done since the last frame.
#[derive(Resource, Clone, Default)]
pub struct Hosted {
    /// Whether there is a host. With none, a `Host` domain runs as a tabletop, and each of its bare skills succeeds at once.
    pub is_attended: bool,
    /// The skills that it has ended, each as it was done or with why it failed.
    pub results: Vec<(AgentId, Skill, Result<Term, Term>)>,
    /// The agents that it has taken away.
    pub losses: Vec<AgentId>,
    /// What it has made so.
    pub changes: Vec<Term>,
    /// The skills that have succeeded in this frame, whose effects are yet to come about.
    pub(super) done: Vec<(AgentId, Term)>,
    /// Where it has put things, if there is no map to put them on.
    things: BTreeMap<Sym, Option<Point>>,
}

impl HostSkills {
    /// `percepts` are what the host may have agents perceive, and `facts` what it may make so.
    pub(super) fn compile([skills, percepts, facts]: [Vec<Text>; 3], loader: &mut Loader) -> Self {
        let declare = |texts: &[Text], loader: &mut Loader| {
            texts.iter().for_each(|text| _ = loader.fact(text, &mut Variables::default()));
        };
        // That something is so does not make it known to any agent.
        let known = std::mem::take(&mut loader.defined);
        declare(&facts, loader);
        let stated = std::mem::replace(&mut loader.defined, known);
        loader.state.extend(stated);
        declare(&percepts, loader);
        let skill = |text: Text| {
            let mut variables = plan_variables();
            let head = loader.term(&text, &mut variables).term;
            (bare_action(head, &variables), Some(text))
        };
        Self(skills.into_iter().map(skill).collect())
    }
}

impl Hosted {
    /// Puts a thing that is no agent at a point, or takes it away.
    pub fn place(world: &mut World, thing: Sym, point: Option<Point>) {
        match &mut world.resource_mut::<Truth>().into_inner().bodies {
            Some(bodies) => bodies.put(thing, point.map(Spot::at)),
            None => _ = world.resource_mut::<Self>().things.insert(thing, point),
        }
    }

    pub(super) fn show(&self, scene: &mut Scene) {
        for (&thing, point) in &self.things {
            scene.put(sym!("pieces"), thing, point.as_ref().map_or(&[], |point| point));
        }
    }
}

pub(super) fn is_attended(hosted: Res<Hosted>) -> bool {
    hosted.is_attended
}

pub(super) fn stand_in(
    (bare, agents): (Res<HostSkills>, Res<Agents>),
    mut log: ResMut<Log>,
    mut bodies: Query<(&mut Skills, &Id)>,
) {
    let is_bare =
        |skill: &Skill| bare.0.iter().any(|(it, _)| Key::of(&it.head) == Key::of(&skill.action));
    let busy = bodies.iter().filter(|(skills, _)| !skills.0.is_empty());
    for (agent, entity) in agents.among(busy.map(|(_, id)| *id)) {
        let Ok((mut skills, _)) = bodies.get_mut(entity) else { continue };
        for skill in skills.0.iter_mut().filter(|skill| is_bare(skill)) {
            skill.finish(Ok(skill.action.clone()), agents.name(agent), &mut log);
        }
    }
}

/// Takes in what the host has done, as the first thing in a frame.
pub(crate) fn heed(
    (hosted, mut surprises): (ResMut<Hosted>, ResMut<Surprises>),
    (mut agents, mut log): (ResMut<Agents>, ResMut<Log>),
    mut bodies: Query<(&mut Skills, &mut Inbox)>,
) {
    let Hosted { results, losses, changes, done, .. } = hosted.into_inner();
    losses.drain(..).for_each(|agent| agents.lose(agent, term!("destroyed"), &mut log));
    surprises.0.append(changes);
    done.clear();
    results.sort_by_key(|&(agent, ..)| agent);
    for (agent, ended, result) in results.drain(..).filter(|&(agent, ..)| agents.is_alive(agent)) {
        let Ok((mut skills, mut inbox)) = bodies.get_mut(agents.entity(agent)) else { continue };
        for mut skill in skills.0.extract_if(.., |skill| skill.is(&ended)) {
            skill.finish(result.clone(), agents.name(agent), &mut log);
            inbox.0.inputs.push(Input::Finished(skill.ticket, result.clone()));
            done.extend(result.clone().map(|action| (agent, action)));
        }
    }
}
