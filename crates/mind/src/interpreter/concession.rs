//! Giving way: the agent pauses its work, steps aside, waits until the others are through, and
//! restores what it undid.

use consa_logic::{Bindings, Place, Stop, Term, Topics, modal};

use super::culprits::is_own;
use super::scope::Scope;
use super::status::Status;
use super::walker::{TeamSteps, Walker};
use crate::context::{Concession, Cx, Need, Site, part};
use crate::explain::{Ground, Note, Reason};
use crate::program::{Logic, word};

/// For how many round trips an agent waits for room to step aside, and an idle one for a way back.
const HEMMED_IN: u32 = 25;
const HOMING: u32 = 50;

/// Carries each of the agent's concessions on. It goes back from one only when no other keeps it aside.
pub(crate) fn give_way<'a>(w: &mut Walker<'a, impl TeamSteps<'a>>) -> Result<(), Stop> {
    for place in (0..w.cx.kept.courtesy().concessions.len()).rev() {
        let all = &w.cx.kept.courtesy().concessions;
        let (mut it, is_last) = (all[place].clone(), place + 1 == all.len());
        let is_kept_aside = !is_last || all.iter().any(|other| other.undone.is_some());
        (w.cx.pass.is_paused, w.cx.doubt) =
            (it.undone.is_none() && is_kept_aside, Default::default());
        w.cx.trail.at.reason = it.reason;
        w.cx.committed_at(it.site, true, |_| Reason::new(Ground::Plan, it.about.clone()));
        let status = take_steps(w, &it)?;
        it.has_stepped = matches!(status, Status::Done);
        let is_over = match (&it.undone, status) {
            (Some(_), Status::Failed(_)) => true,
            (Some(_), Status::Running)
                if it.is_hemmed_in
                    && w.cx.has_waited(
                        it.site.at(part::ESCAPE),
                        w.cx.settings.link.round_trips(HEMMED_IN),
                    ) =>
            {
                true
            }
            (Some(_), _) => are_all_through(w, &it)? && !awaits_its_place(w, &it)?,
            (None, Status::Failed(cause)) => {
                w.cx.note(Note::GaveUp { cause });
                true
            }
            (None, status) => !status.is_running(),
        };
        w.cx.trail.end_stack(it.site.stack);
        let next = if is_over { way_back(w, it)? } else { Some(it) };
        w.cx.kept.courtesy_mut().concessions.splice(place..=place, next);
        w.cx.pass.again |= is_over;
    }
    (w.cx.pass.is_paused, w.cx.doubt) = (false, Default::default());
    Ok(())
}

fn take_steps<'a>(
    w: &mut Walker<'a, impl TeamSteps<'a>>,
    concession: &Concession,
) -> Result<Status, Stop> {
    let scope = Scope::root(concession.site.stack);
    for (number, step) in (0_u64..).zip(&concession.steps) {
        let (site, mut env) = (concession.site.at(number), Bindings::new(step.variables()));
        let status =
            w.once(site, step, &mut env, |w, env| match step.split(word::achieve::name()) {
                Some([goal]) => w.achieve(
                    site,
                    &Logic { term: goal.clone(), place: Place::default() },
                    env,
                    &scope,
                ),
                None => w.perform(site, step, env, &scope),
            })?;
        if !matches!(status, Status::Done) {
            return Ok(status);
        }
    }
    Ok(Status::Done)
}

/// Asks each taker to say when it is through. Those who will not say are given some time.
fn are_all_through<'a>(
    w: &mut Walker<'a, impl TeamSteps<'a>>,
    concession: &Concession,
) -> Result<bool, Stop> {
    let Concession { site, takers, has_stepped, rest, undone, .. } = concession;
    let (scope, mut is_waiting) = (Scope::root(site.stack), false);
    let mut is_unsure = takers.is_empty() && undone.iter().flatten().any(|it| !it.is_empty());
    // The word that it is to give way goes first.
    if !takers.is_empty() && !w.cx.has_waited(site.at(part::COUNT), 1) {
        return Ok(false);
    }
    for (taker, act) in takers {
        let (site, mut env) = (site.at(part::TELL).at(taker.0), Bindings::new(act.variables()));
        let status = w.once(site, act, &mut env, |w, env| w.speak(site, act, None, env, &scope))?;
        is_unsure |= matches!(status, Status::Failed(_));
        is_waiting |= status.is_running();
        if status.is_running() && *has_stepped {
            let (want, holders) =
                (word::through(w.cx.name(*taker)), [*taker].into_iter().collect());
            let (what, goal) = (want.clone(), want.clone());
            w.cx.roles.wants.needs.push(Need { site, want, what, goal, holders, is_guess: false });
        }
    }
    Ok(*has_stepped && !is_waiting && (!is_unsure || w.cx.has_waited(site.at(part::TIMER), *rest)))
}

/// An agent with nothing else to do waits a while for a way back to where it was.
fn awaits_its_place<'a>(
    w: &mut Walker<'a, impl TeamSteps<'a>>,
    aside: &Concession,
) -> Result<bool, Stop> {
    let Some([_, may]) = aside.undone.as_ref().filter(|it| !it[1].is_empty()) else {
        return Ok(false);
    };
    let (goal, is_alone) =
        (modal::conjoin(may.clone()), w.cx.kept.courtesy().concessions.len() == 1);
    w.cx.watch(Topics::BELIEFS);
    Ok(aside.was_idle
        && is_alone
        && w.cx.roles.held.is_empty()
        && w.planner(&Scope::root(aside.site.stack)).way_to(&goal, &[])?.is_none()
        && !w.cx.has_waited(aside.site.at(part::NEED), w.cx.settings.link.round_trips(HOMING)))
}

fn way_back<'a>(
    w: &mut Walker<'a, impl TeamSteps<'a>>,
    aside: Concession,
) -> Result<Option<Concession>, Stop> {
    let Some([must, may]) = aside.undone else { return Ok(None) };
    let (mut steps, site) = (Vec::new(), Site::root(aside.site.at(part::RESUMED).path));
    if !may.is_empty() {
        let place = modal::conjoin(may);
        match w.planner(&Scope::root(site.stack)).way_to(&place, &[])? {
            // No work of its own would bring it back if the way closed.
            Some(_) if aside.was_idle => steps.push(word::achieve(place)),
            way => steps.extend(way.into_iter().flat_map(|it| it.steps)),
        }
    }
    steps.extend((!must.is_empty()).then(|| word::achieve(modal::conjoin(must))));
    let (about, takers) = (word::going_back(), Vec::new());
    Ok(Some(Concession { site, about, steps, takers, undone: None, has_stepped: false, ..aside }))
}

/// The step `get_through(Want)`, which lasts for as long as the agent is still at that.
pub(super) fn get_through(cx: &mut Cx<'_>, want: &Term) -> Result<Status, Stop> {
    (cx.pass.is_social, cx.roles.wants.is_watched) = (true, true);
    let wants = &cx.former_roles.wants;
    let (is_in_hand, is_busy) =
        (wants.in_hand.contains(&want.canonical()), wants.invested.is_some());
    let (is_at_it, matters) = if let Some([constraint, facts]) =
        want.split(word::clear_of_it::name())
    {
        let own = Vec::from_iter(facts.items().filter(|it| is_own(cx, it)));
        let keeps =
            wants.keeps.iter().any(|it| it.keeper == cx.me && it.goal == constraint.canonical());
        let has_work = !wants.in_hand.is_empty() || is_busy;
        let is_using = own.iter().any(|it| cx.holds(it) == Ok(true));
        (
            has_work
                && (is_using
                    || keeps && facts.items().all(|it| !is_about_me(cx, it)) && own.is_empty()),
            constraint,
        )
    } else if let Some([goal]) = want.split(word::waits_until::name()) {
        // What it waited for is there to be taken by its next step.
        (is_in_hand || is_busy && cx.holds(goal)?, goal)
    } else {
        (is_in_hand, want)
    };
    cx.watch(cx.library.program.topics(matters));
    Ok(if is_at_it { Status::Running } else { Status::Done })
}

fn is_about_me(cx: &Cx<'_>, fact: &Term) -> bool {
    modal::atom(fact).0.args().contains(&cx.own_name())
}
