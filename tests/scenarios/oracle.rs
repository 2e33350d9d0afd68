//! What stands, by brute force: every argument is listed, and Dung's function is iterated from nothing.
//! This shares no code with the engine.

use std::cmp::Ordering;
use std::collections::BTreeSet;

/// A rule with no variables. Strengths are 0 to 2, and a contrary starts with `~`.
#[derive(Clone, Debug, serde::Serialize)]
pub(crate) struct Rule {
    pub(crate) head: String,
    pub(crate) strength: usize,
    pub(crate) premises: Vec<String>,
    pub(crate) absent: Vec<String>,
}

#[derive(Clone, Debug, serde::Serialize)]
pub(crate) struct Datum {
    pub(crate) member: usize,
    pub(crate) fact: String,
    pub(crate) strength: usize,
    /// When it was seen. Only `level(_)` changes.
    pub(crate) frame: u32,
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
struct Argument {
    claim: String,
    strength: usize,
    /// The claim and strength of each argument within it, its own included.
    parts: BTreeSet<(String, usize)>,
    absent: BTreeSet<String>,
    has_data: bool,
}

pub(crate) fn contrary(literal: &str) -> String {
    literal.strip_prefix('~').map_or_else(|| format!("~{literal}"), str::to_owned)
}

fn are_rivals(a: &str, b: &str) -> bool {
    contrary(a) == b || a != b && a.starts_with("level(") && b.starts_with("level(")
}

/// All arguments for a claim that do not pass through it, or through any claim `above` it, again.
fn arguments(rules: &[Rule], data: &[Datum], claim: &str, above: &[&str]) -> BTreeSet<Argument> {
    let bare = |strength, has_data| Argument {
        claim: claim.into(),
        strength,
        parts: [].into(),
        absent: [].into(),
        has_data,
    };
    if above.contains(&claim) {
        return [].into();
    }
    let mut found =
        Vec::from_iter(data.iter().filter(|it| it.fact == claim).map(|it| bare(it.strength, true)));
    for rule in rules.iter().filter(|rule| rule.head == claim) {
        let mut partial = vec![Argument {
            absent: rule.absent.iter().cloned().collect(),
            ..bare(rule.strength, false)
        }];
        for premise in &rule.premises {
            let supports = arguments(rules, data, premise, &[above, &[claim]].concat());
            let join = |(so_far, support): (&Argument, &Argument)| Argument {
                parts: &so_far.parts | &support.parts,
                absent: &so_far.absent | &support.absent,
                ..bare(so_far.strength.min(support.strength), so_far.has_data || support.has_data)
            };
            partial = partial
                .iter()
                .flat_map(|a| supports.iter().map(move |b| (a, b)))
                .map(join)
                .collect();
        }
        found.extend(partial);
    }
    found.iter_mut().for_each(|it| _ = it.parts.insert((claim.into(), it.strength)));
    found.into_iter().collect()
}

/// The arguments in the grounded extension. With no `tie_breaks`, equals defeat each other.
fn grounded(rules: &[Rule], data: &[Datum], tie_breaks: bool) -> Vec<Argument> {
    let claims =
        BTreeSet::from_iter(rules.iter().map(|it| &it.head).chain(data.iter().map(|it| &it.fact)));
    let all =
        Vec::from_iter(claims.into_iter().flat_map(|claim| arguments(rules, data, claim, &[])));
    let members = BTreeSet::from_iter(data.iter().map(|it| it.member).filter(|_| tie_breaks));
    let alone = |member| {
        grounded(
            rules,
            &Vec::from_iter(data.iter().filter(|it| it.member == member).cloned()),
            false,
        )
    };
    let views = Vec::from_iter(members.into_iter().map(alone));
    let votes = |claim: &str| {
        views.iter().filter(|view| view.iter().any(|it| it.claim == claim && it.has_data)).count()
    };
    let seen = |claim: &str, strength| {
        data.iter()
            .filter(|it| it.fact == claim && it.strength == strength)
            .map(|it| it.frame)
            .max()
    };
    let defeats = |a: &Argument, b: &Argument| {
        b.absent.contains(&a.claim)
            || b.parts.iter().filter(|(claim, _)| are_rivals(claim, &a.claim)).any(
                |(claim, strength)| {
                    let by_time = seen(&a.claim, *strength)
                        .zip(seen(claim, *strength))
                        .map_or(Ordering::Equal, |(a, b)| a.cmp(&b));
                    a.strength
                        .cmp(strength)
                        .then(by_time)
                        .then(votes(&a.claim).cmp(&votes(claim)))
                        .is_ge()
                },
            )
    };
    let attackers = Vec::from_iter(
        all.iter().map(|b| Vec::from_iter((0..all.len()).filter(|&a| defeats(&all[a], b)))),
    );
    let mut accepted = vec![false; all.len()];
    loop {
        let is_answered = |&a: &usize| attackers[a].iter().any(|&it| accepted[it]);
        let next = Vec::from_iter(attackers.iter().map(|it| it.iter().all(is_answered)));
        if next == accepted {
            return all.into_iter().zip(accepted).filter(|it| it.1).map(|it| it.0).collect();
        }
        accepted = next;
    }
}

pub(crate) fn standing(rules: &[Rule], data: &[Datum], tie_breaks: bool) -> BTreeSet<String> {
    grounded(rules, data, tie_breaks).into_iter().map(|it| it.claim).collect()
}
