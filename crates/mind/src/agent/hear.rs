//! Handing each of a turn's inputs to the protocol or step that it is for.

use consa_logic::{Stop, Term};

use super::commitments::{Circle, Stack};
use super::input::{Input, Wish};
use super::turn::Turn;
use crate::context::Site;
use crate::explain::{Ground, Reason};
use crate::interpreter::{State, TeamSteps, aims, note_link, objection, provisional};
use crate::program::{AgentId, mix, word};
use crate::protocols::auction::Letter;
use crate::protocols::exchange;
use crate::protocols::hearsay::{take_and_confirm, take_word};
use crate::protocols::pwag::{self, Pwag};
use crate::team::contact;
use crate::wire::{Content, Message, Ticket};

impl Turn<'_> {
    pub(super) fn take_in(&mut self, input: &Input) -> Result<(), Stop> {
        let (cx, mut circle) = (&mut self.w.cx, Circle::Social);
        match *input {
            Input::Heard(ref message) => {
                cx.trail.at.reason = message.reason;
                cx.trail.heard.extend(message.reason);
                note_link(cx, message.from);
                self.hear(message)?;
            }
            Input::Finished(Ticket { path, .. }, ref result) => {
                if let Some((stack, State::Acting(slot))) = self.w.memos.find_mut(path) {
                    (circle, *slot) = (self.stacks.circle_of(stack), Some(result.clone()));
                    cx.kept.rouse_at(path);
                }
            }
            Input::Unreachable(teammate) => {
                cx.because(|cx| Reason::new(Ground::Radio, cx.name(teammate)));
                cx.conclude(word::unreachable(cx.name(teammate)));
            }
            Input::Contact(teammate) => {
                note_link(cx, teammate);
                contact::regain(cx, &mut self.w.teams, teammate);
            }
            Input::Answered(teammate) => {
                let called = &mut cx.kept.presence.called;
                if let Some(place) = called.iter().position(|it| it.0 == teammate) {
                    called.remove(place);
                }
            }
            Input::Wish(ref wish) => self.grant(wish)?,
        }
        self.is_due[circle as usize] = true;
        Ok(())
    }

    fn hear(&mut self, message: &Message) -> Result<(), Stop> {
        let (cx, from, reason) = (&mut self.w.cx, message.from, message.reason);
        match message.content {
            Content::Inform { ref facts, answers: Some((asked, ref answer)), .. } => {
                take_word(cx, from, facts);
                self.take_reply(asked, from, true, Ok(answer.clone()));
            }
            Content::Inform { ref facts, .. } if message.best_effort => take_word(cx, from, facts),
            Content::Inform { ticket, ref facts, case: Some(ref case), .. } => {
                self.w.teams.hear_report(cx, message, (ticket, facts), case)?
            }
            Content::Inform { ticket, ref facts, .. } => take_and_confirm(cx, from, ticket, facts),
            Content::Confirm { ticket, believed } => {
                // A confirmation binds nothing, so its result is a variable.
                self.take_reply(ticket, from, believed, Ok(Term::Var(0)))
            }
            Content::Outcome { ticket, ref result, ref refusal } => {
                refusal.iter().for_each(|refusal| cx.conclude(refusal.clone()));
                self.take_reply(ticket, from, result.is_ok(), result.clone());
            }
            Content::Request { ticket, ref action, again, is_means } => self
                .consider(Pwag { from, ticket, action: action.clone(), is_means, reason }, again)?,
            Content::Cancel { ticket } => {
                self.drop_pwags(|it| (it.from, it.ticket) == (from, ticket))
            }
            Content::Agree => {}
            Content::Plea(ref plea) => {
                cx.kept.courtesy_mut().unread.push((from, plea.clone(), reason))
            }
            Content::ForNow { ticket, ref result, ref without } => {
                without.iter().for_each(|&teammate| _ = cx.hear_of_absence(teammate));
                let (result, without) = (result.clone(), without.clone());
                self.pass_on(ticket, exchange::Input::ForNow { from, result, without });
            }
            Content::Resumed { ref without } => {
                contact::withdraw_on(cx, &mut self.w.teams, without)
            }
            Content::Trade { ref auction, ref trade } => self.w.mail.deliver(Letter {
                from,
                auction: auction.clone(),
                trade: trade.clone(),
                reason,
            }),
            Content::Team(ref content) => self.w.teams.hear(cx, message, content)?,
        }
        Ok(())
    }

    fn take_reply(
        &mut self,
        ticket: Ticket,
        from: AgentId,
        satisfied: bool,
        result: Result<Term, Term>,
    ) {
        self.pass_on(ticket, exchange::Input::Reply { from, satisfied, result });
    }

    /// Hands a reply to the exchange that waits for it, if one still does.
    fn pass_on(&mut self, ticket @ Ticket { path, .. }: Ticket, reply: exchange::Input) {
        // A final reply overtakes a provisional one.
        if matches!(reply, exchange::Input::Reply { .. })
            && self.w.memos.find_mut(path).is_none_or(|it| matches!(it.1, State::Provisional(_)))
            && let Some(without) = provisional::suspending(self.w.memos, path)
        {
            contact::withdraw_on(&mut self.w.cx, &mut self.w.teams, &without);
            self.rewind();
        }
        if let Some(State::Talking(exchange)) =
            self.w.memos.find_mut(path).map(|it| it.1.resumed_mut())
            && exchange.ticket() == ticket
        {
            exchange.step(&mut self.w.cx, reply);
        }
    }

    /// Takes a request on, or refuses it.
    fn consider(&mut self, pwag: Pwag, again: bool) -> Result<(), Stop> {
        let (w, mut held) = (&mut self.w, self.stacks.list.iter().filter_map(Stack::pwag));
        let is_question = pwag.is_question(&w.cx);
        let is_held = held.any(|held| (held.from, held.ticket) == (pwag.from, pwag.ticket));
        if let Some((path, without)) = self.stacks.dormant.iter().find(|it| it.0 == pwag.path()) {
            if let Some(result) = provisional::recall(&mut w.cx, w.memos, Site::root(*path)) {
                pwag.step(&mut w.cx, pwag::Input::ForNow(result, without.clone()));
            }
            return Ok(());
        } else if !is_held {
            let refusal = if again && !is_question {
                // The outcome was lost on its way. Asking is harmless, but acting twice is not.
                Some(word::not_in_hand())
            } else if w.cx.library.callees(&pwag.action).is_empty() {
                Some(word::cannot(&pwag.action))
            } else {
                objection(w, pwag.from, &pwag.action, &aims(&w.cx, &pwag.action), 0)?
            };
            if let Some(reason) = refusal {
                pwag.step(
                    &mut w.cx,
                    pwag::Input::Refuse(if is_question { word::no_answer() } else { reason }),
                );
                return Ok(());
            }
            self.stacks.list.push(Stack::Pwag(pwag.clone()));
        }
        pwag.step(&mut w.cx, pwag::Input::Accept);
        Ok(())
    }

    fn drop_pwags(&mut self, is_unwanted: impl Fn(&Pwag) -> bool) {
        self.stacks.list.retain(|stack| !stack.pwag().is_some_and(&is_unwanted));
    }

    fn grant(&mut self, wish: &Wish) -> Result<(), Stop> {
        let (me, cx) = (self.w.cx.me, &mut self.w.cx);
        self.is_due = [true; 2];
        match wish {
            Wish::Take(stance) => self.w.stance = Some(*stance),
            Wish::Do(call) => {
                let occasion = mix(self.w.memos.pass(), self.stacks.list.len() as u64);
                let (ticket, action) =
                    (Ticket::of(mix(occasion, call.fingerprint())), call.clone());
                self.stacks.list.push(Stack::Pwag(Pwag {
                    from: me,
                    ticket,
                    action,
                    is_means: false,
                    reason: None,
                }));
            }
            Wish::Hold(fact, rivals) => {
                if let Some(rivals) = rivals {
                    cx.beliefs.withdraw(&cx.library.program, rivals, |held| held.fact != *fact);
                }
                if cx.holds(fact) != Ok(true) {
                    cx.know(fact.clone());
                }
            }
            Wish::Cancel(call) => {
                let led = self.w.teams.iter().find(|it| it.leader() == me && it.head() == call);
                if let Some(id) = led.map(|joint| joint.id()) {
                    self.w.teams.withdraw(cx, id);
                }
                self.drop_pwags(|pwag| pwag.from == me && pwag.action == *call);
            }
            Wish::Leave => {
                cx.conclude(word::declines(cx.own_name(), Term::Var(0), Term::Var(1)));
                for stack in std::mem::take(&mut self.stacks.list) {
                    match stack {
                        Stack::Pwag(pwag) if pwag.from != me => {
                            pwag.step(cx, pwag::Input::Refuse(word::leaving()))
                        }
                        Stack::Joint(id) => self.w.teams.leave(cx, id, &word::leaving())?,
                        _ => {}
                    }
                }
            }
        }
        Ok(())
    }
}
