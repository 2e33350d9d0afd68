//! A team's shared record of its progress through one plan.

use std::cmp::Reverse;
use std::sync::Arc;

use consa_logic::Term;
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use super::group::Group;
use super::stage::End;
use super::team::Ballot;
use crate::program::{AgentId, NodeId};

/// Which round each enclosing loop is in, outermost first.
pub(crate) type Rounds = SmallVec<[u32; 4]>;

/// One entry for each thing that can be known of each step. A later round overwrites an earlier
/// one, so the record is no larger than its plan and team.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Progress {
    steps: Entries<(NodeId, Slot)>,
    /// How each holder's part in a role went. Members pass on only their own.
    parts: Entries<(AgentId, NodeId)>,
}

/// In the order of their keys. Most records are small or empty, and each is copied often.
#[derive(Clone, Debug, Serialize, Deserialize)]
struct Entries<K>(Option<Arc<Vec<(K, Entry)>>>);

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(super) enum Slot {
    Decision,
    Count,
    Cast,
    Verdict,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
struct Entry {
    rounds: Rounds,
    value: Value,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) enum Value {
    Decision(Ballot, Arc<[Term]>),
    Count(u32),
    Cast(Cast),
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

impl Entry {
    /// A total order, so that all members keep the same one of any two entries.
    fn beats(&self, other: &Self) -> bool {
        let within_round = || match (&self.value, &other.value) {
            (Value::Decision(a, _), Value::Decision(b, _)) => a.cmp(b),
            (Value::Count(a), Value::Count(b)) => a.cmp(b),
            (Value::Cast(a), Value::Cast(b)) => a.ballot.cmp(&b.ballot),
            // Success beats failure: the side that failed may only have lost touch.
            (Value::Result(a), Value::Result(b)) => Reverse(a).cmp(&Reverse(b)),
            (Value::Ended(a), Value::Ended(b)) => a.precedence().cmp(&b.precedence()),
            _ => unreachable!("a slot holds one kind of value"),
        };
        self.rounds.cmp(&other.rounds).then_with(within_round).is_gt()
    }
}

impl<K> Default for Entries<K> {
    fn default() -> Self {
        Self(None)
    }
}

impl<K: Ord + Copy> Entries<K> {
    fn all(&self) -> &[(K, Entry)] {
        self.0.as_ref().map_or(&[], |entries| entries)
    }

    fn position(&self, key: &K) -> Result<usize, usize> {
        self.all().binary_search_by(|(held, _)| held.cmp(key))
    }

    fn get(&self, key: &K) -> Option<&Entry> {
        Some(&self.all()[self.position(key).ok()?].1)
    }

    fn get_mut(&mut self, key: &K) -> Option<&mut Entry> {
        let position = self.position(key).ok()?;
        Some(&mut Arc::make_mut(self.0.as_mut()?)[position].1)
    }

    /// Says whether the entry won its place.
    fn put(&mut self, key: K, entry: &Entry) -> bool {
        let position = self.position(&key);
        let wins = position.ok().is_none_or(|held| entry.beats(&self.all()[held].1));
        if wins {
            let entries = Arc::make_mut(self.0.get_or_insert_default());
            entries.reserve_exact(usize::from(entries.is_empty()));
            match position {
                Ok(held) => entries[held].1 = entry.clone(),
                Err(place) => entries.insert(place, (key, entry.clone())),
            }
        }
        wins
    }
}

impl Progress {
    fn get(&self, node: NodeId, slot: Slot, rounds: &Rounds) -> Option<&Value> {
        self.steps
            .get(&(node, slot))
            .filter(|entry| entry.rounds == *rounds)
            .map(|entry| &entry.value)
    }

    fn set(&mut self, node: NodeId, slot: Slot, rounds: &Rounds, value: Value) {
        self.steps.put((node, slot), &Entry { rounds: rounds.clone(), value });
    }

    /// Takes in another member's progress, and says whether that changed the team's position.
    pub(crate) fn merge(&mut self, other: &Self) -> bool {
        for (key, entry) in other.parts.all() {
            self.parts.put(*key, entry);
        }
        !std::ptr::eq(self.steps.all(), other.steps.all())
            && other
                .steps
                .all()
                .iter()
                .fold(false, |changed, (key, entry)| self.steps.put(*key, entry) | changed)
    }

    pub(super) fn is_in_order(&self) -> bool {
        self.steps.all().is_sorted_by(|a, b| a.0 < b.0)
            && self.parts.all().is_sorted_by(|a, b| a.0 < b.0)
    }

    pub(super) fn steps(&self) -> impl Iterator<Item = (NodeId, Slot, &Value)> {
        self.steps.all().iter().map(|&((node, slot), ref entry)| (node, slot, &entry.value))
    }

    pub(super) fn parts(&self) -> impl Iterator<Item = (AgentId, NodeId, &Value)> {
        self.parts.all().iter().map(|&((holder, node), ref entry)| (holder, node, &entry.value))
    }

    /// What `member` passes on.
    pub(crate) fn as_told_by(&self, member: AgentId) -> Self {
        let parts = self.parts.all();
        let own = &parts[parts.partition_point(|(key, _)| key.0 < member)
            ..parts.partition_point(|(key, _)| key.0 <= member)];
        let parts = if own.len() == parts.len() {
            self.parts.clone()
        } else {
            Entries((!own.is_empty()).then(|| Arc::new(own.to_vec())))
        };
        Self { steps: self.steps.clone(), parts }
    }

    pub(crate) fn decision(&self, node: NodeId, rounds: &Rounds) -> Option<Arc<[Term]>> {
        let Value::Decision(_, answers) = self.get(node, Slot::Decision, rounds)? else {
            return None;
        };
        Some(answers.clone())
    }

    pub(crate) fn set_decision(
        &mut self,
        node: NodeId,
        rounds: &Rounds,
        ballot: Ballot,
        answers: Arc<[Term]>,
    ) {
        self.set(node, Slot::Decision, rounds, Value::Decision(ballot, answers));
    }

    pub(crate) fn count(&self, node: NodeId, rounds: &Rounds) -> u32 {
        if let Some(&Value::Count(count)) = self.get(node, Slot::Count, rounds) { count } else { 0 }
    }

    pub(crate) fn set_count(&mut self, node: NodeId, rounds: &Rounds, count: u32) {
        self.set(node, Slot::Count, rounds, Value::Count(count));
    }

    pub(crate) fn cast(&self, node: NodeId, rounds: &Rounds) -> Option<&Cast> {
        let Value::Cast(cast) = self.get(node, Slot::Cast, rounds)? else { return None };
        Some(cast)
    }

    pub(crate) fn set_cast(&mut self, node: NodeId, rounds: &Rounds, cast: Cast) {
        self.set(node, Slot::Cast, rounds, Value::Cast(cast));
    }

    /// Changes who holds a role in its latest round, as `by`'s next assignment.
    pub(crate) fn recast(&mut self, node: NodeId, by: AgentId, change: impl FnOnce(&mut Cast)) {
        if let Some(Entry { value: Value::Cast(cast), .. }) =
            self.steps.get_mut(&(node, Slot::Cast))
        {
            cast.ballot = cast.ballot.next(by);
            change(cast);
        }
    }

    pub(crate) fn verdict(&self, node: NodeId, rounds: &Rounds) -> Option<Result<Term, Term>> {
        let Value::Result(result) = self.get(node, Slot::Verdict, rounds)? else { return None };
        Some(result.clone())
    }

    /// The verdict on a role that may stand in more loops than `rounds` counts, or in fewer.
    pub(crate) fn verdict_near(&self, node: NodeId, rounds: &Rounds) -> Option<Result<Term, Term>> {
        let entry = self.steps.get(&(node, Slot::Verdict))?;
        self.verdict(node, &entry.rounds)
            .filter(|_| entry.rounds.iter().zip(rounds).all(|(a, b)| a == b))
    }

    pub(crate) fn set_verdict(
        &mut self,
        node: NodeId,
        rounds: &Rounds,
        result: Result<Term, Term>,
    ) {
        self.set(node, Slot::Verdict, rounds, Value::Result(result));
    }

    /// How the team plan called at `node` ended.
    pub(crate) fn ending(&self, node: NodeId, rounds: &Rounds) -> Option<Arc<End>> {
        let Value::Ended(end) = self.get(node, Slot::Verdict, rounds)? else { return None };
        Some(end.clone())
    }

    pub(crate) fn set_ending(&mut self, node: NodeId, rounds: &Rounds, end: Arc<End>) {
        self.set(node, Slot::Verdict, rounds, Value::Ended(end));
    }

    pub(crate) fn part(
        &self,
        holder: AgentId,
        node: NodeId,
        rounds: &Rounds,
    ) -> Option<&Result<Term, Term>> {
        match self.parts.get(&(holder, node))? {
            Entry { rounds: held, value: Value::Result(result) } if held == rounds => Some(result),
            _ => None,
        }
    }

    pub(crate) fn set_part(
        &mut self,
        holder: AgentId,
        node: NodeId,
        rounds: &Rounds,
        result: Result<Term, Term>,
    ) {
        self.parts
            .put((holder, node), &Entry { rounds: rounds.clone(), value: Value::Result(result) });
    }

    /// The holders whose part in a role is known to be over.
    pub(crate) fn finished(&self, node: NodeId, rounds: &Rounds) -> Vec<AgentId> {
        let over = self
            .parts
            .all()
            .iter()
            .filter(|((_, role), entry)| *role == node && entry.rounds == *rounds);
        over.map(|&((holder, _), _)| holder).collect()
    }
}
