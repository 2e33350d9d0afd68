//! Bringing a member's replica into line with a teammate's.

use consa_logic::{Stop, term};

use super::joint::{Behind, Joint, Urgency};
use crate::AgentId;
use crate::interpreter::commitments::Stack;
use crate::interpreter::turn::Turn;
use crate::wire::message::Move;
use crate::wire::replica::{Replica, Stage};

impl Turn<'_> {
    pub(super) fn merge(
        &mut self,
        theirs: &Replica,
        from: AgentId,
        step: &Move,
        is_subject: bool,
    ) -> Result<(), Stop> {
        if self.find_joint(theirs.id).is_none()
            && !self.hear_of(theirs, is_subject && matches!(step, Move::Propose))
        {
            return Ok(());
        }

        let own = &self.joint(theirs.id).replica;
        if theirs.epoch < own.epoch && !theirs.stage.is_settled() {
            return Ok(());
        } else if theirs.epoch > own.epoch && !own.stage.is_settled() {
            self.reopen(theirs.id, theirs.epoch)?;
        }
        let (me, now, reason) = (self.me, self.now, self.trail.at.reason);
        let joint = self.joint_mut(theirs.id);
        let (was_leader, had_ended) =
            (joint.leader() == me && joint.pass != 0, joint.replica.stage.end().is_some());
        let replica = &mut joint.replica;
        replica.lead = replica.lead.max(theirs.lead);
        if theirs.grounds.is_some() && theirs.lead == replica.lead {
            replica.grounds.clone_from(&theirs.grounds);
        }
        if let Some(debate) = &theirs.debate {
            replica.debate.get_or_insert_with(|| debate.clone()).merge(debate);
        }
        if let Some(minute) = &theirs.minute {
            if replica.minute.as_ref().is_none_or(|own| own.mark < minute.mark) {
                replica.minute = Some(minute.clone());
            }
            // Two who open one discussion at once may not have asked the same agents.
            theirs.members.iter().for_each(|&member| replica.admit(member));
        }
        // Recruits are the last of the members, in the order in which they came.
        if !theirs.recruits.is_empty() {
            let recruits = theirs.members.iter().filter(|&&member| theirs.recruits.has(member));
            recruits.for_each(|&recruit| replica.admit(recruit));
        }
        replica.recruits.add_all(&theirs.recruits);
        replica.declined.add_all(&theirs.declined);
        replica.left.add_all(&theirs.left);
        // A follower who began early cannot cut a handshake short.
        let is_premature = match (&replica.stage, &theirs.stage) {
            (Stage::Proposed, Stage::Tacit) => from != replica.lead.agent,
            (Stage::Proposed, Stage::Running) => {
                replica.lead.agent == me && joint.telling.is_some()
            }
            _ => false,
        };
        if !is_premature {
            replica.stage.advance(&theirs.stage);
        }
        let is_for_all = matches!(step, Move::Turn(_));
        let has_moved = replica.progress.merge(&theirs.progress);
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
        match joint.replica.stage.end() {
            // Of several who announce an end at once, only one need gather the confirmations.
            Some(end) if !had_ended || end.announcer.agent != me && !end.settled => {
                joint.telling = None
            }
            Some(_) if theirs.stage.end().is_some() && !theirs.withholds => {
                joint.stop_awaiting(from)
            }
            _ => {}
        }
        // A leader who learns privately that it has been overtaken must pass that on.
        if was_leader && !step.is_broadcast() {
            let (id, lead, head) = (theirs.id, joint.leader(), joint.replica.head.clone());
            if !had_ended && joint.replica.stage.is_settled() {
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
    fn hear_of(&mut self, theirs: &Replica, is_proposal: bool) -> bool {
        let has_parent = theirs.parent.map(|parent| {
            self.find_joint(parent).is_some_and(|joint| joint.replica.stage.end().is_none())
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
        let blank = Replica::new(
            theirs.id,
            theirs.parent,
            theirs.plan,
            theirs.head.clone(),
            theirs.members.clone(),
        );
        let epoch = if is_recruit { theirs.epoch } else { 0 };
        let replica = Replica { invited: theirs.invited, lead: theirs.lead, epoch, ..blank };
        self.state
            .add_joint(Joint { origin: self.trail.at.reason, ..Joint::new(replica, self.now) });
        if theirs.invited || is_recruit {
            self.state.stacks.push(Stack::Joint(theirs.id));
        }
        true
    }
}
