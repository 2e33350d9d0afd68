//! The step `run_auction(Auction, Mechanism, Terms, Outcome)`.

use std::collections::BTreeMap;

use consa_logic::{Bindings, Frame, Stop, Term, sym, term};

use super::book::Client;
use super::{Board, Trade, pairs};
use crate::explain::reason::{Ground, Reason};
use crate::interpreter::memos::State;
use crate::interpreter::scope::{Scope, mix};
use crate::interpreter::turn::Turn;
use crate::interpreter::walk::Status;
use crate::{AgentId, JointId, Note};

/// An auction, as its host keeps it. What the mechanism reads is among the host's beliefs.
#[derive(Clone, Debug)]
pub(crate) struct Host {
    pub(super) auction: Term,
    pub(super) mechanism: Term,
    instance: JointId,
    /// The terms as given, then the mechanism's defaults.
    terms: Term,
    pub(super) round: u32,
    /// Whether the status has changed in this pass.
    pub(super) has_changed: bool,
    /// When the auction opens, and after that when its clock ticks.
    due: Frame,
    /// How many bids have been accepted.
    pub(super) bids: u32,
    pub(super) clients: BTreeMap<AgentId, Client>,
}

impl Turn<'_> {
    pub(crate) fn host(
        &mut self,
        key: u64,
        call: &Term,
        env: &mut Bindings,
        scope: &Scope,
    ) -> Result<Status, Stop> {
        self.is_social = true;
        let [auction, mechanism, terms, result] = call.args() else {
            unreachable!("its arity is 4")
        };
        self.committed_at(key, scope, false, |_| Reason::new(Ground::Doing, call.clone()));
        let mut host = match self.recall(key) {
            Some(State::Hosting(host)) => host.clone(),
            _ => match self.announce_auction(key, auction, mechanism, terms)? {
                Ok(host) => host,
                Err(cause) => return Ok(Status::Failed(cause)),
            },
        };
        if self.keep_book(&mut host)? || self.keep_time(&mut host)? {
            self.state.memos.remove(&key);
            let item = term!("outcome", mechanism, auction, Term::Var(0));
            let items = self.reasoner().all(&Term::Var(0), &item)?;
            let outcome = Term::list(items.into_iter().map(|item| item.instance));
            self.because(|turn| {
                let ends = term!("ends", mechanism, auction);
                let goal = term!(",", ends, term!("findall", Term::Var(0), &item, Term::Var(1)));
                turn.proving(Ground::Found, &term!("result", auction, &outcome), &goal)
            });
            self.close_auction(&host, &outcome);
            return Ok(Status::replay(&Ok(outcome), result, env));
        }
        self.show_boards(&mut host)?;
        self.wake_by(host.due);
        self.note_wait(|_| term!("waits_for_bids", auction));
        for goal in [term!("ends", mechanism, auction), term!("ready", mechanism, auction)] {
            self.state.watch |= self.library.program.topics(&goal);
        }
        self.remember(key, scope, State::Hosting(host));
        Ok(Status::Running)
    }

    /// States the auction and its terms, or else says why it cannot be held.
    fn announce_auction(
        &mut self,
        key: u64,
        auction: &Term,
        mechanism: &Term,
        terms: &Term,
    ) -> Result<Result<Box<Host>, Term>, Stop> {
        let holds = |goal: Term| self.reasoner().holds(&goal);
        let mut all: Vec<Term> =
            pairs(terms).map(|[name, value]| term!("=", name, value)).collect();
        if !auction.is_ground() || !terms.is_ground() || Term::list(all.clone()) != *terms {
            return Ok(Err(term!("bad_terms", auction, terms).canonical()));
        } else if !self.can_trade()
            || !mechanism.is_ground()
            || !holds(term!("mechanism", mechanism))?
        {
            return Ok(Err(term!("no_mechanism", mechanism.canonical())));
        } else if holds(term!("auction", auction, Term::Var(0)))? {
            return Ok(Err(term!("under_way", auction)));
        }
        self.forget_about(auction, &[(sym!("result"), 2)]);
        self.conclude(term!("round_trip", 2 * self.settings.delay));
        let pair = term!("=", Term::Var(0), Term::Var(1));
        let defaults =
            self.reasoner().all(&pair, &term!("default", mechanism, Term::Var(0), Term::Var(1)))?;
        let name = |pair: &Term| pair.args()[0].clone();
        if let Some(unknown) = all
            .iter()
            .find(|given| defaults.iter().all(|known| name(&known.instance) != name(given)))
        {
            return Ok(Err(term!("no_term", mechanism, name(unknown))));
        }
        for default in defaults {
            if all.iter().all(|known| name(known) != name(&default.instance)) {
                all.push(default.instance);
            }
        }
        self.conclude(term!("auction", auction, mechanism));
        let terms = Term::list(all);
        pairs(&terms).for_each(|[name, value]| self.conclude(term!("terms", auction, name, value)));
        if let Some(fault) = self.value_of(term!("faulty", mechanism, auction, Term::Var(0)))? {
            self.forget_auction(auction);
            return Ok(Err(term!("bad_terms", auction, fault)));
        }
        let notice = self.frames_of(term!("terms", auction, term!("notice"), Term::Var(0)))?;
        Ok(Ok(Box::new(Host {
            auction: auction.clone(),
            mechanism: mechanism.clone(),
            instance: JointId(mix(mix(key, self.me.0.into()), self.now.0.into())),
            terms,
            round: 0,
            has_changed: false,
            due: self.now + notice.unwrap_or_default(),
            bids: 0,
            clients: BTreeMap::new(),
        })))
    }

    /// Opens the auction or ticks its clock, when either is due. Says whether it has ended.
    fn keep_time(&mut self, host: &mut Host) -> Result<bool, Stop> {
        let (mechanism, auction) = (host.mechanism.clone(), host.auction.clone());
        let change = |name| {
            Term::new(name, [mechanism.clone(), auction.clone(), Term::Var(0), Term::Var(1)])
        };
        if host.round == 0 {
            if host.due > self.now && !self.reasoner().holds(&term!("is_full", &auction))? {
                return Ok(false);
            }
            host.has_changed = true;
            self.set_status(host, &change(sym!("opening")))?;
        } else if !host.has_changed
            && (host.due <= self.now
                || self.reasoner().holds(&term!("ready", &mechanism, &auction))?)
        {
            self.set_status(host, &change(sym!("after_tick")))?;
            // A tick that changes nothing is not repeated until the clock comes round again.
            host.due = self.next_tick(host)?;
        }
        self.has_ended(host)
    }

    fn next_tick(&self, host: &Host) -> Result<Frame, Stop> {
        let frames =
            self.frames_of(term!("clock", &host.mechanism, &host.auction, Term::Var(0)))?;
        Ok(frames.map_or(Frame::NEVER, |frames| self.now + frames.max(1)))
    }

    pub(super) fn has_ended(&self, host: &Host) -> Result<bool, Stop> {
        self.reasoner().holds(&term!("ends", &host.mechanism, &host.auction))
    }

    /// Gives each name that `change` finds, as its first variable, the value in its second.
    pub(super) fn set_status(&mut self, host: &mut Host, change: &Term) -> Result<(), Stop> {
        let fact = term!("status", &host.auction, Term::Var(0), Term::Var(1));
        for answer in self.reasoner().all(&fact, change)? {
            if !self.reasoner().holds(&answer.instance)? {
                host.has_changed = true;
                self.conclude(answer.instance);
            }
        }
        Ok(())
    }

    /// Starts a round if the status has changed, and tells each bidder who is owed it what it may see.
    fn show_boards(&mut self, host: &mut Host) -> Result<(), Stop> {
        let is_new_round = std::mem::take(&mut host.has_changed);
        if is_new_round {
            (host.round, host.due) = (host.round + 1, self.next_tick(host)?);
        } else if host.clients.values().all(|client| client.shown.is_some()) {
            return Ok(());
        }
        let (who, pair) = (Term::Var(0), term!("=", Term::Var(1), Term::Var(2)));
        let goal = term!("shown", &host.mechanism, &host.auction, &who, Term::Var(1), Term::Var(2));
        let shown = match host.round {
            0 => Vec::new(),
            _ => self.reasoner().all(&term!("to", who, pair), &goal)?,
        };
        let view = |bidder: Option<&Term>| {
            let sees =
                |entry: &&Term| !entry.args()[0].is_ground() || Some(&entry.args()[0]) == bidder;
            let entries = shown.iter().map(|answer| &answer.instance).filter(sees);
            Term::list(entries.map(|entry| entry.args()[1].clone()))
        };
        let common =
            shown.iter().all(|answer| !answer.instance.args()[0].is_ground()).then(|| view(None));
        let mut boards = BTreeMap::<(Term, bool), Vec<AgentId>>::new();
        for (&bidder, client) in &mut host.clients {
            let status = common.clone().unwrap_or_else(|| view(Some(&self.name(bidder))));
            let is_news = host.round == 1 || client.shown.as_ref() != Some(&status);
            if client.shown.is_none() || is_new_round && is_news && client.is_in && !client.pulls {
                client.shown = Some(status.clone());
                boards
                    .entry((status, std::mem::replace(&mut client.has_terms, true)))
                    .or_default()
                    .push(bidder);
            }
        }
        for ((status, has_terms), to) in boards {
            let Host { auction, mechanism, terms, round, .. } = &*host;
            let state = if *round == 0 {
                term!("not_open", auction)
            } else {
                term!("state", auction, &status)
            };
            let mut said = self.market_word(sym!("tell"), state);
            said.asides.extend((!has_terms).then(|| term!("conditions", mechanism, terms)));
            let board =
                Board { mechanism: mechanism.clone(), terms: terms.clone(), status, round: *round };
            self.trade(to, auction, said, Trade::Tell(board));
        }
        Ok(())
    }

    /// Tells the outcome to all who are still in the auction or have a bid standing.
    pub(crate) fn close_auction(&mut self, host: &Host, outcome: &Term) {
        let Host { auction, mechanism, instance, bids, .. } = host.clone();
        let items = pairs(&host.terms).find(|[name, _]| *name == term!("items"));
        let items = items.map(|[_, items]| items.clone());
        self.forget_auction(&auction);
        self.conclude(term!("result", &auction, outcome));
        let has_stake = |(&bidder, client): (&AgentId, &Client)| {
            (client.is_in || client.bid_shown_from > 0).then_some(bidder)
        };
        self.tell_outcome(host.clients.iter().filter_map(has_stake).collect(), &auction, outcome);
        self.note(Note::Closed {
            auction,
            mechanism,
            instance,
            items,
            outcome: outcome.clone(),
            bids,
        });
    }

    pub(super) fn tell_outcome(&mut self, to: Vec<AgentId>, auction: &Term, outcome: &Term) {
        let items = outcome.as_list().unwrap_or_default();
        let is_award =
            |item: &&Term| [sym!("sold"), sym!("awarded")].map(Some).contains(&item.name());
        let winners: Vec<&Term> =
            items.into_iter().filter(is_award).filter_map(|item| item.args().first()).collect();
        let (won, rest) = to.into_iter().partition(|&bidder| winners.contains(&&self.name(bidder)));
        for (act, to) in [(sym!("winner"), won), (sym!("close"), rest)] {
            let said = self.market_word(act, term!("result", auction, outcome));
            self.trade(to, auction, said, Trade::Close(outcome.clone()));
        }
    }
}
