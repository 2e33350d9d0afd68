//! What happened in a frame.

use std::fmt;

use consa_engine::What;
use serde_json::Value;

use crate::{Term, World};

/// One event. Its kinds and their fields are those of the log.
#[derive(Clone)]
#[cfg_attr(feature = "bevy_0_20", derive(bevy_ecs::message::Message))]
pub struct Event {
    pub(crate) world: World,
    pub(crate) event: consa_engine::Event,
}

impl Event {
    /// When it happened.
    pub fn frame(&self) -> u32 {
        self.event.frame.0
    }

    /// To or by whom, unless it is the world's doing.
    pub fn agent(&self) -> Option<&str> {
        self.event.agent.map(|name| name.as_str())
    }

    /// Its kind, such as `said`, `acted`, `committed`, `ended` or `lost`.
    pub fn kind(&self) -> &'static str {
        (&self.event.what).into()
    }

    /// One of its fields, such as `action`, `plan`, `role` or `to`, if it has that. For its `text`, see [`Self::speech`].
    pub fn field(&self, name: &str) -> Option<Term> {
        let line = self.event.to_json(&self.world.0.library);
        match (name, line.get(name)?) {
            ("text", _) => None,
            ("instance", Value::String(id)) => Some(id.as_str().into()),
            ("role", Value::String(role)) if self.kind() == "breached" => {
                Some(role.as_str().into())
            }
            (_, value) => self.term_of(value),
        }
    }

    fn term_of(&self, value: &Value) -> Option<Term> {
        match value {
            // The log writes an agent's name bare, whatever it holds.
            Value::String(text) if self.world.agents().any(|name| name == text) => {
                Some(text.as_str().into())
            }
            Value::String(text) => text.parse().ok(),
            Value::Array(items) => {
                Some(Term::list(items.iter().filter_map(|item| self.term_of(item))))
            }
            Value::Bool(truth) => Some(truth.to_string().into()),
            other => other.as_f64().map(Term::from),
        }
    }

    /// What the agent said, in English, if this is an utterance.
    pub fn speech(&self) -> Option<String> {
        let What::Said { utterance, .. } = &self.event.what else { return None };
        Some(self.world.0.library.sentence(self.event.agent?, utterance))
    }

    /// What a narrator would say of it, if it is not speech and is worth a remark.
    pub fn remark(&self) -> Option<String> {
        self.event.remark(&self.world.0.library)
    }

    /// All its fields, as a JSON object.
    pub fn to_json(&self) -> String {
        self.event.to_json(&self.world.0.library).to_string()
    }
}

impl fmt::Debug for Event {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.to_json())
    }
}
