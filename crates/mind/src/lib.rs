//! One agent's mind: plans, commitments, roles and speech acts.
//!
//! A mind is plain data, and [`Mind::turn`] is its only motion: time and inputs go in, and
//! effects come out. This crate has no ECS, async or IO, and knows no world by name. It is an
//! implementation detail of `consa`, and its interface may change in any release.

mod economy;
mod explain;
mod interpreter;
mod program;
mod protocols;
mod team;
mod wire;

pub use explain::choices::{Appraisal, Weighing};
pub use explain::effect::Effect;
pub use explain::note::Note;
pub use explain::reason::{Ground, Line, ProofStep, Reason, Trace};
pub use interpreter::commitments::{Checkpoint, Commitments, HeldRole, Roles};
pub use interpreter::input::Input;
pub use interpreter::turn::Mind;
pub use program::act::{Act, Utterance};
pub use program::english::{Phrase, Template};
pub use program::library::{Builtin, Callee, Library};
pub use program::plan::{
    Action, Inquiry, Logic, Node, NodeId, Outcome, Plan, PlanId, Quantity, Role, Seats, Step,
    Teamwork, variable,
};
pub use program::roster::{AgentId, Roster};
pub use program::settings::{ArgumentPolicy, MindSettings, Policy, Stakes};
pub use program::sums::Sums;
pub use protocols::argument::{Blip, Radar, Spacing};
pub use protocols::wish::{Reply, Stance, Wish};
pub use wire::message::{Message, ReasonId, Ticket};
pub use wire::replica::JointId;
