//! Saying things, and writing in the log.

use std::sync::Arc;

use consa_logic::Term;

use super::cx::{Cx, Draft};
use crate::explain::{Effect, Note};
use crate::program::{AgentId, Utterance, ask_whether, inform};
use crate::wire::{Content, JointId, Message, Move};

impl Cx<'_> {
    pub(crate) fn note(&mut self, note: Note) {
        self.trace_basis(|_| Vec::from_iter(note.subject()));
        self.effects.push(Effect::Note(note));
    }

    /// The utterance with which this agent informs others of a fact.
    pub(crate) fn informing(&self, fact: Term) -> Utterance {
        self.library.utterance(self.beliefs.owner(), &inform(fact), None)
    }

    /// Sends a message, if it has any hearer.
    pub(crate) fn send(&mut self, to: Vec<AgentId>, utterance: Utterance, content: Content) {
        if !to.is_empty() {
            let best_effort = self.library.acts[utterance.act].best_effort;
            let reason = self.trace_utterance(&utterance.call);
            let message = Message { from: self.me, to, utterance, best_effort, reason, content };
            self.effects.push(Effect::Send(Arc::new(message)));
        }
    }

    /// Queues a move about the last joint commitment of a lineage.
    pub(crate) fn draft(
        &mut self,
        lineage: &[JointId],
        step: Move,
        to: Vec<AgentId>,
        primitive: Term,
    ) -> &mut Draft {
        let (preferred, asides, facts, lost) = Default::default();
        self.drafts.reserve_exact(usize::from(self.drafts.is_empty()));
        self.drafts.push(Draft {
            subject: *lineage.last().expect("a lineage ends with its subject"),
            about: lineage.into(),
            reason: self.trail.at.reason,
            step,
            to,
            primitive,
            preferred,
            asides,
            facts,
            lost,
        });
        self.drafts.last_mut().expect("a draft was just added")
    }

    /// Queues a question about the last joint commitment of a lineage.
    pub(crate) fn ask(&mut self, lineage: &[JointId], whom: Vec<AgentId>, question: Term) {
        let primitive = ask_whether(self.own_name(), question);
        self.draft(lineage, Move::Ask { part: None }, whom, primitive);
    }
}
