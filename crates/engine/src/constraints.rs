//! The monitor for role constraints: spacing against the proximity sensor, and any other goal
//! against the agent's beliefs. It states what it finds as beliefs, so a mind wakes only if it reads them.

use std::sync::Arc;

use approx::relative_eq;
use bevy_ecs::prelude::*;
use consa_logic::{Bindings, Key, Strength, Sym, Term, sym, term};
use consa_mind::{AgentId, Logic, Spacing};
use smallvec::SmallVec;

use crate::components::{Id, Inbox};
use crate::frame::Halt;
use crate::proximity::Proximity;
use crate::sense::{log_changes, perceive};
use crate::truth::Tallies;
use crate::{Agents, Beliefs, Log, Neighbours, Percept, Roles, Setup, What};

/// How many others an agent in a crowd keeps track of being too near to.
const TRACKED: usize = 3;

/// An agent's role constraints, and those that it is in breach of.
#[derive(Component, Default)]
pub(crate) struct Constraints {
    kept: SmallVec<[Kept; 1]>,
    breaches: SmallVec<[Breach; 2]>,
}

struct Kept {
    role: Sym,
    goal: Logic,
    /// The least distance, if it is a spatial one.
    least: Option<f64>,
    /// Whom it concerns, unless that is everyone.
    team: Option<Arc<[AgentId]>>,
}

/// The role, the constraint, and with whom.
type Breach = (Sym, Term, AgentId);

impl Constraints {
    fn take_on(&mut self, roles: &Roles) {
        self.kept.clear();
        for role in &roles.0.held {
            self.kept.extend(role.constraints.iter().map(|goal| {
                let spacing = Spacing::of(&goal.term);
                let team = spacing.is_none_or(|it| it.is_among_team).then(|| role.team.clone());
                Kept {
                    role: role.name,
                    goal: goal.clone(),
                    least: spacing.map(|it| it.least),
                    team,
                }
            }));
        }
    }

    /// Whom the agent is too near to, in order. A breach that is known stays so until it is mended,
    /// however the crowd shifts.
    fn too_near(
        &self,
        kept: &Kept,
        least: f64,
        nearby: &[(AgentId, f64)],
    ) -> SmallVec<[AgentId; TRACKED]> {
        let mut tracked = SmallVec::new();
        let is_breach = |&(other, distance): &(AgentId, f64)| {
            distance < least
                && !relative_eq!(distance, least)
                && kept.team.as_ref().is_none_or(|team| {
                    team.get(other.index()) == Some(&other) || team.contains(&other)
                })
        };
        if nearby.len() <= TRACKED {
            tracked.extend(nearby.iter().filter(|near| is_breach(near)).map(|&(other, _)| other));
        } else {
            let is_known =
                |near: &&(AgentId, f64)| self.breaches.iter().any(|&(.., with)| with == near.0);
            let known = nearby.iter().filter(is_known).take(self.breaches.len());
            let in_turn = known.chain(nearby.iter().filter(|near| !is_known(near)));
            tracked.extend(
                in_turn.filter(|near| is_breach(near)).take(TRACKED).map(|&(other, _)| other),
            );
        }
        tracked.sort_unstable();
        tracked
    }

    /// Whether the breaches are surely those that are known.
    fn is_unchanged(&self, nearby: &[(AgentId, f64)]) -> bool {
        let mut known = self.breaches.iter();
        self.kept.iter().all(|kept| {
            let is_next = |&other: &AgentId| {
                known.next().is_some_and(|(role, goal, with)| {
                    (*role, *with) == (kept.role, other) && *goal == kept.goal.term
                })
            };
            kept.least.is_some_and(|least| {
                nearby.is_empty() || self.too_near(kept, least, nearby).iter().all(is_next)
            })
        }) && known.next().is_none()
    }
}

pub(crate) fn check_role_constraints(
    (agents, setup, proximity): (Res<Agents>, Res<Setup>, Res<Proximity>),
    (mut log, mut halt, mut tallies): (ResMut<Log>, ResMut<Halt>, ResMut<Tallies>),
    mut watchers: Query<(&mut Constraints, Ref<Roles>, Option<&Neighbours>, &Id)>,
    mut minds: Query<(&mut Beliefs, &mut Inbox)>,
) {
    let (now, mut unsettled) = (log.now, Vec::new());
    for (mut own, roles, sensed, &id) in
        watchers.iter_mut().filter(|(.., id)| agents.is_alive(id.0))
    {
        if roles.is_changed() {
            own.take_on(&roles);
        }
        match own.is_unchanged(sensed.map_or(proximity.nearby(id.0), |sensed| &sensed.0)) {
            true => tallies.frames_in_breach += u64::from(!own.breaches.is_empty()),
            false => unsettled.push(id),
        }
    }
    let is_read = setup.library.read.contains(&Key::new(sym!("breach"), 3));
    for (agent, entity) in agents.among(unsettled.into_iter()) {
        let (Ok((mut own, _, sensed, _)), Ok((mut beliefs, mut inbox))) =
            (watchers.get_mut(entity), minds.get_mut(entity))
        else {
            continue;
        };
        let (me, mut found) = (agents.name(agent), SmallVec::<[Breach; 2]>::new());
        for kept @ Kept { role, goal, least, .. } in &own.kept {
            let nearby = sensed.map_or(proximity.nearby(agent), |sensed| &sensed.0);
            let others = least.map_or_else(
                || {
                    let env = &mut Bindings::new(goal.term.variables());
                    let holds = goal.bind(setup.reasoner(agent, &beliefs.0, now), env);
                    (halt.unless(holds, &setup, me, now) == Some(false))
                        .then_some(agent)
                        .into_iter()
                        .collect()
                },
                |least| own.too_near(kept, least, nearby),
            );
            found.extend(others.into_iter().map(|other| (*role, goal.term.clone(), other)));
        }
        tallies.frames_in_breach += u64::from(!found.is_empty());
        // The mind itself reads the breaches that it may negotiate over.
        let fact = |(_, goal, other): &Breach| {
            (is_read || goal.name() != Some(sym!("clear_of")))
                .then(|| term!("breach", me, goal, agents.name(*other)))
        };
        let mut has_news = false;
        for mended in own.breaches.iter().filter(|breach| !found.contains(breach)).filter_map(fact)
        {
            perceive(&mut beliefs.0, &setup.library.program, Percept::Gone(mended));
            has_news = true;
        }
        for new @ (role, goal, with) in found.iter().filter(|breach| !own.breaches.contains(breach))
        {
            log.write(
                me,
                What::Breached { role: *role, constraint: goal.clone(), with: agents.name(*with) },
            );
            if let Some(fact) = fact(new) {
                perceive(
                    &mut beliefs.0,
                    &setup.library.program,
                    Percept::in_view(fact, Strength::High, now),
                );
                has_news = true;
            }
        }
        own.breaches = found;
        if has_news {
            log_changes(&mut beliefs.0, &mut inbox, &mut log);
        }
    }
}
