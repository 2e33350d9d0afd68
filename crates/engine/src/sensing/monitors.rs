//! The three monitors. Each system picks out the agents that may have something to find, and has
//! their own monitors look.

use bevy_ecs::prelude::*;
use bevy_ecs::query::QueryData;
use consa_logic::{Frame, Topics};
use consa_mind::{AgentId, Event, needs_repair};

use crate::sensing::proximity::Proximity;
use crate::world::components::{Agents, Beliefs, Commitments, Id, Inbox, Neighbours, Roles};
use crate::world::diary::{Diary, Either};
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

pub(crate) fn watch_for_repair(
    (agents, setup, log): (Res<Agents>, Res<Setup>, Res<Log>),
    mut halt: ResMut<Halt>,
    changed: Query<(Ref<Beliefs>, &Roles, &Id), Either<Beliefs, Roles>>,
    mut minds: Query<(Ref<Beliefs>, &Roles, &Commitments, &mut Inbox)>,
    mut diary: Local<Diary>,
) {
    let next = |Roles(roles): &Roles, news: Topics| match roles.watched.is_empty() {
        // An agent that waits on nobody has no timer for it either.
        true => Frame::NEVER,
        false if setup.library.absence.meets(news | Topics::CLOCK) => Frame(0),
        false => roles.overdue_at,
    };
    changed.iter().for_each(|(beliefs, roles, id)| {
        let news = if beliefs.is_changed() { beliefs.0.topics() } else { Topics::NONE };
        diary.note(id, next(roles, news))
    });
    for (agent, entity) in diary.due(&agents, log.now) {
        let Ok((beliefs, roles, commitments, mut inbox)) = minds.get_mut(entity) else { continue };
        diary.note(&Id(agent), next(roles, Topics::NONE));
        let (view, beliefs) = (setup.viewpoint(agent, log.now), (&beliefs.0, beliefs.is_changed()));
        let needs = needs_repair(view, beliefs, &roles.0, &commitments.0);
        if halt.unless(needs, &setup, agents.name(agent), log.now) == Some(true) {
            inbox.0.alarm = true;
        }
    }
}
