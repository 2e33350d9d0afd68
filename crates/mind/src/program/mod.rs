//! What all agents share: compiled plans, roles and speech acts, and their English.

mod act;
mod advice;
mod code;
mod codebook;
mod english;
mod grammar;
mod holds;
mod key;
mod library;
mod logic;
mod plan;
mod pronouns;
mod refute;
mod roster;
mod settings;
mod spacing;
mod sums;
pub mod word;
mod wording;

pub use act::{Act, Phrase, Template, Utterance};
pub(crate) use act::{ask_whether, inform, matches, particularity, request};
pub use advice::{Advice, Choice};
pub use code::Code;
pub(crate) use code::{Histories, Sign, Topic};
pub use holds::Holds;
pub(crate) use holds::{matter_of, note_matters};
pub(crate) use key::mix;
pub use library::{Builtin, Callee, Library};
pub use logic::{Logic, Quantity};
pub use plan::{
    Action, Inquiry, Node, NodeId, Outcome, Plan, PlanId, PlanKind, Queue, Role, Seats, Step,
    Stretch, Teamwork, variable,
};
pub(crate) use refute::{if_askable, is_refuted};
pub use roster::{AgentId, Roster};
pub use settings::{ArgumentPolicy, LinkSettings, MindSettings, Policy, Stakes};
pub use spacing::Spacing;
pub use sums::Sums;
