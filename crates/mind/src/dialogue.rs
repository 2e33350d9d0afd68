//! Informing and requesting: commitments to a mutual belief, and to a teammate (PWAG).

use std::sync::Arc;

use consa_logic::{Basis, Belief, Bindings, Origin, Proof, Stop, Strength, Term, modal, sym, term};

use crate::act::{inform, matches, particularity, request};
use crate::commitments::{Memo, Stack, State};
use crate::message::Body;
use crate::turn::Turn;
use crate::walk::{Scope, Status, mix, part};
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
}

/// A PWAG: an action done for a teammate, who must be told how it ends.
#[derive(Clone, Debug)]
pub(crate) struct Errand {
    from: AgentId,
    ticket: Ticket,
    action: Term,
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
        if let Some(State::Talking(exchange)) = self.recall(key) {
            let exchange = exchange.clone();
            return Ok(self.await_replies(key, exchange, call, env, scope));
        }
        if let Some(&mut State::Convening(id)) = self.recall(key) {
            return Ok(self.await_convened(key, id, call, env));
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
        let mut exchange = Exchange {
            utterance,
            content,
            told: None,
            grounds: None,
            awaiting: to,
            satisfied: Vec::new(),
            result: None,
        };
        if primitive.name() == Some(sym!("inform")) {
            let Some(answer) =
                self.reasoner().explaining().best(&exchange.content, &exchange.content)?
            else {
                return Ok(Status::Failed(term!("\\+", exchange.content)));
            };
            let own = Proof::data(&answer.proofs)
                .into_iter()
                .filter(|belief| belief.origin != Origin::Given);
            exchange.grounds = Proof::rest_on_data_alone(&answer.proofs)
                .then(|| own.map(|belief| belief.fact.clone()).collect());
            exchange.told = Some(self.claims(&answer.proofs));
            self.note(Note::Vouched {
                fact: modal::normalise(&answer.instance, self.beliefs.owner()),
            });
            exchange.content = answer.instance;
        }
        if exchange.awaiting.is_empty() {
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
        Ok(self.await_replies(key, exchange, call, env, scope))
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
                let utterance = Utterance {
                    act: index,
                    call: env.resolve(&act.head).canonical(),
                    asides: Vec::new(),
                };
                best = Some((utterance, env.resolve(&act.means)));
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

    fn utter(
        &mut self,
        ticket: Ticket,
        exchange: &Exchange,
        answers: Option<(Ticket, Term)>,
        again: bool,
    ) {
        let body = match &exchange.told {
            Some(facts) => Body::Inform { ticket, facts: facts.clone(), answers },
            None => Body::Request { ticket, action: exchange.content.clone(), again },
        };
        self.send(self.reachable(&exchange.awaiting), exchange.utterance.clone(), body);
    }

    fn reachable(&self, hearers: &[AgentId]) -> Vec<AgentId> {
        hearers.iter().copied().filter(|&hearer| !self.state.misses(hearer)).collect()
    }

    fn await_replies(
        &mut self,
        key: u64,
        mut exchange: Exchange,
        call: &Term,
        env: &mut Bindings,
        scope: &Scope,
    ) -> Status {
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
            if self.is_overdue(mix(key, part::TIMER), scope, self.conduct.overdue) {
                self.utter(Ticket(key), &exchange, None, true);
            }
            self.roles.watched.extend(&exchange.awaiting);
            self.remember(key, scope, State::Talking(exchange));
            return Status::Running;
        }
        self.state.memos.remove(&key);
        self.call_off(Ticket(key), &exchange);
        match exchange.grounds {
            Some(grounds) => self.share(&exchange.content, &exchange.satisfied, grounds),
            // A mutual belief would keep the fact alive after its proof had failed.
            None => self.credit(&exchange, &exchange.satisfied, Strength::Medium),
        }
        let act = &self.library.acts[exchange.utterance.act];
        let mut own = act.bindings(self.beliefs.owner());
        own.unify_foreign(&act.head, &exchange.utterance.call);
        let result =
            exchange.result.expect("an exchange with no reply owed has a result").map(|content| {
                own.unify_foreign(&act.means.args()[1], &content);
                own.resolve(&act.head).canonical()
            });
        Status::replay(&result, call, env)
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

    /// Tells whoever is still at work on a request that it is no longer wanted.
    pub(crate) fn call_off(&mut self, ticket: Ticket, exchange: &Exchange) {
        if exchange.told.is_none() {
            let utterance = self
                .word(&inform(term!("~", term!("wants", self.name(self.me), &exchange.content))));
            self.send(self.reachable(&exchange.awaiting), utterance, Body::Cancel { ticket });
        }
    }

    pub(crate) fn hear(&mut self, message: &Message) -> Result<(), Stop> {
        let from = message.from;
        match message.body {
            Body::Inform { ticket, ref facts, ref answers } => {
                let believed = self.take_word(from, facts);
                if let Some((asked, answer)) = answers {
                    self.take_reply(*asked, from, true, Ok(answer.clone()));
                } else if !message.best_effort {
                    let content = modal::conjoin(facts.iter().map(|belief| belief.fact.clone()));
                    let held = term!("bel", self.name(self.me), &content);
                    let utterance =
                        self.word(&inform(if believed { held } else { term!("~", held) }));
                    self.send(vec![from], utterance, Body::Confirm { ticket, believed });
                    if believed {
                        self.share(
                            &content,
                            &[from],
                            facts.iter().map(|belief| belief.fact.clone()).collect(),
                        );
                    }
                }
            }
            Body::Confirm { ticket, believed } => {
                self.take_reply(ticket, from, believed, Ok(Term::Var(0)))
            }
            Body::Outcome { ticket, ref result } => {
                self.take_reply(ticket, from, result.is_ok(), result.clone())
            }
            Body::Request { ticket, ref action, again } => {
                self.consider(Errand { from, ticket, action: action.clone() }, again)?
            }
            Body::Cancel { ticket } => {
                self.state.stacks.retain(|stack| !matches!(stack, Stack::Errand(errand) if (errand.from, errand.ticket) == (from, ticket)));
            }
            Body::Agree | Body::Team { .. } => {}
        }
        Ok(())
    }

    /// Believes that the speaker believes the facts and, on that ground, the facts themselves.
    /// Says whether they all prevail over what the agent held already.
    fn take_word(&mut self, speaker: AgentId, facts: &[Belief]) -> bool {
        let by = self.library.roster.name(speaker);
        for told in facts {
            let sincere = modal::normalise(&term!("bel", by, &told.fact), self.beliefs.owner());
            self.believe(Belief::new(sincere.clone(), Origin::Told { by, source: by }, self.now));
            self.believe(Belief { support: Some([sincere].into()), ..told.clone() });
        }
        facts.iter().all(|told| self.reasoner().holds(&told.fact).unwrap_or(false))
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

    /// Whether a request is a question: one to say something back, which needs no other reply.
    fn is_question(&self, errand: &Errand) -> bool {
        matches!(self.library.callees(&errand.action), [Callee::Act(_), ..])
            && errand.action.args().first() == Some(&self.name(errand.from))
    }

    /// Takes a request on, or refuses it.
    fn consider(&mut self, errand: Errand, again: bool) -> Result<(), Stop> {
        let is_same = |stack: &Stack| matches!(stack, Stack::Errand(held) if (held.from, held.ticket) == (errand.from, errand.ticket));
        if !self.state.stacks.iter().any(is_same) {
            let declines =
                term!("declines", self.name(self.me), self.name(errand.from), &errand.action);
            let refusal = match self.clash(&self.aims(&errand.action), 0)? {
                // The outcome was lost on its way. Asking is harmless, but acting twice is not.
                _ if again && !self.is_question(&errand) => Some(term!("not_in_hand")),
                _ if self.library.callees(&errand.action).is_empty() => {
                    Some(term!("cannot", &errand.action))
                }
                _ if self.reasoner().holds(&declines)? => Some(term!("unwilling")),
                Some(held) => Some(term!("inconsistent", &errand.action, held)),
                None => None,
            };
            if let Some(reason) = refusal {
                self.discharge(
                    &errand,
                    term!("refused", self.name(self.me), &errand.action, &reason),
                    Err(reason),
                );
                return Ok(());
            }
            self.state.stacks.push(Stack::Errand(errand.clone()));
        }
        if !self.is_question(&errand) {
            let utterance = self.word(&inform(term!("pwag", self.name(self.me), &errand.action)));
            self.send(vec![errand.from], utterance, Body::Agree);
        }
        Ok(())
    }

    /// Whether the errand is over, and its requester has been told.
    pub(crate) fn run_errand(&mut self, errand: &Errand) -> Result<bool, Stop> {
        let (scope, action) =
            (Scope::root(mix(errand.ticket.0, errand.from.0.into())), &errand.action);
        let (mut env, is_question) = (Bindings::new(action.variables()), self.is_question(errand));
        if self.is_read(sym!("pwag"), 2) {
            self.reflect(term!("pwag", self.name(errand.from), action));
        }
        let status = match is_question {
            true => self.speak(scope.key, action, Some(errand.ticket), &mut env, &scope)?,
            false => self.perform(scope.key, action, &mut env, &scope)?,
        };
        let Some(result) = status.result(action, &env) else { return Ok(false) };
        let me = self.name(self.me);
        match &result {
            Ok(_) if is_question => {}
            Ok(done) => self.discharge(errand, term!("done", me, done), result.clone()),
            Err(_) if is_question => self.discharge(
                errand,
                term!("refused", me, action, term!("no_answer")),
                Err(term!("no_answer")),
            ),
            Err(cause) => {
                self.discharge(errand, term!("failed", me, action, cause), result.clone())
            }
        }
        Ok(true)
    }

    fn discharge(&mut self, errand: &Errand, news: Term, result: Result<Term, Term>) {
        let utterance = self.word(&inform(news));
        self.send(vec![errand.from], utterance, Body::Outcome { ticket: errand.ticket, result });
    }
}

/// The primitive act that asks whether `fact` holds.
pub(crate) fn ask_whether(asker: Term, fact: Term) -> Term {
    request(term!("inform_if", asker, fact))
}
