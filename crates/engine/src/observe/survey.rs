//! Bringing the ground truth up to date, for measures and declared invariants.

use bevy_ecs::prelude::{Mut, World};
use consa_logic::{Key, Sym, Term, sym, term};

use crate::observe::record::Record;
use crate::world::components::{Agents, Beliefs};
use crate::world::setup::Setup;
use crate::world::truth::{Tallies, Truth};

/// States what frames do not keep up to date: the domain's figures, the tallies and counts, and what agents believe.
pub(crate) fn survey(world: &mut World) {
    let setup = world.resource::<Setup>().clone();
    let figures = setup.domain.figures(world);
    world.resource_scope(|world, mut truth: Mut<'_, Truth>| {
        let Tallies { frames_in_breach, times_achieved } = world.resource();
        let [frames, times] = [
            term!("frames_in_breach", Term::Var(0)),
            term!("times_achieved", Term::Var(0), Term::Var(1)),
        ];
        let achieved = times_achieved
            .iter()
            .map(|(plan, &times)| term!("times_achieved", plan, Term::Int(times as i64)));
        let fresh = [
            term!("~", frames),
            term!("~", times),
            term!("frames_in_breach", Term::Int(*frames_in_breach as i64)),
        ];
        let counts = setup.counted().iter().zip(world.resource::<Record>().counts);
        let counts = counts.map(|(name, count)| term!("measure", Sym::new(name), count as f64));
        let counts =
            [term!("~", term!("measure", Term::Var(0), Term::Var(1)))].into_iter().chain(counts);
        figures
            .into_iter()
            .chain(fresh)
            .chain(achieved)
            .chain(counts)
            .for_each(|fact| truth.state_if_read(&setup, &fact));
    });
    if !setup.library.read.contains(&Key::new(sym!("believes"), 2)) {
        return;
    }
    world.resource_scope(|world, mut truth: Mut<'_, Truth>| {
        truth.state(&setup, &term!("~", term!("believes", Term::Var(0), Term::Var(1))));
        let agents = world.resource::<Agents>().all();
        for Beliefs(beliefs) in agents.filter_map(|(_, entity)| world.get(entity)) {
            for belief in beliefs.iter() {
                truth.state(&setup, &term!("believes", beliefs.owner(), &belief.fact));
            }
        }
    });
}
