//! Choosing the speech act that says a primitive.

use std::cmp::Reverse;

use consa_logic::{Bindings, Sym, Term};

use super::act::{Act, ActIndex, Utterance, matches, particularity};
use super::library::Library;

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
