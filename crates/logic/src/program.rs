//! The rules and given facts that agents share.

use std::ops::Range;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::builtin::Word;
use crate::store::Store;
use crate::{
    Belief, Changing, Frame, Key, Oracle, Origin, Space, Strength, Term, Topics, for_each_call,
    is_built_in, modal, strata, sym, term,
};

/// Rules and given facts: compiled once, then shared.
#[derive(Debug, Default)]
pub struct Program {
    /// What `distance/3` measures on.
    pub space: Space,
    pub(crate) facts: Store,
    pub(crate) rules: FxHashMap<Key, Vec<Arc<Rule>>>,
    changing: FxHashMap<Key, Changing>,
    /// The predicates of Prolog's library that it has its own meaning for.
    owned: FxHashSet<Key>,
    /// For each predicate with rules, all that its answers and their contraries depend on.
    topics: FxHashMap<Key, Topics>,
    /// The predicates that it concludes, and those whose contraries it does.
    pub(crate) affirmed: Topics,
    pub(crate) denied: Topics,
    /// All that `better/2` depends on, and so any tie that it breaks.
    pub(crate) preference: Topics,
    pub(crate) oracle: Option<Arc<dyn Oracle>>,
    /// The predicates that the oracle answers, beside any facts of them.
    pub(crate) oracular: Vec<Key>,
}

/// A stretch of one of the caller's source texts.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Place {
    /// Which text, as the caller numbers them.
    pub source: u32,
    /// The first byte.
    pub start: u32,
    /// The byte after the last.
    pub end: u32,
}

impl Place {
    /// The bytes `span` of the text `source`.
    pub fn new(source: u32, span: Range<usize>) -> Self {
        Self { source, start: span.start as u32, end: span.end as u32 }
    }
}

/// A fact or rule as it was written.
#[derive(Clone, Debug)]
pub struct Clause {
    /// The whole clause, with its strength if it has one.
    pub term: Term,
    /// The names of its variables.
    pub names: Vec<String>,
    /// Where it was written.
    pub place: Place,
}

/// A warrant: its head holds whenever its body does.
#[derive(Debug)]
pub struct Rule {
    /// A literal in normal form.
    pub head: Term,
    /// A goal.
    pub body: Term,
    /// The most that a proof by this rule can have.
    pub strength: Strength,
    /// The names of its variables.
    pub names: Vec<String>,
    /// Where it was written.
    pub place: Place,
    /// How many facts of its predicate were written before it.
    pub(crate) facts_before: usize,
}

/// A clause that cannot be part of a program.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{message}")]
pub struct ProgramError {
    /// Where the clause is.
    pub place: Place,
    /// What is wrong.
    pub message: String,
    /// What to do about it.
    pub help: String,
}

impl Clause {
    /// A clause that no text stands behind.
    pub fn generated(term: Term) -> Self {
        Self { term, names: Vec::new(), place: Place::default() }
    }

    /// The clause's strength, the literals that it concludes, and its body if it is a rule.
    pub fn parts(&self) -> Result<(Strength, Vec<Term>, Option<&Term>), ProgramError> {
        let error = |message: String, help: &str| ProgramError {
            place: self.place.clone(),
            message,
            help: help.to_owned(),
        };
        let (head, body) = self
            .term
            .split(sym!(":-"))
            .map_or((&self.term, None), |[head, body]| (head, Some(body)));
        let (strength, head) = match head.split(sym!("::")) {
            None => (if body.is_some() { Strength::High } else { Strength::Medium }, head),
            Some([mark, head]) => {
                let unknown = || {
                    error(
                        format!("`{}` is not a strength", mark.named(&self.names)),
                        "write `low`, `medium` or `high`",
                    )
                };
                (Strength::named(mark).ok_or_else(unknown)?, head)
            }
        };
        let normal = modal::normalise(head, sym!("self"));
        let literals: Vec<Term> = normal.operands(sym!(",")).into_iter().cloned().collect();
        for literal in &literals {
            let atom = modal::atom(literal).0;
            let problem = match Word::of(atom) {
                _ if atom.name().is_none() => "it must name a predicate, such as `ready(X)`",
                Some(Word::Unprovable) => "write `~p` for what is believed false",
                Some(Word::Or) if body.is_some() => "only a fact can be a disjunction",
                None | Some(Word::Library(_) | Word::Or | Word::And) => continue,
                Some(word) if word.is_modal() => continue,
                Some(_) => "that predicate is built in: choose another name",
            };
            return Err(error(
                format!("a clause cannot conclude `{}`", literal.named(&self.names)),
                problem,
            ));
        }
        Ok((strength, literals, body))
    }
}

impl Program {
    /// Compiles clauses, or gives all of their mistakes.
    pub fn new(
        clauses: &[Clause],
        changing: impl IntoIterator<Item = (Key, Changing)>,
    ) -> Result<Self, Vec<ProgramError>> {
        let mut program = Self { changing: changing.into_iter().collect(), ..Self::default() };
        let (mut errors, mut rules) = (Vec::new(), Vec::new());
        let mut stated = FxHashMap::default();
        for clause in clauses {
            let Ok((strength, heads, body)) = clause.parts().map_err(|error| errors.push(error))
            else {
                continue;
            };
            for head in heads {
                let key = Key::of(&head).expect("a clause concludes a predicate");
                program.own([key]);
                *if key.negative { &mut program.denied } else { &mut program.affirmed } |=
                    Topics::of(key);
                if let Some(body) = body {
                    let facts_before = program.facts.relation(key).map_or(0, |it| it.rows().len());
                    let (names, place) = (clause.names.clone(), clause.place.clone());
                    let body = body.clone();
                    let rule = Arc::new(Rule { head, body, strength, names, place, facts_before });
                    program.rules.entry(key).or_default().push(rule.clone());
                    rules.push(rule);
                    continue;
                }
                let (fact, relation) = (head.canonical(), program.facts.relation_mut(key));
                let position = *stated.entry(fact.clone()).or_insert(relation.rows().len());
                if position == relation.rows().len() {
                    relation
                        .insert(position, Belief::new(fact, Origin::Given, Frame(0)).at(strength));
                }
                relation.strengthen(position, strength);
            }
        }
        errors.extend(strata::check(&rules));
        if !errors.is_empty() {
            return Err(errors);
        }
        program.close_topics(&rules);
        Ok(program)
    }

    /// Has an oracle answer some predicates, whose answers change only with the facts of `input`.
    pub fn leave_to(&mut self, oracle: Arc<dyn Oracle>, keys: Vec<Key>, input: Key) {
        keys.iter().for_each(|&key| *self.topics.entry(key).or_default() |= Topics::of(input));
        (self.oracle, self.oracular) = (Some(oracle), keys);
        self.close_topics(&Vec::from_iter(self.rules.values().flatten().cloned()));
    }

    /// Whether an oracle answers the predicate.
    pub fn has_left(&self, key: Key) -> bool {
        self.oracular.contains(&key)
    }

    fn close_topics(&mut self, rules: &[Arc<Rule>]) {
        let mut growing = true;
        while std::mem::take(&mut growing) {
            // Forwards and backwards, so that a long chain of rules in either order takes one pass.
            for rule in rules.iter().chain(rules.iter().rev()) {
                let read = self.topics(&rule.body);
                let known = self
                    .topics
                    .entry(Key::of(&rule.head).expect("a rule has a key").positive())
                    .or_default();
                growing |= *known != *known | read;
                *known |= read;
            }
        }
        self.preference = self.topics(&term!("better", Term::Var(0), Term::Var(1)));
    }

    /// All that the answers to `goal` depend on.
    pub fn topics(&self, goal: &Term) -> Topics {
        let disjunctive = self.facts.relation(Key::disjunction()).is_some();
        let mut topics = if disjunctive { Topics::BELIEFS } else { Topics::NONE };
        for_each_call(goal, &mut |literal, _| {
            topics |= match Key::of(literal) {
                Some(key) if key == Key::new(sym!("now"), 1) => Topics::CLOCK,
                Some(key) => {
                    Topics::of(key) | self.topics.get(&key.positive()).copied().unwrap_or_default()
                }
                None => Topics::BELIEFS,
            }
        });
        // A belief base notes when a change of facts may break a tie, but time does so unnoted.
        if self.preference.meets(Topics::CLOCK) && topics.meets(self.denied) {
            topics |= Topics::CLOCK;
        }
        topics
    }

    /// The rules that conclude a predicate.
    pub fn rules(&self, key: Key) -> &[Arc<Rule>] {
        self.rules.get(&key).map_or(&[], Vec::as_slice)
    }

    /// Each fact, and the head and body of each rule, in the standard order of terms.
    pub fn terms(&self) -> Vec<Term> {
        let rules = self.rules.values().flatten().flat_map(|rule| [&rule.head, &rule.body]);
        let mut terms =
            Vec::from_iter(self.facts.rows().map(|row| &row.belief.fact).chain(rules).cloned());
        terms.sort_unstable();
        terms
    }

    /// Whether some rule or given fact concludes the predicate.
    pub fn defines(&self, key: Key) -> bool {
        self.rules.contains_key(&key) || self.facts.relation(key).is_some()
    }

    /// Declares predicates that something may come to state, so that no call of one is taken for the
    /// library's while there happens to be no such fact.
    pub fn own(&mut self, keys: impl IntoIterator<Item = Key>) {
        let of_library =
            keys.into_iter().filter(|key| matches!(key.name.word(), Some(Word::Library(_))));
        self.owned.extend(of_library.map(Key::positive));
    }

    pub(crate) fn owns(&self, key: Key) -> bool {
        !self.owned.is_empty() && self.owned.contains(&key)
    }

    /// Whether the reasoner itself answers the predicate in this program.
    pub fn computes(&self, key: Key) -> bool {
        is_built_in(key) && !self.owns(key.positive())
    }

    /// How the predicate changes over time, if it is declared to.
    pub fn changing(&self, key: Key) -> Option<&Changing> {
        self.changing.get(&key.positive())
    }

    /// If a fact is a value of something that changes: the pattern of all its values.
    pub fn any_value(&self, fact: &Term) -> Option<Term> {
        let key = Key::of(fact).filter(|key| Some(key.name) == fact.name())?;
        let subject = &self.changing(key).filter(|it| it.subject.contains(&false))?.subject;
        let args = (fact.variables()..u32::MAX).zip(fact.args()).zip(subject);
        Some(Term::new(
            key.name,
            args.map(|((n, arg), &is_subject)| if is_subject { arg.clone() } else { Term::Var(n) }),
        ))
    }

    /// The agent named by a given fact `me(Name)`, or else `self`.
    pub fn speaker(&self) -> crate::Sym {
        let stated = self
            .facts
            .relation(Key::new(sym!("me"), 1))
            .and_then(|relation| relation.rows().front());
        stated.and_then(|row| row.belief.fact.args().first()?.as_atom()).unwrap_or(sym!("self"))
    }
}

impl std::fmt::Display for Rule {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        term!(":-", &self.head, &self.body).named(&self.names).fmt(f)
    }
}
