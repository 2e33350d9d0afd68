//! What a member can do about a teammate's need, and setting out to do it.

use consa_logic::{Stop, Term};

use super::rehearse::TeamWalker;
use crate::context::{Concession, Cx, Site, backed_off, jitter};
use crate::explain::Note;
use crate::interpreter::{Scope, WayOut, is_own, teammates, thing_in};
use crate::program::{AgentId, mix, word};
use crate::wire::{Content, Plea};

/// How many round trips an agent stays aside, if nobody will say when it is through.
const REST: u32 = 5;

/// A `has_need/4`, from a plea or from the head of a negotiation.
#[derive(Clone)]
pub(super) struct Stated {
    pub(super) who: AgentId,
    pub(super) want: Term,
    pub(super) what: Term,
    pub(super) goal: Term,
}

/// A constraint's keeper, the constraint, and the facts that breach it.
pub(super) type Breach = (AgentId, Term, Vec<Term>);

impl Stated {
    pub(super) fn all(cx: &Cx<'_>, list: &Term) -> Vec<Self> {
        let read = |need: &Term| {
            let [who, want, what, goal] =
                need.split(word::has_need::name())?.each_ref().map(Term::canonical);
            Some(Self { who: cx.library.roster.id(&who)?, want, what, goal })
        };
        list.items().filter_map(read).collect()
    }

    pub(super) fn breach(&self, cx: &Cx<'_>) -> Option<Breach> {
        let [keeper, constraint, facts] = self.goal.split(word::unbroken::name())?;
        let facts = facts.items().filter(|it| it.is_ground()).cloned().collect();
        Some((cx.library.roster.id(keeper)?, constraint.canonical(), facts))
    }

    /// Whether it is of a constraint that is breached already, and not of a step that waits.
    pub(super) fn is_breach(&self) -> bool {
        self.want == word::to_keep()
    }

    fn conditions(&self) -> Vec<Term> {
        self.goal.items().map(Term::canonical).collect()
    }

    /// Whether the agent has a hand in it.
    pub(super) fn is_mine_to_meet(&self, w: &mut TeamWalker<'_>) -> Result<bool, Stop> {
        let cx = &w.cx;
        if let Some((keeper, constraint, facts)) = self.breach(cx) {
            let mut keeps = cx.roles.wants.keeps.iter().chain(&cx.former_roles.wants.keeps);
            return Ok(keeper == cx.me
                && keeps.any(|it| it.keeper == cx.me && it.goal == constraint)
                || facts.iter().any(|it| is_own(cx, it) && cx.holds(it) == Ok(true)));
        }
        Ok(self.goal == word::through(cx.own_name())
            || !w.planner(&Scope::root(0)).kept_by_me(&self.conditions())?.0.is_empty())
    }

    /// How the agent would meet it. If it is `on_its_own`, it may undo what is nobody's.
    pub(super) fn way_out(
        &self,
        w: &mut TeamWalker<'_>,
        parties: &[AgentId],
        on_its_own: bool,
    ) -> Result<Option<WayOut>, Stop> {
        let (breach, mut planner) = (self.breach(&w.cx), w.planner(&Scope::root(0)));
        match breach {
            Some((keeper, constraint, facts)) => {
                planner.way_to_mend((keeper, &constraint, &facts), on_its_own)
            }
            None => planner.way_to_allow(&self.conditions(), parties),
        }
    }
}

/// Whether the agent has any work in hand.
pub(super) fn has_work(cx: &Cx<'_>) -> bool {
    [&*cx.roles, &cx.former_roles].iter().any(|it| {
        !it.held.is_empty() || !it.wants.in_hand.is_empty() || it.wants.invested.is_some()
    }) || cx.kept.is_giving_way()
}

/// A remedy, as it is spoken of.
pub(super) fn describe(cx: &Cx<'_>, way: &WayOut) -> Term {
    let things = Option::<Vec<Term>>::from_iter(
        way.undone[0].iter().map(|it| thing_in(cx, it).map(word::to_have)),
    );
    match things.filter(|it| !it.is_empty() && way.undone[1].is_empty()) {
        Some(things) => word::giving_up(Term::list(things)),
        None => Term::list(way.steps.clone()),
    }
}

/// Pauses the agent's work to meet a need, for the sake of the `takers`.
pub(super) fn concede(
    cx: &mut Cx<'_>,
    way: WayOut,
    need: Option<&Stated>,
    takers: &[AgentId],
) -> Result<(), Stop> {
    if let Some(need) = need.filter(|it| it.goal.as_list().is_some()) {
        promise(cx, need, &way)?;
    }
    let (how, is_working) = (describe(cx, &way), has_work(cx));
    let needs = cx.roles.wants.needs.iter().chain(&cx.former_roles.wants.needs);
    let own = needs.map(|it| it.what.clone()).find(|it| it.name() != Some(word::through::name()));
    let forgone = way.undone.concat();
    let [given_up, exchanged] = way.undone;
    // One who was held up on its way goes on from where it now is.
    let undone = [
        if is_working { given_up } else { Vec::new() },
        if own.is_none() { exchanged } else { Vec::new() },
    ];
    let offer = |need: &Stated, taker: AgentId| {
        let (want, why) = match (need.breach(cx).filter(|_| need.is_breach()), &own) {
            (Some((_, constraint, facts)), _) => {
                (word::clear_of_it(constraint, Term::list(facts)), word::concedes_some(&how))
            }
            (None, Some(own)) => (need.want.clone(), word::concedes(own, &need.what, &how)),
            (None, None) => (need.want.clone(), word::concedes_to(&need.what, &how)),
        };
        (taker, word::offer_way(cx.name(taker), want, why).canonical())
    };
    let takers = Vec::from_iter(
        need.filter(|_| !forgone.is_empty())
            .iter()
            .flat_map(|need| takers.iter().map(|&it| offer(need, it))),
    );
    let to = takers.iter().map(|it| cx.library.roster.name(it.0)).collect();
    cx.note(Note::GaveWay { how: how.clone(), to });

    let (now, luck, reason) = (cx.now, mix(cx.me.0.into(), cx.now.0.into()), cx.trail.at.reason);
    let (rest, courtesy) = (cx.settings.link.round_trips(REST), cx.kept.courtesy_mut());
    let (times, since, _) = &mut courtesy.streak;
    // Unequal rests keep two who both give way from coming back in step.
    let rest = backed_off(rest, (*times).into(), 4);
    let rest = rest + jitter(luck, rest);
    (*since, *times) = (if *times == 0 { now } else { *since }, *times + 1);
    courtesy.forgone.extend(forgone);
    courtesy.concessions.push(Concession {
        site: Site::root(mix(luck, courtesy.concessions.len() as u64)),
        about: word::to_make_way(how),
        steps: way.steps,
        takers,
        rest,
        undone: Some(undone),
        has_stepped: false,
        is_hemmed_in: way.is_hemmed_in,
        was_idle: !is_working,
        reason,
    });
    cx.walk_again();
    Ok(())
}

/// Has the other teammates give a head start to the one for whom way is made.
fn promise(cx: &mut Cx<'_>, need: &Stated, way: &WayOut) -> Result<(), Stop> {
    let mut others = teammates(cx, None)?;
    cx.former_roles.held.iter().for_each(|role| others.add_all(&role.team));
    let to =
        others.iter().copied().filter(|&it| ![cx.me, need.who].contains(&it) && !cx.misses(it));
    let frames = (way.cost.max(0.0) + f64::from(cx.settings.link.round_trips(1))) as u16;
    let said = cx.informing(word::goes_next(cx.name(need.who), &need.what));
    cx.send(
        to.collect(),
        said,
        Content::Plea(Plea::Promise { conditions: need.goal.clone(), frames }),
    );
    Ok(())
}
