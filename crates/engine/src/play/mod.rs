//! A person, or a program, in one agent's place.
//!
//! The agent's mind goes on keeping its commitments, and proposes what is due. The player chooses.
//! Time stands still while there is a choice to make.

mod menu;
mod understand;

use std::sync::Arc;

use bevy_ecs::prelude::{Entity, Mut};
use consa_logic::{Frame, Origin, Sym, Term, modal};
use consa_mind::{AgentId, Input, Note, Wish, word};

pub use menu::Choice;
use menu::Pick;

use crate::runtime::episode::Episode;
use crate::runtime::seat::{Due, Seat};
use crate::world::components::{Agents, Beliefs, Commitments};
use crate::world::domain::Blueprint;
use crate::world::event::{Event, Log, What};
use consa_load::{Report, suggest};

/// How many frames pass, at most, when the player waits.
const WAIT: u32 = 10;

/// An episode with a player in it.
pub struct Play {
    episode: Episode,
    world: Arc<Blueprint>,
    me: AgentId,
    entity: Entity,
    /// The player is not asked again before this frame, unless it has news.
    resting_until: Frame,
}

impl Play {
    /// Seats a player as `agent`, in an episode of `world` that has not begun.
    ///
    /// # Errors
    /// If there is no such agent, or the world is not one that can be played.
    pub fn new(world: Arc<Blueprint>, mut episode: Episode, agent: &str) -> Result<Self, String> {
        let names = world.library.roster.names();
        let exact = names.iter().position(|name| name.as_str() == agent);
        let loose =
            || names.iter().position(|name| name.as_str().to_lowercase() == agent.to_lowercase());
        let Some(me) = exact.or_else(loose).map(|place| AgentId(place as u32)) else {
            let help = suggest(agent, names.iter().map(|name| name.as_str()), "agents");
            return Err(format!("`{}` has no agent called `{agent}`\n  help: {help}", world.name));
        };
        if !world.domain.is_playable() {
            return Err(format!(
                "only a tabletop world can be played, and `{}` is not one",
                world.name
            ));
        }
        if world.library.is_terse {
            let cause = "with `radio.bits`, the words of a message are not sent, so a player has none to read";
            return Err(format!("{cause}\n  help: add `--set radio.bits=0`"));
        }
        let entity = episode.world().resource::<Agents>().entity(me);
        let mut body = episode.world_mut().entity_mut(entity);
        let is_idler = body.get::<Commitments>().is_some_and(|held| held.0.is_idle());
        body.insert(Seat { agent: Some(me), is_idler, ..Seat::default() });
        episode.player = Some(entity);
        Ok(Self { episode, world, me, entity, resting_until: Frame(1) })
    }

    /// The episode, for its ending and its summary.
    pub fn episode(&mut self) -> &mut Episode {
        &mut self.episode
    }

    /// The agent's name.
    pub fn name(&self) -> Sym {
        self.world.library.roster.name(self.me)
    }

    /// The last frame that ran.
    pub fn now(&self) -> Frame {
        self.episode.world().resource::<Log>().now
    }

    fn seat(&self) -> &Seat {
        self.episode.world().get(self.entity).expect("the player's agent has a seat")
    }

    fn seat_mut(&mut self) -> Mut<'_, Seat> {
        self.episode.world_mut().get_mut(self.entity).expect("the player's agent has a seat")
    }

    /// Runs frames until the player has a choice to make, or the episode is over. Gives what the
    /// agent has said, heard, done and seen meanwhile.
    ///
    /// # Errors
    /// Runaway reasoning or bad arithmetic.
    pub fn advance(&mut self) -> Result<Vec<Event>, Report> {
        let mut events = Vec::new();
        while self.episode.ending().is_none() {
            self.episode.step()?;
            let (seen, now) = (self.witnessed(), self.now());
            let has_news = seen.iter().any(|event| {
                !matches!(event.what, What::Said { .. }) || event.agent != Some(self.name())
            });
            events.extend(seen);
            if !self.episode.world().resource::<Agents>().is_alive(self.me) {
                self.seat_mut().has_left = true;
            }
            self.seat_mut().chosen = None;
            self.let_through()?;
            let seat = self.seat();
            let is_idling = seat.is_idler && now == Frame(1) || seat.is_at_rest;
            let has_choice = (!seat.due.is_empty() || is_idling) && seat.inputs.is_empty();
            if has_choice && !seat.has_left && (has_news || now >= self.resting_until) {
                break;
            }
        }
        Ok(events)
    }

    /// The last frame's events, as far as they reached the agent.
    fn witnessed(&self) -> Vec<Event> {
        let (roster, me) = (&self.world.library.roster, self.name());
        let mut messages = self.seat().heard.iter();
        let own = self.episode.events().iter().filter(|event| event.agent == Some(me));
        own.filter_map(|event| match &event.what {
            &What::Heard { from, message } => {
                let heard = messages.next()?;
                let to = heard.to.iter().map(|&hearer| roster.name(hearer)).collect();
                let what = What::Said {
                    to,
                    message,
                    instance: heard.subject(),
                    utterance: heard.utterance.clone(),
                };
                Some(Event { frame: event.frame, agent: Some(from), what })
            }
            What::Believed(belief) => (belief.origin == Origin::Perceived).then(|| event.clone()),
            What::Said { .. }
            | What::Acted { .. }
            | What::Failed { .. }
            | What::Lost { .. }
            | What::Unreachable { .. }
            | What::Mind(Note::GaveUp { .. } | Note::Unheard { .. } | Note::Assumed { .. }) => {
                Some(event.clone())
            }
            _ => None,
        })
        .collect()
    }

    /// Does what the player has chosen, from the next frame.
    pub fn choose(&mut self, choice: &Choice) {
        let now = self.now();
        self.resting_until = now;
        let mut seat = self.seat_mut();
        match &choice.pick {
            Pick::Wait => self.resting_until = now + WAIT,
            Pick::Allow(position) => {
                if let Due::Own(effect) = seat.due.remove(*position) {
                    seat.released.push(effect);
                }
            }
            Pick::Decline(position) => {
                if let Due::Own(consa_mind::Effect::Start(ticket, _)) = seat.due.remove(*position) {
                    seat.inputs.push(Input::Finished(ticket, Err(word::unwilling())));
                }
            }
            Pick::Steer { wish, reply_to } => {
                seat.chosen.clone_from(&choice.deed);
                seat.inputs.extend(wish.clone().map(Input::Wish));
                if let Some(Due::Heard(message)) =
                    reply_to.map(|position| seat.due.remove(position))
                {
                    seat.inputs.push(Input::Heard(message));
                }
            }
            Pick::Leave => self.leave(),
        }
    }

    /// The agent gives up its commitments and tells those concerned. The rest go on without it.
    pub fn leave(&mut self) {
        let mut seat = self.seat_mut();
        seat.has_left = true;
        // What it has heard still counts, and is refused like anything that comes later.
        seat.inputs.push(Input::Wish(Wish::Leave));
        for due in std::mem::take(&mut seat.due) {
            if let Due::Heard(message) = due {
                seat.inputs.push(Input::Heard(message));
            }
        }
    }

    /// What the agent has seen or been told, and still believes.
    pub fn beliefs(&self) -> Vec<Term> {
        let beliefs = self.episode.world().get::<Beliefs>(self.entity).into_iter();
        beliefs
            .flat_map(|beliefs| beliefs.0.iter())
            .filter(|belief| belief.origin != Origin::Concluded && !modal::is_modal(&belief.fact))
            .map(|belief| belief.fact.clone())
            .collect()
    }
}
