//! What a turn gives out: effects, notes for the log, and reasons.

pub(crate) mod choices;
pub(crate) mod effect;
pub(crate) mod note;
pub(crate) mod reason;
