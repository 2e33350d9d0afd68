//! The domains that need no Rust from a world's author.

pub(crate) mod host;
pub(crate) mod tabletop;
