//! The moves of an auction.

use std::sync::Arc;

use consa_logic::{Key, Term};
use serde::{Deserialize, Serialize};

use crate::program::{AgentId, word};

/// One move of the protocol.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) enum Trade {
    Register {
        /// Whether the bidder will ask for the status, and so need not be told of each change.
        pulls: bool,
    },
    /// Each a price and a lot, made in the light of that round's status.
    Bid(Arc<[[Term; 2]]>, u32),
    Ask,
    Fold,
    Tell(Board),
    /// A fold has been taken in. Those listed have bids standing, and will be told the outcome.
    Folded(Vec<AgentId>),
    /// What was refused, and why.
    Refuse(Term, Term),
    /// The outcome.
    Close(Term),
}

/// What a host shows a bidder.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Board {
    pub(crate) mechanism: Term,
    /// A list of `Name = Value`, as is the status.
    pub(crate) terms: Term,
    pub(crate) status: Term,
    /// How many times the status has been set. It is 0 until the auction opens.
    pub(crate) round: u32,
}

impl Trade {
    pub(crate) fn is_for_host(&self) -> bool {
        matches!(self, Self::Register { .. } | Self::Bid(..) | Self::Ask | Self::Fold)
    }

    /// The move that a plan makes by calling one of the protocol's acts itself.
    pub(crate) fn spoken(content: &Term) -> Option<(Term, Self)> {
        let [deed] = content.split(word::trade::name())?;
        let trade = match (Key::of(deed).filter(|key| deed.name() == Some(key.name))?, deed.args())
        {
            (key, _) if key == word::register::key() => Self::Register { pulls: false },
            (key, [_, price, lot]) if key == word::offer::key() => {
                Self::Bid([[price.clone(), lot.clone()]].into(), u32::MAX)
            }
            (key, _) if key == word::ask::key() => Self::Ask,
            (key, _) if key == word::fold::key() => Self::Fold,
            _ => return None,
        };
        Some((deed.args()[0].clone(), trade))
    }

    /// The move as a term, for a refusal to name.
    pub(crate) fn describe(&self, auction: &Term) -> Term {
        match self {
            Self::Bid(offers, _) => word::offer(auction, &offers[0][0], &offers[0][1]),
            Self::Register { .. } => word::register(auction),
            Self::Fold => word::fold(auction),
            _ => word::ask(auction),
        }
    }
}
