//! The invariants that a world declares: goals that must hold of the ground truth after every frame.

use bevy_ecs::prelude::*;
use consa_logic::{Bindings, Frame, Stop, Sym, Term, sym, term};
use consa_mind::Logic;

use crate::observe::survey::survey;
use crate::world::event::{Event, Invariant, Log, What};
use crate::world::phase::Ending;
use crate::world::setup::{Halt, Setup};
use crate::world::truth::{Truth, closed};

/// The invariants that have been violated. Each is reported once.
#[derive(Resource, Clone, Default)]
pub(crate) struct Broken(Vec<Sym>);

/// Logs each invariant that the frame has left false. `ending` is why the episode is over, if it is.
pub(crate) fn check(world: &mut World, ending: Option<Ending>) {
    if world.resource::<Setup>().invariants.is_empty() {
        return;
    }
    let (setup, now) = (world.resource::<Setup>().clone(), world.resource::<Log>().now);
    // What is stated for the check alone is taken back, so that an invariant changes no run.
    let before = world.resource_mut::<Truth>().suppose();
    survey(world);
    if let Some(ending) = ending {
        let how = match ending {
            Ending::Finished => term!("finished"),
            Ending::Stalled => term!("stalled"),
            Ending::OutOfFrames => term!("out_of_frames"),
        };
        world.resource_mut::<Truth>().state(&setup, &term!("episode", how));
    }
    for &(name, ref goal) in &setup.invariants {
        if world.resource::<Broken>().0.contains(&name) {
            continue;
        }
        let found = counterexample(goal, world.resource::<Truth>(), &setup, now);
        let whose = format_args!("the invariant `{name}`");
        if let Some(Some(about)) = world.resource_mut::<Halt>().unless(found, &setup, whose, now) {
            let what = What::Violated { invariant: Invariant::Declared(name), about };
            world.resource_mut::<Log>().events.push(Event { frame: now, agent: None, what });
            world.resource_mut::<Broken>().0.push(name);
        }
    }
    world.resource_mut::<Truth>().retract_to(&setup, before);
}

/// What shows that a goal does not hold, if it does not.
fn counterexample(
    goal: &Logic,
    truth: &Truth,
    setup: &Setup,
    now: Frame,
) -> Result<Option<Term>, Stop> {
    let positive = closed(&goal.term);
    let term = match (positive.split(sym!("\\+")), positive.split(sym!("forall"))) {
        (Some([forbidden]), _) => forbidden.clone(),
        (_, Some([each, wanted])) => term!(",", each, term!("\\+", wanted)),
        _ => term!("\\+", &positive),
    };
    let (denial, mut env) =
        (Logic { term, place: goal.place.clone() }, Bindings::new(goal.term.variables()));
    Ok(truth.bind(setup, &denial, &mut env, now)?.then(|| env.resolve(&denial.term).canonical()))
}
