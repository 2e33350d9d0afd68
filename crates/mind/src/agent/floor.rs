//! Speaking and listening on a shared channel of few bits, where a speech may take several frames.
//!
//! Nobody begins while a teammate is heard to go on, and whoever hears a first piece attends to its
//! speaker until the last. Two who begin at once hear each other, and begin again one after the other.

use std::collections::BTreeMap;

use consa_logic::Frame;

use super::event::Event;
use super::viewpoint::Viewpoint;
use crate::explain::Note;
use crate::program::{AgentId, Code, mix};
use crate::wire::{Envelope, Heard, Packet, Shout, Speech};

/// How many times a speech is begun again.
const RETRIES: u32 = 3;
/// For this many frames, a message that is heard again is taken to be such a retry.
const ECHO: u32 = 24;
/// The frames for which a piece is kept.
const LONGEST: u32 = 1000;

#[derive(Clone, Debug, Default)]
pub(super) struct Floor {
    /// Its latest speech, with the pieces and how many have been said. One with none is to begin again.
    own: Option<(Speech, Vec<Shout>, usize)>,
    retries: u32,
    /// When it first began the attempt in which it got to the end of that speech, if it has.
    first_told: Option<Frame>,
    quiet_until: Frame,
    /// The end of the round of replies that is under way.
    round_until: Frame,
    /// Pieces of speeches that are not yet whole, by who said them and when.
    pieces: BTreeMap<(AgentId, Frame), Shout>,
    /// Whose next piece it awaits, and in which frame that is said.
    awaited: Option<(AgentId, Frame)>,
    /// The messages that it has lately heard.
    gists: Vec<(AgentId, u64, Frame)>,
}

/// From 1 to 3 frames, by which those who wait for the same moment are spread out.
fn jitter(view: Viewpoint<'_>) -> u32 {
    1 + (mix(view.me.0.into(), view.now.0.into()) % 3) as u32
}

impl Floor {
    pub(super) fn is_speaking(&self) -> bool {
        self.own.as_ref().is_some_and(|(_, shouts, said)| shouts.is_empty() || *said < shouts.len())
    }

    pub(super) fn is_free(&self, now: Frame) -> bool {
        self.quiet_until <= now && !self.is_speaking()
    }

    pub(super) fn attends(&self, now: Frame) -> Option<AgentId> {
        self.awaited.filter(|it| it.1 == now).map(|it| it.0)
    }

    pub(super) fn begin(&mut self, speech: Speech) {
        (self.own, self.retries, self.first_told) = (Some((speech, Vec::new(), 0)), 0, None);
    }

    /// This frame's piece, with the speech that it is of.
    pub(super) fn shout(
        &mut self,
        (view, code): (Viewpoint<'_>, &Code),
        emit: &mut dyn FnMut(Event),
    ) -> Option<(Shout, &Speech)> {
        let now = view.now;
        // Any later, and those who did hear it would take it for a new one.
        self.own.take_if(|_| self.first_told.is_some_and(|began| now.since(began) > ECHO));
        let (speech, shouts, said) = self.own.as_mut()?;
        // Pieces must follow each other frame by frame.
        if *said < shouts.len() && speech.began + *said as u32 != now {
            shouts.clear();
        }
        if shouts.is_empty() && self.quiet_until <= now {
            speech.began = now;
            (*shouts, *said) = (speech.shouts(view.library, code, view.settings.link.bits), 0);
        }
        let shout = *shouts.get(*said)?;
        *said += 1;
        self.first_told = self.first_told.or(shout.is_last().then_some(speech.began));
        if shout.is_last() && speech.calls_for_replies() {
            self.round_until = now + speech.packets.len() as u32 + 1;
            self.quiet_until = self.round_until;
        } else if shout.is_last() && self.round_until > now {
            self.quiet_until = self.round_until + jitter(view);
        }
        emit(Event::Shouted { shout, message: speech.message().cloned() });
        Some((shout, speech))
    }

    /// Takes in what a teammate said in the frame `said`, and gives the packets that it completes.
    /// The agent `is_waiting` if it has something to say.
    pub(super) fn hear(
        &mut self,
        (from, said, shout): (AgentId, Frame, Shout),
        (view, code): (Viewpoint<'_>, &Code),
        is_waiting: bool,
        emit: &mut dyn FnMut(Event),
    ) -> Vec<Envelope> {
        let (now, link) = (view.now, &view.settings.link);
        self.pieces.retain(|&(_, said), _| now.since(said) <= LONGEST);
        self.pieces.insert((from, said), shout);
        let has_begun = shout.is_first() || self.attends(said) == Some(from);
        if !shout.is_last() {
            self.awaited = has_begun.then_some((from, now));
            self.quiet_until = self.quiet_until.max(now) + 1;
            self.round_until = self.round_until + u32::from(self.round_until >= now);
        } else if self.round_until < now && is_waiting {
            self.quiet_until = self.quiet_until.max(now + jitter(view));
        }
        let heard = self.whole((from, said)).and_then(|(began, shouts)| {
            let parties = (from, began, view.me);
            let heard = Heard::of(&shouts, parties, (view.library, code), (link.bits, link.hop()));
            heard.map_err(|flaw| emit(Event::Note(Note::Garbled { flaw }))).ok()
        });
        if let Some(Heard { repliers, .. }) = heard.as_ref().filter(|it| !it.repliers.is_empty()) {
            let turn = repliers.iter().position(|&it| it == view.me);
            self.round_until = now + repliers.len() as u32;
            self.quiet_until = turn.map_or(self.round_until + jitter(view), |it| now + it as u32);
        }
        if let Some((speech, shouts, _)) = &mut self.own
            && (speech.began == said && !shouts.is_empty() && self.retries < RETRIES)
        {
            shouts.clear();
            self.retries += 1;
            let goes_first = shout.is_first() && view.me < from;
            self.quiet_until = if goes_first { now } else { now + jitter(view) };
        }
        let Some(Heard { mut envelopes, gist, .. }) = heard else { return Vec::new() };
        self.gists.retain(|it| said.since(it.2) <= ECHO);
        if self.gists.iter().any(|it| (it.0, it.1) == (from, gist)) {
            envelopes.retain(|it| !matches!(it.packet, Packet::Broadcast { .. }));
        } else if !envelopes.is_empty() {
            self.gists.push((from, gist, said));
        }
        envelopes
    }

    /// Takes out the speech that a piece belongs to, if none of it is missing, with when it began.
    fn whole(&mut self, (from, said): (AgentId, Frame)) -> Option<(Frame, Vec<Shout>)> {
        let piece = |frame: u32| self.pieces.get(&(from, Frame(frame))).copied();
        let is_end = |is_it: fn(Shout) -> bool| move |frame: &u32| piece(*frame).is_none_or(is_it);
        let first = (0..=said.0).rfind(is_end(Shout::is_first))?;
        let last = (said.0..u32::MAX).find(is_end(Shout::is_last))?;
        let shouts: Vec<Shout> = (first..=last).map(piece).collect::<Option<_>>()?;
        let is_one = shouts.iter().filter(|it| it.is_first()).count() == 1
            && shouts.iter().filter(|it| it.is_last()).count() == 1;
        is_one.then(|| {
            (first..=last).for_each(|frame| _ = self.pieces.remove(&(from, Frame(frame))));
            (Frame(first), shouts)
        })
    }
}
