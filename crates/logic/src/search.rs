//! Depth-first solving of a conjunction of goals. Predicates with rules go through `table`.

use std::sync::Arc;

use smallvec::SmallVec;

use crate::arithmetic::evaluate_in;
use crate::builtin::{self, Word};
use crate::compound::Compound;
use crate::store::{Relation, Row};
use crate::table::{Tables, cannot_give};
use crate::{
    Answer, Basis, Bindings, Cause, Key, Proof, Reasoner, Rule, Stop, Strength, Sym, Term, deep,
    is_cramped, modal, sym, term,
};

/// The state of one query.
pub(crate) struct Search<'a> {
    pub(crate) view: Reasoner<'a>,
    pub(crate) tables: Tables<'a>,
    pub(crate) steps: u64,
    /// The count of live terms at which the query has used up its memory.
    ceiling: i64,
    has_defeats: bool,
    /// Whether the query's answers are known to differ from each other.
    is_distinct: bool,
    /// The disjunctions that are given, and those that are believed.
    pub(crate) disjunctions: [Option<&'a Relation>; 2],
    /// The solutions gathered so far by each enclosing `\+`, aggregate or query.
    gathered: SmallVec<[Vec<Answer>; 3]>,
}

/// One attempt at a rule's body, or at the query.
#[derive(Clone)]
pub(crate) struct Branch<'a> {
    pub(crate) bindings: Bindings,
    pub(crate) rule: Option<&'a Arc<Rule>>,
    pub(crate) strength: Strength,
    pub(crate) premises: Vec<Arc<Proof>>,
}

/// What remains to be done on a branch.
pub(crate) enum Goals<'g> {
    Then(&'g Term, &'g Goals<'g>),
    /// Record this instance as an answer in that table.
    Conclude(usize, &'g Term),
    /// Gather this instance, and stop after one if so marked.
    Gather(&'g Term, bool),
}

/// Why a search unwinds.
pub(crate) enum Exit {
    /// The innermost gathering has all that it wants.
    Enough,
    Stopped(Box<Stop>),
}

pub(crate) type Flow = Result<(), Exit>;

impl<'a> Branch<'a> {
    pub(crate) fn new(bindings: Bindings, rule: Option<&'a Arc<Rule>>) -> Self {
        Self {
            bindings,
            rule,
            strength: rule.map_or(Strength::High, |rule| rule.strength),
            premises: Vec::new(),
        }
    }

    pub(crate) fn stop(&self, cause: Cause) -> Exit {
        Exit::Stopped(Box::new(Stop { cause, place: self.rule.map(|rule| rule.place.clone()) }))
    }

    /// A resolved term, unless it has outgrown the limit.
    pub(crate) fn resolve(&self, term: &Term) -> Result<Term, Exit> {
        let resolved = self.bindings.resolve(term);
        if resolved.size() > Term::MAX_SIZE {
            Err(self.stop(Cause::TooLarge))
        } else {
            Ok(resolved)
        }
    }

    fn evaluate(&self, expression: &Term) -> Result<Term, Exit> {
        evaluate_in(&self.bindings, expression).map_err(|cause| self.stop(cause))
    }
}

/// How many terms and answers a query may hold. At the usual budget they take under a gigabyte.
fn most_held(view: Reasoner<'_>) -> u64 {
    view.budget.clamp(Reasoner::BUDGET, 1 << 60) / 2
}

impl<'a> Search<'a> {
    /// The answers, and whether they are known to be distinct.
    pub(crate) fn run(
        view: Reasoner<'a>,
        template: &Term,
        goal: &Term,
        only_first: bool,
    ) -> Result<(Vec<Answer>, bool), Stop> {
        let has_defeats = view.heed_defeats && view.beliefs.facts.relation(Key::defeat()).is_some();
        let disjunctions = [&view.program.facts, &view.beliefs.facts]
            .map(|facts| facts.relation(Key::disjunction()));
        let mut search = Self {
            view,
            tables: Tables::default(),
            steps: 0,
            ceiling: Compound::live() + most_held(view) as i64,
            has_defeats,
            is_distinct: false,
            disjunctions,
            gathered: SmallVec::new(),
        };
        let mut branch =
            Branch::new(Bindings::new(template.variables().max(goal.variables())), None);
        match search.gather(template, goal, only_first, &mut branch) {
            Ok(answers) => Ok((answers, search.is_distinct)),
            Err(Exit::Stopped(stop)) => Err(*stop),
            Err(Exit::Enough) => unreachable!("a gathering catches its own exit"),
        }
    }

    #[inline(always)]
    pub(crate) fn step(&mut self, branch: &Branch<'a>) -> Flow {
        self.steps += 1;
        let is_over = self.steps > self.view.budget
            || Compound::live() > self.ceiling
            || branch.bindings.is_oversized();
        if is_over { Err(self.overrun(branch)) } else { Ok(()) }
    }

    #[cold]
    fn overrun(&self, branch: &Branch<'a>) -> Exit {
        branch.stop(match () {
            _ if self.steps > self.view.budget => Cause::OutOfSteps(self.view.budget),
            _ if Compound::live() > self.ceiling => Cause::TooMany(most_held(self.view)),
            _ => Cause::TooLarge,
        })
    }

    /// Solves `goal` apart from the rest of the branch, which it leaves as it was.
    fn gather(
        &mut self,
        template: &Term,
        goal: &Term,
        only_first: bool,
        branch: &mut Branch<'a>,
    ) -> Result<Vec<Answer>, Exit> {
        let strength = std::mem::replace(&mut branch.strength, Strength::High);
        let premises = std::mem::take(&mut branch.premises);
        self.gathered.push(Vec::new());
        let flow = self.solve(&Goals::Then(goal, &Goals::Gather(template, only_first)), branch);
        (branch.strength, branch.premises) = (strength, premises);
        let answers = self.gathered.pop().unwrap_or_default();
        self.ceiling += answers.len() as i64;
        if let Err(Exit::Stopped(stop)) = flow { Err(Exit::Stopped(stop)) } else { Ok(answers) }
    }

    #[inline]
    pub(crate) fn solve(&mut self, goals: &Goals<'_>, branch: &mut Branch<'a>) -> Flow {
        self.step(branch)?;
        match *goals {
            Goals::Then(goal, rest) => self.call(goal, rest, branch),
            Goals::Conclude(table, head) => self.conclude(table, head, branch),
            Goals::Gather(template, only_first) => {
                self.keep(template, branch)?;
                if only_first { Err(Exit::Enough) } else { Ok(()) }
            }
        }
    }

    fn keep(&mut self, template: &Term, branch: &Branch<'a>) -> Flow {
        let answer = Answer {
            instance: branch.resolve(template)?,
            strength: branch.strength,
            proofs: branch.premises[..].into(),
        };
        self.gathered.last_mut().expect("a gathering is open").push(answer);
        self.ceiling -= 1;
        Ok(())
    }

    /// Makes these the answers of the innermost gathering, which has none yet.
    pub(crate) fn keep_all(&mut self, answers: Vec<Answer>) {
        self.ceiling -= answers.len() as i64;
        self.steps += answers.len() as u64;
        *self.gathered.last_mut().expect("a gathering is open") = answers;
        self.is_distinct = true;
    }

    /// Goes on to `rest` if `attempt` succeeds, resting on `proofs`; then undoes it all.
    pub(crate) fn proceed(
        &mut self,
        rest: &Goals<'_>,
        branch: &mut Branch<'a>,
        strength: Strength,
        attempt: impl FnOnce(&mut Bindings) -> bool,
        proofs: impl FnOnce(&Bindings, &mut Vec<Arc<Proof>>),
    ) -> Flow {
        let (mark, premises, before) =
            (branch.bindings.mark(), branch.premises.len(), branch.strength);
        let flow = if attempt(&mut branch.bindings) {
            if self.view.explain {
                proofs(&branch.bindings, &mut branch.premises);
            }
            branch.strength = before.min(strength);
            self.solve(rest, branch)
        } else {
            self.step(branch)
        };
        branch.bindings.undo(mark);
        if self.view.explain {
            branch.premises.truncate(premises);
        }
        branch.strength = before;
        flow
    }

    /// Goes on if a built-in `goal` succeeds by `attempt`.
    fn computed(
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

    fn call(&mut self, goal: &Term, rest: &Goals<'_>, branch: &mut Branch<'a>) -> Flow {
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
            Word::Call => self.solve(&Goals::Then(&args[0], rest), branch),
            Word::Or => self.either(goal, rest, branch),
            Word::Then => self.conditional(&args[0], &args[1], &term!("false"), rest, branch),
            Word::Once => self.conditional(&args[0], &term!("true"), &term!("false"), rest, branch),
            Word::Unprovable => {
                let absent = self.gather(&term!("true"), &args[0], true, branch)?.is_empty();
                self.computed(goal, rest, branch, |_| absent)
            }
            Word::Forall => {
                self.call(&term!("\\+", term!(",", &args[0], term!("\\+", &args[1]))), rest, branch)
            }
            Word::Findall => self.aggregate(goal, &term!("bag", &args[0]), rest, branch),
            Word::Aggregate => self.aggregate(goal, &branch.resolve(&args[0])?, rest, branch),
            Word::Unify => {
                self.computed(goal, rest, branch, |bindings| bindings.unify(&args[0], &args[1]))
            }
            Word::Differ => self.computed(goal, rest, branch, |bindings| {
                let mark = bindings.mark();
                let same = bindings.unify(&args[0], &args[1]);
                bindings.undo(mark);
                !same
            }),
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
                if self.view.program.defines(key)
                    || self.view.beliefs.facts.relation(key).is_some() =>
            {
                self.look_up(key, goal, rest, branch)
            }
            Word::Library(_) => self.library(name, goal, rest, branch),
            _ => self.modal(goal, rest, branch),
        }
    }

    fn either(&mut self, goal: &Term, rest: &Goals<'_>, branch: &mut Branch<'a>) -> Flow {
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

    fn conditional(
        &mut self,
        condition: &Term,
        then: &Term,
        otherwise: &Term,
        rest: &Goals<'_>,
        branch: &mut Branch<'a>,
    ) -> Flow {
        let Some(first) = self.gather(condition, condition, true, branch)?.pop() else {
            if !self.view.explain {
                return self.solve(&Goals::Then(otherwise, rest), branch);
            }
            return self.computed(
                &term!("\\+", condition),
                &Goals::Then(otherwise, rest),
                branch,
                |_| true,
            );
        };
        let take = |bindings: &mut Bindings| bindings.unify_foreign(condition, &first.instance);
        self.proceed(&Goals::Then(then, rest), branch, first.strength, take, |_, premises| {
            premises.extend_from_slice(&first.proofs)
        })
    }

    fn aggregate(
        &mut self,
        goal: &Term,
        kind: &Term,
        rest: &Goals<'_>,
        branch: &mut Branch<'a>,
    ) -> Flow {
        let found = self.gather(kind, &goal.args()[1], false, branch)?;
        let instances: Vec<&Term> = found.iter().map(|answer| &answer.instance).collect();
        let Some(value) =
            builtin::aggregate(kind, &instances).map_err(|cause| branch.stop(cause))?
        else {
            return Ok(());
        };
        let strength = found.iter().map(|answer| answer.strength).min().unwrap_or(Strength::High);
        let take = |bindings: &mut Bindings| bindings.unify_foreign(&goal.args()[2], &value);
        self.proceed(rest, branch, strength, take, |bindings, into| {
            let premises = found.iter().flat_map(|answer| answer.proofs.iter().cloned()).collect();
            into.push(Arc::new(Proof {
                claim: bindings.resolve(goal),
                strength,
                basis: Basis::Computed,
                premises,
            }));
        })
    }

    fn library(
        &mut self,
        name: Sym,
        goal: &Term,
        rest: &Goals<'_>,
        branch: &mut Branch<'a>,
    ) -> Flow {
        if let [wanted] = goal.args() {
            let value = if name == sym!("me") {
                self.view.beliefs.owner().into()
            } else {
                self.view.now.0.into()
            };
            return self.computed(goal, rest, branch, |bindings| bindings.unify(wanted, &value));
        }
        let resolved = branch.resolve(goal)?;
        for solution in builtin::library(&resolved).map_err(|cause| branch.stop(cause))? {
            let take = |bindings: &mut Bindings| {
                resolved.args().iter().zip(&solution).all(|(a, b)| bindings.unify(a, b))
            };
            self.computed(goal, rest, branch, take)?;
        }
        Ok(())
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

    pub(crate) fn relations(&self, key: Key) -> [Option<&'a Relation>; 2] {
        [self.view.program.facts.relation(key), self.view.beliefs.facts.relation(key)]
    }

    pub(crate) fn sees(&self, row: &Row) -> bool {
        !row.outweighed || !self.view.heed_defeats
    }

    pub(crate) fn is_defeated(&self, literal: &Term) -> bool {
        self.has_defeats && self.view.beliefs.is_defeated(literal)
    }

    fn has_disjunctions(&self) -> bool {
        self.disjunctions.iter().any(Option::is_some)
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
        let mut rules = self.view.program.rules(key).iter();
        let derived = self.has_disjunctions() || rules.any(|rule| !cannot_give(&rule.head, goal));
        let relation = match (!derived).then(|| self.relations(key)) {
            Some([None, None]) => return Ok(()),
            Some([Some(only), None] | [None, Some(only)]) if only.is_regular() => only,
            _ => return self.call_tabled(goal, rest, branch),
        };
        let known = modal::atom(goal).0.args().iter().map(|arg| Some(branch.bindings.walk(arg)));
        for position in relation.candidates(known) {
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
