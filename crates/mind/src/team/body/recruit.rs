//! Recruiting: when no member can fill a role, the leader looks outside the team.
//!
//! The search is the plan `recruit(Plan, Role, Members, Who)`, if the world has one.

use consa_logic::{Bindings, Stop, Term};

use super::rehearse::TeamWalker;
use crate::context::part;
use crate::explain::Note;
use crate::interpreter::Status;
use crate::program::word;
use crate::team::joint::doubt::recast;
use crate::team::joint::{Post, Urgency};
use crate::team::teams::Teams;
use crate::wire::JointId;

/// The plan at the bottom of the stack, if this one is for the whole of its team. A sub-team
/// does not recruit: its failure is its parent's to repair.
fn whole_team(teams: &Teams<'_>, id: JointId) -> Option<JointId> {
    let team = teams[id].team();
    let Some(parent) = team.parent else { return Some(id) };
    (teams.find(parent)?.team().members == team.members).then(|| whole_team(teams, parent))?
}

/// Goes on with the search. It has failed at once if there is to be none.
pub(super) fn recruit(w: &mut TeamWalker<'_>, post: &Post) -> Result<Status, Stop> {
    let (id, role, library) = (post.joint, post.title(&w.cx), w.cx.library);
    let joint = &w.teams[id];
    let (plan, members) = (joint.head().clone(), library.roster.list(&joint.team().members));
    let call = word::recruit(&plan, &role, members, Term::Var(plan.variables()));
    let root = whole_team(&w.teams, id).filter(|_| !library.callees(&call).is_empty());
    let failure = Status::Failed(word::no_substitute(&role));
    let (Some(root), Some(cast)) = (root, post.cast(&joint.replica)) else { return Ok(failure) };
    let site = joint.site().at(part::WORK).at(post.node.number()).at(cast.ballot.term);
    // The search begins afresh when anyone who has missed it comes back.
    let (site, scope) = (site.at(joint.replica.proviso.serial), joint.scope().alone());
    w.teams[id].replica.proviso.rest_on(&w.cx.kept.presence.silent);
    let mut env = Bindings::new(call.variables());
    let outer = w.cx.doubt.enter();
    let status = w.perform(site, &call, &mut env, &scope)?;
    w.cx.doubt.leave(outer, false);
    let who = match (status, library.roster.id(&env.resolve(&call.args()[3]))) {
        (Status::Running, _) => return Ok(Status::Running),
        (Status::Done, Some(who)) => who,
        _ => return Ok(failure),
    };
    let team = &mut w.teams[root].replica.team;
    team.admit(who);
    team.recruits.add(who);
    let (cx, joint, recruit) = (&mut w.cx, &mut w.teams[id], library.roster.name(who));
    joint.leave_behind(cx);
    recast(cx, &mut joint.replica, post.at(), |cast| cast.add(who));
    joint.news.announce(word::joins(recruit, &plan), Urgency::Owed);
    cx.note(Note::Recruited { role, plan, instance: id, recruit });
    cx.walk_again();
    Ok(Status::Done)
}
