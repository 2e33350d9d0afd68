//! Joint ends: whoever finds a plan over is committed to making that mutually believed (PWAG).

use std::sync::Arc;

use consa_logic::{Bindings, Proof, Stop, Term, term};

use super::leader::EARSHOT;
use super::state::{Joint, LastWord, Telling};
use super::warrants::forget_roles;
use crate::context::{Cx, part};
use crate::economy::{occasion_bindings, worth_announcing};
use crate::explain::{Ground, Note, Reason};
use crate::program::{AgentId, Outcome, PlanKind, inform, word};
use crate::protocols::debate::make_case;
use crate::wire::{Ballot, End, Group, Move, Phase, Stage};

/// In a larger team than this, a follower who finds an end has the leader announce it.
const MOST_WHO_TELL_ALL: usize = 16;

/// An end from which the team may move on.
pub(crate) struct Closing {
    pub(crate) end: Arc<End>,
    /// Whether the others have yet to be told that they may.
    pub(crate) is_news: bool,
}

impl Joint {
    /// Ends it on this member's own finding. With no `proofs`, that follows from the plan's body.
    pub(crate) fn end(
        &mut self,
        cx: &mut Cx<'_>,
        (outcome, cause): (Outcome, Term),
        proofs: &[Arc<Proof>],
        env: &Bindings,
    ) -> Result<(), Stop> {
        let result = env.resolve(&cx.library.plans[self.team().plan].head).canonical();
        let (teamwork, has_audience) = (self.teamwork(cx), cx.has_audience(self.team()));
        let last_word = self.ending.last_word.take().filter(|_| proofs.is_empty()).map(|it| *it);
        let speaks = match &last_word {
            _ if !has_audience => Some(false),
            Some(LastWord::Seen(deed)) => {
                cx.note(Note::Assumed {
                    plan: result.clone(),
                    instance: self.id(),
                    about: deed.clone(),
                });
                Some(false)
            }
            _ if self.is_observed(cx, outcome, &cause)? => Some(false),
            _ => {
                let news = (&cause, proofs.iter().map(|proof| proof.strength).min());
                worth_announcing(cx, self.team(), self.site(), outcome.term(), news)?
            }
        };
        // While it waits to see whether they know, its own work has stopped.
        let Some(speaks) = speaks else { return Ok(()) };
        let argument = match proofs {
            _ if teamwork.basic => None,
            [] => self.argument_from_roles(cx, outcome),
            _ => Some(make_case(cx, &cause, cause.clone(), proofs)?),
        };
        let (argument, is_by_roles) = (argument.map(Arc::new), proofs.is_empty());
        let without =
            if teamwork.outlasts_absence() { cx.doubt.own.clone() } else { Group::default() };
        self.replica.proviso.rest_on(&without);
        let (resumes, found) = (self.replica.stage.phase(), finding(cx, outcome, cause, result));
        let mut end = End { argument, is_by_roles, settled: !speaks, without, resumes, ..found };
        if speaks || !has_audience {
            end = self.leave_open(cx, &end).unwrap_or(end);
        }
        // A failed repair is told of as the failure of its role.
        if !has_audience && teamwork.kind != PlanKind::Repair && end.is_firm() {
            cx.note(Note::Unheard { plan: end.result.clone(), outcome, cause: end.cause.clone() });
        }
        cx.because(|_| Reason::new(Ground::Over, end.news()).proved_by(proofs));
        if !self.has_decided() {
            // A plan that is over when it falls due is taken on and ended at once.
            self.commit(cx);
        }
        match !proofs.is_empty() && !end.settled && self.tells_through_leader(cx) {
            true => self.hand_in(cx, end),
            false => self.announce_end(cx, end, last_word),
        }
        Ok(())
    }

    /// Whether the team is so large that, if many saw an end at once, their all telling all would swamp it.
    fn tells_through_leader(&self, cx: &Cx<'_>) -> bool {
        self.team().members.len() > MOST_WHO_TELL_ALL
            && matches!(self.replica.stage, Stage::Running)
            && !self.is_led_by(cx)
            && cx.is_present(self.team(), self.leader())
            && !cx.settings.link.broadcast
    }

    /// Leaves an end for the leader to announce. If that goes missing, the member announces it after all.
    fn hand_in(&mut self, cx: &mut Cx<'_>, end: End) {
        self.draft(cx, Move::Report, vec![self.leader()], inform(end.news()));
        let end = End { announcer: Ballot::first(self.leader()), ..end };
        (self.telling, self.replica.stage) = (None, Stage::Ended(Arc::new(end)));
        cx.walk_again();
    }

    /// The same end, left open to the members who do not answer, if that changes it. They might
    /// have evidence against it, or have come to a better end themselves.
    fn leave_open(&mut self, cx: &Cx<'_>, end: &End) -> Option<End> {
        let team = self.team();
        let is_new = |it: &AgentId| !team.left.has(*it) && !end.without.has(*it);
        let mut without =
            Group::from_iter(cx.silent_among(&team.members).iter().copied().filter(is_new));
        let may_differ =
            end.outcome != Outcome::Achieved || !end.is_by_roles && end.argument.is_some();
        if without.is_empty() || !may_differ || !end.stands() || self.teamwork(cx).basic {
            return None;
        }
        without.add_all(&end.without);
        self.replica.proviso.rest_on(&without);
        Some(End { without, is_unheard: true, ..end.clone() })
    }

    /// Whether all are believed to see this end for themselves.
    fn is_observed(&self, cx: &mut Cx<'_>, outcome: Outcome, cause: &Term) -> Result<bool, Stop> {
        let Some(observed) = &self.teamwork(cx).observed else { return Ok(false) };
        let mut env = occasion_bindings(cx, self.team(), &outcome.term(), cause);
        let is_observed = observed.bind(cx.reasoner(), &mut env)?;
        if is_observed {
            cx.note(Note::Assumed {
                plan: self.head().clone(),
                instance: self.id(),
                about: cause.clone(),
            });
        }
        Ok(is_observed)
    }

    /// Takes an end as this member's to make known.
    fn announce_end(&mut self, cx: &mut Cx<'_>, end: End, last_word: Option<LastWord>) {
        let (audience, speaks, news) = (self.audience(cx), !end.settled, end.news());
        self.telling = speaks.then(|| Telling::to(&audience));
        self.replica.stage = Stage::Ended(Arc::new(end));
        match last_word {
            _ if !speaks => {}
            Some(LastWord::Told(step, facts)) => {
                let draft = self.draft(cx, Move::End, audience, inform(step));
                (draft.facts, draft.asides) = (facts, vec![news]);
            }
            _ => drop(self.draft(cx, Move::End, audience, inform(news))),
        }
        cx.walk_again();
    }

    /// Its proposer no longer wants it, and owes the others that news.
    pub(crate) fn withdraw(&mut self, cx: &mut Cx<'_>) {
        if self.replica.stage.provisional_end().is_some() {
            self.take_back(cx);
        }
        if !self.has_ended() {
            let unwanted = term!("~", word::wants(cx.own_name(), self.head()));
            let end = finding(cx, Outcome::Irrelevant, unwanted, self.head().clone());
            let end = self.leave_open(cx, &end).unwrap_or(end);
            self.announce_end(cx, end, None);
        }
    }

    /// Waits until the end is mutually believed.
    pub(crate) fn await_closing(&mut self, cx: &mut Cx<'_>) -> Option<Closing> {
        let end = self.replica.stage.end().expect("the plan has ended").clone();
        let (announcer, question, site) =
            (end.announcer.agent, word::over(self.head()), self.site());
        let (next, has_told) = (end.announcer.next(cx.me), self.telling.is_some());
        if !self.has_all_replies(cx, question.clone()) {
            return None;
        } else if !end.settled
            && (announcer == cx.me && !has_told || !cx.is_present(self.team(), announcer))
        {
            // Either contact has reopened it, or nobody knows whom a lost announcer had told.
            let end = End { announcer: next, ..(*end).clone() };
            let end = self.leave_open(cx, &end).unwrap_or(end);
            self.announce_end(cx, end, None);
        } else if announcer == cx.me
            || end.settled
            || cx.gives_up_on(
                &[announcer],
                site.at(announcer.0),
                cx.settings.overdue.saturating_mul(EARSHOT),
            )
        {
            let open = if end.settled { None } else { self.leave_open(cx, &end) };
            let end = open.map_or(end, |open| Arc::new(End { announcer: next, ..open })).settle();
            let is_news = self.telling.as_ref().is_some_and(|it| it.hearers > 1);
            self.replica.stage = Stage::Ended(end.clone());
            return Some(Closing { end, is_news });
        } else {
            cx.note_wait_on(&[announcer], |_| word::confirm_that(&question));
            if cx.is_overdue(
                &[announcer],
                site.at(part::TIMER).at(announcer.0),
                cx.settings.overdue,
            ) {
                self.ask(cx, vec![announcer], question);
            }
        }
        None
    }

    /// Takes back all that is provisional in it.
    pub(crate) fn take_back(&mut self, cx: &mut Cx<'_>) {
        if self.replica.stage.provisional_end().is_some() {
            (self.telling, self.ending.unconfirmed, self.ending.dissents) = (None, None, false);
        }
        self.replica.withdraw();
        self.reasons.news_from = None;
        self.rare_mut().searches.clear();
        self.news.frontier.clear();
        self.leave_behind(cx);
    }

    /// Takes it up again, since the team has rejected its end. If its roles were thought to have
    /// ended it, its body starts over.
    pub(crate) fn reopen(&mut self, cx: &mut Cx<'_>, epoch: u32) -> Result<(), Stop> {
        self.drop_denied_assumptions(cx)?;
        forget_roles(cx, self.head());
        if self.replica.stage.end().is_none_or(|end| end.is_by_roles) {
            (self.replica.progress, self.news.frontier, self.staffing.engaged) = Default::default();
        }
        (self.replica.epoch, self.replica.stage) = (epoch, Stage::Running);
        // The last word was of the end, which is no reason for the work that follows.
        self.reasons.news_from = None;
        (self.telling, self.ending.unconfirmed, self.ending.dissents) = (None, None, false);
        cx.note(Note::Reopened { plan: self.head().clone(), instance: self.id() });
        cx.walk_again();
        Ok(())
    }
}

/// An end that the agent finds now, has no argument for, and has yet to make known.
fn finding(cx: &Cx<'_>, outcome: Outcome, cause: Term, result: Term) -> End {
    let (frame, announcer) = (cx.now, Ballot::first(cx.me));
    End {
        outcome,
        cause,
        result,
        argument: None,
        is_by_roles: false,
        frame,
        announcer,
        settled: false,
        without: Group::default(),
        resumes: Phase::Running,
        is_unheard: false,
    }
}
