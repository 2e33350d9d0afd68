//! Reading a file's values as terms, goals and clauses, while collecting their mistakes.

use std::ops::Range;
use std::sync::Arc;

use consa_logic::{
    Changing, Clause, Key, Parsed, Place, Sym, Term, Variables, for_each_call, is_built_in,
    is_reserved, modal, parse_clauses, parse_term, sym, term,
};
use consa_mind::{Logic, Sums, variable, word};
use rustc_hash::{FxHashMap, FxHashSet};

use super::marks::Marks;
use super::slips::{Lone, Setting};
use super::text::Entries;
use super::{Diagnostic, Report, Sources, Text, suggest};

/// The state of one load. A reader that meets a mistake records it and gives a harmless value,
/// so that one run reports them all.
#[derive(Default)]
pub struct Loader {
    pub(crate) sources: Sources,
    pub(crate) diagnostics: Vec<Diagnostic>,
    pub(crate) params: Vec<(Sym, Term, String)>,
    /// Each literal that a goal reads.
    pub(crate) reads: Vec<Read>,
    /// The same, for those that the reasoner's library answers unless the world has its own.
    pub(crate) library_calls: Vec<Read>,
    /// The predicates that shipped parts take from the library, though the world has its own.
    pub(crate) kept_for_parts: Vec<Key>,
    pub(crate) lone: Vec<Lone>,
    pub(crate) sums: Sums,
    pub(crate) lapses: Vec<(Key, u32)>,
    /// The facts that the domain declares to change. The world's own `changing` comes after them.
    pub changing: Vec<(Key, Changing)>,
    pub(crate) marks: FxHashMap<Key, Marks>,
    /// Who reads the goals that are being compiled.
    pub(crate) reader: Reader,
    /// The predicates that something in the world or its domain may come to state.
    pub defined: FxHashSet<Key>,
    /// Those of them that anything but a clause of the rules states.
    pub(crate) mutable: FxHashSet<Key>,
    /// The predicates that a domain's sensors report, and those that it works out for measures.
    pub(crate) perceived: FxHashSet<Key>,
    pub(crate) measured: FxHashSet<Key>,
    /// Whether the domain's agents have positions.
    pub(crate) has_places: bool,
    /// Whether the world is one that a log has kept.
    pub(crate) is_of_a_log: bool,
    /// The predicates of the domain's own state.
    pub state: FxHashSet<Key>,
    /// Those that some sense reports.
    pub sensed: FxHashSet<Key>,
    /// Whether some goal about the world calls a variable.
    pub(crate) calls_anything: bool,
    /// Each predicate that an effect takes away, and where.
    pub removals: Vec<(Key, Place)>,
    /// The sources that come with the engine, whose goals may read what no world defines.
    pub(crate) trusted: Vec<u32>,
    /// Whether the text is outside any world, so that `param(Name)` is an ordinary term.
    pub(crate) is_bare: bool,
    /// Whether any text has used `always`, or `eventually`, whose denial is that.
    pub(crate) has_met_always: bool,
}

/// A literal that a goal looks up.
pub(crate) struct Read {
    pub(crate) literal: Term,
    pub(crate) key: Key,
    pub(crate) place: Place,
    pub(crate) by: Reader,
    /// The predicate of the rule that it stands in, if any.
    pub(crate) within: Option<Key>,
}

/// How a predicate of a domain's comes to be stated.
#[derive(Clone, Copy)]
pub enum Stated {
    /// In agents' beliefs, by their sensors.
    Perceived,
    /// In the ground truth, as it happens.
    True,
    /// In the ground truth, for measures, expectations and invariants.
    Measured,
}

/// Whose facts a goal is asked of.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum Reader {
    /// It is in a rule, which serves whoever calls it.
    #[default]
    Anyone,
    /// An agent's beliefs.
    Mind,
    /// The ground truth.
    World,
    /// The same, in the middle of a frame, without what is worked out for measures.
    Physics,
}

impl Reader {
    pub(crate) fn reads_truth(self) -> bool {
        matches!(self, Self::World | Self::Physics)
    }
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

    /// Reports a mistake at a place, with a remedy.
    pub fn error_at(&mut self, place: Place, message: impl Into<String>, help: impl Into<String>) {
        self.diagnostics.push(Diagnostic {
            is_warning: false,
            place,
            message: message.into(),
            help: help.into(),
        });
    }

    /// Reports what is most likely a mistake, with a remedy.
    pub fn warn(&mut self, place: Place, message: String, help: impl Into<String>) {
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
        let known = variables.0.len();
        match parse_term(&text.value, variables) {
            Ok(parsed) => {
                self.note_slips(text, &parsed, (variables, known), Setting::Goal);
                Some(self.with_params(text, parsed))
            }
            Err(error) => {
                self.error_at(self.place_within(text, error.span), error.message, error.help);
                None
            }
        }
    }

    /// Puts each parameter's value in place of `param(Name)`.
    fn with_params(&mut self, text: &Text, parsed: Parsed) -> Parsed {
        let parsed = self.unshadowed(text, parsed);
        let temporal = [(word::always::name(), 1), (sym!("eventually"), 1)];
        self.has_met_always |= parsed.names.iter().any(|name| temporal.contains(&(name.0, name.1)));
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
        self.note_reads(text, &parsed, &parsed.term, None);
        Logic { term: parsed.term, place: self.place(text) }
    }

    /// A goal, if the field is there.
    pub fn condition(&mut self, text: Option<&Text>, variables: &mut Variables) -> Option<Logic> {
        text.map(|text| self.goal(text, variables))
    }

    /// A formula that something may come to state.
    pub fn fact(&mut self, text: &Text, variables: &mut Variables) -> Logic {
        let fact = self.term(text, variables);
        self.sums.note(&fact.term, false);
        if !matches!(fact.term, Term::Var(_)) && fact.term != term!("true") {
            self.define_clause(
                &Clause {
                    term: fact.term.clone(),
                    names: variables.0.clone(),
                    place: fact.place.clone(),
                },
                true,
                true,
            );
        }
        fact
    }

    /// Compiles goals that are for this reader.
    pub fn for_reader<T>(&mut self, reader: Reader, compile: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.reader, reader);
        let compiled = compile(self);
        self.reader = outer;
        compiled
    }

    /// Declares predicates that a domain states, each by its name and arity.
    pub fn define(&mut self, how: Stated, predicates: &[(&str, u32)]) {
        let known = match how {
            Stated::Perceived => &mut self.perceived,
            Stated::True => &mut self.state,
            Stated::Measured => &mut self.measured,
        };
        known.extend(predicates.iter().map(|&(name, arity)| Key::new(Sym::new(name), arity)));
    }

    /// Declares that the last argument of a predicate is a value that changes. Its [`Marks`] are
    /// gathered from the goals that are compiled after this.
    pub fn gauge(&mut self, key: Key) {
        let subject = (1..=key.arity).map(|place| place < key.arity).collect();
        self.changing.push((key, Changing { subject, lapses: None }));
        self.marks.entry(key).or_default();
    }

    /// Whether a predicate has been declared so.
    pub fn is_gauged(&self, key: Key) -> bool {
        self.marks.contains_key(&key)
    }

    /// Every predicate that the files or the domain may come to state.
    pub(crate) fn stated(&self) -> FxHashSet<Key> {
        let sets = [&self.defined, &self.state, &self.perceived, &self.measured];
        sets.into_iter().flatten().copied().collect()
    }

    fn define_clause(&mut self, clause: &Clause, may_be_open: bool, is_mutable: bool) {
        match clause.parts() {
            // To state that Bob knows whether p is to give `p` a meaning, too.
            Ok((_, heads, _)) => {
                heads.iter().flat_map(|head| [head, modal::atom(head).0]).for_each(|formula| {
                    for_each_call(formula, &mut |literal, _| {
                        let key = Key::of(literal).map(Key::positive);
                        self.defined.extend(key);
                        self.mutable.extend(key.filter(|_| is_mutable));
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

    pub(super) fn note_reads(
        &mut self,
        text: &Text,
        parsed: &Parsed,
        goal: &Term,
        within: Option<Key>,
    ) {
        for_each_call(goal, &mut |literal, _| match Key::of(literal) {
            Some(key) if is_reserved(key) => {}
            Some(key) => {
                let read = Read {
                    literal: literal.clone(),
                    key: key.positive(),
                    place: self.place_within(text, parsed.span_of(key.name, key.arity as usize)),
                    by: self.reader,
                    within,
                };
                if is_built_in(key) {
                    return self.library_calls.push(read);
                }
                if let Some((marks, value)) = self.marks.get_mut(&key).zip(literal.args().last()) {
                    marks.note(value, if within.is_some() { &parsed.term } else { goal });
                }
                self.note_pattern(text, literal);
                self.reads.push(read);
            }
            None if literal.as_f64().is_some() => self.error_at(
                self.place_within(text, parsed.span.clone()),
                format!("`{literal}` is not a goal"),
                "compare it with something, as in `X > 3`; a decimal takes a point, not a comma",
            ),
            None => self.calls_anything |= self.reader.reads_truth(),
        });
    }

    /// Notes a term that others are matched against, with any arithmetic in it as it stands.
    pub(crate) fn note_pattern(&mut self, text: &Text, pattern: &Term) {
        let is_compound = !pattern.args().is_empty();
        if is_compound && !self.trusted.contains(&self.place(text).source) {
            self.sums.note(pattern, true);
        }
    }

    /// Facts and rules that never change.
    pub fn clauses(&mut self, text: &Text) -> Vec<Clause> {
        self.clauses_in(text, Setting::Law)
    }

    pub(super) fn clauses_in(&mut self, text: &Text, setting: Setting) -> Vec<Clause> {
        let mut clauses = Vec::new();
        for read in parse_clauses(&text.value) {
            let (parsed, variables) = match read {
                Ok(read) => read,
                Err(error) => {
                    self.error_at(self.place_within(text, error.span), error.message, error.help);
                    continue;
                }
            };
            let parsed = self.with_params(text, parsed);
            let term = if setting == Setting::Particular {
                Sums::fixed(&parsed.term)
            } else {
                parsed.term
            };
            let parsed = Parsed { term, ..parsed };
            let rule = parsed.term.split(sym!(":-"));
            let head = rule.map_or(&parsed.term, |[head, _]| head);
            let head = head.split(sym!("::")).map_or(head, |[_, head]| head);
            self.note_slips(
                text,
                &parsed,
                (&variables, 0),
                rule.map_or(setting, |_| Setting::Goal),
            );
            self.note_pattern(text, head);
            if let Some([_, body]) = rule {
                self.for_reader(Reader::Anyone, |loader| {
                    loader.note_reads(text, &parsed, body, Key::of(head).map(Key::positive))
                });
            }
            let place = self.place_within(text, parsed.span);
            let clause = Clause { place, term: parsed.term, names: variables.0 };
            self.define_clause(&clause, false, setting == Setting::Particular);
            clauses.push(clause);
        }
        clauses
    }
}
