//! Making an episode go another way than it would have.

use consa_mind::{AgentId, Decision, Situation, Steer, Trace};

use crate::net::radio::{Meddling, Radio};
use crate::runtime::episode::Episode;
use crate::world::components::{Agents, Commitments};
use crate::world::event::{Log, What};
use crate::world::luck::{Luck, NextLuck};

/// Something that an experiment does to an episode, between two frames.
#[derive(Clone, Debug)]
pub enum Twist {
    /// Makes a choice for an agent.
    Steer(AgentId, Steer),
    /// Settles the fate of some packets.
    Meddle(Meddling),
    /// From the next frame on, chance falls as in this other future.
    Luck(u64),
    /// The same, but only once the agents have had their turns in that frame. What they perceive and
    /// hear in it is as it would have been, and the fate of what they do and say is not.
    LuckAfterTurns(u64),
}

impl Episode {
    /// Makes it go another way from here.
    pub fn twist(&mut self, twist: &Twist) {
        let world = self.world_mut();
        let luck = *world.resource::<Luck>();
        match *twist {
            Twist::Steer(agent, ref steer) => {
                let mind = world.get_mut::<Commitments>(world.resource::<Agents>().entity(agent));
                mind.into_iter().for_each(|mut mind| mind.0.steer(steer.clone()));
            }
            Twist::Meddle(meddling) => world.resource_mut::<Radio>().meddling = Some(meddling),
            Twist::Luck(future) => world.insert_resource(luck.in_future(future)),
            Twist::LuckAfterTurns(future) => {
                world.insert_resource(NextLuck(Some(luck.in_future(future))))
            }
        }
    }

    /// The decisions of the last frame, each with the agent that took it.
    pub fn decisions(&self) -> impl Iterator<Item = (AgentId, &Decision)> {
        self.events().iter().filter_map(|event| {
            let What::Mind(note) = &event.what else { return None };
            let decision = note.decision()?;
            Some((self.setup.library.roster.id(&event.agent?.into())?, decision))
        })
    }

    /// The situation of the first decision that was steered in the last frame, if any was.
    pub fn situation(&self) -> Option<&Situation> {
        self.world().resource::<Log>().traces.iter().find_map(|(_, trace)| match trace {
            Trace::Situation(situation) => Some(situation),
            _ => None,
        })
    }
}
