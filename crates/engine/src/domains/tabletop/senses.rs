//! Who perceives what on a tabletop, and how reliably.

use std::collections::BTreeMap;

use bevy_ecs::prelude::*;
use consa_load::{Loader, Text, plan_variables};
use consa_logic::{Belief, Bindings, Frame, Origin, Stop, Strength, Term, Topics, term};
use consa_mind::{AgentId, Logic, Percept, Quantity, variable};
use serde::Deserialize;

use super::Tabletop;
use crate::world::components::{Agents, Percepts};
use crate::world::event::Log;
use crate::world::luck::Luck;
use crate::world::setup::{Halt, Setup};
use crate::world::truth::{Truth, closed};

#[derive(Deserialize)]
#[serde(rename = "Sense", deny_unknown_fields)]
pub(super) struct SenseFile {
    fact: Text,
    when: Option<Text>,
    chance: Option<Text>,
    wrong: Option<Text>,
    strength: Option<Text>,
}

/// While `when` holds, the agent `Me` has `fact` in view.
pub(super) struct Sensor {
    fact: Logic,
    when: Option<Logic>,
    /// The chance, in each frame, of noticing something new.
    chance: Option<Quantity>,
    /// The chance that a reading is the opposite of the truth.
    wrong: Option<Quantity>,
    strength: Strength,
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

/// All that the senses depend on.
#[derive(Resource)]
pub(super) struct InView(Topics);

impl InView {
    pub(super) fn of(sensors: &[Sensor], setup: &Setup) -> Self {
        Self(sensors.iter().fold(Topics::NONE, |topics, sensor| topics | sensor.topics(setup)))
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
        let (fact, when) = (
            loader.goal(&file.fact, &mut variables),
            loader.condition(file.when.as_ref(), &mut variables),
        );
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
        Self { fact, when, chance, wrong, strength, variables: variables.0.len() as u32 }
    }

    fn topics(&self, setup: &Setup) -> Topics {
        [&self.fact]
            .into_iter()
            .chain(&self.when)
            .fold(Topics::NONE, |topics, goal| topics | setup.library.program.topics(&goal.term))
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
        let (reasoner, mut env) = (truth.reasoner(setup, now), Bindings::new(self.variables));
        env.unify(&variable::ME, &setup.library.roster.name(agent).into());
        let when = self
            .when
            .as_ref()
            .map_or_else(|| term!("true"), |when| closed(&env.resolve(&when.term)));
        for answer in reasoner.all(&when, &when).map_err(|stop| self.fact.locate(stop))? {
            let mut env = env.clone();
            env.unify_foreign(&when, &answer.instance);
            let pattern = env.resolve(&self.fact.term);
            let facts = reasoner.all(&pattern, &pattern).map_err(|stop| self.fact.locate(stop))?;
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

pub(super) fn sense(
    (table, setup, luck): (Res<Tabletop>, Res<Setup>, Res<Luck>),
    (agents, log): (Res<Agents>, Res<Log>),
    (mut truth, mut halt): (ResMut<Truth>, ResMut<Halt>),
    mut eyes: Query<(&mut Sight, &mut Percepts)>,
    topics: Res<InView>,
) {
    let (sensors, now) = (&table.0.sensors, log.now);
    if sensors.is_empty() {
        return;
    }
    let topics = topics.0;
    let has_changed = truth.facts.take_topics().meets(topics);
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
            let key = [agent.0, fact.fingerprint() as u32, (fact.fingerprint() >> 32) as u32];
            let mut happens = |chance: &Option<Quantity>, source| {
                let chance = halt.unless(
                    chance.as_ref()?.value(truth.reasoner(&setup, now), &env),
                    &setup,
                    "a sense",
                    now,
                );
                Some(luck.happens(chance.flatten().unwrap_or_default(), source, now, key))
            };
            if happens(&sensor.chance, "tabletop.notice") == Some(false) {
                sight.is_restless = true;
                continue;
            }
            let seems_so = is_so != (happens(&sensor.wrong, "tabletop.mistake") == Some(true));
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
