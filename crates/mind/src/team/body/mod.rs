//! Walking a team's plan: its start, its roles and their repair, and the plans within it.

mod actor;
mod casting;
mod fitness;
mod handshake;
mod judge;
mod matching;
mod occupation;
mod part;
mod pleas;
mod pursue;
mod question;
mod recruit;
mod rehearse;
mod repair;
mod role;
mod settlement;
mod steps;
mod tell;
mod trade;
mod yielding;

pub(crate) use casting::cast_nested_roles;
pub(crate) use pleas::mind_conflicts;
pub(crate) use pursue::run_root;
pub(crate) use rehearse::TeamWalker;
