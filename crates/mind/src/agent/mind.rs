//! A mind, borrowed from wherever its parts are kept.

use consa_logic::{BeliefBase, Stop, Term};

use super::commitments::Commitments;
use super::input::{Input, Wish};
use super::player::{Reply, feasible_actions, is_feasible, possibilities, replies_to};
use super::turn::Turn;
use super::viewpoint::Viewpoint;
use crate::context::{Cx, Roles};
use crate::explain::Effect;
use crate::interpreter::Walker;
use crate::protocols::remedy::Radar;
use crate::team::Teams;
use crate::wire::Message;

/// An agent's mind, borrowed for a turn.
pub struct Mind<'a> {
    /// Who it is, and when.
    pub view: Viewpoint<'a>,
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
    /// Takes one turn.
    ///
    /// # Errors
    /// Runaway reasoning or bad arithmetic, after which the mind must not be used again.
    pub fn turn(self, inputs: &[Input], effects: &mut Vec<Effect>) -> Result<(), Stop> {
        self.begin(effects).take(inputs)
    }

    /// What each of the agent's steps in hand waits for, as terms that the prelude has English for.
    /// It takes a pass, so it is for a copy of a mind.
    ///
    /// # Errors
    /// Runaway reasoning or bad arithmetic.
    pub fn waits(self) -> Result<Vec<Term>, Stop> {
        let effects = &mut Vec::new();
        let mut turn = self.begin(effects);
        (turn.stacks.is_settled, turn.w.cx.trail.waits) = (false, Some(Vec::new()));
        turn.pass()?;
        Ok(turn.w.cx.trail.waits.iter().flatten().map(Term::canonical).collect())
    }

    /// The replies that a player could make the agent give to a message.
    pub fn replies_to(self, message: &Message) -> Vec<Reply> {
        replies_to(&self.begin(&mut Vec::new()), message)
    }

    /// What a player could have the agent do or say of its own accord.
    ///
    /// # Errors
    /// Runaway reasoning or bad arithmetic.
    pub fn possibilities(self) -> Result<Vec<Wish>, Stop> {
        possibilities(&self.begin(&mut Vec::new()))
    }

    /// The actions that the agent might do, as far as their preconditions give their arguments.
    ///
    /// # Errors
    /// Runaway reasoning or bad arithmetic.
    pub fn feasible_actions(self) -> Result<Vec<Term>, Stop> {
        let me = self.view.me;
        feasible_actions(&self.begin(&mut Vec::new()).w.cx, me)
    }

    /// For each call of an action or a speech act: whether the agent might do that.
    ///
    /// # Errors
    /// Runaway reasoning or bad arithmetic.
    pub fn are_feasible(self, calls: &[Term]) -> Result<Vec<bool>, Stop> {
        let effects = &mut Vec::new();
        let turn = self.begin(effects);
        calls.iter().map(|call| is_feasible(&turn.w.cx, call)).collect()
    }

    fn begin<'t>(self, effects: &'t mut Vec<Effect>) -> Turn<'t>
    where
        'a: 't,
    {
        let Viewpoint { me, now, library, settings } = self.view;
        let Commitments { stacks, memos, teams, kept } = self.commitments;
        let cx = Cx::new((me, now), (library, settings), (self.beliefs, self.roles, kept), effects);
        Turn {
            w: Walker::new(cx, memos, Teams::new(teams, self.radar)),
            stacks,
            is_due: [false; 2],
        }
    }
}
