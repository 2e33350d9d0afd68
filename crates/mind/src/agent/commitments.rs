//! The lasting state of a mind, apart from its beliefs.

use std::sync::Arc;

use consa_logic::{Frame, Sym, Term, Topics};

use crate::context::{Courtesy, DEADLINE, Kept, Memos, Presence, WakeCondition};
use crate::explain::Steer;
use crate::interpreter::State;
use crate::program::{AgentId, PlanId, mix};
use crate::protocols::pwag::Pwag;
use crate::team::Record;
use crate::wire::{Group, JointId, Replica, Team};

/// What an agent is committed to, and how far it has got.
#[derive(Clone, Debug, Default)]
pub struct Commitments {
    pub(super) stacks: Stacks,
    pub(super) memos: Memos<State>,
    pub(super) teams: Record,
    pub(super) kept: Kept,
}

/// What undoes a turn. It leaves out the memos, which keep a journal.
pub struct Checkpoint {
    stacks: Stacks,
    teams: Record,
    presence: Presence,
    courtesy: Option<Box<Courtesy>>,
    reasons: Option<u64>,
    decisions: u32,
}

/// An agent's stacks, and what they wait for.
#[derive(Clone, Debug, Default)]
pub(super) struct Stacks {
    pub(super) list: Vec<Stack>,
    /// Whether the next pass can go on from the last: it is not the first, nor follows an undone turn.
    pub(super) is_settled: bool,
    /// What each [`Circle`] waited for, when it was last walked.
    pub(super) wakes: [WakeCondition; 2],
    /// The stacks that are in [`Circle::Alone`].
    pub(super) loners: Vec<u64>,
    /// Those that are over only provisionally, each with the agents on whose absence that rests.
    pub(super) dormant: Vec<(u64, Group)>,
    /// After a withdrawal: until when work goes on that may turn out to be wanted still.
    pub(super) reconciles_until: Option<Frame>,
}

/// The bottom of an intention-commitment stack (STAPLE, section 2.2).
#[derive(Clone, Debug)]
pub(super) enum Stack {
    /// Something that the agent intends from the start.
    Own(PlanId),
    /// A team's standing plan, or one that somebody proposed.
    Joint(JointId),
    /// Something that a teammate asked for.
    Pwag(Pwag),
}

/// Stacks are walked in two groups, so that a quick private reflex does not pay for going through
/// every team plan, nor a team's talk for the reflexes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Circle {
    /// The stacks that have to do with nothing but beliefs, timers and their own actions.
    Alone,
    /// All others.
    Social,
}

impl Stack {
    pub(super) fn path(&self, owner: AgentId) -> u64 {
        match *self {
            Self::Joint(id) => id.0,
            Self::Pwag(ref pwag) => pwag.path(),
            Self::Own(plan) => mix(owner.0.into(), plan as u64),
        }
    }

    pub(super) fn pwag(&self) -> Option<&Pwag> {
        if let Self::Pwag(pwag) = self { Some(pwag) } else { None }
    }
}

impl Stacks {
    pub(super) fn circle_of(&self, stack: u64) -> Circle {
        if self.loners.contains(&stack) { Circle::Alone } else { Circle::Social }
    }

    /// What any of them waits for.
    pub(super) fn wake(&self) -> WakeCondition {
        self.wakes[0].or(self.wakes[1])
    }

    fn start(&mut self, stack: Stack) {
        self.list.reserve_exact(1);
        self.list.push(stack);
        self.wakes[Circle::Social as usize].at = Frame(0);
    }
}

impl Commitments {
    /// Adds a stack for an individual plan that takes no arguments.
    pub fn intend(&mut self, plan: PlanId) {
        self.stacks.start(Stack::Own(plan));
    }

    /// Adds a stack for a team's standing plan. The first member leads.
    pub(super) fn intend_jointly(
        &mut self,
        team: Sym,
        members: Arc<[AgentId]>,
        plan: PlanId,
        head: Term,
    ) {
        let id = JointId(mix(team.fingerprint(), head.fingerprint()));
        self.teams.add_root(Replica::new(Team::new(id, None, plan, head, members)), Frame(0));
        self.stacks.start(Stack::Joint(id));
    }

    /// Has each turn give an account of itself, as [`Effect::Trace`](crate::Effect::Trace).
    /// Its reasons are counted from `first`.
    pub fn explain(&mut self, first: u64) {
        self.kept.reasons.get_or_insert(first);
    }

    /// Makes a choice for the agent, in place of any that was made before.
    pub fn steer(&mut self, steer: Steer) {
        self.kept.steer = Some(Box::new(steer));
    }

    /// What [`Self::roll_back`] needs in order to undo the next turn.
    pub fn checkpoint(&mut self) -> Checkpoint {
        self.commit();
        let (stacks, teams) = (self.stacks.clone(), self.teams.checkpoint());
        Checkpoint {
            stacks,
            teams,
            presence: self.kept.presence.clone(),
            courtesy: self.kept.courtesy.clone(),
            reasons: self.kept.reasons,
            decisions: self.kept.decisions,
        }
    }

    /// Lets go of what would have undone the last turn.
    pub fn commit(&mut self) {
        self.memos.commit();
        self.kept.watches.commit();
        self.teams.commit();
    }

    /// Undoes a turn, however far it got.
    pub fn roll_back(
        &mut self,
        Checkpoint { stacks, teams, presence, courtesy, reasons, decisions }: Checkpoint,
    ) {
        self.memos.roll_back();
        self.kept.watches.roll_back();
        self.teams.roll_back(teams);
        (self.kept.presence, self.kept.courtesy, self.kept.reasons) = (presence, courtesy, reasons);
        self.kept.decisions = decisions;
        self.stacks = Stacks { is_settled: false, ..stacks };
    }

    /// Whether a timer is due, or a change of beliefs may fire a trigger.
    #[inline]
    pub(super) fn reacts_to(&self, changed: impl FnOnce() -> Topics, now: Frame) -> bool {
        let WakeCondition { watch, at, .. } = self.stacks.wake();
        at <= now || watch != Topics::NONE && watch.meets(changed() | Topics::CLOCK)
    }

    pub(super) fn next_timer(&self) -> Frame {
        self.stacks.wake().at
    }

    /// The team plans that it is committed to, outer ones first.
    pub fn team_plans(&self) -> impl Iterator<Item = &Term> {
        self.teams.active().map(|replica| &replica.team.head)
    }

    /// Whether the agent has nothing to do.
    pub fn is_idle(&self) -> bool {
        self.stacks.list.len() == self.stacks.dormant.len() && self.kept.errands().next().is_none()
    }

    /// If all that time alone will have the agent do is to ask or try again: the longest that it
    /// waits to do so.
    pub fn period(&self) -> Option<u32> {
        let WakeCondition { watch, period, .. } = self.stacks.wake();
        (self.stacks.is_settled && period != DEADLINE && !watch.meets(Topics::CLOCK))
            .then_some(period)
    }

    /// Whether a change in these predicates would wake the agent.
    pub fn watches(&self, topics: Topics) -> bool {
        self.stacks.wake().watch.meets(topics)
    }

    /// Whether the agent goes on without a teammate.
    pub fn misses(&self, teammate: AgentId) -> bool {
        self.kept.presence.absent.has(teammate)
    }

    pub(super) fn has_lost(&self, teammate: AgentId) -> bool {
        self.misses(teammate) && !self.kept.presence.silent.has(teammate)
    }
}
