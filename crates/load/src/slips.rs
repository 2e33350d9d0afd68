//! What loads without trouble, but cannot be what its author meant.

use consa_logic::{Key, Parsed, Place, Sym, Variables, lacking, qualified, sym};
use consa_mind::{Library, Spacing, Step, word};
use rustc_hash::{FxHashMap, FxHashSet};

use super::loader::Read;
use super::{Loader, Text};
use crate::diagnostic::suggest;

/// A variable that stands only once in its scope, so far. It may be a name with a capital.
pub(crate) struct Lone {
    name: String,
    number: u32,
    place: Place,
    stands_in: Setting,
}

/// What a lone variable stands in.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Setting {
    /// A goal or rule, where it is usually a value that is of no interest.
    Goal,
    /// A fact among the rules, which may well be of everything.
    Law,
    /// A fact of the state, or a belief.
    Particular,
}

fn is_spatial(key: Key) -> bool {
    matches!((key.name.as_str(), key.arity), ("apart", 1 | 3) | ("clear_of", 1) | ("within", 2))
}

impl Loader {
    /// Refuses what a text most likely says by mistake. The world in a log has run as it is.
    pub(crate) fn refuse(&mut self, place: Place, message: String, help: impl Into<String>) {
        if !self.is_of_a_log {
            self.error_at(place, message, help);
        }
    }

    /// Looks over a term whose scope already had `known` variables.
    pub(super) fn note_slips(
        &mut self,
        text: &Text,
        parsed: &Parsed,
        (variables, known): (&Variables, usize),
        stands_in: Setting,
    ) {
        for slip in &parsed.slips {
            let place = self.place_within(text, slip.span.clone());
            self.refuse(place, slip.message.clone(), &slip.help);
        }
        let mut counts = FxHashMap::<u32, u32>::default();
        parsed.uses.iter().for_each(|&(number, _)| *counts.entry(number).or_default() += 1);
        for &(number, ref span) in &parsed.uses {
            let name = &variables.0[number as usize];
            if (number as usize) < known {
                let earlier =
                    self.lone.iter().rposition(|it| (it.number, &it.name) == (number, name));
                earlier.into_iter().for_each(|position| drop(self.lone.remove(position)));
            } else if counts[&number] == 1 && !name.starts_with('_') && name != "Me" {
                let place = self.place_within(text, span.clone());
                self.lone.push(Lone { name: name.clone(), number, place, stands_in });
            }
        }
    }

    /// Reports each name that was written with a capital, and so stands for anything.
    pub(super) fn check_lone_variables(&mut self, agents: &[Sym]) {
        let lone = std::mem::take(&mut self.lone);
        let suspects: FxHashSet<String> = lone.iter().map(|it| it.name.to_lowercase()).collect();
        let named = agents.iter().map(|agent| (agent.as_str().to_lowercase(), *agent));
        let named: FxHashMap<_, _> = named.filter(|(name, _)| suspects.contains(name)).collect();
        let mut reported = FxHashSet::default();
        for Lone { name, place, stands_in, .. } in lone {
            let agent = named.get(&name.to_lowercase());
            if agent.is_none() && stands_in == Setting::Goal || !reported.insert(place.clone()) {
                continue;
            }
            let meant = agent.copied().unwrap_or_else(|| Sym::new(&name.to_lowercase()));
            let message = format!("`{name}` is a variable, so it stands for anything");
            let help = format!(
                "for the name, write `{}`; for anything, write `_` or `_{name}`",
                consa_logic::Term::from(meant)
            );
            match (stands_in, agent) {
                (Setting::Particular, _) | (Setting::Law, Some(_)) => {
                    self.refuse(place, message, help)
                }
                _ => self.warn(place, message, help),
            }
        }
    }

    /// Warns of each variable that a text uses once, and whose name is like one of the first `known`.
    pub fn warn_of_strangers(&mut self, text: Option<&Text>, variables: &Variables, known: usize) {
        let Some(whole) = text.map(|text| self.place(text)) else { return };
        let is_within = |it: &&Lone| {
            it.place.source == whole.source && (whole.start..whole.end).contains(&it.place.start)
        };
        let lone = self.lone.iter().filter(is_within);
        for (name, place) in Vec::from_iter(lone.map(|it| (it.name.clone(), it.place.clone()))) {
            let help = suggest(&name, &variables.0[..known], "variables");
            self.warn(
                place,
                format!("`{name}` is used only once, so it stands for anything"),
                help,
            );
        }
    }

    /// Warns of arithmetic in a goal, which is matched as it is written.
    pub(super) fn warn_of_unworked_sums(&mut self, Library { sums, program, .. }: &Library) {
        // A rule may work out what it is given, as the constraints on spacing do.
        let is_of_facts = |read: &&Read| {
            read.within.is_none() && program.rules(read.key).is_empty() && !is_spatial(read.key)
        };
        let found = self.reads.iter().filter(is_of_facts);
        let found = found.filter_map(|read| Some((read, sums.unworked(&read.literal)?)));
        let found =
            Vec::from_iter(found.map(|(read, sum)| (read.place.clone(), read.key, sum.name())));
        for (place, key, operator) in found {
            let operator = operator.map_or("", Sym::as_str);
            let message = format!("the `{operator}` in this goal's `{key}` is not worked out");
            self.warn(place, message, "work it out first, as in `Next is N + 1, level(Next)`");
        }
    }

    /// Refuses each call of a predicate that Prolog has, and that neither we nor the files do.
    pub(super) fn refuse_what_is_lacking(&mut self) {
        let stated = self.stated();
        let calls = self.reads.iter().filter(|read| !stated.contains(&read.key));
        let calls: Vec<_> = calls
            .filter_map(|read| Some((read.place.clone(), read.key, lacking(read.key)?)))
            .collect();
        for (place, key, help) in calls {
            self.refuse(place, format!("Prolog's `{key}` is not supplied"), help);
        }
    }

    /// The library's predicates that a shipped part calls, and that the world has its own meaning for.
    pub(super) fn shadowed(&self) -> Vec<Key> {
        let stated = self.stated();
        let calls = self.library_calls.iter().filter(|read| stated.contains(&read.key));
        calls.filter(|read| self.is_shipped_part(&read.place)).map(|read| read.key).collect()
    }

    fn is_shipped_part(&self, place: &Place) -> bool {
        let is_mechanism = |name: &String| name.starts_with("consa:mechanisms/");
        self.trusted.contains(&place.source)
            || self.sources.get(place.source).is_some_and(|(name, _)| is_mechanism(name))
    }

    /// In a shipped part, makes each call of a shadowed predicate one of the library's.
    pub(super) fn unshadowed(&self, text: &Text, parsed: Parsed) -> Parsed {
        fn qualify(term: &consa_logic::Term, keys: &[Key]) -> consa_logic::Term {
            let inner = term.map_args(|arg| qualify(arg, keys));
            match term
                .name()
                .filter(|&name| keys.contains(&Key::new(name, term.args().len() as u32)))
            {
                Some(name) => consa_logic::Term::new(qualified(name), inner.args().iter().cloned()),
                None => inner,
            }
        }
        if self.kept_for_parts.is_empty() || !self.is_shipped_part(&self.place(text)) {
            return parsed;
        }
        Parsed { term: qualify(&parsed.term, &self.kept_for_parts), ..parsed }
    }

    /// Refuses something that goes by distance, if the domain has no places.
    pub(crate) fn need_places(&mut self, place: Place, what: &str) {
        if !self.has_places {
            let help =
                "use a domain that has them, such as a `Tabletop` with a `map`, or leave this out";
            self.refuse(place, format!("{what} needs places, and this domain has none"), help);
        }
    }

    /// Checks each role constraint on spacing.
    pub(super) fn check_spacing(&mut self, library: &Library) {
        let roles = library.nodes.iter().filter_map(|node| match &node.step {
            Step::Role(role) => Some(role),
            _ => None,
        });
        for keep in roles.flat_map(|role| &role.keep) {
            let is_spatial = |key: Key| is_spatial(key) && !self.defined.contains(&key);
            let parts = keep.term.operands(sym!(","));
            let Some(key) =
                parts.iter().find_map(|part| Key::of(part).filter(|&key| is_spatial(key)))
            else {
                continue;
            };
            self.need_places(keep.place.clone(), &format!("`{}`", key.name));
            if parts.len() > 1 || keep.term.is_ground() && Spacing::of(&keep.term).is_none() {
                let example = if key.arity == 2 { "within(100, leader)" } else { "apart(100)" };
                let help = format!("write `keep: [\"{example}\", …]`");
                let message = format!("`{}` must stand alone, with a number of metres", key.name);
                self.refuse(keep.place.clone(), message, help);
            } else if let Some([_, whom]) = keep.term.split(word::within::name())
                && whom.is_ground()
                && library.roster.group(whom).is_none()
            {
                let names = library.roster.names().iter().map(|name| name.as_str());
                let help = suggest(&whom.to_string(), names, "agents");
                self.refuse(
                    keep.place.clone(),
                    format!("there is no agent or team called `{whom}`"),
                    help,
                );
            }
        }
    }
}
