//! What each agent has in view by its senses of plain facts, and the percepts that come of a change in that.

use std::collections::BTreeMap;
use std::ops::BitOr;
use std::sync::Arc;

use bevy_ecs::prelude::*;
use consa_logic::{Belief, Bindings, Frame, Key, Origin, Stop, Term, Topics, modal, sym, term};
use consa_mind::{AgentId, Logic, Percept, variable, word};

use super::quantities::Changed;
use super::senses::Sensor;
use crate::world::components::{Agents, Percepts};
use crate::world::event::Log;
use crate::world::luck::Luck;
use crate::world::setup::{Halt, Setup};
use crate::world::truth::{Truth, closed};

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
    /// What has changed since then, and has been taken in fact by fact.
    stale: Topics,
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

/// The senses of plain facts, each with what says when to look again.
#[derive(Resource)]
pub(super) struct Senses {
    sensors: Arc<[Sensor]>,
    cues: Vec<Cue>,
    /// All that they depend on, and that part of it whose changes call for a whole new look.
    topics: Topics,
    shifting: Topics,
}

/// What a sense depends on. Bodies move in nearly every frame, so most of what it shows has not changed.
struct Cue {
    topics: Topics,
    /// The start of its `when` that reads neither places nor the clock, and what that depends on.
    /// While this fails, the sense is shut.
    gate: Option<(Logic, Topics)>,
    /// Whether it shows the same to all.
    is_common: bool,
    /// Whether it shows stored facts as they are, so that only a fact that has changed can look different.
    is_direct: bool,
}

impl Senses {
    pub(super) fn of(sensors: &Arc<[Sensor]>, setup: &Setup) -> Self {
        let cues = Vec::from_iter(sensors.iter().map(|sensor| Cue::of(sensor, setup)));
        let shifting = sensors.iter().zip(&cues).map(|(sensor, cue)| match &sensor.when {
            _ if !cue.is_direct => cue.topics,
            when => when.as_ref().map_or(Topics::NONE, |it| setup.library.program.topics(&it.term)),
        });
        let shifting = shifting.fold(Topics::of(Key::disjunction()), Topics::bitor);
        Self { sensors: sensors.clone(), cues, topics: Sensor::topics_of(sensors, setup), shifting }
    }

    /// The predicates whose changes they take one by one.
    pub(super) fn watched(&self) -> Topics {
        let direct = self.cues.iter().filter(|cue| cue.is_direct);
        direct.map(|cue| cue.topics).fold(Topics::NONE, Topics::bitor)
    }

    /// Whether what is in view may change as time passes.
    pub(super) fn read_clock(&self) -> bool {
        self.topics.meets(Topics::CLOCK)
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
        let is_stored = |key: Key| {
            sensor.fact.term.name() == Some(key.name)
                && !program.computes(key)
                && !program.has_left(key)
                && [key, Key { negative: true, ..key }]
                    .iter()
                    .all(|&it| program.rules(it).is_empty())
        };
        let is_direct = sensor.means.is_none() && Key::of(&sensor.fact.term).is_some_and(is_stored);
        let topics = Sensor::topics_of(std::slice::from_ref(sensor), setup);
        Self { topics, gate, is_common, is_direct }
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
        (agent, Senses { sensors, cues, .. }): (AgentId, &Senses),
        (setup, truth): (&Setup, &Truth),
        (changed, now): (Topics, Frame),
        common: &mut [Option<Arc<[Glimpse]>>],
    ) -> Result<bool, Stop> {
        let is_first = self.glimpses.is_empty();
        self.glimpses.resize(sensors.len(), None);
        let stale = std::mem::take(&mut self.stale);
        let (changed, mut has_shifted) = (changed | stale, is_first || stale != Topics::NONE);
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
                let earlier = self.readings.keys().take_while(|_| named.is_none());
                let earlier = earlier.filter(|it| fits(pattern, it));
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

    /// The same for a few `facts` alone, each with whether it is so, where nothing else has changed.
    fn view_of<'s>(&self, senses: &'s Senses, facts: &[(Term, bool)]) -> View<'s> {
        let all = senses.sensors.iter().zip(&senses.cues).zip(&self.glimpses);
        let glimpses = all.flat_map(|(sense, seen)| {
            seen.iter().flat_map(|it| &**it).map(move |glimpse| (sense, glimpse))
        });
        let seen = |(fact, is_so): &(Term, bool)| {
            let mut fitting = glimpses.clone().filter(|(_, it)| fits(&it.pattern, fact));
            fitting.find_map(|((sensor, cue), Glimpse { env, pattern, facts })| {
                let standing = match if cue.is_direct { *is_so } else { facts.contains(fact) } {
                    true => Standing::So,
                    false if pattern.is_ground() => Standing::NotSo,
                    false => self.readings.get(fact).map(|_| Standing::Vanished)?,
                };
                let mut env = env.clone();
                env.unify_foreign(pattern, fact);
                Some((fact.clone(), (standing, sensor, env)))
            })
        };
        facts.iter().filter_map(seen).collect()
    }

    /// Takes all that has passed out of view, as it was last seen.
    fn take_passed(&mut self, view: &View<'_>, field: Vec<Term>) -> Vec<Belief> {
        let passed = self.readings.extract_if(.., |fact, _| !view.contains_key(fact));
        let mut passed: Vec<Belief> = passed.map(|(_, (_, belief))| belief).collect();
        if self.field != field {
            let is_out = |fact: &Term| !field.iter().any(|seen| fits(seen, fact));
            passed.extend(self.vanished.extract_if(.., |fact, _| is_out(fact)).map(|it| it.1));
            self.field = field;
        }
        passed
    }
}

fn fits(pattern: &Term, fact: &Term) -> bool {
    (pattern.name().is_none() || pattern.name() == fact.name())
        && Bindings::can_unify(pattern, fact)
}

pub(super) fn sense(
    (senses, setup, luck): (Res<Senses>, Res<Setup>, Res<Luck>),
    (agents, log, changed): (Res<Agents>, Res<Log>, Res<Changed>),
    (mut truth, mut halt): (ResMut<Truth>, ResMut<Halt>),
    mut eyes: Query<(&mut Sight, &mut Percepts)>,
) {
    let (Senses { sensors, topics, shifting, .. }, now) = (&*senses, log.now);
    if sensors.is_empty() {
        return;
    }
    let (changed, mut common) = (changed.0, Vec::new());
    let (news, is_shifting) = (std::mem::take(&mut truth.unsensed), changed.meets(*shifting));
    let news = news.into_iter().take_while(|_| !is_shifting).map(|fact| {
        let is_so = truth.reasoner(&setup, now).holds(&fact) == Ok(true);
        (fact, is_so)
    });
    let news = Vec::from_iter(news);
    for (agent, entity) in agents.living() {
        let Ok((mut sight, mut percepts)) = eyes.get_mut(entity) else { continue };
        let is_steady = !sight.glimpses.is_empty() && !sight.is_restless;
        if is_steady && !changed.meets(*topics) {
            continue;
        }
        let view = if is_steady && !is_shifting {
            sight.stale |= changed.shared_with(*topics);
            sight.view_of(&senses, &news)
        } else {
            common.resize(sensors.len(), None);
            let looked =
                sight.look((agent, &senses), (&setup, &truth), (changed, now), &mut common);
            if halt.unless(looked, &setup, "a sense", now) != Some(true) && !sight.is_restless {
                continue;
            }
            sight.is_restless = false;
            let (view, field) = sight.view(sensors);
            // What passes out of view is remembered as it was last seen, and from then on may lapse.
            // It goes ahead of what the agent's own action has just shown it.
            let frame = Frame(now.0.saturating_sub(1));
            let last_seen = |belief| Percept::Reading(Belief { in_view: false, frame, ..belief });
            percepts.0.splice(0..0, sight.take_passed(&view, field).into_iter().map(last_seen));
            view
        };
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
