//! Taking in a team message.

use consa_logic::{Belief, Stop, term};

use super::joint::{Behind, Joint, Urgency};
use super::page::{JointId, Page, Stage, enlist};
use super::speak::{Move, Owed};
use crate::commitments::Stack;
use crate::turn::Turn;
use crate::{AgentId, Effect, Message};

impl Turn<'_> {
    pub(crate) fn hear_team(
        &mut self,
        message: &Message,
        subject: JointId,
        step: &Move,
        pages: &[Page],
        lost: &[AgentId],
        facts: &[Belief],
    ) -> Result<(), Stop> {
        let (from, is_only_hearer) = (message.from, message.to.len() == 1);
        for &teammate in lost
            .iter()
            .filter(|&&teammate| teammate != self.me && !self.state.misses(teammate))
            .collect::<Vec<_>>()
        {
            // Hearsay of a loss is acted on at once, and checked by probing.
            self.conclude(term!("unreachable", self.name(teammate)));
            self.agenda.rumoured.push(teammate);
            self.effects.push(Effect::Probe(teammate));
        }
        let had_announced = self
            .find_joint(subject)
            .is_some_and(|joint| joint.telling.is_some() && joint.page.stage.end().is_some());
        for page in pages {
            self.merge(page, from, step, page.id == subject)?;
        }
        match *step {
            Move::Improve(ref data) => data.iter().for_each(|datum| self.believe(datum.clone())),
            Move::Turn(Some(ticket)) => self.take_and_confirm(from, ticket, facts),
            _ => self.take_word(from, facts),
        }
        let told = pages.iter().find(|page| page.id == subject);
        let owes_reply = match step {
            Move::Propose | Move::Minute { .. } => {
                self.find_joint(subject).is_none_or(|joint| joint.page.stage.end().is_some())
            }
            // Announcements that cross confirm each other.
            Move::End => !had_announced,
            Move::Ask { .. } | Move::Reconcile => true,
            _ => false,
        };
        if owes_reply && let Some(page) = told.or(pages.first()) {
            let about = pages.iter().map(|page| page.id).collect();
            let owed = Owed {
                to: from,
                subject,
                step: step.clone(),
                told: page.clone(),
                about,
                reason: message.reason,
            };
            let is_open_to_argument = |joint: &Joint| {
                joint.unconfirmed.is_none()
                    && joint
                        .page
                        .stage
                        .end()
                        .is_some_and(|end| !end.settled && end.argument.is_some())
            };
            if matches!(step, Move::End)
                && self.find_joint(subject).is_some_and(is_open_to_argument)
            {
                // An announcement is a proposal. The hearer confirms it once it has weighed it.
                let joint = self.joint_mut(subject);
                (joint.unconfirmed, joint.page.withholds) =
                    (Some((Box::new(owed), is_only_hearer)), true);
                return Ok(());
            }
            self.agenda.replies.push(owed);
        }
        if self.find_joint(subject).is_none() {
            return Ok(());
        }
        let joint = self.joint_mut(subject);
        let is_proposing = joint.page.stage.end().is_none();
        let has_replied = match step {
            Move::Agree(grounds) => {
                enlist(&mut joint.agreed, from);
                joint.offers.extend(grounds.iter().map(|belief| belief.fact.clone()));
                grounds.iter().for_each(|belief| self.believe(belief.clone()));
                is_proposing
            }
            Move::Refuse { reason, leaves } => {
                enlist(if *leaves { &mut joint.page.left } else { &mut joint.page.declined }, from);
                let refusal = term!(
                    "refused",
                    self.name(from),
                    term!("jointly", &self.joint(subject).page.head),
                    reason
                );
                self.joint_mut(subject).refusal = Some(refusal);
                is_proposing
            }
            Move::Propose | Move::Ask { .. }
                if told.is_some_and(|page| {
                    matches!(page.stage, Stage::Proposed) && page.lead.agent == from
                }) =>
            {
                // Of two openings that cross, the later agent's is simply absorbed.
                if joint.leader() == from || !joint.page.may_cross() {
                    joint.invitation =
                        Some((from, is_only_hearer && matches!(step, Move::Propose)));
                }
                false
            }
            Move::Minute { again: true } => {
                joint.clerk.spoken_of = None;
                false
            }
            &Move::Acknowledge(sitting, bid) => {
                joint.clerk.acknowledged.insert(from, (sitting, bid));
                false
            }
            Move::End if is_only_hearer => {
                if let Some(end) = joint.page.stage.end().filter(|_| !joint.page.withholds) {
                    joint.page.stage = Stage::Ended(end.settle());
                }
                true
            }
            Move::Confirm => {
                !is_proposing
                    && told.is_none_or(|page| page.epoch == joint.page.epoch && !page.withholds)
            }
            _ => false,
        };
        if has_replied {
            self.joint_mut(subject).stop_awaiting(from);
        }
        Ok(())
    }

    fn merge(
        &mut self,
        theirs: &Page,
        from: AgentId,
        step: &Move,
        is_subject: bool,
    ) -> Result<(), Stop> {
        if self.find_joint(theirs.id).is_none()
            && !self.hear_of(theirs, is_subject && matches!(step, Move::Propose))
        {
            return Ok(());
        }

        let own = &self.joint(theirs.id).page;
        if theirs.epoch < own.epoch && !theirs.stage.is_settled() {
            return Ok(());
        } else if theirs.epoch > own.epoch && !own.stage.is_settled() {
            self.reopen(theirs.id, theirs.epoch)?;
        }
        let (me, now, reason) = (self.me, self.now, self.trail.at.reason);
        let joint = self.joint_mut(theirs.id);
        let (was_leader, had_ended) =
            (joint.leader() == me && joint.pass != 0, joint.page.stage.end().is_some());
        let page = &mut joint.page;
        page.lead = page.lead.max(theirs.lead);
        if theirs.grounds.is_some() && theirs.lead == page.lead {
            page.grounds.clone_from(&theirs.grounds);
        }
        if let Some(debate) = &theirs.debate {
            page.debate.get_or_insert_with(|| debate.clone()).merge(debate);
        }
        if let Some(minute) = &theirs.minute {
            if page.minute.as_ref().is_none_or(|own| own.mark < minute.mark) {
                page.minute = Some(minute.clone());
            }
            // Two who open one discussion at once may not have asked the same agents.
            theirs.members.iter().for_each(|&member| page.admit(member));
        }
        for &recruit in theirs
            .recruits
            .iter()
            .filter(|recruit| !page.recruits.contains(recruit))
            .collect::<Vec<_>>()
        {
            page.admit(recruit);
            page.recruits.push(recruit);
        }
        theirs.declined.iter().for_each(|&member| enlist(&mut page.declined, member));
        theirs.left.iter().for_each(|&member| enlist(&mut page.left, member));
        // A follower who began early cannot cut a handshake short.
        let is_premature = match (&page.stage, &theirs.stage) {
            (Stage::Proposed, Stage::Tacit) => from != page.lead.agent,
            (Stage::Proposed, Stage::Running) => page.lead.agent == me && joint.telling.is_some(),
            _ => false,
        };
        if !is_premature {
            page.stage.advance(&theirs.stage);
        }
        let is_for_all = matches!(step, Move::Turn(_));
        let has_moved = page.ledger.merge(&theirs.ledger);
        if has_moved || step.is_broadcast() {
            joint.news_from = reason;
        }
        if has_moved && !is_for_all {
            joint.behind =
                if matches!(joint.behind, Behind::Nobody) || joint.behind == Behind::AllBut(from) {
                    Behind::AllBut(from)
                } else {
                    Behind::All
                };
        }
        if from == joint.leader() && !matches!(step, Move::Reply) || is_for_all || joint.pass == 0 {
            joint.heard_at = now;
        }
        match joint.page.stage.end() {
            // Of several who announce an end at once, only one need gather the confirmations.
            Some(end) if !had_ended || end.herald.agent != me && !end.settled => {
                joint.telling = None
            }
            Some(_) if theirs.stage.end().is_some() && !theirs.withholds => {
                joint.stop_awaiting(from)
            }
            _ => {}
        }
        // A leader who learns privately that it has been overtaken must pass that on.
        if was_leader && !step.is_broadcast() {
            let (id, lead, head) = (theirs.id, joint.leader(), joint.page.head.clone());
            if !had_ended && joint.page.stage.is_settled() {
                self.agenda.closings.push(id);
            } else if lead != me && !theirs.may_cross() {
                joint.behind = Behind::AllBut(from);
                let news = term!("leads", self.name(lead), head);
                self.joint_mut(id).announce(news, Urgency::Owed);
            }
        }
        Ok(())
    }

    /// Opens a record of a joint commitment that is new to the agent, if it may concern it.
    fn hear_of(&mut self, theirs: &Page, is_proposal: bool) -> bool {
        let has_parent = theirs.parent.map(|parent| {
            self.find_joint(parent).is_some_and(|joint| joint.page.stage.end().is_none())
        });
        let is_recruit = theirs.recruits.contains(&self.me) && theirs.stage.end().is_none();
        let concerns = if is_recruit {
            true
        } else if theirs.invited {
            // The successor of a lost initiator may have missed the call, and hear of it from a teammate.
            let is_open_call = theirs.minute.is_some() && matches!(theirs.stage, Stage::Proposed);
            (is_proposal || is_open_call) && has_parent != Some(false)
        } else {
            has_parent == Some(true)
        };
        if !concerns || self.past(theirs.id).is_some() {
            return false;
        }
        let blank = Page::new(
            theirs.id,
            theirs.parent,
            theirs.plan,
            theirs.head.clone(),
            theirs.members.clone(),
        );
        let epoch = if is_recruit { theirs.epoch } else { 0 };
        let page = Page { invited: theirs.invited, lead: theirs.lead, epoch, ..blank };
        self.state.add_joint(Joint { origin: self.trail.at.reason, ..Joint::new(page, self.now) });
        if theirs.invited || is_recruit {
            self.state.stacks.push(Stack::Joint(theirs.id));
        }
        true
    }
}
