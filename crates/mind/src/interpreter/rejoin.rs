//! Going back: a member who is cut off with news returns towards where it last had a link.

use consa_logic::{Stop, Term};

use crate::context::{Concession, Cx, Site};
use crate::economy::{occasion_bindings, worth_saying};
use crate::explain::Note;
use crate::program::{AgentId, mix, word};
use crate::wire::Team;

/// Remembers that the agent could hear a teammate from where it believes that it is.
pub(crate) fn note_link(cx: &mut Cx<'_>, teammate: AgentId) {
    if !cx.settings.link.is_local {
        return;
    }
    let mut known = cx.beliefs.of(word::position::key()).map(|it| it.fact.args());
    let here = known.find(|it| it[0] == cx.own_name()).map(|it| it[1].clone());
    let links = &mut cx.kept.presence.links;
    links.retain(|&(other, _)| other != teammate);
    links.extend(here.map(|here| (teammate, Some(here))));
}

/// Has the agent pause its work and go back, if at least half of those who should have the `news` do
/// not answer, and the team's plan allows that and makes it worth its cost. It goes once in an outage.
pub(crate) fn go_back_with(
    cx: &mut Cx<'_>,
    team: &Team,
    news: &Term,
    hearers: &[AgentId],
) -> Result<(), Stop> {
    let (silent, links) = (cx.silent_among(hearers), &cx.kept.presence.links);
    let present = hearers.iter().filter(|&&it| !cx.misses(it)).count();
    let is_unknown = |&it: &AgentId| links.iter().all(|&(other, _)| other != it);
    let leads_there = |it| silent.has(it) || it == cx.me && silent.iter().any(is_unknown);
    let place = links.iter().rev().find_map(|(it, at)| at.clone().filter(|_| leads_there(*it)));
    let Some(point) = place.filter(|_| silent.len() >= present && !cx.teamwork(team).basic) else {
        return Ok(());
    };
    let call = word::regain_contact(&point, cx.library.roster.list(&silent));
    let mut env = occasion_bindings(cx, team, &word::rejoin(), news);
    if cx.library.callees(&call).is_empty()
        || !cx.meets(cx.teamwork(team).rejoin.as_ref(), &mut env)?
        || !worth_saying(cx, team, word::rejoin(), news)?
    {
        return Ok(());
    }
    let links = &mut cx.kept.presence.links;
    links.retain(|&(other, _)| !silent.has(other));
    links.extend(silent.iter().map(|&it| (it, None)));
    cx.note(Note::WentBack { point, about: news.clone() });
    let trip = Concession {
        site: Site::root(mix(call.fingerprint(), cx.now.0.into())),
        about: word::bring_news(news),
        steps: vec![call],
        takers: Vec::new(),
        rest: 0,
        undone: None,
        has_stepped: false,
        was_idle: false,
        is_hemmed_in: false,
        reason: cx.trail.at.reason,
    };
    cx.kept.courtesy_mut().concessions.push(trip);
    cx.walk_again();
    Ok(())
}
