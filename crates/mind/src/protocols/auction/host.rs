//! The step `run_auction(Auction, Mechanism, Terms, Outcome)`.

use std::collections::BTreeMap;
use std::sync::Arc;

use consa_logic::{Frame, Stop, Sym, Term, term};

use super::book::{Book, Client};
use super::facts::{begin_afresh, can_trade, forget_auction, frames_of, pairs};
use super::mail::{GRACE, Input, Letter, Mail, PATIENCE, utterance};
use crate::context::{Cx, Site, part};
use crate::explain::{Ground, Note};
use crate::program::{AgentId, word};
use crate::wire::{Board, Group, JointId, Trade};

/// An auction, as its host keeps it. What the mechanism reads is among the host's beliefs.
#[derive(Clone, Debug)]
pub(crate) struct Host {
    site: Site,
    auction: Term,
    mechanism: Term,
    instance: JointId,
    /// The terms as given, then the mechanism's defaults.
    terms: Term,
    /// How many times the status has been set. It is 0 until the auction opens.
    round: u32,
    /// Whether the status has changed in this pass.
    has_changed: bool,
    /// When the auction opens, and after that when its clock ticks.
    due: Frame,
    /// How long that was when it was set.
    span: Option<u32>,
    /// How many bids have been accepted.
    bids: u32,
    book: Book,
    /// The team within whose plan it is held, of whom any may mean to bid.
    team: Arc<[AgentId]>,
    grace: u32,
    /// When it called those whom it waits to hear from before `due`, once it has.
    called_at: Option<Frame>,
}

impl Host {
    /// States the auction and its terms, or else says why it cannot be held.
    pub(crate) fn announce(
        cx: &mut Cx<'_>,
        site: Site,
        [auction, mechanism, terms]: [&Term; 3],
        team: Arc<[AgentId]>,
    ) -> Result<Result<Self, Term>, Stop> {
        let mut all = Vec::from_iter(pairs(terms).map(|[name, value]| term!("=", name, value)));
        if !auction.is_ground() || !terms.is_ground() || Term::list(all.clone()) != *terms {
            return Ok(Err(word::bad_terms(auction, terms).canonical()));
        } else if !can_trade(cx)
            || !mechanism.is_ground()
            || !cx.holds(&word::mechanism(mechanism))?
        {
            return Ok(Err(word::no_mechanism(mechanism.canonical())));
        } else if cx.holds(&word::auction(auction, Term::Var(0)))? {
            return Ok(Err(word::under_way(auction)));
        }
        begin_afresh(cx, auction);
        let pair = term!("=", Term::Var(0), Term::Var(1));
        let defaults =
            cx.reasoner().all(&pair, &word::default(mechanism, Term::Var(0), Term::Var(1)))?;
        let name = |pair: &Term| pair.args()[0].clone();
        let is_unknown =
            |given: &&Term| defaults.iter().all(|it| name(&it.instance) != name(given));
        if let Some(unknown) = all.iter().find(is_unknown) {
            return Ok(Err(word::no_term(mechanism, name(unknown))));
        }
        for default in defaults {
            if all.iter().all(|known| name(known) != name(&default.instance)) {
                all.push(default.instance);
            }
        }
        cx.conclude(word::auction(auction, mechanism));
        let terms = Term::list(all);
        pairs(&terms).for_each(|[name, value]| cx.conclude(word::terms(auction, name, value)));
        if let Some(fault) = cx.value_of(word::faulty(mechanism, auction, Term::Var(0)))? {
            forget_auction(cx, auction);
            return Ok(Err(word::bad_terms(auction, fault)));
        }
        let notice = frames_of(cx, word::terms(auction, word::notice(), Term::Var(0)))?;
        let grace = frames_of(cx, word::grace(auction, Term::Var(0)))?;
        let mut host = Self {
            site,
            team,
            grace: grace.unwrap_or(cx.settings.link.round_trips(GRACE)),
            called_at: None,
            auction: auction.clone(),
            mechanism: mechanism.clone(),
            instance: JointId(site.at(cx.me.0).at(cx.now.0).path),
            terms,
            round: 0,
            has_changed: false,
            due: Frame::NEVER,
            span: None,
            bids: 0,
            book: Book::default(),
        };
        host.set_clock(cx, Some(notice.unwrap_or_default()));
        Ok(Ok(host))
    }

    /// A time that is too short for a reply is not there to hear from anyone, so nobody is called.
    fn set_clock(&mut self, cx: &Cx<'_>, frames: Option<u32>) {
        self.span = frames;
        self.due = frames.map_or(Frame::NEVER, |frames| cx.now + frames);
        self.called_at =
            frames.filter(|&it| it < cx.settings.link.round_trips(1)).map(|_| Frame(0));
    }

    /// Nobody could be heard while it was suspended, so its clock starts again.
    pub(crate) fn resume(&mut self, cx: &Cx<'_>) {
        self.set_clock(cx, self.span);
    }

    /// Gives the outcome, once the auction has closed.
    pub(crate) fn step(
        &mut self,
        cx: &mut Cx<'_>,
        mail: &mut Mail,
        input: Input,
    ) -> Result<Option<Result<Term, Term>>, Stop> {
        if let Input::Abandon = input {
            self.close(cx, mail, &term!("[]"));
            return Ok(None);
        } else if self.read_mail(cx, mail)? || self.keep_time(cx)? {
            let outcome = self.outcome(cx)?;
            self.close(cx, mail, &outcome);
            // With nothing sold, it can be held again for a teammate who comes back.
            if outcome == term!("[]") {
                let silent = cx.silent_among(&self.team);
                cx.doubt.own.add_all(&silent);
            }
            return Ok(Some(Ok(outcome)));
        }
        self.show_boards(cx, mail)?;
        // A status that has just been shown may have set a time for which it is not too soon to call.
        if self.is_due(cx) {
            cx.walk_again();
        }
        let Self { mechanism, auction, .. } = &*self;
        cx.note_wait(|_| word::waits_for_bids(auction));
        for goal in [word::ends(mechanism, auction), word::ready(mechanism, auction)] {
            cx.watch(cx.library.program.topics(&goal));
        }
        Ok(None)
    }

    /// Takes in this turn's letters, until one ends the auction. Says whether one has.
    fn read_mail(&mut self, cx: &mut Cx<'_>, mail: &mut Mail) -> Result<bool, Stop> {
        let (auction, hosting) = (self.auction.clone(), cx.trail.at.reason);
        let mut letters =
            mail.take(|it| it.auction == auction && it.trade.is_for_host()).into_iter();
        let mut refusals = BTreeMap::<(Term, Term), Vec<AgentId>>::new();
        let (mut folded, mut is_over) = (Vec::new(), false);
        while !is_over && let Some(Letter { from, trade, reason, .. }) = letters.next() {
            cx.trail.at.reason = reason;
            let mut refuse = |deed, reason| refusals.entry((deed, reason)).or_default().push(from);
            match (&trade, self.book.get(from)) {
                (&Trade::Register { pulls }, _) => {
                    if !self.book.register(cx, (&self.mechanism, &auction), from, pulls)? {
                        refuse(trade.describe(&auction), word::not_admitted());
                    }
                }
                (Trade::Ask, Some(client)) => client.shown = None,
                (_, None | Some(Client { is_in: false, .. })) => {
                    refuse(trade.describe(&auction), word::not_registered())
                }
                (Trade::Bid(_, round), Some(client)) if *round < client.bid_shown_from => {
                    refuse(trade.describe(&auction), word::crossed())
                }
                (Trade::Bid(offers, _), _) => {
                    for [price, lot] in offers.iter() {
                        if !self.take_bid(cx, from, price, lot)? {
                            refuse(word::offer(&auction, price, lot), word::invalid());
                        }
                    }
                    is_over = self.has_changed && self.has_ended(cx)?;
                }
                _ => {
                    self.book.strike_off(cx, &auction, from);
                    folded.push(from);
                }
            }
        }
        cx.trail.at.reason = hosting;
        letters.for_each(|unread| mail.deliver(unread));
        for (refusal, mut to) in refusals {
            to.dedup();
            mail.refuse(cx, to, &auction, refusal);
        }
        if !folded.is_empty() {
            let said = cx.informing(word::bel(cx.own_name(), word::folded(&auction)));
            let staked = folded.iter().copied().filter(|&it| self.book.has_bid(it)).collect();
            mail.send(cx, folded, &auction, said, Trade::Folded(staked));
        }
        self.book.strike_off_missing(cx, &auction, self.grace);
        Ok(is_over)
    }

    /// Whether the mechanism accepts the bid, which then replaces the bidder's last for that lot.
    fn take_bid(
        &mut self,
        cx: &mut Cx<'_>,
        bidder: AgentId,
        price: &Term,
        lot: &Term,
    ) -> Result<bool, Stop> {
        let (mechanism, auction, name) = (&self.mechanism, &self.auction, cx.name(bidder));
        let is_valid = self.round > 0
            && price.as_f64().is_some()
            && lot.is_ground()
            && cx.holds(&word::valid(mechanism, auction, &name, price, lot))?;
        if !is_valid {
            return Ok(false);
        }
        self.bids += 1;
        cx.conclude(word::bid(auction, self.bids, &name, price, lot));
        self.book.get(bidder).expect("it has registered").bid_shown_from = self.round + 1;
        let change =
            word::after_bid(mechanism, auction, name, price, lot, Term::Var(0), Term::Var(1));
        self.set_status(cx, &change).map(|()| true)
    }

    /// Opens the auction or ticks its clock, when either is due. Says whether it has ended.
    fn keep_time(&mut self, cx: &mut Cx<'_>) -> Result<bool, Stop> {
        let (mechanism, auction) = (self.mechanism.clone(), self.auction.clone());
        let change = |name: Sym| {
            Term::new(name, [mechanism.clone(), auction.clone(), Term::Var(0), Term::Var(1)])
        };
        if self.round == 0 {
            if !cx.holds(&word::is_full(&auction))? && !self.is_due(cx) {
                return Ok(false);
            }
            self.has_changed = true;
            self.set_status(cx, &change(word::opening::name()))?;
        } else if !self.has_changed
            && (cx.holds(&word::ready(&mechanism, &auction))? || self.is_due(cx))
        {
            self.set_status(cx, &change(word::after_tick::name()))?;
            // A tick that changes nothing is not repeated until the clock comes round again.
            self.wind_clock(cx)?;
        }
        self.has_ended(cx)
    }

    /// Whether the time is up. It is there to hear from others, so it is not up while the radio may
    /// still bring something that they said in time. They are called a round trip before.
    fn is_due(&mut self, cx: &mut Cx<'_>) -> bool {
        if self.due == Frame::NEVER {
            return false;
        }
        let call_at = Frame(self.due.0.saturating_sub(cx.settings.link.round_trips(1)));
        if call_at > cx.now {
            cx.wake_by(call_at);
            return false;
        }
        let may_register =
            self.team.iter().copied().filter(|&it| self.round == 0 && !cx.misses(it));
        let awaited =
            Group::from_iter(self.book.bidders().chain(may_register).filter(|&it| it != cx.me));
        if self.called_at.is_none() {
            awaited.iter().for_each(|&bidder| cx.call(bidder));
        }
        let called_at = *self.called_at.get_or_insert(cx.now);
        cx.roles.watched.extend_from_slice(&awaited);
        if self.due > cx.now {
            cx.wake_by(self.due);
        }
        let mut unheard =
            Vec::from_iter(awaited.iter().copied().filter(|&it| cx.is_calling(it, called_at)));
        let is_due = self.due <= cx.now && unheard.is_empty();
        // One who is lost between a call and its answer is found only by another call.
        unheard.retain(|&bidder| !cx.misses(bidder));
        let (timer, patience) =
            (self.site.at(part::TIMER).at(called_at.0), cx.settings.link.round_trips(PATIENCE));
        if cx.is_overdue(&unheard, timer, patience) {
            unheard.into_iter().for_each(|bidder| cx.call(bidder));
        }
        is_due
    }

    fn wind_clock(&mut self, cx: &Cx<'_>) -> Result<(), Stop> {
        let frames = frames_of(cx, word::clock(&self.mechanism, &self.auction, Term::Var(0)))?;
        self.set_clock(cx, frames.map(|frames| frames.max(1)));
        Ok(())
    }

    fn has_ended(&self, cx: &Cx<'_>) -> Result<bool, Stop> {
        cx.holds(&word::ends(&self.mechanism, &self.auction))
    }

    /// Gives each name that `change` finds, as its first variable, the value in its second.
    fn set_status(&mut self, cx: &mut Cx<'_>, change: &Term) -> Result<(), Stop> {
        let fact = word::status(&self.auction, Term::Var(0), Term::Var(1));
        for answer in cx.reasoner().all(&fact, change)? {
            if !cx.holds(&answer.instance)? {
                self.has_changed = true;
                cx.conclude(answer.instance);
            }
        }
        Ok(())
    }

    /// Starts a round if the status has changed, and tells each bidder who is owed it what it may see.
    fn show_boards(&mut self, cx: &mut Cx<'_>, mail: &mut Mail) -> Result<(), Stop> {
        let is_new_round = std::mem::take(&mut self.has_changed);
        if is_new_round {
            self.round += 1;
            self.wind_clock(cx)?;
        } else if !self.book.owes_a_look() {
            return Ok(());
        }
        let &mut Self { ref auction, ref mechanism, ref terms, round, ref mut book, .. } = self;
        let (who, pair) = (Term::Var(0), term!("=", Term::Var(1), Term::Var(2)));
        let goal = word::shown(mechanism, auction, &who, Term::Var(1), Term::Var(2));
        let shown =
            if round == 0 { Vec::new() } else { cx.reasoner().all(&word::to(who, pair), &goal)? };
        let view = |bidder: Option<&Term>| {
            let sees = |entry: &&[Term]| !entry[0].is_ground() || Some(&entry[0]) == bidder;
            let entries = shown.iter().map(|answer| answer.instance.args()).filter(sees);
            Term::list(entries.map(|entry| entry[1].clone()))
        };
        let common = shown.iter().all(|it| !it.instance.args()[0].is_ground()).then(|| view(None));
        let view = |bidder| common.clone().unwrap_or_else(|| view(Some(&cx.name(bidder))));
        for ((status, has_terms), to) in book.show(is_new_round.then_some(round), view) {
            let state =
                if round == 0 { word::not_open(auction) } else { word::state(auction, &status) };
            let mut said = utterance(cx, word::tell::name(), state);
            said.asides.extend((!has_terms).then(|| word::conditions(mechanism, terms)));
            let board = Board { mechanism: mechanism.clone(), terms: terms.clone(), status, round };
            mail.send(cx, to, auction, said, Trade::Tell(board));
        }
        Ok(())
    }

    /// What the mechanism makes of the bids, which is also the reason for what is said next.
    fn outcome(&self, cx: &mut Cx<'_>) -> Result<Term, Stop> {
        let Self { mechanism, auction, .. } = self;
        let item = word::outcome(mechanism, auction, Term::Var(0));
        let items = cx.reasoner().all(&Term::Var(0), &item)?;
        let outcome = Term::list(items.into_iter().map(|item| item.instance));
        cx.because(|cx| {
            let all = term!("findall", Term::Var(0), &item, Term::Var(1));
            let goal = term!(",", word::ends(mechanism, auction), all);
            cx.proving(Ground::Found, &word::result(auction, &outcome), &goal)
        });
        Ok(outcome)
    }

    /// Tells the outcome to all who have a stake in it.
    fn close(&self, cx: &mut Cx<'_>, mail: &mut Mail, outcome: &Term) {
        let items = pairs(&self.terms).find(|[name, _]| *name == word::items());
        forget_auction(cx, &self.auction);
        cx.conclude(word::result(&self.auction, outcome));
        mail.tell_outcome(cx, self.book.stakeholders(), &self.auction, outcome);
        cx.note(Note::Closed {
            auction: self.auction.clone(),
            mechanism: self.mechanism.clone(),
            instance: self.instance,
            items: items.map(|[_, items]| items.clone()),
            outcome: outcome.clone(),
            bids: self.bids,
        });
    }
}
