//! Goals that collect another's answers: `findall`, `aggregate_all`, `bagof` and `setof`.

use std::cmp::Ordering;
use std::sync::Arc;

use itertools::Itertools;

use crate::search::{Branch, Flow, Goals, Search, Want};
use crate::{Answer, Basis, Bindings, Cause, Proof, Strength, Sym, Term, evaluate, sym, term};

impl<'a> Search<'a> {
    /// Solves `goal`, whose last argument is what `kind` makes of the answers to its second.
    pub(crate) fn aggregate(
        &mut self,
        goal: &Term,
        kind: &Term,
        rest: &Goals<'_>,
        branch: &mut Branch<'a>,
    ) -> Flow {
        let found = self.gather(kind, &goal.args()[1], Want::All, branch)?;
        match aggregate(kind, &found).map_err(|cause| branch.stop(cause))? {
            Some(value) => self.collected(goal, [&goal.args()[2], &value], &found, rest, branch),
            None => Ok(()),
        }
    }

    /// `bagof` and `setof`: a list for each set of values of the goal's free variables.
    pub(crate) fn groups(
        &mut self,
        goal: &Term,
        is_set: bool,
        rest: &Goals<'_>,
        branch: &mut Branch<'a>,
    ) -> Flow {
        let (item, whole) = (branch.resolve(&goal.args()[0])?, branch.resolve(&goal.args()[1])?);
        let (mut bound, inner) = whole.unroll(sym!("^"));
        bound.push(&item);
        let mut free = Vec::new();
        inner.any_variable(&mut |n| {
            let is_bound = bound.iter().any(|term| term.any_variable(&mut |other| other == n));
            free.extend((!is_bound).then_some(Term::Var(n)));
            false
        });
        let free = Term::list(free.into_iter().unique().collect_vec());
        let mut found = self.gather(&term!("-", &free, item), inner, Want::All, branch)?;
        found.iter_mut().for_each(|answer| answer.instance = answer.instance.canonical());
        found.sort_by(|a, b| a.instance.args()[0].cmp(&b.instance.args()[0]));
        for group in found.chunk_by(|a, b| a.instance.args()[0] == b.instance.args()[0]) {
            let values = &group[0].instance.args()[0];
            let items = bag(group, 1, values.variables()).map_err(|cause| branch.stop(cause))?;
            let list = if is_set { sorted(items, true) } else { Term::list(items) };
            let (wanted, value) = (term!("-", &free, &goal.args()[2]), term!("-", values, list));
            self.collected(goal, [&wanted, &value], group, rest, branch)?;
        }
        Ok(())
    }

    /// Goes on if what is wanted is the value that was made of some answers.
    fn collected(
        &mut self,
        goal: &Term,
        [wanted, value]: [&Term; 2],
        found: &[Answer],
        rest: &Goals<'_>,
        branch: &mut Branch<'a>,
    ) -> Flow {
        let strength = found.iter().map(|answer| answer.strength).min().unwrap_or(Strength::High);
        let take = |bindings: &mut Bindings| bindings.unify_foreign(wanted, value);
        self.proceed(rest, branch, strength, take, |bindings, into| {
            let premises = found.iter().flat_map(|answer| answer.proofs.iter().cloned()).collect();
            let claim = bindings.resolve(goal);
            into.push(Arc::new(Proof { claim, strength, basis: Basis::Computed, premises }));
        })
    }
}

/// What `aggregate_all` makes of the instances of its first argument, `kind`.
fn aggregate(kind: &Term, found: &[Answer]) -> Result<Option<Term>, Cause> {
    let firsts = || found.iter().map(|answer| &answer.instance.args()[0]);
    let name = kind.name().map_or("", Sym::as_str);
    Ok(match (name, kind.args().len()) {
        ("count", 0) => Some(Term::Int(found.len() as i64)),
        ("bag", 1) => Some(Term::list(bag(found, 0, 0)?)),
        ("set", 1) => Some(sorted(firsts().cloned().collect(), true)),
        ("sum", 1) => {
            let amounts = firsts().zip(found).map(|(amount, answer)| match answer.ways {
                1 => Ok(amount.clone()),
                u32::MAX => Err(Cause::Arithmetic("overflow in `sum`".to_owned())),
                ways => Ok(term!("*", amount, ways)),
            });
            Some(amounts.process_results(|amounts| sum(amounts))??)
        }
        ("min" | "max", 1 | 2) => extreme(name, firsts())?.map(|(position, value)| {
            match found[position].instance.args() {
                [_, witness] => Term::new(Sym::new(name), [value, witness.clone()]),
                _ => value,
            }
        }),
        _ => return Err(Cause::Type(format!("`{kind}` is not count, sum, min, max, bag or set"))),
    })
}

/// The argument at `position` of each answer. A number is an amount, so it comes once for each way
/// in which it was derived. The items share no variables but those numbered below `shared`.
fn bag(found: &[Answer], position: usize, shared: u32) -> Result<Vec<Term>, Cause> {
    let (mut items, mut offset) = (Vec::with_capacity(found.len()), 0);
    for Answer { instance, ways, .. } in found {
        let item = &instance.args()[position];
        let times = if item.as_f64().is_some() { *ways as usize } else { 1 };
        if items.len() + times > Term::MAX_SIZE as usize {
            return Err(Cause::TooLarge);
        }
        let item = if shared == 0 { item.canonical() } else { item.clone() };
        let apart = item.map_variables(&mut |n| Term::Var(if n < shared { n } else { n + offset }));
        offset += item.variables();
        items.extend(std::iter::repeat_n(apart, times));
    }
    Ok(items)
}

pub(crate) fn sum(amounts: impl IntoIterator<Item = Term>) -> Result<Term, Cause> {
    amounts.into_iter().try_fold(Term::Int(0), |sum, amount| evaluate(&term!("+", sum, amount)))
}

/// The place and value of the first `min` or `max` among some amounts.
pub(crate) fn extreme<'t>(
    which: &str,
    amounts: impl IntoIterator<Item = &'t Term>,
) -> Result<Option<(usize, Term)>, Cause> {
    let better = if which == "min" { Ordering::Less } else { Ordering::Greater };
    let mut best: Option<(usize, Term)> = None;
    for (position, amount) in amounts.into_iter().enumerate() {
        let value = evaluate(amount)?;
        if best.as_ref().is_none_or(|(_, best)| value.cmp(best) == better) {
            best = Some((position, value));
        }
    }
    Ok(best)
}

pub(crate) fn sorted(mut items: Vec<Term>, distinct: bool) -> Term {
    items.sort();
    if distinct {
        items.dedup();
    }
    Term::list(items)
}
