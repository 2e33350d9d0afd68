//! The moves of auctions, on their way to and from the steps that take part.

use consa_logic::{Stop, Sym, Term};

use super::facts::learn;
use crate::context::Cx;
use crate::program::{AgentId, Callee, Utterance, word};
use crate::wire::{Content, ReasonId, Trade};

/// How many round trips either side of an auction waits for the other before it asks again.
pub(super) const PATIENCE: u32 = 20;

/// How many it waits for one who does not come, unless the world says.
pub(super) const GRACE: u32 = 500;

/// A move that waits for the step which takes part in its auction.
#[derive(Clone, Debug)]
pub(crate) struct Letter {
    pub(crate) from: AgentId,
    pub(crate) auction: Term,
    pub(crate) trade: Trade,
    pub(crate) reason: Option<ReasonId>,
}

/// The moves that have come in this turn, and that no step has taken yet.
#[derive(Default)]
pub(crate) struct Mail(Vec<Letter>);

/// What moves a host or a bidder on, besides its mail.
#[derive(Clone, Copy)]
pub(crate) enum Input {
    /// A pass has come to its step.
    Tick,
    /// Its step has been dropped.
    Abandon,
}

/// One of the protocol's acts, with its content.
pub(super) fn utterance(cx: &Cx<'_>, act: Sym, content: Term) -> Utterance {
    let call = Term::new(act, [word::you(), content.clone()]);
    match cx.library.callees(&call) {
        &[Callee::Act(act), ..] => Utterance { act, call, asides: Vec::new() },
        _ => cx.informing(content),
    }
}

impl Mail {
    pub(crate) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub(crate) fn deliver(&mut self, letter: Letter) {
        self.0.push(letter);
    }

    /// The letters for one side of an auction, by their senders' order.
    pub(super) fn take(&mut self, wanted: impl Fn(&Letter) -> bool) -> Vec<Letter> {
        let mut letters = Vec::from_iter(self.0.extract_if(.., |letter| wanted(letter)));
        letters.sort_by_key(|letter| letter.from);
        letters
    }

    /// Makes a move. An agent may bid in its own auction, and that takes no message.
    pub(super) fn send(
        &mut self,
        cx: &mut Cx<'_>,
        mut to: Vec<AgentId>,
        auction: &Term,
        said: Utterance,
        trade: Trade,
    ) {
        if to.extract_if(.., |hearer| *hearer == cx.me).count() > 0 {
            let (auction, trade) = (auction.clone(), trade.clone());
            self.deliver(Letter { from: cx.me, auction, trade, reason: cx.trail.at.reason });
            cx.walk_again();
        }
        cx.send(to, said, Content::Trade { auction: auction.clone(), trade });
    }

    pub(super) fn refuse(
        &mut self,
        cx: &mut Cx<'_>,
        to: Vec<AgentId>,
        auction: &Term,
        (deed, reason): (Term, Term),
    ) {
        let said = cx.informing(word::refused(cx.own_name(), &deed, &reason));
        self.send(cx, to, auction, said, Trade::Refuse(deed, reason));
    }

    pub(super) fn tell_outcome(
        &mut self,
        cx: &mut Cx<'_>,
        to: Vec<AgentId>,
        auction: &Term,
        outcome: &Term,
    ) {
        let is_award =
            |it: &&Term| [word::sold::name(), word::awarded::name()].map(Some).contains(&it.name());
        let awards = outcome.as_list().unwrap_or_default().into_iter().filter(is_award);
        let winners = Vec::from_iter(awards.filter_map(|award| award.args().first()));
        let (won, rest) = to.into_iter().partition(|&bidder| winners.contains(&&cx.name(bidder)));
        for (act, to) in [(word::winner::name(), won), (word::close::name(), rest)] {
            let said = utterance(cx, act, word::result(auction, outcome));
            self.send(cx, to, auction, said, Trade::Close(outcome.clone()));
        }
    }

    /// Deals with the letters that no step took: those that are late, or for no auction of the agent's.
    pub(crate) fn answer_strays(&mut self, cx: &mut Cx<'_>) -> Result<(), Stop> {
        for Letter { from, auction, trade, reason } in self.take(|_| true) {
            cx.trail.at.reason = reason;
            let outcome = match trade.is_for_host() {
                true => cx.value_of(word::result(&auction, Term::Var(0)))?,
                false => None,
            };
            match (trade, outcome) {
                (Trade::Refuse(deed, reason), _) => {
                    cx.conclude(word::refused(cx.name(from), deed, reason))
                }
                (Trade::Close(outcome), _) => learn(cx, from, word::result(auction, outcome)),
                (Trade::Ask, Some(outcome)) => {
                    self.tell_outcome(cx, vec![from], &auction, &outcome)
                }
                // Whoever folds has been told the outcome already, or has no stake in it.
                (Trade::Fold, Some(_)) => {}
                (trade, outcome) if trade.is_for_host() => {
                    let reason = outcome.map_or(word::no_auction(), word::closed);
                    self.refuse(cx, vec![from], &auction, (trade.describe(&auction), reason));
                }
                _ => {}
            }
        }
        cx.trail.at.reason = None;
        Ok(())
    }
}
