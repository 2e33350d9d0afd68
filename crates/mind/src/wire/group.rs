//! A set of agents.

use std::ops::Deref;
use std::sync::Arc;

use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::program::AgentId;

/// Agents in order, each once. Most groups are empty, and each is copied often.
#[derive(Clone, Debug, Default)]
pub(crate) struct Group(Option<Arc<Vec<AgentId>>>);

impl Group {
    #[inline]
    pub(crate) fn has(&self, agent: AgentId) -> bool {
        self.binary_search(&agent).is_ok()
    }

    pub(crate) fn add(&mut self, agent: AgentId) {
        if let Err(position) = self.binary_search(&agent) {
            Arc::make_mut(self.0.get_or_insert_default()).insert(position, agent);
        }
    }

    pub(crate) fn remove(&mut self, agent: AgentId) {
        if let (Ok(position), Some(agents)) = (self.binary_search(&agent), &mut self.0) {
            Arc::make_mut(agents).remove(position);
        }
    }

    pub(crate) fn meets(&self, agents: &[AgentId]) -> bool {
        agents.iter().any(|&agent| self.has(agent))
    }

    #[inline]
    pub(crate) fn add_all(&mut self, agents: &[AgentId]) {
        match agents {
            [] => {}
            [agent] => self.add(*agent),
            _ => self.merge(agents),
        }
    }

    fn merge(&mut self, agents: &[AgentId]) {
        if **self != *agents && !agents.iter().all(|&agent| self.has(agent)) {
            *self = self.iter().chain(agents).copied().collect();
        }
    }
}

impl FromIterator<AgentId> for Group {
    fn from_iter<I: IntoIterator<Item = AgentId>>(agents: I) -> Self {
        let mut agents = Vec::from_iter(agents);
        agents.sort();
        agents.dedup();
        Self((!agents.is_empty()).then(|| Arc::new(agents)))
    }
}

impl Deref for Group {
    type Target = [AgentId];

    #[inline]
    fn deref(&self) -> &[AgentId] {
        self.0.as_ref().map_or(&[], |agents| agents)
    }
}

impl Serialize for Group {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self[..].serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Group {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Vec::deserialize(deserializer).map(Self::from_iter)
    }
}
