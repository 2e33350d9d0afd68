//! Tabling, so that left recursion and cycles end.
//!
//! Each distinct call gets a table of answers. A call that meets a table still being filled
//! waits on it, and is resumed with each answer. Tables that wait on each other are completed
//! together, found as Tarjan finds strongly connected components. An answer found again at a
//! greater strength counts as new, which can happen at most twice.

use std::sync::Arc;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use thin_vec::ThinVec;

use crate::distinct::Distinct;
use crate::entail::Entailment;
use crate::search::{Branch, Exit, Flow, Goals, Search, Want};
use crate::{
    Answer, Basis, Belief, Bindings, Cause, Key, Origin, Proof, Proofs, Rule, Strength, Sym, Term,
    deep, modal, sym,
};

/// How many calls may be in progress, one inside another.
const MAX_DEPTH: usize = 100_000;

#[derive(Default)]
pub(crate) struct Tables<'a> {
    all: Vec<Table<'a>>,
    by_goal: Distinct,
    /// The incomplete tables, oldest first.
    open: SmallVec<[usize; 8]>,
    /// The oldest table that the work in hand waits on.
    oldest_awaited: usize,
    /// Tables that have answers which a waiting call has not had.
    ready: ThinVec<usize>,
}

struct Table<'a> {
    goal: Term,
    answers: SmallVec<[Found; 1]>,
    /// The position of each answer's best version.
    best: Distinct,
    waiting: ThinVec<Waiting<'a>>,
    complete: bool,
    is_ready: bool,
    /// Whether its answers must be weighed against their rivals.
    is_contested: bool,
}

#[derive(Clone)]
struct Found {
    instance: Term,
    strength: Strength,
    proof: Option<Arc<Proof>>,
    /// If it gives its goal a number: how many derivations it has. A sum needs each of them.
    ways: u32,
    bettered: bool,
}

/// A branch that is suspended at a call.
struct Waiting<'a> {
    branch: Branch<'a>,
    call: Term,
    rest: Term,
    table: usize,
    head: Term,
    consumed: usize,
}

impl Tables<'_> {
    fn mark_ready(&mut self, table: usize) {
        let entry = &mut self.all[table];
        if !entry.waiting.is_empty() && !std::mem::replace(&mut entry.is_ready, true) {
            self.ready.push(table);
        }
    }

    /// Enters an answer, which a rule or given fact has derived in so many `ways`.
    fn add(
        &mut self,
        table: usize,
        instance: Term,
        (strength, ways): (Strength, u32),
        proof: impl FnOnce(&Term) -> Option<Proof>,
    ) {
        let Table { goal, answers, best, .. } = &mut self.all[table];
        let is_better =
            |found: Option<usize>| found.is_none_or(|known| answers[known].strength < strength);
        let found =
            best.find(&instance, answers.len(), |position| &answers[position].instance, is_better);
        let is_better = is_better(found);
        let ways = ways.saturating_add(found.map_or(0, |known| answers[known].ways));
        let ways = if ways > 1 && !gives_a_number(goal, &instance) { 1 } else { ways };
        if let Some(known) = found {
            (answers[known].ways, answers[known].bettered) = (ways, is_better);
        }
        if is_better {
            let proof = proof(&instance).map(Arc::new);
            answers.push(Found { proof, instance, strength, ways, bettered: false });
            self.mark_ready(table);
        }
    }
}

impl Table<'_> {
    /// Leaves each answer once, at its best strength, in the place where it was first found.
    fn finish(&mut self, is_in_a_cycle: bool) {
        (self.complete, self.waiting, self.best) = (true, ThinVec::new(), Distinct::default());
        if is_in_a_cycle {
            self.answers.iter_mut().for_each(|found| found.ways = 1);
        }
        if self.answers.iter().any(|found| found.bettered) {
            let mut places = FxHashMap::default();
            for found in std::mem::take(&mut self.answers) {
                match *places.entry(found.instance.clone()).or_insert(self.answers.len()) {
                    place if place < self.answers.len() => self.answers[place] = found,
                    _ => self.answers.push(found),
                }
            }
        }
    }
}

/// Whether an answer has a number where its goal has a variable.
fn gives_a_number(goal: &Term, answer: &Term) -> bool {
    match goal {
        Term::Var(_) if answer.args().is_empty() => answer.as_f64().is_some(),
        Term::Var(_) => deep(|| answer.args().iter().any(|part| gives_a_number(goal, part))),
        _ if goal.is_ground() || modal::is_modal(goal) => false,
        _ => deep(|| goal.args().iter().zip(answer.args()).any(|(a, b)| gives_a_number(a, b))),
    }
}

impl<'a> Search<'a> {
    /// Solves a literal through its table.
    pub(crate) fn call_tabled(
        &mut self,
        goal: &Term,
        rest: &Goals<'_>,
        branch: &mut Branch<'a>,
    ) -> Flow {
        let (variant, is_whole_query) = (branch.bindings.variant(goal), self.steps == 1);
        if variant.size() > Term::MAX_SIZE {
            return Err(branch.stop(Cause::TooLarge));
        }
        let Tables { by_goal, all, .. } = &mut self.tables;
        let table = match by_goal.find(
            &variant,
            all.len(),
            |table| &all[table].goal,
            |found| found.is_none(),
        ) {
            Some(table) => table,
            None if self.tables.open.len() >= MAX_DEPTH => {
                return Err(branch.stop(Cause::TooDeep(MAX_DEPTH)));
            }
            None => self.fill(variant)?,
        };
        if !self.tables.all[table].complete {
            return self.wait(table, goal, rest, branch);
        }
        // Where the call is the whole question, its answers need not be built or compared again.
        if is_whole_query
            && !self.view.explain
            && matches!(rest, Goals::Gather(template, Want::All | Want::Best) if *template == goal)
            && self.tables.all[table].answers.iter().all(|found| found.instance.is_ground())
        {
            let answer = |Found { instance, strength, .. }| Answer {
                instance,
                strength,
                proofs: Proofs::default(),
                ways: 1,
            };
            let answers = std::mem::take(&mut self.tables.all[table].answers);
            self.keep_all(answers.into_vec().into_iter().map(answer).collect());
            return self.step(branch);
        }
        (0..self.tables.all[table].answers.len())
            .try_for_each(|position| self.consume(table, position, goal, rest, branch))
    }

    fn consume(
        &mut self,
        table: usize,
        position: usize,
        goal: &Term,
        rest: &Goals<'_>,
        branch: &mut Branch<'a>,
    ) -> Flow {
        let Found { instance, strength, proof, ways, bettered } =
            self.tables.all[table].answers[position].clone();
        let take = |bindings: &mut Bindings| !bettered && bindings.unify_foreign(goal, &instance);
        let before = branch.ways;
        branch.ways = before.saturating_mul(ways.max(1));
        let flow = self.proceed(rest, branch, strength, take, |_, premises| premises.extend(proof));
        branch.ways = before;
        flow
    }

    fn wait(
        &mut self,
        table: usize,
        goal: &Term,
        mut rest: &Goals<'_>,
        branch: &Branch<'a>,
    ) -> Flow {
        let mut goals = Vec::new();
        while let Goals::Then(goal, further) = rest {
            goals.push((*goal).clone());
            rest = further;
        }
        let &Goals::Conclude(owner, head) = rest else {
            return Err(branch.stop(Cause::Unstratified(branch.bindings.resolve(goal))));
        };
        let (call, rest, head) = (goal.clone(), modal::conjoin(goals), head.clone());
        let tables = &mut self.tables;
        tables.all[table].waiting.push(Waiting {
            branch: branch.clone(),
            call,
            rest,
            table: owner,
            head,
            consumed: 0,
        });
        tables.oldest_awaited = tables.oldest_awaited.min(table);
        tables.mark_ready(table);
        Ok(())
    }

    /// Makes the table for a new call, and completes it unless it waits on an older one.
    fn fill(&mut self, goal: Term) -> Result<usize, Exit> {
        let is_contested =
            Key::of(&goal).is_some_and(|key| self.is_contested(key)) && !modal::is_modal(&goal);
        let tables = &mut self.tables;
        let (table, open, ready) = (tables.all.len(), tables.open.len(), tables.ready.len());
        let (answers, best, waiting, complete, is_ready) = Default::default();
        tables.all.reserve(if table == 0 { 8 } else { 1 });
        tables.all.push(Table {
            goal: goal.clone(),
            answers,
            best,
            waiting,
            complete,
            is_ready,
            is_contested,
        });
        tables.open.push(table);
        let outer = std::mem::replace(&mut tables.oldest_awaited, table);
        self.expand(table, &goal)?;
        while self.tables.oldest_awaited == table && self.tables.ready.len() > ready {
            let next = self.tables.ready.pop().expect("a table is ready");
            self.resume(next)?;
        }
        let tables = &mut self.tables;
        if tables.oldest_awaited == table {
            // Round a cycle there are endless derivations, so each answer counts once.
            let is_cycle = tables.open[open..].iter().any(|&it| !tables.all[it].waiting.is_empty());
            tables.open[open..].iter().for_each(|&done| tables.all[done].finish(is_cycle));
            tables.open.truncate(open);
            self.has_cycled_since |= is_cycle && self.has_passed_over;
        }
        tables.oldest_awaited = tables.oldest_awaited.min(outer);
        Ok(table)
    }

    /// Gives each call that waits on `table` the answers that it has not had.
    fn resume(&mut self, table: usize) -> Flow {
        let mut waiting = std::mem::take(&mut self.tables.all[table].waiting);
        for Waiting { branch, call, rest, table: owner, head, consumed } in &mut waiting {
            let conclude = Goals::Conclude(*owner, head);
            while *consumed < self.tables.all[table].answers.len() {
                self.consume(table, *consumed, call, &Goals::Then(rest, &conclude), branch)?;
                *consumed += 1;
            }
        }
        let entry = &mut self.tables.all[table];
        waiting.append(&mut entry.waiting);
        let behind = waiting.iter().any(|call| call.consumed < entry.answers.len());
        (entry.waiting, entry.is_ready) = (waiting, false);
        if behind {
            self.tables.mark_ready(table);
        }
        Ok(())
    }

    #[inline]
    fn rules_out(&mut self, table: usize, answer: &Term, strength: Strength) -> Result<bool, Exit> {
        Ok(self.is_defeated(answer)
            || self.tables.all[table].is_contested && self.is_beaten(answer, strength)?)
    }

    pub(crate) fn conclude(&mut self, table: usize, head: &Term, branch: &Branch<'a>) -> Flow {
        let (goal, strength, explain) =
            (&self.tables.all[table].goal, branch.strength, self.view.explain);
        let instance = if goal.is_ground() { goal.clone() } else { branch.resolve(head)? };
        let instance = if instance.is_ground() { instance } else { instance.canonical() };
        if self.rules_out(table, &instance, strength)? {
            return Ok(());
        }
        let ways = branch.rule.map_or(0, |_| branch.ways);
        self.tables.add(table, instance, (strength, ways), |claim| {
            let basis = || branch.rule.map_or(Basis::Meaning, |rule| Basis::Rule(rule.clone()));
            explain.then(|| Proof {
                claim: claim.clone(),
                strength,
                basis: basis(),
                premises: branch.premises.to_vec(),
            })
        });
        Ok(())
    }

    /// Tries everything that may answer `goal`: beliefs, then clauses as they were written, then the
    /// meaning of its operators.
    fn expand(&mut self, table: usize, goal: &Term) -> Flow {
        let (program, beliefs) = (self.view.program, self.view.beliefs);
        let Some(key) = Key::of(goal) else {
            let rows = program.facts.rows().chain(beliefs.facts.rows());
            rows.filter(|row| !row.outweighed)
                .try_for_each(|row| self.use_fact(table, goal, &row.belief))?;
            let mut rules: Vec<&Arc<Rule>> = program.rules.values().flatten().collect();
            rules.sort_by_key(|rule| (&rule.place, &rule.head));
            return rules.into_iter().try_for_each(|rule| self.use_rule(table, goal, rule));
        };
        let is_disjunction = key == Key::disjunction();
        let [given, believed] = self.relations(key).map(|relation| {
            let known =
                modal::atom(goal).0.args().iter().map(|arg| (!is_disjunction).then_some(arg));
            let rows =
                relation.map(|it| it.candidates(known).map(|place| (place, &it.rows()[place])));
            rows.into_iter().flatten()
        });
        for (_, row) in believed {
            // What is outweighed may stand again, if what outweighs it falls.
            if self.sees(row)
                || self.tables.all[table].is_contested && !modal::is_modal(&row.belief.fact)
            {
                self.use_fact(table, goal, &row.belief)?;
            }
        }
        let mut given = given.peekable();
        for rule in program.rules(key).iter().filter(|rule| !cannot_give(&rule.head, goal)) {
            while let Some((_, row)) = given.next_if(|&(place, _)| place < rule.facts_before) {
                self.use_fact(table, goal, &row.belief)?;
            }
            self.use_rule(table, goal, rule)?;
        }
        given.try_for_each(|(_, row)| self.use_fact(table, goal, &row.belief))?;
        for way in modal::sufficient(goal, beliefs.owner(), goal.variables()) {
            let mut branch = Branch::new(Bindings::new(goal.variables() + 1), None);
            self.solve(&Goals::Then(&way, &Goals::Conclude(table, goal)), &mut branch)?;
        }
        let disjunctions = self.disjunctions.into_iter().flatten();
        for row in disjunctions.flat_map(|relation| relation.rows()) {
            self.use_disjunction(table, goal, &row.belief)?;
        }
        Ok(())
    }

    /// Runs `then` on each branch in which `held` gives `wanted`.
    fn matching(
        &mut self,
        mut branch: Branch<'a>,
        held: &Term,
        wanted: &Term,
        mut then: impl FnMut(&mut Self, &mut Branch<'a>) -> Flow,
    ) -> Flow {
        self.step(&branch)?;
        if !modal::is_modal(held) && !modal::is_modal(wanted) && held.name() != Some(sym!(";")) {
            return if branch.bindings.unify(held, wanted) {
                then(self, &mut branch)
            } else {
                Ok(())
            };
        }
        for bindings in Entailment::ways(
            self.view.program,
            self.view.beliefs.owner(),
            &mut branch.bindings,
            held,
            wanted,
        ) {
            branch.bindings = bindings;
            then(self, &mut branch)?;
        }
        Ok(())
    }

    fn use_fact(&mut self, table: usize, goal: &Term, belief: &Belief) -> Flow {
        let Table { answers, is_contested, .. } = &self.tables.all[table];
        // Many agents may have told of one fact.
        let adds_nothing = goal.is_ground()
            && !is_contested
            && answers.last().is_some_and(|known| known.strength >= belief.strength);
        if adds_nothing || cannot_give(&belief.fact, goal) {
            return Ok(());
        }
        let mut bindings = Bindings::new(goal.variables());
        let held = bindings.import(&belief.fact);
        let (strength, explain) = (belief.strength, self.view.explain);
        self.matching(Branch::new(bindings, None), &held, goal, |search, branch| {
            let instance = branch.resolve(goal)?.canonical();
            if search.rules_out(table, &instance, strength)? {
                return Ok(());
            }
            // A belief that the rules also give is the same amount, heard of or seen.
            let ways = u32::from(belief.origin == Origin::Given);
            search.tables.add(table, instance, (strength, ways), |claim| {
                explain.then(|| Proof {
                    claim: claim.clone(),
                    strength,
                    basis: Basis::Fact(belief.clone()),
                    premises: Vec::new(),
                })
            });
            Ok(())
        })
    }

    fn use_rule(&mut self, table: usize, goal: &Term, rule: &'a Arc<Rule>) -> Flow {
        if is_flat(goal) && !modal::is_modal(&rule.head) && rule.head.name() == goal.name() {
            // The goal's own variables have nothing to add, so the head itself is the answer.
            let bindings = Bindings::new(rule.head.variables().max(rule.body.variables()));
            let mut branch = Branch::new(bindings, Some(rule));
            self.step(&branch)?;
            if !branch.bindings.match_given(&rule.head, goal) {
                return Ok(());
            }
            return self
                .solve(&Goals::Then(&rule.body, &Goals::Conclude(table, &rule.head)), &mut branch);
        }
        let mut bindings = Bindings::new(rule.head.variables().max(rule.body.variables()));
        let goal = bindings.import(goal);
        self.matching(Branch::new(bindings, Some(rule)), &rule.head, &goal, |search, branch| {
            search.solve(&Goals::Then(&rule.body, &Goals::Conclude(table, &goal)), branch)
        })
    }

    /// A disjunction gives any one of its parts once all the others are believed false.
    fn use_disjunction(&mut self, table: usize, goal: &Term, belief: &Belief) -> Flow {
        let mut bindings = Bindings::new(goal.variables());
        let held = bindings.import(&belief.fact);
        if modal::without_eventually(&held) != held {
            return Ok(());
        }
        let parts = modal::core(&held).operands(sym!(";"));
        for (chosen, &part) in parts.iter().enumerate() {
            let others = parts.iter().enumerate().filter(|&(other, _)| other != chosen);
            let denials = modal::conjoin(
                others.map(|(_, other)| modal::with_core(&held, modal::negate(other))),
            );
            let mut branch = Branch::new(bindings.clone(), None);
            branch.strength = belief.strength;
            let basis = Basis::Fact(belief.clone());
            branch.premises.push(Arc::new(Proof {
                claim: belief.fact.clone(),
                strength: belief.strength,
                basis,
                premises: Vec::new(),
            }));
            for literal in part.operands(sym!(",")) {
                self.matching(
                    branch.clone(),
                    &modal::with_core(&held, literal.clone()),
                    goal,
                    |search, branch| {
                        search.solve(&Goals::Then(&denials, &Goals::Conclude(table, goal)), branch)
                    },
                )?;
            }
        }
        Ok(())
    }
}

/// Whether a canonical goal is a plain predicate, each of whose arguments is ground or a variable of its own.
fn is_flat(goal: &Term) -> bool {
    let mut fresh = 0..;
    goal.name().is_some_and(|name| name.word().is_none())
        && goal.args().iter().all(|arg| match *arg {
            Term::Var(n) => fresh.next() == Some(n),
            _ => arg.is_ground(),
        })
}

/// Whether a glance shows that a fact or a rule's head is of no use to a goal.
#[inline]
pub(crate) fn cannot_give(held: &Term, wanted: &Term) -> bool {
    let is_plain = |name: Sym| name.word().is_none();
    let is_alike = |held: &Term, wanted: &Term| {
        held.name() == wanted.name() && held.name().is_some_and(is_plain)
    };
    if is_alike(held, wanted) {
        return Bindings::clash(held, wanted);
    }
    // Whatever modal operators entail, the atoms within them must unify.
    let (held, wanted) = (modal::atom(held).0, modal::atom(wanted).0);
    is_alike(held, wanted) && Bindings::clash(held, wanted)
}
