//! Steps, goals and the planner.
//!
//! The interpreter runs the protocols that belong to a step. It knows of teams only through
//! [`TeamSteps`].

mod branches;
mod concession;
mod consistency;
mod culprits;
mod finally;
mod goal;
mod inquiry;
mod intention;
mod loops;
mod needs;
mod pause;
mod planner;
pub(crate) mod provisional;
mod rejoin;
mod scope;
mod speech;
mod state;
mod status;
mod walk;
mod walker;
mod way;

pub(crate) use concession::give_way;
pub(crate) use consistency::objection;
pub(crate) use culprits::{is_anyones_doing, is_own, owner_of};
pub(crate) use finally::tidy_up;
pub(crate) use inquiry::{Finding, find_out, is_asking, is_clarifying};
pub(crate) use intention::escape;
pub(crate) use needs::teammates;
pub(crate) use planner::{WayOut, thing_in, ways_it_holds};
pub(crate) use rejoin::{go_back_with, note_link};
pub(crate) use scope::{Mode, Scope, Work};
pub(crate) use state::State;
pub(crate) use status::{Decision, Status};
pub use walker::Stance;
pub(crate) use walker::{Convened, Outturn, TeamSteps, Walker};
pub(crate) use way::aims;
