//! The monitors for conflicts and for repair. Each works from one agent's own view.

use bevy_ecs::prelude::*;
use consa_logic::{Key, Term, sym, term};
use consa_mind::Note;

use crate::components::{Id, Inbox};
use crate::frame::Halt;
use crate::sense::perceive;
use crate::{Agents, Beliefs, Commitments, Log, Percept, Roles, Setup, What};

/// Conflict detection: contrary readings of one matter from different sources.
pub(crate) fn detect_conflicts(
    agents: Res<Agents>,
    setup: Res<Setup>,
    mut log: ResMut<Log>,
    mut minds: Query<(&mut Beliefs, &mut Inbox, &Id), Changed<Inbox>>,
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
        if roles.0.overdue_at <= log.now {
            inbox.alarm = true;
        }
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
