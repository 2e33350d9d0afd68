//! Stacks, steps, goals and the planner.

pub(crate) mod commitments;
pub(crate) mod consistency;
pub(crate) mod goal;
pub(crate) mod input;
pub(crate) mod intention;
pub(crate) mod loops;
pub(crate) mod means;
pub(crate) mod memos;
pub(crate) mod pass;
pub(crate) mod scope;
pub(crate) mod timer;
pub(crate) mod trace;
pub(crate) mod turn;
pub(crate) mod waits;
pub(crate) mod walk;
