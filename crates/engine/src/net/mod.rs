//! The radio, and the systems that join agents to it.

pub(crate) mod broadcast;
pub(crate) mod links;
pub(crate) mod mesh;
pub(crate) mod radio;
