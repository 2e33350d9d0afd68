//! A host's record of its bidders: who has registered, whose bids stand, and what each was shown.

use std::collections::BTreeMap;

use consa_logic::{Frame, Stop, Term};

use crate::context::Cx;
use crate::program::{AgentId, word};

#[derive(Clone, Debug, Default)]
pub(super) struct Book(BTreeMap<AgentId, Client>);

/// One who has registered.
#[derive(Clone, Debug)]
pub(super) struct Client {
    pulls: bool,
    /// Whether it has neither folded nor been lost.
    pub(super) is_in: bool,
    /// The first round that shows its last accepted bid, or 0 if it has none. A bid made in the
    /// light of an earlier round crossed that news, and could buy the same thing twice.
    pub(super) bid_shown_from: u32,
    /// The status that it was last shown, unless it is owed another look.
    pub(super) shown: Option<Term>,
    has_terms: bool,
    /// Since when it has not answered, if it does not.
    silent_since: Option<Frame>,
}

/// The bidders who are to be shown each status, and whether they have the terms already.
pub(super) type Showings = BTreeMap<(Term, bool), Vec<AgentId>>;

impl Book {
    pub(super) fn get(&mut self, bidder: AgentId) -> Option<&mut Client> {
        self.0.get_mut(&bidder)
    }

    pub(super) fn has_bid(&self, bidder: AgentId) -> bool {
        self.0[&bidder].bid_shown_from > 0
    }

    /// Says whether the mechanism admits the bidder.
    pub(super) fn register(
        &mut self,
        cx: &mut Cx<'_>,
        (mechanism, auction): (&Term, &Term),
        bidder: AgentId,
        pulls: bool,
    ) -> Result<bool, Stop> {
        if !cx.holds(&word::admits(mechanism, auction, cx.name(bidder)))? {
            return Ok(false);
        }
        cx.conclude(word::registered(auction, cx.name(bidder)));
        let bid_shown_from = self.0.get(&bidder).map_or(0, |client| client.bid_shown_from);
        let client = Client {
            pulls,
            is_in: true,
            bid_shown_from,
            shown: None,
            has_terms: false,
            silent_since: None,
        };
        self.0.insert(bidder, client);
        Ok(true)
    }

    /// A bidder is out of the auction. Its bids stand.
    pub(super) fn strike_off(&mut self, cx: &mut Cx<'_>, auction: &Term, bidder: AgentId) {
        cx.forget(&word::registered(auction, cx.name(bidder)));
        self.0.entry(bidder).and_modify(|client| client.is_in = false);
    }

    /// Strikes off those who are lost, or have not answered for `grace` frames.
    pub(super) fn strike_off_missing(&mut self, cx: &mut Cx<'_>, auction: &Term, grace: u32) {
        let mut gone = Vec::new();
        for (&bidder, client) in self.0.iter_mut().filter(|(_, client)| client.is_in) {
            client.silent_since =
                cx.is_silent(bidder).then(|| client.silent_since.unwrap_or(cx.now));
            match client.silent_since {
                Some(since) if since + grace > cx.now => cx.wake_by(since + grace),
                _ => gone.extend(cx.misses(bidder).then_some(bidder)),
            }
        }
        gone.into_iter().for_each(|bidder| self.strike_off(cx, auction, bidder));
    }

    /// Those who are still in the auction.
    pub(super) fn bidders(&self) -> impl Iterator<Item = AgentId> {
        self.0.iter().filter(|(_, client)| client.is_in).map(|(&bidder, _)| bidder)
    }

    /// All who are still in the auction or have a bid standing.
    pub(super) fn stakeholders(&self) -> Vec<AgentId> {
        let staked = self.0.iter().filter(|(_, client)| client.is_in || client.bid_shown_from > 0);
        staked.map(|(&bidder, _)| bidder).collect()
    }

    pub(super) fn owes_a_look(&self) -> bool {
        self.0.values().any(|client| client.shown.is_none())
    }

    /// Counts as shown its `view` each bidder who has asked, and if a round has just begun, each for
    /// whom that is news.
    pub(super) fn show(
        &mut self,
        new_round: Option<u32>,
        view: impl Fn(AgentId) -> Term,
    ) -> Showings {
        let mut showings = Showings::new();
        for (&bidder, client) in &mut self.0 {
            let status = view(bidder);
            let is_news =
                new_round.is_some_and(|it| it == 1 || client.shown.as_ref() != Some(&status));
            if client.shown.is_none() || is_news && client.is_in && !client.pulls {
                client.shown = Some(status.clone());
                let had_terms = std::mem::replace(&mut client.has_terms, true);
                showings.entry((status, had_terms)).or_default().push(bidder);
            }
        }
        showings
    }
}
