//! Conflicts over a role constraint: when to open a negotiation, and what to offer in it.

mod moves;
mod offer;
mod quarrels;
mod radar;
#[cfg(test)]
mod tests;

pub(crate) use offer::{best_remedy, notice_mended, stated_remedies};
pub(crate) use quarrels::{Input, Quarrels};
pub use radar::{Blip, Radar};
