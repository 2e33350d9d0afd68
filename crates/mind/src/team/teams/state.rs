//! An agent's joint commitments during one turn.

use std::cell::{Cell, RefCell};
use std::ops::{Index, IndexMut};

use consa_logic::Term;
use rustc_hash::FxHashMap;
use thin_vec::ThinVec;

use super::record::Record;
use crate::context::Cx;
use crate::interpreter::Scope;
use crate::program::AgentId;
use crate::protocols::remedy::Radar;
use crate::team::joint::{Behind, Joint, Owed, Post, Report, Survey};
use crate::wire::{Group, JointId, Lineage, Replica};

/// Up to this many joint commitments, a scan beats an index.
const SCANNED: usize = 16;

pub(crate) struct Teams<'a> {
    pub(super) record: &'a mut Record,
    pub(super) radar: Option<&'a Radar>,
    /// Where each joint commitment is in the record, and for which state of that list.
    positions: RefCell<Option<Box<Positions>>>,
    last_found: Cell<usize>,
    /// What the walk has come upon in the team's body that it is in.
    pub(crate) survey: Survey,
    /// The vacant roles that this agent could fill.
    pub(crate) vacancies: ThinVec<Post>,
    /// The roles that have fallen due in the plans within the stack being walked.
    pub(crate) uncast: ThinVec<Post>,
    /// The joint commitments that have been opened, and have yet to be given their stacks.
    pub(crate) opened: ThinVec<JointId>,
    /// The agents who have come back, and the stacks of the plans that have withdrawn something.
    /// Private steps have yet to learn of both.
    pub(crate) returned: Group,
    pub(crate) rewound: ThinVec<u64>,
    /// The disputes that have ended in this pass, each with the report that waited on it.
    pub(super) concluded: ThinVec<(Replica, Option<Report>)>,
    pub(super) debts: Debts,
}

type Positions = ((u64, usize), FxHashMap<JointId, usize>);

/// What the turn has left the agent owing its teammates, besides each joint commitment's news.
#[derive(Default)]
pub(super) struct Debts {
    pub(super) replies: Vec<Owed>,
    /// Ended plans whose members have yet to learn that they may move on.
    pub(super) closings: ThinVec<JointId>,
    /// Teammates whose loss the agent has found for itself.
    pub(super) discovered: ThinVec<AgentId>,
    /// Teammates whose loss it has been told of, and so need not report.
    pub(super) rumoured: ThinVec<AgentId>,
    /// Teammates with whom it is back in contact.
    pub(super) regained: ThinVec<AgentId>,
}

impl Index<JointId> for Teams<'_> {
    type Output = Joint;

    fn index(&self, id: JointId) -> &Joint {
        self.find(id).expect("a joint commitment in hand is on record")
    }
}

impl IndexMut<JointId> for Teams<'_> {
    fn index_mut(&mut self, id: JointId) -> &mut Joint {
        self.find_mut(id).expect("a joint commitment in hand is on record")
    }
}

impl<'a> Teams<'a> {
    pub(crate) fn new(record: &'a mut Record, radar: Option<&'a Radar>) -> Self {
        let (positions, survey, vacancies, uncast, opened, concluded, debts) = Default::default();
        let (last_found, returned, rewound) = Default::default();
        Self {
            record,
            radar,
            positions,
            last_found,
            survey,
            vacancies,
            uncast,
            opened,
            returned,
            rewound,
            concluded,
            debts,
        }
    }

    /// Where a joint commitment is on record. There are usually few, but there may be thousands.
    #[inline(never)]
    fn search_for(&self, id: JointId) -> Option<usize> {
        let joints = &self.record.joints;
        if joints.len() <= SCANNED {
            return joints.iter().position(|joint| joint.id() == id);
        } else if joints.get(self.last_found.get()).is_some_and(|joint| joint.id() == id) {
            // A walk asks for one many times over.
            return Some(self.last_found.get());
        }
        let mut index = self.positions.borrow_mut();
        let (version, positions) = &mut **index.get_or_insert_default();
        // Each is added once and removed once, so these two tell any state of the list from another.
        let current = (self.record.added, joints.len());
        if std::mem::replace(version, current) != current {
            positions.clear();
            positions.extend(joints.iter().map(Joint::id).zip(0..));
        }
        positions.get(&id).copied().inspect(|&position| self.last_found.set(position))
    }

    #[inline(always)]
    fn position(&self, id: JointId) -> Option<usize> {
        match &self.record.joints[..] {
            [outer, ..] if outer.id() == id => Some(0),
            [_, inner, ..] if inner.id() == id => Some(1),
            _ => self.search_for(id),
        }
    }

    #[inline(always)]
    pub(crate) fn find(&self, id: JointId) -> Option<&Joint> {
        self.record.joints.get(self.position(id)?)
    }

    #[inline(always)]
    pub(crate) fn find_mut(&mut self, id: JointId) -> Option<&mut Joint> {
        self.position(id).and_then(|position| self.record.joints.get_mut(position))
    }

    pub(crate) fn has(&self, id: JointId) -> bool {
        self.find(id).is_some()
    }

    pub(crate) fn iter(&self) -> std::slice::Iter<'_, Joint> {
        self.record.joints.iter()
    }

    /// The last replica of a joint commitment that the agent has given up.
    pub(crate) fn past(&self, id: JointId) -> Option<&Replica> {
        let shelved = self.record.shelf.find(id);
        shelved.map_or_else(|| self.record.past.find(id), |it| it.stage.is_settled().then_some(it))
    }

    /// The agent's replica of a joint commitment, in hand, on the shelf or past.
    pub(super) fn latest(&self, id: JointId) -> Option<&Replica> {
        let given_up = || self.record.shelf.find(id).or_else(|| self.record.past.find(id));
        self.find(id).map(|joint| &joint.replica).or_else(given_up)
    }

    /// A joint commitment, in hand or past, and those above it.
    pub(super) fn lineage(&self, id: JointId) -> Lineage {
        let mut lineage: Lineage =
            std::iter::successors(Some(id), |&id| self.latest(id)?.team.parent).collect();
        lineage.reverse();
        lineage
    }

    /// Puts a joint commitment on record.
    pub(crate) fn add(&mut self, cx: &Cx<'_>, replica: Replica) -> &mut Joint {
        let mut lineage = replica.team.parent.map_or_else(Lineage::new, |it| self.lineage(it));
        lineage.push(replica.team.id);
        self.record.add(Joint::new(replica, lineage, cx.now));
        self.record.joints.last_mut().expect("it was just added")
    }

    /// The same, on a stack of its own.
    pub(super) fn take_up(&mut self, cx: &Cx<'_>, replica: Replica) -> JointId {
        let id = replica.team.id;
        self.opened.push(id);
        self.add(cx, replica).reasons.origin = cx.trail.at.reason;
        id
    }

    /// Whether the agent has just brought a plan within this one to its close.
    pub(crate) fn has_closed_within(&self, id: JointId) -> bool {
        self.debts
            .closings
            .iter()
            .any(|&it| self.past(it).is_some_and(|it| it.team.parent == Some(id)))
    }

    /// Notes that a team is at a step. If that is new, the leader may have to say so.
    pub(crate) fn reach(
        &mut self,
        cx: &Cx<'_>,
        scope: &Scope,
        step: u64,
        describe: impl FnOnce(&Joint) -> Term,
    ) {
        self.survey.frontier.push(step);
        let joint = &mut self[scope.in_team().0];
        let may_tell =
            joint.news.behind != Behind::Nobody && joint.is_led_by(cx) && scope.is_real();
        if may_tell && !joint.news.frontier.contains(&step) {
            joint.reasons.motive = cx.trail.at.reason;
            joint.announce_progress(describe(joint));
        }
    }
}
