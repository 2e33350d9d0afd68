//! The server's text game log, which RoboCup's monitor and analysis tools read.

mod join;
mod read;
mod write;

pub use join::Joined;
pub use read::{Figures, Recording};
pub use write::GameLog;
pub(crate) use write::Scoresheet;
