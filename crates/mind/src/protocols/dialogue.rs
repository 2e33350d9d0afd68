//! Informing and requesting: a speaker's commitment to a mutual belief, or to a teammate's deed.

use std::sync::Arc;

use consa_logic::{
    Answer, Basis, Belief, Bindings, Origin, Proof, Stop, Strength, Term, modal, sym, term,
};

use crate::explain::reason::{Ground, Reason};
use crate::interpreter::commitments::Stack;
use crate::interpreter::memos::{Memo, State};
use crate::interpreter::scope::{Scope, mix, part};
use crate::interpreter::turn::Turn;
use crate::interpreter::walk::Status;
use crate::program::act::{inform, matches, particularity, request};
use crate::protocols::market::{Letter, Trade};
use crate::protocols::pwag::Pwag;
use crate::wire::message::Content;
use crate::wire::message::Move;
use crate::wire::replica::JointId;
use crate::{AgentId, Callee, Message, Note, Ticket, Utterance};

/// A speech act whose speaker waits for replies.
#[derive(Clone, Debug)]
pub(crate) struct Exchange {
    utterance: Utterance,
    /// The fact told, or the action asked for.
    content: Term,
    /// For an `inform`: the facts as sent.
    told: Option<Vec<Belief>>,
    /// The speaker's own beliefs behind them, unless they also rest on an absence or the time.
    grounds: Option<Arc<[Term]>>,
    awaiting: Vec<AgentId>,
    /// The hearers who now believe the fact, or who did the action.
    satisfied: Vec<AgentId>,
    /// The first failure, or else the last success.
    result: Option<Result<Term, Term>>,
    /// The joint commitment whose step it tells of.
    joint: Option<JointId>,
    /// For a request: whether it is made for the sake of a goal.
    is_means: bool,
}

impl Exchange {
    fn asking(utterance: Utterance, content: Term, hearers: Vec<AgentId>) -> Self {
        let (told, grounds, satisfied, result, joint, is_means) = Default::default();
        Self {
            utterance,
            content,
            told,
            grounds,
            awaiting: hearers,
            satisfied,
            result,
            joint,
            is_means,
        }
    }

    pub(crate) fn telling(
        utterance: Utterance,
        told: Vec<Belief>,
        grounds: Option<Arc<[Term]>>,
        hearers: Vec<AgentId>,
    ) -> Self {
        let content = modal::conjoin(told.iter().map(|belief| belief.fact.clone()));
        Self { told: Some(told), grounds, ..Self::asking(utterance, content, hearers) }
    }

    pub(crate) fn within(self, joint: JointId) -> Self {
        Self { joint: Some(joint), ..self }
    }

    pub(crate) fn is_awaited(&self) -> bool {
        !self.awaiting.is_empty()
    }
}

impl Turn<'_> {
    /// Performs a speech act, perhaps in answer to the request `answers`.
    pub(crate) fn speak(
        &mut self,
        key: u64,
        call: &Term,
        answers: Option<Ticket>,
        env: &mut Bindings,
        scope: &Scope,
    ) -> Result<Status, Stop> {
        self.is_social = true;
        if let Some(State::Talking(exchange)) = self.recall(key) {
            let exchange = Exchange::clone(exchange);
            return Ok(self.await_act(key, exchange, call, env, scope));
        }
        if let Some(&State::Convening(id)) = self.recall(key) {
            return Ok(self.await_convened(key, id, call, env, scope));
        }
        let Some((utterance, primitive)) = self.choose_act(call)? else {
            let needless = self.aims(call).iter().try_fold(false, |so_far, aim| {
                Ok::<_, Stop>(so_far || self.reasoner().holds(aim)?)
            })?;
            return Ok(if needless {
                Status::Done
            } else {
                Status::Failed(term!("inapplicable", call.canonical()))
            });
        };
        let (hearers, content) = (&primitive.args()[0], primitive.args()[1].canonical());
        let Some(mut to) = self.library.roster.group(hearers) else {
            return Ok(Status::Failed(term!("unknown_agent", hearers.canonical())));
        };
        to.retain(|&hearer| hearer != self.me);
        if let Some([plan]) = content.split(sym!("jointly")) {
            return Ok(self.propose(key, plan, &to, scope));
        }
        if let Some((auction, trade)) = Trade::spoken(&content) {
            self.send(to, utterance, Content::Trade { auction, trade });
            return Ok(Status::Done);
        }
        let exchange = if primitive.name() == Some(sym!("inform")) {
            let Some(answer) = self.reasoner().explaining().best(&content, &content)? else {
                return Ok(Status::Failed(term!("\\+", content)));
            };
            self.because(|_| {
                Reason::new(Ground::Found, answer.instance.clone()).proved_by(&answer.proofs)
            });
            self.vouch(utterance, &answer, to)
        } else {
            Exchange { is_means: scope.is_means, ..Exchange::asking(utterance, content, to) }
        };
        if !exchange.is_awaited() {
            return Ok(Status::Done);
        }
        let answers = answers.map(|ticket| (ticket, exchange.utterance.call.clone()));
        let unconfirmed =
            answers.is_some() || self.library.acts[exchange.utterance.act].best_effort;
        self.utter(Ticket(key), &exchange, answers, false);
        if unconfirmed {
            self.credit(&exchange, &exchange.awaiting, Strength::Low);
            return Ok(Status::replay(&Ok(exchange.utterance.call), call, env));
        }
        Ok(self.await_act(key, exchange, call, env, scope))
    }

    /// An exchange in which the agent tells what it has proved.
    pub(crate) fn vouch(
        &self,
        utterance: Utterance,
        answer: &Answer,
        to: Vec<AgentId>,
    ) -> Exchange {
        let own =
            Proof::data(&answer.proofs).into_iter().filter(|belief| belief.origin != Origin::Given);
        let grounds = Proof::rest_on_data_alone(&answer.proofs)
            .then(|| own.map(|belief| belief.fact.clone()).collect());
        let exchange = Exchange::telling(utterance, self.claims(&answer.proofs), grounds, to);
        Exchange { content: answer.instance.clone(), ..exchange }
    }

    /// The most particular definition of an act whose precondition holds, and the primitive
    /// that it means.
    fn choose_act(&self, call: &Term) -> Result<Option<(Utterance, Term)>, Stop> {
        let mut best: Option<(Utterance, Term)> = None;
        for &callee in self.library.callees(call) {
            let Callee::Act(index) = callee else { continue };
            let act = &self.library.acts[index];
            let mut env = act.bindings(self.beliefs.owner());
            let is_better = best.as_ref().is_none_or(|(best, _)| {
                particularity(&self.library.acts[best.act].head) < particularity(&act.head)
            });
            if is_better
                && matches(&mut env, &act.head, call)
                && self.meets(act.requires.as_ref(), &mut env)?
            {
                let (mut call, means) = (env.resolve(&act.head), env.resolve(&act.means));
                // An answer of no is about the denial of what was asked.
                if let ([to, asked], Some([denied])) =
                    (call.args(), means.args()[1].split(sym!("~")))
                    && asked == denied
                {
                    call = Term::new(
                        call.name().expect("an act has a name"),
                        [to.clone(), means.args()[1].clone()],
                    );
                }
                best = Some((
                    Utterance { act: index, call: call.canonical(), asides: Vec::new() },
                    means,
                ));
            }
        }
        Ok(best)
    }

    /// What the proofs conclude, as their hearer will hold it.
    pub(crate) fn claims(&self, proofs: &[Arc<Proof>]) -> Vec<Belief> {
        let claim = |proof: &Arc<Proof>| match &proof.basis {
            Basis::Fact(belief) => {
                Some(self.hearsay(&Belief { fact: proof.claim.clone(), ..belief.clone() }))
            }
            Basis::Rule(_) | Basis::Meaning => {
                let data = Proof::data(std::slice::from_ref(proof));
                let learned =
                    data.iter().map(|datum| self.hearsay(datum).frame).max().unwrap_or(self.now);
                Some(
                    self.hearsay(
                        &Belief::new(proof.claim.clone(), Origin::Concluded, learned)
                            .at(proof.strength),
                    ),
                )
            }
            Basis::Absence | Basis::Computed => None,
        };
        proofs.iter().filter_map(claim).collect()
    }

    /// A belief as its hearer will hold it: with its first source and its age.
    pub(crate) fn hearsay(&self, belief: &Belief) -> Belief {
        let by = self.beliefs.owner();
        let origin = Origin::Told { by, source: belief.source().unwrap_or(by) };
        Belief::new(
            belief.fact.clone(),
            origin,
            if belief.in_view { self.now } else { belief.frame },
        )
        .at(belief.strength)
    }

    pub(crate) fn utter(
        &mut self,
        ticket: Ticket,
        exchange: &Exchange,
        answers: Option<(Ticket, Term)>,
        again: bool,
    ) {
        let to = self.reachable(&exchange.awaiting);
        if exchange.told.is_some() && !again {
            let fact = modal::normalise(&exchange.content, self.beliefs.owner());
            self.note(Note::Vouched { fact });
        }
        let body = match (&exchange.told, exchange.joint) {
            (Some(facts), Some(id)) => {
                let news = inform(exchange.content.clone());
                self.draft(id, Move::Turn(Some(ticket)), to, news).facts.clone_from(facts);
                return;
            }
            (Some(facts), None) => Content::Inform { ticket, facts: facts.clone(), answers },
            (None, _) => Content::Request {
                ticket,
                action: exchange.content.clone(),
                again,
                is_means: exchange.is_means,
            },
        };
        self.send(to, exchange.utterance.clone(), body);
    }

    fn reachable(&self, hearers: &[AgentId]) -> Vec<AgentId> {
        hearers.iter().copied().filter(|&hearer| !self.state.misses(hearer)).collect()
    }

    /// Waits for the replies to a step's act, and then binds the step's variables.
    fn await_act(
        &mut self,
        key: u64,
        exchange: Exchange,
        call: &Term,
        env: &mut Bindings,
        scope: &Scope,
    ) -> Status {
        let utterance = exchange.utterance.clone();
        let Some(result) = self.await_replies(key, exchange, scope) else { return Status::Running };
        let act = &self.library.acts[utterance.act];
        let mut own = act.bindings(self.beliefs.owner());
        own.unify_foreign(&act.head, &utterance.call);
        let result = result.map(|content| {
            own.unify_foreign(&act.means.args()[1], &content);
            own.resolve(&act.head).canonical()
        });
        Status::replay(&result, call, env)
    }

    /// The exchange's result, once no reply is owed.
    pub(crate) fn await_replies(
        &mut self,
        key: u64,
        mut exchange: Exchange,
        scope: &Scope,
    ) -> Option<Result<Term, Term>> {
        if let Some(lost) =
            exchange.awaiting.extract_if(.., |hearer| self.state.misses(*hearer)).last()
        {
            // News for a group has got through if anyone has it.
            if exchange.told.is_none() || exchange.result.is_none() {
                exchange.result = Some(Err(term!("absent", self.name(lost))));
            }
        }
        let failed = exchange.told.is_none() && matches!(exchange.result, Some(Err(_)));
        if !exchange.awaiting.is_empty() && !failed {
            self.note_wait_on(&exchange.awaiting, |turn| match &exchange.told {
                Some(_) => term!("confirm_that", &exchange.content),
                None if turn.is_question(turn.me, &exchange.content) => {
                    term!("reply_to", &exchange.content)
                }
                None => exchange.content.clone(),
            });
            if self.is_overdue(
                &exchange.awaiting,
                mix(key, part::TIMER),
                scope,
                self.settings.overdue,
            ) {
                self.utter(Ticket(key), &exchange, None, true);
            }
            self.remember(key, scope, State::Talking(Box::new(exchange)));
            return None;
        }
        self.state.memos.remove(&key);
        self.call_off(Ticket(key), &exchange);
        match exchange.grounds {
            Some(grounds) => self.share(&exchange.content, &exchange.satisfied, grounds),
            // A mutual belief would keep the fact alive after its proof had failed.
            None => self.credit(&exchange, &exchange.satisfied, Strength::Medium),
        }
        exchange.result
    }

    /// Takes it that these hearers believe what they were told, if it was a fact.
    fn credit(&mut self, exchange: &Exchange, hearers: &[AgentId], strength: Strength) {
        for &hearer in hearers.iter().filter(|_| exchange.told.is_some()) {
            let belief = Belief::new(
                term!("bel", self.name(hearer), &exchange.content),
                Origin::Concluded,
                self.now,
            );
            self.believe(belief.at(strength));
        }
    }

    /// Assumes mutual belief with the others, for as long as the agent holds the `grounds`.
    pub(crate) fn share(&mut self, fact: &Term, others: &[AgentId], grounds: Arc<[Term]>) {
        if others.is_empty() || !fact.is_ground() {
            return;
        }
        let group = self.library.roster.list(&[others, &[self.me]].concat());
        // Low, so that agreeing on a fact never makes it stronger than its evidence.
        let mutual =
            Belief::new(term!("mb", group, fact), Origin::Concluded, self.now).at(Strength::Low);
        self.believe(Belief { support: Some(grounds), ..mutual });
        let with = others.iter().map(|&other| self.library.roster.name(other)).collect();
        self.note(Note::Shared { fact: fact.clone(), with });
    }

    /// Tells whoever is still at work on a request that it is no longer wanted. A question is left to be answered.
    pub(crate) fn call_off(&mut self, ticket: Ticket, exchange: &Exchange) {
        if exchange.told.is_none() && !self.is_question(self.me, &exchange.content) {
            let utterance = self
                .word(&inform(term!("~", term!("wants", self.name(self.me), &exchange.content))));
            let mut at_work = self.reachable(&exchange.awaiting);
            at_work.retain(|&hearer| !self.has_just_seen(hearer, &exchange.content));
            self.send(at_work, utterance, Content::Cancel { ticket });
        }
    }

    fn has_just_seen(&self, actor: AgentId, action: &Term) -> bool {
        let deed = term!("acted", self.name(actor), action);
        let sighting = self.reasoner().explaining().best(&deed, &deed).ok().flatten();
        sighting.is_some_and(|seen| {
            Proof::data(&seen.proofs).iter().any(|datum| self.now.since(datum.frame) <= 1)
        })
    }

    pub(crate) fn hear(&mut self, message: &Message) -> Result<(), Stop> {
        let from = message.from;
        match message.body {
            Content::Inform { ref facts, answers: Some((asked, ref answer)), .. } => {
                self.take_word(from, facts);
                self.take_reply(asked, from, true, Ok(answer.clone()));
            }
            Content::Inform { ref facts, .. } if message.best_effort => {
                self.take_word(from, facts);
            }
            Content::Inform { ticket, ref facts, .. } => self.take_and_confirm(from, ticket, facts),
            Content::Confirm { ticket, believed } => {
                self.take_reply(ticket, from, believed, Ok(Term::Var(0)))
            }
            Content::Outcome { ticket, ref result, ref refusal } => {
                refusal.iter().for_each(|refusal| self.conclude(refusal.clone()));
                self.take_reply(ticket, from, result.is_ok(), result.clone())
            }
            Content::Request { ticket, ref action, again, is_means } => self.consider(
                Pwag { from, ticket, action: action.clone(), is_means, reason: message.reason },
                again,
            )?,
            Content::Cancel { ticket } => {
                self.state.stacks.retain(|stack| !matches!(stack, Stack::Pwag(pwag) if (pwag.from, pwag.ticket) == (from, ticket)));
            }
            Content::Trade { ref auction, ref trade } => self.agenda.mail.push(Letter {
                from,
                auction: auction.clone(),
                trade: trade.clone(),
                reason: message.reason,
            }),
            Content::Agree | Content::Team { .. } => {}
        }
        Ok(())
    }

    /// Takes a speaker's word, and says whether it has prevailed.
    pub(crate) fn take_and_confirm(&mut self, from: AgentId, ticket: Ticket, facts: &[Belief]) {
        self.take_word(from, facts);
        let believed = facts.iter().all(|told| self.reasoner().holds(&told.fact).unwrap_or(false));
        let told = || facts.iter().map(|belief| belief.fact.clone());
        let content = modal::conjoin(told());
        let held = term!("bel", self.name(self.me), &content);
        let utterance = self.word(&inform(if believed { held } else { term!("~", held) }));
        self.send(vec![from], utterance, Content::Confirm { ticket, believed });
        if believed {
            self.share(&content, &[from], told().collect());
        }
    }

    /// Believes that the speaker believes the facts and, on that ground, the facts themselves.
    pub(crate) fn take_word(&mut self, speaker: AgentId, facts: &[Belief]) {
        let by = self.library.roster.name(speaker);
        for told in facts {
            let sincere = modal::normalise(&term!("bel", by, &told.fact), self.beliefs.owner());
            self.believe(Belief::new(sincere.clone(), Origin::Told { by, source: by }, self.now));
            self.believe(Belief { support: Some([sincere].into()), ..told.clone() });
        }
    }

    /// A reply that is late, repeated or unasked for finds nobody waiting, and does nothing.
    fn take_reply(
        &mut self,
        Ticket(key): Ticket,
        from: AgentId,
        satisfied: bool,
        result: Result<Term, Term>,
    ) {
        if let Some(Memo { state: State::Talking(exchange), .. }) = self.state.memos.get_mut(&key)
            && let Some(position) = exchange.awaiting.iter().position(|&hearer| hearer == from)
        {
            exchange.awaiting.remove(position);
            exchange.satisfied.extend(satisfied.then_some(from));
            if exchange.told.is_some() || !matches!(exchange.result, Some(Err(_))) {
                exchange.result = Some(result);
            }
        }
    }
}

/// The primitive act that asks whether `fact` holds.
pub(crate) fn ask_whether(asker: Term, fact: Term) -> Term {
    request(term!("inform_if", asker, fact))
}
