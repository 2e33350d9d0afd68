//! The context: all that a protocol or a step may touch besides its own state.
//!
//! It is the clock, the agent's beliefs, an outbox and the log. Nothing here knows of any protocol.

mod account;
mod courtesy;
mod cx;
mod doubt;
mod fan;
#[cfg(test)]
pub(crate) mod fixture;
mod memos;
mod outbox;
mod presence;
mod roles;
mod site;
mod sleep;
mod waiting;
mod wake;
mod wants;

pub(crate) use courtesy::{Concession, Courtesy, Guard};
pub(crate) use cx::{Cx, Draft, Kept, Presence, Watch};
pub(crate) use memos::{Journal, Memos};
pub use roles::{HeldRole, Roles};
pub(crate) use site::{Site, part};
pub(crate) use sleep::Tour;
pub(crate) use wake::{DEADLINE, WakeCondition, backed_off, jitter};
pub(crate) use wants::{Keep, Need};
