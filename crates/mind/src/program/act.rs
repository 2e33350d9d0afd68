//! Speech acts, as the prelude and worlds define them (STAPLE, section 2.3).
//!
//! `inform` and `request` are primitive, and every other act means one of them. A commitment
//! asks only for a primitive; the act that is spoken is the one whose meaning fits it best.

use std::cmp::Reverse;

use consa_logic::{Bindings, Sym, Term, sym, term};
use rustc_hash::FxHashMap;

use crate::{Library, Logic, Template, variable};

pub(crate) type ActIndex = FxHashMap<(Option<Sym>, Option<Sym>), Vec<usize>>;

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
#[derive(Clone, Debug, PartialEq, Hash)]
pub struct Utterance {
    /// The act's place in [`Library::acts`].
    pub act: usize,
    /// The act's head, with its arguments.
    pub call: Term,
    /// News that went with it.
    pub asides: Vec<Term>,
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
            [_, _, description] if self.name() == sym!("inform_ref") => description.clone(),
            [_, content, ..] => content.clone(),
            _ => self.name().into(),
        }
    }
}

impl Act {
    pub(crate) fn bindings(&self, speaker: Sym) -> Bindings {
        let mut env = Bindings::new(self.variables);
        env.unify(&variable::ME, &speaker.into());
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

impl Library {
    /// The utterance for a primitive act: of the acts that mean it, the most particular, and of
    /// equals the one called `preferred`, or else the first.
    pub(crate) fn utterance(
        &self,
        speaker: Sym,
        primitive: &Term,
        preferred: Option<Sym>,
    ) -> Utterance {
        let content = primitive.args()[1].name();
        let index = self.acts_by_meaning.get_or_init(|| self.index_acts());
        let fitting = index
            .get(&(primitive.name(), content))
            .unwrap_or_else(|| &index[&(primitive.name(), None)]);
        let word = |&index: &usize| {
            let act = &self.acts[index];
            // Nothing here checks a precondition, so an act that has one must have been asked for.
            let is_unchecked =
                act.requires.is_some() && act.head != act.means && act.head.name() != preferred;
            if is_unchecked || Bindings::clash(&act.means.args()[1], &primitive.args()[1]) {
                return None;
            }
            let mut env = act.bindings(speaker);
            matches(&mut env, &act.means, primitive).then(|| {
                let call = if act.head == act.means {
                    primitive.canonical()
                } else {
                    env.resolve(&act.head).canonical()
                };
                Utterance { act: index, call, asides: Vec::new() }
            })
        };
        let is_preferred =
            |index: &&usize| preferred.is_some() && self.acts[**index].head.name() == preferred;
        fitting
            .iter()
            .filter(is_preferred)
            .chain(fitting)
            .find_map(word)
            .expect("the prelude defines both primitives")
    }

    /// For each primitive and each name of its content: the acts that may mean it, most particular first.
    fn index_acts(&self) -> ActIndex {
        let key = |act: &Act| (act.means.name(), act.means.args()[1].name());
        let mut ranked: Vec<usize> =
            (0..self.acts.len()).filter(|&index| !self.acts[index].best_effort).collect();
        ranked.sort_by_key(|&index| Reverse(particularity(&self.acts[index].means)));
        let fitting = |wanted: (Option<Sym>, Option<Sym>)| {
            let fits =
                |&index: &usize| [wanted, (wanted.0, None)].contains(&key(&self.acts[index]));
            (wanted, ranked.iter().copied().filter(fits).collect())
        };
        self.acts.iter().map(key).map(fitting).collect()
    }
}

/// A primitive `inform`, to hearers whom the message names.
pub(crate) fn inform(fact: Term) -> Term {
    term!("inform", term!("you"), fact)
}

/// A primitive `request`, to hearers whom the message names.
pub(crate) fn request(action: Term) -> Term {
    term!("request", term!("you"), action)
}
