//! Who perceives what, and how reliably.

use std::collections::BTreeMap;
use std::sync::Arc;

use bevy_ecs::prelude::*;
use consa_load::{Loader, Text, plan_variables};
use consa_logic::{Belief, Bindings, Frame, Origin, Stop, Strength, Term, Topics, term};
use consa_mind::{AgentId, Logic, Percept, Quantity, variable};
use serde::Deserialize;

use super::quantities::Changed;
use crate::world::components::{Agents, Percepts};
use crate::world::event::Log;
use crate::world::luck::Luck;
use crate::world::setup::{Halt, Setup};
use crate::world::truth::{Truth, closed};

/// An entry of `senses`.
#[derive(Deserialize)]
#[serde(rename = "Sense", deny_unknown_fields)]
pub struct SenseFile {
    fact: Text,
    when: Option<Text>,
    means: Option<Text>,
    chance: Option<Text>,
    wrong: Option<Text>,
    strength: Option<Text>,
}

/// While `when` holds, the agent `Me` has `fact` in view.
pub(super) struct Sensor {
    pub(super) fact: Logic,
    when: Option<Logic>,
    /// What makes the fact so, if it is no fact of the state.
    means: Option<Logic>,
    /// The chance, in each frame, of noticing something new.
    chance: Option<Quantity>,
    /// The chance that a reading is the opposite of the truth.
    wrong: Option<Quantity>,
    pub(super) strength: Strength,
    /// Whether what it shows changes by degrees.
    pub(super) is_gauge: bool,
    variables: u32,
}

/// What an agent has in view.
#[derive(Component, Default)]
// Added to a table, it would leave a whole empty one behind.
#[component(storage = "SparseSet")]
pub(super) struct Sight {
    /// For each fact: whether it was so when it was noticed, and the reading that was made of it.
    readings: BTreeMap<Term, (bool, Belief)>,
    /// The same, for facts that were seen and are so no longer. They are looked at again only when
    /// they come back or the view shifts, since a fact that takes ever new values leaves many.
    vanished: BTreeMap<Term, Belief>,
    /// The patterns of all that was in view.
    field: Vec<Term>,
    has_looked: bool,
    /// Whether something in view is still unnoticed, or the view depends on the time.
    is_restless: bool,
}

#[derive(Clone, Copy, PartialEq)]
enum Standing {
    So,
    /// The sense names it in full, and it is not so.
    NotSo,
    /// It was in view, and is so no longer.
    Vanished,
}

/// The senses of plain facts, and all that they depend on.
#[derive(Resource)]
pub(super) struct Senses(Arc<[Sensor]>, Topics);

impl Senses {
    pub(super) fn of(sensors: &Arc<[Sensor]>, setup: &Setup) -> Self {
        Self(sensors.clone(), Sensor::topics_of(sensors, setup))
    }
}

/// A fact in view: how it stands, and by which sensor, under which values.
type View<'s> = BTreeMap<Term, (Standing, &'s Sensor, Bindings)>;

impl Sight {
    pub(super) fn is_current(&self) -> bool {
        !self.is_restless
    }
}

impl Sensor {
    pub(super) fn compile(file: &SenseFile, loader: &mut Loader) -> Self {
        let mut variables = plan_variables();
        let fact = match file.means {
            Some(_) => loader.fact(&file.fact, &mut variables),
            None => loader.goal(&file.fact, &mut variables),
        };
        let [when, means] =
            [&file.when, &file.means].map(|text| loader.condition(text.as_ref(), &mut variables));
        let key = consa_logic::Key::of(&fact.term);
        loader.sensed.extend(key);
        if key.is_none_or(|key| key.negative || consa_logic::is_reserved(key)) {
            loader.error(
                &file.fact,
                "a sense reports one predicate",
                "write it as in `at(Thing, Room)`, and put any conditions in `when`",
            );
        }
        let [chance, wrong] = [&file.chance, &file.wrong]
            .map(|text| text.as_ref().map(|text| loader.chance(text, &mut variables)));
        let strength =
            file.strength.as_ref().map_or(Strength::Medium, |text| loader.strength(text));
        let is_gauge = key.is_some_and(|key| loader.is_gauged(key));
        if let Some(text) = file.wrong.as_ref().or(file.means.as_ref()).filter(|_| is_gauge) {
            let help = "`wrong` and `means` are for a fact that is either so or not";
            loader.error(text, "a level or a place is read as it is", help);
        }
        let variables = variables.0.len() as u32;
        Self { fact, when, means, chance, wrong, strength, is_gauge, variables }
    }

    /// All that some senses depend on.
    pub(super) fn topics_of(sensors: &[Self], setup: &Setup) -> Topics {
        let goals =
            sensors.iter().flat_map(|it| [&it.fact].into_iter().chain(&it.when).chain(&it.means));
        goals.fold(Topics::NONE, |topics, goal| topics | setup.library.program.topics(&goal.term))
    }

    /// The sense's variables, for each way in which an agent has something in view.
    pub(super) fn viewpoints(
        &self,
        agent: AgentId,
        setup: &Setup,
        truth: &Truth,
        now: Frame,
    ) -> Result<Vec<Bindings>, Stop> {
        let mut env = Bindings::new(self.variables);
        env.unify(&variable::ME, &setup.library.roster.name(agent).into());
        let Some(when) = &self.when else { return Ok(vec![env]) };
        Ok(truth.bind_all(setup, when, &env, now)?.into_iter().map(|(_, env)| env).collect())
    }

    /// Whether an agent notices something new in this frame.
    pub(super) fn notices(
        &self,
        agent: AgentId,
        fact: &Term,
        env: &Bindings,
        (setup, truth): (&Setup, &Truth),
        (luck, now): (Luck, Frame),
    ) -> Result<bool, Stop> {
        let Some(chance) = &self.chance else { return Ok(true) };
        let chance = truth.figure(setup, chance, env, now)?.unwrap_or_default();
        Ok(luck.happens(chance, "tabletop.notice", now, key_of(agent, fact)))
    }

    /// Adds what the agent can see by this sense. A fact is seen to be false if the sense names
    /// it outright, or if it was in view before.
    fn look<'s>(
        &'s self,
        agent: AgentId,
        sight: &Sight,
        (view, field): (&mut View<'s>, &mut Vec<Term>),
        setup: &Setup,
        truth: &Truth,
        now: Frame,
    ) -> Result<(), Stop> {
        let reasoner = truth.reasoner(setup, now);
        for env in self.viewpoints(agent, setup, truth, now)? {
            let pattern = env.resolve(&self.fact.term);
            let test = self.means.as_ref().map(|means| closed(&env.resolve(&means.term)));
            let facts = reasoner
                .all(&pattern, test.as_ref().unwrap_or(&pattern))
                .map_err(|stop| self.fact.locate(stop))?;
            let present = facts.into_iter().map(|answer| (answer.instance, Standing::So));
            let named = pattern.is_ground().then(|| (pattern.clone(), Standing::NotSo));
            let earlier = sight.readings.keys().filter(|fact| Bindings::can_unify(&pattern, fact));
            let earlier = earlier.map(|fact| (fact.clone(), Standing::Vanished));
            for (fact, standing) in present.chain(named).chain(earlier) {
                view.entry(fact).or_insert_with_key(|fact| {
                    let mut env = env.clone();
                    env.unify_foreign(&pattern, fact);
                    (standing, self, env)
                });
            }
            field.push(pattern.canonical());
        }
        Ok(())
    }
}

/// What an agent's luck with a fact is drawn by.
fn key_of(agent: AgentId, fact: &Term) -> [u32; 3] {
    [agent.0, fact.fingerprint() as u32, (fact.fingerprint() >> 32) as u32]
}

pub(super) fn sense(
    (senses, setup, luck): (Res<Senses>, Res<Setup>, Res<Luck>),
    (agents, log, changed): (Res<Agents>, Res<Log>, Res<Changed>),
    (truth, mut halt): (Res<Truth>, ResMut<Halt>),
    mut eyes: Query<(&mut Sight, &mut Percepts)>,
) {
    let (&Senses(ref sensors, topics), now) = (&*senses, log.now);
    if sensors.is_empty() {
        return;
    }
    let has_changed = changed.0.meets(topics);
    for (agent, entity) in agents.living() {
        let Ok((mut sight, mut percepts)) = eyes.get_mut(entity) else { continue };
        if sight.has_looked && !has_changed && !sight.is_restless {
            continue;
        }
        (sight.has_looked, sight.is_restless) = (true, topics.meets(Topics::CLOCK));
        let (mut view, mut field) = (View::new(), Vec::new());
        let looked = sensors.iter().try_for_each(|sensor| {
            sensor.look(agent, &sight, (&mut view, &mut field), &setup, &truth, now)
        });
        halt.unless(looked, &setup, "a sense", now);
        // What passes out of view is remembered as it was last seen, and from then on may lapse.
        // It goes ahead of what the agent's own action has just shown it.
        let passed = sight.readings.extract_if(.., |fact, _| !view.contains_key(fact));
        let mut passed: Vec<Belief> = passed.map(|(_, (_, belief))| belief).collect();
        if sight.field != field {
            let is_out = |fact: &Term| !field.iter().any(|seen| Bindings::can_unify(seen, fact));
            passed.extend(sight.vanished.extract_if(.., |fact, _| is_out(fact)).map(|it| it.1));
            sight.field = field;
        }
        let last_seen = Frame(now.0.saturating_sub(1));
        percepts.0.splice(
            0..0,
            passed.into_iter().map(|belief| {
                Percept::Reading(Belief { in_view: false, frame: last_seen, ..belief })
            }),
        );
        for (fact, (standing, sensor, env)) in view {
            let is_so = standing == Standing::So;
            let was_so = sight.readings.get(&fact).map(|&(was_so, _)| was_so);
            if was_so.or(sight.vanished.contains_key(&fact).then_some(false)) == Some(is_so) {
                if standing == Standing::Vanished
                    && let Some((_, belief)) = sight.readings.remove(&fact)
                {
                    sight.vanished.insert(fact, belief);
                }
                continue;
            }
            let notices = sensor.notices(agent, &fact, &env, (&setup, &truth), (*luck, now));
            if halt.unless(notices, &setup, "a sense", now) != Some(true) {
                sight.is_restless = true;
                continue;
            }
            let wrong = sensor.wrong.as_ref().map(|it| truth.figure(&setup, it, &env, now));
            let wrong = halt.unless(wrong.transpose(), &setup, "a sense", now).flatten().flatten();
            let key = key_of(agent, &fact);
            let seems_so =
                is_so != luck.happens(wrong.unwrap_or_default(), "tabletop.mistake", now, key);
            let literal = if seems_so { fact.clone() } else { term!("~", &fact) };
            let belief = Belief {
                in_view: true,
                ..Belief::new(literal, Origin::Perceived, now).at(sensor.strength)
            };
            percepts.0.push(Percept::Reading(belief.clone()));
            sight.vanished.remove(&fact);
            sight.readings.insert(fact, (is_so, belief));
        }
    }
}
