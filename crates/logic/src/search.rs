//! Depth-first solving of a conjunction of goals. Predicates with rules go through `table`.

use std::sync::Arc;

use smallvec::SmallVec;
use thin_vec::ThinVec;

use crate::arithmetic::evaluate_in;
use crate::builtin::{self, Word};
use crate::compound::Compound;
use crate::library::{self, Call, Shelf};
use crate::standing::Contest;
use crate::store::{Relation, Row};
use crate::table::{Tables, cannot_give};
use crate::{
    Answer, Basis, Bindings, Bound, Cause, Key, Proof, Reasoner, Rule, Stop, Strength, Term,
    Topics, deep, is_cramped, modal, term,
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
    /// Whether it has left out answers that could not be the best, and completed a cycle of tables after that.
    pub(crate) has_passed_over: bool,
    pub(crate) has_cycled_since: bool,
    /// The disjunctions that are given, and those that are believed.
    pub(crate) disjunctions: [Option<&'a Relation>; 2],
    /// The solutions gathered so far by each enclosing `\+`, aggregate or query.
    gathered: SmallVec<[Vec<Answer>; 3]>,
    /// The predicates whose claims may have rivals, and what is known of those that it has come upon.
    pub(crate) suspect: Topics,
    pub(crate) contest: Option<Box<Contest<'a>>>,
}

/// One attempt at a rule's body, or at the query.
#[derive(Clone)]
pub(crate) struct Branch<'a> {
    pub(crate) bindings: Bindings,
    pub(crate) rule: Option<&'a Arc<Rule>>,
    pub(crate) strength: Strength,
    /// The strength that it must beat to be of use.
    bar: Option<Strength>,
    /// The product of the ways in which its answers' numbers were derived.
    pub(crate) ways: u32,
    pub(crate) premises: ThinVec<Arc<Proof>>,
}

/// What remains to be done on a branch.
pub(crate) enum Goals<'g> {
    Then(&'g Term, &'g Goals<'g>),
    /// Record this instance as an answer in that table.
    Conclude(usize, &'g Term),
    /// Gather this instance.
    Gather(&'g Term, Want),
}

/// How many answers a gathering wants.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Want {
    First,
    /// Each that is stronger than those before it.
    Best,
    All,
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
            bar: None,
            ways: 1,
            premises: ThinVec::new(),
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
        want: Want,
    ) -> Result<(Vec<Answer>, bool), Stop> {
        let mut search = Self::new(view);
        let answers = search.answers((template, goal, want));
        // What was passed over may have come upon more of a contest, or gone into a cycle another way.
        if search.has_passed_over && (search.contest.is_some() || search.has_cycled_since) {
            return Self::run(view, template, goal, Want::All);
        }
        match search.contest {
            None => Ok((answers?, search.is_distinct)),
            Some(_) => Ok((search.settle((template, goal, want), answers)?.0, false)),
        }
    }

    /// The answers, and the claims on the way that only a tie-break could decide between.
    pub(crate) fn run_with_ties(
        view: Reasoner<'a>,
        question: (&Term, &Term, Want),
    ) -> Result<(Vec<Answer>, Vec<Term>), Stop> {
        let mut search = Self::new(view);
        let answers = search.answers(question);
        if search.contest.is_some() {
            search.settle(question, answers)
        } else {
            Ok((answers?, Vec::new()))
        }
    }

    #[inline(always)]
    fn new(view: Reasoner<'a>) -> Self {
        let is_critical = view.bound != Bound::Any;
        let has_defeats = is_critical && view.beliefs.facts.relation(Key::defeat()).is_some();
        let disjunctions = [&view.program.facts, &view.beliefs.facts]
            .map(|facts| facts.relation(Key::disjunction()));
        Self {
            view,
            tables: Tables::default(),
            steps: 0,
            ceiling: Compound::live() + most_held(view) as i64,
            has_defeats,
            is_distinct: false,
            has_passed_over: false,
            has_cycled_since: false,
            disjunctions,
            gathered: SmallVec::new(),
            suspect: if is_critical { view.beliefs.suspect(view.program) } else { Topics::NONE },
            contest: None,
        }
    }

    #[inline(always)]
    pub(crate) fn answers(
        &mut self,
        (template, goal, want): (&Term, &Term, Want),
    ) -> Result<Vec<Answer>, Stop> {
        let mut branch =
            Branch::new(Bindings::new(template.variables().max(goal.variables())), None);
        match self.gather_until_stopped(template, goal, want, &mut branch) {
            (answers, None) => Ok(answers),
            (_, Some(stop)) => Err(*stop),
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
    pub(crate) fn gather(
        &mut self,
        template: &Term,
        goal: &Term,
        want: Want,
        branch: &mut Branch<'a>,
    ) -> Result<Vec<Answer>, Exit> {
        match self.under(false, |search| search.gather_until_stopped(template, goal, want, branch))
        {
            (_, Some(stop)) => Err(Exit::Stopped(stop)),
            (answers, None) => Ok(answers),
        }
    }

    /// The same, but the answers that came before a stop are kept.
    pub(crate) fn gather_until_stopped(
        &mut self,
        template: &Term,
        goal: &Term,
        want: Want,
        branch: &mut Branch<'a>,
    ) -> (Vec<Answer>, Option<Box<Stop>>) {
        let strength = std::mem::replace(&mut branch.strength, Strength::High);
        let (ways, bar) = (std::mem::replace(&mut branch.ways, 1), branch.bar.take());
        let premises = std::mem::take(&mut branch.premises);
        self.gathered.push(Vec::new());
        let flow = self.solve(&Goals::Then(goal, &Goals::Gather(template, want)), branch);
        (branch.strength, branch.ways, branch.premises, branch.bar) =
            (strength, ways, premises, bar);
        let answers = self.gathered.pop().unwrap_or_default();
        self.ceiling += answers.len() as i64;
        (answers, if let Err(Exit::Stopped(stop)) = flow { Some(stop) } else { None })
    }

    #[inline]
    pub(crate) fn solve(&mut self, goals: &Goals<'_>, branch: &mut Branch<'a>) -> Flow {
        self.step(branch)?;
        match *goals {
            _ if Some(branch.strength) <= branch.bar => Ok(()),
            Goals::Then(goal, rest) => self.call(goal, rest, branch),
            Goals::Conclude(table, head) => self.conclude(table, head, branch),
            Goals::Gather(template, want) => {
                self.keep(template, branch)?;
                // Where claims are contested, an answer may yet fall.
                if want == Want::Best && self.contest.is_none() {
                    (branch.bar, self.has_passed_over) = (Some(branch.strength), true);
                }
                if want == Want::First { Err(Exit::Enough) } else { Ok(()) }
            }
        }
    }

    fn keep(&mut self, template: &Term, branch: &Branch<'a>) -> Flow {
        let answer = Answer {
            instance: branch.resolve(template)?,
            strength: branch.strength,
            proofs: branch.premises[..].into(),
            ways: branch.ways,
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
        proofs: impl FnOnce(&Bindings, &mut ThinVec<Arc<Proof>>),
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

    #[inline(always)]
    pub(crate) fn relations(&self, key: Key) -> [Option<&'a Relation>; 2] {
        [self.view.program.facts.relation(key), self.view.beliefs.facts.relation(key)]
    }

    pub(crate) fn sees(&self, row: &Row) -> bool {
        !row.outweighed || self.view.bound == Bound::Any
    }

    pub(crate) fn is_defeated(&self, literal: &Term) -> bool {
        self.has_defeats && self.view.beliefs.is_defeated(literal)
    }

    pub(crate) fn has_disjunctions(&self) -> bool {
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
