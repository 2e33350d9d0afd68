//! The frame, the actors that take turns in it, and the episode.

pub(crate) mod act;
pub(crate) mod actors;
pub(crate) mod deliberate;
pub(crate) mod drive;
pub(crate) mod episode;
pub(crate) mod frame;
pub(crate) mod guest;
pub(crate) mod job;
pub(crate) mod journal;
pub(crate) mod populate;
pub(crate) mod rehearsal;
pub(crate) mod reins;
pub(crate) mod rest;
pub(crate) mod script;
pub(crate) mod seat;
pub(crate) mod trial;
pub(crate) mod twist;
mod witness;
