//! Finding conflicts between members' work.
//!
//! An agent whose step waits for teammates tells them so. One who waits in its turn passes that on,
//! so a plea that comes back has found a ring (Chandy, Misra and Haas 1983). Only the plea of the
//! last to begin waiting goes all the way round. One who is doing nothing simply makes way.

use std::mem::take;

use consa_logic::{Frame, Stop, Term, modal, term};

use super::rehearse::TeamWalker;
use super::settlement::{MAX_FAILURES, despair_of, is_negotiating, mends, refuses_to_negotiate};
use super::yielding::{Stated, concede, has_work};
use crate::context::{Cx, Keep, Need, Site, backed_off, jitter, part};
use crate::economy::{OPENING, worth_arguing};
use crate::explain::{Ground, Note, Reason};
use crate::interpreter::{Scope, is_anyones_doing, is_own, owner_of, teammates};
use crate::program::{AgentId, mix, word};
use crate::wire::{Chain, Content, Group, Plea};

/// In round trips: how long an agent waits before it asks again, how long it keeps a teammate's plea,
/// and how long it must have been doing nothing to make way for one.
const PATIENCE: u32 = 20;
const PLEA_LASTS: u32 = 100;
const RESTING: u32 = 3;
/// How often an agent that will not talk lets go of what it holds, before it gives a step up.
const MAX_RETREATS: u32 = 8;

/// What follows from the needs and constraints that a pass has found. If it `is_unsettled`, another is to follow.
pub(crate) fn mind_conflicts(w: &mut TeamWalker<'_>, is_unsettled: bool) -> Result<(), Stop> {
    if w.cx.roles.wants.differ_from(&w.cx.former_roles.wants) {
        w.cx.walk_again();
    }
    let needs = w.cx.roles.wants.needs.clone();
    // Needs may come and go before the turn's last pass.
    if is_unsettled || w.cx.pass.again {
        needs.iter().for_each(|need| keep_timers(&mut w.cx, need));
        return Ok(());
    }
    take_stock(&mut w.cx, &needs);
    for (from, plea, reason) in take(&mut w.cx.kept.courtesy_mut().unread) {
        w.cx.trail.at.reason = reason;
        match plea {
            Plea::Chain(chain) => hear_chain(w, from, chain, &needs)?,
            Plea::Denial { holdings, as_of } => {
                let mut stale = w.planner(&Scope::root(0)).holdings(from)?;
                stale.retain(|fact| holdings.items().all(|it| it != fact));
                stale.iter().for_each(|it| {
                    w.cx.beliefs.withdraw(&w.cx.library.program, it, |it| it.frame < as_of)
                });
            }
            Plea::Promise { conditions, frames } => {
                let until = w.cx.now + u32::from(frames);
                w.cx.kept
                    .courtesy_mut()
                    .promised
                    .extend(conditions.items().map(|it| (it.canonical(), until)));
                w.cx.walk_again();
            }
            Plea::Claim => w.cx.kept.courtesy_mut().claimed_at = w.cx.now,
            Plea::Refusal { want } => despair_of(&mut w.cx, &want.canonical(), Some(from)),
        }
    }
    for need in &needs {
        w.cx.trail.at.reason = None;
        plead(w, need)?;
    }
    // One who waits only for teammates who do not answer is going nowhere. It makes way just once,
    // since the other may be as stuck.
    let has_given_way = w.cx.kept.courtesy().streak.0 > 0;
    let is_stuck = |it: &Need| {
        !has_given_way && !it.holders.is_empty() && it.holders.iter().all(|&it| w.cx.misses(it))
    };
    make_way_if_resting(w, needs.iter().all(is_stuck))?;
    let own =
        Vec::from_iter(w.cx.roles.wants.keeps.iter().filter(|it| it.keeper == w.cx.me).cloned());
    for keep in &own {
        w.cx.trail.at.reason = None;
        mind_breach(w, keep)?;
    }
    w.cx.trail.at.reason = None;
    Ok(())
}

/// A need is a new one once others are in its way, or a negotiation has been held.
fn key_of(cx: &Cx<'_>, need: &Need) -> Site {
    let site =
        need.site.at(part::NEED).at(need.goal.fingerprint()).at(cx.kept.courtesy().not_before.0);
    need.holders.iter().fold(site, |site, holder| site.at(holder.0))
}

/// A timer lasts only while each pass comes to it.
fn keep_timers(cx: &mut Cx<'_>, need: &Need) {
    let (key, noted) = (key_of(cx, need), need.site.at(part::NEED).at(part::NOTE));
    let traced = noted.at(need.goal.fingerprint()).at(part::TRACE);
    for site in
        [key.at(part::TIMER), key.at(part::COUNT), noted.at(need.what.fingerprint()), traced]
    {
        cx.kept.watches.recall(site);
    }
}

fn wait_of<'c>(cx: &'c mut Cx<'_>, need: &Need) -> &'c mut (u64, Frame, Option<bool>) {
    let (key, now) = (key_of(cx, need).path, cx.now);
    let waits = &mut cx.kept.courtesy_mut().waits;
    let place = waits.iter().position(|it| it.0 == key).unwrap_or_else(|| {
        waits.push((key, now, None));
        waits.len() - 1
    });
    &mut waits[place]
}

/// Forgets what has ceased to matter.
fn take_stock(cx: &mut Cx<'_>, needs: &[Need]) {
    let keys = Vec::from_iter(needs.iter().map(|need| key_of(cx, need).path));
    let work =
        cx.roles.held.iter().fold(0, |work, it| mix(mix(work, it.joint.0), it.node.number()));
    let mut forgone = take(&mut cx.kept.courtesy_mut().forgone);
    forgone.retain(|it| cx.kept.is_giving_way() || cx.holds(it) != Ok(true));
    forgone.sort();
    forgone.dedup();
    let (now, wants, courtesy) = (cx.now, &cx.roles.wants, cx.kept.courtesy_mut());
    courtesy.forgone = forgone;
    courtesy.waits.retain(|it| keys.contains(&it.0));
    courtesy.immovable.retain(|it| now < it.1);
    courtesy.promised.retain(|it| now < it.1);
    courtesy.hopeless.clear();
    courtesy.doomed.clear();
    courtesy.tolerated.retain(|goal| wants.keeps.iter().any(|it| it.goal == *goal));
    if courtesy.streak.2 != work {
        courtesy.streak = (0, now, work);
    }
}

fn stated(cx: &Cx<'_>, need: &Need) -> Term {
    word::has_need(cx.own_name(), &need.want, &need.what, &need.goal)
}

fn send_chain(cx: &mut Cx<'_>, need: &Need, chain: Chain) {
    let to = Vec::from_iter(need.holders.iter().copied().filter(|&it| !cx.misses(it)));
    let needs = chain.needs.items().cloned().chain([stated(cx, need)]);
    let needs = Vec::from_iter(needs);
    let said = cx.informing(word::pleads(Term::list(needs.iter().rev().cloned())));
    let chain = Chain { needs: Term::list(needs), is_guess: need.is_guess, ..chain };
    cx.send(to, said, Content::Plea(Plea::Chain(chain)));
}

/// Tells those in a step's way. One who holds nothing can be in no ring, so it waits a while first.
fn plead(w: &mut TeamWalker<'_>, need: &Need) -> Result<(), Stop> {
    let (me, is_for_taker) = (w.cx.me, need.goal.name() == Some(word::through::name()));
    let held = w.planner(&Scope::root(0)).holdings(me)?;
    let (cx, site) = (&mut w.cx, need.site.at(part::NEED).at(part::NOTE));
    cx.while_at(site.at(need.goal.fingerprint()), |_| {
        Reason::new(Ground::Waiting, word::way_is_made(&need.what))
    });
    if cx.is_first(site.at(need.what.fingerprint())) && !is_for_taker {
        let by =
            need.holders.iter().filter(|_| !need.is_guess).map(|&it| cx.library.roster.name(it));
        cx.note(Note::Blocked { need: need.what.clone(), by: by.collect() });
    }
    cx.roles.watched.extend_from_slice(&need.holders);
    let (site, &mut (_, since, is_worth_it)) = (key_of(cx, need), wait_of(cx, need));
    let may_be_in_ring = !held.is_empty() || !cx.roles.wants.keeps.is_empty();
    let patience = cx.settings.link.round_trips(PATIENCE);
    let due = cx
        .kept
        .courtesy()
        .not_before
        .max(since + if may_be_in_ring && !is_for_taker { 0 } else { patience });
    if is_for_taker && !may_be_in_ring || is_negotiating(w) {
        return Ok(());
    } else if due > w.cx.now {
        w.cx.wake_by(due);
        return Ok(());
    }
    let about =
        w.cx.roles.held.first().and_then(|role| w.teams.find(role.joint)).map(|it| it.team());
    let (cx, is_repeated) = (&mut w.cx, is_worth_it.is_some());
    let is_worth_it = match is_worth_it {
        Some(known) => known,
        None => worth_arguing(
            cx,
            about,
            OPENING,
            2,
            &word::resolve_work_conflict(Term::list([stated(cx, need)])),
        )?,
    };
    wait_of(cx, need).2 = Some(is_worth_it);
    if !is_worth_it {
        return if is_for_taker { Ok(()) } else { retreat(w, need, site, held) };
    } else if cx.is_overdue(&need.holders, site.at(part::TIMER), patience) || !is_repeated {
        send_chain(
            cx,
            need,
            Chain { needs: term!("[]"), since, sent: cx.now, is_repeated, is_guess: false },
        );
    }
    Ok(())
}

/// With no talk, an agent that has waited long lets go of what it holds, in case that is why.
fn retreat(w: &mut TeamWalker<'_>, need: &Need, site: Site, held: Vec<Term>) -> Result<(), Stop> {
    let (times, cx) = (w.cx.kept.courtesy().streak.0, &mut w.cx);
    let patience = backed_off(cx.settings.link.round_trips(PATIENCE) / 2, times.into(), 3);
    let patience = patience + jitter(mix(site.path, cx.now.0.into()), 2 * patience);
    if held.is_empty() || !cx.has_waited(site.at(part::COUNT), patience) {
        return Ok(());
    }
    let goal = modal::conjoin(held.iter().map(|it| term!("\\+", it)));
    match w.planner(&Scope::root(0)).way_to(&goal, &[])? {
        _ if times >= MAX_RETREATS => despair_of(&mut w.cx, &need.want, None),
        Some(way) => concede(&mut w.cx, way, None, &[])?,
        None => {}
    }
    Ok(())
}

fn hear_chain(
    w: &mut TeamWalker<'_>,
    from: AgentId,
    chain: Chain,
    needs: &[Need],
) -> Result<(), Stop> {
    let (links, me) = (Stated::all(&w.cx, &chain.needs), w.cx.me);
    let (Some(first), Some(last)) = (links.first(), links.last()) else { return Ok(()) };
    if last.who != from {
        return Ok(());
    } else if !last.is_mine_to_meet(w)? {
        if chain.is_repeated && !chain.is_guess && last.goal.as_list().is_some() {
            let holdings = Term::list(w.planner(&Scope::root(0)).holdings(me)?);
            let denial = Content::Plea(Plea::Denial { holdings, as_of: w.cx.now });
            w.cx.send(vec![from], w.cx.informing(word::has_not_got_it()), denial);
        }
        return Ok(());
    }
    let (reason, cx) = (w.cx.trail.at.reason, &mut w.cx);
    if chain.is_guess && chain.is_repeated {
        cx.send(vec![from], cx.informing(word::has_it()), Content::Plea(Plea::Claim));
    }
    let (direct, courtesy) =
        (Term::list(chain.needs.items().last().cloned()), cx.kept.courtesy_mut());
    courtesy.pleas.retain(|it| it.0 != from);
    courtesy.pleas.push((from, Chain { needs: direct, sent: cx.now, ..chain.clone() }, reason));
    if first.who == me {
        let is_current = needs.iter().any(|it| it.want == first.want);
        if is_current && courtesy.not_before <= cx.now && !is_negotiating(w) {
            return break_ring(w, &chain.needs, &links);
        }
    } else if links.iter().all(|it| it.who != me)
        && !courtesy.passed_on.contains(&(first.who, chain.sent))
    {
        courtesy.passed_on.retain(|it| it.0 != first.who);
        courtesy.passed_on.push((first.who, chain.sent));
        for need in needs {
            if chain.is_repeated || (chain.since, first.who) > (wait_of(cx, need).1, me) {
                send_chain(cx, need, chain.clone());
            }
        }
    }
    Ok(())
}

fn break_ring(w: &mut TeamWalker<'_>, needs: &Term, links: &[Stated]) -> Result<(), Stop> {
    let (ring, last) = (Vec::from_iter(links.iter().map(|it| it.who)), &links[links.len() - 1]);
    w.cx.note(Note::Deadlocked {
        ring: ring.iter().map(|&it| w.cx.library.roster.name(it)).collect(),
    });
    if w.cx.kept.courtesy().failures < MAX_FAILURES {
        if !refuses_to_negotiate(&w.cx, w.cx.me)? {
            negotiate(w, needs, &ring[1..]);
        }
        return Ok(());
    }
    w.cx.kept.courtesy_mut().failures = 0;
    match last.way_out(w, &ring, true)? {
        Some(way) => concede(&mut w.cx, way, Some(last), &[last.who])?,
        None => despair_of(&mut w.cx, &links[0].want, ring.get(1).copied()),
    }
    Ok(())
}

fn negotiate(w: &mut TeamWalker<'_>, needs: &Term, others: &[AgentId]) {
    let head = word::resolve_work_conflict(needs);
    w.teams.convene(
        &w.cx,
        Site::root(mix(head.fingerprint(), w.memos.pass())),
        &head,
        others,
        None,
    );
    w.cx.walk_again();
}

/// One who is doing nothing will not free what it holds by going on, so there is nothing to weigh.
fn make_way_if_resting(w: &mut TeamWalker<'_>, has_no_need: bool) -> Result<(), Stop> {
    let (mut pleas, mut kept) = (take(&mut w.cx.kept.courtesy_mut().pleas), Vec::new());
    pleas.retain(|it| w.cx.now.since(it.1.sent) < w.cx.settings.link.round_trips(PLEA_LASTS));
    for plea in pleas {
        let need = Stated::all(&w.cx, &plea.1.needs)
            .pop()
            .filter(|it| it.goal.name() != Some(word::through::name()));
        if let Some(need) = need
            && need.is_mine_to_meet(w)?
        {
            kept.push((plea, need));
        }
    }
    let is_resting = has_no_need && w.cx.roles.wants.invested.is_none() && !is_negotiating(w);
    let (now, frames, courtesy) =
        (w.cx.now, w.cx.settings.link.round_trips(RESTING), w.cx.kept.courtesy_mut());
    courtesy.resting_since =
        (is_resting && !kept.is_empty()).then(|| courtesy.resting_since.unwrap_or(now));
    match courtesy.resting_since.map(|since| since + frames) {
        Some(due) if due > now => w.cx.wake_by(due),
        Some(_) => {
            let ((from, _, reason), need) = kept.remove(0);
            w.cx.trail.at.reason = reason;
            let is_willing = !refuses_to_negotiate(&w.cx, from)?;
            match need.way_out(w, &[from], false)?.filter(|_| is_willing) {
                Some(way) => concede(&mut w.cx, way, Some(&need), &[from])?,
                None if has_work(&w.cx) => w.cx.walk_again(),
                None => {
                    let refusal = Content::Plea(Plea::Refusal { want: need.want });
                    w.cx.send(vec![from], w.cx.informing(word::cannot_make_way()), refusal);
                    w.cx.walk_again();
                }
            }
        }
        None => {}
    }
    w.cx.kept.courtesy_mut().pleas = kept.into_iter().map(|it| it.0).collect();
    Ok(())
}

/// Takes a breach of one of the agent's own constraints to those whose doing it may be.
fn mind_breach(w: &mut TeamWalker<'_>, Keep { goal, role, site, .. }: &Keep) -> Result<(), Stop> {
    let cx = &mut w.cx;
    cx.watch(cx.library.program.topics(goal));
    if cx.holds(goal)? {
        cx.kept.courtesy_mut().tolerated.retain(|it| it != goal);
        return Ok(());
    }
    let courtesy = cx.kept.courtesy();
    if courtesy.tolerated.contains(goal) || courtesy.is_stepping_aside() || is_negotiating(w) {
        return Ok(());
    } else if let due = w.cx.kept.courtesy().not_before
        && due > w.cx.now
    {
        w.cx.wake_by(due);
        return Ok(());
    }
    let facts = w.planner(&Scope::root(0)).culprits(goal)?;
    let (cx, team) = (&mut w.cx, w.teams[role.0].team());
    let foreign = Vec::from_iter(
        facts.iter().filter(|it| !is_own(cx, it) && owner_of(cx, it) != Some(cx.me)),
    );
    // What it has done to itself is its plan's business.
    if foreign.is_empty() && !facts.is_empty() {
        return Ok(());
    }
    let is_anyones =
        foreign.iter().any(|it| owner_of(cx, it).is_none() && is_anyones_doing(cx, it));
    let mut others = Group::from_iter(foreign.iter().filter_map(|it| owner_of(cx, it)));
    others.add_all(if is_anyones { &team.members } else { &[] });
    let all = teammates(cx, Some(team))?;
    let others = Vec::from_iter(others.iter().copied().filter(|&it| all.has(it) && !cx.misses(it)));
    let facts = Term::list(facts.iter().cloned());
    cx.while_at(site.at(part::NEED), |cx| {
        cx.proving(
            Ground::Found,
            &term!("\\+", goal),
            &modal::conjoin(facts.items().cloned().collect::<Vec<_>>()),
        )
    });
    let needs = Term::list([word::has_need(
        cx.own_name(),
        word::to_keep(),
        &facts,
        word::unbroken(cx.own_name(), goal, &facts),
    )]);
    let may_talk = !others.is_empty()
        && cx.kept.courtesy().failures < MAX_FAILURES
        && !refuses_to_negotiate(cx, cx.me)?;
    if may_talk
        && worth_arguing(
            cx,
            Some(team),
            OPENING,
            others.len() + 1,
            &word::resolve_work_conflict(&needs),
        )?
    {
        negotiate(w, &needs, &others);
        return Ok(());
    }
    let (need, was_refused) = (
        Stated::all(cx, &needs).remove(0),
        take(&mut cx.kept.courtesy_mut().failures) >= MAX_FAILURES,
    );
    match need.way_out(w, &[], others.is_empty())? {
        Some(way) if !was_refused || mends(w, &way.effects, goal)? => {
            concede(&mut w.cx, way, None, &[])?
        }
        _ if was_refused => {
            let cause = word::clashes_with(w.cx.library.roster.list(&others), goal);
            w.cx.kept.courtesy_mut().doomed.push((*role, cause));
            w.cx.walk_again();
        }
        _ => w.cx.kept.courtesy_mut().tolerated.push(goal.clone()),
    }
    Ok(())
}
