//! Random stratified programs, against a bottom-up evaluator that tries every substitution.

use std::collections::BTreeMap;

use consa_logic::*;
use rand::{Rng, SeedableRng};
use rand_pcg::Pcg64;

const CONSTANTS: usize = 4;
const VARIABLES: usize = 3;
const PREDICATES: usize = 6;
const STRENGTHS: [Strength; 3] = [Strength::Low, Strength::Medium, Strength::High];

/// A binary predicate. An argument below `CONSTANTS` is a constant, and any other a variable.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Atom(usize, [usize; 2]);

struct Horn {
    strength: Strength,
    head: Atom,
    positive: Vec<Atom>,
    negative: Vec<Atom>,
}

/// Predicates come in pairs that may call each other, and may negate only earlier pairs.
fn stratum(predicate: usize) -> usize {
    predicate / 2
}

fn text(Atom(predicate, args): Atom) -> String {
    let [a, b] =
        args.map(|arg| if arg < CONSTANTS { format!("c{arg}") } else { format!("V{arg}") });
    // Odd predicates are the contraries of the even ones.
    format!("{}p{}({a},{b})", ["", "~"][predicate % 2], predicate / 2)
}

fn random_clause(rng: &mut Pcg64, is_rule: bool) -> Horn {
    let predicate = rng.random_range(0..PREDICATES);
    let anything: Vec<usize> =
        (0..CONSTANTS).chain((0..4).flat_map(|_| CONSTANTS..CONSTANTS + VARIABLES)).collect();
    let atom = |rng: &mut Pcg64, predicate, from: &[usize]| {
        Atom(predicate, [0, 1].map(|_| from[rng.random_range(0..from.len())]))
    };
    let mut positive = Vec::new();
    for _ in 0..if is_rule { rng.random_range(1..=3) } else { 0 } {
        let called = rng.random_range(0..2 * stratum(predicate) + 2);
        positive.push(atom(rng, called, &anything));
    }
    let mut bound: Vec<usize> = (0..CONSTANTS).collect();
    bound.extend((0..4).flat_map(|_| positive.iter().flat_map(|atom| atom.1)));
    let mut negative = Vec::new();
    while is_rule && stratum(predicate) > 0 && rng.random_bool(0.4) {
        let called = rng.random_range(0..2 * stratum(predicate));
        negative.push(atom(rng, called, &bound));
    }
    Horn {
        strength: STRENGTHS[rng.random_range(0..3)],
        head: atom(rng, predicate, &bound),
        positive,
        negative,
    }
}

type Model = BTreeMap<Atom, Strength>;

/// What can be derived by arguments that nothing in `against` defeats.
fn undefeated(clauses: &[Horn], against: &Model) -> Model {
    let mut model = Model::new();
    loop {
        let before = model.clone();
        for clause in clauses {
            let is_fact = clause.positive.is_empty();
            for choice in 0..if is_fact { 1 } else { CONSTANTS.pow(VARIABLES as u32) } {
                let value = |arg: usize| {
                    arg.checked_sub(CONSTANTS)
                        .map_or(arg, |v| choice / CONSTANTS.pow(v as u32) % CONSTANTS)
                };
                let ground = |atom: &Atom| Atom(atom.0, atom.1.map(value));
                let data = clause.positive.iter().map(|atom| before.get(&ground(atom)).copied());
                let head = ground(&clause.head);
                if let Some(strength) = data.chain([Some(clause.strength)]).min().flatten()
                    && !clause.negative.iter().any(|atom| against.contains_key(&ground(atom)))
                    && against.get(&Atom(head.0 ^ 1, head.1)) < Some(&strength)
                {
                    let best = model.entry(head).or_insert(strength);
                    *best = strength.max(*best);
                }
            }
        }
        if model == before {
            return model;
        }
    }
}

/// What stands is what is undefeated by all that it leaves undefeated, starting from nothing.
fn least_model(clauses: &[Horn]) -> Model {
    let mut model = Model::new();
    loop {
        let next = undefeated(clauses, &undefeated(clauses, &model));
        if std::mem::replace(&mut model, next) == model {
            return model;
        }
    }
}

/// Each step of a proof must be an instance of its rule, and as strong as its weakest part.
fn check(proof: &Proof) {
    let premises = proof.premises.iter().map(|premise| premise.strength);
    match &proof.basis {
        Basis::Fact(belief) => {
            assert_eq!((&belief.fact, belief.strength), (&proof.claim, proof.strength))
        }
        Basis::Rule(rule) => {
            assert_eq!(premises.chain([rule.strength]).min(), Some(proof.strength));
            let body = modal::conjoin(proof.premises.iter().map(|premise| premise.claim.clone()));
            assert!(
                Bindings::can_unify(
                    &term!(":-", &rule.head, &rule.body),
                    &term!(":-", &proof.claim, body)
                ),
                "{proof}"
            );
        }
        _ => assert_eq!(proof.strength, Strength::High),
    }
    proof.premises.iter().for_each(|premise| check(premise));
}

#[test]
fn the_reasoner_agrees_with_brute_force() {
    let mut derived = 0;
    for seed in 0..600 {
        let rng = &mut Pcg64::seed_from_u64(seed);
        let (facts, rules) = (rng.random_range(4..90), rng.random_range(2..14));
        let horn: Vec<Horn> = (0..facts + rules).map(|n| random_clause(rng, n >= facts)).collect();
        let mut source = String::new();
        for clause in &horn {
            let negative = clause.negative.iter().map(|&atom| format!("\\+ {}", text(atom)));
            let body: Vec<String> =
                clause.positive.iter().map(|&atom| text(atom)).chain(negative).collect();
            let neck = if body.is_empty() { "" } else { " :- " };
            source += &format!(
                "{} :: {}{neck}{}.\n",
                clause.strength,
                text(clause.head),
                body.join(", ")
            );
        }
        let (program, model) = (crate::program(&source), least_model(&horn));
        derived += model
            .keys()
            .filter(|&&atom| horn[..facts].iter().all(|fact| fact.head != atom))
            .count();
        let beliefs = BeliefBase::new(Sym::new("self"));
        for predicate in 0..PREDICATES {
            for args in [[4, 5], [4, 4], [0, 4], [4, 1], [2, 3]] {
                let goal = crate::term(&text(Atom(predicate, args)));
                let found = Reasoner::new(&program, &beliefs, Frame(0))
                    .explaining()
                    .all(&goal, &goal)
                    .unwrap();
                found.iter().flat_map(|answer| answer.proofs.iter()).for_each(|proof| check(proof));
                let mut found: Vec<_> =
                    found.into_iter().map(|answer| (answer.instance, answer.strength)).collect();
                found.sort();
                let known =
                    model.iter().map(|(&atom, &strength)| (crate::term(&text(atom)), strength));
                let expected: Vec<_> =
                    known.filter(|(fact, _)| Bindings::can_unify(&goal, fact)).collect();
                assert_eq!(found, expected, "seed {seed}, goal {goal}, program:\n{source}");
            }
        }
    }
    assert!(derived > 1_000, "the rules derived only {derived} facts");
}
