//! The step `confer(Job)`: acknowledging group messages and, as initiator, issuing them.

use std::collections::BTreeMap;
use std::sync::Arc;

use consa_logic::{Bindings, Stop, Term, sym, term};

use crate::interpreter::scope::{Scope, mix, part};
use crate::interpreter::turn::Turn;
use crate::interpreter::walk::Status;
use crate::program::act::inform;
use crate::wire::group_message::{Entry, GroupMessage, Mark, Sitting};
use crate::wire::message::Move;
use crate::wire::replica::JointId;
use crate::{AgentId, Note, Outcome};

/// What a member keeps to itself about a discussion.
#[derive(Clone, Debug, Default)]
pub(crate) struct Clerk {
    /// What it last announced as initiator, or acknowledged.
    pub(crate) spoken_of: Option<Sitting>,
    /// Each member's latest acknowledgement, with its bid to be initiator.
    pub(crate) acknowledged: BTreeMap<AgentId, (Sitting, Option<f64>)>,
    /// The minute whose knowledge it last put in the log, and whether all had acknowledged it.
    noted: Option<(Mark, bool)>,
}

impl Turn<'_> {
    pub(crate) fn confer(&mut self, key: u64, call: &Term, scope: &Scope) -> Result<Status, Stop> {
        let found = scope.joint.and_then(|id| Some((id, self.joint(id).replica.minute.clone()?)));
        let Some((id, minute)) = found else { return Ok(Status::Failed(term!("cannot", call))) };
        let (job, sitting) = (&call.args()[0], (minute.mark, self.joint(id).replica.lead));
        minute.settled.iter().for_each(|entry| self.reflect(term!("minuted", job, &entry.fact)));
        self.note_knowledge(id, &minute, None);
        // Nobody can hold a later minute than the blank one of the first initiator's.
        let is_opening = sitting.0.0 == 0 && sitting.1.term == 0;
        let is_unspoken = self.joint_mut(id).rare_mut().clerk.spoken_of.replace(sitting)
            != Some(sitting)
            && !is_opening;
        if !self.leads(id) {
            self.agenda.survey.waiting = true;
            if is_unspoken {
                self.acknowledge(id, job, &minute)?;
            }
            return Ok(Status::Running);
        }
        let key =
            mix(mix(key, sitting.0.0.into()), mix(sitting.0.1.term.into(), sitting.1.term.into()));
        let (replica, clerk) = (&self.joint(id).replica, &self.joint(id).rare().clerk);
        let has_replied = |member: &AgentId| {
            clerk.acknowledged.get(member).is_some_and(|reply| reply.0 == sitting)
        };
        let (mut knowers, mut silent): (Vec<_>, Vec<_>) =
            self.audience(replica).into_iter().partition(has_replied);
        silent.retain(|&member| self.takes_part(replica, member) && !is_opening);
        self.note_wait_on(&silent, |_| term!("acknowledge_news", job));
        let is_overdue =
            self.is_overdue(&silent, mix(key, part::TIMER), scope, self.settings.overdue);
        if is_unspoken || is_overdue {
            self.read_out(id, &minute, (!is_unspoken).then(|| silent.clone()));
        }
        if !silent.is_empty() {
            return Ok(Status::Running);
        }
        knowers.push(self.me);
        knowers.sort_unstable();
        self.note_knowledge(id, &minute, Some(&knowers));
        self.chair(id, key, job, &knowers, scope).map(|()| Status::Running)
    }

    /// All have acknowledged the minute. The initiator hands over to the best bidder, or else works on the next stage.
    fn chair(
        &mut self,
        id: JointId,
        key: u64,
        job: &Term,
        knowers: &[AgentId],
        scope: &Scope,
    ) -> Result<(), Stop> {
        let replica = &self.joint(id).replica;
        let (minute, lead) = (replica.minute.clone().expect("it is conferring"), replica.lead);
        // Bids are weighed once for each minute. One who has just been handed the place keeps it
        // for a stage, so that bids which keep changing cannot hold the discussion up.
        let may_hand_over = self.recall(mix(key, part::NOTE)).is_none()
            && minute.appoints != Some(lead)
            && (minute.mark.0, lead.term) != (0, 0);
        self.remember(mix(key, part::NOTE), scope, crate::interpreter::memos::State::Noted);
        if may_hand_over
            && let Some(heir) = self.best_bidder(id, job, knowers)?.filter(|&heir| heir != self.me)
        {
            let appoints = Some(lead.next(heir));
            let next = GroupMessage {
                appoints,
                ..minute.next(lead, knowers, term!("initiator", self.name(heir)))
            };
            self.read_out(id, &next, None);
            self.joint_mut(id).replica.lead = lead.next(heir);
            self.issue(id, next);
            return Ok(());
        }
        let stage =
            term!("stage", job, minute.results(), Term::list(minute.tried.clone()), Term::Var(0));
        let mut env = Bindings::new(1);
        let status = self.perform(key, &stage, &mut env, scope)?;
        let (outcome, cause) = match status.result(&Term::Var(0), &env) {
            None => return Ok(()),
            Some(Ok(next)) => match (next.split(sym!("settle")), next.split(sym!("act"))) {
                (Some([fact]), _) if fact.is_ground() => {
                    let mut next = minute.next(lead, knowers, fact.clone());
                    next.settled.push(Entry {
                        fact: fact.clone(),
                        depth: 0,
                        among: Arc::default(),
                    });
                    self.issue(id, next);
                    return Ok(());
                }
                (_, Some([team, plan])) => {
                    (Outcome::Achieved, term!("formed", job, self.name(self.me), team, plan))
                }
                _ => (Outcome::Unachievable, term!("cannot", next)),
            },
            Some(Err(cause)) => {
                // That an earlier stage has nothing else to offer is not the reason to give.
                let cause = minute
                    .trouble
                    .clone()
                    .filter(|_| cause == term!("nothing_new"))
                    .unwrap_or(cause);
                if let Some(last) = minute.settled.last() {
                    let mut next =
                        minute.next(lead, knowers, term!("reconsider", &last.fact, &cause));
                    next.settled.pop();
                    next.tried.push(minute.results());
                    self.issue(id, GroupMessage { trouble: Some(cause), ..next });
                    return Ok(());
                }
                (Outcome::Unachievable, cause)
            }
        };
        self.end(id, outcome, cause, &[], &self.joint_bindings(id))
    }

    fn issue(&mut self, id: JointId, minute: GroupMessage) {
        self.joint_mut(id).replica.minute = Some(Arc::new(minute));
        self.again = true;
    }

    /// The highest bidder; of equals, the earliest agent.
    fn best_bidder(
        &self,
        id: JointId,
        job: &Term,
        knowers: &[AgentId],
    ) -> Result<Option<AgentId>, Stop> {
        let (own, replies) = (self.candidacy(job)?, &self.joint(id).rare().clerk.acknowledged);
        let bid = |&member: &AgentId| {
            Some((if member == self.me { own } else { replies[&member].1 }?, member))
        };
        Ok(knowers
            .iter()
            .rev()
            .filter_map(bid)
            .max_by(|a, b| a.0.total_cmp(&b.0))
            .map(|(_, member)| member))
    }

    fn candidacy(&self, job: &Term) -> Result<Option<f64>, Stop> {
        Ok(self.value_of(term!("candidacy", job, Term::Var(0)))?.and_then(|bid| bid.as_f64()))
    }

    /// Says a minute to all, or again to some. One of another's is given as the point from which this initiator goes on.
    fn read_out(&mut self, id: JointId, minute: &GroupMessage, again_to: Option<Vec<AgentId>>) {
        let (me, again) = (self.name(self.me), again_to.is_some());
        let to = again_to.unwrap_or_else(|| self.audience(&self.joint(id).replica));
        let joint = self.joint_mut(id);
        let leads = term!("leads", me, &joint.replica.head);
        let news =
            if minute.mark.1 == joint.replica.lead { minute.news.clone() } else { leads.clone() };
        joint.news.retain(|news| *news != leads);
        self.draft(id, Move::GroupMessage { again }, to, inform(news));
    }

    fn acknowledge(&mut self, id: JointId, job: &Term, minute: &GroupMessage) -> Result<(), Stop> {
        let lead = self.joint(id).replica.lead;
        let bid = if minute.appoints == Some(lead) { None } else { self.candidacy(job)? };
        let (me, sitting) = (self.name(self.me), (minute.mark, lead));
        let asides = bid.map(|bid| term!("candidacy", job, bid)).into_iter().collect();
        self.draft(
            id,
            Move::Acknowledge(sitting, bid),
            vec![lead.agent],
            inform(term!("bel", me, &minute.news)),
        )
        .asides = asides;
        Ok(())
    }

    /// Logs how deeply the member knows each settled fact to be known: as the minute says, or one
    /// deeper if it is the initiator and the `knowers` have acknowledged the minute.
    fn note_knowledge(&mut self, id: JointId, minute: &GroupMessage, knowers: Option<&[AgentId]>) {
        let (noted, now) = (
            &mut self.joint_mut(id).rare_mut().clerk.noted,
            Some((minute.mark, knowers.is_some())),
        );
        if *noted >= now {
            return;
        }
        *noted = now;
        for entry in &minute.settled {
            let Entry { fact, depth, among } =
                knowers.map_or_else(|| entry.clone(), |knowers| entry.deepened(knowers));
            let among = among.iter().map(|&agent| self.library.roster.name(agent)).collect();
            self.note(Note::Knows { fact, depth, among, instance: id });
        }
    }
}
