//! Settling conflicts by argument (CONSA).
//!
//! A negotiation is an ordinary joint commitment to one of the prelude's two plans, so opening
//! it, declining it and closing it are teamwork like any other. This module supplies the
//! arguments, their evaluation, and the one step `argue` that takes turns at the floor.

mod contest;
mod debate;
mod evaluate;
mod quarrel;
mod spacing;
mod toulmin;
mod warrants;

pub(crate) use contest::Ruling;
pub(crate) use quarrel::Quarrel;
pub use spacing::{Blip, Radar, Spacing};
