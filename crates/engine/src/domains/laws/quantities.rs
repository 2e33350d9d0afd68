//! Quantities: numbers in the state that change by themselves, such as charge or health.

use std::sync::Arc;

use bevy_ecs::prelude::*;
use consa_load::{Loader, Text};
use consa_logic::{Bindings, Cause, Frame, Key, Stop, Sym, Term, Topics, Variables, is_reserved};
use consa_mind::{Logic, Quantity};
use itertools::Itertools;
use serde::Deserialize;
use serde_json::{Value, json};

use crate::world::event::Log;
use crate::world::scene::Scene;
use crate::world::setup::{Halt, Setup};
use crate::world::truth::Truth;

const VAST: f64 = 1e12;

/// An entry of `quantities`.
#[derive(Deserialize)]
#[serde(rename = "Quantity", deny_unknown_fields)]
pub struct QuantityFile {
    fact: Text,
    when: Option<Text>,
    starts: Option<Text>,
    least: Option<Text>,
    most: Option<Text>,
    rate: Option<Text>,
    grain: Option<Text>,
}

/// One quantity. The last argument of each of its facts is a level.
pub(super) struct Level {
    key: Key,
    fact: Logic,
    /// What has it from the start.
    when: Option<Logic>,
    starts: Option<Quantity>,
    least: f64,
    most: Option<f64>,
    /// What is added in each frame.
    rate: Option<Quantity>,
    /// By how much it changes before it is reported, if some goal may turn on any change.
    pub(super) grain: f64,
    variables: u32,
}

#[derive(Resource, Clone)]
pub(super) struct Levels {
    all: Arc<[Level]>,
    /// All that their rates depend on.
    topics: Topics,
    /// Whether none changed in the last frame.
    pub(super) are_still: bool,
}

/// What has changed in the world since the senses last looked.
#[derive(Resource, Clone, Default)]
pub(in crate::domains) struct Changed(pub(in crate::domains) Topics);

fn level_of(fact: &Term) -> Option<f64> {
    fact.args().last()?.as_f64()
}

/// A fact with another last argument.
pub(super) fn with_value(fact: &Term, value: Term) -> Term {
    let (name, args) = (fact.name().expect("a fact has a name"), fact.args());
    Term::new(name, Vec::from_iter(args[..args.len() - 1].iter().cloned().chain([value])))
}

impl Level {
    pub(super) fn compile(file: &QuantityFile, loader: &mut Loader) -> Option<Self> {
        let mut variables = Variables::default();
        let fact = loader.term(&file.fact, &mut variables);
        let is_open = matches!(fact.term.args().last(), Some(Term::Var(_)));
        let is_fit = |&key: &Key| is_open && !key.negative && !is_reserved(key);
        let Some(key) = Key::of(&fact.term).filter(is_fit) else {
            let help = "write it as in `charge(Drone, Level)`";
            loader.error(&file.fact, "a quantity is a fact whose last argument is its level", help);
            return None;
        };
        if loader.is_gauged(key) {
            let help = "give it one entry, and let its `rate` tell the cases apart";
            loader.error(&file.fact, format!("`{key}` already changes by degrees"), help);
        }
        loader.gauge(key);
        loader.state.insert(key);
        let owners = variables.0.len();
        let rate = file.rate.as_ref().map(|text| loader.quantity(text, &mut variables));
        loader.warn_of_strangers(file.rate.as_ref(), &variables, owners);
        let when = loader.condition(file.when.as_ref(), &mut variables);
        let least = file.least.as_ref().map_or(0.0, |text| loader.number(text, -VAST..=VAST));
        let most = file.most.as_ref().map(|text| loader.number(text, least..=VAST).max(least));
        let limits = least..=most.unwrap_or(VAST);
        let starts = file.starts.as_ref().map(|text| loader.within(text, &mut variables, limits));
        let grain = file.grain.as_ref().map(|text| loader.number(text, 0.0..=VAST));
        let grain = grain.unwrap_or(most.map_or(1.0, |most| (most - least) / 100.0));
        let variables = variables.0.len() as u32;
        Some(Self { key, fact, when, starts, least, most, rate, grain, variables })
    }

    /// Warns if nothing gives it to anything. `stated` are the predicates of the state and of effects.
    pub(super) fn warn_if_unowned(&self, stated: &[Key], loader: &mut Loader) {
        let is_open = !with_value(&self.fact.term, Term::Int(0)).is_ground();
        if is_open && self.when.is_none() && !stated.contains(&self.key) {
            let message = format!("nothing has the quantity `{}` at the start", self.key);
            let help = "say what has it, as in `when: \"agent(Robot)\"`, or give it in the `state`";
            loader.warn(self.fact.place.clone(), message, help);
        }
    }

    /// A fact of it, with a level within its limits. Sums of tenths must come to round numbers.
    fn at(&self, fact: &Term, level: f64) -> Term {
        let level = level.clamp(self.least, self.most.unwrap_or(VAST));
        with_value(fact, ((level * 1e9).round() / 1e9).into())
    }

    fn fill(&self, setup: &Setup, truth: &mut Truth) -> Result<(), Stop> {
        let (blank, start) = (Bindings::new(self.variables), Frame(0));
        let owners = match &self.when {
            Some(when) => truth.bind_all(setup, when, &blank, start)?,
            None => vec![(self.fact.term.clone(), blank)],
        };
        for (_, env) in owners {
            let fact = env.resolve(&self.fact.term);
            if !with_value(&fact, Term::Int(0)).is_ground() {
                let unbound = || self.fact.locate(Cause::Unbound("a quantity".to_owned()).into());
                return self.when.as_ref().map_or(Ok(()), |_| Err(unbound()));
            } else if !truth.reasoner(setup, start).holds(&fact)? {
                let level = self.starts.as_ref().map(|it| truth.figure(setup, it, &env, start));
                let level = level.transpose()?.flatten().or(self.most).unwrap_or(self.least);
                truth.state(setup, &self.at(&fact, level));
            }
        }
        Ok(())
    }

    /// Adds those of its facts that a frame changes, as they then are.
    fn step(
        &self,
        (setup, truth): (&Setup, &Truth),
        now: Frame,
        changed: &mut Vec<Term>,
    ) -> Result<(), Stop> {
        let Some(rate) = &self.rate else { return Ok(()) };
        for fact in truth.facts.of(self.key).map(|belief| &belief.fact) {
            let mut env = Bindings::new(self.variables);
            if let Some(level) = level_of(fact).filter(|_| env.unify(&self.fact.term, fact)) {
                let rate = truth.figure(setup, rate, &env, now)?.unwrap_or_default();
                changed.extend(Some(self.at(fact, level + rate)).filter(|next| next != fact));
            }
        }
        Ok(())
    }

    pub(super) fn stage(&self) -> Value {
        json!({"name": self.key.name, "least": self.least, "most": self.most})
    }

    /// Each level is a row, by what it is the level of.
    pub(super) fn show(&self, truth: &Truth, scene: &mut Scene) {
        let layer = Sym::new(&format!("level of {}", self.key.name));
        for fact in truth.facts.of(self.key).map(|belief| &belief.fact) {
            let owner = fact.args()[..fact.args().len() - 1].iter().join(", ");
            scene.put(layer, Sym::new(&owner), level_of(fact).as_slice());
        }
    }
}

impl Levels {
    pub(super) fn of(all: &Arc<[Level]>, setup: &Setup) -> Self {
        let rates = all.iter().filter_map(|level| Some((level.key, level.rate.as_ref()?)));
        let topics = rates.fold(Topics::NONE, |topics, (key, rate)| {
            topics | Topics::of(key) | setup.library.program.topics(&rate.given.term)
        });
        Self { all: all.clone(), topics, are_still: topics == Topics::NONE }
    }

    pub(super) fn get(&self, fact: &Term) -> Option<&Level> {
        self.all.iter().find(|level| Some(level.key) == Key::of(fact))
    }

    /// A literal, with its level brought within limits if it has one.
    pub(super) fn within_limits(&self, literal: &Term) -> Term {
        let level = self.get(literal).zip(level_of(literal));
        level.map_or_else(|| literal.clone(), |(law, level)| law.at(literal, level))
    }

    pub(super) fn fill(&self, setup: &Setup, truth: &mut Truth) -> Result<(), Stop> {
        self.all.iter().try_for_each(|level| level.fill(setup, truth))
    }
}

/// Adds the last frame's rates to every level. Each rate is worked out before any level changes.
pub(super) fn drift(
    (setup, log): (Res<Setup>, Res<Log>),
    (mut levels, mut changed): (ResMut<Levels>, ResMut<Changed>),
    (mut truth, mut halt): (ResMut<Truth>, ResMut<Halt>),
) {
    changed.0 = truth.take_topics() | Topics::CLOCK;
    if log.now.0 == 1 || levels.are_still && !changed.0.meets(levels.topics) {
        return;
    }
    let mut next = Vec::new();
    let stepped =
        levels.all.iter().try_for_each(|it| it.step((&setup, &truth), log.now, &mut next));
    halt.unless(stepped, &setup, "a quantity", log.now);
    levels.are_still = next.is_empty();
    next.iter().for_each(|fact| truth.state(&setup, fact));
    changed.0 |= truth.take_topics();
}
