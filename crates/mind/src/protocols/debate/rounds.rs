//! The argumentation stage of a dispute (CONSA, figure 3, step 3).
//!
//! The negotiation's leader is the chair. It puts the table to the members, and each answers it
//! alone, with what it has to add or by accepting. So a round costs two messages a member. When
//! all have accepted one table, the verdict is whatever stands on it. No datum is tabled twice,
//! so that comes about.

use consa_logic::{Bound, Reasoner, Stop, Term, term};

use super::evaluate::absorb_table;
use super::graph::Graph;
use super::moves::{Reply, contribute};
use super::table::Table;
use super::toulmin::note_argument;
use crate::context::{Cx, Site, part};
use crate::economy::{CONTINUING, worth_arguing};
use crate::program::{AgentId, inform, word};
use crate::wire::{Dispute, Move, Team};

/// Where a dispute is held.
pub(crate) struct Sitting<'s> {
    /// The negotiation's team.
    pub(crate) team: &'s Team,
    /// The team of the plan that it is about, if that is in hand.
    pub(crate) about: Option<&'s Team>,
}

impl Sitting<'_> {
    /// The opener says what it has, which it has found worth saying already.
    pub(crate) fn open(&self, cx: &mut Cx<'_>, dispute: &mut Dispute) -> Result<(), Stop> {
        let (replies, mark) = (contribute(cx, dispute)?, cx.trail.mark());
        self.say(cx, dispute, &replies, &cx.audience(self.team));
        cx.trail.back_to(mark, true);
        dispute.note_answer(cx.me, dispute.edition());
        Ok(())
    }

    /// A pass has come to the step `argue`. The chair believes `agreed/3` once there is a verdict.
    pub(crate) fn sit(
        &self,
        cx: &mut Cx<'_>,
        dispute: &mut Dispute,
        site: Site,
    ) -> Result<(), Stop> {
        let (called, mut edition) = (dispute.answer_of(cx.me), dispute.edition());
        if !cx.leads(self.team) {
            if called != Some(edition) {
                let (replies, chair) = (self.answer(cx, dispute)?, [self.team.leader()]);
                self.say(cx, dispute, &replies, &chair);
                if replies.is_empty() {
                    let news = upshot(cx, dispute)?;
                    cx.draft(&[self.team.id], Move::Report, chair.into(), inform(news));
                }
            }
            return Ok(());
        }
        let members =
            Vec::from_iter(cx.taking_part(self.team).into_iter().filter(|&it| it != cx.me));
        let has_answered =
            |&it: &AgentId| dispute.answer_of(it).map(|it| it.0) >= called.map(|it| it.0);
        // The word to begin puts the table to them, with whatever the openings that crossed have added.
        let is_beginning =
            cx.is_first(site.at(part::COUNT)) && members.len() > 1 && self.team.lead.term == 0;
        let mut replies = None;
        if called != Some(edition) && (is_beginning || members.iter().all(has_answered)) {
            (replies, edition) = (Some(self.answer(cx, dispute)?), dispute.edition());
        }
        let mut unheard = Vec::from_iter(
            members.into_iter().filter(|&it| dispute.answer_of(it) != Some(edition)),
        );
        match replies {
            _ if unheard.is_empty() && dispute.answer_of(cx.me) == Some(edition) => {
                return self.close(cx, dispute, site);
            }
            Some(replies) if replies.is_empty() && is_beginning => {}
            Some(replies) if replies.is_empty() => {
                let news = upshot(cx, dispute)?.args()[0].clone();
                cx.draft(
                    &[self.team.id],
                    Move::Report,
                    unheard.clone(),
                    inform(word::sums_up(news)),
                );
            }
            Some(replies) => self.say(cx, dispute, &replies, &unheard),
            None if called == Some(edition) => {}
            None => {
                unheard.retain(|&it| dispute.answer_of(it).map(|it| it.0) < called.map(|it| it.0))
            }
        }
        let (claim, round) =
            (&dispute.case().claim, dispute.answer_of(cx.me).unwrap_or_default().1);
        cx.note_wait_on(&unheard, |_| word::say_whether(claim));
        if cx.is_overdue(&unheard, site.at(part::TIMER).at(round), cx.settings.overdue) {
            cx.ask(&[self.team.id], unheard, word::accepted(claim));
        }
        Ok(())
    }

    /// Takes in the table, and adds to it what is worth saying.
    fn answer(&self, cx: &mut Cx<'_>, dispute: &mut Dispute) -> Result<Vec<Reply>, Stop> {
        let mut fuller = dispute.clone();
        let mut replies = contribute(cx, &mut fuller)?;
        let (claim, members) = (&dispute.case().claim, self.team.members.len());
        let own = replies.iter().map(|it| it.argument.strength).max();
        let talk = CONTINUING.between(own, dispute.case().strength);
        if !replies.is_empty()
            && !cx.holds(&word::busy(cx.own_name()))?
            && worth_arguing(cx, self.about, talk, members, claim)?
        {
            *dispute = fuller;
        } else {
            replies.clear();
        }
        dispute.note_answer(cx.me, dispute.edition());
        absorb_table(cx, dispute);
        Ok(replies)
    }

    /// Several replies go in one message.
    fn say(&self, cx: &mut Cx<'_>, dispute: &Dispute, replies: &[Reply], to: &[AgentId]) {
        let mut sentences = Vec::new();
        for reply in replies {
            let (kind, words) = reply.phrase(cx, dispute);
            note_argument(cx, self.team.id, kind, &reply.argument);
            sentences.push(words);
        }
        if let Some((first, rest)) = sentences.split_first() {
            cx.draft(&[self.team.id], Move::Report, to.into(), inform(first.clone())).asides =
                rest.into();
        }
    }

    fn close(&self, cx: &mut Cx<'_>, dispute: &Dispute, site: Site) -> Result<(), Stop> {
        let graph = Graph::of(cx, dispute)?;
        let verdict = if graph.is_upheld { word::upheld() } else { word::rejected() };
        cx.reflect(word::agreed(&self.team.head.args()[0], verdict, graph.reasons(dispute)));
        if cx.is_first(site.at(part::NOTE)) {
            cx.note(graph.into_note(self.team.id, dispute));
        }
        Ok(())
    }
}

/// How the agent accepts the table: the disputed claim, or else what tells against it.
fn upshot(cx: &Cx<'_>, dispute: &Dispute) -> Result<Term, Stop> {
    let (table, case) = (Table::of(cx, dispute), dispute.case());
    let is_upheld = table.upholds(cx, dispute.question().0)?;
    let possible = Reasoner { bound: Bound::Possible, ..table.reasoner(cx) };
    let mut objections =
        dispute.moves.iter().filter(|it| !is_upheld && !it.is_for && it.against.is_some());
    let claim = match objections.find(|it| possible.holds(&it.claim) == Ok(true)) {
        Some(objection) => objection.claim.clone(),
        None if is_upheld => case.claim.clone(),
        None => term!("\\+", &case.claim),
    };
    let has_lost = dispute.moves.iter().any(|it| it.by == cx.me && it.is_for != is_upheld);
    Ok(if has_lost { word::gives_way(claim) } else { word::accepts(claim) })
}
