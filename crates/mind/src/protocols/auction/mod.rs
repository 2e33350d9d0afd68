//! The auction protocol (after Muscar, Surcel and Bădică), which knows no kind of auction.
//!
//! A host is the protocol and a mechanism; a bidder is the protocol, a mechanism and a strategy.
//! Both ask the reasoner, over the vocabulary that docs/markets.md lists, and keep an auction's
//! state as beliefs so that those rules can read it.

mod bidder;
mod book;
mod facts;
mod host;
mod mail;
#[cfg(test)]
mod tests;

pub(crate) use bidder::Bidder;
pub(crate) use host::Host;
pub(crate) use mail::{Input, Letter, Mail};
