//! Conflicts about starting or ending a team plan (CONSA, figure 3: opening and closing).

use std::sync::Arc;

use consa_logic::{Stop, Strength, Term, sym, term};

use crate::economy::appraisal::{IMPROVING, OPENING};
use crate::interpreter::scope::mix;
use crate::interpreter::turn::Turn;
use crate::program::act::inform;
use crate::wire::argument::Argument;
use crate::wire::argument::{Debate, Matter};
use crate::wire::message::Move;
use crate::wire::replica::{End, JointId, Replica, Stage};
use crate::{Note, Outcome};

/// What a member makes of a proposal to start or end a plan.
pub(crate) enum Ruling {
    Pass,
    /// It withholds its reply while the team argues.
    Hold,
    /// It keeps this contrary belief, and does not argue.
    Dissent(Term),
}

impl Turn<'_> {
    /// Evaluates the argument for a proposal, and opens a negotiation if that is called for.
    pub(crate) fn scrutinise(
        &mut self,
        id: JointId,
        theirs: &Arc<Argument>,
    ) -> Result<Ruling, Stop> {
        let replica = &self.joint(id).replica;
        let negotiation = negotiation_over(replica, theirs);
        if self.find_joint(negotiation).is_some() {
            return Ok(Ruling::Hold);
        }
        let earlier = self.past(negotiation).map(verdict);
        if let Some(Some(is_upheld)) = earlier {
            return Ok(if is_upheld { Ruling::Pass } else { Ruling::Hold });
        }
        let members = self.audience(replica).len() + 1;
        let is_about_roles =
            theirs.claim.args().first() == Some(&replica.head) && theirs.data().next().is_none();
        if is_about_roles && theirs.strength == Strength::High {
            // Every holder has vouched for itself, and nothing is stronger than that.
            return Ok(Ruling::Pass);
        } else if is_about_roles {
            self.know_roles(id)?;
        }
        let evaluation = self.evaluate(theirs)?;
        if let (Some((claim, against)), None) = (evaluation.conflicts.first(), earlier) {
            self.note(Note::Conflict { claim: claim.clone(), against: against.clone() });
        }
        let Some(objection) = evaluation.objections.into_iter().next() else {
            let better = self.improvement(theirs)?;
            self.accept(theirs)?;
            if let Some(better) = better
                && self.worth_arguing(id, IMPROVING, members, &theirs.claim)?
            {
                self.improve(id, &better);
            }
            return Ok(Ruling::Pass);
        };
        // After a negotiation that came to nothing, it keeps its own belief.
        if earlier.is_some() || !self.worth_arguing(id, OPENING, members, &theirs.claim)? {
            return Ok(Ruling::Dissent(objection.claim));
        }
        let replica = &self.joint(id).replica;
        let team: Arc<[_]> = replica
            .members
            .iter()
            .copied()
            .filter(|&member| self.is_present(replica, member))
            .collect();
        let debate =
            Debate::new(id, Matter::Proposal { epoch: replica.epoch }, vec![theirs.clone()]);
        self.open_debate(
            negotiation,
            &term!("resolve_joint_conflict", &theirs.claim),
            team,
            debate,
        );
        self.take_floor(negotiation, objection);
        Ok(Ruling::Hold)
    }

    /// Whether the agent is in a negotiation about starting or ending this plan.
    pub(crate) fn is_in_dispute(&self, id: JointId) -> bool {
        let mut debates =
            self.state.joints.iter().filter_map(|joint| joint.replica.debate.as_deref());
        debates.any(|debate| debate.about == id && matches!(debate.matter, Matter::Proposal { .. }))
    }

    /// The claim on which a lost leader proposed the plan, if the team has rejected it or its
    /// successor objects to it.
    pub(crate) fn rejected_grounds(&mut self, id: JointId) -> Result<Option<Term>, Stop> {
        let replica = &self.joint(id).replica;
        let Some(grounds) = replica.grounds.clone().filter(|grounds| grounds.by != self.me) else {
            return Ok(None);
        };
        let is_upheld = match self.past(negotiation_over(replica, &grounds)).and_then(verdict) {
            Some(is_upheld) => is_upheld,
            None => self.evaluate(&grounds)?.objections.is_empty(),
        };
        Ok((!is_upheld).then(|| grounds.claim.clone()))
    }

    /// Accepts a claim, and gives the team better support for it.
    fn improve(&mut self, id: JointId, better: &Argument) {
        let audience = self.audience(&self.joint(id).replica);
        self.note_argument(id, "improve", better);
        let news = term!("improves", &better.claim, better.support());
        self.draft(id, Move::Improve(better.data().cloned().collect()), audience, inform(news));
    }

    /// Carries the end of a negotiation over to the plan that it was about.
    pub(crate) fn apply_verdict(&mut self, negotiation: &Replica) -> Result<(), Stop> {
        let Some(debate @ &Debate { matter: Matter::Proposal { epoch }, about, .. }) =
            negotiation.debate.as_deref()
        else {
            return Ok(());
        };
        let (claim, agreed) = (&debate.floor[0].claim, verdict(negotiation));
        // If the debate was cut short, a proposer who had given way withdraws all the same.
        let has_given_way = debate.floor[0].by == self.me
            && debate.floor.last().is_some_and(|last| {
                !last.is_for && (last.by == self.me || debate.accepted.contains(&self.me))
            });
        let Some(is_upheld) = agreed.or(has_given_way.then_some(false)) else { return Ok(()) };
        if is_upheld {
            return self.accept(debate.case());
        }
        if claim.split::<2>(sym!(",")).is_none() && claim.name() != Some(sym!("\\+")) {
            self.defeat(claim)?;
        }
        match self
            .find_joint(about)
            .filter(|joint| joint.replica.epoch == epoch)
            .map(|joint| &joint.replica.stage)
        {
            Some(Stage::Ended(end)) if !end.settled => {
                self.reopen(about, epoch + 1)?;
                if agreed.is_none() {
                    let audience = self.audience(&self.joint(about).replica);
                    self.draft(about, Move::Tell, audience, inform(term!("withdrawn", claim)));
                }
                Ok(())
            }
            Some(Stage::Proposed) if self.leads(about) => self.end(
                about,
                Outcome::Unachievable,
                term!("rejected", claim),
                &[],
                &self.joint_bindings(about),
            ),
            _ => Ok(()),
        }
    }

    /// Takes up again a plan whose end was rejected. If its roles were thought to have ended it,
    /// its body starts over.
    pub(crate) fn reopen(&mut self, id: JointId, epoch: u32) -> Result<(), Stop> {
        self.drop_denied_assumptions(id)?;
        let plan = self.joint(id).replica.head.clone();
        self.forget_roles(&plan);
        let joint = self.joint_mut(id);
        let resumes = joint.replica.stage.end().is_some_and(|end: &Arc<End>| !end.is_by_roles);
        joint.start_over(epoch, resumes);
        self.note(Note::Reopened { plan, instance: id });
        self.again = true;
        Ok(())
    }
}

/// All who object to one proposal open the same negotiation, so openings that cross merge.
fn negotiation_over(replica: &Replica, proposal: &Argument) -> JointId {
    let occasion =
        mix(mix(replica.id.0, replica.epoch.into()), replica.stage.end().is_some().into());
    JointId(mix(occasion, proposal.claim.fingerprint()))
}

/// Whether the team upheld the proposal, if it came to agree.
fn verdict(negotiation: &Replica) -> Option<bool> {
    let [_, verdict] = negotiation.stage.end()?.cause.split(sym!("agreed"))?;
    Some(*verdict == term!("upheld"))
}
