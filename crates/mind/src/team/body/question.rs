//! A question in a team's body: `Whether` or `Find` (STAPLE, section 3.1).
//!
//! It is settled by a member who is committed to reporting it, or else by the one who needs it.
//! That member makes the result mutually believed.

use consa_logic::{Bindings, Stop, sym};

use super::rehearse::TeamWalker;
use super::tell::{has_told, tell_failure, tell_finding};
use crate::context::{Cx, Site, part};
use crate::interpreter::{Decision, Finding, Scope, find_out, is_asking};
use crate::program::{Inquiry, NodeId, word};
use crate::protocols::hearsay::informant;
use crate::team::joint::Joint;
use crate::team::joint::doubt::wanting;
use crate::wire::Footing;

pub(super) fn settle(
    w: &mut TeamWalker<'_>,
    (node, inquiry): (NodeId, &Inquiry),
    env: &Bindings,
    scope: &Scope,
) -> Result<Option<Decision>, Stop> {
    let ((id, rounds), site) = (scope.in_team(), scope.site_of(node).at(part::TEST));
    let progress = &w.teams[id].replica.progress;
    let failure = || progress.verdict(node, rounds)?.err().map(Err);
    if let Some(known) = progress.decision(node, rounds).map(Ok).or_else(failure) {
        return Ok(has_told(w, site, scope).then_some(known));
    }
    w.teams.reach(&w.cx, scope, site.path, |joint| word::moved_on(joint.head()));
    if !scope.is_real() || !is_to_settle(&mut w.cx, &w.teams[id], site, inquiry, env)? {
        w.teams.survey.waiting = true;
        return Ok(None);
    }
    let (teammates, had_to_ask) = (w.teams[id].audience(&w.cx), is_asking(w, site));
    let finding = find_out(w, site, &inquiry.goal, &teammates, env, scope)?;
    let Some(decision) = finding.decision(&inquiry.goal, &w.cx.library.node(node).variables, env)
    else {
        return Ok(None);
    };
    let (ballot, replica) = (w.teams[id].first_ballot(&w.cx), &mut w.teams[id].replica);
    match &decision {
        Ok(answers) => {
            replica.progress.set_decision((node, rounds), Footing::Firm, ballot, answers.clone())
        }
        Err(cause) => {
            let without = wanting(&w.cx, replica);
            let footing = replica.proviso.rest_on(&without);
            replica.progress.set_verdict((node, rounds), footing, Err(cause.clone()));
        }
    }
    match (finding, &decision) {
        (Finding::So(answer) | Finding::NotSo(answer), _) => {
            tell_finding(w, id, site, &answer, informant(&w.cx, &answer).filter(|_| had_to_ask))?
        }
        (_, Err(cause)) => tell_failure(w, id, cause.clone())?,
        _ => {}
    }
    Ok(has_told(w, site, scope).then_some(decision))
}

/// Whether the question falls to this member. If it falls to another, the leader asks after that
/// one once it is overdue.
fn is_to_settle(
    cx: &mut Cx<'_>,
    joint: &Joint,
    site: Site,
    inquiry: &Inquiry,
    env: &Bindings,
) -> Result<bool, Stop> {
    let (members, question) = (cx.taking_part(joint.team()), env.resolve(&inquiry.goal.term));
    let positive = question.split(sym!("~")).map_or(&question, |[denied]| denied);
    let mut reporter = None;
    for &member in &members {
        if reporter.is_none() && cx.holds(&word::reports(cx.name(member), positive))? {
            reporter = Some(member);
        }
    }
    let needer = inquiry.needed_by.as_ref().and_then(|who| cx.library.roster.id(&env.resolve(who)));
    let (needer, patience) =
        (needer.filter(|it| members.contains(it)).unwrap_or(joint.leader()), joint.patience(cx));
    // Someone who was only thought to be committed must not hold the team up for ever.
    if reporter.unwrap_or(needer) == cx.me
        || needer == cx.me && cx.has_waited(site.at(part::COUNT), patience)
    {
        return Ok(true);
    }
    cx.roles.watched.extend(reporter);
    cx.note_wait_on(&[reporter.unwrap_or(needer)], |_| word::say_whether(positive));
    let patience =
        if joint.is_led_by(cx) && needer != cx.me { patience.saturating_mul(2) } else { 0 };
    if cx.is_overdue(&[needer], site.at(part::TIMER), patience) {
        joint.ask(cx, vec![needer], word::over(joint.head()));
    }
    Ok(false)
}
