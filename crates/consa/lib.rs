//! An engine for teams of agents.
//!
//! A world file declares a team's plan, roles and rules. The engine supplies the teamwork: who
//! must be told what, who takes over a failed role, and when talk costs more than it gains.
//! A run is a function of the version, the world, its settings and a seed.
//!
//! ```
//! let world = consa::World::named("battlefield").set("scout_lost_at", 130).load()?;
//! let summary = world.run(1)?;
//! assert_eq!(summary.measure("repairs"), Some(1.0));
//! assert_eq!(summary.digest, world.run(1)?.digest);
//! # Ok::<(), consa::Error>(())
//! ```
//!
//! [`World::start`] gives an [`Episode`] to step through, in which a program reads each [`Mind`] and
//! drives each [`Body`]. With the feature `bevy_0_20`, the module `bevy` does the same in a game's own ECS world.
//!
//! ```
//! use consa::{Term, World};
//!
//! let text = r#"World(format: 1, domain: Host(skills: ["open(Door)"], percepts: ["knock(Door)"]),
//!     agents: [(name: "porter", intends: [Seq([Wait("knock(Door)"), Do("open(Door)")])])])"#;
//! let mut episode = World::from_text("lodge", text).load()?.start(1)?;
//! episode.body("porter").unwrap().perceive("knock(gate)".parse()?);
//! episode.step()?;
//!
//! let action = &mut episode.body("porter").unwrap().actions_mut()[0];
//! assert_eq!(*action.term(), Term::new("open", ["gate".into()]));
//! action.succeed();
//! episode.step()?;
//! assert!(episode.is_over());
//! # Ok::<(), consa::Error>(())
//! ```

#[cfg(feature = "bevy_0_20")]
pub mod bevy;
mod body;
mod catalog;
#[cfg(feature = "cli")]
mod commands;
mod driver;
mod episode;
mod error;
mod event;
mod goal;
#[cfg(feature = "lab")]
mod log;
mod mind;
mod stage;
#[cfg(feature = "lab")]
mod sweep;
mod term;
mod world;

pub use body::{Action, Body};
#[cfg(feature = "cli")]
pub use commands::command;
pub use driver::{Control, Decision, Driver};
pub use episode::{Episode, Summary};
pub use error::Error;
pub use event::Event;
pub use goal::Goal;
#[cfg(feature = "lab")]
pub use log::Log;
pub use mind::Mind;
pub use stage::Stage;
#[cfg(feature = "lab")]
pub use sweep::{Row, Sweep, Table};
pub use term::Term;
pub use world::{Setup, World};
