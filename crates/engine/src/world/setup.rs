//! The world that is being run, and the error that stops it.

use std::ops::Deref;
use std::sync::Arc;

use bevy_ecs::prelude::Resource;
use consa_load::Report;
use consa_logic::{BeliefBase, Frame, Reasoner, Stop};
use consa_mind::{AgentId, Viewpoint};

use crate::world::domain::Blueprint;

/// The world that is being run.
#[derive(Resource, Clone)]
pub struct Setup(pub Arc<Blueprint>);

/// The error that has stopped the episode, if one has.
#[derive(Resource, Default)]
pub struct Halt(pub(crate) Option<Report>);

impl Deref for Setup {
    type Target = Blueprint;

    fn deref(&self) -> &Blueprint {
        &self.0
    }
}

impl Setup {
    /// One agent at one moment.
    #[inline]
    pub(crate) fn viewpoint(&self, me: AgentId, now: Frame) -> Viewpoint<'_> {
        Viewpoint { me, now, library: &self.library, settings: self.mind_settings(me) }
    }

    /// Reasons as an agent would from these beliefs.
    pub fn reasoner<'a>(
        &'a self,
        agent: AgentId,
        beliefs: &'a BeliefBase,
        now: Frame,
    ) -> Reasoner<'a> {
        self.viewpoint(agent, now).reasoner(beliefs)
    }
}

impl Halt {
    /// The value, unless reasoning stopped. The first stop ends the episode after this frame.
    pub fn unless<T>(
        &mut self,
        result: Result<T, Stop>,
        setup: &Blueprint,
        whose: impl std::fmt::Display,
        now: Frame,
    ) -> Option<T> {
        let stop = match result {
            Ok(value) => return Some(value),
            Err(stop) => stop,
        };
        self.0.get_or_insert_with(|| {
            Report::stopped(&setup.sources, &stop, &format!(" ({whose}, frame {now})"))
        });
        None
    }
}
