//! Keeping watch on a leader, and succeeding one who is lost.

use consa_logic::Term;

use super::news::{Behind, Urgency};
use super::post::Survey;
use super::state::Joint;
use crate::context::{Cx, part};
use crate::explain::{Ground, Note};
use crate::program::{AgentId, mix, word};
use crate::wire::{Ballot, Stage};

/// How many times `overdue` a member waits for word from one who cannot be probed.
pub(super) const EARSHOT: u32 = 15;

impl Joint {
    /// A nested plan has its parent's leader, and needs no succession of its own.
    pub(crate) fn inherit_leader(&mut self, lead: Ballot) {
        if !self.is_reached() && self.team().lead.term == 0 || self.team().lead < lead {
            (self.replica.team.lead, self.led_by) = (lead, Some(lead));
        }
    }

    /// If the leader is gone, the first member who is not takes the next term.
    pub(crate) fn succeed_leader(&mut self, cx: &mut Cx<'_>) {
        let (team, mut lead) = (self.team(), self.team().lead);
        if !team.members.contains(&lead.agent) || !cx.is_present(team, lead.agent) {
            let successor = team.members.iter().copied().find(|&it| cx.is_present(team, it));
            lead = lead.next(successor.unwrap_or(cx.me));
        }
        self.replica.team.lead = lead;
        let before = self.led_by.replace(lead);
        if lead.agent != cx.me {
            self.telling = None;
        } else if lead.term > 0 && before.is_none_or(|before| before.agent != cx.me) {
            let plan = self.head().clone();
            self.news.behind = Behind::All;
            self.news.announce(word::leads(cx.own_name(), &plan), Urgency::Weigh);
            let mark = cx.trail.mark();
            if let Some(last) = before.filter(|it| cx.misses(it.agent)) {
                let absence = cx.absence_of(last.agent);
                cx.because(|cx| cx.proving(Ground::Found, &absence, &absence));
            }
            cx.note(Note::Succeeded { plan, instance: self.id(), term: lead.term });
            cx.trail.back_to(mark, true);
        }
    }

    /// Whether the leader can be sure that no teammate holds a role which it knows nothing of. A
    /// successor asks them all, and waits even for those who do not answer.
    pub(crate) fn knows_all_casts(&self, cx: &mut Cx<'_>) -> bool {
        let team = self.team();
        let followers = self.rare().followers.as_ref().filter(|(lead, _)| *lead == team.lead);
        let is_unheard = |&it: &AgentId| {
            it != cx.me
                && !cx.has_lost(it)
                && !team.left.has(it)
                && followers.is_none_or(|(_, all)| !all.has(it))
        };
        let mut unheard = Vec::from_iter(team.members.iter().copied().filter(is_unheard));
        if team.lead.term == 0 || unheard.is_empty() {
            return true;
        }
        cx.note_wait_on(&unheard, |_| word::give_word(self.head()));
        cx.roles.watched.extend_from_slice(&unheard);
        unheard.retain(|&member| !cx.misses(member));
        let site = self.site().at(part::FITNESS).at(team.lead.term);
        if cx.is_overdue(&unheard, site, self.overdue(cx)) | cx.is_first(site.at(part::NOTE)) {
            self.ask(cx, unheard, word::over(self.head()));
        }
        false
    }

    /// A follower that has long had no word asks its leader. The next in line asks first, so
    /// that one question usually finds a loss; a follower that is busy hardly asks at all.
    /// Gives a cause, if the follower is to give the plan up.
    pub(crate) fn mind_leader(&self, cx: &mut Cx<'_>, survey: &Survey) -> Option<Term> {
        let (team, stage, leader) = (self.team(), &self.replica.stage, self.leader());
        if leader == cx.me {
            return None;
        }
        let deputy = team.members.iter().find(|&&it| it != leader && cx.is_present(team, it));
        let slack: u32 = match stage {
            _ if survey.has_child => 0,
            Stage::Tacit if !survey.waiting => 0,
            Stage::Running if !survey.waiting => 8,
            _ if deputy == Some(&cx.me) => 2,
            _ => 4,
        };
        let has_begun = matches!(stage, Stage::Running | Stage::Tacit);
        let is_cued = matches!(stage, Stage::Pending) && self.teamwork(cx).cue.is_some();
        if (survey.waiting || !has_begun) && !survey.has_child && !is_cued {
            cx.note_wait_on(&[leader], |_| word::give_word(self.head()));
        }
        let patience = match self.patience(cx) {
            0 => 0,
            patience => patience.max(survey.patience),
        };
        // The timer starts afresh with each word from the leader.
        let site =
            self.site().at(part::TIMER).at(self.heard_at.0).at(mix(leader.0.into(), slack.into()));
        // Half as long again as the leader waits, so that its own questions come first.
        if cx.is_overdue(
            &[leader],
            site,
            patience.saturating_mul(slack).saturating_mul(3).div_ceil(4),
        ) {
            self.ask(cx, vec![leader], word::over(self.head()));
        }
        // The prelude's plans are short, so one that seems to go on has ended unheard.
        (self.teamwork(cx).basic
            && cx.gives_up_on(&[leader], site, cx.settings.overdue.saturating_mul(EARSHOT)))
        .then(|| word::absent(cx.name(leader)))
    }

    /// For the same reason, a leader gives up one of the prelude's plans that waits on and on for word.
    pub(crate) fn is_unheard(&self, cx: &mut Cx<'_>) -> bool {
        self.teamwork(cx).basic
            && self.is_led_by(cx)
            && cx.settings.link.broadcast
            && cx.gives_up_on(
                &self.audience(cx),
                self.site().at(part::WORK),
                cx.settings.overdue.saturating_mul(EARSHOT),
            )
    }
}
