//! Making an agent's choices for it.

use consa_engine::{Agents, Episode, Order, Reins, Skills};
use consa_load::suggest;
use consa_logic::Key;
use consa_mind::{AgentId, Callee};

use crate::{Error, Mind, Term, World};

/// Which of an agent's choices a program makes. Its mind still hears, answers and keeps its commitments.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Control {
    /// What it does. The actions that its plans call for are only [wanted](Driver::wanted).
    Actions,
    /// Whether it speaks or argues, wherever its policy weighs that.
    Talk,
}

/// One agent that has been [taken over](crate::Episode::take_over), in the middle of a frame.
pub struct Driver<'a> {
    world: &'a World,
    episode: &'a mut Episode,
    agent: AgentId,
}

/// A decision to speak or argue that an agent is about to take.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Decision {
    /// The plan in which it arises, or `none`.
    pub plan: Term,
    /// The occasion, as advice names it.
    pub occasion: Term,
    /// The news, or the claim.
    pub about: Term,
    /// Some of `speak`, `silent` and `wait`, or else `argue` and `pass`.
    pub choices: Vec<&'static str>,
    /// The one that the agent would take.
    pub own_choice: &'static str,
}

impl From<Control> for consa_engine::Control {
    fn from(control: Control) -> Self {
        match control {
            Control::Actions => Self::Actions,
            Control::Talk => Self::Talk,
        }
    }
}

impl<'a> Driver<'a> {
    pub(crate) fn of(world: &'a World, episode: &'a mut Episode, agent: AgentId) -> Option<Self> {
        episode.reins(agent).is_some().then_some(Self { world, episode, agent })
    }

    fn reins(&self) -> &Reins {
        self.episode.reins(self.agent).expect("the agent is driven")
    }

    fn skills(&self) -> &Skills {
        let world = self.episode.world();
        world.get(world.resource::<Agents>().entity(self.agent)).expect("an agent has a body")
    }

    /// Its mind. With a decision to take, that is as it will then be, and believes what `deciding/2` says.
    pub fn mind(&self) -> Mind<'_> {
        let world = self.episode.world();
        let mind = Mind::in_world(world, world.resource::<Agents>().entity(self.agent));
        let situation = self.reins().pending.as_ref().map(|(_, situation)| situation);
        mind.expect("an agent has a mind").supposing(situation)
    }

    /// What it has heard since its last choice, as `heard(Speaker, Act, Content)`. With `radio.bits`
    /// a message has no words, and is `heard(Speaker)`.
    pub fn heard(&self) -> impl Iterator<Item = Term> {
        self.reins().heard.iter().cloned().map(Term)
    }

    /// The actions that it has under way.
    pub fn doing(&self) -> impl Iterator<Item = Term> {
        self.skills().0.iter().map(|skill| Term(skill.action.clone()))
    }

    /// The actions that its plans call for now.
    pub fn wanted(&self) -> impl Iterator<Item = Term> {
        self.reins().wanted(self.skills()).cloned().map(Term)
    }

    /// The decision that waits for the program, if it has [`Control::Talk`].
    pub fn decision(&self) -> Option<Decision> {
        let (decision, _) = self.reins().pending.as_ref()?;
        Some(Decision {
            plan: Term(decision.plan.clone()),
            occasion: Term(decision.occasion.clone()),
            about: Term(decision.about.clone()),
            choices: decision.choices.iter().map(|choice| choice.name()).collect(),
            own_choice: decision.taken.name(),
        })
    }

    /// Takes that decision. A choice that it does not offer leaves it to the agent.
    pub fn decide(&mut self, choice: &str) {
        self.episode.decide(self.agent, choice.parse().ok());
        self.carry_on();
    }

    /// Has the agent do just what it would by itself.
    pub fn follow(&mut self) {
        self.episode.decide(self.agent, None);
        self.episode.order(self.agent, Some(Order::Follow));
    }

    /// Has its body go on with what it is doing.
    pub fn carry_on(&mut self) {
        self.episode.order(self.agent, None);
    }

    /// Has its body do nothing.
    pub fn stop(&mut self) {
        self.episode.order(self.agent, Some(Order::Only(None)));
    }

    /// Has its body do an action and no other. If its plans call for that, they go on once it has ended.
    /// A speech act, such as `inform(ada, on(lamp))`, is performed in its next turn, and the body carries on.
    ///
    /// # Errors
    /// If the world has no such action or act, or an action has a variable.
    pub fn perform(&mut self, call: &Term) -> Result<(), Error> {
        if self.is_action(call)? {
            self.episode.order(self.agent, Some(Order::Only(Some(call.0.clone()))));
        } else {
            self.episode.have_say(self.agent, &call.0);
            self.carry_on();
        }
        Ok(())
    }

    /// For each call: whether the agent might perform it. It might unless it believes that an action's
    /// precondition fails, or does not believe what it would tell.
    ///
    /// # Errors
    /// As for [`Self::perform`]; or runaway reasoning or bad arithmetic.
    pub fn might(&self, calls: &[Term]) -> Result<Vec<bool>, Error> {
        let calls = calls.iter().map(|call| self.is_action(call).map(|_| call.0.clone()));
        let calls = calls.collect::<Result<Vec<_>, _>>()?;
        self.episode.are_feasible(self.agent, &calls).map_err(|it| Error::reported(it).survived())
    }

    /// The actions that it might do, as far as their preconditions give their arguments, up to 24 of each.
    ///
    /// # Errors
    /// Runaway reasoning or bad arithmetic.
    pub fn options(&self) -> Result<Vec<Term>, Error> {
        let options = self.episode.feasible_actions(self.agent);
        Ok(options.map_err(|it| Error::reported(it).survived())?.into_iter().map(Term).collect())
    }

    /// Whether a call is of an action, as opposed to a speech act.
    fn is_action(&self, call: &Term) -> Result<bool, Error> {
        let library = &self.world.0.library;
        match library.callees(&call.0).first() {
            Some(Callee::Act(_)) => Ok(false),
            Some(Callee::Action(_)) if call.0.is_ground() => Ok(true),
            Some(Callee::Action(_)) => Err(Error::slip(
                format_args!("the action `{call}` has a variable"),
                "give each argument a value",
            )),
            _ => {
                let name = Key::of(&call.0).map_or_else(|| call.to_string(), |key| key.to_string());
                let known = library.actions.iter().filter_map(|action| Key::of(&action.head));
                Err(Error::slip(
                    format_args!("`{name}` is no action or speech act of this world"),
                    suggest(&name, known.map(|key| key.to_string()), "actions"),
                ))
            }
        }
    }
}
