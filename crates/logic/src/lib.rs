//! Terms, their parser, belief bases, and a tabled reasoner whose answers carry a strength and
//! a proof.
//!
//! This crate knows nothing of plans, teams, the ECS or files. It is an implementation detail
//! of `consa`, and its interface may change in any release.

mod agenda;
mod aggregate;
mod arithmetic;
mod base;
mod belief;
mod bindings;
mod builtin;
mod compound;
mod control;
mod display;
mod distinct;
mod entail;
mod frame;
mod inquiry;
mod lexer;
mod lexicon;
mod library;
pub mod modal;
mod operator;
mod oracle;
mod parser;
mod preference;
mod program;
mod proof;
mod reasoner;
mod relevance;
mod search;
mod space;
mod standing;
mod store;
mod strata;
mod symbol;
mod table;
mod term;
mod topics;
mod touched;

pub use agenda::{Agenda, Cue};
pub use arithmetic::{evaluate, is_arithmetic};
pub use base::{BeliefBase, Change, Checkpoint};
pub use belief::{Belief, Changing, Origin, Strength};
pub use bindings::{Bindings, Mark};
pub use builtin::{for_each_call, is_built_in, is_reserved};
pub use frame::Frame;
pub use inquiry::{Inquiry, Target, Use};
pub use lexicon::Lexicon;
pub use library::{lacking, qualified};
pub use modal::Key;
pub use oracle::Oracle;
pub use parser::{Parsed, SyntaxError, Variables, parse_clauses, parse_term};
pub use program::{Clause, Place, Program, ProgramError, Rule};
pub use proof::{Basis, Proof, Proofs};
pub use reasoner::{Answer, Cause, Reasoner, Stop};
pub use space::{Point, Space};
pub use standing::Bound;
pub use symbol::Sym;
pub use term::Term;
pub use topics::Topics;
pub use touched::Touched;

/// The bytes of stack that a step of recursion may count on.
const ROOM: usize = 96 * 1024;

/// Runs `work` on a stack with room to recurse, so that deep input cannot overflow it.
#[inline]
pub fn deep<T>(work: impl FnOnce() -> T) -> T {
    stacker::maybe_grow(ROOM, 2 * 1024 * 1024, work)
}

/// Whether [`deep`] would move to a new stack. A hot function asks this and then calls itself
/// through `deep`, so that its body stays out of a closure.
#[inline]
fn is_cramped() -> bool {
    stacker::remaining_stack().is_some_and(|left| left < ROOM)
}
