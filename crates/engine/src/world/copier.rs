//! Copying the state of one episode over that of another.

use bevy_ecs::prelude::*;

use crate::world::components::Agents;

/// Two ECS worlds that were set up from one blueprint. Their entities need not be the same.
pub struct Copier<'w> {
    /// The one that has been running.
    pub from: &'w World,
    /// The one that is to go on from there.
    pub to: &'w mut World,
}

impl Copier<'_> {
    /// Copies a resource that holds no entity.
    pub fn resource<R: Resource + Clone>(&mut self) -> &mut Self {
        self.to.insert_resource(self.from.resource::<R>().clone());
        self
    }

    /// Copies a component of every agent that has it.
    pub fn agents<C: Component + Clone>(&mut self) -> &mut Self {
        let (from, to) = (self.from.resource::<Agents>(), self.to.resource::<Agents>());
        let to = to.entities.clone();
        self.each::<C>(&from.entities, &to)
    }

    /// Copies a component of some entities to their counterparts.
    pub fn each<C: Component + Clone>(&mut self, from: &[Entity], to: &[Entity]) -> &mut Self {
        for (&from, &to) in from.iter().zip(to) {
            match self.from.get::<C>(from) {
                Some(component) => self.to.entity_mut(to).insert(component.clone()),
                None => self.to.entity_mut(to).remove::<C>(),
            };
        }
        self
    }
}
