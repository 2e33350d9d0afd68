//! The radio, and the systems that join agents to it.

pub(crate) mod broadcast;
pub(crate) mod links;
pub(crate) mod radio;
