//! Reading a file's values as terms, goals and clauses, while collecting their mistakes.

use std::ops::Range;
use std::sync::Arc;

use consa_logic::{
    Clause, Key, Parsed, Place, Sym, Term, Variables, for_each_call, is_built_in, modal,
    parse_clauses, parse_term, sym, term,
};
use consa_mind::{Library, Logic, Step, variable};
use rustc_hash::FxHashSet;

use super::text::Entries;
use super::{Diagnostic, Report, Sources, Text, suggest};

/// The state of one load. A reader that meets a mistake records it and gives a harmless value,
/// so that one run reports them all.
#[derive(Default)]
pub struct Loader {
    pub(crate) sources: Sources,
    pub(crate) diagnostics: Vec<Diagnostic>,
    pub(crate) params: Vec<(Sym, Term, String)>,
    /// Each predicate that a goal reads, and where.
    pub(crate) reads: Vec<(Key, Place)>,
    /// Each role that a goal about history names, and where.
    pub(crate) roles_named: Vec<(Sym, Place)>,
    /// The predicates that something may come to state.
    pub(crate) defined: FxHashSet<Key>,
    /// The sources that come with the engine, whose goals may read what no world defines.
    pub(crate) trusted: Vec<u32>,
    /// Whether the text is outside any world, so that `param(Name)` is an ordinary term.
    pub(crate) is_bare: bool,
    /// Whether any text has used `always`.
    pub(crate) has_met_always: bool,
}

/// A scope that has the variables which every plan, action and act has.
pub fn plan_variables() -> Variables {
    Variables(variable::NAMES.map(String::from).into())
}

impl Loader {
    /// Where a value stands.
    pub fn place(&self, text: &Text) -> Place {
        self.place_within(text, 0..text.value.len())
    }

    pub(crate) fn place_within(&self, text: &Text, span: Range<usize>) -> Place {
        self.sources.place(text.address, text.written_span(span))
    }

    /// Records an error in a value.
    pub fn error(&mut self, text: &Text, message: impl Into<String>, help: impl Into<String>) {
        self.error_at(self.place(text), message, help);
    }

    pub(crate) fn error_at(
        &mut self,
        place: Place,
        message: impl Into<String>,
        help: impl Into<String>,
    ) {
        self.diagnostics.push(Diagnostic {
            is_warning: false,
            place,
            message: message.into(),
            help: help.into(),
        });
    }

    pub(crate) fn warn(&mut self, place: Place, message: String, help: impl Into<String>) {
        if !self.trusted.contains(&place.source) {
            self.diagnostics.push(Diagnostic {
                is_warning: true,
                place,
                message,
                help: help.into(),
            });
        }
    }

    /// Marks the source that was last added as one that comes with the engine.
    pub(crate) fn trust_latest(&mut self) {
        self.trusted.push(self.sources.iter().count() as u32);
    }

    pub(crate) fn has_errors(&self) -> bool {
        self.diagnostics.iter().any(|diagnostic| !diagnostic.is_warning)
    }

    pub(crate) fn report(&mut self) -> Report {
        Report::new(std::mem::take(&mut self.diagnostics), Arc::new(self.sources.clone()))
    }

    /// A map's entries, without those whose key is a repeat.
    pub(crate) fn distinct<'e, V>(&mut self, entries: &'e Entries<V>) -> Vec<&'e (Text, V)> {
        let mut seen = FxHashSet::default();
        let (first, repeats): (Vec<_>, Vec<_>) =
            entries.0.iter().partition(|(key, _)| seen.insert(&key.value));
        for (key, _) in repeats {
            self.error(
                key,
                format!("`{}` is given twice", key.value),
                "remove or rename one of them",
            );
        }
        first
    }

    pub(crate) fn parse(&mut self, text: &Text, variables: &mut Variables) -> Option<Parsed> {
        match parse_term(&text.value, variables) {
            Ok(parsed) => Some(self.with_params(text, parsed)),
            Err(error) => {
                self.error_at(self.place_within(text, error.span), error.message, error.help);
                None
            }
        }
    }

    /// Puts each parameter's value in place of `param(Name)`.
    fn with_params(&mut self, text: &Text, parsed: Parsed) -> Parsed {
        self.has_met_always |=
            parsed.names.iter().any(|name| (name.0, name.1) == (sym!("always"), 1));
        if self.is_bare || !parsed.names.iter().any(|name| (name.0, name.1) == (sym!("param"), 1)) {
            return parsed;
        }
        let term = parsed.term.rewrite(&mut |part| {
            let [name] = part.split(sym!("param"))?;
            let value = self
                .params
                .iter()
                .find(|(known, ..)| name.as_atom() == Some(*known))
                .map(|(_, value, _)| value.clone());
            if value.is_none() {
                let span =
                    name.as_atom().map_or(parsed.span.clone(), |name| parsed.span_of(name, 0));
                let help = suggest(
                    &name.to_string(),
                    self.params.iter().map(|(name, ..)| name.as_str()),
                    "parameters",
                );
                self.error_at(
                    self.place_within(text, span),
                    format!("this world has no parameter `{name}`"),
                    help,
                );
            }
            value.or(Some(Term::Int(1)))
        });
        Parsed { term, ..parsed }
    }

    /// Any term.
    pub fn term(&mut self, text: &Text, variables: &mut Variables) -> Logic {
        Logic {
            term: self.parse(text, variables).map_or_else(|| term!("true"), |parsed| parsed.term),
            place: self.place(text),
        }
    }

    /// A goal, whose predicates something ought to define.
    pub fn goal(&mut self, text: &Text, variables: &mut Variables) -> Logic {
        let Some(parsed) = self.parse(text, variables) else {
            return Logic { term: term!("true"), place: self.place(text) };
        };
        self.note_reads(text, &parsed, &parsed.term);
        Logic { term: parsed.term, place: self.place(text) }
    }

    /// A goal, if the field is there.
    pub fn condition(&mut self, text: Option<&Text>, variables: &mut Variables) -> Option<Logic> {
        text.map(|text| self.goal(text, variables))
    }

    /// A formula that something may come to state.
    pub fn fact(&mut self, text: &Text, variables: &mut Variables) -> Logic {
        let fact = self.term(text, variables);
        if !matches!(fact.term, Term::Var(_)) && fact.term != term!("true") {
            self.define_clause(
                &Clause {
                    term: fact.term.clone(),
                    names: variables.0.clone(),
                    place: fact.place.clone(),
                },
                true,
            );
        }
        fact
    }

    /// Declares that sensors or the engine state the predicate `name/arity`.
    pub fn define(&mut self, name: &str, arity: u32) {
        self.defined.insert(Key::new(Sym::new(name), arity));
    }

    fn define_clause(&mut self, clause: &Clause, may_be_open: bool) {
        match clause.parts() {
            // To state that Bob knows whether p is to give `p` a meaning, too.
            Ok((_, heads, _)) => {
                heads.iter().flat_map(|head| [head, modal::atom(head).0]).for_each(|formula| {
                    for_each_call(formula, &mut |literal, _| {
                        self.defined.extend(Key::of(literal).map(Key::positive))
                    });
                })
            }
            Err(_)
                if may_be_open
                    && Key::of(&clause.term).is_none()
                    && clause.term.name().is_some() => {}
            Err(error) => self.error_at(error.place, error.message, error.help),
        }
    }

    pub(super) fn note_reads(&mut self, text: &Text, parsed: &Parsed, goal: &Term) {
        for_each_call(goal, &mut |literal, _| {
            let is_about_role = [(sym!("took"), 2), (sym!("repaired"), 1), (sym!("recruited"), 2)]
                .map(|(name, arity)| Some(Key::new(name, arity)))
                .contains(&Key::of(literal));
            if let Some(role) =
                literal.args().last().and_then(Term::as_atom).filter(|_| is_about_role)
            {
                self.roles_named.push((role, self.place_within(text, parsed.span_of(role, 0))));
            }
        });
        for_each_call(goal, &mut |literal, _| match Key::of(literal) {
            Some(key) if is_built_in(key) => {}
            Some(key) => self.reads.push((
                key.positive(),
                self.place_within(text, parsed.span_of(key.name, key.arity as usize)),
            )),
            None if literal.as_f64().is_some() => self.error_at(
                self.place_within(text, parsed.span.clone()),
                format!("`{literal}` is not a goal"),
                "compare it with something, as in `X > 3`; a decimal takes a point, not a comma",
            ),
            None => {}
        });
    }

    /// Facts and rules.
    pub fn clauses(&mut self, text: &Text) -> Vec<Clause> {
        let mut clauses = Vec::new();
        for read in parse_clauses(&text.value) {
            match read {
                Err(error) => {
                    self.error_at(self.place_within(text, error.span), error.message, error.help)
                }
                Ok((parsed, Variables(names))) => {
                    let parsed = self.with_params(text, parsed);
                    if let Some([_, body]) = parsed.term.split(sym!(":-")) {
                        self.note_reads(text, &parsed, body);
                    }
                    let clause = Clause {
                        place: self.place_within(text, parsed.span),
                        term: parsed.term,
                        names,
                    };
                    self.define_clause(&clause, false);
                    clauses.push(clause);
                }
            }
        }
        clauses
    }

    /// Warns of each role that a goal names and no plan has.
    pub(crate) fn warn_of_unknown_roles(&mut self, library: &Library) {
        let names = library.nodes.iter().filter_map(|node| match &node.step {
            Step::Role(role) => role.title().map(|_| &role.name),
            _ => None,
        });
        // A role that is named by a variable may turn out to be any.
        let is_open = names.clone().any(|name| name.name().is_none());
        let known: Vec<Sym> = names.filter_map(Term::name).collect();
        for (role, place) in std::mem::take(&mut self.roles_named) {
            if !is_open && !known.contains(&role) {
                let help = suggest(role.as_str(), known.iter().map(|name| name.as_str()), "roles");
                self.warn(place, format!("no plan has a role `{role}`"), help);
            }
        }
    }

    /// Warns of each goal that nothing could ever answer.
    pub(crate) fn warn_of_undefined(&mut self) {
        let mut warned = FxHashSet::default();
        for (key, place) in std::mem::take(&mut self.reads) {
            if self.defined.contains(&key)
                || self.trusted.contains(&place.source)
                || warned.len() > 100
                || !warned.insert(key)
            {
                continue;
            }
            let nearest = suggest(&key.to_string(), self.defined.iter().map(Key::to_string), "");
            let help = match key.name.as_str() {
                "setof" | "bagof" => "write `findall/3`, or `aggregate_all(set(X), Goal, Set)`",
                "memberchk" => "write `once(member(X, List))`",
                "maplist" | "call" => {
                    "a goal takes no further arguments: write `forall/2` or `findall/3`"
                }
                "write" | "print" | "format" | "nl" | "assert" | "assertz" | "retract" => {
                    "rules have no side effects"
                }
                _ if nearest.starts_with("did you") => &nearest,
                _ => "add a fact, rule, effect or sense for it",
            };
            self.warn(place, format!("nothing defines `{key}`"), help);
        }
    }
}
