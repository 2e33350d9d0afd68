//! Feeling a jam, and the revision of beliefs by percepts.

use bevy_ecs::prelude::*;
use consa_logic::{BeliefBase, Change, Origin, Program, Strength, term};

use crate::components::{Id, Inbox};
use crate::radio::Radio;
use crate::{Agents, Beliefs, Log, Percept, Percepts, Position, Setup, What};

/// Whether an agent's radio is jammed.
#[derive(Component, Default)]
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
        let is_jammed = radio.jams(position.copied(), log.now);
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

pub(crate) fn revise_beliefs(
    agents: Res<Agents>,
    setup: Res<Setup>,
    mut log: ResMut<Log>,
    mut minds: Query<(&mut Beliefs, &mut Percepts, &mut Inbox, &Id)>,
) {
    let program = &setup.library.program;
    let due = minds.iter().filter(|(beliefs, percepts, ..)| {
        !percepts.0.is_empty() || beliefs.0.next_lapse() <= log.now || beliefs.0.has_changes()
    });
    for (_, entity) in agents.among(due.map(|(.., id)| *id)) {
        let Ok((mut beliefs, mut percepts, mut inbox, _)) = minds.get_mut(entity) else { continue };
        percepts.0.drain(..).for_each(|percept| perceive(&mut beliefs.0, program, percept));
        beliefs.0.lapse(program, log.now);
        log_changes(&mut beliefs.0, &mut inbox, &mut log);
    }
}

pub(crate) fn perceive(beliefs: &mut BeliefBase, program: &Program, percept: Percept) {
    match percept {
        Percept::Reading(belief) => beliefs.believe(program, belief),
        Percept::Gone(pattern) => {
            beliefs.withdraw(program, &pattern, |belief| belief.origin == Origin::Perceived)
        }
    }
}

/// Logs what an agent has come to believe or forgotten, and keeps conflicts for the monitor.
pub(crate) fn log_changes(beliefs: &mut BeliefBase, inbox: &mut Inbox, log: &mut Log) {
    let owner = beliefs.owner();
    for change in beliefs.take_changes() {
        match change {
            Change::Gained(belief) => log.write(owner, What::Believed(belief)),
            Change::Dropped(belief) => {
                log.write(owner, What::Forgot { source: belief.source(), fact: belief.fact })
            }
            Change::Contested { new, old } => inbox.contested.push([new, old]),
        }
    }
}
