//! The negotiation over a conflict between members' work: the prelude's `resolve_role_conflict/1`.
//!
//! Each party answers the call with what it could do and at what cost, which only it knows. The
//! leader takes the cheapest offers that will do, and its announcement of the end says whose they are.

use consa_logic::{Key, Stop, Term, term};
use itertools::Itertools;

use super::rehearse::{TeamWalker, is_critical};
use super::trade::{could_trade, trade_roles};
use super::yielding::{Stated, concede, describe, has_work};
use crate::context::{Cx, backed_off, jitter, part};
use crate::interpreter::Scope;
use crate::program::{AgentId, Outcome, mix, word};
use crate::team::joint::Joint;
use crate::wire::JointId;

/// After this many negotiations in a row have come to nothing, their leader does what it can alone.
pub(super) const MAX_FAILURES: u32 = 3;
/// One who has given way this often in the same roles is spared, if nobody has been at it longer.
const WEARY: u32 = 3;
/// For how many round trips a teammate who could not make way is not counted on to.
const IMMOVABLE: u32 = 100;
/// Up to this many offers, every choice of them is tried.
const MAX_OFFERS: usize = 8;
/// What a role weighs, over the frames of work in hand, if its plan fails with it.
const CRITICAL: f64 = 1e9;

/// A `standpoint/3`.
struct Party {
    who: AgentId,
    /// What it would cost to fail its role. It is 0 with work but no role, and less with no work.
    stake: f64,
    offer: Term,
}

/// A `could_yield/4`.
struct Offer {
    who: AgentId,
    cost: f64,
    effects: Vec<Term>,
    weary_since: Option<i64>,
}

pub(super) fn is_over_work(joint: &Joint) -> bool {
    Key::of(joint.head()) == Some(word::resolve_work_conflict::key())
}

pub(super) fn is_negotiating(w: &TeamWalker<'_>) -> bool {
    w.teams.iter().any(is_over_work)
}

pub(super) fn refuses_to_negotiate(cx: &Cx<'_>, asker: AgentId) -> Result<bool, Stop> {
    let call = word::jointly(word::resolve_work_conflict(term!("[]")));
    Ok(cx.holds(&word::busy(cx.own_name()))?
        || asker != cx.me && cx.holds(&word::declines(cx.own_name(), cx.name(asker), call))?)
}

/// An offer is made in one negotiation at a time. Says whether another must first end, and if so whether it
/// has the better claim, so that this one is refused.
pub(super) fn rival_of(w: &TeamWalker<'_>, id: JointId) -> Option<bool> {
    let rivals =
        w.teams.iter().filter(|it| it.id() != id && is_over_work(it) && it.start.is_committed);
    rivals.map(|it| !it.has_ended() && (it.leader(), it.id()) < (w.teams[id].leader(), id)).max()
}

/// A step is to fail, unless it has a way that does not wait for the `holder`.
pub(super) fn despair_of(cx: &mut Cx<'_>, want: &Term, holder: Option<AgentId>) {
    let needs = cx.roles.wants.needs.iter().chain(&cx.former_roles.wants.needs);
    let Some(is_guess) = needs.filter(|it| it.want == *want).map(|it| it.is_guess).next() else {
        return;
    };
    let (until, courtesy) =
        (cx.now + cx.settings.link.round_trips(IMMOVABLE), cx.kept.courtesy_mut());
    courtesy.immovable.extend(holder.map(|it| (it, until)));
    courtesy.hopeless.extend((is_guess || holder.is_none()).then(|| want.clone()));
    cx.walk_again();
}

/// The need that is the agent's to meet: a breach, or that of the one before it in the ring.
fn own_task(cx: &Cx<'_>, needs: &[Stated]) -> Option<Stated> {
    let place = needs.iter().position(|it| it.who == cx.me).unwrap_or_default();
    needs.get((place + needs.len()).checked_sub(1)? % needs.len().max(1)).cloned()
}

fn needs_in(w: &TeamWalker<'_>, id: JointId) -> Vec<Stated> {
    Stated::all(&w.cx, &w.teams[id].head().args()[0])
}

/// Where the agent stands in a negotiation.
pub(super) fn standpoint(w: &mut TeamWalker<'_>, id: JointId) -> Result<Term, Stop> {
    let (needs, parties) = (needs_in(w, id), w.teams[id].team().members.clone());
    let (wants, role) =
        (&w.cx.former_roles.wants, w.cx.former_roles.held.first().map(|it| (it.joint, it.node)));
    let is_waiting =
        |need: &Stated| need.is_breach() || wants.needs.iter().any(|it| it.want == need.want);
    let is_current = needs.iter().filter(|it| it.who == w.cx.me).all(is_waiting);
    let invested = f64::from(wants.invested.unwrap_or_default());
    let stake = match role.filter(|it| w.teams.find(it.0).is_some_and(|it| !it.has_ended())) {
        Some((joint, node)) => {
            1.0 + invested + if is_critical(w, joint, node)? { CRITICAL } else { 0.0 }
        }
        None => f64::from(has_work(&w.cx)) - 1.0,
    };
    let offer = match own_task(&w.cx, &needs) {
        _ if w.cx.kept.courtesy().is_stepping_aside()
            && w.cx.former_roles.wants.needs.is_empty() =>
        {
            word::stepping_aside()
        }
        Some(task) if is_current && task.is_mine_to_meet(w)? => {
            match task.way_out(w, &parties, false)? {
                Some(way) => {
                    let (times, since, _) = w.cx.kept.courtesy().streak;
                    let since = if times >= WEARY { since.0.into() } else { term!("[]") };
                    let effects = Term::list(
                        way.effects.iter().filter(|it| it.is_ground()).cloned().collect_vec(),
                    );
                    word::could_yield(describe(&w.cx, &way), way.cost + invested, effects, since)
                }
                None if could_trade(w, &task)? => word::could_trade(),
                None => word::unable(),
            }
        }
        _ => word::bystander(),
    };
    let fact = word::standpoint(w.cx.own_name(), stake, offer);
    Ok(fact.map_variables(&mut |_| word::something()))
}

/// The leader's step, once all have answered.
pub(super) fn settle(w: &mut TeamWalker<'_>, id: JointId) -> Result<(), Stop> {
    let (needs, own) = (needs_in(w, id), standpoint(w, id)?);
    let read = |fact: &Term| {
        let [who, stake, offer] = fact.split(word::standpoint::name())?;
        Some(Party {
            who: w.cx.library.roster.id(who)?,
            stake: stake.as_f64()?,
            offer: offer.clone(),
        })
    };
    let mut parties = w.teams[id].rare().offers.iter().chain([&own]).filter_map(read).collect_vec();
    // Of equals, the later agent gives way.
    parties.sort_by_key(|it| std::cmp::Reverse(it.who));
    let end = choose(w, &needs, parties)?;
    let env = w.teams[id].bindings(&w.cx);
    w.teams[id].end(&mut w.cx, end, &[], &env)
}

fn choose(
    w: &mut TeamWalker<'_>,
    needs: &[Stated],
    mut parties: Vec<Party>,
) -> Result<(Outcome, Term), Stop> {
    let breach = needs.first().filter(|it| it.is_breach()).and_then(|it| it.breach(&w.cx));
    let is_moot = match &breach {
        Some((_, constraint, _)) => w.cx.holds(constraint)?,
        None => parties.iter().any(|it| it.offer == word::bystander()),
    };
    if is_moot || parties.iter().any(|it| it.offer == word::stepping_aside()) {
        return Ok((Outcome::Irrelevant, word::not_needed()));
    }
    parties.retain(|it| it.offer != word::bystander());
    if parties.len() < 2 {
        return Ok((Outcome::Irrelevant, word::bystander()));
    }
    let read = |Party { who, offer, .. }: &Party| {
        let [_, cost, effects, since] = offer.split(word::could_yield::name())?;
        Some(Offer {
            who: *who,
            cost: cost.as_f64()?,
            effects: effects.items().cloned().collect(),
            weary_since: since.as_i64(),
        })
    };
    let offers = parties.iter().filter_map(read).collect_vec();
    let names = |w: &TeamWalker<'_>, agents: Vec<AgentId>| w.cx.library.roster.list(&agents);
    if let Some(givers) = cheapest_that_do(w, &offers, breach.map(|it| it.1))? {
        if needs[0].is_breach() {
            // It lasts until they have taken their steps, which is half of what they reckoned.
            let chosen = offers.iter().filter(|it| givers.contains(&it.who));
            let frames = chosen.map(|it| it.cost / 2.0).fold(0.0, f64::max) as u32;
            let most = w.cx.settings.link.round_trips(IMMOVABLE);
            w.cx.kept.courtesy_mut().not_before = w.cx.now + frames.min(most);
        }
        let takers = parties.iter().rev().filter(|it| it.stake >= 0.0 && !givers.contains(&it.who));
        let takers = match needs.iter().position(|it| !it.is_breach() && it.who == givers[0]) {
            Some(place) => vec![needs[(place + needs.len() - 1) % needs.len()].who],
            None => takers.map(|it| it.who).collect(),
        };
        return Ok((Outcome::Achieved, word::settlement(names(w, givers), names(w, takers))));
    }
    let ring = needs.iter().map(|it| it.who).collect_vec();
    if parties.iter().all(|it| it.offer == word::could_trade()) && trade_roles(w, needs)? {
        return Ok((Outcome::Achieved, word::roles_traded(names(w, ring))));
    }
    if ring.len() == 1 && parties.iter().all(|it| it.who == w.cx.me || it.stake < 0.0) {
        return Ok((Outcome::Irrelevant, word::bystander()));
    }
    let may_fail = |it: &&Party| it.stake > 0.0 || ring.len() > 1;
    let loser = parties.iter().filter(may_fail).min_by(|a, b| a.stake.total_cmp(&b.stake));
    Ok((Outcome::Unachievable, word::no_way_for(w.cx.name(loser.map_or(w.cx.me, |it| it.who)))))
}

/// Whose offers to take. Any one breaks a ring, but a `constraint` may need several.
fn cheapest_that_do(
    w: &mut TeamWalker<'_>,
    offers: &[Offer],
    constraint: Option<Term>,
) -> Result<Option<Vec<AgentId>>, Stop> {
    let spared =
        offers.iter().filter_map(|it| Some((it.weary_since?, it.who))).min().map(|it| it.1);
    let mut choices = match offers.len() {
        _ if constraint.is_none() => offers.iter().map(|it| vec![it]).collect_vec(),
        0..=MAX_OFFERS => offers.iter().powerset().skip(1).collect(),
        // Each alone, and the cheapest few with and without the keeper.
        count => {
            let all = offers.iter().sorted_by(|a, b| a.cost.total_cmp(&b.cost)).collect_vec();
            let others = all.iter().copied().filter(|it| it.who != w.cx.me).collect_vec();
            let few = (2..=count)
                .flat_map(|n| [&all, &others].map(|it| it.iter().copied().take(n).collect()));
            offers.iter().map(|it| vec![it]).chain(few).collect()
        }
    };
    let rank = |choice: &[&Offer]| {
        (
            choice.iter().any(|it| Some(it.who) == spared),
            choice.iter().map(|it| it.cost).sum::<f64>(),
        )
    };
    choices.sort_by(|a, b| rank(a).0.cmp(&rank(b).0).then(rank(a).1.total_cmp(&rank(b).1)));
    for choice in choices {
        let is_stated = choice.iter().any(|it| it.effects.is_empty());
        let effects = choice.iter().flat_map(|it| it.effects.clone()).collect_vec();
        if is_stated || constraint.as_ref().map_or(Ok(true), |goal| mends(w, &effects, goal))? {
            return Ok(Some(choice.iter().rev().map(|it| it.who).collect()));
        }
    }
    Ok(None)
}

/// Whether a goal would hold after some effects. A remedy that the world states lists none, and is taken at its word.
pub(super) fn mends(w: &mut TeamWalker<'_>, effects: &[Term], goal: &Term) -> Result<bool, Stop> {
    w.planner(&Scope::root(0)).imagining(|it| {
        it.suppose(effects);
        Ok(effects.is_empty() || it.cx.holds(goal)?)
    })
}

/// A party does what the end of the negotiation asks of it, as soon as it hears that.
pub(super) fn abide(w: &mut TeamWalker<'_>, id: JointId) -> Result<(), Stop> {
    let joint = &w.teams[id];
    let Some(end) = joint.replica.stage.end().filter(|_| is_over_work(joint)).cloned() else {
        return Ok(());
    };
    if !w.cx.is_first(joint.site().at(part::NEED)) {
        return Ok(());
    }
    let (is_leader, parties, needs) =
        (joint.is_led_by(&w.cx), joint.team().members.clone(), needs_in(w, id));
    let Some(task) = own_task(&w.cx, &needs) else { return Ok(()) };
    let (me, named) = (w.cx.me, |it: &Term| w.cx.library.roster.group(it).unwrap_or_default());
    let is_loser = end.cause == word::no_way_for(w.cx.own_name());
    let has_failed =
        end.outcome == Outcome::Unachievable && end.cause.name() != Some(word::no_way_for::name());
    if let Some([givers, takers]) = end.cause.split(word::settlement::name()) {
        let (is_giver, takers) = (named(givers).contains(&me), named(takers));
        if is_giver && let Some(way) = task.way_out(w, &parties, false)? {
            concede(&mut w.cx, way, Some(&task), &takers)?;
        }
    } else if let Some((keeper, constraint, _)) = task.breach(&w.cx).filter(|_| task.is_breach()) {
        let kept =
            w.cx.former_roles
                .wants
                .keeps
                .iter()
                .find(|it| it.keeper == me && it.goal == constraint);
        let role =
            kept.map(|it| it.role).or(w.cx.former_roles.held.first().map(|it| (it.joint, it.node)));
        if is_loser {
            let others = parties.iter().copied().filter(|&it| it != me).collect_vec();
            let cause = word::clashes_with(w.cx.library.roster.list(&others), &constraint);
            w.cx.kept.courtesy_mut().doomed.extend(role.map(|it| (it, cause)));
            w.cx.walk_again();
        } else if keeper == me && end.cause == word::bystander() {
            match task.way_out(w, &[], true)? {
                Some(way) => concede(&mut w.cx, way, None, &[])?,
                None => w.cx.kept.courtesy_mut().tolerated.push(constraint),
            }
        }
    } else if let Some(place) = needs.iter().position(|it| it.who == me).filter(|_| is_loser) {
        despair_of(&mut w.cx, &needs[place].want, Some(needs[(place + 1) % needs.len()].who));
    }
    let (now, round_trip, courtesy) =
        (w.cx.now, w.cx.settings.link.round_trips(1), w.cx.kept.courtesy_mut());
    courtesy.failures = if has_failed { courtesy.failures + u32::from(is_leader) } else { 0 };
    // Unequal waits keep two leaders from calling on each other in step for ever.
    let wait = backed_off(2 * round_trip, courtesy.failures.into(), 4);
    let luck = jitter(mix(me.0.into(), now.0.into()), wait);
    courtesy.not_before = courtesy.not_before.max(now + wait + luck);
    Ok(())
}
