//! The protocols. Each is a type that owns its state, and has one entry, `step`.
//!
//! A protocol sees the [context](crate::context) and its own input, and nothing else: this folder
//! cannot name a stack, a joint commitment's record or the interpreter.

pub(crate) mod auction;
pub(crate) mod debate;
pub(crate) mod exchange;
pub(crate) mod formation;
pub(crate) mod hearsay;
pub(crate) mod pwag;
pub(crate) mod remedy;
