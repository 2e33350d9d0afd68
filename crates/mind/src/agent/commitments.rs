//! The lasting state of a mind, apart from its beliefs.

use std::sync::Arc;

use consa_logic::{Frame, Sym, Term, Topics};
use thin_vec::ThinVec;

use crate::context::{Courtesy, DEADLINE, Journal, Kept, Memos, Presence, WakeCondition, Watch};
use crate::explain::Steer;
use crate::interpreter::State;
use crate::program::{AgentId, PlanId, mix};
use crate::protocols::pwag::Pwag;
use crate::team::{self, Record};
use crate::wire::{Group, JointId, Replica, Team};

/// What an agent is committed to, and how far it has got.
#[derive(Clone, Debug, Default)]
pub struct Commitments {
    pub(super) stacks: Stacks,
    pub(super) memos: Memos<State>,
    pub(super) teams: Record,
    pub(super) kept: Kept,
}

/// What undoes a turn. One serves turn after turn, of any agent, so that its buffers stay in the cache.
#[derive(Default)]
pub struct Checkpoint {
    stacks: Stacks,
    teams: team::Checkpoint,
    presence: Presence,
    courtesy: Option<Box<Courtesy>>,
    reasons: Option<u64>,
    decisions: u32,
    /// The buffers in which the memos keep their journals.
    journals: (Journal<State>, Journal<Watch>),
}

/// An agent's stacks, and what they wait for.
#[derive(Debug, Default)]
pub(super) struct Stacks {
    pub(super) list: Vec<Stack>,
    /// Whether the next pass can go on from the last: it is not the first, nor follows an undone turn.
    pub(super) is_settled: bool,
    /// What each [`Circle`] waited for, when it was last walked.
    pub(super) wakes: [WakeCondition; 2],
    /// The stacks that are in [`Circle::Alone`], in order.
    pub(super) loners: ThinVec<u64>,
    /// Those that are over only provisionally, each with the agents on whose absence that rests.
    pub(super) dormant: ThinVec<(u64, Group)>,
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

impl Clone for Stacks {
    fn clone(&self) -> Self {
        let mut copy = Self::default();
        copy.clone_from(self);
        copy
    }

    fn clone_from(&mut self, other: &Self) {
        let &Self { ref list, is_settled, wakes, ref loners, ref dormant, reconciles_until } =
            other;
        self.list.clone_from(list);
        self.loners.clone_from(loners);
        self.dormant.clone_from(dormant);
        (self.is_settled, self.wakes, self.reconciles_until) =
            (is_settled, wakes, reconciles_until);
    }
}

impl Stacks {
    pub(super) fn circle_of(&self, stack: u64) -> Circle {
        if self.loners.binary_search(&stack).is_ok() { Circle::Alone } else { Circle::Social }
    }

    pub(super) fn put_in(&mut self, circle: Circle, stack: u64) {
        match (circle, self.loners.binary_search(&stack)) {
            (Circle::Alone, Err(place)) => self.loners.insert(place, stack),
            (Circle::Social, Ok(place)) => _ = self.loners.remove(place),
            _ => {}
        }
    }

    /// What any of them waits for.
    #[inline]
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

    /// Notes what [`Self::roll_back`] needs in order to undo the next turn.
    pub fn checkpoint(&mut self, to: &mut Checkpoint) {
        self.memos.commit(&mut to.journals.0);
        self.kept.watches.commit(&mut to.journals.1);
        self.teams.checkpoint(&mut to.teams);
        to.stacks.clone_from(&self.stacks);
        to.presence.clone_from(&self.kept.presence);
        to.courtesy.clone_from(&self.kept.courtesy);
        (to.reasons, to.decisions) = (self.kept.reasons, self.kept.decisions);
    }

    /// Lets go of what would have undone the last turn.
    pub fn commit(&mut self, to: &mut Checkpoint) {
        self.memos.commit(&mut to.journals.0);
        self.kept.watches.commit(&mut to.journals.1);
        self.teams.commit();
        to.teams.clear();
    }

    /// Undoes a turn, however far it got.
    pub fn roll_back(&mut self, to: Checkpoint) {
        let Checkpoint { stacks, teams, presence, courtesy, reasons, decisions, .. } = to;
        self.memos.roll_back();
        self.kept.watches.roll_back();
        self.teams.roll_back(teams);
        (self.kept.presence, self.kept.courtesy, self.kept.reasons) = (presence, courtesy, reasons);
        self.kept.decisions = decisions;
        self.stacks = Stacks { is_settled: false, ..stacks };
    }

    /// Whether a timer is due, or a change of beliefs may fire a trigger.
    #[inline]
    pub(super) fn reacts_to(&self, changed: Topics) -> bool {
        self.stacks.wake().watch.meets(changed | Topics::CLOCK)
    }

    #[inline]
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
