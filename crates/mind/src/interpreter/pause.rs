//! Paused work. A pass still walks it, so it keeps its place, its timers and its talk. But its actions
//! are cancelled, to be begun again, and it begins no step.

use super::state::State;
use crate::context::{Cx, Memos, Site, part};
use crate::program::word;

/// Whether a step that has not begun may. Besides a pause, it waits for the tidying up after any
/// step of its stack that has been cancelled.
#[inline]
pub(super) fn may_begin(cx: &mut Cx<'_>, memos: &mut Memos<State>, site: Site) -> bool {
    !cx.pass.is_paused && cx.kept.courtesy.is_none() || is_clear(cx, memos, site)
}

/// Whether any step may have to wait before it begins.
#[inline]
pub(super) fn is_gated(cx: &Cx<'_>) -> bool {
    cx.pass.is_paused || cx.kept.courtesy.is_some()
}

/// If a stack has any `Finally` in hand: whether one has been cancelled, and has yet to be tidied up after.
pub(super) fn is_tidying_due(cx: &Cx<'_>, stack: u64) -> Option<bool> {
    let guards = cx.kept.courtesy().guards.iter().filter(|it| it.site.stack == stack);
    guards.map(|it| it.is_orphan).max()
}

fn is_clear(cx: &mut Cx<'_>, memos: &mut Memos<State>, site: Site) -> bool {
    if cx.pass.is_paused {
        cx.note_wait(|_| word::is_paused());
        return false;
    }
    let Some(is_held) = is_tidying_due(cx, site.stack).filter(|_| !cx.pass.is_tidying) else {
        return true;
    };
    let site = site.at(part::GATE);
    let passes = if let Some(&State::Count(passes)) = memos.recall(site) { passes } else { 0 };
    // It takes two passes to show that a step was cut short just before this one.
    if passes < 2 {
        memos.remember(site, State::Count(passes + 1));
        cx.walk_again();
    }
    passes >= 2 && !is_held
}
