//! The monitor for role constraints: spacing against the proximity sensor, and any other goal
//! against the agent's beliefs. It states what it finds as beliefs, so a mind wakes only if it reads them.

use std::sync::Arc;

use approx::relative_eq;
use consa_logic::{BeliefBase, Bindings, Stop, Strength, Sym, Term};
use rustc_hash::FxHashSet;
use smallvec::SmallVec;

use super::commitments::Commitments;
use super::event::Event;
use super::inbox::{Inbox, Percept};
use super::viewpoint::Viewpoint;
use crate::context::Roles;
use crate::program::{AgentId, Logic, Spacing, word};

/// An agent's role constraints, and those that it is in breach of.
#[derive(Clone, Debug, Default)]
pub struct Constraints {
    kept: SmallVec<[Kept; 1]>,
    breaches: SmallVec<[Breach; 2]>,
}

#[derive(Clone, Debug)]
struct Kept {
    role: Sym,
    goal: Logic,
    spacing: Option<Spacing>,
    /// Whom it concerns, unless that is everyone.
    team: Option<Arc<[AgentId]>>,
}

/// The role, the constraint, and with whom.
type Breach = (Sym, Term, AgentId);

impl Kept {
    /// Whom the agent is too near to or too far from, in order.
    fn breached(&self, spacing: Spacing, nearby: &[(AgentId, f64)]) -> SmallVec<[AgentId; 4]> {
        if spacing.is_tether {
            let is_near = |&it: &AgentId| {
                nearby.iter().any(|&(other, distance)| other == it && spacing.allows(distance))
            };
            let whom = self.team.iter().flat_map(|team| team.iter().copied());
            return whom.filter(|it| !is_near(it)).collect();
        }
        let least = spacing.limit;
        let is_breach = |&&(other, distance): &&(AgentId, f64)| {
            distance < least
                && !relative_eq!(distance, least)
                && self
                    .team
                    .as_ref()
                    .is_none_or(|it| it.get(other.index()) == Some(&other) || it.contains(&other))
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
    /// Keeps the constraints of the roles that the agent now holds. It is tied to nobody who is lost.
    pub fn take_on(&mut self, view: Viewpoint<'_>, roles: &Roles, commitments: &Commitments) {
        self.kept.clear();
        for role in &roles.held {
            self.kept.extend(role.constraints.iter().map(|goal| {
                let spacing = Spacing::of(&goal.term);
                let team = match spacing {
                    Some(Spacing { is_tether: true, .. }) => {
                        let whom = view.library.roster.group(&goal.term.args()[1]).into_iter();
                        let is_there = |&it: &AgentId| it != view.me && !commitments.has_lost(it);
                        Some(whom.flatten().filter(is_there).collect())
                    }
                    Some(Spacing { is_among_team: false, .. }) => None,
                    _ => Some(role.team.clone()),
                };
                Kept { role: role.name, goal: goal.clone(), spacing, team }
            }));
        }
    }

    /// Whether the last check found any breach.
    pub fn is_in_breach(&self) -> bool {
        !self.breaches.is_empty()
    }

    /// Whether a check would surely find the breaches that are known, given who is `nearby` and how near.
    #[inline]
    pub fn is_unchanged(&self, nearby: &[(AgentId, f64)]) -> bool {
        let mut known = self.breaches.iter();
        self.kept.iter().all(|kept| {
            let is_next = |&other: &AgentId| {
                known.next().is_some_and(|(role, goal, with)| {
                    (*role, *with) == (kept.role, other) && *goal == kept.goal.term
                })
            };
            kept.spacing.is_some_and(|spacing| {
                nearby.is_empty() && !spacing.is_tether
                    || kept.breached(spacing, nearby).iter().all(is_next)
            })
        }) && known.next().is_none()
    }

    /// Finds the breaches, and has the agent believe them.
    ///
    /// # Errors
    /// Runaway reasoning or bad arithmetic.
    pub fn check(
        &mut self,
        view: Viewpoint<'_>,
        (beliefs, inbox): (&mut BeliefBase, &mut Inbox),
        nearby: &[(AgentId, f64)],
        emit: &mut impl FnMut(Event),
    ) -> Result<(), Stop> {
        let mut found = SmallVec::<[Breach; 2]>::new();
        for kept @ Kept { role, goal, spacing, .. } in &self.kept {
            let others = match *spacing {
                Some(spacing) => kept.breached(spacing, nearby),
                None if goal
                    .bind(view.reasoner(beliefs), &mut Bindings::new(goal.term.variables()))? =>
                {
                    continue;
                }
                None => [view.me].into_iter().collect(),
            };
            found.extend(others.into_iter().map(|other| (*role, goal.term.clone(), other)));
        }
        // The mind itself reads the breaches that it may negotiate over.
        let is_read = view.library.read.contains(&word::breach::key());
        let fact = |(_, goal, other): &Breach| {
            (is_read || goal.name() != Some(word::clear_of::name()))
                .then(|| word::breach(view.name(view.me), goal, view.name(*other)))
        };
        let mut percepts =
            Vec::from_iter(besides(&self.breaches, &found).filter_map(fact).map(Percept::Gone));
        for new @ &(role, ref goal, with) in besides(&found, &self.breaches) {
            emit(Event::Breached { role, constraint: goal.clone(), with });
            percepts.extend(fact(new).map(|fact| Percept::in_view(fact, Strength::High, view.now)));
        }
        self.breaches = found;
        if !percepts.is_empty() {
            percepts.into_iter().for_each(|percept| percept.revise(beliefs, &view.library.program));
            inbox.take_changes(beliefs, emit);
        }
        Ok(())
    }
}
