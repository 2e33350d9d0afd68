//! What stands between a played agent's mind and the world.

use std::sync::Arc;

use bevy_ecs::prelude::*;
use consa_logic::{Term, term};
use consa_mind::{AgentId, Effect, Input, Inputs, Message, Utterance};

use crate::runtime::act::carry_out;
use crate::world::components::{Agents, Endpoint, Inbox, Skills};
use crate::world::event::Log;
use crate::world::phase::Ending;

/// Holds back what the agent hears until its player has chosen a reply, and what it would say or
/// do until its player has agreed to that. To the protocols this is only a slow link.
#[derive(Component, Default)]
pub(crate) struct Seat {
    pub(crate) agent: Option<AgentId>,
    /// What waits on the player, oldest first.
    pub(crate) due: Vec<Due>,
    /// The messages that arrived in the last frame.
    pub(crate) heard: Vec<Arc<Message>>,
    /// What the mind is to have in the next frame.
    pub(crate) inputs: Inputs,
    /// What is to be said or done in the next frame.
    pub(crate) released: Vec<Effect>,
    /// What the player has chosen, and so is not asked about when the mind comes to it.
    pub(crate) chosen: Option<Deed>,
    /// Whether the episode lasts for as long as the player stays, since the agent has no task.
    pub(crate) is_idler: bool,
    /// Whether nothing will happen unless the player does something.
    pub(crate) is_at_rest: bool,
    pub(crate) has_left: bool,
}

pub(crate) enum Due {
    Heard(Arc<Message>),
    Own(Effect),
}

/// An effect, apart from the bookkeeping that goes with it.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Deed {
    Say(Vec<AgentId>, Utterance),
    Do(Term),
}

impl Deed {
    pub(crate) fn of(effect: &Effect) -> Option<Self> {
        match effect {
            Effect::Send(message) => Some(Self::Say(message.to.clone(), message.utterance.clone())),
            Effect::Start(_, action) => Some(Self::Do(action.clone())),
            _ => None,
        }
    }
}

impl Seat {
    /// Gives the effect back, if it may happen now.
    pub(crate) fn screen(&mut self, effect: Effect) -> Option<Effect> {
        if let Effect::Cancel(ticket) = effect {
            self.due
                .retain(|due| !matches!(due, Due::Own(Effect::Start(held, _)) if *held == ticket));
        }
        let Some(deed) = Deed::of(&effect).filter(|_| !self.has_left) else { return Some(effect) };
        if self.chosen.take_if(|chosen| *chosen == deed).is_some() {
            return Some(effect);
        }
        // A mind that hears nothing back says the same again. Its player is asked once.
        let is_repeat = |due: &Due| match (due, &effect) {
            (Due::Own(Effect::Send(held)), Effect::Send(message)) => held.is_repeated_by(message),
            _ => false,
        };
        if !self.due.iter().any(is_repeat) {
            self.due.push(Due::Own(effect));
        }
        None
    }

    /// Whether the episode must go on for the player's sake, though it has come to this `rest`.
    pub(crate) fn holds_open(&mut self, rest: Option<Ending>) -> bool {
        self.is_at_rest = rest.is_some();
        let is_over = rest == Some(Ending::Finished) && self.due.is_empty() && !self.is_idler;
        !self.has_left && !is_over
    }
}

pub(crate) fn mind_seats(
    mut seats: Query<(&mut Seat, &mut Inbox, &mut Skills, &mut Endpoint)>,
    (mut agents, mut log): (ResMut<Agents>, ResMut<Log>),
) {
    for (mut seat, mut inbox, mut skills, mut endpoint) in &mut seats {
        let seat = &mut *seat;
        let Some(agent) = seat.agent else { continue };
        // One who has left is gone as soon as its farewell has been heard.
        if seat.has_left && seat.inputs.is_empty() && endpoint.0.is_quiet() {
            agents.lose(agent, term!("departed"), &mut log);
        }
        seat.heard.clear();
        for input in std::mem::take(&mut inbox.0.inputs) {
            if let Input::Heard(message) = &input {
                seat.heard.push(message.clone());
                if !seat.has_left {
                    seat.due.push(Due::Heard(message.clone()));
                    continue;
                }
            }
            seat.inputs.push(input);
        }
        inbox.0.inputs = std::mem::take(&mut seat.inputs);
        for effect in seat.released.drain(..) {
            carry_out(effect, agents.name(agent), &mut skills, &mut endpoint, &mut log);
        }
    }
}
