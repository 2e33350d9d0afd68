//! Events: the surprises that a world or a case injects.

use consa_logic::{Frame, Key, Term, Variables, is_reserved, sym, term};
use consa_mind::{Library, Logic, MAX_DELAY};
use serde::Deserialize;

use crate::diagnostic::suggest;
use crate::domain::Physics;
use crate::fault::{Happening, Noise};
use crate::loader::Loader;
use crate::text::Text;

#[derive(Deserialize)]
#[serde(rename = "Event", deny_unknown_fields)]
pub(crate) struct EventFile {
    at: Option<Text>,
    when: Option<Text>,
    after: Option<Text>,
    every: Option<Text>,
    #[serde(default)]
    each: bool,
    chance: Option<Text>,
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

/// An event, which happens `after` frames from the first frame, from `at` on, in which `when` holds.
#[derive(Clone)]
pub struct Scripted {
    /// The first frame in which it may be set off.
    pub at: Frame,
    /// What sets it off.
    pub when: Option<Logic>,
    /// How many frames later it happens.
    pub after: u32,
    /// How many frames after it was last set off it may be again, if it recurs.
    pub every: Option<u32>,
    /// Whether each answer of `when` sets it off, whenever that comes to hold.
    pub each: bool,
    /// The chance that it happens, once it is set off.
    pub chance: f64,
    /// How many variables it has.
    pub variables: u32,
    /// What happens.
    pub happens: Happening,
}

/// Reads the event that a request adds.
pub(crate) fn supposed((at, happens): &(u32, String), loader: &mut Loader) -> Option<EventFile> {
    let [at, happens] = [("--frame", &at.to_string()), ("--event", happens)]
        .map(|(flag, text)| Text::of(&loader.sources.add(flag, text).1));
    let (at, happens, (when, after, every, each, chance)) =
        (Some(at), loader.section(&happens)?, Default::default());
    Some(EventFile { at, when, after, every, each, chance, happens })
}

/// Compiles an event, unless it is never to happen.
pub(crate) fn compile(
    file: &EventFile,
    library: &Library,
    domain: &(impl Physics + ?Sized),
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
                .map(|(at, radius)| (loader.point(at), loader.number(radius, 0.0..=1e9)));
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
    if file.each && when.is_none() {
        let text = [&file.at, &file.after, &file.every].into_iter().flatten().next();
        let place = text.map(|text| loader.place(text)).unwrap_or_default();
        loader.error_at(place, "an event for `each` answer needs a goal", "give it a `when`");
    }
    let every = file.every.as_ref().map(|text| loader.whole(text, 1..=1_000_000_000));
    let chance = file.chance.as_ref().map_or(1.0, |text| loader.number(text, 0.0..=1.0));
    (at > 0).then_some(Scripted {
        at: Frame(at),
        when,
        after,
        every,
        each: file.each,
        chance,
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
