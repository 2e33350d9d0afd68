//! One agent: the order of its turn, its monitors, and its end of the radio.
//!
//! [`Agent`] owns all the parts. A driver that keeps them apart, as an ECS does, calls the same ones
//! in the same order.

mod commitments;
mod constraints;
mod endpoint;
mod event;
mod floor;
mod hear;
mod inbox;
mod input;
mod mind;
mod owned;
mod pass;
mod player;
mod transport;
mod turn;
mod viewpoint;
mod voice;

pub use commitments::{Checkpoint, Commitments};
pub use constraints::Constraints;
pub use endpoint::Endpoint;
pub use event::Event;
pub use inbox::{Inbox, Inputs, Percept, needs_repair};
pub use input::{Input, Wish};
pub use mind::Mind;
pub use owned::{Agent, Output};
pub use player::Reply;
pub use viewpoint::{Briefing, Standing, Viewpoint};
