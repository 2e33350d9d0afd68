//! Forming a team (after Wooldridge and Jennings, and Van Baars and Verbrugge).
//!
//! The discussion is the team plan `form_team(Job)`, whose leader is the initiator. Its stages are
//! plans in config/protocols/formation.ron. This folder keeps the group messages in step, passes
//! the initiator's place on, and turns the result into a joint commitment.

mod discussion;
mod sequel;
#[cfg(test)]
mod tests;

pub(crate) use discussion::{Discussion, Input, Meeting, Next};
pub(crate) use sequel::{conclude, opening, sequel};
