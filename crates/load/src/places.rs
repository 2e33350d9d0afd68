//! Warnings of places that a map does not have.

use consa_logic::{Key, Place, Term, modal, sym};
use consa_mind::{Callee, Library, Step};

use crate::diagnostic::suggest;
use crate::loader::Loader;

impl Loader {
    /// Warns of each name that is no area where a goal needs one, or that looks like a misspelt place.
    /// `given` is what the domain has every agent know.
    pub(crate) fn warn_of_unknown_places(&mut self, library: &Library, given: &[Term]) {
        let named = |name| {
            let facts = given.iter().filter(move |fact| fact.name() == Some(name));
            facts.map(|fact| fact.args()[0].to_string())
        };
        let areas = Vec::from_iter(named(sym!("area")));
        let agents = library.roster.names().iter().map(|&name| Term::from(name).to_string());
        let known = Vec::from_iter(named(sym!("area")).chain(named(sym!("kind"))).chain(agents));
        let goals = self.reads.iter().filter(|read| library.program.has_left(read.key));
        let calls = library.nodes.iter().filter_map(|node| match &node.step {
            Step::Do(call) if matches!(library.callees(&call.term), [Callee::Action(_)]) => {
                let is_motion =
                    [sym!("go_to"), sym!("follow")].map(Some).contains(&call.term.name());
                (is_motion && !areas.is_empty()).then_some((&call.term, &call.place))
            }
            _ => None,
        });
        let mentions = |name: &str| -> usize {
            self.sources.iter().map(|(_, text)| text.matches(name).count()).sum()
        };
        let mut warnings = Vec::<(Place, String, String)>::new();
        for (term, place) in goals.map(|it| (modal::atom(&it.literal).0, &it.place)).chain(calls) {
            let is_inside = Key::of(term) == Some(Key::new(sym!("inside"), 2));
            let names = term.args().iter().enumerate().filter(|(_, it)| it.as_atom().is_some());
            for (position, name) in names.map(|(position, name)| (position, name.to_string())) {
                let (message, help) = match (is_inside, position, areas.contains(&name)) {
                    (true, 0, true) => {
                        (format!("`{name}` is an area"), "write `inside(Body, Area)`".to_owned())
                    }
                    (true, 1, false) => {
                        (format!("there is no area `{name}`"), suggest(&name, &areas, "areas"))
                    }
                    // The state or an effect may put a body of any name on the map.
                    _ if known.contains(&name) || mentions(&name) > 1 => continue,
                    _ => (format!("there is no place `{name}`"), suggest(&name, &known, "places")),
                };
                warnings.push((place.clone(), message, help));
            }
        }
        warnings.into_iter().for_each(|(place, message, help)| self.warn(place, message, help));
    }
}
