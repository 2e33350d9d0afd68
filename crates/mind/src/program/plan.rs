//! Plans, as compiled from a world file.

use consa_logic::{Key, Place, Sym, Term};
use serde::{Deserialize, Serialize};

use super::logic::{Logic, Quantity};
use super::settings::{Policy, Stakes};
use super::word;

/// The variables that every plan and act has, by number.
pub mod variable {
    use consa_logic::Term;

    /// Their names.
    pub const NAMES: [&str; 6] = ["Me", "Leader", "Team", "Who", "Occasion", "Cause"];
    /// The agent that runs the plan.
    pub const ME: Term = Term::Var(0);
    /// The leader of the innermost team plan.
    pub const LEADER: Term = Term::Var(1);
    /// That plan's members who are not known to be lost.
    pub const TEAM: Term = Term::Var(2);
    /// A candidate for a role, or its holder.
    pub const WHO: Term = Term::Var(3);
    /// What an agent is weighing whether to announce.
    pub const OCCASION: Term = Term::Var(4);
    /// The fact behind that occasion.
    pub const CAUSE: Term = Term::Var(5);
}

/// A plan's place in its library.
pub type PlanId = usize;

/// A step's place in its library.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct NodeId {
    index: u32,
    /// Within a team's `ForAll`: for which answer, from 1. Each has a progress of its own.
    branch: u32,
}

/// A recipe for one agent or for a team.
#[derive(Debug)]
pub struct Plan {
    /// What calls it.
    pub head: Term,
    /// How many variables it has.
    pub variables: u32,
    /// Whether it uses the variable `Team`, which is costly to bind.
    pub mentions_team: bool,
    /// When an individual plan applies. A team's precondition is the first step of its body.
    pub requires: Option<Logic>,
    /// It ends as soon as this is believed.
    pub achieved: Option<Logic>,
    /// It fails as soon as this is believed.
    pub unachievable: Option<Logic>,
    /// It is dropped as soon as this is believed.
    pub irrelevant: Option<Logic>,
    /// The goals that it is a way to reach.
    pub effects: Vec<Term>,
    /// Its rank among other ways.
    pub utility: Option<Quantity>,
    /// Its steps.
    pub body: NodeId,
    /// What makes it a team plan.
    pub team: Option<Teamwork>,
}

/// How a team starts, watches and ends a plan.
#[derive(Debug, Default)]
pub struct Teamwork {
    /// What the engine itself uses the plan for.
    pub kind: PlanKind,
    /// Its precondition, whose proof is the argument for starting it.
    pub grounds: Option<Logic>,
    /// What a member must believe in order to agree. It tells the leader so.
    pub willing: Option<Logic>,
    /// Members start when they believe this, with no handshake.
    pub cue: Option<Logic>,
    /// When this holds, all are believed to see the plan's end, so nobody announces it.
    pub observed: Option<Logic>,
    /// A policy that overrides the agent's own.
    pub policy: Option<Policy>,
    /// What talk costs and gains.
    pub stakes: Stakes,
    /// When a member who is cut off with news may go back to tell it: always, by default.
    pub rejoin: Option<Logic>,
    /// How many frames a member waits before it asks. 0 is for ever.
    pub overdue: Option<u32>,
    /// The fewest members with which it can go on.
    pub quorum: Option<usize>,
    /// Whether it is neither repaired nor argued over, as the protocols' own plans are not.
    pub basic: bool,
    /// Whether its body has named roles.
    pub has_roles: bool,
    /// Whether its body has steps or tests that one member takes for the team.
    pub has_turns: bool,
    /// Whether it has a role that is done at most once, which only one member may give out.
    pub has_once: bool,
    /// Whether the holders of one of its roles work as a sub-team.
    pub has_crews: bool,
}

/// The team plans that the engine opens or counts for itself.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum PlanKind {
    /// Any other.
    #[default]
    Ordinary,
    /// It settles a conflict by argument.
    Negotiation,
    /// It finds a substitute for a role.
    Repair,
    /// It forms a team for a job.
    Formation,
}

/// Something that a domain's body can do.
#[derive(Clone, Debug)]
pub struct Action {
    /// What calls it.
    pub head: Term,
    /// How many variables it has.
    pub variables: u32,
    /// What an agent must believe to choose it for a goal.
    pub requires: Option<Logic>,
    /// What it may bring about.
    pub effects: Vec<Term>,
    /// Its rank among other ways.
    pub utility: Option<Quantity>,
    /// How many frames it takes.
    pub takes: Option<Quantity>,
}

/// A step, and the variables through which it passes results on.
#[derive(Debug)]
pub struct Node {
    /// The step.
    pub step: Step,
    /// A tuple of the plan's own variables that occur in it.
    pub variables: Term,
    /// Where it was written.
    pub place: Place,
    /// What makes it a part of a long `Seq`, if it is one.
    pub stretch: Option<Stretch>,
}

/// Some steps of a long `Seq`, compiled as a `Seq` of their own. A pass goes past a finished one in one
/// step, so it costs the logarithm of the length.
#[derive(Clone, Copy, Debug)]
pub struct Stretch {
    /// The first of the steps within it, which all stand between that and itself in the library.
    pub first: NodeId,
    /// Whether a team must keep its record of those after the stretch is done.
    pub is_kept: bool,
}

/// What makes a team's `ForAll` a queue: each branch begins by waiting for a member to be free. A pass
/// then need walk only the branches in hand, and the next few.
#[derive(Clone, Copy, Debug)]
pub struct Queue {
    /// The first of the steps within it, which all stand between that and itself in the library.
    pub first: NodeId,
    /// The exclusive role that a branch begins with.
    pub role: NodeId,
    /// Whether those who can hold that in one branch can in all.
    pub is_alike: bool,
}

/// One step of a plan (STAPLE's action expressions, with STEAM's roles).
#[derive(Debug)]
pub enum Step {
    /// An action, a speech act or a plan.
    Do(Logic),
    /// A persistent goal.
    Achieve(Logic),
    /// Do the step, and pause it to restore the goal whenever that fails.
    Maintain(Logic, NodeId),
    /// Do the first step, and then the second however the first ends.
    Finally(NodeId, NodeId),
    /// Wait until the goal is believed.
    Wait(Logic),
    /// Take the first branch if the goal is believed, or else the second. With no second, fail.
    If(Logic, NodeId, Option<NodeId>),
    /// Find out whether the goal is so, and take one branch or the other.
    Inquire(Box<Inquiry>),
    /// Each in turn.
    Seq(Vec<NodeId>),
    /// The first that does not fail.
    Choice(Vec<NodeId>),
    /// All at once, until this many have succeeded or too many have failed.
    Together(usize, Vec<NodeId>),
    /// Repeat while the goal is believed.
    While(Logic, NodeId),
    /// Repeat for each answer to the goal.
    ForEach(Logic, NodeId),
    /// For all answers to the goal at once, failing with the first that fails.
    ForAll(Logic, NodeId, Option<Queue>),
    /// Repeat this many times.
    Repeat(Quantity, NodeId),
    /// Fail if the step takes more frames than this.
    Within(Quantity, NodeId),
    /// Wait this many frames.
    Pause(Quantity),
    /// Add a belief.
    Believe(Logic),
    /// Withdraw the beliefs that match.
    Forget(Logic),
    /// Fail, with a reason.
    Fail(Logic),
    /// Work for some or all of a team's members.
    Role(Box<Role>),
}

/// A test whose answer may have to be asked for.
#[derive(Debug)]
pub struct Inquiry {
    /// The question. If it has variables, it asks for their values.
    pub goal: Logic,
    /// What follows if it is so.
    pub then: NodeId,
    /// What follows if it is not. With nothing, the step fails.
    pub otherwise: Option<NodeId>,
    /// The actor of the step that waits on the answer.
    pub needed_by: Option<Term>,
}

/// A part in a team plan.
#[derive(Debug)]
pub struct Role {
    /// Its name, which within a `ForAll` may have variables. For work that everyone does, the work itself.
    pub name: Term,
    /// How many hold it.
    pub seats: Seats,
    /// How many of them must succeed.
    pub least: usize,
    /// If it is one member's step: that member, or a variable for one who is yet to be found.
    pub actor: Option<Term>,
    /// Who holds it at first, if that is fixed.
    pub by: Option<Logic>,
    /// Who can hold it.
    pub needs: Option<Logic>,
    /// Of those who can, the cheapest do.
    pub cost: Option<Quantity>,
    /// Whether its holders take no other role of the plan meanwhile.
    pub exclusive: bool,
    /// Whether it is never taken from a holder who only does not answer.
    pub once: bool,
    /// Roles that must be fulfilled before it starts.
    pub after: Vec<NodeId>,
    /// Roles beside which it runs, and without which it fails.
    pub relies_on: Vec<NodeId>,
    /// When the leader may take `Who`'s part as done, with no report.
    pub fulfilled: Option<Logic>,
    /// The role constraints.
    pub keep: Vec<Logic>,
    /// How many frames it may take before its holders are asked.
    pub overdue: Option<u32>,
    /// What each holder does.
    pub does: NodeId,
}

/// How many members hold a role.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Seats {
    /// At most this many.
    Count(usize),
    /// All who are capable and free.
    Rest,
    /// Every member, whatever else it does. This is not a named role, and is never repaired.
    Everyone,
}

impl Teamwork {
    /// Whether it waits for a member who does not answer, to take it in or to withdraw an end. A
    /// repair or a negotiation is soon over, and another is opened if need be.
    pub(crate) fn outlasts_absence(&self) -> bool {
        !self.basic || self.kind == PlanKind::Formation
    }
}

impl PlanKind {
    /// The kind of the team plan that has this head.
    pub fn of(head: &Term) -> Self {
        let kinds = [
            (word::resolve_joint_conflict::key(), Self::Negotiation),
            (word::resolve_role_conflict::key(), Self::Negotiation),
            (word::resolve_work_conflict::key(), Self::Negotiation),
            (word::repair::key(), Self::Repair),
            (word::form_team::key(), Self::Formation),
        ];
        let own = Key::of(head);
        let found = kinds.into_iter().find(|&(key, _)| Some(key) == own);
        found.map_or(Self::Ordinary, |(_, kind)| kind)
    }
}

impl NodeId {
    /// The step at this place in [`Library::nodes`](crate::Library::nodes).
    pub fn at(index: usize) -> Self {
        Self { index: index as u32, branch: 0 }
    }

    /// Its place, for indexing.
    pub fn index(self) -> usize {
        self.index as usize
    }

    pub(crate) fn in_branch(self, branch: u32) -> Self {
        Self { branch, ..self }
    }

    /// Its branch, if it is in a team's `ForAll`.
    pub(crate) fn branch(self) -> Option<u32> {
        Some(self.branch).filter(|&branch| branch > 0)
    }

    pub(crate) fn number(self) -> u64 {
        u64::from(self.branch) << 32 | u64::from(self.index)
    }
}

impl Step {
    /// The goal, call or figure that is written in it.
    pub(crate) fn term(&self) -> Option<&Term> {
        match self {
            Self::Do(it)
            | Self::Achieve(it)
            | Self::Wait(it)
            | Self::Believe(it)
            | Self::Forget(it)
            | Self::Fail(it) => Some(&it.term),
            Self::Maintain(it, _)
            | Self::If(it, ..)
            | Self::While(it, _)
            | Self::ForEach(it, _)
            | Self::ForAll(it, ..) => Some(&it.term),
            Self::Repeat(it, _) | Self::Within(it, _) | Self::Pause(it) => Some(&it.value),
            Self::Inquire(inquiry) => Some(&inquiry.goal.term),
            Self::Role(role) => Some(&role.name),
            Self::Seq(_) | Self::Choice(_) | Self::Together(..) | Self::Finally(..) => None,
        }
    }

    /// The steps directly within this one.
    pub fn parts(&self) -> Vec<NodeId> {
        match self {
            Self::Maintain(_, step)
            | Self::While(_, step)
            | Self::ForEach(_, step)
            | Self::ForAll(_, step, _)
            | Self::Repeat(_, step)
            | Self::Within(_, step) => vec![*step],
            Self::If(_, then, otherwise) => [*then].into_iter().chain(*otherwise).collect(),
            Self::Finally(step, tidy) => vec![*step, *tidy],
            Self::Inquire(inquiry) => [inquiry.then].into_iter().chain(inquiry.otherwise).collect(),
            Self::Seq(steps) | Self::Choice(steps) | Self::Together(_, steps) => steps.clone(),
            Self::Role(role) => vec![role.does],
            _ => Vec::new(),
        }
    }
}

impl Role {
    /// A named role's name, without its arguments.
    pub fn title(&self) -> Option<Sym> {
        let is_named = self.seats != Seats::Everyone && self.actor.is_none();
        is_named.then(|| self.name.name().unwrap_or(word::role::name()))
    }
}

/// How a commitment ended. Where members disagree, the later variant wins.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Outcome {
    /// It cannot be done.
    Unachievable,
    /// It is no longer wanted.
    Irrelevant,
    /// It is done.
    Achieved,
}

impl Outcome {
    /// The outcome's name, as a term.
    pub fn term(self) -> Term {
        match self {
            Self::Unachievable => word::unachievable(),
            Self::Irrelevant => word::irrelevant(),
            Self::Achieved => word::achieved(),
        }
    }
}
