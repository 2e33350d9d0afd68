//! The argumentation stage (CONSA, figure 3, step 3).
//!
//! The latest argument has the floor. Every other member either accepts it or takes the floor
//! with a counter-argument, and the debate is over when all accept one. No argument is made
//! twice, so that comes about.

use std::sync::Arc;

use consa_logic::{Belief, Bindings, Origin, Stop, Term, sym, term};

use crate::economy::appraisal::CONTINUING;
use crate::explain::reason::{Ground, Reason};
use crate::interpreter::scope::{Scope, mix, part};
use crate::interpreter::turn::Turn;
use crate::interpreter::walk::Status;
use crate::program::act::inform;
use crate::wire::argument::{Argument, Debate, Matter};
use crate::wire::group::Group;
use crate::wire::message::Move;
use crate::wire::replica::{JointId, Replica};
use crate::{AgentId, Note};

impl Turn<'_> {
    /// Proposes a negotiation, on a stack of its own.
    pub(crate) fn open_debate(
        &mut self,
        id: JointId,
        head: &Term,
        members: Arc<[AgentId]>,
        debate: Debate,
    ) {
        let plan = self.library.team_plan(head).expect("the prelude defines both negotiations");
        let mut replica = Replica {
            invited: true,
            debate: Some(Box::new(debate)),
            ..Replica::new(id, None, plan, head.canonical(), members)
        };
        replica.lead.agent = self.me;
        self.take_up(replica);
        self.again = true;
    }

    pub(crate) fn debate(&self, id: JointId) -> &Debate {
        self.joint(id).replica.debate.as_ref().expect("a negotiation has a debate")
    }

    fn debate_mut(&mut self, id: JointId) -> &mut Debate {
        self.joint_mut(id).replica.debate.as_mut().expect("a negotiation has a debate")
    }

    /// The step `argue(Agreed)`.
    pub(crate) fn argue(
        &mut self,
        key: u64,
        agreed: &Term,
        env: &mut Bindings,
        scope: &Scope,
    ) -> Result<Status, Stop> {
        let Some(id) = scope.joint.filter(|&id| self.joint(id).replica.debate.is_some()) else {
            return Ok(Status::Failed(term!("cannot", term!("argue"))));
        };
        let debate = self.debate(id);
        let is_owed = debate.floor.last().map_or(self.leads(id), |last| {
            last.by != self.me && !debate.accepted.contains(&self.me)
        });
        if is_owed && !self.respond(id)? {
            return Ok(Status::Failed(term!("no_remedy")));
        }
        let (debate, replica) = (self.debate(id), &self.joint(id).replica);
        let Some(last) = debate.floor.last().cloned() else { return Ok(Status::Running) };
        let unheard: Vec<AgentId> = replica
            .members
            .iter()
            .copied()
            .filter(|member| *member != last.by && !debate.accepted.contains(member))
            .collect();
        match debate.matter {
            Matter::Constraint { .. } if unheard.is_empty() && last.is_for => {
                return Ok(Status::replay(&Ok(last.claim.clone()), agreed, env));
            }
            Matter::Proposal { .. } if unheard.is_empty() && last.by == self.me => {
                let verdict = if last.is_for { term!("upheld") } else { term!("rejected") };
                self.reflect(term!("agreed", &replica.head.args()[0], verdict));
            }
            _ if last.by == self.me => {
                let timer = mix(mix(key, part::TIMER), last.key());
                self.note_wait_on(&unheard, |_| term!("say_whether", &last.claim));
                if self.is_overdue(&unheard, timer, scope, self.settings.overdue) {
                    self.ask(id, unheard, term!("accepted", &last.claim), None);
                }
            }
            // If whoever has the floor is lost, nobody else would find that out.
            _ if self.leads(id) => {
                let (question, patience) =
                    (term!("over", &replica.head), self.settings.overdue.saturating_mul(2));
                if self.is_overdue(
                    &[last.by],
                    mix(mix(key, part::REPORT), last.key()),
                    scope,
                    patience,
                ) {
                    self.ask(id, vec![last.by], question, None);
                }
            }
            _ => {}
        }
        Ok(Status::Running)
    }

    /// Answers the argument that has the floor. Says whether the agent had anything to offer.
    fn respond(&mut self, id: JointId) -> Result<bool, Stop> {
        let debate = self.debate(id).clone();
        let Some(last) = debate.floor.last() else { return self.offer_remedy(id) };
        let members = self.joint(id).replica.members.len();
        if let Some(objection) = self.objection_to(last, &debate)?
            && self.worth_arguing(debate.about, CONTINUING, members, &last.claim)?
        {
            self.take_floor(id, objection);
            return Ok(true);
        }
        self.accept(last)?;
        self.yield_readings(last)?;
        if last.against.is_some()
            && last.claim.is_ground()
            && !self.reasoner().holds(&last.claim)?
        {
            // It follows only from where its speaker stands, so it is taken on trust, with its data.
            let by = self.library.roster.name(last.by);
            let claim = Belief::new(last.claim.clone(), Origin::Told { by, source: by }, self.now)
                .at(last.strength);
            self.believe(Belief {
                support: Some(last.data().map(|datum| datum.fact.clone()).collect()),
                ..claim
            });
        }
        let fresh_line = match debate.matter {
            Matter::Constraint { .. } if last.is_for => None,
            Matter::Constraint { .. } => {
                self.say_accepted(id, &debate);
                return self.offer_remedy(id);
            }
            // To lose one point is not to lose the proposal, if there is another line to take.
            Matter::Proposal { .. } if !last.is_for => {
                self.argument_for(&debate.floor[0].claim)?.filter(|own| debate.is_new(own))
            }
            Matter::Proposal { .. } if last.claim != debate.floor[0].claim => {
                self.objection_to(debate.case(), &debate)?
            }
            Matter::Proposal { .. } => None,
        };
        match fresh_line {
            Some(argument)
                if self.worth_arguing(debate.about, CONTINUING, members, &last.claim)? =>
            {
                self.take_floor(id, argument)
            }
            _ => self.say_accepted(id, &debate),
        }
        Ok(true)
    }

    /// The strongest objection that has not been made yet.
    fn objection_to(
        &mut self,
        theirs: &Argument,
        debate: &Debate,
    ) -> Result<Option<Argument>, Stop> {
        Ok(self.evaluate(theirs)?.objections.into_iter().find(|objection| debate.is_new(objection)))
    }

    /// Whoever gives way on its own argument says so to all. The rest tell the speaker.
    fn say_accepted(&mut self, id: JointId, debate: &Debate) {
        let (me, [.., last]) = (self.me, &debate.floor[..]) else { return };
        self.debate_mut(id).accepted.add(me);
        let gives_way = last.against.is_some()
            && matches!(&debate.floor[..], [.., before, _] if before.by == me);
        let (to, news) = match gives_way {
            true => (self.audience(&self.joint(id).replica), term!("gives_way", &last.claim)),
            false => (vec![last.by], term!("accepts", &last.claim)),
        };
        self.draft(id, Move::Report, to, inform(news));
    }

    pub(crate) fn take_floor(&mut self, id: JointId, argument: Argument) {
        let (reply, primitive) = match &argument.against {
            None if argument.claim.name() == Some(sym!("remedy")) => {
                ("propose", crate::program::act::request(argument.claim.clone()))
            }
            None => ("improve", inform(term!("insists", &argument.claim, argument.support()))),
            Some(against) => {
                let is_conclusion = |made: &Arc<Argument>| {
                    made.claims.iter().any(|claim| claim.depth == 0 && claim.fact == *against)
                };
                let reply = if self.debate(id).floor.iter().any(is_conclusion) {
                    "rebut"
                } else {
                    "undercut"
                };
                (
                    reply,
                    inform(term!(
                        "objects",
                        Term::atom(reply),
                        against,
                        &argument.claim,
                        argument.support()
                    )),
                )
            }
        };
        self.note_argument(id, reply, &argument);
        let debate = self.debate_mut(id);
        debate.floor.push(Arc::new(argument));
        debate.accepted = Group::default();
        let audience = self.audience(&self.joint(id).replica);
        self.draft(id, Move::Report, audience, primitive);
    }

    pub(crate) fn note_argument(
        &mut self,
        instance: JointId,
        reply: &'static str,
        argument: &Argument,
    ) {
        self.because(|_| {
            let step = |datum: &consa_logic::Belief| {
                crate::ProofStep(
                    0,
                    datum.fact.clone(),
                    datum.strength,
                    "belief",
                    datum.fact.to_string(),
                )
            };
            let proof = argument.data().map(step).collect();
            Reason { proof, ..Reason::new(Ground::Argument, argument.claim.clone()) }
        });
        let tree = argument
            .claims
            .iter()
            .map(|claim| (claim.depth, claim.fact.clone(), claim.strength))
            .collect();
        let Argument { claim, strength, against, .. } = argument.clone();
        self.note(Note::Argued { instance, reply, claim, strength, against, tree });
    }
}
