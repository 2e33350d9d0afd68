//! One member's side of one joint commitment.

pub(crate) mod doubt;
mod end;
mod leader;
mod merge;
mod news;
mod post;
mod start;
mod state;
#[cfg(test)]
mod tests;
mod warrants;

pub(crate) use end::Closing;
pub(crate) use merge::Merged;
pub(crate) use news::{Behind, Urgency};
pub(crate) use post::{Engagement, Post, Survey, Tally};
pub(crate) use state::{Filling, Joint, LastWord, Owed, Rare, Report, Unconfirmed};
pub(crate) use warrants::forget_roles;
