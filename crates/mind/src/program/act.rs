//! Speech acts, as the prelude and worlds define them (STAPLE, section 2.3).
//!
//! `inform` and `request` are primitive, and every other act means one of them. A commitment
//! asks only for a primitive; the act that is spoken is the one whose meaning fits it best.

use consa_logic::{Bindings, Key, Sym, Term};
use rustc_hash::FxHashMap;

use super::logic::Logic;
use super::plan::variable;
use super::word;

pub(crate) type ActIndex = FxHashMap<(Option<Sym>, Option<Sym>), Vec<usize>>;

/// For a predicate's argument: whether the world has only agents there.
pub(crate) type Persons = FxHashMap<(Key, usize), bool>;

/// A kind of utterance. Its first argument is whom it is said to.
#[derive(Debug)]
pub struct Act {
    /// What calls it.
    pub head: Term,
    /// How many variables it has.
    pub variables: u32,
    /// The `inform(To, Fact)` or `request(To, Action)` that it comes to.
    pub means: Term,
    /// What the speaker must believe.
    pub requires: Option<Logic>,
    /// The goals that it is a way to reach.
    pub effects: Vec<Term>,
    /// Whether it is sent once, and neither acknowledged nor confirmed.
    pub best_effort: bool,
    /// Its English.
    pub says: Template,
}

/// What was said, in a form from which a log can make its English.
#[derive(Clone, Debug, PartialEq, Hash, serde::Serialize, serde::Deserialize)]
pub struct Utterance {
    /// The act's place in [`Library::acts`](super::Library::acts).
    pub act: usize,
    /// The act's head, with its arguments.
    pub call: Term,
    /// News that went with it.
    pub asides: Vec<Term>,
}

/// Text with holes: each piece is some words, then perhaps a variable to put into English.
#[derive(Clone, Debug, Default)]
pub struct Template(pub Vec<(String, Option<Term>)>);

/// How to say the terms that match a pattern.
#[derive(Debug)]
pub struct Phrase {
    /// The pattern.
    pub pattern: Term,
    /// The variable that stands for the speaker, in the pattern of an utterance.
    pub speaker: Option<Term>,
    /// Its English.
    pub template: Template,
}

impl Utterance {
    /// The act's name.
    pub fn name(&self) -> Sym {
        self.call.name().expect("an act has a name")
    }

    /// What the act is about: its argument after the hearer. For an act about a referent, the
    /// description.
    pub fn content(&self) -> Term {
        match self.call.args() {
            [_, Term::Var(_), description] => description.clone(),
            [_, _, description] if self.name() == word::inform_ref::name() => description.clone(),
            [_, content, ..] => content.clone(),
            _ => self.name().into(),
        }
    }
}

impl Act {
    pub(crate) fn bindings(&self, speaker: Sym) -> Bindings {
        let mut env = Bindings::new(self.variables);
        env.name(&variable::ME, speaker);
        env
    }
}

/// Whether `term` is an instance of `pattern`. Unlike unification, this never binds the term's
/// variables.
pub(crate) fn matches(env: &mut Bindings, pattern: &Term, term: &Term) -> bool {
    if term.is_ground() {
        return env.unify(pattern, term);
    }
    let term = env.import(term);
    env.unify(pattern, &term) && env.resolve(&term).canonical() == term.canonical()
}

/// How many of a pattern's parts are not variables.
pub(crate) fn particularity(pattern: &Term) -> u32 {
    let mut variables = 0;
    pattern.any_variable(&mut |_| {
        variables += 1;
        false
    });
    pattern.size() - variables
}

/// A primitive `inform`, to hearers whom the message names.
pub(crate) fn inform(fact: Term) -> Term {
    word::inform(word::you(), fact)
}

/// A primitive `request`, to hearers whom the message names.
pub(crate) fn request(action: Term) -> Term {
    word::request(word::you(), action)
}

/// The primitive act that asks whether `fact` holds.
pub(crate) fn ask_whether(asker: Term, fact: Term) -> Term {
    request(word::inform_if(asker, fact))
}
