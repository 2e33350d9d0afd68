//! The auction protocol (after Muscar, Surcel and Bădică), which knows no kind of auction.
//!
//! A host is the protocol and a mechanism; a bidder is the protocol, a mechanism and a strategy.
//! Both ask the reasoner, over the vocabulary that docs/markets.md lists, and keep an auction's
//! state as beliefs so that those rules can read it.

mod bidder;
mod book;
mod host;

use std::sync::Arc;

use consa_logic::{Belief, Key, Origin, Stop, Sym, Term, sym, term};

pub(crate) use self::bidder::Bidder;
pub(crate) use self::host::Host;
use crate::act::inform;
use crate::commitments::Circle;
use crate::message::Body;
use crate::turn::Turn;
use crate::{AgentId, Callee, ReasonId, Utterance};

/// One move of the protocol.
#[derive(Clone, Debug)]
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
#[derive(Clone, Debug)]
pub(crate) struct Board {
    mechanism: Term,
    /// A list of `Name = Value`, as is the status.
    terms: Term,
    status: Term,
    /// How many times the status has been set. It is 0 until the auction opens.
    round: u32,
}

/// A move that waits for the step which takes part in its auction.
#[derive(Clone, Debug)]
pub(crate) struct Letter {
    pub(crate) from: AgentId,
    pub(crate) auction: Term,
    pub(crate) trade: Trade,
    pub(crate) reason: Option<ReasonId>,
}

impl Trade {
    fn is_for_host(&self) -> bool {
        matches!(self, Self::Register { .. } | Self::Bid(..) | Self::Ask | Self::Fold)
    }

    /// The move that a plan makes by calling one of the protocol's acts itself.
    pub(crate) fn spoken(content: &Term) -> Option<(Term, Self)> {
        let [deed] = content.split(sym!("trade"))?;
        let trade = match (deed.name()?.as_str(), deed.args()) {
            ("register", [_]) => Self::Register { pulls: false },
            ("offer", [_, price, lot]) => {
                Self::Bid([[price.clone(), lot.clone()]].into(), u32::MAX)
            }
            ("ask", [_]) => Self::Ask,
            ("fold", [_]) => Self::Fold,
            _ => return None,
        };
        Some((deed.args()[0].clone(), trade))
    }

    /// The move as a term, for a refusal to name.
    fn describe(&self, auction: &Term) -> Term {
        match self {
            Self::Bid(offers, _) => term!("offer", auction, &offers[0][0], &offers[0][1]),
            Self::Register { .. } => term!("register", auction),
            Self::Fold => term!("fold", auction),
            _ => term!("ask", auction),
        }
    }
}

/// The `Name = Value` pairs of a list.
fn pairs(list: &Term) -> impl Iterator<Item = &[Term; 2]> {
    list.items().filter_map(|pair| pair.split(sym!("=")))
}

impl Turn<'_> {
    /// Whether the world uses the part that defines the protocol's acts.
    fn can_trade(&self) -> bool {
        self.library.callees.contains_key(&Key::new(sym!("winner"), 2))
    }

    /// Makes a move. An agent may bid in its own auction, and that takes no message.
    fn trade(&mut self, mut to: Vec<AgentId>, auction: &Term, said: Utterance, trade: Trade) {
        if to.extract_if(.., |hearer| *hearer == self.me).count() > 0 {
            let letter = Letter {
                from: self.me,
                auction: auction.clone(),
                trade: trade.clone(),
                reason: self.trail.at.reason,
            };
            self.agenda.mail.push(letter);
            (self.again, self.is_due[Circle::Social as usize]) = (true, true);
        }
        self.send(to, said, Body::Trade { auction: auction.clone(), trade });
    }

    /// One of the protocol's acts, with its content.
    fn market_word(&self, act: Sym, content: Term) -> Utterance {
        let call = Term::new(act, [term!("you"), content.clone()]);
        match self.library.callees(&call) {
            [Callee::Act(act), ..] => Utterance { act: *act, call, asides: Vec::new() },
            _ => self.word(&inform(content)),
        }
    }

    fn refuse_trade(&mut self, to: Vec<AgentId>, auction: &Term, deed: Term, reason: Term) {
        let said = self.word(&inform(term!("refused", self.name(self.me), &deed, &reason)));
        self.trade(to, auction, said, Trade::Refuse(deed, reason));
    }

    /// The letters for one side of an auction, by their senders' order.
    fn take_mail(&mut self, wanted: impl Fn(&Letter) -> bool) -> Vec<Letter> {
        let mut mail: Vec<Letter> =
            self.agenda.mail.extract_if(.., |letter| wanted(letter)).collect();
        mail.sort_by_key(|letter| letter.from);
        mail
    }

    /// Deals with the letters that no step took: those that are late, or for no auction of the agent's.
    pub(crate) fn answer_strays(&mut self) -> Result<(), Stop> {
        for Letter { from, auction, trade, reason } in self.take_mail(|_| true) {
            self.trail.at.reason = reason;
            let outcome = match trade.is_for_host() {
                true => self.value_of(term!("result", &auction, Term::Var(0)))?,
                false => None,
            };
            match (trade, outcome) {
                (Trade::Refuse(deed, reason), _) => {
                    self.conclude(term!("refused", self.name(from), deed, reason))
                }
                (Trade::Close(outcome), _) => self.learn(from, term!("result", auction, outcome)),
                (Trade::Ask, Some(outcome)) => self.tell_outcome(vec![from], &auction, &outcome),
                // Whoever folds has been told the outcome already, or has no stake in it.
                (Trade::Fold, Some(_)) => {}
                (trade, outcome) if trade.is_for_host() => {
                    let reason =
                        outcome.map_or(term!("no_auction"), |ended| term!("closed", ended));
                    self.refuse_trade(vec![from], &auction, trade.describe(&auction), reason);
                }
                _ => {}
            }
        }
        self.trail.at.reason = None;
        Ok(())
    }

    /// The best value for the one variable of `goal`.
    pub(crate) fn value_of(&self, goal: Term) -> Result<Option<Term>, Stop> {
        Ok(self.reasoner().best(&Term::Var(0), &goal)?.map(|answer| answer.instance))
    }

    /// A number of frames that a rule gives.
    fn frames_of(&self, goal: Term) -> Result<Option<u32>, Stop> {
        Ok(self
            .value_of(goal)?
            .and_then(|frames| frames.as_f64())
            .map(|frames| frames.ceil() as u32))
    }

    /// Believes what a host has said.
    fn learn(&mut self, host: AgentId, fact: Term) {
        let by = self.library.roster.name(host);
        self.believe(Belief::new(fact, Origin::Told { by, source: by }, self.now));
    }

    fn forget(&mut self, pattern: &Term) {
        self.beliefs.withdraw(&self.library.program, pattern, |_| true);
    }

    /// Withdraws each of these predicates' facts about an auction.
    fn forget_about(&mut self, auction: &Term, predicates: &[(Sym, u32)]) {
        for &(name, arity) in predicates {
            let args = (0..arity).map(|n| if n == 0 { auction.clone() } else { Term::Var(n) });
            self.forget(&Term::new(name, args));
        }
    }

    /// Withdraws all that the protocol states of an auction while it lasts.
    fn forget_auction(&mut self, auction: &Term) {
        let stated = [
            (sym!("auction"), 2),
            (sym!("terms"), 3),
            (sym!("status"), 3),
            (sym!("registered"), 2),
            (sym!("bid"), 5),
            (sym!("offered"), 3),
        ];
        self.forget_about(auction, &stated);
    }
}
