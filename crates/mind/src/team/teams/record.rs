//! What an agent keeps of its teams from one turn to the next.

use std::collections::BTreeMap;
use std::mem::take;
use std::sync::Arc;

use thin_vec::ThinVec;

use super::shelf::Shelf;
use crate::program::AgentId;
use crate::protocols::remedy::Quarrels;
use crate::team::joint::Joint;
use crate::wire::{Group, JointId, Replica};

/// How many ended joint commitments an agent keeps, besides those that a member has missed.
const REMEMBERED: usize = 64;
/// How many of those may be rounds of one loop in a team's body. A teammate who is further behind is
/// brought up to date by that team's progress. A loop within a role has no progress, so its rounds are all kept.
const ROUNDS_REMEMBERED: usize = 3;

/// A joint commitment is large, so an agent with fewer than this keeps no room for more.
const FEW: usize = 8;

#[derive(Clone, Debug, Default)]
pub(crate) struct Record {
    /// Its joint commitments, and those that it has heard of but not yet come to.
    pub(super) joints: Vec<Joint>,
    /// How many have ever been added.
    pub(super) added: u64,
    pub(super) past: Past,
    pub(super) shelf: Shelf,
    /// The absent teammates whose loss it has not yet announced as a leader.
    pub(super) untold: ThinVec<AgentId>,
    pub(super) quarrels: Quarrels,
    /// The disputes over reports that it has closed without some members, each with who those are.
    pub(super) postponed: Postponed,
}

type Postponed = ThinVec<(Arc<Replica>, Group)>;

/// A copy of a record. It leaves out the past, which can be cut back instead.
#[derive(Default)]
pub(crate) struct Checkpoint {
    joints: Vec<Joint>,
    added: u64,
    /// The rest, which is usually empty.
    rare: Option<Box<Rest>>,
}

type Rest = (Shelf, ThinVec<AgentId>, Quarrels, Postponed);

/// Its last word on the joint commitments that it has given up, for teammates who are behind.
/// A turn only adds to this.
#[derive(Clone, Debug, Default)]
pub(super) struct Past {
    recent: Vec<(JointId, Box<Replica>)>,
    /// Those that a member missed and no progress tells of, by parent. Each is kept while its parent runs.
    missed: BTreeMap<JointId, BTreeMap<JointId, Replica>>,
    /// The ones of that kind that have ended in this turn.
    pub(super) newly_missed: ThinVec<JointId>,
    /// A step of a team's body that has ended in this turn, and so may make earlier rounds of it needless.
    pub(super) last_round: Option<JointId>,
    /// How many were recent when the turn began.
    committed: usize,
}

impl Past {
    pub(super) fn find(&self, id: JointId) -> Option<&Replica> {
        self.recent_one(id).or_else(|| self.missed.values().find_map(|siblings| siblings.get(&id)))
    }

    fn recent_one(&self, id: JointId) -> Option<&Replica> {
        self.recent.iter().rfind(|(ended, _)| *ended == id).map(|(_, replica)| &**replica)
    }

    pub(super) fn recent(&self) -> impl Iterator<Item = &Replica> {
        self.recent.iter().map(|(_, replica)| &**replica)
    }

    pub(super) fn all(&self) -> impl Iterator<Item = &Replica> {
        self.recent().chain(self.missed.values().flat_map(BTreeMap::values))
    }

    pub(super) fn add(&mut self, replica: Replica) {
        self.recent.push((replica.team.id, Box::new(replica)));
    }
}

impl Record {
    /// Adds a joint commitment that is a stack of its own.
    pub(crate) fn add_root(&mut self, replica: Replica, now: consa_logic::Frame) {
        let lineage = [replica.team.id].into_iter().collect();
        self.add(Joint::new(replica, lineage, now));
    }

    pub(super) fn add(&mut self, joint: Joint) {
        self.joints.reserve_exact(usize::from(self.joints.len() < FEW));
        self.joints.push(joint);
        self.added += 1;
    }

    /// The replicas of those that the agent has taken on and that have not ended, outer ones first.
    pub(crate) fn active(&self) -> impl Iterator<Item = &Replica> {
        self.joints.iter().filter(|joint| joint.is_active()).map(|joint| &joint.replica)
    }

    /// Makes the last turn final, and forgets what nobody will ask about.
    pub(crate) fn commit(&mut self) {
        let past = &mut self.past;
        if past.committed == past.recent.len() && past.missed.is_empty() {
            return;
        }
        if self.joints.len() < FEW {
            self.joints.shrink_to_fit();
        }
        for id in take(&mut past.newly_missed) {
            let replica = past.recent_one(id).expect("it has ended").clone();
            let parent = replica.team.parent.expect("it is within a role");
            past.missed.entry(parent).or_default().insert(id, replica);
        }
        if !past.missed.is_empty() {
            past.missed.retain(|&parent, _| self.joints.iter().any(|joint| joint.id() == parent));
        }
        if let Some(last) = past.last_round.take().and_then(|id| past.recent_one(id)) {
            let is_round = |&place: &usize| {
                let team = &past.recent[place].1.team;
                (team.parent, &team.head) == (last.team.parent, &last.team.head)
            };
            if let Some(old) = (0..past.recent.len()).rev().filter(is_round).nth(ROUNDS_REMEMBERED)
            {
                past.recent.remove(old);
            }
        }
        past.recent.drain(..past.recent.len().saturating_sub(REMEMBERED));
        past.committed = past.recent.len();
    }

    /// Commits, and notes what [`Self::roll_back`] needs.
    pub(crate) fn checkpoint(&mut self, to: &mut Checkpoint) {
        self.commit();
        to.clear();
        to.joints.extend_from_slice(&self.joints);
        let Self { shelf, untold, quarrels, postponed, .. } = self;
        let is_plain = shelf.joints.is_empty()
            && shelf.parts.is_empty()
            && untold.is_empty()
            && quarrels.is_empty()
            && postponed.is_empty();
        to.added = self.added;
        to.rare = (!is_plain).then(|| {
            Box::new((shelf.clone(), untold.clone(), quarrels.clone(), postponed.clone()))
        });
    }

    /// Undoes all since the checkpoint.
    pub(crate) fn roll_back(&mut self, Checkpoint { joints, added, rare }: Checkpoint) {
        let mut past =
            Past { newly_missed: ThinVec::new(), last_round: None, ..take(&mut self.past) };
        past.recent.truncate(past.committed);
        let (shelf, untold, quarrels, postponed) = *rare.unwrap_or_default();
        *self = Self { joints, added, past, shelf, untold, quarrels, postponed };
    }
}

impl Checkpoint {
    /// Lets go of the copies, so that what they share can be changed in place.
    pub(crate) fn clear(&mut self) {
        self.joints.clear();
    }
}
