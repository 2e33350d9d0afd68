//! Events: the surprises that a world or a case injects.

use std::collections::VecDeque;

use bevy_ecs::prelude::*;
use consa_load::{Fault, Happening, Noise, Scripted};
use consa_logic::{Agenda, Bindings, Cue, Frame, Stop, Term, Topics, term};
use consa_mind::{Percept, word};
use rustc_hash::FxHashMap;

use crate::net::radio::{Ambush, Jam, Radio};
use crate::runtime::job::Mishaps;
use crate::world::components::{Agents, Percepts};
use crate::world::domain::{Blueprint, Surprises};
use crate::world::event::Log;
use crate::world::luck::Luck;
use crate::world::setup::{Halt, Setup};
use crate::world::truth::{Truth, closed};

/// How far each event has got: the world's own, and then those that were injected.
#[derive(Resource, Clone)]
pub(crate) struct Script {
    progress: Vec<Progress>,
    injected: Vec<Scripted>,
    /// Which of them to look at in a frame.
    agenda: Agenda,
}

#[derive(Clone, Default)]
struct Progress {
    /// When it was last set off: by each answer that still holds, or else by any.
    set_off: FxHashMap<Term, Frame>,
    /// When it is to happen, with what values, in order.
    due: VecDeque<(Frame, Bindings)>,
    /// Whether the agenda has its `when` as its cue.
    has_cue: bool,
}

impl Progress {
    fn is_spent(&self, event: &Scripted) -> bool {
        !event.each && event.every.is_none() && !self.set_off.is_empty()
    }

    /// Sets the event off, as often as is called for in this frame.
    fn watch(
        &mut self,
        (number, event): (u32, &Scripted),
        (setup, truth): (&Setup, &Truth),
        (luck, now): (Luck, Frame),
    ) -> Result<(), Stop> {
        let mut env = Bindings::new(event.variables);
        let answers = match &event.when {
            Some(when) if event.each => truth.bind_all(setup, when, &env, now)?,
            Some(when) if !truth.bind(setup, when, &mut env, now)? => Vec::new(),
            _ => vec![(term!("true"), env)],
        };
        let before = std::mem::take(&mut self.set_off);
        for (answer, env) in answers {
            let is_recent = |last: &Frame| event.every.is_none_or(|every| now.since(*last) < every);
            let last = before.get(&answer).copied().filter(is_recent);
            let key = Luck::index_of(&answer, number);
            if last.is_none() && luck.happens(event.chance, "event", now, key) {
                self.due.push_back((now + event.after, env));
            }
            self.set_off.insert(answer, last.unwrap_or(now));
        }
        Ok(())
    }

    /// When time alone will next have the event set off, or happen.
    fn next_time(&self, event: &Scripted, now: Frame) -> Frame {
        let again = event.every.and_then(|every| Some(*self.set_off.values().min()? + every));
        let times = [self.due.front().map(|it| it.0), again, (event.at > now).then_some(event.at)];
        times.into_iter().flatten().min().unwrap_or(Frame::NEVER)
    }
}

impl Script {
    pub(crate) fn new(events: usize) -> Self {
        let (progress, agenda) = (vec![Progress::default(); events], Agenda::new(events));
        Self { progress, injected: Vec::new(), agenda }
    }

    /// A world's events, but for the one that an experiment has added, if there is one, which comes last.
    pub(crate) fn without_supposed(world: &Blueprint) -> Self {
        Self::new(world.script.len() - usize::from(world.request.event.is_some()))
    }

    pub(crate) fn inject(&mut self, Fault { at, happens }: Fault) {
        let (when, after, every, each, variables) = Default::default();
        self.agenda.push();
        self.progress.push(Progress::default());
        let at = Frame(at);
        self.injected.push(Scripted {
            at,
            when,
            after,
            every,
            each,
            chance: 1.0,
            variables,
            happens,
        });
    }

    /// Whether an event may yet happen through the passing of time alone.
    pub(crate) fn has_more(&self) -> bool {
        let agenda = &self.agenda;
        agenda.first_due(0..self.progress.len()).is_some()
            || agenda.earliest() != Frame::NEVER
            || agenda.topics().meets(Topics::CLOCK)
    }
}

pub(crate) fn happen(
    (setup, mut truth, luck): (Res<Setup>, ResMut<Truth>, Res<Luck>),
    (mut script, mut agents, mut radio): (ResMut<Script>, ResMut<Agents>, ResMut<Radio>),
    (mut surprises, mut log, mut halt): (ResMut<Surprises>, ResMut<Log>, ResMut<Halt>),
    mut minds: Query<(&mut Percepts, &mut Mishaps)>,
) {
    let (now, Script { progress, injected, agenda }) = (log.now, &mut *script);
    if progress.is_empty() {
        return;
    }
    let (touched, mut happening) = (truth.facts.take_touched(), Vec::new());
    // Time passes and bodies move with no change of facts.
    agenda.rouse(now, touched.topics | Topics::CLOCK | Topics::of(word::position::key()));
    agenda.rouse_for(&touched);
    let mut ahead = 0..progress.len();
    while let Some(number) = agenda.first_due(ahead.clone()) {
        ahead.start = number + 1;
        let event =
            setup.script.get(number).unwrap_or_else(|| &injected[number - setup.script.len()]);
        let progress = &mut progress[number];
        if event.at <= now && !progress.is_spent(event) {
            let watched = progress.watch((number as u32, event), (&setup, &truth), (*luck, now));
            halt.unless(watched, &setup, "an event", now);
        }
        let due = std::iter::from_fn(|| progress.due.pop_front_if(|(due, _)| *due <= now));
        happening.extend(due.map(|(_, env)| (event, env)));
        let when = event.when.as_ref().filter(|_| event.at <= now && !progress.is_spent(event));
        match (when, std::mem::replace(&mut progress.has_cue, when.is_some())) {
            (Some(when), false) => {
                let mut cue = Cue::default();
                cue.add(&setup.library.program, &closed(&when.term));
                agenda.set_cue(number, cue);
            }
            (None, true) => agenda.clear(number),
            _ => {}
        }
        agenda.put_off(number, progress.next_time(event, now));
    }
    for (event, env) in happening {
        let group = |who: &Term| setup.library.roster.group(&env.resolve(who)).unwrap_or_default();
        let mut stated = |fact: &Term| {
            let stated = setup.library.sums.resolve(fact, &env).map_err(Stop::from);
            halt.unless(stated, &setup, "an event", now)
        };
        match &event.happens {
            Happening::Destroy(who) => group(who)
                .into_iter()
                .for_each(|agent| agents.lose(agent, term!("destroyed"), &mut log)),
            Happening::Change(change) => surprises.0.extend(stated(change)),
            Happening::Panic(who, turns) => {
                for agent in group(who) {
                    let Ok((_, mut mishaps)) = minds.get_mut(agents.entity(agent)) else {
                        continue;
                    };
                    mishaps.doomed_turns = mishaps.doomed_turns.saturating_add(*turns);
                }
            }
            Happening::Perceive(who, fact) => {
                let Some(fact) = stated(fact) else { continue };
                log.happened(term!("perceives", env.resolve(who), &fact));
                for agent in group(who) {
                    let Ok((mut percepts, _)) = minds.get_mut(agents.entity(agent)) else {
                        continue;
                    };
                    percepts.0.push(Percept::glimpse(fact.clone(), now));
                }
            }
            Happening::Jam(frames, area) => {
                log.happened(term!("jamming", *frames));
                radio.jam(Jam { area: *area, until: now + *frames });
            }
            Happening::Partition(who, frames) => {
                log.happened(term!("partition", env.resolve(who), *frames));
                radio.partition(group(who), now + *frames);
            }
            &Happening::Noise(frames, noise @ Noise { loss, duplicate, delay }) => {
                log.happened(term!("noise", frames, loss, duplicate, delay));
                radio.worsen(noise, now + frames);
            }
            Happening::Drop([from, to, act, content], times) => {
                let [act, content] = [act, content]
                    .map(|pattern| pattern.as_ref().map(|pattern| env.resolve(pattern)));
                radio.ambush(Ambush {
                    from: from.as_ref().map(group),
                    to: to.as_ref().map(group),
                    act,
                    content,
                    times: *times,
                });
            }
        }
    }
}
