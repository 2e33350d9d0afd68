//! Messages in a few bits. docs/architecture.md describes the code.

mod interval;
mod parts;
mod read;
mod shout;
mod write;

use std::sync::Arc;

use consa_logic::Frame;
use rustc_hash::{FxHashMap, FxHashSet};
use serde::{Deserialize, Serialize};

use self::interval::{Interval, Pointer};
use self::parts::{Class, History, Part, Place, Unreadable};
use self::read::Reader;
pub use self::shout::{MAX_BITS, Shout};
use self::write::Writer;
use super::bytes::Flaw;
use super::check::is_sound;
use super::message::{Content, Message, ReasonId};
use super::packet::{Envelope, Numbered, Packet};
use crate::program::{AgentId, Code, Library, PlanKind, Sign, Topic, inform, mix, word};

/// The fewest digits that follow a speech, to show that it was made in the hearer's own code.
const CHECK: usize = 5;
/// The most parts in a speech.
const MAX_PARTS: usize = 1 << 18;
/// Numbers from this up are [`airing`]s.
const AIRED: u64 = 1 << 48;

/// Some packets that go out together, with the one message that any of them carry.
#[derive(Clone, Debug)]
pub struct Speech {
    /// The speaker.
    pub from: AgentId,
    /// The frame in which it begins.
    pub began: Frame,
    /// Each with its hearer.
    pub packets: Vec<(AgentId, Packet<Numbered>)>,
}

/// What comes first, so that those for whom it is not meant need read no further.
#[derive(Serialize, Deserialize)]
struct Heading {
    packets: Vec<(AgentId, Packet<()>)>,
    calls_for_replies: bool,
}

/// The words of a message are only for the log, and are left out.
#[derive(Serialize, Deserialize)]
struct Body<C> {
    /// Its hearers, unless they are those of the packets.
    to: Option<Vec<AgentId>>,
    best_effort: bool,
    content: C,
}

/// A speech, as one agent has it.
pub(crate) struct Heard {
    /// Those who are to reply, in order.
    pub(crate) repliers: Vec<AgentId>,
    pub(crate) envelopes: Vec<Envelope>,
    /// The same for a message that is said again.
    pub(crate) gist: u64,
}

/// What a hearer calls a message, and the reason for it, since neither number is sent. A log that
/// has its speaker's account puts those in its place.
pub fn airing(library: &Library, speaker: AgentId, ended: Frame) -> ReasonId {
    AIRED + u64::from(ended.0) * library.roster.names().len() as u64 + u64::from(speaker.0)
}

/// Whether a number is an [`airing`].
pub fn is_airing(number: u64) -> bool {
    number >= AIRED
}

/// The mean frames that a message on a topic takes to say.
pub(crate) fn frames_for(code: &Code, topic: Topic, bits: u32) -> f64 {
    ((code.length(topic) + CHECK as f64) / Shout::room(bits) as f64 + 0.5).max(1.0)
}

/// The code in which talk like that of some episodes is shortest.
pub fn code_for(library: &Library, talk: &[Speech]) -> Code {
    let (mut code, mut first) = (Code::default(), FxHashMap::default());
    let (mut episode, mut staples) = (0, FxHashSet::default());
    let parts = Vec::from_iter(talk.iter().map(|speech| speech.parts(library)));
    for (place, parts) in parts.iter().enumerate() {
        episode += usize::from(place > 0 && talk[place].began < talk[place - 1].began);
        let joints = parts.iter().filter(|it| it.place.class == Class::Joint).map(|it| it.value);
        staples.extend(joints.filter(|&id| *first.entry(id).or_insert(episode) != episode));
    }
    for (earlier, (speech, parts)) in talk.iter().zip(parts).enumerate() {
        // A message is measured before it is learned, and once most of the rest are.
        if 2 * earlier >= talk.len() {
            let bits = speech.digits(&parts, &code).0.len();
            let topics = speech.topic(library).into_iter().chain([Topic::Anything]);
            topics.for_each(|topic| code.note_length(topic, bits));
        }
        let mut history = History::new(speech.from, speech.began);
        for part in parts {
            let (place, told) = (part.place, history.told(part));
            let mut sign = history.sign(place, told);
            // Most joint commitments come up in one episode only, and must be spelled out in the next.
            if place.class == Class::Joint
                && sign == Sign::Literal(told)
                && !staples.contains(&told)
            {
                sign = Sign::Spelled;
            }
            code.count(place.key, history.histories(place), sign);
            (sign == Sign::Spelled).then(|| code.count_size(place.key, size(told)));
            history.push(part);
        }
    }
    code
}

impl Speech {
    pub(crate) fn message(&self) -> Option<&Numbered> {
        self.packets.iter().find_map(|(_, packet)| packet.payload())
    }

    /// Whether its hearers will answer it, or acknowledge it.
    pub(crate) fn calls_for_replies(&self) -> bool {
        self.packets.iter().any(|(_, packet)| match packet {
            Packet::Datagram { payload, .. } | Packet::Broadcast { payload, .. } => {
                payload.1.calls_for_replies()
            }
            Packet::Data { .. } | Packet::Mark { .. } | Packet::Probe => true,
            Packet::Ack(_) => false,
        })
    }

    fn topic(&self, library: &Library) -> Option<Topic> {
        let Content::Team(it) = &self.message()?.1.content else { return None };
        let plan =
            it.replicas.iter().find(|told| told.replica.team.id == it.subject)?.replica.team.plan;
        let is_negotiation = library.teamwork(plan).kind == PlanKind::Negotiation;
        Some(if is_negotiation { Topic::Negotiation } else { Topic::Plan(plan) })
    }

    fn parts(&self, library: &Library) -> Vec<Part> {
        let (message, mut parts) = (self.message().map(|it| &*it.1), Vec::new());
        let heading = Heading {
            packets: self.packets.iter().map(|(to, it)| (*to, it.with(0, || ()))).collect(),
            calls_for_replies: self.calls_for_replies(),
        };
        let body = message.map(|Message { to, best_effort, content, .. }| Body {
            to: to.iter().ne(self.packets.iter().map(|it| &it.0)).then(|| to.clone()),
            best_effort: *best_effort,
            content,
        });
        let write = || (heading, body).serialize(Writer(&mut parts, Place::default()));
        library.codebook().lexicon.in_use(write).expect("every part can be written");
        parts
    }

    fn digits(&self, parts: &[Part], code: &Code) -> (Vec<bool>, u64) {
        let (mut interval, mut history) = (Interval::new(), History::new(self.from, self.began));
        let mut weights = Vec::new();
        for &part in parts {
            let (place, told) = (part.place, history.told(part));
            let signs = code.forecast(place.key, || history.histories(place), &mut weights);
            let (own, fits) =
                (history.sign(place, told), |sign| history.told_by(place, sign) == Some(told));
            // A sign that the rehearsal did not have here may have a stand-in.
            let choice = (signs.iter().position(|it| it.0 == own))
                .or_else(|| signs.iter().position(|it| fits(it.0)))
                .or_else(|| signs.iter().position(|it| it.0 == Sign::Spelled));
            interval.choose(&weights, choice.unwrap_or(signs.len()));
            if choice.is_none_or(|it| signs[it].0 == Sign::Spelled) {
                interval.choose(&code.sizes(place.key), size(told));
                for digit in (0..size(told).saturating_sub(1)).rev() {
                    interval.choose(&[1, 1], (told >> digit & 1) as usize);
                }
            }
            history.push(part);
        }
        (interval.close(), history.gist)
    }

    /// Its pieces, of so many bits each.
    pub(crate) fn shouts(&self, library: &Library, code: &Code, bits: u32) -> Vec<Shout> {
        let (digits, gist) = self.digits(&self.parts(library), code);
        Shout::cut(&sealed(digits, gist, library, bits), bits)
    }
}

/// How many binary digits a number has.
fn size(number: u64) -> usize {
    (u64::BITS - number.leading_zeros()) as usize
}

/// Fills the last piece with a hash of the speech and the world.
fn sealed(mut digits: Vec<bool>, gist: u64, library: &Library, bits: u32) -> Vec<bool> {
    let seal = mix(gist, u32::from_le_bytes(library.codebook().fingerprint).into());
    let length = (digits.len() + CHECK).next_multiple_of(Shout::room(bits));
    digits.extend((0..length - digits.len()).map(|place| seal.rotate_right(place as u32) & 1 == 1));
    digits
}

/// Reads parts from digits.
struct Decoder<'a> {
    code: &'a Code,
    pointer: Pointer<'a>,
    digits: usize,
    history: History,
    weights: Vec<u64>,
}

impl Decoder<'_> {
    fn part(&mut self, place: Place) -> Option<u64> {
        let Self { code, pointer, history, weights, .. } = self;
        if pointer.interval.spent() > self.digits || history.len() > MAX_PARTS {
            return None;
        }
        let signs = code.forecast(place.key, || history.histories(place), weights);
        let told = match signs.get(pointer.choice(weights)?).filter(|it| it.0 != Sign::Spelled) {
            Some(&(sign, _)) => history.told_by(place, sign)?,
            None => {
                let size = pointer.choice(&code.sizes(place.key))?;
                let more = |told: u64, _| Some(told * 2 + pointer.choice(&[1, 1])? as u64);
                (1..size).try_fold(u64::from(size > 0), more)?
            }
        };
        let value = history.meant(place, told);
        (place.class != Class::Frame || value <= u32::MAX.into()).then_some(())?;
        history.push(Part { place, value });
        Some(value)
    }

    fn read<T: for<'de> Deserialize<'de>>(&mut self, field: usize) -> Result<T, Flaw> {
        let source = &mut |place| self.part(place).ok_or(Unreadable);
        T::deserialize(Reader(source, Place::default().at(field))).map_err(|_| Flaw::OtherWorld)
    }
}

impl Heard {
    /// Reads the shouts that `from` made from frame `began` on, for the hearer `me`.
    pub(crate) fn of(
        shouts: &[Shout],
        (from, began, me): (AgentId, Frame, AgentId),
        (library, code): (&Library, &Code),
        (bits, delay): (u32, u32),
    ) -> Result<Self, Flaw> {
        let digits = Vec::from_iter(shouts.iter().flat_map(|shout| shout.digits(bits)));
        let (pointer, history) = (Pointer::new(&digits), History::new(from, began));
        let mut decoder =
            Decoder { code, pointer, digits: digits.len(), history, weights: Vec::new() };
        let Heading { packets, calls_for_replies } = decoder.read(0)?;
        let hearers = Vec::from_iter(packets.iter().map(|it| it.0));
        let repliers = if calls_for_replies { hearers.clone() } else { Vec::new() };
        if !hearers.contains(&me) {
            return Ok(Self { repliers, envelopes: Vec::new(), gist: 0 });
        }
        let body: Option<Body<Content>> = library.codebook().lexicon.in_use(|| decoder.read(1))?;
        let gist = decoder.history.gist;
        if sealed(decoder.pointer.interval.close(), gist, library, bits) != digits {
            return Err(Flaw::OtherWorld);
        }
        let number = airing(library, from, began + (shouts.len() as u32 - 1));
        let message = body.map(|Body { to, best_effort, content }| {
            let utterance =
                library.utterance(library.roster.name(from), &inform(word::none()), None);
            let (to, reason) = (to.unwrap_or(hearers), Some(number));
            (number, Arc::new(Message { from, to, utterance, best_effort, reason, content }))
        });
        let envelope = |(_, packet): &(AgentId, Packet<()>)| {
            if packet.payload().is_some() && message.is_none() {
                return None;
            }
            let packet = packet.with(number, || message.clone().expect("it has one"));
            Some(Envelope { from, to: me, delay, packet }).filter(|it| is_sound(it, library))
        };
        let envelopes: Option<_> = packets.iter().filter(|it| it.0 == me).map(envelope).collect();
        Ok(Self { repliers, envelopes: envelopes.ok_or(Flaw::Unsound)?, gist })
    }
}
