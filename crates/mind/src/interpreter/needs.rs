//! Steps that wait for teammates: for what one holds, or so as not to breach a role constraint.

use consa_logic::{Bindings, Stop, Term, Topics, modal};

use super::culprits::{is_anyones_doing, is_own, owner_of};
use super::planner::{Planner, thing_in};
use super::scope::Scope;
use super::status::Status;
use super::walker::{TeamSteps, Walker};
use super::way::{Means, effects_of};
use crate::context::{Cx, Keep, Need, Site, part};
use crate::program::{AgentId, matter_of, word};
use crate::wire::{Group, Team};

/// How many round trips a step waits for a teammate who is lost, and for one who only does not answer.
const FOR_THE_LOST: u32 = 20;
const FOR_THE_SILENT: u32 = 100;

/// Lists a goal, a wait or an action among those in hand.
#[inline]
pub(super) fn note_want(cx: &mut Cx<'_>, want: impl FnOnce() -> Term) {
    if cx.library.holds.is_any() && !cx.pass.is_paused {
        cx.pass.is_social = true;
        cx.roles.wants.in_hand.push(want());
    }
}

/// Notes that something is under way which will end by itself, and would have to be begun again if it `is_work`.
#[inline]
pub(super) fn note_busy(cx: &mut Cx<'_>, site: Site, is_work: bool) {
    if cx.library.holds.is_any() && !cx.pass.is_paused {
        let frames = if is_work { cx.age_of(site.at(part::NEED)) } else { 0 };
        cx.pass.is_social = true;
        *cx.roles.wants.invested.get_or_insert(0) += frames;
    }
}

/// The others in a plan's team, and in each team that the world puts the agent in.
pub(crate) fn teammates(cx: &Cx<'_>, team: Option<&Team>) -> Result<Group, Stop> {
    let (team_name, other) = (Term::Var(0), Term::Var(1));
    let goal = modal::conjoin([
        word::in_team(cx.own_name(), &team_name),
        word::in_team(&other, &team_name),
    ]);
    let answers = cx.reasoner().all(&other, &goal)?;
    let named = answers.iter().filter_map(|it| cx.library.roster.id(&it.instance));
    Ok(named
        .chain(team.iter().flat_map(|it| it.members.iter().copied()))
        .filter(|&it| it != cx.me)
        .collect())
}

/// If teammates keep a goal from holding, or with `by_route` from being reached: how the step stands that `want`s it.
pub(super) fn await_holders<'a>(
    w: &mut Walker<'a, impl TeamSteps<'a>>,
    (site, want): (Site, Term),
    (goal, by_route): (&Term, bool),
    scope: &Scope,
) -> Result<Option<Status>, Stop> {
    if w.cx.library.holds.releases.is_empty() || w.cx.pass.is_paused {
        return Ok(None);
    }
    let all = teammates(&w.cx, w.team(scope))?;
    if all.is_empty() {
        return Ok(None);
    }
    w.cx.watch(Topics::BELIEFS);
    let is_at_hand =
        |cx: &Cx<'_>, it| !cx.misses(it) && !cx.kept.courtesy().is_immovable(it, cx.now);
    let found =
        w.planner(scope).obstruction((goal, by_route), &|_, it| all.has(it), &is_at_hand)?;
    let Some(found) = found else { return Ok(None) };
    let what =
        thing_in(&w.cx, &found.unmet).map_or_else(|| word::to_see(&found.unmet), word::to_have);
    let is_guess = found.holders.is_empty();
    let (goal, holders) =
        (Term::list(found.conditions), if is_guess { all } else { found.holders });
    Ok(Some(wait_on(&mut w.cx, Need { site, want, what, goal, holders, is_guess })))
}

/// An action waits for what the agent has given up, or for room to step aside, where otherwise it would be tried in vain.
pub(super) fn await_forgone<'a>(
    w: &mut Walker<'a, impl TeamSteps<'a>>,
    (site, call): (Site, &Term),
    requires: &Term,
    scope: &Scope,
) -> Result<Option<Status>, Stop> {
    let is_needed = |fact: &Term| {
        requires.subterms().any(|it| it.name() == fact.name() && Bindings::can_unify(it, fact))
    };
    let courtesy = w.cx.kept.courtesy();
    let aside =
        courtesy.concessions.iter().find(|it| it.site.stack == site.stack && it.undone.is_some());
    if !aside.map_or_else(|| courtesy.forgone.iter().any(is_needed), |it| it.is_hemmed_in)
        || w.cx.holds(requires)?
    {
        return Ok(None);
    }
    note_want(&mut w.cx, || call.canonical());
    await_holders(w, (site, call.canonical()), (&requires.canonical(), true), scope)
}

/// Whether an action would take what is being freed for a teammate.
pub(super) fn would_jump_in<'a>(
    w: &mut Walker<'a, impl TeamSteps<'a>>,
    call: &Term,
    scope: &Scope,
) -> Result<bool, Stop> {
    for (condition, until) in w.cx.kept.courtesy().promised.clone() {
        let effects = effects_of(&w.cx, call)?;
        let is_taken = |it: &mut Planner<'_, '_>| {
            it.suppose(&effects);
            it.cx.holds(&condition).map(|holds| !holds)
        };
        if w.cx.now < until
            && w.cx.holds(&condition) == Ok(true)
            && w.planner(scope).imagining(is_taken)?
        {
            w.cx.wake_by(until);
            w.cx.watch(w.cx.library.program.topics(&condition));
            return Ok(true);
        }
    }
    Ok(false)
}

/// If an action would breach a role constraint, and not by the agent's own doing alone: how its step stands.
pub(super) fn foresee<'a>(
    w: &mut Walker<'a, impl TeamSteps<'a>>,
    site: Site,
    call: &Term,
    scope: &Scope,
) -> Result<Option<Status>, Stop> {
    let (library, cx) = (w.cx.library, &mut w.cx);
    let means = library.callees(call).first().and_then(|&it| Means::of(library, it));
    let mut changed = means.iter().flat_map(|it| it.effects).filter_map(matter_of);
    if !changed.any(|key| library.holds.guarded.contains(&key)) {
        return Ok(None);
    }
    // The roles that come later in the pass are known from the one before.
    let keeps = [cx.roles.wants.keeps.clone(), cx.former_roles.wants.keeps.clone()].concat();
    let effects = effects_of(cx, call)?;
    for Keep { keeper, goal, .. } in keeps {
        w.cx.watch(library.program.topics(&goal));
        let held = w.cx.holds(&goal)?;
        let facts = w.planner(scope).imagining(|it| {
            it.suppose(&effects);
            (!it.cx.holds(&goal)?).then(|| it.culprits(&goal)).transpose()
        })?;
        let Some(facts) = facts.filter(|facts| held || effects.iter().any(|it| facts.contains(it)))
        else {
            continue;
        };
        let foreign =
            Vec::from_iter(facts.iter().filter(|it| !effects.contains(it) && !is_own(&w.cx, it)));
        let owners = foreign.iter().map(|it| owner_of(&w.cx, it)).chain([Some(keeper)]);
        let owners = Vec::from_iter(owners.filter(|&it| it != Some(w.cx.me)));
        if owners.is_empty() {
            continue;
        }
        let all = teammates(&w.cx, w.team(scope))?;
        let is_guess =
            foreign.iter().any(|it| owner_of(&w.cx, it).is_none() && is_anyones_doing(&w.cx, it));
        let named = owners.into_iter().flatten().filter(|&it| all.has(it) || it == keeper);
        let holders = if is_guess { all.clone() } else { named.collect() };
        let (want, goal) =
            (call.canonical(), word::unbroken(w.cx.name(keeper), goal, Term::list(facts)));
        let need = Need { site, what: word::to_do(&want), want, goal, holders, is_guess };
        return Ok(Some(wait_on(&mut w.cx, need)));
    }
    Ok(None)
}

/// Remembers what an action has brought about that a constraint reads, unless the fact itself says whose it is.
pub(super) fn note_deeds(cx: &mut Cx<'_>, done: &Term) -> Result<(), Stop> {
    if cx.library.holds.guarded.is_empty() {
        return Ok(());
    }
    let is_deed = |it: &Term| {
        matter_of(it).is_some_and(|key| cx.library.holds.guarded.contains(&key))
            && owner_of(cx, it).is_none()
            && it.is_ground()
            && cx.holds(it) == Ok(true)
    };
    let mut deeds = [cx.kept.courtesy().deeds.clone(), effects_of(cx, done)?].concat();
    deeds.retain(is_deed);
    deeds.sort();
    deeds.dedup();
    cx.kept.courtesy_mut().deeds = deeds;
    Ok(())
}

/// Lists a need. The step fails if those in its way cannot make way, or have long been missing.
fn wait_on(cx: &mut Cx<'_>, need: Need) -> Status {
    let Need { site, want, what, holders, is_guess, .. } = &need;
    let (courtesy, link) = (cx.kept.courtesy(), &cx.settings.link);
    let failure = |cx: &Cx<'_>, whom: &[AgentId]| {
        Status::Failed(word::in_the_way(cx.library.roster.list(whom), what))
    };
    let fixed =
        Vec::from_iter(holders.iter().copied().filter(|&it| courtesy.is_immovable(it, cx.now)));
    if courtesy.hopeless.contains(want) || !is_guess && !fixed.is_empty() {
        return failure(cx, if fixed.is_empty() { holders } else { &fixed });
    }
    let missing = Vec::from_iter(holders.iter().copied().filter(|&it| cx.misses(it)));
    let (silent, claimed_at) =
        (cx.silent_among(holders), courtesy.claimed_at.0 * u32::from(*is_guess));
    let patience = link.round_trips(if silent.is_empty() && !is_guess {
        FOR_THE_LOST
    } else {
        FOR_THE_SILENT
    });
    if !missing.is_empty()
        && cx.has_waited(site.at(part::NEED).at(claimed_at).at(patience), patience)
    {
        cx.doubt.own.add_all(&silent);
        return failure(cx, &missing);
    }
    cx.pass.is_social = true;
    cx.note_wait_on(if *is_guess { &[] } else { holders }, |_| word::making_way(what));
    cx.roles.wants.needs.extend((!holders.is_empty()).then_some(need));
    Status::Running
}
