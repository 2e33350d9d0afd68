//! The ground truth, as facts. Only physics, sensors, events and measures read it.

use std::collections::{BTreeMap, BTreeSet};

use bevy_ecs::prelude::Resource;
use consa_logic::{
    Belief, BeliefBase, Bindings, Change, Checkpoint, Frame, Key, Oracle, Origin, Reasoner, Stop,
    Sym, Term, Topics, modal, sym, term,
};
use consa_mind::{Logic, Note, Outcome, Quantity, word};

use crate::world::bodies::Bodies;
use crate::world::domain::Blueprint;
use crate::world::event::{Event, What};

/// The domain's state and the episode's history. Here the world is closed: `~p` means that `p`
/// is not a fact.
#[derive(Resource, Clone)]
pub struct Truth {
    pub(crate) facts: BeliefBase,
    /// The changes that a log has yet to show, if one is kept.
    pub(crate) unlogged: Option<Vec<Change>>,
    /// The predicates whose changes the senses take one by one, and the facts of those that have come or gone since they did.
    pub(crate) watched: Topics,
    pub(crate) unsensed: BTreeSet<Term>,
    /// Where things are, if goals can ask that.
    pub bodies: Option<Bodies>,
    /// Whether what is stated will be taken back.
    is_supposing: bool,
    /// How many times each end in the history has been come to, and not withdrawn.
    ends: BTreeMap<Term, i32>,
}

impl Default for Truth {
    fn default() -> Self {
        Self {
            facts: BeliefBase::new(sym!("the world")),
            unlogged: None,
            watched: Topics::NONE,
            unsensed: BTreeSet::new(),
            bodies: None,
            is_supposing: false,
            ends: BTreeMap::new(),
        }
    }
}

/// Counts that would be too many to keep as a fact for each.
#[derive(Resource, Clone, Default)]
pub(crate) struct Tallies {
    /// Summed over agents: the frames in which one was in breach of a role constraint.
    pub(crate) frames_in_breach: u64,
    /// For each team plan: how many instances of it a team has ended as achieved.
    pub(crate) times_achieved: BTreeMap<Term, u64>,
}

/// The goal with `\+` in place of each `~` that stands where a goal does.
pub(crate) fn closed(goal: &Term) -> Term {
    match (goal.name().map(|name| name.as_str()), goal.args()) {
        (Some("~"), [denied]) => term!("\\+", closed(denied)),
        (Some("," | ";" | "->" | "\\+" | "not" | "forall"), _)
        | (Some("once" | "call" | "ignore"), [_]) => goal.map_args(closed),
        (Some(name @ "^"), [free, inner]) => {
            Term::new(Sym::new(name), [free.clone(), closed(inner)])
        }
        (Some(name @ ("findall" | "aggregate_all" | "bagof" | "setof")), [item, inner, all]) => {
            Term::new(Sym::new(name), [item.clone(), closed(inner), all.clone()])
        }
        _ => goal.clone(),
    }
}

impl Truth {
    /// Makes a literal so.
    pub fn state(&mut self, setup: &Blueprint, literal: &Term) {
        match literal.split(sym!("~")) {
            Some([pattern]) => self.facts.withdraw(&setup.library.program, pattern, |_| true),
            // A fact that is in view never lapses.
            None => self.facts.believe(
                &setup.library.program,
                Belief {
                    in_view: true,
                    ..Belief::new(literal.clone(), Origin::Perceived, Frame(0))
                },
            ),
        }
        if self.is_supposing {
            return;
        }
        for change in self.facts.take_changes() {
            if let Change::Gained(Belief { fact, .. }) | Change::Dropped(Belief { fact, .. }) =
                &change
                && Key::of(fact).is_some_and(|key| self.watched.has(key))
            {
                self.unsensed.insert(fact.clone());
            }
            if let Some(kept) = &mut self.unlogged {
                kept.push(change);
            }
        }
    }

    /// From here on, what is stated can be taken back by [`Self::retract_to`].
    pub(crate) fn suppose(&mut self) -> Checkpoint {
        self.is_supposing = true;
        self.facts.checkpoint()
    }

    pub(crate) fn retract_to(&mut self, setup: &Blueprint, before: Checkpoint) {
        self.facts.roll_back(&setup.library.program, before);
        self.is_supposing = false;
    }

    /// Makes a literal so, if any of the world's goals reads its predicate.
    pub fn state_if_read(&mut self, setup: &Blueprint, literal: &Term) {
        if Key::of(literal).is_some_and(|key| setup.library.read.contains(&key.positive())) {
            self.state(setup, literal);
        }
    }

    pub(crate) fn reasoner<'a>(&'a self, setup: &'a Blueprint, now: Frame) -> Reasoner<'a> {
        let oracle = self.bodies.as_ref().map(|bodies| bodies as &dyn Oracle);
        Reasoner { oracle, ..Reasoner::new(&setup.library.program, &self.facts, now) }
    }

    /// All that has changed since the last call.
    pub(crate) fn take_topics(&mut self) -> Topics {
        let have_moved =
            self.bodies.as_mut().is_some_and(|it| std::mem::take(&mut it.have_changed));
        let moved = if have_moved { Topics::of(word::position::key()) } else { Topics::NONE };
        self.facts.take_topics() | moved
    }

    /// The variables of a goal, as each of its answers binds them, with that answer.
    pub(crate) fn bind_all(
        &self,
        setup: &Blueprint,
        goal: &Logic,
        env: &Bindings,
        now: Frame,
    ) -> Result<Vec<(Term, Bindings)>, Stop> {
        let asked = closed(&env.resolve(&goal.term));
        let answers =
            self.reasoner(setup, now).all(&asked, &asked).map_err(|it| goal.locate(it))?;
        let bound = answers.into_iter().map(|answer| {
            let mut env = env.clone();
            env.unify_foreign(&asked, &answer.instance);
            (answer.instance.canonical(), env)
        });
        Ok(bound.collect())
    }

    /// The value of a quantity, unless its goal has no answer.
    pub(crate) fn figure(
        &self,
        setup: &Blueprint,
        quantity: &Quantity,
        env: &Bindings,
        now: Frame,
    ) -> Result<Option<f64>, Stop> {
        let given =
            Logic { term: closed(&quantity.given.term), place: quantity.given.place.clone() };
        Quantity { value: quantity.value.clone(), given }.value(self.reasoner(setup, now), env)
    }

    /// Binds the variables of a goal to its strongest answer, if it has one.
    ///
    /// # Errors
    /// Runaway reasoning or bad arithmetic.
    pub fn bind(
        &self,
        setup: &Blueprint,
        goal: &Logic,
        env: &mut Bindings,
        now: Frame,
    ) -> Result<bool, Stop> {
        Logic { term: closed(&goal.term), place: goal.place.clone() }
            .bind(self.reasoner(setup, now), env)
    }

    /// The first part of a goal that fails, with what is so in its place.
    pub(crate) fn shortfall(
        &self,
        setup: &Blueprint,
        goal: &Term,
        now: Frame,
    ) -> Option<(Term, Vec<Term>)> {
        let (reasoner, mut env) = (self.reasoner(setup, now), Bindings::new(goal.variables()));
        let (goal, parts) = (closed(goal), goal.operands(sym!(",")).len());
        let conjuncts = goal.operands(sym!(","));
        let so_far = |count| modal::conjoin(conjuncts[..count].iter().copied().cloned());
        let failing = (0..parts).find(|&part| reasoner.holds(&so_far(part + 1)) == Ok(false))?;
        let before = so_far(failing);
        env.unify_foreign(&before, &reasoner.best(&before, &before).ok()??.instance);
        let part = env.resolve(conjuncts[failing]);
        let instances = |pattern: Term| {
            let answers =
                reasoner.all(&pattern, &pattern).ok().filter(|found| !found.is_empty())?;
            Some(answers.into_iter().take(5).map(|answer| answer.instance).collect())
        };
        let found = match (part.split(sym!("\\+")), Key::of(&part)) {
            (Some([unwanted]), _) => instances(unwanted.clone()),
            // Ever more of its last arguments are left open.
            (_, Some(key))
                if !setup.library.program.computes(key) && part.name() == Some(key.name) =>
            {
                (0..key.arity).rev().find_map(|kept| {
                    let args = (0..key.arity).zip(part.args()).map(|(n, arg)| {
                        if n < kept { arg.clone() } else { Term::Var(part.variables() + n) }
                    });
                    instances(Term::new(key.name, args))
                })
            }
            _ => None,
        };
        Some((part.canonical(), found.unwrap_or_default()))
    }

    /// An end leaves the history once all who held it have withdrawn it.
    fn count_ends(
        &mut self,
        setup: &Blueprint,
        event: &Event,
        (plan, outcome): (&Term, Outcome),
        change: i32,
    ) {
        let (Some(agent), Some(name)) = (event.agent, outcome.term().name()) else { return };
        let own = setup
            .history
            .contains(&word::ended::name())
            .then(|| Term::new(word::ended::name(), [agent.into(), plan.clone(), outcome.term()]));
        let shared = setup.history.contains(&name).then(|| Term::new(name, [plan.clone()]));
        for fact in own.into_iter().chain(shared) {
            let holders = self.ends.entry(fact.clone()).or_default();
            *holders += change;
            if *holders == 0 {
                self.state_if_read(setup, &term!("~", fact));
            }
        }
    }

    /// Adds an event to the history.
    pub(crate) fn chronicle(&mut self, setup: &Blueprint, event: &Event) {
        let agent = event.agent.map_or_else(|| term!("nobody"), Term::from);
        // A fact is built only if its predicate is read.
        macro_rules! state {
            ($name:expr, $($arg:expr),+) => {
                if setup.history.contains(&$name) {
                    self.state_if_read(setup, &Term::new($name, [$(Term::from($arg)),+]));
                }
            };
        }
        let name_of =
            |outcome: &Outcome| -> Sym { outcome.term().name().expect("an outcome is an atom") };
        match &event.what {
            What::Lost { .. } => {
                self.state_if_read(setup, &term!("~", term!("alive", &agent)));
                state!(word::lost::name(), agent);
            }
            What::Said { utterance, .. } => {
                state!(sym!("said"), agent, utterance.name(), utterance.content())
            }
            What::Acted { action } => state!(word::acted::name(), agent, action),
            What::Happened { fact } => state!(sym!("happened"), fact),
            What::Mind(Note::Committed { plan, .. }) => state!(sym!("committed"), agent, plan),
            What::Mind(Note::Ended { plan, outcome, .. }) => {
                state!(word::ended::name(), agent, plan, outcome.term());
                state!(name_of(outcome), plan);
                self.count_ends(setup, event, (plan, *outcome), 1);
            }
            What::Mind(Note::Withdrawn { plan, outcome, .. }) => {
                self.count_ends(setup, event, (plan, *outcome), -1)
            }
            What::Mind(Note::Dropped { intention, outcome, .. }) => {
                state!(name_of(outcome), intention)
            }
            What::Mind(Note::Took { role, .. }) => state!(sym!("took"), agent, role),
            What::Mind(Note::Repaired { role, .. }) => state!(sym!("repaired"), role),
            What::Mind(Note::Succeeded { .. }) => state!(sym!("succeeded"), agent),
            What::Mind(Note::Recruited { role, recruit, .. }) => {
                state!(sym!("repaired"), role);
                state!(sym!("recruited"), *recruit, role);
            }
            What::Mind(Note::Formed { job, initiator, team, plan, .. }) => {
                state!(word::formed::name(), job, initiator, team, plan)
            }
            What::Mind(Note::Closed { auction, outcome, bids, .. }) => {
                state!(sym!("auctioned"), auction, outcome, *bids)
            }
            _ => {}
        }
    }
}
