//! One agent's mind: plans, commitments, roles and speech acts.
//!
//! A mind is plain data, and [`Mind::turn`] is its only motion: time and inputs go in, and
//! effects come out. This crate has no ECS, async or IO, and knows no world by name. It is an
//! implementation detail of `consa`, and its interface may change in any release.

mod act;
mod argument;
mod commitments;
mod consistency;
mod dialogue;
mod english;
mod errand;
mod formation;
mod goal;
mod group;
mod inquiry;
mod intention;
mod library;
mod loops;
mod market;
mod means;
mod memos;
mod message;
mod note;
mod pass;
mod plan;
mod policy;
mod refute;
mod roster;
mod scope;
mod sums;
mod team;
mod timer;
mod trace;
mod turn;
mod waits;
mod walk;
mod wish;

pub use act::{Act, Utterance};
pub use argument::{Appraisal, ArgumentPolicy, Blip, Radar, Spacing};
pub use commitments::{Checkpoint, Commitments, HeldRole, Roles};
pub use english::{Phrase, Template};
pub use library::{Callee, Faculty, Library};
pub use message::{Effect, Input, Message, Ticket};
pub use note::{Note, Outcome};
pub use plan::{
    Action, Inquiry, Logic, Node, NodeId, Plan, PlanId, Quantity, Role, Seats, Step, Teamwork,
    variable,
};
pub use policy::{Conduct, Policy, Stakes, Weighing};
pub use roster::{AgentId, Roster};
pub use sums::Sums;
pub use team::JointId;
pub use trace::{Ground, Line, ProofStep, Reason, ReasonId, Trace};
pub use turn::Mind;
pub use wish::{Reply, Stance, Wish};
