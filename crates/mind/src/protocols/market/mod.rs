//! The auction protocol (after Muscar, Surcel and Bădică), which knows no kind of auction.
//!
//! A host is the protocol and a mechanism; a bidder is the protocol, a mechanism and a strategy.
//! Both ask the reasoner, over the vocabulary that docs/markets.md lists, and keep an auction's
//! state as beliefs so that those rules can read it.

mod bidder;
mod book;
mod host;

use consa_logic::{Belief, Key, Origin, Stop, Sym, Term, sym, term};

pub(crate) use self::bidder::Bidder;
pub(crate) use self::host::Host;
use crate::interpreter::commitments::Circle;
use crate::interpreter::turn::Turn;
use crate::program::act::inform;
use crate::wire::message::Content;
pub(crate) use crate::wire::trade::{Board, Trade};
use crate::{AgentId, Callee, ReasonId, Utterance};

/// A move that waits for the step which takes part in its auction.
#[derive(Clone, Debug)]
pub(crate) struct Letter {
    pub(crate) from: AgentId,
    pub(crate) auction: Term,
    pub(crate) trade: Trade,
    pub(crate) reason: Option<ReasonId>,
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
        self.send(to, said, Content::Trade { auction: auction.clone(), trade });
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
