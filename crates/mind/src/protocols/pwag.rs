//! The hearer's side of a request: a persistent weak achievement goal (PWAG). The agent does
//! something for a teammate, who must be told how it ends.

use consa_logic::{Term, term};

use crate::context::Cx;
use crate::explain::Note;
use crate::program::{AgentId, mix, word};
use crate::wire::{Content, Group, ReasonId, Ticket};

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
    /// It is over for as long as these agents do not answer.
    ForNow(Result<Term, Term>, Group),
    /// That no longer stands.
    Resume(Group),
}

impl Pwag {
    /// The path of its stack.
    pub(crate) fn path(&self) -> u64 {
        mix(self.ticket.number(), self.from.0.into())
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
                self.reply(cx, word::pwag(cx.own_name(), &self.action), Content::Agree)
            }
            Input::Refuse(reason) => {
                let news = word::refused(cx.own_name(), &self.action, &reason);
                let (result, refusal) = (Err(reason), Some(news.clone()));
                self.reply(cx, news, Content::Outcome { ticket: self.ticket, result, refusal });
            }
            Input::ForNow(Err(cause), _) if is_own => cx.note(Note::GaveUp { cause }),
            // A requester who does not answer would hear this only once it had ceased to be so.
            Input::ForNow(_, without) | Input::Resume(without)
                if is_own || without.has(self.from) => {}
            Input::ForNow(result, without) => {
                let work = result.as_ref().unwrap_or(&self.action).clone();
                let news = word::for_now(report(cx, work, Some(&result)));
                self.reply(cx, news, Content::ForNow { ticket: self.ticket, result, without });
            }
            Input::Resume(without) => {
                self.reply(cx, word::resumes(&self.action), Content::Resumed { without })
            }
            Input::Finish(Err(cause)) if is_own => cx.note(Note::GaveUp { cause }),
            Input::Finish(Ok(_)) if is_question || is_own => {}
            Input::Finish(Err(_)) if is_question => self.step(cx, Input::Refuse(word::no_answer())),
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
        Some(Ok(_)) => word::done(me, work),
        Some(Err(cause)) if cause.name() == Some(word::unfit::name()) => {
            word::refused(me, work, cause)
        }
        Some(Err(cause)) => word::failed(me, work, cause),
        None => term!("~", word::done(me, work)),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::context::fixture::{A, B, Fixture, read};

    #[test]
    fn a_requester_hears_how_it_went_unless_the_answer_to_its_question_says_so() {
        let told = |from, action, input| {
            let mut b = Fixture::new(B, "");
            let pwag = Pwag {
                from,
                ticket: Ticket::of(1),
                action: read(action),
                is_means: false,
                reason: None,
            };
            b.at(1, |cx| pwag.step(cx, input));
            b.said().concat()
        };
        let (done, failed) =
            (|| Input::Finish(Ok(read("dig"))), || Input::Finish(Err(read("rock"))));
        assert_eq!(told(A, "dig", Input::Accept), "[a]: pwag(b,dig)");
        assert_eq!(told(A, "dig", done()), "[a]: done(b,dig)");
        assert_eq!(told(A, "dig", failed()), "[a]: failed(b,dig,rock)");
        assert_eq!(told(A, "inform(a, wet)", failed()), "[a]: refused(b,inform(a,wet),no_answer)");
        assert_eq!(
            [
                told(A, "inform(a, wet)", Input::Accept),
                told(A, "inform(a, wet)", done()),
                told(B, "dig", done())
            ],
            [""; 3]
        );
    }
}
