//! Interned names.

use std::cmp::Ordering;
use std::fmt;
use std::hash::{Hash, Hasher};
use std::sync::{LazyLock, Mutex, PoisonError};

use rustc_hash::FxHashMap;

use crate::builtin::Word;

/// An interned name.
///
/// Its hash and order come from its text, never from when it was interned, so runs that share
/// a process cannot affect each other.
#[derive(Clone, Copy)]
pub struct Sym(&'static Entry);

struct Entry {
    name: &'static str,
    hash: u64,
    word: Option<Word>,
}

/// The [`Sym`] for a string literal, interned once for each place that names it.
#[macro_export]
macro_rules! sym {
    ($name:literal) => {{
        static SYM: ::std::sync::OnceLock<$crate::Sym> = ::std::sync::OnceLock::new();
        *SYM.get_or_init(|| $crate::Sym::new($name))
    }};
}

impl Sym {
    /// Interns `name` for the life of the process.
    pub fn new(name: &str) -> Self {
        static TABLE: LazyLock<Mutex<FxHashMap<&'static str, Sym>>> = LazyLock::new(Mutex::default);
        let mut table = TABLE.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(&sym) = table.get(name) {
            return sym;
        }
        let name: &'static str = Box::leak(name.into());
        let hash = xxhash_rust::xxh3::xxh3_64(name.as_bytes());
        let sym = Self(Box::leak(Box::new(Entry { name, hash, word: Word::named(name) })));
        table.insert(name, sym);
        sym
    }

    /// The name's text.
    pub fn as_str(self) -> &'static str {
        self.0.name
    }

    /// A hash of the text, the same on every machine.
    pub fn fingerprint(self) -> u64 {
        self.0.hash
    }

    pub(crate) fn word(self) -> Option<Word> {
        self.0.word
    }
}

impl PartialEq for Sym {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self.0, other.0)
    }
}

impl Eq for Sym {}

impl Hash for Sym {
    fn hash<H: Hasher>(&self, state: &mut H) {
        state.write_u64(self.0.hash);
    }
}

impl Ord for Sym {
    fn cmp(&self, other: &Self) -> Ordering {
        if self == other { Ordering::Equal } else { self.as_str().cmp(other.as_str()) }
    }
}

impl PartialOrd for Sym {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl fmt::Display for Sym {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.as_str())
    }
}

impl fmt::Debug for Sym {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.as_str())
    }
}

impl serde::Serialize for Sym {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.as_str())
    }
}
