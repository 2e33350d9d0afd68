//! Who the agents are.

use consa_logic::{Sym, Term};
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

/// An agent's place in its world's list. Wherever agents tie, the earlier one wins.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize,
)]
pub struct AgentId(pub u32);

impl AgentId {
    /// The place, for indexing.
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// The names of a world's agents and teams.
#[derive(Debug, Default)]
pub struct Roster {
    names: Vec<Sym>,
    ids: FxHashMap<Sym, AgentId>,
    teams: FxHashMap<Sym, Vec<AgentId>>,
}

impl Roster {
    /// Adds an agent, unless the name is taken.
    pub fn add(&mut self, name: Sym) -> Option<AgentId> {
        let id = AgentId(self.names.len() as u32);
        (!self.ids.contains_key(&name)).then(|| {
            self.ids.insert(name, id);
            self.names.push(name);
            id
        })
    }

    /// Lets `name` stand for several agents.
    pub fn add_team(&mut self, name: Sym, members: Vec<AgentId>) {
        self.teams.insert(name, members);
    }

    /// Every agent's name, in order.
    pub fn names(&self) -> &[Sym] {
        &self.names
    }

    /// An agent's name.
    pub fn name(&self, agent: AgentId) -> Sym {
        self.names[agent.index()]
    }

    /// The agent that a term names.
    pub fn id(&self, name: &Term) -> Option<AgentId> {
        self.ids.get(&name.as_atom()?).copied()
    }

    /// The agents that a term names, each once: an agent, a team, or a list of those.
    pub fn group(&self, term: &Term) -> Option<Vec<AgentId>> {
        let mut agents = Vec::new();
        for name in term.as_list().unwrap_or_else(|| vec![term]) {
            match self.id(name) {
                Some(agent) => agents.push(agent),
                None => agents.extend(self.teams.get(&name.as_atom()?)?),
            }
        }
        let mut seen = rustc_hash::FxHashSet::default();
        agents.retain(|&agent| seen.insert(agent));
        Some(agents)
    }

    /// The agents' names, as a list.
    pub fn list(&self, agents: &[AgentId]) -> Term {
        Term::list(agents.iter().map(|&agent| self.name(agent).into()))
    }
}
