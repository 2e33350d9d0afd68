//! What a teammate's message does to a member's side of a joint commitment.

use consa_logic::Stop;

use super::news::{Behind, Urgency};
use super::state::Joint;
use crate::context::Cx;
use crate::program::{AgentId, word};
use crate::protocols::formation::{Input, Meeting, Next};
use crate::wire::{Business, Group, Move, Stage, Told};

/// What a merge leaves the agent owing, besides the joint commitment's own news.
#[derive(PartialEq)]
pub(crate) enum Merged {
    Nothing,
    /// As leader it has learned, from one member, of an end that the others have yet to hear of.
    Closing,
}

impl Joint {
    /// Brings the member's replica into line with one that came with a move.
    pub(crate) fn merge(
        &mut self,
        cx: &mut Cx<'_>,
        from: AgentId,
        step: &Move,
        told: &Told,
    ) -> Result<Merged, Stop> {
        let theirs = &told.replica;
        if theirs.epoch < self.replica.epoch && !theirs.stage.is_settled() {
            return Ok(Merged::Nothing);
        } else if theirs.epoch > self.replica.epoch && !self.replica.stage.is_settled() {
            self.reopen(cx, theirs.epoch)?;
        }
        let (was_leader, had_ended) = (self.is_led_by(cx) && self.is_reached(), self.has_ended());
        // One who has yet to open a dispute leaves that to whoever has.
        if self.replica.dispute().is_some() && matches!(self.replica.stage, Stage::Pending) {
            self.replica.team.lead = theirs.team.lead;
        }
        let was_proposed = matches!(self.replica.stage, Stage::Proposed);
        let (has_moved, is_for_all) = (self.replica.merge(theirs), matches!(step, Move::Turn(_)));
        self.may_have_failure |= has_moved && theirs.progress.has_failure();
        // A follower who began early cannot cut a handshake short.
        let is_premature = match theirs.stage {
            Stage::Tacit => from != self.leader(),
            Stage::Running => self.is_led_by(cx) && self.telling.is_some(),
            _ => false,
        };
        if was_proposed && is_premature {
            self.replica.stage = Stage::Proposed;
        }
        if theirs.team.lead.term > 0 && theirs.team.lead == self.team().lead && self.is_led_by(cx) {
            let (lead, followers) = (theirs.team.lead, &mut self.rare_mut().followers);
            followers.take_if(|(known, _)| *known != lead);
            followers.get_or_insert((lead, Group::default())).1.add(from);
        }
        if has_moved || step.is_broadcast() {
            self.reasons.news_from = cx.trail.at.reason;
        }
        if has_moved && !is_for_all {
            self.news.leave_behind_all_but(from);
        }
        if from == self.leader() && !matches!(step, Move::Reply) || is_for_all || !self.is_reached()
        {
            self.heard_at = cx.now;
        }
        match self.replica.stage.end() {
            // Of several who announce an end at once, only one need gather the confirmations.
            Some(end) if !had_ended || end.announcer.agent != cx.me && !end.settled => {
                self.telling = None
            }
            Some(_) if theirs.stage.end().is_some() && !told.withholds => self.stop_awaiting(from),
            _ => {}
        }
        // A leader who learns privately that it has been overtaken must pass that on.
        if was_leader && !step.is_broadcast() {
            if !had_ended && self.replica.stage.is_settled() {
                return Ok(Merged::Closing);
            } else if !self.is_led_by(cx) && !theirs.may_cross() {
                let news = word::leads(cx.name(self.leader()), self.head());
                self.news.behind = Behind::AllBut(from);
                self.news.announce(news, Urgency::Owed);
            }
        }
        Ok(Merged::Nothing)
    }

    /// Takes in a move about this joint commitment, whose replica has been merged.
    pub(crate) fn hear(
        &mut self,
        cx: &mut Cx<'_>,
        (from, is_only_hearer): (AgentId, bool),
        step: &Move,
        told: Option<&Told>,
    ) -> Result<(), Stop> {
        let is_proposer = |Told { replica, .. }: &Told| {
            matches!(replica.stage, Stage::Proposed) && replica.team.leader() == from
        };
        let has_replied = match step {
            Move::Agree(grounds) => {
                self.start.agreed.add(from);
                for belief in grounds {
                    self.rare_mut().offers.push(belief.fact.clone());
                    cx.believe(belief.clone());
                }
                !self.has_ended()
            }
            Move::Refuse { reason, leaves } => {
                let team = &mut self.replica.team;
                if *leaves { &mut team.left } else { &mut team.declined }.add(from);
                self.note_refusal(cx, from, reason);
                !self.has_ended()
            }
            Move::Propose | Move::Ask { .. } if told.is_some_and(is_proposer) => {
                // Of two openings that cross, the later agent's is simply absorbed.
                if self.leader() == from || !self.replica.may_cross() {
                    self.start.invitation =
                        Some((from, is_only_hearer && matches!(step, Move::Propose)));
                }
                false
            }
            Move::GroupMessage { again: true } => {
                self.confer(cx, Input::Reminded).map(|_| false)?
            }
            &Move::Acknowledge(reading, bid) => {
                self.confer(cx, Input::Acknowledged(from, reading, bid)).map(|_| false)?
            }
            Move::End if is_only_hearer && told.is_none_or(|it| !it.withholds) => {
                if let (Some(end), None) = (self.replica.stage.end(), &self.ending.unconfirmed) {
                    self.replica.stage = Stage::Ended(end.settle());
                }
                true
            }
            Move::Confirm => {
                self.has_ended()
                    && told.is_none_or(|it| it.replica.epoch == self.replica.epoch && !it.withholds)
            }
            _ => false,
        };
        if has_replied {
            self.stop_awaiting(from);
        }
        Ok(())
    }

    /// Steps the discussion, if this is the forming of a team.
    pub(crate) fn confer(&mut self, cx: &mut Cx<'_>, input: Input<'_>) -> Result<Next, Stop> {
        let mut discussion = std::mem::take(&mut self.rare_mut().discussion);
        let Business::Formation(latest) = &mut self.replica.business else {
            return Ok(Next::Nothing);
        };
        let mut meeting = Meeting {
            team: &mut self.replica.team,
            latest,
            proviso: &mut self.replica.proviso,
            untold: &mut self.news.items,
        };
        let next = discussion.step(cx, &mut meeting, input);
        self.rare_mut().discussion = discussion;
        next
    }
}
