//! Disputes over the start or end of a team plan, or over a report (CONSA, figure 3: opening and closing).

use std::sync::Arc;

use consa_logic::{Belief, Frame, Stop, Strength, Term};

use super::state::Teams;
use crate::context::{Cx, Site, part};
use crate::economy::{IMPROVING, OPENING, worth_arguing};
use crate::program::{AgentId, Library, Outcome, inform, mix, word};
use crate::protocols::debate::{
    Sitting, Table, abide_by, absorb, absorb_table, contribute, improvement, note_argument,
    note_conflict,
};
use crate::protocols::hearsay::{confirm, take_word};
use crate::team::joint::doubt::wanting;
use crate::wire::{
    Argument, Business, Dispute, Group, JointId, Message, Move, Replica, Stage, Team, Ticket,
};

/// For how many round trips new observations may still be brought into a dispute.
const OBSERVING: u32 = 8;

/// Up to this many members may all open a negotiation at once.
const OPENERS: usize = 8;

/// How many verdicts on reports a chair keeps open for members who do not answer.
const POSTPONED: usize = 64;

/// What a member makes of a proposal to start or end a plan.
pub(crate) enum Ruling {
    Pass,
    /// It withholds its reply while the team argues.
    Hold,
    /// It keeps this contrary belief, and does not argue.
    Dissent(Term),
}

impl Teams<'_> {
    /// Weighs the case for a proposal, and opens a negotiation if that is called for.
    pub(crate) fn scrutinise(
        &mut self,
        cx: &mut Cx<'_>,
        id: JointId,
        case: &Arc<Argument>,
    ) -> Result<Ruling, Stop> {
        let negotiation = negotiation_over(&self[id].replica, case, cx.library);
        let earlier = self.past(negotiation).map(verdict);
        if self.has(negotiation) || earlier == Some(Some(false)) {
            return Ok(Ruling::Hold);
        }
        let (joint, end) = (&self[id], self[id].replica.stage.end());
        let is_by_roles = end.is_some_and(|end| end.is_by_roles);
        // If every holder has vouched for itself, nothing is stronger than that.
        if earlier == Some(Some(true)) || is_by_roles && case.strength == Strength::High {
            return Ok(Ruling::Pass);
        }
        // An end that is announced again is judged as things stood when it was found.
        let as_of = end
            .filter(|end| end.announcer.term > 0 || joint.replica.proviso.serial > 0)
            .map(|end| end.frame);
        let dispute = Dispute::new(
            Some((id, joint.replica.epoch)),
            case.clone(),
            as_of.unwrap_or_else(|| last_look(cx)),
        );
        if is_by_roles {
            self[id].know_own_parts(cx)?;
        }
        let (team, may_open) = (self[id].team().clone(), earlier.is_none());
        let present =
            Vec::from_iter(team.members.iter().copied().filter(|&it| cx.is_present(&team, it)));
        let ruling =
            self.weigh(cx, dispute, may_open.then_some((negotiation, &present)), Some(&team))?;
        if matches!(ruling, Ruling::Pass) {
            let better = improvement(cx, case, &present)?;
            absorb(cx, std::slice::from_ref(case));
            if let Some(better) = better
                && worth_arguing(
                    cx,
                    Some(&team),
                    IMPROVING.between(Some(better.strength), case.strength),
                    present.len(),
                    &case.claim,
                )?
            {
                note_argument(cx, id, "improve", &better);
                let (joint, news) = (&self[id], word::improves(&better.claim, better.support()));
                joint.draft(
                    cx,
                    Move::Improve(better.data().cloned().collect()),
                    joint.audience(cx),
                    inform(news),
                );
            }
        }
        Ok(ruling)
    }

    /// Opens a negotiation among some members, if the agent holds anything that could change the
    /// verdict and finds that worth saying.
    fn weigh(
        &mut self,
        cx: &mut Cx<'_>,
        dispute: Dispute,
        negotiation: Option<(JointId, &[AgentId])>,
        about: Option<&Team>,
    ) -> Result<Ruling, Stop> {
        let (mut fuller, claim) = (dispute.clone(), &dispute.case().claim);
        let replies = contribute(cx, &mut fuller)?;
        let is_restated = dispute.question().1 + cx.settings.link.round_trips(OBSERVING) < cx.now;
        let is_upheld = replies.is_empty() && !is_restated
            || Table::of(cx, &fuller).upholds(cx, dispute.question().0)?;
        if negotiation.is_some() && (about.is_some() || !replies.is_empty()) {
            note_conflict(cx, &dispute, &replies)?;
        }
        let own = replies.iter().map(|it| it.argument.strength).max();
        let talk = OPENING.between(own, dispute.case().strength);
        if let Some((id, members)) = negotiation.filter(|_| !replies.is_empty() || !is_upheld)
            && !cx.holds(&word::busy(cx.own_name()))?
            && worth_arguing(cx, about, talk, members.len(), claim)?
        {
            let head = word::resolve_joint_conflict(claim);
            self.open_negotiation(cx, id, &head, members, Business::Dispute(Box::new(dispute)));
            return Ok(Ruling::Hold);
        }
        let objection = replies.iter().find(|it| it.argument.against.is_some());
        Ok(match is_upheld {
            true => Ruling::Pass,
            false => Ruling::Dissent(
                objection
                    .map_or_else(|| word::claim_rejected(claim), |it| it.argument.claim.clone()),
            ),
        })
    }

    /// Takes a report on its speaker's word and confirms it, unless it is to be argued over first.
    pub(crate) fn hear_report(
        &mut self,
        cx: &mut Cx<'_>,
        message: &Message,
        (ticket, facts): (Ticket, &[Belief]),
        case: &Arc<Argument>,
    ) -> Result<(), Stop> {
        let dispute = Dispute::new(None, case.clone(), last_look(cx));
        let (from, id) = (
            message.from,
            JointId(mix(
                mix(ticket.number(), message.from.0.into()),
                dispute.question().1.0.into(),
            )),
        );
        let earlier = self.past(id).map(verdict);
        if earlier.is_none() && !self.has(id) {
            let mut members = [&message.to[..], &[from]].concat();
            members.sort_unstable();
            let ruling = self.weigh(cx, dispute, Some((id, &members)), None)?;
            // The bare claim may not outweigh what the agent holds, where its grounds do.
            let is_opposed =
                cx.beliefs.readings(cx.library.program.topics(&case.claim)).next().is_some();
            if matches!(ruling, Ruling::Pass) && is_opposed {
                let before = cx.beliefs.checkpoint();
                take_word(cx, from, facts);
                let is_enough = cx.holds(&case.claim)?;
                cx.beliefs.roll_back(&cx.library.program, before);
                if !is_enough {
                    absorb(cx, std::slice::from_ref(case));
                }
            }
        }
        match self.find_mut(id) {
            Some(negotiation) => negotiation.rare_mut().report = Some((from, ticket, facts.into())),
            None => answer_report(cx, (from, ticket, facts), earlier.flatten().unwrap_or(true)),
        }
        Ok(())
    }

    /// In a large team, those who would open one negotiation draw lots for how many round trips to
    /// wait. So a few open it, however many object, and the rest find that they need not.
    pub(crate) fn awaits_other_openers(&self, cx: &mut Cx<'_>, id: JointId) -> bool {
        let Replica { team, stage: Stage::Pending, business: Business::Dispute(_), .. } =
            &self[id].replica
        else {
            return false;
        };
        let luck = (mix(id.0, cx.me.0.into()).wrapping_mul(0x9e37_79b9_7f4a_7c15)).leading_zeros();
        let turns =
            team.members.len().div_ceil(OPENERS).next_power_of_two().ilog2().saturating_sub(luck);
        turns > 0
            && !cx.has_waited(self[id].site().at(part::TEST), cx.settings.link.round_trips(turns))
    }

    /// Steps the dispute, if the joint commitment has one: for its opening, or else for its step at `site`.
    pub(crate) fn sit(
        &mut self,
        cx: &mut Cx<'_>,
        id: JointId,
        site: Option<Site>,
    ) -> Result<(), Stop> {
        let Business::Dispute(dispute) = &self[id].replica.business else { return Ok(()) };
        let (mut dispute, about) =
            (dispute.clone(), dispute.about.and_then(|(plan, _)| self.find(plan)));
        let sitting = Sitting { team: self[id].team(), about: about.map(|joint| joint.team()) };
        match site {
            Some(site) => sitting.sit(cx, &mut dispute, site)?,
            None => sitting.open(cx, &mut dispute)?,
        }
        self[id].replica.business = Business::Dispute(dispute);
        Ok(())
    }

    /// Whether the agent is in a negotiation about starting or ending this plan.
    pub(crate) fn is_in_dispute(&self, id: JointId) -> bool {
        self.iter().filter_map(|joint| joint.replica.dispute()?.about).any(|(plan, _)| plan == id)
    }

    /// The claim on which the plan was proposed before, if the team has rejected it, or the agent
    /// does and has taken it over or has nobody to put it to.
    pub(crate) fn rejected_grounds(
        &self,
        cx: &mut Cx<'_>,
        id: JointId,
    ) -> Result<Option<Term>, Stop> {
        let replica = &self[id].replica;
        let Some(case) = &replica.grounds else { return Ok(None) };
        let is_upheld =
            match self.past(negotiation_over(replica, case, cx.library)).and_then(verdict) {
                Some(is_upheld) => is_upheld,
                None if case.by == cx.me && !self[id].audience(cx).is_empty() => true,
                None => {
                    let mut dispute = Dispute::new(None, case.clone(), cx.now);
                    contribute(cx, &mut dispute)?;
                    Table::of(cx, &dispute).upholds(cx, dispute.question().0)?
                }
            };
        if !is_upheld {
            cx.doubt.own = wanting(cx, replica);
        }
        Ok((!is_upheld).then(|| case.claim.clone()))
    }

    /// A member heeds a verdict as soon as it hears it. Word that the plan has been taken up again
    /// may come before word that the negotiation is closed.
    pub(super) fn heed_verdict(&self, cx: &mut Cx<'_>, id: JointId) -> Result<(), Stop> {
        let negotiation = &self[id].replica;
        match negotiation.dispute().filter(|_| verdict(negotiation).is_some()) {
            Some(dispute) if cx.is_first(self[id].site().at(part::TELL)) => {
                absorb_table(cx, dispute);
                abide_by(cx, dispute)
            }
            _ => Ok(()),
        }
    }

    /// Carries the end of a negotiation over to what it was about.
    pub(super) fn conclude_dispute(
        &mut self,
        cx: &mut Cx<'_>,
        negotiation: &Replica,
    ) -> Result<(), Stop> {
        let (Some(dispute), Some(is_upheld)) = (negotiation.dispute(), verdict(negotiation)) else {
            return Ok(());
        };
        let is_chair = negotiation.stage.end().is_some_and(|end| end.announcer.agent == cx.me);
        if let Some(joint) =
            dispute.about.and_then(|(plan, _)| self.find(plan)).filter(|_| is_chair && !is_upheld)
        {
            let mut left_out = joint.audience(cx);
            left_out.retain(|&it| {
                negotiation.team.left.has(it) || !negotiation.team.members.contains(&it)
            });
            let (step, news) = (
                Move::Verdict(Box::new(dispute.clone())),
                word::claim_rejected(&dispute.case().claim),
            );
            joint.draft(cx, step, left_out, inform(news));
        }
        let Team { members, left, declined, .. } = &negotiation.team;
        let had_no_say = |&it: &AgentId| (left.has(it) || cx.is_silent(it)) && !declined.has(it);
        let unheard = Group::from_iter(members.iter().copied().filter(had_no_say));
        if is_chair && dispute.about.is_none() && !unheard.is_empty() {
            let postponed = &mut self.record.postponed;
            postponed.drain(..postponed.len().saturating_sub(POSTPONED - 1));
            postponed.push((Arc::new(negotiation.clone()), unheard));
        }
        self.apply_verdict(cx, dispute, is_upheld)
    }

    /// Weighs a report again once a member is back who had no say in its verdict.
    pub(super) fn reweigh_reports(&mut self, cx: &mut Cx<'_>) -> Result<(), Stop> {
        if self.record.postponed.is_empty() {
            return Ok(());
        }
        let is_due = |it: &mut (_, Group)| it.1.iter().any(|&member| !cx.misses(member));
        for (earlier, _) in Vec::from_iter(self.record.postponed.extract_if(.., is_due)) {
            let id = JointId(mix(earlier.team.id.0, 1));
            if let Some(dispute) = earlier.dispute().filter(|_| self.latest(id).is_none()) {
                let dispute = Dispute::new(None, dispute.case().clone().into(), last_look(cx));
                self.weigh(cx, dispute, Some((id, &earlier.team.members)), None)?;
            }
        }
        Ok(())
    }

    pub(super) fn apply_verdict(
        &mut self,
        cx: &mut Cx<'_>,
        dispute: &Dispute,
        is_upheld: bool,
    ) -> Result<(), Stop> {
        let case = dispute.case();
        let plan = dispute
            .about
            .and_then(|(plan, epoch)| self.find_mut(plan).filter(|it| it.replica.epoch == epoch));
        if plan.is_some() || dispute.about.is_none() {
            absorb_table(cx, dispute);
        }
        if dispute.about.is_none() && !is_upheld && case.by != cx.me {
            cx.forget(&word::bel(cx.name(case.by), &case.claim));
        }
        abide_by(cx, dispute)?;
        let Some(joint) = plan else { return Ok(()) };
        match &joint.replica.stage {
            Stage::Ended(end) if !end.settled && !is_upheld => {
                joint.reopen(cx, joint.replica.epoch + 1)
            }
            Stage::Proposed if joint.is_led_by(cx) && !is_upheld => {
                // A member who does not answer might have upheld it.
                cx.doubt.own = wanting(cx, &joint.replica);
                let end = (Outcome::Unachievable, word::claim_rejected(&case.claim));
                joint.end(cx, end, &[], &joint.bindings(cx))
            }
            // Its precondition stands with other values than those proposed.
            Stage::Proposed
                if joint.is_led_by(cx) && !Table::of(cx, dispute).upholds(cx, &case.claim)? =>
            {
                joint.reopen(cx, joint.replica.epoch + 1)
            }
            _ => Ok(()),
        }
    }
}

pub(super) fn answer_report(
    cx: &mut Cx<'_>,
    (from, ticket, facts): (AgentId, Ticket, &[Belief]),
    is_upheld: bool,
) {
    if is_upheld {
        take_word(cx, from, facts);
    }
    confirm(cx, from, ticket, facts);
}

fn last_look(cx: &Cx<'_>) -> Frame {
    cx.now + cx.settings.link.round_trips(OBSERVING)
}

/// All who object to one proposal open the same negotiation, so openings that cross merge. One
/// that is made again after an outage has a negotiation of its own.
fn negotiation_over(replica: &Replica, case: &Argument, library: &Library) -> JointId {
    let (serial, end) = (replica.proviso.serial, replica.stage.end());
    let occasion = [replica.epoch, serial, end.map_or(0, |end| end.announcer.term + 1)];
    let matter = mix(replica.team.id.0, case.claim.fingerprint());
    JointId::of(occasion.into_iter().fold(matter, |id, it| mix(id, it.into())), library)
}

/// Whether the team upheld the claim, if it came to agree.
pub(super) fn verdict(negotiation: &Replica) -> Option<bool> {
    let [_, verdict, _] = negotiation.stage.end()?.cause.split(word::agreed::name())?;
    Some(*verdict == word::upheld())
}
