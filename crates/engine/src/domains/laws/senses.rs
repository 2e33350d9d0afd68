//! Who perceives what, and how reliably.

use std::collections::BTreeMap;
use std::sync::Arc;

use bevy_ecs::prelude::*;
use consa_load::{Loader, Text, plan_variables};
use consa_logic::{
    Belief, Bindings, Frame, Origin, Stop, Strength, Term, Topics, modal, sym, term,
};
use consa_mind::{AgentId, Logic, Percept, Quantity, variable, word};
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
#[derive(Component, Clone, Default)]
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
    /// What each sense shows, once the agent has looked. One that is shut shows nothing.
    glimpses: Vec<Option<Arc<[Glimpse]>>>,
    /// Whether something in view is still unnoticed.
    is_restless: bool,
}

/// One way in which a sense has something in view.
struct Glimpse {
    env: Bindings,
    pattern: Term,
    /// The facts that match the pattern.
    facts: Vec<Term>,
}

#[derive(Clone, Copy, PartialEq)]
enum Standing {
    So,
    /// The sense names it in full, and it is not so.
    NotSo,
    /// It was in view, and is so no longer.
    Vanished,
}

/// The senses of plain facts, each with what says when to look again, and all that they depend on.
#[derive(Resource)]
pub(super) struct Senses(Arc<[Sensor]>, Vec<Cue>, Topics);

/// What a sense depends on. Bodies move in nearly every frame, so most of what it shows has not changed.
struct Cue {
    topics: Topics,
    /// The start of its `when` that reads neither places nor the clock, and what that depends on.
    /// While this fails, the sense is shut.
    gate: Option<(Logic, Topics)>,
    /// Whether it shows the same to all.
    is_common: bool,
}

impl Senses {
    pub(super) fn of(sensors: &Arc<[Sensor]>, setup: &Setup) -> Self {
        let cues = sensors.iter().map(|sensor| Cue::of(sensor, setup)).collect();
        Self(sensors.clone(), cues, Sensor::topics_of(sensors, setup))
    }

    /// Whether what is in view may change as time passes.
    pub(super) fn read_clock(&self) -> bool {
        self.2.meets(Topics::CLOCK)
    }
}

impl Cue {
    fn of(sensor: &Sensor, setup: &Setup) -> Self {
        let (program, fleeting) =
            (&setup.library.program, Topics::CLOCK | Topics::of(word::position::key()));
        let gate = sensor.when.as_ref().and_then(|when| {
            let parts = when.term.operands(sym!(",")).into_iter();
            let steady = Vec::from_iter(parts.take_while(|it| !program.topics(it).meets(fleeting)));
            let term = (!steady.is_empty()).then(|| modal::conjoin(steady.into_iter().cloned()))?;
            let topics = program.topics(&term);
            Some((Logic { term, place: when.place.clone() }, topics))
        });
        let is_common = sensor.goals().all(|it| it.term.subterms().all(|it| *it != variable::ME));
        Self { topics: Sensor::topics_of(std::slice::from_ref(sensor), setup), gate, is_common }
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

    fn goals(&self) -> impl Iterator<Item = &Logic> {
        [&self.fact].into_iter().chain(&self.when).chain(&self.means)
    }

    fn bindings(&self, agent: AgentId, setup: &Setup) -> Bindings {
        let mut env = Bindings::new(self.variables);
        env.unify(&variable::ME, &setup.library.roster.name(agent).into());
        env
    }

    /// All that some senses depend on.
    pub(super) fn topics_of(sensors: &[Self], setup: &Setup) -> Topics {
        let goals = sensors.iter().flat_map(Self::goals);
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
        let env = self.bindings(agent, setup);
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
        Ok(luck.happens(chance, "tabletop.notice", now, Luck::index_of(fact, agent.0)))
    }

    fn look(
        &self,
        agent: AgentId,
        (setup, truth): (&Setup, &Truth),
        now: Frame,
    ) -> Result<Arc<[Glimpse]>, Stop> {
        let glimpse = |env: Bindings| {
            let pattern = env.resolve(&self.fact.term);
            let test = self.means.as_ref().map(|means| closed(&env.resolve(&means.term)));
            let found = truth.reasoner(setup, now).all(&pattern, test.as_ref().unwrap_or(&pattern));
            let found = found.map_err(|stop| self.fact.locate(stop))?;
            Ok(Glimpse { env, pattern, facts: found.into_iter().map(|it| it.instance).collect() })
        };
        self.viewpoints(agent, setup, truth, now)?.into_iter().map(glimpse).collect()
    }
}

impl Sight {
    /// Looks again by each sense that may show something else, and says whether any does. `common`
    /// keeps what is the same for all.
    fn look(
        &mut self,
        (agent, Senses(sensors, cues, _)): (AgentId, &Senses),
        (setup, truth): (&Setup, &Truth),
        (changed, now): (Topics, Frame),
        common: &mut [Option<Arc<[Glimpse]>>],
    ) -> Result<bool, Stop> {
        let is_first = self.glimpses.is_empty();
        self.glimpses.resize(sensors.len(), None);
        let mut has_shifted = is_first;
        for (((sensor, cue), known), common) in
            sensors.iter().zip(cues).zip(&mut self.glimpses).zip(common)
        {
            let is_open = match &cue.gate {
                _ if !is_first && !cue.topics.meets(changed) => continue,
                Some((gate, topics)) if is_first || topics.meets(changed) => {
                    truth.bind(setup, gate, &mut sensor.bindings(agent, setup), now)?
                }
                Some(_) => known.is_some(),
                None => true,
            };
            let seen = match &common {
                _ if !is_open => None,
                Some(seen) => Some(seen.clone()),
                None => Some(sensor.look(agent, (setup, truth), now)?),
            };
            if cue.is_common {
                common.clone_from(&seen);
            }
            let [old, new] = [&*known, &seen]
                .map(|it| it.iter().flat_map(|it| &**it).map(|it| (&it.pattern, &it.facts)));
            has_shifted |= !old.eq(new);
            *known = seen;
        }
        Ok(has_shifted)
    }

    /// All that is in view, and its patterns. A fact is seen to be false if a sense names it
    /// outright, or if it was in view before.
    fn view<'s>(&self, sensors: &'s [Sensor]) -> (View<'s>, Vec<Term>) {
        let (mut view, mut field) = (View::new(), Vec::new());
        for (sensor, glimpses) in sensors.iter().zip(&self.glimpses) {
            for Glimpse { env, pattern, facts } in glimpses.iter().flat_map(|it| &**it) {
                let present = facts.iter().map(|fact| (fact, Standing::So));
                let named = pattern.is_ground().then_some((pattern, Standing::NotSo));
                let earlier = self.readings.keys().filter(|it| Bindings::can_unify(pattern, it));
                let earlier = earlier.map(|fact| (fact, Standing::Vanished));
                for (fact, standing) in present.chain(named).chain(earlier) {
                    view.entry(fact.clone()).or_insert_with(|| {
                        let mut env = env.clone();
                        env.unify_foreign(pattern, fact);
                        (standing, sensor, env)
                    });
                }
                field.push(pattern.canonical());
            }
        }
        (view, field)
    }
}

pub(super) fn sense(
    (senses, setup, luck): (Res<Senses>, Res<Setup>, Res<Luck>),
    (agents, log, changed): (Res<Agents>, Res<Log>, Res<Changed>),
    (truth, mut halt): (Res<Truth>, ResMut<Halt>),
    mut eyes: Query<(&mut Sight, &mut Percepts)>,
) {
    let (Senses(sensors, _, topics), now) = (&*senses, log.now);
    if sensors.is_empty() {
        return;
    }
    let (changed, mut common) = (changed.0, vec![None; sensors.len()]);
    for (agent, entity) in agents.living() {
        let Ok((mut sight, mut percepts)) = eyes.get_mut(entity) else { continue };
        if !sight.glimpses.is_empty() && !changed.meets(*topics) && !sight.is_restless {
            continue;
        }
        let looked = sight.look((agent, &senses), (&setup, &truth), (changed, now), &mut common);
        if halt.unless(looked, &setup, "a sense", now) != Some(true) && !sight.is_restless {
            continue;
        }
        sight.is_restless = false;
        let (view, field) = sight.view(sensors);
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
            let key = Luck::index_of(&fact, agent.0);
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
