//! The lasting state of a mind, apart from its beliefs.

use std::collections::BTreeMap;
use std::mem::take;
use std::sync::Arc;

use consa_logic::{Frame, Sym, Term, Topics};

use crate::interpreter::memos::Memos;
use crate::interpreter::scope::mix;
use crate::protocols::argument::Quarrel;
use crate::protocols::pwag::Pwag;
use crate::team::Joint;
use crate::wire::replica::{JointId, Replica};
use crate::{AgentId, Logic, PlanId, Spacing};

/// What an agent is committed to, and how far it has got.
#[derive(Clone, Debug)]
pub struct Commitments {
    pub(crate) stacks: Vec<Stack>,
    pub(crate) memos: Memos,
    /// Its joint commitments, and those that it has heard of but not yet come to.
    pub(crate) joints: Vec<Joint>,
    pub(crate) joints_added: u64,
    /// Its last word on recently ended joint commitments, for teammates who are behind.
    pub(crate) ended: Vec<(JointId, Box<Replica>)>,
    /// Those of them, ended in this turn, that a member missed and no progress tells of.
    pub(crate) newly_missed: Vec<JointId>,
    /// All such plans, by parent. Each is kept for as long as its parent runs.
    pub(crate) missed: BTreeMap<JointId, BTreeMap<JointId, Replica>>,
    /// A step of a team's body that has ended in this turn, and so may make earlier rounds of it needless.
    pub(crate) last_round: Option<JointId>,
    /// The teammates that it takes to be lost, in order.
    pub(crate) absent: Vec<AgentId>,
    /// Those of them whose loss it has not yet announced as a leader.
    pub(crate) untold: Vec<AgentId>,
    pub(crate) quarrels: BTreeMap<AgentId, Quarrel>,
    pub(crate) pass: u64,
    /// Whether the next pass must start from scratch: it is the first, or follows an undone turn.
    pub(crate) is_unsettled: bool,
    /// What the steps being walked wait for.
    pub(crate) watch: Topics,
    pub(crate) wake_at: Frame,
    /// The longest of their waits to ask or try again, or [`DEADLINE`].
    pub(crate) period: u32,
    /// The same for each [`Circle`] of stacks, when it was last walked.
    pub(crate) vigils: [WakeCondition; 2],
    /// The stacks that are in [`Circle::Alone`].
    pub(crate) loners: Vec<u64>,
    /// How many reasons it has given, if it is to give them.
    pub(crate) reasons: Option<u64>,
}

/// A copy of all but the memos, which keep a journal, and the ended replicas, which a turn only adds to.
pub struct Checkpoint(Commitments, usize);

/// How many ended joint commitments an agent keeps, besides those that a member has missed.
const REMEMBERED: usize = 64;
/// How many of those may be rounds of one loop in a team's body. A teammate who is further behind is
/// brought up to date by that team's progress. A loop within a role has no progress, so its rounds are all kept.
const ROUNDS_REMEMBERED: usize = 3;

/// Stacks are walked in two groups, so that a quick private reflex does not pay for going through
/// every team plan, nor a team's talk for the reflexes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Circle {
    /// The stacks that have to do with nothing but beliefs, timers and their own actions.
    Alone,
    /// All others.
    Social,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct WakeCondition {
    pub(crate) watch: Topics,
    pub(crate) wake_at: Frame,
    pub(crate) period: u32,
}

/// Stands for a wait after which something new is done.
pub(crate) const DEADLINE: u32 = u32::MAX;

impl WakeCondition {
    pub(crate) const ASLEEP: Self = Self { watch: Topics::NONE, wake_at: Frame::NEVER, period: 0 };

    pub(crate) fn is_ended_by(self, changed: Topics, now: Frame) -> bool {
        self.wake_at <= now || self.watch.meets(changed)
    }
}

/// The bottom of an intention-commitment stack (STAPLE, section 2.2).
#[derive(Clone, Debug)]
pub(crate) enum Stack {
    /// Something that the agent intends from the start.
    Own(PlanId),
    /// A team's standing plan, or one that somebody proposed.
    Joint(JointId),
    /// A PWAG: something that a teammate asked for.
    Pwag(Pwag),
}

impl Default for Commitments {
    fn default() -> Self {
        Self {
            stacks: Vec::new(),
            memos: Memos::default(),
            joints: Vec::new(),
            joints_added: 0,
            ended: Vec::new(),
            newly_missed: Vec::new(),
            missed: BTreeMap::new(),
            last_round: None,
            absent: Vec::new(),
            untold: Vec::new(),
            quarrels: BTreeMap::new(),
            pass: 0,
            is_unsettled: true,
            watch: Topics::NONE,
            wake_at: Frame::NEVER,
            period: 0,
            vigils: [WakeCondition::ASLEEP; 2],
            loners: Vec::new(),
            reasons: None,
        }
    }
}

impl Commitments {
    /// Adds a stack for an individual plan that takes no arguments.
    pub fn intend(&mut self, plan: PlanId) {
        self.stacks.push(Stack::Own(plan));
        self.wake_at = Frame(0);
    }

    /// Adds a stack for a team's standing plan. The first member leads.
    pub fn intend_jointly(&mut self, team: Sym, members: Arc<[AgentId]>, plan: PlanId, head: Term) {
        let id = JointId(mix(team.fingerprint(), head.fingerprint()));
        self.add_joint(Joint::new(Replica::new(id, None, plan, head, members), Frame(0)));
        self.stacks.reserve_exact(1);
        self.stacks.push(Stack::Joint(id));
        self.wake_at = Frame(0);
    }

    pub(crate) fn add_joint(&mut self, joint: Joint) {
        // A joint is large, and most agents only ever have two or three.
        self.joints.reserve_exact(usize::from(self.joints.len() < 8));
        self.joints.push(joint);
        self.joints_added += 1;
    }

    /// Has each turn give an account of itself, as [`Effect::Trace`](crate::Effect::Trace).
    pub fn explain(&mut self) {
        self.reasons.get_or_insert(0);
    }

    /// What [`Self::roll_back`] needs in order to undo the next turn.
    pub fn checkpoint(&mut self) -> Checkpoint {
        self.commit();
        let aside = (take(&mut self.memos), take(&mut self.ended), take(&mut self.missed));
        let copy = self.clone();
        (self.memos, self.ended, self.missed) = aside;
        Checkpoint(copy, self.ended.len())
    }

    /// Lets go of what would have undone the last turn.
    pub fn commit(&mut self) {
        self.memos.commit();
        for id in take(&mut self.newly_missed) {
            let (_, replica) =
                self.ended.iter().rfind(|(ended, _)| *ended == id).expect("it has ended");
            let siblings =
                self.missed.entry(replica.parent.expect("it is within a role")).or_default();
            siblings.insert(id, Replica::clone(replica));
        }
        if !self.missed.is_empty() {
            self.missed.retain(|&parent, _| self.joints.iter().any(|it| it.replica.id == parent));
        }
        let last = self
            .last_round
            .take()
            .and_then(|id| self.ended.iter().rfind(|(ended, _)| *ended == id));
        if let Some((_, last)) = last {
            let is_round = |&place: &usize| {
                (self.ended[place].1.parent, &self.ended[place].1.head) == (last.parent, &last.head)
            };
            if let Some(old) = (0..self.ended.len()).rev().filter(is_round).nth(ROUNDS_REMEMBERED) {
                self.ended.remove(old);
            }
        }
        self.ended.drain(..self.ended.len().saturating_sub(REMEMBERED));
    }

    /// Undoes a turn, however far it got.
    pub fn roll_back(&mut self, Checkpoint(before, ended): Checkpoint) {
        self.memos.roll_back();
        self.ended.truncate(ended);
        *self = Self {
            memos: take(&mut self.memos),
            ended: take(&mut self.ended),
            missed: take(&mut self.missed),
            pass: self.pass,
            is_unsettled: true,
            ..before
        };
    }

    /// Whether a timer is due, or a change of beliefs may fire a trigger.
    pub fn reacts_to(&self, changed: impl FnOnce() -> Topics, now: Frame) -> bool {
        self.wake_at <= now
            || self.watch != Topics::NONE && self.watch.meets(changed() | Topics::CLOCK)
    }

    /// The team plans that it is committed to, outer ones first.
    pub fn team_plans(&self) -> impl Iterator<Item = &Term> {
        self.joints.iter().filter(|joint| joint.is_active()).map(|joint| &joint.replica.head)
    }

    /// Whether the agent has nothing to do.
    pub fn is_idle(&self) -> bool {
        self.stacks.is_empty()
    }

    /// If all that time alone will have the agent do is to ask or try again: the longest that it
    /// waits to do so.
    pub fn period(&self) -> Option<u32> {
        let has_deadline = self.is_unsettled || self.watch.meets(Topics::CLOCK);
        Some(self.period).filter(|&period| period != DEADLINE && !has_deadline)
    }

    /// Whether a change in these predicates would wake the agent.
    pub fn watches(&self, topics: Topics) -> bool {
        self.watch.meets(topics)
    }

    /// Whether the agent takes a teammate to be lost.
    pub fn misses(&self, teammate: AgentId) -> bool {
        self.absent.binary_search(&teammate).is_ok()
    }
}

/// An agent's roles, and the teammates on whose roles it waits.
#[derive(Clone, Debug)]
pub struct Roles {
    /// The named roles that it is performing.
    pub held: Vec<HeldRole>,
    /// For each role of a plan that it leads: how many may be at work, and how many must be.
    pub staffed: Vec<(JointId, Sym, usize, usize)>,
    /// The teammates whose loss it would have to act on.
    pub watched: Vec<AgentId>,
    /// When it should next ask after a teammate.
    pub overdue_at: Frame,
    /// The beliefs that mirror its commitments.
    pub(crate) reflected: Vec<Term>,
}

/// A role that an agent is performing.
#[derive(Clone, Debug)]
pub struct HeldRole {
    /// The role's name.
    pub name: Sym,
    /// The joint commitment that it serves.
    pub joint: JointId,
    /// The members of that team.
    pub team: Arc<[AgentId]>,
    /// The role constraints, with their arguments.
    pub constraints: Vec<Logic>,
    pub(crate) node: crate::NodeId,
}

impl Roles {
    /// Its role constraints on spacing.
    pub fn spacings(&self) -> impl Iterator<Item = Spacing> {
        let constraints = self.held.iter().flat_map(|role| &role.constraints);
        constraints.filter_map(|keep| Spacing::of(&keep.term))
    }

    /// The farthest that any of them reaches.
    pub fn reach(&self) -> Option<f64> {
        self.spacings().map(|spacing| spacing.least).reduce(f64::max)
    }
}

impl Default for Roles {
    fn default() -> Self {
        Self {
            held: Vec::new(),
            staffed: Vec::new(),
            watched: Vec::new(),
            overdue_at: Frame::NEVER,
            reflected: Vec::new(),
        }
    }
}
