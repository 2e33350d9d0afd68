//! Settling conflicts by argument (CONSA).
//!
//! A negotiation is an ordinary joint commitment to one of the prelude's two plans, so opening it,
//! declining it and closing it are teamwork like any other. Over a claim, members put on a table
//! whatever could change the verdict, in rounds. Over a constraint, two take turns at the floor.

mod evaluate;
mod floor;
mod graph;
mod moves;
mod rounds;
mod table;
#[cfg(test)]
mod tests;
mod toulmin;

pub(crate) use evaluate::{
    abide_by, absorb, absorb_table, improvement, note_conflict, review_defeats,
};
pub(crate) use floor::Forum;
pub(crate) use moves::{case_for, contribute, make_case, restate};
pub(crate) use rounds::Sitting;
pub(crate) use table::{Table, own_word};
pub(crate) use toulmin::note_argument;
