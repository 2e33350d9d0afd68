//! Handing the results of skills back to minds.

use bevy_ecs::prelude::*;
use consa_logic::{Sym, Term};
use consa_mind::Input;

use crate::components::Inbox;
use crate::{Log, Skill, Skills, What};

impl Skill {
    /// Whether the two are one doing of an action.
    pub fn is(&self, other: &Self) -> bool {
        (self.ticket, self.started) == (other.ticket, other.started)
    }

    /// Ends the skill, with the action as it was done or with the reason that it failed.
    pub fn finish(&mut self, result: Result<Term, Term>, agent: Sym, log: &mut Log) {
        log.write(
            agent,
            match result.clone() {
                Ok(action) => What::Acted { action },
                Err(cause) => What::Failed { action: self.action.clone(), cause },
            },
        );
        self.result = Some(result);
    }
}

/// A result reaches its mind in the next frame, after the percepts that the action caused.
pub(crate) fn finish_skills(mut bodies: Query<(&mut Skills, &mut Inbox), Changed<Skills>>) {
    for (mut skills, mut inbox) in
        bodies.iter_mut().filter(|(skills, _)| skills.0.iter().any(|skill| skill.result.is_some()))
    {
        let finished = skills.0.extract_if(.., |skill| skill.result.is_some());
        inbox.inputs.extend(
            finished.filter_map(|skill| Some(Input::Finished(skill.ticket, skill.result?))),
        );
    }
}
