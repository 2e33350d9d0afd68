//! Sensing what changes by degrees: quantities, and bodies' places.
//!
//! A reading is a percept, which may wake a mind, only when it has changed enough to matter.
//! Otherwise it waits on a dial, and the agent reads that whenever it takes a turn.

use std::collections::BTreeMap;
use std::sync::Arc;

use bevy_ecs::prelude::*;
use consa_logic::{
    Belief, Bindings, Frame, Key, Origin, Point, Stop, Strength, Sym, Term, Topics, sym,
};
use consa_mind::{AgentId, Percept, word};
use itertools::Itertools;

use super::quantities::{Changed, Levels, with_value};
use super::senses::Sensor;
use crate::world::components::{Agents, Beliefs, Id, Inbox, Percepts, Position, Watchful};
use crate::world::diary::Due;
use crate::world::event::Log;
use crate::world::luck::Luck;
use crate::world::setup::{Halt, Setup};
use crate::world::terrain::{point_of, term_of};
use crate::world::truth::Truth;

/// The senses of such facts, and how far a body moves before that matters.
#[derive(Resource)]
pub(super) struct Gauging {
    sensors: Arc<[Sensor]>,
    topics: Topics,
    grain: f64,
    /// Whether it matters that a body has gone into an area, or out of one.
    minds_areas: bool,
}

/// What an agent has on its dials.
#[derive(Component, Clone, Default)]
pub(in crate::domains) struct Gauges {
    /// By what they are about.
    dials: BTreeMap<Term, Dial<Term>>,
    /// Its own place, if it senses that.
    own: Option<Dial<Point>>,
    /// Whether something in view is still unnoticed, or has yet to be seen at rest.
    is_restless: bool,
    has_looked: bool,
}

#[derive(Clone)]
struct Dial<T> {
    /// What the agent has been told, and what is so.
    shown: Option<T>,
    latest: T,
    strength: Strength,
}

impl Gauging {
    pub(super) fn of(sensors: &Arc<[Sensor]>, setup: &Setup, grain: f64) -> Self {
        let is_inside = |key: &Key| key.name == sym!("inside");
        let minds_metres = !setup.places_minded.iter().all(is_inside);
        Self {
            sensors: sensors.clone(),
            topics: Sensor::topics_of(sensors, setup),
            grain: if minds_metres { grain } else { f64::INFINITY },
            minds_areas: setup.places_minded.iter().any(is_inside),
        }
    }

    /// Whether a body's place is news: it has gone far, come to rest or crossed the edge of an area.
    fn has_moved(&self, setup: &Setup, [shown, last, here]: [Point; 3]) -> bool {
        let terrain = setup.domain.terrain().filter(|_| self.minds_areas);
        let has_crossed = terrain.is_some_and(|terrain| {
            let is_inside = |area, point| terrain.nearest_in(area, point) == Some(point);
            terrain.areas().iter().any(|&area| is_inside(area, shown) != is_inside(area, here))
        });
        shown != here
            && (last == here || has_crossed || setup.space().distance(shown, here) >= self.grain)
    }

    fn is_news(&self, (setup, levels): (&Setup, &Levels), dial: &Dial<Term>, fact: &Term) -> bool {
        let Some(shown) = &dial.shown else { return true };
        let values =
            [shown, &dial.latest, fact].map(|it| it.args().last().expect("it has a value"));
        if let [Some(shown), Some(last), Some(here)] = values.map(point_of) {
            return self.has_moved(setup, [shown, last, here]);
        }
        let law = levels.get(fact).zip(Key::of(fact).and_then(|key| setup.marks.get(&key)));
        let (Some((level, marks)), [Some(shown), Some(last), Some(now)]) =
            (law, values.map(Term::as_f64))
        else {
            return shown != fact;
        };
        marks.are_crossed(shown, now)
            || marks.is_loose && shown != now && (last == now || (now - shown).abs() >= level.grain)
    }

    /// Each fact that an agent has in view, by what it is about, with the sense that shows it.
    fn look(
        &self,
        agent: AgentId,
        (setup, truth): (&Setup, &Truth),
        now: Frame,
    ) -> Result<BTreeMap<Term, (Term, &Sensor, Bindings)>, Stop> {
        let mut view = BTreeMap::new();
        for sensor in self.sensors.iter() {
            for env in sensor.viewpoints(agent, setup, truth, now)? {
                for (fact, env) in truth.bind_all(setup, &sensor.fact, &env, now)? {
                    view.entry(with_value(&fact, Term::Var(0))).or_insert((fact, sensor, env));
                }
            }
        }
        Ok(view)
    }
}

impl Gauges {
    /// Has the agent sense its own place, which is this.
    pub(in crate::domains) fn fix(&mut self, here: Point) {
        self.own = Some(Dial { shown: None, latest: here, strength: Strength::High });
    }

    /// Where the agent sees a body to be.
    pub(in crate::domains) fn place_of(&self, body: &Term) -> Option<Point> {
        point_of(&self.dials.get(&word::position(body, Term::Var(0)))?.latest.args()[1])
    }

    pub(super) fn is_current(&self) -> bool {
        !self.is_restless
    }

    /// The readings that the agent has yet to be told.
    fn take_unread(&mut self, me: Sym, now: Frame) -> Vec<Percept> {
        let own = self.own.as_mut().and_then(Dial::take);
        let own = own.map(|(here, strength)| (word::position(me, term_of(here)), strength));
        let unread = own.into_iter().chain(self.dials.values_mut().filter_map(Dial::take));
        unread.map(|(fact, strength)| Percept::in_view(fact, strength, now)).collect()
    }
}

impl<T: Clone + PartialEq> Dial<T> {
    fn take(&mut self) -> Option<(T, Strength)> {
        let is_new = self.shown.as_ref() != Some(&self.latest);
        is_new.then(|| (self.shown.insert(self.latest.clone()).clone(), self.strength))
    }
}

pub(super) fn gauge(
    (gauging, levels, changed): (Res<Gauging>, Res<Levels>, Res<Changed>),
    (setup, luck, truth): (Res<Setup>, Res<Luck>, Res<Truth>),
    (agents, log, mut halt): (Res<Agents>, Res<Log>, ResMut<Halt>),
    mut eyes: Query<(&mut Gauges, &mut Percepts, Option<&Position>, &Id)>,
) {
    let (now, has_changed) = (log.now, changed.0.meets(gauging.topics));
    // Each agent's own state is all that this changes, so their order cannot matter.
    for (gauges, mut percepts, position, &Id(agent)) in
        eyes.iter_mut().filter(|(.., id)| agents.is_alive(id.0))
    {
        let gauges = gauges.into_inner();
        if let Some((own, &Position(here))) = gauges.own.as_mut().zip(position) {
            let last = std::mem::replace(&mut own.latest, here);
            if own.shown.is_none_or(|shown| gauging.has_moved(&setup, [shown, last, here])) {
                let fact = word::position(agents.name(agent), term_of(*own.shown.insert(here)));
                percepts.0.push(Percept::in_view(fact, own.strength, now));
            }
        }
        if gauging.sensors.is_empty() || gauges.has_looked && !has_changed && !gauges.is_restless {
            continue;
        }
        (gauges.has_looked, gauges.is_restless) = (true, false);
        let view = gauging.look(agent, (&setup, &truth), now);
        let Some(view) = halt.unless(view, &setup, "a sense", now) else { continue };
        // What passes out of view is remembered as it was last seen.
        let passed = gauges.dials.extract_if(.., |about, _| !view.contains_key(about));
        let last_seen = |(_, it): (Term, Dial<Term>)| {
            let belief = Belief::new(it.latest, Origin::Perceived, Frame(now.0 - 1));
            Percept::Reading(belief.at(it.strength))
        };
        percepts.0.splice(0..0, passed.map(last_seen));
        for (about, (fact, sensor, env)) in view {
            let notices = || sensor.notices(agent, &about, &env, (&setup, &truth), (*luck, now));
            let is_known = gauges.dials.contains_key(&about);
            if !is_known && halt.unless(notices(), &setup, "a sense", now) != Some(true) {
                gauges.is_restless = true;
                continue;
            }
            let new = || Dial { shown: None, latest: fact.clone(), strength: sensor.strength };
            let dial = gauges.dials.entry(about).or_insert_with(new);
            let is_news = gauging.is_news((&setup, &levels), dial, &fact);
            gauges.is_restless |= dial.latest != fact;
            dial.latest = fact;
            let reading = if is_news { dial.take() } else { None };
            percepts
                .0
                .extend(reading.map(|(fact, strength)| Percept::in_view(fact, strength, now)));
        }
    }
}

pub(super) fn read_dials(
    In(woken): In<Due>,
    (agents, setup, mut log): (Res<Agents>, Res<Setup>, ResMut<Log>),
    mut minds: Query<(&mut Gauges, &mut Beliefs, &mut Inbox)>,
    watchful: Query<&Id, With<Watchful>>,
) {
    let now = log.now;
    for (agent, entity) in woken.into_iter().merge(agents.among(watchful.iter().copied())).dedup() {
        let Ok((mut gauges, mut beliefs, mut inbox)) = minds.get_mut(entity) else { continue };
        let unread = gauges.take_unread(agents.name(agent), now);
        let emit = &mut |event| log.take(&setup.library, agent, event);
        inbox.0.sense(setup.viewpoint(agent, now), &mut beliefs.0, unread, emit);
    }
}
