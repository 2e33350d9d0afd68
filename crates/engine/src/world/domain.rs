//! What a domain supplies: bodies, sensors and primitive skills.

use bevy_ecs::prelude::{Entity, Resource, Schedule, World};
use consa_load::{Physics, plan_variables};
use consa_logic::{Term, Variables, parse_term};
use consa_mind::{Action, AgentId, word};

use crate::world::components::{Agents, Position};
use crate::world::copier::Copier;
use crate::world::scene::Scene;
use crate::world::terrain::{Terrain, term_of};

/// A world, compiled with its case and settings. With a seed it makes an episode.
pub type Blueprint = consa_load::Blueprint<dyn Domain>;
/// What a binary brings to every world.
pub type Catalog = consa_load::Catalog<dyn Domain>;
/// A domain, as a world file names it.
pub type DomainKind = consa_load::DomainKind<dyn Domain>;

/// How one world's physics runs.
pub trait Domain: Physics + Send + Sync {
    /// Adds its components to the agents, and its systems to the [`DomainPhase`](crate::DomainPhase) sets. The systems
    /// may serve later episodes too, so they keep their state in the world, never in a `Local`.
    fn install(&self, world: &mut World, schedule: &mut Schedule);

    /// Adds its components to an agent who comes later, as only a host's do.
    fn admit(&self, _world: &mut World, _agent: AgentId, _entity: Entity) {}

    /// Copies each of its components and resources that a frame may change, so that an episode can fork.
    fn copy(&self, copier: &mut Copier<'_>);

    /// Whether nothing will change unless an agent acts.
    fn is_at_rest(&self, world: &World) -> bool;

    /// Its map, if it has one.
    fn terrain(&self) -> Option<&dyn Terrain> {
        None
    }

    /// Whether its own clock has run out, if it has one. That alone then ends an episode.
    fn is_over(&self, _world: &World) -> Option<bool> {
        None
    }

    /// The facts that measures may read and frames did not write. By default, `position(Agent, [X, Y])`
    /// for each agent that has a [`Position`], unless that is known in every frame.
    fn figures(&self, world: &World) -> Vec<Term> {
        if self.surveyor().is_some() {
            return Vec::new();
        }
        let agents = world.resource::<Agents>();
        let place = |(agent, entity)| {
            Some(word::position(agents.name(agent), term_of(world.get::<Position>(entity)?.0)))
        };
        agents.all().filter_map(place).collect()
    }

    /// What a viewer needs to draw that never changes, with the `kind` of map that it is.
    fn stage(&self) -> serde_json::Value {
        serde_json::json!({"kind": "tabletop"})
    }

    /// Where things are now. By default, each agent's [`Position`], if it has one.
    fn show(&self, world: &World, scene: &mut Scene) {
        scene.put_agents(world);
    }

    /// Whether a person can keep up with it, one choice at a time.
    fn is_playable(&self) -> bool {
        false
    }

    /// Whether its bodies are a host program's, so that agents may come and go.
    fn is_hosted(&self) -> bool {
        false
    }

    /// Whether a transcript should show every action.
    fn narrates_actions(&self) -> bool {
        true
    }
}

/// The changes that events have asked of the domain in this frame.
#[derive(Resource, Clone, Default)]
pub struct Surprises(pub Vec<Term>);

/// An action that a domain's own code runs, and that minds know only by its head.
///
/// # Panics
/// If `head` is not a term.
pub fn skill(head: &str) -> Action {
    let mut variables = plan_variables();
    let head = parse_term(head, &mut variables).expect("a skill's head is a term").term;
    bare_action(head, &variables)
}

/// An action with no precondition, effects or utility.
pub(crate) fn bare_action(head: Term, variables: &Variables) -> Action {
    Action {
        head,
        variables: variables.0.len() as u32,
        requires: None,
        effects: Vec::new(),
        utility: None,
        takes: None,
    }
}
