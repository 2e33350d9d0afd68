//! The monitor for role constraints: spacing against the proximity sensor, and any other goal
//! against the agent's beliefs. It states what it finds as beliefs, so a mind wakes only if it reads them.

use std::sync::Arc;

use approx::relative_eq;
use bevy_ecs::prelude::*;
use consa_logic::{Bindings, Key, Strength, Sym, Term, sym, term};
use consa_mind::{AgentId, Logic, Spacing};
use rustc_hash::FxHashSet;
use smallvec::SmallVec;

use crate::components::{Id, Inbox};
use crate::frame::Halt;
use crate::proximity::Proximity;
use crate::sense::{log_changes, perceive};
use crate::truth::Tallies;
use crate::{Agents, Beliefs, Log, Neighbours, Percept, Roles, Setup, What};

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

impl Kept {
    /// Whom the agent is too near to, in order.
    fn too_near(&self, least: f64, nearby: &[(AgentId, f64)]) -> SmallVec<[AgentId; 4]> {
        let is_breach = |&&(other, distance): &&(AgentId, f64)| {
            distance < least
                && !relative_eq!(distance, least)
                && self.team.as_ref().is_none_or(|team| {
                    team.get(other.index()) == Some(&other) || team.contains(&other)
                })
        };
        let mut others: SmallVec<_> = nearby.iter().filter(is_breach).map(|near| near.0).collect();
        others.sort_unstable();
        others
    }
}

/// Those of some breaches that are not among `others`.
fn besides<'b>(some: &'b [Breach], others: &'b [Breach]) -> impl Iterator<Item = &'b Breach> {
    let many = (others.len() > 8).then(|| FxHashSet::from_iter(others));
    some.iter().filter(move |it| {
        !many.as_ref().map_or_else(|| others.contains(it), |all| all.contains(it))
    })
}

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
                nearby.is_empty() || kept.too_near(least, nearby).iter().all(is_next)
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
                |least| kept.too_near(least, nearby),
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
        for mended in besides(&own.breaches, &found).filter_map(fact) {
            perceive(&mut beliefs.0, &setup.library.program, Percept::Gone(mended));
            has_news = true;
        }
        for new @ (role, goal, with) in besides(&found, &own.breaches) {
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
