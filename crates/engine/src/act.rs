//! Handing the results of skills back to minds.

use bevy_ecs::prelude::*;
use consa_logic::{Sym, Term};
use consa_mind::Input;

use crate::components::Inbox;
use crate::{Agents, Log, Skill, Skills, What};

impl Skill {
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
pub(crate) fn finish_skills(agents: Res<Agents>, mut bodies: Query<(&mut Skills, &mut Inbox)>) {
    for (_, entity) in agents.living() {
        let Ok((mut skills, mut inbox)) = bodies.get_mut(entity) else { continue };
        let finished = skills.0.extract_if(.., |skill| skill.result.is_some());
        inbox.inputs.extend(
            finished.filter_map(|skill| Some(Input::Finished(skill.ticket, skill.result?))),
        );
    }
}
