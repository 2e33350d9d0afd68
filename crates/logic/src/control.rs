//! Goals that steer the search: disjunction, conditions, and `dif`.

use crate::builtin::Word;
use crate::library::Shelf;
use crate::search::{Branch, Exit, Flow, Goals, Search, Want};
use crate::{Answer, Bindings, Cause, Term, deep, modal, sym, term};

impl<'a> Search<'a> {
    pub(crate) fn either(
        &mut self,
        goal: &Term,
        rest: &Goals<'_>,
        branch: &mut Branch<'a>,
    ) -> Flow {
        let (left, right) = (branch.bindings.walk(&goal.args()[0]).clone(), &goal.args()[1]);
        if let Some([condition, then]) = left.split(sym!("->")) {
            return self.conditional(condition, then, right, rest, branch);
        }
        self.solve(&Goals::Then(&left, rest), branch)?;
        self.solve(&Goals::Then(right, rest), branch)?;
        if !self.has_disjunctions() {
            return Ok(());
        }
        // It may be believed that one of them holds, without either being believed.
        let disjunction = modal::normalise(&branch.resolve(goal)?, self.view.beliefs.owner());
        self.call_tabled(&disjunction, rest, branch)
    }

    pub(crate) fn conditional(
        &mut self,
        condition: &Term,
        then: &Term,
        otherwise: &Term,
        rest: &Goals<'_>,
        branch: &mut Branch<'a>,
    ) -> Flow {
        let Some(mut first) = self.gather(condition, condition, Want::First, branch)?.pop() else {
            let otherwise = Goals::Then(otherwise, rest);
            return match self.view.explain {
                true => self.computed(&term!("\\+", condition), &otherwise, branch, |_| true),
                false => self.solve(&otherwise, branch),
            };
        };
        if first.strength < branch.strength && offers_a_choice(&first.instance) {
            first = self.best_proof(first, branch)?;
        }
        let take = |bindings: &mut Bindings| bindings.unify_foreign(condition, &first.instance);
        self.proceed(&Goals::Then(then, rest), branch, first.strength, take, |_, premises| {
            premises.extend_from_slice(&first.proofs)
        })
    }

    /// The same answer, by its strongest proof.
    fn best_proof(&mut self, first: Answer, branch: &mut Branch<'a>) -> Result<Answer, Exit> {
        let (mark, answer) = (branch.bindings.mark(), first.instance.canonical());
        let goal = branch.bindings.import(&answer);
        // Prolog would not have tried the later ways, so a mistake in one only ends the search,
        // and the tables that it leaves half filled are dropped.
        let tables = std::mem::take(&mut self.tables);
        let (found, stop) = self.gather_until_stopped(&goal, &goal, Want::All, branch);
        self.tables = tables;
        branch.bindings.undo(mark);
        if let Some(stop) = stop.filter(|stop| stop.cause.is_runaway()) {
            return Err(Exit::Stopped(stop));
        }
        let same = found.into_iter().filter(|other| other.instance.canonical() == answer);
        Ok(same
            .fold(first, |best, other| if other.strength > best.strength { other } else { best }))
    }

    /// `dif(A, B)`. While it cannot be judged, it lets the goals after it go first.
    pub(crate) fn differ_in_time(
        &mut self,
        goal: &Term,
        rest: &Goals<'_>,
        branch: &mut Branch<'a>,
    ) -> Flow {
        let (a, b) = (&goal.args()[0], &goal.args()[1]);
        if a == b || !branch.bindings.would_unify(a, b) {
            return self.computed(goal, rest, branch, |_| a != b);
        }
        // Other `dif`s bind nothing, so they wait together.
        let (mut waiting, mut rest) = (vec![goal.clone()], rest);
        let mut ahead: Vec<Term> = Vec::new();
        let next = loop {
            let next = match (ahead.pop(), rest) {
                (Some(next), _) => next,
                (None, Goals::Then(next, further)) => {
                    rest = further;
                    branch.resolve(next)?
                }
                (None, _) => return Err(branch.stop(Cause::Unbound("`dif`".to_owned()))),
            };
            match (Word::of(&next), next.args()) {
                (Some(Word::And), [first, second]) => {
                    ahead.extend([second, first].map(Term::clone))
                }
                (Some(Word::Library(it)), _) if it.shelf(2) == Some(Shelf::Dif) => {
                    waiting.push(next)
                }
                _ => break next,
            }
        };
        let is_awaited = |n| waiting.iter().any(|goal| goal.any_variable(&mut |other| other == n));
        if commits(&next) && next.any_variable(&mut { is_awaited }) {
            return Err(branch.stop(Cause::Unbound("`dif`".to_owned())));
        }
        let goals = [vec![next], waiting, ahead.into_iter().rev().collect()].concat();
        self.solve(&Goals::Then(&modal::conjoin(goals), rest), branch)
    }
}

/// Whether one answer to the goal may have several proofs. A table gives only the best of its own.
fn offers_a_choice(goal: &Term) -> bool {
    goal.name() == Some(sym!(";"))
        || Word::of(goal).is_some() && deep(|| goal.args().iter().any(offers_a_choice))
}

/// Whether the goal settles on answers that a waiting `dif` would have ruled out.
fn commits(goal: &Term) -> bool {
    use Word::*;
    match Word::of(goal) {
        Some(And | Or) => deep(|| goal.args().iter().any(commits)),
        Some(Then | Once | Unprovable | Forall | Findall | Aggregate | Differ) => true,
        Some(Library(entry)) => {
            let picks = ["memberchk", "selectchk", "subtract", "intersection", "union", "subset"];
            matches!(entry.shelf(goal.args().len()), Some(Shelf::Apply | Shelf::Groups))
                || goal.name().is_some_and(|name| picks.contains(&name.as_str()))
        }
        _ => false,
    }
}
