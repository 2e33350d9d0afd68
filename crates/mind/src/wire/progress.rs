//! A team's shared record of its progress through one plan.

use std::sync::Arc;

use consa_logic::Term;
use serde::{Deserialize, Serialize};

use super::entries::{Entries, Entry, Ranked};
use super::group::Group;
use super::proviso::Footing;
use super::rounds::Rounds;
use super::stage::End;
use super::team::Ballot;
use crate::program::{AgentId, NodeId, Queue, Stretch};

/// One entry for each thing that can be known of each step. A later round overwrites an earlier
/// one, so the record is no larger than its plan and team, but for rounds that may be gone back to.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Progress {
    steps: Entries<(NodeId, Slot), Value>,
    /// How each holder's part in a role went. Members pass on only their own.
    parts: Entries<(AgentId, NodeId), Value>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(super) enum Slot {
    Decision,
    Count,
    Cast,
    Verdict,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) enum Value {
    Decision(Ballot, Arc<[Term]>),
    Count(u32),
    Cast(Arc<Cast>),
    Result(Result<Term, Term>),
    Ended(Arc<End>),
}

/// Who holds a role.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Cast {
    pub(crate) ballot: Ballot,
    pub(crate) holders: Arc<[AgentId]>,
    /// Those who have failed in it, and are not asked again.
    pub(crate) barred: Group,
    /// Why it last lost a holder.
    pub(crate) trouble: Option<Term>,
}

impl Cast {
    pub(crate) fn new(ballot: Ballot, holders: Arc<[AgentId]>) -> Self {
        Self { ballot, holders, barred: Group::default(), trouble: None }
    }

    pub(crate) fn add(&mut self, holder: AgentId) {
        self.holders = self.holders.iter().copied().chain([holder]).collect();
    }

    pub(crate) fn retain(&mut self, stays: impl Fn(&AgentId) -> bool) {
        self.holders = self.holders.iter().copied().filter(stays).collect();
    }
}

impl Ranked for Value {
    fn beats(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Decision(a, _), Self::Decision(b, _)) => a > b,
            (Self::Count(a), Self::Count(b)) => a > b,
            (Self::Cast(a), Self::Cast(b)) => a.ballot > b.ballot,
            // Success beats failure.
            (Self::Result(a), Self::Result(b)) => a < b,
            (Self::Ended(a), Self::Ended(b)) => a.precedence() > b.precedence(),
            _ => unreachable!("a slot holds one kind of value"),
        }
    }
}

/// A step, in some rounds of the loops around it.
pub(crate) type At<'r> = (NodeId, &'r Rounds);

impl Progress {
    fn get(&self, (node, rounds): At<'_>, slot: Slot) -> Option<&Value> {
        Some(&self.steps.get((node, slot), rounds)?.value)
    }

    fn set(&mut self, (node, rounds): At<'_>, slot: Slot, footing: Footing, value: Value) {
        self.steps.put(&Entry { key: (node, slot), footing, rounds: rounds.clone(), value });
    }

    /// Takes in another member's progress, and says whether that changed the team's position.
    pub(crate) fn merge(&mut self, other: &Self) -> bool {
        self.parts.merge(&other.parts);
        self.steps.merge(&other.steps)
    }

    /// All but what is provisional.
    pub(super) fn firm(&self) -> Self {
        Self {
            steps: self.steps.only(|it| it.footing == Footing::Firm),
            parts: self.parts.only(|it| it.footing == Footing::Firm),
        }
    }

    /// Whether a step's result, or its test's, is on record only provisionally.
    pub(crate) fn is_provisional(&self, (node, rounds): At<'_>) -> bool {
        let entries =
            [Slot::Verdict, Slot::Decision].map(|slot| self.steps.get((node, slot), rounds));
        entries.into_iter().flatten().any(|it| it.footing == Footing::Provisional)
    }

    pub(super) fn is_in_order(&self) -> bool {
        self.steps.is_in_order() && self.parts.is_in_order()
    }

    pub(super) fn steps(&self) -> impl Iterator<Item = (NodeId, Slot, &Value)> {
        self.steps.all().iter().map(|it| (it.key.0, it.key.1, &it.value))
    }

    pub(super) fn parts(&self) -> impl Iterator<Item = (AgentId, NodeId, &Value)> {
        self.parts.all().iter().map(|it| (it.key.0, it.key.1, &it.value))
    }

    /// What `member` passes on.
    pub(crate) fn as_told_by(&self, member: AgentId) -> Self {
        Self { steps: self.steps.clone(), parts: self.parts.only(|it| it.key.0 == member) }
    }

    pub(super) fn abridge(&mut self) {
        for value in self.steps.values_mut() {
            if let Value::Ended(end) = value {
                Arc::make_mut(end).argument = None;
            }
        }
    }

    pub(crate) fn decision(&self, node: NodeId, rounds: &Rounds) -> Option<Arc<[Term]>> {
        let Value::Decision(_, answers) = self.get((node, rounds), Slot::Decision)? else {
            return None;
        };
        Some(answers.clone())
    }

    pub(crate) fn set_decision(
        &mut self,
        at: At<'_>,
        footing: Footing,
        ballot: Ballot,
        answers: Arc<[Term]>,
    ) {
        self.set(at, Slot::Decision, footing, Value::Decision(ballot, answers));
    }

    pub(crate) fn count(&self, node: NodeId, rounds: &Rounds) -> u32 {
        if let Some(&Value::Count(count)) = self.get((node, rounds), Slot::Count) {
            count
        } else {
            0
        }
    }

    pub(crate) fn set_count(&mut self, at: At<'_>, count: u32) {
        self.set(at, Slot::Count, Footing::Firm, Value::Count(count));
    }

    /// Of a firm cast and a provisional one, the later.
    pub(crate) fn cast_with_footing(&self, (node, rounds): At<'_>) -> Option<(&Cast, Footing)> {
        let entries = self.steps.of((node, Slot::Cast)).iter().filter(|it| it.rounds == *rounds);
        let latest = entries.reduce(|a, b| if b.value.beats(&a.value) { b } else { a })?;
        let Value::Cast(cast) = &latest.value else { return None };
        Some((cast, latest.footing))
    }

    pub(crate) fn cast(&self, node: NodeId, rounds: &Rounds) -> Option<&Cast> {
        Some(self.cast_with_footing((node, rounds))?.0)
    }

    pub(crate) fn set_cast(&mut self, at: At<'_>, footing: Footing, cast: Cast) {
        self.set(at, Slot::Cast, footing, Value::Cast(Arc::new(cast)));
    }

    pub(crate) fn verdict(&self, node: NodeId, rounds: &Rounds) -> Option<Result<Term, Term>> {
        let Value::Result(result) = self.get((node, rounds), Slot::Verdict)? else { return None };
        Some(result.clone())
    }

    /// The verdict on a role that may stand in more loops than `rounds` counts, or in fewer.
    pub(crate) fn verdict_near(&self, node: NodeId, rounds: &Rounds) -> Option<Result<Term, Term>> {
        let held = self.steps.of((node, Slot::Verdict)).iter().map(|it| &it.rounds);
        self.verdict(node, held.filter(|it| it.is_near(rounds)).max()?)
    }

    pub(crate) fn set_verdict(&mut self, at: At<'_>, footing: Footing, result: Result<Term, Term>) {
        self.set(at, Slot::Verdict, footing, Value::Result(result));
    }

    /// Puts on record that a stretch is done, and drops what is known of the steps within it. A teammate
    /// who is behind may bring that back, to be dropped by the next pass.
    pub(crate) fn pass(&mut self, at @ (node, rounds): At<'_>, stretch: Stretch, values: Term) {
        self.set_verdict(at, Footing::Firm, Ok(values));
        let is_within = |step: NodeId, its: &Rounds| {
            (stretch.first.index()..node.index()).contains(&step.index())
                && node.branch().is_none_or(|branch| step.branch() == Some(branch))
                && its.is_near(rounds)
        };
        if !stretch.is_kept {
            self.drop_steps(is_within);
        }
    }

    /// The same for so many branches at the head of a queue.
    pub(crate) fn serve(&mut self, at @ (node, rounds): At<'_>, queue: Queue, count: u32) {
        self.set_count(at, count);
        self.drop_steps(|step, its| {
            (queue.first.index()..node.index()).contains(&step.index())
                && step.branch().is_some_and(|branch| branch <= count)
                && its.is_near(rounds)
        });
    }

    fn drop_steps(&mut self, is_dropped: impl Fn(NodeId, &Rounds) -> bool) {
        self.steps = self.steps.only(|it| !is_dropped(it.key.0, &it.rounds));
        self.parts = self.parts.only(|it| !is_dropped(it.key.1, &it.rounds));
    }

    /// The last branch in which anything is known of a step, or else 0.
    pub(crate) fn last_branch(&self, node: NodeId, rounds: &Rounds) -> u32 {
        let is_its = |it: &&Entry<(NodeId, Slot), Value>| {
            it.key.0.index() == node.index() && it.rounds == *rounds
        };
        self.steps.all().iter().rfind(is_its).and_then(|it| it.key.0.branch()).unwrap_or_default()
    }

    /// Whether the team has passed a stretch, and so may have no record of who held its roles.
    pub(crate) fn has_passed(&self, is_stretch: impl Fn(NodeId) -> bool) -> bool {
        self.steps().any(|(node, ..)| is_stretch(node))
    }

    /// How the team plan called at `node` ended.
    pub(crate) fn ending(&self, node: NodeId, rounds: &Rounds) -> Option<Arc<End>> {
        let Value::Ended(end) = self.get((node, rounds), Slot::Verdict)? else { return None };
        Some(end.clone())
    }

    pub(crate) fn set_ending(&mut self, at: At<'_>, footing: Footing, end: Arc<End>) {
        self.set(at, Slot::Verdict, footing, Value::Ended(end));
    }

    pub(crate) fn part(
        &self,
        holder: AgentId,
        node: NodeId,
        rounds: &Rounds,
    ) -> Option<&Result<Term, Term>> {
        let Value::Result(result) = &self.parts.get((holder, node), rounds)?.value else {
            return None;
        };
        Some(result)
    }

    /// Whether any step is on record as failed.
    pub(crate) fn has_failure(&self) -> bool {
        self.steps().any(|(.., it)| matches!(it, Value::Result(Err(_))))
    }

    /// Whether a member has failed in any role.
    pub(crate) fn has_failed(&self, member: AgentId) -> bool {
        self.parts().any(|(holder, _, it)| holder == member && matches!(it, Value::Result(Err(_))))
    }

    pub(crate) fn is_part_provisional(&self, holder: AgentId, (node, rounds): At<'_>) -> bool {
        self.parts.get((holder, node), rounds).is_some_and(|it| it.footing == Footing::Provisional)
    }

    pub(crate) fn set_part(
        &mut self,
        holder: AgentId,
        (node, rounds): At<'_>,
        footing: Footing,
        result: Result<Term, Term>,
    ) {
        let (rounds, value) = (rounds.clone(), Value::Result(result));
        self.parts.put(&Entry { key: (holder, node), footing, rounds, value });
    }

    /// The holders whose part in a role is known to be over.
    pub(crate) fn finished(&self, node: NodeId, rounds: &Rounds) -> Vec<AgentId> {
        let over = self.parts.all().iter().filter(|it| it.key.1 == node && it.rounds == *rounds);
        over.map(|it| it.key.0).collect()
    }
}
