//! A mind, borrowed from wherever its parts are kept.

use consa_logic::{BeliefBase, Frame, Stop, Term, term};

use super::commitments::Commitments;
use super::input::{Input, Wish};
use super::player::{Reply, possibilities, replies_to};
use super::turn::Turn;
use crate::context::{Cx, Roles};
use crate::explain::Effect;
use crate::interpreter::Walker;
use crate::program::{AgentId, Library, MindSettings};
use crate::protocols::remedy::Radar;
use crate::team::Teams;
use crate::wire::Message;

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

impl<'a> Mind<'a> {
    /// Takes one turn at frame `now`.
    ///
    /// # Errors
    /// Runaway reasoning or bad arithmetic, after which the mind must not be used again.
    pub fn turn(self, now: Frame, inputs: &[Input], effects: &mut Vec<Effect>) -> Result<(), Stop> {
        self.begin(now, effects).take(inputs)
    }

    /// What each of the agent's steps in hand waits for, as terms that the prelude has English for.
    /// It takes a pass, so it is for a copy of a mind.
    ///
    /// # Errors
    /// Runaway reasoning or bad arithmetic.
    pub fn waits(self, now: Frame) -> Result<Vec<Term>, Stop> {
        let effects = &mut Vec::new();
        let mut turn = self.begin(now, effects);
        (turn.stacks.is_settled, turn.w.cx.trail.waits) = (false, Some(Vec::new()));
        turn.pass()?;
        let waits = turn.w.cx.trail.waits.iter().flatten();
        Ok(waits.map(|wait| wait.map_variables(&mut |_| term!("something"))).collect())
    }

    /// The replies that a player could make the agent give to a message.
    pub fn replies_to(self, message: &Message, now: Frame) -> Vec<Reply> {
        replies_to(&self.begin(now, &mut Vec::new()), message)
    }

    /// What a player could have the agent do or say of its own accord.
    ///
    /// # Errors
    /// Runaway reasoning or bad arithmetic.
    pub fn possibilities(self, now: Frame) -> Result<Vec<Wish>, Stop> {
        possibilities(&self.begin(now, &mut Vec::new()))
    }

    fn begin<'t>(self, now: Frame, effects: &'t mut Vec<Effect>) -> Turn<'t>
    where
        'a: 't,
    {
        let Commitments { stacks, memos, teams, kept } = self.commitments;
        let cx = Cx::new(
            (self.me, now),
            (self.library, self.settings),
            (self.beliefs, self.roles, kept),
            effects,
        );
        Turn {
            w: Walker::new(cx, memos, Teams::new(teams, self.radar)),
            stacks,
            is_due: [false; 2],
        }
    }
}
