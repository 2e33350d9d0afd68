//! A member's commitment to make its own step, or a test's result, mutually believed.
//!
//! Unlike a role's holder, who reports to the leader, it tells the team itself, and waits at that
//! step until each hearer has confirmed.

use std::sync::Arc;

use consa_logic::{Answer, Belief, Origin, Stop, Term};

use super::rehearse::{TeamWalker, finishes};
use crate::context::{Site, part};
use crate::economy::worth_saying;
use crate::explain::{Ground, Reason};
use crate::interpreter::{Scope, State};
use crate::program::{AgentId, inform, word};
use crate::protocols::exchange::{Exchange, Input};
use crate::protocols::hearsay::{claims, hearsay};
use crate::team::joint::LastWord;
use crate::wire::{JointId, Move};

/// Tells the `hearers` of a deed, if the policy agrees.
pub(super) fn tell_deed(
    w: &mut TeamWalker<'_>,
    id: JointId,
    site: Site,
    deed: Term,
    hearers: Vec<AgentId>,
) -> Result<(), Stop> {
    w.cx.conclude(deed.clone());
    if finishes(w, id)? {
        let told = as_told(w, &deed);
        let last_word =
            if hearers.is_empty() { LastWord::Seen(deed) } else { LastWord::Told(deed, told) };
        w.teams[id].ending.last_word = Some(Box::new(last_word));
    } else if !hearers.is_empty()
        && worth_saying(&mut w.cx, w.teams[id].team(), word::report(), &deed)?
    {
        tell_fact(w, id, site, deed.clone(), Some([deed].into()), hearers);
    }
    Ok(())
}

/// Tells the `hearers` a fact, which is then mutually believed for as long as the `grounds` hold.
pub(super) fn tell_fact(
    w: &mut TeamWalker<'_>,
    id: JointId,
    site: Site,
    fact: Term,
    grounds: Option<Arc<[Term]>>,
    hearers: Vec<AgentId>,
) {
    let (told, utterance) = (as_told(w, &fact), w.cx.informing(fact));
    tell(w, id, Exchange::telling(site.at(part::TELL), utterance, told, grounds, hearers));
}

fn as_told(w: &TeamWalker<'_>, fact: &Term) -> Vec<Belief> {
    vec![hearsay(&w.cx, &Belief::new(fact.clone(), Origin::Concluded, w.cx.now))]
}

/// Tells the team a test's result. The `informant` who gave it is only told that it arrived.
pub(super) fn tell_finding(
    w: &mut TeamWalker<'_>,
    id: JointId,
    site: Site,
    answer: &Answer,
    informant: Option<AgentId>,
) -> Result<(), Stop> {
    w.cx.because(|_| Reason::new(Ground::Found, answer.instance.clone()).proved_by(&answer.proofs));
    let mut hearers = w.teams[id].audience(&w.cx);
    hearers.retain(|&hearer| Some(hearer) != informant);
    if finishes(w, id)? {
        let told = LastWord::Told(answer.instance.clone(), claims(&w.cx, &answer.proofs));
        w.teams[id].ending.last_word =
            Some(Box::new(if hearers.is_empty() { LastWord::End } else { told }));
        return Ok(());
    }
    let held = inform(word::bel(w.cx.own_name(), &answer.instance));
    w.teams[id].draft(&mut w.cx, Move::Turn(None), informant.into_iter().collect(), held);
    let utterance = w.cx.informing(answer.instance.clone());
    tell(w, id, Exchange::vouching(&w.cx, site.at(part::TELL), utterance, answer, hearers));
    Ok(())
}

/// Tells the team why one of its steps has failed.
pub(super) fn tell_failure(w: &mut TeamWalker<'_>, id: JointId, cause: Term) -> Result<(), Stop> {
    match finishes(w, id)? {
        true => w.teams[id].ending.last_word = Some(Box::new(LastWord::End)),
        false => w.teams[id].remark(&mut w.cx, cause),
    }
    Ok(())
}

fn tell(w: &mut TeamWalker<'_>, id: JointId, exchange: Exchange) {
    let mut exchange = exchange.within(&w.teams[id].lineage);
    if exchange.has_hearers() && exchange.step(&mut w.cx, Input::Open { answers: None }).is_none() {
        w.memos.remember(exchange.site(), State::Talking(Box::new(exchange)));
    }
}

pub(super) fn is_telling(w: &TeamWalker<'_>, site: Site) -> bool {
    w.memos.peek(site.at(part::TELL)).is_some()
}

/// Whether all whom the member has told of the step at `site` have confirmed it, or are lost.
pub(super) fn has_told(w: &mut TeamWalker<'_>, site: Site, scope: &Scope) -> bool {
    match scope.is_real().then(|| w.memos.recall(site.at(part::TELL)).cloned()).flatten() {
        Some(State::Talking(exchange)) => w.await_replies(exchange).is_some(),
        _ => true,
    }
}
