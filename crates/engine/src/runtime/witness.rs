//! An episode that takes place elsewhere, and is only recorded here.

use std::sync::Arc;

use bevy_ecs::prelude::*;
use consa_logic::Frame;

use crate::observe::record::Record;
use crate::runtime::episode::Episode;
use crate::world::domain::Blueprint;
use crate::world::event::Log;
use crate::world::phase::Ending;
use crate::world::truth::Truth;

impl Episode {
    /// One whose agents something else drives, and which is never stepped. It has a transcript, a
    /// log and measures like any other, but no invariants are checked, and a measure that needs
    /// more than is told is left out.
    ///
    /// # Errors
    /// If its actors cannot be started.
    pub fn elsewhere(blueprint: Arc<Blueprint>) -> std::io::Result<Self> {
        let frames = blueprint.frames;
        let mut episode = Self::new(blueprint, 0, frames, 1)?;
        episode.is_elsewhere = true;
        Ok(episode)
    }

    /// Records a frame, whose events `tell` writes in the [`Log`]. It says whether that was the last.
    pub fn witness(&mut self, now: Frame, tell: impl FnOnce(&mut World) -> bool) {
        let setup = self.setup.clone();
        let world = self.world_mut();
        world.resource_mut::<Log>().begin(now);
        let is_over = tell(world);
        world.resource_scope(|world, log: Mut<'_, Log>| {
            for event in log.events() {
                world.resource_mut::<Record>().take(event);
                world.resource_mut::<Truth>().chronicle(&setup, event);
            }
        });
        self.ending = is_over.then_some(Ending::Finished);
    }
}
