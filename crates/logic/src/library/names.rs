//! The library's predicates on the text of names.

use itertools::Itertools;

use super::{Call, MAX_NAME, Solutions, each};
use crate::{Cause, Term, Variables, parse_term};

pub(super) fn solve(call: Call<'_>) -> Result<Solutions<'_>, Cause> {
    let text = |term: &Term| text_of(call, term);
    let joined = |parts: &Term, gap: &str| {
        let parts: Vec<_> = call.list(parts)?.iter().map(text).try_collect()?;
        name(&parts.join(gap))
    };
    match (call.name, call.args) {
        ("atom_concat", [front, back, _]) if front.is_ground() && back.is_ground() => {
            call.result([name(&(text(front)? + &text(back)?))?])
        }
        ("atom_concat", [front, back, whole]) => {
            let all = text(whole)?;
            let [start, end] = [front, back].map(|part| text(part).ok());
            each(boundaries(&all).into_iter().filter_map(move |at| {
                let (a, b) = all.split_at(at);
                let fits =
                    |known: &Option<String>, part| known.as_ref().is_none_or(|it| it == part);
                (fits(&start, a) && fits(&end, b))
                    .then(|| vec![part_as(front, a), part_as(back, b), whole.clone()])
            }))
        }
        ("atom_length", [atom, _]) => call.result([Term::Int(text(atom)?.chars().count() as i64)]),
        ("atom_chars", [Term::Var(_), letters]) => call.giving(0, [joined(letters, "")?]),
        ("atom_chars", [atom, _]) => {
            call.result([Term::list(text(atom)?.chars().map(|c| Term::atom(&c.to_string())))])
        }
        ("atom_number", [Term::Var(_), number]) => match number.as_f64() {
            Some(_) => call.giving(0, [name(&number.to_string())?]),
            None => Err(call.wrong(number, "a number")),
        },
        ("atom_number", [atom, _]) => {
            let written = text(atom)?;
            let read = parse_term(&written, &mut Variables::default()).ok();
            let whole = read.filter(|read| read.span == (0..written.len()));
            let is_bare = |term: &Term| term.as_f64().is_some() && !written.starts_with('(');
            call.result(whole.map(|read| read.term).filter(is_bare))
        }
        ("atomic_list_concat", [parts, _]) => call.result([joined(parts, "")?]),
        ("atomic_list_concat", [parts, gap, _]) if parts.is_ground() => {
            call.result([joined(parts, &text(gap)?)?])
        }
        ("atomic_list_concat", [parts, gap, whole]) => match (text(gap)?, text(whole)?) {
            (gap, _) if gap.is_empty() => Err(call.wrong(parts, "a list")),
            (gap, all) => {
                call.giving(0, [Term::list(all.split(&gap).map(Term::atom).collect_vec())])
            }
        },
        ("upcase_atom", [atom, _]) => call.result([name(&text(atom)?.to_uppercase())?]),
        ("downcase_atom", [atom, _]) => call.result([name(&text(atom)?.to_lowercase())?]),
        _ => sub_atom(call),
    }
}

/// `sub_atom(Name, Before, Length, After, Part)`.
fn sub_atom(call: Call<'_>) -> Result<Solutions<'_>, Cause> {
    let [whole, .., part] = call.args else { unreachable!("`sub_atom` has five arguments") };
    let (all, wanted) = (text_of(call, whole)?, text_of(call, part).ok());
    if all.chars().count() > MAX_NAME {
        return Err(too_long());
    }
    let ends = boundaries(&all);
    let last = ends.len() - 1;
    let spans = (0..=last).flat_map(move |start| (start..=last).map(move |end| (start, end)));
    each(spans.filter_map(move |(start, end)| {
        let counts = [start, end - start, last - end].map(|count| Term::Int(count as i64));
        let mut given = call.args[1..4].iter().zip(&counts);
        let found = &all[ends[start]..ends[end]];
        let fits = given.all(|(given, count)| !given.is_ground() || given == count)
            && wanted.as_ref().is_none_or(|wanted| wanted == found);
        fits.then(|| [&[whole.clone()][..], &counts, &[part_as(part, found)]].concat())
    }))
}

fn text_of(call: Call<'_>, term: &Term) -> Result<String, Cause> {
    match term {
        Term::Atom(name) => Ok(name.as_str().to_owned()),
        Term::Int(_) | Term::Float(_) => Ok(term.to_string()),
        _ => Err(call.wrong(term, "a name or a number")),
    }
}

/// The part as it was given, which may be a number, or else as a name.
fn part_as(given: &Term, text: &str) -> Term {
    if given.is_ground() && given.args().is_empty() { given.clone() } else { Term::atom(text) }
}

fn boundaries(text: &str) -> Vec<usize> {
    text.char_indices().map(|(at, _)| at).chain([text.len()]).collect()
}

fn name(text: &str) -> Result<Term, Cause> {
    if text.chars().count() > MAX_NAME { Err(too_long()) } else { Ok(Term::atom(text)) }
}

fn too_long() -> Cause {
    Cause::TooLong(MAX_NAME)
}
