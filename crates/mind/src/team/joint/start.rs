//! Joint starts: the leader proposes, members agree, and each begins once it knows that all have.

use std::sync::Arc;

use consa_logic::{Bindings, Stop, Term, term};
use thin_vec::ThinVec;

use super::news::{Behind, Urgency};
use super::state::{Consent, Joint, Telling};
use crate::context::{Cx, part};
use crate::economy::worth_saying;
use crate::explain::Note;
use crate::program::{AgentId, Logic, inform, request, word};
use crate::protocols::debate::{case_for, restate};
use crate::protocols::hearsay::claims;
use crate::wire::{Move, Stage};

impl Joint {
    /// A plan that is due begins with no handshake if its cue is believed, or if one is not worth its cost.
    pub(crate) fn weigh_start(&mut self, cx: &mut Cx<'_>, env: &Bindings) -> Result<(), Stop> {
        if !matches!(self.replica.stage, Stage::Pending) || self.team().invited {
            return Ok(());
        }
        let is_weighed = !matches!(self.start.consent, Consent::Unconsidered);
        let is_tacit = match &self.teamwork(cx).cue {
            Some(cue) => {
                cx.note_wait(|_| word::waits_for_cue(self.head(), env.resolve(&cue.term)));
                cx.trigger(self.site().at(part::TRIGGER), cue, env)?.is_some()
            }
            None if is_weighed || self.team().members.len() == 1 => false,
            None if self.teamwork(cx).has_once => false,
            None => !worth_saying(cx, self.team(), word::start(), self.head())?,
        };
        if !is_weighed {
            self.start.consent = Consent::Undecided;
        }
        if is_tacit {
            self.replica.stage = Stage::Tacit;
        }
        Ok(())
    }

    pub(crate) fn has_decided(&self) -> bool {
        matches!(self.start.consent, Consent::Given(_) | Consent::Refused(_))
    }

    /// Whether it has been asked, and the plan waits on its answer.
    pub(crate) fn is_invited(&self) -> bool {
        self.start.invitation.is_some() && matches!(self.replica.stage, Stage::Proposed)
    }

    /// Whether it has succeeded the member who proposed the plan.
    pub(crate) fn has_inherited_proposal(&self, cx: &Cx<'_>) -> bool {
        matches!(self.replica.stage, Stage::Proposed)
            && self.is_led_by(cx)
            && self.team().lead.term > 0
    }

    /// Decides to take part, unless it has an `objection` or does not believe that it is `willing`.
    pub(crate) fn decide(
        &mut self,
        cx: &mut Cx<'_>,
        objection: Option<Term>,
        willing: Option<&Logic>,
    ) -> Result<(), Stop> {
        self.start.consent = match (objection, willing) {
            (Some(reason), _) => Consent::Refused(reason),
            (None, None) => Consent::Given(ThinVec::new()),
            (None, Some(willing)) => {
                let goal = self.bindings(cx).resolve(&willing.term);
                match cx
                    .reasoner()
                    .explaining()
                    .best(&goal, &goal)
                    .map_err(|it| willing.locate(it))?
                {
                    Some(answer) => Consent::Given(claims(cx, &answer.proofs).into()),
                    None => Consent::Refused(term!("\\+", goal.canonical())),
                }
            }
        };
        if let Consent::Refused(reason) = self.start.consent.clone() {
            self.replica.team.declined.add(cx.me);
            self.note_refusal(cx, cx.me, &reason);
            if !self.is_led_by(cx) {
                return Ok(());
            }
        }
        self.commit(cx);
        Ok(())
    }

    fn refusal(&self, cx: &Cx<'_>, member: AgentId, reason: &Term) -> Term {
        word::refused(cx.name(member), word::jointly(self.head()), reason)
    }

    pub(super) fn note_refusal(&mut self, cx: &Cx<'_>, member: AgentId, reason: &Term) {
        self.rare_mut().refusal = Some(self.refusal(cx, member, reason));
    }

    pub(crate) fn commit(&mut self, cx: &mut Cx<'_>) {
        if !std::mem::replace(&mut self.start.is_committed, true) {
            let (plan, is_outermost) = (self.head().clone(), self.team().parent.is_none());
            cx.note(Note::Committed { plan, instance: self.id(), is_outermost });
        }
    }

    /// Answers a proposal, and tells its leader of a refusal that `is_new`. Says whether the member
    /// has left the plan.
    pub(crate) fn reply(&mut self, cx: &mut Cx<'_>, is_new: bool) -> bool {
        match (self.start.invitation.take(), &self.start.consent) {
            (Some((asker, is_only_one)), Consent::Given(grounds)) => {
                let (step, asides) = (
                    Move::Agree(grounds.to_vec()),
                    grounds.iter().map(|it| it.fact.clone()).collect(),
                );
                let news = word::pwag(cx.own_name(), word::jointly(self.head()));
                self.draft(cx, step, vec![asker], inform(news)).asides = asides;
                if is_only_one || self.is_tacit() {
                    self.replica.stage = Stage::Running;
                }
                false
            }
            (invitation, Consent::Refused(reason))
                if invitation.is_some() || is_new && !self.decides(cx) =>
            {
                let asker = invitation.map_or(self.leader(), |(asker, _)| asker);
                self.refuse(cx, vec![asker], reason, self.team().invited);
                self.team().invited
            }
            _ => false,
        }
    }

    /// Says that the member will not work in the plan, and whether it `leaves` it altogether.
    pub(crate) fn refuse(&self, cx: &mut Cx<'_>, to: Vec<AgentId>, reason: &Term, leaves: bool) {
        let news = inform(self.refusal(cx, cx.me, reason));
        self.draft(cx, Move::Refuse { reason: reason.clone(), leaves }, to, news);
    }

    /// Whether the plan is due, and it falls to this member to propose it and gather the answers.
    pub(crate) fn is_to_propose(&self, cx: &Cx<'_>) -> bool {
        let is_due = match self.replica.stage {
            Stage::Pending => self.teamwork(cx).cue.is_none() || self.team().invited,
            Stage::Proposed => true,
            _ => false,
        };
        is_due && self.is_led_by(cx)
    }

    /// The leader's argument for starting is its proof of the plan's precondition.
    pub(crate) fn state_grounds(&mut self, cx: &Cx<'_>) -> Result<(), Stop> {
        if let Some(grounds) = &self.teamwork(cx).grounds {
            let case = case_for(cx, &self.bindings(cx).resolve(&grounds.term))
                .map_err(|stop| grounds.locate(stop))?;
            // A case that fell while members were absent is put again, now that they are back.
            let earlier =
                self.replica.grounds.as_ref().filter(|it| it.by == cx.me && case.is_none());
            self.replica.grounds =
                earlier.map(|it| restate(cx, it)).transpose()?.or(case).map(Arc::new);
        }
        Ok(())
    }

    pub(crate) fn propose(&mut self, cx: &mut Cx<'_>) {
        let audience = self.audience(cx);
        self.telling = Some(Telling::to(&audience));
        self.draft(cx, Move::Propose, audience, request(word::jointly(self.head())));
    }

    /// The leader begins the plan once all have answered. Gives the cause, if too few are left for it.
    pub(crate) fn gather_answers(&mut self, cx: &mut Cx<'_>) -> Option<Term> {
        let has_all = self.has_all_replies(cx, word::jpg(self.head()));
        let lack = self.lacks_quorum(cx);
        if has_all && lack.is_none() {
            self.begin(cx);
        }
        lack
    }

    fn begin(&mut self, cx: &mut Cx<'_>) {
        let agreed = std::mem::take(&mut self.start.agreed);
        if self.team().invited && !self.teamwork(cx).outlasts_absence() {
            let team = &mut self.replica.team;
            team.members
                .iter()
                .filter(|&&it| it != cx.me && !agreed.has(it))
                .for_each(|&it| team.left.add(it));
        }
        self.replica.stage = Stage::Running;
        let plan = self.head().clone();
        if self.telling.take().is_some_and(|telling| telling.hearers > 1) {
            self.news.behind = Behind::All;
            self.news.announce(word::jpg(&plan), Urgency::Owed);
        }
        let agreed = agreed.iter().map(|&member| cx.library.roster.name(member)).collect();
        cx.note(Note::Began { plan, instance: self.id(), agreed });
    }

    /// Why the leader must give the plan up for want of members, if it must.
    pub(crate) fn lacks_quorum(&self, cx: &mut Cx<'_>) -> Option<Term> {
        let team = self.team();
        let quorum = self.teamwork(cx).quorum.or(team.invited.then_some(team.members.len()))?;
        if !self.is_led_by(cx) || self.staffing.short_handed {
            return None;
        }
        cx.roles.watched.extend_from_slice(&team.members);
        if team.members.iter().filter(|&&member| cx.takes_part(team, member)).count() >= quorum {
            return None;
        }
        let lost = team.members.iter().find(|&&member| cx.misses(member));
        let cause = lost.map(|&member| cx.absence_of(member));
        let silent = cx.silent_among(&team.members);
        cx.doubt.own.add_all(&silent);
        Some(cause.or_else(|| self.rare().refusal.clone()).unwrap_or_else(word::too_few))
    }

    /// The members of a sub-team are whoever holds its role, and that may change.
    pub(crate) fn set_members(&mut self, cx: &Cx<'_>, members: &Arc<[AgentId]>, call: &Term) {
        if Arc::ptr_eq(&self.team().members, members) {
            return;
        }
        let before = std::mem::replace(&mut self.replica.team.members, members.clone());
        if !self.is_reached() || before == *members {
            return;
        }
        if let Some(telling) = &mut self.telling {
            telling.awaiting.retain(|hearer| members.contains(hearer));
        }
        for &newcomer in members.iter().filter(|member| !before.contains(member)) {
            match self.replica.stage {
                // The newcomer has not agreed, so the proposal is made again.
                Stage::Proposed => self.telling = None,
                Stage::Tacit | Stage::Running if self.is_led_by(cx) => {
                    self.news.behind = Behind::All;
                    self.announce_progress(word::joins(cx.name(newcomer), call.canonical()));
                }
                _ => {}
            }
        }
    }
}
