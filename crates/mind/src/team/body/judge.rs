//! Judging whether a role is fulfilled, and watching its holders until it is.

use consa_logic::{Origin, Proof, Stop, Term};

use super::repair::{is_standing_by, vacate};
use crate::context::{Cx, Site, part};
use crate::program::{Seats, word};
use crate::team::joint::{Joint, Post, Tally};
use crate::wire::{Footing, Move};

/// The leader takes a holder's part as done once it believes the role's `fulfilled` of it.
/// After a succession any member may, since the one who has the evidence may no longer lead.
pub(super) fn assume_parts(
    cx: &mut Cx<'_>,
    joint: &mut Joint,
    post: &Post,
    site: Site,
) -> Result<(), Stop> {
    let may_assume = joint.is_led_by(cx) || joint.team().lead.term > 0;
    let Some(fulfilled) = post.role(cx).fulfilled.as_ref().filter(|_| may_assume) else {
        return Ok(());
    };
    for holder in post.tally(cx, &joint.replica).working {
        if holder != cx.me
            && let Some(answer) = cx.trigger(
                site.at(part::TRIGGER).at(holder.0),
                fulfilled,
                &post.bindings_for(cx, holder),
            )?
        {
            joint.replica.progress.set_part(holder, post.at(), Footing::Firm, Ok(word::finished()));
            let data =
                Proof::data(&answer.proofs).into_iter().filter(|it| it.origin != Origin::Given);
            let assumed = &mut joint.rare_mut().assumed;
            assumed.retain(|(known, _)| *known != holder);
            assumed.extend(data.map(|datum| (holder, datum.clone())));
        }
    }
    Ok(())
}

/// The role's result, if this member can tell it. Anyone may find that all holders have
/// succeeded; only the leader discounts a holder or finds that the role has failed.
pub(super) fn judge(
    cx: &mut Cx<'_>,
    joint: &mut Joint,
    post: &Post,
    site: Site,
    is_working: bool,
) -> Option<Result<Term, Term>> {
    let (role, part) = (post.role(cx), |holder| post.part(&joint.replica, holder));
    if role.seats == Seats::Everyone && joint.staffing.short_handed {
        // The substitute that the parent plan is finding has a share in this step too.
        return None;
    } else if post.holders.len() >= role.least.max(1)
        && post.holders.iter().all(|&it| matches!(part(it), Some(Ok(_))))
    {
        return part(post.holders[0]).cloned();
    } else if !joint.is_led_by(cx) {
        return None;
    }
    let tally = post.tally(cx, &joint.replica);
    if role.seats == Seats::Everyone && !tally.failed.is_empty() {
        return tally.trouble.map(Err);
    } else if tally.done.len() + tally.working.len() < role.least {
        if let Some(cause) = vacate(cx, joint, post, &tally) {
            return Some(Err(cause));
        }
    } else if tally.working.is_empty() {
        return Some(Ok(word::finished()));
    }
    // While the leader is at the same work itself, the others can hardly be late.
    let patience = match is_working && role.seats == Seats::Everyone {
        true => 0,
        false => role.overdue.unwrap_or_else(|| joint.patience(cx)),
    };
    supervise(cx, joint, post, tally, site.at(part::TIMER), patience);
    None
}

/// The leader waits on the holders, and asks them once the role is overdue.
fn supervise(
    cx: &mut Cx<'_>,
    joint: &Joint,
    post: &Post,
    tally: Tally,
    timer: Site,
    patience: u32,
) {
    let (role, Tally { done, mut working, .. }) = (post.role(cx), tally);
    if let Some(title) = role.title() {
        let most = if is_standing_by(joint, post) { working.len() } else { usize::MAX };
        // It cannot count on a holder who keeps the role though it does not answer.
        let silent = cx.silent_among(&working).len();
        let needed = role.least.saturating_sub(done.len() + silent).min(most);
        // One whom the leader takes to be done may still be at it.
        cx.roles.staffed.push((post.joint, title, working.len() + done.len(), needed));
    }
    working.retain(|&holder| holder != cx.me);
    cx.note_wait_on(&working, |cx| post.work(cx));
    cx.roles.watched.extend(working.extract_if(.., |it| cx.kept.presence.silent.has(*it)));
    if cx.is_overdue(&working, timer, patience) {
        let work = post.work(cx);
        let draft = joint.ask(cx, working, word::done(word::you(), &work));
        draft.step = Move::Ask { part: Some((post.node, post.rounds.clone(), work)) };
    }
}
