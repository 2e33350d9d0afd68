//! How a player steers a mind.
//!
//! The mind goes on keeping the agent's commitments, and works out what is due. A player's wish
//! changes what it believes or intends, and the talk follows from that as it always does.

use consa_logic::{Belief, Bindings, Frame, Origin, Stop, Strength, Term, modal, sym, term};

use crate::interpreter::commitments::Stack;
use crate::interpreter::scope::mix;
use crate::interpreter::turn::Turn;
use crate::program::act::inform;
use crate::protocols::pwag::Pwag;
use crate::wire::message::Content;
use crate::wire::message::Move;
use crate::{AgentId, Logic, Message, Mind, Outcome, Ticket, variable};

/// The most instances of one action, and the most other agents, that are offered to a player.
const OFFERED: usize = 24;

/// Something that a player wants of its agent.
#[derive(Clone, Debug, PartialEq)]
pub enum Wish {
    /// Do an action, a speech act or a plan.
    Do(Term),
    /// Take this to be so, and nothing else that matches the pattern.
    Hold(Term, Option<Term>),
    /// Answer this turn's requests and proposals so.
    Take(Stance),
    /// Call off a team plan that the agent leads, or something that it was wished to do.
    Cancel(Term),
    /// Give up every commitment, tell those concerned, and take on no more.
    Leave,
}

/// An answer to a request or a proposal, whatever the agent's own reasons.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stance {
    /// Take it on.
    Agree,
    /// Turn it down.
    Refuse,
}

/// One way to reply to a message.
#[derive(Clone, Debug)]
pub struct Reply {
    /// What makes the mind reply so.
    pub wish: Wish,
    /// Whether it comes to yes or to no, if to either.
    pub polarity: Option<bool>,
    /// The value that it gives, if the message asked for one.
    pub referent: Option<Term>,
}

impl Mind<'_> {
    /// The replies that the agent could be made to give to a message.
    ///
    /// # Errors
    /// Runaway reasoning or bad arithmetic.
    pub fn replies_to(self, message: &Message, now: Frame) -> Result<Vec<Reply>, Stop> {
        let reply = |wish, polarity| Reply { wish, polarity, referent: None };
        let effects = &mut Vec::new();
        let turn = self.begin(now, effects);
        let mut replies = Vec::new();
        match &message.body {
            Content::Request { action, .. } if turn.is_question(message.from, action) => {
                if let Some([_, fact]) = action.split(sym!("inform_if")) {
                    replies.push(reply(Wish::Hold(fact.clone(), None), Some(true)));
                    replies.push(reply(Wish::Hold(modal::negate(fact), None), Some(false)));
                } else if let Some([_, what, fact]) = action.split(sym!("inform_ref")) {
                    replies.extend(turn.referents(what, fact)?);
                }
                replies.push(reply(Wish::Take(Stance::Refuse), None));
            }
            Content::Inform { facts, answers: None, .. } => {
                let told = modal::conjoin(facts.iter().map(|belief| belief.fact.clone()));
                replies.push(reply(Wish::Hold(told.clone(), None), Some(true)));
                replies.push(reply(Wish::Hold(modal::negate(&told), None), Some(false)));
            }
            _ => {
                replies.push(reply(Wish::Take(Stance::Agree), Some(true)));
                replies.push(reply(Wish::Take(Stance::Refuse), Some(false)));
            }
        }
        Ok(replies)
    }

    /// What the agent might do or say of its own accord.
    ///
    /// # Errors
    /// Runaway reasoning or bad arithmetic.
    pub fn possibilities(self, now: Frame) -> Result<Vec<Wish>, Stop> {
        let effects = &mut Vec::new();
        let turn = self.begin(now, effects);
        let (me, library) = (turn.me, turn.library);
        let mut calls = turn.feasible_actions(me)?;
        let mut facts: Vec<Term> = calls.iter().flat_map(|call| turn.aims(call)).collect();
        let others = turn.acquaintances();
        for &other in &others {
            for call in turn.feasible_actions(other)? {
                facts.extend(turn.aims(&call));
                calls.push(term!("request", turn.name(other), call));
            }
        }
        let seen = turn.beliefs.iter().filter(|belief| {
            matches!(belief.origin, Origin::Perceived | Origin::Initial)
                && !modal::is_modal(&belief.fact)
                && belief.fact.name() != Some(sym!("acted"))
                && consa_logic::Key::of(&belief.fact)
                    .is_some_and(|key| !turn.library.program.computes(key))
        });
        let seen: Vec<Term> = seen.map(|belief| belief.fact.clone()).take(OFFERED).collect();
        for &other in &others {
            calls.extend(seen.iter().map(|fact| term!("inform", turn.name(other), fact)));
            calls.extend(
                facts.iter().map(|fact| term!("ask_if", turn.name(other), modal::atom(fact).0)),
            );
        }
        let is_in_hand =
            |head: &Term| turn.state.joints.iter().any(|joint| joint.replica.head == *head);
        let plans = library.plans.iter().filter(|plan| {
            plan.team.as_ref().is_some_and(|team| !team.basic)
                && plan.head.is_ground()
                && !is_in_hand(&plan.head)
        });
        calls.extend(plans.map(|plan| term!("propose", library.roster.list(&others), &plan.head)));
        let mut wishes: Vec<Wish> = Vec::new();
        for wish in calls.into_iter().map(Wish::Do).chain(turn.cancellable().map(Wish::Cancel)) {
            if !wishes.contains(&wish) {
                wishes.push(wish);
            }
        }
        Ok(wishes)
    }
}

impl Turn<'_> {
    pub(crate) fn grant(&mut self, wish: &Wish) {
        self.is_due = [true; 2];
        match wish {
            Wish::Take(stance) => self.stance = Some(*stance),
            Wish::Do(call) => {
                let ticket = Ticket(mix(
                    mix(self.state.pass, self.state.stacks.len() as u64),
                    call.fingerprint(),
                ));
                self.state.stacks.push(Stack::Pwag(Pwag {
                    reason: None,
                    from: self.me,
                    ticket,
                    action: call.clone(),
                    is_means: false,
                }));
            }
            Wish::Hold(fact, rivals) => {
                if let Some(rivals) = rivals {
                    self.beliefs.withdraw(&self.library.program, rivals, |held| held.fact != *fact);
                }
                if self.reasoner().holds(fact) != Ok(true) {
                    self.believe(
                        Belief::new(fact.clone(), Origin::Concluded, self.now).at(Strength::High),
                    );
                }
            }
            Wish::Cancel(call) => {
                let me = self.me;
                self.state.stacks.retain(|stack| !matches!(stack, Stack::Pwag(pwag) if pwag.from == me && pwag.action == *call));
                let led = self
                    .state
                    .joints
                    .iter()
                    .find(|joint| joint.leader() == me && joint.replica.head == *call);
                led.map(|joint| joint.replica.id)
                    .into_iter()
                    .for_each(|id| self.withdraw_proposal(id));
            }
            Wish::Leave => self.leave(),
        }
    }

    fn leave(&mut self) {
        let (me, reason) = (self.name(self.me), term!("leaving"));
        self.conclude(term!("declines", &me, Term::Var(0), Term::Var(1)));
        for stack in std::mem::take(&mut self.state.stacks) {
            match stack {
                Stack::Pwag(pwag) if pwag.from != self.me => self.refuse(&pwag, reason.clone()),

                Stack::Joint(id) if self.find_joint(id).is_some() => {
                    let replica = &self.joint(id).replica;
                    let news = term!("refused", &me, term!("jointly", &replica.head), &reason);
                    let step = Move::Refuse { reason: reason.clone(), leaves: true };
                    self.draft(id, step, self.audience(replica), inform(news));
                    match self.joint(id).replica.stage.end() {
                        Some(_) => self.retire(id),
                        None => self.retire_alone(id, Outcome::Irrelevant, reason.clone(), true),
                    }
                }
                _ => {}
            }
        }
    }

    fn cancellable(&self) -> impl Iterator<Item = Term> {
        self.state.stacks.iter().filter_map(|stack| match stack {
            Stack::Pwag(pwag)
                if pwag.from == self.me && pwag.action.name() == Some(sym!("request")) =>
            {
                Some(pwag.action.clone())
            }
            Stack::Joint(id) => {
                let joint = self
                    .find_joint(*id)
                    .filter(|joint| joint.is_active() && joint.leader() == self.me)?;
                (!self.teamwork(*id).basic).then(|| joint.replica.head.clone())
            }
            _ => None,
        })
    }

    /// The other agents who are not believed lost, teammates first.
    fn acquaintances(&self) -> Vec<AgentId> {
        let teammates =
            self.state.joints.iter().flat_map(|joint| joint.replica.members.iter().copied());
        let mut others = Vec::new();
        for other in teammates.chain((0..self.library.roster.names().len() as u32).map(AgentId)) {
            if others.len() < OFFERED
                && other != self.me
                && !self.state.misses(other)
                && !others.contains(&other)
            {
                others.push(other);
            }
        }
        others
    }

    /// The actions that `agent` might do: each instance whose precondition is not believed false.
    fn feasible_actions(&self, agent: AgentId) -> Result<Vec<Term>, Stop> {
        let mut calls = Vec::new();
        for action in &self.library.actions {
            let mut env = Bindings::new(action.variables);
            env.unify(&variable::ME, &self.name(agent));
            let mut envs = vec![env];
            let conjuncts =
                action.requires.iter().flat_map(|Logic { term, .. }| term.operands(sym!(",")));
            for conjunct in conjuncts {
                for env in std::mem::take(&mut envs) {
                    let ways = self.ways_it_holds(conjunct, &env)?;
                    if ways.is_empty() && !self.is_ruled_out(&env.resolve(conjunct)) {
                        envs.push(env);
                    }
                    envs.extend(ways);
                }
                envs.truncate(OFFERED);
            }
            calls.extend(envs.iter().map(|env| env.resolve(&action.head)).filter(Term::is_ground));
        }
        Ok(calls)
    }

    /// Whether a goal that cannot be proved is also known not to hold.
    fn is_ruled_out(&self, goal: &Term) -> bool {
        let is_computed = goal.name() == Some(sym!("\\+"))
            || consa_logic::Key::of(goal).is_none_or(|key| self.library.program.computes(key));
        goal.is_ground() && (is_computed || self.reasoner().holds(&modal::negate(goal)) == Ok(true))
    }

    /// The answers that could be given to a question for a value: those believed, and the values
    /// that stand in the same place in the agent's other beliefs. If one is an agent, so may all be.
    fn referents(&self, what: &Term, fact: &Term) -> Result<Vec<Reply>, Stop> {
        let mut fresh = fact.variables().max(what.variables());
        let like = fact.map_args(|arg| {
            fresh += 1;
            if arg == what { what.clone() } else { Term::Var(fresh) }
        });
        let mut values: Vec<Term> = Vec::new();
        for goal in [fact, &like] {
            values.extend(
                self.reasoner()
                    .all(what, goal)
                    .unwrap_or_default()
                    .into_iter()
                    .map(|answer| answer.instance),
            );
        }
        if fact.name() == Some(sym!("actor"))
            || values.iter().any(|value| self.library.roster.id(value).is_some())
        {
            values.extend(
                self.acquaintances().into_iter().chain([self.me]).map(|agent| self.name(agent)),
            );
        }
        Ok(values
            .iter()
            .take(2 * OFFERED)
            .filter_map(|value| Reply::giving(what, fact, value))
            .collect())
    }
}

impl Reply {
    /// The answer that `what`, in `fact`, is `value`.
    fn giving(what: &Term, fact: &Term, value: &Term) -> Option<Self> {
        let mut env = Bindings::new(fact.variables().max(what.variables()));
        env.unify_foreign(what, value);
        let answer = Some(env.resolve(fact)).filter(Term::is_ground)?;
        Some(Self {
            wish: Wish::Hold(answer, Some(fact.clone())),
            polarity: None,
            referent: Some(value.clone()),
        })
    }

    /// The answer `value`, if the message asks for one.
    pub fn naming(value: &Term, message: &Message) -> Option<Self> {
        let Content::Request { action, .. } = &message.body else { return None };
        let [_, what, fact] = action.split(sym!("inform_ref"))?;
        Self::giving(what, fact, value)
    }
}
