//! What stands between a mind and its body when a program drives the agent.
//!
//! The mind goes on hearing, answering and keeping its commitments. The actions that it would begin are held
//! back, and it is told that one has ended only if the program has had that very action done.

use std::mem::take;

use bevy_ecs::prelude::*;
use consa_logic::{Bindings, Term, term};
use consa_mind::{AgentId, Choice, Decision, Effect, Input, Situation, Ticket};

use crate::runtime::act::carry_out;
use crate::world::components::{Agents, Endpoint, Inbox, Skill, Skills};
use crate::world::event::{Log, What};
use crate::world::phase::Ending;
use crate::world::setup::Setup;

/// How many messages are kept for a program that makes no choice.
const MAX_HEARD: usize = 1024;

/// Which of an agent's choices a program makes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Control {
    /// What it does.
    Actions,
    /// Whether it speaks or argues.
    Talk,
}

/// What a program has an agent's body do.
#[derive(Clone, Debug)]
pub enum Order {
    /// What its mind wants.
    Follow,
    /// This action and no other, or else nothing.
    Only(Option<Term>),
}

/// The state of one driven agent.
#[derive(Component, Clone)]
pub struct Reins {
    /// Which choices are the program's.
    pub control: Control,
    /// What it has heard since the program's last choice, as `heard(Speaker, Act, Content)`, or as
    /// `heard(Speaker)` where a message has no words.
    pub heard: Vec<Term>,
    /// The decision that its coming turn will meet, with all that it will then believe.
    pub pending: Option<(Decision, Situation)>,
    /// The choices that have been made for that turn, by the decisions' numbers.
    pub(super) decided: Vec<(u64, Choice)>,
    /// The actions that its mind wants, and that are not under way.
    held: Vec<(Ticket, Term)>,
    /// The last action that the program began.
    ordered: Option<Term>,
    /// Whether no agent had anything to do, so that only the frame limit can end the episode.
    is_aimless: bool,
}

impl Reins {
    pub(super) fn new(control: Control, is_aimless: bool) -> Self {
        let (heard, pending, decided, held, ordered) = Default::default();
        Self { control, heard, pending, decided, held, ordered, is_aimless }
    }

    /// Gives the effect back, if it may happen now.
    pub(super) fn screen(&mut self, effect: Effect) -> Option<Effect> {
        match effect {
            Effect::Start(ticket, action) if self.control == Control::Actions => {
                self.held.push((ticket, action));
                return None;
            }
            Effect::Cancel(ticket) => self.held.retain(|&(held, _)| held != ticket),
            _ => {}
        }
        Some(effect)
    }

    /// The actions that the agent's mind wants, whether or not they are under way.
    pub fn wanted<'a>(&'a self, skills: &'a Skills) -> impl Iterator<Item = &'a Term> {
        let running = skills.0.iter().filter(|skill| skill.ticket != Ticket::NONE);
        running.map(|skill| &skill.action).chain(self.held.iter().map(|(_, action)| action))
    }

    /// Changes hands: an action that both the mind and the program want goes on unbroken.
    fn obey(&mut self, order: Order, skills: &mut Skills) -> (Vec<Skill>, Vec<Effect>) {
        let Order::Only(action) = order else {
            for skill in skills.0.iter_mut().filter(|skill| skill.ticket == Ticket::NONE) {
                let same = self.held.iter().position(|(_, action)| *action == skill.action);
                skill.ticket = same.map_or(Ticket::NONE, |place| self.held.remove(place).0);
            }
            let stopped = skills.0.extract_if(.., |skill| skill.ticket == Ticket::NONE);
            let begun = self.held.drain(..).map(|(ticket, action)| Effect::Start(ticket, action));
            return (stopped.collect(), begun.collect());
        };
        let minds = skills.0.iter().filter(|skill| skill.ticket != Ticket::NONE);
        self.held.splice(0..0, minds.map(|skill| (skill.ticket, skill.action.clone())));
        let mut stopped = take(&mut skills.0);
        let same = stopped.iter().position(|skill| Some(&skill.action) == action.as_ref());
        skills.0.extend(same.map(|place| Skill { ticket: Ticket::NONE, ..stopped.remove(place) }));
        self.ordered.clone_from(&action);
        let begun = action.filter(|_| same.is_none()).map(|it| Effect::Start(Ticket::NONE, it));
        (stopped, begun.into_iter().collect())
    }
}

/// Has a driven agent's body do as it is told, from now.
pub(super) fn order(world: &mut World, agent: AgentId, order: Order) {
    world.resource_scope(|world, mut log: Mut<'_, Log>| {
        let agents = world.resource::<Agents>();
        let (name, mut body) = (agents.name(agent), world.entity_mut(agents.entity(agent)));
        let parts = body.get_components_mut::<(&mut Reins, &mut Skills, &mut Endpoint)>();
        let Ok((mut reins, mut skills, mut endpoint)) = parts else { return };
        let (stopped, begun) = reins.obey(order, &mut skills);
        stopped.into_iter().for_each(|it| log.write(name, What::Cancelled { action: it.action }));
        begun.into_iter().for_each(|it| carry_out(it, name, &mut skills, &mut endpoint, &mut log));
    });
}

/// Before an agent's turn: notes what it has heard, and credits its mind with what the program has had done.
pub(super) fn listen(world: &mut World, agent: AgentId) {
    let library = world.resource::<Setup>().library.clone();
    let mut body = world.entity_mut(world.resource::<Agents>().entity(agent));
    let Ok((reins, mut inbox)) = body.get_components_mut::<(&mut Reins, &mut Inbox)>() else {
        return;
    };
    let Reins { heard, held, ordered, .. } = reins.into_inner();
    for input in &mut inbox.0.inputs {
        match input {
            Input::Heard(message) => {
                let (from, said) = (library.roster.name(message.from), &message.utterance);
                heard.push(match library.is_terse {
                    true => term!("heard", from),
                    false => term!("heard", from, said.name(), said.content()),
                });
            }
            Input::Finished(ticket @ Ticket::NONE, _) => {
                let is_it =
                    |wanted| ordered.as_ref().is_some_and(|it| Bindings::can_unify(wanted, it));
                if let Some(place) = held.iter().position(|(_, wanted)| is_it(wanted)) {
                    *ticket = held.remove(place).0;
                }
            }
            _ => {}
        }
    }
    heard.drain(..heard.len().saturating_sub(MAX_HEARD));
}

/// Whether the episode must go on, though it has come to this `rest`, since the program may yet do something.
pub(super) fn holds_open(world: &World, agent: AgentId, rest: Option<Ending>) -> bool {
    let agents = world.resource::<Agents>();
    world.get::<Reins>(agents.entity(agent)).is_some_and(|reins| {
        let may_act = reins.control == Control::Actions && agents.is_alive(agent);
        may_act && (reins.is_aimless || rest == Some(Ending::Stalled))
    })
}
