//! The step `bid_in(Auction, Host, Strategy, Outcome)`.

use consa_logic::{Frame, Stop, Sym, Term};

use super::facts::{begin_afresh, can_trade, forget_auction, frames_of, learn, pairs};
use super::mail::{GRACE, Input, Letter, Mail, PATIENCE, utterance};
use crate::context::Cx;
use crate::explain::{Ground, Note};
use crate::program::{AgentId, word};
use crate::wire::{Board, Trade};

/// One who has folded, and waits only to learn whether a bid of its own won, waits this many times longer.
const FOLDED_SLACK: u32 = 8;

/// An agent's part in an auction.
#[derive(Clone, Debug)]
pub(crate) struct Bidder {
    auction: Term,
    host: AgentId,
    strategy: Term,
    /// What it was last shown.
    board: Option<Board>,
    phase: Phase,
    /// When it last heard from the host, or asked it.
    heard_at: Frame,
    /// How many frames apart it asks for the status, if it pulls.
    polls: Option<u32>,
    has_bid: bool,
    /// When it first registered, if the host is in the same team plan and may only be behind.
    early_since: Option<Frame>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Phase {
    /// It came before the host, and registers again in this frame.
    Early(Frame),
    /// It waits for a new board. It bids at most once on each.
    Waiting,
    /// It is to decide on the board from this frame on. An invalid offer is noted only once.
    Deciding { from: Frame, was_vetoed: bool },
    /// It waits only for the outcome.
    Folded,
}

impl Bidder {
    /// Registers with the host, or else says why the agent cannot take part.
    pub(crate) fn enter(
        cx: &mut Cx<'_>,
        mail: &mut Mail,
        call: &Term,
        team: &[AgentId],
    ) -> Result<Result<Self, Term>, Stop> {
        let [auction, host, strategy, _] = call.args() else { unreachable!("its arity is 4") };
        let Some(host) = cx.library.roster.id(host) else {
            return Ok(Err(word::unknown_agent(host.canonical())));
        };
        if !can_trade(cx) || !auction.is_ground() {
            return Ok(Err(word::cannot(call.canonical())));
        } else if !cx.holds(&word::strategy(strategy))? {
            return Ok(Err(word::no_strategy(strategy.canonical())));
        }
        begin_afresh(cx, auction);
        let (auction, polls) =
            (auction.clone(), frames_of(cx, word::polls(auction, Term::Var(0)))?);
        let (strategy, board, phase) = (strategy.clone(), None, Phase::Waiting);
        let (heard_at, early_since) = (cx.now, team.contains(&host).then_some(cx.now));
        let mut bidder = Self {
            auction,
            host,
            strategy,
            board,
            phase,
            heard_at,
            polls,
            has_bid: false,
            early_since,
        };
        bidder.register(cx, mail);
        Ok(Ok(bidder))
    }

    fn register(&mut self, cx: &mut Cx<'_>, mail: &mut Mail) {
        self.phase = Phase::Waiting;
        self.say(cx, mail, word::register::name(), Trade::Register { pulls: self.polls.is_some() });
    }

    /// A host whose own step was suspended has refused whoever registered meanwhile.
    pub(crate) fn resume(&mut self, cx: &Cx<'_>) {
        if self.board.is_none() && self.early_since.is_some() {
            (self.early_since, self.heard_at, self.phase) =
                (Some(cx.now), cx.now, Phase::Early(cx.now));
        }
    }

    /// A refusal that comes while its plan has gone back to an earlier step is only believed.
    fn recall_refusal(&mut self, cx: &mut Cx<'_>) -> Result<(), Stop> {
        if let Some(frame) = self.next_try(cx).filter(|_| self.phase == Phase::Waiting) {
            let deed = Trade::Register { pulls: false }.describe(&self.auction);
            let refusal = word::refused(cx.name(self.host), deed, word::no_auction());
            if cx.holds(&refusal)? {
                cx.forget(&refusal);
                self.phase = Phase::Early(frame);
            }
        }
        Ok(())
    }

    /// When to register again with a host who has no such auction, if it may yet come to that step.
    fn next_try(&self, cx: &Cx<'_>) -> Option<Frame> {
        let (waited, link) = (cx.now.since(self.early_since?), &cx.settings.link);
        (self.board.is_none() && waited < link.round_trips(GRACE))
            .then(|| cx.now + (waited / 2).min(link.round_trips(PATIENCE)))
    }

    /// Gives the outcome once the bidder knows it, or the reason that it does not. A host who only
    /// does not answer may yet give it.
    pub(crate) fn step(
        &mut self,
        cx: &mut Cx<'_>,
        mail: &mut Mail,
        input: Input,
    ) -> Result<Option<Result<Term, Term>>, Stop> {
        if let Input::Abandon = input {
            if !matches!(self.phase, Phase::Folded | Phase::Early(_)) && !cx.has_lost(self.host) {
                self.say(cx, mail, word::fold::name(), Trade::Fold);
            }
            self.leave(cx);
            return Ok(None);
        }
        let bidding = cx.trail.at.reason;
        let outcome = self.read_mail(cx, mail)?;
        cx.trail.at.reason = bidding;
        if outcome.is_none() && cx.is_silent(self.host) {
            cx.doubt.own.add(self.host);
            return Ok(Some(Err(cx.absence_of(self.host))));
        }
        let loss = || cx.misses(self.host).then(|| Err(cx.absence_of(self.host)));
        if let Some(outcome) = outcome.or_else(loss) {
            self.leave(cx);
            return Ok(Some(outcome));
        }
        self.recall_refusal(cx)?;
        match self.phase {
            Phase::Early(from) if from <= cx.now => self.register(cx, mail),
            Phase::Deciding { from, .. } if from <= cx.now => self.decide(cx, mail)?,
            _ => {}
        }
        self.mind_host(cx, mail);
        Ok(None)
    }

    /// Makes a move whose only content is the auction.
    fn say(&self, cx: &mut Cx<'_>, mail: &mut Mail, act: Sym, trade: Trade) {
        let said = utterance(cx, act, self.auction.clone());
        mail.send(cx, vec![self.host], &self.auction, said, trade);
    }

    /// Takes in what the host has said. Gives the step's result, if it is over.
    fn read_mail(
        &mut self,
        cx: &mut Cx<'_>,
        mail: &mut Mail,
    ) -> Result<Option<Result<Term, Term>>, Stop> {
        let is_mine = |it: &Letter| {
            it.from == self.host && it.auction == self.auction && !it.trade.is_for_host()
        };
        for letter in mail.take(is_mine) {
            (self.heard_at, cx.trail.at.reason) = (cx.now, letter.reason);
            let outcome = match letter.trade {
                Trade::Tell(board) => {
                    self.read_board(cx, board)?;
                    continue;
                }
                Trade::Folded(staked) if !staked.contains(&cx.me) => {
                    return Ok(Some(Ok(word::has_folded())));
                }
                Trade::Close(outcome) => outcome,
                Trade::Refuse(_, reason) => match reason.split(word::closed::name()) {
                    Some([outcome]) => outcome.clone(),
                    None if [word::invalid(), word::crossed()].contains(&reason) => continue,
                    // It was taken for lost. Its bids stand, so it still waits for the outcome.
                    None if reason == word::not_registered() && self.has_bid => {
                        self.phase = Phase::Folded;
                        continue;
                    }
                    // The host's plan has ended provisionally, and may yet be taken up again.
                    None if reason == word::no_auction()
                        && self.board.is_some()
                        && self.early_since.is_some() =>
                    {
                        if self.phase != Phase::Folded {
                            self.board = None;
                            self.resume(cx);
                        }
                        continue;
                    }
                    None => match self.next_try(cx).filter(|_| reason == word::no_auction()) {
                        Some(frame) => {
                            self.phase = Phase::Early(frame);
                            continue;
                        }
                        None => return Ok(Some(Err(reason))),
                    },
                },
                _ => continue,
            };
            learn(cx, self.host, word::result(&self.auction, &outcome));
            return Ok(Some(Ok(outcome)));
        }
        Ok(None)
    }

    fn read_board(&mut self, cx: &mut Cx<'_>, board: Board) -> Result<(), Stop> {
        let (auction, host, before) = (&self.auction, self.host, self.board.replace(board.clone()));
        // The host's own beliefs hold all of this, and more.
        if host != cx.me {
            if before.is_none() {
                learn(cx, host, word::auction(auction, &board.mechanism));
                for [name, value] in pairs(&board.terms) {
                    learn(cx, host, word::terms(auction, name, value));
                }
            }
            for [name, _] in before.iter().flat_map(|before| pairs(&before.status)) {
                if pairs(&board.status).all(|[shown, _]| shown != name) {
                    cx.forget(&word::status(auction, name, Term::Var(0)));
                }
            }
            for [name, value] in pairs(&board.status) {
                learn(cx, host, word::status(auction, name, value));
            }
        }
        if board.round > before.map_or(0, |before| before.round) && self.phase != Phase::Folded {
            let delay = frames_of(cx, word::delay(&self.strategy, auction, Term::Var(0)))?;
            self.phase =
                Phase::Deciding { from: cx.now + delay.unwrap_or_default(), was_vetoed: false };
        }
        Ok(())
    }

    /// Bids what the strategy offers and the mechanism allows, or folds if the strategy quits.
    /// If it does neither, it is asked again when its beliefs change.
    fn decide(&mut self, cx: &mut Cx<'_>, mail: &mut Mail) -> Result<(), Stop> {
        let (auction, strategy) = (&self.auction, &self.strategy);
        let board = self.board.as_ref().expect("it decides on a board");
        let offer = word::offer(auction, Term::Var(0), Term::Var(1));
        let wanted = word::would_offer(strategy, auction, Term::Var(0), Term::Var(1));
        let mut offers = Vec::new();
        for answer in cx.reasoner().all(&offer, &wanted)? {
            let [_, price, lot] = answer.instance.args() else { unreachable!("it is an offer") };
            let valid = word::valid(&board.mechanism, auction, cx.own_name(), price, lot);
            if answer.instance.is_ground() && price.as_f64().is_some() && cx.holds(&valid)? {
                offers.push(answer.instance);
            } else if let Phase::Deciding { was_vetoed: was_vetoed @ false, .. } = &mut self.phase {
                *was_vetoed = true;
                cx.note(Note::Vetoed {
                    strategy: strategy.clone(),
                    offer: answer.instance.canonical(),
                });
            }
        }
        if let [first, others @ ..] = &offers[..] {
            cx.because(|cx| {
                cx.proving(Ground::Found, &word::calls_for_bid(strategy, first), &wanted)
            });
            let mut said = utterance(cx, word::bid::name(), first.clone());
            said.asides = others.to_vec();
            let bids = offers.iter().map(|offer| [1, 2].map(|place| offer.args()[place].clone()));
            mail.send(cx, vec![self.host], auction, said, Trade::Bid(bids.collect(), board.round));
            if cx.is_read(word::offered::key()) {
                offers.iter().for_each(|it| {
                    cx.conclude(Term::new(word::offered::name(), it.args().to_vec()))
                });
            }
            (self.has_bid, self.phase) = (true, Phase::Waiting);
            return Ok(());
        }
        let quits = word::quits(strategy, auction);
        if cx.holds(&quits)? {
            cx.because(|cx| cx.proving(Ground::Found, &quits, &quits));
            self.say(cx, mail, word::fold::name(), Trade::Fold);
            self.phase = Phase::Folded;
        } else {
            cx.watch(cx.library.program.topics(&wanted) | cx.library.program.topics(&quits));
        }
        Ok(())
    }

    /// Asks for the status when it is time to pull it, or when the host has long been quiet.
    fn mind_host(&mut self, cx: &mut Cx<'_>, mail: &mut Mail) {
        let patience = cx.settings.overdue.max(cx.settings.link.round_trips(PATIENCE));
        let wait = match (self.phase, self.polls) {
            (Phase::Folded, _) => patience * FOLDED_SLACK,
            (_, Some(frames)) => frames.max(1),
            (_, None) => patience,
        };
        if self.heard_at + wait <= cx.now {
            self.say(cx, mail, word::ask::name(), Trade::Ask);
            self.heard_at = cx.now;
        }
        if let Phase::Deciding { from, .. } | Phase::Early(from) = self.phase
            && from > cx.now
        {
            cx.wake_by(from);
        }
        cx.retry_by(self.heard_at + wait, wait);
        cx.roles.watched.push(self.host);
        cx.note_wait_on(&[self.host], |_| word::close_auction(&self.auction));
    }

    fn leave(&self, cx: &mut Cx<'_>) {
        if self.host != cx.me {
            forget_auction(cx, &self.auction);
        }
    }
}
