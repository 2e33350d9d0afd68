//! The domain whose sensors and skills are a host program's, and what any host may do between frames.

use bevy_ecs::prelude::*;
use consa_load::{Loader, Physics, Text, plan_variables};
use consa_logic::{Key, Term, Variables, term};
use consa_mind::{Action, AgentId, Input, Roster};
use serde::Deserialize;

use crate::world::components::{Agents, Id, Inbox, Skill, Skills};
use crate::world::copier::Copier;
use crate::world::domain::{Domain, DomainKind, bare_action};
use crate::world::event::Log;
use crate::world::phase::DomainPhase;

/// The domain of a world that names `Host`.
pub const HOST: DomainKind = DomainKind { name: "Host", part: "World(format: 1)", load };

#[derive(Deserialize, Default)]
#[serde(rename = "Host", default, deny_unknown_fields)]
struct HostFile {
    skills: Vec<Text>,
    percepts: Vec<Text>,
}

struct Host(Vec<(Action, Option<Text>)>);

/// What a host has done since the last frame.
#[derive(Resource, Clone, Default)]
pub struct Hosted {
    /// Whether there is a host. With none, each skill of a `Host` domain succeeds at once.
    pub is_attended: bool,
    /// The skills that it has ended, each as it was done or with why it failed.
    pub results: Vec<(AgentId, Skill, Result<Term, Term>)>,
    /// The agents that it has taken away.
    pub losses: Vec<AgentId>,
}

fn load(section: Option<&Text>, _: &Roster, loader: &mut Loader) -> Option<Box<dyn Domain>> {
    let file: HostFile = loader.section(section?)?;
    for percept in &file.percepts {
        loader.fact(percept, &mut Variables::default());
    }
    let skill = |text: Text| {
        let mut variables = plan_variables();
        let head = loader.term(&text, &mut variables).term;
        (bare_action(head, &variables), Some(text))
    };
    Some(Box::new(Host(file.skills.into_iter().map(skill).collect())))
}

impl Physics for Host {
    fn actions(&self) -> Vec<(Action, Option<Text>)> {
        self.0.clone()
    }

    fn check_surprise(&self, change: &Term) -> Result<(), String> {
        let name = Key::of(change).map_or_else(|| change.to_string(), |key| key.to_string());
        Err(format!("the state is the host's own. To have agents see `{name}`, use `Perceive`"))
    }
}

impl Domain for Host {
    fn install(&self, _: &mut World, schedule: &mut Schedule) {
        schedule.add_systems(stand_in.in_set(DomainPhase::Physics));
    }

    fn copy(&self, _: &mut Copier<'_>) {}

    fn is_at_rest(&self, world: &World) -> bool {
        !world.resource::<Hosted>().is_attended
    }

    fn is_hosted(&self) -> bool {
        true
    }
}

fn stand_in(
    hosted: Res<Hosted>,
    agents: Res<Agents>,
    mut log: ResMut<Log>,
    mut bodies: Query<(&mut Skills, &Id)>,
) {
    if hosted.is_attended {
        return;
    }
    let busy = bodies.iter().filter(|(skills, _)| !skills.0.is_empty());
    for (agent, entity) in agents.among(busy.map(|(_, id)| *id)) {
        let Ok((mut skills, _)) = bodies.get_mut(entity) else { continue };
        skills
            .0
            .iter_mut()
            .for_each(|skill| skill.finish(Ok(skill.action.clone()), agents.name(agent), &mut log));
    }
}

/// Takes in what the host has done, as the first thing in a frame.
pub(crate) fn heed(
    mut hosted: ResMut<Hosted>,
    mut agents: ResMut<Agents>,
    mut log: ResMut<Log>,
    mut bodies: Query<(&mut Skills, &mut Inbox)>,
) {
    hosted.losses.drain(..).for_each(|agent| agents.lose(agent, term!("destroyed"), &mut log));
    hosted.results.sort_by_key(|&(agent, ..)| agent);
    for (agent, ended, result) in
        hosted.results.drain(..).filter(|&(agent, ..)| agents.is_alive(agent))
    {
        let Ok((mut skills, mut inbox)) = bodies.get_mut(agents.entity(agent)) else { continue };
        for mut skill in skills.0.extract_if(.., |skill| skill.is(&ended)) {
            skill.finish(result.clone(), agents.name(agent), &mut log);
            inbox.0.inputs.push(Input::Finished(skill.ticket, result.clone()));
        }
    }
}
