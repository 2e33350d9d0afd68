//! The monitor for role constraints: spacing against the proximity sensor, and any other goal
//! against the agent's beliefs. It states what it finds as beliefs, so a mind wakes only if it reads them.

use std::sync::Arc;

use approx::relative_eq;
use consa_logic::{BeliefBase, Bindings, Stop, Strength, Sym, Term};
use itertools::{Either, Itertools};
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
    breaches: SmallVec<[Breach; 1]>,
}

#[derive(Clone, Debug)]
struct Kept {
    role: Sym,
    goal: Logic,
    spacing: Option<Spacing>,
    /// Whom it concerns, unless that is everyone.
    team: Option<Arc<[AgentId]>>,
}

/// A constraint that is not kept.
#[derive(Clone, Debug)]
struct Breach {
    role: Sym,
    goal: Term,
    /// With whom, in order. There is at least one.
    with: SmallVec<[AgentId; 4]>,
}

impl Kept {
    /// Whom the agent is too near to or too far from. They are in order if `nearby` is.
    #[inline]
    fn breached(
        &self,
        spacing: Spacing,
        nearby: &[(AgentId, f64)],
    ) -> impl Iterator<Item = AgentId> {
        let team = self.team.as_deref();
        if spacing.is_tether {
            let is_near = move |it: AgentId| {
                nearby.iter().any(|&(other, distance)| other == it && spacing.allows(distance))
            };
            return Either::Left(
                team.into_iter().flatten().copied().filter(move |&it| !is_near(it)),
            );
        }
        let least = spacing.limit;
        let is_breach = move |&&(other, distance): &&(AgentId, f64)| {
            distance < least
                && !relative_eq!(distance, least)
                && team
                    .is_none_or(|it| it.get(other.index()) == Some(&other) || it.contains(&other))
        };
        Either::Right(nearby.iter().filter(is_breach).map(|near| near.0))
    }
}

impl Breach {
    #[inline]
    fn is_of(&self, role: Sym, goal: &Term) -> bool {
        self.role == role && self.goal == *goal
    }
}

/// Calls `found` with each of some breaches, and with whom it is, that is not among `others`.
fn besides(some: &[Breach], others: &[Breach], mut found: impl FnMut(&Breach, AgentId)) {
    for breach in some {
        for with in &breach.with {
            let has_it = |it: &Breach| {
                it.is_of(breach.role, &breach.goal) && it.with.binary_search(with).is_ok()
            };
            if !others.iter().any(has_it) {
                found(breach, *with);
            }
        }
    }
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
                        Some(whom.flatten().filter(is_there).sorted().collect())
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
        let mut known = self.breaches.iter().peekable();
        self.kept.iter().all(|kept| {
            let breach = known.next_if(|it| it.is_of(kept.role, &kept.goal.term));
            let mut with = breach.map_or(&[][..], |it| &it.with).iter();
            kept.spacing.is_some_and(|spacing| {
                kept.breached(spacing, nearby).all(|it| with.next() == Some(&it))
            }) && with.next().is_none()
        }) && known.next().is_none()
    }

    /// Finds the breaches, and has the agent believe them. Says whether that touched its beliefs.
    ///
    /// # Errors
    /// Runaway reasoning or bad arithmetic.
    pub fn check(
        &mut self,
        view: Viewpoint<'_>,
        (beliefs, inbox): (&mut BeliefBase, &mut Inbox),
        nearby: &[(AgentId, f64)],
        emit: &mut impl FnMut(Event),
    ) -> Result<bool, Stop> {
        let mut found = SmallVec::new();
        for kept @ Kept { role, goal, spacing, .. } in &self.kept {
            let mut with = SmallVec::new();
            match *spacing {
                Some(spacing) => kept.breached(spacing, nearby).for_each(|it| with.push(it)),
                None if goal
                    .bind(view.reasoner(beliefs), &mut Bindings::new(goal.term.variables()))? => {}
                None => with.push(view.me),
            }
            if !with.is_empty() {
                with.sort_unstable();
                found.push(Breach { role: *role, goal: goal.term.clone(), with });
            }
        }
        // The mind itself reads the breaches that it may negotiate over.
        let is_read = view.library.read.contains(&word::breach::key());
        let fact = |Breach { goal, .. }: &Breach, with: AgentId| {
            (is_read || goal.name() != Some(word::clear_of::name()))
                .then(|| word::breach(view.name(view.me), goal, view.name(with)))
        };
        let mut percepts = Vec::new();
        besides(&self.breaches, &found, |old, with| {
            percepts.extend(fact(old, with).map(Percept::Gone))
        });
        besides(&found, &self.breaches, |new, with| {
            emit(Event::Breached { role: new.role, constraint: new.goal.clone(), with });
            let seen = |fact| Percept::in_view(fact, Strength::High, view.now);
            percepts.extend(fact(new, with).map(seen));
        });
        self.breaches = found;
        let is_news = !percepts.is_empty();
        if is_news {
            percepts.into_iter().for_each(|percept| percept.revise(beliefs, &view.library.program));
            inbox.take_changes(beliefs, emit);
        }
        Ok(is_news)
    }
}
