//! Joint ends: whoever finds a plan over is committed to making that mutually believed (PWAG).

use std::sync::Arc;

use consa_logic::{Bindings, Proof, Stop, Term, term};

use super::joint::Telling;
use super::tell::LastWord;
use crate::explain::reason::{Ground, Reason};
use crate::interpreter::scope::{Scope, mix, part};
use crate::interpreter::turn::Turn;
use crate::program::act::inform;
use crate::protocols::argument::Ruling;
use crate::wire::message::Move;
use crate::wire::progress::Progress;
use crate::wire::replica::{Ballot, End, JointId, Replica, Stage};
use crate::{Note, Outcome};

/// How many frames an agent keeps word of a plan that it does not come to. A leader who still
/// needs its answer asks again.
const HEARSAY_LASTS: u32 = 1_000;

impl Turn<'_> {
    /// Ends a joint commitment on this member's own finding.
    pub(crate) fn end(
        &mut self,
        id: JointId,
        outcome: Outcome,
        cause: Term,
        proofs: &[Arc<Proof>],
        env: &Bindings,
    ) -> Result<(), Stop> {
        let replica = &self.joint(id).replica;
        let result = env.resolve(&self.library.plans[replica.plan].head).canonical();
        let has_audience = !self.audience(replica).is_empty();
        let last_word = self.joint_mut(id).last_word.take().filter(|_| proofs.is_empty());
        if let Some(LastWord::Seen(deed)) = last_word.as_ref().filter(|_| has_audience) {
            self.note(Note::Assumed { plan: result.clone(), instance: id, about: deed.clone() });
        }
        let is_news = has_audience
            && !matches!(last_word, Some(LastWord::Seen(_)))
            && !self.is_observed(id, outcome, &cause)?;
        let speaks =
            if is_news { self.worth_announcing(id, outcome.term(), &cause)? } else { Some(false) };
        // While it waits to see whether they know, its own work has stopped.
        let Some(speaks) = speaks else { return Ok(()) };
        // A failed repair is told of as the failure of its role.
        if !has_audience && self.joint(id).replica.head.name() != Some(consa_logic::sym!("repair"))
        {
            self.note(Note::Unheard { plan: result.clone(), outcome, cause: cause.clone() });
        }
        let argument = match proofs {
            _ if self.teamwork(id).basic => None,
            [] => self.argument_from_roles(id, outcome),
            _ => Some(self.argument_from(cause.clone(), proofs)?),
        };
        let (argument, is_by_roles) = (argument.map(Arc::new), proofs.is_empty());
        let end = End {
            outcome,
            cause,
            result,
            argument,
            is_by_roles,
            frame: self.now,
            announcer: Ballot { term: 0, agent: self.me },
            settled: !speaks,
        };
        self.because(|_| Reason::new(Ground::Over, end.news()).proved_by(proofs));
        if self.joint(id).answer.is_none() {
            // A plan that is over when it falls due is taken on and ended at once.
            self.commit(id);
        }
        self.announcer(id, end, last_word);
        Ok(())
    }

    /// Whether all are believed to see this end for themselves.
    fn is_observed(&mut self, id: JointId, outcome: Outcome, cause: &Term) -> Result<bool, Stop> {
        let Some(observed) = &self.teamwork(id).observed else { return Ok(false) };
        let mut env = self.occasion_bindings(id, &outcome.term(), cause);
        let is_observed = observed.bind(self.reasoner(), &mut env)?;
        if is_observed {
            self.note(Note::Assumed {
                plan: self.joint(id).replica.head.clone(),
                instance: id,
                about: cause.clone(),
            });
        }
        Ok(is_observed)
    }

    /// Takes an end as this member's to make known.
    fn announcer(&mut self, id: JointId, end: End, last_word: Option<LastWord>) {
        let audience = self.audience(&self.joint(id).replica);
        let joint = self.joint_mut(id);
        joint.telling =
            (!end.settled).then(|| Telling { hearers: audience.len(), awaiting: audience.clone() });
        let (speaks, news) = (!end.settled, end.news());
        joint.replica.stage = Stage::Ended(Arc::new(end));
        match last_word {
            _ if !speaks => {}
            Some(LastWord::Told(step, facts)) => {
                let draft = self.draft(id, Move::End, audience, inform(step));
                (draft.facts, draft.asides) = (facts, vec![news]);
            }
            _ => drop(self.draft(id, Move::End, audience, inform(news))),
        }
        self.again = true;
    }

    /// The proposer of a plan no longer wants it, and owes the others that news.
    pub(crate) fn withdraw_proposal(&mut self, id: JointId) {
        if let Some(joint) = self.find_joint(id).filter(|joint| joint.replica.stage.end().is_none())
        {
            let (result, announcer) =
                (joint.replica.head.clone(), Ballot { term: 0, agent: self.me });
            let unwanted = term!("~", term!("wants", self.name(self.me), &result));
            let (outcome, cause) = (Outcome::Irrelevant, unwanted);
            self.announcer(
                id,
                End {
                    outcome,
                    cause,
                    result,
                    argument: None,
                    is_by_roles: false,
                    frame: self.now,
                    announcer,
                    settled: false,
                },
                None,
            );
        }
    }

    /// Work on an ended plan has stopped. Gives the end once the team may move on.
    pub(crate) fn close(&mut self, id: JointId, scope: &Scope) -> Result<Option<Arc<End>>, Stop> {
        self.end_descendants(id);
        if !self.confirm_end(id)?
            || self.is_in_dispute(id) && !self.joint(id).replica.stage.is_settled()
        {
            return Ok(None);
        }
        let end = self.joint(id).replica.stage.end().expect("the plan has ended").clone();
        let (announcer, question) =
            (end.announcer.agent, term!("over", &self.joint(id).replica.head));
        if !self.has_all_replies(id, question.clone(), scope) {
            return Ok(None);
        }
        if announcer != self.me
            && !end.settled
            && !self.is_out_of_earshot(mix(id.0, announcer.0.into()), scope)
        {
            if self.is_present(&self.joint(id).replica, announcer) {
                self.note_wait_on(&[announcer], |_| term!("confirm_that", &question));
                if self.is_overdue(
                    &[announcer],
                    mix(mix(id.0, part::TIMER), announcer.0.into()),
                    scope,
                    self.settings.overdue,
                ) {
                    self.ask(id, vec![announcer], question, None);
                }
            } else {
                // Nobody knows whom the lost announcer had told, so its commitment falls to the hearer.
                self.announcer(
                    id,
                    End { announcer: end.announcer.next(self.me), ..(*end).clone() },
                    None,
                );
            }
            return Ok(None);
        }
        let end = end.settle();
        let joint = self.joint_mut(id);
        joint.replica.stage = Stage::Ended(end.clone());
        if joint.telling.as_ref().is_some_and(|telling| telling.hearers > 1) {
            self.agenda.closings.push(id);
        }
        self.retire(id);
        Ok(Some(end))
    }

    /// Weighs a teammate's announcement of the end, and says whether the member has confirmed it.
    fn confirm_end(&mut self, id: JointId) -> Result<bool, Stop> {
        let joint = self.joint(id);
        let end = joint.replica.stage.end().expect("the plan has ended").clone();
        let ruling = match &end.argument {
            _ if joint.unconfirmed.is_none() => return Ok(true),
            Some(argument) if !end.settled && argument.by != self.me => {
                self.scrutinise(id, argument)?
            }
            _ => Ruling::Pass,
        };
        if matches!(ruling, Ruling::Hold) {
            return Ok(false);
        }
        let joint = self.joint_mut(id);
        let (owed, is_only_hearer) = joint.unconfirmed.take().expect("it was checked above");
        (joint.replica.withholds, joint.dissents) = (false, matches!(ruling, Ruling::Dissent(_)));
        if is_only_hearer {
            joint.replica.stage = Stage::Ended(end.settle());
        }
        self.agenda.replies.push(*owed);
        Ok(true)
    }

    /// Sub-plans end with their parent.
    fn end_descendants(&mut self, id: JointId) {
        while let Some(child) =
            self.state.joints.iter().find(|joint| joint.replica.parent == Some(id))
        {
            let (child, cause) = (child.replica.id, term!("over", &self.joint(id).replica.head));
            self.drop_joint(child, cause);
        }
    }

    /// Gives up a joint commitment that the agent has been moved on from.
    fn drop_joint(&mut self, id: JointId, cause: Term) {
        match self.joint(id).replica.stage.end() {
            Some(_) => self.retire(id),
            // The agent may be given the role again, so nothing is remembered.
            None => self.retire_alone(id, Outcome::Irrelevant, cause, false),
        }
    }

    /// Gives up a joint commitment that has ended.
    pub(crate) fn retire(&mut self, id: JointId) {
        let end = self.joint(id).replica.stage.end().expect("the plan has ended").clone();
        let grounds = end
            .argument
            .as_ref()
            .filter(|argument| argument.by != self.me && !self.joint(id).dissents);
        grounds
            .iter()
            .flat_map(|argument| argument.data())
            .for_each(|datum| self.believe(datum.clone()));
        let super::Joint { replica, is_step, .. } = self.joint(id);
        let is_in_role = replica.parent.is_some() && !replica.invited;
        if *is_step {
            self.state.last_round = Some(id);
        } else if is_in_role && replica.members.iter().any(|&member| self.state.misses(member)) {
            self.state.newly_missed.push(id);
        }
        let replica = self.remove_joint(id, end.outcome, end.cause.clone(), false);
        // Even if it was moved on while gathering confirmations, nobody must go on waiting for it.
        let replica = Replica { stage: Stage::Ended(end.settle()), withholds: false, ..replica };
        self.agenda.concluded.extend(replica.debate.is_some().then(|| replica.clone()));
        if replica.minute.is_some() {
            self.conclude_discussion(&replica);
        }
        self.remember_replica(replica);
    }

    /// Gives up a joint commitment that the rest of the team may go on with.
    pub(crate) fn retire_alone(
        &mut self,
        id: JointId,
        outcome: Outcome,
        cause: Term,
        for_good: bool,
    ) {
        let replica = self.remove_joint(id, outcome, cause, true);
        if for_good {
            self.remember_replica(replica);
        }
    }

    fn remove_joint(&mut self, id: JointId, outcome: Outcome, cause: Term, alone: bool) -> Replica {
        self.end_descendants(id);
        let position = self
            .state
            .joints
            .iter()
            .position(|joint| joint.replica.id == id)
            .expect("it is on record");
        let joint = self.state.joints.remove(position);
        for offer in &joint.rare().offers {
            self.beliefs.withdraw(&self.library.program, offer, |belief| belief.source().is_some());
        }
        if joint.knows_roles {
            self.forget_roles(&joint.replica.head);
        }
        self.agenda.replies.extend(joint.unconfirmed.map(|(owed, _)| *owed));
        self.note_quarrel(&joint.replica, outcome == Outcome::Achieved);
        if joint.committed {
            self.note(Note::Ended {
                plan: joint.replica.head.clone(),
                outcome,
                cause,
                instance: id,
                alone,
            });
        }
        self.again = true;
        joint.replica
    }

    fn remember_replica(&mut self, replica: Replica) {
        // Once all may move on, how the plan got there is of no more use to anyone.
        let progress = if replica.stage.is_settled() {
            Progress::default()
        } else {
            replica.progress.as_told_by(self.me)
        };
        self.state.ended.push((replica.id, Box::new(Replica { progress, ..replica })));
    }

    /// Gives up the joint commitments that this pass did not come to.
    pub(crate) fn sweep_joints(&mut self) {
        let (pass, now) = (self.state.pass, self.now);
        let is_stale = |joint: &&super::Joint| match joint.pass {
            0 => joint.replica.parent.is_some() && now.since(joint.heard_at) > HEARSAY_LASTS,
            reached => reached != pass,
        };
        while let Some(joint) = self.state.joints.iter().find(is_stale) {
            self.drop_joint(joint.replica.id, term!("not_needed"));
        }
    }
}
