//! The typed event log, which the transcript, the measures and the checker all read.

use std::collections::BTreeMap;
use std::fmt;

use bevy_ecs::prelude::Resource;
use consa_logic::{Belief, Frame, Sym, Term, term};
use consa_mind::{AgentId, JointId, Library, Note, Shout, Trace, Utterance, airing};
use serde::Serialize;
use serde_json::{Map, Value};
use strum::IntoStaticStr;

/// How many shouted messages a log can tell apart when they are heard.
const MAX_AIRED: usize = 4096;

/// The events of the frame in hand.
#[derive(Resource, Clone, Default)]
pub struct Log {
    /// The frame.
    pub now: Frame,
    pub(crate) events: Vec<Event>,
    /// What minds have said of their reasons, if they were asked to. No digest covers it.
    pub(crate) traces: Vec<(Sym, Trace)>,
    /// The numbers of the messages that have lately been shouted, by what their hearers call them.
    aired: BTreeMap<u64, u64>,
}

/// Something that happened.
#[derive(Clone, Debug, PartialEq, Hash)]
pub struct Event {
    /// When.
    pub frame: Frame,
    /// To or by whom, unless it is the world's doing.
    pub agent: Option<Sym>,
    /// What.
    pub what: What,
}

/// The kinds of event. docs/log.md describes each kind and field.
#[derive(Clone, Debug, PartialEq, Hash, Serialize, IntoStaticStr)]
#[serde(tag = "kind", rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
#[expect(missing_docs, reason = "the fields are the log's, and are described with it")]
pub enum What {
    Said {
        to: Vec<Sym>,
        message: u64,
        #[serde(skip_serializing_if = "Option::is_none")]
        instance: Option<JointId>,
        #[serde(skip)]
        utterance: Utterance,
    },
    Shouted {
        shout: Shout,
        #[serde(skip_serializing_if = "Option::is_none")]
        message: Option<u64>,
    },
    Heard {
        from: Sym,
        message: u64,
    },
    Transmitted {
        to: Sym,
        packet: &'static str,
        fate: &'static str,
        #[serde(skip_serializing_if = "Option::is_none")]
        message: Option<u64>,
    },
    Forwarded {
        from: Sym,
        to: Sym,
    },
    Expired {
        to: Sym,
        message: u64,
    },
    Unreachable {
        teammate: Sym,
    },
    Contact {
        teammate: Sym,
    },
    Believed(Belief),
    Forgot {
        fact: Term,
        #[serde(skip_serializing_if = "Option::is_none")]
        source: Option<Sym>,
    },
    Started {
        action: Term,
    },
    Acted {
        action: Term,
    },
    Failed {
        action: Term,
        cause: Term,
    },
    Cancelled {
        action: Term,
    },
    Breached {
        role: Sym,
        constraint: Term,
        with: Sym,
    },
    Lost {
        cause: Term,
    },
    Panicked {
        failures: u32,
        injected: bool,
    },
    Happened {
        fact: Term,
    },
    Violated {
        invariant: Invariant,
        about: Term,
    },
    #[serde(untagged)]
    #[strum(transparent)]
    Mind(Note),
}

/// Something that must hold of every run.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, serde::Serialize)]
#[serde(untagged)]
pub enum Invariant {
    /// One of the engine's, by its number.
    Engine(u8),
    /// One that the world declares, by its name.
    Declared(Sym),
}

impl fmt::Display for Invariant {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Engine(number) => number.fmt(f),
            Self::Declared(name) => write!(f, "`{name}`"),
        }
    }
}

impl Log {
    pub(crate) fn begin(&mut self, now: Frame) {
        self.events.clear();
        self.traces.clear();
        self.now = now;
    }

    /// The events so far.
    pub fn events(&self) -> &[Event] {
        &self.events
    }

    /// Records what an agent did or underwent.
    pub fn write(&mut self, agent: Sym, what: What) {
        self.events.push(Event { frame: self.now, agent: Some(agent), what });
    }

    /// Records what an agent has told of itself.
    #[inline]
    pub fn take(&mut self, library: &Library, agent: AgentId, event: consa_mind::Event) {
        use consa_mind::Event as Own;
        let (name, me) = (|agent| library.roster.name(agent), library.roster.name(agent));
        let what = match event {
            Own::Said((number, message)) => {
                let basis = |reason| (me, Trace::Basis(term!("said", number as f64), reason));
                self.traces.extend(message.reason.map(basis));
                let (to, instance) =
                    (message.to.iter().copied().map(name).collect(), message.subject());
                What::Said { to, message: number, instance, utterance: message.utterance.clone() }
            }
            Own::Shouted { shout, message } => {
                if let Some((number, message)) = message.as_ref().filter(|_| shout.is_last()) {
                    let airing = airing(library, agent, self.now);
                    self.traces.extend(message.reason.map(|it| (me, Trace::Aired(airing, it))));
                    self.aired.insert(airing, *number);
                    (self.aired.len() > MAX_AIRED).then(|| self.aired.pop_first());
                }
                What::Shouted { shout, message: message.map(|it| it.0) }
            }
            Own::Heard { from, message } => {
                let message = self.aired.get(&message).copied().unwrap_or(message);
                What::Heard { from: name(from), message }
            }
            Own::Expired { to, message } => What::Expired { to: name(to), message },
            Own::Unreachable(teammate) => What::Unreachable { teammate: name(teammate) },
            Own::Contact(teammate) => What::Contact { teammate: name(teammate) },
            Own::Believed(belief) => What::Believed(belief),
            Own::Forgot(belief) => What::Forgot { source: belief.source(), fact: belief.fact },
            Own::Breached { role, constraint, with } => {
                What::Breached { role, constraint, with: name(with) }
            }
            Own::Note(note) => What::Mind(note),
            Own::Trace(trace) => return self.traces.push((me, *trace)),
        };
        self.write(me, what);
    }

    /// Records something that happened in the world.
    pub fn happened(&mut self, fact: Term) {
        self.events.push(Event { frame: self.now, agent: None, what: What::Happened { fact } });
    }
}

impl Event {
    /// The event as an object of the log file.
    pub fn to_json(&self, library: &Library) -> Value {
        let mut object = Map::new();
        object.insert("frame".to_owned(), self.frame.0.into());
        object.insert("kind".to_owned(), Value::Null);
        object.extend(self.agent.map(|agent| ("agent".to_owned(), agent.as_str().into())));
        if let Ok(Value::Object(fields)) = serde_json::to_value(&self.what) {
            object.extend(fields);
        }
        if let (What::Said { utterance, .. }, Some(speaker)) = (&self.what, self.agent) {
            object.insert("act".to_owned(), utterance.name().as_str().into());
            object.insert("content".to_owned(), utterance.content().to_string().into());
            object.insert(
                "asides".to_owned(),
                utterance.asides.iter().map(Term::to_string).collect(),
            );
            object.insert("text".to_owned(), library.sentence(speaker, utterance).into());
        }
        object.into()
    }
}
