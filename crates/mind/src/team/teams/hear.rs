//! Taking in a team message.

use std::borrow::Cow;

use consa_logic::Stop;

use super::contact::{prepare_for, unshelve};
use super::state::Teams;
use crate::context::Cx;
use crate::program::{AgentId, Outcome};
use crate::protocols::hearsay::{take_and_confirm, take_word};
use crate::team::joint::{Joint, Merged, Owed, Unconfirmed};
use crate::wire::{Message, Move, Replica, Stage, Team, TeamMessage, Told};

impl Teams<'_> {
    pub(crate) fn hear(
        &mut self,
        cx: &mut Cx<'_>,
        message: &Message,
        content: &TeamMessage,
    ) -> Result<(), Stop> {
        let &TeamMessage { subject, ref step, ref replicas, ref lost, ref facts } = content;
        let (me, from) = (cx.me, message.from);
        for &(teammate, is_lost) in lost {
            self.hear_of_absence(cx, &[teammate]);
            if is_lost && teammate != cx.me {
                cx.kept.presence.reported_lost.add(teammate);
                cx.kept.presence.silent.remove(teammate);
            }
        }
        let mut had_announced =
            self.find(subject).is_some_and(|it| it.telling.is_some() && it.has_ended());
        let mut replicas = Cow::Borrowed(&replicas[..]);
        let is_void = |it: &Told| is_failure_of_former_crew(me, from, it, &content.replicas);
        if replicas.iter().any(is_void) {
            replicas.to_mut().retain(|it| !is_void(it));
        }
        for place in 0..replicas.len() {
            if replicas[place].replica.proviso.absent.has(me) {
                replicas.to_mut()[place].replica.withdraw();
            }
            prepare_for(cx, self, from, &replicas[place].replica);
        }
        // Announcements that cross confirm each other, unless their grounds differ and must be weighed.
        let grounds = |replica: &Replica| replica.stage.end()?.argument.clone();
        if had_announced
            && matches!(step, Move::End)
            && let Some(place) = replicas.iter().position(|told| told.replica.team.id == subject)
            && let Some((own, theirs)) = self
                .find(subject)
                .and_then(|it| grounds(&it.replica))
                .zip(grounds(&replicas[place].replica))
            && !own.has_grounds_of(&theirs)
        {
            (had_announced, replicas.to_mut()[place].withholds) = (false, true);
        }
        for told in replicas.iter() {
            let id = told.replica.team.id;
            let is_proposal = id == subject && matches!(step, Move::Propose);
            let own = if self.has(id) || self.hear_of(cx, &told.replica, is_proposal) {
                let had_ended = self[id].has_ended();
                if self[id].merge(cx, from, step, told)? == Merged::Closing
                    && !self.debts.closings.contains(&id)
                {
                    self.debts.closings.push(id);
                }
                if !had_ended && matches!(step, Move::Reconcile | Move::Reply) {
                    take_as_announced(&mut self[id], message);
                }
                &self[id].replica
            } else if let Some(shelved) = self.record.shelf.find_mut(id) {
                // Only a withdrawal changes an end that the agent has moved on from.
                let stage = shelved.stage.end().map(|_| shelved.stage.clone());
                shelved.merge(&told.replica);
                shelved.stage = stage.unwrap_or(shelved.stage.clone());
                &*shelved
            } else {
                continue;
            };
            // Whoever holds something provisional watches for the return that would withdraw it.
            let absent = own.proviso.absent.clone();
            self.hear_of_absence(cx, &absent);
        }
        match *step {
            Move::Improve(ref data) => data.iter().for_each(|datum| cx.believe(datum.clone())),
            Move::Verdict(ref dispute) => self.apply_verdict(cx, dispute, false)?,
            Move::Turn(Some(ticket)) => take_and_confirm(cx, from, ticket, facts),
            _ => take_word(cx, from, facts),
        }
        let told = replicas.iter().find(|told| told.replica.team.id == subject);
        // The announcer may have left out a member whom this one knows to be back.
        let was_provisional = |it: &Told| {
            it.replica.team.id == subject && it.replica.stage.provisional_end().is_some()
        };
        let is_firm = |it: &Joint| it.replica.stage.end().is_some_and(|end| end.is_firm());
        let is_only_hearer = message.to.len() == 1
            && !(content.replicas.iter().any(was_provisional)
                && self.find(subject).is_some_and(is_firm));
        let owes_reply = match step {
            Move::Propose | Move::GroupMessage { .. } => {
                self.find(subject).is_none_or(Joint::has_ended)
            }
            Move::End => !had_announced,
            Move::Ask { .. } | Move::Reconcile => true,
            _ => false,
        };
        if owes_reply
            && let Some(Replica { team, stage, .. }) =
                told.or(replicas.first()).map(|it| &it.replica)
        {
            let (head, end, step) = (team.head.clone(), stage.end().cloned(), step.clone());
            let about = replicas.iter().map(|told| told.replica.team.id).collect();
            let reply = Owed { to: from, subject, step, head, end, about, reason: message.reason };
            let is_open_to_argument = |joint: &&mut Joint| {
                matches!(reply.step, Move::End | Move::Ask { part: None })
                    && reply.end.is_some()
                    && joint.ending.unconfirmed.as_ref().is_none_or(|it| it.reply.to != from)
                    && is_put_by(joint, from)
            };
            if let Some(joint) = self.find_mut(subject).filter(is_open_to_argument) {
                let is_only_hearer = is_only_hearer && matches!(reply.step, Move::End);
                // An announcement is a proposal. The hearer confirms it once it has weighed it.
                joint.ending.unconfirmed = Some(Box::new(Unconfirmed { reply, is_only_hearer }));
                return Ok(());
            }
            self.debts.replies.push(reply);
        }
        self.find_mut(subject)
            .map_or(Ok(()), |joint| joint.hear(cx, (from, is_only_hearer), step, told))
    }

    /// Opens a record of a joint commitment that is new to the agent, if it may concern it.
    fn hear_of(&mut self, cx: &Cx<'_>, theirs: &Replica, is_proposal: bool) -> bool {
        let &Team { id, parent, plan, ref head, ref members, invited, lead, ref recruits, .. } =
            &theirs.team;
        let has_parent = parent.map(|parent| self.find(parent).is_some_and(|it| !it.has_ended()));
        let is_recruit = recruits.has(cx.me) && theirs.stage.end().is_none();
        // One who missed the call may hear of the plan later, from any teammate.
        let is_open_call = cx.library.teamwork(plan).outlasts_absence()
            && members.contains(&cx.me)
            && !theirs.team.left.has(cx.me)
            && !matches!(theirs.stage, Stage::Pending | Stage::Ended(_));
        let concerns = match invited {
            true => (is_proposal || is_open_call) && has_parent != Some(false),
            false => has_parent == Some(true),
        };
        if !(concerns || is_recruit) || self.past(id).is_some() {
            return false;
        } else if unshelve(cx, self, id) {
            return true;
        }
        let team =
            Team { invited, lead, ..Team::new(id, parent, plan, head.clone(), members.clone()) };
        let epoch = if is_recruit { theirs.epoch } else { 0 };
        self.add(cx, Replica { epoch, ..Replica::new(team) }).reasons.origin = cx.trail.at.reason;
        self.opened.extend((invited || is_recruit).then_some(id));
        true
    }

    /// Hearsay of an absence is acted on at once.
    fn hear_of_absence(&mut self, cx: &mut Cx<'_>, teammates: &[AgentId]) {
        for &teammate in teammates {
            if cx.hear_of_absence(teammate) {
                self.debts.rumoured.push(teammate);
            }
        }
    }
}

/// Whether a teammate has yet to hear the members' views on its argument for a plan's end.
fn is_put_by(joint: &Joint, teammate: AgentId) -> bool {
    let end = joint.replica.stage.end();
    end.is_some_and(|it| !it.settled && it.argument.is_some() && it.announcer.agent == teammate)
}

/// An announcement may have been dropped in an outage. Whoever learns of the end in passing weighs it all the same.
fn take_as_announced(joint: &mut Joint, message: &Message) {
    if is_put_by(joint, message.from) {
        let reply = Owed {
            to: message.from,
            subject: joint.id(),
            step: Move::End,
            head: joint.head().clone(),
            end: joint.replica.stage.end().cloned(),
            about: joint.lineage.clone(),
            reason: message.reason,
        };
        joint.ending.unconfirmed = Some(Box::new(Unconfirmed { reply, is_only_hearer: false }));
    }
}

/// Whether a sub-team failed before the hearer joined it, and the speaker with it. The hearer then
/// makes its own attempt, with whoever takes the speaker's place.
fn is_failure_of_former_crew(me: AgentId, from: AgentId, told: &Told, all: &[Told]) -> bool {
    let Replica { team, stage, .. } = &told.replica;
    let mut parents = all.iter().filter(|it| Some(it.replica.team.id) == team.parent);
    stage.end().is_some_and(|end| end.outcome == Outcome::Unachievable)
        && !team.members.contains(&me)
        && parents.any(|it| it.replica.progress.has_failed(from))
}
