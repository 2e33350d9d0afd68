//! A host's dealings with its bidders: who has registered, and which bids stand.

use std::collections::BTreeMap;

use consa_logic::{Stop, Term, term};

use super::{Host, Letter, Trade};
use crate::AgentId;
use crate::interpreter::turn::Turn;
use crate::program::act::inform;

/// One who has registered.
#[derive(Clone, Debug)]
pub(super) struct Client {
    pub(super) pulls: bool,
    /// Whether it has neither folded nor been lost.
    pub(super) is_in: bool,
    /// The first round that shows its last accepted bid, or 0 if it has none. A bid made in the
    /// light of an earlier round crossed that news, and could buy the same thing twice.
    pub(super) bid_shown_from: u32,
    /// The status that it was last shown, unless it is owed another look.
    pub(super) shown: Option<Term>,
    pub(super) has_terms: bool,
}

impl Turn<'_> {
    /// Takes in this turn's letters, until one ends the auction. Says whether one has.
    pub(super) fn keep_book(&mut self, host: &mut Host) -> Result<bool, Stop> {
        let (auction, hosting) = (host.auction.clone(), self.trail.at.reason);
        let mail = self.take_mail(|letter| letter.auction == auction && letter.trade.is_for_host());
        let mut refusals = BTreeMap::<(Term, Term), Vec<AgentId>>::new();
        let (mut mail, mut folded, mut is_over) = (mail.into_iter(), Vec::new(), false);
        while !is_over && let Some(Letter { from, trade, reason, .. }) = mail.next() {
            self.trail.at.reason = reason;
            let refusal = match (&trade, host.clients.get_mut(&from)) {
                (&Trade::Register { pulls }, _) => self.register(host, from, pulls)?,
                (Trade::Ask, Some(client)) => {
                    client.shown = None;
                    None
                }
                (_, None | Some(Client { is_in: false, .. })) => Some(term!("not_registered")),
                (Trade::Bid(_, round), Some(client)) if *round < client.bid_shown_from => {
                    Some(term!("crossed"))
                }
                (Trade::Bid(offers, _), _) => {
                    for [price, lot] in offers.iter() {
                        if !self.take_bid(host, from, price, lot)? {
                            let refusal = (term!("offer", &auction, price, lot), term!("invalid"));
                            refusals.entry(refusal).or_default().push(from);
                        }
                    }
                    is_over = host.has_changed && self.has_ended(host)?;
                    None
                }
                _ => {
                    self.strike_off(host, from);
                    folded.push(from);
                    None
                }
            };
            if let Some(reason) = refusal {
                refusals.entry((trade.describe(&auction), reason)).or_default().push(from);
            }
        }
        self.trail.at.reason = hosting;
        self.agenda.mail.extend(mail);
        for ((deed, reason), mut to) in refusals {
            to.dedup();
            self.refuse_trade(to, &auction, deed, reason);
        }
        if !folded.is_empty() {
            let said =
                self.word(&inform(term!("bel", self.name(self.me), term!("folded", &auction))));
            let staked = folded
                .iter()
                .copied()
                .filter(|bidder| host.clients[bidder].bid_shown_from > 0)
                .collect();
            self.trade(folded, &auction, said, Trade::Folded(staked));
        }
        let is_lost = |(&bidder, client): (&AgentId, &Client)| {
            (client.is_in && self.state.misses(bidder)).then_some(bidder)
        };
        for bidder in host.clients.iter().filter_map(is_lost).collect::<Vec<_>>() {
            self.strike_off(host, bidder);
        }
        Ok(is_over)
    }

    /// Gives the reason, if the bidder is not admitted.
    fn register(
        &mut self,
        host: &mut Host,
        bidder: AgentId,
        pulls: bool,
    ) -> Result<Option<Term>, Stop> {
        let (auction, name) = (&host.auction, self.name(bidder));
        if !self.reasoner().holds(&term!("admits", &host.mechanism, auction, &name))? {
            return Ok(Some(term!("not_admitted")));
        }
        self.conclude(term!("registered", auction, name));
        let bid_shown_from = host.clients.get(&bidder).map_or(0, |client| client.bid_shown_from);
        let client = Client { pulls, is_in: true, bid_shown_from, shown: None, has_terms: false };
        host.clients.insert(bidder, client);
        Ok(None)
    }

    /// A bidder is out of the auction. Its bids stand.
    fn strike_off(&mut self, host: &mut Host, bidder: AgentId) {
        self.forget(&term!("registered", &host.auction, self.name(bidder)));
        host.clients.entry(bidder).and_modify(|client| client.is_in = false);
    }

    /// Whether the mechanism accepts the bid, which then replaces the bidder's last for that lot.
    fn take_bid(
        &mut self,
        host: &mut Host,
        bidder: AgentId,
        price: &Term,
        lot: &Term,
    ) -> Result<bool, Stop> {
        let (mechanism, auction, name) = (&host.mechanism, &host.auction, self.name(bidder));
        let is_valid = host.round > 0
            && price.as_f64().is_some()
            && lot.is_ground()
            && self.reasoner().holds(&term!("valid", mechanism, auction, &name, price, lot))?;
        if !is_valid {
            return Ok(false);
        }
        host.bids += 1;
        self.conclude(term!("bid", auction, host.bids, &name, price, lot));
        let change =
            term!("after_bid", mechanism, auction, name, price, lot, Term::Var(0), Term::Var(1));
        let next = host.round + 1;
        host.clients.entry(bidder).and_modify(|client| client.bid_shown_from = next);
        self.set_status(host, &change).map(|()| true)
    }
}
