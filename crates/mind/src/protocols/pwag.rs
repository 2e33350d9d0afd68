//! The hearer's side of a request: a persistent weak achievement goal (PWAG). The agent does
//! something for a teammate, who must be told how it ends.

use consa_logic::{Term, sym, term};

use crate::context::Cx;
use crate::explain::Note;
use crate::program::{AgentId, mix};
use crate::wire::{Content, ReasonId, Ticket};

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

pub(crate) enum Input {
    /// The agent has taken it on, or is still at it.
    Accept,
    /// It will not, or no longer will, for this reason.
    Refuse(Term),
    /// The action is over.
    Finish(Result<Term, Term>),
}

impl Pwag {
    /// The path of its stack.
    pub(crate) fn path(&self) -> u64 {
        mix(self.ticket.0, self.from.0.into())
    }

    /// Whether it is to say something back, which needs no other reply.
    pub(crate) fn is_question(&self, cx: &Cx<'_>) -> bool {
        cx.library.is_question(self.from, &self.action)
    }

    /// Tells the requester whatever it is owed.
    pub(crate) fn step(&self, cx: &mut Cx<'_>, input: Input) {
        let (is_question, is_own) = (self.is_question(cx), self.from == cx.me);
        match input {
            Input::Accept if is_question => {}
            Input::Accept => {
                self.reply(cx, term!("pwag", cx.own_name(), &self.action), Content::Agree)
            }
            Input::Refuse(reason) => {
                let news = term!("refused", cx.own_name(), &self.action, &reason);
                let (result, refusal) = (Err(reason), Some(news.clone()));
                self.reply(cx, news, Content::Outcome { ticket: self.ticket, result, refusal });
            }
            Input::Finish(Err(cause)) if is_own => cx.note(Note::GaveUp { cause }),
            Input::Finish(Ok(_)) if is_question || is_own => {}
            Input::Finish(Err(_)) if is_question => {
                self.step(cx, Input::Refuse(term!("no_answer")))
            }
            Input::Finish(result) => {
                let work = result.as_ref().unwrap_or(&self.action).clone();
                let news = report(cx, work, Some(&result));
                self.reply(
                    cx,
                    news,
                    Content::Outcome { ticket: self.ticket, result, refusal: None },
                );
            }
        }
    }

    fn reply(&self, cx: &mut Cx<'_>, news: Term, content: Content) {
        cx.send(vec![self.from], cx.informing(news), content);
    }
}

/// How the agent's part in some work stands, as news.
pub(crate) fn report(cx: &Cx<'_>, work: Term, result: Option<&Result<Term, Term>>) -> Term {
    let me = cx.own_name();
    match result {
        Some(Ok(_)) => term!("done", me, work),
        Some(Err(cause)) if cause.name() == Some(sym!("unfit")) => {
            term!("refused", me, work, cause)
        }
        Some(Err(cause)) => term!("failed", me, work, cause),
        None => term!("~", term!("done", me, work)),
    }
}
