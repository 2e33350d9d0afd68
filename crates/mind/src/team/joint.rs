//! One member's side of a joint commitment: its replica, and what it owes and awaits.

use std::collections::BTreeMap;
use std::sync::{Arc, LazyLock};

use consa_logic::{Belief, Bindings, Frame, Term};

use super::occupation::Engagement;
use super::repair::Search;
use super::speak::Owed;
use super::tell::LastWord;
use crate::interpreter::scope::{Scope, Work};
use crate::interpreter::turn::Turn;
use crate::protocols::formation::Clerk;
use crate::wire::group::Group;
use crate::wire::progress::Rounds;
use crate::wire::replica::{Ballot, JointId, Replica, Stage};
use crate::{AgentId, NodeId, ReasonId, Step, Teamwork};

/// Up to this many joint commitments, a scan beats an index.
const SCANNED: usize = 16;

#[derive(Clone, Debug)]
pub(crate) struct Joint {
    pub(crate) replica: Replica,
    pub(crate) stack: u64,
    /// The last pass that came to it, or 0 if the member has only heard of it.
    pub(crate) pass: u64,
    /// When it last had news of it, unasked.
    pub(crate) heard_at: Frame,
    /// The leadership under which it last walked the plan.
    pub(crate) led_by: Option<Ballot>,
    /// Whether it has weighed the need for a handshake.
    pub(crate) weighed: bool,
    /// Its grounds for taking part, or its reason for refusing.
    pub(crate) answer: Option<Result<Vec<Belief>, Term>>,
    /// A proposal still to be answered: from whom, and whether nobody else was asked.
    pub(crate) invitation: Option<(AgentId, bool)>,
    pub(crate) committed: bool,
    /// Its own commitment to make the start or the end mutually believed.
    pub(crate) telling: Option<Telling>,
    /// As leader: who agreed.
    pub(crate) agreed: Group,
    pub(super) rare: Option<Box<Rare>>,
    /// Whether this is a sub-team that the parent plan is about to bring back up to strength.
    pub(crate) short_handed: bool,
    /// Whether it is a step of its parent's body, and so in the parent's progress.
    pub(crate) is_step: bool,
    /// The steps that the team was at after the last pass.
    pub(crate) frontier: Vec<u64>,
    /// If it gives out the plan's roles: who was at work in them after the last pass.
    pub(crate) engaged: Vec<Engagement>,
    /// Whether a role has had to wait for a member to be free.
    pub(crate) has_queued: bool,
    /// As leader: who has yet to learn of changes to the progress.
    pub(crate) behind: Behind,
    /// As leader: what to tell them, and whether that cannot wait.
    pub(crate) news: Vec<Term>,
    pub(crate) urgency: Urgency,
    /// What it has to tell its leader of its own parts.
    pub(crate) reports: Vec<Term>,
    /// How the step with which it has just finished the body is to become known.
    pub(crate) last_word: Option<LastWord>,
    /// An announcement of the end that it has yet to confirm, and whether nobody else was told.
    pub(crate) unconfirmed: Option<(Box<Owed>, bool)>,
    /// Whether it keeps its own belief against the grounds for the end.
    pub(crate) dissents: bool,
    /// Whether it holds beliefs about the plan's role structure.
    pub(crate) knows_roles: bool,
    /// For its account of itself: the reason that it took the plan up, the last message that moved
    /// the team on, and the reason for whatever it next has to say.
    pub(crate) origin: Option<ReasonId>,
    pub(crate) news_from: Option<ReasonId>,
    pub(crate) motive: Option<ReasonId>,
}

/// What few joint commitments ever need. It is kept apart, since each turn copies the rest.
#[derive(Clone, Debug, Default)]
pub(crate) struct Rare {
    /// As leader: the grounds on which members agreed, and the last reason given for refusing.
    pub(crate) offers: Vec<Term>,
    pub(crate) refusal: Option<Term>,
    /// As leader: the repair under way, and of which role in which round.
    pub(crate) repair: Option<(JointId, NodeId, Rounds)>,
    /// As leader: the role, in its round, that no member could fill, and so is offered to outsiders.
    pub(crate) recruiting: Option<(NodeId, Rounds)>,
    /// As leader: each vacancy that it has sought to fill, in its round.
    pub(crate) searches: BTreeMap<(NodeId, Rounds), Search>,
    /// As leader: the beliefs on which it took holders' parts as done.
    pub(crate) assumed: Vec<(AgentId, Belief)>,
    /// If it is the forming of a team: who has acknowledged what.
    pub(crate) clerk: Clerk,
}

/// A commitment to a mutual belief, which lasts until every hearer has replied or is lost.
#[derive(Clone, Debug)]
pub(crate) struct Telling {
    pub(crate) awaiting: Vec<AgentId>,
    /// How many were told. One hearer knows that all have replied; several must be told so.
    pub(crate) hearers: usize,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Behind {
    Nobody,
    AllBut(AgentId),
    All,
}

#[derive(Clone, Copy, Debug, PartialEq, PartialOrd, Eq, Ord)]
pub(crate) enum Urgency {
    /// It can go with the next message.
    None,
    /// The team needs it now, if the policy agrees.
    Weigh,
    /// The team is owed it.
    Owed,
}

impl Joint {
    pub(crate) fn new(replica: Replica, now: Frame) -> Self {
        Self {
            replica,
            stack: 0,
            pass: 0,
            heard_at: now,
            led_by: None,
            weighed: false,
            answer: None,
            invitation: None,
            committed: false,
            telling: None,
            agreed: Group::default(),
            rare: None,
            short_handed: false,
            is_step: false,
            frontier: Vec::new(),
            engaged: Vec::new(),
            has_queued: false,
            behind: Behind::Nobody,
            news: Vec::new(),
            urgency: Urgency::None,
            reports: Vec::new(),
            last_word: None,
            unconfirmed: None,
            dissents: false,
            knows_roles: false,
            origin: None,
            news_from: None,
            motive: None,
        }
    }

    /// Begins another attempt, which either `resumes` where the team was or starts from the top.
    pub(crate) fn start_over(&mut self, epoch: u32, resumes: bool) {
        (self.replica.epoch, self.replica.stage, self.replica.withholds) =
            (epoch, Stage::Running, false);
        (self.telling, self.unconfirmed, self.dissents) = (None, None, false);
        if !resumes {
            (self.replica.progress, self.frontier, self.engaged) = Default::default();
        }
    }

    pub(crate) fn rare(&self) -> &Rare {
        static BLANK: LazyLock<Rare> = LazyLock::new(Rare::default);
        self.rare.as_deref().unwrap_or_else(|| &BLANK)
    }

    pub(crate) fn rare_mut(&mut self) -> &mut Rare {
        self.rare.get_or_insert_default()
    }

    pub(crate) fn leader(&self) -> AgentId {
        self.replica.lead.agent
    }

    pub(crate) fn is_active(&self) -> bool {
        self.committed && self.replica.stage.end().is_none()
    }

    pub(crate) fn is_tacit(&self) -> bool {
        matches!(self.replica.stage, Stage::Tacit)
    }

    /// Counts a hearer as having replied to the member's proposal or announcement.
    pub(crate) fn stop_awaiting(&mut self, hearer: AgentId) {
        if let Some(telling) = &mut self.telling {
            telling.awaiting.retain(|&awaited| awaited != hearer);
        }
    }

    /// Queues news for the team.
    pub(crate) fn announce(&mut self, news: Term, urgency: Urgency) {
        if !self.news.contains(&news) {
            self.news.push(news);
        }
        self.urgency = self.urgency.max(urgency);
    }

    /// Queues a change of position, which a team that began by talk is owed.
    pub(crate) fn announce_progress(&mut self, news: Term) {
        if self.behind != Behind::Nobody {
            self.announce(news, if self.is_tacit() { Urgency::Weigh } else { Urgency::Owed });
        }
    }
}

impl<'a> Turn<'a> {
    /// Where a joint commitment is on record. There are usually few, but there may be thousands.
    fn position_of(&self, id: JointId) -> Option<usize> {
        let joints = &self.state.joints;
        if joints.len() <= SCANNED {
            return joints.iter().position(|joint| joint.replica.id == id);
        }
        let (version, positions) = &mut *self.agenda.positions.borrow_mut();
        // Each is added once and removed once, so these two tell any state of the list from another.
        let current = (self.state.joints_added, joints.len());
        if std::mem::replace(version, current) != current {
            positions.clear();
            positions.extend(joints.iter().map(|joint| joint.replica.id).zip(0..));
        }
        positions.get(&id).copied()
    }

    pub(crate) fn find_joint(&self, id: JointId) -> Option<&Joint> {
        Some(&self.state.joints[self.position_of(id)?])
    }

    pub(crate) fn joint(&self, id: JointId) -> &Joint {
        self.find_joint(id).expect("a joint commitment in hand is on record")
    }

    pub(crate) fn joint_mut(&mut self, id: JointId) -> &mut Joint {
        let position = self.position_of(id).expect("a joint commitment in hand is on record");
        &mut self.state.joints[position]
    }

    /// The last replica of a joint commitment that the agent has given up.
    pub(crate) fn past(&self, id: JointId) -> Option<&Replica> {
        let recent = self.state.ended.iter().rfind(|(ended, _)| *ended == id);
        recent
            .map(|(_, replica)| &**replica)
            .or_else(|| self.state.missed.values().find_map(|it| it.get(&id)))
    }

    pub(crate) fn teamwork(&self, id: JointId) -> &'a Teamwork {
        self.library.plans[self.joint(id).replica.plan]
            .team
            .as_ref()
            .expect("a joint commitment is to a team plan")
    }

    /// How long a member of this plan waits before it asks. 0 is for ever.
    pub(crate) fn patience(&self, id: JointId) -> u32 {
        let teamwork = self.teamwork(id);
        teamwork.overdue.unwrap_or(if teamwork.cue.is_some() { 0 } else { self.settings.overdue })
    }

    /// The scope of the plan's body.
    pub(crate) fn joint_scope(&self, id: JointId) -> Scope {
        Scope {
            key: id.0,
            stack: self.joint(id).stack,
            depth: 0,
            joint: Some(id),
            work: Work::Team(id, Rounds::new()),
            is_means: false,
            branch: 0,
        }
    }

    /// The plan's variables, with its arguments bound.
    pub(crate) fn joint_bindings(&self, id: JointId) -> Bindings {
        let replica = &self.joint(id).replica;
        let plan = &self.library.plans[replica.plan];
        let mut env = self.bindings(plan, &self.joint_scope(id));
        env.unify_foreign(&plan.head, &replica.head);
        env
    }

    pub(crate) fn leads(&self, id: JointId) -> bool {
        self.joint(id).leader() == self.me
    }

    /// Whether a member is neither lost nor gone from the plan.
    pub(crate) fn is_present(&self, replica: &Replica, member: AgentId) -> bool {
        member == self.me || !(self.state.misses(member) || replica.left.has(member))
    }

    /// Whether a member is present and has not refused.
    pub(crate) fn takes_part(&self, replica: &Replica, member: AgentId) -> bool {
        self.is_present(replica, member) && !replica.declined.has(member)
    }

    pub(crate) fn taking_part(&self, id: JointId) -> Vec<AgentId> {
        let replica = &self.joint(id).replica;
        replica.members.iter().copied().filter(|&member| self.takes_part(replica, member)).collect()
    }

    /// The other members who can be told things.
    pub(crate) fn audience(&self, replica: &Replica) -> Vec<AgentId> {
        replica
            .members
            .iter()
            .copied()
            .filter(|&member| member != self.me && self.is_present(replica, member))
            .collect()
    }

    /// Whether this member settles the team's tests and roles now. If not, it waits.
    pub(crate) fn may_decide(&mut self, id: JointId) -> bool {
        let decides = !self.agenda.is_supposing() && (self.leads(id) || self.joint(id).is_tacit());
        self.agenda.survey.waiting |= !decides;
        decides
    }

    /// The ballot for a first decision. A leader's beats a follower's, and a successor's beats both.
    pub(crate) fn first_ballot(&self, id: JointId) -> Ballot {
        if self.leads(id) {
            self.joint(id).replica.lead.next(self.me)
        } else {
            Ballot { term: 0, agent: self.me }
        }
    }

    /// Notes that the leader has written something which its followers cannot work out.
    pub(crate) fn leave_behind(&mut self, id: JointId) {
        if self.leads(id) {
            self.joint_mut(id).behind = Behind::All;
        }
    }

    pub(crate) fn record_decision(
        &mut self,
        id: JointId,
        node: NodeId,
        rounds: &Rounds,
        answers: Arc<[Term]>,
    ) {
        let ballot = self.first_ballot(id);
        self.joint_mut(id).replica.progress.set_decision(node, rounds, ballot, answers);
        self.leave_behind(id);
    }

    pub(crate) fn record_verdict(
        &mut self,
        id: JointId,
        node: NodeId,
        rounds: &Rounds,
        result: Result<Term, Term>,
    ) {
        if self.agenda.is_supposing() {
            return;
        }
        let (cuts_short, is_derived) = match &self.library.node(node).step {
            Step::Together(needed, steps) => (result.is_err() || *needed < steps.len(), true),
            Step::ForAll(..) => (result.is_err(), true),
            Step::Within(..) => (result.is_err(), result.is_ok()),
            // Whoever puts its own step on record, or one that it saw, tells those who need to know.
            Step::Role(role) => (result.is_err(), result.is_ok() && role.actor.is_some()),
            Step::Maintain(..) => (false, true),
            _ => (false, false),
        };
        self.joint_mut(id).replica.progress.set_verdict(node, rounds, result);
        if !is_derived {
            self.leave_behind(id);
        }
        if cuts_short && self.leads(id) {
            let joint = self.joint_mut(id);
            joint.announce_progress(consa_logic::term!("moved_on", &joint.replica.head));
        }
        self.again = true;
    }
}
