//! A player's side of the wire: its picture of the match, and the skills that act on it.
//!
//! It reads only what the server tells it, and writes only the server's commands. Everything here
//! is as the player's own side sees the pitch: it attacks +x.

mod ball;
mod bearings;
mod chase;
mod crowd;
mod dribbles;
mod gaze;
mod keeper;
mod kicks;
mod model;
mod options;
mod passes;
mod percepts;
mod posts;
mod race;
mod running;
mod skills;

pub(crate) use model::Model;
pub(crate) use percepts::{Reported, Senses};
pub(crate) use skills::{ACTIONS, perform};

#[cfg(test)]
mod tests;
