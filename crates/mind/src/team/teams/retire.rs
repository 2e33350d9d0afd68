//! Giving up joint commitments.

use std::sync::Arc;

use consa_logic::{Stop, Term};

use super::contact::{may_return_to, shelve};
use super::dispute::{Ruling, answer_report, verdict};
use super::state::Teams;
use crate::context::{Cx, part};
use crate::explain::Note;
use crate::interpreter::go_back_with;
use crate::program::{Outcome, word};
use crate::protocols::{formation, remedy};
use crate::team::joint::{Closing, Joint, forget_roles};
use crate::wire::{End, JointId, Progress, Proviso, Replica, Stage};

/// How many frames an agent keeps word of a plan that it does not come to. A leader who still
/// needs its answer asks again.
const HEARSAY_LASTS: u32 = 1_000;

impl Teams<'_> {
    /// Work on an ended plan has stopped. Gives the end once the team may move on.
    pub(crate) fn close(&mut self, cx: &mut Cx<'_>, id: JointId) -> Result<Option<Arc<End>>, Stop> {
        self.end_descendants(cx, id)?;
        self.heed_verdict(cx, id)?;
        if !self.confirm_end(cx, id)?
            || self.is_in_dispute(id) && !self[id].replica.stage.is_settled()
        {
            return Ok(None);
        }
        let Some(Closing { end, is_news }) = self[id].await_closing(cx) else { return Ok(None) };
        self.debts.closings.extend(is_news.then_some(id));
        self.retire(cx, id).map(|()| Some(end))
    }

    /// Weighs a teammate's announcement of the end, and says whether the member has confirmed it.
    fn confirm_end(&mut self, cx: &mut Cx<'_>, id: JointId) -> Result<bool, Stop> {
        let end = self[id].replica.stage.end().expect("the plan has ended").clone();
        let ruling = match &end.argument {
            // One who takes an announcement over may never have been asked to confirm it.
            Some(argument) if self[id].ending.unconfirmed.is_none() => {
                let site = self[id].site().at(part::FITNESS).at(end.announcer.term).at(part::NOTE);
                let has_taken_over = end.announcer.agent == cx.me && argument.by != cx.me;
                if has_taken_over && !end.settled && cx.is_first(site) {
                    self.scrutinise(cx, id, argument)?;
                }
                return Ok(true);
            }
            _ if self[id].ending.unconfirmed.is_none() => return Ok(true),
            Some(argument) if !end.settled && argument.by != cx.me => {
                self.scrutinise(cx, id, argument)?
            }
            _ => Ruling::Pass,
        };
        let joint = &mut self[id];
        let Some(unconfirmed) =
            joint.ending.unconfirmed.take_if(|_| !matches!(ruling, Ruling::Hold))
        else {
            return Ok(false);
        };
        joint.ending.dissents = matches!(ruling, Ruling::Dissent(_));
        if unconfirmed.is_only_hearer && end.announcer.agent != cx.me {
            joint.replica.stage = Stage::Ended(end.settle());
        }
        self.debts.replies.push(unconfirmed.reply);
        Ok(true)
    }

    /// Sub-plans end with their parent.
    fn end_descendants(&mut self, cx: &mut Cx<'_>, id: JointId) -> Result<(), Stop> {
        while let Some(child) = self.iter().find(|joint| joint.team().parent == Some(id)) {
            self.drop_joint(cx, child.id(), word::over(self[id].head()))?;
        }
        Ok(())
    }

    /// Gives up a joint commitment that the agent has been moved on from.
    fn drop_joint(&mut self, cx: &mut Cx<'_>, id: JointId, cause: Term) -> Result<(), Stop> {
        if self[id].has_ended() {
            return self.retire(cx, id);
        }
        // The agent may be given the role again, so it is not remembered as over.
        let may_return = may_return_to(cx, self, id);
        let mut joint = self.remove(cx, id, (Outcome::Irrelevant, cause), true)?;
        if may_return {
            joint.start.is_committed = false;
            shelve(self, joint);
        }
        Ok(())
    }

    /// Gives up a joint commitment that has ended.
    pub(crate) fn retire(&mut self, cx: &mut Cx<'_>, id: JointId) -> Result<(), Stop> {
        let joint @ Joint { replica: Replica { team, stage, .. }, .. } = &self[id];
        let end = stage.end().expect("the plan has ended").clone();
        if let Some(grounds) =
            end.argument.as_ref().filter(|it| it.by != cx.me && !joint.ending.dissents)
        {
            grounds.data().for_each(|datum| cx.believe(datum.clone()));
        }
        let is_in_role = team.parent.is_some() && !team.invited;
        if !end.is_firm() {
            if end.stands() || end.outcome == Outcome::Achieved {
                let news = word::ended(&end.result, end.outcome.term(), &end.cause);
                go_back_with(cx, team, &news, &team.members)?;
            }
            let mut joint = self.remove(cx, id, (end.outcome, end.cause.clone()), false)?;
            joint.replica.stage = Stage::Ended(end.settle());
            if joint.replica.group_message().is_some() {
                formation::conclude(cx, &joint.replica);
            }
            shelve(self, joint);
            return Ok(());
        } else if joint.place.is_step {
            self.record.past.last_round = Some(id);
        } else if is_in_role && team.members.iter().any(|&member| cx.misses(member)) {
            self.record.past.newly_missed.push(id);
        }
        let report = self[id].rare().report.clone();
        let Joint { replica, .. } = self.remove(cx, id, (end.outcome, end.cause.clone()), false)?;
        // Even if it was moved on while gathering confirmations, nobody must go on waiting for it.
        // Once all may move on, how the plan got there is of no more use to anyone.
        let replica = Replica {
            stage: Stage::Ended(end.settle()),
            progress: Progress::default(),
            proviso: Proviso::default(),
            ..replica
        };
        self.concluded.extend(replica.dispute().map(|_| (replica.clone(), report)));
        if replica.group_message().is_some() {
            formation::conclude(cx, &replica);
            // Each member takes the plan up, so that it does not depend on the initiator's living to propose it.
            if let Some(sequel) =
                formation::sequel(cx, &replica).filter(|it| self.latest(it.team.id).is_none())
            {
                self.take_up(cx, sequel);
            }
        }
        self.record.past.add(replica);
        Ok(())
    }

    /// Gives up, for good, a joint commitment that the rest of the team may go on with.
    pub(crate) fn retire_alone(
        &mut self,
        cx: &mut Cx<'_>,
        id: JointId,
        end: (Outcome, Term),
    ) -> Result<(), Stop> {
        let Joint { replica, .. } = self.remove(cx, id, end, true)?;
        self.record.past.add(replica.as_told_by(cx.me));
        Ok(())
    }

    /// Tells a team that the agent takes no more part in its plan, and gives that up.
    pub(crate) fn leave(
        &mut self,
        cx: &mut Cx<'_>,
        id: JointId,
        reason: &Term,
    ) -> Result<(), Stop> {
        let Some(joint) = self.find(id) else { return Ok(()) };
        joint.refuse(cx, joint.audience(cx), reason, true);
        match joint.has_ended() {
            true => self.retire(cx, id),
            false => self.retire_alone(cx, id, (Outcome::Irrelevant, reason.clone())),
        }
    }

    fn remove(
        &mut self,
        cx: &mut Cx<'_>,
        id: JointId,
        (outcome, cause): (Outcome, Term),
        alone: bool,
    ) -> Result<Joint, Stop> {
        self.end_descendants(cx, id)?;
        let is_in_role = self[id].lineage[1..]
            .iter()
            .any(|&it| self.find(it).is_none_or(|it| !it.place.is_step));
        let position = self.iter().position(|joint| joint.id() == id).expect("it is on record");
        let mut joint = self.record.joints.remove(position);
        for offer in &joint.rare().offers {
            cx.beliefs.withdraw(&cx.library.program, offer, |belief| belief.source().is_some());
        }
        if joint.ending.knows_roles {
            forget_roles(cx, joint.head());
        }
        self.debts.replies.extend(joint.ending.unconfirmed.take().map(|it| it.reply));
        if let Some(serial) = joint.replica.quarrel()
            && let Some(&other) = joint.team().members.iter().find(|&&member| member != cx.me)
        {
            let is_mended = outcome == Outcome::Achieved;
            self.record.quarrels.step(cx, remedy::Input::Ended { other, serial, is_mended })?;
        }
        if joint.place.was_shelved && !alone {
            joint.commit(cx);
        }
        if joint.start.is_committed {
            let without = joint.replica.stage.end().into_iter().flat_map(|end| end.without.iter());
            let without = without.map(|&agent| cx.library.roster.name(agent)).collect();
            cx.note(Note::Ended {
                plan: joint.head().clone(),
                outcome,
                cause,
                instance: id,
                alone,
                without,
                is_undone: joint.is_undone(cx),
                is_in_role,
            });
        }
        cx.walk_again();
        Ok(joint)
    }

    /// What follows from the walk of all the team plans in one pass.
    pub(crate) fn finish_pass(&mut self, cx: &mut Cx<'_>, pass: u64) -> Result<(), Stop> {
        self.mind_constraints(cx)?;
        let now = cx.now;
        let is_stale = |joint: &&Joint| match joint.is_reached() {
            true => joint.place.pass != pass,
            false => joint.team().parent.is_some() && now.since(joint.heard_at) > HEARSAY_LASTS,
        };
        while let Some(joint) = self.iter().find(is_stale) {
            self.drop_joint(cx, joint.id(), word::not_needed())?;
        }
        cx.drop_stale_reflections();
        for (negotiation, report) in std::mem::take(&mut self.concluded) {
            cx.doubt = Default::default();
            self.conclude_dispute(cx, &negotiation)?;
            if let Some((from, ticket, facts)) = report {
                answer_report(cx, (from, ticket, &facts), verdict(&negotiation).unwrap_or(true));
            }
        }
        self.reweigh_reports(cx)
    }
}
