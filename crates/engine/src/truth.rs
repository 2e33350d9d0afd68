//! The ground truth, as facts. Only physics, sensors, events and measures read it.

use bevy_ecs::prelude::{Mut, Resource, World};
use consa_logic::{
    Belief, BeliefBase, Bindings, Change, Checkpoint, Frame, Key, Origin, Reasoner, Stop, Term,
    sym, term,
};
use consa_mind::{Logic, Note};

use crate::load::Blueprint;
use crate::{Agents, Beliefs, Event, Setup, What};

/// The predicates that state what has happened. Each is kept only if the world reads it.
pub(crate) const HISTORY: [(&str, u32); 20] = [
    ("episode", 1),
    ("drawn", 2),
    ("alive", 1),
    ("lost", 1),
    ("said", 3),
    ("acted", 2),
    ("committed", 2),
    ("ended", 3),
    ("achieved", 1),
    ("unachievable", 1),
    ("irrelevant", 1),
    ("took", 2),
    ("repaired", 1),
    ("succeeded", 1),
    ("recruited", 2),
    ("formed", 4),
    ("auctioned", 3),
    ("happened", 1),
    ("believes", 2),
    ("measure", 2),
];

/// The domain's state and the episode's history. Here the world is closed: `~p` means that `p`
/// is not a fact.
#[derive(Resource)]
pub struct Truth {
    pub(crate) facts: BeliefBase,
    /// The changes that a log has yet to show, if one is kept.
    pub(crate) unlogged: Option<Vec<Change>>,
    /// Whether what is stated will be taken back.
    is_supposing: bool,
}

impl Default for Truth {
    fn default() -> Self {
        Self { facts: BeliefBase::new(sym!("the world")), unlogged: None, is_supposing: false }
    }
}

/// States what frames do not keep up to date: the domain's figures, and what agents believe.
pub(crate) fn survey(world: &mut World) {
    let setup = world.resource::<Setup>().clone();
    setup.domain.conclude(world);
    if !setup.library.read.contains(&Key::new(sym!("believes"), 2)) {
        return;
    }
    world.resource_scope(|world, mut truth: Mut<'_, Truth>| {
        truth.state(&setup, &term!("~", term!("believes", Term::Var(0), Term::Var(1))));
        let agents = world.resource::<Agents>().all();
        for Beliefs(beliefs) in agents.filter_map(|(_, entity)| world.get(entity)) {
            for belief in beliefs.iter() {
                truth.state(&setup, &term!("believes", beliefs.owner(), &belief.fact));
            }
        }
    });
}

/// The goal with `\+` in place of each `~` that stands where a goal does.
pub(crate) fn closed(goal: &Term) -> Term {
    match (goal.name().map(|name| name.as_str()), goal.args()) {
        (Some("~"), [denied]) => term!("\\+", closed(denied)),
        (Some("," | ";" | "->" | "\\+" | "forall"), _) => goal.map_args(closed),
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
        match &mut self.unlogged {
            _ if self.is_supposing => {}
            Some(kept) => kept.extend(self.facts.take_changes()),
            None => self.facts.take_changes().for_each(drop),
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
        Reasoner::new(&setup.library.program, &self.facts, now)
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

    /// Adds an event to the history.
    pub(crate) fn chronicle(&mut self, setup: &Blueprint, event: &Event) {
        let agent = || event.agent.map_or_else(|| term!("nobody"), Term::from);
        let outcome_of = |outcome: consa_mind::Outcome, plan: &Term| {
            Term::new(outcome.term().name().expect("an outcome is an atom"), [plan.clone()])
        };
        let facts = match &event.what {
            What::Lost { .. } => {
                [Some(term!("~", term!("alive", agent()))), Some(term!("lost", agent()))]
            }
            What::Said { utterance, .. } => {
                [Some(term!("said", agent(), utterance.name(), utterance.content())), None]
            }
            What::Acted { action } => [Some(term!("acted", agent(), action)), None],
            What::Happened { fact } => [Some(term!("happened", fact)), None],
            What::Mind(Note::Committed { plan, .. }) => {
                [Some(term!("committed", agent(), plan)), None]
            }
            What::Mind(Note::Ended { plan, outcome, .. }) => [
                Some(term!("ended", agent(), plan, outcome.term())),
                Some(outcome_of(*outcome, plan)),
            ],
            What::Mind(Note::Dropped { intention, outcome, .. }) => {
                [Some(outcome_of(*outcome, intention)), None]
            }
            What::Mind(Note::Took { role, .. }) => [Some(term!("took", agent(), role)), None],
            What::Mind(Note::Repaired { role, .. }) => [Some(term!("repaired", role)), None],
            What::Mind(Note::Succeeded { .. }) => [Some(term!("succeeded", agent())), None],
            What::Mind(Note::Recruited { role, recruit, .. }) => {
                [Some(term!("repaired", role)), Some(term!("recruited", *recruit, role))]
            }
            What::Mind(Note::Formed { job, initiator, team, plan, .. }) => {
                [Some(term!("formed", job, initiator, team, plan)), None]
            }
            What::Mind(Note::Closed { auction, outcome, bids, .. }) => {
                [Some(term!("auctioned", auction, outcome, *bids)), None]
            }
            _ => return,
        };
        facts.iter().flatten().for_each(|fact| self.state_if_read(setup, fact));
    }
}
