//! Feeling a jam, and the revision of beliefs by percepts.

use bevy_ecs::prelude::*;
use consa_logic::{Frame, Strength, term};
use consa_mind::Percept;

use crate::net::radio::Radio;
use crate::world::components::{Agents, Beliefs, Id, Inbox, Percepts, Position};
use crate::world::diary::{Diary, Due, Either};
use crate::world::event::Log;
use crate::world::setup::Setup;

/// Whether an agent's radio is jammed.
#[derive(Component, Clone, Default)]
pub(crate) struct Jammed(bool);

/// An agent can tell that it is being jammed.
pub(crate) fn feel_jamming(
    agents: Res<Agents>,
    radio: Res<Radio>,
    log: Res<Log>,
    mut bodies: Query<(&mut Jammed, &mut Percepts, Option<&Position>)>,
) {
    if !radio.has_been_jammed() {
        return;
    }
    for (agent, entity) in agents.living() {
        let Ok((mut was_jammed, mut percepts, position)) = bodies.get_mut(entity) else {
            continue;
        };
        let is_jammed = radio.jams(position.map(|it| it.0), log.now);
        if std::mem::replace(&mut was_jammed.0, is_jammed) != is_jammed {
            let fact = term!("jammed", agents.name(agent));
            percepts.0.push(if is_jammed {
                Percept::in_view(fact, Strength::High, log.now)
            } else {
                Percept::Gone(fact)
            });
        }
    }
}

/// The agents who have percepts, or beliefs that have changed or may lapse.
pub(crate) fn with_news(
    (agents, log): (Res<Agents>, Res<Log>),
    minds: Query<(&Beliefs, &Percepts, &Id), Either<Beliefs, Percepts>>,
    mut diary: Local<Diary>,
) -> Due {
    minds.iter().for_each(|(beliefs, percepts, id)| {
        let has_news = !percepts.0.is_empty() || beliefs.0.has_changes();
        diary.note(id, if has_news { Frame(0) } else { beliefs.0.next_lapse() })
    });
    diary.due(&agents, log.now)
}

pub(crate) fn revise_beliefs(
    In(due): In<Due>,
    setup: Res<Setup>,
    mut log: ResMut<Log>,
    mut minds: Query<(&mut Beliefs, &mut Percepts, &mut Inbox)>,
) {
    for (agent, entity) in due {
        let Ok((mut beliefs, mut percepts, mut inbox)) = minds.get_mut(entity) else { continue };
        let view = setup.viewpoint(agent, log.now);
        inbox.0.sense(view, &mut beliefs.0, percepts.0.drain(..), &mut |it| {
            log.take(&setup.library, agent, it)
        });
    }
}
