//! A program that makes some agents' choices, in the very frame in which their minds would.

use bevy_ecs::prelude::*;
use consa_load::Report;
use consa_logic::Term;
use consa_mind::{AgentId, Choice, Decision, Effect, Input, Situation, Steer, Trace, Wish};

use crate::runtime::episode::Episode;
use crate::runtime::frame::Stretch;
use crate::runtime::reins::{self, Control, Order, Reins};
use crate::runtime::trial::with_copy;
use crate::runtime::twist::Twist;
use crate::world::components::{Agents, Beliefs, Commitments, Inbox, Watchful};
use crate::world::event::Log;

const MAX_DECIDED: usize = 1024;

impl Episode {
    /// Has a program make these choices for an agent from now on, unless one does already.
    pub fn take_over(&mut self, agent: AgentId, control: Control) -> bool {
        if self.driven.contains(&agent) {
            return false;
        }
        let (world, entity) = (self.world(), self.world().resource::<Agents>().entity(agent));
        let is_idle =
            |(_, entity)| world.get::<Commitments>(entity).is_none_or(|it| it.0.is_idle());
        let is_aimless = world.resource::<Agents>().living().all(is_idle);
        let mut body = self.world_mut().entity_mut(entity);
        body.insert(Reins::new(control, is_aimless));
        if control == Control::Actions {
            body.insert(Watchful);
        }
        self.driven.push(agent);
        true
    }

    /// A driven agent's state, unless it is lost.
    pub fn reins(&self, agent: AgentId) -> Option<&Reins> {
        let agents = self.world().resource::<Agents>();
        self.world().get(agents.entity(agent)).filter(|_| agents.is_alive(agent))
    }

    fn reins_mut(&mut self, agent: AgentId) -> Option<Mut<'_, Reins>> {
        let entity = self.world().resource::<Agents>().entity(agent);
        self.world_mut().get_mut(entity)
    }

    /// Runs the frame in hand, or else the next, as far as the program's choices: to before the agents'
    /// turns if one would meet a decision that is the program's, and otherwise to after them.
    ///
    /// # Errors
    /// Runaway reasoning or bad arithmetic.
    pub fn think(&mut self) -> Result<(), Report> {
        self.run_until(Some(Stretch::Turns));
        let mut is_waiting = false;
        for agent in self.driven.clone() {
            let pending = self.foresee(agent)?;
            is_waiting |= pending.is_some();
            if let Some(mut reins) = self.reins_mut(agent) {
                reins.pending = pending;
            }
        }
        if !is_waiting {
            self.run_until(Some(Stretch::Deeds));
        }
        Ok(())
    }

    /// The first decision in an agent's coming turn that is the program's and has not been made.
    fn foresee(&self, agent: AgentId) -> Result<Option<(Decision, Situation)>, Report> {
        let (world, now) = (self.world(), self.world().resource::<Log>().now);
        let reins = self.reins(agent).filter(|it| it.control == Control::Talk);
        let Some(Reins { decided, .. }) = reins.filter(|_| self.next == Stretch::Turns) else {
            return Ok(None);
        };
        let body = world.entity(world.resource::<Agents>().entity(agent));
        let parts = body.get_components::<(&Inbox, &Beliefs, &Commitments)>();
        let (Inbox(inbox), beliefs, commitments) = parts.expect("an agent has a mind");
        if inbox.next_turn(&beliefs.0, &commitments.0) > now {
            return Ok(None);
        }
        let (mut effects, mut situation) = (Vec::new(), None);
        with_copy(world, agent, |mind| {
            mind.commitments.steer(Steer::Listed(decided.clone()));
            mind.turn(&inbox.inputs, &mut effects)
        })?;
        let is_open =
            |it: &&Decision| it.heeds_advice && decided.iter().all(|made| made.0 != it.number);
        Ok(effects.into_iter().find_map(|effect| match effect {
            Effect::Trace(trace) => {
                if let Trace::Situation(beliefs) = *trace {
                    situation = Some(beliefs);
                }
                None
            }
            Effect::Note(note) => note.decision().filter(is_open).cloned().zip(situation.take()),
            _ => None,
        }))
    }

    /// Makes an agent's pending decision, if it has one: as the agent would, unless it offers this choice.
    pub fn decide(&mut self, agent: AgentId, choice: Option<Choice>) {
        let Some(mut reins) = self.reins_mut(agent) else { return };
        let Some((decision, _)) = reins.pending.take() else { return };
        let choice = choice.filter(|it| decision.choices.contains(it)).unwrap_or(decision.taken);
        // Each is kept until the turn has been taken, and no turn has so many.
        let stale = reins.decided.len().saturating_sub(MAX_DECIDED);
        reins.decided.drain(..stale);
        reins.decided.push((decision.number, choice));
        reins.heard.clear();
        let steer = Steer::Listed(reins.decided.clone());
        self.twist(&Twist::Steer(agent, steer));
    }

    /// Tells an agent's body what to do, or with no order lets it carry on. It is for a frame that has
    /// stopped after the turns.
    pub fn order(&mut self, agent: AgentId, order: Option<Order>) {
        self.reins_mut(agent).into_iter().for_each(|mut reins| reins.heard.clear());
        order.into_iter().for_each(|order| reins::order(self.world_mut(), agent, order));
    }

    /// Has an agent perform a speech act in its next turn, in place of the same one if that is still in hand.
    pub fn have_say(&mut self, agent: AgentId, act: &Term) {
        let entity = self.world().resource::<Agents>().entity(agent);
        let wishes = [Wish::Cancel(act.clone()), Wish::Do(act.clone())].map(Input::Wish);
        self.world_mut()
            .get_mut::<Inbox>(entity)
            .into_iter()
            .for_each(|mut it| it.0.inputs.extend(wishes.clone()));
    }

    /// For each call of an action or a speech act: whether an agent believes that it might do that now.
    ///
    /// # Errors
    /// Runaway reasoning or bad arithmetic.
    pub fn are_feasible(&self, agent: AgentId, calls: &[Term]) -> Result<Vec<bool>, Report> {
        with_copy(self.world(), agent, |mind| mind.are_feasible(calls))
    }

    /// The actions that it might do now, as far as their preconditions give their arguments.
    ///
    /// # Errors
    /// Runaway reasoning or bad arithmetic.
    pub fn feasible_actions(&self, agent: AgentId) -> Result<Vec<Term>, Report> {
        with_copy(self.world(), agent, |mind| mind.feasible_actions())
    }
}
