//! What an agent does for a teammate (PWAG), who must be told how it ends.

use consa_logic::{Bindings, Stop, Term, sym, term};

use crate::explain::reason::{Ground, Reason};
use crate::interpreter::commitments::Stack;
use crate::interpreter::scope::{Scope, mix, part};
use crate::interpreter::turn::Turn;
use crate::program::act::inform;
use crate::wire::message::Content;
use crate::{AgentId, Callee, Note, ReasonId, Ticket};

/// An action that somebody wants done. That is the agent itself, if a player asked for it.
#[derive(Clone, Debug)]
pub(crate) struct Pwag {
    pub(crate) from: AgentId,
    pub(crate) ticket: Ticket,
    pub(crate) action: Term,
    /// Whether it is wanted only for its effect.
    pub(crate) is_means: bool,
    /// The reason that it was asked for.
    pub(crate) reason: Option<ReasonId>,
}

impl Pwag {
    pub(crate) fn key(&self) -> u64 {
        mix(self.ticket.0, self.from.0.into())
    }
}

impl Turn<'_> {
    /// Whether a request is a question: one to say something back, which needs no other reply.
    pub(crate) fn is_question(&self, asker: AgentId, action: &Term) -> bool {
        matches!(self.library.callees(action), [Callee::Act(_), ..])
            && action.args().first() == Some(&self.name(asker))
    }

    /// Takes a request on, or refuses it.
    pub(crate) fn consider(&mut self, pwag: Pwag, again: bool) -> Result<(), Stop> {
        let Pwag { from, ticket, ref action, .. } = pwag;
        let is_question = self.is_question(from, action);
        let is_same = |stack: &Stack| matches!(stack, Stack::Pwag(held) if (held.from, held.ticket) == (from, ticket));
        if !self.state.stacks.iter().any(is_same) {
            let refusal = if again && !is_question {
                // The outcome was lost on its way. Asking is harmless, but acting twice is not.
                Some(term!("not_in_hand"))
            } else if self.library.callees(action).is_empty() {
                Some(term!("cannot", action))
            } else {
                self.objection(from, action, &self.aims(action), 0)?
            };
            if let Some(reason) = refusal {
                self.refuse(&pwag, if is_question { term!("no_answer") } else { reason });
                return Ok(());
            }
            self.state.stacks.push(Stack::Pwag(pwag.clone()));
        }
        if !is_question {
            let utterance = self.word(&inform(term!("pwag", self.name(self.me), action)));
            self.send(vec![from], utterance, Content::Agree);
        }
        Ok(())
    }

    /// Whether the pwag is over, and its requester has been told.
    pub(crate) fn run_pwag(&mut self, pwag: &Pwag) -> Result<bool, Stop> {
        let Pwag { from, ticket, ref action, is_means, reason } = *pwag;
        let (scope, is_question) =
            (Scope { is_means, ..Scope::root(pwag.key()) }, self.is_question(from, action));
        let mut env = Bindings::new(action.variables());
        let asked =
            |_: &Self| Reason { from: reason, ..Reason::new(Ground::Errand, action.clone()) };
        self.committed_at(mix(scope.key, part::NOTE), &scope, false, asked);
        if self.is_read(sym!("pwag"), 2) && from != self.me {
            self.reflect(term!("pwag", self.name(from), action));
        }
        let status = match is_question {
            true => self.speak(scope.key, action, Some(ticket), &mut env, &scope)?,
            false => self.perform(scope.key, action, &mut env, &scope)?,
        };
        match status.result(action, &env) {
            None => return Ok(false),
            Some(Err(cause)) if from == self.me => self.note(Note::GaveUp { cause }),
            Some(Ok(_)) if is_question || from == self.me => {}
            Some(Err(_)) if is_question => self.refuse(pwag, term!("no_answer")),
            Some(result) => {
                let news =
                    self.report(result.clone().unwrap_or_else(|_| action.clone()), Some(&result));
                let body = Content::Outcome { ticket, result, refusal: None };
                self.send(vec![from], self.word(&inform(news)), body);
            }
        }
        Ok(true)
    }

    pub(crate) fn refuse(&mut self, pwag: &Pwag, reason: Term) {
        let news = term!("refused", self.name(self.me), &pwag.action, &reason);
        let body = Content::Outcome {
            ticket: pwag.ticket,
            result: Err(reason),
            refusal: Some(news.clone()),
        };
        self.send(vec![pwag.from], self.word(&inform(news)), body);
    }
}
