//! What every system shares: components, the log, luck, the ground truth, and what a domain is.

pub(crate) mod bodies;
pub(crate) mod components;
pub(crate) mod copier;
pub(crate) mod diary;
pub(crate) mod domain;
pub(crate) mod event;
pub(crate) mod luck;
pub(crate) mod phase;
pub(crate) mod scene;
pub(crate) mod setup;
pub(crate) mod surveyor;
pub(crate) mod terrain;
pub(crate) mod truth;
