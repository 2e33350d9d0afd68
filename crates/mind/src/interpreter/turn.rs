//! One turn of a mind: hear, walk every stack until nothing more moves, then speak.

use std::sync::Arc;

use consa_logic::{
    Answer, Belief, BeliefBase, Bindings, Cause, Frame, Key, Origin, Reasoner, Stop, Strength,
    Term, Topics, modal, sym, term,
};

use crate::explain::reason::{Ground, Reason, Trail};
use crate::interpreter::commitments::Circle;
use crate::interpreter::memos::{Memo, State};
use crate::interpreter::scope::Scope;
use crate::team::Agenda;
use crate::wire::message::Content;
use crate::{
    AgentId, Commitments, Effect, Input, Library, Logic, Message, MindSettings, Note, Quantity,
    Radar, Roles, Stance, Ticket, Utterance,
};

/// How many steps one turn may walk. Only a loop that never waits comes near it.
const MAX_STEPS: u64 = 200_000;

/// An agent's mind, borrowed for a turn.
pub struct Mind<'a> {
    /// Who it is.
    pub me: AgentId,
    /// What all agents share.
    pub library: &'a Library,
    /// Its settings.
    pub settings: &'a MindSettings,
    /// Its beliefs.
    pub beliefs: &'a mut BeliefBase,
    /// Its commitments.
    pub commitments: &'a mut Commitments,
    /// Its roles.
    pub roles: &'a mut Roles,
    /// Its proximity sensor, while a role needs that.
    pub radar: Option<&'a Radar>,
}

pub(crate) struct Turn<'a> {
    pub(crate) me: AgentId,
    pub(crate) now: Frame,
    pub(crate) library: &'a Library,
    pub(crate) settings: &'a MindSettings,
    pub(crate) beliefs: &'a mut BeliefBase,
    pub(crate) state: &'a mut Commitments,
    pub(crate) roles: &'a mut Roles,
    pub(crate) radar: Option<&'a Radar>,
    pub(crate) effects: &'a mut Vec<Effect>,
    pub(crate) agenda: Agenda,
    pub(crate) trail: Trail,
    /// What the last pass found of the agent's roles, while this one finds them anew.
    pub(crate) previous: Roles,
    /// How a player wants this turn's requests and proposals to be answered.
    pub(crate) stance: Option<Stance>,
    /// Whether this pass changed something that an earlier step may have read.
    pub(crate) again: bool,
    /// For each [`Circle`]: whether the next pass must walk it.
    pub(crate) is_due: [bool; 2],
    /// Whether the stack being walked has had to do with a teammate, or with another stack.
    pub(crate) is_social: bool,
    /// The topics that changed before this pass.
    pub(crate) changed: Topics,
    steps: u64,
}

impl<'a> Mind<'a> {
    /// Takes one turn at frame `now`.
    ///
    /// # Errors
    /// Runaway reasoning or bad arithmetic, after which the mind must not be used again.
    pub fn turn(self, now: Frame, inputs: &[Input], effects: &mut Vec<Effect>) -> Result<(), Stop> {
        let mut turn = self.begin(now, effects);
        for input in inputs {
            turn.take_in(input)?;
            turn.trail.at.reason = None;
        }
        let replies = turn.effects.len();
        while turn.is_moving() || !turn.agenda.mail.is_empty() {
            if turn.is_moving() { turn.pass() } else { turn.answer_strays() }?;
        }
        turn.speak_for_teams(replies)?;
        turn.trace_stacks();
        Ok(())
    }

    pub(crate) fn begin<'t>(self, now: Frame, effects: &'t mut Vec<Effect>) -> Turn<'t>
    where
        'a: 't,
    {
        let Self { me, library, settings, beliefs, commitments: state, roles, radar } = self;
        let (agenda, previous, stance) = Default::default();
        Turn {
            me,
            now,
            library,
            settings,
            beliefs,
            state,
            roles,
            radar,
            effects,
            agenda,
            trail: Trail::default(),
            previous,
            stance,
            again: true,
            is_due: [false; 2],
            is_social: false,
            changed: Topics::NONE,
            steps: 0,
        }
    }
}

impl Turn<'_> {
    /// Whether another pass may get further.
    fn is_moving(&self) -> bool {
        self.again || self.beliefs.topics().meets(self.state.watch | self.library.absence)
    }

    fn take_in(&mut self, input: &Input) -> Result<(), Stop> {
        let memo = if let Input::Finished(Ticket(key), _) = input {
            self.state.memos.get(key)
        } else {
            None
        };
        let circle = memo.map_or(Circle::Social, |memo| self.circle_of(memo.stack));
        self.is_due[circle as usize] = true;
        if let Input::Heard(message) = input {
            self.trail.at.reason = message.reason;
            self.trail.heard.extend(message.reason);
        }
        match *input {
            Input::Heard(ref message) => match &message.body {
                Content::Team { subject, step, replicas, lost, facts } => {
                    self.hear_team(message, *subject, step, replicas, lost, facts)?
                }
                _ => self.hear(message)?,
            },
            Input::Finished(Ticket(key), ref result) => {
                if let Some(Memo { state: State::Acting(slot), .. }) =
                    self.state.memos.get_mut(&key)
                {
                    *slot = Some(result.clone());
                }
            }
            Input::Wish(ref wish) => self.grant(wish),
            Input::Unreachable(teammate) => {
                self.because(|turn| Reason::new(Ground::Radio, turn.name(teammate)));
                self.conclude(term!("unreachable", self.name(teammate)))
            }
            Input::Contact(teammate) => {
                self.beliefs.withdraw(
                    &self.library.program,
                    &term!("unreachable", self.name(teammate)),
                    |_| true,
                );
                self.agenda.regained.push(teammate);
            }
        }
        Ok(())
    }

    pub(crate) fn tick(&mut self) -> Result<(), Stop> {
        self.steps += 1;
        if self.steps > MAX_STEPS { Err(Cause::OutOfSteps(MAX_STEPS).into()) } else { Ok(()) }
    }

    /// The state of the step at `key`, which this pass has now reached.
    pub(crate) fn recall(&mut self, key: u64) -> Option<&State> {
        self.state.memos.reach(key, self.state.pass)
    }

    pub(crate) fn remember(&mut self, key: u64, scope: &Scope, state: State) {
        self.state.memos.insert(key, Memo { pass: self.state.pass, stack: scope.stack, state });
    }

    pub(crate) fn reasoner(&self) -> Reasoner<'_> {
        Reasoner {
            budget: self.settings.steps,
            ..Reasoner::new(&self.library.program, self.beliefs, self.now)
        }
    }

    pub(crate) fn figure(
        &self,
        quantity: Option<&Quantity>,
        env: &Bindings,
    ) -> Result<Option<f64>, Stop> {
        quantity.map_or(Ok(None), |quantity| quantity.value(self.reasoner(), env))
    }

    /// Whether an optional condition holds, binding its variables if so.
    pub(crate) fn meets(
        &self,
        condition: Option<&Logic>,
        env: &mut Bindings,
    ) -> Result<bool, Stop> {
        condition.map_or(Ok(true), |condition| condition.bind(self.reasoner(), env))
    }

    /// A trigger: the best answer to `goal`, with its proofs. While there is none, the agent is
    /// woken by any change that could give one, and the goal is asked again only then.
    pub(crate) fn trigger(
        &mut self,
        key: u64,
        scope: &Scope,
        goal: &Logic,
        env: &Bindings,
    ) -> Result<Option<Answer>, Stop> {
        let term = env.resolve(&goal.term);
        let changed = self.changed | self.beliefs.topics();
        let topics = match self.recall(key) {
            Some(&State::Unmet(asked, topics)) if asked == term.fingerprint() => Some(topics),
            _ => None,
        };
        if topics.is_none_or(|topics| topics.meets(changed))
            && self.reasoner().holds(&term).map_err(|stop| goal.locate(stop))?
        {
            self.state.memos.remove(&key);
            return self
                .reasoner()
                .explaining()
                .best(&term, &term)
                .map_err(|stop| goal.locate(stop));
        }
        let topics = topics.unwrap_or_else(|| {
            let topics = self.library.program.topics(&term);
            self.remember(key, scope, State::Unmet(term.fingerprint(), topics));
            topics
        });
        self.state.watch |= topics;
        Ok(None)
    }

    pub(crate) fn believe(&mut self, belief: Belief) {
        let most = if belief.source().is_some() { self.settings.hearsay } else { Strength::High };
        let strength = belief.strength.min(most);
        self.trace_basis(|turn| {
            let literals = modal::normalise(&belief.fact, turn.beliefs.owner());
            literals.operands(sym!(",")).into_iter().map(Term::canonical).collect()
        });
        self.beliefs.believe(&self.library.program, belief.at(strength));
    }

    pub(crate) fn conclude(&mut self, fact: Term) {
        self.believe(Belief::new(fact, Origin::Concluded, self.now));
    }

    /// Whether some rule or plan reads `name/arity`.
    pub(crate) fn is_read(&self, name: consa_logic::Sym, arity: u32) -> bool {
        self.library.read.contains(&Key::new(name, arity))
    }

    /// Believes a fact about the agent's own commitments, for as long as each pass repeats it.
    pub(crate) fn reflect(&mut self, fact: Term) {
        self.is_social = true;
        if !self.previous.reflected.contains(&fact) {
            self.believe(Belief::new(fact.clone(), Origin::Concluded, self.now).at(Strength::High));
        }
        self.roles.reflected.push(fact);
    }

    pub(crate) fn name(&self, agent: AgentId) -> Term {
        self.library.roster.name(agent).into()
    }

    pub(crate) fn note(&mut self, note: Note) {
        self.effects.push(Effect::Note(note));
    }

    /// The utterance for a primitive act of this agent's.
    pub(crate) fn word(&self, primitive: &Term) -> Utterance {
        self.library.utterance(self.beliefs.owner(), primitive, None)
    }

    pub(crate) fn send(&mut self, to: Vec<AgentId>, utterance: Utterance, body: Content) {
        if !to.is_empty() {
            let best_effort = self.library.acts[utterance.act].best_effort;
            let reason = self.trace_utterance(&utterance.call);
            self.effects.push(Effect::Send(Arc::new(Message {
                from: self.me,
                to,
                utterance,
                best_effort,
                reason,
                body,
            })));
        }
    }
}
