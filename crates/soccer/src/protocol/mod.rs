//! Version 19 of the server's protocol for players, as text. Nothing here touches a socket.
//!
//! Whatever cannot be read is `None`: a bad datagram is the same as a lost one.

mod list;
mod report;
mod request;
mod senses;
#[cfg(test)]
mod tests;

pub(crate) use list::Item;
pub(crate) use report::{Report, Rules, Teams, Whistle};
pub(crate) use request::{Reply, Request};

/// The most bytes in a datagram.
pub(crate) const DATAGRAM: usize = 8192;
pub(crate) const VERSION: u32 = 19;
