//! A host's side of the world itself: what is so, and where things are.

use bevy_ecs::prelude::World;
use consa_engine::{Hosted, Setup};
use consa_logic::{Sym, sym};

use crate::{Error, Term};

/// What a program tells the world, as opposed to an agent. All that is told takes effect in the next frame.
///
/// Measures, events, senses and the viewer read it. No agent does, except through its senses.
#[derive(Clone, Debug, Default)]
#[cfg_attr(feature = "bevy_0_20", derive(bevy_ecs::resource::Resource))]
pub struct Stage {
    changes: Vec<Term>,
    places: Vec<(String, Option<[f64; 2]>)>,
}

impl Stage {
    /// Makes a fact so, as the event `Change` does. `~pattern` takes away all that match.
    /// A fact that the world neither declares nor reads is left out, with an [`Error`].
    pub fn change(&mut self, fact: Term) {
        self.changes.push(fact);
    }

    /// Puts a thing that is no agent at a point, in metres. One that is not finite leaves it where it was.
    pub fn place(&mut self, thing: &str, point: [f64; 2]) {
        let is_finite = point.iter().all(|axis| axis.is_finite());
        self.places.extend(is_finite.then(|| (thing.to_owned(), Some(point))));
    }

    /// Takes such a thing away.
    pub fn remove(&mut self, thing: &str) {
        self.places.push((thing.to_owned(), None));
    }

    pub(crate) fn has_news(&self) -> bool {
        !self.changes.is_empty() || !self.places.is_empty()
    }

    /// Hands the engine all that has been told, and gives what was wrong with it.
    pub(crate) fn tell(self, world: &mut World) -> Vec<Error> {
        let (setup, mut errors) = (world.resource::<Setup>().clone(), Vec::new());
        for (thing, point) in self.places {
            let name = Sym::new(&thing);
            match setup.library.roster.id(&name.into()) {
                None => Hosted::place(world, name, point),
                Some(_) => errors.push(Error::slip(
                    format_args!("`{thing}` is an agent, and no thing"),
                    "give its place to its body",
                )),
            }
        }
        for Term(change) in self.changes {
            let known = change.operands(sym!(",")).into_iter().try_for_each(|literal| {
                setup.check_fact(literal, literal.name() == Some(sym!("~")), "facts")
            });
            let cannot = |help| ("this domain cannot make that change".to_owned(), help);
            match known.and_then(|()| setup.domain.check_surprise(&change).map_err(cannot)) {
                Ok(()) => world.resource_mut::<Hosted>().changes.push(change),
                Err((problem, help)) => errors.push(Error::slip(
                    format_args!("`{change}` cannot be made so: {problem}"),
                    help,
                )),
            }
        }
        errors
    }
}
