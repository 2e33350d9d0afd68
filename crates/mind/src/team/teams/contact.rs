//! Absence and contact: setting joint commitments aside, and taking back what rested on absence.

use std::sync::Arc;

use consa_logic::{Stop, Term};

use super::shelf::Shelved;
use super::state::Teams;
use crate::context::{Cx, Site};
use crate::explain::{Effect, Note};
use crate::program::{AgentId, word};
use crate::team::joint::Joint;
use crate::wire::{Group, JointId, Replica};

/// Brings the lists of absent teammates into line with what is believed of `absent/1`, and says
/// whether they have changed.
pub(crate) fn recount_absent(cx: &mut Cx<'_>, teams: &mut Teams<'_>) -> Result<bool, Stop> {
    let answers = cx.reasoner().all(&Term::Var(0), &word::absent(Term::Var(0)))?;
    let absent = answers.iter().filter_map(|it| cx.library.roster.id(&it.instance));
    let (absent, mut silent) =
        (Group::from_iter(absent.filter(|&it| it != cx.me)), Group::default());
    for &teammate in absent.iter() {
        let name = cx.name(teammate);
        if cx.holds(&word::unreachable(&name))?
            && !cx.holds(&word::lost(name))?
            && !cx.kept.presence.reported_lost.has(teammate)
        {
            silent.add(teammate);
        }
        if !cx.misses(teammate) {
            teams.record.untold.push(teammate);
            if cx.roles.watched.contains(&teammate) && !teams.debts.rumoured.contains(&teammate) {
                teams.debts.discovered.push(teammate);
            }
        }
    }
    teams.record.untold.retain(|&teammate| absent.has(teammate));
    let presence = &mut cx.kept.presence;
    let has_changed = *presence.absent != *absent || *presence.silent != *silent;
    (presence.absent, presence.silent) = (absent, silent);
    Ok(has_changed)
}

/// A teammate that was unreachable has been heard again.
pub(crate) fn regain(cx: &mut Cx<'_>, teams: &mut Teams<'_>, teammate: AgentId) {
    cx.forget(&word::unreachable(cx.name(teammate)));
    cx.kept.presence.reported_lost.remove(teammate);
    teams.debts.regained.push(teammate);
    for joint in teams.record.joints.iter_mut().filter(|it| !it.rare().searches.is_empty()) {
        for search in joint.rare_mut().searches.values_mut() {
            search.asked.remove(teammate);
        }
    }
    withdraw_on(cx, teams, &[teammate]);
}

/// Withdraws all that rests on the absence of any of these agents.
pub(crate) fn withdraw_on(cx: &mut Cx<'_>, teams: &mut Teams<'_>, returned: &[AgentId]) {
    let shelved = teams.record.shelf.joints.iter().rev().map(|it| &*it.replica);
    let replicas = teams.iter().map(|joint| &joint.replica).chain(shelved);
    let doubted = replicas.filter(|it| it.proviso.absent.meets(returned)).map(|it| it.team.id);
    Vec::from_iter(doubted).into_iter().for_each(|id| withdraw(cx, teams, id));
    teams.returned.add_all(returned);
}

/// Withdraws what is provisional in one joint commitment, which is in hand or on the shelf.
fn withdraw(cx: &mut Cx<'_>, teams: &mut Teams<'_>, id: JointId) {
    if let Some(joint) = teams.find_mut(id) {
        let stack = joint.place.stack;
        joint.take_back(cx);
        return teams.rewound.push(stack);
    }
    let Some(shelved) = teams.record.shelf.joints.iter_mut().rfind(|it| it.id() == id) else {
        return;
    };
    let Replica { team, stage, .. } = &*shelved.replica;
    if let Some(end) = stage.provisional_end() {
        teams.returned.add_all(&end.without);
        if shelved.is_logged {
            cx.note(Note::Withdrawn {
                plan: team.head.clone(),
                outcome: end.outcome,
                instance: id,
            });
        }
        if let (Some(_), Some(job)) = (shelved.replica.group_message(), team.head.args().first()) {
            cx.forget(&word::unformed(job, &end.cause));
        }
    }
    Arc::make_mut(&mut shelved.replica).withdraw();
    teams.rewound.push(shelved.stack);
    if shelved.is_root() {
        unshelve(cx, teams, id);
    }
}

/// Sets a joint commitment aside, which has just been given up.
pub(super) fn shelve(teams: &mut Teams<'_>, joint: Joint) {
    let (stack, is_logged) = (joint.place.stack, joint.start.is_committed);
    teams.record.shelf.add(Shelved { replica: Arc::new(joint.replica), stack, is_logged });
}

/// Takes a joint commitment from the shelf, with the work already done, and says whether it was there.
pub(crate) fn unshelve(cx: &Cx<'_>, teams: &mut Teams<'_>, id: JointId) -> bool {
    let Some(shelved) = teams.record.shelf.take(id) else { return false };
    let is_root = shelved.is_root();
    teams.opened.extend(is_root.then_some(id));
    let joint = teams.add(cx, Arc::unwrap_or_clone(shelved.replica));
    (joint.place.was_shelved, joint.place.stack) = (shelved.is_logged, shelved.stack);
    joint.reasons.origin = cx.trail.at.reason;
    joint.leave_behind(cx);
    true
}

/// Whether a joint commitment that is cut short may be come back to.
pub(super) fn may_return_to(cx: &Cx<'_>, teams: &Teams<'_>, id: JointId) -> bool {
    let has_doubts = |it: &Replica| it.proviso.serial > 0 || !it.proviso.absent.is_empty();
    !teams[id].teamwork(cx).basic
        && !teams[id].team().invited
        && teams[id].lineage.iter().filter_map(|&it| teams.latest(it)).any(has_doubts)
}

/// Readies the agent for a teammate's replica, by withdrawing what that shows to be void on either
/// side.
pub(super) fn prepare_for(cx: &mut Cx<'_>, teams: &mut Teams<'_>, from: AgentId, theirs: &Replica) {
    let id = theirs.team.id;
    let own = teams.find(id).map(|joint| &joint.replica).or_else(|| teams.record.shelf.find(id));
    let Some(own) = own.filter(|own| !own.proviso.absent.is_empty()) else { return };
    let is_beaten =
        own.stage.provisional_end().zip(theirs.stage.end()).is_some_and(|(own, theirs)| {
            let is_better = theirs.stands() && theirs.precedence() > own.precedence();
            theirs.is_firm() && (theirs.settled || is_better)
                || is_better && own.outcome != theirs.outcome
        });
    if is_beaten || theirs.proviso.serial > own.proviso.serial || own.proviso.absent.has(from) {
        cx.effects.extend(cx.silent_among(&own.proviso.absent).iter().map(|&it| Effect::Probe(it)));
        // Those who shared the provisional end may never hear of the firm one from anyone else.
        if is_beaten && theirs.stage.is_settled() && !own.proviso.absent.has(own.team.leader()) {
            teams.debts.closings.push(id);
        }
        withdraw(cx, teams, id);
    }
}

/// Keeps the memo of a part that is over only provisionally, for as long as its plan is kept.
pub(crate) fn keep_part(teams: &mut Teams<'_>, id: JointId, site: Site) {
    teams.record.shelf.add_part(id, site);
}

/// Clears from the shelf what belonged to plans that have ended for good. Gives the sites of the
/// parts that are still kept, and the stacks that are.
pub(crate) fn tidy_shelf(teams: &mut Teams<'_>) -> (Vec<Site>, Vec<u64>) {
    if teams.record.shelf.joints.is_empty() && teams.record.shelf.parts.is_empty() {
        return Default::default();
    }
    let is_kept = |teams: &Teams<'_>, id| teams.has(id) || teams.record.shelf.find(id).is_some();
    let is_orphan = |teams: &Teams<'_>, it: &Shelved| {
        !it.is_root() && it.replica.team.parent.is_some_and(|parent| !is_kept(teams, parent))
    };
    while let Some(place) = teams.record.shelf.joints.iter().position(|it| is_orphan(teams, it)) {
        teams.record.shelf.joints.remove(place);
    }
    let mut parts = std::mem::take(&mut teams.record.shelf.parts);
    parts.retain(|&(id, _)| is_kept(teams, id));
    let shelf = &mut teams.record.shelf;
    shelf.parts = parts;
    let roots = shelf.joints.iter().filter(|it| it.is_root());
    (shelf.parts.iter().map(|&(_, site)| site).collect(), roots.map(|it| it.stack).collect())
}

/// Takes up a plan that has ended provisionally, so that its proposer can end it for good.
pub(crate) fn take_up_to_end(cx: &mut Cx<'_>, teams: &mut Teams<'_>, id: JointId) {
    if teams.record.shelf.find(id).is_some() {
        withdraw(cx, teams, id);
    }
}
