//! What is made of a run: its digest, its measures, its invariants and its transcript.

pub(crate) mod invariants;
pub(crate) mod record;
pub(crate) mod survey;
pub(crate) mod transcript;
