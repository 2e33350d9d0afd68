//! The library's predicates that call a goal which they are passed. Each stands for plainer goals.

use super::{Call, Shelf};
use crate::builtin::Word;
use crate::{Cause, Term, deep, modal, sym, term};

/// The goal that a call stands for.
pub(crate) fn expand(call: Call<'_>) -> Result<Term, Cause> {
    let mut unfolding = Unfolding { call, fresh: call.fresh, goals: Vec::new() };
    match (call.name, call.args) {
        ("ignore", [goal]) => {
            return Ok(term!(";", term!("->", goal, term!("true")), term!("true")));
        }
        ("^", [_, goal]) | ("call", [goal]) => return Ok(goal.clone()),
        ("call", [goal, more @ ..]) => return unfolding.applied(goal, more),
        ("maplist", [goal, lists @ ..]) => {
            for row in unfolding.rows(lists)? {
                let applied = unfolding.applied(goal, &row)?;
                unfolding.goals.push(applied);
            }
        }
        ("foldl", [goal, lists @ .., first, last]) => {
            let mut so_far = first.clone();
            for row in unfolding.rows(lists)? {
                let next = unfolding.variable();
                let applied =
                    unfolding.applied(goal, &[row, vec![so_far, next.clone()]].concat())?;
                unfolding.goals.push(applied);
                so_far = next;
            }
            unfolding.goals.push(term!("=", so_far, last));
        }
        (name, [goal, items, results @ ..]) => {
            // The lists of those that pass and those that fail are each built from the front.
            let lists = [(); 2].map(|()| unfolding.variable());
            let mut tails = lists.clone();
            for item in call.list(items)? {
                let next = [(); 2].map(|()| unfolding.variable());
                let [passes, fails] = [0, 1].map(|side| {
                    let grown = term!("=", &tails[side], term!("[|]", &item, &next[side]));
                    term!(",", grown, term!("=", &tails[1 - side], &next[1 - side]))
                });
                let test = unfolding.applied(goal, &[item])?;
                unfolding.goals.push(term!(";", term!("->", test, passes), fails));
                tails = next;
            }
            unfolding.goals.extend(tails.map(|tail| term!("=", tail, term!("[]"))));
            let wanted = lists[usize::from(name == "exclude")..].iter().zip(results);
            unfolding.goals.extend(wanted.map(|(list, result)| term!("=", list, result)));
        }
        (name, _) => unreachable!("`{name}` is on another shelf"),
    }
    Ok(modal::conjoin(unfolding.goals))
}

struct Unfolding<'g> {
    call: Call<'g>,
    fresh: u32,
    goals: Vec<Term>,
}

impl Unfolding<'_> {
    fn variable(&mut self) -> Term {
        self.fresh += 1;
        Term::Var(self.fresh - 1)
    }

    /// The items that stand at each place of some lists. One of them must be whole, and the rest
    /// are made to be as long.
    fn rows(&mut self, lists: &[Term]) -> Result<Vec<Vec<Term>>, Cause> {
        let known = lists.iter().find(|list| list.as_list().is_some()).unwrap_or(&lists[0]);
        let mut rows = vec![Vec::new(); self.call.list(known)?.len()];
        for list in lists {
            let items = match list.as_list().filter(|items| items.len() == rows.len()) {
                Some(items) => items.into_iter().cloned().collect(),
                None => {
                    let items: Vec<Term> = rows.iter().map(|_| self.variable()).collect();
                    self.goals.push(term!("=", list, Term::list(items.clone())));
                    items
                }
            };
            rows.iter_mut().zip(items).for_each(|(row, item)| row.push(item));
        }
        Ok(rows)
    }

    /// The goal with further arguments. A lambda, `[X]>>Goal`, is copied for each call.
    fn applied(&mut self, goal: &Term, more: &[Term]) -> Result<Term, Cause> {
        if goal.split::<2>(sym!(">>")).is_none() {
            return extended(goal, more).ok_or_else(|| self.call.wrong(goal, "a goal"));
        }
        let copy = goal.canonical().shifted(self.fresh);
        self.fresh = self.fresh.max(copy.variables());
        let (names, body) = (self.call.list(&copy.args()[0])?, &copy.args()[1]);
        let Some((given, rest)) = more.split_at_checked(names.len()) else {
            return Err(Cause::Type(format!("`{goal}` is called with too few arguments")));
        };
        let body = if rest.is_empty() { body.clone() } else { deep(|| self.applied(body, rest))? };
        Ok(term!(",", term!("=", Term::list(names), Term::list(given.to_vec())), body))
    }
}

fn extended(goal: &Term, more: &[Term]) -> Option<Term> {
    Some(Term::new(goal.name()?, [goal.args(), more].concat()))
}

/// The goal that a library predicate is passed, as it will be called, and whether it must be
/// answered in full first.
pub(crate) fn passed_goal(literal: &Term) -> Option<(Term, bool)> {
    let (call, arity) = (Call::new(literal, literal.variables()), literal.args().len());
    let Word::Library(entry) = Word::of(literal)? else { return None };
    let (more, is_in_full) = match (entry.shelf(arity)?, call.name) {
        (Shelf::Groups, _) => return Some((call.args[1].clone(), true)),
        (Shelf::Apply, "^") => return Some((call.args[1].clone(), false)),
        (Shelf::Apply, "ignore") => (0, true),
        (Shelf::Apply, "call" | "maplist" | "foldl") => (arity - 1, false),
        (Shelf::Apply, _) => (1, true),
        _ => return None,
    };
    let (goal, more) = (&call.args[0], call.variables(more as i64).ok()?);
    let mut unfolding = Unfolding { call, fresh: call.fresh + 16, goals: Vec::new() };
    let is_open = matches!(goal, Term::Var(_));
    Some((if is_open { goal.clone() } else { unfolding.applied(goal, &more).ok()? }, is_in_full))
}
