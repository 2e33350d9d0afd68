//! What an agent is waiting for, and on whom.

use consa_logic::{Frame, Stop, Term, term};

use crate::interpreter::turn::Turn;
use crate::{AgentId, Mind};

impl Mind<'_> {
    /// What each of the agent's steps in hand waits for, as terms that the prelude has English for.
    /// It takes a pass, so it is for a copy of a mind.
    ///
    /// # Errors
    /// Runaway reasoning or bad arithmetic.
    pub fn waits(self, now: Frame) -> Result<Vec<Term>, Stop> {
        let effects = &mut Vec::new();
        let mut turn = self.begin(now, effects);
        (turn.state.is_unsettled, turn.agenda.waits) = (true, Some(Vec::new()));
        turn.pass()?;
        let waits = turn.agenda.waits.unwrap_or_default();
        Ok(waits.iter().map(|wait| wait.map_variables(&mut |_| term!("something"))).collect())
    }
}

impl Turn<'_> {
    /// Says what the step in hand waits for, if that is being asked.
    #[inline]
    pub(crate) fn note_wait(&mut self, describe: impl FnOnce(&Self) -> Term) {
        if self.agenda.waits.is_some() && !self.agenda.is_rehearsing() {
            let wait = describe(self);
            self.agenda.waits.get_or_insert_default().push(wait);
        }
    }

    /// The same, for something that teammates are to do, if there are any.
    #[inline]
    pub(crate) fn note_wait_on(&mut self, whom: &[AgentId], work: impl FnOnce(&Self) -> Term) {
        if !whom.is_empty() {
            self.note_wait(|turn| term!("waits_on", turn.library.roster.list(whom), work(turn)));
        }
    }
}
