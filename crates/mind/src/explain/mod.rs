//! What a turn gives out: effects, notes for the log, and reasons.

mod choices;
mod effect;
mod note;
mod reason;
mod trail;

pub use choices::{Appraisal, Decision, DecisionKind, Situation, Steer, Weighing};
pub use effect::Effect;
pub use note::{Contender, Fate, Note};
pub use reason::{Ground, Line, ProofStep, Reason, Trace};
pub(crate) use trail::{Account, Opening, Trail};
