//! Exchanges, inquiry, argument, auctions and the forming of teams.

pub(crate) mod argument;
pub(crate) mod dialogue;
pub(crate) mod formation;
pub(crate) mod inquiry;
pub(crate) mod market;
pub(crate) mod pwag;
pub(crate) mod wish;
