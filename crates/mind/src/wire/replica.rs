//! What the members of a joint commitment keep in step.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::argument::{Argument, Debate};
use super::dispute::Dispute;
use super::group_message::GroupMessage;
use super::progress::Progress;
use super::proviso::Proviso;
use super::stage::Stage;
use super::team::Team;
use crate::program::AgentId;

/// One member's copy of the state of a joint commitment.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Replica {
    pub(crate) team: Team,
    /// How many times the team has rejected its end. A later attempt beats an earlier one.
    pub(crate) epoch: u32,
    pub(crate) stage: Stage,
    pub(crate) progress: Progress,
    pub(crate) proviso: Proviso,
    /// The leader's argument for starting it.
    pub(crate) grounds: Option<Arc<Argument>>,
    pub(crate) business: Business,
}

/// What a team keeps in step besides its progress through the plan.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) enum Business {
    #[default]
    Nothing,
    /// It is a negotiation over a constraint, with these arguments so far.
    Debate(Box<Debate>),
    /// It is a negotiation over a claim.
    Dispute(Box<Dispute>),
    /// It is the forming of a team, and this is the latest group message.
    Formation(Arc<GroupMessage>),
}

impl Replica {
    /// A joint commitment in which nothing has happened yet.
    pub(crate) fn new(team: Team) -> Self {
        let (epoch, progress, proviso, grounds, business) = Default::default();
        Self { team, epoch, stage: Stage::Pending, progress, proviso, grounds, business }
    }

    pub(crate) fn debate(&self) -> Option<&Debate> {
        if let Business::Debate(debate) = &self.business { Some(debate) } else { None }
    }

    /// If it is a negotiation over a constraint: how many the pair has had before.
    pub(crate) fn quarrel(&self) -> Option<u32> {
        Some(self.debate()?.serial)
    }

    pub(crate) fn dispute(&self) -> Option<&Dispute> {
        if let Business::Dispute(dispute) = &self.business { Some(dispute) } else { None }
    }

    pub(crate) fn group_message(&self) -> Option<&GroupMessage> {
        if let Business::Formation(latest) = &self.business { Some(latest) } else { None }
    }

    /// Whether several may open it at once, of whom the earliest then leads.
    pub(crate) fn may_cross(&self) -> bool {
        !matches!(self.business, Business::Nothing)
    }

    /// What `member` passes on.
    pub(crate) fn as_told_by(&self, member: AgentId) -> Self {
        let business = match &self.business {
            Business::Dispute(dispute) => Business::Dispute(Box::new(dispute.as_told_by(member))),
            other => other.clone(),
        };
        Self {
            team: self.team.clone(),
            epoch: self.epoch,
            stage: self.stage.clone(),
            progress: self.progress.as_told_by(member),
            proviso: self.proviso.clone(),
            grounds: self.grounds.clone(),
            business,
        }
    }

    /// Leaves out the arguments that no hearer will weigh, where every bit counts: for a start that
    /// `member` has not proposed, and for the ends of steps.
    pub(crate) fn abridge(&mut self, member: AgentId) {
        let is_proposing =
            self.team.leader() == member && matches!(self.stage, Stage::Pending | Stage::Proposed);
        self.grounds.take_if(|_| !is_proposing);
        self.progress.abridge();
    }

    /// Takes back all that is provisional.
    pub(crate) fn withdraw(&mut self) {
        (self.stage, self.progress) = (self.stage.firm(), self.progress.firm());
        self.proviso = Proviso { serial: self.proviso.serial + 1, ..Proviso::default() };
    }

    /// Takes in another copy of the same attempt, and says whether the team's position has changed.
    ///
    /// Copies merge to the same result in any order and any number of times, but for two things.
    /// Members who join late succeed in the order in which this member heard of them. And
    /// `grounds` are those last heard under the then latest leader, so they outlive a lost one.
    pub(crate) fn merge(&mut self, other: &Self) -> bool {
        if other.grounds.is_some() && other.team.lead >= self.team.lead {
            self.grounds.clone_from(&other.grounds);
        }
        match (&mut self.business, &other.business) {
            (_, Business::Nothing) => {}
            (Business::Nothing, theirs) => self.business = theirs.clone(),
            (Business::Debate(own), Business::Debate(theirs)) => own.merge(theirs),
            (Business::Dispute(own), Business::Dispute(theirs)) => own.merge(theirs),
            (Business::Formation(own), Business::Formation(theirs))
                if own.serial < theirs.serial =>
            {
                *own = theirs.clone()
            }
            _ => {}
        }
        // Two who open one discussion at once may not have asked the same agents.
        if other.group_message().is_some() && other.team.members != self.team.members {
            other.team.members.iter().for_each(|&member| self.team.admit(member));
        }
        self.team.merge(&other.team);
        if other.proviso.serial < self.proviso.serial {
            self.stage.advance(&other.stage.firm());
            return self.progress.merge(&other.progress.firm());
        } else if other.proviso.serial > self.proviso.serial {
            self.withdraw();
            self.proviso.serial = other.proviso.serial;
        }
        self.proviso.absent.add_all(&other.proviso.absent);
        self.stage.advance(&other.stage);
        self.progress.merge(&other.progress)
    }
}

#[cfg(test)]
mod tests;
