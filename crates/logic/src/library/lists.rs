//! The library's predicates on lists.

use itertools::Itertools;

use super::{Call, Solutions, assignment, each};
use crate::aggregate::{extreme, sorted, sum};
use crate::{Bindings, Cause, Term, sym, term};

pub(super) fn solve(call: Call<'_>) -> Result<Solutions<'_>, Cause> {
    let (args, list) = (call.args, |term| call.list(term));
    let is_list = |term: &Term| term.as_list().is_some();
    match (call.name, args) {
        ("member", [_, items]) => call.giving(0, list(items)?),
        ("nth0" | "nth1", [place, items, _]) => {
            if place.is_ground() {
                call.whole(place)?;
            }
            let numbered = (i64::from(call.name == "nth1")..).zip(list(items)?);
            each(numbered.map(move |(n, item)| vec![Term::Int(n), items.clone(), item]))
        }
        ("nextto", [_, _, items]) => {
            each(list(items)?.into_iter().tuple_windows().map(|(a, b)| vec![a, b, items.clone()]))
        }
        ("select", [item, whole, rest]) if !is_list(whole) => {
            let rest = list(rest)?;
            let with =
                move |n| Term::list([&rest[..n], std::slice::from_ref(item), &rest[n..]].concat());
            call.giving(1, (0..=args[2].items().count()).map(with))
        }
        ("select", [_, whole, _]) => {
            let items = list(whole)?;
            each((0..items.len()).map(move |n| {
                let mut rest = items.clone();
                vec![rest.remove(n), whole.clone(), Term::list(rest)]
            }))
        }
        ("append", [front, _, whole]) if !is_list(front) => {
            let items = list(whole)?;
            each((0..=items.len()).map(move |n| {
                let (front, back) = items.split_at(n);
                vec![Term::list(front.to_vec()), Term::list(back.to_vec()), whole.clone()]
            }))
        }
        ("append", [front, back, _]) => call.result([Term::list_onto(list(front)?, back.clone())]),
        ("append", [lists, _]) => {
            let lists: Vec<_> = list(lists)?.iter().map(|it| call.list(it)).try_collect()?;
            call.result([Term::list(lists.concat())])
        }
        ("length", [items, Term::Int(length @ 0..)]) if !items.is_ground() && !is_list(items) => {
            call.giving(0, [Term::list(call.variables(*length)?)])
        }
        ("length", [items, _]) => call.result([Term::Int(list(items)?.len() as i64)]),
        ("last", [items, _]) => call.result(list(items)?.pop()),
        ("reverse" | "permutation", [first, _]) => {
            let given = usize::from(!is_list(first) && !first.is_ground());
            let items = list(&args[given])?;
            match (call.name, items.len()) {
                ("reverse", _) => call.giving(1 - given, [Term::list(items.into_iter().rev())]),
                (_, n) => call.giving(1 - given, items.into_iter().permutations(n).map(Term::list)),
            }
        }
        ("flatten", [nested, _]) => {
            let parts = nested.operands(sym!("[|]")).into_iter();
            call.result([Term::list(parts.filter(|&part| *part != term!("[]")).cloned())])
        }
        ("delete", [items, unwanted, _]) => {
            let mut scratch = call.scratch();
            let mut items = list(items)?;
            items.retain(|item| !scratch.would_unify(item, unwanted));
            call.result([Term::list(items)])
        }
        ("list_to_set", [items, _]) => {
            call.result([Term::list(list(items)?.into_iter().unique().collect_vec())])
        }
        ("is_set", [items]) => {
            call.holds_if(items.as_list().is_some_and(|items| items.into_iter().all_unique()))
        }
        ("sort" | "msort", [items, _]) => call.result([sorted(list(items)?, call.name == "sort")]),
        ("sort", [key, order, items, _]) => call.result([sort_on(call, key, order, list(items)?)?]),
        ("keysort", [items, _]) => {
            let pairs = pairs(call, items)?.into_iter().sorted_by(|a, b| a[0].cmp(&b[0]));
            call.result([Term::list(pairs.map(|[key, value]| term!("-", key, value)))])
        }
        ("numlist", [low, high, _]) => {
            let (low, high) = (call.whole(low)?, call.whole(high)?);
            if high.saturating_sub(low) > i64::from(Term::MAX_SIZE) {
                return Err(Cause::TooLarge);
            }
            call.result((low <= high).then(|| Term::list((low..=high).map(Term::Int))))
        }
        ("sum_list" | "sumlist", [items, _]) => call.result([sum(list(items)?)?]),
        ("min_list" | "max_list", [items, _]) => {
            call.result(extreme(&call.name[..3], &list(items)?)?.map(|(_, value)| value))
        }
        ("min_member", [_, items]) => call.giving(0, list(items)?.into_iter().min()),
        ("max_member", [_, items]) => call.giving(0, list(items)?.into_iter().max()),
        ("pairs_keys_values", [items, keys, values]) if !is_list(items) => {
            let (keys, values) = (list(keys)?, list(values)?);
            let joined = keys.iter().zip(&values).map(|(key, value)| term!("-", key, value));
            call.giving(0, (keys.len() == values.len()).then(|| Term::list(joined)))
        }
        ("pairs_keys_values" | "pairs_keys" | "pairs_values", [items, ..]) => {
            let pairs = pairs(call, items)?;
            let [keys, values] = [0, 1].map(|n| Term::list(pairs.iter().map(|it| it[n].clone())));
            match call.name {
                "pairs_keys" => call.result([keys]),
                "pairs_values" => call.result([values]),
                _ => each([vec![items.clone(), keys, values]]),
            }
        }
        ("assignment", [offers, _]) => call.result([assignment::assign(&list(offers)?)?]),
        _ => as_sets(call),
    }
}

/// The predicates that look an item up by the first that unifies with it, and keep what that binds.
fn as_sets(call: Call<'_>) -> Result<Solutions<'_>, Cause> {
    let (mut args, mut scratch) = (call.args.to_vec(), call.scratch());
    let mut others = call.list(&args[1])?;
    let mut has = |item: &Term| first_match(&mut scratch, item, &others);
    let is_solved = match call.name {
        "memberchk" => has(&args[0]).is_some(),
        "subset" => call.list(&args[0])?.iter().all(|item| has(item).is_some()),
        "selectchk" => has(&args[0]).is_some_and(|position| {
            others.remove(position);
            args[2] = Term::list(others);
            true
        }),
        name => {
            let mut kept = call.list(&args[0])?;
            kept.retain(|item| has(item).is_some() == (name == "intersection"));
            let tail = if name == "union" { args[1].clone() } else { term!("[]") };
            args[2] = Term::list_onto(kept, tail);
            true
        }
    };
    each(is_solved.then(|| args.iter().map(|arg| scratch.resolve(arg)).collect()))
}

fn first_match(bindings: &mut Bindings, item: &Term, items: &[Term]) -> Option<usize> {
    let position = items.iter().position(|other| bindings.would_unify(item, other))?;
    bindings.unify(item, &items[position]).then_some(position)
}

fn pairs(call: Call<'_>, items: &Term) -> Result<Vec<[Term; 2]>, Cause> {
    let split = |item: &Term| {
        item.split(sym!("-")).cloned().ok_or_else(|| call.wrong(item, "pairs `Key-Value`"))
    };
    call.list(items)?.iter().map(split).collect()
}

/// `sort/4`: by the argument numbered `key`, or with 0 by the whole item.
fn sort_on(call: Call<'_>, key: &Term, order: &Term, items: Vec<Term>) -> Result<Term, Cause> {
    let (is_falling, is_distinct) = match order.as_atom().map_or("", |name| name.as_str()) {
        "@<" => (false, true),
        "@=<" => (false, false),
        "@>" => (true, true),
        "@>=" => (true, false),
        _ => return Err(call.wrong(order, "`@<`, `@=<`, `@>` or `@>=`")),
    };
    let position = call.whole(key)?;
    let keyed = |item: Term| {
        let part = usize::try_from(position).ok().and_then(|position| match position {
            0 => Some(&item),
            _ => item.args().get(position - 1),
        });
        let wanted = || call.wrong(&item, &format!("items that have an argument {position}"));
        Ok((part.ok_or_else(wanted)?.clone(), item))
    };
    let mut items: Vec<(Term, Term)> =
        items.into_iter().map(keyed).collect::<Result<_, Cause>>()?;
    items.sort_by(|a, b| if is_falling { b.0.cmp(&a.0) } else { a.0.cmp(&b.0) });
    items.dedup_by(|a, b| is_distinct && a.0 == b.0);
    Ok(Term::list(items.into_iter().map(|(_, item)| item)))
}
