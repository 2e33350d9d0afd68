//! The argumentation stage of a negotiation over a constraint (CONSA, figure 3, step 3).
//!
//! The latest argument has the floor: a remedy, or an objection to one. The other party accepts it
//! or takes the floor. No argument is made twice, so that comes to an end.

use std::sync::Arc;

use consa_logic::{Stop, Term};

use super::evaluate::{absorb, defeat, take_on_trust};
use super::table::denial;
use super::toulmin::{argument_for, note_argument};
use crate::context::{Cx, Site, part};
use crate::economy::{CONTINUING, worth_arguing};
use crate::program::{inform, request, word};
use crate::wire::{Argument, Debate, Group, Move, Team};

/// Where a debate is held.
pub(crate) struct Forum<'f> {
    /// The negotiation's team.
    pub(crate) team: &'f Team,
    /// The team of the plan in which the conflict arose, if that is still in hand.
    pub(crate) about: Option<&'f Team>,
    /// The best remedy that the agent can now offer for a constraint.
    pub(crate) remedy: &'f dyn Fn(&Cx<'_>) -> Result<Option<Argument>, Stop>,
}

impl Debate {
    /// A pass has come to the step `argue`. Gives the remedy once one is agreed, or the reason that there is none.
    pub(crate) fn step(
        &mut self,
        cx: &mut Cx<'_>,
        forum: &Forum<'_>,
        site: Site,
    ) -> Result<Option<Result<Term, Term>>, Stop> {
        let is_owed = self
            .floor
            .last()
            .map_or(cx.leads(forum.team), |last| last.by != cx.me && !self.accepted.has(cx.me));
        if is_owed && !self.respond(cx, forum)? {
            return Ok(Some(Err(word::no_remedy())));
        }
        Ok(self.await_acceptance(cx, forum.team, site).map(Ok))
    }

    fn await_acceptance(&self, cx: &mut Cx<'_>, team: &Team, site: Site) -> Option<Term> {
        let (last, members) = (self.floor.last()?, team.members.iter().copied());
        let unheard = Vec::from_iter(members.filter(|&it| it != last.by && !self.accepted.has(it)));
        if unheard.is_empty() && last.is_for {
            return Some(last.claim.clone());
        } else if last.by == cx.me {
            cx.note_wait_on(&unheard, |_| word::say_whether(&last.claim));
            if cx.is_overdue(&unheard, site.at(part::TIMER).at(last.key()), cx.settings.overdue) {
                cx.ask(&[team.id], unheard, word::accepted(&last.claim));
            }
        } else if cx.leads(team) {
            // If whoever has the floor is lost, nobody else would find that out.
            let patience = cx.settings.overdue.saturating_mul(2);
            if cx.is_overdue(&[last.by], site.at(part::REPORT).at(last.key()), patience) {
                cx.ask(&[team.id], vec![last.by], word::over(&team.head));
            }
        }
        None
    }

    /// Answers the argument that has the floor. Says whether the agent had anything to offer.
    fn respond(&mut self, cx: &mut Cx<'_>, forum: &Forum<'_>) -> Result<bool, Stop> {
        let Some(last) = self.floor.last().cloned() else { return self.offer_remedy(cx, forum) };
        if let Some(objection) = self.objection_to(cx, &last)?
            && worth_arguing(
                cx,
                forum.about,
                CONTINUING.between(Some(objection.strength), last.strength),
                forum.team.members.len(),
                &last.claim,
            )?
        {
            self.take_floor(cx, forum.team, objection);
            return Ok(true);
        }
        absorb(cx, std::slice::from_ref(&last));
        if let Some(against) = &last.against {
            defeat(cx, against)?;
            take_on_trust(cx, &last)?;
        }
        self.accepted.add(cx.me);
        let news =
            if last.is_for { word::accepts(&last.claim) } else { word::gives_way(&last.claim) };
        cx.draft(&[forum.team.id], Move::Report, vec![last.by], inform(news));
        if last.is_for { Ok(true) } else { self.offer_remedy(cx, forum) }
    }

    /// The agent's strongest argument against a claim of another's, if that is the stronger and is new.
    fn objection_to(&self, cx: &mut Cx<'_>, theirs: &Argument) -> Result<Option<Argument>, Stop> {
        let mut best = None::<Argument>;
        for claim in &theirs.claims {
            let to_beat = best.as_ref().map_or(claim.strength.min(cx.settings.hearsay), |it| {
                it.strength.max(claim.strength)
            });
            if let Some(own) = argument_for(cx, &denial(&claim.fact))?
                .filter(|it| it.strength > to_beat && self.is_new(it))
            {
                best = Some(Argument {
                    against: Some(claim.fact.clone()),
                    is_for: !theirs.is_for,
                    ..own
                });
            }
        }
        Ok(best)
    }

    /// Takes the floor with the best remedy, and says whether there is one that is new.
    fn offer_remedy(&mut self, cx: &mut Cx<'_>, forum: &Forum<'_>) -> Result<bool, Stop> {
        let remedy = (forum.remedy)(cx)?.filter(|remedy| self.is_new(remedy));
        Ok(remedy.map(|remedy| self.take_floor(cx, forum.team, remedy)).is_some())
    }

    fn take_floor(&mut self, cx: &mut Cx<'_>, team: &Team, argument: Argument) {
        let (reply, primitive) = match &argument.against {
            None => ("propose", request(argument.claim.clone())),
            Some(against) => {
                let reply = if self.floor.iter().any(|it| it.claim == *against) {
                    "rebut"
                } else {
                    "undercut"
                };
                (
                    reply,
                    inform(word::objects(
                        Term::atom(reply),
                        against,
                        &argument.claim,
                        argument.support(),
                    )),
                )
            }
        };
        note_argument(cx, team.id, reply, &argument);
        self.floor.push(Arc::new(argument));
        self.accepted = Group::default();
        cx.draft(&[team.id], Move::Report, cx.audience(team), primitive);
    }
}
