//! The start of a team plan, where it takes the member's other commitments or the plan's body.

use consa_logic::{Bindings, Stop, Term};

use super::casting::cast_roles;
use super::rehearse::{TeamWalker, note_frontier, rehearse};
use super::settlement::{is_over_work, rival_of, standpoint};
use crate::interpreter::{Mode, Status, aims, is_clarifying, objection};
use crate::program::{Outcome, word};
use crate::team::teams::Ruling;
use crate::wire::{JointId, Stage};

/// Settles how the plan starts and whether this member takes part. Says whether the member
/// now watches the plan's escape conditions.
pub(super) fn open(w: &mut TeamWalker<'_>, id: JointId, env: &Bindings) -> Result<bool, Stop> {
    let joint = &mut w.teams[id];
    joint.weigh_start(&mut w.cx, env)?;
    if matches!(joint.replica.stage, Stage::Pending) {
        return Ok(joint.teamwork(&w.cx).cue.is_some() || joint.is_led_by(&w.cx));
    }
    answer(w, id)?;
    Ok(w.teams.has(id))
}

/// Decides once whether to take part, and replies to each proposal.
fn answer(w: &mut TeamWalker<'_>, id: JointId) -> Result<(), Stop> {
    let joint = &w.teams[id];
    let (is_new, is_invited) = (!joint.has_decided(), joint.is_invited());
    if is_new {
        // It has only heard of the proposal, and weighs it when it is put.
        if matches!(joint.replica.stage, Stage::Proposed) && !is_invited && !joint.is_led_by(&w.cx)
        {
            return Ok(());
        }
        let is_put = is_invited || joint.has_inherited_proposal(&w.cx);
        // With too few in touch it need not answer yet, and a refusal could not be taken back.
        if is_put && joint.lacks_quorum(&mut w.cx).is_some() && !w.cx.doubt.own.is_empty() {
            return Ok(());
        }
        let ruling = match joint.replica.grounds.clone().filter(|_| is_invited) {
            Some(grounds) => w.teams.scrutinise(&mut w.cx, id, &grounds)?,
            None => Ruling::Pass,
        };
        let is_over_work = is_over_work(&w.teams[id]);
        let excuse = match ruling {
            Ruling::Hold => return Ok(()),
            Ruling::Pass if is_over_work => match rival_of(w, id) {
                Some(false) => return Ok(()),
                rival => rival.map(|_| word::busy(w.cx.own_name())),
            },
            Ruling::Pass if is_put && is_asking_first(w, id)? => return Ok(()),
            Ruling::Pass => w.teams.is_double_booked(id).then(|| word::busy(w.cx.own_name())),
            Ruling::Dissent(belief) => Some(belief),
        };
        let standpoint =
            (is_over_work && excuse.is_none()).then(|| standpoint(w, id)).transpose()?;
        standpoint.iter().for_each(|it| w.cx.know(it.clone()));
        decide(w, id, excuse)?;
        standpoint.iter().for_each(|it| w.cx.forget(it));
    }
    if w.teams[id].reply(&mut w.cx, is_new) {
        w.teams.retire_alone(&mut w.cx, id, (Outcome::Irrelevant, word::unwilling()))?;
    }
    Ok(())
}

/// Whether the member answers a proposal with a question, since it cannot tell if it is willing.
fn is_asking_first(w: &mut TeamWalker<'_>, id: JointId) -> Result<bool, Stop> {
    let (joint, teamwork) = (&w.teams[id], w.teams[id].teamwork(&w.cx));
    let Some(willing) = teamwork.willing.as_ref().filter(|_| !teamwork.basic && w.stance.is_none())
    else {
        return Ok(false);
    };
    let (env, scope) = (joint.bindings(&w.cx), joint.scope());
    is_clarifying(w, willing, env, &scope)
}

fn decide(w: &mut TeamWalker<'_>, id: JointId, excuse: Option<Term>) -> Result<(), Stop> {
    let joint = &w.teams[id];
    // Whoever proposes a plan does so for the sake of what it holds already.
    let is_own = joint.is_led_by(&w.cx) && joint.team().invited;
    let aims = if is_own { Vec::new() } else { aims(&w.cx, joint.head()) };
    // One who takes a plan up again is not asked again whether it is willing.
    let has_agreed = joint.place.was_shelved
        && matches!(joint.replica.stage, Stage::Running)
        && !joint.team().declined.has(w.cx.me);
    let willing =
        joint.teamwork(&w.cx).willing.as_ref().filter(|_| w.stance.is_none() && !has_agreed);
    let (leader, call, stack) = (joint.leader(), word::jointly(joint.head()), joint.place.stack);
    let objection = excuse.or(objection(w, leader, &call, &aims, stack)?);
    w.teams[id].decide(&mut w.cx, objection, willing)
}

/// The leader's side of the start. `Done` means that the plan has begun.
pub(super) fn handshake(w: &mut TeamWalker<'_>, id: JointId) -> Result<Status, Stop> {
    let joint = &w.teams[id];
    if joint.is_to_propose(&w.cx)
        && (joint.has_decided()
            || !joint.has_inherited_proposal(&w.cx)
            || joint.lacks_quorum(&mut w.cx).is_some())
        && !w.teams.is_in_dispute(id)
        && !w.teams.awaits_other_openers(&mut w.cx, id)
        && !disputes_inherited_grounds(w, id)?
    {
        let failure = if w.teams[id].telling.is_none() { make_proposal(w, id)? } else { None };
        if let Some(cause) = failure.or_else(|| w.teams[id].gather_answers(&mut w.cx)) {
            return Ok(Status::Failed(cause));
        }
    }
    let joint = &w.teams[id];
    Ok(match joint.replica.stage {
        Stage::Pending | Stage::Proposed => Status::Running,
        _ => joint.lacks_quorum(&mut w.cx).map_or(Status::Done, Status::Failed),
    })
}

/// A successor who doubts the grounds on which the plan was proposed puts that to the team.
fn disputes_inherited_grounds(w: &mut TeamWalker<'_>, id: JointId) -> Result<bool, Stop> {
    let joint = &w.teams[id];
    let is_due = joint.telling.is_none() && !joint.audience(&w.cx).is_empty();
    if let Some(grounds) = joint.replica.grounds.clone().filter(|it| is_due && it.by != w.cx.me) {
        w.teams.scrutinise(&mut w.cx, id, &grounds)?;
    }
    Ok(w.teams.is_in_dispute(id))
}

/// Gives the cause, if the plan has failed before it could be proposed.
fn make_proposal(w: &mut TeamWalker<'_>, id: JointId) -> Result<Option<Term>, Stop> {
    if let Some(claim) = w.teams.rejected_grounds(&mut w.cx, id)? {
        return Ok(Some(word::claim_rejected(claim)));
    }
    w.teams.sit(&mut w.cx, id, None)?;
    w.teams[id].replica.stage = Stage::Proposed;
    answer(w, id)?;
    w.teams[id].state_grounds(&w.cx)?;
    // Members hear which roles they are agreeing to, unless their answers decide that.
    if w.teams[id].teamwork(&w.cx).willing.is_none() {
        match rehearse(w, id, Mode::Rehearsal)? {
            (Status::Failed(cause), _) => return Ok(Some(cause)),
            (_, survey) => cast_roles(w, id, survey.uncast)?,
        }
        note_frontier(w, id)?;
    }
    w.teams[id].propose(&mut w.cx);
    Ok(None)
}
