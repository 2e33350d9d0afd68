//! What an agent keeps between turns of giving way, and of asking others to.

use consa_logic::{Bindings, Frame, Term};

use super::site::Site;
use crate::program::{AgentId, NodeId};
use crate::wire::{Chain, JointId, Plea, ReasonId};

#[derive(Clone, Debug, Default)]
pub(crate) struct Courtesy {
    /// The `Finally` steps in hand, outer ones first.
    pub(crate) guards: Vec<Guard>,
    /// While it has any, its other work is paused.
    pub(crate) concessions: Vec<Concession>,
    /// What it has brought about that a constraint reads, and that names nobody.
    pub(crate) deeds: Vec<Term>,
    /// What it gave up and has not got back. An action that needs one of these waits for it.
    pub(crate) forgone: Vec<Term>,
    /// How often it has given way in its present roles, since when, and a hash of those.
    pub(crate) streak: (u32, Frame, u64),
    /// Each of its needs, by a hash: since when it has had it, and whether it is worth talk, once that is weighed.
    pub(crate) waits: Vec<(u64, Frame, Option<bool>)>,
    /// The pleas of this turn, and each teammate's last.
    pub(crate) unread: Vec<(AgentId, Plea, Option<ReasonId>)>,
    pub(crate) pleas: Vec<(AgentId, Chain, Option<ReasonId>)>,
    /// For each teammate: when the last of its pleas that the agent has passed on was made.
    pub(crate) passed_on: Vec<(AgentId, Frame)>,
    /// Since when it has been doing nothing while a plea waits.
    pub(crate) resting_since: Option<Frame>,
    /// When a teammate last said that it has what the agent asked everybody for.
    pub(crate) claimed_at: Frame,
    /// What is being freed for somebody else, each until when.
    pub(crate) promised: Vec<(Term, Frame)>,
    /// The teammates who cannot make way, each until when.
    pub(crate) immovable: Vec<(AgentId, Frame)>,
    /// The wants and the roles that are to fail for want of a remedy.
    pub(crate) hopeless: Vec<Term>,
    pub(crate) doomed: Vec<((JointId, NodeId), Term)>,
    /// The breached constraints that it can do nothing about.
    pub(crate) tolerated: Vec<Term>,
    /// How many of its negotiations in a row have come to nothing, and when it may next open one.
    pub(crate) failures: u32,
    pub(crate) not_before: Frame,
}

/// A step that is to be tidied up after.
#[derive(Clone, Debug)]
pub(crate) struct Guard {
    /// Where the `Finally` stands, and where its tidying does.
    pub(crate) site: Site,
    pub(crate) tidies_at: Site,
    pub(crate) tidy: NodeId,
    pub(crate) env: Bindings,
    /// The last pass that came to it.
    pub(crate) pass: u64,
    pub(crate) is_tidying: bool,
    /// Whether the `Finally` has been cancelled.
    pub(crate) is_orphan: bool,
    pub(crate) reason: Option<ReasonId>,
}

/// One giving of way. The agent steps aside, waits until the others are through, and goes back.
#[derive(Clone, Debug)]
pub(crate) struct Concession {
    pub(crate) site: Site,
    pub(crate) about: Term,
    /// Calls and goals, in order.
    pub(crate) steps: Vec<Term>,
    /// Each teammate for whom it waits, with the speech act that says so.
    pub(crate) takers: Vec<(AgentId, Term)>,
    /// If nobody says when it is through: how long to stay aside.
    pub(crate) rest: u32,
    /// What it must get back, and what it gets back if it can. There is none once it is on its way back.
    pub(crate) undone: Option<[Vec<Term>; 2]>,
    pub(crate) has_stepped: bool,
    pub(crate) was_idle: bool,
    /// Whether its steps wait for others to move, where otherwise they would fail.
    pub(crate) is_hemmed_in: bool,
    pub(crate) reason: Option<ReasonId>,
}

impl Courtesy {
    /// Whether it has yet to get out of the way.
    pub(crate) fn is_stepping_aside(&self) -> bool {
        self.concessions.iter().any(|it| it.undone.is_some() && !it.has_stepped)
    }

    pub(crate) fn is_immovable(&self, teammate: AgentId, now: Frame) -> bool {
        self.immovable.iter().any(|&(it, until)| it == teammate && now < until)
    }
}
