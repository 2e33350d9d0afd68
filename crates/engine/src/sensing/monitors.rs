//! The three monitors. Each system picks out the agents that may have something to find, and has
//! their own monitors look.

use bevy_ecs::prelude::*;
use bevy_ecs::query::QueryData;
use consa_logic::{Frame, Topics};
use consa_mind::{AgentId, Event, needs_repair};

use crate::sensing::proximity::Proximity;
use crate::world::components::{Agents, Beliefs, Commitments, Id, Inbox, Neighbours, Roles};
use crate::world::diary::Diary;
use crate::world::event::Log;
use crate::world::setup::{Halt, Setup};
use crate::world::truth::Tallies;

/// An agent's role constraints, and those that it is in breach of.
#[derive(Component, Clone, Default)]
pub(crate) struct Constraints(consa_mind::Constraints);

#[derive(QueryData)]
#[query_data(mutable)]
pub(crate) struct Watcher {
    id: &'static Id,
    constraints: &'static mut Constraints,
    roles: Ref<'static, Roles>,
    commitments: &'static Commitments,
    sensed: Option<&'static Neighbours>,
    beliefs: &'static mut Beliefs,
    inbox: &'static mut Inbox,
}

pub(crate) fn check_role_constraints(
    (agents, setup, proximity): (Res<Agents>, Res<Setup>, Res<Proximity>),
    (mut log, mut halt, mut tallies): (ResMut<Log>, ResMut<Halt>, ResMut<Tallies>),
    mut watchers: Query<Watcher>,
    mut events: Local<Vec<(AgentId, Event)>>,
) {
    let (now, mut in_breach, mut stops) = (log.now, 0, Vec::new());
    watchers.iter_mut().filter(|it| agents.is_alive(it.id.0)).for_each(|mut it| {
        let (agent, own) = (it.id.0, &mut it.constraints.bypass_change_detection().0);
        if it.roles.is_changed() {
            own.take_on(setup.viewpoint(agent, now), &it.roles.0, &it.commitments.0);
        }
        let nearby = it.sensed.map_or(proximity.nearby(agent), |sensed| &sensed.0);
        if !own.is_unchanged(nearby) {
            // Every system would read a mind again that was marked as changed.
            let beliefs = &mut it.beliefs.bypass_change_detection().0;
            let mind = (beliefs, &mut it.inbox.bypass_change_detection().0);
            let emit = &mut |event| events.push((agent, event));
            match own.check(setup.viewpoint(agent, now), mind, nearby, emit) {
                Ok(true) => _ = (it.beliefs.set_changed(), it.inbox.set_changed()),
                Ok(false) => {}
                Err(stop) => stops.push((agent, stop)),
            }
        }
        in_breach += u64::from(own.is_in_breach());
    });
    tallies.frames_in_breach += in_breach;
    events.sort_by_key(|&(agent, _)| agent);
    events.drain(..).for_each(|(agent, event)| log.take(&setup.library, agent, event));
    if let Some((agent, stop)) = stops.into_iter().min_by_key(|&(agent, _)| agent) {
        halt.unless(Err::<(), _>(stop), &setup, agents.name(agent), now);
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
    let is_timed = setup.library.absence.meets(Topics::CLOCK);
    minds.iter_mut().for_each(|(beliefs, roles, commitments, mut inbox, &Id(agent))| {
        let next = || match roles.0.watched.is_empty() {
            // An agent that waits on nobody has no timer for it either.
            true => Frame::NEVER,
            false if is_timed || beliefs.is_changed() => Frame(0),
            false => roles.0.overdue_at,
        };
        let has_changed = roles.is_changed() || beliefs.is_changed();
        if !diary.is_due((Id(agent), log.now), has_changed, next) || !agents.is_alive(agent) {
            return;
        }
        let (view, beliefs) = (setup.viewpoint(agent, log.now), (&beliefs.0, beliefs.is_changed()));
        let needs = needs_repair(view, beliefs, &roles.0, &commitments.0);
        if halt.unless(needs, &setup, agents.name(agent), log.now) == Some(true) {
            inbox.0.alarm = true;
        }
    });
}
