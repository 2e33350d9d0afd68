//! Whether to speak, and whether to argue.

mod appraisal;
mod decision;
mod policy;

pub(crate) use appraisal::{CONTINUING, IMPROVING, OPENING, worth_arguing};
pub(crate) use policy::{occasion_bindings, worth_announcing, worth_saying};
