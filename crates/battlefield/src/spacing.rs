//! The sensor of how far apart the company is.

use bevy_ecs::prelude::*;
use consa_engine::{Agents, Log, Percept, Percepts, Position, Setup};
use consa_logic::{Key, Strength, Term, sym, term};

/// Where the pilots were a frame ago, and whether they were still then.
#[derive(Resource, Clone, Default)]
pub(crate) struct LastGauged(Vec<Position>, bool);

/// Whenever the whole company comes to rest, the first pilot's radar gives the least distance
/// between any two. It is worked out only for a world that reads it.
pub(crate) fn gauge(
    (setup, agents, log): (Res<Setup>, Res<Agents>, Res<Log>),
    mut pilots: Query<(&Position, &mut Percepts)>,
    mut last: ResMut<LastGauged>,
) {
    let Some((first, entity)) = agents
        .living()
        .next()
        .filter(|_| setup.library.read.contains(&Key::new(sym!("spacing"), 2)))
    else {
        return;
    };
    let positions: Vec<Position> =
        agents.living().filter_map(|(_, entity)| Some(*pilots.get(entity).ok()?.0)).collect();
    let (is_still, was_still) = (positions == last.0, last.1);
    *last = LastGauged(positions, is_still);
    let (Ok((_, mut percepts)), true) = (pilots.get_mut(entity), is_still != was_still) else {
        return;
    };
    let gaps = last
        .0
        .iter()
        .enumerate()
        .flat_map(|(index, a)| last.0[..index].iter().map(|&b| a.distance(b)));
    percepts.0.push(match is_still.then(|| gaps.reduce(f64::min)).flatten() {
        Some(least) => {
            Percept::in_view(term!("spacing", agents.name(first), least), Strength::High, log.now)
        }
        None => Percept::Gone(term!("spacing", agents.name(first), Term::Var(0))),
    });
}
