//! Refusing programs in which a predicate depends on its own absence.

use std::sync::Arc;

use petgraph::algo::kosaraju_scc;
use petgraph::graph::{DiGraph, NodeIndex};
use rustc_hash::FxHashMap;

use crate::modal::{Operator, peel};
use crate::{Key, ProgramError, Rule, Term, for_each_call};

/// How a literal stands to its core. A belief of another's says nothing of the core itself, so
/// `p :- \+ bel(other, p)` has no cycle. The search catches what this coarse view misses.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Mood {
    Plain,
    /// It entails the core.
    Strong,
    /// It does not.
    Weak,
}

fn mood(literal: &Term) -> Mood {
    match peel(literal) {
        None => Mood::Plain,
        Some((Operator::Always | Operator::Mb(_), _)) => Mood::Strong,
        Some(_) => Mood::Weak,
    }
}

/// The moods of the heads that may answer `goal`.
fn answered_by(goal: &Term) -> &'static [Mood] {
    match peel(goal) {
        None => &[Mood::Plain, Mood::Strong],
        Some((Operator::Always | Operator::Mb(_), _)) => &[Mood::Strong],
        Some((Operator::Bel(_), _)) => &[Mood::Weak, Mood::Strong],
        Some((Operator::Eventually, _)) => &[Mood::Plain, Mood::Weak, Mood::Strong],
    }
}

/// One error for each rule that negates something which depends on that rule.
pub(crate) fn check(rules: &[Arc<Rule>]) -> Vec<ProgramError> {
    let mut graph = DiGraph::<(), ()>::new();
    let mut nodes = FxHashMap::<(Key, Mood), NodeIndex>::default();
    let mut negations = Vec::new();
    for rule in rules {
        let Some(head) = Key::of(&rule.head) else { continue };
        let from = *nodes.entry((head, mood(&rule.head))).or_insert_with(|| graph.add_node(()));
        for_each_call(&rule.body, &mut |goal, negative| {
            let Some(key) = Key::of(goal) else { return };
            for &mood in answered_by(goal) {
                let to = *nodes.entry((key, mood)).or_insert_with(|| graph.add_node(()));
                graph.add_edge(from, to, ());
                if negative {
                    negations.push((rule, head, from, key, to));
                }
            }
        });
    }
    let mut component = vec![0; graph.node_count()];
    for (number, members) in kosaraju_scc(&graph).into_iter().enumerate() {
        members.into_iter().for_each(|node| component[node.index()] = number);
    }
    negations.retain(|&(_, _, from, _, to)| component[from.index()] == component[to.index()]);
    negations.dedup_by_key(|(rule, ..)| Arc::as_ptr(rule));
    let explain = |(rule, head, _, negated, _): (&Arc<Rule>, Key, _, Key, _)| {
        ProgramError {
        place: rule.place.clone(),
        message: match head == negated {
            true => format!("a cycle through negation: `{head}` depends on its own absence"),
            false => format!("a cycle through negation: `{head}` depends on the absence of `{negated}`, which depends on `{head}`"),
        },
        help: "what stands under `\\+`, an aggregate or the condition of `->` must not depend on this rule".to_owned(),
    }
    };
    negations.into_iter().map(explain).collect()
}
