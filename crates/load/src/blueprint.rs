//! A world, compiled.

use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use consa_logic::{Key, Space, Sym, Term, for_each_call, is_built_in, sym};
use consa_mind::{Agent, AgentId, Briefing, Library, Logic, MindSettings, Quantity};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::diagnostic::{Report, suggest};
use crate::events::Scripted;
use crate::history::counted;
use crate::marks::Marks;
use crate::request::Request;
use crate::settings::Settings;
use crate::source::Sources;

/// A world, compiled with its case and settings. With a seed it makes an episode.
pub struct Blueprint<D: ?Sized> {
    /// The shipped world's name, or the file's stem.
    pub name: String,
    /// What the world is about.
    pub about: String,
    /// The case that was chosen.
    pub case: Option<String>,
    /// Every case's name, with what it is about.
    pub cases: Vec<(String, String)>,
    /// Every parameter's name and value, with what it is about.
    pub params: Vec<(Sym, Term, String)>,
    /// The most frames that an episode runs.
    pub frames: u32,
    /// What the chosen case expects: each goal's text, and the goal.
    pub expectations: Vec<(String, Logic)>,
    /// The seeds on which the expectations must hold. The first is for a run that names none.
    pub seeds: Range<u64>,
    /// The names and values that configs and `--set` gave, in order.
    pub changes: Vec<(String, String)>,
    /// The rules that configs added, in order.
    pub rules: Vec<String>,
    /// How many frames after the last fault the slow invariants are judged.
    pub settle: u32,
    /// What is suspect but not wrong.
    pub warnings: Report,
    /// What minds share.
    pub library: Arc<Library>,
    /// What was asked for.
    pub request: Request,
    /// The texts that it was read from.
    pub sources: Arc<Sources>,
    /// Its physics.
    pub domain: Box<D>,
    /// Its agents, in order.
    pub agents: Vec<Recruit>,
    /// Every setting's name and value, in the order in which they apply.
    pub settings: Vec<(String, Term)>,
    /// The names of the predicates of history that the world reads.
    pub history: Vec<Sym>,
    /// Each kind of fact whose lapsing may change what agents do, and after how many frames.
    pub lapses: Vec<(Key, u32)>,
    /// For each predicate whose value the domain changes by degrees: where that matters.
    pub marks: FxHashMap<Key, Marks>,
    /// The predicates of places that agents' own goals read.
    pub places_minded: Vec<Key>,
    /// Every predicate that the world defines or reads.
    pub vocabulary: FxHashSet<Key>,
    /// The most turns in a frame, or 0 for any number.
    pub turns: u32,
    /// The goals that must hold after every frame, by name.
    pub invariants: Vec<(Sym, Logic)>,
    /// Whether faults that heal may cost its teams their goals.
    pub may_miss: bool,
    /// Its events.
    pub script: Vec<Scripted>,
    /// The whole numbers that each episode draws, each with its least and greatest value.
    pub draws: Vec<(Sym, [f64; 2])>,
    /// Its own measures.
    pub measures: Vec<(Sym, Quantity)>,
    /// Whether `radio.wire` is set, to either value.
    pub(crate) counts_bytes: bool,
}

/// One agent, as an episode starts it.
pub struct Recruit {
    /// Its settings.
    pub settings: Arc<Settings>,
    /// What it believes and intends.
    pub briefing: Box<Briefing>,
}

impl<D: ?Sized> Blueprint<D> {
    /// Every parameter's name and value, and then every setting's, in the order in which they apply.
    pub fn values(&self) -> impl Iterator<Item = (&str, &Term)> {
        let params = self.params.iter().map(|(name, value, _)| (name.as_str(), value));
        params.chain(self.settings.iter().map(|(name, value)| (name.as_str(), value)))
    }

    /// The names of the measures, in a summary's order.
    pub fn measure_names(&self) -> impl Iterator<Item = &str> {
        self.measures.iter().map(|(name, _)| name.as_str()).chain(self.counted().iter().copied())
    }

    /// The names of those that the engine counts.
    pub fn counted(&self) -> &'static [&'static str] {
        counted(self.counts_bytes)
    }

    /// One of its agents, as a value that any program can drive.
    pub fn agent(&self, id: AgentId) -> Agent {
        Agent::new(
            self.library.clone(),
            id,
            self.mind_settings(id).clone(),
            &self.agents[id.index()].briefing,
        )
    }

    /// The text of the world and of all that it uses, with any rules that configs add, but without what configs and flags have set.
    pub fn world_texts(&self) -> impl Iterator<Item = &str> {
        let is_change = |name: &str| {
            name == "--set" || self.request.configs.iter().any(|config| config == Path::new(name))
        };
        let own = self.sources.iter().filter(move |(name, _)| !is_change(name));
        own.map(|(_, text)| text).chain(self.rules.iter().map(String::as_str))
    }

    /// How distance is measured.
    pub fn space(&self) -> Space {
        self.library.program.space
    }

    /// An agent's settings, as its mind has them.
    pub fn mind_settings(&self, agent: AgentId) -> &MindSettings {
        &self.agents[agent.index()].settings.mind
    }

    /// Checks that a fact which a host gives is one that the world knows. `field` is where to declare it.
    ///
    /// # Errors
    /// What is wrong, and a remedy.
    pub fn check_fact(
        &self,
        fact: &Term,
        may_be_open: bool,
        field: &str,
    ) -> Result<(), (String, String)> {
        for literal in fact.operands(sym!(",")) {
            let key = Key::of(literal).map(Key::positive);
            if key.is_none_or(|key| !self.vocabulary.contains(&key) && !is_built_in(key)) {
                let name = key.map_or_else(|| literal.to_string(), |key| key.to_string());
                let nearest = suggest(&name, self.vocabulary.iter().map(Key::to_string), "");
                let help = if nearest.starts_with("did you") {
                    nearest
                } else {
                    format!("declare it in the domain's `{field}`")
                };
                return Err((format!("the world has no predicate `{name}`"), help));
            } else if !may_be_open && !literal.is_ground() {
                return Err((
                    "it has a variable".to_owned(),
                    "names start with a small letter, or stand in quotes".to_owned(),
                ));
            }
        }
        Ok(())
    }

    /// Checks that a goal which comes from outside calls only what the world knows.
    ///
    /// # Errors
    /// What is wrong, and a remedy.
    pub fn check_goal(&self, goal: &Term) -> Result<(), (String, String)> {
        let mut unknown = None;
        for_each_call(goal, &mut |literal, _| {
            let is_known =
                |&key: &Key| is_built_in(key) || self.vocabulary.contains(&key.positive());
            if !Key::of(literal).is_some_and(|key| is_known(&key)) {
                unknown.get_or_insert(
                    Key::of(literal).map_or(literal.to_string(), |it| it.to_string()),
                );
            }
        });
        unknown.map_or(Ok(()), |name| {
            let help = suggest(&name, self.vocabulary.iter().map(Key::to_string), "predicates");
            Err((format!("the world has no `{name}`"), help))
        })
    }

    /// Whether two agents have a standing team in common, or neither has any.
    pub fn are_teammates(&self, a: AgentId, b: AgentId) -> bool {
        let [a, b] = [a, b].map(|agent| &self.agents[agent.index()].briefing.teams);
        a.is_empty() && b.is_empty()
            || a.iter().any(|own| b.iter().any(|theirs| theirs.team == own.team))
    }

    /// Whether the file at `path` is one of the world's own, or a config.
    pub fn was_read_from(&self, path: &Path) -> bool {
        path.canonicalize().is_ok_and(|path| {
            self.sources
                .iter()
                .any(|(name, _)| Path::new(name).canonicalize().is_ok_and(|source| source == path))
        })
    }
}
