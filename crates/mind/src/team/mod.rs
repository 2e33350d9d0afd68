//! Joint commitments (JPG), and STEAM's teamwork on top of them.
//!
//! Each member keeps a [`Replica`](crate::wire::replica::Replica) for each joint commitment, and every team message carries the
//! speaker's replicas. Replicas merge in any order to the same result, so late, repeated and crossing
//! messages are harmless, and reconciling after a partition is one more merge. What remains for
//! the protocols is who owes whom a message: a member who privately learns something that others
//! wait on is committed to making it mutually believed.

mod absence;
mod actor;
mod casting;
mod end;
mod fitness;
mod hear;
mod joint;
mod merge;
mod occupation;
mod pursue;
mod recruit;
mod repair;
mod role;
mod speak;
mod start;
mod tell;

pub(crate) use joint::Joint;
pub(crate) use speak::Agenda;
