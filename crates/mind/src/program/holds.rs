//! What a world's actions show of how one agent's work can stand in another's way.

use consa_logic::{Key, Program, Term, for_each_call, modal};
use rustc_hash::{FxHashMap, FxHashSet};

use super::plan::{Action, Node, NodeId, Step, variable};
use super::spacing::Spacing;
use super::word;

/// The things that an agent can keep from others, and the role constraints that work can breach.
#[derive(Debug, Default)]
pub struct Holds {
    /// Each action that gives such a thing up, with the fact about its actor that it undoes.
    pub(crate) releases: Vec<(usize, Term)>,
    /// For each role, by its step: those constraints, with `Who` for the holder.
    keeps: FxHashMap<usize, Vec<Term>>,
    /// The predicates that they read.
    pub(crate) guarded: FxHashSet<Key>,
}

/// Adds each predicate that a goal reads, through any rules.
pub(crate) fn note_matters(program: &Program, goal: &Term, matters: &mut FxHashSet<Key>) {
    let mut pending = vec![goal.clone()];
    while let Some(goal) = pending.pop() {
        for_each_call(&goal, &mut |literal, _| {
            let key = Key::of(literal).filter(|&key| matters.insert(key));
            let rules = key.map_or(&[][..], |key| program.rules(key));
            pending.extend(rules.iter().map(|rule| rule.body.clone()));
        });
    }
}

/// The predicate of a fact or of its denial.
pub(crate) fn matter_of(literal: &Term) -> Option<Key> {
    Key::of(literal).map(Key::positive)
}

fn is_about_actor(literal: &Term) -> bool {
    modal::atom(literal).0.args().contains(&variable::ME)
}

fn changes(action: &Action, key: Key) -> bool {
    action.effects.iter().any(|effect| matter_of(effect) == Some(key))
}

impl Holds {
    /// Finds them in a world's actions and steps.
    pub fn of(program: &Program, actions: &[Action], nodes: &[Node]) -> Self {
        let mut holds = Self::default();
        let mut of_others = FxHashSet::default();
        for requires in actions.iter().filter_map(|action| action.requires.as_ref()) {
            for_each_call(&requires.term, &mut |literal, _| {
                if !is_about_actor(literal)
                    || Key::of(literal).is_some_and(|it| program.defines(it))
                {
                    note_matters(program, literal, &mut of_others);
                }
            });
        }
        for (place, release) in actions.iter().enumerate() {
            for effect in release.effects.iter().filter(|it| is_about_actor(it)) {
                let ((held, true), Some(key)) = (modal::atom(effect), matter_of(effect)) else {
                    continue;
                };
                let takes = |it: &&Action| it.effects.iter().any(|it| Key::of(it) == Some(key));
                let mut shared =
                    release.effects.iter().filter(|it| !is_about_actor(it)).filter_map(matter_of);
                // Either a precondition asks who has it, or to take it and to give it up both change some other fact.
                if of_others.contains(&key)
                    || shared.any(|it| actions.iter().filter(takes).any(|take| changes(take, it)))
                {
                    holds.releases.push((place, held.clone()));
                }
            }
        }
        for (place, node) in nodes.iter().enumerate() {
            let Step::Role(role) = &node.step else { continue };
            for keep in role.keep.iter().filter(|it| !Spacing::is_named_by(&it.term)) {
                let mut read = FxHashSet::default();
                note_matters(program, &keep.term, &mut read);
                let read = Vec::from_iter(read.into_iter().map(Key::positive));
                if program.defines(word::remedy_for::key())
                    || read.iter().any(|&key| actions.iter().any(|it| changes(it, key)))
                {
                    let goal =
                        keep.term.rewrite(&mut |it| (*it == variable::ME).then_some(variable::WHO));
                    holds.keeps.entry(place).or_default().push(goal);
                    holds.guarded.extend(read);
                }
            }
        }
        holds
    }

    /// Whether any work can stand in the way of other work.
    #[inline]
    pub(crate) fn is_any(&self) -> bool {
        !self.releases.is_empty() || !self.keeps.is_empty()
    }

    pub(crate) fn keeps_of(&self, role: NodeId) -> &[Term] {
        self.keeps.get(&role.index()).map_or(&[], Vec::as_slice)
    }
}
