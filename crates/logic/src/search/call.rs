//! Solving one goal, by its kind: a connective, a built-in, a library call, or a literal.

use std::sync::Arc;

use super::{Branch, Exit, Flow, Goals, Search, Want};
use crate::builtin::{self, Word};
use crate::library::{self, Call, Shelf};
use crate::table::cannot_give;
use crate::{Basis, Bindings, Cause, Key, Proof, Strength, Term, deep, is_cramped, modal, term};

impl<'a> Search<'a> {
    /// Goes on if a built-in `goal` succeeds by `attempt`.
    pub(crate) fn computed(
        &mut self,
        goal: &Term,
        rest: &Goals<'_>,
        branch: &mut Branch<'a>,
        attempt: impl FnOnce(&mut Bindings) -> bool,
    ) -> Flow {
        self.proceed(rest, branch, Strength::High, attempt, |bindings, premises| {
            let basis = if Word::of(goal) == Some(Word::Unprovable) {
                Basis::Absence
            } else {
                Basis::Computed
            };
            premises.push(Arc::new(Proof {
                claim: bindings.resolve(goal),
                strength: Strength::High,
                basis,
                premises: Vec::new(),
            }));
        })
    }

    pub(super) fn call(&mut self, goal: &Term, rest: &Goals<'_>, branch: &mut Branch<'a>) -> Flow {
        if is_cramped() {
            return deep(|| self.call(goal, rest, branch));
        }
        let (Some(name), args) = (goal.name(), goal.args()) else {
            return match branch.bindings.walk(goal).clone() {
                Term::Var(_) => Err(branch.stop(Cause::Unbound("a goal".to_owned()))),
                value if value.name().is_some() => self.call(&value, rest, branch),
                number => Err(branch.stop(Cause::Type(format!("`{number}` is not a goal")))),
            };
        };
        let key = Key::new(name, args.len() as u32);
        let Some(word) = Word::of(goal) else { return self.look_up(key, goal, rest, branch) };
        match word {
            Word::True => self.solve(rest, branch),
            Word::False => Ok(()),
            Word::And => self.solve(&Goals::Then(&args[0], &Goals::Then(&args[1], rest)), branch),
            Word::Or => self.either(goal, rest, branch),
            Word::Then => self.conditional(&args[0], &args[1], &term!("false"), rest, branch),
            Word::Once => self.conditional(&args[0], &term!("true"), &term!("false"), rest, branch),
            Word::Unprovable => {
                let (found, stop) = self.under(true, |search| {
                    search.gather_until_stopped(&term!("true"), &args[0], Want::First, branch)
                });
                stop.map_or(Ok(()), |stop| Err(Exit::Stopped(stop)))?;
                self.computed(goal, rest, branch, |_| found.is_empty())
            }
            Word::Forall => {
                self.call(&term!("\\+", term!(",", &args[0], term!("\\+", &args[1]))), rest, branch)
            }
            Word::Findall => self.aggregate(goal, &term!("bag", &args[0]), rest, branch),
            Word::Aggregate => self.aggregate(goal, &branch.resolve(&args[0])?, rest, branch),
            Word::Unify => {
                self.computed(goal, rest, branch, |bindings| bindings.unify(&args[0], &args[1]))
            }
            Word::Differ => self
                .computed(goal, rest, branch, |bindings| !bindings.would_unify(&args[0], &args[1])),
            Word::Is => {
                let value = branch.evaluate(&args[1])?;
                self.computed(goal, rest, branch, |bindings| bindings.unify(&args[0], &value))
            }
            Word::Compare(accepted) => {
                let order = branch.evaluate(&args[0])?.cmp(&branch.evaluate(&args[1])?);
                self.computed(goal, rest, branch, |_| builtin::accepts(accepted, order))
            }
            Word::Order(accepted) => {
                let order = branch.resolve(&args[0])?.cmp(&branch.resolve(&args[1])?);
                self.computed(goal, rest, branch, |_| builtin::accepts(accepted, order))
            }
            Word::Kind => self.computed(goal, rest, branch, |bindings| {
                builtin::has_kind(name, &bindings.resolve(&args[0]))
            }),
            Word::Library(_)
                if self.view.program.owns(key)
                    || self.view.beliefs.facts.relation(key).is_some() =>
            {
                self.look_up(key, goal, rest, branch)
            }
            Word::Library(entry) => match entry.shelf(args.len()) {
                Some(shelf) => self.library(shelf, goal, rest, branch),
                None => Err(branch.stop(Cause::Type(format!("Prolog's `{key}` is not supplied")))),
            },
            _ => self.modal(goal, rest, branch),
        }
    }

    /// Solves a library goal that the program has no predicate of its own for.
    fn library(
        &mut self,
        shelf: Shelf,
        goal: &Term,
        rest: &Goals<'_>,
        branch: &mut Branch<'a>,
    ) -> Flow {
        let resolved =
            if shelf == Shelf::Situation { goal.clone() } else { branch.resolve(goal)? };
        let (call, args) = (Call::new(&resolved, branch.bindings.fresh()), resolved.args());
        match shelf {
            Shelf::Situation => {
                let (me, now) = (self.view.beliefs.owner(), self.view.now.0);
                let value = match call.name() {
                    "me" if self.view.beliefs.is_pooled() => return Ok(()),
                    "me" => me.into(),
                    _ => now.into(),
                };
                self.computed(goal, rest, branch, |bindings| bindings.unify(&args[0], &value))
            }
            Shelf::Groups => self.groups(goal, call.name() == "setof", rest, branch),
            Shelf::Dif => self.differ_in_time(&resolved, rest, branch),
            Shelf::Apply => {
                let plainer = library::expand(call).map_err(|cause| branch.stop(cause))?;
                let admit = |bindings: &mut Bindings| {
                    bindings.admit(&plainer);
                    true
                };
                self.proceed(&Goals::Then(&plainer, rest), branch, Strength::High, admit, |_, _| {})
            }
            _ => {
                for solution in call
                    .solutions(shelf, self.view.program.space)
                    .map_err(|cause| branch.stop(cause))?
                {
                    self.computed(goal, rest, branch, |bindings| {
                        solution.iter().for_each(|value| bindings.admit(value));
                        args.iter().zip(&solution).all(|(a, b)| bindings.unify(a, b))
                    })?;
                }
                Ok(())
            }
        }
    }

    fn modal(&mut self, goal: &Term, rest: &Goals<'_>, branch: &mut Branch<'a>) -> Flow {
        let normal = modal::normalise(&branch.resolve(goal)?, self.view.beliefs.owner());
        match (Word::of(&normal), Key::of(&normal)) {
            (Some(Word::Not), Some(key)) if key.name.word().is_none() => {
                self.look_up(key, &normal, rest, branch)
            }
            (Some(word), _) if word.is_modal() => self.call_tabled(&normal, rest, branch),
            // `bel(Me, P)` with `P` open asks for everything believed.
            _ if matches!(normal, Term::Var(_)) => self.call_tabled(&normal, rest, branch),
            _ => self.call(&normal, rest, branch),
        }
    }

    /// Solves a literal with no modal operator: straight from its facts if nothing else can
    /// answer it, or else through a table.
    fn look_up(
        &mut self,
        key: Key,
        goal: &Term,
        rest: &Goals<'_>,
        branch: &mut Branch<'a>,
    ) -> Flow {
        if let Some(oracle) = self.view.oracle.filter(|_| self.view.program.has_left(key)) {
            let answers = oracle.answers(&branch.resolve(goal)?, self.view.beliefs);
            for answer in answers.map_err(|cause| branch.stop(cause))? {
                self.computed(goal, rest, branch, |bindings| bindings.unify(goal, &answer))?;
            }
        }
        let mut rules = self.view.program.rules(key).iter();
        let derived = self.has_disjunctions() || rules.any(|rule| !cannot_give(&rule.head, goal));
        let relation = match (!derived).then(|| self.relations(key)) {
            Some([None, None]) => return Ok(()),
            Some([Some(only), None] | [None, Some(only)])
                if only.is_regular() && !self.is_contested(key) =>
            {
                only
            }
            _ => return self.call_tabled(goal, rest, branch),
        };
        let known = modal::atom(goal).0.args().iter().map(|arg| Some(branch.bindings.walk(arg)));
        for position in relation.candidates(known) {
            if Some(branch.strength.min(relation.strongest())) <= branch.bar {
                break;
            }
            let row = &relation.rows()[position];
            let belief = &row.belief;
            let is_seen = self.sees(row) && !self.is_defeated(&belief.fact);
            let take = |bindings: &mut Bindings| is_seen && bindings.unify(goal, &belief.fact);
            self.proceed(rest, branch, belief.strength, take, |_, premises| {
                let basis = Basis::Fact(belief.clone());
                premises.push(Arc::new(Proof {
                    claim: belief.fact.clone(),
                    strength: belief.strength,
                    basis,
                    premises: Vec::new(),
                }));
            })?;
        }
        Ok(())
    }
}
