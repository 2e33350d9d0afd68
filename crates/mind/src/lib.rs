//! One agent: its beliefs, plans, commitments, roles and speech, and its end of the radio.
//!
//! An agent is plain data. Time and inputs go in, and effects come out. This crate has no ECS, async
//! or IO, and knows no world by name. It is an implementation detail of `consa`, and its interface
//! may change in any release.
//!
//! The folders are layers, and each imports only from those above it in this list.

mod program;

mod wire;

mod explain;

mod context;

mod economy;

mod protocols;

mod interpreter;

mod team;

mod agent;

pub use agent::{
    Agent, Briefing, Checkpoint, Commitments, Constraints, Endpoint, Event, Inbox, Input, Inputs,
    Mind, Output, Percept, Reply, Standing, Viewpoint, Wish, needs_repair,
};
pub use context::{HeldRole, Roles};
pub use explain::{
    Appraisal, Contender, Decision, DecisionKind, Effect, Fate, Ground, Line, Note, ProofStep,
    Reason, Situation, Steer, Trace, Weighing,
};
pub use interpreter::Stance;
pub use program::{
    Act, Action, Advice, AgentId, ArgumentPolicy, Builtin, Callee, Choice, Code, Holds, Inquiry,
    Library, LinkSettings, Logic, MindSettings, Node, NodeId, Outcome, Phrase, Plan, PlanId,
    PlanKind, Policy, Quantity, Queue, Role, Roster, Seats, Spacing, Stakes, Step, Stretch, Sums,
    Teamwork, Template, Utterance, variable, word,
};
pub use protocols::remedy::{Blip, Radar};
pub use wire::{
    Envelope, Flaw, JointId, MAX_BITS, MAX_DELAY, Mark, Message, Numbered, Packet, ReasonId, Shout,
    Speech, Ticket, airing, code_for, is_airing,
};
