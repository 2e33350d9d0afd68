//! World files, components, the frame, actors, the radio, the event log and the tabletop domain.
//!
//! This crate schedules minds and carries their messages. It knows no world by name, and never
//! reads a clock. It is an implementation detail of `consa`, and its interface may change in any
//! release.

mod act;
mod actors;
mod broadcast;
mod components;
mod constraints;
mod deliberate;
mod domain;
mod episode;
mod event;
mod fault;
mod frame;
mod guest;
mod host;
mod invariants;
mod job;
mod journal;
pub mod load;
mod luck;
mod monitor;
mod network;
mod outline;
pub mod play;
mod populate;
mod proximity;
mod radio;
mod record;
mod rest;
mod scene;
mod script;
mod sense;
mod settings;
mod tabletop;
mod transcript;
mod transport;
mod truth;

pub use components::{
    Agents, Beliefs, Commitments, Id, Neighbours, Percept, Percepts, Position, Roles, Skill, Skills,
};
pub use domain::{Domain, DomainKind, Surprises, skill};
pub use episode::{Ending, Episode, Summary};
pub use event::{Event, Log, What};
pub use fault::{Fault, Happening, Noise, quoted};
pub use frame::{DomainPhase, Halt, Phase, Setup};
pub use guest::Guest;
pub use host::{HOST, Hosted};
pub use invariants::Invariant;
pub use journal::{Journal, LOG_FORMAT};
pub use luck::Luck;
pub use scene::{Scene, number};
pub use tabletop::TABLETOP;
pub use transcript::Transcript;
pub use truth::Truth;
