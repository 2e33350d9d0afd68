//! The three monitors. Each works from one agent's own view.
//!
//! The first two state what they find as beliefs, so a mind wakes only if a plan or rule reads it.

use approx::relative_eq;
use bevy_ecs::prelude::*;
use consa_logic::{Bindings, Key, Strength, Sym, Term, sym, term};
use consa_mind::{AgentId, Note, Spacing};

use crate::components::{Id, Inbox};
use crate::frame::Halt;
use crate::sense::{Surroundings, log_changes, perceive};
use crate::{Agents, Beliefs, Commitments, Log, Neighbours, Percept, Roles, Setup, What};

/// The role constraints that an agent is in breach of: the role, the constraint, and with whom.
#[derive(Component, Default)]
pub(crate) struct Breaches(Vec<(Sym, Term, Sym)>);

/// How many teammates an agent in a crowd keeps track of being too near to.
const TRACKED: usize = 3;

/// Role-constraint checking: `apart(D)` against the proximity sensor, and any other goal
/// against the agent's beliefs.
#[expect(clippy::type_complexity, reason = "a query is clearest written out")]
pub(crate) fn check_role_constraints(
    agents: Res<Agents>,
    setup: Res<Setup>,
    mut log: ResMut<Log>,
    mut halt: ResMut<Halt>,
    mut minds: Query<(
        &Roles,
        &Surroundings,
        &mut Breaches,
        &mut Beliefs,
        &mut Inbox,
        Option<&Neighbours>,
        &Id,
    )>,
) {
    let now = log.now;
    let at_risk = minds.iter().filter(|(roles, surroundings, known, .., sensed, _)| {
        let has_room = sensed.map_or(&surroundings.nearby, |own| &own.0).is_empty();
        let mut constraints = roles.0.held.iter().flat_map(|role| &role.constraints);
        !known.0.is_empty()
            || constraints
                .any(|constraint| !has_room || constraint.term.name() != Some(sym!("apart")))
    });
    for (agent, entity) in agents.among(at_risk.map(|(.., id)| *id)) {
        let Ok((roles, surroundings, mut known, mut beliefs, mut inbox, sensed, _)) =
            minds.get_mut(entity)
        else {
            continue;
        };
        let (me, mut found) = (agents.name(agent), Vec::new());
        for (role, constraint) in roles
            .0
            .held
            .iter()
            .flat_map(|role| role.constraints.iter().map(move |constraint| (role, constraint)))
        {
            if let Some(Spacing { least, .. }) = Spacing::of(&constraint.term) {
                let nearby = sensed.map_or(&surroundings.nearby, |own| &own.0);
                let too_near = nearby
                    .iter()
                    .filter(|&&(_, distance)| distance < least && !relative_eq!(distance, least));
                // A breach that is known stays so until it is mended, however the crowd shifts.
                let is_known =
                    |other: &AgentId| known.0.iter().any(|(.., with)| *with == agents.name(*other));
                let (old, new): (Vec<AgentId>, Vec<AgentId>) =
                    too_near.map(|&(other, _)| other).partition(is_known);
                let mut tracked: Vec<AgentId> = old
                    .into_iter()
                    .chain(new)
                    .filter(|other| role.team.contains(other))
                    .take(TRACKED)
                    .collect();
                tracked.sort_unstable();
                found.extend(
                    tracked
                        .into_iter()
                        .map(|other| (role.name, constraint.term.clone(), agents.name(other))),
                );
            } else {
                let holds = constraint.bind(
                    setup.reasoner(agent, &beliefs.0, now),
                    &mut Bindings::new(constraint.term.variables()),
                );
                if halt.unless(holds, &setup, me, now) == Some(false) {
                    found.push((role.name, constraint.term.clone(), me));
                }
            }
        }
        if found == known.0 {
            continue;
        }
        let fact =
            |(_, constraint, other): &(Sym, Term, Sym)| term!("breach", me, constraint, *other);
        for mended in known.0.iter().filter(|breach| !found.contains(breach)) {
            perceive(&mut beliefs.0, &setup.library.program, Percept::Gone(fact(mended)));
        }
        for new @ (role, constraint, with) in
            found.iter().filter(|breach| !known.0.contains(breach))
        {
            log.write(
                me,
                What::Breached { role: *role, constraint: constraint.clone(), with: *with },
            );
            perceive(
                &mut beliefs.0,
                &setup.library.program,
                Percept::in_view(fact(new), Strength::High, now),
            );
        }
        known.0 = found;
        log_changes(&mut beliefs.0, &mut inbox, &mut log);
    }
}

/// Conflict detection: contrary readings of one matter from different sources.
pub(crate) fn detect_conflicts(
    agents: Res<Agents>,
    setup: Res<Setup>,
    mut log: ResMut<Log>,
    mut minds: Query<(&mut Beliefs, &mut Inbox, &Id)>,
) {
    let is_read = setup.library.read.contains(&Key::new(sym!("conflict"), 2));
    let contested = minds.iter().filter(|(_, inbox, _)| !inbox.contested.is_empty());
    for (agent, entity) in agents.among(contested.map(|(.., id)| *id)) {
        let Ok((mut beliefs, mut inbox, _)) = minds.get_mut(entity) else { continue };
        let mut contested = std::mem::take(&mut inbox.contested);
        contested.dedup_by(|a, b| a[0].fact == b[0].fact && a[1].fact == b[1].fact);
        for [new, old] in contested {
            if is_read {
                let percept = Percept::glimpse(term!("conflict", &new.fact, &old.fact), log.now);
                perceive(&mut beliefs.0, &setup.library.program, percept);
            }
            log.write(
                agents.name(agent),
                What::Mind(Note::Conflict { claim: new.fact, against: old.fact }),
            );
        }
    }
}

/// Team repair: wakes an agent when a teammate on whom it waits is overdue or believed lost.
pub(crate) fn watch_for_repair(
    agents: Res<Agents>,
    setup: Res<Setup>,
    log: Res<Log>,
    mut halt: ResMut<Halt>,
    mut minds: Query<(Ref<Beliefs>, &Roles, &Commitments, &mut Inbox, &Id)>,
) {
    for (beliefs, roles, commitments, mut inbox, &Id(agent)) in
        minds.iter_mut().filter(|(.., id)| agents.is_alive(id.0))
    {
        inbox.alarm |= roles.0.overdue_at <= log.now;
        let may_have_changed =
            beliefs.is_changed() && beliefs.0.topics().meets(setup.library.absence);
        if roles.0.watched.is_empty()
            || !(may_have_changed || setup.library.absence.meets(consa_logic::Topics::CLOCK))
        {
            continue;
        }
        let absent = setup
            .reasoner(agent, &beliefs.0, log.now)
            .all(&Term::Var(0), &term!("absent", Term::Var(0)));
        let absent = halt.unless(absent, &setup, agents.name(agent), log.now).unwrap_or_default();
        let mut absent =
            absent.iter().filter_map(|answer| setup.library.roster.id(&answer.instance));
        inbox.alarm |= absent.any(|teammate| {
            teammate != agent
                && !commitments.0.misses(teammate)
                && roles.0.watched.contains(&teammate)
        });
    }
}
