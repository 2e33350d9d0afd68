//! A step of a team's body that one member takes: STAPLE's action with its actor (section 3.1).
//!
//! It is a role with one holder. But its actor takes it up and reports it, where the leader gives
//! other roles out and hears of them.

use consa_logic::{Answer, Bindings, Stop, Term};

use super::judge::judge;
use super::part::play;
use super::rehearse::{TeamWalker, finishes};
use super::tell::{has_told, is_telling, tell_deed, tell_fact};
use crate::context::{Cx, Site, part};
use crate::interpreter::{Finding, Scope, State, Status, aims, find_out, objection};
use crate::program::{AgentId, Callee, Logic, Step, word};
use crate::protocols::hearsay::informant;
use crate::protocols::pwag::report;
use crate::team::joint::doubt::{role_rests_on, wanting};
use crate::team::joint::{Joint, LastWord, Post, Urgency};
use crate::wire::{Cast, Footing, Group};

/// Takes the step, or waits for the teammate who does.
pub(super) fn take_turn(
    w: &mut TeamWalker<'_>,
    mut post: Post,
    actor: &Term,
    scope: &Scope,
) -> Result<Status, Stop> {
    let (id, site, named) = (post.joint, scope.site_of(post.node), post.env.resolve(actor));
    let (replica, is_open) = (&w.teams[id].replica, matches!(named, Term::Var(_)));
    post.holders = match (w.cx.library.roster.id(&named), post.cast(replica)) {
        (Some(who), _) if replica.team.members.contains(&who) => [who].into(),
        _ if !is_open => return Ok(Status::Failed(word::not_in_team(named.canonical()))),
        (_, Some(cast)) => cast.holders.clone(),
        (_, None) => {
            w.teams.reach(&w.cx, scope, site.path, |joint| word::moved_on(joint.head()));
            w.teams.survey.waiting = true;
            if scope.is_real() {
                find_actor(w, &post, scope)?;
            }
            return Ok(Status::Running);
        }
    };
    if let Some(&holder) = post.holders.first() {
        post.env.unify(actor, &w.cx.name(holder));
        // A member who is saying that it will take the step need not announce that too.
        if !is_telling(w, site.at(part::TEST)) {
            w.teams.reach(&w.cx, scope, site.at(holder.0).path, |_| post.describe(&w.cx));
        }
    }
    w.teams.survey.roles.extend(is_open.then(|| post.clone()));
    if !scope.is_real() {
        return Ok(Status::Running);
    } else if let (true, &[holder]) = (is_open, &post.holders[..]) {
        know_actor(&mut w.cx, &post, holder)?;
    }
    if !has_told(w, site.at(part::TEST), scope) {
        return Ok(Status::Running);
    }
    let is_actor = post.holders.contains(&w.cx.me);
    if is_actor {
        consent(w, &post, site)?;
    }
    let is_working = play(w, &post, scope)?;
    w.teams.survey.waiting |= !is_working;
    if !witness(w, &post, site)?
        && let Some(result) = judge(&mut w.cx, &mut w.teams[id], &post, site, is_working)
    {
        let without = role_rests_on(&w.cx, &w.teams[id].replica, &post, &result);
        w.teams[id].record_verdict(&mut w.cx, post.at(), result.clone(), &without);
        if result.is_ok() && is_actor {
            Status::replay(&result, &w.cx.library.node(post.node).variables, &mut post.env);
            let deed = report(&w.cx, post.work(&w.cx), Some(&result));
            let hearers = unseeing(&w.cx, &w.teams[id], &post, w.cx.me)?;
            tell_deed(w, id, site, deed, hearers)?;
        }
    }
    // The next pass finds the step on record.
    Ok(Status::Running)
}

/// Whether the member may go past a step that is on record. A sighting of the deed is used
/// up, so that it cannot stand for the same deed later.
pub(super) fn leave_step(w: &mut TeamWalker<'_>, site: Site, work: Term, scope: &Scope) -> bool {
    if scope.is_real() && w.cx.is_first(site.at(part::NOTE)) {
        w.cx.forget(&word::acted(Term::Var(work.variables()), work));
    }
    has_told(w, site, scope)
}

/// A member who may be a step's unknown actor finds out whether it is, and if so says so.
fn find_actor(w: &mut TeamWalker<'_>, post: &Post, scope: &Scope) -> Result<(), Stop> {
    let (id, site, work) = (post.joint, scope.site_of(post.node).at(part::TEST), post.work(&w.cx));
    let (members, leads) = (w.cx.taking_part(w.teams[id].team()), w.teams[id].is_led_by(&w.cx));
    let mut able = Vec::new();
    for &member in &members {
        able.extend(post.price(&w.cx, member)?.map(|_| member));
    }
    let finding = match able[..] {
        [] | [_] => Finding::Unknown,
        _ if leads || able.contains(&w.cx.me) => {
            let term = word::actor(&work, Term::Var(work.variables()));
            let (env, place) =
                (Bindings::new(term.variables()), w.cx.library.node(post.node).place.clone());
            let last_resort = if leads { Vec::new() } else { w.teams[id].audience(&w.cx) };
            find_out(w, site, &Logic { term, place }, &last_resort, &env, scope)?
        }
        _ => return Ok(()),
    };
    let (cx, joint) = (&mut w.cx, &mut w.teams[id]);
    let (believed, is_told) = match &finding {
        Finding::Open => return Ok(()),
        Finding::So(answer) if !cx.former_roles.reflected.contains(&answer.instance) => {
            (cx.library.roster.id(&answer.instance.args()[1]), informant(cx, answer).is_some())
        }
        _ => (None, false),
    };
    let believed = believed.filter(|who| members.contains(who));
    let Some(actor) =
        believed.map_or_else(|| choose_actor(cx, joint, post, &able), |it| Ok(Some(it)))?
    else {
        return Ok(());
    };
    if actor == cx.me {
        return claim(w, post, is_told, scope.site_of(post.node));
    }
    cx.roles.watched.push(actor);
    if leads && cx.has_waited(site.at(part::TIMER), joint.patience(cx).div_ceil(4)) {
        // The actor has not asked, so it is told.
        cast_actor(cx, joint, post, actor);
        joint.leave_behind(cx);
        joint.news.announce(word::actor(work, cx.name(actor)), Urgency::Owed);
    }
    Ok(())
}

/// The actor when nobody is believed to be it: the only member who may be able, or else the
/// leader's choice. Whoever asks the agent is told that.
fn choose_actor(
    cx: &mut Cx<'_>,
    joint: &mut Joint,
    post: &Post,
    able: &[AgentId],
) -> Result<Option<AgentId>, Stop> {
    let work = post.work(cx);
    let chosen = match able {
        &[only] => only,
        _ if !joint.is_led_by(cx) => return Ok(None),
        [] => {
            let without = wanting(cx, &joint.replica);
            joint.record_verdict(cx, post.at(), Err(word::nobody_can(work)), &without);
            return Ok(None);
        }
        _ => {
            let can = |who| cx.holds(&word::can(cx.name(who), &work)) == Ok(true);
            let is_actor = |who, fact: &Term| {
                fact.split(word::actor::name()).is_some_and(|[_, it]| *it == cx.name(who))
            };
            let is_busy = |who| cx.roles.reflected.iter().any(|fact| is_actor(who, fact));
            *able.iter().min_by_key(|&&who| (!can(who), is_busy(who))).expect("some are able")
        }
    };
    know_actor(cx, post, chosen).map(|()| Some(chosen))
}

/// Believes who the actor is for as long as the step lasts, if it did not already.
fn know_actor(cx: &mut Cx<'_>, post: &Post, actor: AgentId) -> Result<(), Stop> {
    let fact = word::actor(post.work(cx), cx.name(actor));
    if cx.former_roles.reflected.contains(&fact) || !cx.holds(&fact)? {
        cx.reflect(fact);
    }
    Ok(())
}

fn cast_actor(cx: &mut Cx<'_>, joint: &mut Joint, post: &Post, actor: AgentId) {
    let cast = Cast::new(joint.first_ballot(cx), [actor].into());
    joint.replica.progress.set_cast(post.at(), Footing::Firm, cast);
    cx.walk_again();
}

/// Takes the step on. A member who was told to agrees. One who worked it out says so, and
/// waits for the others to confirm, in case one of them has done the same.
fn claim(w: &mut TeamWalker<'_>, post: &Post, is_told: bool, site: Site) -> Result<(), Stop> {
    let (id, me) = (post.joint, w.cx.me);
    // Questions that wait in this turn are answered first, and those who asked are not told twice.
    if w.cx.is_first(site.at(part::TEST).at(part::COUNT)) {
        w.cx.walk_again();
        return Ok(());
    }
    cast_actor(&mut w.cx, &mut w.teams[id], post, me);
    if !consent(w, post, site)? {
        return Ok(());
    }
    let (cx, joint) = (&mut w.cx, &w.teams[id]);
    if is_told {
        joint.remark(cx, word::pwag(cx.own_name(), post.work(cx)));
    } else {
        let (fact, mut hearers) = (word::actor(post.work(cx), cx.own_name()), joint.audience(cx));
        hearers.retain(|&who| cx.holds(&word::bel(cx.name(who), &fact)) != Ok(true));
        tell_fact(w, id, site.at(part::TEST), fact, None, hearers);
    }
    Ok(())
}

/// Whether the actor will take its step. It decides once, and says so if it will not.
fn consent(w: &mut TeamWalker<'_>, post: &Post, site: Site) -> Result<bool, Stop> {
    let (id, me, decided) = (post.joint, w.cx.me, site.at(part::ESCAPE));
    if w.memos.recall(decided).is_some() || post.part(&w.teams[id].replica, me).is_some() {
        return Ok(true);
    }
    w.memos.remember(decided, State::Noted);
    let (work, leader) = (post.work(&w.cx), w.teams[id].leader());
    let Some(reason) = objection(w, leader, &work, &aims(&w.cx, &work), site.stack)? else {
        return Ok(true);
    };
    w.teams[id].replica.progress.set_part(me, post.at(), Footing::Firm, Err(reason.clone()));
    w.memos.remember(site.at(part::REPORT), State::Reported(leader));
    let news = word::refused(w.cx.own_name(), work, reason);
    w.teams[id].remark(&mut w.cx, news);
    Ok(false)
}

/// The teammates, apart from the actor, who are not believed to see it take this step.
fn unseeing(cx: &Cx<'_>, joint: &Joint, post: &Post, actor: AgentId) -> Result<Vec<AgentId>, Stop> {
    let (does, callees) =
        (&cx.library.node(post.role(cx).does).step, cx.library.callees(&post.work(cx)));
    let (is_visible, mut unseeing) =
        (matches!((does, callees), (Step::Do(_), [Callee::Action(_)])), Vec::new());
    for member in joint.audience(cx) {
        if member != actor && !(is_visible && watches(cx, member, actor)?) {
            unseeing.push(member);
        }
    }
    Ok(unseeing)
}

fn watches(cx: &Cx<'_>, watcher: AgentId, actor: AgentId) -> Result<bool, Stop> {
    cx.holds(&word::watches(cx.name(watcher), cx.name(actor)))
}

/// Whether the member has put a teammate's step on record because it saw it done. Unless it
/// is believed to watch, it leaves the report to the actor for a time, and then makes it.
fn witness(w: &mut TeamWalker<'_>, post: &Post, site: Site) -> Result<bool, Stop> {
    let (id, cx) = (post.joint, &mut w.cx);
    let (joint, node) = (&mut w.teams[id], cx.library.node(post.node));
    let Some(&actor) = post.holders.first().filter(|&&actor| actor != cx.me) else {
        return Ok(false);
    };
    let sighting =
        Logic { term: word::acted(cx.name(actor), &post.role(cx).name), place: node.place.clone() };
    let Some(Answer { instance, .. }) = cx.trigger(site.at(part::TRIGGER), &sighting, &post.env)?
    else {
        return Ok(false);
    };
    let is_watching = watches(cx, cx.me, actor)?;
    if !is_watching
        && !cx.misses(actor)
        && !cx.has_waited(site.at(part::COUNT), joint.patience(cx) / 2)
    {
        return Ok(false);
    }
    let mut env = post.env.clone();
    env.unify_foreign(&sighting.term, &instance);
    joint.record_verdict(
        cx,
        post.at(),
        Ok(env.resolve(&node.variables).canonical()),
        &Group::default(),
    );
    let deed = Term::new(word::done::name(), instance.args().iter().cloned());
    if !is_watching {
        let hearers = joint.audience(cx);
        tell_deed(w, id, site, deed, hearers)?;
    } else if unseeing(cx, joint, post, actor)?.is_empty() && finishes(w, id)? {
        w.teams[id].ending.last_word = Some(Box::new(LastWord::Seen(deed)));
    }
    Ok(true)
}
