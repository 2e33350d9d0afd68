//! A member's commitment to make its own step, or a test's result, mutually believed.
//!
//! Unlike a role's holder, who reports to the leader, it tells the team itself, and waits at that
//! step until each hearer has confirmed.

use consa_logic::{Answer, Belief, Origin, Stop, Term, term};

use crate::explain::reason::{Ground, Reason};
use crate::interpreter::memos::State;
use crate::interpreter::scope::{Scope, mix, part};
use crate::interpreter::turn::Turn;
use crate::interpreter::walk::Status;
use crate::program::act::inform;
use crate::protocols::dialogue::Exchange;
use crate::wire::message::Move;
use crate::wire::replica::JointId;
use crate::{AgentId, Ticket};

/// How the step with which a member has just finished a plan's body becomes known.
#[derive(Clone, Debug)]
pub(crate) enum LastWord {
    /// The news announces the end too, so confirming it completes the end.
    Told(Term, Vec<Belief>),
    /// The end is all that there is to announce.
    End,
    /// Everyone is believed to have seen it.
    Seen(Term),
}

impl Turn<'_> {
    /// Whether the step that has just been put on record is the last of its plan's body.
    pub(crate) fn finishes(&mut self, id: JointId) -> Result<bool, Stop> {
        let before = self.joint(id).clone();
        let status = self.rehearse(id, None)?.0;
        *self.joint_mut(id) = before;
        Ok(!matches!(status, Status::Running))
    }

    /// Tells the team something that needs no reply.
    pub(crate) fn remark(&mut self, id: JointId, news: Term) {
        let audience = self.audience(&self.joint(id).replica);
        self.draft(id, Move::Turn(None), audience, inform(news));
    }

    /// Tells the `hearers` of a deed, if the policy agrees.
    pub(crate) fn tell_deed(
        &mut self,
        key: u64,
        id: JointId,
        deed: Term,
        hearers: Vec<AgentId>,
        scope: &Scope,
    ) -> Result<(), Stop> {
        let belief = Belief::new(deed.clone(), Origin::Concluded, self.now);
        let told = vec![self.hearsay(&belief)];
        self.believe(belief);
        if self.finishes(id)? {
            let last_word =
                if hearers.is_empty() { LastWord::Seen(deed) } else { LastWord::Told(deed, told) };
            self.joint_mut(id).last_word = Some(last_word);
        } else if !hearers.is_empty() && self.worth_saying(id, term!("report"), &deed)? {
            let grounds = Some([deed.clone()].into());
            self.tell(
                key,
                id,
                Exchange::telling(self.word(&inform(deed)), told, grounds, hearers),
                scope,
            );
        }
        Ok(())
    }

    /// Tells the team a test's result. The `informant` who gave it is only told that it arrived.
    pub(crate) fn tell_finding(
        &mut self,
        key: u64,
        id: JointId,
        answer: &Answer,
        informant: Option<AgentId>,
        scope: &Scope,
    ) -> Result<(), Stop> {
        self.because(|_| {
            Reason::new(Ground::Found, answer.instance.clone()).proved_by(&answer.proofs)
        });
        let mut hearers = self.audience(&self.joint(id).replica);
        hearers.retain(|&hearer| Some(hearer) != informant);
        if self.finishes(id)? {
            let told = LastWord::Told(answer.instance.clone(), self.claims(&answer.proofs));
            self.joint_mut(id).last_word =
                Some(if hearers.is_empty() { LastWord::End } else { told });
            return Ok(());
        }
        let held = term!("bel", self.name(self.me), &answer.instance);
        self.draft(id, Move::Turn(None), informant.into_iter().collect(), inform(held));
        let exchange = self.vouch(self.word(&inform(answer.instance.clone())), answer, hearers);
        self.tell(key, id, exchange, scope);
        Ok(())
    }

    /// Tells the team why one of its steps has failed.
    pub(crate) fn tell_failure(&mut self, id: JointId, cause: Term) -> Result<(), Stop> {
        if self.finishes(id)? {
            self.joint_mut(id).last_word = Some(LastWord::End);
        } else {
            self.remark(id, cause);
        }
        Ok(())
    }

    pub(crate) fn tell(&mut self, key: u64, id: JointId, exchange: Exchange, scope: &Scope) {
        let (key, exchange) = (mix(key, part::TELL), exchange.within(id));
        if exchange.is_awaited() {
            self.utter(Ticket(key), &exchange, None, false);
            self.remember(key, scope, State::Talking(Box::new(exchange)));
        }
    }

    pub(crate) fn is_telling(&self, key: u64) -> bool {
        self.state.memos.contains_key(&mix(key, part::TELL))
    }

    /// Whether all whom the member has told of the step at `key` have confirmed it, or are lost.
    pub(crate) fn has_told(&mut self, key: u64, scope: &Scope) -> bool {
        let key = mix(key, part::TELL);
        if self.agenda.is_rehearsing() {
            return true;
        }
        let Some(State::Talking(exchange)) = self.recall(key) else { return true };
        let exchange = Exchange::clone(exchange);
        self.await_replies(key, exchange, scope).is_some()
    }
}
