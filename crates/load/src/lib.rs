//! From world and config files to a [`Blueprint`], with every mistake reported at its place.
//!
//! This crate has no ECS, and runs nothing. It is an implementation detail of `consa`, and its
//! interface may change in any release.

mod advice;
mod assemble;
mod blueprint;
mod cases;
mod diagnostic;
mod domain;
mod events;
mod fault;
mod file;
mod gather;
mod history;
mod lint;
mod loader;
mod marks;
mod numbers;
mod outline;
mod params;
mod people;
mod places;
mod plans;
mod query;
mod request;
mod section;
mod settings;
mod slips;
mod source;
mod speech;
mod steps;
mod text;

pub use blueprint::{Blueprint, Recruit};
pub use diagnostic::{Diagnostic, Report, suggest};
pub use domain::{DomainKind, Physics};
pub use events::Scripted;
pub use fault::{Fault, Happening, Noise, quoted};
pub use history::{HISTORY, MEASURES};
pub use loader::{Loader, Reader, Stated, plan_variables};
pub use marks::Marks;
pub use people::{beliefs, facts};
pub use query::{Question, load_question, question_of};
pub use request::{Catalog, FORMAT, Request};
pub use settings::{RadioSettings, Settings};
pub use source::{Sources, read as read_text};
pub use text::Text;
