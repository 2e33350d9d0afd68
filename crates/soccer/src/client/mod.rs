//! A team of a soccer world, on a real server.
//!
//! Each player has a socket and a thread of its own, and shares nothing with the others. It hands a
//! diary of each frame to [`Away`], which only keeps the record.

mod away;
mod coach;
mod entry;
mod footballer;
mod link;
mod minutes;
mod pace;
mod trouble;

pub use away::Away;
pub use entry::{Entry, Lineup};
pub use minutes::Outcome;
pub use trouble::Trouble;
