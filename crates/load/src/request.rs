//! What there is to load, and what is asked for.

use std::path::PathBuf;

use crate::domain::DomainKind;

/// The version of the world, part and config formats.
pub const FORMAT: u32 = 1;

/// What a binary brings to every world.
pub struct Catalog<D: ?Sized + 'static> {
    /// The part that every world uses.
    pub prelude: &'static str,
    /// The config that gives each setting its default.
    pub defaults: &'static str,
    /// Shipped worlds and parts, by path: `name.ron` or `parts/name.ron`.
    pub files: &'static [(&'static str, &'static str)],
    /// The domains that a world may name. The first is for a world that names none.
    pub domains: &'static [DomainKind<D>],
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
    /// Further clauses, which are taken as those of the last configs.
    pub rules: Vec<String>,
    /// One more event: its frame, and its `happens` as a world file would write that.
    pub event: Option<(u32, String)>,
    /// The names and texts to read in place of any file, as a log keeps them. The first is the world's.
    pub files: Vec<(String, String)>,
    /// Whether they are a log's. Its world has run as it is, so no slip in it is refused.
    pub is_of_a_log: bool,
}

impl<D: ?Sized> Catalog<D> {
    /// The names of the shipped worlds.
    pub fn worlds(&self) -> impl Iterator<Item = &'static str> + use<D> {
        self.files
            .iter()
            .filter_map(|(path, _)| path.strip_suffix(".ron"))
            .filter(|name| !name.contains('/'))
    }

    /// The text of a shipped file.
    pub fn file(&self, path: &str) -> Option<&'static str> {
        self.files.iter().find(|(known, _)| *known == path).map(|(_, text)| *text)
    }
}
