//! Saying, at the end of a turn, what the turn has left the agent owing.
//!
//! Messages wait until then so that each carries the latest replicas, and so that one message can
//! discharge several debts: the next proposal also says that the last plan is over.

use std::cell::RefCell;

use consa_logic::{Belief, Stop, Sym, Term, sym, term};
use rustc_hash::FxHashMap;

use super::joint::{Behind, Urgency};
use super::role::{Post, Survey};
use crate::interpreter::turn::Turn;
use crate::program::act::inform;
use crate::protocols::dialogue::ask_whether;
use crate::protocols::market::Letter;
use crate::wire::message::Content;
use crate::wire::message::Move;
use crate::wire::progress::Rounds;
use crate::wire::replica::{End, JointId, Replica};
use crate::{AgentId, NodeId, ReasonId, Utterance};

/// A turn's working notes on its teams.
#[derive(Default)]
pub(crate) struct Agenda {
    pub(crate) survey: Survey,
    /// Set while a plan is walked without being done, with any role supposed to have failed.
    pub(crate) rehearsal: Option<Option<NodeId>>,
    pub(crate) vacancies: Vec<Post>,
    /// Teammates whose loss the agent has found for itself.
    pub(crate) discovered: Vec<AgentId>,
    /// Teammates whose loss it has been told of.
    pub(crate) rumoured: Vec<AgentId>,
    /// Teammates with whom it is back in contact.
    pub(crate) regained: Vec<AgentId>,
    /// Ended plans whose members have yet to learn that they may move on.
    pub(crate) closings: Vec<JointId>,
    pub(crate) replies: Vec<Owed>,
    /// The negotiations that have ended in this pass.
    pub(crate) concluded: Vec<Replica>,
    /// Moves in auctions, which no step has taken yet.
    pub(crate) mail: Vec<Letter>,
    /// What each step waits for, if that is being asked.
    pub(crate) waits: Option<Vec<Term>>,
    /// The roles that have fallen due in the plans within the stack being walked.
    pub(crate) uncast: Vec<Post>,
    /// Where each joint commitment is on record, and for which state of that list.
    pub(super) positions: RefCell<((u64, usize), FxHashMap<JointId, usize>)>,
    drafts: Vec<Draft>,
}

/// A message that must be answered.
#[derive(Clone, Debug)]
pub(crate) struct Owed {
    pub(crate) to: AgentId,
    pub(crate) subject: JointId,
    pub(crate) step: Move,
    /// The speaker's replica for the subject.
    pub(crate) told: Replica,
    /// All the joint commitments that the message spoke of.
    pub(crate) about: Vec<JointId>,
    pub(crate) reason: Option<ReasonId>,
}

pub(crate) struct Draft {
    subject: JointId,
    step: Move,
    to: Vec<AgentId>,
    primitive: Term,
    preferred: Option<Sym>,
    pub(crate) asides: Vec<Term>,
    pub(crate) facts: Vec<Belief>,
    /// The joint commitments whose replicas it carries, parents first.
    about: Vec<JointId>,
    lost: Vec<AgentId>,
    reason: Option<ReasonId>,
}

impl Agenda {
    pub(crate) fn is_rehearsing(&self) -> bool {
        self.rehearsal.is_some()
    }

    pub(crate) fn is_supposing(&self) -> bool {
        matches!(self.rehearsal, Some(Some(_)))
    }

    /// The branch of the role that is supposed to have failed, if it is in one.
    pub(crate) fn supposed_branch(&self) -> Option<u32> {
        self.rehearsal??.branch()
    }

    /// A message that already takes a joint commitment's replica to all of `audience`.
    fn carrier(&mut self, id: JointId, audience: &[AgentId]) -> Option<&mut Draft> {
        self.drafts.iter_mut().rev().find(|draft| {
            let mut hearers = draft.to.iter();
            draft.about.contains(&id)
                && audience.iter().all(|member| hearers.any(|hearer| hearer == member))
        })
    }
}

impl Turn<'_> {
    /// The agent's replica for a joint commitment, in hand or past.
    fn replica(&self, id: JointId) -> Option<&Replica> {
        self.find_joint(id).map(|joint| &joint.replica).or_else(|| self.past(id))
    }

    /// The same, unless the agent left the plan alone, and so has nothing to say of it.
    fn replica_to_share(&self, id: JointId) -> Option<&Replica> {
        self.replica(id)
            .filter(|replica| replica.stage.end().is_some() || self.find_joint(id).is_some())
    }

    /// A joint commitment and those above it, outermost first.
    pub(super) fn lineage(&self, id: JointId) -> Vec<JointId> {
        let mut lineage: Vec<JointId> =
            std::iter::successors(Some(id), |&id| self.replica(id)?.parent).collect();
        lineage.reverse();
        lineage
    }

    pub(crate) fn draft(
        &mut self,
        subject: JointId,
        step: Move,
        to: Vec<AgentId>,
        primitive: Term,
    ) -> &mut Draft {
        let about = self.lineage(subject);
        let (asides, facts, lost) = Default::default();
        let reason = self.trail.at.reason.or_else(|| self.find_joint(subject)?.motive);
        self.agenda.drafts.push(Draft {
            reason,
            subject,
            step,
            to,
            primitive,
            preferred: None,
            asides,
            facts,
            about,
            lost,
        });
        self.agenda.drafts.last_mut().expect("a draft was just added")
    }

    pub(crate) fn ask(
        &mut self,
        id: JointId,
        whom: Vec<AgentId>,
        question: Term,
        part: Option<(NodeId, Rounds, Term)>,
    ) {
        self.draft(id, Move::Ask { part }, whom, ask_whether(self.name(self.me), question));
    }

    /// The turn's effects from `own_from` on came of its own plans, and go after its replies.
    pub(crate) fn speak_for_teams(&mut self, own_from: usize) -> Result<(), Stop> {
        self.agenda.drafts.retain(|draft| !draft.to.is_empty());
        // A member that has not come to a plan has no stake in its end.
        for joint in self.state.joints.iter_mut().filter(|joint| joint.pass == 0) {
            joint.replica.withholds = false;
            self.agenda.replies.extend(joint.unconfirmed.take().map(|(owed, _)| *owed));
        }
        for teammate in std::mem::take(&mut self.agenda.regained) {
            self.reconcile(teammate);
        }
        for owed in std::mem::take(&mut self.agenda.replies) {
            self.reply(owed);
        }
        for teammate in std::mem::take(&mut self.agenda.discovered) {
            self.report_loss(teammate)?;
        }
        // Inner plans first, since their messages carry the replicas of the outer ones.
        for position in (0..self.state.joints.len()).rev() {
            let id = self.state.joints[position].replica.id;
            self.state.joints[position].last_word = None;
            self.report_parts(id)?;
            self.tell_news(id)?;
        }
        for id in std::mem::take(&mut self.agenda.closings).into_iter().rev() {
            self.tell_closing(id);
        }
        let mut drafts = std::mem::take(&mut self.agenda.drafts).into_iter().peekable();
        let own = self.effects.split_off(own_from);
        while let Some(reply) = drafts.next_if(|draft| draft.step.is_reply()) {
            self.dispatch(reply);
        }
        self.effects.extend(own);
        drafts.for_each(|draft| self.dispatch(draft));
        Ok(())
    }

    /// Exchanges terms, assignments and ends with a teammate that was out of touch.
    fn reconcile(&mut self, teammate: AgentId) {
        let reached =
            self.state.joints.iter().filter(|joint| joint.pass != 0).map(|joint| &joint.replica);
        let shared = reached
            .chain(self.state.ended.iter().map(|(_, replica)| &**replica))
            .chain(self.state.missed.values().flat_map(|replicas| replicas.values()))
            .filter(|replica| replica.members.contains(&teammate));
        let mut about = Vec::new();
        for id in shared.flat_map(|replica| self.lineage(replica.id)) {
            if !about.contains(&id) && self.replica_to_share(id).is_some() {
                about.push(id);
            }
        }
        if let Some(&subject) = about.first() {
            let news = term!("in_touch", self.name(teammate));
            self.draft(subject, Move::Reconcile, vec![teammate], inform(news)).about = about;
        }
    }

    fn reply(&mut self, Owed { to, subject, step, told, about, reason: heard }: Owed) {
        let me = self.name(self.me);
        let end = about
            .iter()
            .find_map(|&id| self.replica(id).filter(|replica| !replica.withholds)?.stage.end());
        let replica = self.replica_to_share(subject);
        let is_outdone = |end: &End| {
            !end.settled && told.stage.end().is_some_and(|told| told.announcer != end.announcer)
        };
        let (reply, news) = match (&step, end, replica) {
            // The speaker is about to hear the announcement that beats its own.
            (Move::End, Some(end), _) if is_outdone(end) => return,
            (Move::End, ..) => (
                Move::Confirm,
                term!("bel", me, told.stage.end().map_or(told.head.clone(), |end| end.news())),
            ),
            (Move::Reconcile, ..)
                if self
                    .agenda
                    .drafts
                    .iter()
                    .any(|draft| matches!(draft.step, Move::Reconcile) && draft.to == [to]) =>
            {
                return;
            }
            (Move::Reconcile, ..) => {
                (Move::Reply, term!("bel", me, term!("in_touch", self.name(to))))
            }
            (_, Some(end), _) => (Move::Reply, end.news()),
            (_, None, None) => {
                let reason = term!("not_in_hand");
                (
                    Move::Refuse { reason: reason.clone(), leaves: true },
                    term!("refused", me, term!("jointly", &told.head), reason),
                )
            }
            _ if self
                .agenda
                .drafts
                .iter()
                .any(|draft| draft.subject == subject && draft.to == [to]) =>
            {
                return;
            }
            (Move::Ask { part: Some((node, rounds, work)) }, _, Some(replica)) => (
                Move::Reply,
                self.report(work.clone(), replica.progress.part(self.me, *node, rounds)),
            ),
            _ => (Move::Reply, term!("~", term!("over", &told.head))),
        };
        let preferred = (matches!(step, Move::Ask { .. }) && matches!(reply, Move::Reply))
            .then_some(sym!("inform_if"));
        let draft = self.draft(subject, reply, vec![to], inform(news));
        (draft.about, draft.preferred, draft.reason) = (about, preferred, heard);
    }

    /// Tells each of the agent's leaders that a teammate is lost.
    fn report_loss(&mut self, teammate: AgentId) -> Result<(), Stop> {
        let concerned = self
            .state
            .joints
            .iter()
            .rev()
            .filter(|joint| joint.pass != 0 && joint.replica.members.contains(&teammate));
        let mut leaders: Vec<(AgentId, JointId)> =
            concerned.map(|joint| (joint.leader(), joint.replica.id)).collect();
        leaders.retain(|&(leader, _)| leader != self.me && !self.state.misses(leader));
        leaders.sort_by_key(|&(leader, _)| leader);
        leaders.dedup_by_key(|&mut (leader, _)| leader);
        let news = term!("absent", self.name(teammate));
        for (leader, id) in leaders {
            if self.worth_saying(id, term!("lost"), &news)? {
                self.draft(id, Move::Report, vec![leader], inform(news.clone()))
                    .lost
                    .push(teammate);
            }
        }
        Ok(())
    }

    fn report_parts(&mut self, id: JointId) -> Result<(), Stop> {
        let mut reports = std::mem::take(&mut self.joint_mut(id).reports);
        let (joint, leader) = (self.joint(id), self.joint(id).leader());
        if reports.is_empty() || leader == self.me || joint.replica.stage.end().is_some() {
            return Ok(());
        }
        if let Some(carrier) = self.agenda.carrier(id, &[leader]) {
            reports.retain(|report| carrier.primitive.args()[1] != *report);
            carrier.asides.extend(reports);
        } else if self.worth_saying(id, term!("report"), &reports[0])? {
            let first = reports.remove(0);
            self.draft(id, Move::Report, vec![leader], inform(first)).asides = reports;
        }
        Ok(())
    }

    fn tell_news(&mut self, id: JointId) -> Result<(), Stop> {
        let joint = self.joint(id);
        if joint.behind == Behind::Nobody && joint.news.is_empty() {
            return Ok(());
        }
        let mut audience = self.audience(&joint.replica);
        audience.retain(|&member| joint.behind != Behind::AllBut(member));
        let (is_over, leads) = (joint.replica.stage.end().is_some(), self.leads(id));
        let joint = self.joint_mut(id);
        let (mut news, urgency) =
            (std::mem::take(&mut joint.news), std::mem::replace(&mut joint.urgency, Urgency::None));
        // That the team has moved on goes without saying beside what it has moved on to.
        if news.len() > 1 {
            news.retain(|item| item.name() != Some(sym!("moved_on")));
        }
        if news.is_empty() && urgency != Urgency::None {
            news.push(term!("moved_on", &self.joint(id).replica.head));
        }
        if is_over || audience.is_empty() || !leads && urgency == Urgency::None {
            self.joint_mut(id).behind = Behind::Nobody;
        } else if let Some(carrier) = self.agenda.carrier(id, &audience) {
            let goes_without_saying = [sym!("jpg"), sym!("next"), sym!("moved_on")].map(Some);
            carrier.asides.extend(
                news.into_iter().filter(|item| !goes_without_saying.contains(&item.name())),
            );
            self.joint_mut(id).behind = Behind::Nobody;
        } else if urgency == Urgency::Owed
            || urgency == Urgency::Weigh && self.worth_saying(id, term!("progress"), &news[0])?
        {
            let first = news.remove(0);
            self.draft(id, Move::Tell, audience, inform(first)).asides = news;
            self.joint_mut(id).behind = Behind::Nobody;
        }
        Ok(())
    }

    /// Tells the members of an ended plan that all know it, unless another message shows that.
    fn tell_closing(&mut self, id: JointId) {
        let Some(replica) = self.replica(id).filter(|replica| replica.stage.end().is_some()) else {
            return;
        };
        let (audience, head) = (self.audience(replica), replica.head.clone());
        let mut lineage = self.lineage(id);
        lineage.pop();
        let next = lineage.last().copied().or(self.sequel(replica).map(|sequel| sequel.id));
        let carrier = next.and_then(|next| self.agenda.carrier(next, &audience));
        match carrier {
            Some(carrier) => carrier.about.push(id),
            None if audience.is_empty() => {}
            None => drop(self.draft(
                id,
                Move::Tell,
                audience,
                inform(term!("mb", term!("team"), term!("over", head))),
            )),
        }
    }

    fn dispatch(
        &mut self,
        Draft {
            subject,
            step,
            to,
            primitive,
            preferred,
            mut asides,
            facts,
            about,
            mut lost,
            reason,
        }: Draft,
    ) {
        self.trail.at.reason = reason;
        let mut replicas = Vec::with_capacity(about.len());
        replicas.extend(
            about
                .iter()
                .filter_map(|&id| self.replica_to_share(id))
                .map(|replica| replica.as_told_by(self.me)),
        );
        if step.is_broadcast() && !replicas.iter().any(|replica| replica.id == subject) {
            // The agent was moved on from the plan within this same turn.
            return;
        }
        if step.is_broadcast()
            && replicas.first().is_some_and(|replica| replica.lead.agent == self.me)
        {
            let news: Vec<AgentId> = self
                .state
                .untold
                .extract_if(.., |teammate| replicas[0].members.contains(teammate))
                .collect();
            let losses =
                news.iter().map(|&teammate| term!("absent", self.library.roster.name(teammate)));
            asides.splice(0..0, losses.filter(|loss| !primitive.args()[1].args().contains(loss)));
            lost.extend(news);
        }
        let primitive = match (&to[..], primitive.name()) {
            (&[hearer], Some(act)) => {
                Term::new(act, [self.name(hearer), primitive.args()[1].clone()])
            }
            _ => primitive,
        };
        let utterance = self.library.utterance(self.beliefs.owner(), &primitive, preferred);
        self.send(
            to,
            Utterance { asides, ..utterance },
            Content::Team { subject, step, replicas, lost, facts },
        );
    }
}
