//! The argumentation stage (CONSA, figure 3, step 3).
//!
//! The latest argument has the floor. Every other member either accepts it or takes the floor
//! with a counter-argument, and the debate is over when all accept one. No argument is made
//! twice, so that comes about.

use std::sync::Arc;

use consa_logic::{Belief, Origin, Stop, Term};

use super::evaluate::{accept, evaluate, yield_readings};
use super::toulmin::argument_for;
use crate::context::{Cx, Site, part};
use crate::economy::{CONTINUING, worth_arguing};
use crate::explain::{Ground, Note, ProofStep, Reason};
use crate::program::{inform, request, word};
use crate::wire::{Argument, Debate, Group, JointId, Matter, Move, Team};

/// Where a debate is held.
pub(crate) struct Forum<'f> {
    /// The negotiation's team.
    pub(crate) team: &'f Team,
    /// The team of the plan in which the conflict arose, if that is still in hand.
    pub(crate) about: Option<&'f Team>,
    /// The best remedy that the agent can now offer for a constraint.
    pub(crate) remedy: &'f dyn Fn(&Cx<'_>) -> Result<Option<Argument>, Stop>,
}

pub(crate) enum Input {
    /// The agent opens with this objection.
    Object(Argument),
    /// A pass has come to the step `argue`.
    Tick(Site),
}

impl Debate {
    /// Gives the remedy once one is agreed, or the reason that there is none. The verdict on a
    /// proposal is instead believed, as `agreed(Claim, Verdict)`, by whoever had the last word.
    pub(crate) fn step(
        &mut self,
        cx: &mut Cx<'_>,
        forum: &Forum<'_>,
        input: Input,
    ) -> Result<Option<Result<Term, Term>>, Stop> {
        let site = match input {
            Input::Object(objection) => {
                self.take_floor(cx, forum.team, objection);
                return Ok(None);
            }
            Input::Tick(site) => site,
        };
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
        match self.matter {
            Matter::Constraint { .. } if unheard.is_empty() && last.is_for => {
                return Some(last.claim.clone());
            }
            Matter::Proposal { .. } if unheard.is_empty() && last.by == cx.me => {
                let verdict = if last.is_for { word::upheld() } else { word::rejected() };
                cx.reflect(word::agreed(&team.head.args()[0], verdict));
            }
            _ if last.by == cx.me => {
                cx.note_wait_on(&unheard, |_| word::say_whether(&last.claim));
                if cx.is_overdue(&unheard, site.at(part::TIMER).at(last.key()), cx.settings.overdue)
                {
                    cx.ask(&[team.id], unheard, word::accepted(&last.claim));
                }
            }
            // If whoever has the floor is lost, nobody else would find that out.
            _ if cx.leads(team) => {
                let patience = cx.settings.overdue.saturating_mul(2);
                if cx.is_overdue(&[last.by], site.at(part::REPORT).at(last.key()), patience) {
                    cx.ask(&[team.id], vec![last.by], word::over(&team.head));
                }
            }
            _ => {}
        }
        None
    }

    /// Answers the argument that has the floor. Says whether the agent had anything to offer.
    fn respond(&mut self, cx: &mut Cx<'_>, forum: &Forum<'_>) -> Result<bool, Stop> {
        let Some(last) = self.floor.last().cloned() else { return self.offer_remedy(cx, forum) };
        let is_worth_it = |cx: &mut Cx<'_>| {
            worth_arguing(cx, forum.about, CONTINUING, forum.team.members.len(), &last.claim)
        };
        if let Some(objection) = self.objection_to(cx, &last)?
            && is_worth_it(cx)?
        {
            self.take_floor(cx, forum.team, objection);
            return Ok(true);
        }
        give_way(cx, &last)?;
        let fresh_line = match self.matter {
            Matter::Constraint { .. } if last.is_for => None,
            Matter::Constraint { .. } => {
                self.say_accepted(cx, forum.team);
                return self.offer_remedy(cx, forum);
            }
            // To lose one point is not to lose the proposal, if there is another line to take.
            Matter::Proposal { .. } if !last.is_for => {
                argument_for(cx, &self.floor[0].claim)?.filter(|own| self.is_new(own))
            }
            Matter::Proposal { .. } if last.claim != self.floor[0].claim => {
                self.objection_to(cx, self.case())?
            }
            Matter::Proposal { .. } => None,
        };
        match fresh_line {
            Some(argument) if is_worth_it(cx)? => self.take_floor(cx, forum.team, argument),
            _ => self.say_accepted(cx, forum.team),
        }
        Ok(true)
    }

    /// The strongest objection that has not been made yet.
    fn objection_to(&self, cx: &mut Cx<'_>, theirs: &Argument) -> Result<Option<Argument>, Stop> {
        Ok(evaluate(cx, theirs)?.objections.into_iter().find(|objection| self.is_new(objection)))
    }

    /// Takes the floor with the best remedy, and says whether there is one that is new.
    fn offer_remedy(&mut self, cx: &mut Cx<'_>, forum: &Forum<'_>) -> Result<bool, Stop> {
        let remedy = (forum.remedy)(cx)?.filter(|remedy| self.is_new(remedy));
        Ok(remedy.map(|remedy| self.take_floor(cx, forum.team, remedy)).is_some())
    }

    /// Whoever gives way on its own argument says so to all. The rest tell the speaker.
    fn say_accepted(&mut self, cx: &mut Cx<'_>, team: &Team) {
        let [.., last] = &self.floor[..] else { return };
        self.accepted.add(cx.me);
        let gives_way = last.against.is_some()
            && matches!(&self.floor[..], [.., before, _] if before.by == cx.me);
        let (to, news) = match gives_way {
            true => (cx.audience(team), word::gives_way(&last.claim)),
            false => (vec![last.by], word::accepts(&last.claim)),
        };
        cx.draft(&[team.id], Move::Report, to, inform(news));
    }

    fn take_floor(&mut self, cx: &mut Cx<'_>, team: &Team, argument: Argument) {
        let (claim, support) = (&argument.claim, || argument.support());
        let (reply, primitive) = match &argument.against {
            None if claim.name() == Some(word::remedy::name()) => {
                ("propose", request(claim.clone()))
            }
            None => ("improve", inform(word::insists(claim, support()))),
            Some(against) => {
                let concludes_it = |made: &Arc<Argument>| {
                    made.claims.iter().any(|claim| claim.depth == 0 && claim.fact == *against)
                };
                let reply = if self.floor.iter().any(concludes_it) { "rebut" } else { "undercut" };
                (reply, inform(word::objects(Term::atom(reply), against, claim, support())))
            }
        };
        note_argument(cx, team.id, reply, &argument);
        self.floor.push(Arc::new(argument));
        self.accepted = Group::default();
        cx.draft(&[team.id], Move::Report, cx.audience(team), primitive);
    }
}

/// Comes to believe the argument that has the floor.
fn give_way(cx: &mut Cx<'_>, theirs: &Argument) -> Result<(), Stop> {
    accept(cx, theirs)?;
    yield_readings(cx, theirs)?;
    if theirs.against.is_some() && theirs.claim.is_ground() && !cx.holds(&theirs.claim)? {
        // It follows only from where its speaker stands, so it is taken on trust, with its data.
        let by = cx.library.roster.name(theirs.by);
        let claim = Belief::new(theirs.claim.clone(), Origin::Told { by, source: by }, cx.now);
        let support = Some(theirs.data().map(|datum| datum.fact.clone()).collect());
        cx.believe(Belief { support, ..claim.at(theirs.strength) });
    }
    Ok(())
}

/// Puts an argument of the agent's in the log, and makes it the reason for what is said next.
pub(crate) fn note_argument(
    cx: &mut Cx<'_>,
    instance: JointId,
    reply: &'static str,
    argument: &Argument,
) {
    cx.because(|_| {
        let step =
            |it: &Belief| ProofStep(0, it.fact.clone(), it.strength, "belief", it.fact.to_string());
        let proof = argument.data().map(step).collect();
        Reason { proof, ..Reason::new(Ground::Argument, argument.claim.clone()) }
    });
    let tree = argument.claims.iter().map(|it| (it.depth, it.fact.clone(), it.strength)).collect();
    let (claim, against) = (argument.claim.clone(), argument.against.clone());
    cx.note(Note::Argued { instance, reply, claim, strength: argument.strength, against, tree });
}
