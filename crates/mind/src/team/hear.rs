//! Taking in a team message.

use consa_logic::term;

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
    ) {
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
            self.merge(page, from, step, page.id == subject);
        }
        let told = pages.iter().find(|page| page.id == subject);
        let owes_reply = match step {
            Move::Propose => {
                self.find_joint(subject).is_none_or(|joint| joint.page.stage.end().is_some())
            }
            // Announcements that cross confirm each other.
            Move::End => !had_announced,
            Move::Ask { .. } | Move::Reconcile => true,
            _ => false,
        };
        if owes_reply && let Some(page) = told.or(pages.first()) {
            let about = pages.iter().map(|page| page.id).collect();
            self.agenda.replies.push(Owed {
                to: from,
                subject,
                step: step.clone(),
                told: page.clone(),
                about,
            });
        }
        if self.find_joint(subject).is_none() {
            return;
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
                joint.invitation = Some((from, is_only_hearer && matches!(step, Move::Propose)));
                false
            }
            Move::End if is_only_hearer => {
                let end = joint.page.stage.end().expect("an announcement carries its end");
                joint.page.stage = Stage::Ended(end.settle());
                true
            }
            Move::Confirm => !is_proposing,
            _ => false,
        };
        if has_replied {
            self.joint_mut(subject)
                .telling
                .iter_mut()
                .for_each(|telling| telling.awaiting.retain(|&hearer| hearer != from));
        }
    }

    fn merge(&mut self, theirs: &Page, from: AgentId, step: &Move, is_subject: bool) {
        if self.find_joint(theirs.id).is_none()
            && !self.hear_of(theirs, is_subject && matches!(step, Move::Propose))
        {
            return;
        }
        let (me, now) = (self.me, self.now);
        let joint = self.joint_mut(theirs.id);
        let (was_leader, had_ended) =
            (joint.leader() == me && joint.pass != 0, joint.page.stage.end().is_some());
        let page = &mut joint.page;
        page.lead = page.lead.max(theirs.lead);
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
        if page.ledger.merge(&theirs.ledger) {
            joint.behind =
                if matches!(joint.behind, Behind::Nobody) || joint.behind == Behind::AllBut(from) {
                    Behind::AllBut(from)
                } else {
                    Behind::All
                };
        }
        if from == joint.leader() && !matches!(step, Move::Reply) || joint.pass == 0 {
            joint.heard_at = now;
        }
        match joint.page.stage.end() {
            // Of several who announce an end at once, only one need gather the confirmations.
            Some(end) if !had_ended || end.herald.agent != me && !end.settled => {
                joint.telling = None
            }
            Some(_) if theirs.stage.end().is_some() => joint
                .telling
                .iter_mut()
                .for_each(|telling| telling.awaiting.retain(|&hearer| hearer != from)),
            _ => {}
        }
        // A leader who learns privately that it has been overtaken must pass that on.
        if was_leader && !step.is_broadcast() {
            let (id, lead, head) = (theirs.id, joint.leader(), joint.page.head.clone());
            if !had_ended && joint.page.stage.end().is_some_and(|end| end.settled) {
                self.agenda.closings.push(id);
            } else if lead != me {
                joint.behind = Behind::AllBut(from);
                let news = term!("leads", self.name(lead), head);
                self.joint_mut(id).announce(news, Urgency::Owed);
            }
        }
    }

    /// Opens a record of a joint commitment that is new to the agent, if it may concern it.
    fn hear_of(&mut self, theirs: &Page, is_proposal: bool) -> bool {
        let has_parent = theirs.parent.map(|parent| {
            self.find_joint(parent).is_some_and(|joint| joint.page.stage.end().is_none())
        });
        let concerns = if theirs.invited {
            is_proposal && has_parent != Some(false)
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
        self.state.joints.push(Joint::new(
            Page { invited: theirs.invited, lead: theirs.lead, ..blank },
            self.now,
        ));
        if theirs.invited {
            self.state.stacks.push(Stack::Joint(theirs.id));
        }
        true
    }
}
