//! Taking in a team message.

use consa_logic::{Belief, Stop, term};

use super::joint::Joint;
use super::speak::Owed;
use crate::interpreter::turn::Turn;
use crate::wire::message::Move;
use crate::wire::replica::{JointId, Replica, Stage};
use crate::{AgentId, Effect, Message};

impl Turn<'_> {
    pub(crate) fn hear_team(
        &mut self,
        message: &Message,
        subject: JointId,
        step: &Move,
        replicas: &[Replica],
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
            .is_some_and(|joint| joint.telling.is_some() && joint.replica.stage.end().is_some());
        for replica in replicas {
            self.merge(replica, from, step, replica.id == subject)?;
        }
        match *step {
            Move::Improve(ref data) => data.iter().for_each(|datum| self.believe(datum.clone())),
            Move::Turn(Some(ticket)) => self.take_and_confirm(from, ticket, facts),
            _ => self.take_word(from, facts),
        }
        let told = replicas.iter().find(|replica| replica.id == subject);
        let owes_reply = match step {
            Move::Propose | Move::GroupMessage { .. } => {
                self.find_joint(subject).is_none_or(|joint| joint.replica.stage.end().is_some())
            }
            // Announcements that cross confirm each other.
            Move::End => !had_announced,
            Move::Ask { .. } | Move::Reconcile => true,
            _ => false,
        };
        if owes_reply && let Some(replica) = told.or(replicas.first()) {
            let about = replicas.iter().map(|replica| replica.id).collect();
            let owed = Owed {
                to: from,
                subject,
                step: step.clone(),
                told: replica.clone(),
                about,
                reason: message.reason,
            };
            let is_open_to_argument = |joint: &Joint| {
                joint.unconfirmed.is_none()
                    && joint
                        .replica
                        .stage
                        .end()
                        .is_some_and(|end| !end.settled && end.argument.is_some())
            };
            if matches!(step, Move::End)
                && self.find_joint(subject).is_some_and(is_open_to_argument)
            {
                // An announcement is a proposal. The hearer confirms it once it has weighed it.
                let joint = self.joint_mut(subject);
                (joint.unconfirmed, joint.replica.withholds) =
                    (Some((Box::new(owed), is_only_hearer)), true);
                return Ok(());
            }
            self.agenda.replies.push(owed);
        }
        if self.find_joint(subject).is_none() {
            return Ok(());
        }
        let joint = self.joint_mut(subject);
        let is_proposing = joint.replica.stage.end().is_none();
        let has_replied = match step {
            Move::Agree(grounds) => {
                joint.agreed.add(from);
                grounds.iter().for_each(|belief| joint.rare_mut().offers.push(belief.fact.clone()));
                grounds.iter().for_each(|belief| self.believe(belief.clone()));
                is_proposing
            }
            Move::Refuse { reason, leaves } => {
                if *leaves { &mut joint.replica.left } else { &mut joint.replica.declined }
                    .add(from);
                let refusal = term!(
                    "refused",
                    self.name(from),
                    term!("jointly", &self.joint(subject).replica.head),
                    reason
                );
                self.joint_mut(subject).rare_mut().refusal = Some(refusal);
                is_proposing
            }
            Move::Propose | Move::Ask { .. }
                if told.is_some_and(|replica| {
                    matches!(replica.stage, Stage::Proposed) && replica.lead.agent == from
                }) =>
            {
                // Of two openings that cross, the later agent's is simply absorbed.
                if joint.leader() == from || !joint.replica.may_cross() {
                    joint.invitation =
                        Some((from, is_only_hearer && matches!(step, Move::Propose)));
                }
                false
            }
            Move::GroupMessage { again: true } => {
                joint.rare_mut().clerk.spoken_of = None;
                false
            }
            &Move::Acknowledge(sitting, bid) => {
                joint.rare_mut().clerk.acknowledged.insert(from, (sitting, bid));
                false
            }
            Move::End if is_only_hearer => {
                if let Some(end) = joint.replica.stage.end().filter(|_| !joint.replica.withholds) {
                    joint.replica.stage = Stage::Ended(end.settle());
                }
                true
            }
            Move::Confirm => {
                !is_proposing
                    && told.is_none_or(|replica| {
                        replica.epoch == joint.replica.epoch && !replica.withholds
                    })
            }
            _ => false,
        };
        if has_replied {
            self.joint_mut(subject).stop_awaiting(from);
        }
        Ok(())
    }
}
