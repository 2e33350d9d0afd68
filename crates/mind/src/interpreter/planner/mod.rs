//! Means-ends reasoning: which actions, acts and plans would reach a goal (STAPLE, section 2.2).

mod aside;
mod backward;
mod forward;
mod obstruction;

pub(crate) use aside::WayOut;
pub(crate) use backward::{Planner, ways_it_holds};
pub(crate) use obstruction::thing_in;
