//! Who an agent is, and what it starts with.

use std::sync::Arc;

use consa_logic::{Belief, BeliefBase, Frame, Reasoner, Sym, Term};

use super::commitments::Commitments;
use crate::program::{AgentId, Code, Library, MindSettings, PlanId};

/// One agent at one moment: what its parts need besides each other.
#[derive(Clone, Copy)]
pub struct Viewpoint<'a> {
    /// Who it is.
    pub me: AgentId,
    /// The frame.
    pub now: Frame,
    /// What all agents share.
    pub library: &'a Library,
    /// Its settings.
    pub settings: &'a MindSettings,
}

/// What an agent believes and intends from the start.
#[derive(Clone, Debug, Default)]
pub struct Briefing {
    /// Its first beliefs.
    pub beliefs: Vec<Belief>,
    /// Its own plans, which take no arguments.
    pub intends: Vec<PlanId>,
    /// Its teams' plans.
    pub teams: Vec<Standing>,
}

/// A team's plan, which its members hold from the start.
#[derive(Clone, Debug)]
pub struct Standing {
    /// The team's name.
    pub team: Sym,
    /// Its members. The first leads.
    pub members: Arc<[AgentId]>,
    /// The plan.
    pub plan: PlanId,
    /// The plan's head, with its arguments.
    pub head: Term,
}

impl<'a> Viewpoint<'a> {
    /// Reasons from the agent's beliefs.
    pub fn reasoner(self, beliefs: &'a BeliefBase) -> Reasoner<'a> {
        Reasoner {
            budget: self.settings.steps,
            ..Reasoner::new(&self.library.program, beliefs, self.now)
        }
    }

    /// The code that it speaks in, if it has few bits.
    pub fn code(self) -> Option<&'a Code> {
        self.library.code.get().filter(|_| self.settings.link.bits > 0)
    }

    pub(super) fn name(self, agent: AgentId) -> Sym {
        self.library.roster.name(agent)
    }
}

impl Briefing {
    /// The beliefs and commitments of the agent whose briefing it is.
    pub fn start(&self, library: &Library, me: AgentId) -> (BeliefBase, Commitments) {
        let (mut beliefs, mut commitments) =
            (BeliefBase::new(library.roster.name(me)), Commitments::default());
        self.beliefs.iter().for_each(|belief| beliefs.believe(&library.program, belief.clone()));
        for Standing { team, members, plan, head } in &self.teams {
            commitments.intend_jointly(*team, members.clone(), *plan, head.clone());
        }
        self.intends.iter().for_each(|&plan| commitments.intend(plan));
        (beliefs, commitments)
    }
}
