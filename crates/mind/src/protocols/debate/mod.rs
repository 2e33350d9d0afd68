//! Settling conflicts by argument (CONSA).
//!
//! A negotiation is an ordinary joint commitment to one of the prelude's two plans, so opening it,
//! declining it and closing it are teamwork like any other. This folder has the arguments, their
//! evaluation, and the taking of turns at the floor.

mod evaluate;
mod floor;
#[cfg(test)]
mod tests;
mod toulmin;

pub(crate) use evaluate::{accept, defeat, evaluate, improvement, review_defeats};
pub(crate) use floor::{Forum, Input, note_argument};
pub(crate) use toulmin::{argument_for, argument_from};
