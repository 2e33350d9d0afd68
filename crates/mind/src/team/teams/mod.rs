//! All of an agent's joint commitments, and what one means for another.

pub(crate) mod contact;
mod convene;
mod dispute;
mod hear;
mod record;
mod retire;
mod shelf;
mod speak;
mod state;

pub(crate) use dispute::Ruling;
pub(crate) use record::{Checkpoint, Record};
pub(crate) use state::Teams;
