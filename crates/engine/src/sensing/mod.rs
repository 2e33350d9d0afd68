//! Sensors that every domain has, the revision of beliefs, and the three monitors.

mod grid;
pub(crate) mod monitors;
pub(crate) mod proximity;
pub(crate) mod sense;
