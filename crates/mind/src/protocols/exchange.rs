//! Informing and requesting: a speaker's commitment to a mutual belief, or to a teammate's deed.

use std::sync::Arc;

use consa_logic::{Answer, Belief, Origin, Proof, Strength, Term, modal, term};

use super::hearsay::{claims, share};
use crate::context::{Cx, Site, part};
use crate::explain::Note;
use crate::program::{AgentId, Utterance, inform, word};
use crate::wire::{Argument, Content, Group, Lineage, Move, Ticket};

/// A speech act whose speaker waits for replies.
#[derive(Clone, Debug)]
pub(crate) struct Exchange {
    /// The step that waits.
    site: Site,
    utterance: Utterance,
    /// The fact told, or the action asked for.
    content: Term,
    purpose: Purpose,
    awaiting: Vec<AgentId>,
    /// Those of them who have yet to be asked, or have been told to stop.
    unasked: Vec<AgentId>,
    /// A hearer's provisional result, with the agents on whose absence it rests.
    for_now: Option<(Result<Term, Term>, Group)>,
    /// The hearers who now believe the fact, or who did the action.
    satisfied: Vec<AgentId>,
    /// A request's first failure, or else the last reply.
    result: Option<Result<Term, Term>>,
}

#[derive(Clone, Debug)]
enum Purpose {
    Tell {
        /// The facts, as sent.
        facts: Vec<Belief>,
        /// The speaker's own beliefs behind them, unless they also rest on an absence or the time.
        grounds: Option<Arc<[Term]>>,
        /// The joint commitment whose step it tells of, if any.
        within: Option<Lineage>,
        /// The argument for them, if it is open to dispute.
        case: Option<Arc<Argument>>,
    },
    Ask {
        /// Whether the action is wanted only for its effect.
        is_means: bool,
    },
}

pub(crate) enum Input {
    /// Say it, perhaps in answer to a question.
    Open { answers: Option<Ticket> },
    /// A hearer has replied.
    Reply { from: AgentId, satisfied: bool, result: Result<Term, Term> },
    /// A hearer has a result for as long as some agents do not answer.
    ForNow { from: AgentId, result: Result<Term, Term>, without: Group },
    /// A pass has come to its step.
    Tick,
    /// Its step has been dropped.
    Abandon,
}

impl Exchange {
    /// A request for an action.
    pub(crate) fn asking(
        site: Site,
        utterance: Utterance,
        action: Term,
        is_means: bool,
        hearers: Vec<AgentId>,
    ) -> Self {
        let (purpose, satisfied) = (Purpose::Ask { is_means }, Vec::new());
        Self {
            site,
            utterance,
            content: action,
            purpose,
            awaiting: hearers,
            unasked: Vec::new(),
            for_now: None,
            satisfied,
            result: None,
        }
    }

    /// The telling of some facts, which is mutual belief for as long as the `grounds` hold.
    pub(crate) fn telling(
        site: Site,
        utterance: Utterance,
        facts: Vec<Belief>,
        grounds: Option<Arc<[Term]>>,
        hearers: Vec<AgentId>,
    ) -> Self {
        let content = modal::conjoin(facts.iter().map(|belief| belief.fact.clone()));
        let purpose = Purpose::Tell { facts, grounds, within: None, case: None };
        Self { purpose, ..Self::asking(site, utterance, content, false, hearers) }
    }

    /// The telling of what the agent has proved.
    pub(crate) fn vouching(
        cx: &Cx<'_>,
        site: Site,
        utterance: Utterance,
        answer: &Answer,
        hearers: Vec<AgentId>,
    ) -> Self {
        let own = Proof::data(&answer.proofs).into_iter().filter(|it| it.origin != Origin::Given);
        let grounds = Proof::rest_on_data_alone(&answer.proofs)
            .then(|| own.map(|belief| belief.fact.clone()).collect());
        let exchange = Self::telling(site, utterance, claims(cx, &answer.proofs), grounds, hearers);
        Self { content: answer.instance.clone(), ..exchange }
    }

    /// The same telling, as a message about a joint commitment.
    pub(crate) fn within(mut self, lineage: &Lineage) -> Self {
        if let Purpose::Tell { within, .. } = &mut self.purpose {
            *within = Some(lineage.clone());
        }
        self
    }

    /// The same telling, with the argument for it.
    pub(crate) fn arguing(mut self, argument: Argument) -> Self {
        if let Purpose::Tell { case, .. } = &mut self.purpose {
            *case = Some(Arc::new(argument));
        }
        self
    }

    pub(crate) fn site(&self) -> Site {
        self.site
    }

    /// What replies quote.
    pub(crate) fn ticket(&self) -> Ticket {
        Ticket::about(self.site.path, &self.content)
    }

    pub(crate) fn utterance(&self) -> &Utterance {
        &self.utterance
    }

    /// What it tells, unless it is a request.
    pub(crate) fn news(&self) -> Option<Term> {
        self.is_telling().then(|| self.content.clone())
    }

    pub(crate) fn has_hearers(&self) -> bool {
        !self.awaiting.is_empty()
    }

    /// Gives the exchange's result, once no reply is owed. A provisional one may be followed by another.
    pub(crate) fn step(&mut self, cx: &mut Cx<'_>, input: Input) -> Option<Result<Term, Term>> {
        match input {
            Input::Open { answers } => return self.open(cx, answers),
            Input::Tick => return self.await_replies(cx),
            Input::Reply { from, satisfied, result } => self.take_reply(from, satisfied, result),
            Input::ForNow { from, result, without } => {
                if self.awaiting.contains(&from) && (result.is_err() || self.awaiting.len() == 1) {
                    self.for_now = Some((result, without));
                }
            }
            Input::Abandon => self.call_off(cx, self.awaiting.clone()),
        }
        None
    }

    fn is_telling(&self) -> bool {
        matches!(self.purpose, Purpose::Tell { .. })
    }

    /// An answer, and an act that is sent only once, are over as soon as they are said.
    fn open(&mut self, cx: &mut Cx<'_>, answers: Option<Ticket>) -> Option<Result<Term, Term>> {
        if self.is_telling() {
            cx.note(Note::Vouched { fact: modal::normalise(&self.content, cx.beliefs.owner()) });
        }
        // News waits in the radio for a hearer who does not answer. A request waits here, where it may yet be dropped.
        let is_telling = self.is_telling();
        let (to, unasked) =
            self.awaiting.iter().partition(|&&it| !cx.misses(it) || is_telling && cx.is_silent(it));
        self.unasked = unasked;
        self.say(cx, to, answers, false);
        let is_unconfirmed = answers.is_some() || cx.library.acts[self.utterance.act].best_effort;
        is_unconfirmed.then(|| {
            self.credit(cx, &self.awaiting, Strength::Low);
            Ok(self.utterance.call.clone())
        })
    }

    fn say(&self, cx: &mut Cx<'_>, mut to: Vec<AgentId>, answers: Option<Ticket>, again: bool) {
        let ticket = self.ticket();
        let content = match self.purpose {
            Purpose::Tell { ref facts, within: Some(ref lineage), .. } => {
                let news = inform(self.content.clone());
                to.retain(|&hearer| !cx.misses(hearer));
                cx.draft(lineage, Move::Turn(Some(ticket)), to, news).facts.clone_from(facts);
                return;
            }
            Purpose::Tell { ref facts, ref case, .. } => {
                let answers = answers.map(|asked| (asked, self.utterance.call.clone()));
                Content::Inform { ticket, facts: facts.clone(), answers, case: case.clone() }
            }
            Purpose::Ask { is_means } => {
                Content::Request { ticket, action: self.content.clone(), again, is_means }
            }
        };
        cx.send(to, self.utterance.clone(), content);
    }

    /// A reply that is late, repeated or unasked for does nothing.
    fn take_reply(&mut self, from: AgentId, satisfied: bool, result: Result<Term, Term>) {
        if let Some(position) = self.awaiting.iter().position(|&hearer| hearer == from) {
            self.awaiting.remove(position);
            self.for_now = None;
            self.satisfied.extend(satisfied.then_some(from));
            if !self.has_failed() {
                self.result = Some(result);
            }
        }
    }

    /// A request fails with its first hearer who does.
    fn has_failed(&self) -> bool {
        !self.is_telling() && matches!(self.result, Some(Err(_)))
    }

    fn await_replies(&mut self, cx: &mut Cx<'_>) -> Option<Result<Term, Term>> {
        // A request fails if any hearer is missing. A telling fails only if none has replied.
        if let Some(lost) = self.awaiting.extract_if(.., |hearer| cx.has_lost(*hearer)).last()
            && (!self.is_telling() || self.result.is_none())
        {
            self.result = Some(Err(cx.absence_of(lost)));
        }
        let (silent, present): (Vec<_>, Vec<_>) =
            self.awaiting.iter().partition(|&&it| cx.is_silent(it));
        let is_told = self.is_telling() && matches!(self.result, Some(Ok(_)));
        if self.has_failed() || present.is_empty() && (silent.is_empty() || is_told) {
            self.call_off(cx, self.awaiting.clone());
        } else if let Some((result, without)) = self.for_now.take() {
            cx.doubt.own.add_all(&without);
            return Some(result);
        } else if let Some(&last) =
            silent.last().filter(|_| present.is_empty() || !self.is_telling())
        {
            self.call_off(cx, present.clone());
            self.unasked.extend(present);
            // One who misses the word on a team's step finds that in the team's progress.
            if !matches!(self.purpose, Purpose::Tell { within: Some(_), .. }) {
                cx.doubt.own.add_all(&silent);
            }
            return Some(Err(cx.absence_of(last)));
        } else {
            self.wait_for(cx, present);
            return None;
        }
        match &self.purpose {
            // The speaker may have been argued out of it meanwhile.
            Purpose::Tell { case: Some(_), .. } if cx.holds(&self.content) == Ok(false) => {}
            Purpose::Tell { grounds: Some(grounds), .. } => {
                share(cx, &self.content, &self.satisfied, grounds.clone())
            }
            // With no grounds to tie it to, a mutual belief would outlast the fact. So only the hearers' belief is kept.
            _ => self.credit(cx, &self.satisfied, Strength::Medium),
        }
        self.result.take()
    }

    fn wait_for(&mut self, cx: &mut Cx<'_>, hearers: Vec<AgentId>) {
        let unasked = std::mem::take(&mut self.unasked);
        if !unasked.is_empty() {
            self.say(
                cx,
                hearers.iter().copied().filter(|it| unasked.contains(it)).collect(),
                None,
                false,
            );
        }
        cx.note_wait_on(&hearers, |cx| match self.purpose {
            Purpose::Tell { .. } => word::confirm_that(&self.content),
            _ if cx.library.is_question(cx.me, &self.content) => word::reply_to(&self.content),
            _ => self.content.clone(),
        });
        if cx.is_overdue(&hearers, self.site.at(part::TIMER), cx.settings.overdue) {
            self.say(cx, hearers, None, true);
        }
    }

    /// Takes it that these hearers believe what they were told, if it was a fact.
    fn credit(&self, cx: &mut Cx<'_>, hearers: &[AgentId], strength: Strength) {
        for &hearer in hearers.iter().filter(|_| self.is_telling()) {
            let held = word::bel(cx.name(hearer), &self.content);
            cx.believe(Belief::new(held, Origin::Concluded, cx.now).at(strength));
        }
    }

    /// Tells whoever is still at work on a request that it is no longer wanted. A question is left to be answered.
    fn call_off(&self, cx: &mut Cx<'_>, mut at_work: Vec<AgentId>) {
        if !self.is_telling() && !cx.library.is_question(cx.me, &self.content) {
            let utterance = cx.informing(term!("~", word::wants(cx.own_name(), &self.content)));
            at_work.retain(|hearer| !cx.has_lost(*hearer) && !self.unasked.contains(hearer));
            at_work.retain(|&hearer| !has_just_seen(cx, hearer, &self.content));
            cx.send(at_work, utterance, Content::Cancel { ticket: self.ticket() });
        }
    }
}

fn has_just_seen(cx: &Cx<'_>, actor: AgentId, action: &Term) -> bool {
    let deed = word::acted(cx.name(actor), action);
    let sighting = cx.reasoner().explaining().best(&deed, &deed).ok().flatten();
    sighting.is_some_and(|seen| {
        Proof::data(&seen.proofs).iter().any(|datum| cx.now.since(datum.frame) <= 1)
    })
}

#[cfg(test)]
mod tests;
