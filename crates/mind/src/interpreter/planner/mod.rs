//! Means-ends reasoning: which actions, acts and plans would reach a goal (STAPLE, section 2.2).

mod backward;
mod forward;

pub(crate) use backward::{Planner, ways_it_holds};
