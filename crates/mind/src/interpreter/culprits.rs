//! The facts behind a breach, and whose they are.

use consa_logic::{
    Bindings, Key, Origin, Proof, Stop, Term, deep, for_each_call, modal, sym, term,
};

use crate::context::Cx;
use crate::program::{AgentId, if_askable, word};

/// How many rules deep a failure is followed, and how many facts are named.
const MAX_DEPTH: u32 = 8;
pub(super) const MAX_FACTS: usize = 256;

/// The agent whom a fact is about.
pub(crate) fn owner_of(cx: &Cx<'_>, fact: &Term) -> Option<AgentId> {
    modal::atom(fact).0.args().iter().find_map(|it| cx.library.roster.id(it))
}

/// Whether a fact is so of this agent, or is its doing.
pub(crate) fn is_own(cx: &Cx<'_>, fact: &Term) -> bool {
    owner_of(cx, fact) == Some(cx.me) && !modal::atom(fact).1
        || cx.kept.courtesy().deeds.contains(fact)
}

/// Whether some action brings about facts of this kind.
pub(crate) fn is_anyones_doing(cx: &Cx<'_>, fact: &Term) -> bool {
    cx.library.actions.iter().flat_map(|it| &it.effects).any(|it| Bindings::can_unify(it, fact))
}

/// The beliefs for which a goal fails.
pub(super) fn facts_behind(cx: &Cx<'_>, goal: &Term) -> Result<Vec<Term>, Stop> {
    let mut facts = Vec::new();
    explain_failure(cx, goal, MAX_DEPTH, &mut facts)?;
    facts.sort();
    facts.dedup();
    facts.truncate(MAX_FACTS);
    Ok(facts)
}

/// Follows a conjunction's first answers to the part that fails.
fn explain_failure(
    cx: &Cx<'_>,
    goal: &Term,
    depth: u32,
    facts: &mut Vec<Term>,
) -> Result<(), Stop> {
    let (mut env, program) = (Bindings::new(goal.variables()), &cx.library.program);
    for part in goal.operands(sym!(",")) {
        let part = env.resolve(part);
        if let Some(answer) = if_askable(cx.reasoner().explaining().best(&part, &part), None)? {
            env.unify_foreign(&part, &answer.instance);
            note_data(&answer.proofs, facts);
            if Key::of(&part).is_none_or(|key| program.computes(key))
                && part.name() != Some(sym!("\\+"))
            {
                note_readings(cx, &part, facts);
            }
            continue;
        }
        let forbidden = match (part.split(sym!("\\+")), part.split(sym!("forall"))) {
            (Some([forbidden]), _) => Some(forbidden.clone()),
            (_, Some([each, holds])) => Some(term!(",", each, term!("\\+", holds))),
            _ => None,
        };
        if let Some(forbidden) = forbidden {
            for answer in
                if_askable(cx.reasoner().explaining().all(&forbidden, &forbidden), Vec::new())?
            {
                note_data(&answer.proofs, facts);
                note_counted(cx, &answer.instance, facts);
                for part in answer.instance.operands(sym!(",")).into_iter().filter(|_| depth > 0) {
                    if let Some([lacking]) = part.split(sym!("\\+")) {
                        deep(|| explain_failure(cx, &lacking.canonical(), depth - 1, facts))?;
                    }
                }
            }
            return Ok(());
        }
        note_readings(cx, &part, facts);
        let mut ways = part.split::<2>(sym!(";")).map_or(Vec::new(), |it| it.to_vec());
        for rule in Key::of(&part).map_or(&[][..], |key| program.rules(key)) {
            let mut env = env.clone();
            let clause = env.import(&word::rule(&rule.head, &rule.body));
            ways.extend(
                env.unify(&clause.args()[0], &part).then(|| env.resolve(&clause.args()[1])),
            );
        }
        let mut ways = ways.iter().filter(|_| depth > 0);
        return ways
            .try_for_each(|way| deep(|| explain_failure(cx, &way.canonical(), depth - 1, facts)));
    }
    Ok(())
}

fn note_data(proofs: &[std::sync::Arc<Proof>], facts: &mut Vec<Term>) {
    let data = Proof::data(proofs).into_iter().filter(|it| it.origin != Origin::Given);
    facts.extend(data.map(|it| it.fact.clone()));
}

/// A proof does not list what an aggregate has gone through.
fn note_counted(cx: &Cx<'_>, goal: &Term, facts: &mut Vec<Term>) {
    let is_aggregate =
        |it: &&Term| [sym!("aggregate_all"), sym!("findall")].map(Some).contains(&it.name());
    goal.operands(sym!(","))
        .into_iter()
        .filter(is_aggregate)
        .for_each(|it| note_readings(cx, it, facts));
}

/// Adds what is believed of each literal in a goal. A denial counts only of one that is named in full.
fn note_readings(cx: &Cx<'_>, goal: &Term, facts: &mut Vec<Term>) {
    for_each_call(goal, &mut |literal, _| {
        let denial = literal.is_ground().then(|| modal::contrary(literal));
        for pattern in [literal.clone()].into_iter().chain(denial) {
            let held = Key::of(&pattern).into_iter().flat_map(|key| cx.beliefs.of(key));
            facts.extend(
                held.map(|it| it.fact.clone()).filter(|it| Bindings::can_unify(&pattern, it)),
            );
        }
    });
}
