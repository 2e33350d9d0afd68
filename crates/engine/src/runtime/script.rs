//! Events: the surprises that a world or a case injects.

use bevy_ecs::prelude::*;
use consa_load::{Fault, Happening, Noise, Scripted};
use consa_logic::{Bindings, Frame, Stop, Term, term};
use consa_mind::Percept;

use crate::net::radio::{Ambush, Jam, Radio};
use crate::runtime::job::Mishaps;
use crate::world::components::{Agents, Percepts};
use crate::world::domain::Surprises;
use crate::world::event::Log;
use crate::world::setup::{Halt, Setup};
use crate::world::truth::Truth;

/// How far each event has got: the world's own, and then those that were injected.
#[derive(Resource)]
pub(crate) struct Script {
    progress: Vec<Progress>,
    injected: Vec<Scripted>,
}

#[derive(Clone)]
enum Progress {
    Waiting,
    Due(Frame, Bindings),
    Past,
}

impl Script {
    pub(crate) fn new(events: usize) -> Self {
        Self { progress: vec![Progress::Waiting; events], injected: Vec::new() }
    }

    pub(crate) fn inject(&mut self, Fault { at, happens }: Fault) {
        self.progress.push(Progress::Waiting);
        self.injected.push(Scripted { at: Frame(at), when: None, after: 0, variables: 0, happens });
    }

    /// Whether an event may yet happen through the passing of time alone.
    pub(crate) fn has_more(&self, setup: &Setup, now: Frame) -> bool {
        self.progress.iter().zip(setup.script.iter().chain(&self.injected)).any(
            |(progress, event)| match progress {
                Progress::Waiting => {
                    event.at > now
                        || event.when.as_ref().is_some_and(|when| {
                            setup
                                .library
                                .program
                                .topics(&when.term)
                                .meets(consa_logic::Topics::CLOCK)
                        })
                }
                Progress::Due(..) => true,
                Progress::Past => false,
            },
        )
    }
}

pub(crate) fn happen(
    (setup, truth): (Res<Setup>, Res<Truth>),
    (mut script, mut agents, mut radio): (ResMut<Script>, ResMut<Agents>, ResMut<Radio>),
    (mut surprises, mut log, mut halt): (ResMut<Surprises>, ResMut<Log>, ResMut<Halt>),
    mut minds: Query<(&mut Percepts, &mut Mishaps)>,
) {
    let (now, Script { progress, injected }) = (log.now, &mut *script);
    for (progress, event) in progress.iter_mut().zip(setup.script.iter().chain(&*injected)) {
        if matches!(progress, Progress::Waiting) && event.at <= now {
            let mut env = Bindings::new(event.variables);
            let holds = event
                .when
                .as_ref()
                .map_or(Ok(true), |when| truth.bind(&setup, when, &mut env, now));
            if halt.unless(holds, &setup, "an event", now) == Some(true) {
                *progress = Progress::Due(now + event.after, env);
            }
        }
        let env = match progress {
            Progress::Due(due, env) if *due <= now => std::mem::take(env),
            _ => continue,
        };
        *progress = Progress::Past;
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
