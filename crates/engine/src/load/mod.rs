//! From world files to a [`Blueprint`], with every mistake reported at its place.

mod assemble;
mod cases;
mod diagnostic;
mod file;
mod gather;
mod lint;
mod loader;
mod numbers;
mod params;
mod people;
mod plans;
mod query;
mod section;
mod slips;
mod source;
mod speech;
mod steps;
mod text;

use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use consa_logic::{Belief, Key, Space, Sym, Term, sym};
use consa_mind::{AgentId, Library, Logic, MindSettings, PlanId, Quantity};
use rustc_hash::FxHashSet;

pub use diagnostic::{Diagnostic, Report, suggest};
pub(crate) use loader::Reader;
pub use loader::{Loader, Stated, plan_variables};
pub(crate) use people::{beliefs, facts};
pub use query::{Question, load_question, question_of};
pub use source::{Sources, read as read_text};
pub use text::Text;

use crate::script::Scripted;
use crate::settings::Settings;
use crate::{Domain, DomainKind};

/// The version of the world, part and config formats.
pub const FORMAT: u32 = 1;

/// What a binary brings to every world.
#[derive(Clone, Copy)]
pub struct Catalog {
    /// The part that every world uses.
    pub prelude: &'static str,
    /// The config that gives each setting its default.
    pub defaults: &'static str,
    /// Shipped worlds and parts, by path: `name.ron` or `parts/name.ron`.
    pub files: &'static [(&'static str, &'static str)],
    /// The domains that a world may name.
    pub domains: &'static [DomainKind],
}

/// Which world to load, and what to change in it.
#[derive(Clone, Debug, Default)]
pub struct Request {
    /// A shipped world's name, or a file's path.
    pub world: String,
    /// One of the world's cases.
    pub case: Option<String>,
    /// Config files, in order.
    pub configs: Vec<PathBuf>,
    /// `NAME=VALUE` pairs, in order.
    pub set: Vec<String>,
    /// The names and texts to read in place of any file, as a log keeps them. The first is the world's.
    pub files: Vec<(String, String)>,
    /// Whether they are a log's. Its world has run as it is, so no slip in it is refused.
    pub is_of_a_log: bool,
}

/// A world, compiled with its case and settings. With a seed it makes an episode.
pub struct Blueprint {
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
    /// How many frames after the last fault the slow invariants are judged.
    pub settle: u32,
    /// What is suspect but not wrong.
    pub warnings: Report,
    /// What minds share.
    pub library: Library,
    pub(crate) request: Request,
    pub(crate) sources: Arc<Sources>,
    pub(crate) domain: Box<dyn Domain>,
    pub(crate) agents: Vec<Recruit>,
    /// Every setting's name and value, in the order in which they apply.
    pub(crate) settings: Vec<(String, Term)>,
    /// The names of the predicates of history that the world reads.
    pub(crate) history: Vec<Sym>,
    /// Each kind of fact whose lapsing may change what agents do, and after how many frames.
    pub(crate) lapses: Vec<(Key, u32)>,
    /// Every predicate that the world defines or reads.
    vocabulary: FxHashSet<Key>,
    /// The most turns in a frame, or 0 for any number.
    pub(crate) turns: u32,
    pub(crate) invariants: Vec<(Sym, Logic)>,
    pub(crate) script: Vec<Scripted>,
    /// The whole numbers that each episode draws, each with its least and greatest value.
    pub(crate) draws: Vec<(Sym, [f64; 2])>,
    pub(crate) measures: Vec<(Sym, Quantity)>,
}

/// One agent, as an episode starts it.
pub(crate) struct Recruit {
    pub(crate) settings: Arc<Settings>,
    pub(crate) beliefs: Vec<Belief>,
    pub(crate) intends: Vec<PlanId>,
    pub(crate) teams: Vec<Standing>,
}

/// A team's plan, which its members hold from the start.
#[derive(Clone)]
pub(crate) struct Standing {
    pub(crate) team: Sym,
    pub(crate) members: Arc<[AgentId]>,
    pub(crate) plan: PlanId,
    pub(crate) head: Term,
}

impl Blueprint {
    /// Every parameter's name and value, and then every setting's, in the order in which they apply.
    pub fn values(&self) -> impl Iterator<Item = (&str, &Term)> {
        let params = self.params.iter().map(|(name, value, _)| (name.as_str(), value));
        params.chain(self.settings.iter().map(|(name, value)| (name.as_str(), value)))
    }

    /// The names of the measures, in a summary's order.
    pub fn measure_names(&self) -> impl Iterator<Item = &str> {
        self.measures.iter().map(|(name, _)| name.as_str()).chain(crate::record::MEASURES)
    }

    /// The text of the world and of all that it uses, without what configs and flags have set.
    pub fn world_texts(&self) -> impl Iterator<Item = &str> {
        let is_change = |name: &str| {
            name == "--set" || self.request.configs.iter().any(|config| config == Path::new(name))
        };
        self.sources.iter().filter(move |(name, _)| !is_change(name)).map(|(_, text)| text)
    }

    /// How distance is measured.
    pub fn space(&self) -> Space {
        self.library.program.space
    }

    /// An agent's settings, as its mind has them.
    pub fn mind_settings(&self, agent: AgentId) -> &MindSettings {
        &self.agents[agent.index()].settings.mind
    }

    /// Checks that a fact which a host has an agent perceive is one that the world knows.
    ///
    /// # Errors
    /// What is wrong, and a remedy.
    pub fn check_percept(&self, fact: &Term, may_be_open: bool) -> Result<(), (String, String)> {
        for literal in fact.operands(sym!(",")) {
            let key = Key::of(literal).map(Key::positive);
            if key
                .is_none_or(|key| !self.vocabulary.contains(&key) && !consa_logic::is_built_in(key))
            {
                let name = key.map_or_else(|| literal.to_string(), |key| key.to_string());
                let nearest = suggest(&name, self.vocabulary.iter().map(Key::to_string), "");
                let help = if nearest.starts_with("did you") {
                    nearest
                } else {
                    "declare it in the domain's `percepts`".to_owned()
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

    /// Whether two agents have a standing team in common, or neither has any.
    pub(crate) fn are_teammates(&self, a: AgentId, b: AgentId) -> bool {
        let [a, b] = [a, b].map(|agent| &self.agents[agent.index()].teams);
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

impl Catalog {
    /// The names of the shipped worlds.
    pub fn worlds(&self) -> impl Iterator<Item = &'static str> + use<> {
        self.files
            .iter()
            .filter_map(|(path, _)| path.strip_suffix(".ron"))
            .filter(|name| !name.contains('/'))
    }

    /// The text of a shipped file.
    pub fn file(&self, path: &str) -> Option<&'static str> {
        self.files.iter().find(|(known, _)| *known == path).map(|(_, text)| *text)
    }

    /// Compiles a world.
    ///
    /// # Errors
    /// Every mistake that was found, with any warnings.
    pub fn load(&self, request: &Request) -> Result<Blueprint, Report> {
        let assemble = |kept_for_parts| {
            let mut loader =
                Loader { kept_for_parts, is_of_a_log: request.is_of_a_log, ..Loader::default() };
            assemble::assemble(self, request, &mut loader).ok_or_else(|| loader.report())
        };
        // Only once a world is read is it known which of the library's names it has taken for itself.
        match assemble(Vec::new())? {
            (_, shadowed) if !shadowed.is_empty() => Ok(assemble(shadowed)?.0),
            (blueprint, _) => Ok(blueprint),
        }
    }
}
