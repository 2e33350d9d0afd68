//! Whole worlds, run through the engine. One module for each behaviour.

#[path = "../../crates/consa/catalog.rs"]
mod catalog;
mod scene;

mod absence;
mod agents;
mod argument;
mod argument_properties;
mod battlefield;
mod branches;
mod conflicts;
mod dialogue;
mod english;
mod escort;
mod faults;
mod forks;
mod formation;
mod growth;
mod hand_over;
mod joint;
mod layers;
mod lights;
mod maps;
mod markets;
mod means_ends;
mod mesh;
mod oracle;
mod outages;
mod plane;
mod plans;
mod quantities;
mod random_teams;
mod resources;
mod roles;
mod scale;
mod shouts;
mod soccer;
mod staffing;
mod stalls;
mod suspension;
mod tabletop;
mod turns;
mod verdicts;
mod wire;
