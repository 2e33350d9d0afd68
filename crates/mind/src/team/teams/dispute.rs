//! Conflicts about starting or ending a team plan (CONSA, figure 3: opening and closing).

use std::sync::Arc;

use consa_logic::{Stop, Strength, Term, sym};

use super::state::Teams;
use crate::context::Cx;
use crate::economy::{IMPROVING, OPENING, worth_arguing};
use crate::explain::Note;
use crate::program::{Outcome, inform, mix, word};
use crate::protocols::debate::{self, Forum, accept, defeat, evaluate, improvement, note_argument};
use crate::protocols::remedy::{best_remedy, notice_mended};
use crate::wire::{Argument, Business, Debate, JointId, Matter, Move, Replica, Stage};

/// What a member makes of a proposal to start or end a plan.
pub(crate) enum Ruling {
    Pass,
    /// It withholds its reply while the team argues.
    Hold,
    /// It keeps this contrary belief, and does not argue.
    Dissent(Term),
}

impl Teams<'_> {
    /// Evaluates the argument for a proposal, and opens a negotiation if that is called for.
    pub(crate) fn scrutinise(
        &mut self,
        cx: &mut Cx<'_>,
        id: JointId,
        theirs: &Arc<Argument>,
    ) -> Result<Ruling, Stop> {
        let negotiation = negotiation_over(&self[id].replica, theirs);
        if self.has(negotiation) {
            return Ok(Ruling::Hold);
        }
        let earlier = self.past(negotiation).map(verdict);
        if let Some(Some(is_upheld)) = earlier {
            return Ok(if is_upheld { Ruling::Pass } else { Ruling::Hold });
        }
        let joint = &mut self[id];
        let members = joint.audience(cx).len() + 1;
        let is_about_roles =
            theirs.claim.args().first() == Some(joint.head()) && theirs.data().next().is_none();
        if is_about_roles && theirs.strength == Strength::High {
            // Every holder has vouched for itself, and nothing is stronger than that.
            return Ok(Ruling::Pass);
        } else if is_about_roles {
            joint.know_roles(cx)?;
        }
        let (team, evaluation) = (joint.team(), evaluate(cx, theirs)?);
        if let (Some((claim, against)), None) = (evaluation.conflicts.first(), earlier) {
            cx.note(Note::Conflict { claim: claim.clone(), against: against.clone() });
        }
        let Some(objection) = evaluation.objections.into_iter().next() else {
            let better = improvement(cx, theirs)?;
            accept(cx, theirs)?;
            if let Some(better) = better
                && worth_arguing(cx, Some(team), IMPROVING, members, &theirs.claim)?
            {
                note_argument(cx, id, "improve", &better);
                let news = inform(word::improves(&better.claim, better.support()));
                joint.draft(
                    cx,
                    Move::Improve(better.data().cloned().collect()),
                    joint.audience(cx),
                    news,
                );
            }
            return Ok(Ruling::Pass);
        };
        // After a negotiation that came to nothing, it keeps its own belief.
        if earlier.is_some() || !worth_arguing(cx, Some(team), OPENING, members, &theirs.claim)? {
            return Ok(Ruling::Dissent(objection.claim));
        }
        let present =
            Vec::from_iter(team.members.iter().copied().filter(|&it| cx.is_present(team, it)));
        let debate =
            Debate::new(id, Matter::Proposal { epoch: joint.replica.epoch }, vec![theirs.clone()]);
        self.open_debate(
            cx,
            negotiation,
            &word::resolve_joint_conflict(&theirs.claim),
            &present,
            debate,
        );
        self.debate(cx, negotiation, debate::Input::Object(objection))?;
        Ok(Ruling::Hold)
    }

    /// Steps a negotiation's debate, and gives its result if it has one.
    pub(crate) fn debate(
        &mut self,
        cx: &mut Cx<'_>,
        id: JointId,
        input: debate::Input,
    ) -> Result<Option<Result<Term, Term>>, Stop> {
        let Business::Debate(mut debate) = std::mem::take(&mut self[id].replica.business) else {
            unreachable!("a negotiation has a debate")
        };
        let (team, about) = (self[id].team(), self.find(debate.about).map(|joint| joint.team()));
        let remedy = |cx: &Cx<'_>| match self.radar {
            Some(radar) => best_remedy(cx, radar, team, about.map_or(&[], |it| &it.members)),
            None => Ok(None),
        };
        let result = debate.step(cx, &Forum { team, about, remedy: &remedy }, input);
        self[id].replica.business = Business::Debate(debate);
        result
    }

    /// A negotiation over a constraint is needless once its breach has mended.
    pub(crate) fn watch_quarrel(&self, cx: &mut Cx<'_>, id: JointId) {
        if let (Some(debate), Some(radar)) = (self[id].replica.debate(), self.radar) {
            notice_mended(cx, radar, self[id].team(), debate);
        }
    }

    /// Whether a negotiation over a constraint must be declined, because the agent is in another.
    pub(crate) fn is_double_booked(&self, id: JointId) -> bool {
        self[id].replica.quarrel().is_some()
            && self
                .iter()
                .any(|it| it.id() != id && it.replica.quarrel().is_some() && it.start.is_committed)
    }

    /// Whether the agent is in a negotiation about starting or ending this plan.
    pub(crate) fn is_in_dispute(&self, id: JointId) -> bool {
        let mut debates = self.iter().filter_map(|joint| joint.replica.debate());
        debates.any(|debate| debate.about == id && matches!(debate.matter, Matter::Proposal { .. }))
    }

    /// The claim on which a lost leader proposed the plan, if the team has rejected it or its
    /// successor objects to it.
    pub(crate) fn rejected_grounds(
        &self,
        cx: &mut Cx<'_>,
        id: JointId,
    ) -> Result<Option<Term>, Stop> {
        let replica = &self[id].replica;
        let Some(grounds) = replica.grounds.as_ref().filter(|it| it.by != cx.me) else {
            return Ok(None);
        };
        let is_upheld = match self.past(negotiation_over(replica, grounds)).and_then(verdict) {
            Some(is_upheld) => is_upheld,
            None => evaluate(cx, grounds)?.objections.is_empty(),
        };
        Ok((!is_upheld).then(|| grounds.claim.clone()))
    }

    /// Carries the end of a negotiation over to the plan that it was about.
    pub(super) fn apply_verdict(
        &mut self,
        cx: &mut Cx<'_>,
        negotiation: &Replica,
    ) -> Result<(), Stop> {
        let Some(debate @ &Debate { matter: Matter::Proposal { epoch }, about, .. }) =
            negotiation.debate()
        else {
            return Ok(());
        };
        let (claim, agreed) = (&debate.floor[0].claim, verdict(negotiation));
        // If the debate was cut short, a proposer who had given way withdraws all the same.
        let has_given_way = debate.floor[0].by == cx.me
            && debate.floor.last().is_some_and(|last| {
                !last.is_for && (last.by == cx.me || debate.accepted.has(cx.me))
            });
        let Some(is_upheld) = agreed.or(has_given_way.then_some(false)) else { return Ok(()) };
        if is_upheld {
            return accept(cx, debate.case());
        } else if claim.split::<2>(sym!(",")).is_none() && claim.name() != Some(sym!("\\+")) {
            defeat(cx, claim)?;
        }
        let Some(joint) = self.find_mut(about).filter(|it| it.replica.epoch == epoch) else {
            return Ok(());
        };
        match &joint.replica.stage {
            Stage::Ended(end) if !end.settled => {
                joint.reopen(cx, epoch + 1)?;
                if agreed.is_none() {
                    joint.draft(cx, Move::Tell, joint.audience(cx), inform(word::withdrawn(claim)));
                }
                Ok(())
            }
            Stage::Proposed if joint.is_led_by(cx) => joint.end(
                cx,
                (Outcome::Unachievable, word::claim_rejected(claim)),
                &[],
                &joint.bindings(cx),
            ),
            _ => Ok(()),
        }
    }
}

/// All who object to one proposal open the same negotiation, so openings that cross merge.
fn negotiation_over(replica: &Replica, proposal: &Argument) -> JointId {
    let occasion =
        mix(mix(replica.team.id.0, replica.epoch.into()), replica.stage.end().is_some().into());
    JointId(mix(occasion, proposal.claim.fingerprint()))
}

/// Whether the team upheld the proposal, if it came to agree.
fn verdict(negotiation: &Replica) -> Option<bool> {
    let [_, verdict] = negotiation.stage.end()?.cause.split(word::agreed::name())?;
    Some(*verdict == word::upheld())
}
