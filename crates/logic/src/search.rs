//! Depth-first solving of a conjunction of goals. Predicates with rules go through `table`.

mod call;

use std::sync::Arc;

use smallvec::SmallVec;
use thin_vec::ThinVec;

use crate::arithmetic::evaluate_in;
use crate::compound::Compound;
use crate::standing::Contest;
use crate::store::{Relation, Row};
use crate::table::Tables;
use crate::{
    Answer, Bindings, Bound, Cause, Key, Proof, Reasoner, Rule, Stop, Strength, Term, Topics,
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
}
