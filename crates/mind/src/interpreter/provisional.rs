//! Private steps whose result rests on absence.
//!
//! Such a step is over, and the plan moves on from it. But its memo keeps the work that was done
//! within it, so that on contact it can be put back as it was. The passes then stop there, and
//! so cancel whatever had come of the result.

use std::sync::Arc;

use consa_logic::{Term, deep};

use super::state::{Provisional, State};
use crate::context::{Cx, Memos, Site, part};
use crate::program::AgentId;
use crate::wire::Group;

/// The provisional result of the step at `site`, on which the walk then rests too.
pub(crate) fn recall(
    cx: &mut Cx<'_>,
    memos: &mut Memos<State>,
    site: Site,
) -> Option<Result<Term, Term>> {
    let Some(State::Provisional(held)) = memos.recall(site) else { return None };
    cx.doubt.own.add_all(&held.without);
    Some(held.result.clone())
}

/// Follows each walk of the step at `site`, which began at `mark`. Says whether its result is
/// provisional, and has been remembered.
pub(crate) fn conclude(
    cx: &mut Cx<'_>,
    memos: &mut Memos<State>,
    (site, mark): (Site, u64),
    result: Option<&Result<Term, Term>>,
) -> bool {
    if memos.has_pins()
        && let Some(State::Resumed(within)) = memos.recall(site.at(part::RESUMED))
        && result.is_some()
    {
        let within = within.clone();
        release(cx, memos, &within);
    }
    let Some(result) = result else { return false };
    if result.is_err() {
        cx.doubt.fail();
    }
    if cx.doubt.own.is_empty() {
        return false;
    }
    cx.drop_fans_since(memos, mark);
    let (without, within) = (cx.doubt.own.clone(), memos.take_since(mark, State::is_worth_keeping));
    let held = Provisional { result: result.clone(), without, within };
    memos.remember(site, State::Provisional(Arc::new(held)));
    // The next pass leaves out, and so cancels, whatever this step cut short.
    cx.walk_again();
    true
}

/// Counts some pinned memos as reached, so that they last no longer than any other.
pub(super) fn release(cx: &mut Cx<'_>, memos: &mut Memos<State>, sites: &[Site]) {
    sites.iter().for_each(|&site| _ = memos.recall(site));
    cx.walk_again();
}

/// Withdraws every result that rests on the absence of any of these agents.
pub(crate) fn withdraw(memos: &mut Memos<State>, returned: &[AgentId]) {
    let is_withdrawn =
        |it: &State| matches!(it, State::Provisional(held) if held.without.meets(returned));
    for (site, state) in memos.take_all(is_withdrawn) {
        put_back(memos, (site, state), &is_withdrawn, &mut Vec::new());
        keep_work(memos, site.stack);
    }
}

/// The agents on whose absence a result rests that keeps the step at this path suspended, if one does.
pub(crate) fn suspending(memos: &Memos<State>, path: u64) -> Option<Group> {
    fn search(state: &State, path: u64) -> Option<Group> {
        let State::Provisional(held) = state else { return None };
        held.within.iter().find_map(|(site, inner)| match inner {
            State::Suspended(_) if site.path == path => Some(held.without.clone()),
            _ => deep(|| search(inner, path)),
        })
    }
    memos.iter().find_map(|(_, state)| search(state, path))
}

/// Keeps what has been done on a stack, while its walk goes back to an earlier step. What is still
/// being done goes on too, until [`drop_stale_work`].
pub(crate) fn keep_work(memos: &mut Memos<State>, stack: u64) {
    memos.pin(stack, |it| is_lasting(it) || it.goes_on_unwalked());
}

/// Keeps what has been done on a stack whose team plan has failed provisionally. Its auctions are
/// suspended, since one that is called off cannot be gone on with.
pub(crate) fn set_aside(memos: &mut Memos<State>, stack: u64) {
    for (site, state) in
        memos.take_from(stack, |it| matches!(it, State::Hosting(_) | State::Bidding(_)))
    {
        memos.remember(site, State::Suspended(Box::new(state)));
    }
    memos.pin(stack, State::is_worth_keeping);
}

/// Lets the sweep cancel the work in hand that no pass has come back to.
pub(crate) fn drop_stale_work(memos: &mut Memos<State>) {
    memos.unpin_unless(|_, state| is_lasting(state));
}

fn is_lasting(state: &State) -> bool {
    match state {
        State::Resumed(_) | State::Acting(Some(Ok(_))) => true,
        State::Talking(exchange) => !exchange.has_hearers(),
        _ => state.is_worth_keeping(),
    }
}

/// `placed` gains the site of each memo that this makes.
fn put_back(
    memos: &mut Memos<State>,
    (site, state): (Site, State),
    is_withdrawn: &impl Fn(&State) -> bool,
    placed: &mut Vec<Site>,
) {
    let (site, state) = match &state {
        State::Provisional(held) if is_withdrawn(&state) => {
            let first = placed.len();
            for inner in held.within.iter().cloned() {
                deep(|| put_back(memos, inner, is_withdrawn, placed));
            }
            (site.at(part::RESUMED), State::Resumed(placed[first..].into()))
        }
        _ => (site, state),
    };
    memos.remember(site, state);
    placed.push(site);
}
