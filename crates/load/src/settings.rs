//! The settings that any world takes. Their defaults are in config/defaults.ron.

use std::sync::Arc;

use consa_logic::{Point, Space, Strength, Sym, Term, Variables};
use consa_mind::{
    AgentId, ArgumentPolicy, LinkSettings, MAX_BITS, MAX_DELAY, MindSettings, Policy,
};

use crate::{Loader, Text, suggest};

/// One agent's settings.
#[derive(Clone, Debug)]
pub struct Settings {
    /// Those that the agent itself has.
    pub mind: MindSettings,
    /// What becomes of the packets that it sends.
    pub radio: RadioSettings,
    /// How many times as far as its role constraints its proximity sensor reaches.
    pub proximity: f64,
}

/// What becomes of the packets that one agent sends.
#[derive(Clone, Debug, Default)]
pub struct RadioSettings {
    /// The chance that one is lost.
    pub loss: f64,
    /// The chance that it arrives twice.
    pub duplicate: f64,
    /// How far it goes, or 0 for any distance.
    pub range: f64,
    /// The most hops that it takes, from one teammate to the next.
    pub hops: u32,
    /// How many broadcasts the agent takes in from its teammates in a frame, or 0 for any number.
    pub hearing: u32,
    /// Whether it travels as bytes.
    pub wire: bool,
    reliable: bool,
}

/// The settings of a whole world.
pub(crate) struct Chosen {
    pub(crate) agents: Vec<Arc<Settings>>,
    pub(crate) settle: u32,
    pub(crate) turns: u32,
    pub(crate) counts_bytes: bool,
    pub(crate) pairs: Vec<(String, Term)>,
}

const SWITCH: [(&str, bool); 2] = [("true", true), ("false", false)];
const WIRE: &str = "radio.wire";
const BITS: &str = "radio.bits";
const LEAST_BITS: u32 = 32;
const TURNS: &str = "frame.turns";
const SETTLE: &str = "stress.settle";

type Reader = fn(&mut Settings, &Text, &mut Loader);

const READERS: [(&str, Reader); 22] = [
    ("proximity.reach", |s, text, loader| s.proximity = loader.number(text, 1.0..=1e9)),
    ("radio.broadcast", |s, text, loader| {
        s.mind.link.broadcast = loader.word(text, &SWITCH, "choices") == Some(true);
    }),
    (WIRE, |s, text, loader| s.radio.wire = loader.word(text, &SWITCH, "choices") == Some(true)),
    (BITS, |s, text, loader| {
        s.mind.link.bits = loader.whole(text, 0..=MAX_BITS);
        if (1..LEAST_BITS).contains(&s.mind.link.bits) {
            let help = format!("give from {LEAST_BITS} to {MAX_BITS}, or 0 for no limit");
            loader.error(
                text,
                "with so few bits, messages are too long to get through".to_owned(),
                help,
            );
        }
    }),
    ("radio.hearing", |s, text, loader| s.radio.hearing = loader.whole(text, 0..=1_000_000)),
    ("argument.hearsay", |s, text, loader| s.mind.hearsay = loader.strength(text)),
    ("radio.loss", |s, text, loader| s.radio.loss = loader.number(text, 0.0..=1.0)),
    ("radio.duplicate", |s, text, loader| s.radio.duplicate = loader.number(text, 0.0..=1.0)),
    ("radio.delay", |s, text, loader| {
        s.mind.link.delay = loader.whole(text, 1..=MAX_DELAY);
    }),
    ("radio.range", |s, text, loader| s.radio.range = loader.number(text, 0.0..=1e9)),
    ("radio.hops", |s, text, loader| s.radio.hops = loader.whole(text, 1..=1_000)),
    ("radio.bandwidth", |s, text, loader| {
        s.mind.link.bandwidth = loader.whole(text, 0..=1_000_000)
    }),
    ("radio.retries", |s, text, loader| s.mind.link.retries = loader.whole(text, 0..=10_000)),
    ("radio.expiry", |s, text, loader| s.mind.link.expiry = loader.whole(text, 1..=1_000_000)),
    ("radio.reliable", |s, text, loader| {
        s.radio.reliable = loader.word(text, &SWITCH, "choices") == Some(true)
    }),
    ("teamwork.policy", |s, text, loader| {
        s.mind.policy = loader.word(text, &Policy::ALL, "policies").unwrap_or(Policy::Always)
    }),
    ("teamwork.threshold", |s, text, loader| s.mind.threshold = loader.number(text, 0.0..=1e12)),
    ("teamwork.repair", |s, text, loader| {
        s.mind.repair = loader.word(text, &SWITCH, "choices") == Some(true)
    }),
    ("teamwork.overdue", |s, text, loader| s.mind.overdue = loader.whole(text, 1..=1_000_000)),
    ("argument.policy", |s, text, loader| {
        s.mind.argument_policy =
            loader.word(text, &ArgumentPolicy::ALL, "policies").unwrap_or(ArgumentPolicy::Never)
    }),
    ("argument.threshold", |s, text, loader| {
        s.mind.argument_threshold = loader.number(text, 0.0..=1e12)
    }),
    ("reasoner.steps", |s, text, loader| s.mind.steps = loader.number(text, 1000.0..=1e12) as u64),
];

impl Settings {
    /// Whether packets need no acknowledgement. A channel that is set to lose or repeat them is
    /// not reliable, whatever a world declares.
    pub fn is_reliable(&self) -> bool {
        let RadioSettings { reliable, loss, duplicate, .. } = self.radio;
        reliable && !self.mind.link.broadcast && loss == 0.0 && duplicate == 0.0
    }
}

impl RadioSettings {
    /// Whether the second of two places is in range of the first.
    pub fn reaches(&self, space: Space, [from, to]: [Option<Point>; 2]) -> bool {
        self.range == 0.0
            || from.zip(to).is_none_or(|(from, to)| space.distance(from, to) <= self.range)
    }
}

/// Applies the pairs in order. One whose name starts with a team's applies to its members alone.
pub(crate) fn resolve(
    pairs: &[(Text, Text)],
    teams: &[(Sym, Arc<[AgentId]>)],
    agents: usize,
    is_screened: bool,
    loader: &mut Loader,
) -> Chosen {
    let mind = MindSettings {
        policy: Policy::Always,
        threshold: 0.0,
        repair: false,
        overdue: 0,
        steps: 0,
        argument_policy: ArgumentPolicy::Never,
        argument_threshold: 0.0,
        link: LinkSettings::default(),
        hearsay: Strength::High,
    };
    // Agents who belong to the same teams share one copy. The first is for those in none.
    let mut variants = vec![Settings { mind, radio: RadioSettings::default(), proximity: 0.0 }];
    let (mut variant_of, mut settle, mut turns, mut applied) = (vec![0; agents], 0, 0, Vec::new());
    for (name, value) in pairs {
        let team = teams.iter().find_map(|(team, members)| {
            Some((name.value.strip_prefix(team.as_str())?.strip_prefix('.')?, members))
        });
        let reader = |name: &str| {
            READERS.iter().find(|(known, _)| *known == name).map(|&(_, reader)| reader)
        };
        match (reader(&name.value), team.and_then(|(rest, members)| Some((reader(rest)?, members))))
        {
            _ if name.value == SETTLE => settle = loader.whole(value, 1..=1_000_000_000),
            _ if name.value == TURNS => turns = loader.whole(value, 0..=1_000_000),
            (Some(read), _) => {
                variants.iter_mut().for_each(|settings| read(settings, value, loader))
            }
            (None, Some((read, members))) => {
                let mut copies = vec![None; variants.len()];
                read(&mut variants[0].clone(), value, loader);
                for member in members.iter() {
                    let old = variant_of[member.index()];
                    variant_of[member.index()] = *copies[old].get_or_insert_with(|| {
                        let mut copy = variants[old].clone();
                        read(&mut copy, value, loader);
                        variants.push(copy);
                        variants.len() - 1
                    });
                }
            }
            (None, None) => {
                let plain = READERS.iter().map(|(name, _)| name.to_string());
                let prefixed = teams
                    .iter()
                    .filter(|_| name.value.matches('.').count() > 1)
                    .flat_map(|(team, _)| plain.clone().map(move |name| format!("{team}.{name}")));
                let known = plain
                    .clone()
                    .chain(prefixed)
                    .chain([SETTLE, TURNS].map(str::to_owned))
                    .chain(loader.params.iter().map(|(name, ..)| name.to_string()));
                let help = suggest(&name.value, known, "parameters and settings");
                loader.error(
                    name,
                    format!("there is no parameter or setting `{}`", name.value),
                    help,
                );
            }
        }
        applied.retain(|(known, _)| *known != name.value);
        applied.push((name.value.clone(), loader.term(value, &mut Variables::default()).term));
    }
    let in_use = || variant_of.iter().map(|&variant| &variants[variant]);
    let last = |setting| pairs.iter().rfind(|(name, _)| name.value.ends_with(setting));
    if let Some((_, value)) =
        last("radio.range").filter(|_| in_use().any(|it| it.radio.range > 0.0))
    {
        loader.need_places(loader.place(value), "`radio.range`");
    }
    let hears_few = in_use().any(|it| it.radio.hearing > 0);
    let says_little = in_use().any(|it| it.mind.link.bits > 0);
    for (name, is_limited) in [("radio.hearing", hears_few), (BITS, says_little)] {
        if let Some((_, value)) = last(name)
            && is_limited
            && !in_use().any(|it| it.mind.link.broadcast)
        {
            let message = format!("`{name}` limits only a shared channel");
            loader.warn(loader.place(value), message, "set `radio.broadcast` too");
        }
    }
    let is_local = is_screened || in_use().any(|it| it.radio.range > 0.0);
    for link in variants.iter_mut().map(|it| &mut it.mind.link) {
        (link.is_local, link.bits) = (is_local, if link.broadcast { link.bits } else { 0 });
    }
    let variants: Vec<Arc<Settings>> = variants.into_iter().map(Arc::new).collect();
    Chosen {
        agents: variant_of.into_iter().map(|variant| variants[variant].clone()).collect(),
        settle,
        turns,
        pairs: applied,
        counts_bytes: last(WIRE).is_some(),
    }
}
