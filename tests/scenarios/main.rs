//! Whole worlds, run through the engine. One module for each behaviour.

#[path = "../../crates/consa/catalog.rs"]
mod catalog;
mod scene;

mod random_teams;
