//! One agent, and the order of its turn.

mod commitments;
mod hear;
mod input;
mod mind;
mod pass;
mod player;
mod turn;

pub use commitments::{Checkpoint, Commitments};
pub use input::{Input, Wish};
pub use mind::Mind;
pub use player::Reply;
