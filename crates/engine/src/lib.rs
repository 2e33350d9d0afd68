//! Components, the frame, actors, the radio, the event log and the tabletop domain.
//!
//! This crate schedules minds and carries their messages. It knows no world by name, and never
//! reads a clock. It is an implementation detail of `consa`, and its interface may change in any
//! release.
//!
//! The folders are layers, and each imports only from those above it in this list.

mod world;

mod net;

mod sensing;

mod observe;

mod domains;

mod runtime;

pub mod play;

pub use consa_mind::Percept;
pub use domains::host::Hosted;
pub use domains::laws::{ActionFile, Laws, LawsFile, QuantityFile, SenseFile};
pub use domains::tabletop::{HOST, PLANE, TABLETOP};
pub use net::radio::Meddling;
pub use observe::transcript::Transcript;
pub use runtime::episode::{Episode, Summary};
pub use runtime::guest::Guest;
pub use runtime::journal::{Journal, LOG_FORMAT};
pub use runtime::reins::{Control, Order, Reins};
pub use runtime::twist::Twist;
pub use world::components::{
    Agents, Beliefs, Commitments, Height, Id, Neighbours, Percepts, Position, Roles, Skill, Skills,
};
pub use world::copier::Copier;
pub use world::domain::{Blueprint, Catalog, Domain, DomainKind, Surprises, skill};
pub use world::event::{Event, Invariant, Log, What};
pub use world::luck::Luck;
pub use world::phase::{DomainPhase, Ending, Phase};
pub use world::scene::{Scene, number};
pub use world::setup::{Halt, Setup};
pub use world::surveyor::Surveyor;
pub use world::terrain::{Medium, Spot, Target, Terrain, point_of, term_of};
pub use world::truth::Truth;
