//! The step `confer(Job)`: acknowledging group messages and, as initiator, issuing them.

use std::collections::BTreeMap;
use std::sync::Arc;

use consa_logic::{Stop, Term};
use thin_vec::ThinVec;

use crate::context::{Cx, Site, part};
use crate::explain::Note;
use crate::program::{AgentId, Outcome, inform, mix, word};
use crate::wire::{Entry, GroupMessage, Move, Proviso, Reading, Serial, Team};

/// What a member keeps to itself about a discussion.
#[derive(Clone, Debug, Default)]
pub(crate) struct Discussion {
    /// What it last announced as initiator, or acknowledged.
    spoken_of: Option<Reading>,
    /// Each member's latest acknowledgement, with its bid to be initiator.
    acknowledged: BTreeMap<AgentId, (Reading, Option<f64>)>,
    /// The group message whose knowledge it last put in the log, and whether all had acknowledged it.
    noted: Option<(Serial, bool)>,
}

/// What the members of a discussion keep in step.
pub(crate) struct Meeting<'m> {
    pub(crate) team: &'m mut Team,
    pub(crate) latest: &'m mut Arc<GroupMessage>,
    pub(crate) proviso: &'m mut Proviso,
    /// What the member has yet to tell the team.
    pub(crate) untold: &'m mut ThinVec<Term>,
}

pub(crate) enum Input<'i> {
    /// A pass has come to the step, for this job.
    Tick(Site, &'i Term),
    /// The stage that was asked for is over, with its result or the cause of its failure.
    Staged { job: &'i Term, knowers: &'i [AgentId], result: Result<Term, Term> },
    /// The initiator has read the group message out again, for want of this member's acknowledgement.
    Reminded,
    /// A member has acknowledged one, perhaps with a bid.
    Acknowledged(AgentId, Reading, Option<f64>),
}

/// What the discussion needs of the agent.
#[derive(Debug)]
pub(crate) enum Next {
    Nothing,
    /// To wait on the initiator.
    Follow,
    /// To work at a stage, whose result is the call's one variable, and then say how it went.
    Stage {
        site: Site,
        call: Term,
        knowers: Vec<AgentId>,
    },
    /// To end the plan, for this cause.
    End(Outcome, Term),
}

impl Discussion {
    pub(crate) fn step(
        &mut self,
        cx: &mut Cx<'_>,
        meeting: &mut Meeting<'_>,
        input: Input<'_>,
    ) -> Result<Next, Stop> {
        match input {
            Input::Tick(site, job) => return self.confer(cx, meeting, site, job),
            Input::Staged { job, knowers, result } => {
                return Ok(meeting.go_on(cx, job, knowers, result));
            }
            Input::Reminded => self.spoken_of = None,
            Input::Acknowledged(from, reading, bid) => {
                _ = self.acknowledged.insert(from, (reading, bid))
            }
        }
        Ok(Next::Nothing)
    }

    fn confer(
        &mut self,
        cx: &mut Cx<'_>,
        meeting: &mut Meeting<'_>,
        site: Site,
        job: &Term,
    ) -> Result<Next, Stop> {
        let latest = meeting.latest.clone();
        let reading @ ((number, issuer), lead) = (latest.serial, meeting.team.lead);
        latest.settled.iter().for_each(|entry| cx.reflect(word::minuted(job, &entry.fact)));
        for entry in latest.settled.iter().filter(|_| self.spoken_of != Some(reading)) {
            cx.conclude(word::recalled(job, &entry.fact));
        }
        self.note_knowledge(cx, meeting, None);
        // Nobody can hold a later group message than the first initiator's blank one.
        let is_opening = number == 0 && lead.term == 0;
        let is_unspoken = self.spoken_of.replace(reading) != Some(reading) && !is_opening;
        if !cx.leads(meeting.team) {
            if is_unspoken {
                meeting.acknowledge(cx, job)?;
            }
            return Ok(Next::Follow);
        }
        // Whatever is settled or tried without a member is thought through again once it is back.
        meeting.proviso.rest_on(&cx.silent_among(&meeting.team.members));
        if latest.restarts < meeting.proviso.serial {
            let (serial, restarts) = ((number + 1, lead), meeting.proviso.serial);
            let blank = GroupMessage::first(latest.attempt, lead);
            meeting.issue(cx, GroupMessage { serial, restarts, news: word::start_over(), ..blank });
            return Ok(Next::Nothing);
        }
        let site = site.at(number).at(mix(issuer.term.into(), lead.term.into()));
        let has_replied =
            |it: &AgentId| self.acknowledged.get(it).is_some_and(|it| it.0 == reading);
        let (mut knowers, mut silent): (Vec<_>, Vec<_>) =
            cx.audience(meeting.team).into_iter().partition(has_replied);
        silent.retain(|&member| cx.takes_part(meeting.team, member) && !is_opening);
        cx.note_wait_on(&silent, |_| word::acknowledge_news(job));
        let is_overdue = cx.is_overdue(&silent, site.at(part::TIMER), cx.settings.overdue);
        if is_unspoken || is_overdue {
            meeting.read_out(cx, &latest, (!is_unspoken).then(|| silent.clone()));
        }
        if !silent.is_empty() {
            return Ok(Next::Nothing);
        }
        knowers.push(cx.me);
        knowers.sort_unstable();
        self.note_knowledge(cx, meeting, Some(&knowers));
        // Bids are weighed once for each group message. One who has just been handed the place keeps
        // it for a stage, so that bids which keep changing cannot hold the discussion up.
        if cx.is_first(site.at(part::NOTE))
            && latest.appoints != Some(lead)
            && !is_opening
            && let Some(heir) = self.best_bidder(cx, job, &knowers)?.filter(|&it| it != cx.me)
        {
            meeting.hand_over(cx, heir, &knowers);
            return Ok(Next::Nothing);
        }
        let tried = Term::list(latest.tried.clone());
        let call = word::stage(job, latest.results(), tried, Term::Var(0));
        Ok(Next::Stage { site, call, knowers })
    }

    /// The highest bidder; of equals, the earliest agent.
    fn best_bidder(
        &self,
        cx: &Cx<'_>,
        job: &Term,
        knowers: &[AgentId],
    ) -> Result<Option<AgentId>, Stop> {
        let own = candidacy(cx, job)?;
        let bid =
            |&it: &AgentId| Some((if it == cx.me { own } else { self.acknowledged[&it].1 }?, it));
        let best = knowers.iter().rev().filter_map(bid).max_by(|a, b| a.0.total_cmp(&b.0));
        Ok(best.map(|(_, member)| member))
    }

    /// Logs how deeply the member knows each settled fact to be known: as the group message says, or
    /// one deeper if it is the initiator and the `knowers` have acknowledged that.
    fn note_knowledge(
        &mut self,
        cx: &mut Cx<'_>,
        meeting: &Meeting<'_>,
        knowers: Option<&[AgentId]>,
    ) {
        let now = Some((meeting.latest.serial, knowers.is_some()));
        if self.noted >= now {
            return;
        }
        self.noted = now;
        for entry in &meeting.latest.settled {
            let Entry { fact, depth, among } =
                knowers.map_or_else(|| entry.clone(), |knowers| entry.deepened(knowers));
            let among = among.iter().map(|&agent| cx.library.roster.name(agent)).collect();
            cx.note(Note::Knows { fact, depth, among, instance: meeting.team.id });
        }
    }
}

impl Meeting<'_> {
    /// After a stage, the initiator settles its result, falls back to the stage before, or ends.
    fn go_on(
        &mut self,
        cx: &mut Cx<'_>,
        job: &Term,
        knowers: &[AgentId],
        result: Result<Term, Term>,
    ) -> Next {
        let (latest, lead) = (&**self.latest, self.team.lead);
        let next = match result {
            Ok(next) => match (next.split(word::settle::name()), next.split(word::act::name())) {
                (Some([fact]), _) if fact.is_ground() => {
                    let mut next = latest.next(lead, knowers, fact.clone());
                    next.settled.push(Entry {
                        fact: fact.clone(),
                        depth: 0,
                        among: Arc::default(),
                    });
                    next
                }
                (_, Some([team, plan])) => {
                    let formed = word::formed(job, cx.own_name(), team, plan);
                    return Next::End(Outcome::Achieved, formed);
                }
                _ => return Next::End(Outcome::Unachievable, word::cannot(next)),
            },
            Err(cause) => {
                // That an earlier stage has nothing else to offer is not the reason to give.
                let earlier = latest.trouble.clone().filter(|_| cause == word::nothing_new());
                let cause = earlier.unwrap_or(cause);
                let Some(last) = latest.settled.last() else {
                    return Next::End(Outcome::Unachievable, cause);
                };
                let mut next = latest.next(lead, knowers, word::reconsider(&last.fact, &cause));
                next.settled.pop();
                next.tried.push(latest.results());
                GroupMessage { trouble: Some(cause), ..next }
            }
        };
        self.issue(cx, next);
        Next::Nothing
    }

    fn hand_over(&mut self, cx: &mut Cx<'_>, heir: AgentId, knowers: &[AgentId]) {
        let (lead, news) = (self.team.lead, word::initiator(cx.name(heir)));
        let next = GroupMessage {
            appoints: Some(lead.next(heir)),
            ..self.latest.next(lead, knowers, news)
        };
        self.read_out(cx, &next, None);
        self.team.lead = lead.next(heir);
        self.issue(cx, next);
    }

    fn issue(&mut self, cx: &mut Cx<'_>, next: GroupMessage) {
        *self.latest = Arc::new(next);
        cx.walk_again();
    }

    /// Says a group message to all, or again to some. If an earlier initiator issued it, this one
    /// says only that it now leads.
    fn read_out(
        &mut self,
        cx: &mut Cx<'_>,
        message: &GroupMessage,
        again_to: Option<Vec<AgentId>>,
    ) {
        let step = Move::GroupMessage { again: again_to.is_some() };
        let to = again_to.unwrap_or_else(|| cx.audience(self.team));
        let leads = word::leads(cx.own_name(), &self.team.head);
        self.untold.retain(|news| *news != leads);
        let news = if message.serial.1 == self.team.lead { message.news.clone() } else { leads };
        cx.draft(&[self.team.id], step, to, inform(news));
    }

    fn acknowledge(&self, cx: &mut Cx<'_>, job: &Term) -> Result<(), Stop> {
        let (latest, lead) = (&self.latest, self.team.lead);
        let bid = if latest.appoints == Some(lead) { None } else { candidacy(cx, job)? };
        let step = Move::Acknowledge((latest.serial, lead), bid);
        let heard = inform(word::bel(cx.own_name(), &latest.news));
        let draft = cx.draft(&[self.team.id], step, vec![lead.agent], heard);
        draft.asides.extend(bid.map(|bid| word::candidacy(job, bid)));
        Ok(())
    }
}

/// The agent's bid to be the initiator.
fn candidacy(cx: &Cx<'_>, job: &Term) -> Result<Option<f64>, Stop> {
    Ok(cx.value_of(word::candidacy(job, Term::Var(0)))?.and_then(|bid| bid.as_f64()))
}
