//! What all agents share: compiled plans, roles and speech acts, and their English.

pub(crate) mod act;
pub(crate) mod english;
pub(crate) mod key;
pub(crate) mod library;
pub(crate) mod plan;
pub(crate) mod refute;
pub(crate) mod roster;
pub(crate) mod settings;
pub(crate) mod sums;
