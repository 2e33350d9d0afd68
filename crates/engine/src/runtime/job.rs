//! One turn's work, and how it is undone.

use bevy_ecs::prelude::Component;
use consa_logic::{BeliefBase, Frame, Stop, sym};
use consa_mind::{AgentId, Commitments, Effect, Inputs, Mind, Radar, Roles};

use crate::world::setup::Setup;

/// An agent's turns that go wrong.
#[derive(Component, Clone, Default)]
pub(crate) struct Mishaps {
    /// How many of its coming turns an event has marked to panic.
    pub(crate) doomed_turns: u32,
    /// How many turns in a row have failed.
    pub(crate) failed_turns: u32,
}

/// A mind, and one turn's work for it. Between turns it holds a blank mind.
pub(crate) struct Job {
    pub(crate) agent: AgentId,
    pub(crate) now: Frame,
    pub(crate) beliefs: BeliefBase,
    pub(crate) commitments: Box<Commitments>,
    pub(crate) roles: Roles,
    pub(crate) radar: Option<Radar>,
    pub(crate) inputs: Inputs,
    pub(crate) effects: Vec<Effect>,
    /// Whether an event has marked this turn to panic.
    pub(crate) is_doomed: bool,
    /// How the turn ended, unless it panicked.
    pub(crate) outcome: Option<Result<(), Stop>>,
    /// What undoes the turn, for as long as it has not finished.
    undo: Option<(consa_logic::Checkpoint, Roles)>,
    checkpoint: consa_mind::Checkpoint,
}

impl Job {
    pub(crate) fn blank() -> Self {
        let (commitments, roles, radar, inputs, effects, is_doomed, outcome, undo, checkpoint) =
            Default::default();
        let (agent, now, beliefs) = (AgentId(0), Frame(0), BeliefBase::new(sym!("nobody")));
        Self {
            agent,
            now,
            beliefs,
            commitments,
            roles,
            radar,
            inputs,
            effects,
            is_doomed,
            outcome,
            undo,
            checkpoint,
        }
    }

    pub(crate) fn take_turn(&mut self, setup: &Setup) {
        let view = setup.viewpoint(self.agent, self.now);
        let _span = tracing::trace_span!("turn", agent = %setup.library.roster.name(self.agent), frame = self.now.0).entered();
        self.commitments.checkpoint(&mut self.checkpoint);
        self.undo = Some((self.beliefs.checkpoint(), self.roles.clone()));
        let mind = Mind {
            view,
            beliefs: &mut self.beliefs,
            commitments: &mut self.commitments,
            roles: &mut self.roles,
            radar: self.radar.as_ref(),
        };
        let outcome = mind.turn(&self.inputs, &mut self.effects);
        tracing::trace!(inputs = self.inputs.len(), effects = self.effects.len(), "turn taken");
        if self.is_doomed {
            // At the last moment, when there is most to undo; and without the panic hook's noise.
            std::panic::resume_unwind(Box::new("a panic that an event asked for"));
        }
        self.commitments.commit(&mut self.checkpoint);
        self.inputs.clear();
        (self.outcome, self.undo) = (Some(outcome), None);
    }

    /// Undoes the turn, if it began and did not finish.
    pub(crate) fn roll_back(&mut self, setup: &Setup) {
        if let Some((beliefs, roles)) = self.undo.take() {
            self.beliefs.roll_back(&setup.library.program, beliefs);
            self.commitments.roll_back(std::mem::take(&mut self.checkpoint));
            self.roles = roles;
        }
    }
}
