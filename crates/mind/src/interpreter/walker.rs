//! The interpreter's state for one turn, and what it needs of the layer that keeps teams.

use std::sync::Arc;

use consa_logic::{Bindings, Cause, Stop, Term, deep};

use super::planner::Planner;
use super::provisional;
use super::scope::Scope;
use super::state::State;
use super::status::{Decision, Status};
use crate::context::{Cx, Memos, Site};
use crate::explain::{Effect, Note};
use crate::program::{AgentId, Inquiry, NodeId, Outcome, Queue, word};
use crate::protocols::auction::{self, Mail};
use crate::protocols::exchange;
use crate::wire::{Group, JointId, ReasonId, Replica, Rounds, Team, Ticket};

/// How many steps one turn may walk. Only a loop that never waits comes near it.
const MAX_STEPS: u64 = 200_000;

/// Walks an agent's steps.
pub(crate) struct Walker<'a, T> {
    pub(crate) cx: Cx<'a>,
    pub(crate) memos: &'a mut Memos<State>,
    pub(crate) teams: T,
    pub(crate) mail: Mail,
    /// How a player wants this turn's requests and proposals to be answered.
    pub(crate) stance: Option<Stance>,
    steps: u64,
}

/// An answer to a request or a proposal, whatever the agent's own reasons.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stance {
    /// Take it on.
    Agree,
    /// Turn it down.
    Refuse,
}

/// What a walk has found of a step in a team's body, for the team's progress.
pub(crate) enum Outturn {
    /// A test's answers.
    Decision(Arc<[Term]>),
    /// The number of the round that a loop has come to.
    Count(u32),
    /// The step's result.
    Verdict(Result<Term, Term>),
    /// That a stretch is done, with its values, so that the steps within it need no record.
    Passed(Term),
    /// The same of so many branches at the head of a queue.
    Served(Queue, u32),
}

/// How a team plan stands that the agent proposed.
pub(crate) enum Convened {
    InHand,
    /// It has led to another, in which the agent has a part.
    FollowedBy(JointId),
    /// With the agents on whose absence that rests.
    Over(Result<Term, Term>, Group),
}

/// The agent's joint commitments, as the interpreter sees them.
pub(crate) trait TeamSteps<'a>: Sized {
    fn replica(&self, id: JointId) -> &Replica;

    /// The last message that moved a team on.
    fn news_from(&self, id: JointId) -> Option<ReasonId>;

    /// The team plans that the agent is committed to on other stacks than this.
    fn plans_beside(&self, stack: u64) -> impl Iterator<Item = &Term>;

    /// Whether this member settles the team's tests now. If not, it waits on its leader.
    fn may_decide(&mut self, cx: &Cx<'_>, scope: &Scope) -> bool;

    /// Whether each member goes through a team's body without regard to the others.
    fn is_self_paced(&self, cx: &Cx<'_>, id: JointId) -> bool;

    fn record(&mut self, cx: &mut Cx<'_>, id: JointId, step: (NodeId, &Rounds), found: Outturn);

    /// Tells a team something that needs no reply.
    fn remark(&self, cx: &mut Cx<'_>, id: JointId, news: Term);

    /// Walks a role, or a call, that stands in a team's body.
    fn walk(
        w: &mut Walker<'a, Self>,
        node: NodeId,
        env: &mut Bindings,
        scope: &Scope,
    ) -> Result<Status, Stop>;

    /// Settles a question that stands in a team's body.
    fn settle(
        w: &mut Walker<'a, Self>,
        question: (NodeId, &Inquiry),
        env: &Bindings,
        scope: &Scope,
    ) -> Result<Option<Decision>, Stop>;

    /// Performs a team plan, or a builtin that works on one, as a step of the agent's own.
    fn perform(
        w: &mut Walker<'a, Self>,
        site: Site,
        call: &Term,
        env: &mut Bindings,
        scope: &Scope,
    ) -> Result<Status, Stop>;

    /// Opens a joint commitment with `others`, if `plan` names a team plan.
    fn propose(
        &mut self,
        cx: &Cx<'_>,
        site: Site,
        plan: &Term,
        others: &[AgentId],
    ) -> Option<JointId>;

    fn convened(&self, cx: &Cx<'_>, id: JointId) -> Convened;

    /// The agent no longer wants a plan that it proposed.
    fn withdraw(&mut self, cx: &mut Cx<'_>, id: JointId);
}

impl<'a, T: TeamSteps<'a>> Walker<'a, T> {
    pub(crate) fn new(cx: Cx<'a>, memos: &'a mut Memos<State>, teams: T) -> Self {
        Self { cx, memos, teams, mail: Mail::default(), stance: None, steps: 0 }
    }

    /// Counts a step against the turn's allowance.
    pub(crate) fn tick(&mut self) -> Result<(), Stop> {
        self.steps += 1;
        if self.steps > MAX_STEPS { Err(Cause::OutOfSteps(MAX_STEPS).into()) } else { Ok(()) }
    }

    /// The innermost team.
    pub(super) fn team(&self, scope: &Scope) -> Option<&Team> {
        scope.joint.map(|id| &self.teams.replica(id).team)
    }

    pub(crate) fn planner(&mut self, scope: &Scope) -> Planner<'_, 'a> {
        let team = scope.joint.map(|id| &self.teams.replica(id).team);
        Planner { cx: &mut self.cx, memos: Some(self.memos), team }
    }

    /// Cancels the steps that this pass did not come to, but for those on stacks that were `resting`.
    pub(crate) fn sweep(&mut self, resting: &[u64]) -> Result<(), Stop> {
        self.cx.sweep_fans(self.memos, resting);
        self.cx.kept.watches.sweep(resting, |_| false);
        for (path, state) in self.memos.sweep(resting, State::is_unfinished) {
            self.cancel(path, state)?;
        }
        Ok(())
    }

    fn cancel(&mut self, path: u64, state: State) -> Result<(), Stop> {
        let (cx, mail) = (&mut self.cx, &mut self.mail);
        match state {
            State::Acting(None) => cx.effects.push(Effect::Cancel(Ticket::of(path))),
            State::Calling(call) => abandon(cx, call.intention()),
            State::Pursuing(goal) => abandon(cx, goal.intention()),
            State::Keeping(goal) => abandon(cx, word::achieve(goal)),
            State::Talking(mut exchange) => _ = exchange.step(cx, exchange::Input::Abandon),
            State::Convening(id) => self.teams.withdraw(cx, id),
            State::Hosting(mut host) => _ = host.step(cx, mail, auction::Input::Abandon)?,
            State::Bidding(mut bidder) => _ = bidder.step(cx, mail, auction::Input::Abandon)?,
            State::Provisional(held) => {
                for (site, state) in held.within.iter().cloned() {
                    deep(|| self.cancel(site.path, state))?;
                }
            }
            // The log has the end of a suspended call already.
            State::Suspended(state) if !matches!(*state, State::Calling(_)) => {
                self.cancel(path, *state)?
            }
            State::Resumed(within) => provisional::release(cx, self.memos, &within),
            _ => {}
        }
        Ok(())
    }
}

/// Notes that a plan or goal went with the commitment that it served.
pub(super) fn abandon(cx: &mut Cx<'_>, intention: Term) {
    cx.note(Note::Dropped { intention, outcome: Outcome::Irrelevant, cause: word::not_needed() });
}
