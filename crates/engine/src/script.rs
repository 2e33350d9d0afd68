//! Events: the surprises that a world or a case injects.

use bevy_ecs::prelude::*;
use consa_logic::{Bindings, Frame, Key, Stop, Term, Variables, is_reserved, sym, term};
use consa_mind::{Library, Logic};
use serde::Deserialize;

use crate::components::Inbox;
use crate::frame::Halt;
use crate::load::{Loader, Text, suggest};
use crate::radio::{Ambush, Jam, Radio};
use crate::transport::MAX_DELAY;
use crate::{
    Agents, Domain, Fault, Happening, Log, Noise, Percept, Percepts, Position, Setup, Surprises,
    Truth,
};

#[derive(Deserialize)]
#[serde(rename = "Event", deny_unknown_fields)]
pub(crate) struct EventFile {
    at: Option<Text>,
    when: Option<Text>,
    after: Option<Text>,
    happens: HappeningFile,
}

#[derive(Deserialize)]
#[serde(rename = "event", deny_unknown_fields)]
enum HappeningFile {
    Destroy(Text),
    Panic(Text, #[serde(default)] Option<Text>),
    Perceive(Text, Text),
    Change(Text),
    Jam {
        frames: Text,
        at: Option<Text>,
        radius: Option<Text>,
    },
    Partition {
        agents: Text,
        frames: Text,
    },
    Drop {
        from: Option<Text>,
        to: Option<Text>,
        act: Option<Text>,
        content: Option<Text>,
        times: Option<Text>,
    },
    Noise {
        frames: Text,
        loss: Option<Text>,
        duplicate: Option<Text>,
        delay: Option<Text>,
    },
}

/// An event, which happens once: `after` frames from the first frame, from `at` on, in which
/// `when` holds.
pub(crate) struct Scripted {
    at: Frame,
    when: Option<Logic>,
    after: u32,
    variables: u32,
    happens: Happening,
}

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

/// Compiles an event, unless it is never to happen.
pub(crate) fn compile(
    file: &EventFile,
    library: &Library,
    domain: &dyn Domain,
    loader: &mut Loader,
) -> Option<Scripted> {
    let mut variables = Variables::default();
    let when = loader.condition(file.when.as_ref(), &mut variables);
    let whole = |loader: &mut Loader, text: &Option<Text>, default| {
        text.as_ref().map_or(default, |text| loader.whole(text, 0..=u32::MAX - 1))
    };
    let (at, after) = (whole(loader, &file.at, 1), whole(loader, &file.after, 0));
    let bound = variables.0.len() as u32;
    let roster = &library.roster;
    let who = |text: &Text, loader: &mut Loader, variables: &mut Variables| {
        let named = Term::atom(&text.value);
        let Some(who) = roster
            .group(&named)
            .map(|_| named)
            .or_else(|| Some(loader.parse(text, variables)?.term))
        else {
            return term!("[]");
        };
        if who.variables() > bound || who.is_ground() && roster.group(&who).is_none() {
            let help =
                suggest(&text.value, roster.names().iter().map(|name| name.as_str()), "agents");
            let named = if who.is_ground() { who.to_string() } else { text.value.clone() };
            loader.error(text, format!("there is no agent or team called `{named}`"), help);
        }
        who
    };
    let stated = |text: &Text, loader: &mut Loader, variables: &mut Variables| {
        let fact = loader.fact(text, variables).term;
        let added = fact.operands(sym!(",")).into_iter().filter(|part| {
            Key::of(part).is_some_and(|key| {
                !key.negative && !is_reserved(key) && part.name() == Some(key.name)
            })
        });
        // A percept may be of everything, as `out_of_range(_)` is.
        let is_percept = matches!(file.happens, HappeningFile::Perceive(..));
        let is_loose = |&n: &u32| {
            !(is_percept && variables.0[n as usize] == "_")
                && added.clone().any(|part| part.any_variable(&mut |used| used == n))
        };
        if let Some(loose) = (bound..fact.variables()).find(is_loose) {
            let name = &variables.0[loose as usize];
            let message = format!("`{name}` gets no value from the event's `when`");
            loader.error(text, message, "names start with a small letter, or stand in quotes");
        }
        fact
    };
    let happens = match &file.happens {
        HappeningFile::Destroy(agents) => Happening::Destroy(who(agents, loader, &mut variables)),
        HappeningFile::Panic(agents, turns) => {
            Happening::Panic(who(agents, loader, &mut variables), whole(loader, turns, 1))
        }
        HappeningFile::Perceive(agents, fact) => Happening::Perceive(
            who(agents, loader, &mut variables),
            stated(fact, loader, &mut variables),
        ),
        HappeningFile::Partition { agents, frames } => Happening::Partition(
            who(agents, loader, &mut variables),
            loader.whole(frames, 0..=u32::MAX),
        ),
        HappeningFile::Change(text) => {
            let change = stated(text, loader, &mut variables);
            if let Err(help) = domain.check_surprise(&change) {
                loader.error(
                    text,
                    format!("this domain cannot make the change `{}`", text.value),
                    help,
                );
            }
            Happening::Change(change)
        }
        HappeningFile::Jam { frames, at, radius } => {
            if let (Some(half), None) | (None, Some(half)) = (at, radius) {
                loader.error(
                    half,
                    "an area needs both `at` and `radius`",
                    "give both, or neither to jam everywhere",
                );
            }
            at.iter().for_each(|at| loader.need_places(loader.place(at), "a jam of an area"));
            let area = at
                .as_ref()
                .zip(radius.as_ref())
                .map(|(at, radius)| (Position(loader.point(at)), loader.number(radius, 0.0..=1e9)));
            Happening::Jam(loader.whole(frames, 0..=u32::MAX), area)
        }
        HappeningFile::Drop { from, to, act, content, times } => {
            let [from, to] =
                [from, to].map(|text| text.as_ref().map(|text| who(text, loader, &mut variables)));
            let (written, acts) = (act, library.acts.iter().filter_map(|act| act.head.name()));
            let [act, content] = [act, content]
                .map(|text| text.as_ref().map(|text| loader.term(text, &mut variables).term));
            if let Some((text, name)) = written.as_ref().zip(act.as_ref().and_then(Term::name))
                && !acts.clone().any(|known| known == name)
            {
                let help = suggest(name.as_str(), acts.map(|known| known.as_str()), "acts");
                loader.error(text, format!("there is no speech act `{name}`"), help);
            }
            Happening::Drop([from, to, act, content], whole(loader, times, 1))
        }
        HappeningFile::Noise { frames, loss, duplicate, delay } => {
            let [loss, duplicate] = [loss, duplicate]
                .map(|text| text.as_ref().map_or(0.0, |text| loader.number(text, 0.0..=1.0)));
            let delay = delay.as_ref().map_or(1, |text| loader.whole(text, 1..=MAX_DELAY));
            Happening::Noise(loader.whole(frames, 0..=u32::MAX), Noise { loss, duplicate, delay })
        }
    };
    (at > 0).then_some(Scripted {
        at: Frame(at),
        when,
        after,
        variables: variables.0.len() as u32,
        happens,
    })
}

/// Declares what the event of a case that is not being run would make known, so that a goal
/// which only that case can satisfy draws no warning.
pub(crate) fn declare(file: &EventFile, loader: &mut Loader) {
    if let HappeningFile::Perceive(_, fact) | HappeningFile::Change(fact) = &file.happens {
        loader.fact(fact, &mut Variables::default());
    }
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
    mut minds: Query<(&mut Percepts, &mut Inbox)>,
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
                    let Ok((_, mut inbox)) = minds.get_mut(agents.entity(agent)) else { continue };
                    inbox.doomed_turns = inbox.doomed_turns.saturating_add(*turns);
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
