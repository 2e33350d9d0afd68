//! Warnings of goals that can never hold, which would otherwise pass in silence.

use consa_logic::{
    Belief, BeliefBase, Frame, Key, Origin, Program, Reasoner, Sym, Term, for_each_call,
    is_built_in, sym,
};
use consa_mind::{Builtin, Callee, Library, Logic, Step, word};
use rustc_hash::{FxHashMap, FxHashSet};

use super::loader::{Read, Reader};
use super::{Loader, suggest};
use crate::history::HISTORY;

/// The predicates that the engine states in agents' beliefs.
const BELIEVED: [(&str, u32); 35] = [
    ("deciding", 2),
    ("actor", 2),
    ("refused", 3),
    ("done", 2),
    ("lost", 1),
    ("acted", 2),
    ("unreachable", 1),
    ("jammed", 1),
    ("breach", 3),
    ("conflict", 2),
    ("apart", 1),
    ("apart", 3),
    ("clear_of", 1),
    ("within", 2),
    ("fulfilled", 3),
    ("busy", 1),
    ("holds", 2),
    ("leads", 2),
    ("jpg", 1),
    ("pgoal", 1),
    ("pwag", 2),
    ("can_fill", 3),
    ("standpoint", 3),
    ("out_of_range", 1),
    ("auction", 2),
    ("terms", 3),
    ("status", 3),
    ("registered", 2),
    ("bid", 5),
    ("offered", 3),
    ("result", 2),
    ("round_trip", 1),
    ("minuted", 2),
    ("formed", 4),
    ("unformed", 2),
];

/// The predicates of history that are worked out only when a measure or invariant is taken.
const SURVEYED: [(&str, u32); 5] = [
    ("frames_in_breach", 1),
    ("times_achieved", 2),
    ("episode", 1),
    ("believes", 2),
    ("measure", 2),
];

/// The predicates that the engine gives to all.
const GIVEN: [(&str, u32); 3] = [("agent", 1), ("numbered", 3), ("in_team", 2)];

fn keys(listed: &[(&str, u32)]) -> FxHashSet<Key> {
    listed.iter().map(|&(name, arity)| Key::new(Sym::new(name), arity)).collect()
}

impl Loader {
    /// The predicates of history that some goal about the world may come to read, through any rules.
    /// No other is kept, since history only grows.
    pub(super) fn history(&self, program: &Program) -> Vec<Sym> {
        let roots = self.reads.iter().filter(|read| read.by.reads_truth() || self.calls_anything);
        let (mut pending, mut reached) =
            (Vec::from_iter(roots.map(|read| read.key)), FxHashSet::default());
        while let Some(key) = pending.pop() {
            let polarities = [key, Key { negative: true, ..key }];
            let is_new = reached.insert(key);
            for rule in polarities.iter().filter(|_| is_new).flat_map(|&key| program.rules(key)) {
                for_each_call(&rule.body, &mut |literal, _| match Key::of(literal) {
                    Some(key) => pending.push(key.positive()),
                    None => pending.extend(self.reads.iter().map(|read| read.key)),
                });
            }
        }
        let all = HISTORY.iter().map(|&(name, arity)| Key::new(Sym::new(name), arity));
        all.filter(|key| reached.contains(key)).map(|key| key.name).collect()
    }

    /// Every predicate that means something in the world.
    pub(super) fn vocabulary(&self) -> FxHashSet<Key> {
        self.stated().into_iter().chain(keys(&BELIEVED)).chain(keys(&GIVEN)).collect()
    }

    /// The predicates of which an agent may come to believe what the rules do not say.
    pub(super) fn mutable_predicates(&self) -> FxHashSet<Key> {
        let stated = [&self.mutable, &self.perceived, &self.sensed, &self.state];
        stated.into_iter().flatten().copied().chain(keys(&BELIEVED)).collect()
    }

    /// Takes each call of a name from Prolog's library that the world states as one of the world's own.
    pub(super) fn own_library_names(&mut self, program: &mut Program) {
        let stated = self.stated();
        self.reads.extend(self.library_calls.extract_if(.., |read| stated.contains(&read.key)));
        program.own(stated);
    }

    /// Whether a goal of the world's own may have an agent look at the time.
    pub(super) fn minds_read_clock(&self) -> bool {
        let readers = self.readers();
        self.library_calls.iter().any(|read| {
            read.key == word::now::key()
                && !self.trusted.contains(&read.place.source)
                && readers(read).iter().any(|reader| !reader.reads_truth())
        })
    }

    /// The predicates of places that a goal of an agent's own may read.
    pub(super) fn places_minded(&self, program: &Program) -> Vec<Key> {
        let readers = self.readers();
        let reads = self.reads.iter().filter(|read| program.has_left(read.key));
        let minded = reads.filter(|read| readers(read).iter().any(|it| !it.reads_truth()));
        minded.map(|read| read.key).collect()
    }

    /// Who may come to read a literal. One in a rule is read by all who call that rule.
    fn readers(&self) -> impl Fn(&Read) -> Vec<Reader> + use<> {
        let mut bodies = FxHashMap::<Key, Vec<Key>>::default();
        let mut pending = Vec::new();
        for read in &self.reads {
            match read.within {
                Some(head) => bodies.entry(head).or_default().push(read.key),
                None => pending.push((read.key, read.by)),
            }
        }
        let mut callers = FxHashMap::<Key, Vec<Reader>>::default();
        while let Some((key, reader)) = pending.pop() {
            let known = callers.entry(key).or_default();
            if !known.contains(&reader) {
                known.push(reader);
                pending.extend(bodies.get(&key).into_iter().flatten().map(|&key| (key, reader)));
            }
        }
        move |read| {
            let called_by = read.within.and_then(|head| callers.get(&head));
            called_by.cloned().unwrap_or_else(|| vec![read.by])
        }
    }

    /// Warns of each goal that nothing could ever answer. `agents` is empty outside a world.
    pub(super) fn warn_of_undefined(&mut self, agents: &[Sym]) {
        let engine = |listed| if self.is_bare { FxHashSet::default() } else { keys(listed) };
        let (believed, given, history) = (engine(&BELIEVED), engine(&GIVEN), engine(&HISTORY));
        let (mut warned, mut warnings) = (FxHashSet::default(), Vec::new());
        let (stated, surveyed, readers_of) = (self.stated(), engine(&SURVEYED), self.readers());
        // The arguments of the world's own `include/3`, or the like, are not goals.
        let mut passed = FxHashSet::default();
        for read in self.reads.iter().filter(|read| is_built_in(read.key)) {
            for_each_call(&read.literal, &mut |literal, _| passed.extend(Key::of(literal)));
        }
        for read @ &Read { key, ref place, .. } in &self.reads {
            let is_measured = surveyed.contains(&key) || self.measured.contains(&key);
            let is_true = history.contains(&key) && !is_measured || self.state.contains(&key);
            let is_believed = believed.contains(&key)
                || self.perceived.contains(&key)
                || is_true && self.sensed.contains(&key);
            let readers = readers_of(read);
            let is_answerable = |reader: &Reader| match reader {
                Reader::Anyone => is_believed || is_true || is_measured,
                Reader::Mind => is_believed,
                Reader::World => is_true || is_measured,
                Reader::Physics => is_true,
            };
            if readers.iter().any(is_answerable)
                || passed.contains(&key)
                || self.defined.contains(&key)
                || given.contains(&key)
                || self.trusted.contains(&place.source)
                || warned.len() > 100
                || !warned.insert(key)
            {
                continue;
            }
            let (message, help) = if is_measured && readers.contains(&Reader::Physics) {
                let help = "only measures, invariants and expectations can read it";
                (
                    format!("`{key}` is not kept up to date for events, actions and senses"),
                    help.to_owned(),
                )
            } else if is_believed {
                let help =
                    format!("ask what an agent believes, as in `believes(Agent, {}(…))`", key.name);
                (
                    format!(
                        "`{key}` is only ever an agent's belief, and this goal reads the world"
                    ),
                    help,
                )
            } else if self.state.contains(&key) {
                let help = "add a sense for it; or, if it never changes, move it to `rules`";
                (
                    format!("`{key}` is in the world's state, but nothing lets an agent know it"),
                    help.to_owned(),
                )
            } else if self.measured.contains(&key) {
                let help = "only measures, invariants and expectations can read it";
                (
                    format!("`{key}` is worked out for measures, and no agent perceives it"),
                    help.to_owned(),
                )
            } else if is_true || is_measured {
                let help = "only events, senses, measures, invariants and expectations can read it";
                (format!("`{key}` is the episode's history, which no agent knows"), help.to_owned())
            } else {
                let known = stated.iter().chain(&believed).chain(&given).chain(&history);
                (format!("nothing defines `{key}`"), remedy(key, known, agents))
            };
            warnings.push((place.clone(), message, help));
        }
        warnings.into_iter().for_each(|(place, message, help)| self.warn(place, message, help));
    }

    /// Warns of each role, action, plan, measure or ending that a goal about history names, and that there is not.
    pub(super) fn warn_of_unknown_names(&mut self, library: &Library, measures: &[Sym]) {
        let roles = library.nodes.iter().filter_map(|node| match &node.step {
            Step::Role(role) => role.title().map(|_| role.name.name()),
            _ => None,
        });
        // A role that is named by a variable may turn out to be any.
        let roles: Option<Vec<String>> = roles.map(|name| Some(name?.to_string())).collect();
        let callees = |wanted: fn(&Callee) -> bool| {
            let fitting = library.callees.iter().filter(|(_, callees)| callees.iter().any(wanted));
            Vec::from_iter(fitting.map(|(key, _)| key.to_string()))
        };
        let actions = callees(|callee| matches!(callee, Callee::Action(_)));
        let mut plans = callees(|callee| matches!(callee, Callee::Plan(_) | Callee::Team(_)));
        plans.push("achieve/1".to_owned());
        let measures = Vec::from_iter(measures.iter().map(Sym::to_string));
        let endings = ["finished", "stalled", "out_of_frames"].map(String::from).to_vec();
        let mut warnings = Vec::new();
        for Read { literal, key, place, by, .. } in &self.reads {
            let atom = |term: &Term| term.as_atom().map(|name| name.to_string());
            let call = |term: &Term| Key::of(term).map(|key| key.to_string());
            let is_own = self.defined.contains(key) || self.state.contains(key);
            let is_history = by.reads_truth() && !is_own;
            let (named, kind, known) =
                match (key.name.as_str(), consa_logic::modal::atom(literal).0.args()) {
                    ("took" | "recruited", [_, role]) | ("repaired", [role]) if !is_own => {
                        (atom(role), "role", roles.as_ref())
                    }
                    ("acted", [_, action]) if is_history => {
                        (call(action), "action", Some(&actions))
                    }
                    ("achieved" | "unachievable" | "irrelevant", [plan]) if by.reads_truth() => {
                        (call(plan), "plan", Some(&plans))
                    }
                    ("committed", [_, plan])
                    | ("ended", [_, plan, _])
                    | ("times_achieved", [plan, _])
                        if is_history =>
                    {
                        (call(plan), "plan", Some(&plans))
                    }
                    ("measure", [name, _]) if is_history => {
                        (atom(name), "measure", Some(&measures))
                    }
                    ("episode", [how]) if is_history => (atom(how), "ending", Some(&endings)),
                    _ => continue,
                };
            if let Some((name, known)) =
                named.zip(known).filter(|(name, known)| !known.contains(name))
            {
                let (message, help) = match (kind, name.as_str()) {
                    ("measure", "frames") => (
                        "there is no measure `frames`".to_owned(),
                        "`now(Frames)` gives the episode's length".to_owned(),
                    ),
                    ("role", _) => {
                        (format!("no plan has a role `{name}`"), suggest(&name, known, "roles"))
                    }
                    _ => (
                        format!("there is no {kind} `{name}`"),
                        suggest(&name, known, &format!("{kind}s")),
                    ),
                };
                warnings.push((place.clone(), message, help));
            }
        }
        warnings.into_iter().for_each(|(place, message, help)| self.warn(place, message, help));
    }

    /// Warns of each effect that takes away a fact of the rules.
    pub(super) fn warn_of_fixed_facts(&mut self, program: &Program) {
        for (key, place) in std::mem::take(&mut self.removals) {
            if program.defines(key) && program.rules(key).is_empty() && !self.state.contains(&key) {
                let help = "move them to the domain's `state`, and let agents know of them by a sense or by `believes`";
                self.warn(
                    place,
                    format!("`{key}` has given facts, which no effect can take away"),
                    help,
                );
            }
        }
    }

    /// Warns of each auction whose mechanism, terms or strategy the world's rules do not have.
    pub(super) fn warn_of_bad_auctions(&mut self, library: &Library) {
        let mut beliefs = BeliefBase::new(sym!("host"));
        beliefs.believe(
            &library.program,
            Belief::new(word::round_trip(2), Origin::Concluded, Frame(0)),
        );
        let reasoner = Reasoner::new(&library.program, &beliefs, Frame(0));
        let names = |goal: Term| {
            let answers = reasoner.all(&Term::Var(0), &goal).unwrap_or_default();
            Vec::from_iter(answers.iter().map(|answer| answer.instance.to_string()))
        };
        let lacks = |goal: Term| goal.is_ground() && reasoner.holds(&goal) == Ok(false);
        for node in &library.nodes {
            let Step::Do(Logic { term: call, place }) = &node.step else { continue };
            let (kind, name, known) = match (library.callees(call), call.args()) {
                ([Callee::Builtin(Builtin::Host)], [_, mechanism, ..])
                    if lacks(word::mechanism(mechanism)) =>
                {
                    ("mechanism", mechanism, names(word::mechanism(Term::Var(0))))
                }
                ([Callee::Builtin(Builtin::Host)], [_, mechanism, terms, _])
                    if mechanism.is_ground() =>
                {
                    let known = names(word::default(mechanism, Term::Var(0), Term::Var(1)));
                    let mut given =
                        terms.items().filter_map(|pair| Some(&pair.split::<2>(sym!("="))?[0]));
                    let unknown =
                        given.find(|name| name.is_ground() && !known.contains(&name.to_string()));
                    let Some(name) = unknown else { continue };
                    ("term", name, known)
                }
                ([Callee::Builtin(Builtin::Bid)], [_, _, strategy, _])
                    if lacks(word::strategy(strategy)) =>
                {
                    ("strategy", strategy, names(word::strategy(Term::Var(0))))
                }
                _ => continue,
            };
            let nearest = suggest(&name.to_string(), &known, "known ones");
            let help = match kind != "term" && !nearest.starts_with("did you") {
                true => "mechanisms, with the usual strategies, come by `uses`, as in `\"consa:mechanisms/english.ron\"`".to_owned(),
                false => nearest,
            };
            self.warn(place.clone(), format!("this auction has no {kind} `{name}`"), help);
        }
    }
}

/// What to do about a predicate that nothing defines.
fn remedy<'k>(key: Key, known: impl Iterator<Item = &'k Key>, agents: &[Sym]) -> String {
    let nearest = suggest(&key.to_string(), known.map(Key::to_string), "");
    if key.arity == 0 && agents.contains(&key.name) {
        format!("this is a goal: to name the agent, write `Who = {}`", key.name)
    } else if nearest.starts_with("did you") {
        nearest
    } else {
        "add a fact, rule, effect or sense for it".to_owned()
    }
}
