//! Walking a team's body without doing any of it.

use consa_logic::Stop;

use crate::interpreter::{Mode, Scope, Status, Walker};
use crate::program::NodeId;
use crate::team::joint::Survey;
use crate::team::teams::Teams;
use crate::wire::JointId;

/// The interpreter, with an agent's teams.
pub(crate) type TeamWalker<'a> = Walker<'a, Teams<'a>>;

/// Where the body stands, and what it has in hand.
pub(super) fn rehearse(
    w: &mut TeamWalker<'_>,
    id: JointId,
    mode: Mode,
) -> Result<(Status, Survey), Stop> {
    let (account, outer) = (w.cx.suspend_account(), std::mem::take(&mut w.teams.survey));
    let joint = &w.teams[id];
    let (body, scope) =
        (w.cx.library.plans[joint.team().plan].body, Scope { mode, ..joint.scope() });
    let doubt = w.cx.doubt.enter();
    let status = w.walk(body, &mut joint.bindings(&w.cx), &scope);
    w.cx.doubt.leave(doubt, false);
    w.cx.resume_account(account);
    Ok((status?, std::mem::replace(&mut w.teams.survey, outer)))
}

/// Takes it that the team knows which steps it is at, as it will from a proposal.
pub(super) fn note_frontier(w: &mut TeamWalker<'_>, id: JointId) -> Result<(), Stop> {
    w.teams[id].news.frontier = rehearse(w, id, Mode::Rehearsal)?.1.frontier;
    Ok(())
}

/// Whether the plan would fail if the role did.
pub(super) fn is_critical(w: &mut TeamWalker<'_>, id: JointId, role: NodeId) -> Result<bool, Stop> {
    Ok(matches!(rehearse(w, id, Mode::Supposing(role))?.0, Status::Failed(_)))
}

/// Whether the step that has just been put on record is the last of its plan's body.
pub(super) fn finishes(w: &mut TeamWalker<'_>, id: JointId) -> Result<bool, Stop> {
    let before = w.teams[id].clone();
    let status = rehearse(w, id, Mode::Rehearsal)?.0;
    w.teams[id] = before;
    Ok(!status.is_running())
}
