//! The three monitors. Each system picks out the agents that may have something to find, and has
//! their own monitors look.

use bevy_ecs::prelude::*;
use consa_logic::Frame;
use consa_mind::needs_repair;

use crate::sensing::proximity::Proximity;
use crate::world::components::{Agents, Beliefs, Commitments, Id, Inbox, Neighbours, Roles};
use crate::world::diary::Diary;
use crate::world::event::Log;
use crate::world::setup::{Halt, Setup};
use crate::world::truth::Tallies;

/// An agent's role constraints, and those that it is in breach of.
#[derive(Component, Clone, Default)]
pub(crate) struct Constraints(consa_mind::Constraints);

pub(crate) fn check_role_constraints(
    (agents, setup, proximity): (Res<Agents>, Res<Setup>, Res<Proximity>),
    (mut log, mut halt, mut tallies): (ResMut<Log>, ResMut<Halt>, ResMut<Tallies>),
    mut watchers: Query<(&mut Constraints, Ref<Roles>, Option<&Neighbours>, &Id)>,
    mut minds: Query<(&mut Beliefs, &mut Inbox)>,
    commitments: Query<&Commitments>,
) {
    let (now, mut unsettled) = (log.now, Vec::new());
    for (mut own, roles, sensed, &id) in
        watchers.iter_mut().filter(|(.., id)| agents.is_alive(id.0))
    {
        if roles.is_changed() {
            let Ok(commitments) = commitments.get(agents.entity(id.0)) else { continue };
            own.0.take_on(setup.viewpoint(id.0, now), &roles.0, &commitments.0);
        }
        match own.0.is_unchanged(sensed.map_or(proximity.nearby(id.0), |sensed| &sensed.0)) {
            true => tallies.frames_in_breach += u64::from(own.0.is_in_breach()),
            false => unsettled.push(id),
        }
    }
    for (agent, entity) in agents.among(unsettled.into_iter()) {
        let (Ok((mut own, _, sensed, _)), Ok((mut beliefs, mut inbox))) =
            (watchers.get_mut(entity), minds.get_mut(entity))
        else {
            continue;
        };
        let nearby = sensed.map_or(proximity.nearby(agent), |sensed| &sensed.0);
        let emit = &mut |event| log.take(&setup.library, agent, event);
        // Every system would read a mind again that was marked as changed.
        let mind =
            (&mut beliefs.bypass_change_detection().0, &mut inbox.bypass_change_detection().0);
        let checked = own.0.check(setup.viewpoint(agent, now), mind, nearby, emit);
        if halt.unless(checked, &setup, agents.name(agent), now) == Some(true) {
            beliefs.set_changed();
            inbox.set_changed();
        }
        tallies.frames_in_breach += u64::from(own.0.is_in_breach());
    }
}

pub(crate) fn detect_conflicts(
    (agents, setup): (Res<Agents>, Res<Setup>),
    mut log: ResMut<Log>,
    mut minds: Query<(&mut Beliefs, &mut Inbox, &Id), Changed<Inbox>>,
) {
    let contested = minds.iter().filter(|(_, inbox, _)| inbox.0.has_conflicts());
    for (agent, entity) in agents.among(contested.map(|(.., id)| *id)) {
        let Ok((mut beliefs, mut inbox, _)) = minds.get_mut(entity) else { continue };
        let view = setup.viewpoint(agent, log.now);
        inbox
            .0
            .detect_conflicts(view, &mut beliefs.0, &mut |it| log.take(&setup.library, agent, it));
    }
}

#[expect(clippy::type_complexity, reason = "a query is clearest written out")]
pub(crate) fn watch_for_repair(
    (agents, setup, log): (Res<Agents>, Res<Setup>, Res<Log>),
    mut halt: ResMut<Halt>,
    mut minds: Query<(Ref<Beliefs>, Ref<Roles>, &Commitments, &mut Inbox, &Id)>,
    mut diary: Local<Diary>,
) {
    for (beliefs, roles, commitments, mut inbox, &Id(agent)) in &mut minds {
        // An agent that waits on nobody has no timer for it either.
        let next = || if roles.0.watched.is_empty() { Frame::NEVER } else { Frame(0) };
        if !diary.is_due((Id(agent), log.now), roles.is_changed(), next) || !agents.is_alive(agent)
        {
            continue;
        }
        let (view, beliefs) = (setup.viewpoint(agent, log.now), (&beliefs.0, beliefs.is_changed()));
        let needs = needs_repair(view, beliefs, &roles.0, &commitments.0);
        if halt.unless(needs, &setup, agents.name(agent), log.now) == Some(true) {
            inbox.0.alarm = true;
        }
    }
}
