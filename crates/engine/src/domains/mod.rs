//! The domains that need no Rust from a world's author.

pub(crate) mod host;
pub(crate) mod laws;
mod map;
pub(crate) mod tabletop;
