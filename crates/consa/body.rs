//! A host's side of an agent: its sensors, its place and its actions.

use bevy_ecs::prelude::{Entity, World};
use consa_engine::{Agents, Hosted, Id, Log, Percept, Percepts, Position, Setup, Skill};
use consa_logic::{Bindings, Frame, Strength};

use crate::{Error, Term};

/// What a program tells one agent, and does for it. All that is told takes effect in the next frame.
///
/// A percept that the world neither declares nor reads is left out, with an [`Error`].
#[derive(Clone, Debug, Default)]
#[cfg_attr(feature = "bevy_0_20", derive(bevy_ecs::component::Component))]
pub struct Body {
    readings: Vec<Reading>,
    moved_to: Option<[f64; 2]>,
    actions: Vec<Action>,
}

#[derive(Clone, Debug)]
enum Reading {
    Glimpse(Term),
    InView(Term),
    Gone(Term),
}

/// An action that an agent has begun. It lasts until it is ended here, or its agent gives it up.
#[derive(Clone, Debug)]
pub struct Action {
    term: Term,
    skill: Skill,
    result: Option<Result<Term, Term>>,
}

impl Body {
    /// The agent perceives that a fact is so now. `~fact` says that it is not.
    pub fn perceive(&mut self, fact: Term) {
        self.readings.push(Reading::Glimpse(fact));
    }

    /// The agent has a fact in view, and will be told when that changes. Until then it never lapses,
    /// and outweighs hearsay of the same strength.
    pub fn keep_in_view(&mut self, fact: Term) {
        self.readings.push(Reading::InView(fact));
    }

    /// Whatever the agent perceived that matches this pattern is no longer known to be so.
    pub fn lose_sight_of(&mut self, pattern: Term) {
        self.readings.push(Reading::Gone(pattern));
    }

    /// Where the agent is, in metres, for spacing constraints, `radio.range` and jamming. A point that is
    /// not finite leaves it where it was.
    pub fn place(&mut self, point: [f64; 2]) {
        self.moved_to =
            Some(point).filter(|point| point.iter().all(|axis| axis.is_finite())).or(self.moved_to);
    }

    /// The actions under way after the last frame, oldest first.
    pub fn actions(&self) -> &[Action] {
        &self.actions
    }

    /// The same, in order to end them.
    pub fn actions_mut(&mut self) -> &mut [Action] {
        &mut self.actions
    }

    /// Whether anything has been told since the last frame.
    pub(crate) fn has_news(&self) -> bool {
        !self.readings.is_empty()
            || self.moved_to.is_some()
            || self.actions.iter().any(|action| action.result.is_some())
    }

    /// Hands the engine what has been told since the last frame, and gives what was wrong with it.
    pub(crate) fn tell(&mut self, world: &mut World, entity: Entity) -> Vec<Error> {
        let (now, setup): (Frame, Setup) =
            (world.resource::<Log>().now + 1, world.resource::<Setup>().clone());
        let Some(&Id(id)) = world.get(entity) else { return Vec::new() };
        let (name, mut errors) = (world.resource::<Agents>().name(id), Vec::new());
        let mut agent = world.entity_mut(entity);
        if let Some(point) = self.moved_to.take() {
            agent.insert(Position(point));
        }
        for reading in self.readings.drain(..) {
            let (Reading::Glimpse(fact) | Reading::InView(fact) | Reading::Gone(fact)) = &reading;
            if let Err((problem, help)) =
                setup.check_fact(&fact.0, matches!(reading, Reading::Gone(_)), "percepts")
            {
                errors.push(Error::slip(
                    format_args!("{name} cannot perceive `{fact}`: {problem}"),
                    help,
                ));
            } else if let Some(mut percepts) = agent.get_mut::<Percepts>() {
                percepts.0.push(match reading {
                    Reading::Glimpse(fact) => Percept::glimpse(fact.0, now),
                    Reading::InView(fact) => Percept::in_view(fact.0, Strength::Medium, now),
                    Reading::Gone(pattern) => Percept::Gone(pattern.0),
                });
            }
        }
        for Action { term, skill, result } in &mut self.actions {
            match result.take() {
                Some(Ok(done)) if !Bindings::can_unify(&term.0, &done.0) => {
                    errors.push(Error::slip(
                        format_args!("{name} cannot have done `{term}` as `{done}`"),
                        "give the whole action, with values in place of its variables",
                    ))
                }
                Some(result) => {
                    let result = result.map(|done| done.0).map_err(|cause| cause.0);
                    world.resource_mut::<Hosted>().results.push((id, skill.clone(), result));
                }
                None => {}
            }
        }
        errors
    }

    /// Whether it lists these very skills.
    #[cfg(feature = "bevy_0_20")]
    pub(crate) fn shows(&self, skills: &[Skill]) -> bool {
        self.actions.len() == skills.len()
            && self.actions.iter().zip(skills).all(|(action, skill)| action.skill.is(skill))
    }

    pub(crate) fn show(&mut self, skills: &[Skill]) {
        let action = |skill: &Skill| Action {
            term: Term(skill.action.clone()),
            skill: skill.clone(),
            result: None,
        };
        self.actions = skills.iter().map(action).collect();
    }
}

impl Action {
    /// The action, with its arguments.
    pub fn term(&self) -> &Term {
        &self.term
    }

    /// The frame in which it began.
    pub fn started(&self) -> u32 {
        self.skill.started.0
    }

    /// Ends it as done.
    pub fn succeed(&mut self) {
        self.succeed_as(self.term.clone());
    }

    /// Ends it as done, with values for any of its variables: `find(_)` as `find(key)`. Any other term
    /// is an [`Error`], and the action goes on.
    pub fn succeed_as(&mut self, done: Term) {
        self.result = Some(Ok(done));
    }

    /// Ends it as failed, for this reason.
    pub fn fail(&mut self, cause: Term) {
        self.result = Some(Err(cause));
    }
}
