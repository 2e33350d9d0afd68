//! An agent as one value, for any driver.

use std::collections::VecDeque;
use std::sync::Arc;

use consa_logic::{BeliefBase, Frame, Stop, Term, Topics};

use super::commitments::Commitments;
use super::constraints::Constraints;
use super::endpoint::Endpoint;
use super::event::Event;
use super::inbox::{Inbox, Percept, needs_repair};
use super::input::Input;
use super::mind::Mind;
use super::viewpoint::{Briefing, Viewpoint};
use crate::context::Roles;
use crate::explain::{Effect, Note};
use crate::program::{AgentId, Library, MindSettings};
use crate::protocols::remedy::Radar;
use crate::wire::{Envelope, Flaw, Shout, Ticket};

/// All that one agent knows, with its end of the radio.
///
/// Hand it what it senses, what arrives and how its actions end. Then [`advance`](Self::advance) it to
/// the present frame, and [`poll`](Self::poll) it until it has nothing more. With no further input
/// it need not be advanced again before its [`deadline`](Self::deadline).
#[derive(Clone, Debug)]
pub struct Agent {
    me: AgentId,
    now: Frame,
    library: Arc<Library>,
    settings: MindSettings,
    beliefs: BeliefBase,
    commitments: Commitments,
    roles: Roles,
    constraints: Constraints,
    inbox: Inbox,
    endpoint: Endpoint,
    /// What it has been handed since it was last advanced.
    percepts: Vec<Percept>,
    arrivals: Vec<Envelope>,
    shouts: Vec<(AgentId, Frame, Shout)>,
    /// Who its proximity sensor last put near it, and where.
    nearby: Vec<(AgentId, f64)>,
    radar: Option<Radar>,
    /// How many messages it has sent.
    spoken: u64,
    outputs: VecDeque<Output>,
}

/// What an agent asks of its driver, or tells it.
#[derive(Clone, Debug)]
pub enum Output {
    /// Send these bytes to this agent. They may be lost, late or repeated.
    Packet(AgentId, Vec<u8>),
    /// With `radio.bits`, in place of packets: say this to every teammate in earshot.
    Shout(Shout),
    /// Start an action, and in time hand back its result with this ticket.
    Start(Ticket, Term),
    /// Stop an action. It has no result.
    Cancel(Ticket),
    /// Something for the log.
    Event(Event),
}

impl Agent {
    /// One of a world's agents, before its first frame.
    pub fn new(
        library: Arc<Library>,
        me: AgentId,
        settings: MindSettings,
        briefing: &Briefing,
    ) -> Self {
        let (beliefs, commitments) = briefing.start(&library, me);
        let (
            now,
            roles,
            constraints,
            inbox,
            endpoint,
            percepts,
            arrivals,
            nearby,
            radar,
            spoken,
            outputs,
        ) = Default::default();
        Self {
            me,
            now,
            library,
            settings,
            beliefs,
            commitments,
            roles,
            constraints,
            inbox,
            endpoint,
            percepts,
            arrivals,
            shouts: Vec::new(),
            nearby,
            radar,
            spoken,
            outputs,
        }
    }

    /// Hands it a sensor's report.
    pub fn perceive(&mut self, percept: Percept) {
        self.percepts.push(percept);
    }

    /// Hands it who is within [the reach](Roles::reach) of its role constraints, and how near. With
    /// a radar it can also negotiate over them.
    pub fn sense_proximity(&mut self, nearby: Vec<(AgentId, f64)>, radar: Option<Radar>) {
        (self.nearby, self.radar) = (nearby, radar);
    }

    /// Hands it a packet. One that is not sound is dropped, with an event.
    pub fn receive(&mut self, bytes: &[u8]) {
        let decoded = Envelope::decode(bytes, &self.library);
        match decoded.and_then(|it| if it.to == self.me { Ok(it) } else { Err(Flaw::Misdelivered) })
        {
            Ok(envelope) => self.arrivals.push(envelope),
            Err(flaw) => self.outputs.push_back(Output::Event(Event::Note(Note::Garbled { flaw }))),
        }
    }

    /// Hands it what a teammate shouted in the frame `said`.
    pub fn hear(&mut self, from: AgentId, said: Frame, shout: Shout) {
        let is_teammate = from != self.me && from.index() < self.library.roster.names().len();
        self.shouts.extend(is_teammate.then_some((from, said, shout)));
    }

    /// The teammate whom it wants to hear, if several shout in the present frame.
    pub fn attends(&self) -> Option<AgentId> {
        self.endpoint.attends(self.now)
    }

    /// Has it give its reasons, and number its messages apart from any other agent's, for a log.
    pub fn explain(&mut self) {
        self.commitments.explain(0);
        self.spoken = u64::from(self.me.0) * 1_000_000_000;
    }

    /// Hands it an action as it was done, or the reason that it failed.
    pub fn finish(&mut self, ticket: Ticket, result: Result<Term, Term>) {
        self.inbox.inputs.push(Input::Finished(ticket, result));
    }

    /// Runs the agent's part of a frame: it senses, receives, monitors, deliberates and transmits.
    ///
    /// # Errors
    /// Runaway reasoning or bad arithmetic, after which the agent must not be used again.
    pub fn advance(&mut self, now: Frame) -> Result<(), Stop> {
        self.now = self.now.max(now);
        let Self { beliefs, commitments, roles, constraints, inbox, endpoint, outputs, .. } = self;
        let view = Viewpoint {
            me: self.me,
            now: self.now,
            library: &self.library,
            settings: &self.settings,
        };
        let emit = &mut |event| outputs.push_back(Output::Event(event));

        inbox.sense(view, beliefs, self.percepts.drain(..), emit);
        self.arrivals.drain(..).for_each(|it| endpoint.receive(it, view, inbox, emit));
        self.shouts.drain(..).for_each(|it| endpoint.hear(it, view, inbox, emit));

        constraints.check(view, (beliefs, inbox), &self.nearby, emit)?;
        inbox.detect_conflicts(view, beliefs, emit);
        inbox.alarm |= needs_repair(view, (beliefs, true), roles, commitments)?;

        let mut effects = Vec::new();
        if inbox.next_turn(beliefs, commitments) <= view.now {
            let mind = Mind { view, beliefs, commitments, roles, radar: self.radar.as_ref() };
            mind.turn(&std::mem::take(&mut inbox.inputs), &mut effects)?;
            commitments.commit(&mut Default::default());
            constraints.take_on(view, roles, commitments);
            inbox.alarm = false;
            inbox.take_changes(beliefs, emit);
        }
        for effect in effects {
            match effect {
                Effect::Send(message) => endpoint.outbox.push(message),
                Effect::Call(teammate) => endpoint.calls.push(teammate),
                Effect::Probe(teammate) => endpoint.probes.push(teammate),
                Effect::Start(ticket, action) => outputs.push_back(Output::Start(ticket, action)),
                Effect::Cancel(ticket) => outputs.push_back(Output::Cancel(ticket)),
                Effect::Note(note) => outputs.push_back(Output::Event(Event::Note(note))),
                Effect::Trace(trace) => outputs.push_back(Output::Event(Event::Trace(trace))),
            }
        }

        let emit = &mut |event| outputs.push_back(Output::Event(event));
        let sent = endpoint.transmit(view, (beliefs, inbox), &mut self.spoken, emit)?;
        let shout = endpoint.shout(view, emit).map(|(shout, _)| Output::Shout(shout));
        let aired = view.code().is_none().then(|| endpoint.broadcast(view, emit));
        let packets = sent.chain(aired.into_iter().flatten().flatten());
        outputs.extend(shout);
        outputs.extend(packets.map(|it| Output::Packet(it.to, it.encode(view.library))));
        Ok(())
    }

    /// The next thing that it has for its driver.
    pub fn poll(&mut self) -> Option<Output> {
        self.outputs.pop_front()
    }

    /// The next frame in which it has something to do, if it is handed nothing more.
    pub fn deadline(&self) -> Frame {
        let Self { beliefs, commitments, roles, inbox, endpoint, .. } = self;
        let is_restless = !self.percepts.is_empty()
            || !self.arrivals.is_empty()
            || !self.shouts.is_empty()
            || !self.constraints.is_unchanged(&self.nearby)
            || inbox.has_conflicts()
            || inbox.next_turn(beliefs, commitments) <= self.now
            || !roles.watched.is_empty() && self.library.absence.meets(Topics::CLOCK)
            || endpoint.has_speech();
        let timers =
            [commitments.next_timer(), roles.overdue_at, beliefs.next_lapse(), endpoint.next_due()];
        timers
            .into_iter()
            .fold(if is_restless { Frame(0) } else { Frame::NEVER }, Frame::min)
            .max(self.now + 1)
    }

    /// What it believes.
    pub fn beliefs(&self) -> &BeliefBase {
        &self.beliefs
    }

    /// What it is committed to.
    pub fn commitments(&self) -> &Commitments {
        &self.commitments
    }

    /// Its roles.
    pub fn roles(&self) -> &Roles {
        &self.roles
    }
}
