//! Joint commitments (JPG), and STEAM's teamwork on top of them.
//!
//! Each member keeps a [`Replica`](crate::wire::Replica) of each joint commitment, and every team
//! message carries the speaker's. They merge, so late, repeated and crossing messages are harmless,
//! and reconciling after a partition is one more merge. What remains is who owes whom a message: a
//! member who privately learns something that others wait on must make it mutually believed.
//!
//! There are three levels, and each uses only those before it:
//! - [`joint`] is one commitment. It sees only the context.
//! - [`teams`] is all of an agent's commitments: hearing, speaking, and one's effect on another.
//! - [`body`] walks a team's plan, with the interpreter.

mod body;
mod joint;
mod teams;

pub(crate) use body::{TeamWalker, cast_nested_roles, mind_conflicts, run_root};
pub(crate) use teams::{Checkpoint, Record, Teams, contact};
