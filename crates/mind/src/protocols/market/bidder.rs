//! The step `bid_in(Auction, Host, Strategy, Outcome)`.

use consa_logic::{Bindings, Frame, Stop, Term, sym, term};

use super::{Board, Letter, Trade, pairs};
use crate::explain::reason::{Ground, Reason};
use crate::interpreter::memos::State;
use crate::interpreter::scope::Scope;
use crate::interpreter::turn::Turn;
use crate::interpreter::walk::Status;
use crate::{AgentId, Note};

/// A bidder waits this many round trips, at least, before it asks a quiet host how things stand.
const PATIENCE: u32 = 20;
/// One who has folded, and waits only to learn whether a bid of its own won, waits this many times longer.
const FOLDED_SLACK: u32 = 8;

/// An agent's part in an auction.
#[derive(Clone, Debug)]
pub(crate) struct Bidder {
    auction: Term,
    host: AgentId,
    /// What it was last shown.
    board: Option<Board>,
    /// When it is to decide on that board. It bids at most once on each.
    decides_at: Frame,
    /// When it last heard from the host, or asked it.
    heard_at: Frame,
    /// How many frames apart it asks for the status, if it pulls.
    polls: Option<u32>,
    has_bid: bool,
    has_folded: bool,
    /// Whether an invalid offer on this board has been noted.
    was_vetoed: bool,
}

impl Turn<'_> {
    pub(crate) fn bid_in(
        &mut self,
        key: u64,
        call: &Term,
        env: &mut Bindings,
        scope: &Scope,
    ) -> Result<Status, Stop> {
        self.is_social = true;
        let [auction, host, strategy, result] = call.args() else { unreachable!("its arity is 4") };
        self.committed_at(key, scope, false, |_| Reason::new(Ground::Doing, call.clone()));
        let mut bidder = match (self.recall(key).cloned(), self.library.roster.id(host)) {
            (Some(State::Bidding(bidder)), _) => bidder,
            (_, None) => return Ok(Status::Failed(term!("unknown_agent", host.canonical()))),
            _ if !self.can_trade() || !auction.is_ground() => {
                return Ok(Status::Failed(term!("cannot", call.canonical())));
            }
            _ if !self.reasoner().holds(&term!("strategy", strategy))? => {
                return Ok(Status::Failed(term!("no_strategy", strategy.canonical())));
            }
            (_, Some(host)) => self.enter_auction(auction, host)?,
        };
        let bidding = self.trail.at.reason;
        let mut outcome = self.read_mail(&mut bidder, strategy)?;
        self.trail.at.reason = bidding;
        if outcome.is_none() && self.state.misses(bidder.host) {
            outcome = Some(Err(term!("absent", host)));
        }
        if let Some(outcome) = outcome {
            self.state.memos.remove(&key);
            self.leave_auction(&bidder);
            return Ok(Status::replay(&outcome, result, env));
        }
        if bidder.decides_at <= self.now {
            self.decide_bid(&mut bidder, strategy)?;
        }
        self.mind_host(&mut bidder);
        self.remember(key, scope, State::Bidding(bidder));
        Ok(Status::Running)
    }

    fn enter_auction(&mut self, auction: &Term, host: AgentId) -> Result<Box<Bidder>, Stop> {
        self.forget_about(auction, &[(sym!("result"), 2)]);
        self.conclude(term!("round_trip", 2 * self.settings.delay));
        let polls = self.frames_of(term!("polls", auction, Term::Var(0)))?;
        let said = self.market_word(sym!("register"), auction.clone());
        self.trade(vec![host], auction, said, Trade::Register { pulls: polls.is_some() });
        Ok(Box::new(Bidder {
            auction: auction.clone(),
            host,
            board: None,
            decides_at: Frame::NEVER,
            heard_at: self.now,
            polls,
            has_bid: false,
            has_folded: false,
            was_vetoed: false,
        }))
    }

    /// Takes in what the host has said. Gives the step's result, if it is over.
    fn read_mail(
        &mut self,
        bidder: &mut Bidder,
        strategy: &Term,
    ) -> Result<Option<Result<Term, Term>>, Stop> {
        let (auction, host) = (bidder.auction.clone(), bidder.host);
        let is_mine = |letter: &Letter| {
            letter.from == host && letter.auction == auction && !letter.trade.is_for_host()
        };
        for letter in self.take_mail(is_mine) {
            (bidder.heard_at, self.trail.at.reason) = (self.now, letter.reason);
            let outcome = match letter.trade {
                Trade::Tell(board) => {
                    self.read_board(bidder, board, strategy)?;
                    continue;
                }
                Trade::Folded(staked) if !staked.contains(&self.me) => {
                    return Ok(Some(Ok(term!("folded"))));
                }
                Trade::Close(outcome) => outcome,
                Trade::Refuse(_, reason) => match reason.split(sym!("closed")) {
                    Some([outcome]) => outcome.clone(),
                    None if [term!("invalid"), term!("crossed")].contains(&reason) => continue,
                    // It was taken for lost. Its bids stand, so it still waits for the outcome.
                    None if reason == term!("not_registered") && bidder.has_bid => {
                        (bidder.has_folded, bidder.decides_at) = (true, Frame::NEVER);
                        continue;
                    }
                    None => return Ok(Some(Err(reason))),
                },
                _ => continue,
            };
            self.learn(host, term!("result", auction, &outcome));
            return Ok(Some(Ok(outcome)));
        }
        Ok(None)
    }

    fn read_board(
        &mut self,
        bidder: &mut Bidder,
        board: Board,
        strategy: &Term,
    ) -> Result<(), Stop> {
        let (auction, host, before) =
            (&bidder.auction, bidder.host, bidder.board.replace(board.clone()));
        // The host's own beliefs hold all of this, and more.
        if host != self.me {
            if before.is_none() {
                self.learn(host, term!("auction", auction, &board.mechanism));
                pairs(&board.terms).for_each(|[name, value]| {
                    self.learn(host, term!("terms", auction, name, value))
                });
            }
            for [name, _] in before.iter().flat_map(|before| pairs(&before.status)) {
                if pairs(&board.status).all(|[shown, _]| shown != name) {
                    self.forget(&term!("status", auction, name, Term::Var(0)));
                }
            }
            pairs(&board.status)
                .for_each(|[name, value]| self.learn(host, term!("status", auction, name, value)));
        }
        if board.round > before.map_or(0, |before| before.round) && !bidder.has_folded {
            let delay = self.frames_of(term!("delay", strategy, auction, Term::Var(0)))?;
            (bidder.decides_at, bidder.was_vetoed) = (self.now + delay.unwrap_or_default(), false);
        }
        Ok(())
    }

    /// Bids what the strategy offers and the mechanism allows, or folds if the strategy quits.
    /// If it does neither, it is asked again when its beliefs change.
    fn decide_bid(&mut self, bidder: &mut Bidder, strategy: &Term) -> Result<(), Stop> {
        let (auction, board) =
            (&bidder.auction, bidder.board.as_ref().expect("it decides on a board"));
        let offer = term!("offer", auction, Term::Var(0), Term::Var(1));
        let wanted = term!("offer", strategy, auction, Term::Var(0), Term::Var(1));
        let mut offers = Vec::new();
        for answer in self.reasoner().all(&offer, &wanted)? {
            let [_, price, lot] = answer.instance.args() else { unreachable!("it is an offer") };
            let valid = term!("valid", &board.mechanism, auction, self.name(self.me), price, lot);
            if answer.instance.is_ground()
                && price.as_f64().is_some()
                && self.reasoner().holds(&valid)?
            {
                offers.push(answer.instance);
            } else if !std::mem::replace(&mut bidder.was_vetoed, true) {
                self.note(Note::Vetoed {
                    strategy: strategy.clone(),
                    offer: answer.instance.canonical(),
                });
            }
        }
        let quits = term!("quits", strategy, auction);
        if let [first, others @ ..] = &offers[..] {
            self.because(|turn| {
                turn.proving(Ground::Found, &term!("calls_for_bid", strategy, first), &wanted)
            });
            let mut said = self.market_word(sym!("bid"), first.clone());
            said.asides = others.to_vec();
            let bids = offers.iter().map(|offer| [1, 2].map(|place| offer.args()[place].clone()));
            self.trade(vec![bidder.host], auction, said, Trade::Bid(bids.collect(), board.round));
            if self.is_read(sym!("offered"), 3) {
                offers.iter().for_each(|offer| {
                    self.conclude(Term::new(sym!("offered"), offer.args().to_vec()))
                });
            }
            (bidder.has_bid, bidder.decides_at) = (true, Frame::NEVER);
        } else if self.reasoner().holds(&quits)? {
            self.because(|turn| turn.proving(Ground::Found, &quits, &quits));
            self.fold(bidder);
            (bidder.has_folded, bidder.decides_at) = (true, Frame::NEVER);
        } else {
            self.state.watch |=
                self.library.program.topics(&wanted) | self.library.program.topics(&quits);
        }
        Ok(())
    }

    /// Asks for the status when it is time to pull it, or when the host has long been quiet.
    fn mind_host(&mut self, bidder: &mut Bidder) {
        let patience = self.settings.overdue.max(PATIENCE * 2 * self.settings.delay);
        let wait = match bidder.polls {
            _ if bidder.has_folded => patience * FOLDED_SLACK,
            Some(frames) => frames.max(1),
            None => patience,
        };
        if bidder.heard_at + wait <= self.now {
            let said = self.market_word(sym!("ask"), bidder.auction.clone());
            self.trade(vec![bidder.host], &bidder.auction, said, Trade::Ask);
            bidder.heard_at = self.now;
        }
        let decides_at =
            Some(bidder.decides_at).filter(|&due| due > self.now).unwrap_or(Frame::NEVER);
        self.wake_by(decides_at);
        self.retry_by(bidder.heard_at + wait, wait);
        self.note_wait_on(&[bidder.host], |_| term!("close_auction", &bidder.auction));
    }

    fn fold(&mut self, bidder: &Bidder) {
        let said = self.market_word(sym!("fold"), bidder.auction.clone());
        self.trade(vec![bidder.host], &bidder.auction, said, Trade::Fold);
    }

    fn leave_auction(&mut self, bidder: &Bidder) {
        if bidder.host != self.me {
            self.forget_auction(&bidder.auction);
        }
    }

    /// The step has been dropped, so the bidder folds.
    pub(crate) fn quit_auction(&mut self, bidder: &Bidder) {
        if !bidder.has_folded && !self.state.misses(bidder.host) {
            self.fold(bidder);
        }
        self.leave_auction(bidder);
    }
}
